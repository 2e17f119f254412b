//! The bar at the top: home, search, the view's subject, its depths and the fold.

use leptos::prelude::*;
use model::Direction;
use scene::{Icon, Verb, ViewState};

use super::{
    Ui,
    parts::{icon, icon_button},
    search,
};

pub fn view(ui: Ui) -> AnyView {
    let has_focus = Memo::new(move |_| ui.app().state.read().focus.is_some());
    let subject = move || {
        let (app, state) = (ui.app(), ui.app().state.get());
        let focus = app.shown.read().as_ref().and_then(|shown| shown.focus.clone());
        match (state.select, focus) {
            (Some(selector), _) if selector.trim() == "*" => ("Whole estate".to_owned(), selector),
            (Some(selector), _) => (selector.clone(), selector),
            (None, Some((id, label))) => (label, id),
            (None, None) => (state.focus.clone().unwrap_or_default(), state.focus.unwrap_or_default()),
        }
    };
    let recentre = move |_| {
        let stage = &ui.app().stage;
        stage.scene().focus.map_or_else(|| stage.fit(), |focus| stage.go_to(focus));
    };
    let moment = move || {
        let state = ui.app().state.get();
        let labels = state.context.into_iter().chain(state.at.map(|at| format!("as of {at}")));
        labels.map(|label| view! { <span class="chip">{label}</span> }).collect_view()
    };
    view! {
        <header class="toolbar">
            <div class="panel group">
                <button class="logo" title="Start screen" aria-label="Start screen" on:click=move |_| ui.app().open(None, None)>
                    {icon(Icon::Logo)}
                </button>
                {search::view(ui, false)}
            </div>
            <div class="panel group">
                <button class="subject" title=move || subject().1 on:click=recentre>
                    {icon(Icon::Target)}<b>{move || subject().0}</b>
                </button>
                {moment}
                {move || has_focus.get().then(|| Direction::BOTH.map(|side| depth(ui, side)))}
                <label class="toggle" title="Put a hub's excess neighbours behind one card">
                    <input
                        type="checkbox"
                        prop:checked=move || ui.app().state.read().fold
                        on:change=move |_| ui.app().change(|saved| saved.view.fold ^= true)
                    />
                    "Fold hubs"
                </label>
            </div>
        </header>
    }
    .into_any()
}

fn depth(ui: Ui, side: Direction) -> AnyView {
    fn hops(state: &mut ViewState, side: Direction) -> &mut u32 {
        if side == Direction::Upstream { &mut state.up } else { &mut state.down }
    }
    let step = move |by: i32| {
        move || {
            ui.app().change(|saved| {
                let hops = hops(&mut saved.view, side);
                *hops = hops.saturating_add_signed(by);
                // Asking for more of a side that was collapsed must show some.
                saved.view.actions.retain(|action| by < 0 || action.verb == Verb::Expand || action.direction != side);
            });
        }
    };
    let name = side.as_str();
    view! {
        <div class="depth" role="group" aria-label=format!("Hops {name}")>
            <span>{if side == Direction::Upstream { "Upstream" } else { "Downstream" }}</span>
            {icon_button(Icon::Minus, &format!("Fewer hops {name}"), step(-1))}
            <output>{move || *hops(&mut ui.app().state.get(), side)}</output>
            {icon_button(Icon::Plus, &format!("More hops {name}"), step(1))}
        </div>
    }
    .into_any()
}
