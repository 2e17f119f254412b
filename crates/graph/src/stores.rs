//! What a store must do. Stores fetch and keep; every decision is made in this crate.

use std::{borrow::Cow, sync::Arc};

use model::{
    Asset, AssetId, Claim, Details, Evidence, Gap, Happening, Lack, Matches, Moment, NearMiss, Overview, Scope, Sides,
    Time, Witness,
};

use crate::{
    Criterion, Links, Reach,
    fold::{Description, Record, RunState, Statement},
};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{store}: {cause}")]
pub struct StoreError {
    pub store: String,
    pub cause: String,
    /// The time-out that fired, if that is the cause.
    pub timeout_ms: Option<u64>,
    /// It may end with nothing mended, as when a server restarts.
    pub is_passing: bool,
}

impl StoreError {
    pub fn lasting(store: &str, cause: impl ToString) -> Self {
        Self { store: store.to_owned(), cause: cause.to_string(), timeout_ms: None, is_passing: false }
    }

    pub(crate) fn into_gap(self, lacks: Lack) -> Gap {
        Gap::Unavailable { lacks, store: self.store, cause: self.cause, timeout_ms: self.timeout_ms }
    }
}

/// Owns the edges.
#[expect(async_fn_in_trait, reason = "callers name the store's type, so they can see whether its futures are Send")]
pub trait Topology {
    /// Links that hold every seed, and what each reach reaches: its whole first hop at least, and past its cap if it
    /// has more. A store that stops short is asked again from where it stopped.
    async fn around(&self, reaches: &[Reach], at: Option<Time>) -> Result<Cow<'_, Links>, StoreError>;
}

/// Owns the attributes. It finds, counts and names nothing that the moment's clearance does not admit.
#[expect(async_fn_in_trait, reason = "callers name the store's type, so they can see whether its futures are Send")]
pub trait Catalog {
    /// The assets that exist at the moment and meet the criterion, in any order.
    async fn find(&self, criterion: &Criterion, moment: &Moment) -> Result<Vec<AssetId>, StoreError>;

    /// One entry for each id, in order.
    async fn describe(&self, ids: &[AssetId], moment: &Moment) -> Result<Vec<Option<Asset>>, StoreError>;

    /// A few assets whose names are close to one that matched nothing.
    async fn suggest(&self, name: &str, moment: &Moment) -> Result<Vec<AssetId>, StoreError>;

    /// When an asset that answered to a name left the lineage, if one did.
    fn gone_since(&self, name: &str, moment: &Moment) -> Option<Time>;

    /// The assets with every word of `text` in a name or their parent's, or else with words much like them. Of equal
    /// matches the best connected lead.
    async fn search(&self, text: &str, limit: usize, moment: &Moment) -> Result<Matches, StoreError>;

    async fn overview(&self, moment: &Moment) -> Result<Overview, StoreError>;

    /// All that is known of an asset that `find` gave, and of its edges to these neighbours.
    async fn dossier(
        &self,
        id: &AssetId,
        neighbours: Sides<Vec<Asset>>,
        moment: &Moment,
    ) -> Result<Details, StoreError>;

    /// Who claims each of these edges, given by their ends. The defaults from here on are for a store without claims.
    async fn witnesses(&self, edges: &[[AssetId; 2]], _: &Moment) -> Result<Vec<Vec<Witness>>, StoreError> {
        Ok(vec![Vec::new(); edges.len()])
    }

    /// For each id, what happened to it up to the moment and in its context, the newest first.
    async fn history(&self, ids: &[AssetId], _: Lookback, _: &Moment) -> Result<Vec<Vec<Happening>>, StoreError> {
        Ok(vec![Vec::new(); ids.len()])
    }

    /// All in the estate.
    async fn near_misses(&self, _: &Moment) -> Result<Vec<NearMiss>, StoreError> {
        Ok(Vec::new())
    }

    /// Whether it can be asked about a past moment.
    fn keeps_history(&self) -> bool {
        false
    }

    /// Results from before this have been deleted.
    fn horizon(&self) -> Result<Option<Time>, StoreError> {
        Ok(None)
    }
}

/// How far back a history goes.
#[derive(Clone, Copy)]
pub struct Lookback {
    /// Nothing from this moment or before is given.
    pub since: Time,
    /// The most for each check.
    pub results: usize,
    /// The most that are compared, for each producer.
    pub descriptions: usize,
}

/// Tells a claim from the others of its scope and instant.
pub type Digest = i64;

/// What the fold has made of the claims so far, and the results that they carried.
pub trait Archive {
    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError>;

    /// Those that a statement had before its present one, from `until` back.
    fn descriptions(&self, of: &Statement, until: Time, limit: usize) -> Result<Vec<Description>, StoreError>;

    /// For each [series](Evidence::series), the first that [`results`](Self::results) would give.
    fn latest_results(&self, name: &AssetId, until: Time) -> Result<Vec<Evidence>, StoreError>;

    /// Those in the series of `like`, from `until` back. Of one instant, the gravest comes first.
    fn results(&self, name: &AssetId, like: &Evidence, until: Time, limit: usize) -> Result<Vec<Evidence>, StoreError>;

    /// Results from before this have been deleted.
    fn horizon(&self) -> Result<Option<Time>, StoreError>;
}

/// One write transaction on an [`Archive`].
pub trait Ledger: Archive {
    /// Nothing if the ledger already held it. Its evidence need not be kept with it.
    fn add_claim(&mut self, claim: &Arc<Claim>) -> Result<Option<Digest>, StoreError>;

    /// `said` is the name in the claim, of which the rules made `name`.
    fn add_result(
        &mut self,
        name: &AssetId,
        said: &AssetId,
        claim: Digest,
        result: &Evidence,
    ) -> Result<(), StoreError>;

    /// A scope's claims from a moment on, in any order.
    fn claims(&self, scope: &Scope, from: Time) -> Result<Vec<Arc<Claim>>, StoreError>;

    fn latest_claim(&self, scope: &Scope) -> Result<Option<Time>, StoreError>;

    fn run(&self, scope: &Scope, id: &str) -> Result<Option<RunState>, StoreError>;

    fn put_run(&mut self, scope: &Scope, id: &str, run: &RunState, old: Option<&RunState>) -> Result<(), StoreError>;

    /// When the first run of a version began.
    fn birth(&self, scope: &Scope, version: &str) -> Result<Option<Time>, StoreError>;

    fn statements_by(&self, scope: &Scope) -> Result<Vec<Arc<Statement>>, StoreError>;

    /// Replaces the scope's statement about that name.
    fn put_statement(&mut self, statement: Statement) -> Result<(), StoreError>;

    fn add_description(&mut self, of: &Statement, description: Description) -> Result<(), StoreError>;

    fn drop_descriptions(&mut self, of: &Statement, from: Time) -> Result<(), StoreError>;

    /// Whether someone has said that two names are not one asset.
    fn are_apart(&self, one: &AssetId, other: &AssetId) -> Result<bool, StoreError>;

    /// The names with statements whose [`AssetId::hostless`] form is this.
    fn namesakes(&self, hostless: &AssetId) -> Result<Vec<AssetId>, StoreError>;

    /// The asset that a name belongs to: itself, unless it is an alias.
    fn asset_of(&self, name: &AssetId) -> Result<AssetId, StoreError>;

    fn aliases_of(&self, asset: &AssetId) -> Result<Vec<AssetId>, StoreError>;

    fn set_asset_of(&mut self, name: &AssetId, asset: &AssetId) -> Result<(), StoreError>;

    /// Puts an asset's whole state in the outbox. `None` says that the id has become an alias, or was retracted.
    fn publish(&mut self, id: &AssetId, record: Option<Record>) -> Result<(), StoreError>;
}
