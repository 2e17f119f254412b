//! What colour means in a view. One lens at a time; by default status where there is any evidence, and otherwise type.

use foldhash::HashMap;
use layout::Sorter;
use model::{Asset, Kind, Status, Word};
use serde::{Deserialize, Serialize};

use crate::{Icon, outline::key_of};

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

impl LegendEntry {
    /// The gravest status first. Otherwise the commonest, and last what has no colour of its own.
    pub fn in_order(mut legend: Vec<Self>) -> Vec<Self> {
        legend.reverse();
        legend.sort_by_key(|it| it.icon.is_none().then_some((it.ink <= Ink::Grey, std::cmp::Reverse(it.count))));
        legend
    }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lens {
    Status,
    Type,
    Platform,
    Owner,
    Tag,
}

/// A lens as it applies to one view.
pub struct Palette<'a> {
    pub lens: Lens,
    pub has_status: bool,
    /// The commonest values in the view, each of which has one of the `HUES`.
    values: Vec<&'a str>,
}

/// More could not be told apart. Red and amber are kept for trouble, and green, which reads as health, for the rarest.
const HUES: [Ink; 6] = [Ink::Blue, Ink::Orange, Ink::Teal, Ink::Violet, Ink::Pink, Ink::Green];

impl Lens {
    pub const ALL: [Self; 5] = [Self::Status, Self::Type, Self::Platform, Self::Owner, Self::Tag];

    pub fn as_str(self) -> &'static str {
        ["status", "type", "platform", "owner", "tag"][self as usize]
    }

    fn values(self, asset: &Asset) -> &[Word] {
        match self {
            Self::Platform => asset.platform.as_slice(),
            Self::Owner => &asset.owners,
            Self::Tag => &asset.tags,
            Self::Status | Self::Type => &[],
        }
    }
}

impl<'a> Palette<'a> {
    pub fn new(chosen: Option<Lens>, assets: &[&'a Asset]) -> Self {
        let has_status = assets.iter().any(|asset| asset.status != Status::Unknown);
        let lens = chosen.unwrap_or(if has_status { Lens::Status } else { Lens::Type });
        let (mut positions, mut counts) = (HashMap::<u64, u32>::default(), Vec::<(&str, u32)>::new());
        for value in assets.iter().flat_map(|asset| lens.values(asset)) {
            let at = *positions.entry(key_of(value)).or_insert(counts.len() as u32) as usize;
            counts.extend((at == counts.len()).then_some((value.as_str(), 0)));
            counts[at].1 += 1;
        }
        let commonest = Sorter::order(counts.len(), |at| -i64::from(counts[at as usize].1));
        let mut values = Vec::new();
        // By name, so that an expansion that changes the counts swaps no colours.
        for value in commonest.iter().take(HUES.len()).map(|&at| counts[at as usize].0) {
            let is_last = values.len() + 1 == HUES.len();
            values.insert(values.partition_point(|&other| is_last || other < value), value);
        }
        Self { lens, has_status, values }
    }

    pub fn tone(&self, asset: &Asset) -> Ink {
        self.class(asset).0
    }

    /// Up close a healthy asset stays quiet, so that the others stand out.
    pub fn tints(&self, asset: &Asset) -> bool {
        self.lens != Lens::Status || asset.status >= Status::Skipped
    }

    pub fn legend(&self, assets: &[&Asset]) -> Vec<LegendEntry> {
        let mut entries = Vec::<LegendEntry>::new();
        for asset in assets {
            let (ink, meaning) = self.class(asset);
            let at = entries.partition_point(|entry| (entry.ink, &*entry.meaning) < (ink, meaning));
            let icon = (self.lens == Lens::Status).then(|| status_look(asset.status).1);
            match entries.get_mut(at).filter(|entry| (entry.ink, &*entry.meaning) == (ink, meaning)) {
                Some(entry) => entry.count += 1,
                None => entries.insert(at, LegendEntry { meaning: meaning.into(), ink, icon, count: 1 }),
            }
        }
        entries
    }

    fn class(&self, asset: &Asset) -> (Ink, &'a str) {
        let own = self.lens.values(asset);
        match (self.lens, self.values.iter().position(|value| own.iter().any(|it| it == value))) {
            (Lens::Status, _) => (status_look(asset.status).0, asset.status.as_str()),
            (Lens::Type, _) => type_look(asset),
            (_, Some(at)) => (HUES[at], self.values[at]),
            (_, None) if own.is_empty() => (Ink::Grey, "none"),
            (_, None) => (Ink::Muted, "others"),
        }
    }
}

fn type_look(asset: &Asset) -> (Ink, &'static str) {
    match (asset.role.as_deref(), asset.kind) {
        (Some("unresolved"), _) => (Ink::Amber, "unresolved"),
        (Some("source"), _) => (Ink::Teal, "source"),
        (Some("seed"), _) => (Ink::Orange, "seed"),
        (Some("snapshot"), _) => (Ink::Violet, "snapshot"),
        (Some("model"), _) => (Ink::Blue, "model"),
        (Some("exposure"), _) => (Ink::Pink, "exposure"),
        (_, Kind::Table | Kind::View) => (Ink::Blue, "table or view"),
        (_, Kind::File | Kind::Topic | Kind::Api) => (Ink::Teal, "file, topic or API"),
        (_, Kind::Job) => (Ink::Grey, "job"),
        (_, Kind::Metric) => (Ink::Green, "metric"),
        (_, Kind::Dashboard | Kind::Chart) => (Ink::Pink, "dashboard"),
        (_, Kind::Service | Kind::MlModel) => (Ink::Violet, "service or ML model"),
    }
}
