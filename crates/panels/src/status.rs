//! The bar at the bottom: what the picture holds, what it lacks, what its colours mean, and the zoom.

use leptos::prelude::*;
use scene::{
    Action, Icon,
    controls::{Command, Shown},
    label::count,
};

use crate::{
    Ui,
    parts::{counted, icon, icon_button},
};

pub fn view(ui: Ui) -> AnyView {
    let shown = move || ui.shown.get().filter(|shown| shown.summary.assets > 0);
    view! {
        <footer class="status">
            {move || shown().map(|shown| contents(ui, shown))}
            <div class="panel group zoom">
                {icon_button(Icon::Minus, "Zoom out", move || ui.send(Command::ZoomOut))}
                {icon_button(Icon::Plus, "Zoom in", move || ui.send(Command::ZoomIn))}
                {icon_button(Icon::Fit, "Fit to screen", move || ui.send(Command::Fit))}
                {icon_button(Icon::Tidy, "Tidy the layout", move || ui.send(Command::Act(Action::Tidy)))}
            </div>
        </footer>
    }
    .into_any()
}

fn contents(ui: Ui, Shown { summary, legend, .. }: Shown) -> impl IntoView {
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
    let cycles = (summary.cycles > 0).then(|| {
        view! { <span class="key"><span class="mark" data-ink="violet">{icon(Icon::Cycle)}</span>{counted(summary.cycles as usize, "cycle")}</span> }
    });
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
    let keys = legend.into_iter().rev().map(|entry| {
        let class = if entry.icon.is_some() { "mark" } else { "swatch" };
        view! {
            <span class="key">
                <span class=class data-ink=entry.ink.name()>{entry.icon.map(icon)}</span>
                {entry.meaning}<small>{count(entry.count)}</small>
            </span>
        }
    });
    view! {
        <div class="facts" role="status">
            {gaps.collect_view()}
            <div class="panel summary">
                <span class="counts"><b>{assets}</b>{folded}{enclosed}{edges}</span>
                {keys.collect_view()}
                {cycles}
            </div>
        </div>
    }
}
