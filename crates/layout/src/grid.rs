//! Boxes and lane slots as one kind of item, each in a column.

use crate::{
    Diagram, End, Lane, Layout, Path, Place, Route,
    adjacency::{Dag, Links},
    lanes,
    leaves::Wrapped,
};

/// Clear space on each side of a box, and of a lane. Two boxes are 16 apart, and two lanes 8.
pub const BOX_MARGIN: i32 = 8;
pub const LANE_MARGIN: i32 = 4;

/// Items are the boxes, and then each lane's slots in turn.
pub struct Grid {
    pub dag: Dag,
    pub boxes: u32,
    pub lanes: Vec<Lane>,
    /// One for each span.
    pub paths: Vec<Path>,
    /// The first item of each lane.
    pub first_slots: Vec<u32>,
    pub column_of: Vec<i32>,
    /// From an item's centre to the end of its clear space.
    pub reach: Vec<i32>,
}

impl Grid {
    pub fn new(diagram: &Diagram, dag: Dag, mut column_of: Vec<i32>, slot_budget: usize) -> Self {
        let (lanes, paths) = lanes::reserve(&dag, &column_of, slot_budget);
        let mut first_slots = Vec::with_capacity(lanes.len());
        for lane in &lanes {
            first_slots.push(column_of.len() as u32);
            column_of.extend(lane.first_column..lane.first_column + lane.ys.len() as i32);
        }
        let mut reach: Vec<i32> = diagram.blocks.iter().map(|block| (block.height + 1) / 2 + BOX_MARGIN).collect();
        reach.resize(column_of.len(), LANE_MARGIN);
        Self { dag, boxes: diagram.blocks.len() as u32, lanes, paths, first_slots, column_of, reach }
    }

    pub fn is_slot(&self, item: u32) -> bool {
        item >= self.boxes
    }

    pub fn slots(&self, lane: usize) -> std::ops::Range<usize> {
        let first = self.first_slots[lane] as usize;
        first..first + self.lanes[lane].ys.len()
    }

    /// Each lane with the far end of each of its arrows.
    pub fn branches(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.dag.spans.iter().zip(&self.paths).filter_map(|(&(left, right), path)| match *path {
            Path::Lane(lane) => Some((lane, left ^ right ^ self.lanes[lane as usize].owner)),
            _ => None,
        })
    }

    /// What is drawn between items.
    pub fn wiring(&self, wrapped: &[Wrapped]) -> Wiring {
        let direct = self.dag.spans.iter().zip(&self.paths).filter(|(_, path)| **path == Path::Direct);
        let mut pairs: Vec<_> = direct.map(|(&span, _)| span).collect();
        let mut tethers = vec![Tether::None; self.column_of.len()];
        for &Wrapped { leaf, hub, row } in wrapped {
            (tethers[leaf as usize], tethers[hub as usize]) = (Tether::InBlock { hub, row }, Tether::Hub);
        }
        let owners = self.lanes.iter().zip(0..).map(|(lane, at)| (at, lane.owner));
        for (at, end) in owners.chain(self.branches()) {
            let lane = &self.lanes[at as usize];
            let first = self.first_slots[at as usize] as i32;
            let slot = |by: i32| (first + self.column_of[end as usize] + by - lane.first_column) as u32;
            if lane.returns {
                tethers[slot(0) as usize] = Tether::Under(end);
                continue;
            }
            let way = if (lane.end == End::Left) == (end == lane.owner) { 1 } else { -1 };
            pairs.push(if way > 0 { (end, slot(way)) } else { (slot(way), end) });
            if let Tether::InBlock { hub, .. } = tethers[end as usize] {
                tethers[slot(way) as usize] = Tether::InBlock { hub, row: 0 };
            }
        }
        for lane in 0..self.lanes.len() {
            pairs.extend(self.slots(lane).skip(1).map(|slot| (slot as u32 - 1, slot as u32)));
        }
        Wiring { links: Links::new(self.column_of.len(), &pairs), pairs, tethers }
    }

    /// Takes a height for each item. Parts and frames are left to the caller.
    pub fn into_layout(mut self, y: &[i32]) -> Layout {
        for lane in 0..self.lanes.len() {
            let slots = self.slots(lane);
            self.lanes[lane].ys.copy_from_slice(&y[slots]);
        }
        let place = |at: usize| Place { column: self.column_of[at], y: y[at], part: 0 };
        Layout {
            places: (0..self.boxes as usize).map(place).collect(),
            routes: self.paths.iter().zip(&self.dag.returns).map(|(&path, &returns)| Route { returns, path }).collect(),
            lanes: self.lanes,
            frames: Vec::new(),
        }
    }
}

pub struct Wiring {
    /// The left and right item of each line across a gutter.
    pub pairs: Vec<(u32, u32)>,
    pub links: Links,
    pub tethers: Vec<Tether>,
}

/// What sets an item's place, where that is not its neighbours.
#[derive(Clone, Copy)]
pub enum Tether {
    None,
    /// A returning lane turns round this box of its column.
    Under(u32),
    InBlock {
        hub: u32,
        row: i32,
    },
    /// Its block of leaves is centred on it.
    Hub,
}
