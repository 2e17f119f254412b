//! Puts the boxes of a connected part on one line, with linked boxes near each other. Sweeps then start from that order.
//!
//! Sweeps alone only tidy a neighbourhood: they cannot bring together the two halves of a cluster that started apart.
//! So clusters are merged, level by level, down to two; then each level is ordered from the one above it.

use crate::{
    Sorter,
    adjacency::{Adjacency, Links},
};

/// Positions are in this many parts of a box, so that a mean can fall between two.
const UNIT: i64 = 16;
/// Means smooth out the steps that merging left. Medians then pass over the few links that go far.
const MEAN_ROUNDS: usize = 2;
const MEDIAN_ROUNDS: usize = 2;

struct Level {
    starts: Vec<u32>,
    /// Each neighbour, with the number of links to it.
    links: Vec<(u32, u32)>,
    /// How many boxes each cluster holds.
    sizes: Vec<u32>,
}

/// Each box's position, from 0 to the number of boxes. Each `seed` gives other clusters.
pub fn multilevel(links: &Links, seed: u32) -> Vec<u32> {
    let mut level = Level { starts: vec![0], links: Vec::new(), sizes: vec![1; links.count()] };
    for node in 0..links.count() as u32 {
        level.links.extend(links.all(node).iter().map(|&other| (other, 1)));
        level.starts.push(level.links.len() as u32);
    }
    let mut finer = Vec::new();
    while level.sizes.len() > 2 {
        let (clusters, count) = level.cluster(seed);
        let merged = level.merge(&clusters, count);
        finer.push((std::mem::replace(&mut level, merged), clusters));
    }
    let mut positions = vec![0; level.sizes.len()];
    level.spread(&[0, 1][..level.sizes.len()], &mut positions);
    while let Some((level, clusters)) = finer.pop() {
        positions = level.refine(clusters.iter().map(|&cluster| positions[cluster as usize]).collect());
    }
    positions.iter().map(|position| (position / UNIT) as u32).collect()
}

/// Numbers boxes as a walk along links in both directions first meets them, which draws a tree without crossings.
pub fn depth_first(links: &Links, root: u32) -> Vec<u32> {
    let (mut number, mut next, mut stack) = (vec![u32::MAX; links.count()], 0, vec![root]);
    while let Some(node) = stack.pop() {
        if number[node as usize] == u32::MAX {
            (number[node as usize], next) = (next, next + 1);
            stack.extend(links.all(node).iter().rev());
        }
    }
    number
}

impl Level {
    fn of(&self, node: u32) -> &[(u32, u32)] {
        &self.links[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// The smallest choose first. Each joins the neighbour that gives it the largest share of its links, so that a hub
    /// does not swallow all that touch it. Every node joins one, which at least halves their number.
    fn cluster(&self, seed: u32) -> (Vec<u32>, usize) {
        const NONE: u32 = u32::MAX;
        let count = self.sizes.len();
        let luck = |node: u32| (node + 1).wrapping_mul(seed).wrapping_mul(0x9e37_79b9) >> 29;
        let volume =
            |node: u32| self.of(node).iter().map(|link| u64::from(link.1)).sum::<u64>() * u64::from(6 + luck(node));
        let (mut clusters, mut volumes) = (vec![NONE; count], Vec::<u64>::new());
        let own: Vec<u64> = (0..count as u32).map(volume).collect();
        let turn = |node: u32| (i64::from(self.sizes[node as usize]) << 12) + self.of(node).len().min(0xfff) as i64;
        for node in Sorter::order(count, turn) {
            if clusters[node as usize] != NONE {
                continue;
            }
            let (mut best, mut best_links, mut best_volume) = (node, 0, 1);
            for &(other, links) in self.of(node) {
                let volume = *volumes.get(clusters[other as usize] as usize).unwrap_or(&own[other as usize]);
                if u64::from(links) * best_volume > best_links * volume {
                    (best, best_links, best_volume) = (other, u64::from(links), volume);
                }
            }
            if clusters[best as usize] == NONE {
                clusters[best as usize] = volumes.len() as u32;
                volumes.push(own[best as usize]);
            }
            clusters[node as usize] = clusters[best as usize];
            volumes[clusters[node as usize] as usize] += own[node as usize];
        }
        (clusters, volumes.len())
    }

    fn merge(&self, clusters: &[u32], count: usize) -> Self {
        let members = Adjacency::new(count, clusters.iter().copied().zip(0..));
        let mut merged = Self { starts: vec![0], links: Vec::with_capacity(self.links.len()), sizes: vec![0; count] };
        // One past where each cluster was last listed.
        let mut listed = vec![0; count];
        for cluster in 0..count as u32 {
            let first = merged.links.len();
            for &member in &members[cluster] {
                merged.sizes[cluster as usize] += self.sizes[member as usize];
                for &(other, links) in self.of(member) {
                    let other = clusters[other as usize];
                    if listed[other as usize] > first {
                        merged.links[listed[other as usize] - 1].1 += links;
                    } else if other != cluster {
                        merged.links.push((other, links));
                        listed[other as usize] = merged.links.len();
                    }
                }
            }
            merged.starts.push(merged.links.len() as u32);
        }
        merged
    }

    fn refine(&self, mut positions: Vec<i64>) -> Vec<i64> {
        let mut order: Vec<u32> = (0..self.sizes.len() as u32).collect();
        let (mut sorter, mut scratch) = (Sorter::default(), Vec::new());
        for round in 0..MEAN_ROUNDS + MEDIAN_ROUNDS {
            for node in 0..self.sizes.len() {
                let (links, own) = (self.of(node as u32), positions[node]);
                positions[node] = if round < MEAN_ROUNDS {
                    (mean(links, &positions) + own) >> 1
                } else {
                    (median(links, &positions, &mut scratch) * 7 + own) >> 3
                };
            }
            if round % 2 == 1 {
                sorter.sort(&mut order, |node| positions[node as usize]);
                self.spread(&order, &mut positions);
            }
        }
        positions
    }

    fn spread(&self, order: &[u32], positions: &mut [i64]) {
        let mut top = 0;
        for &node in order {
            let size = i64::from(self.sizes[node as usize]) * UNIT;
            positions[node as usize] = top + size / 2;
            top += size;
        }
    }
}

fn mean(links: &[(u32, u32)], positions: &[i64]) -> i64 {
    let (mut sum, mut weight) = (0, 0);
    for &(other, links) in links {
        (sum, weight) = (sum + positions[other as usize] * i64::from(links), weight + i64::from(links));
    }
    if weight == 1 { sum } else { sum / weight }
}

fn median(links: &[(u32, u32)], positions: &[i64], scratch: &mut Vec<u64>) -> i64 {
    match *links {
        [(only, _)] => return positions[only as usize],
        [(a, 1), (b, 1)] => return (positions[a as usize] + positions[b as usize]) >> 1,
        _ => {}
    }
    scratch.clear();
    scratch.extend(links.iter().map(|&(other, links)| (positions[other as usize] as u64) << 32 | u64::from(links)));
    scratch.sort_unstable();
    let (mut rest, mut at) = (links.iter().map(|link| i64::from(link.1)).sum::<i64>(), 0);
    loop {
        rest -= 2 * i64::from(scratch[at] as u32);
        if rest <= 0 {
            return (((scratch[at] >> 32) + (scratch[at + usize::from(rest == 0)] >> 32)) / 2) as i64;
        }
        at += 1;
    }
}
