//! Search by name. The lexicons count the matches and offer the likeliest, which are then ranked by their text.

use std::cmp::Reverse;

use model::{Matches, Moment, split_name};

use super::{Estate, vocabulary::Likeness, words};
use crate::{StoreError, fold::Profile};

/// Far past any name. Each word costs a pass over the assets that have it.
const MAX_WORDS: usize = 24;

impl Estate<'_> {
    pub(super) fn matching(&self, text: &str, limit: usize, moment: &Moment) -> Result<Matches, StoreError> {
        let by_id = self.index.identified(text.trim(), &moment.clearance).filter(|it| it.valid.holds(moment.at));
        if let Some(profile) = by_id.filter(|it| !it.id().namespace().is_empty()) {
            return Ok(Matches { total: 1, assets: vec![self.asset(profile, moment)?] });
        }
        let text = text.trim().to_lowercase();
        let words: Vec<&str> = words(&text).take(MAX_WORDS).collect();
        for likeness in [Likeness::Literal, Likeness::Loose] {
            let (mut total, mut ranked) = (0, Vec::new());
            for (lexicon, outdated) in self.index.lexicons() {
                let mut found = lexicon.find(&words, likeness, &moment.clearance);
                outdated.into_iter().flatten().for_each(|&slot| found.remove(slot));
                match moment.at {
                    None => found.keep_live(),
                    Some(_) => found.keep(|slot| self.index.profile(slot).is_some_and(|it| it.valid.holds(moment.at))),
                }
                total += found.count();
                for slot in found.likeliest() {
                    let Some(profile) = self.index.profile(slot) else { continue };
                    let rank = profile.cleared(&moment.clearance).map(|it| rank(&it, &text, &words, likeness));
                    let degree = self.index.links.degree(slot, moment.at);
                    ranked.push(((rank, Reverse(degree.upstream + degree.downstream), profile.id()), profile));
                }
            }
            if total > 0 {
                let assets = first(ranked, limit).map(|(_, profile)| self.asset(profile, moment));
                return Ok(Matches { total, assets: assets.collect::<Result<_, _>>()? });
            }
        }
        Ok(Matches::default())
    }
}

/// The less, the better.
fn rank(profile: &Profile, text: &str, words: &[&str], likeness: Likeness) -> Option<usize> {
    let of_name = |name: &str| {
        let name = name.to_lowercase();
        let leaf = split_name(&name).1;
        if likeness == Likeness::Loose {
            return Some(strsim::osa_distance(leaf, split_name(text).1));
        }
        let is_whole = name
            .strip_suffix(text)
            .is_some_and(|start| start.is_empty() || text.len() >= leaf.len() && start.ends_with(['.', '/']));
        let is_in_leaf = words.iter().all(|word| leaf.contains(word));
        [is_whole, leaf.starts_with(text), is_in_leaf, name.contains(text), true].iter().position(|&is| is)
    };
    profile.names().filter_map(of_name).min()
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
