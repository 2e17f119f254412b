//! What the statements about one asset add up to, with who claims each of its edges.

use std::{cmp::Reverse, collections::BTreeSet};

use foldhash::HashMap;
use model::{Asset, AssetId, Details, Direction, Moment, Neighbour, Scope, Sides, Time, Witness};

use super::{Estate, near};
use crate::{
    Lookback, StoreError,
    fold::{self, Profile, Statement},
    health,
};

const RECENT: Lookback = Lookback { since: Time::MIN, results: 40, descriptions: 20 };
const HAPPENINGS: usize = 60;

impl Estate<'_> {
    pub(super) fn compile(
        &self,
        profile: &Profile,
        mut listed: Sides<Vec<Asset>>,
        moment: &Moment,
    ) -> Result<Details, StoreError> {
        let (id, clearance, mut neighbours) = (profile.id(), &moment.clearance, Sides::<Vec<_>>::default());
        for side in Direction::BOTH {
            let ends = |other: &Asset| {
                if side == Direction::Upstream { [&other.id, id] } else { [id, &other.id] }.map(AssetId::clone)
            };
            let witnesses = self.testimony(&listed[side].iter().map(ends).collect::<Vec<_>>(), moment)?;
            neighbours[side]
                .extend(listed[side].drain(..).zip(witnesses).map(|(asset, witnesses)| Neighbour { asset, witnesses }));
        }

        let (statements, asset) = (self.statements(profile, moment.at)?, self.asset(profile, moment)?);
        let (attributes, dropped) = (fold::attributes(&statements), fold::dropped_checks(&statements, moment.at));
        let mut evidence = health::latest(self.archive, profile.ids(), moment.at)?;
        evidence.retain(|it| {
            !it.is_drop() && moment.context.covers(&it.context) && !dropped.iter().any(|check| *check == it.check)
        });
        evidence.sort_by_key(|result| Reverse(result.status()));
        let names =
            statements.iter().map(|it| &it.name).filter(|it| it.id.name() == id.name() && it.spelling != asset.name);
        let spellings: BTreeSet<_> =
            names.filter(|_| attributes.title.is_none()).map(|it| it.spelling.to_string()).collect();
        let alike =
            self.index.ending_like(id.name()).filter(|it| it.valid.holds(moment.at) && clearance.admits(it.id()));
        let mut history = self.happenings(profile, RECENT, moment)?;
        history.truncate(HAPPENINGS);
        Ok(Details {
            aliases: profile.aliases().iter().filter(|alias| clearance.admits(alias)).cloned().collect(),
            spellings: spellings.into_iter().collect(),
            near_misses: near::of(profile, alike, clearance),
            description: attributes.description,
            columns: attributes.columns.unwrap_or_default(),
            properties: attributes.properties,
            evidence,
            history,
            neighbours,
            ..Details::bare(asset)
        })
    }

    /// Each child's statements are read once, if its edges stand together.
    pub(super) fn testimony(&self, edges: &[[AssetId; 2]], moment: &Moment) -> Result<Vec<Vec<Witness>>, StoreError> {
        let (mut all, mut latest_runs) = (Vec::new(), HashMap::default());
        for into_one in edges.chunk_by(|a, b| a[1] == b[1]) {
            let child = self.index.by_id(into_one[0][1].as_str());
            let statements = child.map(|child| self.statements(child, None)).transpose()?.unwrap_or_default();
            let mut by_parent: HashMap<&AssetId, Vec<Witness>> = HashMap::default();
            for statement in &statements {
                for edge in statement.parents.iter().filter(|edge| edge.tenure.valid.holds(moment.at)) {
                    let Some(parent) = self.index.by_id(edge.from.as_str()) else { continue };
                    let is_open = statement.scope.job().is_none_or(|job| moment.clearance.admits(&job));
                    let last_in = edge.last_in.as_deref();
                    let is_earlier =
                        |(at, run): &(Time, String)| edge.last_seen < *at && last_in.is_some_and(|it| it.run != *run);
                    by_parent.entry(parent.id()).or_default().push(Witness {
                        producer: if is_open { &statement.producer } else { "a restricted job" }.to_owned(),
                        observed: statement.observed,
                        context: statement.scope.context(),
                        first_seen: edge.first_seen,
                        last_seen: edge.last_seen,
                        version: last_in.filter(|_| is_open).and_then(|it| it.version.clone()),
                        is_from_earlier_run: moment.at.is_none()
                            && self.latest_run(statement, &mut latest_runs)?.is_some_and(is_earlier),
                    });
                }
            }
            all.extend(into_one.iter().map(|[parent, _]| {
                by_parent.get(parent).into_iter().flatten().cloned().collect::<BTreeSet<_>>().into_iter().collect()
            }));
        }
        Ok(all)
    }

    /// Of the job whose scope a statement is in.
    fn latest_run<'k>(
        &self,
        statement: &Statement,
        known: &'k mut HashMap<Scope, Option<(Time, String)>>,
    ) -> Result<Option<&'k (Time, String)>, StoreError> {
        let scope = &statement.scope;
        if let Some(job) = scope.job().filter(|_| statement.observed && !known.contains_key(scope)) {
            let own = self.archive.statements_about(&job)?.into_iter().find(|it| it.scope == *scope);
            known.insert(scope.clone(), own.and_then(|it| it.completed.as_deref().cloned()));
        }
        Ok(known.get(scope).and_then(Option::as_ref))
    }
}
