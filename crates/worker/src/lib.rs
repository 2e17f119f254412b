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

    /// Lays out a made-up graph. A browser compiles each function when it is first called, which takes several times
    /// as long as a layout; this way it happens while the first answer is still on its way.
    pub fn rehearse() -> Result<(), JsError> {
        let assets = 1_000;
        let id = |at: u32| format!("warehouse.schema.a_name_long_enough_to_be_shortened_{}", at * 7 % assets);
        let rest = r#""kind":"table","owners":[],"tags":[],"status":"unknown","hops":0,"hidden":{"upstream":0,"downstream":0}"#;
        let nodes: Vec<_> = (0..assets).map(id).map(|id| format!(r#"{{"id":"{id}","name":"{id}",{rest}}}"#)).collect();
        let ends = (1..assets * 3 / 4).flat_map(|to| [(to / 2, to), (to * to % 97 % to, to)]);
        let edges: Vec<_> =
            ends.map(|(from, to)| format!(r#"{{"from":"{}","to":"{}","kind":"flow"}}"#, id(from), id(to))).collect();
        let answer = format!(r#"{{"assets":[{}],"edges":[{}],"gaps":[]}}"#, nodes.join(","), edges.join(","));
        let (mut composer, state) = (Self::new(), postcard::to_allocvec(&scene::ViewState::default())?);
        composer.set_answer(answer.as_bytes(), &state)?;
        composer.compose(&state).map(drop)
    }

    /// Takes the companion's JSON as it came, so that the main thread never parses it.
    #[wasm_bindgen(js_name = setAnswer)]
    pub fn set_answer(&mut self, json: &[u8], state: &[u8]) -> Result<(), JsError> {
        // The allocator grows memory 64 kB at a time, and each growth is dear. This makes it one; pages that are never
        // touched cost nothing.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(json.len() * 8)));
        let taken = self.0.set_answer(serde_json::from_slice(json)?, &postcard::from_bytes(state)?);
        taken.map_err(|outage| JsError::new(&outage.to_string()))
    }

    /// From a `ViewState` to a `Scene`, both in postcard.
    pub fn compose(&mut self, state: &[u8]) -> Result<Vec<u8>, JsError> {
        Ok(postcard::to_allocvec(&self.0.compose(&postcard::from_bytes(state)?))?)
    }
}
