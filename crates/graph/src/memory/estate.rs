//! An index and an archive as one readable store. The present comes from the index alone; attributes and evidence of
//! a past moment come from folding the claims made until then.

use std::{
    borrow::Cow,
    sync::{Arc, Mutex},
};

use foldhash::HashMap;
use model::{Asset, AssetId, Details, Matches, Moment, Overview, Scope, Sides, Time};

use super::Index;
use crate::{
    Archive, Catalog, Criterion, Links, Reach, StoreError, Topology,
    fold::{self, Profile, Statement},
};

/// Made for one request.
pub struct Estate<'a> {
    pub(super) index: &'a Index,
    pub(super) archive: &'a (dyn Archive + Sync),
    /// Each scope is replayed once, however many of its assets are asked for.
    replayed: Mutex<HashMap<(Scope, Time), Replay>>,
}

/// Nothing if the scope has made no claim since.
type Replay = Option<HashMap<AssetId, Arc<Statement>>>;

impl<'a> Estate<'a> {
    pub fn new(index: &'a Index, archive: &'a (dyn Archive + Sync)) -> Self {
        Self { index, archive, replayed: Mutex::default() }
    }

    /// All that is said of an asset, as it stood at a moment.
    pub(super) fn statements(&self, profile: &Profile, at: Option<Time>) -> Result<Vec<Arc<Statement>>, StoreError> {
        let mut statements = Vec::new();
        for name in [profile.id()].into_iter().chain(profile.aliases()) {
            statements.extend(self.archive.statements_about(name)?);
        }
        let Some(at) = at else { return Ok(statements) };
        let mut replayed = self.replayed.lock().expect("no holder of the lock panics");
        let mut past = Vec::new();
        for statement in statements.iter().filter(|statement| statement.first_seen <= at) {
            let key = (statement.scope.clone(), at);
            if !replayed.contains_key(&key) {
                replayed.insert(key.clone(), self.replay(&statement.scope, at)?);
            }
            past.extend(replayed[&key].as_ref().map_or(Some(statement), |then| then.get(&statement.name.id)).cloned());
        }
        Ok(past)
    }

    fn replay(&self, scope: &Scope, at: Time) -> Result<Replay, StoreError> {
        if self.archive.latest_claim(scope)? <= Some(at) {
            return Ok(None);
        }
        let settled = fold::settle(self.archive.claims(scope, Some(at))?);
        Ok(Some(settled.map(|it| (it.name.id.clone(), Arc::new(it))).collect()))
    }

    pub(super) fn profile_at<'p>(&self, now: &'p Profile, at: Option<Time>) -> Result<Cow<'p, Profile>, StoreError> {
        Ok(if at.is_none() {
            Cow::Borrowed(now)
        } else {
            Cow::Owned(Profile::new(now.id(), &self.statements(now, at)?))
        })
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

    fn keeps_history(&self) -> bool {
        true
    }
}
