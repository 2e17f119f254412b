//! The ledger's operations as SQL statements.

use std::sync::Arc;

use graph::{
    Archive, Ledger, StoreError,
    fold::{Record, Statement},
};
use model::{AssetId, Claim, Scope, Time};
use rusqlite::{Connection, Params, Row, params};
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
}

impl<'a> Tables<'a> {
    pub fn new(connection: &'a Connection, file: &'a str) -> Self {
        Self { connection, file }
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
        self.execute(sql, []).map(drop)
    }

    /// That of the write which made a row of the outbox.
    pub fn token(&self, sequence: i64) -> Result<Option<i64>, StoreError> {
        let sql = "SELECT token FROM writes WHERE sequence >= ? ORDER BY sequence LIMIT 1";
        Ok(self.select(sql, [sequence], |row| Ok(row.get(0)?))?.pop())
    }

    fn select<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        mut read: impl FnMut(&Row) -> Result<T, Fault>,
    ) -> Result<Vec<T>, StoreError> {
        let run = || self.connection.prepare_cached(sql)?.query(parameters)?.and_then(|row| read(row)).collect();
        Result::map_err(run(), |fault: Fault| fault.of(self.file))
    }

    /// Gives the number of rows changed.
    fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize, StoreError> {
        let changed = self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(parameters));
        changed.map_err(|error| Fault::from(error).of(self.file))
    }
}

impl Archive for Tables<'_> {
    fn claims(&self, scope: &Scope, until: Option<Time>) -> Result<Vec<Arc<Claim>>, StoreError> {
        let until = until.map_or(i64::MAX, Time::micros);
        self.select("SELECT body FROM claims WHERE scope = ? AND at <= ?", params![&*scope.0, until], body)
    }

    fn latest_claim(&self, scope: &Scope) -> Result<Option<Time>, StoreError> {
        let sql = "SELECT at FROM claims WHERE scope = ? ORDER BY at DESC LIMIT 1";
        Ok(self.select(sql, [&*scope.0], |row| Ok(Time::from_micros(row.get(0)?)))?.pop())
    }

    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError> {
        self.select("SELECT body FROM statements WHERE name = ?", [name.as_str()], body)
    }
}

impl Ledger for Tables<'_> {
    fn add_claim(&mut self, claim: &Arc<Claim>) -> Result<bool, StoreError> {
        let body = encode(claim);
        let row = params![&*claim.scope.0, claim.at.micros(), xxhash_rust::xxh3::xxh3_128(&body).to_le_bytes(), body];
        Ok(self.execute("INSERT INTO claims VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", row)? == 1)
    }

    fn statements_by(&self, scope: &Scope) -> Result<Vec<Arc<Statement>>, StoreError> {
        self.select("SELECT body FROM statements WHERE scope = ?", [&*scope.0], body)
    }

    fn put_statement(&mut self, statement: Statement) -> Result<(), StoreError> {
        let (name, hostless) = (&statement.name.id, statement.name.id.hostless());
        let row =
            params![name.as_str(), &*statement.scope.0, hostless.as_ref().map(AssetId::as_str), encode(&statement)];
        let sql = "INSERT INTO statements VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET body = excluded.body";
        self.execute(sql, row).map(drop)
    }

    fn namesakes(&self, hostless: &AssetId) -> Result<Vec<AssetId>, StoreError> {
        self.select("SELECT DISTINCT name FROM statements WHERE hostless = ?", [hostless.as_str()], id)
    }

    fn asset_of(&self, name: &AssetId) -> Result<AssetId, StoreError> {
        let mut found = self.select("SELECT asset FROM aliases WHERE name = ?", [name.as_str()], id)?;
        Ok(found.pop().unwrap_or_else(|| name.clone()))
    }

    fn aliases_of(&self, asset: &AssetId) -> Result<Vec<AssetId>, StoreError> {
        self.select("SELECT name FROM aliases WHERE asset = ?", [asset.as_str()], id)
    }

    fn set_asset_of(&mut self, name: &AssetId, asset: &AssetId) -> Result<(), StoreError> {
        if name == asset {
            self.execute("DELETE FROM aliases WHERE name = ?", [name.as_str()]).map(drop)
        } else {
            self.execute("REPLACE INTO aliases VALUES (?, ?)", [name.as_str(), asset.as_str()]).map(drop)
        }
    }

    fn publish(&mut self, id: &AssetId, record: Option<Record>) -> Result<(), StoreError> {
        let row = params![id.as_str(), record.as_ref().map(encode)];
        // Hearing an edge again changes its statement and not its record, and must not send it to Neo4j again.
        if self.select("SELECT 1 FROM assets WHERE id = ? AND record IS ?", row, |_| Ok(()))?.is_empty() {
            self.execute("REPLACE INTO assets (id, record) VALUES (?, ?)", row)?;
        }
        Ok(())
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(value).expect("the model's types all serialise")
}

fn body<T: DeserializeOwned>(row: &Row) -> Result<T, Fault> {
    Ok(rmp_serde::from_slice(row.get_ref(0)?.as_blob()?)?)
}

fn id(row: &Row) -> Result<AssetId, Fault> {
    Ok(row.get_ref(0)?.as_str()?.into())
}
