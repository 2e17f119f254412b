//! The stores: memory, one SQLite file, that file with Neo4j as its Topology, or a mapped Neo4j graph. Knows no
//! lineage rules and no HTTP.
//!
//! Promise: a write is all or nothing, and a read sees every write committed before it, by any process, or else says
//! that it is pending.

mod neo4j;
mod sqlite;

use std::{path::Path, sync::mpsc};

use graph::{
    Question, ReadError, Reply, StoreError,
    memory::{Estate, Index, Memory},
};
use model::{Answer, AssetId, Claim, Query};
use neo4j::{Following, Mapped, Written};
pub use neo4j::{Mapping, Neo4j, Progress, Settings};
use sqlite::Database;
pub use sqlite::{Missing, Views};
use tokio::sync::{RwLock, RwLockReadGuard};

pub struct Store(Backing);

#[expect(clippy::large_enum_variant, reason = "a process has one store")]
enum Backing {
    Memory(RwLock<Memory>),
    File(File, Option<Written>),
    Mapped(Mapped),
}

/// A database, and an index that follows its outbox.
struct File {
    database: Database,
    index: RwLock<Index>,
}

/// Evaluates `$read` with this store's Topology and Catalog, whose types differ from store to store. Writers to the
/// same process wait until it is done.
macro_rules! reading {
    ($store:expr, |$topology:pat_param, $catalog:ident| $read:expr) => {
        match &$store.0 {
            Backing::Memory(memory) => {
                let memory = memory.read().await;
                let $catalog = &memory.estate();
                let $topology = $catalog;
                $read
            }
            Backing::File(file, written) => {
                let index = file.index().await?;
                let $catalog = &Estate::new(&index, &file.database);
                if let Some(written) = written {
                    let $topology = &Following { written, database: &file.database, index: &index };
                    $read
                } else {
                    let $topology = $catalog;
                    $read
                }
            }
            Backing::Mapped(mapped) => {
                let $catalog = &mapped.visit().await?;
                let $topology = $catalog;
                $read
            }
        }
    };
}

impl Store {
    pub fn in_memory() -> Self {
        Self(Backing::Memory(RwLock::default()))
    }

    pub fn open(path: &Path, missing: Missing) -> Result<Self, StoreError> {
        Ok(Self(Backing::File(File::open(path, missing)?, None)))
    }

    /// Writes reach Neo4j only through [`relay`](Self::relay).
    pub fn over_neo4j(path: &Path, missing: Missing, neo4j: Neo4j) -> Result<Self, StoreError> {
        Ok(Self(Backing::File(File::open(path, missing)?, Some(Written::new(neo4j)))))
    }

    pub fn mapped(neo4j: Neo4j, mapping: Mapping) -> Self {
        Self(Backing::Mapped(Mapped::new(neo4j, mapping)))
    }

    /// Fails if Neo4j cannot be used as it is set up. Gives warnings.
    pub async fn check(&self) -> Result<&[String], StoreError> {
        match &self.0 {
            Backing::File(file, Some(written)) => written.check(&file.database).await.map(|_| &[][..]),
            Backing::Mapped(mapped) => mapped.check().await,
            _ => Ok(&[]),
        }
    }

    /// Loads a file's index, which the first read would otherwise wait for.
    pub async fn warm(&self) -> Result<(), StoreError> {
        if let Backing::File(file, _) = &self.0 { file.index().await.map(drop) } else { Ok(()) }
    }

    pub async fn answer(&self, query: &Query) -> Result<Answer, ReadError> {
        reading!(self, |topology, catalog| graph::read(query, topology, catalog).await)
    }

    pub async fn ask(&self, question: &Question, query: &Query) -> Result<Reply, ReadError> {
        reading!(self, |topology, catalog| graph::ask(question, query, topology, catalog).await)
    }

    pub async fn named_in(&self, query: &Query) -> Result<Vec<AssetId>, ReadError> {
        reading!(self, |_, catalog| graph::named_in(query, catalog).await)
    }

    /// Makes what the first search would otherwise wait for. A mapped graph keeps nothing.
    pub async fn warm_search(&self) {
        if !matches!(self.0, Backing::Mapped(_)) {
            _ = self.ask(&Question::Search(String::new()), &Query::select("")).await;
        }
    }

    /// Gives the number of claims that were new. Blocks, so call it off the async runtime.
    pub fn add(&self, claims: Vec<Claim>, progress: &mut dyn FnMut(usize, usize)) -> Result<usize, StoreError> {
        match &self.0 {
            Backing::Memory(memory) => Ok(memory.blocking_write().add(claims, progress)),
            Backing::File(file, _) => file.database.write(claims, progress),
            Backing::Mapped(_) => Err(StoreError::lasting("a mapped graph", "it is only ever read")),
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

    /// Whether it has an outbox that [`relay`](Self::relay) carries to Neo4j.
    pub fn relays(&self) -> bool {
        matches!(self.0, Backing::File(_, Some(_)))
    }

    /// Returns once Neo4j has every write so far, waiting out any outage. It costs little if there is nothing to send.
    pub async fn relay(&self, report: &mut impl FnMut(Progress)) -> Result<(), StoreError> {
        let Backing::File(file, Some(written)) = &self.0 else { return Ok(()) };
        written.catch_up(&file.database, report).await
    }

    /// Fails if Neo4j has every write, and yet not as many assets and edges as it was sent.
    pub async fn audit(&self) -> Result<(), StoreError> {
        let Backing::File(file, Some(written)) = &self.0 else { return Ok(()) };
        written.audit(&file.database, &*file.index().await?).await
    }

    /// Deletes the graph that Watershed wrote to Neo4j, from whichever file, so that the next relay starts afresh.
    pub async fn clear_neo4j(&self) -> Result<(), StoreError> {
        if let Backing::File(_, Some(written)) = &self.0 { written.clear().await } else { Ok(()) }
    }
}

impl File {
    fn open(path: &Path, missing: Missing) -> Result<Self, StoreError> {
        Ok(Self { database: Database::open(path, missing)?, index: RwLock::default() })
    }

    /// Takes what is new in the outbox first, which is why the embedded store never has a `pending` gap.
    async fn index(&self) -> Result<RwLockReadGuard<'_, Index>, StoreError> {
        let index = self.index.read().await;
        if index.sequence() == self.database.last_sequence()? {
            return Ok(index);
        }
        drop(index);
        let mut index = self.index.write().await;
        self.follow(&mut index)?;
        Ok(index.downgrade())
    }

    /// One thread decodes rows while this one links them.
    fn follow(&self, index: &mut Index) -> Result<(), StoreError> {
        const ROWS: usize = 512;
        let after = index.sequence();
        if after == 0 {
            index.reserve(self.database.rows_after(0)?);
        }
        let (sender, batches) = mpsc::sync_channel(8);
        std::thread::scope(|scope| {
            let decoder = scope.spawn(move || {
                let (mut batch, mut traits) = (Vec::with_capacity(ROWS), foldhash::HashSet::default());
                self.database.outbox(after, |sequence, id, mut record| {
                    record.iter_mut().for_each(|record| record.profile.share_traits(&mut traits));
                    batch.push((sequence, id, record));
                    batch.len() < ROWS || sender.send(std::mem::replace(&mut batch, Vec::with_capacity(ROWS))).is_ok()
                })?;
                _ = sender.send(batch);
                Ok(())
            });
            batches.into_iter().flatten().for_each(|(sequence, id, record)| index.update(&id, record, sequence));
            decoder.join().expect("decoding does not panic")
        })
    }
}
