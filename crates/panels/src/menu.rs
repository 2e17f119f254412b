//! A button in the toolbar, and the panel that drops from it.

use leptos::prelude::*;

use crate::parts::glyph;

pub struct Menu {
    pub id: &'static str,
    pub path: &'static str,
    /// Names its panel.
    pub title: &'static str,
    pub label: Signal<String>,
    pub is_on: Signal<bool>,
}

impl Menu {
    /// Its body is made when it opens, so a closed one asks for nothing.
    pub fn view(self, body: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
        let (Self { id, path, title, label, is_on }, is_open) = (self, RwSignal::new(false));
        let toggle = move |event: web_sys::Event| {
            let is_opening = js_sys::Reflect::get(&event, &"newState".into()).is_ok_and(|state| state == "open");
            _ = is_open.try_set(is_opening);
        };
        view! {
            <div class="menu">
                <button class="menu-button" class:on=is_on popovertarget=id title=title>{glyph(path)}<span>{label}</span></button>
                <div id=id class="panel menu-body" popover="auto" role="group" aria-label=title on:beforetoggle=toggle>
                    {move || is_open.get().then(|| untrack(&body))}
                </div>
            </div>
        }
        .into_any()
    }
}
