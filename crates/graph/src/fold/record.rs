//! What all scopes together say about one asset.

use std::sync::Arc;

use model::{AssetId, Attributes, EdgeKind, Evidence, Validity};
use serde::{Deserialize, Serialize};

use super::{Profile, Statement};
use crate::{StoreError, health};

/// One asset's whole state: a row of the outbox. The profile is the Catalog's and the parents are the Topology's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub profile: Profile,
    /// One for each asset that ever fed this one, sorted by id.
    pub parents: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub from: AssetId,
    pub kind: EdgeKind,
    pub via: Option<AssetId>,
    pub valid: Validity,
}

impl Record {
    pub(super) fn new(
        id: &AssetId,
        statements: &[Arc<Statement>],
        asset_of: impl Fn(&AssetId) -> Result<AssetId, StoreError>,
    ) -> Result<Self, StoreError> {
        let mut parents = Vec::with_capacity(statements.iter().map(|statement| statement.parents.len()).sum());
        for edge in statements.iter().flat_map(|statement| &statement.parents) {
            let via = edge.via.as_ref().map(&asset_of).transpose()?;
            parents.push(Link { from: asset_of(&edge.from)?, kind: edge.kind, via, valid: edge.valid.clone() });
        }
        // Of the claims for one pair, the first gives the kind and the job: a live one, and one that names a job.
        fn rank(link: &Link) -> impl Ord {
            (&link.from, !link.valid.holds(None), link.kind, link.via.is_none(), &link.via)
        }
        parents.sort_unstable_by(|a, b| rank(a).cmp(&rank(b)));
        parents.dedup_by(|other, first| {
            let is_same_pair = other.from == first.from;
            if is_same_pair {
                first.valid.unite(&other.valid);
            }
            is_same_pair
        });
        Ok(Self { profile: Profile::new(id, statements), parents })
    }
}

/// A builder's word outranks a reader's, and a newer one an older.
pub fn attributes(statements: &[Arc<Statement>]) -> Attributes {
    let described = statements.iter().filter_map(|statement| statement.described.as_ref());
    let mut described: Vec<_> = described.map(|(since, attributes)| (attributes.builds, since, attributes)).collect();
    described.sort_unstable();
    let mut all = described.into_iter().map(|(.., attributes)| attributes);
    let mut sum = all.next().map(|first| Attributes::clone(first)).unwrap_or_default();
    all.for_each(|attributes| sum.combine(attributes));
    sum
}

/// The latest result of each check that still counts.
pub fn evidence(statements: &[Arc<Statement>]) -> Vec<Evidence> {
    let mut evidence: Vec<_> = statements.iter().flat_map(|statement| statement.evidence.iter().cloned()).collect();
    let is_declared = |check: &String| {
        statements.iter().flat_map(|statement| &statement.described).any(|(_, said)| said.checks.contains(check))
    };
    for dropped in statements.iter().flat_map(|statement| &statement.dropped_checks) {
        if !is_declared(dropped) {
            evidence.retain(|result| result.check != *dropped);
        }
    }
    health::keep_latest(&mut evidence);
    evidence
}
