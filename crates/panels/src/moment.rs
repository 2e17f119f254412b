//! The context switch and the time control.

use js_sys::Date;
use leptos::prelude::*;
use model::{Context, Diff, Mark, Pulse, Time};
use scene::{ViewState, controls::Command};

use crate::{
    Ui, changes, glyphs, history,
    menu::Menu,
    parts::{awaited, capitalised, counted, glyph, local_time, zoned_time},
};

const SPANS: [(&str, i64); 3] = [("Hour", 3_600), ("Day", 86_400), ("Week", 7 * 86_400)];
const MARKS_LISTED: usize = 40;

/// A snapshot has one moment and one context, which are only named.
pub fn view(ui: Ui) -> AnyView {
    let is_fixed = Memo::new(move |_| {
        ui.state.read().frozen.is_some() || ui.shown.read().as_ref().is_some_and(|it| it.summary.frozen_at.is_some())
    });
    let is_past = Signal::derive(move || ui.state.read().at.is_some());
    let label =
        Signal::derive(move || ui.state.get().at.map_or("Now".to_owned(), |at| at.parse().map_or(at, zoned_time)));
    let controls = move || match is_fixed.get() {
        true => {
            let ViewState { context, at, .. } = ui.state.get();
            let labels = context.into_iter().chain(at.map(|_| format!("as of {}", label.get())));
            labels.map(|label| view! { <span class="chip">{label}</span> }).collect_view().into_any()
        }
        false => {
            let menu = Menu { id: "time", path: glyphs::CLOCK, title: "Go to another moment", label, is_on: is_past };
            (contexts(ui), menu.view(move || body(ui))).into_any()
        }
    };
    view! { <div class="panel group moment">{controls}</div> }.into_any()
}

/// For a view of the past: its neighbours in time, what has changed since, and the way back.
pub fn past(ui: Ui) -> AnyView {
    let at = Memo::new(move |_| ui.state.with(|state| time(state).filter(|_| state.frozen.is_none())));
    let is_shown = Memo::new(move |_| {
        at.get().is_some() && ui.shown.read().as_ref().is_some_and(|it| it.summary.frozen_at.is_none())
    });
    let bar = move || {
        let marks = ui.follow::<Vec<Mark>>("moments", move || Some(ui.state.read().query()));
        let diff = ui.follow::<Diff>("diff", move || at.get().map(|_| changes::query(&ui.state.read(), changes::NOW)));
        let step = move |is_later: bool, path, name: &'static str| {
            let target = Memo::new(move |_| {
                let (mut marks, at) = (marks.get()?.ok()?.into_iter(), at.get()?);
                if is_later { marks.find(|mark| mark.at > at) } else { marks.rfind(|mark| mark.at < at) }
            });
            let title = move || target.get().map_or(name.to_owned(), |mark| format!("{}: {}", mark.asset, mark.what));
            let go = move |_| target.get().into_iter().for_each(|mark| ui.send(Command::At(Some(mark.at.to_string()))));
            view! { <button class="square" aria-label=name title=title disabled=move || target.read().is_none() on:click=go>{glyph(path)}</button> }
        };
        let since = move || {
            diff.get().and_then(Result::ok).map_or("Changes since".to_owned(), |diff| match diff.count() {
                0 => "No change since".to_owned(),
                some => format!("{} since", counted(some, "change")),
            })
        };
        view! {
            <div class="panel group past">
                {step(false, glyphs::EARLIER, "Earlier change")}
                {step(true, glyphs::LATER, "Later change")}
                <button class="link" on:click=move |_| ui.send(Command::Compare(Some(changes::NOW.to_owned())))>{since}</button>
                <button class="link" on:click=move |_| to_now(ui)>"Back to now"</button>
            </div>
        }
    };
    (move || is_shown.get().then(|| untrack(bar))).into_any()
}

fn contexts(ui: Ui) -> AnyView {
    let pulse = ui.follow::<Pulse>("pulse", || Some(String::new()));
    let current = Memo::new(move |_| Context::new(ui.state.read().context.as_deref().unwrap_or_default()));
    // Each with those that hold it: `prod/aws/eu` offers `prod/aws` too.
    let all = Memo::new(move |_| {
        let known = pulse
            .get()
            .and_then(Result::ok)
            .unwrap_or_default()
            .contexts
            .into_iter()
            .chain([current.get(), Context::default()]);
        let heads = |it: Context| {
            it.as_str()
                .match_indices('/')
                .map(|(at, _)| Context::new(&it.as_str()[..at]))
                .chain([it.clone()])
                .collect::<Vec<_>>()
        };
        let mut all: Vec<_> = known.flat_map(heads).collect();
        all.sort_by_key(|it| (!Context::default().covers(it), it.clone()));
        all.dedup();
        all
    });
    let option = move |context: Context| {
        let (value, label) = (
            context.to_string(),
            if context == Context::default() { "production" } else { context.as_str() }.to_owned(),
        );
        view! { <option value=value prop:selected=move || current.get() == context>{capitalised(&label)}</option> }
    };
    let choose =
        move |label: String| ui.send(Command::Context(Some(label).filter(|it| Context::new(it) != Context::default())));
    view! {
        <select aria-label="Context" title="Whose runs and checks give the statuses" class:on=move || current.get() != Context::default() on:change:target=move |event| choose(event.target().value())>
            {move || all.get().into_iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}

fn body(ui: Ui) -> AnyView {
    let at = move || time(&ui.state.read());
    let marks = ui.follow::<Vec<Mark>>("moments", move || Some(ui.state.read().query()));
    let typed = RwSignal::new(on_the_wall(at().unwrap_or_else(now)));
    // Without a zone, a browser reads it in its own.
    let chosen = move || {
        Some(Date::parse(&typed.get()))
            .filter(|ms| ms.is_finite())
            .map(|ms| Time::from_micros(ms as i64 * 1_000).to_string())
    };
    let go = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        chosen().into_iter().for_each(|at| ui.send(Command::At(Some(at))));
    };
    let span = move |(name, seconds): (&'static str, i64)| {
        let compare =
            move |_| ui.send(Command::Compare(Some(at().unwrap_or_else(now).plus_seconds(-seconds).to_string())));
        view! { <button class="button" popovertarget="time" on:click=compare>{name}</button> }
    };
    let mark = move |Mark { at: when, asset, what, status }| {
        view! {
            <button class="result" aria-current=move || (at() == Some(when)).to_string() on:click=move |_| ui.send(Command::At(Some(when.to_string())))>
                {history::mark(status)}<span><b>{asset}</b>" "{what}<small>{local_time(when)}</small></span>
            </button>
        }
    };
    let list = move |marks: Vec<Mark>| match marks.is_empty() {
        true => view! { <p class="quiet">"No history is kept of these assets."</p> }.into_any(),
        false => marks.into_iter().rev().take(MARKS_LISTED).map(mark).collect_view().into_any(),
    };
    view! {
        <section>
            <h3>"Another moment"<button class="link" hidden=move || at().is_none() on:click=move |_| to_now(ui)>"Now"</button></h3>
            <form class="inline" on:submit=go>
                <label class="field"><input type="datetime-local" required aria-label="Moment" prop:value=typed on:input:target=move |event| typed.set(event.target().value()) /></label>
                <button class="button">"Go"</button>
                <button class="button" type="button" popovertarget="time" title="List what differs from that moment" on:click=move |_| ui.send(Command::Compare(chosen()))>"Compare"</button>
            </form>
        </section>
        <section><h3>"What changed in the last"</h3><div class="formats">{SPANS.map(span)}</div></section>
        <section><h3>"What happened in this view"</h3><div>{move || awaited(marks.get(), list)}</div></section>
    }
    .into_any()
}

fn to_now(ui: Ui) {
    ui.send(Command::At(None));
    if ui.state.read_untracked().compare.as_deref() == Some(changes::NOW) {
        ui.send(Command::Compare(None));
    }
}

fn time(state: &ViewState) -> Option<Time> {
    state.at.as_ref()?.parse().ok()
}

fn now() -> Time {
    Time::from_micros(Date::now() as i64 * 1_000).whole_seconds()
}

/// As a `datetime-local` field has it.
fn on_the_wall(time: Time) -> String {
    let offset = Date::new(&(time.micros() as f64 / 1e3).into()).get_timezone_offset();
    time.plus_seconds(-offset as i64 * 60).to_string().chars().take("2026-03-01T09:30".len()).collect()
}
