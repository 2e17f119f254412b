//! Replies other than answers, and refusals.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Asset, AssetId, Column, Context, Evidence, Gap, Happening, Kind, Sides, Time};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Details {
    pub asset: Asset,
    /// The ids of its other names.
    pub aliases: Vec<AssetId>,
    /// Its name as producers have spelled it, where that differs from the one shown.
    pub spellings: Vec<String>,
    pub near_misses: Vec<NearMiss>,
    pub description: Option<String>,
    pub columns: Vec<Column>,
    pub properties: BTreeMap<String, String>,
    /// The latest result of each check, gravest first.
    pub evidence: Vec<Evidence>,
    /// Its recent results and changes, the newest first.
    pub history: Vec<Happening>,
    /// All direct neighbours, counted by kind.
    pub counts: Sides<BTreeMap<Kind, u32>>,
    /// Those that the reader may not see, which are not among the `counts`.
    pub restricted: Sides<u32>,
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
            spellings: Vec::new(),
            near_misses: Vec::new(),
            description: None,
            columns: Vec::new(),
            properties: BTreeMap::new(),
            evidence: Vec::new(),
            history: Vec::new(),
            counts: Sides::default(),
            restricted: Sides::default(),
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
    pub context: Context,
    pub first_seen: Time,
    pub last_seen: Time,
    /// The version of the job or pipeline that it was last seen in.
    pub version: Option<String>,
    /// Its job has completed a run without it since.
    pub is_from_earlier_run: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EdgeDetails {
    pub from: Asset,
    pub to: Asset,
    pub witnesses: Vec<Witness>,
}

/// Two assets whose names suggest that they are one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NearMiss {
    pub one: AssetId,
    pub other: AssetId,
    /// How the names differ, as a clause.
    pub difference: String,
}

/// What an open view asks for, to learn whether it is out of date.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pulse {
    /// It differs after each write.
    pub revision: i64,
    /// Those that have evidence.
    pub contexts: Vec<Context>,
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
    /// Where a selector goes wrong, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub character: Option<usize>,
    /// What would let the reader in: `oidc` or `token`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sign_in: Option<String>,
}

impl Problem {
    pub fn new(error: impl ToString) -> Self {
        Self { error: error.to_string(), ..Self::default() }
    }
}

/// Ways to finish the last term of a selector.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Completions {
    pub options: Vec<Completion>,
    /// What is wrong with the selector as it stands.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Completion {
    /// The whole selector, once this is taken.
    pub selector: String,
    /// The method or value that it adds.
    pub word: String,
    /// The asset that it names, if it names one.
    pub asset: Option<Asset>,
}

/// Who is asking, and what the companion lets them do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Reader {
    /// Null for an anonymous or a local reader.
    pub name: Option<String>,
    /// The owners of assets that this reader stands for.
    pub owners: Vec<String>,
    pub is_restricted: bool,
    pub may_save: bool,
    /// Whether saved views outlive the companion, which takes a database.
    pub keeps_views: bool,
}

/// A saved view, as a list shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SavedEntry {
    /// Its short link is `/v/ID`.
    pub id: String,
    pub name: String,
    pub author: Option<String>,
    pub saved_at: Time,
    pub frozen: bool,
    pub may_delete: bool,
}
