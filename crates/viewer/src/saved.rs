//! `save()` and `restore()`. Promise: `restore(save())` changes nothing.

use scene::{Action, ViewState};
use serde::{Deserialize, Deserializer, Serialize};
use wasm_bindgen::JsValue;

const VERSION: u32 = 1;

/// Each is one incremental layout when a link is opened.
pub const MAX_ACTIONS: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Saved {
    version: u32,
    #[serde(flatten)]
    pub view: ViewState,
    /// The id of the asset whose details are open.
    pub selected: Option<String>,
}

/// A field that is absent keeps its value, and one that is null goes back to its default.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Patch {
    version: Option<u32>,
    focus: Field<String>,
    select: Field<String>,
    up: Field<u32>,
    down: Field<u32>,
    at: Field<String>,
    context: Field<String>,
    fold: Field<bool>,
    actions: Field<Vec<Action>>,
    selected: Field<String>,
}

struct Field<T>(Option<Option<T>>);

impl Saved {
    pub fn new(view: ViewState, selected: Option<String>) -> Self {
        Self { version: VERSION, view, selected }
    }
}

impl Patch {
    pub fn read(patch: JsValue) -> Result<Self, String> {
        serde_wasm_bindgen::from_value(patch)
            .map_err(|error| error.to_string().trim_start_matches("Error: ").to_owned())
    }

    /// A view has a focus or a selector, so setting one clears the other. A new subject starts with no actions.
    pub fn apply(self, Saved { view: old, selected, .. }: Saved) -> Result<Saved, String> {
        if let Some(version) = self.version.filter(|&version| version > VERSION) {
            return Err(format!("this view has version {version}, and this Watershed reads up to {VERSION}"));
        }
        let (focus, select) = match (self.focus.text(), self.select.text()) {
            (Some(Some(_)), Some(Some(_))) => return Err("give `focus` or `select`, not both".into()),
            (Some(Some(focus)), _) => (Some(focus), None),
            (_, Some(Some(select))) => (None, Some(select)),
            (focus, select) => (focus.unwrap_or(old.focus.clone()), select.unwrap_or(old.select.clone())),
        };
        let (default, is_same) = (ViewState::default(), (&focus, &select) == (&old.focus, &old.select));
        let view = ViewState {
            focus,
            select,
            up: self.up.or(old.up, default.up),
            down: self.down.or(old.down, default.down),
            at: self.at.text().unwrap_or(old.at),
            context: self.context.text().unwrap_or(old.context),
            fold: self.fold.or(old.fold, default.fold),
            actions: self.actions.or(if is_same { old.actions } else { Vec::new() }, Vec::new()),
        };
        if view.actions.len() > MAX_ACTIONS {
            return Err(format!("a view holds {MAX_ACTIONS} actions at most"));
        }
        Ok(Saved::new(view, self.selected.text().unwrap_or(selected.filter(|_| is_same))))
    }
}

impl<T> Field<T> {
    fn or(self, old: T, default: T) -> T {
        self.0.map_or(old, |given| given.unwrap_or(default))
    }
}

impl Field<String> {
    /// Empty text counts as null.
    fn text(self) -> Option<Option<String>> {
        self.0.map(|given| given.filter(|text| !text.trim().is_empty()))
    }
}

impl<T> Default for Field<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Option::deserialize(input).map(|given| Self(Some(given)))
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn patched(saved: &Saved, json: &str) -> Result<Saved, String> {
        Patch::read(js_sys::JSON::parse(json).unwrap())?.apply(saved.clone())
    }

    fn example() -> Saved {
        let json = r#"{"focus": "a", "up": 2, "selected": "b", "actions": [{"verb": "expand", "id": "a", "direction": "upstream"}]}"#;
        patched(&Saved::new(ViewState::default(), None), json).unwrap()
    }

    #[wasm_bindgen_test]
    fn what_is_saved_restores_over_any_other_view() {
        let other = patched(&example(), r#"{"select": "*", "fold": false, "at": "2026-01-01"}"#).unwrap();
        assert_eq!(Patch::read(crate::to_js(&example())).unwrap().apply(other), Ok(example()));
    }

    #[wasm_bindgen_test]
    fn absent_keeps_and_null_resets() {
        let saved = patched(&example(), r#"{"up": null, "down": 1}"#).unwrap();
        assert_eq!(saved.view, ViewState { up: 5, down: 1, ..example().view });
    }

    #[wasm_bindgen_test]
    fn a_new_subject_drops_the_old_one_and_its_actions() {
        let saved = patched(&example(), r#"{"select": "tag:pii"}"#).unwrap();
        assert_eq!((saved.view.focus, saved.view.actions.len(), saved.view.up, saved.selected), (None, 0, 2, None));
    }

    #[wasm_bindgen_test]
    fn bad_patches_are_refused() {
        for json in [r#"{"version": 2}"#, r#"{"up": -1}"#, r#"{"focus": "a", "select": "b"}"#, "7"] {
            assert!(patched(&example(), json).is_err(), "{json}");
        }
    }
}
