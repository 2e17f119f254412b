//! Every layout made here goes through `verify`, which checks all of the crate's promises by brute force.

use std::collections::{BTreeMap, BTreeSet};

use layout::{Block, Diagram, FRAME_HEADER, Frame, Layout, Path};

pub type Arrows = Vec<(u32, u32)>;

pub fn diagram(count: u32, arrows: &[(u32, u32)]) -> Diagram {
    let block = |key| Block { key, height: if key % 5 == 4 { 27 } else { 44 }, precedence: 0, group: None };
    let arrows: BTreeSet<_> = arrows.iter().copied().filter(|&(from, to)| from != to && from.max(to) < count).collect();
    Diagram { blocks: (0..count.into()).map(block).collect(), arrows: arrows.into_iter().collect(), groups: Vec::new() }
}

pub fn random_arrows(random: &mut fastrand::Rng, count: u32) -> Arrows {
    let cyclic = random.bool();
    let arrows = (0..random.u32(..count * 2)).map(|_| (random.u32(..count), random.u32(..count)));
    arrows.map(|(from, to)| if cyclic { (from, to) } else { (from.min(to), from.max(to)) }).collect()
}

pub fn fresh(diagram: &Diagram) -> Layout {
    verify(diagram, layout::fresh(diagram, None))
}

pub fn update(diagram: &Diagram, before: &Diagram, previous: &Layout, anchor: Option<u64>) -> Layout {
    verify(diagram, layout::update(diagram, before, previous, anchor))
}

/// Without the numbering of its lanes.
pub fn drawing(mut layout: Layout) -> Layout {
    layout.lanes.sort_by_key(|lane| (lane.owner, lane.first_column, lane.returns));
    Layout { routes: Vec::new(), ..layout }
}

/// Of straight lines between the boxes' centres.
pub fn crossings(diagram: &Diagram, layout: &Layout) -> usize {
    let point = |at: u32| (i64::from(layout.places[at as usize].column), i64::from(layout.places[at as usize].y));
    let side = |&(from, to): &(u32, u32), of: u32| {
        let [from, to, of] = [from, to, of].map(point);
        ((to.0 - from.0) * (of.1 - from.1) - (to.1 - from.1) * (of.0 - from.0)).signum()
    };
    let splits = |line: &(u32, u32), other: &(u32, u32)| side(line, other.0) * side(line, other.1) < 0;
    let crossed =
        |(at, line)| diagram.arrows[..at].iter().filter(|other| splits(line, other) && splits(other, line)).count();
    diagram.arrows.iter().enumerate().map(crossed).sum()
}

fn reaches(arrows: &[(u32, u32)], from: u32, to: u32) -> bool {
    let mut seen = vec![from];
    while let Some(next) = arrows.iter().find(|arrow| seen.contains(&arrow.0) && !seen.contains(&arrow.1)) {
        seen.push(next.1);
    }
    seen.contains(&to)
}

fn verify(diagram: &Diagram, layout: Layout) -> Layout {
    let mut occupied: BTreeMap<i32, Vec<(i32, i32)>> = BTreeMap::new();
    for (block, place) in diagram.blocks.iter().zip(&layout.places) {
        occupied.entry(place.column).or_default().push((place.y - block.height / 2, place.y + block.height / 2));
    }
    for lane in &layout.lanes {
        (lane.first_column..).zip(&lane.ys).for_each(|(column, &y)| occupied.entry(column).or_default().push((y, y)));
    }
    for (column, mut extents) in occupied {
        extents.sort_unstable();
        assert!(extents.windows(2).all(|pair| pair[0].1 + 8 <= pair[1].0), "column {column} is crowded: {extents:?}");
    }

    let cycles = layout::cycles(diagram.blocks.len(), &diagram.arrows);
    for (&(from, to), route) in diagram.arrows.iter().zip(&layout.routes) {
        let [start, end] = [from, to].map(|end| layout.places[end as usize].column);
        let crossed = if route.returns { end..start + 1 } else { start + 1..end };
        assert!(if route.returns { end < start } else { start < end });
        match route.path {
            Path::Direct => assert!(crossed.is_empty()),
            Path::Stubs => assert!(!crossed.is_empty()),
            Path::Lane(lane) => {
                let lane = &layout.lanes[lane as usize];
                assert!([from, to].contains(&lane.owner) && lane.returns == route.returns && !crossed.is_empty());
                assert!(lane.first_column <= crossed.start && crossed.end <= lane.first_column + lane.ys.len() as i32);
            }
        }
        let in_cycle = cycles[from as usize].is_some() && cycles[from as usize] == cycles[to as usize];
        assert!(in_cycle || !route.returns, "{from}>{to} points left outside a cycle");
        if diagram.arrows.len() < 100 {
            assert_eq!(in_cycle, reaches(&diagram.arrows, to, from), "{from}>{to}");
        }
    }
    verify_frames(diagram, &layout);
    layout
}

fn verify_frames(diagram: &Diagram, layout: &Layout) {
    let framed = || (0..).zip(&layout.frames).filter_map(|(group, frame)| Some((group, (*frame)?)));
    let around = |group: Option<u32>| std::iter::successors(group, |&group| diagram.groups[group as usize].parent);
    for (group, frame) in framed().take(50) {
        let check = |within: Option<u32>, other: Frame| {
            if around(within).any(|outer| outer == group) {
                assert!(frame.first_column <= other.first_column && other.last_column <= frame.last_column);
                assert!(
                    frame.top + FRAME_HEADER <= other.top && other.bottom < frame.bottom,
                    "{other:?} is not in {frame:?}"
                );
            } else {
                let is_beside = other.last_column < frame.first_column || frame.last_column < other.first_column;
                assert!(is_beside || other.bottom < frame.top || frame.bottom < other.top, "{other:?} is in {frame:?}");
            }
        };
        for (block, place) in diagram.blocks.iter().zip(&layout.places) {
            let (top, bottom) = (place.y - block.height / 2, place.y + block.height / 2);
            check(block.group, Frame { first_column: place.column, last_column: place.column, top, bottom });
        }
        let others = framed().filter(|&(other, _)| around(Some(group)).all(|outer| outer != other));
        others.for_each(|(other, frame)| check(Some(other), frame));
    }
}
