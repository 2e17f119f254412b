//! The inside of `<watershed-lineage>`: its state, the canvas and its input. `www/watershed.js` is the outside, and
//! owns the worker and the panels. Knows nothing of how layout works.
#![cfg(target_arch = "wasm32")]

mod app;
mod arrival;
mod commands;
mod fonts;
mod input;
mod inspection;
mod keys;
mod loading;
mod motion;
mod picture;
mod stage;

use std::rc::Rc;

use app::App;
use gloo_events::EventListener;
use scene::controls::Failure;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen]
pub struct Viewer {
    app: Rc<App>,
    _listeners: Vec<EventListener>,
}

#[wasm_bindgen]
impl Viewer {
    #[wasm_bindgen(constructor)]
    pub fn new(frame: HtmlElement, outside: loading::Outside) -> Self {
        console_error_panic_hook::set_once();
        let app = App::new(&frame, outside);
        Self { _listeners: input::listen(&app), app }
    }

    pub fn styles() -> String {
        include_str!("../../../www/viewer.css").to_owned()
    }

    #[wasm_bindgen(js_name = setSource)]
    pub fn set_source(&self, url: &str) {
        self.app.set_source(url);
    }

    /// In CSS pixels.
    pub fn resize(&self, width: f64, height: f64) {
        self.app.stage.resize(glam::dvec2(width, height));
    }

    #[wasm_bindgen(js_name = readTheme)]
    pub fn read_theme(&self) {
        self.app.stage.read_theme();
    }

    pub fn restore(&self, patch: JsValue) -> Result<(), JsError> {
        from_js(patch).and_then(|patch| self.app.patch(patch)).map_err(|cause| JsError::new(&cause))
    }

    pub fn save(&self) -> JsValue {
        to_js(&self.app.save())
    }

    /// Takes an action as `save()` spells it, but with a name in place of the id if need be.
    pub fn act(&self, action: JsValue) -> Result<(), JsError> {
        let action = from_js::<scene::Step>(action).and_then(TryInto::try_into);
        action.and_then(|action| self.app.act_by_name(action)).map_err(|cause| JsError::new(&cause))
    }

    /// From the panels, in postcard.
    pub fn command(&self, command: &[u8]) {
        postcard::from_bytes(command).into_iter().for_each(|command| self.app.obey(command));
    }

    /// Shows why a patch was not taken, since one from a link or an attribute has no caller to tell.
    pub fn refuse(&self, error: String, reply: String) {
        self.app.refuse(Failure { error, reply });
    }

    #[wasm_bindgen(js_name = focusId)]
    pub fn focus_id(&self) -> Option<String> {
        Some(self.app.report().shown.as_ref()?.summary.focus.as_ref()?.0.clone())
    }

    /// A host may have selected a card by its name.
    #[wasm_bindgen(js_name = selectedId)]
    pub fn selected_id(&self) -> Option<String> {
        let (report, scene) = (self.app.report(), self.app.stage.scene());
        let selected = report.selected.as_deref().filter(|id| scene::overflow_side(id).is_none())?;
        let id = scene.find(selected).map(|card| scene.id(card));
        id.or((!report.is_loading).then_some(selected)).map(str::to_owned)
    }

    pub fn error(&self) -> Option<String> {
        self.app.error()
    }

    pub fn pulse(&self, repaints: bool) {
        self.app.pulse(repaints);
    }

    pub fn fit(&self) {
        self.app.stage.fit();
    }

    /// Resolves to why the last change failed, or to nothing.
    pub fn settled(&self) -> js_sys::Promise {
        self.app.settled()
    }

    pub fn inspect(&self) -> JsValue {
        inspection::of(&self.app)
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.app.close();
    }
}

fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}

fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value).map_err(|error| js_sys::Error::from(JsValue::from(error)).message().into())
}

fn to_bytes(value: &impl Serialize) -> js_sys::Uint8Array {
    js_sys::Uint8Array::from(&*postcard::to_allocvec(value).unwrap_or_default())
}

thread_local! {
    // Each frame needs them, and finding them takes several calls into JavaScript.
    static WINDOW: web_sys::Window = web_sys::window().expect("the viewer runs on the main thread");
    static CLOCK: Option<web_sys::Performance> = window().performance();
}

fn window() -> web_sys::Window {
    WINDOW.with(Clone::clone)
}

fn document() -> web_sys::Document {
    window().document().expect("a window has a document")
}

fn now_ms() -> f64 {
    CLOCK.with(|clock| clock.as_ref().map_or(0.0, web_sys::Performance::now))
}

fn after(ms: i32, run: impl FnOnce() + 'static) {
    _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(Closure::once_into_js(run).unchecked_ref(), ms);
}

fn create<T: JsCast>(tag: &str) -> T {
    document().create_element(tag).unwrap_throw().unchecked_into()
}

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
