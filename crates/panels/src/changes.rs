//! The panel of what differs between the view's moment and another.

use leptos::prelude::*;
use model::{AssetId, Diff, Status, Time};
use scene::{Icon, ViewState, controls::Command};

use crate::{
    Ui, glyphs,
    parts::{awaited, capitalised, counted, glyph, head, icon_button, lacks, leaf, local_time, more, section},
};

pub const NOW: &str = "now";
/// Of each sort. `watershed diff` lists them all.
const LISTED: usize = 100;

/// From the earlier of the view's moment and `other` to the later.
pub fn query(state: &ViewState, other: &str) -> String {
    let mut moments = [state.at.as_deref().unwrap_or(NOW), other];
    // The companion says what is wrong with one that is not a time.
    moments
        .sort_by_key(|text| text.parse().unwrap_or(if text.eq_ignore_ascii_case(NOW) { Time::MAX } else { Time::MIN }));
    let [since, until] = moments.map(|text| Some(text.to_owned()).filter(|text| !text.eq_ignore_ascii_case(NOW)));
    let since = since.unwrap_or_else(|| js_sys::Date::new_0().to_iso_string().into());
    format!("{}&since={}", ViewState { at: until, ..state.clone() }.query(), js_sys::encode_uri_component(&since))
}

pub fn view(ui: Ui, is_covered: Signal<bool>) -> AnyView {
    let asked = Memo::new(move |_| ui.state.with(|state| Some(query(state, state.compare.as_ref()?))));
    let diff = ui.follow::<Diff>("diff", move || asked.get());
    view! {
        <aside class="panel side findings" hidden=is_covered aria-label="Changes">
            {icon_button(Icon::Close, "Close changes", move || ui.send(Command::Compare(None)))}
            {move || awaited(diff.get(), |diff| contents(ui, &diff))}
        </aside>
    }
    .into_any()
}

fn contents(ui: Ui, diff: &Diff) -> AnyView {
    let Diff { assets, edges, .. } = diff;
    let span = format!("{} to {}", local_time(diff.since), diff.until.map_or(NOW.to_owned(), local_time));
    let line = move |id: &AssetId, (sign, ink): (&'static str, &'static str), title: String, note: String| {
        let (place, id) = (model::split_name(id.name()).0.to_owned(), id.to_string());
        view! {
            <button class="change" title=id.clone() on:click=move |_| ui.send(Command::GoTo(id.clone()))>
                <span class="sign" data-ink=ink aria-hidden="true">{sign}</span><span><b>{title}</b>" "<small class="place">{place}</small><small>{note}</small></span>
            </button>
        }
        .into_any()
    };
    let (added, removed) = (("+", "green"), ("−", "red"));
    let statuses = diff.statuses.iter().map(|it| {
        let ink = if it.after == Status::Unknown { "grey" } else { scene::status_look(it.after).0.name() };
        (&it.id, ("●", ink), leaf(&it.id), capitalised(&format!("{} → {}", it.before.as_str(), it.after.as_str())))
    });
    let columns = diff.columns.iter().flat_map(|it| {
        it.changes.iter().map(move |change| {
            let sign = if change.before.is_none() {
                added
            } else if change.after.is_none() {
                removed
            } else {
                ("~", "violet")
            };
            (&it.id, sign, leaf(&it.id), capitalised(&change.to_string()))
        })
    });
    let sides = [(&assets.added, &edges.added, added, "Added"), (&assets.removed, &edges.removed, removed, "Removed")];
    let assets = sides.iter().flat_map(|side| {
        side.0
            .iter()
            .map(|it| (&it.id, side.2, it.place_and_leaf().1.to_owned(), format!("{} {}", side.3, it.kind.as_str())))
    });
    let edges = sides.iter().flat_map(|side| {
        side.1.iter().map(|it| (&it.to, side.2, format!("{} → {}", leaf(&it.from), leaf(&it.to)), side.3.to_owned()))
    });
    let sorts: [(_, Vec<_>); 4] = [
        ("Status", statuses.collect()),
        ("Columns", columns.collect()),
        ("Assets", assets.collect()),
        ("Edges", edges.collect()),
    ];
    let sections = sorts.into_iter().filter(|sort| !sort.1.is_empty()).map(|(title, rows)| {
        let (total, rows) = (rows.len(), rows.into_iter().take(LISTED).map(|row| line(row.0, row.1, row.2, row.3)));
        section(title, total.to_string(), (rows.collect_view(), more(total.saturating_sub(LISTED))))
    });
    let none = (diff.count() == 0)
        .then(|| view! { <p class="quiet">"No asset, edge, column or status in this view differs."</p> });
    view! {
        {head(glyph(glyphs::COMPARE), span, counted(diff.count(), "change"))}
        <div class="scroll" tabindex="0" role="group" aria-label="The changes">{lacks(&diff.gaps)}{none}{sections.collect_view()}</div>
    }
    .into_any()
}
