//! What a store must do. Stores fetch and keep; every decision is made in this crate.

use std::{borrow::Cow, sync::Arc};

use model::{Asset, AssetId, Claim, Details, Gap, Lack, Matches, Moment, Overview, Scope, Sides, Time};

use crate::{
    Criterion, Links, Reach,
    fold::{Record, Statement},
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

    /// Whether it can be asked about a past moment.
    fn keeps_history(&self) -> bool;
}

/// The claims, and what the fold has made of them so far.
pub trait Archive {
    /// A scope's claims, in any order; those up to a moment, if one is given.
    fn claims(&self, scope: &Scope, until: Option<Time>) -> Result<Vec<Arc<Claim>>, StoreError>;

    fn latest_claim(&self, scope: &Scope) -> Result<Option<Time>, StoreError>;

    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError>;
}

/// One write transaction on an [`Archive`].
pub trait Ledger: Archive {
    /// False if the ledger already held it.
    fn add_claim(&mut self, claim: &Arc<Claim>) -> Result<bool, StoreError>;

    fn statements_by(&self, scope: &Scope) -> Result<Vec<Arc<Statement>>, StoreError>;

    /// Replaces the scope's statement about that name.
    fn put_statement(&mut self, statement: Statement) -> Result<(), StoreError>;

    /// The names with statements whose [`AssetId::hostless`] form is this.
    fn namesakes(&self, hostless: &AssetId) -> Result<Vec<AssetId>, StoreError>;

    /// The asset that a name belongs to: itself, unless it is an alias.
    fn asset_of(&self, name: &AssetId) -> Result<AssetId, StoreError>;

    fn aliases_of(&self, asset: &AssetId) -> Result<Vec<AssetId>, StoreError>;

    fn set_asset_of(&mut self, name: &AssetId, asset: &AssetId) -> Result<(), StoreError>;

    /// Puts an asset's whole state in the outbox. `None` says that the id has become an alias.
    fn publish(&mut self, id: &AssetId, record: Option<Record>) -> Result<(), StoreError>;
}
