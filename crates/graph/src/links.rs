//! Edges in memory, and the one walk over them. Promise: a walk costs what it reaches, and where it is cut does not
//! depend on the order in which edges were added.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use model::{AssetId, Direction, Edge, EdgeKind, Time, Validity};

use crate::fold::Link;

/// One walk: at most `hops` steps one way from the seeds, and at most `cap` assets besides them.
#[derive(Clone, Debug)]
pub struct Reach {
    pub seeds: Vec<AssetId>,
    pub direction: Direction,
    pub hops: u32,
    pub cap: usize,
}

/// An asset's position in one [`Links`].
pub(crate) type Slot = u32;

/// Assets with their hops from the nearest seed.
pub(crate) type Reached = HashMap<Slot, u32>;

#[derive(Default)]
pub struct Links {
    slots: HashMap<AssetId, Slot>,
    assets: Vec<Ends>,
}

struct Ends {
    id: AssetId,
    /// Sorted by slot.
    parents: Box<[Parent]>,
    /// Sorted by slot, each with whether the edge is live. The rest of the edge is in the child's `parents`.
    children: Vec<(Slot, bool)>,
}

struct Parent {
    slot: Slot,
    live: bool,
    kind: EdgeKind,
    via: Option<Slot>,
    valid: Validity,
}

impl Parent {
    fn holds(&self, at: Option<Time>) -> bool {
        if at.is_none() { self.live } else { self.valid.holds(at) }
    }
}

impl Links {
    /// Replaces all edges into an asset, adding the assets that are new.
    pub fn set_parents(&mut self, id: &AssetId, links: Vec<Link>) {
        let child = self.intern(id);
        let parents = links.into_iter().map(|Link { from, kind, via, valid }| {
            let (slot, via) = (self.intern(&from), via.map(|via| self.intern(&via)));
            Parent { slot, live: valid.holds(None), kind, via, valid }
        });
        let mut parents: Box<[Parent]> = parents.collect();
        parents.sort_unstable_by_key(|parent| parent.slot);
        for old in std::mem::take(&mut self.assets[child as usize].parents) {
            if parents.binary_search_by_key(&old.slot, |parent| parent.slot).is_err() {
                self.assets[old.slot as usize].children.retain(|other| other.0 != child);
            }
        }
        for parent in &parents {
            let children = &mut self.assets[parent.slot as usize].children;
            match children.binary_search_by_key(&child, |other| other.0) {
                Ok(at) => children[at].1 = parent.live,
                Err(at) => children.insert(at, (child, parent.live)),
            }
        }
        self.assets[child as usize].parents = parents;
    }

    pub(crate) fn slot(&self, id: &str) -> Option<Slot> {
        self.slots.get(id).copied()
    }

    pub(crate) fn id(&self, slot: Slot) -> &AssetId {
        &self.assets[slot as usize].id
    }

    pub(crate) fn neighbours(&self, slot: Slot, direction: Direction, at: Option<Time>) -> impl Iterator<Item = Slot> {
        let ends = &self.assets[slot as usize];
        let (parents, children) = match direction {
            Direction::Upstream => (&ends.parents[..], &[][..]),
            Direction::Downstream => (&[][..], &ends.children[..]),
        };
        let fed_then = move |child: Slot| {
            let parents = &self.assets[child as usize].parents;
            parents.binary_search_by_key(&slot, |parent| parent.slot).is_ok_and(|found| parents[found].holds(at))
        };
        let children = children.iter().filter(move |&&(child, live)| if at.is_none() { live } else { fed_then(child) });
        let parents = parents.iter().filter(move |parent| parent.holds(at));
        parents.map(|parent| parent.slot).chain(children.map(|child| child.0))
    }

    /// The edges into an asset from those that `keep` picks, each with what `keep` gave.
    pub(crate) fn edges_into<T>(
        &self,
        slot: Slot,
        at: Option<Time>,
        keep: impl Fn(Slot) -> Option<T>,
    ) -> impl Iterator<Item = (T, Edge)> {
        self.assets[slot as usize].parents.iter().filter(move |parent| parent.holds(at)).filter_map(move |parent| {
            let kept = keep(parent.slot)?;
            let (from, to) = (self.id(parent.slot).clone(), self.id(slot).clone());
            Some((kept, Edge { from, to, kind: parent.kind, via: parent.via.map(|via| self.id(via).clone()) }))
        })
    }

    /// Breadth first. Also says whether the cap cut it; then only the last level is partial, and keeps its first ids.
    pub(crate) fn walk(&self, reach: &Reach, at: Option<Time>) -> (Reached, bool) {
        let mut level: Vec<Slot> = reach.seeds.iter().filter_map(|seed| self.slot(seed.as_str())).collect();
        let mut reached: Reached = level.iter().map(|&seed| (seed, 0)).collect();
        let (mut room, mut next) = (reach.cap, Vec::new());
        for hops in 1..=reach.hops {
            for slot in level.drain(..).flat_map(|slot| self.neighbours(slot, reach.direction, at)) {
                if let Entry::Vacant(entry) = reached.entry(slot) {
                    entry.insert(hops);
                    next.push(slot);
                }
            }
            if next.is_empty() {
                break;
            }
            if next.len() > room {
                next.select_nth_unstable_by_key(room, |&slot| self.id(slot));
                next[room..].iter().for_each(|slot| _ = reached.remove(slot));
                return (reached, true);
            }
            room -= next.len();
            std::mem::swap(&mut level, &mut next);
        }
        (reached, false)
    }

    pub(crate) fn intern(&mut self, id: &AssetId) -> Slot {
        self.slot(id.as_str()).unwrap_or_else(|| {
            let slot = self.assets.len() as Slot;
            self.slots.insert(id.clone(), slot);
            self.assets.push(Ends { id: id.clone(), parents: Box::default(), children: Vec::new() });
            slot
        })
    }
}
