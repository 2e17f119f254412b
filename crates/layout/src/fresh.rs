//! A layout from nothing: each part by itself, from as many starts as the diagram's size allows.

use crate::{
    Diagram, Layout, Place,
    adjacency::{Dag, Links},
    arrangement,
    columns::{self, Constraints},
    crossings, cycles, framing,
    grid::{Grid, Wiring},
    groups,
    lanes::{SLOTS_PER_ELEMENT, SPARE_SLOTS},
    leaves, parts,
    rooms::Rooms,
    sweep::{
        Pass::{self, Around, Behind, Follow, Polish, Untangle},
        Sweeper,
    },
};

/// Boxes and crossed gutters that all tries may visit between them, and the most tries that are of use.
const TRY_BUDGET: usize = 26_000;
const MAX_TRIES: usize = 10;
/// A part this small may well be a tree, and is tried as one however large the whole is.
const SMALL_PART: usize = 100;
/// Beyond this, a start that is made for trees has not been seen to win.
const TREE_LIKE: usize = 4_000;
/// In pixels of rise and fall.
const CROSSING_COST: u64 = 1_000;

/// The passes of a try. Looking only behind suits a sparse part, and squeezes a dense one.
const USUALLY: &[Pass] = &[Around, Around, Around, Around, Untangle, Untangle, Polish];
const WHEN_SPARSE: &[Pass] =
    &[Around, Around, Behind, Behind, Untangle, Untangle, Untangle, Untangle, Follow, Follow, Polish, Polish];
const AS_A_TREE: &[Pass] =
    &[Behind, Behind, Behind, Behind, Behind, Untangle, Untangle, Untangle, Untangle, Follow, Follow, Polish, Polish];

/// `anchor`, a box's position, ends up at column 0 and height 0.
pub fn fresh(diagram: &Diagram, anchor: Option<u32>) -> Layout {
    let whole = diagram.blocks.len() + diagram.arrows.len();
    let mut layout = parts::one_by_one(diagram, &mut |part, members| {
        if part.arrows.is_empty() && part.groups.is_empty() {
            return Layout { places: vec![Place::default()], ..Layout::default() };
        }
        let size = part.blocks.len() + part.arrows.len();
        let share = |budget: usize| (budget as u64 * size as u64 / whole as u64) as usize;
        let anchor = anchor.and_then(|anchor| members.binary_search(&anchor).ok()).map(|at| at as u32);
        connected(part, anchor, SLOTS_PER_ELEMENT * size + share(SPARE_SLOTS), share(TRY_BUDGET))
    });
    if let Some(place) = anchor.map(|anchor| layout.places[anchor as usize]) {
        layout.shift(-place.column, -place.y);
    }
    layout
}

fn connected(part: &Diagram, anchor: Option<u32>, slot_budget: usize, try_budget: usize) -> Layout {
    let dag =
        Dag::new(part.blocks.len(), &part.arrows, &|cycles| cycles::greedy_order(&part.arrows, cycles, &part.blocks));
    let mut columns =
        if part.groups.is_empty() { columns::short(Constraints::new(&dag)) } else { groups::columns(part, &dag) };
    let wrapped = leaves::wrap(&dag, &mut columns, &|_| true);
    let tied =
        (!part.groups.is_empty()).then(|| Links::new(columns.len(), &[&dag.spans[..], &groups::ties(part)].concat()));
    let first = columns.iter().copied().min().unwrap_or(0);
    columns.iter_mut().for_each(|column| *column -= first);
    let grid = Grid::new(part, dag, columns, slot_budget);
    let wiring = grid.wiring(&wrapped);
    let (mut y, mut frames) =
        (flat(&grid, &wiring, tied.as_ref().unwrap_or(&grid.dag.links), anchor, try_budget), Vec::new());
    if !part.groups.is_empty() {
        let judge = |y: &[i32]| judge(&grid, &wiring, y).1;
        let rooms = framing::settle(part, &grid, &wiring, y, slot_budget, (work(&grid) < try_budget).then_some(&judge));
        (frames, y) = (rooms.frames(), rooms.y);
    }
    Layout { frames, ..grid.into_layout(&y) }
}

/// Boxes and gutters that one try visits, or judging it.
fn work(grid: &Grid) -> usize {
    let length =
        |&(left, right): &(u32, u32)| (grid.column_of[right as usize] - grid.column_of[left as usize]) as usize;
    grid.dag.spans.iter().map(length).fold(grid.column_of.len(), usize::saturating_add)
}

/// The crossings and the cost of a try. It is judged both by what is drawn, and by the straight lines between boxes, in
/// which each arrow of a shared lane counts.
fn judge(grid: &Grid, wiring: &Wiring, y: &[i32]) -> (u64, u64) {
    let crossings =
        crossings::count(&grid.dag.spans, &grid.column_of, y) + crossings::count(&wiring.pairs, &grid.column_of, y);
    let rise = |&(left, right): &(u32, u32)| u64::from(y[left as usize].abs_diff(y[right as usize]));
    (crossings, crossings * CROSSING_COST + wiring.pairs.iter().map(rise).sum::<u64>())
}

/// Heights that take no notice of frames.
fn flat(grid: &Grid, wiring: &Wiring, links: &Links, anchor: Option<u32>, budget: usize) -> Vec<i32> {
    let work = work(grid);
    let tries = (budget / work).clamp(if work < SMALL_PART { 2 } else { 1 }, MAX_TRIES);
    let (mut rooms, mut best) = (Rooms::flat(grid), (u64::MAX, Vec::new()));
    for turn in 0..tries {
        let is_as_tree = tries > 1 && turn % 4 == 0 && work < TREE_LIKE;
        let (positions, passes) = if is_as_tree {
            let hub = (0..grid.boxes).max_by_key(|&node| links.all(node).len()).filter(|_| turn == 0);
            let root = hub.unwrap_or(grid.dag.order[if turn == 4 { 0 } else { grid.dag.order.len() - 1 }]);
            // The last pass that reorders should run from the root toward the leaves.
            let excess = |node: u32| i32::from(links.rights(node).is_empty()) - i32::from(links.lefts(node).is_empty());
            let ends_rightward = ((0..grid.boxes).map(excess).sum::<i32>() > 0) == (turn != 4);
            (arrangement::depth_first(links, root), &AS_A_TREE[usize::from(!ends_rightward)..])
        } else {
            (arrangement::multilevel(links, turn as u32), if turn % 4 > 1 { WHEN_SPARSE } else { USUALLY })
        };
        let mut sweeper = Sweeper::new(grid, wiring, &mut rooms.stacks, &positions, anchor);
        sweeper.run(passes);
        rooms.y = sweeper.y;
        rooms.straighten(0, wiring);
        if tries == 1 {
            return rooms.y;
        }
        let (crossings, cost) = judge(grid, wiring, &rooms.y);
        if cost < best.0 {
            best = (cost, std::mem::take(&mut rooms.y));
        }
        if crossings == 0 {
            break;
        }
    }
    best.1
}
