//! What happened to one asset: its results, and the changes to its inputs, columns and version.

use std::cmp::Reverse;

use foldhash::HashMap;
use model::{Column, ColumnChange, Happening, Moment, Time, What};

use super::Estate;
use crate::{Lookback, StoreError, fold::Profile, health};

impl Estate<'_> {
    /// The newest first.
    pub(super) fn happenings(
        &self,
        profile: &Profile,
        lookback: Lookback,
        moment: &Moment,
    ) -> Result<Vec<Happening>, StoreError> {
        let (until, mut all) = (moment.at.unwrap_or(Time::MAX), Vec::new());
        for name in profile.ids().filter(|_| lookback.results > 0) {
            for latest in self
                .archive
                .latest_results(name, until)?
                .iter()
                .filter(|it| moment.context.covers(&it.context) && profile.heeds(it))
            {
                let mut results = self.archive.results(name, latest, until, lookback.results)?;
                health::drop_ended_starts(&mut results);
                // A streaming job says over and over that it is running.
                results.dedup_by(|earlier, later| {
                    (earlier.outcome, &earlier.run) == (later.outcome, &later.run)
                        && (later.run.is_some() || earlier.at == later.at)
                });
                all.extend(
                    results.into_iter().map(|result| {
                        (result.at, if result.is_drop() { What::Dropped } else { What::Result { result } })
                    }),
                );
            }
        }
        if profile.settled > lookback.since {
            self.redescriptions(profile, lookback.descriptions, moment, &mut all)?;
        }
        let links = &self.index.links;
        let parents = links.slot(profile.id().as_str()).into_iter().flat_map(|slot| links.all_parents(slot));
        for (input, valid) in parents.filter(|parent| moment.clearance.admits(parent.0)) {
            let change = |(at, begins)| {
                (
                    at,
                    if begins {
                        What::InputAdded { input: input.clone() }
                    } else {
                        What::InputRemoved { input: input.clone() }
                    },
                )
            };
            all.extend(valid.changes().zip([true, false].into_iter().cycle()).map(change));
        }
        all.extend(profile.valid.changes().zip([What::Appeared, What::Gone].into_iter().cycle()));
        all.retain(|&(at, _)| lookback.since < at && at <= until);
        all.sort_by_key(|it| Reverse(it.0));
        Ok(all.into_iter().map(|(at, what)| Happening { at, what }).collect())
    }

    /// Each producer is compared with itself, since two spell types differently. Readers may see only some columns, so
    /// they count where no builder lists any.
    fn redescriptions(
        &self,
        profile: &Profile,
        limit: usize,
        moment: &Moment,
        all: &mut Vec<(Time, What)>,
    ) -> Result<(), StoreError> {
        let statements = self.statements(profile, moment.at)?;
        let is_built =
            statements.iter().flat_map(|it| &it.described.attributes).any(|it| it.builds && it.all_columns().is_some());
        for statement in &statements {
            let since = statement.described.since;
            let earlier =
                self.archive.descriptions(statement, Time::from_micros(since.micros().saturating_sub(1)), limit)?;
            let course: Vec<_> = [&statement.described]
                .into_iter()
                .chain(&earlier)
                .filter_map(|it| Some((it.since, it.attributes.as_ref()?)))
                .collect();
            for pair in course.windows(2) {
                let [(at, after), (_, before)] = [pair[0], pair[1]];
                let columns = before.all_columns().zip(after.all_columns()).filter(|_| after.builds || !is_built);
                let columns =
                    columns.map(|(before, after)| compare(before, after)).filter(|changes| !changes.is_empty());
                let version =
                    before.properties.get("version").zip(after.properties.get("version")).filter(|it| it.0 != it.1);
                let changes = columns
                    .map(|columns| What::Columns { columns })
                    .into_iter()
                    .chain(version.map(|it| What::Version { version: it.1.clone() }));
                for change in changes.map(|what| (at, what)) {
                    if !all.contains(&change) {
                        all.push(change);
                    }
                }
            }
        }
        Ok(())
    }
}

/// What can break a reader comes first.
fn compare(before: &[Column], after: &[Column]) -> Vec<ColumnChange> {
    let [old, new] = [before, after].map(|columns| {
        columns.iter().map(|it| (&it.name, it.data_type.clone().unwrap_or_default())).collect::<HashMap<_, _>>()
    });
    let names = before.iter().chain(after.iter().filter(|it| !old.contains_key(&it.name))).map(|it| &it.name);
    let changes = names.map(|name| ColumnChange {
        name: name.clone(),
        before: old.get(name).cloned(),
        after: new.get(name).cloned(),
    });
    let is_same = |a: &String, b: &String| a.is_empty() || b.is_empty() || a.eq_ignore_ascii_case(b);
    changes.filter(|it| !it.before.as_ref().zip(it.after.as_ref()).is_some_and(|(a, b)| is_same(a, b))).collect()
}
