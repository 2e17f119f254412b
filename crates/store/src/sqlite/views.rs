//! Saved views, as records whose content is the server's business.

use std::{path::Path, sync::Mutex};

use graph::StoreError;
use rusqlite::{Connection, OptionalExtension, params};

use super::{Fault, Missing, connect, lock, prepare};

/// Releases that know no saved views pass over the table, so it is no new format of the file. Each record has a version.
const TABLE: &str =
    "CREATE TABLE IF NOT EXISTS views (id TEXT NOT NULL UNIQUE, record TEXT NOT NULL, snapshot BLOB) STRICT";

pub struct Views {
    /// Nothing if they are only in memory.
    file: Option<String>,
    connection: Mutex<Connection>,
}

impl Views {
    /// In a database, or else in memory.
    pub fn open(path: Option<&Path>) -> Result<Self, StoreError> {
        let file = path.map(|path| path.display().to_string());
        let open = || {
            let mut connection = path.map_or_else(|| Ok(Connection::open_in_memory()?), connect)?;
            prepare(&mut connection, Missing::Create)?;
            connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")?;
            Ok::<_, Fault>(connection)
        };
        Ok(Self { connection: open().map_err(|fault| fault.of(file.as_deref().unwrap_or("memory")))?.into(), file })
    }

    pub fn are_durable(&self) -> bool {
        self.file.is_some()
    }

    /// Waits for an import to end, so call it off the async runtime. So do the others, while this one waits.
    pub fn add(&self, id: &str, record: &str, snapshot: Option<&[u8]>) -> Result<(), StoreError> {
        self.run(|it| it.execute_batch(TABLE))?;
        self.with(|it| it.execute("INSERT INTO views VALUES (?, ?, ?)", params![id, record, snapshot]).map(drop))
    }

    pub fn remove(&self, id: &str) -> Result<(), StoreError> {
        self.with(|it| it.execute("DELETE FROM views WHERE id = ?", [id]).map(drop))
    }

    pub fn count(&self) -> Result<u32, StoreError> {
        self.with(|it| it.query_row("SELECT count(*) FROM views", [], |row| row.get(0)))
    }

    /// Each id with its record, the newest first.
    pub fn all(&self) -> Result<Vec<(String, String)>, StoreError> {
        self.with(|it| {
            let mut statement = it.prepare("SELECT id, record FROM views ORDER BY rowid DESC")?;
            statement.query_map([], |row| row.try_into())?.collect()
        })
    }

    pub fn record(&self, id: &str) -> Result<Option<String>, StoreError> {
        self.with(|it| it.query_row("SELECT record FROM views WHERE id = ?", [id], |row| row.get(0)).optional())
    }

    pub fn snapshot(&self, id: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let read = |it: &Connection| it.query_row("SELECT snapshot FROM views WHERE id = ?", [id], |row| row.get(0));
        self.with(|it| Ok(read(it).optional()?.flatten()))
    }

    /// The table is made by the first view, so that serving a database takes no write to it.
    fn with<T: Default>(&self, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        self.run(|it| if it.table_exists(None, "views")? { run(it) } else { Ok(T::default()) })
    }

    fn run<T>(&self, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        run(&lock(&self.connection)).map_err(|error| Fault::from(error).of(self.file.as_deref().unwrap_or("memory")))
    }
}
