//! Everything around the canvas. Panels float over it, so that opening one moves no card.

mod details;
mod message;
mod parts;
mod search;
mod start;
mod status;
mod toolbar;

use std::{any::Any, rc::Rc};

use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::*;
use model::Problem;
use send_wrapper::SendWrapper;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use web_sys::{AbortController, HtmlElement, KeyboardEvent};

use crate::app::App;

/// The app, in a form that the closures of a view can copy.
#[derive(Clone, Copy)]
struct Ui(StoredValue<Rc<App>, LocalStorage>);

/// The panels stay until what this gives is dropped.
pub fn mount(frame: HtmlElement, app: Rc<App>) -> impl Any {
    let keys = shortcuts(&frame, app.clone());
    let panels = mount_to(frame, move || {
        let ui = Ui(StoredValue::new_local(app));
        let is_start = Memo::new(move |_| ui.app().state.read().is_start() && ui.app().failure.read().is_none());
        let explorer = move || (toolbar::view(ui), status::view(ui), details::view(ui), message::view(ui));
        move || if is_start.get() { start::view(ui).into_any() } else { explorer().into_any() }
    });
    (keys, panels)
}

fn shortcuts(frame: &HtmlElement, app: Rc<App>) -> EventListener {
    let within = frame.clone();
    EventListener::new_with_options(frame, "keydown", EventListenerOptions::enable_prevent_default(), move |event| {
        let is_typing = event.target().is_some_and(|target| target.has_type::<web_sys::HtmlInputElement>());
        match event.unchecked_ref::<KeyboardEvent>().key().as_str() {
            "Escape" if !is_typing => app.select(None),
            "/" if !is_typing => {
                event.prevent_default();
                within
                    .query_selector(".search input")
                    .iter()
                    .flatten()
                    .for_each(|it| _ = it.unchecked_ref::<HtmlElement>().focus());
            }
            _ => {}
        }
    })
}

impl Ui {
    fn app(self) -> Rc<App> {
        self.0.get_value()
    }

    /// The reply to a request that follows the view's moment and `parameter`, and is not made while that is `None`.
    /// A reply stays until the next arrives, so that a list does not blink.
    fn fetch<T: DeserializeOwned + Send + Sync + 'static>(
        self,
        route: &'static str,
        parameter: impl Fn() -> Option<(&'static str, String)> + Send + Sync + 'static,
    ) -> RwSignal<Option<Result<T, Problem>>> {
        let reply = RwSignal::new(None);
        let request = Memo::new(move |_| {
            let (name, value) = parameter()?;
            let query = self.app().state.with(|state| state.moment().append_pair(name, &value).finish());
            Some((self.app().client.get(), query, self.app().reloads.get()))
        });
        Effect::new(move || {
            let Some((client, query, _)) = request.get() else { return reply.set(None) };
            // Each letter typed would otherwise leave a search running in the store.
            let controller = SendWrapper::new(AbortController::new().expect("it takes no arguments"));
            let signal = controller.signal();
            on_cleanup(move || controller.abort());
            leptos::task::spawn_local(async move {
                let result = client.get(route, &query, Some(&signal)).await;
                if !signal.aborted() {
                    reply.set(Some(result));
                }
            });
        });
        reply
    }
}
