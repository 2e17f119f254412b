//! Ways into an estate that take one scan of its assets: by what stands out, and by a name that matched nothing.

use std::cmp::Reverse;

use model::{AssetId, Direction, Matches, Moment, Overview, Sides, Status, split_name};

use super::{Estate, first};
use crate::{StoreError, links::Slot};

const SUGGESTIONS: usize = 5;
const LISTED: usize = 6;

impl Estate<'_> {
    pub(super) fn survey(&self, moment: &Moment) -> Result<Overview, StoreError> {
        let (mut failing, mut connected, mut edges) = (Vec::new(), Vec::new(), 0);
        for (slot, profile) in self.index.all(moment) {
            let degree = self.visible_degree(slot, moment);
            let rank = (Reverse((degree.upstream + degree.downstream) as usize), profile.id());
            edges += degree.upstream as usize;
            if self.profile_at(profile, moment.at)?.status(&moment.context) == Status::Failing {
                failing.push((rank, profile));
            }
            connected.push((rank, profile));
        }
        let (assets, total) = (connected.len(), failing.len());
        let hubs = first(connected, LISTED).map(|((degree, _), profile)| Ok((self.asset(profile, moment)?, degree.0)));
        let failing = first(failing, LISTED).map(|(_, profile)| self.asset(profile, moment));
        Ok(Overview {
            assets,
            edges,
            failing: Matches { total, assets: failing.collect::<Result<_, _>>()? },
            hubs: hubs.collect::<Result<_, _>>()?,
        })
    }

    /// The assets whose last name part is a few edits from that of `name`, or holds it.
    pub(super) fn near(&self, name: &str, moment: &Moment) -> Vec<AssetId> {
        let wanted = split_name(AssetId::from(name).name()).1.to_lowercase();
        let tolerance = (wanted.len() / 4).clamp(1, 4);
        let ranked = self.index.all(moment).filter_map(|(_, profile)| {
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

    fn visible_degree(&self, slot: Slot, moment: &Moment) -> Sides<u32> {
        let links = &self.index.links;
        let visible = |side: Direction| {
            links.neighbours(slot, side, moment.at).filter(|&it| moment.clearance.admits(links.id(it))).count() as u32
        };
        if moment.clearance.is_full() { links.degree(slot, moment.at) } else { Sides::from_fn(visible) }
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
