//! Boxes and arrows in; columns, rows and routes out. Knows nothing of assets, the GPU or the DOM.
//!
//! Promises:
//! - Boxes never overlap. An arrow changes height only between columns, and crosses a column in a lane of its own.
//! - Every arrow outside a cycle points right.
//! - The result depends on the boxes' keys and not on their order. All arithmetic is in integers, and work is
//!   budgeted in steps.
//!
//! A layout costs O(n log n) in boxes, arrows and lane slots, and lane slots are capped at a multiple of the other two.

mod adjacency;
mod columns;
mod cycles;
mod grid;
mod incremental;
mod isotonic;
mod lanes;
mod order;
mod parts;
mod rows;
mod straighten;

use adjacency::Dag;
use grid::Grid;
pub use lanes::{End, Lane, Path};

/// From one column to the next, in the units of heights. Only the packing of separate parts uses it.
pub const COLUMN_PITCH: i32 = 320;

pub struct Block<K> {
    /// Identifies the box from one layout to the next, and breaks ties. No two boxes may share one.
    pub key: K,
    pub height: i32,
    /// Where a cycle could be opened at several boxes, it starts at the one with the least.
    pub precedence: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Signed, so that growing to the left renumbers nothing.
    pub column: i32,
    /// Of the box's centre.
    pub y: i32,
    /// The cycle that it is on, if any; a self-loop does not count.
    pub cycle: Option<u32>,
    /// Boxes that arrows connect share a part.
    pub part: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// It closes a cycle, and so points left.
    pub returns: bool,
    pub path: Path,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout<K> {
    keys: Vec<K>,
    /// One for each box, in the order given.
    pub places: Vec<Place>,
    /// One for each arrow, in the order given.
    pub routes: Vec<Route>,
    pub lanes: Vec<Lane>,
}

/// Lays out afresh. `anchor`, a box's position, ends up at column 0 and height 0.
pub fn fresh<K: Ord + Clone>(blocks: &[Block<K>], arrows: &[(u32, u32)], anchor: Option<u32>) -> Layout<K> {
    let input = Canonical::new(blocks, arrows);
    let order = cycles::greedy_order(&input.arrows, &input.cycles, &input.precedences);
    let dag = Dag::new(blocks.len(), input.forward(&order));
    let mut columns = columns::longest_path(&dag);
    // Each part gets columns of its own, so that the passes below need not know of parts.
    let spans = parts::side_by_side(&input.parts, &mut columns);
    let (mut lanes, paths) = lanes::reserve(&dag, &columns);
    let mut grid = Grid::new(&dag, &columns, &input.heights, &lanes, &paths);
    order::reduce_crossings(&mut grid, &spans);
    let anchor = anchor.map(|anchor| input.rank[anchor as usize]);
    rows::place(&mut grid, anchor);
    straighten::snap(&mut grid);
    let shifts = parts::pack(&grid, &spans);

    let mut places = input.places(&columns, &grid);
    let shift_of = |place: &Place| shifts[place.part as usize];
    let origin = anchor.map(|anchor| places[anchor as usize]);
    let origin = origin.map_or((0, 0), |place| (place.column + shift_of(&place).0, place.y + shift_of(&place).1));
    grid.fill(&mut lanes);
    for lane in &mut lanes {
        let (columns, down) = shift_of(&places[lane.owner as usize]);
        lane.first_column += columns - origin.0;
        lane.ys.iter_mut().for_each(|y| *y += down - origin.1);
    }
    for place in &mut places {
        let (columns, down) = shift_of(place);
        (place.column, place.y) = (place.column + columns - origin.0, place.y + down - origin.1);
    }
    input.restore(blocks, arrows, &dag, &places, &paths, lanes)
}

/// Lays out a changed diagram. Boxes that `previous` has keep their column and order, and move only to make room;
/// `anchor` does not move at all.
pub fn update<K: Ord + Clone>(
    blocks: &[Block<K>],
    arrows: &[(u32, u32)],
    previous: &Layout<K>,
    anchor: Option<u32>,
) -> Layout<K> {
    let input = Canonical::new(blocks, arrows);
    let memory = incremental::Memory::new(previous, input.by_rank.iter().map(|&at| &blocks[at as usize].key));
    let anchor = anchor.map(|anchor| input.rank[anchor as usize]);
    let wished = memory.wished_columns(&input.arrows);
    let dag = Dag::new(blocks.len(), input.forward(&wished));
    let columns = columns::nearest(&dag, wished, anchor);
    let (mut lanes, paths) = lanes::reserve(&dag, &columns);
    let mut grid = Grid::new(&dag, &columns, &input.heights, &lanes, &paths);
    memory.place(&mut grid, &columns, &lanes, anchor);
    grid.fill(&mut lanes);
    input.restore(blocks, arrows, &dag, &input.places(&columns, &grid), &paths, lanes)
}

/// The input with boxes numbered by the rank of their key, and arrows sorted, distinct and without self-loops.
struct Canonical {
    by_rank: Vec<u32>,
    rank: Vec<u32>,
    heights: Vec<i32>,
    precedences: Vec<u8>,
    arrows: Vec<(u32, u32)>,
    cycles: Vec<Option<u32>>,
    parts: Vec<u32>,
}

impl Canonical {
    fn new<K: Ord>(blocks: &[Block<K>], arrows: &[(u32, u32)]) -> Self {
        let mut by_rank: Vec<u32> = (0..blocks.len() as u32).collect();
        by_rank.sort_by_key(|&at| &blocks[at as usize].key);
        let mut rank = vec![0; blocks.len()];
        (0..).zip(&by_rank).for_each(|(position, &at)| rank[at as usize] = position);
        let ranked = arrows.iter().map(|&(from, to)| (rank[from as usize], rank[to as usize]));
        let mut arrows: Vec<_> = ranked.filter(|(from, to)| from != to).collect();
        arrows.sort_unstable();
        arrows.dedup();
        let (heights, precedences) =
            by_rank.iter().map(|&at| &blocks[at as usize]).map(|it| (it.height, it.precedence)).unzip();
        let (cycles, parts) = (cycles::find(blocks.len(), &arrows), parts::find(blocks.len(), &arrows));
        Self { by_rank, rank, heights, precedences, arrows, cycles, parts }
    }

    /// The arrows as they will run from left to right: within a cycle, those against `order` are turned round.
    fn forward(&self, order: &[i32]) -> Vec<adjacency::Span> {
        let span = |&(from, to): &(u32, u32)| {
            let (from_at, to_at) = (from as usize, to as usize);
            let in_cycle = self.cycles[from_at].is_some() && self.cycles[from_at] == self.cycles[to_at];
            let returns = in_cycle && (order[to_at], to) < (order[from_at], from);
            let (left, right) = if returns { (to, from) } else { (from, to) };
            adjacency::Span { left, right, returns }
        };
        self.arrows.iter().map(span).collect()
    }

    fn places(&self, columns: &[i32], grid: &Grid) -> Vec<Place> {
        let place =
            |at: usize| Place { column: columns[at], y: grid.y[at], cycle: self.cycles[at], part: self.parts[at] };
        (0..columns.len()).map(place).collect()
    }

    /// Back to the caller's numbering.
    fn restore<K: Clone>(
        &self,
        blocks: &[Block<K>],
        arrows: &[(u32, u32)],
        dag: &Dag,
        places: &[Place],
        paths: &[Path],
        mut lanes: Vec<Lane>,
    ) -> Layout<K> {
        let route = |&(from, to): &(u32, u32)| match self
            .arrows
            .binary_search(&(self.rank[from as usize], self.rank[to as usize]))
        {
            Ok(at) => Route { returns: dag.spans[at].returns, path: paths[at] },
            Err(_) => Route { returns: false, path: Path::Loop },
        };
        lanes.iter_mut().for_each(|lane| lane.owner = self.by_rank[lane.owner as usize]);
        Layout {
            keys: blocks.iter().map(|block| block.key.clone()).collect(),
            places: self.rank.iter().map(|&rank| places[rank as usize]).collect(),
            routes: arrows.iter().map(route).collect(),
            lanes,
        }
    }
}
