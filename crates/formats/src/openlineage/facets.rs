//! The parts of an event that are read. This is the allow-list: a field that is not named here is never kept, which
//! covers environment variables, error messages, stack traces, SQL and source code.
//!
//! Each facet stays raw until it is needed, so that a malformed one costs only itself. Their fields have defaults,
//! which also makes a facet with `_deleted: true` read as empty.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::Entries;

pub type Raw<'a> = Option<&'a RawValue>;

/// `D` is a dataset that has been read, which is quicker, or a raw one, so that a malformed one costs only itself.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an OpenLineage event")]
pub struct Event<'a, D> {
    #[serde(borrow)]
    pub event_time: Raw<'a>,
    pub event_type: Option<String>,
    pub producer: Option<String>,
    pub run: Option<Run<'a>>,
    pub job: Option<Entity<'a>>,
    pub dataset: Option<Entity<'a>>,
    pub inputs: Option<Vec<D>>,
    pub outputs: Option<Vec<D>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run<'a> {
    pub run_id: Option<String>,
    #[serde(borrow)]
    pub facets: Option<Facets<'a>>,
}

/// A job or a dataset.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with a namespace and a name")]
pub struct Entity<'a> {
    #[serde(borrow)]
    pub namespace: Cow<'a, str>,
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pub facets: Option<Facets<'a>>,
    pub input_facets: Option<Facets<'a>>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facets<'a> {
    #[serde(borrow)]
    pub documentation: Raw<'a>,
    pub ownership: Raw<'a>,
    pub tags: Raw<'a>,
    pub lineage: Raw<'a>,

    pub schema: Raw<'a>,
    pub symlinks: Raw<'a>,
    pub dataset_type: Raw<'a>,
    pub data_source: Raw<'a>,
    pub data_quality_assertions: Raw<'a>,

    pub lifecycle_state_change: Raw<'a>,

    pub job_type: Raw<'a>,
    pub source_code_location: Raw<'a>,

    pub parent: Raw<'a>,
    pub job_dependencies: Raw<'a>,
    #[serde(rename = "processing_engine")]
    pub processing_engine: Raw<'a>,
    pub test: Raw<'a>,
    pub airflow: Raw<'a>,
    #[serde(rename = "spark_applicationDetails")]
    pub spark_application: Raw<'a>,
}

#[derive(Deserialize)]
pub struct Identifier {
    pub namespace: String,
    pub name: String,
}

#[derive(Deserialize)]
pub struct Named {
    pub name: Option<String>,
}

#[derive(Deserialize)]
pub struct Documentation {
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub struct Ownership {
    pub owners: Option<Vec<Named>>,
}

#[derive(Deserialize)]
pub struct Tags {
    pub tags: Option<Vec<Tag>>,
}

#[derive(Deserialize)]
pub struct Tag {
    pub key: String,
    pub value: Option<String>,
}

/// The schema facet, and also each field in it: both hold `fields`.
#[derive(Deserialize)]
pub struct Field {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    pub description: Option<String>,
    pub fields: Option<Vec<Field>>,
}

#[derive(Deserialize)]
pub struct Symlinks {
    pub identifiers: Option<Vec<Identifier>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DatasetType {
    pub dataset_type: Option<String>,
}

#[derive(Deserialize)]
pub struct Assertions {
    pub assertions: Option<Vec<Assertion>>,
}

#[derive(Deserialize)]
pub struct Assertion {
    pub assertion: String,
    pub success: bool,
    pub name: Option<String>,
    pub column: Option<String>,
    pub severity: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobType {
    pub integration: Option<String>,
    pub emission_pattern: Option<EmissionPattern>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EmissionPattern {
    pub event_content_mode: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lifecycle {
    pub lifecycle_state_change: Option<String>,
    pub previous_identifier: Option<Identifier>,
}

#[derive(Deserialize)]
pub struct Tests {
    pub tests: Option<Vec<Test>>,
}

#[derive(Deserialize)]
pub struct Test {
    pub name: String,
    pub status: String,
    pub severity: Option<String>,
    #[serde(rename = "type")]
    pub sort: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Airflow {
    pub task_instance: Option<TaskInstance>,
}

#[derive(Deserialize)]
pub struct TaskInstance {
    pub try_number: Option<u32>,
    pub log_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparkApplication {
    pub ui_web_url: Option<String>,
}

#[derive(Deserialize)]
pub struct SourceCodeLocation {
    pub url: Option<String>,
    /// The commit.
    pub version: Option<String>,
}

/// The parent facet, and one entry of the job dependencies.
#[derive(Deserialize)]
pub struct OtherRun {
    pub job: Identifier,
}

#[derive(Deserialize)]
pub struct JobDependencies {
    pub upstream: Option<Vec<OtherRun>>,
    pub downstream: Option<Vec<OtherRun>>,
}

#[derive(Deserialize)]
pub struct JobLineage<'a> {
    #[serde(borrow)]
    pub entries: Option<Vec<LineageEnd<'a>>>,
}

/// A dataset's lineage facet, an entry of a job's, or an input of either. With no name it is the facet's owner.
#[derive(Deserialize)]
pub struct LineageEnd<'a> {
    pub namespace: Option<String>,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub entity: Option<String>,
    #[serde(borrow)]
    pub inputs: Option<Vec<LineageEnd<'a>>>,
    pub fields: Option<Entries<'a, LineageEnd<'a>>>,
}

impl LineageEnd<'_> {
    pub fn is_job(&self) -> bool {
        self.entity.as_deref().is_some_and(|entity| entity.eq_ignore_ascii_case("job"))
    }

    /// Those of the whole and those of each field.
    pub fn all_inputs(&self) -> impl Iterator<Item = &Self> {
        let fields = self.fields.iter().flat_map(|fields| &fields.0).map(|(_, field)| field);
        [self].into_iter().chain(fields).flat_map(|target| target.inputs.iter().flatten())
    }
}
