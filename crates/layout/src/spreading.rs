//! Spreads large groups over several columns. In the fewest columns that they could have, they would be tall strips,
//! and a wide frame would be empty but for one of them.

use crate::{Diagram, Sorter, adjacency::Dag, groups};

/// A column of a group with no more than so many boxes is left alone.
const ROWS: usize = 32;
/// Each further column costs every arrow one more lane slot.
const MAX_WIDTH: usize = 6;

/// How many columns so many boxes should have.
pub fn width(boxes: usize) -> usize {
    (boxes / ROWS).isqrt().clamp(1, MAX_WIDTH)
}

/// Moves members right, out of the columns of their group that are too full. `spans` are those that the groups may use.
pub fn members(diagram: &Diagram, dag: &Dag, spans: &[(i32, i32)], columns: &mut [i32]) {
    let mut sizes = vec![0; spans.len()];
    diagram.blocks.iter().filter_map(|block| block.group).for_each(|group| sizes[group as usize] += 1);
    if sizes.iter().all(|&size| size <= ROWS) {
        return;
    }
    let mut latest = vec![0; columns.len()];
    for &node in dag.order.iter().rev() {
        let in_group = diagram.blocks[node as usize].group.map(|group| spans[group as usize].1);
        let limits = dag.links.rights(node).iter().map(|&right| latest[right as usize] - 1).chain(in_group);
        latest[node as usize] = limits.min().unwrap_or(i32::MAX - 1);
    }
    let mut filled = vec![Vec::new(); spans.len()];
    for &node in &dag.order {
        let at = node as usize;
        columns[at] =
            dag.links.lefts(node).iter().fold(columns[at], |column, &left| column.max(columns[left as usize] + 1));
        let Some(group) = diagram.blocks[at].group.map(|it| it as usize).filter(|&it| sizes[it] > ROWS) else {
            continue;
        };
        let (filled, (first, last)) = (&mut filled[group], spans[group]);
        filled.resize(sizes[group].min((last - first + 1) as usize), 0);
        let rows = sizes[group].div_ceil(filled.len()).max(ROWS);
        let fill = |column: &i32| {
            filled.get((column - first) as usize).map_or(0, |&filled: &usize| filled.saturating_sub(rows - 1))
        };
        columns[at] = (columns[at]..=latest[at]).take(MAX_WIDTH * 2).min_by_key(fill).unwrap_or(columns[at]);
        filled.get_mut((columns[at] - first) as usize).into_iter().for_each(|filled| *filled += 1);
    }
}

/// Deals a stack of small groups into strips: leftward those that nothing feeds, and rightward those that feed nothing.
pub fn stacks(diagram: &Diagram, dag: &Dag, columns: &mut [i32]) {
    let (mut sizes, mut is_held) = (vec![0; diagram.groups.len()], vec![[false; 2]; diagram.groups.len()]);
    diagram.groups.iter().filter_map(|group| group.parent).for_each(|parent| is_held[parent as usize] = [true; 2]);
    for (block, node) in diagram.blocks.iter().zip(0..) {
        let Some(group) = block.group.map(|it| it as usize) else { continue };
        sizes[group] += 1;
        for (side, others) in [dag.links.lefts(node), dag.links.rights(node)].into_iter().enumerate() {
            is_held[group][side] |= others.iter().any(|&other| diagram.blocks[other as usize].group != block.group);
        }
    }
    let (spans, mut shifts) = (groups::spans(diagram, columns), vec![0; sizes.len()]);
    let stack = |group: u32| match (is_held[group as usize], spans[group as usize]) {
        ([_, false], (first, _)) => i64::from(first) * 2 + 1,
        (_, (_, last)) => i64::from(last) * 2,
    };
    let mut free = Sorter::order(sizes.len(), stack);
    free.retain(|&group| is_held[group as usize] != [true; 2]);
    for stacked in free.chunk_by(|&one, &other| stack(one) == stack(other)) {
        let boxes: usize = stacked.iter().map(|&group| sizes[group as usize]).sum();
        let (way, rows) = (if stack(stacked[0]) & 1 == 1 { 1 } else { -1 }, boxes.div_ceil(width(boxes)));
        let (mut shift, mut widest, mut filled) = (0, 0, 0);
        for group in stacked.iter().map(|&group| group as usize) {
            if filled >= rows {
                (shift, widest, filled) = (shift + widest, 0, 0);
            }
            let own = spans[group].1 - spans[group].0 + 1;
            (shifts[group], widest, filled) = (shift * way, widest.max(own), filled + sizes[group] / own as usize);
        }
    }
    for (column, block) in columns.iter_mut().zip(&diagram.blocks) {
        *column += block.group.map_or(0, |group| shifts[group as usize]);
    }
}
