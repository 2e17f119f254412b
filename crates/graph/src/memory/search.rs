//! Ways into an estate: by part of a name, by a misspelt one, and by what stands out. Each is one scan of the assets.

use std::cmp::Reverse;

use model::{AssetId, Matches, Moment, Overview, Status, Time, split_name};

use super::Estate;
use crate::{StoreError, fold::Profile, links::Slot};

const SUGGESTIONS: usize = 5;
const LISTED: usize = 6;

impl Estate<'_> {
    pub(super) fn matching(&self, text: &str, limit: usize, moment: &Moment) -> Result<Matches, StoreError> {
        let text = text.trim().to_lowercase();
        let words: Vec<&str> = text.split_whitespace().collect();
        let mut lower = String::new();
        let mut ranked = Vec::new();
        for (slot, profile) in self.index.all(moment.at) {
            let parent = profile.traits.parent.as_deref().unwrap_or_default();
            let ranks = profile.names().filter_map(|name| {
                lower.clear();
                lower.extend([parent, "\n", name]);
                if lower.is_ascii() {
                    lower.make_ascii_lowercase()
                } else {
                    lower = lower.to_lowercase()
                }
                words.iter().all(|word| lower.contains(word)).then(|| {
                    let name = lower.split_once('\n').map_or("", |(_, name)| name);
                    let leaf = split_name(name).1;
                    let in_leaf = words.iter().all(|word| leaf.contains(word));
                    [leaf == text || name == text, leaf.starts_with(&text), in_leaf, true].iter().position(|&is| is)
                })
            });
            if let Some(rank) = ranks.min().or_else(|| (profile.id().as_str() == text).then_some(Some(0))) {
                ranked.push(((rank, Reverse(self.degree(slot, moment.at)), profile.id()), profile));
            }
        }
        self.best(ranked, limit, moment)
    }

    pub(super) fn survey(&self, moment: &Moment) -> Result<Overview, StoreError> {
        let (mut failing, mut connected, mut edges) = (Vec::new(), Vec::new(), 0);
        for (slot, profile) in self.index.all(moment.at) {
            let rank = (Reverse(self.degree(slot, moment.at)), profile.id());
            edges += self.index.links.degree(slot, moment.at).upstream as usize;
            if self.profile_at(profile, moment.at)?.status(&moment.context) == Status::Failing {
                failing.push((rank, profile));
            }
            connected.push((rank, profile));
        }
        let assets = connected.len();
        let hubs = first(connected, LISTED).map(|((degree, _), profile)| Ok((self.asset(profile, moment)?, degree.0)));
        Ok(Overview {
            assets,
            edges,
            failing: self.best(failing, LISTED, moment)?,
            hubs: hubs.collect::<Result<_, _>>()?,
        })
    }

    /// The assets whose last name part is a few edits from that of `name`, or holds it.
    pub(super) fn near(&self, name: &str, at: Option<Time>) -> Vec<AssetId> {
        let wanted = split_name(name).1.to_lowercase();
        let tolerance = (wanted.len() / 4).clamp(1, 4);
        let ranked = self.index.all(at).filter_map(|(_, profile)| {
            let leaf = split_name(profile.name()).1.to_lowercase();
            let extra = leaf.len().abs_diff(wanted.len());
            let edits = (extra <= tolerance && lacked_bytes(&leaf, &wanted) <= tolerance)
                .then(|| strsim::osa_distance(&leaf, &wanted));
            let edits =
                edits.filter(|&edits| edits <= tolerance).or_else(|| leaf.contains(&wanted).then_some(extra))?;
            Some(((edits, profile.id()), profile))
        });
        first(ranked.collect(), SUGGESTIONS).map(|(_, profile)| profile.id().clone()).collect()
    }

    fn degree(&self, slot: Slot, at: Option<Time>) -> usize {
        let sides = self.index.links.degree(slot, at);
        (sides.upstream + sides.downstream) as usize
    }

    fn best(&self, ranked: Vec<(impl Ord, &Profile)>, limit: usize, moment: &Moment) -> Result<Matches, StoreError> {
        let total = ranked.len();
        let assets = first(ranked, limit).map(|(_, profile)| self.asset(profile, moment));
        Ok(Matches { total, assets: assets.collect::<Result<_, _>>()? })
    }
}

/// A quick lower bound on the edits between two ASCII texts, and 0 for others.
fn lacked_bytes(text: &str, wanted: &str) -> usize {
    let mut held = [0u8; 128];
    if !text.is_ascii() || !wanted.is_ascii() || text.len() > u8::MAX.into() {
        return 0;
    }
    text.bytes().for_each(|byte| held[usize::from(byte)] += 1);
    let mut lacks =
        |byte: u8| held[usize::from(byte)].checked_sub(1).map(|rest| held[usize::from(byte)] = rest).is_none();
    wanted.bytes().filter(|&byte| lacks(byte)).count()
}

/// The `count` entries of least rank, in order.
pub(crate) fn first<R: Ord, T>(mut ranked: Vec<(R, T)>, count: usize) -> impl Iterator<Item = (R, T)> {
    if ranked.len() > count {
        ranked.select_nth_unstable_by(count, |a, b| a.0.cmp(&b.0));
        ranked.truncate(count);
    }
    ranked.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    ranked.into_iter()
}
