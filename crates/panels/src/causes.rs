//! The panel of an incident: its likely causes, and its blast radius.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use leptos::prelude::*;
use model::{Asset, AssetId, Cause, Diagnosis, Kind, Reason, Sides, Status, Table};
use scene::{Icon, controls::Command};

use crate::{
    Ui, glyphs, held,
    parts::{
        asset_row, awaited, capitalised, counted, glyph, head, icon_button, lacks, leaf, local_time, more, outward,
        section,
    },
};

const CONSUMERS_LISTED: usize = 8;

pub fn view(ui: Ui, is_covered: Signal<bool>) -> AnyView {
    let query = move || ui.state.with(|state| Some(state.moment().append_pair("id", state.focus.as_ref()?).finish()));
    let (diagnosis, held) = (ui.follow::<Diagnosis>("why", query), held::follow(ui, || true));
    let focus = move || ui.shown.read().as_ref().and_then(|shown| shown.summary.focus.clone()).unwrap_or_default().1;
    view! {
        <aside class="panel side findings incident" class:covered=is_covered aria-label="Incident">
            {icon_button(Icon::Close, "Leave the incident", move || ui.send(Command::Incident(None)))}
            {move || head(glyph(glyphs::BOLT), "Incident".to_owned(), focus())}
            <div class="scroll" tabindex="0" role="group" aria-label="Causes and blast radius">
                {move || awaited(diagnosis.get(), |diagnosis| causes(ui, &diagnosis))}
                {move || blast_radius(ui, &held.read().answer)}
            </div>
        </aside>
    }
    .into_any()
}

fn causes(ui: Ui, diagnosis @ Diagnosis { answer, causes, total, .. }: &Diagnosis) -> AnyView {
    let asset = |id: &AssetId| answer.position(id.as_str()).map(|at| &answer.assets[at].asset);
    let name = |id: &AssetId| asset(id).map_or_else(|| leaf(id), |it| it.place_and_leaf().1.to_owned());
    let cause = |(cause, rank): (&Cause, usize)| {
        let id = cause.id.to_string();
        let (word, ink) = match (cause.reason, asset(&cause.id).map(|it| it.status)) {
            (Reason::Failing, Some(milder @ (Status::Warning | Status::Skipped))) => (milder.as_str(), "amber"),
            (Reason::Failing, _) => ("failing", "red"),
            (Reason::Late, _) => ("late", "amber"),
            (Reason::Changed, _) => ("changed", "violet"),
        };
        let numbered = |id: &AssetId| {
            causes.iter().position(|it| it.id == *id).map_or_else(|| name(id), |at| format!("cause {}", at + 1))
        };
        let place = match (&cause.follows, cause.path.len() - 1) {
            (Some(origin), _) => format!("follows from {}", numbered(origin)),
            (_, 0) => "its own".to_owned(),
            (_, hops) => format!("{} upstream", counted(hops, "hop")),
        };
        let note = cause.since.map(local_time).into_iter().chain([place]).collect::<Vec<_>>().join(" · ");
        let path = cause.path.iter().map(name).collect::<Vec<_>>().join(" → ");
        view! {
            <li class="cause" class:likeliest={rank == 1}>
                <button title=path on:click=move |_| ui.send(Command::GoTo(id.clone()))>
                    <span class="rank">{rank}</span><span class="names"><b>{name(&cause.id)}" "<small>{asset(&cause.id).map(|it| it.place_and_leaf().0.to_owned())}</small></b></span><span class="key"><span class="swatch" data-ink=ink></span>{word}</span>
                </button>
                <p>{capitalised(&cause.detail)}" "{outward(cause.link.as_ref(), "Open")}</p>
                <small>{note}</small>
            </li>
        }
    };
    let none = causes.is_empty().then(|| view! { <p class="quiet">{diagnosis.without_causes()}</p> });
    let list = view! { <ol>{causes.iter().zip(1..).map(cause).collect_view()}</ol> };
    section("Likely causes", String::new(), (lacks(&answer.gaps), none, list, more(total - causes.len())))
}

fn blast_radius(ui: Ui, answer: &Table) -> Option<AnyView> {
    let ends: Vec<_> =
        answer.edges.iter().map(|it| Sides { upstream: it.0 as usize, downstream: it.1 as usize }).collect();
    let sides = Sides::around(Some(answer.focus? as usize), answer.nodes.len(), &ends);
    let mut harmed: Vec<&Asset> =
        answer.nodes.iter().zip(sides).filter(|it| it.1.downstream).map(|it| &it.0.asset).collect();
    let mut kinds = BTreeMap::<Kind, usize>::new();
    harmed.iter().for_each(|asset| *kinds.entry(asset.kind).or_default() += 1);
    let kinds: Vec<_> = kinds
        .into_iter()
        .map(|(kind, count)| counted(count, &kind.as_str().replace("ml-", "ML ")).replace(' ', "\u{a0}"))
        .collect();
    let owners = harmed.iter().flat_map(|asset| asset.owners.iter()).map(|it| it.as_str()).collect::<BTreeSet<_>>();
    let rest = (owners.len() > CONSUMERS_LISTED).then(|| format!("{} more", owners.len() - CONSUMERS_LISTED));
    let owners: Vec<_> = owners.into_iter().take(CONSUMERS_LISTED).chain(rest.as_deref()).collect();
    let facts = [("Reaches", kinds.join(", ")), ("Owners", owners.join(", "))];
    let facts = facts
        .into_iter()
        .filter(|fact| !fact.1.is_empty())
        .map(|(name, words)| view! { <dt>{name}</dt><dd>{words}</dd> });
    let (total, facts) = (harmed.len(), view! { <dl>{facts.collect_view()}</dl> });
    // What is in trouble, and then what people look at.
    harmed.retain(|asset| asset.status.is_trouble() || asset.kind > Kind::Job);
    harmed.sort_by_key(|asset| (Reverse(Some(asset.status).filter(|it| it.is_trouble())), asset.kind));
    let rows = harmed
        .iter()
        .take(CONSUMERS_LISTED)
        .map(|asset| asset_row(asset, None, move |id| ui.send(Command::GoTo(id.to_owned()))));
    let none = (total == 0).then(|| view! { <p class="quiet">"Nothing is known to read it."</p> });
    Some(section(
        "Blast radius",
        counted(total, "asset"),
        (none, facts, rows.collect_view(), more(harmed.len().saturating_sub(CONSUMERS_LISTED))),
    ))
}
