//! Gives items their heights: column by column, each as near to its neighbours as the order allows.

use crate::{
    adjacency::Adjacency,
    grid::Grid,
    isotonic::{Solver, Wish},
};

/// Sweeps that look at one side carry a fan-out's spacing across the picture; those that look at both then even it out.
const ONE_SIDED_ROUNDS: usize = 2;
const TWO_SIDED_ROUNDS: usize = 3;

/// By the number of lane slots at a link's ends: a lane should run straight, but not drag its boxes off their row.
const LINK_WEIGHTS: [i64; 3] = [8, 3, 8];

/// A view opens on its anchor, so the anchor's neighbours should be in sight of it.
const ANCHOR_PULL: i64 = 12;

pub fn place(grid: &mut Grid, anchor: Option<u32>) {
    let mut solver = Solver::default();
    let range = grid.column_range();
    let Grid { boxes, columns, lefts, rights, reach, y } = grid;
    let mut settle = |column: u32, sides: &[&Adjacency]| {
        solver.place(&columns[column], reach, y, |item, y| {
            let (mut sum, mut weight) = (0, 0);
            for &other in sides.iter().flat_map(|side| &side[item]) {
                let link = LINK_WEIGHTS[usize::from(item >= *boxes) + usize::from(other >= *boxes)];
                let link = if anchor == Some(item) || anchor == Some(other) { link * ANCHOR_PULL } else { link };
                (sum, weight) = (sum + link * i64::from(y[other as usize]), weight + link);
            }
            if weight == 0 {
                Wish { y: y[item as usize], weight: 1 }
            } else {
                Wish { y: sum.div_euclid(weight) as i32, weight }
            }
        });
    };
    range.clone().for_each(|column| settle(column, &[]));
    for round in 0..ONE_SIDED_ROUNDS + TWO_SIDED_ROUNDS {
        let both: &[&Adjacency] = &[lefts, rights];
        let (forward, backward) = if round < ONE_SIDED_ROUNDS { both.split_at(1) } else { (both, both) };
        range.clone().for_each(|column| settle(column, forward));
        range.clone().rev().for_each(|column| settle(column, backward));
    }
}
