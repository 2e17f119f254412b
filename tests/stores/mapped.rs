//! Graphs that plain Cypher created.

use std::fs;

use serde_json::{Value, json};

use crate::{desk::*, proxy::Proxy, server::*};

fn mapped(mapping: &str) -> Desk {
    desk(&SHARED.neo4j.url(), &format!("[mapping]\n{mapping}"))
}

fn serve_example(name: &str, url: &str) -> Companion {
    cypher(fs::read_to_string(example(&format!("neo4j/{name}.cypher"))).unwrap());
    desk("", "").serve(&["serve", "--config", &example(&format!("neo4j/{name}.toml")), "--neo4j", url])
}

fn names(assets: &Value) -> Vec<&str> {
    assets.as_array().unwrap().iter().map(|asset| asset["name"].as_str().unwrap()).collect()
}

#[test]
fn tables_and_jobs_are_served_in_full_and_only_read() {
    let proxy = Proxy::before(SHARED.neo4j.port);
    let companion = serve_example("reads-and-writes", &proxy.url);
    let mut statements = proxy.take_statements();
    let (_, answer) = companion.get("graph?focus=revenue&up=3&down=1");
    let during = proxy.take_statements();
    assert_eq!(during.iter().filter(|it| it.contains("expandConfig")).count(), 1);
    assert_eq!((list(&answer, "assets").len(), list(&answer, "edges").len()), (7, 6));
    let expected = json!({
        "id": "job:load_payments", "name": "load_payments", "kind": "job", "role": null, "platform": null, "parent": "ingest",
        "owners": ["Data Platform"], "tags": [], "status": "failing", "hops": 3, "hidden": {"upstream": 1, "downstream": 0},
    });
    assert_eq!(asset(&answer, "job:load_payments"), &expected);

    assert_eq!(
        names(&companion.get("graph?select=status:failing%2B1").1["assets"]),
        ["load_payments", "raw.shop.payments"]
    );
    assert_eq!(
        names(&companion.get("graph?select=owner:fin*,kind:view").1["assets"]),
        ["analytics.reports.weekly_revenue"]
    );
    assert_eq!(names(&companion.get("search?q=Load%20PAY").1["assets"]), ["load_payments"]);
    let (_, overview) = companion.get("overview");
    assert_eq!([&overview["assets"], &overview["edges"], &overview["failing"]["total"]], [10, 9, 1]);
    assert_eq!(companion.get("overview?context=staging").1["failing"]["total"], 0);
    let (_, details) = companion.get("asset?id=revenue");
    assert_eq!(
        (&details["description"], &details["counts"]["upstream"]),
        (&json!("Paid orders by day."), &json!({"job": 1}))
    );

    let (status, problem) = companion.get("graph?focus=revenu");
    assert_eq!((status, names(&problem["candidates"])[0]), (404, "analytics.marts.revenue"));
    assert_eq!(companion.get("graph?focus=orders").0, 409);
    assert_eq!(companion.get("graph?focus=revenue&at=2026-01-01").0, 400);
    assert_eq!(companion.get("search?q=%60%7D)%20DETACH%20DELETE%20n%20//'").1["total"], 0);
    statements.extend([during, proxy.take_statements()].concat());
    let is_tainted =
        |it: &&String| ["CREATE", "MERGE", "SET ", "DELETE", "revenu"].iter().any(|word| it.contains(word));
    assert_eq!(statements.iter().find(is_tainted), None);
}

#[test]
fn depends_on_points_upstream_and_a_change_shows_at_once() {
    let companion = serve_example("depends-on", &SHARED.neo4j.url());
    let (_, answer) = companion.get("graph?focus=3");
    assert_eq!(edges(&answer), "1>3 2>3 3>4 3>5 4>5");
    assert_eq!(
        [&asset(&answer, "3")["status"], &asset(&answer, "3")["owners"]],
        [&json!("failing"), &json!(["Web", "Growth"])]
    );
    cypher(
        "MATCH (n:Component {key: 3}) SET n.light = 'purple' CREATE (:Component {key: 6, title: 'Cohorts'})-[:DEPENDS_ON]->(n)",
    );
    assert_eq!(edges(&companion.get("graph?focus=cohorts&up=1").1), "3>6");
    let (_, details) = companion.get("asset?id=Visits");
    assert_eq!([&details["asset"]["status"], &details["properties"]["status"]], ["unknown", "purple"]);
}

#[test]
fn a_search_counts_every_match_and_finds_the_best_among_many() {
    cypher("UNWIND range(1, 2000) AS at CREATE (:Many {key: 'x.sales_' + at})-[:MANY]->(:Many {key: 'y.other_' + at})");
    cypher("CREATE (:Many {key: 'a_very_long_schema.sales'})");
    let desk = mapped("points_downstream = ['MANY']\nnodes = [{label = 'Many', id = 'key'}]");
    let (_, matches) = desk.serve(&[&["serve"], &MAPPED[..]].concat()).get("search?q=Sales");
    assert_eq!((&matches["total"], names(&matches["assets"])[0]), (&json!(2001), "a_very_long_schema.sales"));
}

#[test]
fn names_from_the_configuration_are_only_names() {
    cypher("CREATE (:`My ``thing``) //` {`the ``id`: 'a'})-[:`goes: ``to`]->(:`My ``thing``) //` {`the ``id`: 'b'})");
    let desk = mapped("points_downstream = ['goes: `to']\nnodes = [{label = 'My `thing`) //', id = 'the `id'}]");
    assert_eq!(edges(&desk.query(&[&["a+"], &MAPPED[..]].concat())), "a>b");
}

#[test]
fn a_node_without_an_id_is_shown_and_two_with_one_id_are_refused() {
    cypher(
        "CREATE (:Untidy {key: 'a'})-[:THEN]->(:Untidy)-[:THEN]->(:Untidy {key: 'c'}),
        (:Untidy {key: 'twin'})-[:THEN]->(:Untidy {key: 'twin'})",
    );
    let desk = mapped("points_downstream = ['THEN']\nnodes = [{label = 'Untidy', id = 'key'}]");
    let answer = desk.query(&[&["+c"], &MAPPED[..]].concat());
    assert_eq!(names(&answer["assets"]), ["a", "c", answer["assets"][2]["id"].as_str().unwrap()]);
    let nameless = format!("{}+", answer["assets"][2]["id"].as_str().unwrap());
    assert_eq!(list(&desk.query(&[&[nameless.as_str()], &MAPPED[..]].concat()), "edges").len(), 1);
    assert!(desk.run(&[&["query", "twin"], &MAPPED[..]].concat()).err.contains("two nodes have the id \"twin\""));
}

#[test]
fn ids_keep_their_spaces_and_their_prefix_and_a_list_is_read_as_text() {
    cypher("CREATE (:Spaced {key: 'a', state: ['failed']})-[:ON]->(:Spaced {key: 'b '}), (:Spaced {key: 'b'})");
    let desk = mapped(
        "points_downstream = ['ON']\nnodes = [{label = 'Spaced', id = 'key', status = 'state', id_prefix = 'crm.'}]",
    );
    for (selector, expected) in [
        ("+\"crm.b \"", &["a", "b "][..]),
        ("+crm.b", &["b"]),
        ("crm.*", &["a", "b", "b "]),
        ("status:failing", &["a"]),
    ] {
        assert_eq!(names(&desk.query(&[&[selector], &MAPPED[..]].concat())["assets"]), expected, "{selector}");
    }
}

#[test]
fn a_mapping_that_matches_nothing_says_what_there_is() {
    cypher("CREATE (:Real {key: 'a'})-[:TRULY]->(:Real {key: 'b'})");
    for (types, nodes, is_ok, advice) in [
        (
            "'TRULY'",
            "label = 'real', id = 'key'",
            false,
            "the mapping matches nothing: no node has the label \"real\" (the labels are: ",
        ),
        ("'TRULY'", "label = 'Real', id = 'id'", false, "no \"Real\" node has the id property \"id\" (they have: key)"),
        ("'truly'", "label = 'Real', id = 'key'", false, "no relationship has the type \"truly\""),
        ("'TRULY', 'ALSO'", "label = 'Real', id = 'key'", true, "warning: no relationship has the type \"ALSO\""),
        (
            "'TRULY'",
            "label = 'Real', id = 'key', owner = 'team'",
            true,
            "warning: no \"Real\" node has the owner property",
        ),
        ("'TRULY'", "label = 'Real', id = 'key'", true, "CREATE INDEX FOR (n:`Real`) ON (n.`key`)"),
        ("'A|B'", "label = 'Real', id = 'key'", false, "it.toml: \"A|B\" cannot be walked"),
        ("'TRULY'", r"label = 'Real\u0060', id = 'key'", false, "it.toml: line 5: a name must not"),
        ("'TRULY'", "label = 'Real'", false, "it.toml: line 5: missing field `id`"),
    ] {
        let output = mapped(&format!("points_downstream = [{types}]\nnodes = [{{{nodes}}}]"))
            .run(&[&["query"], &MAPPED[..]].concat());
        assert!(output.is_ok == is_ok && output.err.contains(advice), "{types} {nodes}: {}", output.err);
    }
    let desk = mapped("points_downstream = ['TRULY']\nnodes = [{label = 'Real', id = 'key'}]");
    assert!(desk.run(&[&["import", &example("graph.csv")], &MAPPED[..]].concat()).err.contains("only read"));
}
