//! Observations accumulate, until a newer version of the job completes a run without them.
//!
//! A version is as new as its first run. So a straggler or a rollback retires nothing, and what a run without a version
//! showed is never retired.

use std::{collections::hash_map::Entry, sync::Arc};

use foldhash::HashMap;
use model::{Claim, EdgeKind, Scope, Time};
use serde::{Deserialize, Serialize};

use super::{
    statement::{Occasion, Statements, add_up},
    tenure::UNVERSIONED,
};
use crate::{Ledger, StoreError};

/// What the events of one run say between them: producers state the version on START alone, or on COMPLETE alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunState {
    pub first: Time,
    pub version: Option<String>,
    pub exact: bool,
}

/// By id.
pub type Runs = HashMap<String, RunState>;

/// Brings the runs of some new events up to date. Gives them, and the first moment that now reads differently.
pub fn note(
    ledger: &mut impl Ledger,
    scope: &Scope,
    events: &[Arc<Claim>],
    is_first: bool,
) -> Result<(Runs, Time), StoreError> {
    let (mut runs, mut from) = (Runs::default(), Time::MAX);
    for (claim, run) in events.iter().filter_map(|claim| Some((claim, claim.run()?))) {
        let said = RunState { first: claim.at, version: claim.version.clone(), exact: run.exact };
        match runs.get_mut(&run.id) {
            Some(known) => known.take(said),
            None => _ = runs.insert(run.id.clone(), said),
        }
    }
    for (id, run) in &mut runs {
        let old = if is_first { None } else { ledger.run(scope, id)? };
        old.iter().for_each(|old| run.take(old.clone()));
        if old.as_ref() != Some(run) {
            from = from.min(run.first);
            ledger.put_run(scope, id, run, old.as_ref())?;
        }
    }
    Ok((runs, from))
}

/// Takes the events of one job from some moment on, sorted by time. Linear, but for a pass over the job's assets at
/// each new version.
pub fn replay(
    ledger: &impl Ledger,
    statements: &mut Statements,
    events: &[Arc<Claim>],
    mut runs: Runs,
) -> Result<(), StoreError> {
    let (mut births, mut oldest_holder, job) = (HashMap::default(), Time::MIN, events[0].scope.job());
    for instant in events.chunk_by(|a, b| a.at == b.at) {
        let (at, mut said, mut completed) = (instant[0].at, Vec::new(), Time::MIN);
        for (claim, event) in instant.iter().filter_map(|claim| Some((claim, claim.run()?))) {
            if !runs.contains_key(&event.id) {
                runs.insert(event.id.clone(), ledger.run(&claim.scope, &event.id)?.expect("each event's run is noted"));
            }
            let run = &runs[&event.id];
            let born = match run.version.clone().map(|version| births.entry(version)) {
                None => UNVERSIONED,
                Some(Entry::Occupied(known)) => *known.get(),
                Some(Entry::Vacant(new)) => {
                    let born = ledger.birth(&claim.scope, new.key())?;
                    *new.insert(born.expect("the version has a run"))
                }
            };
            oldest_holder = oldest_holder.min(born);
            let slots: Vec<usize> = claim.mentions.iter().map(|mention| statements.hear(claim, mention)).collect();
            for (&slot, mention) in slots.iter().zip(&claim.mentions) {
                statements.all[slot].tenure.hold(at, born);
                said.push((slot, &mention.attributes));
            }
            let occasion = Some(Occasion { run: event.id.clone(), version: run.version.clone() }.into());
            for flow in &claim.flows {
                let tenure = statements.sight(claim, flow, slots[flow.to as usize], &occasion);
                if event.exact == run.exact || flow.kind == EdgeKind::Trigger {
                    tenure.hold(at, born);
                }
            }
            if event.completed {
                completed = completed.max(if born == UNVERSIONED { Time::MIN } else { born });
                if let Some(&slot) = slots.first().filter(|_| job.is_some()) {
                    let latest = &mut statements.all[slot].completed;
                    *latest = latest.take().max(Some((at, event.id.clone()).into()));
                }
            }
        }
        if completed > oldest_holder {
            let retired = statements.tenures().filter(|it| it.holder().is_some_and(|holder| holder < completed));
            retired.for_each(|tenure| tenure.valid.end(at));
            oldest_holder = completed;
        }
        for (slot, newer) in add_up(&mut said) {
            let mut attributes = statements.all[slot].described.attributes.as_ref().unwrap_or(&newer).clone();
            if attributes != newer {
                Arc::make_mut(&mut attributes).overlay(&newer);
            }
            statements.describe(slot, at, Some(attributes));
        }
    }
    Ok(())
}

impl RunState {
    fn take(&mut self, other: Self) {
        *self = Self {
            first: self.first.min(other.first),
            version: self.version.take().max(other.version),
            exact: self.exact | other.exact,
        };
    }
}
