//! What runs in the Web Worker: answers in, scenes out, as bytes that can be transferred. Knows nothing of the DOM.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Composer(scene::Composer);

#[wasm_bindgen]
impl Composer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the companion's JSON as it came, so that the main thread never parses it.
    #[wasm_bindgen(js_name = setAnswer)]
    pub fn set_answer(&mut self, json: &[u8]) -> Result<(), JsError> {
        self.0.set_answer(serde_json::from_slice(json)?);
        Ok(())
    }

    /// From a `ViewState` to a `Scene`, both in postcard.
    pub fn compose(&mut self, state: &[u8]) -> Result<Vec<u8>, JsError> {
        Ok(postcard::to_allocvec(&self.0.compose(&postcard::from_bytes(state)?))?)
    }
}
