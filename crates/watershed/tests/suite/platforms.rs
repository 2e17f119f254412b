//! DataHub, Snowflake, Databricks and Watershed's own claims, and how their names meet.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn sample(name: &str) -> String {
    fs::read_to_string(example(&format!("platforms/{name}"))).unwrap()
}

#[test]
fn one_snowflake_table_named_by_five_tools_is_one_asset() {
    let desk = Desk::new();
    let companion = desk.serve(&["serve", &example("platforms"), &example("dbt/shop")]);
    let orders = companion.get("asset?id=analytics.marts.orders").1;
    assert_eq!(orders["asset"]["id"], "snowflake://acme-main/analytics.marts.orders");
    let consumers: Vec<_> =
        list(&orders["neighbours"], "downstream").iter().map(|it| it["asset"]["name"].as_str().unwrap()).collect();
    for name in ["Orders extract", "exports.send_orders", "ANALYTICS.SHARED.ORDERS_EU", "serve_orders.fill_cache"] {
        assert!(consumers.contains(&name), "{consumers:?}");
    }
    assert!(
        !list(&orders["neighbours"], "upstream").is_empty()
            && list(&orders["asset"], "tags").contains(&json!("certified"))
    );
    assert_eq!(orders["properties"]["retention_days"], "90");
    let dashboard = companion.get("asset?id=Trading").1["asset"].clone();
    assert_eq!((&dashboard["kind"], &dashboard["owners"]), (&json!("dashboard"), &json!(["commerce"])));
    assert_eq!(companion.get("near-misses").1, json!([]));
}

#[test]
fn exports_are_read_as_people_save_them() {
    let desk = Desk::new();
    for (name, expected) in [
        ("snowflake-dependencies.csv", "orders>orders_eu orders_eu>orders_eu_daily"),
        ("databricks-lineage.csv", "412>clicks clicks>clicks clicks>sessions sessions>sessions sessions>traffic"),
    ] {
        let (clean, (header, rows)) = (
            desk.graph_of(sample(name)),
            sample(name).split_once('\n').map(|it| (it.0.to_owned(), it.1.to_owned())).unwrap(),
        );
        assert_eq!(edges(&clean), expected);
        let saved = format!("\u{feff}Exported on Monday\n\n{}\n\n{rows}", header.to_lowercase())
            .replace(',', ";")
            .replace('\n', "\r\n");
        assert_eq!(desk.graph_of(saved), clean, "{name}");
    }
    let ambiguous = desk
        .write("it.csv", sample("databricks-lineage.csv").replace("2026-03-01T", "01/03/2026 "))
        .run(&["query", "--from", "it.csv"]);
    assert!(!ambiguous.is_ok && ambiguous.err.contains("it.csv:2:1: event_time"), "{}", ambiguous.err);
}

#[test]
fn a_datahub_aspect_replaces_its_own_earlier_one_and_a_removed_entity_goes() {
    let urn = |name: &str| format!("urn:li:dataset:(urn:li:dataPlatform:hive,{name},PROD)");
    let change = |day: i64, name: &str, aspect: &str, body: Value| json!({"entityUrn": urn(name), "aspectName": aspect, "aspect": {"value": body.to_string()}, "systemMetadata": {"lastObserved": day * 86_400_000}});
    let fed_by =
        |day, name, parent| change(day, name, "upstreamLineage", json!({"upstreams": [{"dataset": urn(parent)}]}));
    let changes = json!([
        fed_by(3, "t", "b"),
        fed_by(1, "t", "a"),
        fed_by(1, "u", "t"),
        change(3, "u", "status", json!({"removed": true}))
    ]);
    let desk = Desk::new();
    assert_eq!(edges(&desk.graph_of(changes.to_string())), "b>t");
    assert_eq!(edges(&desk.query(&["--from", "input", "--at", "1970-01-03"])), "a>t t>u");
}

#[test]
fn a_published_version_cannot_change_and_the_next_replaces_it() {
    let desk = Desk::new();
    let companion = desk.serve(&["serve", &example("platforms/claims.json"), "--db", "db"]);
    let changed =
        sample("claims.json").replace("[\"orders-cache\"]\n", "[\"orders-index\"]\n").replace("03-01", "03-02");
    let (status, problem) = companion.with(&[]).send("POST", "claims", &changed);
    assert!(
        status == 409 && problem["error"].as_str().unwrap().contains("version 3 of pipeline serve_orders"),
        "{problem}"
    );
    assert_eq!(companion.with(&[]).send("POST", "claims", &changed.replace("\"3\"", "\"4\"")).0, 200);

    let picked = |query: &str| edges(&companion.get(&format!("graph?select={query}")).1);
    assert_eq!(picked("connection:warehouse%2B1"), "fill_cache>orders-index");
    assert_eq!(picked("pipeline:serve_orders@3%2B1&at=2026-03-01T12:00Z"), "fill_cache>orders-cache wait>fill_cache");
    assert_eq!(picked("compute:shop-cluster%20policy:board-reported"), "storefront>conversion wait>fill_cache");
    assert_eq!(companion.get("edge?from=fill_cache&to=orders-index").1["witnesses"][0]["version"], "4");
}

#[test]
fn a_file_sent_to_a_companion_gives_what_an_import_does() {
    let desk = Desk::new();
    let companion = desk.serve(&["serve", "--db", "remote"]);
    let paths = [example("platforms"), example("dbt/shop"), example("openlineage/nightly"), example("graph.csv")];
    let options =
        ["--namespace", "snowflake://acme-main", "--context", "staging", "--map", "analytics.staging=analytics.stg"];
    let answers = [["--url", &companion.url], ["--db", "local"]].map(|place| {
        desk.must(&[&["import"], &paths.each_ref().map(String::as_str)[..], &options, &place].concat());
        desk.query(&[&["--context", "staging"], &place[..]].concat())
    });
    assert!(answers[0] == answers[1] && answers[0].to_string().contains("analytics.stg."));
    let refused = desk.run(&["query", "--url", "http://lineage.example.com"]);
    assert!(refused.err.contains("--allow-http"), "{}", refused.err);
    assert!(desk.run(&["query", "revnue", "--url", &companion.url]).err.contains("Did you mean"));
}
