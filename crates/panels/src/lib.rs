//! Everything around the canvas. Panels float over it, so that opening one moves no card.
//!
//! They weigh as much as all that the first frame needs, so they are a module of their own, which loads after it. They
//! show a [`Report`] and send [`Command`]s, and know nothing of the canvas.
#![cfg(target_arch = "wasm32")]

mod causes;
mod changes;
mod client;
mod details;
mod edges;
mod filters;
mod fold;
mod glyphs;
mod groups;
mod held;
mod history;
mod list;
mod menu;
mod message;
mod moment;
mod parts;
mod saved;
mod search;
mod share;
mod shortcuts;
mod sign_in;
mod start;
mod status;
mod toolbar;

use std::any::Any;

use client::{Client, Controls};
use js_sys::Uint8Array;
use leptos::prelude::*;
use scene::{
    ViewState,
    controls::{Command, Failure, Report, Shown},
};
use send_wrapper::SendWrapper;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, HtmlElement};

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
    /// The id and label of the asset that a path is being picked from.
    path_from: RwSignal<Option<(String, String)>>,
    outside: StoredValue<(Controls, HtmlElement), LocalStorage>,
    may_take_focus: bool,
}

#[wasm_bindgen]
impl Panels {
    #[wasm_bindgen(constructor)]
    pub fn new(host: HtmlElement, frame: HtmlElement, controls: Controls, report: &[u8]) -> Self {
        console_error_panic_hook::set_once();
        let shared = ArcRwSignal::new(postcard::from_bytes::<Report>(report).unwrap_or_default());
        let (keys, report) = (shortcuts::listen(&frame, controls.clone()), shared.clone());
        let panels = mount_to(frame.clone(), move || {
            let report = RwSignal::from(report);
            let ui = Ui {
                report,
                state: Memo::new(move |_| report.read().state.clone()),
                shown: Memo::new(move |_| report.read().shown.clone()),
                selected: Memo::new(move |_| report.with(|it| it.selected.clone().filter(|_| it.shown.is_some()))),
                path_from: RwSignal::new(None),
                outside: StoredValue::new_local((controls, frame)),
                may_take_focus: host.has_attribute("autofocus"),
            };
            let is_start = Memo::new(move |_| report.with(|it| it.state.is_start() && it.failure.is_none()));
            let explorer = move || {
                // Tab goes from the canvas straight to what Enter has opened.
                let panels = (details::view(ui), fold::view(ui), edges::view(ui), findings(ui), message::view(ui));
                (panels, toolbar::view(ui), list::view(ui), status::view(ui))
            };
            let spoken = Memo::new(move |_| report.read().spoken.clone());
            view! {
                {move || if is_start.get() { start::view(ui).into_any() } else { explorer().into_any() }}
                <p id="keys" class="panel">{shortcuts::HELP}</p>
                <p class="unseen" aria-live="polite">{spoken}</p>
            }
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

/// What the side panel holds while nothing is selected.
fn findings(ui: Ui) -> AnyView {
    let is_covered = Signal::derive(move || {
        ui.report.with(|it| it.selected.is_some() || !it.edges.is_empty() || it.shown.is_none())
    });
    let wanted = Memo::new(move |_| {
        ui.state.with(|state| (state.compare.is_some(), state.is_incident && state.focus.is_some()))
    });
    let panel = move || match wanted.get() {
        (true, _) => Some(changes::view(ui, is_covered)),
        (_, is_incident) => is_incident.then(|| causes::view(ui, is_covered)),
    };
    panel.into_any()
}

fn to_bytes(value: &impl serde::Serialize) -> Uint8Array {
    Uint8Array::from(&*postcard::to_allocvec(value).unwrap_or_default())
}

impl Ui {
    fn send(self, command: Command) {
        self.controls().command(&to_bytes(&command));
    }

    fn controls(self) -> Controls {
        self.outside.with_value(|outside| outside.0.clone())
    }

    fn client(self) -> Client {
        Client { controls: self.controls(), source: self.report.read_untracked().source.clone() }
    }

    fn open(self, focus: Option<&str>, select: Option<&str>) {
        self.send(Command::Open { focus: focus.map(str::to_owned), select: select.map(str::to_owned) });
    }

    fn focus_canvas(self) {
        self.focus(".stage");
    }

    fn focus(self, selector: &str) {
        shortcuts::focus(&self.outside.with_value(|outside| outside.1.clone()), selector);
    }

    /// The reply to a request that follows the view's moment and `parameter`, and is not made while that is `None`.
    fn fetch<T: DeserializeOwned + Send + Sync + 'static>(
        self,
        route: &'static str,
        parameter: impl Fn() -> Option<(&'static str, String)> + Send + Sync + 'static,
    ) -> RwSignal<Option<Result<T, Failure>>> {
        self.fetch_query(route, move || {
            let (name, value) = parameter()?;
            Some(self.state.with(|state| state.moment().append_pair(name, &value).finish()))
        })
    }

    /// As [`fetch_query`](Self::fetch_query), and asked again when the companion has news. Only a change is passed on.
    fn follow<T: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static>(
        self,
        route: &'static str,
        query: impl Fn() -> Option<String> + Send + Sync + 'static,
    ) -> Memo<Option<Result<T, Failure>>> {
        let reply = self.ask::<T>(route, Signal::derive(query), true);
        Memo::new(move |_| reply.get())
    }

    /// A reply stays until the next arrives, so that a list does not blink.
    fn fetch_query<T: DeserializeOwned + Send + Sync + 'static>(
        self,
        route: &'static str,
        query: impl Fn() -> Option<String> + Send + Sync + 'static,
    ) -> RwSignal<Option<Result<T, Failure>>> {
        self.ask(route, Signal::derive(query), false)
    }

    fn ask<T: DeserializeOwned + Send + Sync + 'static>(
        self,
        route: &'static str,
        query: Signal<Option<String>>,
        follows: bool,
    ) -> RwSignal<Option<Result<T, Failure>>> {
        let (reply, is_busy) = (RwSignal::new(None), RwSignal::new(false));
        // News waits for the reply under way, or a slow one would never arrive.
        let beat = Memo::new(move |last: Option<&u32>| match last {
            Some(&last) if !follows || is_busy.get() => last,
            _ => is_busy.with(|_| self.report.read().pulses),
        });
        let request = Memo::new(move |_| Some((query.get()?, self.report.read().reloads + beat.get())));
        Effect::new(move || {
            let Some((query, _)) = request.get() else {
                is_busy.set(false);
                return reply.set(None);
            };
            // Each letter typed would otherwise leave a search running in the store.
            let controller = SendWrapper::new(AbortController::new().expect("it takes no arguments"));
            let (signal, client) = (controller.signal(), self.client());
            on_cleanup(move || controller.abort());
            leptos::task::spawn_local(async move {
                _ = is_busy.try_set(true);
                let result = client.get(route, &query, Some(signal.clone())).await;
                if !signal.aborted() {
                    reply.set(Some(result));
                    is_busy.set(false);
                }
            });
        });
        reply
    }
}
