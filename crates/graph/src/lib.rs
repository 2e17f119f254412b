//! All lineage logic, once. Knows nothing of databases or pixels, reads no clock and never recurses along edges.
//!
//! Writing is [`fold::apply`] over a [`Ledger`]; reading is [`read`] over a [`Topology`] and a [`Catalog`].

mod criterion;
pub mod fold;
mod health;
mod links;
pub mod memory;
mod read;
mod selector;
mod stores;

pub use criterion::Criterion;
pub use links::{Links, Reach};
pub use read::{ReadError, read, resolve};
pub use selector::BadSelector;
pub use stores::{Archive, Catalog, Ledger, StoreError, Topology};
