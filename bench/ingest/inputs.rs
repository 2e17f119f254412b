//! Events and a manifest of the size and make-up of real ones.

use std::io::{self, Write};

use fastrand::Rng;
use model::Time;
use serde_json::{Value, json};

const WORDS: [&str; 12] = [
    "order", "customer", "amount", "status", "region", "product", "created", "channel", "margin", "device", "plan",
    "refund",
];
const PRODUCER: &str = "https://github.com/apache/airflow/tree/providers-openlineage/2.20.3";
/// A deployment gives every job a new commit after so many rounds of runs.
const ROUNDS_IN_A_VERSION: usize = 20;

/// Airflow tasks, each of which builds one Snowflake table from earlier ones.
pub struct Fleet {
    /// Each job's event, with `@` where its run differs.
    templates: Vec<String>,
}

pub fn table(at: usize) -> String {
    format!("ANALYTICS.{}.{}_{at}", WORDS[at / 200 % WORDS.len()], WORDS[at % WORDS.len()]).to_uppercase()
}

fn facet(name: &str, mut body: Value) -> Value {
    body["_producer"] = json!(PRODUCER);
    body["_schemaURL"] = json!(format!("https://openlineage.io/spec/facets/1-0-0/{name}Facet.json"));
    body
}

fn columns(table: usize) -> impl Iterator<Item = String> {
    (0..6 + table % 9).map(move |at| format!("{}_{}", WORDS[(table + at) % WORDS.len()], WORDS[at * 5 % 11]))
}

fn dataset(at: usize) -> Value {
    let fields: Vec<_> = columns(at)
        .map(|name| json!({"type": if name.len() % 2 == 0 { "VARCHAR" } else { "NUMBER(38,0)" }, "name": name}))
        .collect();
    json!({"namespace": "snowflake://acme-main", "name": table(at), "facets": {"schema": facet("Schema", json!({"fields": fields}))}})
}

impl Fleet {
    pub fn new(jobs: usize, random: &mut Rng) -> Self {
        let template = |job: usize| {
            let inputs: Vec<_> = (0..random.usize(1..4))
                .map(|_| job - random.usize(..job.min(300) + 1).min(job))
                .map(|at| if at == job { jobs + job } else { at })
                .collect();
            let (dag, mut output) = (format!("{}_{}", WORDS[job / 10 % WORDS.len()], job / 10), dataset(job));
            let sources = columns(job).take(5).map(|name| (name.clone(), json!({"inputFields": [{"namespace": "snowflake://acme-main", "name": table(inputs[0]), "field": name}]})));
            output["facets"]["columnLineage"] =
                facet("ColumnLineage", json!({"fields": Value::Object(sources.collect())}));
            output["outputFacets"] =
                json!({"outputStatistics": facet("OutputStatistics", json!({"rowCount": "@rows"}))});
            let query = format!(
                "insert into {} select {} from {} where loaded_at < '@time'",
                table(job),
                columns(job).collect::<Vec<_>>().join(", "),
                table(inputs[0])
            );
            let event = json!({
                "eventType": "@state", "eventTime": "@time", "producer": PRODUCER,
                "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
                "run": {"runId": "@run", "facets": {
                    "parent": facet("Parent", json!({"run": {"runId": "@run"}, "job": {"namespace": "airflow", "name": dag}})),
                    "nominalTime": facet("NominalTime", json!({"nominalStartTime": "@time"})),
                    "airflow": facet("Airflow", json!({"taskInstance": {"try_number": 1, "log_url": format!("https://airflow.example.com/dags/{dag}/runs/@run")}})),
                }},
                "job": {"namespace": "airflow", "name": format!("{dag}.build_{job}"), "facets": {
                    "jobType": facet("JobType", json!({"integration": "AIRFLOW", "jobType": "TASK", "processingType": "BATCH"})),
                    "ownership": facet("Ownership", json!({"owners": [{"name": WORDS[job / 200 % WORDS.len()]}]})),
                    "sourceCodeLocation": facet("SourceCodeLocation", json!({"type": "git", "url": "https://git.example.com/dags", "version": "@commit"})),
                    "sql": facet("SQL", json!({"query": query})),
                }},
                "inputs": inputs.into_iter().map(dataset).collect::<Vec<_>>(),
                "outputs": [output],
            });
            event.to_string()
        };
        Self { templates: (0..jobs).map(template).collect() }
    }

    /// Each job in turn starts and then ends, a round an hour. One run in fifty fails.
    pub fn event(&self, number: usize) -> String {
        let (run, is_end) = (number / 2, number % 2 == 1);
        let (round, job, mut random) =
            (run / self.templates.len(), run % self.templates.len(), Rng::with_seed(run as u64));
        let id = format!("{:08x}-{:04x}-4000-8000-{:012x}", random.u32(..), random.u16(..), random.u64(..1 << 48));
        let state = if !is_end {
            "START"
        } else if random.u8(..50) == 0 {
            "FAIL"
        } else {
            "COMPLETE"
        };
        let at = Time::from_seconds(1_772_000_000 + (round * 3_600 + job % 3_000 + usize::from(is_end) * 90) as i64)
            .to_string();
        let mut parts = self.templates[job].split('@');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |event, part| {
            let (name, rest) = part.split_at(part.find(|it: char| !it.is_ascii_lowercase()).unwrap_or(0));
            let value = match name {
                "state" => state.to_owned(),
                "time" => at.clone(),
                "run" => id.clone(),
                "commit" => format!("{:040x}", round / ROUNDS_IN_A_VERSION),
                _ => random.u32(..).to_string(),
            };
            event + &value + rest
        })
    }
}

/// Models with documented columns, code and two tests each, until it is so large. Gives the number of models.
pub fn manifest(bytes: usize, random: &mut Rng, mut out: impl Write) -> io::Result<usize> {
    let metadata = json!({"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "generated_at": "2026-03-01T00:00:00Z", "project_name": "big", "adapter_type": "snowflake"});
    write!(out, "{{\"metadata\": {metadata}, \"nodes\": {{")?;
    let (mut written, mut models) = (0, 0usize);
    let config = json!({
        "enabled": true, "alias": null, "schema": null, "database": null, "tags": [], "meta": {}, "group": null, "materialized": "table",
        "incremental_strategy": null, "persist_docs": {}, "post-hook": [], "pre-hook": [], "quoting": {}, "column_types": {}, "full_refresh": null,
        "unique_key": null, "on_schema_change": "ignore", "grants": {}, "packages": [], "docs": {"show": true, "node_color": null}, "contract": {"enforced": false},
    });
    while written < bytes {
        let (name, id) = (format!("model_{models}"), format!("model.big.model_{models}"));
        let parents: Vec<_> = (0..random.usize(1..5).min(models))
            .map(|_| format!("model.big.model_{}", random.usize(models.saturating_sub(500)..models)))
            .collect();
        let column = |name: String| {
            (
                name.clone(),
                json!({"name": name, "description": format!("The {} as the source system last reported it.", name.replace('_', " ")), "meta": {}, "data_type": null, "constraints": [], "tags": []}),
            )
        };
        let code = columns(models)
            .map(|name| format!("    coalesce(source.{name}, \"fallback\".{name}) as {name},\n"))
            .collect::<String>()
            .repeat(3);
        let node = |resource: &str, name: &str, code: &str, parents: &[String]| {
            json!({
                "resource_type": resource, "name": name, "alias": name, "database": "ANALYTICS", "schema": WORDS[models / 500 % WORDS.len()], "package_name": "big",
                "original_file_path": format!("models/{name}.sql"), "fqn": ["big", name], "checksum": {"name": "sha256", "checksum": format!("{models:064x}")},
                "config": config, "tags": [], "raw_code": code, "compiled_code": code, "depends_on": {"macros": [], "nodes": parents},
            })
        };
        let mut model = node("model", &name, &code, &parents);
        (model["columns"], model["description"]) =
            (Value::Object(columns(models).map(column).collect()), json!(format!("One row for each {name}.")));
        let tests = ["unique", "not_null"].map(|test| {
            (
                format!("test.big.{test}_{name}"),
                node("test", &format!("{test}_{name}"), &code[..200], std::slice::from_ref(&id)),
            )
        });
        for (id, node) in [(id.clone(), model)].into_iter().chain(tests) {
            let entry = format!("{}\"{id}\": {node}", if written == 0 { "" } else { ", " });
            written += entry.len();
            out.write_all(entry.as_bytes())?;
        }
        models += 1;
    }
    write!(out, "}}}}").and_then(|()| out.flush()).map(|()| models)
}
