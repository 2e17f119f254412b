//! What the panels are told, and what they may ask for. They are a module of their own, so these cross as bytes.

use model::Direction;
use serde::{Deserialize, Serialize};

use crate::{Action, Grouping, LegendEntry, Lens, Summary, ViewState};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The companion's URL, without a final slash.
    pub source: String,
    /// What is asked for, which the picture may not show yet.
    pub state: ViewState,
    /// An asset's id, or an overflow card's.
    pub selected: Option<String>,
    /// The ends of the edges that were clicked, whose panel is open. Several may share a line.
    pub edges: Vec<[String; 2]>,
    /// The list is shown in place of the picture.
    pub list: bool,
    /// What a screen reader is told of the card that the keyboard is on.
    pub spoken: String,
    pub is_loading: bool,
    pub shown: Option<Shown>,
    /// With a picture, why the last action was taken back; without, why there is none.
    pub failure: Option<Failure>,
    /// Why nothing can be drawn at all.
    pub graphics_failure: Option<String>,
    /// Counts the times that the user has asked again.
    pub reloads: u32,
    /// Counts the times that the companion has had news.
    pub pulses: u32,
}

/// What there is to say of the picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub state: ViewState,
    pub summary: Summary,
    pub legend: Vec<LegendEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub error: String,
    /// The companion's refusal as it came, which may name candidates.
    pub reply: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Starts a new view with the same settings. With neither subject, that is the start screen.
    Open {
        focus: Option<String>,
        select: Option<String>,
    },
    Select(Option<String>),
    /// Opens an asset's incident, or with none goes back to the hops around the focus.
    Incident(Option<String>),
    /// By a segment of the picture.
    SelectEdges(u32),
    At(Option<String>),
    Context(Option<String>),
    Compare(Option<String>),
    /// Selects an asset where it has a card, and otherwise makes it the focus.
    GoTo(String),
    Act(Action),
    Deepen(Direction, i32),
    ToggleFold,
    Group(Vec<Grouping>),
    /// What to hide, and what alone to show.
    Filter(Vec<String>, Vec<String>),
    Lens(Option<Lens>),
    ToggleList,
    /// Asks the estate what a frozen view asked.
    Thaw,
    Reload,
    Recentre,
    Fit,
    ZoomIn,
    ZoomOut,
}

impl Failure {
    pub fn unreachable(source: &str) -> Self {
        ["the companion at ", source, " cannot be reached"].concat().into()
    }

    pub fn status(source: &str, status: u16) -> Self {
        [source, " answered with status ", &status.to_string()].concat().into()
    }
}

impl<T: Into<String>> From<T> for Failure {
    fn from(error: T) -> Self {
        Self { error: error.into(), reply: String::new() }
    }
}
