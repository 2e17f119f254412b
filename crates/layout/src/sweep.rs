//! Orders and places the columns in turn, each item as near to its neighbours as the others allow.
//!
//! A box goes by the boxes at the far ends of its arrows, not by their lanes, which would count a hub's hundred arrows
//! as one. It goes by their median, which minimises the total length; a mean lets one far link pull it out of its
//! cluster. Order and height come from the same wish, so that no later step undoes what the order gained.

use crate::{
    Adjacency, Sorter,
    adjacency::Links,
    grid::{Grid, LANE_MARGIN, Tether, Wiring},
    isotonic::{Solver, Wish},
    leaves::ROW_PITCH,
    sort::median,
};

/// A view opens on its anchor, so the anchor's neighbours should be in sight of it.
const ANCHOR_PULL: i64 = 12;
/// Weights for each link. A lane should run straight, but not drag boxes off their row.
const BOX_WEIGHT: i64 = 4;
const SLOT_WEIGHT: i64 = 2;
const BLOCK_WEIGHT: i64 = 1 << 14;
/// Limits on untangling, which keep it linear.
const MOST_PAIRS: usize = 100;
const LONGEST_MOVE: usize = 12;
/// Keys are in this many parts of a pixel.
const FINE: i64 = 1 << 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    /// Looks at both sides.
    Around,
    /// Looks only at the column just done, which carries an order across the picture without a crossing.
    Behind,
    /// Swaps neighbours where that saves a crossing, or else moves one onward, to where it may come undone.
    Untangle,
    /// Looks behind too, but keeps the order. It fetches a cluster that hangs far off on one link, which would stay by itself.
    Follow,
    /// Keeps the order, and evens out what is drawn.
    Polish,
}

pub struct Sweeper<'a> {
    grid: &'a Grid,
    wiring: &'a Wiring,
    /// The items of each column, from top to bottom.
    pub stacks: &'a mut Adjacency,
    pub y: Vec<i32>,
    anchor: Option<u32>,
    is_by_anchor: Vec<bool>,
    wishes: Vec<Wish>,
    keys: Vec<i64>,
    sorter: Sorter,
    solver: Solver,
    scratch: Vec<u64>,
}

impl<'a> Sweeper<'a> {
    /// `positions` order the boxes, from 0 to their number.
    pub fn new(
        grid: &'a Grid,
        wiring: &'a Wiring,
        stacks: &'a mut Adjacency,
        positions: &[u32],
        anchor: Option<u32>,
    ) -> Self {
        let height =
            |stack: u32| stacks[stack].iter().map(|&item| i64::from(grid.reach[item as usize]) * 2).sum::<i64>();
        // Taller than it need be, so that clusters start clear of each other.
        let height = (0..stacks.count() as u32).map(height).max().unwrap_or(0) * 11 / 10;
        let start = |item: u32| (i64::from(positions[item as usize]) * height / i64::from(grid.boxes)) as i32;
        let weight = |item: u32| BOX_WEIGHT * grid.dag.links.all(item).len().max(1) as i64;
        let mut wishes: Vec<Wish> = (0..grid.boxes).map(|item| Wish { y: start(item), weight: weight(item) }).collect();
        for lane in &grid.lanes {
            wishes.resize(wishes.len() + lane.ys.len(), Wish { y: start(lane.owner), weight: SLOT_WEIGHT });
        }
        let mut is_by_anchor = vec![false; wishes.len()];
        anchor.iter().flat_map(|&it| wiring.links.all(it)).for_each(|&item| is_by_anchor[item as usize] = true);
        let (y, keys) = (vec![0; wishes.len()], wishes.iter().map(|wish| i64::from(wish.y)).collect());
        let (sorter, solver, scratch) = Default::default();
        let mut sweeper = Self { grid, wiring, stacks, y, anchor, is_by_anchor, wishes, keys, sorter, solver, scratch };
        (0..sweeper.stacks.count() as u32).for_each(|stack| sweeper.settle(stack, true));
        sweeper
    }

    /// Rightward first, and then back and forth.
    pub fn run(&mut self, passes: &[Pass]) {
        let count = self.stacks.count() as u32;
        for (&pass, is_rightward) in passes.iter().zip([true, false].into_iter().cycle()) {
            for step in 0..count {
                let stack = if is_rightward { step } else { count - 1 - step };
                if pass == Pass::Untangle {
                    self.untangle(stack, is_rightward);
                }
                self.wish(stack, pass, is_rightward);
                self.settle(stack, matches!(pass, Pass::Around | Pass::Behind));
            }
        }
    }

    fn wish(&mut self, stack: u32, pass: Pass, is_rightward: bool) {
        let (grid, wires, y) = (self.grid, &self.wiring.links, &self.y);
        for &item in &self.stacks[stack] {
            let at = item as usize;
            if let Tether::InBlock { hub, row } = self.wiring.tethers[at] {
                let down = row * ROW_PITCH - row.signum() * (ROW_PITCH / 2 - LANE_MARGIN);
                self.wishes[at] = Wish { y: y[hub as usize] + down, weight: BLOCK_WEIGHT };
                self.keys[at] = i64::from(y[hub as usize]) * FINE + i64::from(row);
                continue;
            }
            if matches!(pass, Pass::Polish | Pass::Untangle) && matches!(self.wiring.tethers[at], Tether::Hub) {
                self.wishes[at] = Wish { y: y[at], weight: BLOCK_WEIGHT };
                continue;
            }
            let (wired, behind) = (wires.all(item), if is_rightward { wires.lefts(item) } else { wires.rights(item) });
            let neighbours = match pass {
                Pass::Behind | Pass::Follow => behind,
                Pass::Around if !grid.is_slot(item) => grid.dag.links.all(item),
                // Anywhere between two neighbours is as short, and level with one saves a bend.
                _ if behind.len() == 1 && wired.len() == 2 => behind,
                _ => wired,
            };
            let mut wished = if neighbours.is_empty() { y[at] } else { median(neighbours, y, &mut self.scratch) };
            if matches!(pass, Pass::Around | Pass::Behind) {
                // Of two items with one median, the one whose other neighbours lie higher goes first.
                let lean = if pass == Pass::Around {
                    wired.iter().map(|&other| i64::from(y[other as usize] - wished)).sum()
                } else {
                    0
                };
                let lean = if lean == 0 { 0 } else { lean * (FINE / 64) / wired.len() as i64 };
                // Half a pixel keeps it out of a block.
                self.keys[at] = i64::from(wished) * FINE + lean + if lean < 0 { -FINE / 2 } else { FINE / 2 };
            } else if let Some(anchor) = self.anchor.filter(|_| self.is_by_anchor[at]) {
                wished += (y[anchor as usize] - wished) / 4 * 3;
                self.wishes[at].weight = BOX_WEIGHT * ANCHOR_PULL;
            }
            self.wishes[at].y = wished;
        }
        for slot in self.stacks[stack].iter().map(|&item| item as usize) {
            if let Tether::Under(above) = self.wiring.tethers[slot] {
                self.keys[slot] = self.keys[above as usize] + 1;
                self.wishes[slot].y = self.wishes[above as usize].y + grid.reach[above as usize] + LANE_MARGIN;
            }
        }
    }

    /// An insertion sort by crossings.
    fn untangle(&mut self, stack: u32, is_rightward: bool) {
        let (items, Wiring { links, tethers, .. }, y) = (self.stacks.get_mut(stack), self.wiring, &self.y);
        let saved = |above: &[u32], below: &[u32]| -> i32 {
            above
                .iter()
                .flat_map(|&one| below.iter().map(move |&other| (y[one as usize] - y[other as usize]).signum()))
                .sum()
        };
        let should_swap = |above: u32, below: u32| {
            let is_free = |item: u32| matches!(tethers[item as usize], Tether::None);
            if links.all(above).len() * links.all(below).len() > MOST_PAIRS || !is_free(above) || !is_free(below) {
                return false;
            }
            let [left, right] = [Links::lefts, Links::rights].map(|side| saved(side(links, above), side(links, below)));
            (left + right, if is_rightward { left } else { right }) > (0, 0)
        };
        for next in 1..items.len() {
            for at in (next.saturating_sub(LONGEST_MOVE)..next).rev() {
                if !should_swap(items[at], items[at + 1]) {
                    break;
                }
                items.swap(at, at + 1);
            }
        }
    }

    fn settle(&mut self, stack: u32, may_reorder: bool) {
        if may_reorder {
            self.sorter.sort(self.stacks.get_mut(stack), |item| self.keys[item as usize]);
        }
        self.solver.place(&self.stacks[stack], &self.grid.reach, &self.wishes, &mut self.y);
    }
}
