//! All that finding, filtering and showing an asset needs. An index holds a million, so it is small.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use foldhash::HashSet;
use model::{Asset, AssetId, Clearance, Context, Evidence, Kind, Status, Time, Validity, Word, platform};
use serde::{Deserialize, Serialize};

use super::{Statement, attributes, dropped_checks};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    id: AssetId,
    /// Unless it is the id.
    spelling: Option<Arc<str>>,
    pub valid: Validity,
    /// From when all but its statuses have been as they are.
    pub(crate) settled: Time,
    pub traits: Arc<Traits>,
    extras: Option<Box<Extras>>,
}

/// What many assets have in common, and so share.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Traits {
    pub kind: Kind,
    pub role: Option<Word>,
    pub platform: Option<Word>,
    pub parent: Option<Word>,
    pub owners: Arc<[Word]>,
    pub tags: Arc<[Word]>,
    statuses: Box<[(Context, Status)]>,
}

/// What many assets lack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Extras {
    aliases: Box<[AssetId]>,
    nicknames: Box<[Word]>,
    properties: Box<[(Word, Word)]>,
    dropped_checks: Box<[Word]>,
}

impl Profile {
    pub(crate) fn new(id: &AssetId, statements: &[Arc<Statement>], results: &[Evidence]) -> Self {
        let mut profile = Self::described(id, statements, None);
        profile.judge(results);
        profile
    }

    /// With no status. Takes the statements as they stood at the moment.
    pub(crate) fn described(id: &AssetId, statements: &[Arc<Statement>], at: Option<Time>) -> Self {
        let mut attributes = attributes(statements);
        let spellings = statements.iter().map(|it| (it.name.id.name() != id.name(), it.first_seen, &it.name.spelling));
        let mut name = spellings.min().map_or_else(|| id.name().into(), |(.., spelling)| spelling.clone());
        if let Some(title) = attributes.title {
            attributes.nicknames.push(std::mem::replace(&mut name, title.into()).to_string());
        }
        let platform = attributes.platform.as_deref().or(id.platform());
        let usual_kind = if id.is_job() { Kind::Job } else { platform::usual_kind(platform.unwrap_or("")) };
        let asset = Asset {
            id: id.clone(),
            name,
            kind: attributes.kind.unwrap_or(usual_kind),
            role: attributes.role.map(Word::from),
            platform: platform.map(Word::from),
            parent: attributes.parent.map(Word::from),
            owners: attributes.owners.into_iter().flatten().map(Word::from).collect(),
            tags: attributes.tags.into_iter().flatten().map(Word::from).collect(),
            status: Status::Unknown,
        };

        let mut valid = Validity::default();
        statements.iter().for_each(|statement| valid.unite(&statement.tenure.valid));
        let names = statements.iter().map(|statement| &statement.name.id);
        let mut aliases: Vec<_> = names.filter(|name| *name != id).cloned().collect();
        aliases.sort_unstable();
        aliases.dedup();

        let extras = Extras {
            aliases: aliases.into(),
            nicknames: attributes.nicknames.into_iter().map(Word::from).collect(),
            properties: attributes.properties.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
            dropped_checks: dropped_checks(statements, at),
        };
        let settled = statements.iter().map(|it| it.described.since.max(it.first_seen)).max().unwrap_or(Time::MIN);
        Self { settled, ..Self::assemble(asset, valid, Box::default(), extras) }
    }

    /// Takes the latest result of each check.
    pub(crate) fn judge(&mut self, results: &[Evidence]) {
        let mut statuses = BTreeMap::new();
        for result in results.iter().filter(|result| self.heeds(result) && !result.is_drop()) {
            let status: &mut Status = statuses.entry(result.context.clone()).or_default();
            *status = result.status().max(*status);
        }
        Arc::make_mut(&mut self.traits).statuses = statuses.into_iter().collect();
    }

    /// A check that is no longer declared does not count.
    pub(crate) fn heeds(&self, result: &Evidence) -> bool {
        self.extras
            .as_ref()
            .is_none_or(|extras| extras.dropped_checks.binary_search_by(|it| it.as_str().cmp(&result.check)).is_err())
    }

    pub(crate) fn contexts(&self) -> impl Iterator<Item = &Context> {
        self.traits.statuses.iter().map(|(context, _)| context)
    }

    /// Its id, and those of its aliases.
    pub(crate) fn ids(&self) -> impl Iterator<Item = &AssetId> {
        [&self.id].into_iter().chain(self.aliases())
    }

    /// For an asset that another system describes. It has no history, and its status is production's.
    pub fn foreign(asset: Asset, nickname: &str) -> Self {
        let statuses = [(Context::default(), asset.status)].into();
        let nicknames =
            [nickname, asset.id.as_str()].into_iter().filter(|it| **it != *asset.name).map(Word::from).collect();
        Self::assemble(asset, Validity::always(), statuses, Extras { nicknames, ..Extras::default() })
    }

    fn assemble(asset: Asset, valid: Validity, statuses: Box<[(Context, Status)]>, extras: Extras) -> Self {
        let parent = Some(Word::from(asset.place_and_leaf().0)).filter(|parent| !parent.is_empty());
        let Asset { id, name, kind, role, platform, owners, tags, .. } = asset;
        Self {
            spelling: (*name != *id.as_str()).then_some(name),
            id,
            valid,
            settled: Time::MIN,
            traits: Arc::new(Traits { kind, role, platform, parent, owners, tags, statuses }),
            extras: (extras != Extras::default()).then(|| extras.into()),
        }
    }

    /// Gives up its own traits for equal ones that are known.
    pub fn share_traits(&mut self, known: &mut HashSet<Arc<Traits>>) {
        match known.get(&self.traits) {
            Some(equal) => self.traits = equal.clone(),
            None => _ = known.insert(self.traits.clone()),
        }
    }

    /// Takes a copy of its id that is held anyway.
    pub(crate) fn share_id(&mut self, id: &AssetId) {
        self.id = id.clone();
    }

    /// As a reader may see it: not at all, or without the names that it has in other namespaces.
    pub fn cleared(&self, clearance: &Clearance) -> Option<Cow<'_, Self>> {
        let mut profile = clearance.admits(&self.id).then_some(Cow::Borrowed(self))?;
        if !clearance.is_full() && !self.aliases().iter().all(|alias| clearance.admits(alias)) {
            let extras = profile.to_mut().extras.as_mut().expect("it has aliases");
            extras.aliases = self.aliases().iter().filter(|alias| clearance.admits(alias)).cloned().collect();
        }
        Some(profile)
    }

    /// The job that runs this one, unless its own name says so anyway. That job may be of any namespace.
    pub(crate) fn runner(&self) -> Option<&str> {
        self.traits.parent.as_deref().filter(|parent| self.id.is_job() && !self.name().contains(parent))
    }

    pub fn id(&self) -> &AssetId {
        &self.id
    }

    pub fn name(&self) -> &str {
        self.spelling.as_deref().unwrap_or(self.id.as_str())
    }

    pub fn asset(&self, context: &Context) -> Asset {
        let Traits { kind, role, platform, parent, owners, tags, .. } = &*self.traits;
        Asset {
            id: self.id.clone(),
            name: self.spelling.clone().unwrap_or_else(|| self.id.clone().into()),
            kind: *kind,
            role: role.clone(),
            platform: platform.clone(),
            parent: parent.clone(),
            owners: owners.clone(),
            tags: tags.clone(),
            status: self.status(context),
        }
    }

    pub fn status(&self, context: &Context) -> Status {
        let within = self.traits.statuses.iter().filter(|(other, _)| context.covers(other));
        within.map(|&(_, status)| status).max().unwrap_or_default()
    }

    pub fn aliases(&self) -> &[AssetId] {
        self.extras.as_ref().map_or(&[], |extras| &extras.aliases)
    }

    pub fn property(&self, key: &str) -> Option<&str> {
        self.extras.as_ref()?.properties.iter().find(|pair| pair.0 == key).map(|pair| pair.1.as_str())
    }

    /// Everything that it can be found by, other than an id.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.own_names().chain(self.aliases().iter().map(AssetId::name))
    }

    /// Those of its names that are not an alias's.
    pub(crate) fn own_names(&self) -> impl Iterator<Item = &str> {
        [self.name()].into_iter().chain(self.extras.iter().flat_map(|extras| &extras.nicknames).map(Word::as_str))
    }
}
