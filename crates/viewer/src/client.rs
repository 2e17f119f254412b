//! Requests to the companion. Promise: every failure comes back as a sentence for the user.

use gloo_net::http::{Request, Response};
use model::Problem;
use serde::de::DeserializeOwned;
use web_sys::AbortSignal;

#[derive(Clone, Default, PartialEq)]
pub struct Client {
    /// Without a final slash.
    pub source: String,
}

impl Client {
    pub async fn get<T: DeserializeOwned>(
        &self,
        route: &str,
        query: &str,
        abort: Option<&AbortSignal>,
    ) -> Result<T, Problem> {
        let text = self.send(route, query, abort).await?.text().await.map_err(|_| self.unreachable())?;
        serde_json::from_str(&text).map_err(|_| problem(format!("{} is not a Watershed companion", self.source)))
    }

    /// The answer's bytes stay in JavaScript, on their way to the worker.
    pub async fn answer(&self, query: &str, abort: &AbortSignal) -> Result<js_sys::Uint8Array, Problem> {
        let response = web_sys::Response::from(self.send("graph", query, Some(abort)).await?);
        let body = async { wasm_bindgen_futures::JsFuture::from(response.array_buffer()?).await };
        Ok(js_sys::Uint8Array::new(&body.await.map_err(|_| self.unreachable())?))
    }

    async fn send(&self, route: &str, query: &str, abort: Option<&AbortSignal>) -> Result<Response, Problem> {
        let request = Request::get(&format!("{}/api/v1/{route}?{query}", self.source)).abort_signal(abort);
        let response = request.send().await.map_err(|_| self.unreachable())?;
        if response.ok() {
            return Ok(response);
        }
        let stated = serde_json::from_str(&response.text().await.unwrap_or_default());
        Err(stated.unwrap_or_else(|_| problem(format!("{} answered with status {}", self.source, response.status()))))
    }

    fn unreachable(&self) -> Problem {
        problem(format!("the companion at {} cannot be reached", self.source))
    }
}

pub fn problem(error: impl Into<String>) -> Problem {
    Problem { error: error.into(), candidates: Vec::new() }
}
