//! What all scopes together say about one asset.

use std::{collections::BTreeMap, hash::Hash, sync::Arc};

use foldhash::HashSet;
use model::{Asset, AssetId, Attributes, Context, EdgeKind, Evidence, Kind, Status, Validity, Word, platform};
use serde::{Deserialize, Serialize};

use super::Statement;
use crate::{StoreError, health};

/// One asset's whole state: a row of the outbox. The profile is the Catalog's and the parents are the Topology's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub profile: Profile,
    /// One for each asset that ever fed this one, sorted by id.
    pub parents: Vec<Link>,
}

/// All that finding, filtering and showing an asset needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// With no status, since that depends on the context.
    asset: Asset,
    pub valid: Validity,
    pub aliases: Box<[AssetId]>,
    pub nicknames: Box<[Word]>,
    pub properties: Box<[(Word, Word)]>,
    statuses: Arc<[(Context, Status)]>,
}

/// An estate has few distinct lists of owners, tags and statuses.
#[derive(Default)]
pub(crate) struct SharedLists {
    words: HashSet<Arc<[Word]>>,
    statuses: HashSet<Arc<[(Context, Status)]>>,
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

impl Profile {
    pub(crate) fn new(id: &AssetId, statements: &[Arc<Statement>]) -> Self {
        let attributes = attributes(statements);
        let spellings = statements.iter().map(|it| (it.name.id.name() != id.name(), it.first_seen, &it.name.spelling));
        let name = spellings.min().map_or_else(|| id.name().into(), |(.., spelling)| spelling.clone());
        let platform = attributes.platform.or_else(|| id.platform().map(str::to_owned));
        let usual_kind = if id.is_job() { Kind::Job } else { platform::usual_kind(platform.as_deref().unwrap_or("")) };
        let asset = Asset {
            id: id.clone(),
            kind: attributes.kind.unwrap_or(usual_kind),
            role: attributes.role.map(Word::from),
            platform: platform.map(Word::from),
            parent: attributes.parent.map(Word::from),
            name,
            owners: attributes.owners.into_iter().flatten().map(Word::from).collect(),
            tags: attributes.tags.into_iter().flatten().map(Word::from).collect(),
            status: Status::Unknown,
        };

        let mut valid = Validity::default();
        statements.iter().for_each(|statement| valid.unite(&statement.valid));
        let names = statements.iter().map(|statement| &statement.name.id);
        let mut aliases: Vec<_> = names.filter(|name| *name != id).cloned().collect();
        aliases.sort_unstable();
        aliases.dedup();
        let mut statuses = BTreeMap::new();
        for result in evidence(statements) {
            let status: &mut Status = statuses.entry(result.context.clone()).or_default();
            *status = result.status().max(*status);
        }
        Self {
            asset: placed(asset),
            valid,
            aliases: aliases.into(),
            nicknames: attributes.nicknames.into_iter().map(Word::from).collect(),
            properties: attributes.properties.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
            statuses: statuses.into_iter().collect(),
        }
    }

    /// For an asset that another system describes. It has no history, and its status is production's.
    pub fn foreign(mut asset: Asset, nickname: &str) -> Self {
        Self {
            statuses: [(Context::default(), std::mem::take(&mut asset.status))].into(),
            asset: placed(asset),
            valid: Validity::always(),
            aliases: Box::default(),
            nicknames: [nickname.into()].into(),
            properties: Box::default(),
        }
    }

    /// Gives up its own lists for equal ones that other profiles hold.
    pub(crate) fn share(&mut self, lists: &mut SharedLists) {
        fn share<T: Hash + Eq>(list: &mut Arc<[T]>, known: &mut HashSet<Arc<[T]>>) {
            match known.get(list) {
                Some(equal) => *list = equal.clone(),
                None => _ = known.insert(list.clone()),
            }
        }
        share(&mut self.asset.owners, &mut lists.words);
        share(&mut self.asset.tags, &mut lists.words);
        share(&mut self.statuses, &mut lists.statuses);
    }

    /// The asset without its status.
    pub fn card(&self) -> &Asset {
        &self.asset
    }

    pub fn id(&self) -> &AssetId {
        &self.asset.id
    }

    pub fn asset(&self, context: &Context) -> Asset {
        Asset { status: self.status(context), ..self.asset.clone() }
    }

    pub fn status(&self, context: &Context) -> Status {
        let within = self.statuses.iter().filter(|(other, _)| context.covers(other));
        within.map(|&(_, status)| status).max().unwrap_or_default()
    }

    /// Everything that it can be found by, other than an id.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let aliases = self.aliases.iter().map(AssetId::name);
        [&*self.asset.name].into_iter().chain(aliases).chain(self.nicknames.iter().map(Word::as_str))
    }
}

fn placed(asset: Asset) -> Asset {
    Asset { parent: Some(Word::from(asset.place_and_leaf().0)).filter(|parent| !parent.is_empty()), ..asset }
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
