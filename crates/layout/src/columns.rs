//! Assigns columns. Promise: every span ends in a later column than it starts in.

use crate::adjacency::{Adjacency, Dag};

/// Steps of search for each end of a span: what any diagram gets, and what only a small one can afford.
const STEPS: [usize; 2] = [6, 150];
const STEP_BUDGET: usize = 600_000;

/// Nodes, and spans between them that must be so many columns long at least.
pub struct Constraints {
    pub spans: Vec<(u32, u32)>,
    pub lengths: Vec<i32>,
    /// For each node, what is gained if it moves one column right. They add up to zero.
    pub pulls: Vec<i32>,
}

impl Constraints {
    /// Each arrow wants to be short.
    pub fn new(dag: &Dag) -> Self {
        let pull = |node: u32| dag.links.rights(node).len() as i32 - dag.links.lefts(node).len() as i32;
        Self {
            spans: dag.spans.clone(),
            lengths: vec![1; dag.spans.len()],
            pulls: (0..dag.order.len() as u32).map(pull).collect(),
        }
    }
}

/// Longest-path layering piles sources up on the left. This goes on toward the greatest gain.
///
/// That is the dual of a flow. A node that wants to move right has so many units to send, along spans that have no
/// slack, to nodes that want to move left. Where it reaches none, all that it does reach can move as one, for a gain.
/// Unlike network simplex, this is of use when cut short: the searches that end soon find the most.
pub fn short(Constraints { spans, lengths, pulls }: Constraints) -> Vec<i32> {
    let count = pulls.len();
    let order = Adjacency::new(count, spans.iter().copied()).topological();
    let incident =
        Adjacency::new(count, spans.iter().zip(0..).flat_map(|(&(left, right), at)| [(left, at), (right, at)]));
    let (columns, flow, reached_by) = (vec![0; count], vec![0; spans.len()], vec![UNREACHED; count]);
    let mut network =
        Network { spans, lengths, incident, columns, excess: pulls, flow, reached_by, reached: Vec::new() };
    for &node in &order {
        for &span in network.incident[node].iter().filter(|&&span| network.spans[span as usize].1 == node) {
            network.columns[node as usize] -= network.slack(span).min(0);
        }
    }
    for span in 0..network.spans.len() {
        if network.lengths[span] == 1 && network.slack(span as u32) == 0 {
            network.flow[span] = 1;
            network.excess[network.spans[span].0 as usize] -= 1;
            network.excess[network.spans[span].1 as usize] += 1;
        }
    }
    let most = (STEP_BUDGET / (network.spans.len() * 2).max(1)).min(STEPS[1]);
    for steps in [STEPS[0], most].into_iter().filter(|&steps| steps >= STEPS[0]) {
        order.iter().rev().for_each(|&node| network.relieve(node, 1, steps));
        order.iter().for_each(|&node| network.relieve(node, -1, steps));
    }
    network.columns
}

const UNREACHED: u32 = u32::MAX;

struct Network {
    spans: Vec<(u32, u32)>,
    lengths: Vec<i32>,
    incident: Adjacency,
    columns: Vec<i32>,
    excess: Vec<i32>,
    flow: Vec<i32>,
    /// The span by which the search came to each box.
    reached_by: Vec<u32>,
    reached: Vec<u32>,
}

impl Network {
    /// `way` is 1 for a box that wants to move right, and -1 for the mirror image.
    fn relieve(&mut self, start: u32, way: i32, steps: usize) {
        let mut steps = (steps * self.incident[start].len()).max(steps * 3) as isize;
        while self.excess[start as usize] * way > 0 && steps > 0 {
            match self.search(start, way, &mut steps) {
                Ok(end) => self.send(start, end, way),
                Err(0) => {}
                Err(_) => {
                    let by = self.room(way) * way;
                    self.reached.iter().for_each(|&node| self.columns[node as usize] += by);
                }
            }
            self.reached.drain(..).for_each(|node| self.reached_by[node as usize] = UNREACHED);
        }
    }

    /// Gives a box that wants to move the other way, or else the steps that are left.
    fn search(&mut self, start: u32, way: i32, steps: &mut isize) -> Result<u32, isize> {
        self.reached.push(start);
        self.reached_by[start as usize] = 0;
        let mut done = 0;
        while let Some(&node) = self.reached.get(done) {
            for &span in &self.incident[node] {
                *steps -= 1;
                if *steps <= 0 {
                    return Err(0);
                }
                let (other, is_ahead) = self.across(span, node, way);
                let is_open = self.flow[span as usize] > 0 || (is_ahead && self.slack(span) == 0);
                if is_open && self.reached_by[other as usize] == UNREACHED {
                    self.reached_by[other as usize] = span;
                    self.reached.push(other);
                    if self.excess[other as usize] * way < 0 {
                        return Ok(other);
                    }
                }
            }
            done += 1;
        }
        Err(*steps)
    }

    fn send(&mut self, start: u32, end: u32, way: i32) {
        let mut amount = (self.excess[start as usize] * way).min(-self.excess[end as usize] * way);
        for is_measured in [false, true] {
            let mut node = end;
            while node != start {
                let span = self.reached_by[node as usize];
                let (before, is_against) = self.across(span, node, way);
                let flow = &mut self.flow[span as usize];
                if is_measured {
                    *flow += if is_against { -amount } else { amount };
                } else if is_against {
                    amount = amount.min(*flow);
                }
                node = before;
            }
        }
        self.excess[start as usize] -= amount * way;
        self.excess[end as usize] += amount * way;
    }

    /// How far what was reached can move. No gain is endless, so some span ahead stops it.
    fn room(&self, way: i32) -> i32 {
        let mut room = i32::MAX;
        for &node in &self.reached {
            for &span in &self.incident[node] {
                let (other, is_ahead) = self.across(span, node, way);
                if is_ahead && self.reached_by[other as usize] == UNREACHED {
                    room = room.min(self.slack(span));
                }
            }
        }
        room
    }

    /// A span's other end, and whether that lies in the way of the move.
    #[inline]
    fn across(&self, span: u32, node: u32, way: i32) -> (u32, bool) {
        let (left, right) = self.spans[span as usize];
        (left ^ right ^ node, (left == node) == (way > 0))
    }

    #[inline]
    fn slack(&self, span: u32) -> i32 {
        let (left, right) = self.spans[span as usize];
        self.columns[right as usize] - self.columns[left as usize] - self.lengths[span as usize]
    }
}

/// Moves boxes from their wished columns only as far as spans force them: the anchor's ancestors left, others right.
pub fn nearest(dag: &Dag, mut columns: Vec<i32>, anchor: Option<u32>) -> Vec<i32> {
    let mut leads_to_anchor = vec![false; columns.len()];
    anchor.iter().for_each(|&anchor| leads_to_anchor[anchor as usize] = true);
    for &node in dag.order.iter().rev() {
        for &left in if leads_to_anchor[node as usize] { dag.links.lefts(node) } else { &[] } {
            leads_to_anchor[left as usize] = true;
            columns[left as usize] = columns[left as usize].min(columns[node as usize] - 1);
        }
    }
    for &node in &dag.order {
        for &left in dag.links.lefts(node) {
            columns[node as usize] = columns[node as usize].max(columns[left as usize] + 1);
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_small_diagram_no_columns_give_shorter_spans() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let pairs = (0..6).flat_map(|to| (0..to).map(move |from| (from, to)));
            let arrows: Vec<_> = pairs.filter(|_| random.u8(..5) < 2).collect();
            let length = |columns: &[i32]| -> Option<i32> {
                arrows
                    .iter()
                    .map(|&(from, to)| Some(columns[to as usize] - columns[from as usize]).filter(|&it| it > 0))
                    .sum()
            };
            let all = (0..6_i32.pow(6)).map(|code| [0, 1, 2, 3, 4, 5].map(|digit| code / 6_i32.pow(digit) % 6));
            let found = short(Constraints::new(&Dag::new(6, &arrows, &|_| unreachable!())));
            assert_eq!(length(&found), all.filter_map(|columns| length(&columns)).min(), "{arrows:?}");
        }
    }
}
