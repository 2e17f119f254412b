//! Small pieces that several panels use.

use leptos::prelude::*;
use model::{Asset, AssetId, Gap, Status, Time, split_name};
use scene::{Icon, controls::Failure, label};

pub fn icon(icon: Icon) -> AnyView {
    glyph(icon.path())
}

pub fn glyph(path: &'static str) -> AnyView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }.into_any()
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
    let id = asset.id.clone();
    view! { <button class="row" title=id.to_string() on:click=move |_| press(id.as_str())>{asset_summary(asset, note)}</button> }.into_any()
}

pub fn asset_summary(asset: &Asset, note: Option<String>) -> AnyView {
    let (place, leaf) = asset.place_and_leaf();
    view! {
        <span class="tile">{icon(Icon::for_asset(asset))}</span>
        <span class="names"><small>{place.to_owned()}</small><b>{leaf.to_owned()}</b></span>
        {note.map(|note| view! { <small class="note">{note}</small> })}
        {(asset.status != Status::Unknown).then(|| status_mark(asset.status))}
    }
    .into_any()
}

/// A selector, with the term that starts at a character marked.
pub fn pointer(selector: &str, character: Option<usize>) -> Option<AnyView> {
    let start = selector.char_indices().nth(character?.saturating_sub(1)).map_or(selector.len(), |it| it.0);
    let (before, rest) = selector.split_at(start);
    let (term, after) =
        rest.split_at(rest.char_indices().skip(1).find(|it| matches!(it.1, ' ' | ',')).map_or(rest.len(), |it| it.0));
    let term = if term.is_empty() { " " } else { term };
    Some(
        view! { <code class="pointer">{before.to_owned()}<mark>{term.to_owned()}</mark>{after.to_owned()}</code> }
            .into_any(),
    )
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
    spelled(time, r#"{"dateStyle": "medium", "timeStyle": "short"}"#)
}

/// The same, and it names the zone.
pub fn zoned_time(time: Time) -> String {
    spelled(
        time,
        r#"{"year": "numeric", "month": "short", "day": "numeric", "hour": "numeric", "minute": "2-digit", "timeZoneName": "short"}"#,
    )
}

fn spelled(time: Time, options: &str) -> String {
    let options = js_sys::JSON::parse(options).unwrap_or_default();
    js_sys::Date::new(&(time.micros() as f64 / 1e3).into()).to_locale_string("default", &options).into()
}

pub fn section(title: &'static str, note: String, body: impl IntoView + 'static) -> AnyView {
    view! { <section><h3>{title}<small>{note}</small></h3>{body}</section> }.into_any()
}

pub fn more(count: usize) -> Option<AnyView> {
    (count > 0).then(|| view! { <p class="quiet">{format!("And {count} more.")}</p> }.into_any())
}

/// The top of a side panel.
pub fn head(mark: AnyView, above: String, title: String) -> AnyView {
    view! { <div class="head"><span class="tile">{mark}</span><div><small>{above}</small><h2>{title}</h2></div></div> }
        .into_any()
}

/// In place of a reply that has not come, or is a refusal.
pub fn awaited<T>(reply: Option<Result<T, Failure>>, show: impl FnOnce(T) -> AnyView) -> AnyView {
    match reply {
        None => view! { <p class="quiet" role="status">"Loading…"</p> }.into_any(),
        Some(Err(problem)) => view! { <p class="quiet" role="alert">{sentence(&problem.error)}</p> }.into_any(),
        Some(Ok(reply)) => show(reply),
    }
}

pub fn lacks(gaps: &[Gap]) -> AnyView {
    gaps.iter()
        .map(|gap| view! { <p class="gap">{icon(Icon::Warning)}<span>{format!("{gap}.")}</span></p> })
        .collect_view()
        .into_any()
}

/// Nothing unless it is a web address.
pub fn outward(url: Option<&String>, words: &'static str) -> Option<AnyView> {
    let url = url.filter(|url| url.starts_with("https://") || url.starts_with("http://"))?.clone();
    Some(view! { <a href=url target="_blank" rel="noreferrer">{words}</a> }.into_any())
}

/// The part of an id that people say.
pub fn leaf(id: &AssetId) -> String {
    split_name(id.name()).1.to_owned()
}

pub fn capitalised(clause: &str) -> String {
    let mut words = sentence(clause);
    words.pop();
    words
}
