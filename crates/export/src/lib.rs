//! An answer as a file. Knows nothing of the viewport, the DOM or the file system.
//!
//! Promises: names stay text in every format; a file says what its answer lacks; and an answer that is capped,
//! unavailable or pending is refused, unless it is asked for as partial.

mod caption;
mod html;
mod mermaid;
mod sheet;
mod svg;

use caption::Caption;
pub use html::{Bundle, Kept};
use model::{Answer, Refusal, Table, Time};
use scene::{Composer, Standing};
pub use scene::{Pins, Saved};
pub use sheet::causes;

#[derive(Clone, Copy)]
pub enum Format<'a> {
    Csv,
    Json,
    Mermaid,
    Svg,
    /// An SVG to make a PNG from. If that will be too small to read, it has only blocks and lines.
    Poster,
    Html(&'a Bundle<'a>),
}

pub struct Export<'a> {
    /// That of the view's query.
    pub answer: Answer,
    pub view: &'a Saved,
    pub pins: Option<Pins>,
    pub now: Time,
    pub may_be_partial: bool,
}

impl Export<'_> {
    pub fn write(self, format: Format) -> Result<Vec<u8>, Refusal> {
        let Self { mut answer, view, pins, now, may_be_partial } = self;
        if !may_be_partial {
            answer.check_exportable()?;
        }
        let (caption, state) = (Caption::new(&answer, &view.view, now), &view.view);
        if state.focus.is_some() && matches!(format, Format::Csv | Format::Json | Format::Mermaid) {
            let standings = scene::standings(Table::from(answer.clone()), state);
            answer.retain(|at| standings[at] != Standing::Outside);
        }
        Ok(match format {
            Format::Csv => sheet::write(&answer, &caption),
            Format::Json => json(&answer, &caption),
            Format::Mermaid => mermaid::write(&answer, &caption).into(),
            Format::Svg | Format::Poster => {
                let scene = Composer::compose(Table::from(answer), pins, state);
                svg::write(&scene, &caption, matches!(format, Format::Poster)).into()
            }
            Format::Html(bundle) => html::write(answer, view, &caption, now, bundle).into(),
        })
    }
}

fn json(answer: &Answer, caption: &Caption) -> Vec<u8> {
    #[derive(serde::Serialize)]
    struct Labelled<'a> {
        #[serde(flatten)]
        answer: &'a Answer,
        partial: bool,
    }
    serde_json::to_vec(&Labelled { answer, partial: caption.is_partial }).expect("an answer is plain data")
}

/// For XML and HTML, in an element or a quoted attribute. XML has no way to write most control characters.
fn markup(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' | '<' | '>' | '"' | '\'' | '\t' | '\n' | '\r' => out += &format!("&#{};", letter as u32),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(letter),
        }
    }
    out
}
