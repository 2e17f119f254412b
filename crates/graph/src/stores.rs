//! What a store must do. Stores fetch and keep; every decision is made in this crate.

use std::{borrow::Borrow, sync::Arc};

use model::{Asset, AssetId, Claim, Gap, Moment, Scope, Time};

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
}

impl From<StoreError> for Gap {
    fn from(error: StoreError) -> Self {
        Self::Unavailable { store: error.store, timeout_ms: error.timeout_ms }
    }
}

/// Owns the edges.
#[expect(async_fn_in_trait, reason = "callers name the store's type, so they can see whether its futures are Send")]
pub trait Topology {
    /// Links that hold every seed, and at least all that the reaches reach with all of their neighbours.
    async fn around(&self, reaches: &[Reach], at: Option<Time>) -> Result<impl Borrow<Links>, StoreError>;
}

/// Owns the attributes.
#[expect(async_fn_in_trait, reason = "callers name the store's type, so they can see whether its futures are Send")]
pub trait Catalog {
    /// The assets that exist at the moment and meet the criterion, in any order.
    async fn find(&self, criterion: &Criterion, moment: &Moment) -> Result<Vec<AssetId>, StoreError>;

    /// One entry for each id, in order.
    async fn describe(&self, ids: &[AssetId], moment: &Moment) -> Result<Vec<Option<Asset>>, StoreError>;

    /// A few assets whose names are close to one that matched nothing.
    async fn suggest(&self, name: &str, moment: &Moment) -> Result<Vec<AssetId>, StoreError>;
}

/// The claims, and what the fold has made of them so far.
pub trait Archive {
    /// A scope's claims, in any order; those up to a moment, if one is given.
    fn claims(&self, scope: &Scope, until: Option<Time>) -> Result<Vec<Arc<Claim>>, StoreError>;

    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError>;
}

/// One write transaction on an [`Archive`].
pub trait Ledger: Archive {
    /// False if the ledger already held it.
    fn add_claim(&mut self, claim: &Arc<Claim>) -> Result<bool, StoreError>;

    fn latest_claim(&self, scope: &Scope) -> Result<Option<Time>, StoreError>;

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
