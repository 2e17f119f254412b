//! Finds cycles, and an order within each that few arrows run against.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::{Adjacency, Block};

/// Numbers the strongly connected components of more than one box. Tarjan's algorithm, on a stack of its own.
pub fn find(count: usize, arrows: &[(u32, u32)]) -> Vec<Option<u32>> {
    const UNSEEN: u32 = 0;
    const FINISHED: u32 = u32::MAX;
    let targets = Adjacency::new(count, arrows.iter().copied());
    let (mut cycles, mut found) = (vec![None; count], 0);
    let (mut low, mut clock) = (vec![UNSEEN; count], UNSEEN);
    // Each call is a box, its time of entry, and how many of its targets are done.
    let (mut calls, mut open) = (Vec::<(u32, u32, usize)>::new(), Vec::new());
    for root in 0..count as u32 {
        let mut entering = (low[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                clock += 1;
                low[node as usize] = clock;
                calls.push((node, clock, 0));
                open.push(node);
            }
            let Some((node, entered, done)) = calls.last_mut() else { break };
            match targets[*node].get(*done) {
                Some(&next) if low[next as usize] == UNSEEN => entering = Some(next),
                Some(&next) => {
                    low[*node as usize] = low[*node as usize].min(low[next as usize]);
                    *done += 1;
                }
                None => {
                    if low[*node as usize] == *entered {
                        let first = open.iter().rposition(|member| member == node).expect("it is still open");
                        let cycle = (open.len() - first > 1).then_some(found);
                        found += u32::from(cycle.is_some());
                        for member in open.drain(first..) {
                            (low[member as usize], cycles[member as usize]) = (FINISHED, cycle);
                        }
                    }
                    calls.pop();
                }
            }
        }
    }
    cycles
}

/// Eades, Lin and Smyth (1993): sinks go last, sources first, and otherwise the box that feeds most and is fed least.
pub fn greedy_order(arrows: &[(u32, u32)], cycles: &[Option<u32>], blocks: &[Block]) -> Vec<i32> {
    let in_cycle =
        |&(from, to): &(u32, u32)| cycles[from as usize].is_some() && cycles[from as usize] == cycles[to as usize];
    let inner = arrows.iter().copied().filter(in_cycle);
    let targets = Adjacency::new(cycles.len(), inner.clone());
    let sources = Adjacency::new(cycles.len(), inner.map(|(from, to)| (to, from)));
    let mut degrees: Vec<_> =
        (0..cycles.len() as u32).map(|it| (sources[it].len() as i32, targets[it].len() as i32)).collect();
    let urgency = |node: u32, (fed, feeds): (i32, i32)| {
        (feeds == 0, fed == 0, feeds - fed, Reverse(blocks[node as usize].precedence), Reverse(node))
    };
    let members = (0..cycles.len() as u32).filter(|&node| cycles[node as usize].is_some());
    let mut queue: BinaryHeap<_> = members.map(|node| urgency(node, degrees[node as usize])).collect();

    let (mut order, mut first, mut last) = (vec![0; cycles.len()], 0, i32::MAX);
    while let Some(entry @ (is_sink, .., Reverse(node))) = queue.pop() {
        if order[node as usize] != 0 || entry != urgency(node, degrees[node as usize]) {
            continue;
        }
        if is_sink {
            last -= 1
        } else {
            first += 1
        }
        order[node as usize] = if is_sink { last } else { first };
        targets[node].iter().for_each(|&target| degrees[target as usize].0 -= 1);
        sources[node].iter().for_each(|&source| degrees[source as usize].1 -= 1);
        queue.extend(targets[node].iter().chain(&sources[node]).map(|&other| urgency(other, degrees[other as usize])));
    }
    order
}
