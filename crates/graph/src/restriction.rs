//! Says where an answer meets what its reader may not see. The walk and the Catalog have already left that out.

use foldhash::HashSet;
use model::{Answer, Direction, Gap, Lack, Moment};

use crate::{Reach, Topology, read::note};

/// Moves restricted neighbours out of each asset's `hidden`, which an expansion could bring in.
pub async fn count(answer: &mut Answer, moment: &Moment, topology: &impl Topology) {
    if moment.clearance.is_full() {
        return;
    }
    let mut restricted = HashSet::default();
    for edge in &mut answer.edges {
        edge.via.take_if(|job| !moment.clearance.admits(job));
    }
    let reaches = Direction::BOTH.map(|direction| {
        let open = answer.assets.iter().filter(|node| node.hidden.is_some_and(|hidden| hidden[direction] > 0));
        Reach { seeds: open.map(|node| node.asset.id.clone()).collect(), direction, hops: 1, cap: usize::MAX }
    });
    if reaches.iter().all(|reach| reach.seeds.is_empty()) {
        return;
    }
    let links = match topology.around(&reaches, moment.at).await {
        Ok(links) => links,
        Err(error) => return note(&mut answer.gaps, error.into_gap(Lack::Lineage)),
    };
    for node in &mut answer.assets {
        let (Some(hidden), Some(slot)) = (&mut node.hidden, links.slot(node.asset.id.as_str())) else { continue };
        for side in Direction::BOTH {
            let neighbours =
                links.neighbours(slot, side, moment.at).filter(|&it| !moment.clearance.admits(links.id(it)));
            node.restricted[side] = neighbours.inspect(|&it| _ = restricted.insert(it)).count() as u32;
            hidden[side] = hidden[side].saturating_sub(node.restricted[side]);
        }
    }
    answer.gaps.extend((!restricted.is_empty()).then_some(Gap::Restricted { count: restricted.len() }));
}
