//! An asset's results and changes, as lines of its panel.

use leptos::prelude::*;
use model::{Evidence, EvidenceKind, Happening, Status, What};
use scene::controls::Command;

use crate::{
    Ui, glyphs,
    parts::{capitalised, counted, glyph, local_time, outward, section, status_mark},
};

const SHOWN_AT_FIRST: usize = 8;

/// The latest result of one check.
pub fn latest(result: &Evidence) -> AnyView {
    let what = match result.kind {
        EvidenceKind::Run => "Last run".to_owned(),
        EvidenceKind::Freshness => format!("Freshness: {}", result.check),
        EvidenceKind::Test | EvidenceKind::Schema => result.check.clone(),
    };
    let attempt = result
        .attempt
        .filter(|&attempt| attempt > 1)
        .map(|attempt| format!(" on attempt {attempt}"))
        .unwrap_or_default();
    let outcome = format!("{:?}{attempt}{} · {}", result.outcome, particulars(result), local_time(result.at));
    view! { <div class="result" title=result.run.clone()>{status_mark(result.status())}<div>{what}<small>{outcome}</small></div>{outward(result.link.as_ref(), "Open")}</div> }.into_any()
}

fn particulars(result: &Evidence) -> String {
    let rows = result.failures.map(|rows| counted(rows as usize, "row"));
    let doubt = (result.confidence < 100).then(|| format!("{}% sure", result.confidence));
    let place = result.context.as_str().split_once('/').map(|it| format!("in {}", it.1));
    [rows, doubt, place].into_iter().flatten().map(|words| format!(", {words}")).collect()
}

pub fn view(ui: Ui, history: &[Happening]) -> Option<AnyView> {
    let is_whole = RwSignal::new(history.len() <= SHOWN_AT_FIRST + 2);
    let line = |(Happening { at, what }, place): (&Happening, usize)| {
        let result = if let What::Result { result } = what { Some(result) } else { None };
        let (words, moment) =
            (capitalised(&what.to_string()) + &result.map(particulars).unwrap_or_default(), at.to_string());
        let when = view! { <button class="when" title="Show the lineage as it stood then" on:click=move |_| ui.send(Command::At(Some(moment.clone())))>{local_time(*at)}</button> };
        view! {
            <div class="result" hidden=move || { place >= SHOWN_AT_FIRST && !is_whole.get() } title=result.and_then(|it| it.run.clone())>
                {mark(result.map(Evidence::status))}<div>{words}<small>{when}</small></div>{outward(result.and_then(|it| it.link.as_ref()), "Open")}
            </div>
        }
    };
    let rest = format!("Show {} earlier", history.len().saturating_sub(SHOWN_AT_FIRST));
    let rest = view! { <button class="link" hidden=is_whole on:click=move |_| is_whole.set(true)>{rest}</button> };
    (!history.is_empty())
        .then(|| section("History", String::new(), (history.iter().zip(0..).map(line).collect_view(), rest)))
}

/// That of a result, or else of a change.
pub fn mark(status: Option<Status>) -> AnyView {
    status.map_or_else(
        || view! { <span class="mark" data-ink="violet">{glyph(glyphs::COMPARE)}</span> }.into_any(),
        status_mark,
    )
}
