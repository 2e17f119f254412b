//! What is behind an overflow card: counts of all of it, and a search within it.

use std::cmp::Reverse;

use model::{Asset, Direction, Kind, Sides, Status, Table};

use crate::Standing;

const LISTED: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoldQuery {
    pub hub: String,
    pub direction: Direction,
    /// Words that a name or its parent must hold, in any letter case.
    pub words: String,
    pub kind: Option<Kind>,
    pub status: Option<Status>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FoldReport {
    pub hub: String,
    /// The hub's neighbours on that side: with a card, folded, and cut from the answer by a cap.
    pub shown: u32,
    pub folded: u32,
    pub unfetched: u32,
    /// Of the folded ones, by [`Kind::ALL`] and [`Status::ALL`].
    pub kinds: [u32; Kind::ALL.len()],
    pub statuses: [u32; Status::ALL.len()],
    pub matching: u32,
    /// The first matches: the gravest, and then the best connected.
    pub assets: Vec<Asset>,
}

impl FoldReport {
    /// Linear in the answer.
    pub fn new(answer: &Table, standings: &[Standing], query: &FoldQuery) -> Self {
        let Some(hub) = answer.position(&query.hub) else {
            return Self::default();
        };
        let hidden = |at: usize| answer.nodes[at].hidden.unwrap_or_default();
        let mut degrees: Vec<u32> =
            (0..answer.nodes.len()).map(|at| hidden(at).upstream + hidden(at).downstream).collect();
        let mut neighbours = Vec::new();
        for &(from, to, _) in answer.edges.iter().filter(|edge| edge.0 != edge.1) {
            let ends = Sides { upstream: from as usize, downstream: to as usize };
            Direction::BOTH.into_iter().for_each(|side| degrees[ends[side]] += 1);
            neighbours.extend((ends[query.direction.opposite()] == hub).then_some(ends[query.direction]));
        }
        let mut folded: Vec<usize> =
            neighbours.iter().copied().filter(|&at| standings[at] != Standing::Shown).collect();
        let mut report = Self {
            hub: answer.nodes[hub].asset.place_and_leaf().1.to_owned(),
            shown: (neighbours.len() - folded.len()) as u32,
            folded: folded.len() as u32,
            unfetched: hidden(hub)[query.direction],
            ..Self::default()
        };
        let words = query.words.to_lowercase();
        folded.retain(|&at| {
            let asset = &answer.nodes[at].asset;
            report.kinds[asset.kind as usize] += 1;
            report.statuses[asset.status as usize] += 1;
            let text = [&asset.name, " ", asset.place_and_leaf().0].concat().to_lowercase();
            query.kind.is_none_or(|kind| kind == asset.kind)
                && query.status.is_none_or(|status| status == asset.status)
                && words.split(' ').all(|word| text.contains(word))
        });
        folded.sort_by_key(|&at| Reverse((answer.nodes[at].asset.status.max(Status::Healthy), degrees[at])));
        report.matching = folded.len() as u32;
        report.assets = folded.iter().take(LISTED).map(|&at| answer.nodes[at].asset.clone()).collect();
        report
    }
}
