//! The way from a state to its scene: ask the companion, unless the worker has the answer, and then the worker.

use std::cell::{Cell, RefCell};

use js_sys::{Promise, Reflect, Uint8Array};
use scene::{Scene, ViewState, controls::Failure};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, AbortSignal, Response};

#[wasm_bindgen]
extern "C" {
    /// `Outside` in `www/loader.js`.
    pub type Outside;

    #[wasm_bindgen(method)]
    fn fetch(this: &Outside, query: &str, abort: &AbortSignal) -> Promise;

    #[wasm_bindgen(method)]
    fn compose(this: &Outside, answer: &JsValue, state: &Uint8Array, abort: &AbortSignal) -> Promise;

    #[wasm_bindgen(method, js_name = hostScrolls)]
    pub fn host_scrolls(this: &Outside) -> bool;

    #[wasm_bindgen(method)]
    pub fn report(this: &Outside, report: &Uint8Array);
}

pub struct Loader {
    pub outside: Outside,
    /// Of the last scene: its layout with its routes, and all that the worker did for it.
    pub times_ms: Cell<[f64; 2]>,
    /// The query whose answer the worker holds, or one that has the same answer.
    answered: RefCell<Option<String>>,
    /// Ends the request that is under way. If that is the worker's, it comes with the state asked for.
    request: RefCell<Option<(AbortController, Option<ViewState>)>>,
}

impl Loader {
    pub fn new(outside: Outside) -> Self {
        Self { outside, times_ms: Cell::default(), answered: RefCell::default(), request: RefCell::default() }
    }

    pub fn forget(&self) {
        self.answered.take();
    }

    /// If the worker has the answer for `before`, that is the answer for `after` too.
    pub fn reuse(&self, before: &ViewState, after: &ViewState) {
        self.answered.borrow_mut().iter_mut().filter(|it| **it == before.query()).for_each(|it| *it = after.query());
    }

    /// A layout that `newer` builds on is left to finish.
    pub fn supersede(&self, newer: &ViewState) {
        let is_of_no_use =
            |request: &mut (_, Option<ViewState>)| request.1.as_ref().is_none_or(|older| !newer.continues(older));
        self.request.borrow_mut().take_if(is_of_no_use).iter().for_each(|request| request.0.abort());
    }

    /// Nothing for the start screen.
    pub async fn scene_for(&self, source: &str, state: &ViewState) -> Result<Option<Scene>, Failure> {
        if state.is_start() {
            self.forget();
            return Ok(None);
        }
        let (query, mut answer) = (state.query(), JsValue::NULL);
        if self.answered.borrow().as_ref() != Some(&query) {
            let abort = self.begin(None);
            answer = self.answer(source, &query, &abort).await?;
            if abort.aborted() {
                return Err("the request was ended".into());
            }
            self.answered.replace(Some(query));
        }
        let reply =
            JsFuture::from(self.outside.compose(&answer, &crate::to_bytes(state), &self.begin(Some(state)))).await;
        let reply =
            reply.map_err(|error| text_of(&error, "message").unwrap_or_default()).inspect_err(|_| self.forget())?;
        let field = |name: &str| Reflect::get(&reply, &name.into()).unwrap_or_default();
        self.times_ms.set(["layoutMs", "workerMs"].map(|name| field(name).as_f64().unwrap_or_default()));
        let scene: Scene = postcard::from_bytes(&Uint8Array::from(field("scene")).to_vec())
            .map_err(|_| "the worker is of another build; reload the page")?;
        if scene.summary.is_passing {
            self.forget();
        }
        Ok(Some(scene))
    }

    fn begin(&self, state: Option<&ViewState>) -> AbortSignal {
        self.request.borrow_mut().insert((AbortController::new().unwrap_throw(), state.cloned())).0.signal()
    }

    /// Its bytes stay in JavaScript, on their way to the worker.
    async fn answer(&self, source: &str, query: &str, abort: &AbortSignal) -> Result<JsValue, Failure> {
        let unreachable = |_| Failure::unreachable(source);
        let response = self.outside.fetch(&[query, "&format=packed"].concat(), abort);
        let response: Response = JsFuture::from(response).await.map_err(unreachable)?.unchecked_into();
        let body = if response.ok() { response.array_buffer() } else { response.text() };
        let body = JsFuture::from(body.map_err(unreachable)?).await.map_err(unreachable)?;
        let Some(reply) = body.as_string() else { return Ok(body) };
        let stated = js_sys::JSON::parse(&reply).ok().and_then(|refusal| text_of(&refusal, "error"));
        Err(stated.map_or_else(|| Failure::status(source, response.status()), |error| Failure { error, reply }))
    }
}

fn text_of(object: &JsValue, field: &str) -> Option<String> {
    Reflect::get(object, &field.into()).ok()?.as_string()
}
