//! The SQLite file: opening it, its format version, its transactions and its outbox.

mod ledger;
mod tables;
mod upkeep;
mod views;

use std::{
    path::Path,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use graph::{
    Archive, StoreError,
    fold::{self, Description, Progress, Record, Rules, Statement, Touched, WriteError},
};
use model::{AssetId, Claim, Evidence, Import, Receipt, Time};
use rusqlite::{Connection, OpenFlags, TransactionBehavior, params};
use tables::{Fault, Tables};
pub use views::Views;

/// "WSHD", which tells this file from other programs' databases.
const APPLICATION_ID: i32 = 0x5753_4844;
const FORMAT_VERSION: i32 = 1;

/// Another process may be in the middle of a large import.
const WRITER_WAIT: Duration = Duration::from_secs(300);

/// Most commits look through the whole page cache, so only a large write gets a large one. These are kilobytes.
const SMALL_CACHE: &str = "PRAGMA cache_size = -8192";
const LARGE_CACHE: &str = "PRAGMA cache_size = -262144";
/// In mentions.
const SMALL_WRITE: usize = 50_000;

/// What to do when the file does not exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    Create,
    Refuse,
}

/// A place in the outbox of one file's history. The default is the start, which all files share.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark {
    pub sequence: i64,
    pub token: i64,
}

/// Two connections, so that reads go on during a write.
pub struct Database {
    name: String,
    reader: Mutex<Connection>,
    writer: Mutex<Connection>,
    /// Of the last write. Changing the size of the cache makes SQLite prepare each statement again.
    was_small: AtomicBool,
}

impl Database {
    pub fn open(path: &Path, missing: Missing) -> Result<Self, StoreError> {
        let name = path.display().to_string();
        let connections = || {
            if missing == Missing::Refuse && !path.exists() {
                return Err(Fault::Missing);
            }
            let mut writer = connect(path)?;
            prepare(&mut writer, missing)?;
            writer.execute_batch("PRAGMA synchronous = FULL")?;
            writer.execute_batch(SMALL_CACHE)?;
            // A stream of events rewrites the same pages, which a checkpoint then copies once.
            writer.execute_batch("PRAGMA wal_autocheckpoint = 16000; PRAGMA journal_size_limit = 134217728")?;
            writer.execute_batch("CREATE TEMP TABLE doomed (claim, scope, digest)")?;
            Ok((connect(path)?, writer))
        };
        let (reader, writer) = connections().map_err(|fault| fault.of(&name))?;
        Ok(Self { name, reader: reader.into(), writer: writer.into(), was_small: true.into() })
    }

    /// With a label and a time it is an import, which can be retracted. One that brings nothing new leaves no trace.
    pub fn add(
        &self,
        claims: Vec<Arc<Claim>>,
        import: Option<(&str, Time)>,
        progress: Progress,
    ) -> Result<Receipt, WriteError> {
        let is_small = claims.iter().map(|claim| claim.mentions.len()).sum::<usize>() < SMALL_WRITE;
        self.write(is_small, progress, |tables, touched| {
            if let Some((label, at)) = import {
                let sql = "INSERT INTO imports (at, label) VALUES (?, ?) RETURNING number";
                tables.import = tables.select(sql, params![at.micros(), label], |row| Ok(row.get(0)?))?[0];
            }
            let (rules, number) = (tables.rules()?, tables.import);
            let added = fold::add(tables, claims, &rules, touched)?;
            let import = (import.is_some() && added > 0).then_some(number);
            Ok((Receipt { added, import, warnings: Vec::new() }, added > 0 || number == 0))
        })
    }

    /// Gives the number of claims that it took back, as the next does.
    pub fn retract_import(&self, number: i64) -> Result<usize, WriteError> {
        self.write(false, &mut |_, _| (), |tables, touched| Ok((tables.retract_import(number, touched)?, true)))
    }

    pub fn retract_job(&self, job: &AssetId) -> Result<usize, WriteError> {
        self.write(false, &mut |_, _| (), |tables, touched| Ok((tables.retract_job(job, touched)?, true)))
    }

    pub fn separate(&self, one: &AssetId, other: &AssetId) -> Result<(), WriteError> {
        self.write(false, &mut |_, _| (), |tables, touched| Ok((tables.separate(one, other, touched)?, true)))
    }

    /// Gives whether they were new.
    pub fn set_rules(&self, rules: &Rules, progress: Progress) -> Result<bool, WriteError> {
        if self.read(|tables| tables.rules())? == *rules {
            return Ok(false);
        }
        self.write(false, progress, |tables, touched| Ok((tables.set_rules(rules, touched).map(|()| true)?, true)))
    }

    pub fn expire(&self, horizon: Time) -> Result<(), WriteError> {
        let mut done = Some(i64::MIN);
        while let Some(after) = done {
            done = self.write(false, &mut |_, _| (), |tables, _| Ok((tables.expire(horizon, after)?, true)))?;
            // The lock is not fair, and events are waiting for it.
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }

    /// The newest first.
    pub fn imports(&self, limit: usize) -> Result<Vec<Import>, StoreError> {
        self.read(|tables| {
            tables.select_first(limit, "SELECT number, at, label FROM imports ORDER BY number DESC", [], |row| {
                Ok(Import { number: row.get(0)?, at: Time::from_micros(row.get(1)?), label: row.get(2)? })
            })
        })
    }

    pub fn revision(&self) -> Result<i64, StoreError> {
        self.read(|tables| tables.revision())
    }

    /// `change` gives its result, and whether to commit.
    fn write<T>(
        &self,
        is_small: bool,
        progress: Progress,
        change: impl FnOnce(&mut Tables, &mut Touched) -> Result<(T, bool), WriteError>,
    ) -> Result<T, WriteError> {
        let failed = |error| Fault::from(error).of(&self.name);
        let mut writer = lock(&self.writer);

        if self.was_small.swap(is_small, Ordering::Relaxed) != is_small {
            writer.execute_batch(if is_small { SMALL_CACHE } else { LARGE_CACHE }).map_err(failed)?;
        }
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
        let (mut tables, mut touched) = (Tables::new(&transaction, &self.name), Touched::default());
        let (result, commits) = change(&mut tables, &mut touched)?;
        if commits {
            fold::publish(&mut tables, touched, progress)?;
            tables.seal_write()?;
            transaction.commit().map_err(failed)?;
        }
        Ok(result)
    }

    fn read<T>(&self, read: impl FnOnce(&Tables) -> T) -> T {
        read(&Tables::new(&lock(&self.reader), &self.name))
    }

    pub fn last_sequence(&self) -> Result<i64, StoreError> {
        self.read(|tables| tables.last_sequence())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Nothing if the outbox has not come so far.
    pub fn mark(&self, sequence: i64) -> Result<Option<Mark>, StoreError> {
        let token = if sequence == 0 { Some(0) } else { self.read(|tables| tables.token(sequence))? };
        Ok(token.map(|token| Mark { sequence, token }))
    }

    pub fn rows_after(&self, sequence: i64) -> Result<usize, StoreError> {
        self.read(|tables| tables.rows_after(sequence))
    }

    /// Hands over the rows past `after` in order, each with its number, for as long as `take` says to go on.
    pub fn outbox(&self, after: i64, take: impl FnMut(i64, AssetId, Option<Record>) -> bool) -> Result<(), StoreError> {
        self.read(|tables| tables.outbox(after, take))
    }
}

impl Archive for Database {
    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError> {
        self.read(|tables| tables.statements_about(name))
    }

    fn descriptions(&self, of: &Statement, until: Time, limit: usize) -> Result<Vec<Description>, StoreError> {
        self.read(|tables| tables.descriptions(of, until, limit))
    }

    fn latest_results(&self, name: &AssetId, until: Time) -> Result<Vec<Evidence>, StoreError> {
        self.read(|tables| tables.latest_results(name, until))
    }

    fn results(&self, name: &AssetId, like: &Evidence, until: Time, limit: usize) -> Result<Vec<Evidence>, StoreError> {
        self.read(|tables| tables.results(name, like, until, limit))
    }

    fn horizon(&self) -> Result<Option<Time>, StoreError> {
        self.read(|tables| tables.horizon())
    }
}

/// A panic in the middle of a write has already rolled it back, so the connection is still good.
fn lock(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}

fn connect(path: &Path) -> Result<Connection, Fault> {
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)?;
    connection.busy_timeout(WRITER_WAIT)?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}

/// Lays out an empty file, and checks any other before anything is written to it.
fn prepare(connection: &mut Connection, missing: Missing) -> Result<(), Fault> {
    let is_empty = |connection: &Connection| {
        connection.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get::<_, bool>(0))
    };
    if missing == Missing::Create && is_empty(connection)? {
        connection.pragma_update(None, "journal_mode", "WAL")?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have got there first.
        if is_empty(&transaction)? {
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
        }
        transaction.commit()?;
    }
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, FORMAT_VERSION) => Ok(()),
        (APPLICATION_ID, found) => Err(Fault::Version { found, known: FORMAT_VERSION }),
        _ => Err(Fault::Foreign),
    }
}
