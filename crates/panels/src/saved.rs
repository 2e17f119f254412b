//! The start screen's list of saved views.

use leptos::prelude::*;
use model::SavedEntry;
use scene::{Icon, controls::Command};

use crate::{
    Ui, glyphs,
    parts::{glyph, icon, local_time, sentence},
};

/// More show as their names are typed.
const LISTED: usize = 8;

pub fn view(ui: Ui) -> AnyView {
    let entries = ui.fetch_query::<Vec<SavedEntry>>("views", || Some(String::new()));
    let entries = Memo::new(move |_| entries.get().and_then(Result::ok).unwrap_or_default());
    let wanted = RwSignal::new(String::new());
    let rows = move || {
        let matching = entries.get().into_iter().filter(|entry| entry.name.to_lowercase().contains(&*wanted.read()));
        matching.take(LISTED).map(|entry| row(ui, entry)).collect_view()
    };
    view! {
        <section class="panel saved" hidden=move || entries.read().is_empty()>
            <h2>"Saved views"</h2>
            <label class="field" hidden=move || entries.read().len() <= LISTED>
                {icon(Icon::Search)}
                <input
                    type="text"
                    aria-label="Find a saved view"
                    placeholder=move || format!("Find among {}", entries.read().len())
                    on:input:target=move |event| wanted.set(event.target().value().to_lowercase())
                />
            </label>
            {rows}
        </section>
    }
    .into_any()
}

fn row(ui: Ui, SavedEntry { id, name, author, saved_at, frozen, may_delete }: SavedEntry) -> AnyView {
    let (id, is_asking, error) = (StoredValue::new(id), RwSignal::new(false), RwSignal::new(None));
    // Its short link dies with it, so it takes a second press.
    let delete = move |_| {
        if is_asking.try_update(|is_asking| std::mem::replace(is_asking, true)) == Some(true) {
            let (client, route) = (ui.client(), format!("views/{}", id.get_value()));
            leptos::task::spawn_local(async move {
                match client.delete(&route).await {
                    Ok(()) => client.controls.command(&crate::to_bytes(&Command::Reload)),
                    Err(failure) => _ = error.try_set(Some(sentence(&failure.error))),
                }
            });
        }
    };
    let note = [local_time(saved_at)].into_iter().chain(author).collect::<Vec<_>>().join(" · ");
    let label = format!("Delete {name}");
    view! {
        <div class="inline">
            <button class="row" on:click=move |_| ui.controls().open(&id.get_value())>
                <span class="tile">{glyph(glyphs::BOOKMARK)}</span>
                <span class="names"><small>{note}</small><b>{name}</b></span>
                <small class="chip">{if frozen { "frozen" } else { "live" }}</small>
            </button>
            <button class=move || if is_asking.get() { "button" } else { "square" } hidden=!may_delete aria-label=move || (!is_asking.get()).then(|| label.clone()) on:click=delete on:blur=move |_| _ = is_asking.try_set(false)>
                {move || if is_asking.get() { "Delete it for all".into_any() } else { glyph(glyphs::BIN) }}
            </button>
        </div>
        {move || error.get().map(|error| view! { <p class="quiet" role="alert">{error}</p> })}
    }
    .into_any()
}
