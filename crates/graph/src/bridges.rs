//! Takes hidden assets out of an answer. Promise: what could reach what still can, and an asset whose neighbours went
//! does not pass for a source or a sink.

use std::collections::VecDeque;

use model::{Answer, Direction, Edge, EdgeKind, Gap, Sides, Stage};

use crate::Reach;

/// A hidden hub joins each of its parents to each of its children, so bridges can far outnumber edges.
const MAX_STEPS: usize = 2_000_000;

/// An answer's edges, by position.
struct Ways<'a> {
    answer: &'a Answer,
    is_hidden: &'a [bool],
    neighbours: Sides<Vec<Vec<usize>>>,
}

/// More hops from the hidden assets at which these expansions have stopped.
pub fn onward(answer: &Answer, is_hidden: &[bool], expansions: &[Reach]) -> Vec<Reach> {
    let Some(cap) = expansions.first().map(|expansion| expansion.cap) else { return Vec::new() };
    let ways = Ways::new(answer, is_hidden);
    let from_side = |direction: Direction| {
        let starts = expansions.iter().filter(|it| it.direction == direction);
        let reached = ways.through(starts.filter_map(|it| answer.position(it.seeds[0].as_str())).collect(), direction);
        let open = (0..reached.len()).filter(|&at| reached[at] && ways.goes_on(at, direction));
        Reach { seeds: open.map(|at| answer.assets[at].asset.id.clone()).collect(), direction, hops: 1, cap }
    };
    Direction::BOTH.into_iter().map(from_side).filter(|reach| (1..=cap).contains(&reach.seeds.len())).collect()
}

pub fn hide(answer: &mut Answer, is_hidden: &[bool]) {
    let ways = Ways::new(answer, is_hidden);
    let ((bridges, is_whole), ends) = (ways.bridges(), Sides::from_fn(|side| ways.ends(side)));
    let mut edges = answer.ends().into_iter();
    answer.edges.retain(|_| edges.next().is_some_and(|it| !is_hidden[it.upstream] && !is_hidden[it.downstream]));
    answer.edges.extend(bridges);
    answer.edges.sort_unstable();
    for (at, node) in answer.assets.iter_mut().enumerate() {
        for side in Direction::BOTH {
            let [open, closed, restricted] = ends[side][at];
            node.hidden.iter_mut().for_each(|hidden| hidden[side] += open);
            node.filtered[side] += closed;
            node.restricted[side] += restricted;
        }
    }
    let mut flags = is_hidden.iter();
    answer.assets.retain(|_| flags.next() == Some(&false));
    answer.filtered += (is_hidden.len() - answer.assets.len()) as u32;
    answer.gaps.extend((!is_whole).then_some(Gap::Capped { stage: Stage::Bridges, limit: MAX_STEPS }));
}

impl<'a> Ways<'a> {
    fn new(answer: &'a Answer, is_hidden: &'a [bool]) -> Self {
        let mut neighbours = Sides::from_fn(|_| vec![Vec::new(); is_hidden.len()]);
        for ends in answer.ends() {
            Direction::BOTH.into_iter().for_each(|side| neighbours[side][ends[side.opposite()]].push(ends[side]));
        }
        Self { answer, is_hidden, neighbours }
    }

    /// Whether it may have neighbours on that side that the answer lacks.
    fn goes_on(&self, asset: usize, side: Direction) -> bool {
        self.answer.assets[asset].hidden.is_none_or(|hidden| hidden[side] > 0)
    }

    /// Marks the hidden assets that lie on one side of these, with only hidden ones between.
    fn through(&self, mut pending: Vec<usize>, side: Direction) -> Vec<bool> {
        let mut reached = vec![false; self.is_hidden.len()];
        while let Some(asset) = pending.pop() {
            let hidden = self.neighbours[side][asset].iter().filter(|&&next| self.is_hidden[next]);
            pending.extend(hidden.filter(|&&next| !std::mem::replace(&mut reached[next], true)));
        }
        reached
    }

    /// For each asset, its hidden neighbours on one side: those that may lead out of the answer, those that lead to
    /// nothing that could be shown, and those that lead to something restricted.
    fn ends(&self, side: Direction) -> Vec<[u32; 3]> {
        let leading_to = |is_goal: &dyn Fn(usize) -> bool| {
            let goals: Vec<usize> = (0..self.is_hidden.len()).filter(|&at| is_goal(at)).collect();
            let mut leads = self.through(goals.clone(), side.opposite());
            goals.into_iter().for_each(|goal| leads[goal] = true);
            leads
        };
        let open = leading_to(&|at| self.is_hidden[at] && self.goes_on(at, side));
        let bridged = leading_to(&|at| !self.is_hidden[at]);
        let barred = leading_to(&|at| self.is_hidden[at] && self.answer.assets[at].restricted[side] > 0);
        let count = |neighbours: &Vec<usize>| {
            let those =
                |is: &dyn Fn(usize) -> bool| neighbours.iter().filter(|&&it| self.is_hidden[it] && is(it)).count();
            [those(&|it| open[it]), those(&|it| !open[it] && !bridged[it]), those(&|it| barred[it])].map(|it| it as u32)
        };
        self.neighbours[side].iter().map(count).collect()
    }

    /// Breadth first from each asset that stays, so each bridge is of a shortest way. An edge makes one needless.
    fn bridges(&self) -> (Vec<Edge>, bool) {
        let (mut bridges, mut seen_from, mut steps) = (Vec::new(), vec![usize::MAX; self.is_hidden.len()], 0);
        let (id, mut pending) = (|at: usize| self.answer.assets[at].asset.id.clone(), VecDeque::new());
        for from in (0..self.is_hidden.len()).filter(|&at| !self.is_hidden[at]) {
            pending.push_back((from, 0));
            while let Some((asset, through)) = pending.pop_front() {
                steps += if through > 0 { self.neighbours.downstream[asset].len() } else { 0 };
                if steps > MAX_STEPS {
                    return (bridges, false);
                }
                for &next in &self.neighbours.downstream[asset] {
                    if std::mem::replace(&mut seen_from[next], from) == from {
                        continue;
                    }
                    if self.is_hidden[next] {
                        pending.push_back((next, through + 1));
                    } else if through > 0 {
                        bridges.push(Edge { from: id(from), to: id(next), kind: EdgeKind::Bridge, via: None, through });
                    }
                }
            }
        }
        (bridges, true)
    }
}
