//! Which evidence counts. Promise: the order in which results arrive does not matter.

use foldhash::HashSet;
use model::{AssetId, Evidence, Outcome, Time};

use crate::{Archive, StoreError};

/// How far back the end of a run is looked for, when its check's latest result says that it is running.
const OVERTAKEN: usize = 16;

/// The latest result of each check in each context, under any of an asset's names.
pub fn latest<'n>(
    archive: &(impl Archive + ?Sized),
    names: impl IntoIterator<Item = &'n AssetId>,
    at: Option<Time>,
) -> Result<Vec<Evidence>, StoreError> {
    let (mut evidence, until) = (Vec::new(), at.unwrap_or(Time::MAX));
    for name in names {
        for result in archive.latest_results(name, until)? {
            if result.outcome != Outcome::Running {
                evidence.push(result);
                continue;
            }
            let mut recent = archive.results(name, &result, until, OVERTAKEN)?;
            drop_ended_starts(&mut recent);
            evidence.extend(recent.into_iter().next());
        }
    }
    evidence.sort_unstable_by(|a, b| (a.series(), b).cmp(&(b.series(), a)));
    evidence.dedup_by(|a, b| a.series() == b.series());
    Ok(evidence)
}

/// A run that has ended is not running, whatever came later. Takes results of one series.
pub fn drop_ended_starts(results: &mut Vec<Evidence>) {
    let ends = results.iter().filter(|result| result.outcome != Outcome::Running);
    let ended: HashSet<String> = ends.filter_map(|result| result.run.clone()).collect();
    results.retain(|result| {
        result.outcome != Outcome::Running || result.run.as_ref().is_none_or(|run| !ended.contains(run))
    });
}
