//! The in-memory forms of the stores.
//!
//! An [`Index`] holds the present and every edge's validity, and is fed from an outbox. With an [`Archive`], which has
//! the rest, it makes an [`Estate`]: both a [`Topology`](crate::Topology) and a [`Catalog`](crate::Catalog).
//!
//! [`Archive`]: crate::Archive

mod details;
mod estate;
mod index;
mod ledger;
mod search;

pub use estate::Estate;
pub use index::Index;
pub use ledger::MemoryLedger;
use model::Claim;

/// A whole store with no file behind it.
#[derive(Default)]
pub struct Memory {
    ledger: MemoryLedger,
    index: Index,
}

impl Memory {
    /// Gives the number of claims that were new.
    pub fn add(&mut self, claims: Vec<Claim>, progress: &mut dyn FnMut(usize, usize)) -> usize {
        let added = crate::fold::apply(&mut self.ledger, claims, progress).expect("memory does not fail");
        for (id, record) in self.ledger.take_outbox() {
            self.index.update(&id, record);
        }
        added
    }

    pub fn estate(&self) -> Estate<'_> {
        Estate::new(&self.index, &self.ledger)
    }
}
