//! `why` and `diff`.

use serde_json::{Value, json};

use crate::support::*;

fn why(events: &[Value], arguments: &[&str]) -> Vec<String> {
    let desk = Desk::new();
    let out = desk
        .write("it.json", json!(events).to_string())
        .must(&[&["why", "--from", "it.json", "--format", "json"], arguments].concat());
    let diagnosis: Value = serde_json::from_str(&out).unwrap();
    let cause = |it: &Value| {
        format!("{} {}", it["name"].as_str().unwrap().rsplit('.').next().unwrap(), it["reason"].as_str().unwrap())
    };
    list(&diagnosis, "causes").iter().map(cause).collect()
}

fn with_columns(mut sent: Value, names: &[&str]) -> Value {
    sent["outputs"][0]["facets"] =
        json!({"schema": {"fields": names.iter().map(|name| json!({"name": name})).collect::<Vec<_>>()}});
    sent
}

#[test]
fn the_earliest_failure_upstream_leads_and_nothing_beside_it_is_named() {
    let events = [
        event(1, "COMPLETE", "fine: z -> y"),
        event(2, "FAIL", "unrelated: a -> other"),
        event(3, "FAIL", "first: a -> b"),
        event(4, "FAIL", "second: b,y -> c"),
        event(5, "FAIL", "last: c -> d"),
    ];
    assert_eq!(why(&events, &["last"]), ["first failing", "second failing"]);
    assert_eq!(why(&events, &["d"]), ["first failing", "second failing", "last failing"]);
    assert_eq!(why(&events, &["y", "--at", "2026-03-01T00:02:00Z"]), [""; 0]);
    assert_eq!(why(&events, &["unrelated"]), ["unrelated failing"]);
}

#[test]
fn a_dropped_column_and_a_missed_run_are_causes() {
    let load = |minute, columns| with_columns(event(minute, "COMPLETE", "load: a -> b"), columns);
    let events = [
        load(1, &["id", "total"]),
        event(2, "COMPLETE", "use: b -> c"),
        load(3, &["id"]),
        event(4, "FAIL", "use: b -> c"),
    ];
    assert_eq!(why(&events, &["use"]), ["b changed"]);
    let mut events: Vec<_> = (1..6).map(|run| event(run * 5, "COMPLETE", "load: a -> b")).collect();
    events.push(event(50, "FAIL", "use: b -> c"));
    assert_eq!(why(&events, &["use"]), ["load late"]);
}

#[test]
fn the_demo_holds_an_incident_whose_cause_is_a_renamed_column() {
    let desk = Desk::new();
    let companion = desk.serve(&["demo", "--assets", "400"]);
    let listed = desk.must(&["why", "analytics.marts.orders", "--url", &companion.url]);
    let places = [
        "1. shop.public.order_lines",
        "column quantity removed",
        "2. ingest_shop.load_order_lines",
        "attempt 3",
        "3. raw.shop.order_lines",
    ]
    .map(|it| listed.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{listed}");
    let sheet = desk.must(&["why", "analytics.marts.orders", "--url", &companion.url, "--format", "csv"]);
    assert!(sheet.lines().nth(1).unwrap().contains(",changed,"), "{sheet}");
    let incident = companion.get("graph?focus=analytics.marts.orders&mode=incident").1.to_string();
    assert!(
        incident.contains("load_order_lines") && incident.contains("Daily trading") && !incident.contains("load_carts")
    );
}

#[test]
fn a_diff_lists_assets_edges_columns_and_statuses() {
    let desk = Desk::new();
    let load = |minute, outcome, columns| with_columns(event(minute, outcome, "load: raw -> a"), columns);
    desk.write(
        "events.json",
        json!([load(1, "COMPLETE", &["id", "old"]), load(9, "FAIL", &["id", "new"])]).to_string(),
    );
    desk.write("1/manifest.json", manifest(1, &[("a", &[]), ("b", &["a"])]).to_string());
    desk.write("2/manifest.json", manifest(2, &[("a", &[]), ("c", &["a"])]).to_string());
    let listed = desk
        .must(&["diff", "--from", ".", "--since", "2026-03-01T00:05:00Z"])
        .replace("postgres://db:5432/shop.public.", "")
        .replace("postgres/shop.public.", "");
    let expected = "+ asset   c\n+ edge    a -> c\n- asset   b\n- edge    a -> b\n~ columns a: column new added\n~ columns a: column old removed\n\
        ~ status  job:etl/load: healthy -> failing\n7 changes from 2026-03-01T00:05:00Z to now\n";
    assert_eq!(listed, expected);
    assert!(
        desk.run(&["diff", "--from", ".", "--since", "2026-03-02", "--at", "2026-03-01"]).err.contains("later than")
    );
}

/// At an hour of a day of March.
fn on(day: u32, hour: u32, state: &str, lineage: &str) -> Value {
    let mut sent = event(0, state, lineage);
    (sent["eventTime"], sent["run"]["runId"]) =
        (json!(format!("2026-03-{day:02}T{hour:02}:00:00Z")), json!(format!("{day} {hour}")));
    sent
}

fn check(day: u32, hour: u32, table: &str, success: bool) -> Value {
    let mut sent = on(day, hour, "COMPLETE", &format!("check: {table} ->"));
    sent["inputs"][0]["inputFacets"] =
        json!({"dataQualityAssertions": {"assertions": [{"assertion": "rows", "success": success}]}});
    sent
}

fn daily(state: &str, days: std::ops::Range<u32>) -> Vec<Value> {
    days.map(|day| on(day, 1, state, "load: a -> b")).collect()
}

#[test]
fn a_job_that_stopped_days_ago_is_the_cause_whether_or_not_anything_is_red() {
    assert_eq!(why(&daily("COMPLETE", 1..8), &["b"]), ["load late"]);
    assert_eq!(why(&daily("COMPLETE", 1..8), &["b", "--at", "2026-03-07T12:00Z"]), [""; 0]);
    let checks = vec![check(10, 4, "b", true), check(11, 4, "b", false)];
    assert_eq!(why(&[daily("COMPLETE", 1..8), checks.clone()].concat(), &["b"]), ["load late"]);
    assert_eq!(why(&[daily("FAIL", 5..12), checks].concat(), &["b"]), ["load failing"]);
}

#[test]
fn a_check_that_has_long_been_failing_does_not_hide_what_broke_today() {
    let mut events: Vec<_> = (1..9).map(|day| check(day, 4, "b", false)).collect();
    events.extend((1..9).map(|day| {
        with_columns(on(day, 1, "COMPLETE", "load: a -> up"), &["id", "total"][..if day < 8 { 2 } else { 1 }])
    }));
    events.push(on(1, 2, "COMPLETE", "build: up -> b"));
    assert_eq!(why(&events, &["b"]), ["up changed", "b failing"]);
}

#[test]
fn a_retried_run_a_hung_one_and_a_dropped_table_are_listed() {
    let around = |more: &[Value]| {
        why(
            &[&[on(1, 1, "COMPLETE", "load: a -> b"), check(1, 9, "b", true), check(2, 9, "b", false)], more].concat(),
            &["b"],
        )
    };
    assert_eq!(
        around(&[on(2, 1, "FAIL", "load: ->"), on(2, 8, "COMPLETE", "load: ->")]),
        ["load failing", "b failing"]
    );
    assert_eq!(around(&[on(2, 1, "START", "load: ->")]), ["load late", "b failing"]);
    let mut dropping = on(2, 1, "COMPLETE", "tidy: -> a");
    dropping["outputs"][0]["facets"] = json!({"lifecycleStateChange": {"lifecycleStateChange": "DROP"}});
    assert_eq!(around(&[dropping]), ["a changed"]);
}

#[test]
fn a_job_that_states_its_flows_has_its_inputs_upstream() {
    let mut stating = event(2, "FAIL", "use: b -> c");
    stating["outputs"][0]["facets"] = json!({"lineage": {"inputs": [dataset("b")]}});
    let events = [event(1, "FAIL", "load: a -> b"), stating];
    assert_eq!(
        [why(&events, &["use"]), why(&events, &["c"])],
        [&["load failing"][..], &["load failing", "use failing"]]
    );
}
