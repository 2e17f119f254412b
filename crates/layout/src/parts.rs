//! Connected parts: finding them, and packing them side by side so that an estate is a map and not one tall strip.

use crate::{
    Adjacency, Block, COLUMN_PITCH, Diagram, Group, Layout, Path, Place, Route, Sorter,
    grid::{BOX_MARGIN, LANE_MARGIN},
    groups,
};

/// Clear space under a part of several boxes.
const PART_GAP: i32 = 48;

/// Numbers the parts in the order of their first box, and counts them.
fn find(count: usize, pairs: &[(u32, u32)]) -> (Vec<u32>, usize) {
    fn root(leader: &mut [u32], mut node: u32) -> u32 {
        while leader[node as usize] != node {
            leader[node as usize] = leader[leader[node as usize] as usize];
            node = leader[node as usize];
        }
        node
    }
    let mut leader: Vec<u32> = (0..count as u32).collect();
    for &(from, to) in pairs {
        let (from, to) = (root(&mut leader, from), root(&mut leader, to));
        leader[from.max(to) as usize] = from.min(to);
    }
    // A box's leader comes before it, and so has its part's number by then.
    let mut found = 0;
    for node in 0..count {
        let first = leader[node] as usize;
        leader[node] = if first == node { found } else { leader[first] };
        found += u32::from(first == node);
    }
    (leader, found as usize)
}

/// By arrows and by groups.
pub fn of(diagram: &Diagram) -> (Vec<u32>, usize) {
    find(diagram.blocks.len(), &[&diagram.arrows[..], &groups::ties(diagram)].concat())
}

/// Lays out each part as a diagram of its own, from column 0 on, and packs the results.
pub fn one_by_one(diagram: &Diagram, lay_out: &mut dyn FnMut(&Diagram, &[u32]) -> Layout) -> Layout {
    let (part_of, count) = of(diagram);
    let mut part_of_group = vec![0; diagram.groups.len()];
    for (block, &part) in diagram.blocks.iter().zip(&part_of) {
        block.group.into_iter().for_each(|group| part_of_group[group as usize] = part);
    }
    for (at, group) in diagram.groups.iter().enumerate().rev() {
        group.parent.into_iter().for_each(|parent| part_of_group[parent as usize] = part_of_group[at]);
    }
    let part_of_arrow: Vec<u32> = diagram.arrows.iter().map(|arrow| part_of[arrow.0 as usize]).collect();
    let [blocks, arrows, groups] =
        [&part_of, &part_of_arrow, &part_of_group].map(|parts| Adjacency::new(count, parts.iter().copied().zip(0..)));

    let (mut block_in_part, mut group_in_part) = (vec![0; part_of.len()], part_of_group);
    let (mut own, mut layouts, mut extents) = (Diagram::default(), Vec::new(), Vec::new());
    for part in 0..count as u32 {
        blocks[part].iter().zip(0..).for_each(|(&block, at)| block_in_part[block as usize] = at);
        groups[part].iter().zip(0..).for_each(|(&group, at)| group_in_part[group as usize] = at);
        let renumber = |group: Option<u32>| group.map(|group| group_in_part[group as usize]);
        own.blocks.clear();
        own.blocks.extend(
            blocks[part]
                .iter()
                .map(|&at| diagram.blocks[at as usize])
                .map(|it| Block { group: renumber(it.group), ..it }),
        );
        own.groups.clear();
        own.groups.extend(
            groups[part]
                .iter()
                .map(|&at| diagram.groups[at as usize])
                .map(|it| Group { parent: renumber(it.parent), ..it }),
        );
        own.arrows.clear();
        own.arrows.extend(
            arrows[part]
                .iter()
                .map(|&at| diagram.arrows[at as usize])
                .map(|(from, to)| (block_in_part[from as usize], block_in_part[to as usize])),
        );
        let layout = lay_out(&own, &blocks[part]);
        extents.push(Extent::of(&own, &layout));
        layouts.push(layout);
    }

    let mut whole = Layout {
        places: vec![Place::default(); diagram.blocks.len()],
        routes: vec![Route { returns: false, path: Path::Direct }; diagram.arrows.len()],
        lanes: Vec::new(),
        frames: vec![None; diagram.groups.len()],
    };
    for ((mut layout, (columns, down)), part) in layouts.into_iter().zip(pack(&extents)).zip(0..) {
        layout.shift(columns, down);
        for (&block, place) in blocks[part].iter().zip(layout.places) {
            whole.places[block as usize] = Place { part, ..place };
        }
        for (&arrow, mut route) in arrows[part].iter().zip(layout.routes) {
            if let Path::Lane(lane) = &mut route.path {
                *lane += whole.lanes.len() as u32;
            }
            whole.routes[arrow as usize] = route;
        }
        groups[part].iter().zip(layout.frames).for_each(|(&group, frame)| whole.frames[group as usize] = frame);
        layout.lanes.iter_mut().for_each(|lane| lane.owner = blocks[part][lane.owner as usize]);
        whole.lanes.append(&mut layout.lanes);
    }
    whole
}

struct Extent {
    columns: i32,
    top: i32,
    height: i32,
}

impl Extent {
    fn of(diagram: &Diagram, layout: &Layout) -> Self {
        let (mut columns, mut top, mut bottom) = (0, i32::MAX, i32::MIN);
        let mut include = |y: i32, reach: i32| (top, bottom) = (top.min(y - reach), bottom.max(y + reach));
        for (block, place) in diagram.blocks.iter().zip(&layout.places) {
            include(place.y, (block.height + 1) / 2 + BOX_MARGIN);
            columns = columns.max(place.column + 1);
        }
        layout.lanes.iter().flat_map(|lane| &lane.ys).for_each(|&y| include(y, LANE_MARGIN));
        layout.frames.iter().flatten().flat_map(|it| [it.top, it.bottom]).for_each(|y| include(y, BOX_MARGIN + 2));
        Self { columns, top, height: bottom - top + if layout.places.len() > 1 { PART_GAP } else { 0 } }
    }
}

/// For each part, how many columns and how far down to move it.
///
/// Parts go widest first onto shelves, and shelves into upright strips, whose height aims at a screen's proportions.
fn pack(extents: &[Extent]) -> Vec<(i32, i32)> {
    let area: i64 =
        extents.iter().map(|it| i64::from(it.columns) * i64::from(COLUMN_PITCH) * i64::from(it.height)).sum();
    let tallest = extents.iter().map(|extent| extent.height).max().unwrap_or(0);
    let strip_height = tallest.max((area * 5 / 8).isqrt() as i32);

    let mut by_size = Sorter::order(extents.len(), |part| -i64::from(extents[part as usize].height));
    Sorter::default().sort(&mut by_size, |part| -i64::from(extents[part as usize].columns));
    let mut shifts = vec![(0, 0); extents.len()];
    let (mut strip, mut shelf, mut column) = (0..0, 0..0, 0);
    for part in by_size {
        let Extent { columns: width, top, height } = extents[part as usize];
        if column + width > strip.end {
            (shelf, column) = (shelf.end..shelf.end, strip.start);
        }
        if strip.is_empty() || shelf.start + height > strip_height {
            (strip, shelf) = (strip.end..strip.end + width, 0..0);
            column = strip.start;
        }
        shifts[part as usize] = (column, shelf.start - top);
        (column, shelf.end) = (column + width, shelf.end.max(shelf.start + height));
    }
    shifts
}
