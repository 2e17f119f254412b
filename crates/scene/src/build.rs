//! Joins a view and its layout into a scene.

use std::collections::BTreeMap;

use layout::{End, Path, Route};
use model::{Asset, Direction, EdgeKind, Gap, Sides};

use crate::{
    Icon, Ink,
    composer::Step,
    label::{self, count},
    lens::Lens,
    outline::Outline,
    scene::{CARD_WIDTH, Card, Edge, Part, Port, Scene, Segment, Shape, Summary},
    view::{Overflow, View},
};

/// A returning edge leaves and enters below the middle, so that a pair of opposite edges shows as two.
const RETURN_OFFSET: i32 = 10;

/// Smaller parts get no outline.
const OUTLINED_PART: usize = 12;
/// A part that starts this near the scene's top has, at most, its own lanes above it.
const TOP_ROW: f64 = 100.0;

pub fn scene(outline: &Outline, view: &View, step: &Step) -> Scene {
    let shown: Vec<u32> = (0..).zip(&view.shown).filter(|(_, shown)| **shown).map(|(asset, _)| asset).collect();
    let assets: Vec<&Asset> = shown.iter().map(|&at| &outline.answer.assets[at as usize].asset).collect();
    let lens = Lens::for_assets(&assets);
    let room = |asset: &Asset| Shape::of(asset.kind).label_room(lens.status_icon(asset).is_some());
    let (places, leaves): (Vec<_>, Vec<_>) = assets.iter().map(|asset| asset.place_and_leaf()).unzip();
    let labels =
        label::shorten_all(&leaves.into_iter().zip(assets.iter().map(|asset| room(asset))).collect::<Vec<_>>());

    let mut scene = Scene { legend: lens.legend(&assets), ..Scene::default() };
    for (((&at, asset), label), place) in shown.iter().zip(&assets).zip(&labels).zip(&places) {
        let (shape, hidden) = (Shape::of(asset.kind), outline.answer.assets[at as usize].hidden);
        let place = label::keep_end(place, room(asset) * 1.2);
        let card = Card {
            shape,
            width: shape.width(label, lens.status_icon(asset).is_some()),
            tone: lens.tone(asset),
            is_tinted: lens.tints(asset),
            mark: Icon::for_asset(asset),
            status: lens.status_icon(asset),
            unshown: Sides::from_fn(|side| view.unshown(outline, at, side)),
            has_unfetched: Sides::from_fn(|side| hidden.is_none_or(|hidden| hidden[side] > 0)),
            is_uncertain: hidden.is_none(),
            collapsible: view.opened[at as usize],
            ..Card::default()
        };
        scene.push(card, [asset.id.as_str(), &asset.name, label, &place]);
    }
    for overflow in &view.overflows {
        add_overflow(&mut scene, overflow, shown.partition_point(|&asset| asset < overflow.hub));
    }
    for (card, place) in scene.cards.iter_mut().zip(&step.layout.places) {
        (card.column, card.y, card.in_cycle) = (place.column, place.y, place.cycle.is_some());
    }
    let is_trigger = |arrow: usize| {
        view.edges.get(arrow).is_some_and(|&it| outline.answer.edges[it as usize].kind == EdgeKind::Trigger)
    };
    add_edges(&mut scene, step, is_trigger);

    let cycles: foldhash::HashSet<u32> = step.layout.places.iter().filter_map(|place| place.cycle).collect();
    scene.focus = outline.focus.map(|focus| shown.partition_point(|&asset| asset < focus) as u32);
    scene.summary = Summary {
        assets: outline.answer.assets.len() as u32,
        shown: shown.len() as u32,
        edges: view.edges.len() as u32,
        cycles: (cycles.len() + scene.cards.iter().filter(|card| card.feeds_itself).count()) as u32,
        stubs: step.layout.routes.iter().filter(|route| route.path == Path::Stubs).count() as u32,
        gaps: outline.answer.gaps.iter().map(ToString::to_string).collect(),
        is_passing: outline.answer.gaps.iter().any(Gap::is_passing),
    };
    scene.index();
    scene.parts = parts(&scene, step, &places);
    scene
}

/// The overflow card takes over the count from its hub's handle.
fn add_overflow(scene: &mut Scene, overflow: &Overflow, hub: usize) {
    let direction = overflow.direction;
    scene.cards[hub].unshown[direction] = 0;
    let id = format!("more:{}:{}", direction.as_str(), scene.id(hub as u32));
    let label = format!("{} more {}", count(overflow.count), direction.as_str());
    let (note, tone) = match overflow.failing {
        0 => ("Click to show more".to_owned(), Ink::Grey),
        failing => (format!("{} failing inside", count(failing)), Ink::Red),
    };
    let (shape, is_tinted) = (Shape::Overflow { hub: hub as u32, direction }, overflow.failing > 0);
    let card = Card { shape, width: CARD_WIDTH, tone, is_tinted, mark: Icon::More, ..Card::default() };
    scene.push(card, [&id, &label, &label, &note]);
}

fn add_edges(scene: &mut Scene, step: &Step, is_trigger: impl Fn(usize) -> bool) {
    let Scene { cards, segments, edges, .. } = scene;
    let at_card = |cards: &[Card], card: u32, returns: bool| {
        (Port::Card, cards[card as usize].y + if returns { RETURN_OFFSET } else { 0 }, card)
    };
    let mut add = |column: i32, ends: [(Port, i32, u32); 2], returns: bool, is_trigger: bool| {
        let (ports, ys, cards) = (ends.map(|end| end.0), ends.map(|end| end.1), ends.map(|end| end.2));
        segments.push(Segment { column, ports, ys, cards, returns, is_trigger });
        segments.len() as u32 - 1
    };

    // A lane's segments are numbered from its owner outward, so an edge uses the first so many of them.
    let mut trunks = Vec::new();
    for lane in &step.layout.lanes {
        let (mut inner, mut first) = (at_card(cards, lane.owner, lane.returns), None);
        for outward in 0..lane.ys.len() {
            let at = if lane.end == End::Left { outward } else { lane.ys.len() - 1 - outward };
            let (column, slot) = (lane.first_column + at as i32, (Port::Lane, lane.ys[at], lane.owner));
            let (column, ends) =
                if lane.end == End::Left { (column - 1, [inner, slot]) } else { (column, [slot, inner]) };
            first = first.or(Some(add(column, ends, lane.returns, false)));
            inner = (Port::Fork, slot.1, slot.2);
        }
        trunks.extend(first);
    }

    for (arrow, (&(from, to), &Route { returns, path })) in step.arrows.iter().zip(&step.layout.routes).enumerate() {
        let (left, right) = if returns { (to, from) } else { (from, to) };
        let [first, last] = [left, right].map(|card| cards[card as usize].column);
        let [start, end] = [left, right].map(|card| at_card(cards, card, returns));
        let mut add = |column, ends| add(column, ends, returns, is_trigger(arrow));
        let (own, trunk) = match path {
            Path::Loop => {
                cards[from as usize].feeds_itself = true;
                continue;
            }
            Path::Direct => (add(first, [start, end]), 0..0),
            Path::Stubs => {
                let other = add(last - 1, [(Port::Loose, end.1, right), end]);
                (add(first, [start, (Port::Loose, start.1, left)]), other..other + 1)
            }
            Path::Lane(at) => {
                let (lane, trunk) = (&step.layout.lanes[at as usize], trunks[at as usize]);
                let slot = |column: i32| (Port::Fork, lane.ys[(column - lane.first_column) as usize], lane.owner);
                let own = if lane.end == End::Left {
                    add(last - 1, [slot(last - 1), end])
                } else {
                    add(first, [start, slot(first + 1)])
                };
                (own, trunk..trunk + (last - first - 1) as u32)
            }
        };
        edges.push(Edge { ends: Sides { upstream: from, downstream: to }, own, trunk });
    }
    edges.sort_by_key(|edge| edge.ends[Direction::Upstream]);
}

/// Outlines for the larger connected parts, when there are several, each titled by its commonest parent.
fn parts(scene: &Scene, step: &Step, places: &[&str]) -> Vec<Part> {
    let mut cards: Vec<u32> = (0..places.len() as u32).collect();
    let part_of = |card: &u32| step.layout.places[*card as usize].part;
    cards.sort_by_key(part_of);
    let parts = cards.chunk_by(|a, b| part_of(a) == part_of(b));
    let outlined = parts.filter(|members| (OUTLINED_PART..places.len()).contains(&members.len())).map(|members| {
        let mut parents = BTreeMap::<&str, usize>::new();
        members.iter().for_each(|&card| *parents.entry(places[card as usize]).or_default() += 1);
        let title = match parents.into_iter().max_by_key(|&(_, members)| members) {
            Some((parent, most)) if !parent.is_empty() && most * 2 > members.len() => {
                format!("{parent} · {}", count(members.len() as u32))
            }
            _ => format!("{} connected assets", count(members.len() as u32)),
        };
        let bounds = members.iter().map(|&card| scene.cards[card as usize].rect()).reduce(|a, b| a.union(b));
        let bounds = bounds.unwrap_or_default();
        Part { title, is_topmost: bounds.min[1] < scene.bounds.min[1] + TOP_ROW, bounds }
    });
    outlined.collect()
}
