//! The fold from claims to assets and edges. Promise: the same claims, shuffled or repeated, give the same graph.
//!
//! It has two levels, so that a new claim costs what it touches:
//!
//! ```text
//! the claims of one scope ─▶ one Statement for each name they mention
//! the statements about one set of aliases ─▶ one Record
//! ```

mod declared;
mod identity;
mod observed;
mod profile;
mod record;
mod statement;

use std::{collections::BTreeMap, sync::Arc};

use foldhash::{HashMap, HashSet};
use model::{AssetId, Basis, Claim, Scope};
pub use profile::{Profile, Traits};
pub use record::{Link, Record};
pub(crate) use record::{attributes, evidence};
use statement::Statements;
pub use statement::{Sighting, Statement};

use crate::{Ledger, StoreError};

/// Adds claims to a ledger and publishes each asset that they change. Gives the number of claims that were new.
///
/// `progress` hears how many assets are done, and of how many.
pub fn apply(
    ledger: &mut impl Ledger,
    claims: Vec<Claim>,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<usize, StoreError> {
    let mut by_scope: BTreeMap<Scope, Vec<Arc<Claim>>> = BTreeMap::new();
    for claim in claims {
        by_scope.entry(claim.scope.clone()).or_default().push(Arc::new(claim));
    }
    let (mut touched, mut added) = (Vec::new(), 0);
    for (scope, claims) in by_scope {
        added += restate(ledger, &scope, claims, &mut touched)?;
    }
    let assets = identity::regroup(ledger, touched)?;
    for (done, id) in assets.iter().enumerate() {
        let mut statements = ledger.statements_about(id)?;
        for alias in ledger.aliases_of(id)? {
            statements.extend(ledger.statements_about(&alias)?);
        }
        let record = Record::new(id, &statements, |name| ledger.asset_of(name))?;
        ledger.publish(id, Some(record))?;
        progress(done + 1, assets.len());
    }
    Ok(added)
}

/// What one scope's claims add up to.
pub(crate) fn settle(claims: Vec<Arc<Claim>>) -> impl Iterator<Item = Statement> {
    let mut statements = Statements::default();
    extend(&mut statements, claims);
    statements.finish()
}

fn extend(statements: &mut Statements, mut claims: Vec<Arc<Claim>>) {
    claims.sort_by_key(|claim| claim.at);
    if claims.first().is_some_and(is_observed) {
        observed::replay(statements, &claims);
    } else {
        claims.chunk_by(|a, b| a.at == b.at).for_each(|revision| declared::replace(statements, revision));
    }
}

fn is_observed(claim: &Arc<Claim>) -> bool {
    matches!(claim.basis, Basis::Observed(_))
}

/// Brings one scope's statements up to date, noting the names whose statement changed.
fn restate(
    ledger: &mut impl Ledger,
    scope: &Scope,
    claims: Vec<Arc<Claim>>,
    touched: &mut Vec<AssetId>,
) -> Result<usize, StoreError> {
    let latest = ledger.latest_claim(scope)?;
    let mut new = Vec::new();
    for claim in claims {
        if ledger.add_claim(&claim)? {
            new.push(claim);
        }
    }
    let added = new.len();
    if added == 0 {
        return Ok(0);
    }
    let old = if latest.is_some() { ledger.statements_by(scope)? } else { Vec::new() };
    let mut statements = Statements::default();
    // A later declaration needs only the statements so far, not years of manifests. Any event can change how its
    // whole run reads, so runs are always replayed.
    if latest.is_none_or(|latest| new.iter().all(|claim| claim.at > latest && !is_observed(claim))) {
        statements.resume(old.iter().map(|statement| Statement::clone(statement)));
        extend(&mut statements, new);
    } else {
        extend(&mut statements, ledger.claims(scope, None)?);
    }
    let old: HashMap<&AssetId, &Statement> = old.iter().map(|old| (&old.name.id, &**old)).collect();
    for statement in statements.finish() {
        if old.get(&statement.name.id).is_none_or(|old| **old != statement) {
            touched.push(statement.name.id.clone());
            ledger.put_statement(statement)?;
        }
    }
    Ok(added)
}

/// The names with an edge from, or via, one of `moved`. Whoever claims an edge mentions both of its ends.
fn dependents(ledger: &impl Ledger, moved: &HashSet<AssetId>) -> Result<Vec<AssetId>, StoreError> {
    let mut scopes = HashSet::default();
    for name in moved {
        scopes.extend(ledger.statements_about(name)?.iter().map(|statement| statement.scope.clone()));
    }
    let is_moved = |edge: &Sighting| moved.contains(&edge.from) || edge.via.iter().any(|via| moved.contains(via));
    let mut names = Vec::new();
    for scope in scopes {
        let statements = ledger.statements_by(&scope)?;
        let affected = statements.iter().filter(|statement| statement.parents.iter().any(is_moved));
        names.extend(affected.map(|statement| statement.name.id.clone()));
    }
    Ok(names)
}
