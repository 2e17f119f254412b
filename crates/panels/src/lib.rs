//! Everything around the canvas. Panels float over it, so that opening one moves no card.
//!
//! They weigh as much as all that the first frame needs, so they are a module of their own, which loads after it. They
//! show a [`Report`] and send [`Command`]s, and know nothing of the canvas.
#![cfg(target_arch = "wasm32")]

mod client;
mod details;
mod fold;
mod groups;
mod message;
mod parts;
mod search;
mod start;
mod status;
mod toolbar;

use std::any::Any;

use gloo_events::{EventListener, EventListenerOptions};
use js_sys::{Promise, Uint8Array};
use leptos::prelude::*;
use scene::{
    Action, ViewState,
    controls::{Command, Failure, Report, Shown},
};
use send_wrapper::SendWrapper;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, HtmlElement, KeyboardEvent};

#[wasm_bindgen]
extern "C" {
    /// `Controls` in `www/loader.js`. Bytes are postcard.
    #[derive(Clone)]
    pub type Controls;

    #[wasm_bindgen(method)]
    fn command(this: &Controls, command: &Uint8Array);

    #[wasm_bindgen(method)]
    fn folded(this: &Controls, query: &Uint8Array) -> Promise;
}

#[wasm_bindgen]
pub struct Panels {
    report: ArcRwSignal<Report>,
    /// The panels and the shortcuts, which end when dropped.
    _mounted: Box<dyn Any>,
}

/// What the panels share, in a form that the closures of a view can copy.
#[derive(Clone, Copy)]
struct Ui {
    report: RwSignal<Report>,
    /// Parts of the report, which tell of a change only when they have one.
    state: Memo<ViewState>,
    shown: Memo<Option<Shown>>,
    selected: Memo<Option<String>>,
    outside: StoredValue<(Controls, HtmlElement), LocalStorage>,
    may_take_focus: bool,
}

#[wasm_bindgen]
impl Panels {
    #[wasm_bindgen(constructor)]
    pub fn new(host: HtmlElement, frame: HtmlElement, controls: Controls, report: &[u8]) -> Self {
        console_error_panic_hook::set_once();
        let shared = ArcRwSignal::new(postcard::from_bytes::<Report>(report).unwrap_or_default());
        let (keys, report) = (shortcuts(&frame, controls.clone()), shared.clone());
        let panels = mount_to(frame.clone(), move || {
            let report = RwSignal::from(report);
            let ui = Ui {
                report,
                state: Memo::new(move |_| report.read().state.clone()),
                shown: Memo::new(move |_| report.read().shown.clone()),
                selected: Memo::new(move |_| report.with(|it| it.selected.clone().filter(|_| it.shown.is_some()))),
                outside: StoredValue::new_local((controls, frame)),
                may_take_focus: host.has_attribute("autofocus"),
            };
            let is_start = Memo::new(move |_| report.with(|it| it.state.is_start() && it.failure.is_none()));
            let explorer =
                move || (toolbar::view(ui), status::view(ui), details::view(ui), fold::view(ui), message::view(ui));
            move || if is_start.get() { start::view(ui).into_any() } else { explorer().into_any() }
        });
        Self { report: shared, _mounted: Box::new((keys, panels)) }
    }

    pub fn styles() -> String {
        include_str!("../../../www/panels.css").to_owned()
    }

    pub fn update(&self, report: &[u8]) {
        postcard::from_bytes(report).into_iter().for_each(|report| self.report.set(report));
    }
}

fn shortcuts(frame: &HtmlElement, controls: Controls) -> EventListener {
    let within = frame.clone();
    EventListener::new_with_options(frame, "keydown", EventListenerOptions::enable_prevent_default(), move |event| {
        let key: &KeyboardEvent = event.unchecked_ref();
        let is_typing = event
            .target()
            .and_then(|it| it.dyn_into::<web_sys::HtmlInputElement>().ok())
            .is_some_and(|it| it.type_() == "search");
        match key.key().as_str() {
            _ if key.ctrl_key() || key.meta_key() => {}
            "t" if !is_typing && !key.alt_key() => controls.command(&to_bytes(&Command::Act(Action::Tidy))),
            "Escape" if !is_typing => controls.command(&to_bytes(&Command::Select(None))),
            "/" if !is_typing => {
                event.prevent_default();
                focus(&within, ".search input");
            }
            _ => {}
        }
    })
}

fn focus(within: &HtmlElement, selector: &str) {
    within.query_selector(selector).iter().flatten().for_each(|it| _ = it.unchecked_ref::<HtmlElement>().focus());
}

fn to_bytes(value: &impl serde::Serialize) -> Uint8Array {
    Uint8Array::from(&*postcard::to_allocvec(value).unwrap_or_default())
}

impl Ui {
    fn send(self, command: Command) {
        self.outside.with_value(|outside| outside.0.command(&to_bytes(&command)));
    }

    fn open(self, focus: Option<&str>, select: Option<&str>) {
        self.send(Command::Open { focus: focus.map(str::to_owned), select: select.map(str::to_owned) });
    }

    fn focus_canvas(self) {
        self.outside.with_value(|outside| focus(&outside.1, ".stage"));
    }

    /// The reply to a request that follows the view's moment and `parameter`, and is not made while that is `None`.
    /// A reply stays until the next arrives, so that a list does not blink.
    fn fetch<T: DeserializeOwned + Send + Sync + 'static>(
        self,
        route: &'static str,
        parameter: impl Fn() -> Option<(&'static str, String)> + Send + Sync + 'static,
    ) -> RwSignal<Option<Result<T, Failure>>> {
        let reply = RwSignal::new(None);
        let request = Memo::new(move |_| {
            let (name, value) = parameter()?;
            let query = self.state.with(|state| state.moment().append_pair(name, &value).finish());
            self.report.with(|report| Some((report.source.clone(), query, report.reloads)))
        });
        Effect::new(move || {
            let Some((source, query, _)) = request.get() else { return reply.set(None) };
            // Each letter typed would otherwise leave a search running in the store.
            let controller = SendWrapper::new(AbortController::new().expect("it takes no arguments"));
            let signal = controller.signal();
            on_cleanup(move || controller.abort());
            leptos::task::spawn_local(async move {
                let result = client::get(&source, route, &query, Some(&signal)).await;
                if !signal.aborted() {
                    reply.set(Some(result));
                }
            });
        });
        reply
    }
}
