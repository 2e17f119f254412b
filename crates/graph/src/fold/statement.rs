//! What one scope says about one name, summed over time.

use std::sync::Arc;

use foldhash::HashMap;
use model::{AssetId, Attributes, Basis, Claim, EdgeKind, Evidence, Flow, Mention, Name, Scope, Time, Validity};
use serde::{Deserialize, Serialize};

use crate::health;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    pub scope: Scope,
    pub producer: Arc<str>,
    pub observed: bool,
    /// In the spelling first seen.
    pub name: Name,
    pub first_seen: Time,
    /// Aliases hold for all time, so that an id means one asset at every moment.
    pub aliases: Vec<AssetId>,
    /// When this scope keeps the asset in the graph.
    pub valid: Validity,
    /// The attributes in force, and since when.
    pub described: Option<(Time, Arc<Attributes>)>,
    /// Checks that this scope once declared on it and no longer does.
    pub dropped_checks: Vec<String>,
    /// The latest result of each check.
    pub evidence: Vec<Evidence>,
    pub parents: Vec<Sighting>,
}

/// An edge into a name, as one scope has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub from: AssetId,
    pub kind: EdgeKind,
    pub via: Option<AssetId>,
    pub valid: Validity,
    pub first_seen: Time,
    pub last_seen: Time,
}

/// One scope's statements while claims are being added, in order of time.
#[derive(Default)]
pub(super) struct Statements {
    all: Vec<Statement>,
    by_name: HashMap<AssetId, usize>,
    /// Where each edge stands in its target's `parents`, since a target may have tens of thousands.
    by_edge: HashMap<(usize, AssetId, EdgeKind, Option<AssetId>), usize>,
}

impl Statements {
    pub fn resume(&mut self, statements: impl Iterator<Item = Statement>) {
        for statement in statements {
            let slot = self.all.len();
            self.by_name.insert(statement.name.id.clone(), slot);
            for (at, edge) in statement.parents.iter().enumerate() {
                self.by_edge.insert((slot, edge.from.clone(), edge.kind, edge.via.clone()), at);
            }
            self.all.push(statement);
        }
    }

    pub fn all(&mut self) -> &mut [Statement] {
        &mut self.all
    }

    /// Takes a mention's spelling, aliases and evidence, and gives the position of its statement.
    pub fn hear(&mut self, claim: &Claim, mention: &Mention) -> usize {
        let slot = self.slot(claim, &mention.name);
        self.all[slot].evidence.extend_from_slice(&mention.evidence);
        for alias in mention.aliases.iter().filter(|alias| alias.id != mention.name.id) {
            let other = self.slot(claim, alias);
            self.all[other].aliases.push(mention.name.id.clone());
            self.all[slot].aliases.push(alias.id.clone());
        }
        slot
    }

    /// Notes that a flow of the claim holds from the claim's time on.
    pub fn sight(&mut self, claim: &Claim, flow: &Flow, target: usize, until: Option<Time>) {
        let (from, via) = (claim.id_of(flow.from), flow.via.map(|via| claim.id_of(via).clone()));
        let parents = &mut self.all[target].parents;
        let at = *self.by_edge.entry((target, from.clone(), flow.kind, via.clone())).or_insert_with(|| {
            let (valid, seen) = (Validity::default(), claim.at);
            parents.push(Sighting {
                from: from.clone(),
                kind: flow.kind,
                via,
                valid,
                first_seen: seen,
                last_seen: seen,
            });
            parents.len() - 1
        });
        parents[at].valid.add(claim.at, until);
        parents[at].last_seen = claim.at;
    }

    /// Puts each statement in the one form that does not show the order of its claims.
    pub fn finish(self) -> impl Iterator<Item = Statement> {
        self.all.into_iter().map(|mut statement| {
            statement.aliases.sort_unstable();
            statement.aliases.dedup();
            statement.parents.sort_unstable_by(|a, b| (&a.from, a.kind, &a.via).cmp(&(&b.from, b.kind, &b.via)));
            statement.parents.shrink_to_fit();
            health::keep_latest(&mut statement.evidence);
            statement
        })
    }

    fn slot(&mut self, claim: &Claim, name: &Name) -> usize {
        let slot = *self.by_name.entry(name.id.clone()).or_insert_with(|| {
            self.all.push(Statement {
                scope: claim.scope.clone(),
                producer: claim.producer.clone(),
                observed: matches!(claim.basis, Basis::Observed(_)),
                name: name.clone(),
                first_seen: claim.at,
                aliases: Vec::new(),
                valid: Validity::default(),
                described: None,
                dropped_checks: Vec::new(),
                evidence: Vec::new(),
                parents: Vec::new(),
            });
            self.all.len() - 1
        });
        let statement = &mut self.all[slot];
        if claim.at == statement.first_seen {
            statement.name.spelling = name.spelling.clone().min(statement.name.spelling.clone());
            statement.producer = claim.producer.clone().min(statement.producer.clone());
        }
        slot
    }
}

impl Statement {
    /// Dates attributes by their last change, so that hearing the same again changes no statement.
    pub(super) fn describe(&mut self, at: Time, attributes: Option<Arc<Attributes>>) {
        let old = self.described.as_ref().map(|(_, old)| old);
        if old == attributes.as_ref() {
            return;
        }
        self.dropped_checks.extend(old.iter().flat_map(|old| old.checks.iter().cloned()));
        self.dropped_checks.retain(|check| attributes.iter().all(|new| !new.checks.contains(check)));
        self.described = attributes.map(|attributes| (at, attributes));
    }
}

/// Adds up what is said of one name at one instant, whatever the order that it was said in.
pub(super) fn add_up(said: &mut [(usize, &Arc<Attributes>)]) -> impl Iterator<Item = (usize, Arc<Attributes>)> {
    said.sort_unstable();
    said.chunk_by(|a, b| a.0 == b.0).map(|same_name| {
        let (slot, mut sum) = (same_name[0].0, same_name[0].1.clone());
        for (_, more) in same_name.windows(2).filter(|pair| pair[0] != pair[1]).map(|pair| pair[1]) {
            Arc::make_mut(&mut sum).combine(more);
        }
        (slot, sum)
    })
}
