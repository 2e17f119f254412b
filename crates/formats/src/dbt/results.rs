//! The artifacts that describe a manifest's nodes: columns from the catalog, and results of runs, tests and
//! freshness checks. Their messages are never read, since they quote data and connection strings.

use std::sync::Arc;

use model::{Attributes, Basis, Claim, Column, Evidence, EvidenceKind, Outcome, Scope, Time};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Metadata, manifest::Project};
use crate::{
    Loaded, Options, Top,
    json::Entries,
    said,
    source::{Diagnostic, Source},
};

/// An artifact that waits for its manifest.
pub struct Report {
    pub file: String,
    at: Time,
    run: Option<String>,
    body: Body,
}

enum Body {
    Columns(Vec<(String, Vec<Column>)>),
    Results(EvidenceKind, Vec<Row>),
}

#[derive(Deserialize)]
struct Relation<'a> {
    #[serde(borrow, default)]
    columns: Entries<'a, CatalogColumn>,
}

#[derive(Deserialize)]
struct CatalogColumn {
    #[serde(rename = "type")]
    data_type: Option<String>,
    comment: Option<String>,
    index: Option<f64>,
}

#[derive(Deserialize)]
struct Row {
    unique_id: String,
    status: String,
    failures: Option<u64>,
    timing: Option<Vec<Timing>>,
    snapshotted_at: Option<Time>,
}

#[derive(Deserialize)]
struct Timing {
    completed_at: Option<Time>,
}

#[derive(Deserialize)]
struct Arguments {
    which: Option<String>,
}

pub fn read_catalog(top: &Top, metadata: &Metadata, source: &Source, options: &Options) -> Result<Report, Diagnostic> {
    let mut relations = Vec::new();
    for section in [top.nodes, top.sources].into_iter().flatten() {
        for (id, raw) in source.parse::<Entries<&RawValue>>(section, "this section of the catalog")?.0 {
            let Some(relation) = source.optional::<Relation>(Some(raw), &format!("{} is left out", id.0)) else {
                continue;
            };
            let mut columns = relation.columns.0;
            columns.sort_by_key(|(_, column)| column.index.map(|index| index as i64));
            let columns = columns.into_iter().map(|(name, column)| Column {
                name: name.0.into_owned(),
                data_type: said(column.data_type),
                description: said(column.comment),
            });
            relations.push((id.0.into_owned(), columns.collect()));
        }
    }
    Ok(Report::new(metadata, source, options, Body::Columns(relations)))
}

pub fn read_results(top: &Top, metadata: &Metadata, source: &Source, options: &Options) -> Result<Report, Diagnostic> {
    let is_freshness = metadata.dbt_schema_version.as_deref().is_some_and(|url| url.contains("/sources/"));
    // `compile` and `docs generate` also report "success" for every node, having run none.
    let command = source.optional::<Arguments>(top.args, "`args`").and_then(|arguments| arguments.which);
    let ran_nothing =
        matches!(command.as_deref(), Some("compile" | "generate" | "parse" | "list" | "show" | "run-operation"));
    let rows = top.results.filter(|_| !ran_nothing).map(|raw| source.parse::<Vec<&RawValue>>(raw, "`results`"));
    let rows = rows.transpose()?.into_iter().flatten();
    let rows = rows.filter_map(|raw| source.optional(Some(raw), "the result is left out")).collect();
    let kind = if is_freshness { EvidenceKind::Freshness } else { EvidenceKind::Run };
    Ok(Report::new(metadata, source, options, Body::Results(kind, rows)))
}

impl Report {
    fn new(metadata: &Metadata, source: &Source, options: &Options, body: Body) -> Self {
        let at = source.time(metadata.generated_at, "generated_at", options.now);
        Self { file: source.shown.to_owned(), at, run: said(metadata.invocation_id.as_ref()), body }
    }

    pub fn join(self, project: &Project, options: &Options, loaded: &mut Loaded) {
        let family = if matches!(self.body, Body::Columns(_)) { "dbt-catalog" } else { "dbt-results" };
        let scope = Scope::new(family, &[options.context.as_str(), &project.name]);
        let mut claim = Claim::new(scope, &format!("dbt project {}", project.name), self.at, Basis::Noted);
        let mut strangers = Vec::new();
        match self.body {
            Body::Columns(relations) => {
                for (id, columns) in relations {
                    let attributes = Attributes { builds: true, columns: Some(columns), ..Attributes::default() };
                    match project.assets.get(&id) {
                        Some(name) => _ = claim.mention(name.clone(), attributes),
                        None => strangers.push(id),
                    }
                }
            }
            Body::Results(kind, rows) => {
                let blank = Arc::new(Attributes::default());
                for row in rows {
                    let (kind, check, names) =
                        match (project.assets.get(&row.unique_id), project.tests.get(&row.unique_id)) {
                            (Some(name), _) => (kind, "dbt", std::slice::from_ref(name)),
                            (_, Some((test, names))) => (EvidenceKind::Test, test.as_str(), &names[..]),
                            _ => {
                                strangers.push(row.unique_id);
                                continue;
                            }
                        };
                    let Some(outcome) = outcome(kind, &row.status) else { continue };
                    let completed = row.timing.iter().flatten().filter_map(|step| step.completed_at).max();
                    let at = row.snapshotted_at.or(completed).unwrap_or(self.at);
                    let evidence = Evidence {
                        run: self.run.clone(),
                        failures: row.failures.filter(|&rows| rows > 0),
                        ..Evidence::new(kind, check, outcome, at, &options.context)
                    };
                    for name in names {
                        let mention = claim.mention(name.clone(), blank.clone());
                        claim.attest(mention, evidence.clone());
                    }
                }
            }
        }
        let stranger = |id| Diagnostic::about_file(&self.file, format!("{id} is left out: it is not in the manifest"));
        loaded.diagnostics.extend(strangers.into_iter().map(stranger));
        loaded.claims.extend((!claim.mentions.is_empty()).then_some(claim));
    }
}

/// Nothing for a status that says nothing: a test that was skipped or only compiled, or a node that did no work.
fn outcome(kind: EvidenceKind, status: &str) -> Option<Outcome> {
    Some(match (status.to_lowercase().as_str(), kind == EvidenceKind::Test) {
        ("pass", _) | ("success" | "reused", false) => Outcome::Passed,
        ("warn" | "partial success", _) => Outcome::Warned,
        ("fail" | "error" | "runtime error", _) => Outcome::Failed,
        ("skipped", false) => Outcome::Skipped,
        _ => return None,
    })
}
