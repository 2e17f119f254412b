//! The start screen: a search box, and the assets that are most worth opening.

use leptos::prelude::*;
use model::{Overview, Reader, quoted};
use scene::{Icon, controls::Command};

use crate::{
    Ui, message,
    parts::{asset_row, counted, icon, sentence},
    saved, search, sign_in,
};

pub fn view(ui: Ui) -> impl IntoView {
    // A turn late, since a host may replace this screen before it is ever painted.
    let is_due = RwSignal::new(false);
    set_timeout(move || _ = is_due.try_set(true), std::time::Duration::ZERO);
    let overview = ui.follow::<Overview>("overview", move || is_due.get().then(|| ui.state.read().moment().finish()));
    let body = move || {
        match overview.get() {
        None => view! { <p class="lead" role="status">"Loading…"</p> }.into_any(),
        Some(Err(problem)) => view! {
            <div class="lead" role="alert">
                <p>{sentence(&problem.error)}</p>
                {sign_in::view(ui, &message::problem(problem.clone())).unwrap_or_else(|| {
                    view! { <button class="button" on:click=move |_| ui.send(Command::Reload)>"Try again"</button> }.into_any()
                })}
            </div>
        }
        .into_any(),
        Some(Ok(overview)) if overview.assets == 0 => view! {
            <p class="lead">"There is no lineage to show yet. Add some with "<code>"watershed import"</code>", or send events here with "<code>"OPENLINEAGE_URL"</code>"."</p>
        }
        .into_any(),
        Some(Ok(overview)) => suggestions(ui, &overview),
    }
    };
    view! {
        <div class="start">
            <div class="start-column">
                <p class="brand"><span class="logo">{icon(Icon::Logo)}</span>"Watershed"</p>
                <p class="tagline">"See what feeds an asset, and what depends on it."</p>
                {search::view(ui, true)}
                {body}
                {move || is_due.get().then(|| (saved::view(ui), reader(ui)))}
            </div>
        </div>
    }
}

fn reader(ui: Ui) -> AnyView {
    let reader = ui.fetch_query::<Reader>("me", || Some(String::new()));
    let line = move || {
        let Reader { name, owners, is_restricted, .. } = reader.get()?.ok()?;
        let own = owners.iter().map(|owner| format!("owner:{}", quoted(owner))).collect::<Vec<_>>().join(" ");
        Some(view! {
            <p class="lead reader">
                {name.map(|name| format!("Signed in as {name}. "))}
                {is_restricted.then_some("Some namespaces are restricted for you. ")}
                <button class="link" hidden=own.is_empty() on:click=move |_| ui.open(None, Some(&own))>"Show what you own"</button>
            </p>
        })
    };
    line.into_any()
}

fn suggestions(ui: Ui, overview: &Overview) -> AnyView {
    let open = move |id: &str| ui.open(Some(id), None);
    let select = move |selector| move |_| ui.open(None, Some(selector));
    let failing = (overview.failing.total > 0).then(|| {
        view! {
            <section class="panel">
                <h2>"Failing" <button class="link" on:click=select("status:failing+1")>{format!("Show all {}", overview.failing.total)}</button></h2>
                {overview.failing.assets.iter().map(|asset| asset_row(asset, None, move |id| ui.send(Command::Incident(Some(id.to_owned()))))).collect_view()}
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
