//! What a view shows, as data. Promise: the same state over the same data gives the same picture.

use model::{DEFAULT_DEPTH, Direction};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewState {
    /// An id or an unambiguous name. With neither this nor `select`, the view is the start screen.
    pub focus: Option<String>,
    pub select: Option<String>,
    pub up: u32,
    pub down: u32,
    /// As the user wrote it; the companion reads it.
    pub at: Option<String>,
    pub context: Option<String>,
    /// Whether a hub's excess neighbours go behind one card.
    pub fold: bool,
    /// In the order done, since an incremental layout depends on its history.
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    pub verb: Verb,
    pub id: String,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Expand,
    Collapse,
}

impl Default for ViewState {
    fn default() -> Self {
        let (up, down) = (DEFAULT_DEPTH, DEFAULT_DEPTH);
        Self { focus: None, select: None, up, down, at: None, context: None, fold: true, actions: Vec::new() }
    }
}

impl ViewState {
    pub fn is_start(&self) -> bool {
        self.focus.is_none() && self.select.is_none()
    }

    /// The query string whose answer holds all that the view can show.
    pub fn query(&self) -> String {
        let mut query = self.moment();
        match (&self.focus, &self.select) {
            (Some(focus), _) => {
                query.extend_pairs([("focus", focus), ("up", &self.up.to_string()), ("down", &self.down.to_string())])
            }
            (None, select) => query.append_pair("select", select.as_deref().unwrap_or("*")),
        };
        for (at, action) in self.actions.iter().enumerate() {
            if action.verb == Verb::Expand && !self.actions[..at].contains(action) {
                query.append_pair("expand", &format!("{}:{}", action.direction.as_str(), action.id));
            }
        }
        query.finish()
    }

    /// The start of any query string that is asked on this view's behalf.
    pub fn moment(&self) -> form_urlencoded::Serializer<'static, String> {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.at.iter().map(|at| ("at", at)).chain(self.context.iter().map(|it| ("context", it))));
        query
    }

    /// Whether this is `earlier` with no change but further actions.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.actions.starts_with(&earlier.actions)
            && Self { actions: earlier.actions.clone(), ..self.clone() } == *earlier
    }
}
