//! Lights the whole path through a card: all that feeds it, and all that it feeds.

use model::Direction;

use crate::{Scene, scene::Edge};

/// One byte of flags for each card and segment. The flags are mirrored in `common.wgsl`.
#[derive(Default)]
pub struct Emphasis {
    pub cards: Vec<u8>,
    pub segments: Vec<u8>,
    /// Whether what is not lit should recede. Hovering alone dims nothing, or the picture would flicker under the mouse.
    pub dims_the_rest: bool,
}

impl Emphasis {
    pub const LIT: u8 = 1;
    pub const HOVERED: u8 = 2;
    pub const SELECTED: u8 = 4;

    /// Linear in the scene, however many edges share a lane.
    pub fn new(scene: &Scene, hovered: Option<u32>, selected: Option<u32>) -> Self {
        let (cards, segments) = (vec![0; scene.cards.len()], vec![0; scene.segments.len()]);
        let mut emphasis = Self { cards, segments, dims_the_rest: selected.is_some() };
        // With a selection, its path alone stays lit.
        if let Some(card) = selected.or(hovered) {
            Direction::BOTH.into_iter().for_each(|direction| emphasis.light(scene, card, direction));
        }
        hovered.iter().for_each(|&card| emphasis.cards[card as usize] |= Self::HOVERED);
        selected.iter().for_each(|&card| emphasis.cards[card as usize] |= Self::SELECTED);
        emphasis
    }

    fn light(&mut self, scene: &Scene, start: u32, direction: Direction) {
        let (mut seen, mut pending) = (vec![false; scene.cards.len()], vec![start]);
        seen[start as usize] = true;
        while let Some(card) = pending.pop() {
            self.cards[card as usize] = Self::LIT;
            for edge in scene.edges_from(card, direction) {
                self.segments[edge.own as usize] = Self::LIT;
                // From the far end in: past a lit segment, the rest is lit too.
                let trunk = self.segments[edge.trunk.start as usize..edge.trunk.end as usize].iter_mut().rev();
                trunk.take_while(|flags| **flags == 0).for_each(|flags| *flags = Self::LIT);
                if !std::mem::replace(&mut seen[edge.ends[direction] as usize], true) {
                    pending.push(edge.ends[direction]);
                }
            }
        }
    }
}

impl Scene {
    fn edges_from(&self, card: u32, direction: Direction) -> impl Iterator<Item = &Edge> {
        let is_upstream = direction == Direction::Upstream;
        let edge = move |at: usize| &self.edges[if is_upstream { self.edges_by_target[at] as usize } else { at }];
        let first = match direction {
            Direction::Upstream => {
                self.edges_by_target.partition_point(|&it| self.edges[it as usize].ends.downstream < card)
            }
            Direction::Downstream => self.edges.partition_point(|edge| edge.ends.upstream < card),
        };
        (first..self.edges.len()).map(edge).take_while(move |edge| edge.ends[direction.opposite()] == card)
    }
}
