//! What the worker hands to the main thread: flat arrays in world coordinates, which are CSS pixels at zoom 1.

use std::{cell::OnceCell, ops::Range};

use glam::{DVec2, dvec2};
use layout::{Adjacency, COLUMN_PITCH, Sorter};
use model::{Direction, Sides, Status};
use serde::{Deserialize, Serialize};

use crate::{
    Bundle, Card, Detail, Group, LegendEntry, Lens, Rect, Segment, Shape, card::column_x, segment::Edge,
    titles::TITLE_HEIGHT,
};

/// A segment up to this tall is found by its top. Taller ones are few, and each is looked at.
pub(crate) const SHORT_SEGMENT: i32 = 1_500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub cards: Vec<Card>,
    pub segments: Vec<Segment>,
    /// Each after its parent.
    pub groups: Vec<Group>,
    pub bundles: Vec<Bundle>,
    /// The focus's card, or that of the closed group that holds it.
    pub focus: Option<u32>,
    pub bounds: Rect,
    pub legend: Vec<LegendEntry>,
    pub summary: Summary,
    pub(crate) edges: Vec<Edge>,
    /// The card that shows each node.
    pub(crate) card_of: Vec<u32>,
    /// Each node's edges. Made when a path is first traced.
    #[serde(skip)]
    pub(crate) incident: OnceCell<Sides<Adjacency>>,
    /// By column, and then from top to bottom. In each gutter the short segments come before the tall ones.
    pub(crate) cards_by_place: Vec<u32>,
    pub(crate) segments_by_place: Vec<u32>,
    /// Those with a failure first, and then the larger.
    pub(crate) groups_by_rank: Vec<u32>,
    /// Each card's id, name, label and place, end to end: one allocation, however many cards.
    pub(crate) text: String,
    pub(crate) text_ends: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    /// The focus's id and label.
    pub focus: Option<(String, String)>,
    /// The one in use, whether chosen or not.
    pub lens: Option<Lens>,
    pub is_incident: bool,
    /// Its assets or edges have changed since it was drawn. Its statuses are current.
    pub is_outdated: bool,
    /// Hidden by filters.
    pub filtered: u32,
    /// In microseconds.
    pub frozen_at: Option<i64>,
    /// Asked for; shown; and, of those, within closed groups.
    pub assets: u32,
    pub shown: u32,
    pub enclosed: u32,
    pub edges: u32,
    pub cycles: u32,
    pub open_groups: u32,
    pub closed_groups: u32,
    /// What the layout had no room for: edges that are drawn at their ends only, and groups without a frame.
    pub stubs: u32,
    pub unframed: u32,
    pub gaps: Vec<String>,
    /// Asking again may close one of the gaps.
    pub is_passing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Card(u32),
    Handle(u32, Direction),
    /// Of an overflow card.
    SearchButton(u32),
    /// Of an open group.
    Header(u32),
    /// Of one or more edges.
    Segment(u32),
}

impl Hit {
    pub fn card(self) -> Option<u32> {
        match self {
            Self::Card(card) | Self::Handle(card, _) | Self::SearchButton(card) => Some(card),
            Self::Header(_) | Self::Segment(_) => None,
        }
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

    /// The two cards of each edge, and the segment at its far end unless they are one card.
    pub fn lines(&self) -> impl Iterator<Item = (Sides<u32>, Option<u32>)> {
        self.edges.iter().map(|edge| {
            let segment = Some(edge.drawn_as[0]).filter(|&it| it != crate::plan::NONE);
            (Sides::from_fn(|side| self.card_of[edge.ends[side] as usize]), segment)
        })
    }

    /// By id, or else by a name or a last part that only one card has. Linear.
    pub fn find(&self, asset: &str) -> Option<u32> {
        only(self.cards.len(), &|card| self.id(card) == asset)
            .or_else(|| only(self.cards.len(), &|card| self.name(card) == asset))
            .or_else(|| only(self.cards.len(), &|card| model::split_name(self.name(card)).1 == asset))
    }

    /// By id, or else by a title that only one has.
    pub fn find_group(&self, name: &str) -> Option<&Group> {
        let group = |at: u32| Some(&self.groups[at as usize]).filter(|group| !group.is_part());
        let found = only(self.groups.len(), &|at| group(at).is_some_and(|it| it.id == name));
        group(found.or_else(|| only(self.groups.len(), &|at| group(at).is_some_and(|it| it.title == name)))?)
    }

    /// What is at a point, seen at `scale`. A card too small to hit may be missed by a little.
    pub fn pick(&self, point: DVec2, scale: DVec2) -> Option<Hit> {
        const TOLERANCE: f64 = 3.0;
        let is_close = Detail::at(scale.y) == Detail::Cards;
        let tolerance = if is_close { 0.0 } else { TOLERANCE } / scale;
        let near = self.cards_within(Rect::around(point, tolerance * 2.0 + dvec2(f64::from(COLUMN_PITCH), 0.0)));
        let distance = |card: u32| self.cards[card as usize].rect().distance(point);
        let on_a_card = near.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).and_then(|at| {
            let (card, is_hit) =
                (&self.cards[at as usize], |rect: Rect| is_close && rect.grown(DVec2::splat(3.0)).contains(point));
            match Direction::BOTH.into_iter().find(|&side| card.handle(side).is_some_and(|it| is_hit(it.rect))) {
                Some(side) => Some(Hit::Handle(at, side)),
                None if card.search_button().is_some_and(is_hit) => Some(Hit::SearchButton(at)),
                None => card.rect().grown(tolerance).contains(point).then_some(Hit::Card(at)),
            }
        });
        let is_on_header = |group: &Group| {
            // From afar its title lies astride its top edge.
            let edge = Rect { max: [group.bounds.max[0], group.bounds.min[1]], ..group.bounds };
            let is_on_title = !is_close && edge.grown(dvec2(0.0, TITLE_HEIGHT / 2.0 / scale.y)).contains(point);
            (is_on_title || group.header().contains(point)) && !group.is_closed && !group.is_part()
        };
        on_a_card
            .or_else(|| self.groups.iter().position(is_on_header).map(|at| Hit::Header(at as u32)))
            .or_else(|| is_close.then(|| self.segment_at(point, scale))?.map(Hit::Segment))
    }

    /// Those whose column and row a region touches.
    pub(crate) fn cards_within(&self, region: Rect) -> impl Iterator<Item = u32> {
        let place = |card: &u32| (self.cards[*card as usize].column, self.cards[*card as usize].y);
        let half = f64::from(Shape::GROUP_HEIGHT) / 2.0;
        let (top, bottom) = ((region.min[1] - half).floor() as i32, (region.max[1] + half).ceil() as i32);
        let columns = self.columns_within(region);
        columns.flat_map(move |column| {
            let first = self.cards_by_place.partition_point(|card| place(card) < (column, top));
            self.cards_by_place[first..].iter().copied().take_while(move |card| place(card) <= (column, bottom))
        })
    }

    /// Those of a gutter whose top lies between two heights, of the short ones or of the tall.
    pub(crate) fn segments_from(&self, column: i32, is_tall: bool, tops: Range<i32>) -> &[u32] {
        let first = |top: i32| {
            self.segments_by_place.partition_point(|&it| place_of(&self.segments[it as usize]) < (column, is_tall, top))
        };
        &self.segments_by_place[first(tops.start)..first(tops.end)]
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

    /// Makes the orders that picking and culling search in.
    pub(crate) fn index(&mut self) {
        fn by_place(places: &[(i32, bool, i32)]) -> Vec<u32> {
            let lists = places.iter().map(|place| place.0 * 2 + i32::from(place.1));
            let (first, last) = (lists.clone().min().unwrap_or(0), lists.clone().max().unwrap_or(0));
            let count = (last - first + 1) as u32;
            let (mut lists, mut sorter) =
                (Adjacency::new(count as usize, lists.map(|list| (list - first) as u32).zip(0..)), Sorter::default());
            (0..count).for_each(|list| sorter.sort(lists.get_mut(list), |at| places[at as usize].2.into()));
            lists.joined(0..count).to_vec()
        }
        self.cards_by_place = by_place(&self.cards.iter().map(|card| (card.column, false, card.y)).collect::<Vec<_>>());
        self.segments_by_place = by_place(&self.segments.iter().map(place_of).collect::<Vec<_>>());
        self.groups_by_rank = Sorter::order(self.groups.len(), |at| {
            let tally = &self.groups[at as usize].tally;
            -(i64::from(tally.status() == Status::Failing) << 32 | i64::from(tally.assets()))
        });
        let lanes = self.segments.iter().filter(|it| it.tips[1].port == crate::Port::Lane).map(|it| {
            let column = it.column + i32::from(it.tips[1].x > 0);
            Rect::around(dvec2(column_x(column), it.tips[1].y.into()), DVec2::ZERO)
        });
        let rects = self.cards.iter().map(Card::rect).chain(lanes).chain(self.groups.iter().map(|group| group.bounds));
        self.bounds = rects.reduce(Rect::union).unwrap_or_default();
    }

    fn text(&self, card: u32, which: usize) -> &str {
        let at = card as usize * 4 + which;
        &self.text[at.checked_sub(1).map_or(0, |before| self.text_ends[before] as usize)..self.text_ends[at] as usize]
    }
}

fn place_of(segment: &Segment) -> (i32, bool, i32) {
    let [top, bottom] = segment.heights();
    (segment.column, bottom - top > SHORT_SEGMENT, top)
}

fn only(count: usize, is: &dyn Fn(u32) -> bool) -> Option<u32> {
    let mut found = (0..count as u32).filter(|&at| is(at));
    found.next().filter(|_| found.next().is_none())
}

/// The id of the overflow card on one side of a hub.
pub fn overflow_id(hub: &str, direction: Direction) -> String {
    ["more:", direction.as_str(), ":", hub].concat()
}

/// The hub and the side that an overflow card's id names.
pub fn overflow_side(id: &str) -> Option<(&str, Direction)> {
    let (side, hub) = id.strip_prefix("more:")?.split_once(':')?;
    Some((hub, Direction::BOTH.into_iter().find(|direction| direction.as_str() == side)?))
}
