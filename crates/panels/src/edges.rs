//! The panel of an edge that was clicked: who claims it, from which version, and when it was seen.

use leptos::prelude::*;
use model::{Context, EdgeDetails, Witness};
use scene::{Icon, controls::Command};

use crate::{
    Ui, glyphs,
    parts::{asset_row, awaited, glyph, head, icon_button, local_time},
};

pub fn view(ui: Ui) -> AnyView {
    let edges = Memo::new(move |_| ui.report.read().edges.clone());
    let panel = move || {
        let edges = Some(edges.get()).filter(|edges| !edges.is_empty())?;
        let title = if edges.len() > 1 { "Edges along this line" } else { "Edge" };
        Some(view! {
            <aside class="panel side details" aria-label="Edge">
                {icon_button(Icon::Close, "Close details", move || ui.send(Command::Select(None)))}
                {head(glyph(glyphs::ARROW), "Who claims it".to_owned(), title.to_owned())}
                <div class="scroll edges" tabindex="0" role="group" aria-label="About the edge">{edges.into_iter().map(|ends| edge(ui, ends)).collect_view()}</div>
            </aside>
        })
    };
    panel.into_any()
}

fn edge(ui: Ui, [from, to]: [String; 2]) -> AnyView {
    let reply = ui.follow::<EdgeDetails>("edge", move || {
        Some(ui.state.read().moment().append_pair("from", &from).append_pair("to", &to).finish())
    });
    let go = move |id: &str| ui.send(Command::GoTo(id.to_owned()));
    let show = move |EdgeDetails { from, to, witnesses }| {
        let claims = witnesses.iter().map(|witness| {
            let facts = [
                ("Version", witness.version.clone()),
                ("First seen", Some(local_time(witness.first_seen))),
                ("Last seen", Some(local_time(witness.last_seen))),
            ];
            let facts = facts.into_iter().filter_map(|(name, value)| Some(view! { <dt>{name}</dt><dd>{value?}</dd> }));
            view! { <div class="claim"><b>{claimant(witness)}</b><dl>{facts.collect_view()}</dl></div> }
        });
        let why = match ui.state.read_untracked().is_filtered() {
            true => "Nobody claims this edge itself. It stands for a way through hidden assets.",
            false => "This source does not say who claims its edges.",
        };
        let none = witnesses.is_empty().then(|| view! { <p class="quiet">{why}</p> });
        (
            asset_row(&from, Some("from".to_owned()), go),
            asset_row(&to, Some("to".to_owned()), go),
            claims.collect_view(),
            none,
        )
            .into_any()
    };
    view! { <section>{move || awaited(reply.get(), show)}</section> }.into_any()
}

pub fn claimant(witness: &Witness) -> String {
    let verb = match witness {
        Witness { is_from_earlier_run: true, .. } => "Seen only in earlier runs of",
        Witness { observed: true, .. } => "Seen in runs of",
        _ => "Declared by",
    };
    let place = (witness.context != Context::default()).then(|| format!(", in {}", witness.context));
    format!("{verb} {}{}", witness.producer, place.unwrap_or_default())
}

pub fn seen(witness: &Witness) -> String {
    format!("First seen {}, last seen {}", local_time(witness.first_seen), local_time(witness.last_seen))
}
