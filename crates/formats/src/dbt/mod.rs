//! dbt's artifacts: `manifest.json` of any schema version, and the `catalog.json`, `run_results.json` and
//! `sources.json` that describe its nodes. Unknown keys are ignored, and no version is refused.

mod manifest;
mod node;
mod results;

use std::path::PathBuf;

use manifest::Project;
use model::Claim;
use results::Report;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    Loaded, Options, Top,
    source::{Diagnostic, Source},
};

#[derive(Deserialize)]
struct Metadata<'a> {
    dbt_schema_version: Option<String>,
    #[serde(borrow)]
    generated_at: Option<&'a RawValue>,
    invocation_id: Option<String>,
    adapter_type: Option<String>,
    project_name: Option<String>,
    project_id: Option<String>,
}

/// The artifacts read so far, each with its folder.
#[derive(Default)]
pub struct Targets {
    projects: Vec<(PathBuf, Project)>,
    reports: Vec<(PathBuf, Report)>,
}

impl Targets {
    /// Nothing, if the file is no dbt artifact.
    pub fn read(&mut self, top: &Top, source: &Source, options: &Options) -> Option<Result<Vec<Claim>, Diagnostic>> {
        let metadata: Metadata = serde_json::from_str(top.metadata?.get()).ok()?;
        // Such as https://schemas.getdbt.com/dbt/manifest/v12.json.
        let artifact = metadata.dbt_schema_version.as_deref().and_then(|url| url.rsplit('/').nth(1));
        let has_node_map = top.nodes.is_some_and(|nodes| nodes.get().starts_with('{'));
        let artifact = artifact.or((has_node_map && top.edges.is_none()).then_some("manifest"))?;
        let folder = source.location.parent().map(PathBuf::from).unwrap_or_default();
        let report = match artifact {
            "manifest" => {
                return Some(manifest::read(top, &metadata, source, options).map(|(claim, project)| {
                    if let Some((other, _)) = self.projects.iter().find(|(_, other)| other.name == project.name) {
                        let cause = format!(
                            "{} holds project {} too; only the newer manifest is current",
                            other.display(),
                            project.name
                        );
                        source.warn(source.about_file(cause));
                    }
                    self.projects.push((folder, project));
                    vec![claim]
                }));
            }
            "catalog" => results::read_catalog(top, &metadata, source, options),
            "run-results" | "sources" => results::read_results(top, &metadata, source, options),
            other => Err(source.about_file(format!("dbt's {other} artifact holds no lineage; give manifest.json"))),
        };
        Some(report.map(|report| self.reports.push((folder, report))).map(|()| Vec::new()))
    }

    /// Joins each report to the manifest beside it, or else to the only one.
    pub fn finish(self, options: &Options, loaded: &mut Loaded) -> Result<(), Diagnostic> {
        for (folder, report) in self.reports {
            let beside = self.projects.iter().rfind(|(other, _)| *other == folder);
            let Some((_, project)) = beside.or(self.projects.first().filter(|_| self.projects.len() == 1)) else {
                return Err(Diagnostic::about_file(&report.file, "this needs its project's manifest.json beside it"));
            };
            report.join(project, options, loaded);
        }
        Ok(())
    }
}
