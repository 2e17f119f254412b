//! The ledger's operations as SQL statements.

use std::sync::Arc;

use foldhash::HashMap;
use graph::{
    Archive, Digest, Ledger, StoreError,
    fold::{Description, Record, RunState, Statement},
};
use model::{AssetId, Attributes, Claim, Evidence, Flow, Mention, Name, Scope, Time};
use rusqlite::params;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::tables::{Tables, body, encode, id, key};

/// A claim's producer, its mentions without their evidence, and its flows.
type Shape = (Arc<str>, Vec<(Name, Vec<Name>, Arc<Attributes>)>, Vec<Flow>);

impl Archive for Tables<'_> {
    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError> {
        self.select("SELECT body FROM statements WHERE name = ?", [name.as_str()], body)
    }

    fn descriptions(&self, of: &Statement, until: Time, limit: usize) -> Result<Vec<Description>, StoreError> {
        let sql = "SELECT body FROM descriptions WHERE scope = ? AND name = ? AND since <= ? ORDER BY since DESC";
        self.select_first(limit, sql, params![&*of.scope.0, of.name.id.as_str(), until.micros()], body)
    }

    /// Steps from series to series, so it costs nothing that a check has run a million times.
    fn latest_results(&self, name: &AssetId, until: Time) -> Result<Vec<Evidence>, StoreError> {
        let sql = "SELECT body FROM results WHERE name_key = ? AND series_key < ?
               ORDER BY series_key DESC, at DESC, outcome DESC, run_start DESC, claim DESC LIMIT 1";
        let (mut latest, mut before) = (Vec::new(), i64::MAX);
        while let Some(last) = self.select::<Evidence>(sql, [key(name.as_str()), before], body)?.pop() {
            before = series_key(&last);
            latest.extend(if last.at <= until { Some(last) } else { self.results(name, &last, until, 1)?.pop() });
        }
        latest.sort_unstable_by(|a, b| b.series().cmp(&a.series()));
        Ok(latest)
    }

    fn results(&self, name: &AssetId, like: &Evidence, until: Time, limit: usize) -> Result<Vec<Evidence>, StoreError> {
        let sql = "SELECT body FROM results WHERE name_key = ? AND series_key = ? AND at <= ?
               ORDER BY at DESC, outcome DESC, run_start DESC, claim DESC";
        self.select_first(limit, sql, [key(name.as_str()), series_key(like), until.micros()], body)
    }

    fn horizon(&self) -> Result<Option<Time>, StoreError> {
        Ok(self.select("SELECT horizon FROM state", [], |row| Ok(row.get::<_, Option<i64>>(0)?))?[0]
            .map(Time::from_micros))
    }
}

fn series_key(result: &Evidence) -> i64 {
    key(&format!("{}{}\n{}", result.kind as u8, result.context, result.check))
}

impl Tables<'_> {
    /// Gives its digest. The claims of a scope come together, so most are shaped like the one before.
    fn add_shape(&mut self, claim: &Arc<Claim>) -> Result<u128, StoreError> {
        fn mentions(claim: &Claim) -> impl Iterator<Item = (&Name, &Vec<Name>, &Arc<Attributes>)> {
            claim.mentions.iter().map(|it| (&it.name, &it.aliases, &it.attributes))
        }
        if let Some((last, key)) = &self.last
            && (&last.producer, &last.flows) == (&claim.producer, &claim.flows)
            && mentions(last).eq(mentions(claim))
        {
            return Ok(*key);
        }
        let shape = encode(&(&claim.producer, mentions(claim).collect::<Vec<_>>(), &claim.flows));
        let key = xxh3_128(&shape);
        if self.shapes.insert(key) {
            self.execute("INSERT OR IGNORE INTO shapes VALUES (?, ?)", params![key.to_le_bytes(), shape])?;
        }
        Ok(self.last.insert((claim.clone(), key)).1)
    }
}

impl Ledger for Tables<'_> {
    fn add_claim(&mut self, claim: &Arc<Claim>) -> Result<Option<Digest>, StoreError> {
        let (head, shape) = (encode(&(&claim.basis, &claim.version)), self.add_shape(claim)?.to_le_bytes());
        let evidence: Vec<_> = claim.mentions.iter().map(|it| &it.evidence).collect();
        let digest = xxh3_64(&encode(&(&claim.scope, claim.at, xxh3_64(&head), shape, evidence))).cast_signed();
        let (scope, at) = (key(&claim.scope.0), claim.at.micros());
        let row = params![scope, at, digest, &*claim.scope.0, head, shape, self.import];
        if self.execute("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", row)? == 0 {
            let sql = "UPDATE claims SET also = ?4
               WHERE scope_key = ?1 AND at = ?2 AND digest = ?3 AND import NOT IN (0, ?4) AND also IS NOT 0";
            return self.execute(sql, [scope, at, digest, self.import]).map(|_| None);
        }
        Ok(Some(digest))
    }

    fn add_result(
        &mut self,
        name: &AssetId,
        said: &AssetId,
        claim: Digest,
        result: &Evidence,
    ) -> Result<(), StoreError> {
        // Enough to put two results of one instant in the order that memory does.
        let run = result.run.as_deref().unwrap_or_default().as_bytes();
        let (name, run_start) = (key(name.as_str()), &run[..run.len().min(8)]);
        let row = params![
            name,
            series_key(result),
            result.at.micros(),
            result.outcome as u8,
            run_start,
            claim,
            said.as_str(),
            encode(result)
        ];
        self.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    fn claims(&self, scope: &Scope, from: Time) -> Result<Vec<Arc<Claim>>, StoreError> {
        let sql = "SELECT head, at, shape FROM claims WHERE scope_key = ? AND at >= ?";
        let heads =
            self.select(sql, [key(&scope.0), from.micros()], |row| Ok((body(row)?, row.get(1)?, row.get(2)?)))?;
        let (mut shapes, mut claims) = (HashMap::<[u8; 16], Shape>::default(), Vec::new());
        for ((basis, version), at, key) in heads {
            if !shapes.contains_key(&key) {
                shapes.extend(
                    self.select("SELECT body FROM shapes WHERE digest = ?", [key], body)?
                        .into_iter()
                        .map(|it| (key, it)),
                );
            }
            let (producer, mentions, flows) =
                shapes.get(&key).cloned().ok_or_else(|| self.damaged("a claim has no shape"))?;
            let mention = |(name, aliases, attributes)| Mention { name, aliases, attributes, evidence: Vec::new() };
            let (at, mentions) = (Time::from_micros(at), mentions.into_iter().map(mention).collect());
            claims.push(Claim { scope: scope.clone(), producer, at, basis, version, mentions, flows }.into());
        }
        Ok(claims)
    }

    fn latest_claim(&self, scope: &Scope) -> Result<Option<Time>, StoreError> {
        let sql = "SELECT at FROM claims WHERE scope_key = ? ORDER BY at DESC LIMIT 1";
        Ok(self.select(sql, [key(&scope.0)], |row| Ok(Time::from_micros(row.get(0)?)))?.pop())
    }

    fn run(&self, scope: &Scope, id: &str) -> Result<Option<RunState>, StoreError> {
        let sql = "SELECT first, version, exact FROM runs WHERE scope_key = ? AND id_key = ?";
        let found = self.select(sql, [key(&scope.0), key(id)], |row| {
            Ok(RunState { first: Time::from_micros(row.get(0)?), version: row.get(1)?, exact: row.get(2)? })
        });
        Ok(found?.pop())
    }

    fn put_run(&mut self, scope: &Scope, id: &str, run: &RunState, old: Option<&RunState>) -> Result<(), StoreError> {
        let (scope, first) = (key(&scope.0), run.first.micros());
        self.execute(
            "REPLACE INTO runs VALUES (?, ?, ?, ?, ?)",
            params![scope, key(id), first, run.version, run.exact],
        )?;
        if let Some(former) = old.and_then(|old| old.version.as_ref()).filter(|&it| Some(it) != run.version.as_ref()) {
            self.execute("DELETE FROM births WHERE scope_key = ? AND version = ?", params![scope, former])?;
            let sql = "INSERT INTO births SELECT scope_key, version, first FROM runs
                   WHERE scope_key = ? AND version = ? ORDER BY first LIMIT 1";
            self.execute(sql, params![scope, former])?;
        }
        let sql = "INSERT INTO births VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET first = ?3 WHERE ?3 < first";
        run.version.iter().try_for_each(|version| self.execute(sql, params![scope, version, first]).map(drop))
    }

    fn birth(&self, scope: &Scope, version: &str) -> Result<Option<Time>, StoreError> {
        let sql = "SELECT first FROM births WHERE scope_key = ? AND version = ?";
        Ok(self.select(sql, params![key(&scope.0), version], |row| Ok(Time::from_micros(row.get(0)?)))?.pop())
    }

    fn add_description(&mut self, of: &Statement, description: Description) -> Result<(), StoreError> {
        let row = params![&*of.scope.0, of.name.id.as_str(), description.since.micros(), encode(&description)];
        self.execute("INSERT INTO descriptions VALUES (?, ?, ?, ?)", row).map(drop)
    }

    fn drop_descriptions(&mut self, of: &Statement, from: Time) -> Result<(), StoreError> {
        let sql = "DELETE FROM descriptions WHERE scope = ? AND name = ? AND since >= ?";
        self.execute(sql, params![&*of.scope.0, of.name.id.as_str(), from.micros()]).map(drop)
    }

    fn are_apart(&self, one: &AssetId, other: &AssetId) -> Result<bool, StoreError> {
        let pair = [one.min(other).as_str(), one.max(other).as_str()];
        Ok(!self.select("SELECT 1 FROM separations WHERE one = ? AND other = ?", pair, |_| Ok(()))?.is_empty())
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
            // An id that was never an asset's is no news.
            let sql = "REPLACE INTO assets (id, record) SELECT id, ?2 FROM assets WHERE id = ?1";
            self.execute(if record.is_some() { "REPLACE INTO assets (id, record) VALUES (?, ?)" } else { sql }, row)?;
        }
        Ok(())
    }
}
