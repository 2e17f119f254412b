//! Takes heights that were found without groups, and draws each group together into its frame.

use crate::{
    Adjacency, Diagram,
    grid::{Grid, Tether, Wiring},
    isotonic::Wish,
    rooms::{Hold, Rooms},
    sort::median,
};

const ROUNDS: usize = 4;
const FRAME_WEIGHT: i64 = 1 << 8;
const NEARLY_LEVEL: i32 = 30;

type Judge<'a> = &'a dyn Fn(&[i32]) -> u64;

/// In each round items follow their neighbours to where those have gone. The last counts, or the one that `cost` likes.
pub fn settle<'a>(
    part: &Diagram,
    grid: &'a Grid,
    wiring: &Wiring,
    flat: Vec<i32>,
    budget: usize,
    cost: Option<Judge>,
) -> Rooms<'a> {
    let (mut rooms, holds) = (Rooms::new(grid, part, budget), vec![Hold::Compact; part.groups.len()]);
    let weight = |item: u32| if grid.is_slot(item) { 1 } else { 2 + grid.dag.links.all(item).len().min(6) as i64 };
    let weighed = |ys: &[i32]| ys.iter().zip(0..).map(|(&y, item)| Wish { y, weight: weight(item) }).collect();
    let (mut wished, mut best) = (flat, None);
    for _ in 1..ROUNDS + usize::from(cost.is_some()) {
        rooms.settle(weighed(&wished), &holds, None, None);
        let tried = std::mem::replace(&mut wished, followed(part, grid, wiring, &rooms));
        if let Some(cost) =
            cost.map(|cost| cost(&rooms.y)).filter(|&cost| best.as_ref().is_none_or(|&(least, _)| cost < least))
        {
            best = Some((cost, tried));
        }
    }
    rooms.settle(weighed(&best.map_or(wished, |best| best.1)), &holds, None, Some(wiring));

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

fn followed(part: &Diagram, grid: &Grid, wiring: &Wiring, rooms: &Rooms) -> Vec<i32> {
    let (branches, mut scratch) = (Adjacency::new(grid.lanes.len(), grid.branches()), Vec::new());
    let mut wished = rooms.y[..grid.reach.len()].to_vec();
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
    wished
}
