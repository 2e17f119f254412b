//! The inside of `<watershed-lineage>`: the canvas, its input, the panels and the HTTP client. `www/watershed.js` is
//! the outside, and owns the worker. Knows nothing of how layout works.
#![cfg(target_arch = "wasm32")]

mod app;
mod client;
mod fonts;
mod input;
mod inspection;
mod motion;
mod panels;
mod picture;
mod saved;
mod stage;

use std::{any::Any, rc::Rc};

use app::App;
use model::Direction;
use scene::Verb;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen]
pub struct Viewer {
    app: Rc<App>,
    /// The panels and the listeners, which end when dropped.
    _mounted: Box<dyn Any>,
}

#[wasm_bindgen]
impl Viewer {
    /// `compose(answer, state)` runs the worker, and resolves to `{ scene, layoutMs }`.
    #[wasm_bindgen(constructor)]
    pub fn new(host: HtmlElement, frame: HtmlElement, compose: js_sys::Function) -> Self {
        console_error_panic_hook::set_once();
        let app = App::new(host, &frame, compose);
        let mounted = (input::listen(&app), panels::mount(frame, app.clone()));
        Self { app, _mounted: Box::new(mounted) }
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
        let saved = saved::Patch::read(patch).and_then(|patch| patch.apply(self.app.save()));
        self.app.restore(saved.map_err(|cause| JsError::new(&cause))?);
        Ok(())
    }

    pub fn save(&self) -> JsValue {
        to_js(&self.app.save())
    }

    /// `verb` is `expand` or `collapse`.
    pub fn act(&self, verb: JsValue, asset: &str, direction: JsValue) -> Result<(), JsError> {
        let verb: Verb = serde_wasm_bindgen::from_value(verb)?;
        let direction: Direction = serde_wasm_bindgen::from_value(direction)?;
        let card = self.app.stage.scene().find(asset);
        self.app.act(verb, card.ok_or_else(|| JsError::new(&format!("no one card is named \"{asset}\"")))?, direction);
        Ok(())
    }

    /// Shows why a patch was not taken, since one from a link or an attribute has no caller to tell.
    pub fn refuse(&self, cause: &str) {
        self.app.refuse(cause);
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
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("these types are plain data")
}

fn window() -> web_sys::Window {
    web_sys::window().expect("the viewer runs on the main thread")
}

fn now_ms() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now())
}

fn create<T: JsCast>(tag: &str) -> T {
    leptos::prelude::document().create_element(tag).expect("the tag is a constant").unchecked_into()
}

#[cfg(test)]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
