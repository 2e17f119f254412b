//! One asset in full, with who claims each of its edges.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use model::{AssetId, Details, Direction, Moment, Neighbour, Sides, Witness};

use super::{Estate, search::first};
use crate::{
    ReadError,
    fold::{self, Profile, Statement},
    resolve,
};

/// Neighbours listed on each side. The counts cover them all.
const LISTED: usize = 50;

impl Estate<'_> {
    pub async fn details(&self, name: &str, moment: &Moment) -> Result<Details, ReadError> {
        let id = resolve(name, moment, self).await?;
        let profile = self.index.by_id(id.as_str()).expect("the id came from this index");
        let slot = self.index.links.slot(id.as_str()).expect("the id came from this index");
        let statements = self.statements(profile, moment.at)?;

        let (mut counts, mut neighbours) = (Sides::<BTreeMap<_, u32>>::default(), Sides::<Vec<_>>::default());
        for direction in Direction::BOTH {
            let mut ranked = Vec::new();
            for other in self.index.links.neighbours(slot, direction, moment.at).filter_map(|it| self.index.profile(it))
            {
                let then = self.profile_at(other, moment.at)?;
                *counts[direction].entry(then.card().kind).or_default() += 1;
                ranked.push(((Reverse(then.status(&moment.context)), other.id()), other));
            }
            for (_, other) in first(ranked, LISTED) {
                let witnesses = match direction {
                    Direction::Upstream => witnesses(other, &statements),
                    Direction::Downstream => witnesses(profile, &self.statements(other, moment.at)?),
                };
                neighbours[direction].push(Neighbour { asset: self.asset(other, moment)?, witnesses });
            }
        }

        let attributes = fold::attributes(&statements);
        let mut evidence = fold::evidence(&statements);
        evidence.retain(|result| moment.context.covers(&result.context));
        evidence.sort_by_key(|result| Reverse(result.status()));
        Ok(Details {
            asset: self.asset(profile, moment)?,
            aliases: profile.aliases.clone(),
            description: attributes.description,
            columns: attributes.columns.unwrap_or_default(),
            properties: attributes.properties,
            evidence,
            counts,
            neighbours,
        })
    }
}

/// Who, of those with statements about a child, still claims the edge from `parent`.
fn witnesses(parent: &Profile, statements: &[Arc<Statement>]) -> Vec<Witness> {
    let is_parent = |name: &AssetId| name == parent.id() || parent.aliases.contains(name);
    let mut witnesses = Vec::new();
    for statement in statements {
        for edge in statement.parents.iter().filter(|edge| is_parent(&edge.from) && edge.valid.holds(None)) {
            let (producer, observed) = (statement.producer.to_string(), statement.observed);
            witnesses.push(Witness { producer, observed, first_seen: edge.first_seen, last_seen: edge.last_seen });
        }
    }
    witnesses.sort_unstable();
    witnesses.dedup();
    witnesses
}
