//! What colour means in a view. One lens at a time: status where there is any evidence, and otherwise type.

use model::{Asset, Kind, Status};
use serde::{Deserialize, Serialize};

use crate::Icon;

/// A colour of the theme. The hues are in order of urgency. Positions are mirrored in `common.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ink {
    Canvas,
    Surface,
    Border,
    Text,
    Muted,
    Edge,
    Accent,
    #[default]
    Grey,
    Green,
    Blue,
    Teal,
    Violet,
    Orange,
    Pink,
    Amber,
    Red,
}

impl Ink {
    /// The ends of the CSS custom properties that hold the colours, in the order of the variants.
    pub const NAMES: [&str; 16] = [
        "canvas", "surface", "border", "text", "muted", "edge", "accent", "grey", "green", "blue", "teal", "violet",
        "orange", "pink", "amber", "red",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LegendEntry {
    pub meaning: String,
    pub ink: Ink,
    pub icon: Option<Icon>,
    pub count: u32,
}

/// Each status has a shape of its own, so that colour is never the only sign.
pub fn status_look(status: Status) -> (Ink, Icon) {
    match status {
        Status::Unknown => (Ink::Grey, Icon::Unknown),
        Status::Healthy => (Ink::Green, Icon::Healthy),
        Status::Running => (Ink::Blue, Icon::Running),
        Status::Skipped => (Ink::Amber, Icon::Skipped),
        Status::Warning => (Ink::Amber, Icon::Warning),
        Status::Failing => (Ink::Red, Icon::Failing),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lens {
    Status,
    Type,
}

impl Lens {
    pub fn for_assets(assets: &[&Asset]) -> Self {
        if assets.iter().any(|asset| asset.status != Status::Unknown) { Self::Status } else { Self::Type }
    }

    pub fn tone(self, asset: &Asset) -> Ink {
        self.class(asset).0
    }

    /// Up close a healthy asset stays quiet, so that the others stand out.
    pub fn tints(self, asset: &Asset) -> bool {
        self == Self::Type || asset.status >= Status::Skipped
    }

    pub fn status_icon(self, asset: &Asset) -> Option<Icon> {
        (self == Self::Status).then(|| status_look(asset.status).1)
    }

    pub fn legend(self, assets: &[&Asset]) -> Vec<LegendEntry> {
        let mut entries = Vec::<LegendEntry>::new();
        for asset in assets {
            let (ink, meaning) = self.class(asset);
            let at = entries.partition_point(|entry| (entry.ink, &*entry.meaning) < (ink, meaning));
            match entries.get_mut(at).filter(|entry| entry.meaning == meaning) {
                Some(entry) => entry.count += 1,
                None => entries
                    .insert(at, LegendEntry { meaning: meaning.into(), ink, icon: self.status_icon(asset), count: 1 }),
            }
        }
        entries
    }

    fn class(self, asset: &Asset) -> (Ink, &'static str) {
        match (self, asset.role.as_deref(), asset.kind) {
            (Self::Status, ..) => (status_look(asset.status).0, asset.status.as_str()),
            (_, Some("unresolved"), _) => (Ink::Amber, "unresolved"),
            (_, Some("source"), _) => (Ink::Teal, "source"),
            (_, Some("seed"), _) => (Ink::Orange, "seed"),
            (_, Some("snapshot"), _) => (Ink::Violet, "snapshot"),
            (_, Some("model"), _) => (Ink::Blue, "model"),
            (_, Some("exposure"), _) => (Ink::Pink, "exposure"),
            (.., Kind::Table | Kind::View) => (Ink::Blue, "table or view"),
            (.., Kind::File | Kind::Topic | Kind::Api) => (Ink::Teal, "file, topic or API"),
            (.., Kind::Job) => (Ink::Grey, "job"),
            (.., Kind::Metric) => (Ink::Green, "metric"),
            (.., Kind::Dashboard | Kind::Chart) => (Ink::Pink, "dashboard"),
            (.., Kind::Service | Kind::MlModel) => (Ink::Violet, "service or ML model"),
        }
    }
}
