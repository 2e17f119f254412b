//! Moving from card to card by keyboard, and what a screen reader is told on the way.

use layout::Sorter;
use model::Direction;

use crate::{Barrier, Scene, Shape, label::count};

impl Scene {
    /// The cards that an edge joins to this one on one side, from top to bottom. Linear in the scene.
    pub fn neighbours(&self, card: u32, side: Direction) -> Vec<u32> {
        let ends =
            self.lines().map(|(ends, _)| ends).filter(|ends| ends[side.opposite()] == card && ends[side] != card);
        let mut neighbours: Vec<u32> = ends.map(|ends| ends[side]).collect();
        Sorter::default().sort(&mut neighbours, |it| i64::from(self.cards[it as usize].y) << 24 | i64::from(it));
        neighbours.dedup();
        neighbours
    }

    /// The next card below in its column, or above for -1.
    pub fn next_in_column(&self, card: u32, step: isize) -> Option<u32> {
        let at = self.cards_by_place.iter().position(|&it| it == card)?;
        let next = *self.cards_by_place.get(at.checked_add_signed(step)?)?;
        (self.cards[next as usize].column == self.cards[card as usize].column).then_some(next)
    }

    pub fn nearest_card(&self, point: glam::DVec2) -> Option<u32> {
        (0..self.cards.len() as u32).min_by_key(|&card| self.cards[card as usize].rect().distance(point) as u64)
    }

    pub fn spoken(&self, at: u32) -> String {
        let card = &self.cards[at as usize];
        let mut words = self.name(at).to_owned();
        let mut say = |more: &[&str]| words.extend([", "].iter().chain(more).copied());
        match card.shape {
            Shape::Pill => say(&["job"]),
            Shape::Group(_) => say(&["closed group, ", self.place(at)]),
            Shape::Overflow(_) => say(&[self.place(at)]),
            Shape::Asset => {}
        }
        card.status.iter().for_each(|status| say(&[status.as_str()]));
        for side in Direction::BOTH {
            say(&[&count(self.neighbours(at, side).len() as u32), " ", side.as_str()]);
            match (card.is_uncertain, card.unshown[side]) {
                (true, _) => say(&["the rest not known"]),
                (_, 0) => {}
                (_, more) => say(&[&count(more), " more not shown"]),
            }
            card.barriers[side].iter().for_each(|&barrier| say(&["some ", Barrier::word(barrier)]));
        }
        words
    }
}
