//! Cards, and the frames around them.

use glam::{DVec2, dvec2};
use layout::{COLUMN_PITCH, FRAME_HEADER};
use model::{Direction, Kind, Sides, Status};
use serde::{Deserialize, Serialize};

use crate::{Icon, Ink, Rect, label};

pub const CARD_WIDTH: i32 = 220;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    pub column: i32,
    /// Of its centre.
    pub y: i32,
    pub width: i32,
    pub shape: Shape,
    /// Its colour under the lens, and whether it shows that colour up close too.
    pub tone: Ink,
    pub is_tinted: bool,
    pub mark: Icon,
    /// Nothing in a view without any evidence.
    pub status: Option<Status>,
    /// Neighbours without a card, and whether the answer lacks any of them.
    pub unshown: Sides<u32>,
    pub has_unfetched: Sides<bool>,
    /// Its neighbours are not known, which must not look like having none.
    pub is_uncertain: bool,
    pub barriers: Sides<Option<Barrier>>,
    pub collapsible: Sides<bool>,
    pub is_likely_cause: bool,
    pub in_cycle: bool,
    pub feeds_itself: bool,
    /// From where it is to where its move starts.
    #[serde(skip)]
    pub travel: [i32; 2],
    #[serde(skip)]
    pub is_new: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    #[default]
    Asset,
    Pill,
    /// Stands for the folded neighbours on one side of a hub.
    Overflow(Direction),
    /// A closed group, by its position among the scene's.
    Group(u32),
}

/// Why a side has neighbours that no expansion will show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Barrier {
    Filtered,
    Restricted,
}

impl Barrier {
    pub fn word(self) -> &'static str {
        if self == Self::Filtered { "hidden" } else { "restricted" }
    }
}

/// A word on a card's border.
pub struct Badge {
    pub word: &'static str,
    pub icon: Icon,
    pub ink: Ink,
    pub rect: Rect,
}

/// A group that is in the picture, open or closed, or a connected part. A part shows only from afar.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// Empty for a part.
    pub id: String,
    pub title: String,
    /// Such as "24 assets · 3 failing".
    pub note: String,
    pub mark: Icon,
    pub bounds: Rect,
    pub parent: Option<u32>,
    pub is_closed: bool,
    pub tally: Tally,
    #[serde(skip)]
    pub is_new: bool,
}

/// What a group holds, at any depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// By [`Status::ALL`].
    pub statuses: [u32; Status::ALL.len()],
    /// Edges that enter it, and that leave it.
    pub edges: Sides<u32>,
}

/// The button on one side of a card: it asks again if it says "?", expands if it has a count, and else collapses.
#[derive(Clone, Debug, PartialEq)]
pub struct Handle {
    pub rect: Rect,
    pub count: Option<String>,
}

impl Shape {
    pub(crate) const GROUP_HEIGHT: i32 = 60;
    /// Left of the text, for the mark; and right of it, with and without a status icon.
    const INSETS: [[f32; 3]; 2] = [[43.0, 28.0, 10.0], [28.0, 27.0, 12.0]];

    pub fn of(kind: Kind) -> Self {
        if kind == Kind::Job { Self::Pill } else { Self::Asset }
    }

    pub fn height(self) -> i32 {
        match self {
            Self::Pill => 28,
            Self::Group(_) => Self::GROUP_HEIGHT,
            Self::Asset | Self::Overflow(_) => 44,
        }
    }

    /// The space left and right of the text.
    pub fn insets(self, has_status: bool) -> [f32; 2] {
        let [left, with_status, without] = Self::INSETS[usize::from(self == Self::Pill)];
        [left, if has_status { with_status } else { without }]
    }

    pub(crate) fn label_room(self, has_status: bool) -> f32 {
        CARD_WIDTH as f32 - self.insets(has_status).iter().sum::<f32>()
    }

    /// A pill is as wide as its label needs, with room for a status that may arrive while it is on show.
    pub(crate) fn width(self, text: &str) -> i32 {
        let spare = if self == Self::Pill { self.label_room(true) - label::width(text) } else { 0.0 };
        CARD_WIDTH - spare.max(0.0) as i32 / 2 * 2
    }
}

impl Card {
    pub fn centre(&self) -> DVec2 {
        dvec2(column_x(self.column), self.y.into())
    }

    pub fn rect(&self) -> Rect {
        Rect::around(self.centre(), dvec2(self.width.into(), self.shape.height().into()))
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        Direction::BOTH.into_iter().filter_map(|direction| self.handle(direction))
    }

    pub fn handle(&self, direction: Direction) -> Option<Handle> {
        const HEIGHT: f64 = 18.0;
        const OVERLAP: f64 = 5.0;
        let count = (self.unshown[direction] > 0).then(|| label::brief_count(self.unshown[direction]));
        let count = if self.is_uncertain { Some("?".to_owned()) } else { count };
        let width = count.as_ref().map_or(HEIGHT, |count| 11.0 + 6.5 * count.len() as f64);
        let outward = if direction == Direction::Upstream { -1.0 } else { 1.0 };
        let centre = self.centre() + dvec2(outward * ((f64::from(self.width) + width) / 2.0 - OVERLAP), 0.0);
        (count.is_some() || self.collapsible[direction])
            .then(|| Handle { rect: Rect::around(centre, dvec2(width, HEIGHT)), count })
    }

    /// A cycle's and a cause's are on the top border, and a barrier's sticks out of its side, below the handle.
    pub fn badges(&self) -> impl Iterator<Item = Badge> {
        let half = self.rect().size() / 2.0;
        let badge = |word, icon, ink, width: f64, offset: DVec2| Badge {
            word,
            icon,
            ink,
            rect: Rect::around(self.centre() + offset, dvec2(width, 15.0)),
        };
        let (word, width) = if self.feeds_itself { ("self-loop", 66.0) } else { ("cycle", 49.0) };
        let on_top = dvec2(half.x - width / 2.0 - 12.0, -half.y - 1.0);
        let cycle = (self.in_cycle || self.feeds_itself).then(|| badge(word, Icon::Cycle, Ink::Violet, width, on_top));
        let barriers = [(Direction::Upstream, -1.0), (Direction::Downstream, 1.0)].map(|(side, outward)| {
            let barrier = self.barriers[side]?;
            let (icon, ink, width) = match barrier {
                Barrier::Filtered => (Icon::Filter, Ink::Muted, 56.0),
                Barrier::Restricted => (Icon::Lock, Ink::Amber, 69.0),
            };
            Some(badge(barrier.word(), icon, ink, width, dvec2(outward * (half.x + width / 2.0 - 8.0), 15.5)))
        });
        let cause = self
            .is_likely_cause
            .then(|| badge("likely cause", Icon::Warning, Ink::Red, 80.0, dvec2(52.0 - half.x, -half.y - 2.0)));
        barriers.into_iter().flatten().chain(cycle).chain(cause)
    }

    /// An overflow card's button for looking inside.
    pub fn search_button(&self) -> Option<Rect> {
        let centre = self.centre() + dvec2(f64::from(self.width) / 2.0 - 17.0, 0.0);
        matches!(self.shape, Shape::Overflow(_)).then(|| Rect::around(centre, DVec2::splat(24.0)))
    }
}

impl Group {
    pub fn is_part(&self) -> bool {
        self.id.is_empty()
    }

    /// The strip that holds an open group's title, and closes it.
    pub fn header(&self) -> Rect {
        Rect { max: [self.bounds.max[0], self.bounds.min[1] + f64::from(FRAME_HEADER - 2)], ..self.bounds }
    }
}

impl Tally {
    pub fn assets(&self) -> u32 {
        self.statuses.iter().sum()
    }

    /// The gravest. It is healthy only if all are.
    pub fn status(&self) -> Status {
        let gravest =
            Status::ALL.into_iter().rfind(|&status| self.statuses[status as usize] > 0).unwrap_or(Status::Unknown);
        if gravest == Status::Healthy && self.statuses[Status::Unknown as usize] > 0 {
            Status::Unknown
        } else {
            gravest
        }
    }
}

pub(crate) fn column_x(column: i32) -> f64 {
    f64::from(column) * f64::from(COLUMN_PITCH)
}
