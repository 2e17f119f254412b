//! The bar at the top: home, search, the view's subject, its depths and what shapes it, the list, and sharing.

use leptos::prelude::*;
use model::{Direction, Time};
use scene::{Icon, controls::Command, paths};

use crate::{
    Ui, filters, glyphs, groups, moment,
    parts::{glyph, icon, icon_button, local_time},
    search, share,
};

pub fn view(ui: Ui) -> AnyView {
    let has_focus = Memo::new(move |_| ui.state.with(|state| state.focus.is_some() && !state.is_incident));
    let subject = move || {
        let (state, focus) = (ui.state.get(), ui.shown.read().as_ref().and_then(|shown| shown.summary.focus.clone()));
        match (state.select, focus) {
            (Some(selector), _) if selector.trim() == "*" => ("Whole estate".to_owned(), selector),
            (Some(selector), _) => match paths::ends(&selector) {
                Some([one, other]) => (format!("{one} ↔ {other}"), selector),
                None => (selector.clone(), selector),
            },
            (None, Some((id, label))) => (label, id),
            (None, None) => (state.focus.clone().unwrap_or_default(), state.focus.unwrap_or_default()),
        }
    };
    // The search box offers a selector for editing.
    let recentre = move |_| {
        ui.send(Command::Recentre);
        ui.state.read().select.iter().for_each(|_| ui.focus(".search input"));
    };
    let saved = move || {
        ui.state.track();
        let name = ui.controls().saved_name()?;
        Some(view! { <div class="panel group frozen">{glyph(glyphs::BOOKMARK)}<b>{name}</b></div> })
    };
    let frozen_at = Memo::new(move |_| ui.shown.read().as_ref()?.summary.frozen_at);
    let frozen = move || {
        let when = local_time(Time::from_micros(frozen_at.get()?));
        let thaw = view! { <button class="link" hidden=move || ui.state.read().frozen.is_none() on:click=move |_| ui.send(Command::Thaw)>"Show live"</button> };
        Some(
            view! { <div class="panel group frozen">{icon(Icon::Snapshot)}<span>"Snapshot of "{when}</span>{thaw}</div> },
        )
    };
    view! {
        <div class="toolbar">
            <div class="panel group finder">
                <button class="logo" title="Start screen" aria-label="Start screen" on:click=move |_| ui.open(None, None)>
                    {icon(Icon::Logo)}
                </button>
                {search::view(ui, false)}
            </div>
            <div class="panel group shaper">
                <button class="subject" title=move || subject().1 on:click=recentre>
                    {icon(Icon::Target)}<b>{move || subject().0}</b>
                </button>
                                {move || has_focus.get().then(|| Direction::BOTH.map(|side| depth(ui, side)))}
                {groups::view(ui)}
                {filters::view(ui)}
                <label class="toggle" title=move || if ui.state.read().is_incident { "Fold the healthy branches downstream" } else { "Put a hub's excess neighbours behind one card" }>
                    <input
                        type="checkbox"
                        prop:checked=move || ui.state.read().fold
                        on:change=move |_| ui.send(Command::ToggleFold)
                    />
                    {move || if ui.state.read().is_incident { "Fold healthy" } else { "Fold hubs" }}
                </label>
            </div>
            {moment::view(ui)}
            <div class="panel group outlets">
                <button class="menu-button list-button" title="Show the assets as a table" aria-pressed=move || ui.report.read().list.to_string() on:click=move |_| ui.send(Command::ToggleList)>
                    {glyph(glyphs::LIST)}<span>"List"</span>
                </button>
                {share::view(ui)}
            </div>
            {moment::past(ui)}
            {saved}
            {frozen}
        </div>
    }
    .into_any()
}

fn depth(ui: Ui, side: Direction) -> AnyView {
    let step = move |by: i32| move || ui.send(Command::Deepen(side, by));
    let name = side.as_str();
    view! {
        <div class="depth" role="group" aria-label=format!("Hops {name}")>
            <span>{if side == Direction::Upstream { "Upstream" } else { "Downstream" }}</span>
            {icon_button(Icon::Minus, &format!("Fewer hops {name}"), step(-1))}
            <output>{move || ui.state.read().depth[side]}</output>
            {icon_button(Icon::Plus, &format!("More hops {name}"), step(1))}
        </div>
    }
    .into_any()
}
