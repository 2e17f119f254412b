//! What a page does without a companion, in a worker of its own that starts only when needed: it answers from data
//! that the host handed in or that an exported file holds, and it writes exports. Knows nothing of the DOM.
#![cfg(target_arch = "wasm32")]

mod source;

use export::{Export, Format};
use graph::{Question, Reply};
use model::{Packed, Problem, Query, Time};
use source::Source;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Local {
    source: Source,
    /// The viewer's files in gzip, for an export as a page.
    files: Vec<(String, Vec<u8>)>,
}

#[wasm_bindgen(getter_with_clone)]
pub struct Response {
    pub status: u16,
    pub body: Vec<u8>,
}

#[wasm_bindgen]
impl Local {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a warning for each record that could not be read.
    pub fn load(&mut self, bytes: &[u8], now_ms: f64) -> Result<Vec<String>, JsError> {
        let warnings;
        (self.source, warnings) = Source::read(bytes, time(now_ms)).map_err(|cause| JsError::new(&cause))?;
        Ok(warnings)
    }

    /// As a companion would, to a GET under `/api/v1`.
    pub fn respond(&self, route: &str, parameters: &str) -> Response {
        let reply = || {
            let bad = |cause: String| (400, Problem::new(cause));
            let question = Question::from_route(route, parameters);
            let question = question.ok_or((404, Problem::new("that needs a companion")))?.map_err(bad)?;
            let query = Query::from_parameters(parameters).map_err(|error| bad(error.to_string()))?;
            self.source.ask(&question, &query).map_err(|error| error.problem())
        };
        let (status, body) = match reply() {
            Ok(Reply::Answer(answer)) => (200, serde_json::to_vec(&Packed::from(answer))),
            Ok(reply) => (200, serde_json::to_vec(&reply)),
            Err((status, problem)) => (status, serde_json::to_vec(&problem)),
        };
        Response { status, body: body.expect("a reply is plain data") }
    }

    #[wasm_bindgen(js_name = addFile)]
    pub fn add_file(&mut self, name: String, gzip: Vec<u8>) {
        self.files.push((name, gzip));
    }

    /// Takes the view as `save()` gives it, in JSON, and its packed answer.
    pub fn write(
        &mut self,
        format: &str,
        view: &str,
        answer: &[u8],
        partial: bool,
        now_ms: f64,
    ) -> Result<Vec<u8>, JsError> {
        let (packed, files): (Packed, _) = (serde_json::from_slice(answer)?, std::mem::take(&mut self.files));
        let bundle: Vec<_> = files.iter().map(|(name, gzip)| (name.as_str(), gzip.as_slice())).collect();
        let format = match format {
            "csv" => Format::Csv,
            "json" => Format::Json,
            "mermaid" => Format::Mermaid,
            "svg" => Format::Svg,
            "poster" => Format::Poster,
            "html" => Format::Html(&bundle),
            _ => return Err(JsError::new("the formats are svg, png, csv, json, mermaid and html")),
        };
        let pins = postcard::from_bytes(&packed.pins).ok();
        let answer = packed.into_answer().ok_or_else(|| JsError::new("the answer is of another release"))?;
        let view = &serde_json::from_str(view)?;
        Ok(Export { answer, view, pins, now: time(now_ms), may_be_partial: partial }.write(format)?)
    }
}

fn time(milliseconds: f64) -> Time {
    Time::from_micros(milliseconds as i64 * 1_000)
}
