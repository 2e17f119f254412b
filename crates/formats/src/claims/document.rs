//! The format as it is written. The doc comments are the JSON Schema's descriptions.

use std::collections::BTreeMap;

use model::{EvidenceKind, Kind, Outcome, Time};
use serde::Deserialize;

/// What one source says of its assets and pipelines, and the results that it has seen.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Claims {
    /// The version of the format, which is 1.
    pub watershed: u32,
    /// Who is speaking. Its `assets` replace those that the same source last gave.
    pub source: String,
    /// By default, when it is imported.
    pub at: Option<Time>,
    /// Where its results were seen, such as `staging`. By default the import's, which is production.
    pub context: Option<String>,
    /// For the assets, pipelines and references that give none.
    pub namespace: Option<String>,
    pub assets: Option<Vec<DeclaredAsset>>,
    #[serde(default)]
    pub pipelines: Vec<Pipeline>,
    #[serde(default)]
    pub results: Vec<Reported>,
    /// These four describe what this document's assets and tasks name.
    #[serde(default)]
    pub connections: Vec<Definition>,
    #[serde(default)]
    pub compute: Vec<Definition>,
    #[serde(default)]
    pub owners: Vec<Definition>,
    #[serde(default)]
    pub policies: Vec<Definition>,
}

/// A table, file, API, service, KPI or any other asset but a job.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct DeclaredAsset {
    pub namespace: Option<String>,
    pub name: String,
    /// A KPI is a `metric`.
    pub kind: Option<Kind>,
    pub platform: Option<String>,
    pub description: Option<String>,
    pub url: Option<String>,
    pub owners: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    pub columns: Option<Vec<DeclaredColumn>>,
    #[serde(default)]
    pub inputs: Vec<Reference>,
    /// Other names of this same asset.
    #[serde(default)]
    pub aliases: Vec<Reference>,
    #[serde(default)]
    pub connections: Vec<String>,
    pub compute: Option<String>,
    #[serde(default)]
    pub policies: Vec<String>,
    #[serde(default)]
    pub properties: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct DeclaredColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    pub description: Option<String>,
}

/// One published version. It replaces the version before, and its tasks can never be changed.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Pipeline {
    pub namespace: Option<String>,
    pub name: String,
    pub version: String,
    /// By default, the document's time.
    pub published_at: Option<Time>,
    /// For the tasks that name none.
    pub compute: Option<String>,
    pub tasks: Vec<Task>,
    /// These and the rest apply to all its tasks, and may change without a new version.
    pub owners: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    pub platform: Option<String>,
    pub url: Option<String>,
    #[serde(default)]
    pub policies: Vec<String>,
}

/// It is the job `PIPELINE.TASK`, as Airflow names one.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub name: String,
    pub description: Option<String>,
    #[serde(default)]
    pub inputs: Vec<Reference>,
    #[serde(default)]
    pub outputs: Vec<Reference>,
    /// The tasks of this pipeline that trigger it.
    #[serde(default)]
    pub after: Vec<String>,
    #[serde(default)]
    pub connections: Vec<String>,
    pub compute: Option<String>,
}

/// The result of a run or a check, on one `asset` or one `job`.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Reported {
    pub asset: Option<Reference>,
    pub job: Option<Reference>,
    pub kind: EvidenceKind,
    /// A later result of the same check supersedes this one. A run needs none.
    pub check: Option<String>,
    pub outcome: Outcome,
    pub at: Option<Time>,
    pub run: Option<String>,
    pub attempt: Option<u32>,
    /// In percent.
    #[cfg_attr(feature = "openapi", schema(maximum = 100))]
    pub confidence: Option<u8>,
    /// The rows that it found wrong.
    pub failures: Option<u64>,
    pub link: Option<String>,
}

/// A connection, a compute environment, an owner or a policy.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub name: String,
    pub description: Option<String>,
    /// An address, a page or a `mailto:`. It loses any password and parameters.
    pub url: Option<String>,
}

/// A name in the document's namespace, or a namespace and a name.
#[derive(Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged, deny_unknown_fields, expecting = "write it as a name, or as an object with a namespace and a name")]
pub enum Reference {
    Name(String),
    Full { namespace: String, name: String },
}
