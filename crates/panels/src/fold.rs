//! The panel of an overflow card: counts of what is folded behind it, and a search that takes assets out one by one.

use leptos::{html::Input, prelude::*};
use model::{Direction, Kind, Status};
use scene::{Action, FoldQuery, FoldReport, Icon, PAGE, controls::Command, label::count, overflow_side};

use crate::{
    Ui, held,
    parts::{asset_row, counted, icon, icon_button, status_mark},
};

pub fn view(ui: Ui) -> AnyView {
    let side = move || ui.selected.read().as_deref().and_then(overflow_side).map(|(hub, side)| (hub.to_owned(), side));
    (move || side().map(|(hub, direction)| panel(ui, hub, direction))).into_any()
}

fn panel(ui: Ui, hub: String, direction: Direction) -> AnyView {
    let query = RwSignal::new(FoldQuery { hub, direction, words: String::new(), kind: None, status: None });
    let (held, input) = (held::follow(ui, || true), NodeRef::<Input>::new());
    let report = Memo::new(move |_| held.with(|held| FoldReport::new(&held.answer, &held.standings, &query.read())));
    Effect::new(move |_| input.get().filter(|_| ui.may_take_focus).map(|input| input.focus()));

    let reveal = move |id: &str| ui.send(Command::Act(Action::Reveal(id.to_owned(), direction)));
    let on_key = move |event: web_sys::KeyboardEvent| match event.key().as_str() {
        "Enter" if !event.is_composing() => {
            report.get().assets.iter().take(1).for_each(|first| reveal(first.id.as_str()))
        }
        "Escape" => {
            ui.focus_canvas();
            ui.send(Command::Select(None));
        }
        _ => {}
    };
    let totals = move || {
        report.with(|it| format!("{} of {} shown", count(it.shown), count(it.shown + it.folded + it.unfetched)))
    };
    let unfetched = move || {
        let unfetched = report.read().unfetched;
        (unfetched > 0).then(|| {
            format!("{} more were cut from the answer, and are not counted or searched here.", count(unfetched))
        })
    };
    let rows = move || report.read().assets.iter().map(|asset| asset_row(asset, None, reveal)).collect_view();
    let rest = move || match report.with(|it| (it.folded, it.matching, it.matching as usize - it.assets.len())) {
        (1.., 0, _) => Some("None of them matches.".to_owned()),
        (.., 0) => None,
        (.., more) => Some(format!("{}: type to narrow them down.", counted(more, "more asset"))),
    };
    let show_more = move |_| ui.send(Command::Act(Action::Expand(query.get().hub, direction)));
    view! {
        <aside class="panel side details" aria-label="Folded assets">
            {icon_button(Icon::Close, "Close", move || ui.send(Command::Select(None)))}
            <div class="head">
                <span class="tile">{icon(Icon::More)}</span>
                <div><small>{totals}</small><h2>{move || format!("{direction:?} of {}", report.read().hub)}</h2></div>
            </div>
            <div class="scroll">
                <label class="field">
                    {icon(Icon::Search)}
                    <input
                        node_ref=input
                        type="search"
                        aria-label="Search the folded assets"
                        placeholder=move || format!("Search the {} folded", count(report.read().folded))
                        spellcheck="false"
                        on:input:target=move |event| query.write().words = event.target().value()
                        on:keydown=on_key
                    />
                </label>
                <div class="chips">{Status::ALL.into_iter().rev().map(|it| status_filter(it, query, report)).collect_view()}{Kind::ALL.map(|it| kind_filter(it, query, report))}</div>
                <p class="quiet" hidden=move || unfetched().is_none()>{unfetched}</p>
                <div>{rows}<p class="quiet">{rest}</p></div>
            </div>
            <div class="foot">
                <small>"Pick one to give it a card"</small>
                <button class="button" on:click=show_more>{move || format!("Show {} more", report.read().folded.min(PAGE as u32))}</button>
            </div>
        </aside>
    }
    .into_any()
}

fn status_filter(status: Status, query: RwSignal<FoldQuery>, report: Memo<FoldReport>) -> AnyView {
    let toggle = move || query.update(|query| query.status = Some(status).filter(|_| query.status != Some(status)));
    let number = move || report.read().statuses[status as usize];
    let label = move || (status_mark(status), format!("{} {}", count(number()), status.as_str())).into_any();
    filter(
        Signal::derive(number),
        Signal::derive(move || query.read().status == Some(status)),
        Box::new(toggle),
        label.into_any(),
    )
}

fn kind_filter(kind: Kind, query: RwSignal<FoldQuery>, report: Memo<FoldReport>) -> AnyView {
    let toggle = move || query.update(|query| query.kind = Some(kind).filter(|_| query.kind != Some(kind)));
    let number = move || report.read().kinds[kind as usize];
    let label = move || counted(number() as usize, kind.as_str());
    filter(
        Signal::derive(number),
        Signal::derive(move || query.read().kind == Some(kind)),
        Box::new(toggle),
        label.into_any(),
    )
}

/// One that is on stays, even when its last asset has been taken out.
fn filter(number: Signal<u32>, is_on: Signal<bool>, toggle: Box<dyn Fn()>, label: AnyView) -> AnyView {
    view! {
        <button class="chip" hidden=move || number.get() == 0 && !is_on.get() aria-pressed=move || is_on.get().to_string() on:click=move |_| toggle()>
            {label}
        </button>
    }
    .into_any()
}
