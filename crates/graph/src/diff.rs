//! The difference between two moments, over all that a query picks at either.

use std::collections::BTreeMap;

use model::{
    Answer, AssetId, ColumnChange, Diff, Ends, Gap, Happening, Moment, Query, SchemaChange, StatusChange, Time,
    Turnover, What,
};

use crate::{Catalog, Lookback, ReadError, Topology, read, read::note};

/// A producer's changes to one asset that are added up.
const MAX_DESCRIPTIONS: usize = 10_000;

/// From `since` to the query's own moment. An asset that only came within reach is not among the added.
pub async fn diff(
    since: Time,
    query: &Query,
    topology: &impl Topology,
    catalog: &impl Catalog,
) -> Result<Diff, ReadError> {
    let (later, earlier) = (&query.moment, Moment { at: Some(since), ..query.moment.clone() });
    if later.at.is_some_and(|until| until < since) {
        return Err(ReadError::Backwards);
    }
    let before = read(&Query { moment: earlier.clone(), ..query.clone() }, topology, catalog).await;
    let answers = match (before, read(query, topology, catalog).await) {
        (Ok(only), Err(ReadError::Unknown { .. })) | (Err(ReadError::Unknown { .. }), Ok(only)) => {
            [only, Answer::default()]
        }
        (before, after) => [after?, before?],
    };
    let mut ids: Vec<AssetId> = answers.iter().flat_map(|it| &it.assets).map(|node| node.asset.id.clone()).collect();
    ids.sort_unstable();
    ids.dedup();
    let histories =
        catalog.history(&ids, Lookback { since, results: 0, descriptions: MAX_DESCRIPTIONS }, later).await?;
    let (old, new) = (catalog.describe(&ids, &earlier).await?, catalog.describe(&ids, later).await?);

    let (assets, edges) =
        (Turnover { added: Vec::new(), removed: Vec::new() }, Turnover { added: Vec::new(), removed: Vec::new() });
    let (columns, statuses, gaps) = Default::default();
    let mut diff = Diff { since, until: later.at, assets, edges, columns, statuses, gaps };
    for gap in answers.into_iter().flat_map(|answer| answer.gaps) {
        if !matches!(gap, Gap::Restricted { .. }) || !diff.gaps.iter().any(|it| matches!(it, Gap::Restricted { .. })) {
            note(&mut diff.gaps, gap);
        }
    }
    for ((history, old), new) in histories.into_iter().zip(old).zip(new) {
        let (Some(old), Some(new)) = (old, new) else { continue };
        let net = Net::of(history);
        for (input, change) in net.inputs.into_iter().filter(|it| it.1 != 0 && ids.binary_search(&it.0).is_ok()) {
            if change > 0 { &mut diff.edges.added } else { &mut diff.edges.removed }
                .push(Ends { from: input, to: new.id.clone() });
        }
        match net.presence {
            1.. => diff.assets.added.push(new),
            ..0 => diff.assets.removed.push(old),
            0 => {
                let columns: Vec<_> = net.columns.into_values().filter(|it| it.before != it.after).collect();
                diff.columns
                    .extend((!columns.is_empty()).then(|| SchemaChange { id: new.id.clone(), changes: columns }));
                diff.statuses.extend((old.status != new.status).then_some(StatusChange {
                    id: new.id,
                    before: old.status,
                    after: new.status,
                }));
            }
        }
    }
    Ok(diff)
}

/// What a history comes to, once changes that undo each other are left out.
#[derive(Default)]
struct Net {
    presence: i32,
    inputs: BTreeMap<AssetId, i32>,
    columns: BTreeMap<String, ColumnChange>,
}

impl Net {
    fn of(history: Vec<Happening>) -> Self {
        let mut net = Self::default();
        for happening in history {
            match happening.what {
                What::Appeared => net.presence += 1,
                What::Gone => net.presence -= 1,
                What::InputAdded { input } => *net.inputs.entry(input).or_default() += 1,
                What::InputRemoved { input } => *net.inputs.entry(input).or_default() -= 1,
                What::Columns { columns } => {
                    for earlier in columns {
                        net.columns.entry(earlier.name.clone()).or_insert(earlier.clone()).before =
                            earlier.before.clone();
                    }
                }
                What::Result { .. } | What::Version { .. } | What::Dropped => {}
            }
        }
        net
    }
}
