//! Edges in memory: all of an estate's, or those that another store fetched for one read.

use foldhash::{HashMap, HashSet};
use model::{AssetId, Direction, Edge, EdgeKind, Sides, Time, Validity};

use crate::fold::Link;

/// An asset's position in one [`Links`].
pub(crate) type Slot = u32;

#[derive(Clone, Default)]
pub struct Links {
    slots: HashMap<AssetId, Slot>,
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
    children: Vec<(Slot, bool)>,
    /// Neighbours that are in neither list.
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
        for asset in &fetched {
            let slot = links.intern(&asset.id);
            links.assets[slot as usize].unlisted = asset.degree;
        }
        for (child, asset) in (0..).zip(fetched) {
            let parents = asset.parents.into_iter().map(|(slot, kind, via)| {
                let via = via.map(|via| links.intern(&via));
                Parent { slot, live: true, kind, via, valid: Validity::always() }
            });
            let parents = parents.collect();
            links.replace_parents(child, parents, |_| ());
        }
        // A store without snapshots can count before a write and list after it.
        for Ends { parents, children, unlisted, .. } in &mut links.assets {
            unlisted.upstream = unlisted.upstream.saturating_sub(parents.len() as u32);
            unlisted.downstream = unlisted.downstream.saturating_sub(children.len() as u32);
        }
        links
    }

    /// Says that an asset's edges are on their way to the store, which may not have the asset at all yet.
    pub fn mark_pending(&mut self, id: &AssetId) {
        let slot = self.intern(id);
        self.pending.insert(slot);
    }

    pub fn contains(&self, id: &AssetId) -> bool {
        self.slots.contains_key(id)
    }

    pub(crate) fn reserve(&mut self, assets: usize) {
        self.slots.reserve(assets);
        self.assets.reserve(assets);
    }

    /// Replaces all edges into an asset. `changed` hears of both ends of each edge that is not as it was.
    pub(crate) fn set_parents(&mut self, child: Slot, links: Vec<Link>, changed: impl FnMut(Slot)) {
        let parents = links.into_iter().map(|Link { from, kind, via, valid }| {
            let (slot, via) = (self.intern(&from), via.map(|via| self.intern(&via)));
            Parent { slot, live: valid.holds(None), kind, via, valid }
        });
        let parents = parents.collect();
        self.replace_parents(child, parents, changed);
    }

    pub(crate) fn set_unlisted(&mut self, slot: Slot, unlisted: Sides<u32>) {
        self.assets[slot as usize].unlisted = unlisted;
    }

    fn replace_parents(&mut self, child: Slot, mut parents: Box<[Parent]>, mut changed: impl FnMut(Slot)) {
        parents.sort_unstable_by_key(|parent| parent.slot);
        let before = std::mem::take(&mut self.assets[child as usize].parents);
        let place = |among: &[Parent], one: &Parent| among.binary_search_by_key(&one.slot, |other| other.slot);
        for gone in before.iter().filter(|old| place(&parents, old).is_err()) {
            self.assets[gone.slot as usize].children.retain(|other| other.0 != child);
            [gone.slot, child].into_iter().for_each(&mut changed);
        }
        for parent in parents.iter().filter(|new| !place(&before, new).is_ok_and(|at| before[at] == **new)) {
            let children = &mut self.assets[parent.slot as usize].children;
            match children.binary_search_by_key(&child, |other| other.0) {
                Ok(at) => children[at].1 = parent.live,
                Err(at) => children.insert(at, (child, parent.live)),
            }
            [parent.slot, child].into_iter().for_each(&mut changed);
        }
        self.assets[child as usize].parents = parents;
    }

    pub(crate) fn is_pending(&self, slot: Slot) -> bool {
        self.pending.contains(&slot)
    }

    pub(crate) fn unlisted(&self, slot: Slot) -> Sides<u32> {
        self.assets[slot as usize].unlisted
    }

    /// All of an asset's neighbours, listed or not.
    pub(crate) fn degree(&self, slot: Slot, at: Option<Time>) -> Sides<u32> {
        Sides::from_fn(|side| self.neighbours(slot, side, at).count() as u32 + self.unlisted(slot)[side])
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

    pub(crate) fn intern(&mut self, id: &AssetId) -> Slot {
        self.slot(id.as_str()).unwrap_or_else(|| {
            let (slot, unlisted) = (self.assets.len() as Slot, Sides::default());
            self.slots.insert(id.clone(), slot);
            self.assets.push(Ends { id: id.clone(), parents: Box::default(), children: Vec::new(), unlisted });
            slot
        })
    }
}
