//! One connection, with the statements on its outbox and its state.

use std::sync::Arc;

use foldhash::HashSet;
use graph::{
    StoreError,
    fold::{Record, Rules},
};
use model::{AssetId, Claim};
use rusqlite::{Connection, Params, Row};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("there is no such file; `watershed import` creates one")]
    Missing,
    #[error("this is not a Watershed database")]
    Foreign,
    #[error("it has format version {found}, and this Watershed reads version {known}; upgrade Watershed")]
    Version { found: i32, known: i32 },
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("a row is damaged: {0}")]
    Column(#[from] rusqlite::types::FromSqlError),
    #[error("a row is damaged: {0}")]
    Decode(#[from] rmp_serde::decode::Error),
}

impl Fault {
    pub fn of(self, file: &str) -> StoreError {
        StoreError::lasting(file, self)
    }
}

pub struct Tables<'a> {
    connection: &'a Connection,
    file: &'a str,
    /// The number of the import that is being written, or 0.
    pub import: i64,
    /// The digests of the shapes that this transaction has seen to be there.
    pub shapes: HashSet<u128>,
    /// The claim last added, and the digest of its shape.
    pub last: Option<(Arc<Claim>, u128)>,
}

impl<'a> Tables<'a> {
    pub fn new(connection: &'a Connection, file: &'a str) -> Self {
        Self { connection, file, import: 0, shapes: HashSet::default(), last: None }
    }

    pub fn last_sequence(&self) -> Result<i64, StoreError> {
        Ok(self.select("SELECT coalesce(max(sequence), 0) FROM assets", [], |row| Ok(row.get(0)?))?[0])
    }

    pub fn rows_after(&self, after: i64) -> Result<usize, StoreError> {
        // With no condition, SQLite counts in the smallest index.
        let sql = if after == 0 {
            "SELECT count(*) FROM assets LIMIT 1 + ?"
        } else {
            "SELECT count(*) FROM assets WHERE sequence > ?"
        };
        Ok(self.select(sql, [after], |row| Ok(row.get::<_, u32>(0)? as usize))?[0])
    }

    pub fn outbox(
        &self,
        after: i64,
        mut take: impl FnMut(i64, AssetId, Option<Record>) -> bool,
    ) -> Result<(), StoreError> {
        let mut run = || {
            let sql = "SELECT id, record, sequence FROM assets WHERE sequence > ? ORDER BY sequence";
            let mut statement = self.connection.prepare_cached(sql)?;
            let mut rows = statement.query([after])?;
            while let Some(row) = rows.next()? {
                let record: Option<Record> =
                    row.get_ref(1)?.as_blob_or_null()?.map(rmp_serde::from_slice).transpose()?;
                let id = record.as_ref().map_or_else(|| id(row), |record| Ok(record.profile.id().clone()))?;
                if !take(row.get(2)?, id, record) {
                    break;
                }
            }
            Ok(())
        };
        run().map_err(|fault: Fault| fault.of(self.file))
    }

    pub fn seal_write(&self) -> Result<(), StoreError> {
        let sql = "INSERT OR IGNORE INTO writes SELECT sequence, random() FROM assets ORDER BY sequence DESC LIMIT 1";
        self.execute(sql, [])?;
        self.execute("UPDATE state SET revision = revision + 1", []).map(drop)
    }

    pub fn revision(&self) -> Result<i64, StoreError> {
        Ok(self.select("SELECT revision FROM state", [], |row| Ok(row.get(0)?))?[0])
    }

    pub fn rules(&self) -> Result<Rules, StoreError> {
        Ok(self.select("SELECT rules FROM state WHERE rules IS NOT NULL", [], body)?.pop().unwrap_or_default())
    }

    /// That of the write which made a row of the outbox.
    pub fn token(&self, sequence: i64) -> Result<Option<i64>, StoreError> {
        let sql = "SELECT token FROM writes WHERE sequence >= ? ORDER BY sequence LIMIT 1";
        Ok(self.select(sql, [sequence], |row| Ok(row.get(0)?))?.pop())
    }

    pub fn select<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, StoreError> {
        self.select_first(usize::MAX, sql, parameters, read)
    }

    /// SQLite would plan a statement again whenever its `LIMIT ?` was bound.
    pub fn select_first<T>(
        &self,
        limit: usize,
        sql: &str,
        parameters: impl Params,
        mut read: impl FnMut(&Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, StoreError> {
        let run =
            || self.connection.prepare_cached(sql)?.query(parameters)?.and_then(|row| read(row)).take(limit).collect();
        Result::map_err(run(), |fault: Fault| fault.of(self.file))
    }

    pub fn damaged(&self, cause: &str) -> StoreError {
        StoreError::lasting(self.file, format!("the file is damaged: {cause}"))
    }

    /// Gives the number of rows changed.
    pub fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize, StoreError> {
        let changed = self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(parameters));
        changed.map_err(|error| Fault::from(error).of(self.file))
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(512);
    rmp_serde::encode::write(&mut bytes, value).expect("the model's types all serialise");
    bytes
}

pub fn body<T: DeserializeOwned>(row: &Row) -> Result<T, Fault> {
    Ok(rmp_serde::from_slice(row.get_ref(0)?.as_blob()?)?)
}

pub fn id(row: &Row) -> Result<AssetId, Fault> {
    Ok(row.get_ref(0)?.as_str()?.into())
}

pub fn key(text: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()).cast_signed()
}
