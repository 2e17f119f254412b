//! What the worker hands to the main thread: flat arrays in world coordinates, which are CSS pixels at zoom 1.

use std::ops::Range;

use glam::{DVec2, dvec2};
use layout::COLUMN_PITCH;
use model::{Direction, Kind, Sides};
use serde::{Deserialize, Serialize};

use crate::{Icon, Ink, LegendEntry, Rect, label};

pub const CARD_WIDTH: i32 = 220;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub cards: Vec<Card>,
    pub segments: Vec<Segment>,
    pub parts: Vec<Part>,
    pub focus: Option<u32>,
    pub bounds: Rect,
    pub legend: Vec<LegendEntry>,
    pub summary: Summary,
    /// How far the card that must hold still has moved in the world since the last scene, if both have it.
    pub anchor_shift: Option<[i32; 2]>,
    /// Sorted by their upstream end.
    pub(crate) edges: Vec<Edge>,
    pub(crate) edges_by_target: Vec<u32>,
    /// By column, and then from top to bottom.
    pub(crate) cards_by_place: Vec<u32>,
    pub(crate) segments_by_column: Vec<u32>,
    /// Each card's id, name, label and place, end to end: one allocation, however many cards.
    pub(crate) text: String,
    pub(crate) text_ends: Vec<u32>,
}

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
    pub status: Option<Icon>,
    /// Neighbours without a card, and whether the answer lacks any of them.
    pub unshown: Sides<u32>,
    pub has_unfetched: Sides<bool>,
    /// Its neighbours are not known, which must not look like having none.
    pub is_uncertain: bool,
    pub collapsible: Sides<bool>,
    pub in_cycle: bool,
    pub feeds_itself: bool,
    /// From where it is to where its move starts.
    pub travel: [i32; 2],
    pub is_new: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    #[default]
    Asset,
    Pill,
    /// Stands for the folded neighbours on one side of a hub.
    Overflow {
        hub: u32,
        direction: Direction,
    },
}

/// A line across the gutter to the right of `column`. Arrays hold its left end and then its right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    pub column: i32,
    pub ports: [Port; 2],
    pub ys: [i32; 2],
    /// The card at each end, or the one whose lane it is.
    pub cards: [u32; 2],
    pub returns: bool,
    pub is_trigger: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Port {
    Card,
    /// The segment includes the lane's level run through the column at this end.
    Lane,
    /// It meets a lane whose run belongs to another segment, so that no run is drawn twice.
    Fork,
    /// The free end of a stub.
    Loose,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub ends: Sides<u32>,
    /// The segment that it alone uses, and those that it may share.
    pub own: u32,
    pub trunk: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub title: String,
    /// No other part lies above it.
    pub is_topmost: bool,
    pub bounds: Rect,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// In the answer, and with a card.
    pub assets: u32,
    pub shown: u32,
    pub edges: u32,
    pub cycles: u32,
    pub stubs: u32,
    pub gaps: Vec<String>,
    /// Asking again may close one of the gaps.
    pub is_passing: bool,
}

/// The button on one side of a card: it asks again if it says "?", expands if it has a count, and else collapses.
#[derive(Clone, Debug, PartialEq)]
pub struct Handle {
    pub rect: Rect,
    pub count: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub card: u32,
    pub handle: Option<Direction>,
}

impl Shape {
    /// Left of the text, for the mark; and right of it, with and without a status icon.
    const INSETS: [[f32; 3]; 2] = [[43.0, 28.0, 10.0], [28.0, 27.0, 12.0]];

    pub fn of(kind: Kind) -> Self {
        if kind == Kind::Job { Self::Pill } else { Self::Asset }
    }

    pub fn height(self) -> i32 {
        if self == Self::Pill { 28 } else { 44 }
    }

    /// The space left and right of the text.
    pub fn insets(self, has_status: bool) -> [f32; 2] {
        let [left, with_status, without] = Self::INSETS[usize::from(self == Self::Pill)];
        [left, if has_status { with_status } else { without }]
    }

    pub(crate) fn label_room(self, has_status: bool) -> f32 {
        CARD_WIDTH as f32 - self.insets(has_status).iter().sum::<f32>()
    }

    /// A pill is as wide as its label needs.
    pub(crate) fn width(self, text: &str, has_status: bool) -> i32 {
        let spare = if self == Self::Pill { self.label_room(has_status) - label::width(text) } else { 0.0 };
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
}

impl Segment {
    /// Where it starts, where its level run ends and it may bend, where it is level again, and where it ends.
    pub fn xs(&self, scene: &Scene) -> [f64; 4] {
        let half = f64::from(CARD_WIDTH) / 2.0;
        let [left, right] = [self.column, self.column + 1].map(column_x);
        let rect = |end: usize| scene.cards[self.cards[end] as usize].rect();
        let middle = (left + right) / 2.0;
        let (start, bend) = match self.ports[0] {
            Port::Card => (rect(0).max[0], left + half),
            Port::Lane => (left - half, left + half),
            Port::Fork => (left + half, left + half),
            Port::Loose => (middle + 12.0, middle + 12.0),
        };
        let (level, end) = match self.ports[1] {
            Port::Card => (right - half, rect(1).min[0]),
            Port::Lane => (right - half, right + half),
            Port::Fork => (right - half, right - half),
            Port::Loose => (middle - 12.0, middle - 12.0),
        };
        [start, bend, level, end]
    }
}

impl Scene {
    pub fn id(&self, card: u32) -> &str {
        self.text(card, 0)
    }

    pub fn name(&self, card: u32) -> &str {
        self.text(card, 1)
    }

    /// The last part of the name, shortened to fit.
    pub fn label(&self, card: u32) -> &str {
        self.text(card, 2)
    }

    /// The muted line: where the asset lives.
    pub fn place(&self, card: u32) -> &str {
        self.text(card, 3)
    }

    /// By id, or else by a name or a last part that only one card has. Linear.
    pub fn find(&self, asset: &str) -> Option<u32> {
        let only = |is: &dyn Fn(u32) -> bool| {
            let mut found = (0..self.cards.len() as u32).filter(|&card| is(card));
            found.next().filter(|_| found.next().is_none())
        };
        only(&|card| self.id(card) == asset)
            .or_else(|| only(&|card| self.name(card) == asset))
            .or_else(|| only(&|card| model::split_name(self.name(card)).1 == asset))
    }

    /// What is at a point, or else the nearest card within `tolerance` of it. Logarithmic.
    pub fn pick(&self, point: DVec2, tolerance: DVec2, with_handles: bool) -> Option<Hit> {
        let near = self.cards_within(Rect::around(point, tolerance * 2.0 + dvec2(f64::from(COLUMN_PITCH), 0.0)));
        let card = near.min_by(|&a, &b| {
            let [a, b] = [a, b].map(|card| self.cards[card as usize].rect().distance(point));
            a.total_cmp(&b)
        })?;
        let found = &self.cards[card as usize];
        let is_hit =
            |side: &Direction| found.handle(*side).is_some_and(|it| it.rect.grown(DVec2::splat(3.0)).contains(point));
        let handle = Direction::BOTH.into_iter().find(is_hit).filter(|_| with_handles);
        (handle.is_some() || found.rect().grown(tolerance).contains(point)).then_some(Hit { card, handle })
    }

    /// Those whose column and row a region touches.
    pub(crate) fn cards_within(&self, region: Rect) -> impl Iterator<Item = u32> {
        let place = |card: &u32| (self.cards[*card as usize].column, self.cards[*card as usize].y);
        let half = f64::from(Shape::Asset.height()) / 2.0;
        let (top, bottom) = ((region.min[1] - half).floor() as i32, (region.max[1] + half).ceil() as i32);
        let columns = self.columns_within(region);
        columns.flat_map(move |column| {
            let first = self.cards_by_place.partition_point(|card| place(card) < (column, top));
            self.cards_by_place[first..].iter().copied().take_while(move |card| place(card) <= (column, bottom))
        })
    }

    pub(crate) fn columns_within(&self, region: Rect) -> Range<i32> {
        let column = |x: f64| (x / f64::from(COLUMN_PITCH)).round() as i32;
        column(region.min[0].max(self.bounds.min[0]))..column(region.max[0].min(self.bounds.max[0])) + 1
    }

    pub(crate) fn push(&mut self, card: Card, texts: [&str; 4]) {
        self.cards.push(card);
        for text in texts {
            self.text.push_str(text);
            self.text_ends.push(self.text.len() as u32);
        }
    }

    /// Makes the orders that picking, culling and tracing search in.
    pub(crate) fn index(&mut self) {
        fn sorted<T, K: Ord>(items: &[T], key: impl Fn(&T) -> K) -> Vec<u32> {
            let mut keyed: Vec<(K, u32)> = items.iter().map(key).zip(0..).collect();
            keyed.sort_unstable();
            keyed.into_iter().map(|(_, at)| at).collect()
        }
        self.cards_by_place = sorted(&self.cards, |card| (card.column, card.y));
        self.segments_by_column = sorted(&self.segments, |segment| segment.column);
        self.edges_by_target = sorted(&self.edges, |edge| edge.ends.downstream);
        let lanes =
            self.segments.iter().map(|it| Rect::around(dvec2(column_x(it.column), it.ys[0].into()), DVec2::ZERO));
        self.bounds = self.cards.iter().map(Card::rect).chain(lanes).reduce(Rect::union).unwrap_or_default();
    }

    fn text(&self, card: u32, which: usize) -> &str {
        let at = card as usize * 4 + which;
        &self.text[at.checked_sub(1).map_or(0, |before| self.text_ends[before] as usize)..self.text_ends[at] as usize]
    }
}

fn column_x(column: i32) -> f64 {
    f64::from(column) * f64::from(COLUMN_PITCH)
}
