//! An answer indexed for walking.

use std::hash::BuildHasher;

use layout::Adjacency;
use model::{Asset, Direction, Kind, Sides, Status, Table};

/// Assets go by their position in the answer.
pub struct Outline {
    pub table: Table,
    /// What the layout knows each asset by, from one answer to the next.
    pub keys: Vec<u64>,
    /// The statuses as they were when the answer came. Folds go by these, so that news moves no card.
    pub first_statuses: Vec<Status>,
    /// Newer answers have had other assets or edges.
    pub is_outdated: bool,
    /// Without self-loops.
    pub neighbours: Sides<Adjacency>,
    /// Each direct edge, by position, with each job that reads its source and writes its target.
    pub explained: Vec<(u32, u32)>,
}

pub fn key_of(id: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(id)
}

impl Outline {
    pub fn new(table: Table) -> Self {
        let ends: Vec<_> = table.edges.iter().map(|edge| (edge.0, edge.1)).filter(|(from, to)| from != to).collect();
        let neighbours = Sides {
            upstream: Adjacency::new(table.nodes.len(), ends.iter().map(|&(from, to)| (to, from))),
            downstream: Adjacency::new(table.nodes.len(), ends.iter().copied()),
        };
        let is_job: Vec<bool> = table.nodes.iter().map(|node| node.asset.kind == Kind::Job).collect();
        let mut explained = Vec::new();
        for (&(from, to, _), edge) in
            table.edges.iter().zip(0..).filter(|(edge, _)| !is_job[edge.0 as usize] && !is_job[edge.1 as usize])
        {
            let (mut few, mut many) = (&neighbours.downstream[from], &neighbours.upstream[to]);
            if few.len() > many.len() {
                (few, many) = (many, few);
            }
            let jobs = few.iter().filter(|&&it| is_job[it as usize] && many.binary_search(&it).is_ok());
            explained.extend(jobs.map(|&job| (edge, job)));
        }
        let keys = table.nodes.iter().map(|node| key_of(node.asset.id.as_str())).collect();
        Self {
            first_statuses: table.nodes.iter().map(|node| node.asset.status).collect(),
            is_outdated: false,
            table,
            keys,
            neighbours,
            explained,
        }
    }

    pub fn len(&self) -> usize {
        self.table.nodes.len()
    }

    pub fn asset(&self, at: u32) -> &Asset {
        &self.table.nodes[at as usize].asset
    }

    pub fn position(&self, id: &str) -> Option<u32> {
        self.table.position(id).map(|at| at as u32)
    }

    pub fn is_failing(&self, asset: u32) -> bool {
        self.asset(asset).status == Status::Failing
    }

    pub fn was_failing(&self, asset: u32) -> bool {
        self.first_statuses[asset as usize] == Status::Failing
    }

    /// Its neighbours outside the answer.
    pub fn unfetched(&self, asset: u32, side: Direction) -> u32 {
        self.table.nodes[asset as usize].hidden.map_or(0, |hidden| hidden[side])
    }

    /// Counts neighbours outside the answer too.
    pub fn degree(&self, asset: u32) -> usize {
        Direction::BOTH
            .iter()
            .map(|&side| self.neighbours[side][asset].len() + self.unfetched(asset, side) as usize)
            .sum()
    }

    /// What lies within `depth` of the focus, or else all that was picked.
    pub fn selected(&self, depth: Option<Sides<u32>>) -> Vec<bool> {
        let Some((focus, depth)) = self.table.focus.zip(depth) else {
            return self.table.nodes.iter().map(|node| node.hops.is_some()).collect();
        };
        let mut selected = vec![false; self.len()];
        for side in Direction::BOTH {
            self.walk(focus, depth[side], &mut selected, &mut |asset, next| next.extend(&self.neighbours[side][asset]));
        }
        // A bridge is one hop here and several to the companion, so this walk can reach what only an expansion did.
        selected.iter_mut().zip(&self.table.nodes).for_each(|(selected, node)| *selected &= node.hops.is_some());
        selected
    }

    /// Marks what is so many hops from `start` at most. `step` lists where one can go from an asset.
    pub fn walk(&self, start: u32, hops: u32, marks: &mut [bool], step: &mut dyn FnMut(u32, &mut Vec<u32>)) {
        let (mut seen, mut level) = (vec![false; self.len()], vec![start]);
        for left in (0..=hops).rev() {
            level.retain(|&asset| !std::mem::replace(&mut seen[asset as usize], true));
            if level.is_empty() {
                break;
            }
            for asset in std::mem::take(&mut level) {
                marks[asset as usize] = true;
                if left > 0 {
                    step(asset, &mut level);
                }
            }
        }
    }
}
