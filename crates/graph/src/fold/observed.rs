//! Observations accumulate, until a newer version of the job completes a run without them.

use std::sync::Arc;

use foldhash::HashMap;
use model::{Basis, Claim, EdgeKind, Run, Time};

use super::statement::{Statements, add_up};

/// Takes all events of one job, sorted by time. O(events × log events).
pub fn replay(statements: &mut Statements, events: &[Arc<Claim>]) {
    let runs = summarise(events);
    let retirements = Retirements::new(&runs);
    for instant in events.chunk_by(|a, b| a.at == b.at) {
        let mut said = Vec::new();
        for claim in instant {
            let Some(event) = run_of(claim) else { continue };
            let run = &runs[event.id.as_str()];
            let until = retirements.of(run);
            let slots: Vec<usize> = claim.mentions.iter().map(|mention| statements.hear(claim, mention)).collect();
            for (&slot, mention) in slots.iter().zip(&claim.mentions) {
                statements.all()[slot].valid.add(claim.at, until);
                said.push((slot, &mention.attributes));
            }
            let is_overridden = run.exact && !event.exact;
            for flow in claim.flows.iter().filter(|flow| !is_overridden || flow.kind == EdgeKind::Trigger) {
                statements.sight(claim, flow, slots[flow.to as usize], until);
            }
        }
        for (slot, newer) in add_up(&mut said) {
            let statement = &mut statements.all()[slot];
            let mut attributes = statement.described.as_ref().map_or(&newer, |(_, older)| older).clone();
            if attributes != newer {
                Arc::make_mut(&mut attributes).overlay(&newer);
            }
            statement.describe(instant[0].at, Some(attributes));
        }
    }
}

/// What the events of one run say between them: producers state the version on START alone, or on COMPLETE alone.
struct Summary<'a> {
    first: Time,
    last: Time,
    version: Option<&'a str>,
    completed: Option<Time>,
    exact: bool,
}

fn run_of(claim: &Claim) -> Option<&Run> {
    if let Basis::Observed(run) = &claim.basis { Some(run) } else { None }
}

fn summarise(events: &[Arc<Claim>]) -> HashMap<&str, Summary<'_>> {
    let mut runs = HashMap::default();
    for (at, event) in events.iter().filter_map(|claim| Some((claim.at, run_of(claim)?))) {
        let blank = Summary { first: at, last: at, version: None, completed: None, exact: false };
        let run = runs.entry(event.id.as_str()).or_insert(blank);
        run.last = at;
        run.version = run.version.max(event.version.as_deref());
        run.completed = run.completed.or(event.completed.then_some(at));
        run.exact |= event.exact;
    }
    runs
}

/// A version is as new as its first run. So a straggler or a rollback retires nothing, and what a run without a
/// version showed is never retired.
struct Retirements<'a> {
    born: HashMap<&'a str, Time>,
    /// When a versioned run completed, and when its version was born; sorted.
    completions: Vec<(Time, Time)>,
    /// For each completion, the next one of a newer version.
    next_newer: Vec<usize>,
}

impl<'a> Retirements<'a> {
    fn new(runs: &HashMap<&str, Summary<'a>>) -> Self {
        let mut born: HashMap<&str, Time> = HashMap::default();
        for (version, first) in runs.values().filter_map(|run| Some((run.version?, run.first))) {
            born.entry(version).and_modify(|at| *at = first.min(*at)).or_insert(first);
        }
        let mut completions: Vec<_> =
            runs.values().filter_map(|run| Some((run.completed?, born[run.version?]))).collect();
        completions.sort_unstable();
        let mut retirements = Self { born, next_newer: vec![0; completions.len()], completions };
        for at in (0..retirements.completions.len()).rev() {
            retirements.next_newer[at] = retirements.first_newer(at + 1, retirements.completions[at].1);
        }
        retirements
    }

    /// When what a run showed stops holding on its word.
    fn of(&self, run: &Summary) -> Option<Time> {
        let after = self.completions.partition_point(|completion| completion.0 <= run.last);
        self.completions.get(self.first_newer(after, self.born[run.version?])).map(|completion| completion.0)
    }

    fn first_newer(&self, mut at: usize, born: Time) -> usize {
        while self.completions.get(at).is_some_and(|completion| completion.1 <= born) {
            at = self.next_newer[at];
        }
        at
    }
}
