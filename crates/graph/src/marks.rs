//! The moments worth visiting in a view: when one of its assets changed, broke or recovered.

use foldhash::HashMap;
use model::{Happening, Mark, Moment, Outcome, Query, Status, Time, What};

use crate::{Catalog, Lookback, ReadError, Topology, read};

/// Those in trouble, and then the nearest.
const ASSETS: usize = 300;
const MARKS: usize = 100;
const RECENT: Lookback = Lookback { since: Time::MIN, results: 100, descriptions: 20 };

/// Before the query's moment and after it, the oldest first, and one for each instant.
pub async fn marks(query: &Query, topology: &impl Topology, catalog: &impl Catalog) -> Result<Vec<Mark>, ReadError> {
    let mut nodes = read(query, topology, catalog).await?.assets;
    nodes.sort_by_key(|node| (!node.asset.status.is_trouble(), node.hops.unwrap_or(u32::MAX)));
    nodes.truncate(ASSETS);
    let ids: Vec<_> = nodes.iter().map(|node| node.asset.id.clone()).collect();
    let histories = catalog.history(&ids, RECENT, &Moment { at: None, ..query.moment.clone() }).await?;
    let mut marks = Vec::new();
    for (node, history) in nodes.iter().zip(&histories) {
        let (mut statuses, leaf) = (HashMap::default(), node.asset.place_and_leaf().1);
        let name = if nodes.iter().filter(|it| it.asset.place_and_leaf().1 == leaf).count() > 1 {
            &node.asset.name
        } else {
            leaf
        };
        for Happening { at, what } in history.iter().rev() {
            let status = match what {
                What::Result { result } if result.outcome == Outcome::Running => continue,
                What::Result { result } => Some(result.status())
                    .filter(|&status| statuses.insert(result.series(), status).unwrap_or(Status::Healthy) != status),
                _ => None,
            };
            if status.is_some() || !matches!(what, What::Result { .. }) {
                marks.push(Mark { at: *at, asset: name.to_owned(), what: what.to_string(), status });
            }
        }
    }
    marks.sort_by_key(|mark| (mark.at, std::cmp::Reverse(mark.status)));
    marks.dedup_by_key(|mark| mark.at);
    Ok(marks.split_off(marks.len().saturating_sub(MARKS)))
}
