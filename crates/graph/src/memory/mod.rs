//! The in-memory forms of the stores.
//!
//! An [`Index`] holds the present and every edge's validity, and is fed from an outbox. With an [`Archive`], which has
//! the rest, it makes an [`Estate`]: both a [`Topology`](crate::Topology) and a [`Catalog`](crate::Catalog).
//!
//! [`Archive`]: crate::Archive

mod dossier;
mod estate;
mod history;
mod index;
mod ledger;
mod lexicon;
mod near;
mod search;
mod survey;
mod vocabulary;

use std::sync::Arc;

pub use estate::Estate;
pub use index::Index;
pub use ledger::MemoryLedger;
use model::{Answer, Claim, Node, Sides, Validity};
pub(crate) use search::first;
pub use vocabulary::words;

use crate::fold::{self, Link, Profile, Progress, Record, Rules, Touched, WriteError};

/// A whole store with no file behind it.
#[derive(Default)]
pub struct Memory {
    ledger: MemoryLedger,
    index: Index,
    rules: Rules,
}

impl Memory {
    pub fn new(rules: Rules) -> Self {
        Self { rules, ..Self::default() }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn index(&self) -> &Index {
        &self.index
    }

    /// Assets that another store picked roughly, each with its counts of neighbours. Names are then matched and ranked
    /// by the same rules as in any estate.
    pub fn of_candidates(candidates: impl IntoIterator<Item = (Profile, Sides<u32>)>) -> Self {
        let mut memory = Self::default();
        candidates.into_iter().for_each(|(profile, degree)| memory.index.insert_alone(profile, degree));
        memory
    }

    /// An answer's assets and edges, with no history. Each asset's slot is its position.
    pub fn of_answer(answer: &Answer) -> Self {
        let (mut memory, mut traits) = (Self::default(), foldhash::HashSet::default());
        let mut parents = vec![Vec::new(); answer.assets.len()];
        for (edge, ends) in answer.edges.iter().zip(answer.ends()) {
            let (from, via) = (edge.from.clone(), edge.via.clone());
            parents[ends.downstream].push(Link { from, kind: edge.kind, via, valid: Validity::always() });
        }
        answer.assets.iter().for_each(|node| _ = memory.index.links.intern(&node.asset.id));
        for (Node { asset, .. }, parents) in answer.assets.iter().zip(parents) {
            let mut profile = Profile::foreign(asset.clone(), &asset.name);
            profile.share_traits(&mut traits);
            memory.index.update(&asset.id, Some(Record { profile, parents }), 0);
        }
        memory
    }

    /// Gives the number of claims that were new.
    pub fn add(&mut self, claims: Vec<impl Into<Arc<Claim>>>, progress: Progress) -> Result<usize, WriteError> {
        let mut touched = Touched::default();
        let added =
            fold::add(&mut self.ledger, claims.into_iter().map(Into::into).collect(), &self.rules, &mut touched)?;
        fold::publish(&mut self.ledger, touched, progress)?;
        let mut traits = foldhash::HashSet::default();
        for (id, mut record) in self.ledger.take_outbox() {
            record.iter_mut().for_each(|record| record.profile.share_traits(&mut traits));
            self.index.update(&id, record, 0);
        }
        Ok(added)
    }

    pub fn estate(&self) -> Estate<'_> {
        Estate::new(&self.index, &self.ledger)
    }
}
