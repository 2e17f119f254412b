//! Which evidence counts. Promise: the order in which results arrive does not matter.

use foldhash::HashSet;
use model::{Evidence, Outcome};

/// Keeps the latest result of each check in each context. A run that has ended is not running, whatever came later.
pub fn keep_latest(evidence: &mut Vec<Evidence>) {
    if evidence.len() < 2 {
        return;
    }
    let is_running = |result: &Evidence| result.outcome == Outcome::Running;
    if evidence.iter().any(is_running) {
        let ended = evidence.iter().filter(|result| !is_running(result));
        let ended: HashSet<_> = ended.filter_map(|result| Some((result.kind, result.run.clone()?))).collect();
        let has_ended = |result: &Evidence| result.run.clone().is_some_and(|run| ended.contains(&(result.kind, run)));
        evidence.retain(|result| !is_running(result) || !has_ended(result));
    }
    evidence.sort_unstable_by(|a, b| (&a.context, a.kind, &a.check, b).cmp(&(&b.context, b.kind, &b.check, a)));
    evidence.dedup_by(|a, b| (&a.context, a.kind, &a.check) == (&b.context, b.kind, &b.check));
    evidence.shrink_to_fit();
}
