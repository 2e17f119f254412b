//! The box that finds an asset, or takes a selector.

use leptos::{ev::KeyboardEvent, html::Input, prelude::*};
use model::Matches;
use scene::Icon;

use crate::{
    Ui, client,
    parts::{asset_row, counted, icon, sentence},
};

pub fn view(ui: Ui, takes_focus: bool) -> AnyView {
    let (text, active, input) = (RwSignal::new(String::new()), RwSignal::new(0), NodeRef::<Input>::new());
    let typed = move || Some(text.read().trim().to_owned()).filter(|text| !text.is_empty());
    let reply = ui.fetch::<Matches>("search", move || typed().map(|text| ("q", text)));
    let selector = move || typed().filter(|text| text.contains(['+', ':', '*', '@', ',']));
    let found = move || {
        reply.read().iter().flatten().flat_map(|it| it.assets.iter().map(|asset| asset.id.clone())).collect::<Vec<_>>()
    };
    // An embedded viewer must not take the keyboard from its host.
    Effect::new(move |_| input.get().filter(|_| takes_focus && ui.may_take_focus).map(|input| input.focus()));

    let open = move |focus: Option<&str>, select: Option<&str>| {
        text.set(String::new());
        ui.open(focus, select);
        ui.focus_canvas();
    };
    // Enter may be pressed before the matches for the last letter have arrived.
    let open_best = move |words: String| {
        let query = ui.state.with_untracked(|state| state.moment().append_pair("q", &words).finish());
        let source = ui.report.with_untracked(|report| report.source.clone());
        leptos::task::spawn_local(async move {
            let best = client::get::<Matches>(&source, "search", &query, None)
                .await
                .ok()
                .and_then(|it| it.assets.into_iter().next());
            if text.try_get_untracked().is_some() {
                match best {
                    Some(asset) => open(Some(asset.id.as_str()), None),
                    None if words.contains(' ') => open(None, Some(&words)),
                    None => open(Some(&words), None),
                }
            }
        });
    };
    let on_key = move |event: KeyboardEvent| {
        let (first, found, at) = (usize::from(selector().is_some()), found(), active.get());
        let rows = (first + found.len()).max(1);
        match (event.key().as_str(), typed()) {
            _ if event.is_composing() => return,
            ("ArrowDown", _) => active.set((at + 1) % rows),
            ("ArrowUp", _) => active.set((at + rows - 1) % rows),
            ("Escape", _) => text.set(String::new()),
            ("Enter", Some(words)) if at < first => open(None, Some(&words)),
            ("Enter", Some(words)) if at == 0 => open_best(words),
            ("Enter", Some(_)) => found.get(at - first).iter().for_each(|id| open(Some(id.as_str()), None)),
            _ => return,
        }
        event.prevent_default();
    };

    let results = move || {
        let mut rows = Vec::from_iter(selector().map(|selector| {
            let shown = selector.clone();
            view! {
                <button class="row" on:click=move |_| open(None, Some(&selector))>
                    <span class="tile">{icon(Icon::Logo)}</span>
                    <span class="names"><small>"Use as a selector"</small><b>{shown}</b></span>
                </button>
            }
            .into_any()
        }));
        let footer = match reply.read().as_ref()? {
            Ok(matches) => {
                rows.extend(matches.assets.iter().map(|asset| asset_row(asset, None, move |id| open(Some(id), None))));
                match matches.total - matches.assets.len() {
                    _ if rows.is_empty() => Some("No asset has that in its name.".to_owned()),
                    0 => None,
                    more => Some(format!("{}: type more to narrow them down.", counted(more, "more asset"))),
                }
            }
            Err(problem) => Some(sentence(&problem.error)),
        };
        let row = |(at, row)| {
            let item = NodeRef::<leptos::html::Li>::new();
            Effect::new(move |_| item.get().filter(|_| active.get() == at).map(|item| reveal(&item)));
            view! { <li node_ref=item class:active=move || active.get() == at>{row}</li> }
        };
        // Safari gives a button no focus, so a press would otherwise close the list before the click.
        Some(view! {
            <ul class="results panel" on:mousedown=|event| event.prevent_default()>
                {rows.into_iter().enumerate().map(row).collect_view()}
                {footer.map(|footer| view! { <li class="footer">{footer}</li> })}
            </ul>
        })
    };

    view! {
        <div class="search" role="search">
            {icon(Icon::Search)}
            <input
                node_ref=input
                type="search"
                aria-label="Find an asset"
                placeholder="Find an asset"
                spellcheck="false"
                autocomplete="off"
                prop:value=text
                on:input:target=move |event| {
                    text.set(event.target().value());
                    active.set(0);
                }
                on:keydown=on_key
            />
            {results}
        </div>
    }
    .into_any()
}

/// Scrolls the list alone, where `scrollIntoView` would move the host page too.
fn reveal(item: &web_sys::HtmlElement) {
    if let Some(list) = item.parent_element() {
        let least = item.offset_top() + item.offset_height() - list.client_height();
        list.set_scroll_top(list.scroll_top().max(least).min(item.offset_top()));
    }
}
