//! Lights the whole path through a card: all that feeds it, and all that it feeds.
//!
//! It follows assets and not cards, so a closed group passes the light on only where its members do.

use layout::Adjacency;
use model::{Direction, Sides};

use crate::{Scene, Segment};

/// One byte of flags for each card, segment and bundle. The flags are mirrored in `common.wgsl`.
#[derive(Default)]
pub struct Emphasis {
    pub cards: Vec<u8>,
    pub segments: Vec<u8>,
    pub bundles: Vec<u8>,
    /// Whether what is not lit should recede. Hovering alone dims nothing, or the picture would flicker under the mouse.
    pub dims_the_rest: bool,
}

impl Emphasis {
    pub const LIT: u8 = 1;
    pub const HOVERED: u8 = 2;
    pub const SELECTED: u8 = 4;

    /// Linear in the scene, however many edges share a lane.
    pub fn new(scene: &Scene, hovered: Option<u32>, selected: Option<u32>) -> Self {
        let [cards, segments, bundles] =
            [scene.cards.len(), scene.segments.len(), scene.bundles.len()].map(|count| vec![0; count]);
        let mut emphasis = Self { cards, segments, bundles, dims_the_rest: selected.is_some() };
        // With a selection, its path alone stays lit.
        if let Some(card) = selected.or(hovered) {
            Direction::BOTH.into_iter().for_each(|direction| emphasis.follow(scene, card, direction));
        }
        hovered.iter().for_each(|&card| emphasis.cards[card as usize] |= Self::HOVERED);
        selected.iter().for_each(|&card| emphasis.cards[card as usize] |= Self::SELECTED);
        emphasis
    }

    /// Lights the edges that run along a segment, and their cards.
    pub fn of_segment(scene: &Scene, segment: u32) -> Self {
        let mut emphasis = Self { dims_the_rest: true, ..Self::new(scene, None, None) };
        for (ends, last) in scene.edges_along(segment) {
            light(&scene.segments, last, &mut emphasis.segments);
            Direction::BOTH.into_iter().for_each(|side| emphasis.cards[ends[side] as usize] = Self::LIT);
        }
        emphasis
    }

    fn follow(&mut self, scene: &Scene, start: u32, direction: Direction) {
        let incident = scene.incident.get_or_init(|| {
            let starts = |side: Direction| scene.edges.iter().map(move |edge| edge.ends[side.opposite()]);
            Sides::from_fn(|side| Adjacency::new(scene.card_of.len(), starts(side).zip(0..)))
        });
        let mut seen: Vec<bool> = scene.card_of.iter().map(|&card| card == start).collect();
        let mut pending: Vec<u32> = (0..seen.len() as u32).filter(|&node| seen[node as usize]).collect();
        while let Some(node) = pending.pop() {
            self.cards[scene.card_of[node as usize] as usize] = Self::LIT;
            for edge in incident[direction][node].iter().map(|&edge| &scene.edges[edge as usize]) {
                light(&scene.segments, edge.drawn_as[0], &mut self.segments);
                self.bundles.get_mut(edge.drawn_as[1] as usize).into_iter().for_each(|flags| *flags = Self::LIT);
                if !std::mem::replace(&mut seen[edge.ends[direction] as usize], true) {
                    pending.push(edge.ends[direction]);
                }
            }
        }
    }
}

/// Lights a segment, its lane back to the owner, and the trunks on the way. Past a lit one, the rest is lit too.
pub(crate) fn light(segments: &[Segment], mut at: u32, flags: &mut [u8]) {
    let mut turn_on =
        |at: u32| flags.get_mut(at as usize).is_some_and(|flags| std::mem::replace(flags, Emphasis::LIT) == 0);
    while turn_on(at) {
        let mut trunk;
        [at, trunk] = segments[at as usize].continues;
        while turn_on(trunk) {
            trunk = segments[trunk as usize].continues[0];
        }
    }
}
