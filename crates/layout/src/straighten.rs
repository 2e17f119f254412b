//! Makes chains of items exactly level: the columns of a frame, and links that are a few pixels off, which looks careless.
//!
//! Chains are as in Brandes and Köpf. They never cross, so "lies above" orders them. Pushing them apart downward and
//! pushing them apart upward both give a valid picture, and so does the mean of the two.

use std::ops::Range;

use crate::{
    Adjacency,
    grid::{Grid, Wiring},
};

/// How far from level a link may be, and still be made level. A frame is taller, so no such link crosses one.
const BETWEEN_SLOTS: i32 = 48;
const AT_A_BOX: i32 = 26;

/// Neighbouring columns of items, each from top to bottom.
pub struct Stacks<'a> {
    pub lists: &'a Adjacency,
    pub range: Range<u32>,
    pub reach: &'a [i32],
}

impl Stacks<'_> {
    /// Joins items by their nearly level links. `chain` holds the first item of each one's chain.
    pub fn join(
        &self,
        grid: &Grid,
        wiring: &Wiring,
        y: &[i32],
        together: &dyn Fn(u32, u32) -> bool,
        chain: &mut [u32],
    ) {
        let favourite = |item: u32, side: &[u32]| {
            let (mut best, mut most) = (None, -1);
            for &other in side {
                let limit = if grid.is_slot(item) && grid.is_slot(other) { BETWEEN_SLOTS } else { AT_A_BOX };
                let slack = limit - (y[item as usize] - y[other as usize]).abs();
                if slack > most {
                    (best, most) = (Some(other), slack);
                }
            }
            best
        };
        let links = &wiring.links;
        for stack in self.range.clone() {
            let mut lowest_right = i32::MIN;
            for &left in self.lists[stack].iter().filter(|&&item| (item as usize) < links.count()) {
                let Some(right) = favourite(left, links.rights(left)) else { continue };
                let is_clear = y[right as usize] > lowest_right && together(left, right);
                if is_clear && favourite(right, links.lefts(right)) == Some(left) {
                    chain[right as usize] = chain[left as usize];
                    lowest_right = y[right as usize];
                }
            }
        }
    }

    /// Gives each chain one height, and `pinned` items the given one. `number` is scratch space for each item.
    pub fn level(&self, chain: &[u32], pinned: Option<(u32, i32)>, number: &mut [u32], y: &mut [i32]) {
        let (items, mut sums) = (self.lists.joined(self.range.clone()), Vec::<(i64, i64)>::new());
        for &item in items {
            if chain[item as usize] == item {
                number[item as usize] = sums.len() as u32;
                sums.push((0, 0));
            }
            number[item as usize] = number[chain[item as usize] as usize];
            let sum = &mut sums[number[item as usize] as usize];
            *sum = (sum.0 + i64::from(y[item as usize]), sum.1 + 1);
        }
        let mut stacked = Vec::with_capacity(items.len());
        for stack in self.range.clone() {
            stacked.extend(self.lists[stack].windows(2).map(|pair| {
                let [above, below] = [pair[0] as usize, pair[1] as usize];
                (number[above], number[below], self.reach[above] + self.reach[below])
            }));
        }
        let order = Adjacency::new(sums.len(), stacked.iter().map(|&(above, below, _)| (above, below))).topological();
        debug_assert_eq!(order.len(), sums.len(), "two chains cross");
        let under = Adjacency::new(sums.len(), stacked.iter().map(|pair| pair.0).zip(0..));
        let stacked: Vec<_> = order.iter().flat_map(|&chain| &under[chain]).map(|&at| stacked[at as usize]).collect();
        let push_apart = |mut down: Vec<i32>, mut up: Vec<i32>| {
            for &(above, below, gap) in &stacked {
                down[below as usize] = down[below as usize].max(down[above as usize] + gap);
            }
            for &(above, below, gap) in stacked.iter().rev() {
                up[above as usize] = up[above as usize].min(up[below as usize] - gap);
            }
            (down, up)
        };

        let wished: Vec<i32> = sums.iter().map(|&(sum, items)| sum.div_euclid(items) as i32).collect();
        let (down, up) = push_apart(wished.clone(), wished);
        let mut heights: Vec<i32> = down.iter().zip(up).map(|(down, up)| (down + up) >> 1).collect();
        if let Some((item, held)) = pinned {
            // The greater of two valid pictures is valid, and so is the lesser.
            let [mut floors, mut ceilings] = [-1 << 30, 1 << 30].map(|far| vec![far; heights.len()]);
            (floors[number[item as usize] as usize], ceilings[number[item as usize] as usize]) = (held, held);
            let (floors, ceilings) = push_apart(floors, ceilings);
            (0..heights.len()).for_each(|at| heights[at] = heights[at].max(floors[at]).min(ceilings[at]));
        }
        items.iter().for_each(|&item| y[item as usize] = heights[number[item as usize] as usize]);
    }
}
