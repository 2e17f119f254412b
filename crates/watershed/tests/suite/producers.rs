//! The real OpenLineage client, and dbt-ol over a real dbt-duckdb project.

use std::{path::PathBuf, process::Command, sync::LazyLock};

use crate::support::*;

static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| xtask::python::install().unwrap());

fn producer(program: &str, desk: &Desk, companion: &Companion) -> Command {
    let mut command = Command::new(PROGRAMS.join(program));
    command.current_dir(desk.path("")).env_clear().env("PATH", &*PROGRAMS).env("HOME", desk.path(""));
    command.env("OPENLINEAGE_URL", &companion.url).env("OPENLINEAGE_API_KEY", ADMIN);
    command
}

fn guarded() -> (Desk, Companion) {
    let mut desk = Desk::new();
    desk.environment = vec![("WATERSHED_WRITE_TOKEN", ADMIN), ("WATERSHED_TOKEN", ADMIN)];
    let companion = desk.serve(&["serve", "--db", "lineage.db"]);
    (desk, companion)
}

#[test]
fn the_python_client_feeds_a_companion() {
    let (desk, companion) = guarded();
    assert!(
        producer("python", &desk, &companion)
            .arg(xtask::root().join("tests/producers/emit.py"))
            .status()
            .unwrap()
            .success()
    );
    let [production, staging] =
        ["prod", "staging"].map(|it| companion.bearing(ADMIN).get(&format!("graph?context={it}")).1);
    assert_eq!(edges(&production), "a>load b>join join>c load>b");
    assert_eq!([&production, &staging].map(|it| asset(it, "join")["status"].clone()), ["healthy", "failing"]);
    assert_eq!(companion.bearing(ADMIN).get("asset?id=c").1["columns"][0]["name"], "id");
}

#[test]
fn dbt_ol_gives_the_graph_of_the_manifest_and_both_give_each_table_once() {
    let (desk, companion) = guarded();
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(xtask::root().join("tests/producers/shop/."))
            .arg(desk.path(""))
            .status()
            .unwrap()
            .success()
    );
    let output = producer("dbt-ol", &desk, &companion).args(["build", "--profiles-dir", "."]).output().unwrap();
    let log = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(log.contains("ERROR=1 ") && log.contains("SKIP=0 "), "one test is meant to fail: {log}");

    let tables = |source: &[&str]| desk.query(&[source, &["--hide", "kind:job"]].concat());
    let (observed, declared) = (tables(&["--url", &companion.url]), tables(&["--from", "target"]));
    let relations = |answer: &serde_json::Value, left_out: &[&str]| {
        let name = |id: &serde_json::Value| id.as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        let mut all: Vec<_> =
            list(answer, "edges").iter().map(|edge| [name(&edge["from"]), name(&edge["to"])]).collect();
        all.retain(|ends| !ends.iter().any(|end| left_out.contains(&&**end)));
        all.sort();
        all
    };
    // dbt-ol names no seed as an input.
    assert_eq!(relations(&observed, &[]), relations(&declared, &["shop.main.countries"]), "{log}");
    assert_eq!(relations(&observed, &[]).len(), 6);
    for answer in [&observed, &declared] {
        assert_eq!(
            list(answer, "assets")
                .iter()
                .filter(|it| it["status"] == "failing")
                .map(|it| &it["name"])
                .collect::<Vec<_>>(),
            ["shop.main.customers"]
        );
    }

    desk.must(&["import", "target", "--url", &companion.url]);
    let both = tables(&["--url", &companion.url]);
    assert_eq!(
        (list(&both, "assets").len(), relations(&both, &[])),
        (list(&declared, "assets").len(), relations(&declared, &[]))
    );
    assert!(desk.must(&["doctor", "--url", &companion.url]).contains("No two names"));
}

#[test]
fn the_schema_takes_the_example_and_refuses_what_the_reader_does() {
    let (desk, companion) = guarded();
    desk.write("schema.json", companion.bearing(ADMIN).get("claims/schema.json").1.to_string());
    let good = std::fs::read_to_string(example("platforms/claims.json")).unwrap();
    for (text, is_good) in [
        (good.clone(), true),
        (good.replace("\"inputs\"", "\"input\""), false),
        (good.replace("passed", "fine"), false),
    ] {
        let check = "import json, jsonschema; jsonschema.validate(json.load(open('claims.json')), json.load(open('schema.json')))";
        let validated =
            producer("python", desk.write("claims.json", &text), &companion).args(["-c", check]).output().unwrap();
        let status = companion.bearing(ADMIN).send("POST", "claims", &text).0;
        assert_eq!((validated.status.success(), status), (is_good, if is_good { 200 } else { 400 }), "{validated:?}");
    }
}
