//! What is behind an overflow card: counts of all of it, and a search within it.

use layout::Sorter;
use model::{Asset, Direction, Kind, Status};
use serde::{Deserialize, Serialize};

use crate::{Standing, outline::Outline};

const LISTED: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FoldQuery {
    pub hub: String,
    pub direction: Direction,
    /// Words that a name or its parent must hold, in any letter case.
    pub words: String,
    pub kind: Option<Kind>,
    pub status: Option<Status>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

pub fn report(outline: &Outline, standings: &[Standing], query: &FoldQuery) -> FoldReport {
    let Some(hub) = outline.position(&query.hub) else { return FoldReport::default() };
    let neighbours = &outline.neighbours[query.direction][hub];
    let mut folded: Vec<u32> = neighbours
        .iter()
        .copied()
        .filter(|&it| standings.get(it as usize).is_some_and(|&it| it != Standing::Shown))
        .collect();
    let mut report = FoldReport {
        hub: outline.asset(hub).place_and_leaf().1.to_owned(),
        shown: (neighbours.len() - folded.len()) as u32,
        folded: folded.len() as u32,
        unfetched: outline.unfetched(hub, query.direction),
        ..FoldReport::default()
    };
    let lower = |text: &str| text.chars().flat_map(char::to_lowercase).collect::<String>();
    let words = lower(&query.words);
    folded.retain(|&at| {
        let asset = outline.asset(at);
        report.kinds[asset.kind as usize] += 1;
        report.statuses[asset.status as usize] += 1;
        let text = lower(&[&asset.name, " ", asset.place_and_leaf().0].concat());
        query.kind.is_none_or(|kind| kind == asset.kind)
            && query.status.is_none_or(|status| status == asset.status)
            && words.split(' ').all(|word| text.contains(word))
    });
    let gravity = |at: u32| outline.asset(at).status.max(Status::Healthy) as i64;
    Sorter::default().sort(&mut folded, |at| -(gravity(at) << 32 | outline.degree(at) as i64));
    report.matching = folded.len() as u32;
    report.assets = folded.iter().take(LISTED).map(|&at| outline.asset(at).clone()).collect();
    report
}
