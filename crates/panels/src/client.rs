//! What the panels ask of the element, and requests through it. Promise: every failure comes back as a sentence.

use gloo_net::http::Response;
use js_sys::{Promise, Uint8Array};
use model::Problem;
use scene::controls::Failure;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::AbortSignal;

#[wasm_bindgen]
extern "C" {
    /// `Controls` in `www/loader.js`. Bytes are postcard.
    #[derive(Clone)]
    pub type Controls;

    #[wasm_bindgen(method)]
    pub fn command(this: &Controls, command: &Uint8Array);

    /// The packed answer on show, and how each of its assets stands.
    #[wasm_bindgen(method)]
    pub fn held(this: &Controls) -> Promise;

    #[wasm_bindgen(method)]
    fn request(
        this: &Controls,
        route: &str,
        query: &str,
        method: Option<&str>,
        body: Option<&str>,
        abort: Option<AbortSignal>,
    ) -> Promise;

    #[wasm_bindgen(method)]
    pub fn download(this: &Controls, format: &str, partial: bool, margin: u32) -> Promise;

    /// As `save()` gives it, in JSON.
    #[wasm_bindgen(method)]
    pub fn view(this: &Controls) -> String;

    #[wasm_bindgen(method)]
    pub fn link(this: &Controls) -> Option<String>;

    #[wasm_bindgen(method)]
    pub fn copy(this: &Controls, text: &str) -> Promise;

    #[wasm_bindgen(method)]
    pub fn open(this: &Controls, saved_view: &str);

    /// That of the saved view that was opened, while the subject is still its own.
    #[wasm_bindgen(method, js_name = savedName)]
    pub fn saved_name(this: &Controls) -> Option<String>;

    #[wasm_bindgen(method, js_name = signIn)]
    pub fn sign_in(this: &Controls, token: &str);

    /// Takes the template's fields, in JSON.
    #[wasm_bindgen(method, js_name = hostLink)]
    pub fn host_link(this: &Controls, asset: &str) -> Option<String>;

    /// False if the host follows the link itself.
    #[wasm_bindgen(method)]
    pub fn navigate(this: &Controls, id: &str, url: &str) -> bool;
}

pub struct Client {
    pub controls: Controls,
    pub source: String,
}

impl Client {
    pub async fn get<T: DeserializeOwned>(
        &self,
        route: &str,
        query: &str,
        abort: Option<AbortSignal>,
    ) -> Result<T, Failure> {
        self.read(&self.reply(self.controls.request(route, query, None, None, abort)).await?)
    }

    pub async fn post<T: DeserializeOwned>(&self, route: &str, json: &str) -> Result<T, Failure> {
        self.read(&self.reply(self.controls.request(route, "", Some("POST"), Some(json), None)).await?)
    }

    pub async fn delete(&self, route: &str) -> Result<(), Failure> {
        self.reply(self.controls.request(route, "", Some("DELETE"), None, None)).await.map(drop)
    }

    async fn reply(&self, request: Promise) -> Result<String, Failure> {
        let response = request.await.map_err(|_| Failure::unreachable(&self.source))?;
        let response = Response::from(response.unchecked_into::<web_sys::Response>());
        let reply = response.text().await.map_err(|_| Failure::unreachable(&self.source))?;
        if response.ok() {
            return Ok(reply);
        }
        match serde_json::from_str(&reply) {
            Ok(Problem { error, .. }) => Err(Failure { error, reply }),
            Err(_) => Err(Failure::status(&self.source, response.status())),
        }
    }

    fn read<T: DeserializeOwned>(&self, reply: &str) -> Result<T, Failure> {
        serde_json::from_str(reply).map_err(|_| format!("{} is not a Watershed companion", self.source).into())
    }
}
