//! Requests to the companion. Promise: every failure comes back as a sentence for the user.

use gloo_net::http::Request;
use model::Problem;
use scene::controls::Failure;
use serde::de::DeserializeOwned;
use web_sys::AbortSignal;

pub async fn get<T: DeserializeOwned>(
    source: &str,
    route: &str,
    query: &str,
    abort: Option<&AbortSignal>,
) -> Result<T, Failure> {
    let request = Request::get(&format!("{source}/api/v1/{route}?{query}")).abort_signal(abort);
    let response = request.send().await.map_err(|_| Failure::unreachable(source))?;
    let reply = response.text().await.map_err(|_| Failure::unreachable(source))?;
    if response.ok() {
        return serde_json::from_str(&reply).map_err(|_| format!("{source} is not a Watershed companion").into());
    }
    let stated = serde_json::from_str::<Problem>(&reply);
    Err(stated.map_or_else(|_| Failure::status(source, response.status()), |problem| problem.error.into()))
}
