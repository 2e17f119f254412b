//! Gathers the many lines that fan out from one point, or into one, onto an upright trunk.
//!
//! A line joins the trunk of one of its ends and never both, so a trunk suggests no connection that is not there. Trunks
//! that pass each other have tracks of their own. Where a gutter has no track left, the smaller fans stay as curves.

use layout::{Adjacency, Sorter};

use crate::{
    plan::NONE,
    segment::{Port, Segment, Stroke, Tip},
};

/// Fewer lines going one way read better as curves.
const LEAST_BRANCHES: usize = 5;
/// The height over which a line turns into its trunk, or out of it.
const BEND: i32 = 22;
/// A trunk that went on to each stray branch would take up its track from top to bottom.
const LONGEST_GAP: i32 = 2_400;
/// From the gutter's middle, and clear of the handles on either side.
const TRACKS: [i8; 7] = [0, -12, 12, -6, 6, -18, 18];

/// `items` say which of `item_count` points each segment's tips are at.
pub fn gather(segments: &mut Vec<Segment>, items: &[[u32; 2]], item_count: usize) {
    let fans_of = |at: usize| [0, 1].map(|end| items[at][end] * 2 + u32::from(segments[at].tips[end].x < 0));
    let may_join = |&at: &usize| {
        let Segment { tips: [start, end], stroke, .. } = segments[at];
        (start.y - end.y).abs() >= 2 * BEND && start.x == -end.x && stroke == Stroke::Flow
    };
    let (steep, mut demand): (Vec<usize>, _) =
        ((0..segments.len()).filter(may_join).collect(), vec![0u32; item_count * 2]);
    steep.iter().flat_map(|&at| fans_of(at)).for_each(|fan| demand[fan as usize] += 1);
    // Each is a fan with a segment, whose lowest bit says which of its tips is the fan's.
    let mut joined = Vec::new();
    for &at in &steep {
        let fans = fans_of(at);
        let end = usize::from(demand[fans[1] as usize] > demand[fans[0] as usize]);
        if demand[fans[end] as usize] as usize >= LEAST_BRANCHES {
            joined.push((fans[end], (at * 2 + end) as u32));
        }
    }
    let (mut fans, mut sorter) = (Adjacency::new(item_count * 2, joined.iter().copied()), Sorter::default());
    let mut order: Vec<u32> = joined.iter().filter(|&&(fan, member)| fans[fan][0] == member).map(|it| it.0).collect();
    sorter.sort(&mut order, |fan| -(fans[fan].len() as i64));
    sorter.sort(&mut order, |fan| segments[fans[fan][0] as usize / 2].column.into());

    let (mut taken, mut gutter) = (TRACKS.map(|_| Vec::<[i32; 2]>::new()), None);
    for fan in order {
        let members = fans.get_mut(fan);
        let (first, far) = (&segments[members[0] as usize / 2], |member: u32| {
            segments[member as usize / 2].tips[1 - member as usize % 2].y
        });
        let hub = first.tips[members[0] as usize % 2];
        if gutter.replace(first.column) != Some(first.column) {
            taken.iter_mut().for_each(Vec::clear);
        }
        sorter.sort(members, |member| far(member).into());
        let (above, below) = members.split_at_mut(members.partition_point(|&member| far(member) < hub.y));
        above.reverse();
        let arms = [&*above, &*below].map(|arm| {
            let mut reached = hub.y;
            let near = arm
                .iter()
                .take_while(|&&it| (std::mem::replace(&mut reached, far(it)) - far(it)).abs() <= LONGEST_GAP)
                .count();
            &arm[..near]
        });
        if arms.iter().all(|arm| arm.len() < LEAST_BRANCHES) {
            continue;
        }
        let [top, bottom] = arms.map(|arm| arm.last().map_or(hub.y, |&last| far(last)));
        let free = taken.iter_mut().zip(TRACKS).find_map(|(taken, x)| {
            let at = taken.partition_point(|other| other[1] < top - BEND);
            taken.get(at).is_none_or(|other| other[0] > bottom + BEND).then(|| {
                taken.insert(at, [top, bottom]);
                x
            })
        });
        if let Some(x) = free {
            arms.into_iter().zip([-BEND, BEND]).for_each(|(arm, bend)| grow(segments, hub, arm, x, bend));
        }
    }
}

/// Lays a trunk from `hub` past each of `members`, which then start from it.
fn grow(segments: &mut Vec<Segment>, hub: Tip, members: &[u32], x: i8, bend: i32) {
    let (mut reached, mut inner) = (hub, NONE);
    for (at, end) in members.iter().map(|&member| (member as usize / 2, member as usize % 2)) {
        let (column, far) = (segments[at].column, segments[at].tips[1 - end]);
        let fork = Tip { x, y: far.y - bend, port: Port::Trunk, card: far.card };
        let stem = (inner == NONE).then_some(Tip { y: hub.y + bend, card: hub.card, ..fork });
        for next in stem.into_iter().chain([fork]) {
            segments.push(Segment::new(column, [reached, next], Stroke::Flow, inner));
            (reached, inner) = (next, segments.len() as u32 - 1);
        }
        (segments[at].tips[end], segments[at].continues[1]) = (fork, inner);
    }
}
