//! The one answer that canvas, list, count, CLI and export all show. Promise: it says what it lacks.

use std::{fmt, ops};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Asset, AssetId, Direction, Time};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Answer {
    /// The id that the query's focus resolved to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<AssetId>,
    /// Of an incident: its likeliest cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<AssetId>,
    /// Sorted by id.
    pub assets: Vec<Node>,
    /// Every edge between two of the assets, sorted.
    pub edges: Vec<Edge>,
    pub gaps: Vec<Gap>,
    /// How many assets the query's filters hid.
    #[serde(default, skip_serializing_if = "is_default")]
    pub filtered: u32,
    /// When it was read, if it comes from a frozen view or an exported file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frozen_at: Option<Time>,
}

/// An asset, and how it stands in one answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Node {
    #[serde(flatten)]
    pub asset: Asset,
    /// Hops from the nearest seed. Null for an asset that only an expansion brought in.
    pub hops: Option<u32>,
    /// Its neighbours that are not in the answer. Null if that is not known, and then a gap says why.
    pub hidden: Option<Sides<u32>>,
    /// Its neighbours that the reader may not see. They are not among the `hidden`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restricted: Sides<u32>,
    /// Its neighbours that a filter hid, and beyond which there is nothing to show. They are not among the `hidden`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub filtered: Sides<u32>,
    /// Each way to it passes a job with several inputs and outputs that does not say which feeds which.
    #[serde(default, skip_serializing_if = "is_default")]
    pub possible: bool,
}

impl Node {
    pub fn new(asset: Asset, hops: Option<u32>, hidden: Option<Sides<u32>>) -> Self {
        Self { asset, hops, hidden, restricted: Sides::default(), filtered: Sides::default(), possible: false }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One value for each direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sides<T> {
    pub upstream: T,
    pub downstream: T,
}

impl<T> Sides<T> {
    pub fn from_fn(mut value: impl FnMut(Direction) -> T) -> Self {
        Self { upstream: value(Direction::Upstream), downstream: value(Direction::Downstream) }
    }
}

impl<T> ops::Index<Direction> for Sides<T> {
    type Output = T;

    fn index(&self, direction: Direction) -> &T {
        match direction {
            Direction::Upstream => &self.upstream,
            Direction::Downstream => &self.downstream,
        }
    }
}

impl<T> ops::IndexMut<Direction> for Sides<T> {
    fn index_mut(&mut self, direction: Direction) -> &mut T {
        match direction {
            Direction::Upstream => &mut self.upstream,
            Direction::Downstream => &mut self.downstream,
        }
    }
}

impl Sides<bool> {
    /// For each of so many assets, whether it feeds the focus and whether the focus feeds it.
    pub fn around(focus: Option<usize>, count: usize, edges: &[Sides<usize>]) -> Vec<Self> {
        let mut sides = vec![Self::default(); count];
        for side in Direction::BOTH {
            let (mut neighbours, mut pending) = (vec![Vec::new(); count], Vec::from_iter(focus));
            edges.iter().for_each(|ends| neighbours[ends[side.opposite()]].push(ends[side]));
            while let Some(asset) = pending.pop() {
                let onward = neighbours[asset].iter().filter(|&&next| Some(next) != focus);
                pending.extend(onward.filter(|&&next| !std::mem::replace(&mut sides[next][side], true)));
            }
        }
        sides
    }

    pub fn as_str(self) -> &'static str {
        [["", "downstream"], ["upstream", "both"]][usize::from(self.upstream)][usize::from(self.downstream)]
    }
}

/// There is one edge for each ordered pair of assets, however many producers claim it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Edge {
    pub from: AssetId,
    pub to: AssetId,
    pub kind: EdgeKind,
    /// The job that carries the data, where a producer says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub via: Option<AssetId>,
    /// Of a bridge: the hidden assets on the shortest way that it stands for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub through: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum EdgeKind {
    Flow,
    /// One job starts another.
    Trigger,
    /// It stands for a way through assets that a filter hid. Only answers have these.
    Bridge,
}

/// Something that an answer lacks. What lies past the asked depth is no gap: see [`Node::hidden`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub enum Gap {
    Capped {
        stage: Stage,
        limit: usize,
    },
    Unavailable {
        lacks: Lack,
        store: String,
        cause: String,
        /// The time-out that fired, if one did.
        timeout_ms: Option<u64>,
    },
    /// One store has news of these assets that the other has yet to hear.
    Pending {
        assets: Vec<AssetId>,
    },
    Restricted {
        count: usize,
    },
    NoColumnLineage {
        assets: Vec<AssetId>,
    },
    /// The moment asked about lies before the evidence that is kept.
    Expired {
        before: Time,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Seeds,
    Upstream,
    Downstream,
    Estate,
    /// Following what filters hide took too many steps.
    Bridges,
    /// The question goes past what a frozen view or an exported file holds.
    Snapshot,
}

/// What a store that is down would have given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Lack {
    Lineage,
    Attributes,
}

impl Gap {
    /// Whether asking again may close it.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Unavailable { .. } | Self::Pending { .. })
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capped { stage: Stage::Seeds, limit } => write!(out, "Only the first {limit} matches were followed"),
            Self::Capped { stage: Stage::Upstream, limit } => write!(out, "Upstream was cut at {limit} assets"),
            Self::Capped { stage: Stage::Downstream, limit } => write!(out, "Downstream was cut at {limit} assets"),
            Self::Capped { stage: Stage::Estate, limit } => write!(out, "The answer was cut at {limit} assets"),
            Self::Capped { stage: Stage::Bridges, limit } => {
                write!(out, "Some ways through hidden assets are not drawn: following them was cut at {limit} steps")
            }
            Self::Capped { stage: Stage::Snapshot, limit } => {
                write!(out, "The lineage goes on past the {limit} assets that this snapshot holds")
            }
            Self::Unavailable { lacks, store, cause, .. } => {
                let what = if *lacks == Lack::Lineage { "Lineage is" } else { "Attributes are" };
                write!(out, "{what} unavailable. {store}: {cause}")
            }
            Self::Pending { assets } => write!(out, "Changes are still arriving for {} of the assets", assets.len()),
            Self::Restricted { count: 1 } => write!(out, "One adjoining asset is restricted"),
            Self::Restricted { count } => write!(out, "{count} adjoining assets are restricted"),
            Self::Expired { before } => {
                write!(out, "Results from before {before} are no longer kept, so statuses are missing")
            }
            Self::NoColumnLineage { assets } => write!(out, "No column lineage for {} of the assets", assets.len()),
        }
    }
}

/// Why a file export will not write an answer: a file outlives the warning that came with it.
#[derive(Debug, thiserror::Error)]
#[error("the answer is incomplete, so it was not exported. {0}")]
pub struct Refusal(Gap);

impl Answer {
    pub fn outage(&self) -> Option<&Gap> {
        self.gaps.iter().find(|gap| matches!(gap, Gap::Unavailable { .. }))
    }

    /// Each edge's ends, by their positions among the assets.
    pub fn ends(&self) -> Vec<Sides<usize>> {
        let positions: HashMap<&AssetId, usize> = self.assets.iter().map(|node| &node.asset.id).zip(0..).collect();
        self.edges
            .iter()
            .map(|edge| Sides { upstream: positions[&edge.from], downstream: positions[&edge.to] })
            .collect()
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.assets.binary_search_by(|node| node.asset.id.as_str().cmp(id)).ok()
    }

    /// Keeps the assets at some positions. The others count as their neighbours' `hidden`.
    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let mut ends = self.ends().into_iter();
        self.edges.retain(|_| {
            let ends = ends.next().expect("there are ends for each edge");
            for side in Direction::BOTH.into_iter().filter(|&side| !is_kept(ends[side])) {
                self.assets[ends[side.opposite()]].hidden.iter_mut().for_each(|hidden| hidden[side] += 1);
            }
            is_kept(ends.upstream) && is_kept(ends.downstream)
        });
        let mut positions = 0..;
        self.assets.retain(|_| positions.next().is_some_and(&is_kept));
    }

    pub fn check_exportable(&self) -> Result<(), Refusal> {
        let blocks = |gap: &&Gap| gap.is_passing() || matches!(gap, Gap::Capped { .. });
        self.gaps.iter().find(blocks).map_or(Ok(()), |gap| Err(Refusal(gap.clone())))
    }
}
