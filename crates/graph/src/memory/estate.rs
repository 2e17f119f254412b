//! An index and an archive as one readable store. The present comes from the index alone; attributes and evidence of
//! a past moment come from the archive, for the assets that have changed since.

use std::{borrow::Cow, sync::Arc};

use model::{Asset, AssetId, Details, Happening, Matches, Moment, NearMiss, Overview, Sides, Time, Witness};

use super::{Index, near};
use crate::{
    Archive, Catalog, Criterion, Links, Lookback, Reach, StoreError, Topology,
    fold::{Description, Profile, Statement},
    health,
};

/// Made for one request.
pub struct Estate<'a> {
    pub(super) index: &'a Index,
    pub(super) archive: &'a (dyn Archive + Sync),
}

impl<'a> Estate<'a> {
    pub fn new(index: &'a Index, archive: &'a (dyn Archive + Sync)) -> Self {
        Self { index, archive }
    }

    /// All that had been said of an asset by a moment, each with the description that was then in force.
    pub(super) fn statements(&self, profile: &Profile, at: Option<Time>) -> Result<Vec<Arc<Statement>>, StoreError> {
        let (mut statements, at) = (Vec::new(), at.unwrap_or(Time::MAX));
        for name in profile.ids() {
            statements.extend(self.archive.statements_about(name)?.into_iter().filter(|it| it.first_seen <= at));
        }
        for statement in statements.iter_mut().filter(|statement| statement.described.since > at) {
            let then = self.archive.descriptions(statement, at, 1)?.pop();
            Arc::make_mut(statement).described = then.unwrap_or(Description::NONE);
        }
        Ok(statements)
    }

    pub(super) fn profile_at<'p>(&self, now: &'p Profile, at: Option<Time>) -> Result<Cow<'p, Profile>, StoreError> {
        let mut then = match at {
            Some(past) if past < now.settled => Profile::described(now.id(), &self.statements(now, at)?, at),
            Some(_) if now.contexts().next().is_some() => now.clone(),
            _ => return Ok(Cow::Borrowed(now)),
        };
        then.judge(&health::latest(self.archive, now.ids(), at)?);
        Ok(Cow::Owned(then))
    }

    pub(super) fn asset(&self, profile: &Profile, moment: &Moment) -> Result<Asset, StoreError> {
        let then = self.profile_at(profile, moment.at)?;
        Ok(self.index.cleared(&then, &moment.clearance).as_deref().unwrap_or(&then).asset(&moment.context))
    }
}

impl Topology for Estate<'_> {
    async fn around(&self, _: &[Reach], _: Option<Time>) -> Result<Cow<'_, Links>, StoreError> {
        Ok(Cow::Borrowed(&self.index.links))
    }
}

impl Catalog for Estate<'_> {
    async fn find(&self, criterion: &Criterion, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        let all = self.index.all(moment).map(|(_, profile)| profile);
        let found = match criterion {
            Criterion::Everything => all.collect(),
            Criterion::Name(name) => self.index.named(name, &moment.clearance, |valid| valid.holds(moment.at)),
            Criterion::Field(..) => {
                let mut found = Vec::new();
                for profile in all {
                    let then = self.profile_at(profile, moment.at)?;
                    if self
                        .index
                        .cleared(&then, &moment.clearance)
                        .is_some_and(|it| criterion.may_match(&it, &moment.context))
                    {
                        found.push(profile);
                    }
                }
                found
            }
        };
        Ok(found.into_iter().map(|profile| profile.id().clone()).collect())
    }

    async fn describe(&self, ids: &[AssetId], moment: &Moment) -> Result<Vec<Option<Asset>>, StoreError> {
        let slots = self.index.links.slots(ids.iter());
        let profiles: Vec<_> = slots.into_iter().map(|slot| self.index.profile(slot?)).collect();
        if moment.at.is_none() && moment.clearance.is_full() {
            return Ok(profiles.into_iter().map(|profile| Some(profile?.asset(&moment.context))).collect());
        }
        profiles.into_iter().map(|profile| profile.map(|profile| self.asset(profile, moment)).transpose()).collect()
    }

    async fn suggest(&self, name: &str, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        Ok(self.near(name, moment))
    }

    async fn search(&self, text: &str, limit: usize, moment: &Moment) -> Result<Matches, StoreError> {
        self.matching(text, limit, moment)
    }

    async fn overview(&self, moment: &Moment) -> Result<Overview, StoreError> {
        self.survey(moment)
    }

    async fn dossier(&self, id: &AssetId, listed: Sides<Vec<Asset>>, moment: &Moment) -> Result<Details, StoreError> {
        self.compile(self.index.by_id(id.as_str()).expect("the id came from this index"), listed, moment)
    }

    fn gone_since(&self, name: &str, moment: &Moment) -> Option<Time> {
        let ends = self
            .index
            .named(name, &moment.clearance, |_| true)
            .into_iter()
            .flat_map(|it| it.valid.changes().skip(1).step_by(2));
        ends.filter(|&end| moment.at.is_none_or(|at| end <= at)).max()
    }

    async fn witnesses(&self, edges: &[[AssetId; 2]], moment: &Moment) -> Result<Vec<Vec<Witness>>, StoreError> {
        self.testimony(edges, moment)
    }

    async fn history(
        &self,
        ids: &[AssetId],
        lookback: Lookback,
        moment: &Moment,
    ) -> Result<Vec<Vec<Happening>>, StoreError> {
        let of = |id: &AssetId| self.index.by_id(id.as_str()).map(|it| self.happenings(it, lookback, moment));
        ids.iter().map(|id| of(id).unwrap_or(Ok(Vec::new()))).collect()
    }

    async fn near_misses(&self, moment: &Moment) -> Result<Vec<NearMiss>, StoreError> {
        Ok(near::among(self.index.all(moment).map(|it| it.1), &moment.clearance))
    }

    fn keeps_history(&self) -> bool {
        true
    }

    fn horizon(&self) -> Result<Option<Time>, StoreError> {
        self.archive.horizon()
    }
}
