//! Every asset's profile and edges, kept in step with an outbox, and the look-up of names.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    hash::BuildHasher,
    sync::{Arc, OnceLock},
};

use foldhash::{HashMap, HashSet, fast::FixedState};
use model::{AssetId, Clearance, Context, Moment, Name, Sides, Validity, split_name};

use super::lexicon::Lexicon;
use crate::{
    Links,
    criterion::tails,
    fold::{Profile, Record},
    links::Slot,
};

#[derive(Default)]
pub struct Index {
    pub(super) links: Links,
    /// By slot in `links`.
    profiles: Vec<Option<Profile>>,
    /// By slot: the last row of the outbox that changed the asset's edges, or whether it exists.
    changed: Vec<i64>,
    sequence: i64,
    aliases: HashMap<AssetId, Slot>,
    /// By the hash of a name's last part in lower case: its newest entry in `leaves`.
    by_leaf: HashMap<u32, u32>,
    /// An asset, and the entry before it for that hash. Entries may be stale, so readers check the names.
    leaves: Vec<(Slot, Option<u32>)>,
    /// Each is made by the first search that needs it: one of all assets, and one of those `renamed` since.
    lexicons: [OnceLock<Lexicon>; 2],
    renamed: HashSet<Slot>,
    /// How many assets have a status in each.
    contexts: BTreeMap<Context, usize>,
}

/// Past this many renamed assets, the lexicon of all is made again.
const MAX_RENAMED: usize = 5_000;

impl Index {
    pub fn reserve(&mut self, assets: usize) {
        self.links.reserve(assets);
        self.profiles.reserve(assets);
        self.changed.reserve(assets);
        self.by_leaf.reserve(assets);
        self.leaves.reserve(assets);
    }

    /// That of the last row taken.
    pub fn sequence(&self) -> i64 {
        self.sequence
    }

    /// Those in which the reader may see a status.
    pub fn contexts(&self, clearance: &Clearance) -> Vec<Context> {
        let mut unseen: Vec<&Context> = self.contexts.iter().filter(|it| *it.1 > 0).map(|it| it.0).collect();
        let mut seen: Vec<Context> = unseen.extract_if(.., |_| clearance.is_full()).cloned().collect();
        for profile in self.profiles.iter().flatten() {
            if unseen.is_empty() {
                break;
            }
            let is_shown = |context: &mut &Context| {
                profile.contexts().any(|own| own == *context) && clearance.admits(profile.id())
            };
            seen.extend(unseen.extract_if(.., is_shown).cloned());
        }
        seen.sort_unstable();
        seen
    }

    /// Takes one row of the outbox.
    pub fn update(&mut self, id: &AssetId, record: Option<Record>, sequence: i64) {
        self.sequence = sequence;
        let slot = self.links.intern(id);
        if self.profiles.len() <= slot as usize {
            self.profiles.resize_with(slot as usize + 1, || None);
        }
        let old = self.profiles[slot as usize].take();
        let (profile, parents) = record.map_or((None, Vec::new()), |record| (Some(record.profile), record.parents));
        let mut note_change = |slot: Slot| {
            self.changed.resize(self.changed.len().max(slot as usize + 1), 0);
            self.changed[slot as usize] = sequence;
        };
        if old.is_none() || profile.is_none() {
            note_change(slot);
        }
        self.links.set_parents(slot, parents, note_change);
        if self.lexicons[0].get().is_some() && !old.as_ref().zip(profile.as_ref()).is_some_and(is_found_alike) {
            self.note_renamed(slot);
        }
        for alias in old.iter().flat_map(Profile::aliases) {
            if self.aliases.get(alias) == Some(&slot) {
                self.aliases.remove(alias);
            }
        }
        old.iter().flat_map(Profile::contexts).for_each(|it| *self.contexts.entry(it.clone()).or_default() -= 1);
        let Some(mut profile) = profile else { return };

        profile.contexts().for_each(|it| *self.contexts.entry(it.clone()).or_default() += 1);

        profile.share_id(self.links.id(slot));
        self.aliases.extend(profile.aliases().iter().map(|alias| (alias.clone(), slot)));
        if old.is_none_or(|old| !old.names().eq(profile.names())) {
            for name in profile.names() {
                self.leaves.push((slot, self.by_leaf.insert(leaf_hash(name), self.leaves.len() as u32)));
            }
        }
        self.profiles[slot as usize] = Some(profile);
    }

    fn note_renamed(&mut self, slot: Slot) {
        self.renamed.insert(slot);
        self.lexicons[1].take();
        if self.renamed.len() > MAX_RENAMED {
            (self.lexicons, self.renamed) = Default::default();
        }
    }

    /// Each with the assets on which it is out of date.
    pub(super) fn lexicons(&self) -> [(&Lexicon, Option<&HashSet<Slot>>); 2] {
        let all = self.lexicons[0].get_or_init(|| Lexicon::new(self, 0..self.profiles.len() as Slot));
        let recent = self.lexicons[1].get_or_init(|| Lexicon::new(self, self.renamed.iter().copied()));
        [(all, Some(&self.renamed)), (recent, None)]
    }

    /// Whether a store that has the outbox up to `sequence` is out of date on an asset's edges.
    pub fn has_changed_since(&self, id: &AssetId, sequence: i64) -> bool {
        let changed = self.links.slot(id.as_str()).and_then(|slot| self.changed.get(slot as usize));
        changed.is_some_and(|&changed| changed > sequence)
    }

    /// The live neighbours of each.
    pub fn degrees<'i>(&self, ids: impl Iterator<Item = &'i AssetId>) -> impl Iterator<Item = Option<Sides<u32>>> {
        self.links.slots(ids).into_iter().map(|slot| Some(self.links.degree(slot?, None)))
    }

    pub fn ids(&self) -> impl Iterator<Item = &AssetId> {
        self.profiles.iter().flatten().map(Profile::id)
    }

    /// A repeat is passed over.
    pub(super) fn insert_alone(&mut self, profile: Profile, degree: Sides<u32>) {
        if self.links.contains(profile.id()) {
            return;
        }
        let slot = self.links.intern(profile.id());
        self.update(&profile.id().clone(), Some(Record { profile, parents: Vec::new() }), 0);
        self.links.set_degree(slot, degree);
    }

    pub(super) fn profile(&self, slot: Slot) -> Option<&Profile> {
        self.profiles.get(slot as usize)?.as_ref()
    }

    /// By its id, or by one that it used to have.
    pub(super) fn by_id(&self, id: &str) -> Option<&Profile> {
        self.links.slot(id).and_then(|slot| self.profile(slot)).or_else(|| self.profile(*self.aliases.get(id)?))
    }

    /// The assets that exist at a moment, and that the reader may see.
    pub(super) fn all(&self, moment: &Moment) -> impl Iterator<Item = (Slot, &Profile)> {
        let profiles = (0..).zip(&self.profiles).filter_map(|(slot, profile)| Some((slot, profile.as_ref()?)));
        profiles.filter(|(_, profile)| profile.valid.holds(moment.at) && moment.clearance.admits(profile.id()))
    }

    /// As [`by_id`](Self::by_id), if the reader may see both that id and the asset.
    pub(super) fn identified(&self, id: &str, clearance: &Clearance) -> Option<&Profile> {
        self.by_id(id)
            .filter(|profile| clearance.is_full() || clearance.admits(&id.into()) && clearance.admits(profile.id()))
    }

    /// As [`Profile::cleared`], and without the job that runs it unless the reader may see one of that name.
    pub(super) fn cleared<'p>(&self, profile: &'p Profile, clearance: &Clearance) -> Option<Cow<'p, Profile>> {
        let mut cleared = profile.cleared(clearance)?;
        if !clearance.is_full() && profile.runner().is_some_and(|job| self.named(job, clearance, |_| true).is_empty()) {
            Arc::make_mut(&mut cleared.to_mut().traits).parent = None;
        }
        Some(cleared)
    }

    /// At least the assets with a name whose last part is that of `name`, in any letter case.
    pub(super) fn ending_like(&self, name: &str) -> impl Iterator<Item = &Profile> + use<'_> {
        let entry = |at: Option<u32>| at.map(|at| self.leaves[at as usize]);
        let entries = std::iter::successors(entry(self.by_leaf.get(&leaf_hash(name)).copied()), |it| entry(it.1));
        let mut slots: Vec<Slot> = entries.map(|(slot, _)| slot).collect();
        slots.sort_unstable();
        slots.dedup();
        slots.into_iter().filter_map(|slot| self.profile(slot))
    }

    /// The assets that answer best to a name: by id, then by whole name, then by its end; each first in the given
    /// letter case and then in any.
    pub(super) fn named(&self, name: &str, clearance: &Clearance, counts: impl Fn(&Validity) -> bool) -> Vec<&Profile> {
        let by_id = |id: &str| self.identified(id, clearance).filter(|profile| counts(&profile.valid));
        let (exact, name) = (by_id(name), name.trim());
        let by_folded_id = || {
            let id = AssetId::from(name);
            by_id(Name::dataset(id.namespace(), id.name()).id.as_str())
        };
        if let Some(profile) = exact.or_else(|| by_id(name)).or_else(by_folded_id) {
            return vec![profile];
        }
        let lower = name.to_lowercase();
        let closeness = |known: &str| {
            let known_lower = known.to_lowercase();
            let ends_so = |known, name| tails(known).any(|tail| tail == name);
            [known == name, known_lower == lower, ends_so(known, name), ends_so(&known_lower, &lower)]
                .iter()
                .position(|&is| is)
        };
        let profiles = self.ending_like(name).filter(|it| counts(&it.valid));
        let rank = |profile: &Profile| profile.cleared(clearance)?.names().filter_map(closeness).min();
        let ranked: Vec<_> = profiles.filter_map(|it| Some((rank(it)?, it))).collect();
        let best = ranked.iter().map(|&(rank, _)| rank).min();
        ranked.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|(_, profile)| profile).collect()
    }
}

fn is_found_alike((old, new): (&Profile, &Profile)) -> bool {
    (&old.traits.parent, old.aliases(), old.valid.holds(None))
        == (&new.traits.parent, new.aliases(), new.valid.holds(None))
        && old.own_names().eq(new.own_names())
}

fn leaf_hash(name: &str) -> u32 {
    // A file's name keeps its dots, so the split is made twice for a path and the bare name to agree.
    FixedState::default().hash_one(split_name(split_name(name).1).1.to_lowercase()) as u32
}
