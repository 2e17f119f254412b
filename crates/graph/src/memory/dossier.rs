//! What the statements about one asset add up to, with who claims each of its edges.

use std::{cmp::Reverse, sync::Arc};

use model::{Asset, AssetId, Details, Direction, Moment, Neighbour, Sides, Witness};

use super::Estate;
use crate::{
    StoreError,
    fold::{self, Profile, Statement},
};

impl Estate<'_> {
    pub(super) fn compile(
        &self,
        profile: &Profile,
        mut listed: Sides<Vec<Asset>>,
        moment: &Moment,
    ) -> Result<Details, StoreError> {
        let statements = self.statements(profile, moment.at)?;
        let mut neighbours = Sides::<Vec<_>>::default();
        for side in Direction::BOTH {
            for asset in listed[side].drain(..) {
                let witnesses = match (self.index.by_id(asset.id.as_str()), side) {
                    (Some(other), Direction::Upstream) => witnesses(other, &statements, moment),
                    (Some(other), Direction::Downstream) => {
                        witnesses(profile, &self.statements(other, moment.at)?, moment)
                    }
                    (None, _) => Vec::new(),
                };
                neighbours[side].push(Neighbour { asset, witnesses });
            }
        }

        let attributes = fold::attributes(&statements);
        let mut evidence = fold::evidence(&statements);
        evidence.retain(|result| moment.context.covers(&result.context));
        evidence.sort_by_key(|result| Reverse(result.status()));
        Ok(Details {
            aliases: profile.aliases().iter().filter(|alias| moment.clearance.admits(alias)).cloned().collect(),
            description: attributes.description,
            columns: attributes.columns.unwrap_or_default(),
            properties: attributes.properties,
            evidence,
            neighbours,
            ..Details::bare(self.asset(profile, moment)?)
        })
    }
}

/// Who, of those with statements about a child, still claims the edge from `parent`.
fn witnesses(parent: &Profile, statements: &[Arc<Statement>], moment: &Moment) -> Vec<Witness> {
    let is_parent = |name: &AssetId| name == parent.id() || parent.aliases().contains(name);
    let mut witnesses = Vec::new();
    for statement in statements {
        for edge in statement.parents.iter().filter(|edge| is_parent(&edge.from) && edge.valid.holds(None)) {
            let is_open = statement.scope.job().is_none_or(|job| moment.clearance.admits(&job));
            let producer = if is_open { &statement.producer } else { "a restricted job" };
            let (producer, observed) = (producer.to_owned(), statement.observed);
            witnesses.push(Witness { producer, observed, first_seen: edge.first_seen, last_seen: edge.last_seen });
        }
    }
    witnesses.sort_unstable();
    witnesses.dedup();
    witnesses
}
