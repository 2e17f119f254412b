//! Assigns columns. Promise: every span ends in a later column than it starts in.

use crate::adjacency::Dag;

const TIGHTENING_ROUNDS: usize = 3;

/// Longest-path layering, which piles sources up on the left; so each box then slides, within its slack, toward the
/// side where it has more arrows.
pub fn longest_path(dag: &Dag) -> Vec<i32> {
    let mut columns = vec![0; dag.order.len()];
    push_right(dag, &mut columns);
    for _ in 0..TIGHTENING_ROUNDS {
        // A tie goes right, which lets a whole chain follow its last box, and comes back if its parent did not follow.
        for &node in dag.order.iter().rev().filter(|&&node| dag.rights[node].len() >= dag.lefts[node].len()) {
            columns[node as usize] = latest(dag, &columns, node).unwrap_or(columns[node as usize]);
        }
        for &node in dag.order.iter().filter(|&&node| dag.lefts[node].len() >= dag.rights[node].len()) {
            columns[node as usize] = earliest(dag, &columns, node).unwrap_or(columns[node as usize]);
        }
    }
    columns
}

/// Moves boxes from their wished columns only as far as spans force them: the anchor's ancestors left, others right.
pub fn nearest(dag: &Dag, mut columns: Vec<i32>, anchor: Option<u32>) -> Vec<i32> {
    let mut leads_to_anchor = vec![false; columns.len()];
    anchor.iter().for_each(|&anchor| leads_to_anchor[anchor as usize] = true);
    for &node in dag.order.iter().rev() {
        for &left in if leads_to_anchor[node as usize] { &dag.lefts[node] } else { &[][..] } {
            leads_to_anchor[left as usize] = true;
            columns[left as usize] = columns[left as usize].min(columns[node as usize] - 1);
        }
    }
    push_right(dag, &mut columns);
    columns
}

fn push_right(dag: &Dag, columns: &mut [i32]) {
    for &node in &dag.order {
        columns[node as usize] = columns[node as usize].max(earliest(dag, columns, node).unwrap_or(i32::MIN));
    }
}

fn earliest(dag: &Dag, columns: &[i32], node: u32) -> Option<i32> {
    dag.lefts[node].iter().map(|&left| columns[left as usize] + 1).max()
}

fn latest(dag: &Dag, columns: &[i32], node: u32) -> Option<i32> {
    dag.rights[node].iter().map(|&right| columns[right as usize] - 1).min()
}
