//! What producers send that must never be kept, logged or repeated.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const SECRET: &str = "hunter2";

fn leaky_event() -> Value {
    let mut sent = event(1, "FAIL", "j: a -> b");
    sent["producer"] = json!("https://ann:hunter2@github.com/x");
    sent["run"]["facets"] = json!({
        "environmentVariables": {"environmentVariables": [{"name": "PASSWORD", "value": SECRET}]},
        "environment-properties": {"environment-properties": {"key": SECRET}},
        "errorMessage": {"message": "login failed with hunter2", "programmingLanguage": "python", "stackTrace": "connect('hunter2')"},
        "spark_properties": {"properties": {"spark.password": SECRET}},
        "airflow": {"taskInstance": {"try_number": 2, "log_url": "https://ann:hunter2@airflow/log?dag_id=d&token=hunter2"}, "task": {"env": SECRET}},
        "parent": {"run": {"runId": "1"}, "job": {"namespace": "https://ann:hunter2@ci", "name": "https://ci/job?key=hunter2"}},
        "tags": SECRET,
    });
    sent["job"]["facets"] = json!({
        "sql": {"query": "alter user x password 'hunter2'"},
        "sourceCode": {"sourceCode": SECRET},
        "documentation": {"description": "See https://wiki/page?access_token=hunter2."},
        "sourceCodeLocation": {"type": "git", "url": "https://oauth2:hunter2@git/repo", "repoUrl": "https://hunter2@git/repo"},
        "ownership": SECRET,
    });
    sent["inputs"] = json!([
        {"namespace": "jdbc:postgresql://ann:hunter2@db:5432?password=hunter2", "name": "a",
         "facets": {"dataSource": {"name": "postgres://ann:hunter2@db", "uri": "postgres://ann:hunter2@db"}}},
        {"namespace": "s3://bucket", "name": "key.csv?X-Amz-Signature=hunter2",
         "facets": {"symlinks": {"identifiers": [{"namespace": "sftp://ann:hunter2@host", "name": "key.csv"}]}},
         "inputFacets": {"dataQualityMetrics": {"columnMetrics": {"password": {"min": SECRET}}}}},
    ]);
    sent
}

#[test]
fn planted_secrets_reach_no_store_log_or_answer() {
    let desk = Desk::new();
    let log = fs::File::create(desk.path("log")).unwrap();
    let companion = desk.serve_logging(&["serve", "--db", "db"], log.into());
    let results = json!({
        "metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v6.json", "env": {"key": SECRET}},
        "args": {"vars": {"key": SECRET}},
        "results": [{"unique_id": "model.shop.m", "status": "error", "message": SECRET, "adapter_response": {"_message": SECRET}}],
    });
    let datahub = json!([{
        "entityUrn": "urn:li:dashboard:(looker,d)", "aspectName": "dashboardInfo",
        "aspect": {"json": {"title": "d", "customProperties": {"password": SECRET}, "dashboardUrl": "https://looker/d?signature=hunter2"}},
    }]);
    let claims = json!({
        "watershed": 1, "source": "s",
        "assets": [{"name": "c", "connections": ["w"], "url": "https://ann:hunter2@c", "properties": {"dsn": "mysql://ann:hunter2@db/x"}}],
        "connections": [{"name": "w", "url": "jdbc:sqlserver://db;password=hunter2"}],
        "results": [{"asset": "c", "kind": "run", "outcome": "failed", "link": "https://ci/run?token=hunter2"}],
    });
    desk.write("in/dbt/manifest.json", manifest(1, &[("m", &[])]).to_string())
        .write("in/dbt/run_results.json", results.to_string());
    desk.write("in/datahub.json", datahub.to_string()).write("in/events.json", leaky_event().to_string());

    let mut said = Vec::new();
    for (route, body, status) in [
        ("lineage", leaky_event(), 200),
        ("claims", claims, 200),
        ("lineage", json!({"job": SECRET}), 400),
        ("lineage", json!(SECRET), 400),
    ] {
        let reply = companion.with(&[]).post(route, &body);
        assert_eq!(reply.0, status, "{}", reply.1);
        said.push(reply.1.to_string());
    }
    for place in [["--url", &companion.url], ["--db", "other"]] {
        let output = desk.run(&[&["import", "in"], &place[..]].concat());
        assert!(output.is_ok, "{}", output.err);
        said.extend([output.out, output.err]);
    }
    let graph = companion.get("graph").1;
    assert_eq!(list(&graph, "assets").len(), 7);
    let ids = list(&graph, "assets")
        .iter()
        .map(|it| form_urlencoded::byte_serialize(it["id"].as_str().unwrap().as_bytes()).collect::<String>());
    let routes = ids.flat_map(|id| [format!("asset?id={id}"), format!("why?id={id}")]);
    for route in routes
        .chain(["graph", "moments", "diff?since=2020-01-01", "overview", "imports", "near-misses"].map(str::to_owned))
    {
        let (status, reply) = companion.get(&route);
        assert_eq!(status, 200, "{route}");
        said.push(reply.to_string());
    }
    assert!(said.iter().any(|it| it.contains("https://airflow/log?dag_id=d")), "the harmless part of a link stays");
    let files = fs::read_dir(desk.path("")).unwrap().map(|it| it.unwrap().path()).filter(|path| path.is_file());
    said.extend(files.map(|path| format!("{path:?} {}", String::from_utf8_lossy(&fs::read(&path).unwrap()))));
    for text in said {
        assert_eq!(
            text.find(SECRET).map(|at| &text[text.floor_char_boundary(at.saturating_sub(80))..at]),
            None,
            "in {text:.80}"
        );
    }
}
