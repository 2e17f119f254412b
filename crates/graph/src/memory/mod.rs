//! The in-memory forms of the stores.
//!
//! An [`Index`] holds the present and every edge's validity, and is fed from an outbox. With an [`Archive`], which has
//! the rest, it makes an [`Estate`]: both a [`Topology`](crate::Topology) and a [`Catalog`](crate::Catalog).
//!
//! [`Archive`]: crate::Archive

mod dossier;
mod estate;
mod index;
mod ledger;
mod search;

pub use estate::Estate;
pub use index::Index;
pub use ledger::MemoryLedger;
use model::{Claim, Sides};
pub(crate) use search::first;

use crate::fold::Profile;

/// A whole store with no file behind it.
#[derive(Default)]
pub struct Memory {
    ledger: MemoryLedger,
    index: Index,
}

impl Memory {
    /// Assets that another store picked roughly, each with its counts of neighbours. Names are then matched and ranked
    /// by the same rules as in any estate.
    pub fn of_candidates(candidates: impl IntoIterator<Item = (Profile, Sides<u32>)>) -> Self {
        let mut memory = Self::default();
        candidates.into_iter().for_each(|(profile, degree)| memory.index.insert_alone(profile, degree));
        memory
    }

    /// Gives the number of claims that were new.
    pub fn add(&mut self, claims: Vec<Claim>, progress: &mut dyn FnMut(usize, usize)) -> usize {
        let added = crate::fold::apply(&mut self.ledger, claims, progress).expect("memory does not fail");
        let mut traits = foldhash::HashSet::default();
        for (id, mut record) in self.ledger.take_outbox() {
            record.iter_mut().for_each(|record| record.profile.share_traits(&mut traits));
            self.index.update(&id, record, 0);
        }
        added
    }

    pub fn estate(&self) -> Estate<'_> {
        Estate::new(&self.index, &self.ledger)
    }
}
