//! The one walk. Promise: it costs what it reaches, and in whole links where it is cut does not depend on the order in
//! which edges were added.

use std::{borrow::Cow, collections::hash_map::Entry};

use foldhash::{HashMap, HashSet};
use model::{AssetId, Direction, Moment};

use crate::{Links, StoreError, Topology, links::Slot};

/// At most `hops` steps one way from the seeds, and at most `cap` assets besides them.
#[derive(Clone, Debug)]
pub struct Reach {
    pub seeds: Vec<AssetId>,
    pub direction: Direction,
    pub hops: u32,
    pub cap: usize,
}

/// Assets with their hops from the nearest seed.
pub(crate) type Reached = HashMap<Slot, u32>;

pub(crate) struct Walk {
    pub reached: Reached,
    /// Then only its last level is partial.
    pub was_cut: bool,
    /// The first level that leads to neighbours which the links lack, and the assets in it that do.
    pub frontier: Option<(u32, Vec<Slot>)>,
}

/// One walk for each reach. The store is asked once, unless it stopped short. It can on a past moment or for a
/// restricted reader, where it walks more edges than it should and may fill its caps with the wrong ones.
pub(crate) async fn walk_all<'t>(
    topology: &'t impl Topology,
    reaches: &[Reach],
    moment: &Moment,
) -> Result<(Cow<'t, Links>, Vec<Walk>), StoreError> {
    let (mut links, mut stopped_at) = (topology.around(reaches, moment.at).await?, vec![None; reaches.len()]);
    loop {
        let walks: Vec<Walk> = reaches.iter().map(|reach| walk(&links, reach, moment)).collect();
        let level = |walk: &Walk| walk.frontier.as_ref().map(|frontier| frontier.0);
        // A frontier that stands still is being written to, and is reported as pending.
        if walks.iter().zip(&stopped_at).all(|(walk, before)| level(walk) <= *before) {
            return Ok((links, walks));
        }
        stopped_at.iter_mut().zip(&walks).for_each(|(before, walk)| *before = level(walk).max(*before));
        let mut sequel = sequel(&links, reaches, &walks);
        // A walk goes on from an asset only when all its neighbours are listed, the restricted ones too.
        for (reach, walk) in reaches.iter().zip(&walks).filter(|_| !moment.clearance.is_full()) {
            let passed = walk.reached.iter().filter(|(_, hops)| **hops < reach.hops);
            let seeds = passed.map(|(&slot, _)| links.id(slot).clone()).collect();
            sequel.push(Reach { seeds, hops: 1, cap: usize::MAX, ..*reach });
        }
        links = topology.around(&sequel, moment.at).await?;
    }
}

/// Names all that is known again, so that one reply holds the edges between the old and the new.
fn sequel(links: &Links, reaches: &[Reach], walks: &[Walk]) -> Vec<Reach> {
    let known: HashSet<Slot> = walks.iter().flat_map(|walk| walk.reached.keys().copied()).collect();
    let seeds = known.into_iter().map(|slot| links.id(slot).clone()).collect();
    let onward = reaches.iter().zip(walks).filter_map(|(reach, walk)| {
        let (level, frontier) = walk.frontier.as_ref()?;
        let seeds = frontier.iter().map(|&slot| links.id(slot).clone()).collect();
        Some(Reach { seeds, hops: reach.hops - level, cap: reach.cap.saturating_add(reach.seeds.len()), ..*reach })
    });
    onward.chain([Reach { seeds, direction: Direction::Upstream, hops: 0, cap: 0 }]).collect()
}

/// Breadth first, and never into what the reader may not see. A level that is cut keeps its first ids.
pub(crate) fn walk(links: &Links, reach: &Reach, moment: &Moment) -> Walk {
    let is_open = |slot: &Slot| moment.clearance.is_full() || moment.clearance.admits(links.id(*slot));
    let mut level: Vec<Slot> = reach.seeds.iter().filter_map(|seed| links.slot(seed.as_str())).collect();
    let mut walk = Walk { reached: level.iter().map(|&seed| (seed, 0)).collect(), was_cut: false, frontier: None };
    let (mut room, mut next) = (reach.cap, Vec::new());
    for hops in 1..=reach.hops {
        // This pass also brings the level into the cache, many misses at a time.
        let widest: usize = level.iter().map(|&slot| links.degree(slot, None)[reach.direction] as usize).sum();
        walk.reached.reserve(widest);
        for slot in level.iter().flat_map(|&slot| links.neighbours(slot, reach.direction, moment.at)).filter(is_open) {
            if let Entry::Vacant(entry) = walk.reached.entry(slot) {
                entry.insert(hops);
                next.push(slot);
            }
        }
        if next.len() > room {
            let mut by_id: Vec<_> = next.iter().map(|&slot| (links.id(slot).as_str(), slot)).collect();
            by_id.select_nth_unstable(room);
            let nearer = walk.reached.into_iter().filter(|&(_, own)| own < hops);
            walk.reached = by_id[..room].iter().map(|&(_, slot)| (slot, hops)).chain(nearer).collect();
            walk.was_cut = true;
            break;
        }
        level.retain(|&slot| links.unlisted(slot)[reach.direction] > 0);
        if walk.frontier.is_none() && !level.is_empty() {
            walk.frontier = Some((hops - 1, level.clone()));
        }
        if next.is_empty() {
            break;
        }
        room -= next.len();
        level.clear();
        std::mem::swap(&mut level, &mut next);
    }
    walk
}
