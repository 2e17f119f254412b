//! Marks what an answer reaches only through a job with several inputs and several outputs. A job that says which
//! feeds which has direct edges and no inputs, so it is never one of those.

use model::{Answer, Direction, Moment, Sides};

use crate::{Reach, Topology};

pub async fn mark(answer: &mut Answer, moment: &Moment, topology: &impl Topology) {
    if !answer.assets.iter().any(|node| node.asset.id.is_job() && node.hops > Some(0)) {
        return;
    }
    let (nodes, ends) = (&answer.assets, answer.ends());
    // For each job, its datasets within the answer.
    let mut within = vec![Sides::<u32>::default(); nodes.len()];
    for (edge, side) in ends.iter().flat_map(|edge| Direction::BOTH.map(|side| (edge, side))) {
        within[edge[side.opposite()]][side] += u32::from(!nodes[edge[side]].asset.id.is_job());
    }
    let outside = |at: usize, side: Direction| nodes[at].hidden.map_or(0, |hidden| hidden[side]);
    let may_be_shared = |&at: &usize| {
        nodes[at].asset.id.is_job()
            && nodes[at].hops > Some(0)
            && Direction::BOTH.iter().all(|&side| within[at][side] + outside(at, side) > 1)
    };
    let mut shared: Vec<usize> = (0..nodes.len()).filter(may_be_shared).collect();
    let unsure = |direction| {
        let seeds = shared.iter().filter(|&&at| within[at][direction] < 2).map(|&at| nodes[at].asset.id.clone());
        Reach { seeds: seeds.collect(), direction, hops: 1, cap: usize::MAX }
    };
    let reaches = Direction::BOTH.map(unsure);
    // Should the store fail just now, calling more assets possible errs on the honest side.
    if reaches.iter().any(|reach| !reach.seeds.is_empty())
        && let Ok(links) = topology.around(&reaches, moment.at).await
    {
        let has_several = |at: usize, side| {
            let neighbours = links
                .slot(nodes[at].asset.id.as_str())
                .into_iter()
                .flat_map(|it| links.neighbours(it, side, moment.at));
            within[at][side] > 1 || neighbours.filter(|&it| !links.id(it).is_job()).nth(1).is_some()
        };
        shared.retain(|&at| Direction::BOTH.into_iter().all(|side| has_several(at, side)));
    }
    if shared.is_empty() {
        return;
    }
    let reached = |barred: &[usize]| {
        let mut reached = vec![false; nodes.len()];
        for side in Direction::BOTH {
            let (mut onward, mut seen) = (vec![Vec::new(); nodes.len()], vec![false; nodes.len()]);
            ends.iter().for_each(|edge| onward[edge[side.opposite()]].push(edge[side]));
            barred.iter().for_each(|&job| onward[job].retain(|&it| nodes[it].asset.id.is_job()));
            let mut pending: Vec<usize> = (0..nodes.len()).filter(|&at| nodes[at].hops == Some(0)).collect();
            while let Some(asset) = pending.pop() {
                reached[asset] = true;
                pending.extend(onward[asset].iter().filter(|&&next| !std::mem::replace(&mut seen[next], true)));
            }
        }
        reached
    };
    let (at_all, surely) = (reached(&[]), reached(&shared));
    answer.assets.iter_mut().enumerate().for_each(|(at, node)| node.possible = at_all[at] && !surely[at]);
}
