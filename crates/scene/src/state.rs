//! What a view shows, as data. Promise: the same state over the same data gives the same picture.

use model::{DEFAULT_DEPTH, Direction, Sides};
use serde::{Deserialize, Serialize};

use crate::Lens;

/// In place of a group's id.
pub const ALL_GROUPS: &str = "*";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewState {
    /// An id or an unambiguous name. With neither this nor `select`, the view is the start screen.
    pub focus: Option<String>,
    pub select: Option<String>,
    pub depth: Sides<u32>,
    /// In place of depths, the paths from the focus's likely causes and what it harms.
    pub is_incident: bool,
    /// As the user wrote it; the companion reads it.
    pub at: Option<String>,
    pub context: Option<String>,
    /// Another moment, or `now`, whose differences are listed. It changes no card, so it is none of the settings.
    pub compare: Option<String>,
    /// The saved view whose answer this reads in place of the estate.
    pub frozen: Option<String>,
    /// Filters, as [`model::Filter`] has them.
    pub hide: Vec<String>,
    pub only: Vec<String>,
    /// It changes colours alone, so it is none of the settings.
    pub lens: Option<Lens>,
    /// Whether a hub's excess neighbours go behind one card.
    pub fold: bool,
    /// Outermost first.
    pub group: Vec<Grouping>,
    /// In the order done, since an incremental layout depends on its history.
    pub actions: Vec<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grouping {
    Platform,
    Schema,
    Owner,
    Tag,
    /// A job's children, and the tables between them. It is always innermost.
    Job,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Expand(String, Direction),
    Collapse(String, Direction),
    /// Takes one asset out of the fold on that side of its neighbour.
    Reveal(String, Direction),
    Open(String),
    Close(String),
    /// The depth on one side was changed from this.
    Depth(Direction, u32),
    Tidy,
}

impl Default for ViewState {
    fn default() -> Self {
        let (depth, group) = (Sides::from_fn(|_| DEFAULT_DEPTH), vec![Grouping::Job]);
        let (focus, select, is_incident, at, context, compare, frozen, hide, only, lens, actions) = Default::default();
        Self {
            focus,
            select,
            depth,
            is_incident,
            at,
            context,
            compare,
            frozen,
            hide,
            only,
            lens,
            fold: true,
            group,
            actions,
        }
    }
}

impl Grouping {
    pub const ALL: [Self; 5] = [Self::Platform, Self::Schema, Self::Owner, Self::Tag, Self::Job];

    pub fn as_str(self) -> &'static str {
        ["platform", "schema", "owner", "tag", "job"][self as usize]
    }
}

impl Action {
    /// The card or group that was acted on.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Expand(id, _) | Self::Collapse(id, _) | Self::Open(id) | Self::Close(id) => Some(id),
            Self::Reveal(..) | Self::Depth(..) | Self::Tidy => None,
        }
    }

    /// Whether the picture is laid out afresh after it.
    pub fn starts_afresh(&self) -> bool {
        matches!(self, Self::Tidy) || matches!(self, Self::Open(id) | Self::Close(id) if id == ALL_GROUPS)
    }
}

impl ViewState {
    pub fn is_start(&self) -> bool {
        self.focus.is_none() && self.select.is_none()
    }

    pub fn is_filtered(&self) -> bool {
        !self.hide.is_empty() || !self.only.is_empty()
    }

    /// The query string whose answer holds all that the view can show, at each of its steps.
    pub fn query(&self) -> String {
        let mut query = self.moment();
        match (&self.focus, &self.select) {
            (Some(focus), _) if self.is_incident => query.append_pair("focus", focus).append_pair("mode", "incident"),
            (Some(focus), _) => {
                let deepest = |side: Direction| (0..=self.actions.len()).map(|done| self.depth_after(done)[side]).max();
                let [up, down] = Direction::BOTH.map(|side| deepest(side).unwrap_or(0).to_string());
                query.append_pair("focus", focus).append_pair("up", &up).append_pair("down", &down)
            }
            (None, select) => query.append_pair("select", select.as_deref().unwrap_or("*")),
        };
        for (name, terms) in [("hide", &self.hide), ("only", &self.only)] {
            terms.iter().for_each(|term| _ = query.append_pair(name, term));
        }
        for (at, action) in self.actions.iter().enumerate() {
            if let Action::Expand(id, direction) = action
                && !self.actions[..at].contains(action)
            {
                query.append_pair("expand", &[direction.as_str(), ":", id].concat());
            }
        }
        query.finish()
    }

    /// The start of any query string that is asked on this view's behalf.
    pub fn moment(&self) -> form_urlencoded::Serializer<'static, String> {
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (name, value) in [("at", &self.at), ("context", &self.context), ("frozen", &self.frozen)] {
            value.iter().for_each(|value| _ = query.append_pair(name, value));
        }
        query
    }

    /// The depths when so many of the actions were done.
    pub fn depth_after(&self, done: usize) -> Sides<u32> {
        let mut depth = self.depth;
        for action in self.actions[done..].iter().rev() {
            if let Action::Depth(side, from) = *action {
                depth[side] = from;
            }
        }
        depth
    }

    /// Changes a depth as a step from the present picture. Changing it straight back takes that step back.
    pub fn set_depth(&mut self, side: Direction, hops: u32) {
        let from = std::mem::replace(&mut self.depth[side], hops);
        if from != hops && self.actions.pop_if(|last| *last == Action::Depth(side, hops)).is_none() {
            self.actions.push(Action::Depth(side, from));
        }
    }

    /// Adds an action. What came before a fresh layout no longer shapes the picture, and goes unless it chose cards.
    pub fn push(&mut self, action: Action) {
        if action.starts_afresh() {
            let sets_all_groups = action != Action::Tidy;
            self.actions.retain(|earlier| match earlier {
                Action::Depth(..) | Action::Tidy => false,
                Action::Open(_) | Action::Close(_) => !sets_all_groups,
                _ => true,
            });
        }
        self.actions.push(action);
    }

    /// Whether this is `earlier` with no change but further actions.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.actions.starts_with(&earlier.actions)
            && self.depth_after(earlier.actions.len()) == earlier.depth
            && self.has_settings_of(earlier)
    }

    /// Whether the two differ only in their depths and actions.
    pub fn has_settings_of(&self, other: &Self) -> bool {
        (&self.focus, &self.select, &self.at, &self.context, self.fold, &self.group)
            == (&other.focus, &other.select, &other.at, &other.context, other.fold, &other.group)
            && (&self.frozen, &self.hide, &self.only, self.is_incident)
                == (&other.frozen, &other.hide, &other.only, other.is_incident)
    }
}
