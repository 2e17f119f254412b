//! An answer indexed for walking.

use std::cmp::Reverse;

use foldhash::HashMap;
use model::{Answer, Direction, Sides, Status};

/// Assets go by their position in the answer.
pub struct Outline {
    pub answer: Answer,
    pub focus: Option<u32>,
    /// The ends of each of the answer's edges.
    pub ends: Vec<(u32, u32)>,
    /// Without self-loops, and in the order in which they come out of a fold.
    pub neighbours: Sides<Vec<Vec<u32>>>,
}

impl Outline {
    pub fn new(mut answer: Answer) -> Self {
        answer.assets.sort_by(|a, b| a.asset.id.cmp(&b.asset.id));
        let positions: HashMap<&str, u32> = answer.assets.iter().map(|node| node.asset.id.as_str()).zip(0..).collect();
        let mut ends = Vec::with_capacity(answer.edges.len());
        answer.edges.retain(|edge| {
            let found = positions.get(edge.from.as_str()).zip(positions.get(edge.to.as_str()));
            ends.extend(found.map(|(&from, &to)| (from, to)));
            found.is_some()
        });
        let focus = answer.focus.as_ref().and_then(|id| positions.get(id.as_str()).copied());
        let mut neighbours = Sides::from_fn(|_| vec![Vec::new(); answer.assets.len()]);
        for &(from, to) in ends.iter().filter(|(from, to)| from != to) {
            neighbours.upstream[to as usize].push(from);
            neighbours.downstream[from as usize].push(to);
        }
        drop(positions);
        let mut outline = Self { answer, focus, ends, neighbours };
        Direction::BOTH.into_iter().for_each(|direction| outline.rank(direction));
        outline
    }

    pub fn position(&self, id: &str) -> Option<u32> {
        self.answer.assets.binary_search_by(|node| node.asset.id.as_str().cmp(id)).ok().map(|at| at as u32)
    }

    pub fn is_failing(&self, asset: u32) -> bool {
        self.answer.assets[asset as usize].asset.status == Status::Failing
    }

    /// Counts neighbours outside the answer too.
    pub fn degree(&self, asset: u32) -> usize {
        let hidden = self.answer.assets[asset as usize].hidden.unwrap_or_default();
        Direction::BOTH.iter().map(|&side| self.neighbours[side][asset as usize].len() + hidden[side] as usize).sum()
    }

    /// Failing assets first, then those on the way to one, then the best connected. Nothing that an expansion fetches
    /// counts, or a link would replay differently from the clicks that made it.
    fn rank(&mut self, direction: Direction) {
        let is_selected = |asset: &u32| self.answer.assets[*asset as usize].hops.is_some();
        let all = 0..self.answer.assets.len() as u32;
        let mut pending: Vec<u32> = all.clone().filter(|asset| self.is_failing(*asset) && is_selected(asset)).collect();
        let mut leads_to_failure = vec![false; all.len()];
        while let Some(asset) = pending.pop() {
            let before = self.neighbours[direction.opposite()][asset as usize].iter().copied().filter(is_selected);
            pending.extend(before.filter(|&other| !std::mem::replace(&mut leads_to_failure[other as usize], true)));
        }
        let rank = |it: u32| Reverse((self.is_failing(it), leads_to_failure[it as usize], self.degree(it)));
        let ranks: Vec<_> = all.map(rank).collect();
        for list in &mut self.neighbours[direction] {
            list.sort_unstable_by_key(|&asset| (ranks[asset as usize], asset));
        }
    }
}
