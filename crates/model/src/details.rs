//! Replies other than answers: one asset in full, search matches, the estate at a glance, and refusals.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Asset, AssetId, Column, Evidence, Gap, Kind, Sides, Time};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Details {
    pub asset: Asset,
    /// The ids of its other names.
    pub aliases: Vec<AssetId>,
    pub description: Option<String>,
    pub columns: Vec<Column>,
    pub properties: BTreeMap<String, String>,
    /// The latest result of each check, gravest first.
    pub evidence: Vec<Evidence>,
    /// All direct neighbours, counted by kind.
    pub counts: Sides<BTreeMap<Kind, u32>>,
    /// The first direct neighbours, gravest status first.
    pub neighbours: Sides<Vec<Neighbour>>,
    /// Why the neighbours may not be all that there are.
    pub gaps: Vec<Gap>,
}

impl Details {
    pub fn bare(asset: Asset) -> Self {
        Self {
            asset,
            aliases: Vec::new(),
            description: None,
            columns: Vec::new(),
            properties: BTreeMap::new(),
            evidence: Vec::new(),
            counts: Sides::default(),
            neighbours: Sides::default(),
            gaps: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Neighbour {
    pub asset: Asset,
    pub witnesses: Vec<Witness>,
}

/// A producer that claims an edge.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Witness {
    pub producer: String,
    /// Seen in a run, as opposed to declared.
    pub observed: bool,
    pub first_seen: Time,
    pub last_seen: Time,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Matches {
    /// How many assets match, of which `assets` are the best.
    pub total: usize,
    pub assets: Vec<Asset>,
}

/// Places to start from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Overview {
    pub assets: usize,
    pub edges: usize,
    pub failing: Matches,
    /// The assets with the most direct neighbours, and how many.
    pub hubs: Vec<(Asset, usize)>,
}

/// Why a request got no answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    pub error: String,
    /// What an ambiguous or unknown name might have meant.
    #[serde(default)]
    pub candidates: Vec<Asset>,
}
