//! OpenLineage events. A run event is an observation; a job event declares the job's lineage; a dataset event describes.

mod batches;
mod describe;
mod facets;
mod known;

pub use batches::{Events, events};
pub(crate) use batches::{opens_lines, read, read_lines};
pub use describe::Described;
use describe::{Describer, Job};
use facets::{Entity, Event, Facets, JobDependencies, JobLineage, Lifecycle, LineageEnd, Tags};
use model::{Attributes, Basis, Claim, Context, EdgeKind, Flow, Name, Outcome, Run, Scope};

use crate::{
    Options, said,
    source::{Diagnostic, Source},
};

/// The position of an event's own job or dataset among its claim's mentions.
const SUBJECT: u32 = 0;

/// The run or job tag that says where a run took place.
const CONTEXT_TAG: &str = "watershed_context";

/// A job's id is stored with each of its datasets, so these two bound what one event can cost.
const MAX_JOB_BYTES: usize = 2_000;
const MAX_DATASETS: usize = 20_000;

fn event(
    event: &Event<Entity>,
    text: &str,
    source: &Source,
    options: &Options,
    described: &Described,
) -> Result<Vec<Claim>, Diagnostic> {
    let Some(subject) = event.job.as_ref().or(event.dataset.as_ref()) else {
        let cause = "this is not lineage: it has no `job` or `dataset` (OpenLineage), `edges` (a graph), `entityUrn` (DataHub), `watershed` (claims) or dbt `metadata`";
        return Err(source.at(text, cause));
    };
    if subject.name.trim().is_empty() {
        return Err(source.at(text, "the event is left out: its name is empty"));
    }
    if event.job.is_some() && subject.name.len() + subject.namespace.len() > MAX_JOB_BYTES {
        return Err(source.at(text, format!("the event is left out: its job's name is over {MAX_JOB_BYTES} bytes")));
    }
    let at = source.time(event.event_time, "eventTime", options.now);
    let run = event.run.as_ref().and_then(|run| said(run.run_id.as_ref())).map(|id| id.to_lowercase());
    let tags =
        [event.run.as_ref().and_then(|run| run.facets), subject.facets].into_iter().filter_map(|facets| facets?.tags);
    let mut tags = tags
        .filter(|raw| raw.get().contains(CONTEXT_TAG))
        .filter_map(|raw| serde_json::from_str::<Tags>(raw.get()).ok()?.tags)
        .flatten();
    let context = tags
        .find(|tag| tag.key == CONTEXT_TAG)
        .and_then(|tag| said(tag.value))
        .map_or(options.context.clone(), |it| Context::new(&it));
    let describer = Describer { source, text, options, described, at, context, run };
    if [&event.inputs, &event.outputs].into_iter().flatten().map(Vec::len).sum::<usize>() > MAX_DATASETS {
        return Err(source.at(text, format!("the event is left out: it has over {MAX_DATASETS} datasets")));
    }
    Ok(if event.job.is_some() {
        vec![job_event(event, subject, &describer)]
    } else {
        dataset_event(subject, &describer)
    })
}

fn job_event(event: &Event<Entity>, job: &Entity, describer: &Describer) -> Claim {
    let run_facets = event.run.as_ref().and_then(|run| run.facets).unwrap_or_default();
    let Job { mut mention, version, is_snapshot } = describer.job(job, &run_facets, event.producer.as_deref());
    let outcome = match event.event_type.as_deref().unwrap_or_default().trim().to_uppercase().as_str() {
        "START" | "RUNNING" => Some(Outcome::Running),
        "COMPLETE" => Some(Outcome::Passed),
        "ABORT" => Some(Outcome::Aborted),
        "FAIL" => Some(Outcome::Failed),
        "" | "OTHER" => None,
        _ => {
            describer.source.warn(describer.source.at(
                describer.text,
                "the run has no result: `eventType` is not START, RUNNING, COMPLETE, ABORT, FAIL or OTHER",
            ));
            None
        }
    };
    mention.evidence.reserve_exact(1);
    mention.evidence.extend(outcome.map(|outcome| describer.run_result(outcome, &run_facets)));
    // A stream's last event may be empty, and must not take its lineage away.
    let has_datasets = [&event.inputs, &event.outputs].into_iter().flatten().any(|list| !list.is_empty());
    let declares = event.run.is_none() || is_snapshot && has_datasets;
    let scope =
        Scope::new(if declares { "job" } else { "runs" }, &[describer.context.as_str(), mention.name.id.as_str()]);
    let mut claim = Claim::new(scope, &format!("job {}", mention.name.spelling), describer.at, Basis::Declared);
    claim
        .mentions
        .reserve_exact(1 + [&event.inputs, &event.outputs].into_iter().flatten().map(Vec::len).sum::<usize>());
    claim.mentions.push(mention);

    let entries = describer.facet::<JobLineage>(job.facets.and_then(|facets| facets.lineage)).and_then(|it| it.entries);
    let inputs = datasets(&event.inputs, false, describer, &mut claim);
    let outputs = datasets(&event.outputs, true, describer, &mut claim);
    for entry in entries.iter().flatten() {
        let target = end(entry, describer, &mut claim);
        stated_flows(entry, target, true, describer, &mut claim);
    }
    for (output, lineage) in &outputs {
        claim.flow(SUBJECT, *output);
        lineage.iter().for_each(|lineage| stated_flows(lineage, *output, true, describer, &mut claim));
    }
    let exact = entries.is_some() || (!outputs.is_empty() && outputs.iter().all(|(_, lineage)| lineage.is_some()));
    for (input, lineage) in &inputs {
        if !exact {
            claim.flow(*input, SUBJECT);
        }
        lineage.iter().for_each(|lineage| stated_flows(lineage, *input, false, describer, &mut claim));
    }
    triggers(&run_facets, describer, &mut claim);

    claim.version = version;
    if !declares {
        let id = describer.run.clone().unwrap_or_default();
        claim.basis = Basis::Observed(Run { id, completed: outcome == Some(Outcome::Passed), exact });
    }
    claim
}

/// Facets add up over dataset events, while each lineage facet replaces the last: so they are two scopes.
fn dataset_event(dataset: &Entity, describer: &Describer) -> Vec<Claim> {
    let (mention, mut claims) = (describer.dataset(dataset, true), Vec::new());
    let claim = |family, basis| {
        let scope = Scope::new(family, &[describer.context.as_str(), mention.name.id.as_str()]);
        Claim::new(scope, "dataset event", describer.at, basis)
    };
    if let Some(lineage) = describer.facet(dataset.facets.and_then(|facets| facets.lineage)) {
        let mut declared = claim("dataset-lineage", Basis::Declared);
        declared.mention(mention.name.clone(), Attributes::default());
        stated_flows(&lineage, SUBJECT, false, describer, &mut declared);
        claims.push(declared);
    }
    let described = claim("dataset", Basis::Observed(Run::default()));
    claims.push(Claim { mentions: vec![mention], ..described });
    claims
}

/// Mentions each dataset of a list, and gives its position with its own lineage facet.
fn datasets<'a>(
    list: &Option<Vec<Entity<'a>>>,
    builds: bool,
    describer: &Describer,
    claim: &mut Claim,
) -> Vec<(u32, Option<LineageEnd<'a>>)> {
    let mut found = Vec::new();
    for dataset in list.iter().flatten() {
        if dataset.name.trim().is_empty() {
            describer.source.warn(describer.source.at(describer.text, "a dataset is left out: its name is empty"));
            continue;
        }
        found.push((claim.mentions.len() as u32, describer.facet(dataset.facets.and_then(|facets| facets.lineage))));
        claim.mentions.push(describer.dataset(dataset, builds));
        // Not an alias: one scratch name is renamed to many tables.
        let change = dataset
            .facets
            .and_then(|facets| serde_json::from_str::<Lifecycle>(facets.lifecycle_state_change?.get()).ok());
        if let Some(old) = change.and_then(|it| it.previous_identifier).filter(|old| !old.name.trim().is_empty()) {
            let old = claim.mention(describer.options.dataset(&old.namespace, &old.name), Attributes::default());
            claim.flow(old, old - 1);
        }
    }
    found
}

/// The edges of a lineage facet. Where the event's job carries them, they run via it, and it links to their target.
fn stated_flows(entry: &LineageEnd, to: u32, by_job: bool, describer: &Describer, claim: &mut Claim) {
    let is_carried = by_job && !entry.is_job();
    if is_carried {
        claim.flow(SUBJECT, to);
    }
    for input in entry.all_inputs() {
        let from = end(input, describer, claim);
        let via = (is_carried && !input.is_job()).then_some(SUBJECT);
        claim.flows.push(Flow { from, to, kind: EdgeKind::Flow, via });
    }
}

fn end(end: &LineageEnd, describer: &Describer, claim: &mut Claim) -> u32 {
    let (Some(namespace), Some(name)) = (&end.namespace, &end.name) else { return SUBJECT };
    let name = if end.is_job() { Name::job(namespace, name) } else { describer.options.dataset(namespace, name) };
    claim.mention(name, Attributes::default())
}

fn triggers(run_facets: &Facets, describer: &Describer, claim: &mut Claim) {
    let Some(dependencies) = describer.facet::<JobDependencies>(run_facets.job_dependencies) else { return };
    for (others, are_upstream) in [(dependencies.upstream, true), (dependencies.downstream, false)] {
        for other in others.into_iter().flatten() {
            let other = claim.mention(Name::job(&other.job.namespace, &other.job.name), Attributes::default());
            let (from, to) = if are_upstream { (other, SUBJECT) } else { (SUBJECT, other) };
            claim.flows.push(Flow { from, to, kind: EdgeKind::Trigger, via: None });
        }
    }
}
