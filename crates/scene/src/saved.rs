//! `save()` and `restore()`. Promise: `restore(save())` changes nothing.

use model::{Direction, Sides};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::SerializeStruct};

use crate::{Action, Grouping, Lens, Outlook, ViewState, overflow_side};

const VERSION: u32 = 1;
const INCIDENT: &str = "incident";

/// Each is one incremental layout when a link is opened.
pub const MAX_ACTIONS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Saved {
    pub view: ViewState,
    /// The id of the card whose panel is open.
    pub selected: Option<String>,
    pub list: bool,
    /// Nothing while the picture is framed as it opens.
    pub camera: Option<Outlook>,
}

/// An action as JavaScript has it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "an action")]
pub struct Step {
    verb: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<Direction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<u32>,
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
    mode: Field<String>,
    compare: Field<String>,
    fold: Field<bool>,
    group: Field<Vec<String>>,
    actions: Field<Vec<Step>>,
    selected: Field<String>,
    frozen: Field<String>,
    hide: Field<Vec<String>>,
    only: Field<Vec<String>>,
    lens: Field<String>,
    list: Field<bool>,
    camera: Field<Outlook>,
}

struct Field<T>(Option<Option<T>>);

impl Saved {
    /// The assets that its steps, its selection and its camera name.
    pub fn card_ids(&self) -> impl Iterator<Item = &str> {
        let acted_on = self.view.actions.iter().filter_map(|action| match action {
            Action::Expand(id, _) | Action::Collapse(id, _) | Action::Reveal(id, _) => Some(id),
            _ => None,
        });
        let ids = acted_on.chain(&self.selected).chain(self.camera.as_ref().map(|camera| &camera.card));
        ids.filter(|id| !id.starts_with("group:")).map(|id| overflow_side(id).map_or(id.as_str(), |side| side.0))
    }
}

impl Serialize for Saved {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (view, mut out) = (&self.view, out.serialize_struct("Saved", 19)?);
        out.serialize_field("version", &VERSION)?;
        let texts = [
            ("focus", &view.focus),
            ("select", &view.select),
            ("at", &view.at),
            ("context", &view.context),
            ("mode", &view.is_incident.then(|| INCIDENT.to_owned())),
            ("compare", &view.compare),
            ("selected", &self.selected),
            ("frozen", &view.frozen),
            ("lens", &view.lens.map(|lens| lens.as_str().to_owned())),
        ];
        texts.into_iter().try_for_each(|(name, text)| out.serialize_field(name, text))?;
        out.serialize_field("up", &view.depth.upstream)?;
        out.serialize_field("down", &view.depth.downstream)?;
        out.serialize_field("fold", &view.fold)?;
        out.serialize_field("group", &view.group.iter().map(|it| it.as_str()).collect::<Vec<_>>())?;
        out.serialize_field("hide", &view.hide)?;
        out.serialize_field("only", &view.only)?;
        out.serialize_field("list", &self.list)?;
        out.serialize_field("camera", &self.camera)?;
        out.serialize_field("actions", &view.actions.iter().cloned().map(Step::from).collect::<Vec<_>>())?;
        out.end()
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        let (verb, id, direction, from) = match action {
            Action::Expand(id, side) => ("expand", Some(id), Some(side), None),
            Action::Collapse(id, side) => ("collapse", Some(id), Some(side), None),
            Action::Reveal(id, side) => ("reveal", Some(id), Some(side), None),
            Action::Open(id) => ("open", Some(id), None, None),
            Action::Close(id) => ("close", Some(id), None, None),
            Action::Depth(side, from) => ("depth", None, Some(side), Some(from)),
            Action::Tidy => ("tidy", None, None, None),
        };
        Self { verb: verb.to_owned(), id, direction, from }
    }
}

impl TryFrom<Step> for Action {
    type Error = String;

    fn try_from(Step { verb, id, direction, from }: Step) -> Result<Self, String> {
        Ok(match (&*verb, id, direction, from) {
            ("expand", Some(id), Some(side), _) => Self::Expand(id, side),
            ("collapse", Some(id), Some(side), _) => Self::Collapse(id, side),
            ("reveal", Some(id), Some(side), _) => Self::Reveal(id, side),
            ("open", Some(id), ..) => Self::Open(id),
            ("close", Some(id), ..) => Self::Close(id),
            ("depth", _, Some(side), Some(from)) => Self::Depth(side, from),
            ("tidy", ..) => Self::Tidy,
            _ => {
                return Err(
                    ["the action \"", &verb, "\" is unknown, or lacks its `id`, `direction` or `from`"].concat()
                );
            }
        })
    }
}

impl<'de> Deserialize<'de> for Saved {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Patch::deserialize(input)?.apply(Self::default()).map_err(serde::de::Error::custom)
    }
}

fn mode(word: String) -> Result<bool, String> {
    word.trim()
        .eq_ignore_ascii_case(INCIDENT)
        .then_some(true)
        .ok_or_else(|| ["`mode` takes incident, not \"", &word, "\""].concat())
}

fn lens(word: String) -> Result<Lens, String> {
    let known = Lens::ALL.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(word.trim()));
    known.ok_or_else(|| ["`lens` takes status, type, platform, owner or tag, not \"", &word, "\""].concat())
}

/// Jobs are innermost wherever they are listed.
fn groupings(words: Vec<String>) -> Result<Vec<Grouping>, String> {
    let mut groupings = Vec::new();
    for word in words {
        let known = Grouping::ALL.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(word.trim()));
        let known = known
            .ok_or_else(|| ["`group` takes platform, schema, owner, tag, job or none, not \"", &word, "\""].concat())?;
        if !groupings.contains(&known) {
            groupings.insert(groupings.len() - usize::from(groupings.contains(&Grouping::Job)), known);
        }
    }
    Ok(groupings)
}

impl Patch {
    pub fn keeps_actions(&self) -> bool {
        self.actions.0.is_none()
    }

    pub fn sets_camera(&self) -> bool {
        self.camera.0.is_some()
    }

    /// A view has a focus or a selector, so setting one clears the other. A new subject starts with no actions,
    /// and does not take over the old one's camera, even from a patch that repeats it.
    pub fn apply(self, Saved { view: old, selected, list, camera }: Saved) -> Result<Saved, String> {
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
            depth: Sides {
                upstream: self.up.or(old.depth.upstream, default.depth.upstream),
                downstream: self.down.or(old.depth.downstream, default.depth.downstream),
            },
            is_incident: Field(self.mode.text()).read(mode)?.or(old.is_incident, false),
            compare: self.compare.text().unwrap_or(old.compare),
            at: self.at.text().unwrap_or(old.at),
            context: self.context.text().unwrap_or(old.context),
            frozen: self.frozen.text().unwrap_or(old.frozen),
            hide: self.hide.or(old.hide, Vec::new()),
            only: self.only.or(old.only, Vec::new()),
            lens: Field(self.lens.text()).read(lens)?.0.unwrap_or(old.lens),
            fold: self.fold.or(old.fold, default.fold),
            group: self.group.read(groupings)?.or(old.group, default.group),
            actions: self
                .actions
                .read(|steps| steps.into_iter().map(Action::try_from).collect())?
                .or(if is_same { old.actions } else { Vec::new() }, Vec::new()),
        };
        if view.actions.len() > MAX_ACTIONS {
            return Err(format!("a view holds {MAX_ACTIONS} actions at most"));
        }
        let selected = self.selected.text().unwrap_or(selected.filter(|_| is_same));
        let camera = self.camera.0.unwrap_or(camera.clone()).filter(|given| is_same || Some(given) != camera.as_ref());
        Ok(Saved { view, selected, list: self.list.or(list, false), camera })
    }
}

impl<T> Field<T> {
    fn read<U>(self, read: impl FnOnce(T) -> Result<U, String>) -> Result<Field<U>, String> {
        self.0.map(|given| given.map(read).transpose()).transpose().map(Field)
    }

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
    use super::*;

    fn patched(saved: &Saved, json: &str) -> Result<Saved, String> {
        serde_json::from_str::<Patch>(json).map_err(|error| error.to_string())?.apply(saved.clone())
    }

    fn example() -> Saved {
        let json = r#"{"focus": "a", "up": 2, "selected": "b", "lens": "owner", "hide": ["tag:x"], "list": true,
            "camera": {"card": "a", "x": 1, "y": 2, "zoom": 0.5, "rate": 1}, "group": ["job", "Owner"], "actions": [
            {"verb": "expand", "id": "a", "direction": "upstream"}, {"verb": "depth", "direction": "upstream", "from": 1},
            {"verb": "close", "id": "group:owner=x"}, {"verb": "tidy"}]}"#;
        patched(&Saved::default(), json).unwrap()
    }

    #[test]
    fn what_is_saved_restores_over_any_other_view() {
        let other = patched(&example(), r#"{"select": "*", "fold": false, "at": "2026-01-01"}"#).unwrap();
        assert_eq!(patched(&other, &serde_json::to_string(&example()).unwrap()), Ok(example()));
    }

    #[test]
    fn absent_keeps_and_null_resets() {
        let saved = patched(&example(), r#"{"up": null, "down": 1}"#).unwrap();
        assert_eq!(saved.view, ViewState { depth: Sides { upstream: 5, downstream: 1 }, ..example().view });
    }

    #[test]
    fn a_new_subject_drops_the_old_one_and_its_actions() {
        let saved = patched(&example(), r#"{"select": "tag:pii"}"#).unwrap();
        assert_eq!(
            (saved.view.focus, saved.view.actions.len(), saved.view.depth.upstream, saved.selected, saved.camera),
            (None, 0, 2, None, None)
        );
    }

    #[test]
    fn bad_patches_are_refused() {
        for json in [
            r#"{"version": 2}"#,
            r#"{"up": -1}"#,
            r#"{"lens": "colour"}"#,
            r#"{"group": ["colour"]}"#,
            r#"{"actions": [{"verb": "open"}]}"#,
            r#"{"focus": "a", "select": "b"}"#,
            "7",
        ] {
            assert!(patched(&example(), json).is_err(), "{json}");
        }
    }
}
