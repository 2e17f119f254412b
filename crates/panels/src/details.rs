//! The panel of the selected asset.

use leptos::prelude::*;
use model::{Asset, Details, Direction, Gap, NearMiss, Neighbour, Status};
use scene::{Icon, controls::Command, overflow_side};

use crate::{
    Ui, edges, glyphs, history,
    parts::{asset_row, awaited, counted, glyph, head, icon, icon_button, more, section, status_mark},
};

/// Past this the list would be slow to build, and nobody reads it.
const COLUMNS_LISTED: usize = 500;

pub fn view(ui: Ui) -> AnyView {
    let selected = Memo::new(move |_| ui.selected.get().filter(|id| overflow_side(id).is_none()));
    let details = ui.follow::<Details>("asset", move || {
        selected.get().map(|id| ui.state.read().moment().append_pair("id", &id).finish())
    });
    let body = move || awaited(details.get(), |details| contents(ui, details));
    let panel = move || {
        view! {
            <aside class="panel side details" aria-label="Details">
                {icon_button(Icon::Close, "Close details", move || {
                    ui.send(Command::Select(None));
                    ui.focus_canvas();
                })}
                {body}
            </aside>
        }
    };
    (move || selected.read().is_some().then(panel)).into_any()
}

fn contents(ui: Ui, details: Details) -> AnyView {
    let asset = &details.asset;
    let (id, (place, leaf)) = (asset.id.clone(), asset.place_and_leaf());
    let chips = [asset.role.as_deref(), Some(asset.kind.as_str()), asset.platform.as_deref()]
        .into_iter()
        .flatten()
        .map(str::to_owned);
    let is_focus = move || ui.shown.read().iter().flat_map(|it| &it.summary.focus).any(|focus| focus.0 == id.as_str());
    let id = asset.id.clone();
    let end = (id.to_string(), leaf.to_owned());
    let pick_path = move |_| {
        ui.focus(".search input");
        ui.path_from.set(Some(end.clone()));
    };
    let columns = details.columns.iter().take(COLUMNS_LISTED).map(|column| {
        view! { <li title=column.description.clone()><span>{column.name.clone()}</span><small>{column.data_type.clone()}</small></li> }
    });
    let unlisted = details.columns.len().saturating_sub(COLUMNS_LISTED);
    let no_evidence = details.evidence.is_empty().then(|| match asset.status {
        Status::Unknown => {
            let why = match details.properties.get("status") {
                Some(word) => format!("“{word}” is not among the mapping’s statuses"),
                None => "no run or check has been reported".to_owned(),
            };
            view! { <p class="quiet">{format!("Unknown: {why}.")}</p> }.into_any()
        }
        stated => {
            view! { <div class="result">{status_mark(stated)}<div>{format!("{stated:?}")}</div></div> }.into_any()
        }
    });
    view! {
        {head(icon(Icon::for_asset(asset)), place.to_owned(), leaf.to_owned())}
        <div class="scroll" tabindex="0" role="group" aria-label="About the asset">
            <div class="chips">
                {chips.map(|word| view! { <span class="chip">{word}</span> }).collect_view()}
            </div>
            <div class="chips">
                {why(ui, asset)}
                <button class="button" hidden=is_focus on:click=move |_| {
                    ui.open(Some(id.as_str()), None);
                    ui.focus_canvas();
                }>
                    {icon(Icon::Target)}"Focus"
                </button>
                <button class="button" title="Show all paths between this asset and another" on:click=pick_path>{glyph(glyphs::ROUTE)}"Paths to…"</button>
                {host_link(ui, asset)}
            </div>
            {details.description.clone().filter(|it| !it.is_empty()).map(|text| view! { <p class="description">{text}</p> })}
            {facts(&details)}
            {section("Status", String::new(), (no_evidence, details.evidence.iter().map(history::latest).collect_view()))}
            {near_misses(ui, &details.near_misses)}
            {Direction::BOTH.map(|side| neighbours(ui, &details, side))}
            {(!details.columns.is_empty()).then(|| {
                let list = view! { <ul class="columns">{columns.collect_view()}</ul> };
                section("Columns", details.columns.len().to_string(), (list, more(unlisted)))
            })}
            {history::view(ui, &details.history)}
        </div>
    }
    .into_any()
}

fn why(ui: Ui, asset: &Asset) -> Option<AnyView> {
    let id = asset.id.to_string();
    let press = move |_| {
        ui.send(Command::Incident(Some(id.clone())));
        ui.focus_canvas();
    };
    let button = || view! { <button class="button urgent" title="Show the likely causes, and what this harms" on:click=press>{glyph(glyphs::BOLT)}"Why?"</button> };
    asset.status.is_trouble().then(|| button().into_any())
}

fn near_misses(ui: Ui, misses: &[NearMiss]) -> Option<AnyView> {
    let rows = misses.iter().map(|NearMiss { other, difference, .. }| {
        let id = other.to_string();
        view! { <p class="miss"><button class="link" on:click=move |_| ui.send(Command::GoTo(id.clone()))>{other.to_string()}</button><small>{format!("The names {difference}.")}</small></p> }
    });
    (!misses.is_empty()).then(|| section("May be the same asset", String::new(), rows.collect_view()))
}

fn host_link(ui: Ui, asset: &Asset) -> Option<AnyView> {
    let Asset { id, name, kind, platform, .. } = asset;
    let fields = serde_json::json!({"id": id, "name": name, "namespace": id.namespace(), "kind": kind, "platform": platform.as_deref().unwrap_or_default()});
    let (url, id) = (ui.controls().host_link(&fields.to_string())?, id.to_string());
    let href = url.clone();
    let follow = move |event: web_sys::MouseEvent| {
        let is_plain = !(event.ctrl_key() || event.meta_key() || event.shift_key());
        if is_plain && !ui.controls().navigate(&id, &url) {
            event.prevent_default();
        }
    };
    Some(view! { <a class="button" href=href on:click=follow>{glyph(glyphs::OUTWARD)}"Open page"</a> }.into_any())
}

fn facts(details: &Details) -> AnyView {
    let aliases: Vec<_> = details.aliases.iter().map(ToString::to_string).collect();
    let (owners, tags) = (details.asset.owners.join(", "), details.asset.tags.join(", "));
    let fixed = [
        ("owners", owners),
        ("tags", tags),
        ("id", details.asset.id.to_string()),
        ("aliases", aliases.join("\n")),
        ("also spelled", details.spellings.join("\n")),
    ];
    let properties = details.properties.iter().map(|(name, value)| (name.as_str(), value.clone()));
    let facts = fixed.into_iter().chain(properties).filter(|fact| !fact.1.is_empty()).map(|(name, value)| {
        let is_link = name == "url" && (value.starts_with("https://") || value.starts_with("http://"));
        let value = if is_link {
            view! { <a href=value.clone() target="_blank" rel="noreferrer">{value.clone()}</a> }.into_any()
        } else {
            value.into_any()
        };
        view! { <dt>{name.to_owned()}</dt><dd>{value}</dd> }
    });
    view! { <dl>{facts.collect_view()}</dl> }.into_any()
}

fn neighbours(ui: Ui, details: &Details, side: Direction) -> AnyView {
    let counts = &details.counts[side];
    let by_kind: Vec<_> = counts.iter().map(|(kind, &count)| counted(count as usize, kind.as_str())).collect();
    let go = move |id: &str| ui.send(Command::GoTo(id.to_owned()));
    let rows = details.neighbours[side].iter().map(|Neighbour { asset, witnesses }| {
        let witnesses = witnesses
            .iter()
            .map(|it| view! { <small class="witness" title=edges::seen(it)>{edges::claimant(it)}</small> });
        (asset_row(asset, None, go), witnesses.collect_view())
    });
    let unlisted = counts.values().sum::<u32>() as usize - details.neighbours[side].len();
    let (title, none) = match side {
        Direction::Upstream => ("Upstream", "Nothing is known to feed it."),
        Direction::Downstream => ("Downstream", "Nothing is known to read it."),
    };
    let restricted = (details.restricted[side] > 0).then(|| {
        view! { <p class="quiet key">{icon(Icon::Lock)}{counted(details.restricted[side] as usize, "restricted asset")}</p> }
    });
    let note = match details.gaps.iter().find(|gap| !matches!(gap, Gap::Restricted { .. })) {
        Some(Gap::Unavailable { .. }) => Some("Not known: lineage is unavailable."),
        Some(Gap::Capped { .. }) => Some("There may be more than this snapshot holds."),
        Some(_) => Some("Changes are still arriving."),
        None => (counts.is_empty() && restricted.is_none()).then_some(none),
    };
    let note = note.map(|note| view! { <p class="quiet">{note}</p> });
    section(title, by_kind.join(", "), (note, rows.collect_view(), more(unlisted), restricted))
}
