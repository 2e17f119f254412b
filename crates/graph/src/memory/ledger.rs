//! A ledger in hash maps.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::HashMap;
use model::{AssetId, Claim, Evidence, Scope, Time};

use crate::{
    Archive, Digest, Ledger, StoreError,
    fold::{Description, Record, RunState, Statement},
};

#[derive(Default)]
pub struct MemoryLedger {
    claims: HashMap<Scope, BTreeMap<Time, Vec<Arc<Claim>>>>,
    /// Sorted by series, and then as they are.
    results: HashMap<AssetId, Vec<Evidence>>,
    runs: HashMap<Scope, HashMap<String, RunState>>,
    /// Each run that has a version: its scope, that version, its start and its id.
    versioned: BTreeSet<(Scope, String, Time, String)>,
    /// The oldest first.
    descriptions: HashMap<(AssetId, Scope), Vec<Description>>,
    /// Sorted by scope.
    statements: HashMap<AssetId, Vec<Arc<Statement>>>,
    subjects: HashMap<Scope, Vec<AssetId>>,
    namesakes: HashMap<AssetId, Vec<AssetId>>,
    assets: HashMap<AssetId, AssetId>,
    aliases: HashMap<AssetId, Vec<AssetId>>,
    outbox: Vec<(AssetId, Option<Record>)>,
}

impl MemoryLedger {
    pub(super) fn take_outbox(&mut self) -> Vec<(AssetId, Option<Record>)> {
        std::mem::take(&mut self.outbox)
    }
}

impl Archive for MemoryLedger {
    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError> {
        Ok(self.statements.get(name).cloned().unwrap_or_default())
    }

    fn descriptions(&self, of: &Statement, until: Time, limit: usize) -> Result<Vec<Description>, StoreError> {
        let all = self.descriptions.get(&key(of)).into_iter().flatten();
        Ok(all.rev().filter(|it| it.since <= until).take(limit).cloned().collect())
    }

    fn latest_results(&self, name: &AssetId, until: Time) -> Result<Vec<Evidence>, StoreError> {
        let (mut rest, mut latest) = (self.results.get(name).map_or(&[][..], Vec::as_slice), Vec::new());
        while let Some(last) = rest.last() {
            latest.extend(self.results(name, last, until, 1)?);
            rest = &rest[..rest.partition_point(|it| it.series() < last.series())];
        }
        Ok(latest)
    }

    fn results(&self, name: &AssetId, like: &Evidence, until: Time, limit: usize) -> Result<Vec<Evidence>, StoreError> {
        let all = self.results.get(name).map_or(&[][..], Vec::as_slice);
        let earlier = all[..all.partition_point(|it| (it.series(), it.at) <= (like.series(), until))].iter().rev();
        Ok(earlier.take_while(|it| it.series() == like.series()).take(limit).cloned().collect())
    }

    fn horizon(&self) -> Result<Option<Time>, StoreError> {
        Ok(None)
    }
}

fn key(statement: &Statement) -> (AssetId, Scope) {
    (statement.name.id.clone(), statement.scope.clone())
}

impl Ledger for MemoryLedger {
    fn add_claim(&mut self, claim: &Arc<Claim>) -> Result<Option<Digest>, StoreError> {
        // Repeats do no harm to the fold, so where undated events pile up on one instant only the last few are checked.
        const COMPARED: usize = 16;
        let same_instant = self.claims.entry(claim.scope.clone()).or_default().entry(claim.at).or_default();
        let is_new = !same_instant.iter().rev().take(COMPARED).any(|held| held == claim);
        if is_new {
            same_instant.push(claim.clone());
        }
        Ok(is_new.then_some(0))
    }

    fn add_result(&mut self, name: &AssetId, _: &AssetId, _: Digest, result: &Evidence) -> Result<(), StoreError> {
        let all = self.results.entry(name.clone()).or_insert_with(|| Vec::with_capacity(1));
        if let Err(at) = all.binary_search_by(|it| (it.series(), it).cmp(&(result.series(), result))) {
            all.insert(at, result.clone());
        }
        Ok(())
    }

    fn claims(&self, scope: &Scope, from: Time) -> Result<Vec<Arc<Claim>>, StoreError> {
        Ok(self.claims.get(scope).into_iter().flat_map(|all| all.range(from..)).flat_map(|it| it.1).cloned().collect())
    }

    fn latest_claim(&self, scope: &Scope) -> Result<Option<Time>, StoreError> {
        Ok(self.claims.get(scope).and_then(|claims| claims.keys().next_back().copied()))
    }

    fn run(&self, scope: &Scope, id: &str) -> Result<Option<RunState>, StoreError> {
        Ok(self.runs.get(scope).and_then(|runs| runs.get(id)).cloned())
    }

    fn put_run(&mut self, scope: &Scope, id: &str, run: &RunState, old: Option<&RunState>) -> Result<(), StoreError> {
        self.runs.entry(scope.clone()).or_default().insert(id.to_owned(), run.clone());
        let key = |run: &RunState| Some((scope.clone(), run.version.clone()?, run.first, id.to_owned()));
        old.and_then(key).into_iter().for_each(|old| _ = self.versioned.remove(&old));
        self.versioned.extend(key(run));
        Ok(())
    }

    fn birth(&self, scope: &Scope, version: &str) -> Result<Option<Time>, StoreError> {
        let first = self.versioned.range((scope.clone(), version.to_owned(), Time::MIN, String::new())..).next();
        Ok(first.filter(|run| run.0 == *scope && run.1 == version).map(|run| run.2))
    }

    fn add_description(&mut self, of: &Statement, description: Description) -> Result<(), StoreError> {
        self.descriptions.entry(key(of)).or_default().push(description);
        Ok(())
    }

    fn drop_descriptions(&mut self, of: &Statement, from: Time) -> Result<(), StoreError> {
        self.descriptions.get_mut(&key(of)).into_iter().for_each(|all| all.retain(|it| it.since < from));
        Ok(())
    }

    /// Only a database takes retractions.
    fn are_apart(&self, _: &AssetId, _: &AssetId) -> Result<bool, StoreError> {
        Ok(false)
    }

    fn statements_by(&self, scope: &Scope) -> Result<Vec<Arc<Statement>>, StoreError> {
        let about = self.subjects.get(scope).into_iter().flatten().map(|name| &self.statements[name]);
        Ok(about.filter_map(|all| Some(all[all.binary_search_by(|it| it.scope.cmp(scope)).ok()?].clone())).collect())
    }

    fn put_statement(&mut self, statement: Statement) -> Result<(), StoreError> {
        let name = &statement.name.id;
        let about = self.statements.entry(name.clone()).or_insert_with(|| {
            if let Some(hostless) = name.hostless() {
                self.namesakes.entry(hostless).or_insert_with(|| Vec::with_capacity(1)).push(name.clone());
            }
            Vec::with_capacity(1)
        });
        match about.binary_search_by(|other| other.scope.cmp(&statement.scope)) {
            Ok(at) => about[at] = statement.into(),
            Err(at) => {
                self.subjects.entry(statement.scope.clone()).or_default().push(name.clone());
                about.insert(at, statement.into());
            }
        }
        Ok(())
    }

    fn namesakes(&self, hostless: &AssetId) -> Result<Vec<AssetId>, StoreError> {
        Ok(self.namesakes.get(hostless).cloned().unwrap_or_default())
    }

    fn asset_of(&self, name: &AssetId) -> Result<AssetId, StoreError> {
        Ok(self.assets.get(name).unwrap_or(name).clone())
    }

    fn aliases_of(&self, asset: &AssetId) -> Result<Vec<AssetId>, StoreError> {
        Ok(self.aliases.get(asset).cloned().unwrap_or_default())
    }

    fn set_asset_of(&mut self, name: &AssetId, asset: &AssetId) -> Result<(), StoreError> {
        if let Some(aliases) = self.assets.remove(name).and_then(|former| self.aliases.get_mut(&former)) {
            aliases.retain(|alias| alias != name);
        }
        if name != asset {
            self.assets.insert(name.clone(), asset.clone());
            self.aliases.entry(asset.clone()).or_default().push(name.clone());
        }
        Ok(())
    }

    fn publish(&mut self, id: &AssetId, record: Option<Record>) -> Result<(), StoreError> {
        self.outbox.push((id.clone(), record));
        Ok(())
    }
}
