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
