//! Small pieces that several panels use.

use leptos::prelude::*;
use model::{Asset, Status, Time};
use scene::{Icon, label};

pub fn icon(icon: Icon) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=icon.path() /></svg> }.into_any()
}

pub fn icon_button(symbol: Icon, name: &str, press: impl Fn() + 'static) -> AnyView {
    let name = name.to_owned();
    view! { <button class="square" title=name.clone() aria-label=name on:click=move |_| press()>{icon(symbol)}</button> }.into_any()
}

pub fn status_mark(status: Status) -> AnyView {
    let (ink, symbol) = scene::status_look(status);
    view! { <span class="mark" data-ink=ink.name() role="img" aria-label=status.as_str() title=status.as_str()>{icon(symbol)}</span> }.into_any()
}

/// A card as a line of a list.
pub fn asset_row(asset: &Asset, note: Option<String>, press: impl Fn(&str) + 'static) -> AnyView {
    let (id, (place, leaf)) = (asset.id.clone(), asset.place_and_leaf());
    view! {
        <button class="row" title=id.to_string() on:click=move |_| press(id.as_str())>
            <span class="tile">{icon(Icon::for_asset(asset))}</span>
            <span class="names"><small>{place.to_owned()}</small><b>{leaf.to_owned()}</b></span>
            {note.map(|note| view! { <small class="note">{note}</small> })}
            {(asset.status != Status::Unknown).then(|| status_mark(asset.status))}
        </button>
    }
    .into_any()
}

pub fn counted(number: usize, noun: &str) -> String {
    label::counted(number as u32, noun)
}

/// Messages are written as clauses, for the command line's sake.
pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    let is_url = clause.starts_with("http");
    letters
        .next()
        .map(|first| if is_url { first } else { first.to_ascii_uppercase() })
        .into_iter()
        .chain(letters)
        .chain(['.'])
        .collect()
}

/// In the reader's own zone and habits.
pub fn local_time(time: Time) -> String {
    let options = js_sys::JSON::parse(r#"{"dateStyle": "medium", "timeStyle": "short"}"#).unwrap_or_default();
    js_sys::Date::new(&(time.micros() as f64 / 1e3).into()).to_locale_string("default", &options).into()
}
