//! All lineage logic, once. Knows nothing of databases or pixels, reads no clock and never recurses along edges.
//!
//! Writing is [`fold::apply`] over a [`Ledger`]; reading is [`read`] over a [`Topology`] and a [`Catalog`].

mod bridges;
mod completion;
mod criterion;
mod details;
mod filter;
pub mod fold;
mod health;
mod links;
pub mod memory;
mod plan;
mod question;
mod read;
mod restriction;
mod selector;
mod snapshot;
mod stores;
mod walk;

pub use criterion::{Criterion, Field};
pub use links::{Fetched, Links};
pub use plan::named_in;
pub use question::{Question, Reply, ask};
pub use read::{ReadError, read, resolve};
pub use selector::BadSelector;
pub use snapshot::Snapshot;
pub use stores::{Archive, Catalog, Ledger, StoreError, Topology};
pub use walk::Reach;
