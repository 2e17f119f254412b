//! When a scope keeps an asset or an edge in the graph, and on whose word.

use model::{Time, Validity};
use serde::{Deserialize, Serialize};

/// A job may have thousands of versions, and an event that comes late is seldom more than a few behind.
const REMEMBERED: usize = 4;

/// The birth of the version of a run that states none. Nothing is newer, so what it showed is never retired.
pub(super) const UNVERSIONED: Time = Time::MAX;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tenure {
    pub valid: Validity,
    /// The last few times that a run of a newer version showed it, each with that version's birth.
    holders: Vec<(Time, Time)>,
}

impl Tenure {
    pub(super) fn hold(&mut self, at: Time, born: Time) {
        if self.holder().is_none_or(|holder| holder < born) {
            self.valid.add(at, None);
            self.holders.drain(..(self.holders.len() + 1).saturating_sub(REMEMBERED));
            self.holders.push((at, born));
        }
    }

    /// The birth of the newest version that has shown it, while it holds.
    pub(super) fn holder(&self) -> Option<Time> {
        self.holders.last().filter(|_| self.valid.holds(None)).map(|holder| holder.1)
    }

    /// Goes back to how it stood just before a moment. False if it no longer knows who held it then.
    pub(super) fn rewind(&mut self, from: Time) -> bool {
        let is_observed = !self.holders.is_empty();
        self.valid.rewind(from);
        self.holders.retain(|holder| holder.0 < from);
        !is_observed || !self.holders.is_empty() || self.valid.is_empty()
    }
}
