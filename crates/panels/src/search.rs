//! The box that finds an asset, completes a selector, or picks the far end of a path.

use leptos::{ev::KeyboardEvent, html::Input, prelude::*};
use model::{Asset, Completion, Completions, Matches, Problem};
use scene::{Icon, paths};

use crate::{
    Ui, glyphs,
    parts::{asset_summary, counted, glyph, icon, pointer, sentence},
};

#[derive(Clone, PartialEq)]
enum Choice {
    Asset(Asset),
    Selector(String),
    /// Puts a selector in the box: its text, the word that it adds, and the asset that the word names.
    Completion(String, String, Option<Asset>),
}

#[derive(Clone, Copy)]
struct Search {
    ui: Ui,
    text: RwSignal<String>,
    active: RwSignal<usize>,
}

pub fn view(ui: Ui, takes_focus: bool) -> AnyView {
    let search @ Search { text, active, .. } =
        Search { ui, text: RwSignal::new(String::new()), active: RwSignal::new(0) };
    let matches = ui.fetch::<Matches>("search", move || search.words().map(|words| ("q", words)));
    let completions = ui.fetch::<Completions>("complete", move || search.selector().map(|_| ("q", text.get())));
    let choices = Memo::new(move |_| {
        let (matches, completions) = (matches.get().and_then(Result::ok), completions.get().and_then(Result::ok));
        search.choices(matches.unwrap_or_default(), completions.unwrap_or_default())
    });
    let input = NodeRef::<Input>::new();
    // An embedded viewer must not take the keyboard from its host.
    Effect::new(move |_| input.get().filter(|_| takes_focus && ui.may_take_focus).map(|input| input.focus()));

    Effect::new(move || ui.path_from.read().iter().for_each(|_| search.type_in(String::new())));

    let on_key = move |event: KeyboardEvent| {
        let (choices, at) = (choices.get(), active.get());
        let completion = choices.iter().skip(at).find(|it| matches!(it, Choice::Completion(..)));
        match (event.key().as_str(), search.words()) {
            _ if event.is_composing() => return,
            ("ArrowDown", _) => active.set((at + 1) % choices.len().max(1)),
            ("ArrowUp", _) => active.set(at.checked_sub(1).unwrap_or(choices.len().max(1) - 1)),
            ("Escape", Some(_)) => text.set(String::new()),
            ("Escape", None) => ui.focus_canvas(),
            ("Tab", Some(_)) if !event.shift_key() && completion.is_some() => {
                completion.into_iter().for_each(|it| search.choose(it))
            }
            ("Enter", Some(words)) if at == 0 && search.selector().is_none() => search.choose_best(words),
            ("Enter", _) => choices.get(at).into_iter().for_each(|it| search.choose(it)),
            _ => return,
        }
        event.prevent_default();
    };
    let footer = move || {
        let problem = completions.get().and_then(|it| it.ok()?.problem).filter(|_| search.selector().is_some());
        footer(&text.read(), problem, matches.get()?.map_err(|failure| failure.error), &choices.read())
    };
    let prompt =
        move || ui.path_from.get().map_or("Find an asset".to_owned(), |from| format!("Paths from {} to…", from.1));
    view! {
        <div class="search" class:picking=move || ui.path_from.read().is_some() role=ui.may_take_focus.then_some("search")>
            {move || if ui.path_from.read().is_some() { glyph(glyphs::ROUTE) } else { icon(Icon::Search) }}
            <input
                node_ref=input
                type="search"
                aria-label=prompt
                aria-autocomplete="list"
                aria-controls="choices"
                aria-activedescendant=move || (active.get() < choices.read().len()).then(|| format!("choice-{}", active.get()))
                placeholder=prompt
                spellcheck="false"
                autocomplete="off"
                prop:value=text
                on:input:target=move |event| search.type_in(event.target().value())
                on:keydown=on_key
                on:blur=move |_| _ = ui.path_from.try_set(None)
            />
            // A press on the list must leave the keyboard in the box.
            <div class="results panel" hidden=move || choices.read().is_empty() && footer().is_none() on:mousedown=|event| event.prevent_default()>
                <div id="choices" role="listbox" tabindex="0" aria-label="Matches" hidden=move || choices.read().is_empty()>
                    {move || choices.get().into_iter().enumerate().map(|(at, choice)| search.option(at, choice)).collect_view()}
                </div>
                <div role="status">{footer}</div>
            </div>
        </div>
    }
    .into_any()
}

fn footer(
    text: &str,
    problem: Option<Problem>,
    matches: Result<Matches, String>,
    choices: &[Choice],
) -> Option<AnyView> {
    let is_completing = choices.iter().any(|choice| matches!(choice, Choice::Completion(..)));
    // The term being typed is not wrong yet while there are ways to finish it.
    let is_earlier = |problem: &Problem| {
        text.chars().skip(problem.character.map_or(0, |at| at - 1)).any(|it| it == ' ' || it == ',')
    };
    let words = match (problem.filter(|problem| !is_completing || is_earlier(problem)), matches) {
        (Some(problem), _) => (pointer(text, problem.character), sentence(&problem.error)).into_any(),
        _ if is_completing => "Tab completes, and Enter shows the selection.".into_any(),
        (_, Err(error)) => sentence(&error).into_any(),
        _ if choices.is_empty() => "No asset has that, or anything like it, in its name.".into_any(),
        (_, Ok(Matches { total, assets })) if total > assets.len() => {
            format!("{}: type more to narrow them down.", counted(total - assets.len(), "more asset")).into_any()
        }
        _ => return None,
    };
    Some(view! { <p class="footer">{words}</p> }.into_any())
}

impl Search {
    fn words(self) -> Option<String> {
        Some(self.text.read().trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// An id has colons too, and then a slash.
    fn selector(self) -> Option<String> {
        let has_method =
            |text: &str| text.split_once(':').is_some_and(|(word, rest)| word != "job" && !rest.starts_with('/'));
        self.words().filter(|text| {
            self.ui.path_from.read().is_none() && (text.contains(['+', '*', '@', ',']) || has_method(text))
        })
    }

    fn type_in(self, text: String) {
        self.text.set(text);
        self.active.set(0);
    }

    fn choices(self, matches: Matches, completions: Completions) -> Vec<Choice> {
        if self.words().is_none() {
            let current = self.ui.state.get().select.filter(|it| it != "*" && self.ui.path_from.read().is_none());
            return Vec::from_iter(current.map(|it| Choice::Completion(it.clone(), it, None)));
        }
        let mut choices = Vec::from_iter(self.selector().map(Choice::Selector));
        // The reply on hand may be to fewer letters, and taking one of those would undo the rest.
        let plain = |text: &str| text.to_lowercase().replace('"', "");
        let is_current =
            |it: &Completion| it.asset.is_some() || plain(&it.selector).starts_with(&plain(&self.text.read()));
        let options = completions.options.into_iter().filter(|it| self.selector().is_some() && is_current(it));
        choices.extend(options.map(|it| Choice::Completion(it.selector, it.word, it.asset)));
        if choices.is_empty() || choices.len() == 1 && completions.problem.is_some() {
            choices.extend(matches.assets.into_iter().map(Choice::Asset));
        }
        choices
    }

    fn choose(self, choice: &Choice) {
        match choice {
            Choice::Asset(asset) => self.open_asset(asset.id.as_str()),
            Choice::Selector(selector) => self.open(None, Some(selector)),
            Choice::Completion(selector, ..) => self.type_in(selector.clone()),
        }
    }

    /// Enter may be pressed before the matches for the last letter have arrived.
    fn choose_best(self, words: String) {
        let query = self.ui.state.with_untracked(|state| state.moment().append_pair("q", &words).finish());
        let client = self.ui.client();
        leptos::task::spawn_local(async move {
            let best =
                client.get::<Matches>("search", &query, None).await.ok().and_then(|it| it.assets.into_iter().next());
            match best {
                _ if self.text.is_disposed() => {}
                Some(asset) => self.open_asset(asset.id.as_str()),
                None if words.contains(' ') => self.open(None, Some(&words)),
                None => self.open_asset(&words),
            }
        });
    }

    fn open_asset(self, id: &str) {
        match self.ui.path_from.get_untracked() {
            Some((from, _)) => self.open(None, Some(&paths::selector(&from, id))),
            None => self.open(Some(id), None),
        }
    }

    fn open(self, focus: Option<&str>, select: Option<&str>) {
        self.type_in(String::new());
        self.ui.open(focus, select);
        self.ui.focus_canvas();
    }

    fn option(self, at: usize, choice: Choice) -> AnyView {
        let plain = |mark: Icon, note: &'static str, text: &str| {
            view! { <span class="tile">{icon(mark)}</span><span class="names"><small>{note}</small><b>{text.to_owned()}</b></span> }.into_any()
        };
        let content = match &choice {
            Choice::Asset(asset) | Choice::Completion(_, _, Some(asset)) => asset_summary(asset, None),
            Choice::Selector(selector) => plain(Icon::Logo, "Use as a selector", selector),
            Choice::Completion(selector, word, _) if selector == word && self.text.read_untracked().is_empty() => {
                plain(Icon::Logo, "Edit the selector", word)
            }
            Choice::Completion(_, word, _) => plain(Icon::Tag, "", word),
        };
        let (item, is_active) = (NodeRef::<leptos::html::Div>::new(), move || self.active.get() == at);
        Effect::new(move |_| item.get().filter(|_| is_active()).map(|item| reveal(&item)));
        view! {
            <div node_ref=item id=format!("choice-{at}") class="row" role="option" aria-selected=move || is_active().to_string() on:click=move |_| self.choose(&choice)>
                {content}
            </div>
        }
        .into_any()
    }
}

/// Scrolls the list alone, where `scrollIntoView` would move the host page too.
fn reveal(item: &web_sys::HtmlElement) {
    if let Some(list) = item.parent_element() {
        let least = item.offset_top() + item.offset_height() - list.client_height();
        list.set_scroll_top(list.scroll_top().max(least).min(item.offset_top()));
    }
}
