//! Wraps a hub's leaves into a block of several columns, where one column of them would be very tall.

use crate::{COLUMN_PITCH, adjacency::Dag};

/// About five screens of cards.
const TALLEST_UNWRAPPED: usize = 64;
pub const ROW_PITCH: i32 = 60;

/// A leaf in a block.
pub struct Wrapped {
    pub leaf: u32,
    pub hub: u32,
    /// Counted from the hub's lane, which runs through the block's middle as row 0.
    pub row: i32,
}

/// How many of `count` boxes go in each column, for a block that is about square.
fn rows(count: usize) -> usize {
    let square = (count * COLUMN_PITCH as usize / ROW_PITCH as usize).isqrt();
    count.div_ceil(count.div_ceil(square))
}

/// Deals the leaves that may move into the nearest columns that have room.
pub fn wrap(dag: &Dag, columns: &mut [i32], may_move: &dyn Fn(u32) -> bool) -> Vec<Wrapped> {
    let (links, mut filled, mut wrapped) = (&dag.links, Vec::new(), Vec::new());
    for hub in (0..columns.len() as u32).filter(|&hub| links.all(hub).len() > TALLEST_UNWRAPPED) {
        for (side, way) in [(links.lefts(hub), -1), (links.rights(hub), 1)] {
            let leaves = side.iter().copied().filter(|&leaf| links.all(leaf).len() == 1);
            let (count, origin) = (leaves.clone().count(), columns[hub as usize]);
            if count <= TALLEST_UNWRAPPED {
                continue;
            }
            filled.clear();
            filled.resize(count, 0);
            for fixed in leaves.clone().filter(|&leaf| !may_move(leaf)) {
                filled
                    .get_mut(columns[fixed as usize].abs_diff(origin) as usize - 1)
                    .into_iter()
                    .for_each(|it| *it += 1);
            }
            let (rows, mut at) = (rows(count) as i32, 0);
            for leaf in leaves.filter(|&leaf| may_move(leaf)) {
                while filled[at] >= rows {
                    at += 1;
                }
                let row = filled[at] - rows / 2;
                wrapped.push(Wrapped { leaf, hub, row: row + i32::from(row >= 0) });
                (columns[leaf as usize], filled[at]) = (origin + way * (at as i32 + 1), filled[at] + 1);
            }
        }
    }
    wrapped
}
