//! Keys that work anywhere in the element. Promise: the host hears none that is used or typed here, and loses no other.

use gloo_events::{EventListener, EventListenerOptions};
use scene::{Action, controls::Command};
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement, KeyboardEvent};

use crate::{client::Controls, to_bytes};

pub const HELP: &str =
    "Arrows follow edges · Enter shows details · Shift Enter refocuses · [ and ] expand · / searches · L lists";

pub fn listen(frame: &HtmlElement, controls: Controls) -> EventListener {
    let within = frame.clone();
    EventListener::new_with_options(frame, "keydown", EventListenerOptions::enable_prevent_default(), move |event| {
        let (key, has) = (event.unchecked_ref::<KeyboardEvent>(), |selector| {
            within.query_selector(selector).is_ok_and(|it| it.is_some())
        });
        let target = event.target().map(JsCast::unchecked_into::<Element>);
        let is_typing = target.is_some_and(|it| it.matches("input:not([type=checkbox]), select").unwrap_or(false));
        let send = |command: Command| controls.command(&to_bytes(&command));
        match key.key().as_str() {
            _ if key.ctrl_key() || key.meta_key() || key.key() == "Tab" => return,
            _ if is_typing => {}
            _ if key.alt_key() => return,
            "Escape" if has(":popover-open") => {}
            "Escape" if has(".details") => {
                send(Command::Select(None));
                focus(&within, ".list .selected .row, .stage:not(:has(~ .list))");
            }
            "t" => send(Command::Act(Action::Tidy)),
            "l" | "L" if has(".toolbar") => {
                send(Command::ToggleList);
                focus(&within, if has(".list") { ".stage" } else { ".list-button" });
            }
            "/" => {
                event.prevent_default();
                focus(&within, ".search input");
            }
            _ => return,
        }
        event.stop_propagation();
    })
}

pub fn focus(within: &HtmlElement, selector: &str) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    within
        .query_selector(selector)
        .iter()
        .flatten()
        .for_each(|it| _ = it.unchecked_ref::<HtmlElement>().focus_with_options(&options));
}
