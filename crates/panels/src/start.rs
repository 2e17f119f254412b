//! The start screen: a search box, and the assets that are most worth opening.

use leptos::prelude::*;
use model::Overview;
use scene::{Icon, controls::Command};

use crate::{
    Ui,
    parts::{asset_row, counted, icon, sentence},
    search,
};

pub fn view(ui: Ui) -> impl IntoView {
    // A turn late, since a host may replace this screen before it is ever painted.
    let is_due = RwSignal::new(false);
    set_timeout(move || _ = is_due.try_set(true), std::time::Duration::ZERO);
    let overview = ui.fetch::<Overview>("overview", move || is_due.get().then(|| ("q", String::new())));
    let body = move || match overview.get() {
        None => view! { <p class="lead" role="status">"Loading…"</p> }.into_any(),
        Some(Err(problem)) => view! {
            <div class="lead" role="alert">
                <p>{sentence(&problem.error)}</p>
                <button class="button" on:click=move |_| ui.send(Command::Reload)>"Try again"</button>
            </div>
        }
        .into_any(),
        Some(Ok(overview)) if overview.assets == 0 => view! {
            <p class="lead">"There is no lineage here yet. Add some with " <code>"watershed import"</code> "."</p>
        }
        .into_any(),
        Some(Ok(overview)) => suggestions(ui, &overview),
    };
    view! {
        <div class="start">
            <div class="start-column">
                <h1><span class="logo">{icon(Icon::Logo)}</span>"Watershed"</h1>
                <p class="tagline">"See what feeds an asset, and what depends on it."</p>
                {search::view(ui, true)}
                {body}
            </div>
        </div>
    }
}

fn suggestions(ui: Ui, overview: &Overview) -> AnyView {
    let open = move |id: &str| ui.open(Some(id), None);
    let select = move |selector| move |_| ui.open(None, Some(selector));
    let failing = (overview.failing.total > 0).then(|| {
        view! {
            <section class="panel">
                <h2>"Failing" <button class="link" on:click=select("status:failing+1")>{format!("Show all {}", overview.failing.total)}</button></h2>
                {overview.failing.assets.iter().map(|asset| asset_row(asset, None, open)).collect_view()}
            </section>
        }
    });
    let hubs = overview.hubs.iter().map(|(asset, degree)| asset_row(asset, Some(counted(*degree, "edge")), open));
    view! {
        <p class="lead">
            {format!("{} and {}. ", counted(overview.assets, "asset"), counted(overview.edges, "edge"))}
            <button class="link" on:click=select("*")>"Show the whole estate"</button>
        </p>
        <div class="suggestions">
            {failing}
            <section class="panel"><h2>"Best connected"</h2>{hubs.collect_view()}</section>
        </div>
    }
    .into_any()
}
