//! Writes that take something away: retractions, new rules for names, and the expiry of results.

use graph::{
    Archive, Ledger, StoreError,
    fold::{self, Rules, Touched, WriteError},
};
use model::{AssetId, Outcome, Scope, Time};
use rusqlite::{Row, params};

use super::tables::{Fault, Tables, encode, id, key};

/// Results looked at in one transaction, so that events never wait long.
const EXPIRY_STEP: u32 = 20_000;

impl Tables<'_> {
    /// Gives the number of claims deleted, as the next does.
    pub fn retract_import(&mut self, number: i64, touched: &mut Touched) -> Result<usize, WriteError> {
        if self.execute("DELETE FROM imports WHERE number = ?", [number])? == 0 {
            return Err(WriteError::Refused(format!("there is no import {number}; `watershed retract` lists them")));
        }
        self.execute("UPDATE claims SET import = iif(also = ?1, import, also), also = NULL WHERE also = ?1 OR import = ?1 AND also NOT NULL", [number])?;
        let deleted =
            self.execute("INSERT INTO temp.doomed SELECT rowid, scope, digest FROM claims WHERE import = ?", [number])?;
        self.delete_doomed(touched)?;
        Ok(deleted)
    }

    pub fn retract_job(&mut self, job: &AssetId, touched: &mut Touched) -> Result<usize, WriteError> {
        let (rules, mut deleted) = (self.rules()?, 0);
        let names = [self.aliases_of(job)?, vec![job.clone()]].concat();
        let mut scopes = Vec::new();
        for name in &names {
            scopes.extend(self.statements_about(name)?.iter().map(|statement| statement.scope.clone()));
        }
        scopes.retain(|scope| scope.job().is_some_and(|own| names.contains(&rules.id(&own))));
        for scope in &scopes {
            deleted += self.execute(
                "INSERT INTO temp.doomed SELECT rowid, scope, digest FROM claims WHERE scope_key = ?",
                [key(&scope.0)],
            )?;
        }
        if deleted == 0 {
            return Err(WriteError::Refused(format!(
                "{job} has sent nothing itself; retract the import that names it"
            )));
        }
        self.delete_doomed(touched)?;
        Ok(deleted)
    }

    pub fn separate(&mut self, one: &AssetId, other: &AssetId, touched: &mut Touched) -> Result<(), WriteError> {
        let direct = fold::direct_aliases(self, one)?;
        if !direct.contains(other) {
            let listed = direct.iter().map(AssetId::as_str).collect::<Vec<_>>().join(", ");
            let hint = if listed.is_empty() {
                "give whole ids, as the panel lists them under Aliases".to_owned()
            } else {
                format!("it is joined to {listed}")
            };
            return Err(WriteError::Refused(format!("nothing joins {one} directly to {other}; {hint}")));
        }
        self.execute("INSERT INTO separations VALUES (?, ?)", [one.min(other).as_str(), one.max(other).as_str()])?;
        touched.regrouped.extend([one, other].map(AssetId::clone));
        Ok(())
    }

    /// Folds every claim again.
    pub fn set_rules(&mut self, rules: &Rules, touched: &mut Touched) -> Result<(), StoreError> {
        self.execute("UPDATE state SET rules = ?", [encode(rules)])?;
        let names = |row: &Row| Ok((id(row)?, row.get::<_, i64>(1)?));
        for (said, old) in self.select("SELECT DISTINCT said, name_key FROM results", [], names)? {
            let row = params![key(rules.id(&said).as_str()), old, said.as_str()];
            self.execute("UPDATE results SET name_key = ?1 WHERE ?1 <> ?2 AND name_key = ?2 AND said = ?3", row)?;
        }
        let scopes = self.select("SELECT DISTINCT scope FROM claims", [], scope)?;
        scopes.iter().try_for_each(|scope| self.fold_again(scope, rules, touched))
    }

    /// Deletes the results that were superseded before the horizon, for some of the names' keys after `after`. Every
    /// status from the horizon on stays as it was. Gives the last key done, or nothing when all are.
    pub fn expire(&self, horizon: Time, after: i64) -> Result<Option<i64>, StoreError> {
        self.execute("UPDATE state SET horizon = max(coalesce(horizon, ?1), ?1)", [horizon.micros()])?;
        let sql =
            "SELECT max(name_key) FROM (SELECT name_key FROM results WHERE name_key > ? ORDER BY name_key LIMIT ?)";
        let Some(last) = self.select(sql, params![after, EXPIRY_STEP], |row| Ok(row.get(0)?))?[0] else {
            return Ok(None);
        };
        let sql = "DELETE FROM results AS old WHERE name_key > ?1 AND name_key <= ?2 AND at < ?3 AND EXISTS (
                   SELECT 1 FROM results WHERE name_key = old.name_key AND series_key = old.series_key
                   AND at > old.at AND at <= ?3 AND outcome <> ?4)";
        self.execute(sql, [after, last, horizon.micros(), Outcome::Running as i64]).map(|_| Some(last))
    }

    fn delete_doomed(&mut self, touched: &mut Touched) -> Result<(), StoreError> {
        let scopes = self.select("SELECT DISTINCT scope FROM temp.doomed", [], scope)?;
        self.execute("DELETE FROM claims WHERE rowid IN (SELECT claim FROM temp.doomed)", [])?;
        self.execute("DELETE FROM results WHERE claim IN (SELECT digest FROM temp.doomed)", [])?;
        self.execute("DELETE FROM shapes WHERE digest NOT IN (SELECT shape FROM claims)", [])?;
        self.execute("DELETE FROM temp.doomed", [])?;
        let rules = self.rules()?;
        scopes.iter().try_for_each(|scope| self.fold_again(scope, &rules, touched))
    }

    fn fold_again(&mut self, scope: &Scope, rules: &Rules, touched: &mut Touched) -> Result<(), StoreError> {
        for name in self.select("DELETE FROM statements WHERE scope = ? RETURNING name", [&*scope.0], id)? {
            // A namesake that goes may leave another as the only one.
            touched.regrouped.extend(name.hostless().into_iter().chain([name]));
        }
        self.execute("DELETE FROM descriptions WHERE scope = ?", [&*scope.0])?;
        self.execute("DELETE FROM runs WHERE scope_key = ?", [key(&scope.0)])?;
        self.execute("DELETE FROM births WHERE scope_key = ?", [key(&scope.0)])?;
        fold::again(self, scope, rules, touched)
    }
}

fn scope(row: &Row) -> Result<Scope, Fault> {
    Ok(Scope(row.get_ref(0)?.as_str()?.into()))
}
