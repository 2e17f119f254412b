//! All lineage logic, once. Knows nothing of databases or pixels, reads no clock and never recurses along edges.
//!
//! Writing is [`fold::apply`] over a [`Ledger`]; reading is [`read`] over a [`Topology`] and a [`Catalog`].

mod criterion;
mod details;
pub mod fold;
mod health;
mod links;
pub mod memory;
mod plan;
mod read;
mod selector;
mod stores;
mod walk;

pub use criterion::{Criterion, Field};
pub use details::details;
pub use links::{Fetched, Links};
pub use read::{ReadError, as_of, read, resolve};
pub use selector::BadSelector;
pub use stores::{Archive, Catalog, Ledger, StoreError, Topology};
pub use walk::Reach;
