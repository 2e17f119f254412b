//! The fold from claims to assets and edges. Promise: the same claims, shuffled or repeated, give the same graph.
//!
//! It has two levels, so that a new claim costs what it touches:
//!
//! ```text
//! the claims of one scope ─▶ one Statement for each name they mention
//! the statements and results about one set of aliases ─▶ one Record
//! ```

mod declared;
mod identity;
mod observed;
mod profile;
mod record;
mod rules;
mod scope;
mod statement;
mod tenure;

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashSet;
use model::{AssetId, Basis, Claim, Scope, Time};
pub use observed::RunState;
pub use profile::{Profile, Traits};
pub use record::{Link, Record};
pub(crate) use record::{attributes, dropped_checks};
pub use rules::Rules;
pub use statement::{Description, Sighting, Statement};
pub use tenure::Tenure;

use crate::{Ledger, StoreError, health};

#[derive(Clone, Debug, thiserror::Error)]
pub enum WriteError {
    /// Nothing was written.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The names whose assets must be made again.
#[derive(Default)]
pub struct Touched {
    /// Those that may now belong to another asset.
    pub regrouped: Vec<AssetId>,
    pub restated: Vec<AssetId>,
}

/// Hears how many assets are done, and of how many.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize);

/// Adds claims to a ledger, and gives the number that were new. They show once `touched` is [`publish`]ed.
pub fn add(
    ledger: &mut impl Ledger,
    claims: Vec<Arc<Claim>>,
    rules: &Rules,
    touched: &mut Touched,
) -> Result<usize, WriteError> {
    let mut by_scope: BTreeMap<Scope, Vec<Arc<Claim>>> = BTreeMap::new();
    for claim in claims {
        let fellows = by_scope.entry(claim.scope.clone()).or_default();
        check_published(ledger, &claim, fellows)?;
        fellows.push(claim);
    }
    let mut added = 0;
    for (scope, mut claims) in by_scope {
        // In the order of the store's keys.
        claims.sort_by_key(|claim| claim.at);
        let (latest, mut new) = (ledger.latest_claim(&scope)?, Vec::new());
        for claim in claims {
            let Some(digest) = ledger.add_claim(&claim)? else { continue };
            for mention in claim.mentions.iter().filter(|mention| !mention.evidence.is_empty()) {
                let name = rules.id(&mention.name.id);
                for result in &mention.evidence {
                    ledger.add_result(&name, &mention.name.id, digest, result)?;
                }
                if touched.restated.last() != Some(&name) {
                    touched.restated.push(name);
                }
            }
            new.push(rules.apply(claim));
        }
        if !new.is_empty() {
            added += new.len();
            scope::restate(ledger, &scope, new, latest, rules, touched)?;
        }
    }
    Ok(added)
}

/// Folds a scope from its first claim, once the ledger has dropped its statements, descriptions and runs.
pub fn again(ledger: &mut impl Ledger, scope: &Scope, rules: &Rules, touched: &mut Touched) -> Result<(), StoreError> {
    let claims = ledger.claims(scope, Time::MIN)?.into_iter().map(|claim| rules.apply(claim)).collect();
    scope::restate(ledger, scope, claims, None, rules, touched)
}

/// Makes each touched asset's record, and puts it in the outbox.
pub fn publish(ledger: &mut impl Ledger, touched: Touched, progress: Progress) -> Result<(), StoreError> {
    let mut assets = identity::regroup(ledger, touched.regrouped)?;
    for name in touched.restated.into_iter().collect::<HashSet<_>>() {
        assets.push(ledger.asset_of(&name)?);
    }
    assets.sort_unstable();
    assets.dedup();
    for (done, id) in assets.iter().enumerate() {
        let (aliases, mut statements) = (ledger.aliases_of(id)?, ledger.statements_about(id)?);
        for alias in &aliases {
            statements.extend(ledger.statements_about(alias)?);
        }
        let results = health::latest(ledger, aliases.iter().chain([id]), None)?;
        let record =
            (!statements.is_empty()).then(|| Record::new(id, &statements, &results, |name| ledger.asset_of(name)));
        ledger.publish(id, record.transpose()?)?;
        progress(done + 1, assets.len());
    }
    Ok(())
}

/// The names that a name is said to be an alias of, or is joined to for want of a host.
pub fn direct_aliases(ledger: &impl Ledger, name: &AssetId) -> Result<Vec<AssetId>, StoreError> {
    identity::neighbours(ledger, name, &mut Vec::new())
}

/// `fellows` are the claims of its scope that are being written with it.
fn check_published(ledger: &impl Ledger, claim: &Claim, fellows: &[Arc<Claim>]) -> Result<(), WriteError> {
    if claim.basis != Basis::Published {
        return Ok(());
    }
    let differs = |other: &Arc<Claim>| {
        other.version == claim.version && (&other.mentions, &other.flows) != (&claim.mentions, &claim.flows)
    };
    if ledger.claims(&claim.scope, Time::MIN)?.iter().chain(fellows).any(differs) {
        let (version, producer) = (claim.version.as_deref().unwrap_or_default(), &claim.producer);
        return Err(WriteError::Refused(format!(
            "version {version} of {producer} is already published with other tasks; give this one a new version"
        )));
    }
    Ok(())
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
