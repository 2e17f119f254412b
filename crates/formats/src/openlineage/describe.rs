//! The facets of one job or dataset, as attributes, aliases and evidence.

use model::{Attributes, Column, Context, Evidence, EvidenceKind, Kind, Mention, Name, Outcome, Time};
use serde::Deserialize;

use super::facets::{
    Airflow, Assertions, DatasetType, Documentation, Entity, Facets, Field, JobType, Lifecycle, Named, OtherRun,
    Ownership, Raw, SourceCodeLocation, SparkApplication, Symlinks, Tags, Tests,
};
use super::known::Known;
use crate::{Options, said, source::Source, web_link};

/// The job tag that states a version, which OpenLineage has no facet for.
const VERSION_TAG: &str = "version=";

/// Each nested field repeats its parents' names, so a small schema could unfold to gigabytes.
const MAX_COLUMN_PATH: usize = 300;

#[derive(Clone)]
pub struct Job {
    pub mention: Mention,
    pub version: Option<String>,
    /// Each of its events holds all its inputs and outputs.
    pub is_snapshot: bool,
}

/// What has been read of jobs and datasets so far, which makes their next events quicker to read.
#[derive(Default)]
pub struct Described {
    datasets: Known<Mention>,
    jobs: Known<Job>,
}

/// What is the same for all of one event.
pub struct Describer<'a> {
    pub source: &'a Source<'a>,
    /// The event's own.
    pub text: &'a str,
    pub options: &'a Options,
    pub described: &'a Described,
    pub at: Time,
    pub context: Context,
    pub run: Option<String>,
}

impl Describer<'_> {
    pub fn facet<'a, T: Deserialize<'a>>(&self, raw: Raw<'a>) -> Option<T> {
        self.source.optional(raw, "the facet is left out")
    }

    pub fn dataset(&self, dataset: &Entity, builds: bool) -> Mention {
        let it = dataset.facets.unwrap_or_default();
        let read = [it.documentation, it.ownership, it.tags, it.schema, it.dataset_type, it.data_source, it.symlinks];
        let mention =
            self.described.datasets.or_make(self.source, dataset, &read, if builds { "builds" } else { "" }, || {
                self.new_dataset(dataset, &it, builds)
            });
        let assertions = dataset.input_facets.and_then(|facets| facets.data_quality_assertions);
        let mut evidence = self.assertions(assertions.or(it.data_quality_assertions));
        let change = self.facet::<Lifecycle>(it.lifecycle_state_change).and_then(|facet| facet.lifecycle_state_change);
        if change.is_some_and(|change| change.eq_ignore_ascii_case("drop")) {
            evidence.push(self.evidence(EvidenceKind::Schema, Evidence::DROP, Outcome::Passed));
        }
        Mention { evidence, ..mention }
    }

    fn new_dataset(&self, dataset: &Entity, facets: &Facets, builds: bool) -> Mention {
        let mut attributes = Attributes { builds, ..self.common(facets) };
        attributes.columns = self.facet(facets.schema).map(columns);
        let word = self.facet::<DatasetType>(facets.dataset_type).and_then(|facet| facet.dataset_type);
        // Here a model is a trained one, where dbt means a table.
        attributes.kind = word.and_then(|word| {
            if word.eq_ignore_ascii_case("model") { Some(Kind::MlModel) } else { Kind::from_word(&word) }
        });
        if let Some(connection) = self.facet::<Named>(facets.data_source).and_then(|facet| said(facet.name)) {
            attributes.properties.insert("connection".into(), connection);
        }
        let symlinks = self.facet::<Symlinks>(facets.symlinks).and_then(|facet| facet.identifiers).unwrap_or_default();
        let symlinks = symlinks.iter().filter(|link| !link.name.trim().is_empty());
        Mention {
            name: self.options.dataset(&dataset.namespace, &dataset.name),
            aliases: symlinks.map(|link| self.options.dataset(&link.namespace, &link.name)).collect(),
            attributes: attributes.into(),
            evidence: Vec::new(),
        }
    }

    pub fn job(&self, job: &Entity, run: &Facets, producer: Option<&str>) -> Job {
        let (it, parent) = (
            job.facets.unwrap_or_default(),
            self.facet::<OtherRun>(run.parent).map(|parent| parent.job.name).unwrap_or_default(),
        );
        let read =
            [it.documentation, it.ownership, it.tags, it.job_type, it.source_code_location, run.processing_engine];
        let more = [&parent, "\n", producer.unwrap_or_default()].concat();
        let mut job = self
            .described
            .jobs
            .or_make(self.source, job, &read, &more, || self.new_job(job, &parent, run.processing_engine, producer));
        job.mention.evidence = self.tests(run.test);
        job
    }

    fn new_job(&self, job: &Entity, parent: &str, engine: Raw, producer: Option<&str>) -> Job {
        let facets = job.facets.unwrap_or_default();
        let mut attributes = Attributes { builds: true, ..self.common(&facets) };
        let (integration, emission) = self
            .facet::<JobType>(facets.job_type)
            .map_or((None, None), |it| (said(it.integration), it.emission_pattern));
        let by_producer = || {
            ["airflow", "spark", "flink", "dbt", "dagster"]
                .into_iter()
                .find(|it| producer.is_some_and(|url| url.contains(it)))
        };
        attributes.platform = integration.map(|word| word.to_lowercase()).or_else(|| by_producer().map(str::to_owned));
        attributes.parent = said(Some(parent));
        let location = self.facet::<SourceCodeLocation>(facets.source_code_location);
        let (url, commit) = location.map_or((None, None), |location| (web_link(location.url), said(location.version)));
        let stated = attributes
            .tags
            .iter_mut()
            .find_map(|tags| Some(tags.remove(tags.iter().position(|tag| tag.starts_with(VERSION_TAG))?)));
        let version = stated.map(|tag| tag[VERSION_TAG.len()..].to_owned()).or(commit);
        let engine = self.facet::<Named>(engine).and_then(|facet| said(facet.name));
        let properties = [("url", url), ("compute", engine), ("version", version.clone())];
        attributes.properties.extend(properties.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        let (name, evidence) = (Name::job(&job.namespace, &job.name), Vec::new());
        let is_snapshot = emission
            .and_then(|it| it.event_content_mode)
            .is_some_and(|mode| mode.eq_ignore_ascii_case("COMPLETE_SNAPSHOT"));
        Job {
            mention: Mention { name, aliases: Vec::new(), attributes: attributes.into(), evidence },
            version,
            is_snapshot,
        }
    }

    pub fn run_result(&self, outcome: Outcome, run: &Facets) -> Evidence {
        let task = self.facet::<Airflow>(run.airflow).and_then(|facet| facet.task_instance);
        let (attempt, log) = task.map_or((None, None), |task| (task.try_number, task.log_url));
        let link = web_link(log.or_else(|| self.facet::<SparkApplication>(run.spark_application)?.ui_web_url));
        Evidence { attempt, link, ..self.evidence(EvidenceKind::Run, "run", outcome) }
    }

    fn evidence(&self, kind: EvidenceKind, check: &str, outcome: Outcome) -> Evidence {
        Evidence { run: self.run.clone(), ..Evidence::new(kind, check, outcome, self.at, &self.context) }
    }

    fn check(&self, name: &str, sort: &str, has_passed: bool, severity: Option<String>) -> Evidence {
        let outcome = match (has_passed, severity.is_some_and(|severity| severity.eq_ignore_ascii_case("warn"))) {
            (true, _) => Outcome::Passed,
            (false, true) => Outcome::Warned,
            (false, false) => Outcome::Failed,
        };
        let kind = if sort.eq_ignore_ascii_case("freshness") { EvidenceKind::Freshness } else { EvidenceKind::Test };
        self.evidence(kind, &said(Some(name)).unwrap_or_default(), outcome)
    }

    fn tests(&self, raw: Raw) -> Vec<Evidence> {
        let tests = self.facet::<Tests>(raw).and_then(|facet| facet.tests).into_iter().flatten();
        let results = tests.filter_map(|test| {
            let has_passed = ["fail", "pass"].iter().position(|status| test.status.eq_ignore_ascii_case(status))? == 1;
            Some(self.check(&test.name, &test.sort.unwrap_or_default(), has_passed, test.severity))
        });
        results.collect()
    }

    fn common(&self, facets: &Facets) -> Attributes {
        let owners = |facet: Ownership| facet.owners.into_iter().flatten().filter_map(|it| said(it.name)).collect();
        let tags = |facet: Tags| {
            // A bare tag is sent as `true`, or as its own name again.
            let tags =
                facet.tags.into_iter().flatten().filter_map(|tag| match (said(Some(tag.key))?, said(tag.value)) {
                    (key, Some(value)) if value != "true" && value != key => Some(format!("{key}={value}")),
                    (key, _) => Some(key),
                });
            tags.collect()
        };
        Attributes {
            description: self
                .facet::<Documentation>(facets.documentation)
                .map(|it| said(it.description).unwrap_or_default()),
            owners: self.facet(facets.ownership).map(owners),
            tags: self.facet(facets.tags).map(tags),
            ..Attributes::default()
        }
    }

    fn assertions(&self, raw: Raw) -> Vec<Evidence> {
        let assertions = self.facet::<Assertions>(raw).and_then(|facet| facet.assertions).unwrap_or_default();
        let results = assertions.into_iter().map(|test| {
            let name = said(test.name).unwrap_or_else(|| test.assertion.clone());
            let check = said(test.column).map_or_else(|| name.clone(), |column| format!("{name} ({column})"));
            self.check(&check, &test.assertion, test.success, test.severity)
        });
        results.collect()
    }
}

/// Nested fields follow their parent, as `parent.child`.
fn columns(schema: Field) -> Vec<Column> {
    let children = |prefix: String, fields: Option<Vec<Field>>| {
        fields.into_iter().flatten().rev().map(move |field| (prefix.clone(), field))
    };
    let (mut columns, mut pending) = (Vec::new(), children(String::new(), schema.fields).collect::<Vec<_>>());
    while let Some((prefix, field)) = pending.pop() {
        let name = prefix + &field.name.unwrap_or_default();
        if field.fields.as_ref().is_some_and(|fields| !fields.is_empty()) && name.len() < MAX_COLUMN_PATH {
            pending.extend(children(format!("{name}."), field.fields));
        }
        columns.push(Column { name, data_type: said(field.data_type), description: said(field.description) });
    }
    columns
}
