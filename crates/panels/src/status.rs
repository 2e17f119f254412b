//! The bar at the bottom: what the picture holds, what it lacks, what its colours mean, and the zoom.

use leptos::prelude::*;
use model::EARLIER_RUNS;
use scene::{
    Action, Icon, LegendEntry, Lens, Summary,
    controls::{Command, Shown},
    label::count,
};

use crate::{
    Ui, glyphs,
    parts::{counted, glyph, icon, icon_button},
};

pub fn view(ui: Ui) -> AnyView {
    let shown = move || ui.shown.get().filter(|shown| shown.summary.assets > 0);
    view! {
        <div class="status">
            <div class="facts" hidden=move || shown().is_none()>
                <div class="gaps" role="status">{move || shown().map(|shown| gaps(ui, shown.summary))}</div>
                <div class="panel summary">
                    <span class="counts" role="status">{move || shown().map(|shown| counts(&shown.summary))}</span>
                    {lens(ui)}
                    {move || shown().map(legend)}
                </div>
            </div>
            <div class="panel group zoom">
                {icon_button(Icon::Minus, "Zoom out", move || ui.send(Command::ZoomOut))}
                {icon_button(Icon::Plus, "Zoom in", move || ui.send(Command::ZoomIn))}
                {icon_button(Icon::Fit, "Fit to screen", move || ui.send(Command::Fit))}
                {icon_button(Icon::Tidy, "Tidy the layout", move || ui.send(Command::Act(Action::Tidy)))}
            </div>
        </div>
    }
    .into_any()
}

fn counts(summary: &Summary) -> AnyView {
    let assets = match counted(summary.assets as usize, "asset") {
        all if summary.shown < summary.assets => format!("{} of {all}", count(summary.shown)),
        all => all,
    };
    let folded =
        (summary.shown < summary.assets).then(|| format!(" · {} folded away", count(summary.assets - summary.shown)));
    let enclosed = (summary.enclosed > 0).then(|| {
        format!(" · {} in {}", count(summary.enclosed), counted(summary.closed_groups as usize, "closed group"))
    });
    let edges =
        (summary.edges > 0 || !summary.is_passing).then(|| format!(" · {}", counted(summary.edges as usize, "edge")));
    let filtered = (summary.filtered > 0).then(|| format!(" · {} hidden by filters", count(summary.filtered)));
    view! { <b>{assets}</b>{folded}{enclosed}{edges}{filtered} }.into_any()
}

fn gaps(ui: Ui, summary: Summary) -> AnyView {
    let stubs = (summary.stubs > 0)
        .then(|| format!("Only the two ends are drawn of {}", counted(summary.stubs as usize, "very long edge")));
    let unframed = (summary.unframed > 0)
        .then(|| format!("There is no room to frame {}", counted(summary.unframed as usize, "very wide group")));
    let last = summary.gaps.len();
    let gaps = summary
        .gaps
        .into_iter()
        .map(|gap| format!("{}{gap}.", if summary.is_passing { "" } else { "Incomplete. " }))
        .chain(stubs)
        .chain(unframed)
        .zip(1..)
        .map(|(gap, at)| {
            let retry = (summary.is_passing && at == last).then(
                || view! { <button class="link" on:click=move |_| ui.send(Command::Reload)>"Try again"</button> },
            );
            view! { <p class="panel gap">{icon(Icon::Warning)}<span>{gap}</span>{retry}</p> }
        });
    let outdated = summary.is_outdated.then(|| {
    let refresh = view! { <button class="link" on:click=move |_| ui.send(Command::Reload)>"Redraw"</button> };
    view! { <p class="panel gap news">{glyph(glyphs::COMPARE)}<span>"The lineage has changed since this was drawn."</span>{refresh}</p> }
});
    let latest = move || {
        ui.state.read().hide.iter().any(|term| term == EARLIER_RUNS).then(|| view! { <p class="panel gap news">{glyph(glyphs::CLOCK)}<span>"Only each job’s latest run is shown."</span></p> })
    };
    (gaps.collect_view(), outdated, latest).into_any()
}

fn lens(ui: Ui) -> AnyView {
    let current = move || ui.shown.read().as_ref().and_then(|shown| shown.summary.lens);
    let option =
        move |lens: Lens| view! { <option prop:selected=move || current() == Some(lens)>{lens.as_str()}</option> };
    view! {
        <label class="lens">
            "Colour by"
            <select on:change:target=move |event| ui.send(Command::Lens(Lens::ALL.get(event.target().selected_index() as usize).copied()))>
                {Lens::ALL.map(option)}
            </select>
        </label>
    }
    .into_any()
}

fn legend(Shown { summary, legend, .. }: Shown) -> AnyView {
    let cycles = (summary.cycles > 0).then(|| {
        view! { <span class="key"><span class="mark" data-ink="violet">{icon(Icon::Cycle)}</span>{counted(summary.cycles as usize, "cycle")}</span> }
    });
    let keys = LegendEntry::in_order(legend).into_iter().map(|entry| {
        let class = if entry.icon.is_some() { "mark" } else { "swatch" };
        view! {
            <span class="key">
                <span class=class data-ink=entry.ink.name()>{entry.icon.map(icon)}</span>
                {entry.meaning}<small>{count(entry.count)}</small>
            </span>
        }
    });
    (keys.collect_view(), cycles).into_any()
}
