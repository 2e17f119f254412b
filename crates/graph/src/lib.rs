//! All lineage logic, once. Knows nothing of databases or pixels, reads no clock and never recurses along edges.
//!
//! Writing is [`fold::apply`] over a [`Ledger`]; reading is [`read`] over a [`Topology`] and a [`Catalog`].

mod bridges;
mod causes;
mod completion;
mod criterion;
mod details;
mod diff;
mod filter;
pub mod fold;
mod health;
mod latest;
mod lineage;
mod links;
mod marks;
pub mod memory;
mod plan;
mod possible;
mod question;
mod read;
mod restriction;
mod selector;
mod signs;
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
pub use stores::{Archive, Catalog, Digest, Ledger, Lookback, StoreError, Topology};
pub use walk::Reach;
