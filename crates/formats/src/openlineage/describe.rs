//! The facets of one job or dataset, as attributes, aliases and evidence.

use model::{Attributes, Column, Evidence, EvidenceKind, Kind, Mention, Name, Outcome, Time, without_credentials};
use serde::Deserialize;

use super::facets::{
    Assertions, DatasetType, Documentation, Entity, Facets, Field, JobType, Named, OtherRun, Ownership, Raw,
    SourceCodeLocation, Symlinks, Tags,
};
use crate::{Options, said, source::Source, web_link};

/// What is the same for all of one event.
pub struct Describer<'a> {
    pub source: &'a Source<'a>,
    pub options: &'a Options,
    pub at: Time,
    pub run: Option<String>,
}

impl Describer<'_> {
    pub fn facet<'a, T: Deserialize<'a>>(&self, raw: Raw<'a>) -> Option<T> {
        self.source.optional(raw, "the facet is left out")
    }

    pub fn dataset(&self, dataset: &Entity, builds: bool) -> Mention {
        let facets = dataset.facets.unwrap_or_default();
        let mut attributes = Attributes { builds, ..self.common(&facets) };
        attributes.columns = self.facet(facets.schema).map(columns);
        let word = self.facet::<DatasetType>(facets.dataset_type).and_then(|facet| facet.dataset_type);
        // Here a model is a trained one, where dbt means a table.
        attributes.kind = word.and_then(|word| {
            if word.eq_ignore_ascii_case("model") { Some(Kind::MlModel) } else { Kind::from_word(&word) }
        });
        if let Some(connection) = self.facet::<Named>(facets.data_source).and_then(|facet| said(facet.name)) {
            attributes.properties.insert("connection".into(), without_credentials(&connection).into_owned());
        }
        let symlinks = self.facet::<Symlinks>(facets.symlinks).and_then(|facet| facet.identifiers).unwrap_or_default();
        let symlinks = symlinks.iter().filter(|link| !link.name.trim().is_empty());
        let assertions = dataset.input_facets.and_then(|facets| facets.data_quality_assertions);
        Mention {
            name: self.options.dataset(&dataset.namespace, &dataset.name),
            aliases: symlinks.map(|link| self.options.dataset(&link.namespace, &link.name)).collect(),
            attributes: attributes.into(),
            evidence: self.assertions(assertions.or(facets.data_quality_assertions)),
        }
    }

    /// Also gives the job's source commit.
    pub fn job(&self, job: &Entity, run: &Facets, producer: Option<&str>) -> (Mention, Option<String>) {
        let facets = job.facets.unwrap_or_default();
        let mut attributes = Attributes { builds: true, ..self.common(&facets) };
        let integration = self.facet::<JobType>(facets.job_type).and_then(|facet| said(facet.integration));
        let by_producer = || {
            ["airflow", "spark", "flink", "dbt", "dagster"]
                .into_iter()
                .find(|it| producer.is_some_and(|url| url.contains(it)))
        };
        attributes.platform = integration.map(|word| word.to_lowercase()).or_else(|| by_producer().map(str::to_owned));
        attributes.parent = self.facet::<OtherRun>(run.parent).and_then(|parent| said(Some(parent.job.name)));
        let location = self.facet::<SourceCodeLocation>(facets.source_code_location);
        let (url, commit) = location.map_or((None, None), |location| (web_link(location.url), said(location.version)));
        let engine = self.facet::<Named>(run.processing_engine).and_then(|facet| said(facet.name));
        let properties = [("url", url), ("compute", engine)];
        attributes.properties.extend(properties.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        let name = Name::job(&job.namespace, &job.name);
        (Mention { name, aliases: Vec::new(), attributes: attributes.into(), evidence: Vec::new() }, commit)
    }

    pub fn evidence(&self, kind: EvidenceKind, check: &str, outcome: Outcome) -> Evidence {
        Evidence { run: self.run.clone(), ..Evidence::new(kind, check, outcome, self.at, &self.options.context) }
    }

    fn common(&self, facets: &Facets) -> Attributes {
        let owners = |facet: Ownership| facet.owners.into_iter().flatten().filter_map(|it| said(it.name)).collect();
        let tags = |facet: Tags| {
            // A bare tag is sent as `true`, or as its own name again.
            let tags = facet.tags.into_iter().flatten().map(|tag| match said(tag.value) {
                Some(value) if value != "true" && value != tag.key => format!("{}={value}", tag.key),
                _ => tag.key,
            });
            tags.collect()
        };
        Attributes {
            description: self.facet::<Documentation>(facets.documentation).map(|it| it.description.unwrap_or_default()),
            owners: self.facet(facets.ownership).map(owners),
            tags: self.facet(facets.tags).map(tags),
            ..Attributes::default()
        }
    }

    fn assertions(&self, raw: Raw) -> Vec<Evidence> {
        let assertions = self.facet::<Assertions>(raw).and_then(|facet| facet.assertions).unwrap_or_default();
        let results = assertions.into_iter().map(|test| {
            let only_warns = test.severity.is_some_and(|severity| severity.eq_ignore_ascii_case("warn"));
            let outcome = match (test.success, only_warns) {
                (true, _) => Outcome::Passed,
                (false, true) => Outcome::Warned,
                (false, false) => Outcome::Failed,
            };
            let name = said(test.name).unwrap_or(test.assertion);
            let check = said(test.column).map_or_else(|| name.clone(), |column| format!("{name} ({column})"));
            self.evidence(EvidenceKind::Test, &check, outcome)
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
        pending.extend(children(format!("{name}."), field.fields));
        columns.push(Column { name, data_type: said(field.data_type), description: said(field.description) });
    }
    columns
}
