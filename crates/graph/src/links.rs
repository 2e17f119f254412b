//! Edges in memory: all of an estate's, or those that another store fetched for one read.

use std::hash::BuildHasher;

use foldhash::{HashSet, fast::RandomState};
use hashbrown::HashTable;
use model::{AssetId, Direction, Edge, EdgeKind, Sides, Time, Validity};
use smallvec::SmallVec;

use crate::fold::Link;

/// An asset's position in one [`Links`].
pub(crate) type Slot = u32;

#[derive(Clone, Default)]
pub struct Links {
    /// By the hash of the id. At a million assets a look-up costs its cache misses, so the table holds no keys.
    slots: HashTable<Slot>,
    hasher: RandomState,
    assets: Vec<Ends>,
    /// Those whose edges may be out of date.
    pending: HashSet<Slot>,
}

/// An asset as another store has it, at the moment asked about.
pub struct Fetched {
    pub id: AssetId,
    /// Those that were fetched too, each by its position and once, with the edge's kind and job.
    pub parents: Vec<(u32, EdgeKind, Option<AssetId>)>,
    /// All its neighbours, fetched or not.
    pub degree: Sides<u32>,
}

#[derive(Clone)]
struct Ends {
    id: AssetId,
    /// Sorted by slot.
    parents: Box<[Parent]>,
    /// Sorted by slot, each with whether the edge is live. The rest of the edge is in the child's `parents`.
    children: SmallVec<[(Slot, bool); 2]>,
    /// Its live neighbours, and how many of those are in neither list.
    degree: Sides<u32>,
    unlisted: Sides<u32>,
}

#[derive(Clone, PartialEq)]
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
    /// No two of the assets may have one id.
    pub fn from_fetched(fetched: Vec<Fetched>) -> Self {
        let mut links = Self::default();
        links.reserve(fetched.len());
        let degrees: Vec<_> = fetched.iter().map(|asset| (links.intern(&asset.id), asset.degree)).collect();
        for (child, asset) in (0..).zip(fetched) {
            let parents = asset.parents.into_iter().map(|(slot, kind, via)| {
                let via = via.map(|via| links.intern(&via));
                Parent { slot, live: true, kind, via, valid: Validity::always() }
            });
            let parents = parents.collect();
            links.replace_parents(child, parents, |_| ());
        }
        degrees.into_iter().for_each(|(slot, degree)| links.set_degree(slot, degree));
        links
    }

    /// Says that an asset's edges are on their way to the store, which may not have the asset at all yet.
    pub fn mark_pending(&mut self, id: &AssetId) {
        let slot = self.intern(id);
        self.pending.insert(slot);
    }

    pub fn contains(&self, id: &AssetId) -> bool {
        self.slot(id.as_str()).is_some()
    }

    pub(crate) fn reserve(&mut self, assets: usize) {
        self.slots.reserve(assets, |&slot| self.hasher.hash_one(self.assets[slot as usize].id.as_str()));
        self.assets.reserve(assets);
    }

    /// Replaces all edges into an asset. If any differs, `changed` hears of the asset and its parents, old and new.
    pub(crate) fn set_parents(&mut self, child: Slot, links: Vec<Link>, changed: impl FnMut(Slot)) {
        let parents = links.into_iter().map(|Link { from, kind, via, valid }| {
            let (slot, via) = (self.intern(&from), via.map(|via| self.intern(&via)));
            Parent { slot, live: valid.holds(None), kind, via, valid }
        });
        let parents = parents.collect();
        self.replace_parents(child, parents, changed);
    }

    /// Once for each asset, when its edges are all listed. A store without snapshots may have counted fewer.
    pub(crate) fn set_degree(&mut self, slot: Slot, all: Sides<u32>) {
        let ends = &mut self.assets[slot as usize];
        ends.unlisted = Sides::from_fn(|side| all[side].saturating_sub(ends.degree[side]));
        ends.degree = Sides::from_fn(|side| all[side].max(ends.degree[side]));
    }

    fn replace_parents(&mut self, child: Slot, mut parents: Box<[Parent]>, changed: impl FnMut(Slot)) {
        parents.sort_unstable_by_key(|parent| parent.slot);
        if parents == self.assets[child as usize].parents {
            return;
        }
        let before = std::mem::take(&mut self.assets[child as usize].parents);
        before.iter().chain(&parents).map(|parent| parent.slot).chain([child]).for_each(changed);
        for gone in before.iter().filter(|old| parents.binary_search_by_key(&old.slot, |new| new.slot).is_err()) {
            let ends = &mut self.assets[gone.slot as usize];
            ends.children.retain(|other| other.0 != child);
            ends.degree.downstream -= u32::from(gone.live);
        }
        for parent in &parents {
            let Ends { children, degree, .. } = &mut self.assets[parent.slot as usize];
            degree.downstream += u32::from(parent.live);
            match children.binary_search_by_key(&child, |other| other.0) {
                Ok(at) => degree.downstream -= u32::from(std::mem::replace(&mut children[at].1, parent.live)),
                Err(at) => children.insert(at, (child, parent.live)),
            }
        }
        let ends = &mut self.assets[child as usize];
        ends.degree.upstream = parents.iter().filter(|parent| parent.live).count() as u32;
        ends.parents = parents;
    }

    pub(crate) fn is_pending(&self, slot: Slot) -> bool {
        self.pending.contains(&slot)
    }

    pub(crate) fn unlisted(&self, slot: Slot) -> Sides<u32> {
        self.assets[slot as usize].unlisted
    }

    /// All of an asset's neighbours, listed or not.
    pub(crate) fn degree(&self, slot: Slot, at: Option<Time>) -> Sides<u32> {
        let then = |side| self.neighbours(slot, side, at).count() as u32 + self.unlisted(slot)[side];
        if at.is_none() { self.assets[slot as usize].degree } else { Sides::from_fn(then) }
    }

    pub(crate) fn slot(&self, id: &str) -> Option<Slot> {
        self.slots.find(self.hasher.hash_one(id), |&slot| self.id(slot).as_str() == id).copied()
    }

    /// Each look-up is three cache misses in a row. Taken in passes, many of them wait at once.
    pub(crate) fn slots<'i>(&self, ids: impl Iterator<Item = &'i AssetId>) -> Vec<Option<Slot>> {
        let hashed: Vec<_> = ids.map(|id| (id.as_str(), self.hasher.hash_one(id.as_str()))).collect();
        let likely: Vec<_> = hashed.iter().map(|&(_, hash)| self.slots.iter_hash(hash).next().copied()).collect();
        let named: Vec<_> = likely.into_iter().map(|slot| slot.map(|slot| (slot, self.id(slot).as_str()))).collect();
        let confirm = |((id, _), named): ((&str, u64), Option<(Slot, &str)>)| {
            named.and_then(|(slot, its_id)| if its_id == id { Some(slot) } else { self.slot(id) })
        };
        hashed.into_iter().zip(named).map(confirm).collect()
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

    /// Each asset that ever fed this one, and when.
    pub(crate) fn all_parents(&self, slot: Slot) -> impl Iterator<Item = (&AssetId, &Validity)> {
        let mut parents: Vec<_> =
            self.assets[slot as usize].parents.iter().map(|it| (self.id(it.slot), &it.valid)).collect();
        parents.sort_unstable_by_key(|parent| parent.0);
        parents.into_iter()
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
            let via = parent.via.map(|via| self.id(via).clone());
            Some((kept, Edge { from, to, kind: parent.kind, via, through: 0 }))
        })
    }

    pub(crate) fn intern(&mut self, id: &AssetId) -> Slot {
        let Self { slots, hasher, assets, .. } = self;
        let id_of = |&slot: &Slot| assets[slot as usize].id.as_str();
        let entry =
            slots.entry(hasher.hash_one(id.as_str()), |it| id_of(it) == id.as_str(), |it| hasher.hash_one(id_of(it)));
        let added = || {
            let (degree, unlisted) = Default::default();
            assets.push(Ends { id: id.clone(), parents: Box::default(), children: SmallVec::new(), degree, unlisted });
            assets.len() as Slot - 1
        };
        *entry.or_insert_with(added).get()
    }
}
