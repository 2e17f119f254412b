//! Boxes and lane slots as one kind of item, joined only across neighbouring columns.

use std::ops::Range;

use crate::{
    End, Lane, Path,
    adjacency::{Adjacency, Dag},
};

/// Clear space on each side of a box, and of a lane. Two boxes are 16 apart, and two lanes 8.
const BOX_MARGIN: i32 = 8;
const LANE_MARGIN: i32 = 4;

/// Items are the boxes, and then each lane's slots in turn. Columns are counted from the first in use.
pub struct Grid {
    pub boxes: u32,
    /// The items of each column, from top to bottom.
    pub columns: Adjacency,
    pub lefts: Adjacency,
    pub rights: Adjacency,
    /// From an item's centre to the end of its clear space.
    pub reach: Vec<i32>,
    pub y: Vec<i32>,
}

impl Grid {
    pub fn new(dag: &Dag, box_columns: &[i32], heights: &[i32], lanes: &[Lane], paths: &[Path]) -> Self {
        let mut column_of = box_columns.to_vec();
        let (mut links, mut first_slots) = (Vec::with_capacity(paths.len() * 2), Vec::with_capacity(lanes.len()));
        for lane in lanes {
            let (first, last) = (column_of.len() as u32, (column_of.len() + lane.ys.len() - 1) as u32);
            first_slots.push(first);
            column_of.extend((lane.first_column..).take(lane.ys.len()));
            links.push(if lane.end == End::Left { (lane.owner, first) } else { (last, lane.owner) });
            links.extend((first..last).map(|slot| (slot, slot + 1)));
        }
        for (span, path) in dag.spans.iter().zip(paths) {
            match *path {
                Path::Direct => links.push((span.left, span.right)),
                Path::Lane(at) => {
                    let lane = &lanes[at as usize];
                    let slot = |column: i32| first_slots[at as usize] + (column - lane.first_column) as u32;
                    links.push(match lane.end {
                        End::Left => (slot(box_columns[span.right as usize] - 1), span.right),
                        End::Right => (span.left, slot(box_columns[span.left as usize] + 1)),
                    });
                }
                Path::Loop | Path::Stubs => {}
            }
        }
        let first = column_of.iter().copied().min().unwrap_or(0);
        let count = column_of.iter().map(|column| column - first + 1).max().unwrap_or(0);
        let items = column_of.len();
        let mut reach: Vec<i32> = heights.iter().map(|height| (height + 1) / 2 + BOX_MARGIN).collect();
        reach.resize(items, LANE_MARGIN);
        Self {
            boxes: heights.len() as u32,
            columns: Adjacency::new(count as usize, column_of.iter().map(|column| (column - first) as u32).zip(0..)),
            lefts: Adjacency::new(items, links.iter().map(|&(left, right)| (right, left))),
            rights: Adjacency::new(items, links.iter().copied()),
            reach,
            y: vec![0; items],
        }
    }

    pub fn column_range(&self) -> Range<u32> {
        0..self.columns.count() as u32
    }

    pub fn is_slot(&self, item: u32) -> bool {
        item >= self.boxes
    }

    pub fn neighbours(&self, item: u32) -> impl Iterator<Item = u32> {
        self.lefts[item].iter().chain(&self.rights[item]).copied()
    }

    /// Copies the slots' heights into their lanes.
    pub fn fill(&self, lanes: &mut [Lane]) {
        let slots = lanes.iter_mut().flat_map(|lane| &mut lane.ys);
        slots.zip(&self.y[self.boxes as usize..]).for_each(|(slot, &y)| *slot = y);
    }
}
