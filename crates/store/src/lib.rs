//! The embedded store: in memory, or an in-memory index over one SQLite file. Knows no lineage rules and no HTTP.
//!
//! Promise: a write is all or nothing, and a read sees every write committed before it, by any process.

mod ledger;
mod sqlite;

use std::path::Path;

use graph::{
    StoreError,
    memory::{Estate, Index, Memory},
};
use model::Claim;
use sqlite::Database;
pub use sqlite::Missing;
use tokio::sync::{RwLock, RwLockReadGuard};

pub struct Store(Backing);

enum Backing {
    Memory(RwLock<Memory>),
    File(Database, RwLock<Relayed>),
}

/// An index, and the last row of the outbox that it has taken.
#[derive(Default)]
struct Relayed {
    index: Index,
    sequence: i64,
}

/// Holds writers off while it lives, so keep it for one request.
pub struct Snapshot<'a>(Held<'a>);

enum Held<'a> {
    Memory(RwLockReadGuard<'a, Memory>),
    File(&'a Database, RwLockReadGuard<'a, Relayed>),
}

impl Store {
    pub fn in_memory() -> Self {
        Self(Backing::Memory(RwLock::default()))
    }

    pub fn open(path: &Path, missing: Missing) -> Result<Self, StoreError> {
        Ok(Self(Backing::File(Database::open(path, missing)?, RwLock::default())))
    }

    /// Gives the number of claims that were new. Blocks, so call it off the async runtime.
    pub fn add(&self, claims: Vec<Claim>, progress: &mut dyn FnMut(usize, usize)) -> Result<usize, StoreError> {
        match &self.0 {
            Backing::Memory(memory) => Ok(memory.blocking_write().add(claims, progress)),
            Backing::File(database, _) => database.write(claims, progress),
        }
    }

    /// Takes the claims of files that have changed. Memory mirrors its files, so it starts again; a file keeps history.
    pub fn reload(&self, claims: Vec<Claim>) -> Result<(), StoreError> {
        let Backing::Memory(memory) = &self.0 else { return self.add(claims, &mut |_, _| ()).map(drop) };
        let mut fresh = Memory::default();
        fresh.add(claims, &mut |_, _| ());
        std::mem::swap(&mut *memory.blocking_write(), &mut fresh);
        Ok(())
    }

    /// Relays the outbox first, which is why the embedded store never has a `pending` gap.
    pub async fn snapshot(&self) -> Result<Snapshot<'_>, StoreError> {
        let (database, relayed) = match &self.0 {
            Backing::Memory(memory) => return Ok(Snapshot(Held::Memory(memory.read().await))),
            Backing::File(database, relayed) => (database, relayed),
        };
        let held = relayed.read().await;
        if held.sequence == database.last_sequence()? {
            return Ok(Snapshot(Held::File(database, held)));
        }
        drop(held);
        let mut held = relayed.write().await;
        let Relayed { index, sequence } = &mut *held;
        *sequence = database.relay(*sequence, |id, record| index.update(id, record))?;
        Ok(Snapshot(Held::File(database, held.downgrade())))
    }
}

impl Snapshot<'_> {
    pub fn estate(&self) -> Estate<'_> {
        match &self.0 {
            Held::Memory(memory) => memory.estate(),
            Held::File(database, relayed) => Estate::new(&relayed.index, *database),
        }
    }
}
