//! The menu that takes a view elsewhere: as a link, as a saved view, or as a file.

use leptos::{prelude::*, task::spawn_local};
use model::{Reader, SavedEntry};

use crate::{Ui, glyphs, menu::Menu, parts::sentence};

const FORMATS: [(&str, &str, &str); 6] = [
    ("svg", "SVG", "The whole picture, at any size"),
    ("png", "PNG", "The whole picture, for a chat"),
    ("html", "HTML", "One page that works without a companion"),
    ("csv", "CSV", "A row for each asset"),
    ("json", "JSON", "The answer, with its edges and gaps"),
    ("mermaid", "Mermaid", "A flowchart for a pull request"),
];

pub fn view(ui: Ui) -> AnyView {
    let menu = Menu {
        id: "share",
        path: glyphs::SHARE,
        title: "Share the view",
        label: "Share".to_owned().into(),
        is_on: false.into(),
    };
    menu.view(move || {
        let links = ui.controls().link().map(|link| {
            let frame = format!(
                r#"<iframe src="{}" title="Lineage" width="100%" height="500"></iframe>"#,
                link.replacen("/?", "/embed?", 1).replace('&', "&amp;")
            );
            let embed = copier(ui, "Copy as an iframe", "link", frame);
            (view! { <section><h3>"Link"{embed}</h3>{copyable(ui, "Link to this view", link)}</section> }, saving(ui))
        });
        (links, exports(ui)).into_any()
    })
}

/// The text is there to select too, since a page without HTTPS has no clipboard.
fn copyable(ui: Ui, name: &'static str, text: String) -> AnyView {
    view! {
        <div class="inline">
            <label class="field"><input type="text" readonly aria-label=name value=text.clone() on:focus:target=|event| event.target().select() /></label>
            {copier(ui, "Copy", "button", text)}
        </div>
    }
    .into_any()
}

fn copier(ui: Ui, label: &'static str, class: &'static str, text: String) -> AnyView {
    let label = RwSignal::new(label);
    let copy = move |_| {
        let copied = ui.controls().copy(&text);
        spawn_local(async move { _ = label.try_set(if copied.await.is_ok() { "Copied" } else { "No clipboard" }) });
    };
    view! { <button class=class aria-live="polite" on:click=copy>{label}</button> }.into_any()
}

fn saving(ui: Ui) -> AnyView {
    let reader = ui.fetch_query::<Reader>("me", || Some(String::new()));
    let reader = Memo::new(move |_| reader.get().and_then(Result::ok).unwrap_or_default());
    let (name, is_frozen, is_busy) = (RwSignal::new(String::new()), RwSignal::new(false), RwSignal::new(false));
    let outcome = RwSignal::new(None::<Result<SavedEntry, String>>);
    let save = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let (client, name) = (ui.client(), serde_json::Value::from(name.get()));
        let body = format!(r#"{{"name":{name},"frozen":{},"view":{}}}"#, is_frozen.get(), client.controls.view());
        if !is_busy.try_update(|is_busy| std::mem::replace(is_busy, true)).unwrap_or(true) {
            spawn_local(async move {
                _ = outcome.try_set(Some(client.post("views", &body).await.map_err(|failure| failure.error)));
                _ = is_busy.try_set(false);
            });
        }
    };
    let result = move || match outcome.get()? {
        Ok(entry) => {
            let link = copyable(ui, "Short link", format!("{}/v/{}", ui.client().source, entry.id));
            Some(view! { <p class="outcome">"Saved as "<b>{entry.name}</b>". Its short link:"</p>{link} }.into_any())
        }
        Err(error) => Some(view! { <p class="quiet" role="alert">{sentence(&error)}</p> }.into_any()),
    };
    view! {
        <section hidden=move || !reader.read().may_save>
            <h3>"Save with a short link"</h3>
            <form class="inline" on:submit=save>
                <label class="field">
                    <input type="text" required maxlength="200" aria-label="Name of the view" placeholder="Name" on:input:target=move |event| name.set(event.target().value()) />
                </label>
                <button class="button">"Save"</button>
            </form>
            <label class="choice">
                <input type="checkbox" on:change:target=move |event| is_frozen.set(event.target().checked()) />
                "Frozen"<small>"keeps the assets and statuses as they are"</small>
            </label>
            <p class="quiet" hidden=move || reader.read().keeps_views>
                "This companion has no database, so saved views end when it stops. Start it with --db or --views to keep them."
            </p>
            <div aria-live="polite">{result}</div>
        </section>
    }
    .into_any()
}

fn exports(ui: Ui) -> AnyView {
    let (margin, busy, refusal) = (RwSignal::new(0), RwSignal::new(None), RwSignal::new(None::<(&str, String)>));
    let export = move |format: &'static str, partial: bool| {
        let done = ui.controls().download(format, partial, margin.get());
        busy.set(Some(format));
        spawn_local(async move {
            let error = done.await.err().map(|error| js_sys::Error::from(error).message().into());
            _ = (refusal.try_set(error.map(|error| (format, error))), busy.try_set(None));
        });
    };
    let button = move |(format, name, title): (&'static str, &'static str, &'static str)| {
        view! { <button class="button" title=title aria-busy=move || (busy.get() == Some(format)).to_string() on:click=move |_| export(format, false)>{name}</button> }
    };
    let refused = move || {
        let (format, error) = refusal.get()?;
        let anyway = error.contains("incomplete").then(
            || view! { <button class="link" on:click=move |_| export(format, true)>"Export it as partial"</button> },
        );
        Some(view! { <p class="gap" role="alert"><span>{sentence(&error)}" "{anyway}</span></p> })
    };
    view! {
        <section>
            <h3>"Export"</h3>
            <div class="formats">{FORMATS.map(button)}</div>
            <label class="choice quiet">
                "In HTML, let readers expand"
                <select on:change:target=move |event| margin.set(event.target().value().parse().unwrap_or(0))>
                    <option value="0">"no further"</option>
                    <option value="1">"1 more hop"</option>
                    <option value="3">"3 more hops"</option>
                </select>
            </label>
            {refused}
        </section>
    }
    .into_any()
}
