//! Orders each column to reduce crossings: a depth-first start, then barycentre sweeps, keeping the best seen.

use std::ops::Range;

use crate::{adjacency::Adjacency, grid::Grid};

const MAX_SWEEPS: usize = 16;
/// Sweeps without a gain after which a part is left alone.
const PATIENCE: usize = 4;
/// Item visits that one part may spend on sweeps, so that a huge one gets only the first few.
const SWEEP_BUDGET: usize = 1_200_000;

/// `parts` are the column ranges of the connected parts.
pub fn reduce_crossings(grid: &mut Grid, parts: &[Range<u32>]) {
    let mut sorter = Sorter { row: depth_first(grid), keyed: Vec::new(), tree: Vec::new() };
    for column in grid.column_range() {
        let items = grid.columns.get_mut(column);
        items.sort_unstable_by_key(|&item| sorter.row[item as usize]);
        sorter.number(items);
    }
    let mut best = Vec::new();
    for part in parts.iter().filter(|part| part.len() > 1) {
        let (mut fewest, mut stale) = (u64::MAX, 0);
        let items: usize = part.clone().map(|column| grid.columns[column].len()).sum();
        for sweep in 0..=(SWEEP_BUDGET / items).clamp(4, MAX_SWEEPS) {
            if sweep % 2 == 1 {
                part.clone().rev().skip(1).for_each(|column| sorter.sort(grid.columns.get_mut(column), &grid.rights));
            } else if sweep > 0 {
                part.clone().skip(1).for_each(|column| sorter.sort(grid.columns.get_mut(column), &grid.lefts));
            }
            let crossings = part.clone().skip(1).map(|column| sorter.crossings(grid, column)).sum();
            stale += 1;
            if crossings < fewest {
                (fewest, stale) = (crossings, 0);
                best.clear();
                part.clone().for_each(|column| best.extend_from_slice(&grid.columns[column]));
            }
            if fewest == 0 || stale == PATIENCE {
                break;
            }
        }
        let mut kept = best.iter();
        part.clone().for_each(|column| grid.columns.get_mut(column).fill_with(|| *kept.next().expect("it was saved")));
    }
}

/// Numbers items as a walk along links in both directions first meets them, which draws a tree without crossings.
fn depth_first(grid: &Grid) -> Vec<u32> {
    let (mut number, mut next, mut stack) = (vec![u32::MAX; grid.y.len()], 0, Vec::new());
    for root in grid.column_range().flat_map(|column| &grid.columns[column]) {
        stack.push(*root);
        while let Some(item) = stack.pop() {
            if number[item as usize] == u32::MAX {
                (number[item as usize], next) = (next, next + 1);
                stack.extend(grid.rights[item].iter().rev().chain(grid.lefts[item].iter().rev()));
            }
        }
    }
    number
}

struct Sorter {
    /// Each item's position in its column.
    row: Vec<u32>,
    keyed: Vec<(u64, u32)>,
    tree: Vec<u32>,
}

impl Sorter {
    fn number(&mut self, items: &[u32]) {
        (0..).zip(items).for_each(|(row, &item)| self.row[item as usize] = row);
    }

    /// Sorts by the mean row of the neighbours on one side. An item with none there stays after the item above it.
    fn sort(&mut self, items: &mut [u32], fixed: &Adjacency) {
        self.keyed.clear();
        let mut barycentre = 0;
        for (row, &item) in (0..).zip(&*items) {
            let neighbours = &fixed[item];
            if !neighbours.is_empty() {
                let sum: u64 = neighbours.iter().map(|&other| u64::from(self.row[other as usize])).sum();
                barycentre = (sum << 8) / neighbours.len() as u64;
            }
            self.keyed.push((barycentre << 32 | row, item));
        }
        self.keyed.sort_unstable_by_key(|&(key, _)| key);
        items.iter_mut().zip(&self.keyed).for_each(|(item, &(_, sorted))| *item = sorted);
        self.number(items);
    }

    /// In the gutter left of a column, counted as inversions with a Fenwick tree (Barth, Jünger and Mutzel, 2002).
    fn crossings(&mut self, grid: &Grid, column: u32) -> u64 {
        let size = grid.columns[column - 1].len();
        self.tree.clear();
        self.tree.resize(size + 1, 0);
        let mut crossings = 0;
        // Rows are counted from the bottom, so that a prefix holds the links that start lower down.
        for &item in &grid.columns[column] {
            for &left in &grid.lefts[item] {
                let mut at = size - self.row[left as usize] as usize - 1;
                while at > 0 {
                    crossings += u64::from(self.tree[at]);
                    at &= at - 1;
                }
            }
            for &left in &grid.lefts[item] {
                let mut at = size - self.row[left as usize] as usize;
                while at <= size {
                    self.tree[at] += 1;
                    at += at & at.wrapping_neg();
                }
            }
        }
        crossings
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Path,
        adjacency::{Dag, Span},
    };

    #[test]
    fn crossings_agree_with_comparing_every_pair() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let side = random.u32(1..9);
            let span = |_| Span { left: random.u32(..side), right: side + random.u32(..side), returns: false };
            let dag = Dag::new(side as usize * 2, (0..20).map(span).collect());
            let columns: Vec<i32> = (0..side * 2).map(|item| (item / side) as i32).collect();
            let grid = Grid::new(&dag, &columns, &vec![1; columns.len()], &[], &[Path::Direct; 20]);
            let mut sorter =
                Sorter { row: (0..side * 2).map(|item| item % side).collect(), keyed: vec![], tree: vec![] };
            let cross = |a: &Span| dag.spans.iter().filter(|b| a.left < b.left && a.right > b.right).count() as u64;
            assert_eq!(sorter.crossings(&grid, 1), dag.spans.iter().map(cross).sum());
        }
    }
}
