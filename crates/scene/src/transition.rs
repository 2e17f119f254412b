//! How one scene moves into the next.

use foldhash::HashMap;
use glam::DVec2;

use crate::{Scene, outline::key_of};

impl Scene {
    /// Says where each card comes from, if the card or group `anchor` is to stay where it is on the screen. New cards
    /// come out of it. Gives how far the world has moved under it, or nothing if it is not in both.
    pub fn follow(&mut self, before: &Self, anchor: Option<&str>) -> Option<DVec2> {
        let old: HashMap<u64, u32> =
            (0..before.cards.len() as u32).map(|card| (key_of(before.id(card)), card)).collect();
        let old_centre = |id: &str| old.get(&key_of(id)).map(|&card| before.cards[card as usize].centre());
        let (shift, source) = match anchor {
            // A group opens and closes in a world that holds still.
            Some(id) if self.find_group(id).is_some() => (DVec2::ZERO, old_centre(id)),
            Some(id) => {
                let centre = self.cards[self.find(id)? as usize].centre();
                (centre - old_centre(id)?, Some(centre))
            }
            None => (DVec2::ZERO, None),
        };
        for at in 0..self.cards.len() {
            let (from, centre) = (old_centre(self.id(at as u32)).map(|old| old + shift), self.cards[at].centre());
            self.cards[at].travel = (from.or(source).unwrap_or(centre) - centre).as_ivec2().into();
            self.cards[at].is_new = from.is_none();
        }
        let old: HashMap<u64, u32> = before.groups.iter().map(|group| key_of(&group.id)).zip(0..).collect();
        for group in &mut self.groups {
            let old = old.get(&key_of(&group.id)).map(|&at| before.groups[at as usize].bounds);
            group.is_new = old
                .is_none_or(|old| (old.centre() + shift, old.size()) != (group.bounds.centre(), group.bounds.size()));
        }
        Some(shift)
    }
}
