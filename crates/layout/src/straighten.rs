//! Makes links that are nearly level exactly so. Least squares leaves them a few pixels off, which looks careless.
//!
//! Items joined by such links form chains, as in Brandes and Köpf. Chains never cross, so "lies above" orders them.
//! Pushing them apart downward and pushing them apart upward both give a valid picture, and so does the mean of the two.

use crate::{
    adjacency::{Adjacency, topological},
    grid::Grid,
};

/// How far from level a link may be, and still be made level.
const BETWEEN_SLOTS: i32 = 48;
const AT_A_BOX: i32 = 26;

pub fn snap(grid: &mut Grid) {
    let chain = chains(grid);
    let count = chain.len();
    let mut sums = vec![(0i64, 0i64); count];
    for (&chain, &y) in chain.iter().zip(&grid.y) {
        let sum = &mut sums[chain as usize];
        *sum = (sum.0 + i64::from(y), sum.1 + 1);
    }
    let wished: Vec<i32> = sums.iter().map(|&(sum, items)| sum.div_euclid(items.max(1)) as i32).collect();

    let stacked = grid.column_range().flat_map(|column| grid.columns[column].windows(2));
    let stacked: Vec<(u32, u32, i32)> = stacked
        .map(|pair| (pair[0] as usize, pair[1] as usize))
        .map(|(above, below)| (chain[above], chain[below], grid.reach[above] + grid.reach[below]))
        .collect();
    let order = topological(&Adjacency::new(count, stacked.iter().map(|&(above, below, _)| (above, below))));
    let under = Adjacency::new(count, stacked.iter().map(|pair| pair.0).zip(0..));
    let (mut down, mut up) = (wished.clone(), wished);
    for &(above, below, gap) in order.iter().flat_map(|&chain| &under[chain]).map(|&at| &stacked[at as usize]) {
        down[below as usize] = down[below as usize].max(down[above as usize] + gap);
    }
    for &(above, below, gap) in order.iter().rev().flat_map(|&chain| &under[chain]).map(|&at| &stacked[at as usize]) {
        up[above as usize] = up[above as usize].min(up[below as usize] - gap);
    }
    for (y, &chain) in grid.y.iter_mut().zip(&chain) {
        *y = (down[chain as usize] + up[chain as usize]).div_euclid(2);
    }
}

/// For each item, the first item of its chain.
fn chains(grid: &Grid) -> Vec<u32> {
    // How much nearer to level than it must be the link is; negative if it is too steep.
    let slack = |one: u32, other: u32| {
        let limit = if grid.is_slot(one) && grid.is_slot(other) { BETWEEN_SLOTS } else { AT_A_BOX };
        limit - (grid.y[one as usize] - grid.y[other as usize]).abs()
    };
    let favourite = |item: u32, side: &Adjacency| {
        side[item].iter().copied().max_by_key(|&other| slack(item, other)).filter(|&other| slack(item, other) >= 0)
    };
    let mut chain: Vec<u32> = (0..grid.y.len() as u32).collect();
    for column in grid.column_range() {
        let mut lowest_right = i32::MIN;
        for &left in &grid.columns[column] {
            let mutual = favourite(left, &grid.rights).filter(|&right| favourite(right, &grid.lefts) == Some(left));
            if let Some(right) = mutual.filter(|&right| grid.y[right as usize] > lowest_right) {
                chain[right as usize] = chain[left as usize];
                lowest_right = grid.y[right as usize];
            }
        }
    }
    chain
}
