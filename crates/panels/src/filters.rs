//! The menu that hides assets by kind, platform, owner, tag or status. It counts the view as it is without filters, so
//! that what is hidden stays on offer.

use std::{cmp::Reverse, collections::BTreeMap};

use leptos::prelude::*;
use model::{Asset, EARLIER_RUNS, Packed, Table, Word, quoted};
use scene::{Icon, ViewState, controls::Command, label::count};

use crate::{
    Ui,
    menu::Menu,
    parts::{icon, sentence},
};

const METHODS: [(&str, &str); 5] =
    [("kind", "Kind"), ("status", "Status"), ("platform", "Platform"), ("owner", "Owner"), ("tag", "Tag")];
/// Of each method, before something is typed to narrow them.
const LISTED: usize = 8;

/// For each method, its values with their counts, the commonest first.
type Facets = [Vec<(String, u32)>; METHODS.len()];

pub fn view(ui: Ui) -> AnyView {
    let active = Memo::new(move |_| ui.state.with(|state| state.hide.len() + state.only.len()));
    let label =
        Signal::derive(move || if active.get() > 0 { format!("Filter ({})", active.get()) } else { "Filter".into() });
    let is_on = Signal::derive(move || active.get() > 0);
    Menu { id: "filters", path: Icon::Filter.path(), title: "Filter the assets", label, is_on }.view(move || body(ui))
}

fn body(ui: Ui) -> AnyView {
    let unfiltered =
        move || Some(ViewState { hide: Vec::new(), only: Vec::new(), ..ui.state.get() }.query() + "&format=packed");
    let (answer, typed) = (ui.fetch_query::<Packed>("graph", unfiltered), RwSignal::new(String::new()));
    let facets = Memo::new(move |_| {
        let table =
            answer.with(|it| it.iter().flatten().find_map(|packed| Table::unpack(&packed.text, &packed.numbers)));
        table.map(|table| facets(&table)).unwrap_or_default()
    });
    let term = move || {
        Some(typed.read().trim().to_owned()).filter(|text| text.split_once(':').is_some_and(|it| !it.1.is_empty()))
    };
    let add_term = move |hides: bool| {
        term().into_iter().for_each(|term| toggle(ui, hides, &term));
        typed.set(String::new());
    };
    let sections = move || {
        let wanted = typed.read().to_lowercase();
        let section = |((method, title), values): ((&str, &'static str), Vec<(String, u32)>)| {
            let values: Vec<_> = values.into_iter().filter(|it| it.0.to_lowercase().contains(wanted.trim())).collect();
            let rest = (values.len() > LISTED).then(|| format!("and {} more", count((values.len() - LISTED) as u32)));
            let rows = values.iter().take(LISTED).map(|(value, number)| row(ui, method, value, *number)).collect_view();
            (!values.is_empty())
                .then(|| view! { <fieldset><legend>{title}<small>{rest}</small></legend>{rows}</fieldset> })
        };
        METHODS.into_iter().zip(facets.get()).map(section).collect_view()
    };
    let problem = move || answer.with(|it| Some(sentence(&it.as_ref()?.as_ref().err()?.error)));
    view! {
        <label class="field">
            {icon(Icon::Search)}
            <input
                type="text"
                aria-label="Find a value, or write a term"
                placeholder="A value, or a term like name:stg_*"
                spellcheck="false"
                prop:value=typed
                on:input:target=move |event| typed.set(event.target().value())
                on:keydown=move |event| if event.key() == "Enter" { add_term(true) }
            />
        </label>
        <div class="buttons" hidden=move || term().is_none()>
            <button class="button" on:click=move |_| add_term(true)>"Hide these"</button>
            <button class="button" on:click=move |_| add_term(false)>"Only these"</button>
        </div>
        {move || active(ui)}
        <p class="quiet">{problem}</p>
        <label class="choice" title="Hide the edges that a job's latest completed run did not show" hidden=move || ui.state.with(|it| it.at.is_some() || it.frozen.is_some())>
            <input type="checkbox" prop:checked=move || ui.state.read().hide.iter().any(|it| it == EARLIER_RUNS) on:change=move |_| toggle(ui, true, EARLIER_RUNS) />
            "Latest runs only"
        </label>
        {sections}
    }
    .into_any()
}

fn facets(table: &Table) -> Facets {
    fn values(asset: &Asset) -> [Vec<&str>; METHODS.len()] {
        let role = asset.role.as_deref().filter(|&role| role != asset.kind.as_str());
        let [platforms, owners, tags] = [asset.platform.as_slice(), &asset.owners, &asset.tags]
            .map(|words| words.iter().map(Word::as_str).collect());
        [[asset.kind.as_str()].into_iter().chain(role).collect(), vec![asset.status.as_str()], platforms, owners, tags]
    }
    let mut counts = METHODS.map(|_| BTreeMap::<&str, u32>::new());
    for node in &table.nodes {
        for (counts, values) in counts.iter_mut().zip(values(&node.asset)) {
            values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
        }
    }
    counts.map(|counts| {
        let mut values: Vec<_> = counts.into_iter().map(|(value, number)| (value.to_owned(), number)).collect();
        values.sort_by_key(|value| Reverse(value.1));
        values
    })
}

fn row(ui: Ui, method: &str, value: &str, number: u32) -> AnyView {
    let (term, start) =
        (StoredValue::new(format!("{method}:{}", quoted(value))), StoredValue::new(format!("{method}:")));
    // Once a method has an `only`, its boxes add to those and take from them.
    let is_narrowed = move || ui.state.read().only.iter().any(|only| only.starts_with(&*start.read_value()));
    let is_shown = move || {
        let (state, term) = (ui.state.read(), term.read_value());
        if is_narrowed() { state.only.contains(&term) } else { !state.hide.contains(&term) }
    };
    let alone = move |_| {
        let ViewState { mut hide, mut only, .. } = ui.state.get();
        [&mut hide, &mut only].into_iter().for_each(|terms| terms.retain(|it| !it.starts_with(&*start.read_value())));
        only.push(term.get_value());
        ui.send(Command::Filter(hide, only));
    };
    view! {
        <div class="facet">
            <label class="choice">
                <input type="checkbox" prop:checked=is_shown on:change=move |_| toggle(ui, !is_narrowed(), &term.get_value()) />
                <span>{value.to_owned()}</span>
                <small>{count(number)}</small>
            </label>
            <button class="link" aria-label=format!("Only {value}") on:click=alone>"only"</button>
        </div>
    }
    .into_any()
}

fn active(ui: Ui) -> Option<AnyView> {
    let state = Some(ui.state.get()).filter(ViewState::is_filtered)?;
    let terms = state.hide.into_iter().map(|term| (true, term)).chain(state.only.into_iter().map(|term| (false, term)));
    let chip = |(hides, term): (bool, String)| {
        let words = format!("{} {term}", if hides { "hide" } else { "only" });
        view! {
            <button class="chip" aria-label=format!("Remove the filter {words}") on:click=move |_| toggle(ui, hides, &term)>
                <span>{words.clone()}</span>{icon(Icon::Close)}
            </button>
        }
    };
    let clear = move |_| ui.send(Command::Filter(Vec::new(), Vec::new()));
    Some(view! { <div class="chips">{terms.map(chip).collect_view()}<button class="link" on:click=clear>"Clear"</button></div> }.into_any())
}

fn toggle(ui: Ui, hides: bool, term: &str) {
    let ViewState { mut hide, mut only, .. } = ui.state.get_untracked();
    let terms = if hides { &mut hide } else { &mut only };
    match terms.iter().position(|it| it == term) {
        Some(at) => _ = terms.remove(at),
        None => terms.push(term.to_owned()),
    }
    ui.send(Command::Filter(hide, only));
}
