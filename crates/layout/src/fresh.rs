//! A layout from nothing: each part by itself, from as many starts as the diagram's size allows.

use crate::{
    Adjacency, Diagram, Layout, Place,
    adjacency::{Dag, Links},
    arrangement,
    columns::{self, Constraints},
    crossings, cycles,
    grid::{Grid, Tether, Wiring},
    groups,
    isotonic::Wish,
    lanes::{SLOTS_PER_ELEMENT, SPARE_SLOTS},
    leaves, parts,
    rooms::{Hold, Rooms},
    sort::median,
    sweep::{
        Pass::{Around, Behind, Follow, Polish},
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
const GROUP_ROUNDS: usize = 4;
const FRAME_WEIGHT: i64 = 1 << 8;
const NEARLY_LEVEL: i32 = 30;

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
        let rooms = framed(part, &grid, &wiring, y, slot_budget);
        (frames, y) = (rooms.frames(), rooms.y);
    }
    Layout { frames, ..grid.into_layout(&y) }
}

/// Heights that take no notice of frames. A try is judged both by what is drawn, and by the straight lines between
/// boxes, in which each arrow of a shared lane counts.
fn flat(grid: &Grid, wiring: &Wiring, links: &Links, anchor: Option<u32>, budget: usize) -> Vec<i32> {
    let length =
        |&(left, right): &(u32, u32)| (grid.column_of[right as usize] - grid.column_of[left as usize]) as usize;
    let work = grid.dag.spans.iter().map(length).fold(grid.column_of.len(), usize::saturating_add);
    let tries = (budget / work).clamp(if work < SMALL_PART { 2 } else { 1 }, MAX_TRIES);
    let (mut rooms, mut best) = (Rooms::flat(grid), (u64::MAX, Vec::new()));
    for turn in 0..tries {
        let is_as_tree = tries > 1 && turn % 4 == 0 && work < TREE_LIKE;
        let (positions, passes): (_, &[_]) = if is_as_tree {
            let hub = (0..grid.boxes).max_by_key(|&node| links.all(node).len()).filter(|_| turn == 0);
            let root = hub.unwrap_or(grid.dag.order[if turn == 4 { 0 } else { grid.dag.order.len() - 1 }]);
            // The last pass that reorders should run from the root toward the leaves.
            let excess = |node: u32| i32::from(links.rights(node).is_empty()) - i32::from(links.lefts(node).is_empty());
            let ends_rightward = ((0..grid.boxes).map(excess).sum::<i32>() > 0) == (turn != 4);
            let passes = &[Behind, Behind, Behind, Behind, Behind, Follow, Follow, Polish, Polish];
            (arrangement::depth_first(links, root), &passes[usize::from(!ends_rightward)..])
        } else {
            // Following first fetches stray clusters, but squeezes a dense part.
            let passes = &[Follow, Follow, Around, Around, Around, Around, Polish, Polish];
            (arrangement::multilevel(links, turn as u32), if turn % 4 > 1 { passes } else { &passes[2..] })
        };
        let mut sweeper = Sweeper::new(grid, wiring, &mut rooms.stacks, &positions, anchor);
        sweeper.run(passes);
        rooms.y = sweeper.y;
        rooms.straighten(0, wiring);
        if tries == 1 {
            return rooms.y;
        }
        let count = |pairs| crossings::count(pairs, &grid.column_of, &rooms.y);
        let crossings = count(&grid.dag.spans) + count(&wiring.pairs);
        let rise = |&(left, right): &(u32, u32)| u64::from(rooms.y[left as usize].abs_diff(rooms.y[right as usize]));
        let cost = crossings * CROSSING_COST + wiring.pairs.iter().map(rise).sum::<u64>();
        if cost < best.0 {
            best = (cost, std::mem::take(&mut rooms.y));
        }
        if crossings == 0 {
            break;
        }
    }
    best.1
}

/// Draws each group together, and then lets all items follow their neighbours to where those have gone.
fn framed<'a>(part: &Diagram, grid: &'a Grid, wiring: &Wiring, flat: Vec<i32>, budget: usize) -> Rooms<'a> {
    let (mut rooms, holds) = (Rooms::new(grid, part, budget), vec![Hold::Compact; part.groups.len()]);
    let (branches, mut scratch) = (Adjacency::new(grid.lanes.len(), grid.branches()), Vec::new());
    let weight = |item: usize| {
        if grid.is_slot(item as u32) { 1 } else { 2 + grid.dag.links.all(item as u32).len().min(6) as i64 }
    };
    let mut wished = flat;
    for round in 1..=GROUP_ROUNDS {
        let wishes = wished.iter().enumerate().map(|(item, &y)| Wish { y, weight: weight(item) }).collect();
        rooms.settle(wishes, &holds, None, (round == GROUP_ROUNDS).then_some(wiring));
        wished.copy_from_slice(&rooms.y[..grid.reach.len()]);
        for &node in grid.dag.order.iter().filter(|&&node| !grid.dag.links.all(node).is_empty()) {
            // A share of its own height keeps the order of those with one median.
            let (own, middle) = (wished[node as usize], median(grid.dag.links.all(node), &wished, &mut scratch));
            wished[node as usize] = middle + (own - middle) / 16;
        }
        for (at, lane) in grid.lanes.iter().enumerate() {
            let (owner, far) = (lane.owner as usize, median(&branches[at as u32], &rooms.y, &mut scratch));
            for slot in grid.slots(at) {
                wished[slot] = match wiring.tethers[slot] {
                    Tether::Under(it) if rooms.share_a_room(slot, it as usize) => wished[it as usize] + 1,
                    _ if rooms.share_a_room(slot, owner) && part.blocks[owner].group.is_some() => wished[owner],
                    _ => far,
                };
            }
        }
    }

    // Frames now hold still, so that what is outside them can come exactly level with what is inside.
    let holds: Vec<_> = rooms.frames().into_iter().map(|frame| frame.map_or(Hold::Compact, Hold::Within)).collect();
    let last_wish = |item: u32| match (wiring.links.all(item), rooms.y[item as usize]) {
        _ if rooms.is_in_a_group(item) => Wish { y: rooms.y[item as usize], weight: FRAME_WEIGHT },
        (&[only], y) if (rooms.y[only as usize] - y).abs() < NEARLY_LEVEL => {
            Wish { y: rooms.y[only as usize], weight: 1 }
        }
        (_, y) => Wish { y, weight: 1 },
    };
    let wishes = (0..grid.reach.len() as u32).map(last_wish).collect();
    rooms.settle(wishes, &holds, None, None);
    rooms
}
