//! Loading, empty and failed.

use leptos::prelude::*;
use model::Problem;
use scene::{
    controls::{Command, Failure, Shown},
    paths,
};

use crate::{
    Ui,
    parts::{asset_row, pointer, sentence},
    sign_in,
};

pub fn view(ui: Ui) -> AnyView {
    let failures =
        Memo::new(move |_| ui.report.with(|it| (it.graphics_failure.clone(), it.failure.clone().map(problem))));
    let is_loading = Memo::new(move |_| ui.report.read().is_loading);
    let message = move || {
        let ((graphics, failure), assets) =
            (failures.get(), ui.shown.read().as_ref().map(|shown| shown.summary.assets));
        Some(match (graphics, failure, assets) {
            (Some(cause), ..) => dialog(ui, "The graph cannot be drawn", problem(cause)),
            (_, _, None) if is_loading.get() => {
                view! { <div class="message waiting" role="status">"Loading lineage…"</div> }.into_any()
            }
            (_, Some(failure), Some(_)) => {
                view! { <p class="panel gap toast" role="alert">{sentence(&failure.error)}</p> }.into_any()
            }
            (_, Some(failure), None) if failure.sign_in.is_some() => dialog(ui, "Sign in", failure),
            (_, Some(failure), None) if failure.candidates.is_empty() => {
                dialog(ui, "This lineage cannot be shown", failure)
            }
            (_, Some(failure), None) => dialog(ui, "Which asset did you mean?", failure),
            (_, None, Some(0)) => {
                let Shown { state, mut summary, .. } = ui.shown.get()?;
                match (summary.gaps.pop(), state.select.as_deref().and_then(paths::ends)) {
                    (Some(gap), _) => dialog(ui, "This lineage cannot be shown", problem(gap)),
                    _ if summary.filtered > 0 => dialog(ui, "Nothing to show", problem("the filters hide every asset")),
                    (_, Some([one, other])) => {
                        dialog(ui, "No path", problem(format!("neither of {one} and {other} feeds the other")))
                    }
                    _ => dialog(ui, "Nothing to show", problem("no asset matches this selector")),
                }
            }
            _ => return None,
        })
    };
    view! {
        <div class="progress" class:on=is_loading></div>
        {message}
    }
    .into_any()
}

pub fn problem(failure: impl Into<Failure>) -> Problem {
    let Failure { error, reply } = failure.into();
    Problem { error, ..serde_json::from_str(&reply).unwrap_or_default() }
}

fn dialog(ui: Ui, title: &'static str, problem: Problem) -> AnyView {
    let candidates = problem.candidates.iter().map(|asset| {
        let what = asset.role.as_deref().unwrap_or(asset.kind.as_str()).to_owned();
        asset_row(asset, Some(what), move |id| ui.open(Some(id), None))
    });
    let (state, way_in) = (ui.state.get_untracked(), sign_in::view(ui, &problem));
    let has_whole_answer = ui.shown.read_untracked().as_ref().is_some_and(|shown| !shown.summary.is_passing);
    let may_retry = problem.candidates.is_empty() && !has_whole_answer;
    let clear = move |_| ui.send(Command::Filter(Vec::new(), Vec::new()));
    view! {
        <div class="message">
            <div class="panel dialog" role="alert">
                <h2>{title}</h2>
                <p>{sentence(&problem.error)}</p>
                {state.select.as_deref().and_then(|selector| pointer(selector, problem.character))}
                <div class="candidates">{candidates.collect_view()}</div>
                <div class="buttons" hidden=way_in.is_some()>
                    <button class="button" hidden=!state.is_filtered() on:click=clear>"Clear the filters"</button>
                    <button class="button" hidden=state.at.is_none() || state.frozen.is_some() on:click=move |_| ui.send(Command::At(None))>"Back to now"</button>
                    <button class="button" on:click=move |_| ui.open(None, None)>"Start screen"</button>
                    {may_retry.then(|| view! {
                        <button class="button" on:click=move |_| ui.send(Command::Reload)>"Try again"</button>
                    })}
                </div>
                {way_in}
            </div>
        </div>
    }
    .into_any()
}
