//! A ledger in hash maps.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashMap;
use model::{AssetId, Claim, Scope, Time};

use crate::{
    Archive, Ledger, StoreError,
    fold::{Record, Statement},
};

#[derive(Default)]
pub struct MemoryLedger {
    claims: HashMap<Scope, BTreeMap<Time, Vec<Arc<Claim>>>>,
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
    fn claims(&self, scope: &Scope, until: Option<Time>) -> Result<Vec<Arc<Claim>>, StoreError> {
        let claims = self.claims.get(scope).into_iter().flat_map(BTreeMap::values).flatten();
        Ok(claims.take_while(|claim| until.is_none_or(|until| claim.at <= until)).cloned().collect())
    }

    fn latest_claim(&self, scope: &Scope) -> Result<Option<Time>, StoreError> {
        Ok(self.claims.get(scope).and_then(|claims| claims.keys().next_back().copied()))
    }

    fn statements_about(&self, name: &AssetId) -> Result<Vec<Arc<Statement>>, StoreError> {
        Ok(self.statements.get(name).cloned().unwrap_or_default())
    }
}

impl Ledger for MemoryLedger {
    fn add_claim(&mut self, claim: &Arc<Claim>) -> Result<bool, StoreError> {
        // Repeats do no harm to the fold, so where undated events pile up on one instant only the last few are checked.
        const COMPARED: usize = 16;
        let same_instant = self.claims.entry(claim.scope.clone()).or_default().entry(claim.at).or_default();
        let is_new = !same_instant.iter().rev().take(COMPARED).any(|held| held == claim);
        if is_new {
            same_instant.push(claim.clone());
        }
        Ok(is_new)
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
