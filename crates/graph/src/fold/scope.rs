//! The first level of the fold. Promise: a claim costs the size of its scope and the claims after it, not those before.

use std::sync::Arc;

use model::{Claim, Scope, Time};

use super::{Description, Rules, Statement, Touched, declared, observed, statement::Statements};
use crate::{Ledger, StoreError};

/// Brings a scope's statements up to date with claims that the ledger has just taken. `latest` is the time of the
/// newest that its statements reflect.
pub fn restate(
    ledger: &mut impl Ledger,
    scope: &Scope,
    mut claims: Vec<Arc<Claim>>,
    latest: Option<Time>,
    rules: &Rules,
    touched: &mut Touched,
) -> Result<(), StoreError> {
    let (runs, reread_from) = observed::note(ledger, scope, &claims, latest.is_none())?;
    let mut from = claims.iter().map(|claim| claim.at).fold(reread_from, Time::min);
    let old = if latest.is_some() { ledger.statements_by(scope)? } else { Vec::new() };
    let mut statements = Statements::resume(old.iter().map(|statement| Statement::clone(statement)).collect());
    if latest >= Some(from) {
        if !statements.tenures().all(|tenure| tenure.rewind(from)) {
            from = Time::MIN;
            statements.tenures().for_each(|tenure| _ = tenure.rewind(from));
        }
        for statement in statements.all.iter_mut().filter(|statement| statement.described.since >= from) {
            let earlier = ledger.descriptions(statement, Time::from_micros(from.micros().saturating_sub(1)), 1)?.pop();
            statement.described = earlier.unwrap_or(Description::NONE);
            ledger.drop_descriptions(statement, statement.described.since)?;
        }
        claims = ledger.claims(scope, from)?.into_iter().map(|claim| rules.apply(claim)).collect();
    }

    claims.sort_by_key(|claim| claim.at);
    match claims.first().map(|claim| claim.run()) {
        Some(Some(_)) => observed::replay(ledger, &mut statements, &claims, runs)?,
        _ => claims.chunk_by(|a, b| a.at == b.at).for_each(|revision| declared::replace(&mut statements, revision)),
    }
    for (slot, description) in std::mem::take(&mut statements.superseded) {
        ledger.add_description(&statements.all[slot], description)?;
    }

    let mut old = old.iter();
    for statement in statements.finish() {
        match old.next() {
            Some(old) if **old == statement => continue,
            Some(old) if old.aliases == statement.aliases && old.records_like(&statement) => {}
            Some(old) if old.aliases == statement.aliases => touched.restated.push(statement.name.id.clone()),
            _ => touched.regrouped.push(statement.name.id.clone()),
        }
        ledger.put_statement(statement)?;
    }
    Ok(())
}
