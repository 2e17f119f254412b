//! What one scope says about one name, summed over time.
//!
//! Each part is either a least or a greatest, which no order of claims can change, or a course of events, which can be
//! rewound to where a late claim belongs.

use std::sync::Arc;

use foldhash::HashMap;
use model::{AssetId, Attributes, Claim, EdgeKind, Flow, Mention, Name, Scope, Time};
use serde::{Deserialize, Serialize};

use super::Tenure;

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
    pub tenure: Tenure,
    pub described: Description,
    /// Each check that this scope has ever declared on it, and when it first did. Sorted.
    pub checks: Vec<(String, Time)>,
    pub parents: Vec<Sighting>,
    /// Of a job in its own scope: when its latest run completed, and that run's id.
    pub completed: Option<Box<(Time, String)>>,
}

/// The attributes in force from a moment on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    pub since: Time,
    pub attributes: Option<Arc<Attributes>>,
}

/// An edge into a name, as one scope has it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub from: AssetId,
    pub kind: EdgeKind,
    pub via: Option<AssetId>,
    pub tenure: Tenure,
    pub first_seen: Time,
    pub last_seen: Time,
    pub last_in: Option<Arc<Occasion>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Occasion {
    pub run: String,
    pub version: Option<String>,
}

/// One scope's statements while claims are being added, in order of time.
#[derive(Default)]
pub(super) struct Statements {
    pub all: Vec<Statement>,
    by_name: HashMap<AssetId, usize>,
    /// Where each edge stands in its target's `parents`, since a target may have tens of thousands.
    by_edge: HashMap<(usize, AssetId, EdgeKind, Option<AssetId>), usize>,
    /// Each with the position of its statement.
    pub superseded: Vec<(usize, Description)>,
}

impl Description {
    pub const NONE: Self = Self { since: Time::MIN, attributes: None };
}

impl Statements {
    pub fn resume(all: Vec<Statement>) -> Self {
        let mut statements = Self::default();
        for (slot, statement) in all.iter().enumerate() {
            statements.by_name.insert(statement.name.id.clone(), slot);
            for (at, edge) in statement.parents.iter().enumerate() {
                statements.by_edge.insert((slot, edge.from.clone(), edge.kind, edge.via.clone()), at);
            }
        }
        Self { all, ..statements }
    }

    pub fn tenures(&mut self) -> impl Iterator<Item = &mut Tenure> {
        self.all.iter_mut().flat_map(|it| it.parents.iter_mut().map(|edge| &mut edge.tenure).chain([&mut it.tenure]))
    }

    /// Takes a mention's spelling, aliases and checks, and gives the position of its statement.
    pub fn hear(&mut self, claim: &Claim, mention: &Mention) -> usize {
        let slot = self.slot(claim, &mention.name);
        self.all[slot].checks.extend(mention.attributes.checks.iter().map(|check| (check.clone(), claim.at)));
        for alias in mention.aliases.iter().filter(|alias| alias.id != mention.name.id) {
            let other = self.slot(claim, alias);
            self.all[other].aliases.push(mention.name.id.clone());
            self.all[slot].aliases.push(alias.id.clone());
        }
        slot
    }

    /// Notes that a flow was seen, and leaves it to the caller to say whether it holds.
    pub fn sight(
        &mut self,
        claim: &Claim,
        flow: &Flow,
        target: usize,
        occasion: &Option<Arc<Occasion>>,
    ) -> &mut Tenure {
        let (from, via) = (claim.id_of(flow.from), flow.via.map(|via| claim.id_of(via).clone()));
        let parents = &mut self.all[target].parents;
        let at = *self.by_edge.entry((target, from.clone(), flow.kind, via.clone())).or_insert_with(|| {
            let (from, kind, tenure, seen) = (from.clone(), flow.kind, Tenure::default(), claim.at);
            parents.push(Sighting { from, kind, via, tenure, first_seen: seen, last_seen: seen, last_in: None });
            parents.len() - 1
        });
        let edge = &mut parents[at];
        edge.first_seen = edge.first_seen.min(claim.at);
        if (claim.at, occasion) > (edge.last_seen, &edge.last_in) {
            (edge.last_seen, edge.last_in) = (claim.at, occasion.clone());
        }
        &mut edge.tenure
    }

    /// Dates attributes by their last change, so that hearing the same again changes no statement.
    pub fn describe(&mut self, slot: usize, since: Time, attributes: Option<Arc<Attributes>>) {
        let (described, attributes) =
            (&mut self.all[slot].described, attributes.filter(|it| **it != Attributes::default()));
        if described.attributes != attributes {
            let old = std::mem::replace(described, Description { since, attributes });
            self.superseded.extend((old != Description::NONE).then_some((slot, old)));
        }
    }

    /// Puts each statement in the one form that does not show the order of its claims.
    pub fn finish(self) -> impl Iterator<Item = Statement> {
        self.all.into_iter().map(|mut statement| {
            statement.aliases.sort_unstable();
            statement.aliases.dedup();
            statement.aliases.shrink_to_fit();
            statement.checks.sort_unstable();
            statement.checks.dedup_by(|later, first| later.0 == first.0);
            statement.parents.sort_unstable_by(|a, b| (&a.from, a.kind, &a.via).cmp(&(&b.from, b.kind, &b.via)));
            statement.parents.shrink_to_fit();
            statement
        })
    }

    fn slot(&mut self, claim: &Claim, name: &Name) -> usize {
        let slot = *self.by_name.entry(name.id.clone()).or_insert_with(|| {
            self.all.push(Statement {
                scope: claim.scope.clone(),
                producer: claim.producer.clone(),
                observed: claim.run().is_some(),
                name: name.clone(),
                first_seen: claim.at,
                aliases: Vec::new(),
                tenure: Tenure::default(),
                described: Description::NONE,
                checks: Vec::new(),
                parents: Vec::new(),
                completed: None,
            });
            self.all.len() - 1
        });
        let statement = &mut self.all[slot];
        if claim.at < statement.first_seen {
            (statement.first_seen, statement.name, statement.producer) =
                (claim.at, name.clone(), claim.producer.clone());
        } else if claim.at == statement.first_seen {
            statement.name.spelling = name.spelling.clone().min(statement.name.spelling.clone());
            statement.producer = claim.producer.clone().min(statement.producer.clone());
        }
        slot
    }
}

impl Statement {
    /// Whether an asset's record would be the same from either. Most runs change only when its edges were last seen.
    pub(super) fn records_like(&self, other: &Self) -> bool {
        fn edge(it: &Sighting) -> impl PartialEq {
            (&it.from, it.kind, &it.via, &it.tenure.valid)
        }
        (&self.name, self.first_seen, &self.tenure.valid, &self.described, &self.checks)
            == (&other.name, other.first_seen, &other.tenure.valid, &other.described, &other.checks)
            && self.parents.iter().map(edge).eq(other.parents.iter().map(edge))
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
