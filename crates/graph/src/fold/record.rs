//! What all scopes together say about one asset.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::HashMap;

use model::{AssetId, Attributes, EdgeKind, Evidence, Time, Validity, Word};
use serde::{Deserialize, Serialize};

use super::{Profile, Statement};
use crate::StoreError;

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
        results: &[Evidence],
        asset_of: impl Fn(&AssetId) -> Result<AssetId, StoreError>,
    ) -> Result<Self, StoreError> {
        let mut parents = Vec::with_capacity(statements.iter().map(|statement| statement.parents.len()).sum());
        for edge in
            statements.iter().flat_map(|statement| &statement.parents).filter(|edge| !edge.tenure.valid.is_empty())
        {
            let via = edge.via.as_ref().map(&asset_of).transpose()?;
            parents.push(Link { from: asset_of(&edge.from)?, kind: edge.kind, via, valid: edge.tenure.valid.clone() });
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
        Ok(Self { profile: Profile::new(id, statements, results), parents })
    }
}

/// A builder's word outranks a reader's, and a newer one an older. Where a builder lists all columns, others only add
/// to what is known of those: a reader's old schema must not bring a dropped column back.
pub fn attributes(statements: &[Arc<Statement>]) -> Attributes {
    let described = statements.iter().filter_map(|it| Some((it.described.since, it.described.attributes.as_ref()?)));
    let mut described: Vec<_> = described.map(|(since, attributes)| (attributes.builds, since, attributes)).collect();
    described.sort_unstable();
    let mut all = described.iter().map(|(.., attributes)| attributes);
    let mut sum = all.next().map(|first| Attributes::clone(first)).unwrap_or_default();
    all.for_each(|attributes| sum.combine(attributes));
    if let Some(built) =
        described.iter().rev().filter(|it| it.0 && described.len() > 1).find_map(|it| it.2.all_columns())
    {
        let places: HashMap<String, usize> = built.iter().map(|column| column.name.to_lowercase()).zip(0..).collect();
        let columns = sum.columns.get_or_insert_default();
        columns.retain(|column| places.contains_key(&column.name.to_lowercase()));
        columns.sort_by_cached_key(|column| places[&column.name.to_lowercase()]);
    }
    sum
}

/// The checks that had been declared by a moment, and that no statement declares. Their results no longer count.
pub fn dropped_checks(statements: &[Arc<Statement>], at: Option<Time>) -> Box<[Word]> {
    let once = statements.iter().flat_map(|it| &it.checks).filter(|check| at.is_none_or(|at| check.1 <= at));
    let mut dropped: BTreeSet<&String> = once.map(|check| &check.0).collect();
    let declared = statements.iter().flat_map(|it| &it.described.attributes).flat_map(|said| &said.checks);
    declared.for_each(|check| _ = dropped.remove(check));
    dropped.into_iter().map(Word::from).collect()
}
