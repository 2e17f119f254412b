//! The SQLite file: opening it, its format version, its transactions and its outbox.

mod ledger;
mod views;

use std::{
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use graph::{
    Archive, StoreError,
    fold::{self, Record, Statement},
};
use ledger::{Fault, Tables};
use model::{AssetId, Claim, Scope, Time};
use rusqlite::{Connection, OpenFlags, TransactionBehavior};
pub use views::Views;

/// "WSHD", which tells this file from other programs' databases.
const APPLICATION_ID: i32 = 0x5753_4844;
const FORMAT_VERSION: i32 = 1;

/// Another process may be in the middle of a large import.
const WRITER_WAIT: Duration = Duration::from_secs(300);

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
            // 256 MB of page cache at most, used only by a large import.
            writer.execute_batch("PRAGMA synchronous = FULL; PRAGMA cache_size = -262144")?;
            Ok((connect(path)?, writer))
        };
        let (reader, writer) = connections().map_err(|fault| fault.of(&name))?;
        Ok(Self { name, reader: reader.into(), writer: writer.into() })
    }

    pub fn write(&self, claims: Vec<Claim>, progress: &mut dyn FnMut(usize, usize)) -> Result<usize, StoreError> {
        let failed = |error| Fault::from(error).of(&self.name);
        let mut writer = lock(&self.writer);
        let transaction = writer.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
        let mut tables = Tables::new(&transaction, &self.name);
        let added = fold::apply(&mut tables, claims, progress)?;
        tables.seal_write()?;
        transaction.commit().map_err(failed)?;
        Ok(added)
    }

    pub fn last_sequence(&self) -> Result<i64, StoreError> {
        Tables::new(&lock(&self.reader), &self.name).last_sequence()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Nothing if the outbox has not come so far.
    pub fn mark(&self, sequence: i64) -> Result<Option<Mark>, StoreError> {
        let token =
            if sequence == 0 { Some(0) } else { Tables::new(&lock(&self.reader), &self.name).token(sequence)? };
        Ok(token.map(|token| Mark { sequence, token }))
    }

    pub fn rows_after(&self, sequence: i64) -> Result<usize, StoreError> {
        Tables::new(&lock(&self.reader), &self.name).rows_after(sequence)
    }

    /// Hands over the rows past `after` in order, each with its number, for as long as `take` says to go on.
    pub fn outbox(&self, after: i64, take: impl FnMut(i64, AssetId, Option<Record>) -> bool) -> Result<(), StoreError> {
        Tables::new(&lock(&self.reader), &self.name).outbox(after, take)
    }
}

impl Archive for Database {
    fn claims(&self, scope: &Scope, until: Option<Time>) -> Result<Vec<Arc<Claim>>, StoreError> {
        Tables::new(&lock(&self.reader), &self.name).claims(scope, until)
    }

    fn latest_claim(&self, scope: &Scope) -> Result<Option<Time>, StoreError> {
        Tables::new(&lock(&self.reader), &self.name).latest_claim(scope)
    }

    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError> {
        Tables::new(&lock(&self.reader), &self.name).statements_about(name)
    }
}

/// A panic in the middle of a write has already rolled it back, so the connection is still good.
fn lock(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}

fn connect(path: &Path) -> Result<Connection, Fault> {
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI)?;
    connection.busy_timeout(WRITER_WAIT)?;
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
