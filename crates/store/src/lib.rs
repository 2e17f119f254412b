//! The stores: memory, one SQLite file, that file with Neo4j as its Topology, or a mapped Neo4j graph. Knows no
//! lineage rules and no HTTP.
//!
//! Promise: a write is all or nothing, and a read sees every write committed before it, by any process, or else says
//! that it is pending.

mod file;
mod neo4j;
mod sqlite;
mod writes;

use std::{path::Path, sync::Arc};

use file::File;

use graph::{
    Question, ReadError, Reply, StoreError,
    memory::{Estate, Memory},
};
use model::{Answer, AssetId, Claim, Clearance, Moment, Pulse, Query, Time};
use neo4j::{Following, Mapped, Written};
pub use neo4j::{Mapping, Neo4j, Progress, Settings};

pub use sqlite::{Missing, Views};
use tokio::sync::RwLock;
pub use writes::Origin;

pub struct Store(Backing);

#[expect(clippy::large_enum_variant, reason = "a process has one store")]
enum Backing {
    Memory(RwLock<Held>),
    File(File, Option<Written>),
    Mapped(Mapped),
}

#[derive(Default)]
struct Held {
    memory: Memory,
    /// The claims that came from no served file, and so outlast a reload.
    sent: Vec<Arc<Claim>>,
    revision: i64,
}

/// Evaluates `$read` with this store's Topology and Catalog, whose types differ from store to store. Writers to the
/// same process wait until it is done.
macro_rules! reading {
    ($store:expr, |$topology:pat_param, $catalog:ident| $read:expr) => {
        match &$store.0 {
            Backing::Memory(held) => {
                let held = held.read().await;
                let $catalog = &held.memory.estate();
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

    pub async fn pulse(&self, clearance: &Clearance, now: Time) -> Result<Pulse, StoreError> {
        let (revision, contexts) = (
            self.revision(now).await?,
            match &self.0 {
                Backing::Memory(held) => held.read().await.memory.index().contexts(clearance),
                Backing::File(file, _) => file.index().await?.contexts(clearance),
                Backing::Mapped(_) => Vec::new(),
            },
        );
        Ok(Pulse { revision, contexts })
    }

    /// It differs after each write. A mapped graph cannot say when it has changed, so its own turns over with the clock.
    pub async fn revision(&self, now: Time) -> Result<i64, StoreError> {
        const MAPPED_MICROS: i64 = 15_000_000;
        match &self.0 {
            Backing::Memory(held) => Ok(held.read().await.revision),
            Backing::File(file, _) => file.database.revision(),
            Backing::Mapped(_) => Ok(now.micros() / MAPPED_MICROS),
        }
    }

    async fn resolve(&self, name: &str) -> Result<AssetId, ReadError> {
        reading!(self, |_, catalog| graph::resolve(name, &Moment::default(), catalog).await)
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
