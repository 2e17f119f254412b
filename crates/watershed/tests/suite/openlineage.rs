use std::io::Write;

use serde_json::{Value, json};

use crate::support::*;

fn graph(events: &[Value]) -> Value {
    Desk::new().graph_of(json!(events).to_string())
}

fn of_run(run: &str, mut event: Value) -> Value {
    event["run"]["runId"] = json!(run);
    event
}

#[test]
fn every_packaging_gives_the_same_graph() {
    let events = [event(1, "COMPLETE", "j: a -> b"), event(2, "FAIL", "k: b -> c")];
    let lines = format!("{}\r\n\r\n{}\r\n", events[0], events[1]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(lines.as_bytes()).unwrap();
    let (desk, expected) = (Desk::new(), graph(&events));
    assert_eq!(edges(&expected), "a>j b>k j>b k>c");
    assert_eq!(desk.graph_of(&lines), expected);
    assert_eq!(desk.graph_of(gzip.finish().unwrap()), expected);
    assert_eq!(desk.graph_of(format!("\u{feff}{:#}\n{:#}", events[0], events[1])), expected);
    desk.write("events/1.json", events[0].to_string()).write("events/later/2.json", events[1].to_string());
    assert_eq!(desk.query(&["--from", "events"]), expected);
}

#[test]
fn a_run_accumulates_and_its_end_sticks() {
    let events = [event(1, "START", "j: a -> b"), event(2, "FAIL", "j: ->"), event(3, "RUNNING", "j: c -> b")];
    let answer = graph(&events.map(|event| of_run("one", event)));
    assert_eq!((edges(&answer).as_str(), &asset(&answer, "j")["status"]), ("a>j c>j j>b", &json!("failing")));
}

#[test]
fn a_new_commit_retires_what_only_the_old_one_did() {
    let at_commit = |commit: &str, mut event: Value| {
        event["job"]["facets"] = json!({"sourceCodeLocation": {"version": commit}});
        event
    };
    let events =
        [at_commit("1f2e", event(1, "COMPLETE", "j: a -> t")), at_commit("9c0d", event(2, "COMPLETE", "j: b -> t"))];
    assert_eq!(edges(&graph(&events)), "b>j j>t");
}

#[test]
fn a_job_event_replaces_the_last() {
    let mut events = [event(1, "", "j: a -> t"), event(2, "", "j: b -> t")];
    events.iter_mut().for_each(|event| _ = event["run"].take());
    assert_eq!(edges(&graph(&events)), "b>j j>t");
}

#[test]
fn the_lineage_facet_overrides_inputs_times_outputs_for_its_whole_run() {
    let entry = |input, output| {
        let mut entry = dataset(output);
        entry["inputs"] = json!([dataset(input)]);
        entry
    };
    let mut complete = event(2, "COMPLETE", "bulk: a,b -> c,d");
    complete["job"]["facets"] = json!({"lineage": {"entries": [entry("a", "c"), entry("b", "d")]}});
    let answer = graph(&[event(1, "START", "bulk: a,b -> c,d"), complete].map(|event| of_run("one", event)));
    assert_eq!(edges(&answer), "a>c b>d bulk>c bulk>d");
    assert_eq!(list(&answer, "edges").iter().filter(|edge| edge["via"] == "job:etl/bulk").count(), 2);
}

#[test]
fn facets_give_aliases_attributes_triggers_and_checks() {
    let mut first = event(1, "COMPLETE", "j: -> t");
    first["outputs"][0]["facets"] =
        json!({"tags": {"tags": [{"key": "pii", "value": "true"}]}, "dataSource": {"name": "main"}});
    let mut second = event(2, "COMPLETE", "k: x -> u");
    second["run"]["facets"] = json!({
        "parent": {"job": {"namespace": "etl", "name": "nightly"}},
        "jobDependencies": {"upstream": [{"job": {"namespace": "etl", "name": "j"}}]},
    });
    second["inputs"][0] = json!({
        "namespace": "s3://lake", "name": "/t/",
        "facets": {"symlinks": {"identifiers": [dataset("T")]}, "schema": "malformed"},
        "inputFacets": {"dataQualityAssertions": {"assertions": [{"assertion": "unique", "success": false, "severity": "warn"}]}},
    });
    let desk = Desk::new();
    let answer = desk.graph_of(json!([first, second]).to_string());
    assert_eq!(edges(&answer), "j>k j>t k>u t>k");
    assert_eq!((&asset(&answer, "k")["parent"], &answer["edges"][0]["kind"]), (&json!("nightly"), &json!("trigger")));
    let table = asset(&answer, "t");
    assert_eq!(
        [&table["id"], &table["tags"][0], &table["status"]],
        ["postgres://db:5432/shop.public.t", "pii", "warning"]
    );
    assert_eq!(edges(&desk.query(&["connection:main+", "--from", "input"])), "k>u t>k");
}

#[test]
fn secrets_reach_neither_the_store_nor_the_terminal() {
    let mut event = event(1, "FAIL", "j: a -> b");
    event["inputs"][0]["namespace"] = json!("postgres://ann:hunter2@db:5432");
    event["inputs"][0]["facets"] = json!({"dataSource": {"name": "postgres://ann:hunter2@db", "uri": "hunter2"}});
    event["job"]["facets"] =
        json!({"sql": {"query": "hunter2"}, "sourceCodeLocation": {"url": "https://hunter2@git.example.com/x"}});
    event["run"]["facets"] = json!({
        "environmentVariables": {"environmentVariables": [{"name": "KEY", "value": "hunter2"}]},
        "errorMessage": {"message": "hunter2", "stackTrace": "hunter2"},
    });
    let desk = Desk::new();
    let output = desk.write("event.json", event.to_string()).run(&["import", "event.json", "--db", "db"]);
    let stored = String::from_utf8_lossy(&std::fs::read(desk.path("db")).unwrap()).into_owned();
    assert!(stored.contains("git.example.com") && ![stored, output.out, output.err].concat().contains("hunter2"));
}

#[test]
fn a_long_file_of_lines_gives_what_its_array_does_and_names_the_line_of_a_fault() {
    let events: Vec<_> = (0..6_000)
        .map(|at| event(at % 60, "COMPLETE", &format!("j{}: t{} -> t{}", at % 700, at % 900, at % 500)))
        .collect();
    let line = |(at, it): (usize, &Value)| if at % 2 == 1 { format!("{it:#}\r\n") } else { format!("{it}\n") };
    let (desk, lines) = (Desk::new(), events.iter().enumerate().map(line).collect::<String>());
    assert_eq!(desk.graph_of(&lines), desk.graph_of(json!(events).to_string()));
    let output = desk.write("input", format!("{lines}{{\"job\": cut")).run(&["query", "--from", "input"]);
    assert!(output.is_ok && output.err.contains(&format!("input:{}:9: ", lines.lines().count() + 1)), "{}", output.err);
}
