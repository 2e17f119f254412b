//! What groups ask of the columns: that their members stay near each other, and how many columns their frames span.

use crate::{
    Block, Diagram, Sorter,
    adjacency::Dag,
    columns::{self, Constraints},
    cycles, spreading,
};

/// A first and a last column, with none between.
pub const NO_SPAN: (i32, i32) = (i32::MAX, i32::MIN);

/// Pairs that chain the members of each group together, and each group to its parent.
pub fn ties(diagram: &Diagram) -> Vec<(u32, u32)> {
    let (mut last, mut ties) = (vec![None; diagram.groups.len()], Vec::new());
    for (block, at) in diagram.blocks.iter().zip(0..) {
        let mut group = block.group;
        while let Some(within) = group {
            let before = last[within as usize].replace(at);
            ties.extend(before.map(|before| (before, at)));
            group = diagram.groups[within as usize].parent.filter(|_| before.is_none());
        }
    }
    ties
}

/// Columns in which frames are narrow, and a group lies wholly left of one that it feeds, unless that feeds it too.
///
/// Each frame's two sides are nodes that pull toward each other, and take the members along.
pub fn columns(diagram: &Diagram, dag: &Dag) -> Vec<i32> {
    let (boxes, groups) = (diagram.blocks.len() as u32, diagram.groups.len());
    let [left, right] = [0, 1].map(|side| move |group: u32| boxes + group * 2 + side);
    let (mut constraints, mut members) = (Constraints::new(dag), vec![0; groups]);
    let mut require = |from: u32, to: u32, length: i32| {
        constraints.spans.push((from, to));
        constraints.lengths.push(length);
    };
    let mut sizes = vec![0; groups];
    for (group, at) in diagram.blocks.iter().zip(0..).filter_map(|(block, at)| Some((block.group?, at))) {
        require(left(group), at, 0);
        require(at, right(group), 0);
        sizes[group as usize] += 1 + dag.links.all(at).len() as i32;
        members[group as usize] += 1;
    }
    for (group, at) in diagram.groups.iter().zip(0..) {
        require(left(at), right(at), spreading::width(members[at as usize]) as i32 - 1);
        if let Some(parent) = group.parent {
            require(left(parent), left(at), 0);
            require(right(at), right(parent), 0);
        }
    }
    feeding(diagram, dag, &mut |from, to| require(right(from), left(to), 1));
    constraints.pulls.extend(sizes.iter().flat_map(|&size| [size + 1, -size - 1]));

    let mut columns = columns::short(constraints);
    let spans: Vec<_> = columns.split_off(boxes as usize).chunks(2).map(|sides| (sides[0], sides[1])).collect();
    spreading::members(diagram, dag, &spans, &mut columns);
    spreading::stacks(diagram, dag, &mut columns);
    columns
}

/// Finds the sibling groups of which the first feeds the second, and no path leads back.
fn feeding(diagram: &Diagram, dag: &Dag, found: &mut dyn FnMut(u32, u32)) {
    let (boxes, parent) = (diagram.blocks.len() as u32, |group: u32| diagram.groups[group as usize].parent);
    let mut depths = Vec::<u32>::with_capacity(diagram.groups.len());
    diagram.groups.iter().for_each(|group| depths.push(group.parent.map_or(0, |it| depths[it as usize] + 1)));
    for depth in 0..=depths.iter().copied().max().unwrap_or(0) {
        let unit = |(block, at): (&Block, u32)| {
            let group = std::iter::successors(block.group, |&it| parent(it)).find(|&it| depths[it as usize] == depth);
            group.map_or(at, |group| boxes + group)
        };
        let units: Vec<u32> = diagram.blocks.iter().zip(0..).map(unit).collect();
        let spans = dag.spans.iter().map(|span| (units[span.0 as usize], units[span.1 as usize]));
        let spans: Vec<_> = spans.filter(|(from, to)| from != to).collect();
        let are_siblings =
            |&&(from, to): &&(u32, u32)| from.min(to) >= boxes && parent(from - boxes) == parent(to - boxes);
        let mut pairs: Vec<u64> =
            spans.iter().filter(are_siblings).map(|&(from, to)| u64::from(from) << 32 | u64::from(to)).collect();
        if pairs.is_empty() {
            continue;
        }
        pairs.sort_unstable();
        pairs.dedup();
        let cycles = cycles::find(units.len() + depths.len(), &spans);
        for (from, to) in pairs.into_iter().map(|pair| ((pair >> 32) as u32, pair as u32)) {
            if cycles[from as usize].is_none() || cycles[from as usize] != cycles[to as usize] {
                found(from - boxes, to - boxes);
            }
        }
    }
}

/// The first and last column of each group.
pub fn spans(diagram: &Diagram, columns: &[i32]) -> Vec<(i32, i32)> {
    let mut spans = vec![NO_SPAN; diagram.groups.len()];
    let widen = |span: &mut (i32, i32), (first, last): (i32, i32)| *span = (span.0.min(first), span.1.max(last));
    for (block, &column) in diagram.blocks.iter().zip(columns) {
        block.group.into_iter().for_each(|group| widen(&mut spans[group as usize], (column, column)));
    }
    for (at, group) in diagram.groups.iter().enumerate().rev() {
        let span = spans[at];
        group.parent.into_iter().for_each(|parent| widen(&mut spans[parent as usize], span));
    }
    spans
}

/// Once the narrower groups have used up `budget`, the rest get no span.
pub fn framed_spans(diagram: &Diagram, columns: &[i32], budget: usize) -> Vec<(i32, i32)> {
    let mut spans = spans(diagram, columns);
    let width = |(first, last): (i32, i32)| i64::from(last - first + 1);
    let mut left = budget as i64;
    for group in Sorter::order(spans.len(), |group| width(spans[group as usize])) {
        left -= width(spans[group as usize]);
        if left < 0 {
            spans[group as usize] = NO_SPAN;
        }
    }
    spans
}
