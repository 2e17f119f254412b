//! Faults that users of other viewers have reported. How these graphs are drawn is tested in the `scene` crate.

use serde_json::json;

use crate::support::*;

#[test]
fn hops_are_by_the_shortest_path_and_a_bypass_edge_is_kept() {
    let desk = Desk::new();
    desk.write(
        "manifest.json",
        manifest(1, &[("a", &[]), ("b", &["a"]), ("c", &["b"]), ("d", &["a", "c"])]).to_string(),
    );
    let companion = desk.serve(&["serve", "."]);
    assert_eq!(asset(&companion.get("graph?focus=a").1, "d")["hops"], 1);
    assert_eq!(edges(&companion.get("graph?focus=b").1), "a>b a>d b>c c>d");
}

#[test]
fn a_job_that_rewrites_its_input_and_a_mutual_dependency_keep_both_edges() {
    let events = json!([
        event(1, "COMPLETE", "m: T,S -> T"),
        event(2, "COMPLETE", "f: T -> U"),
        event(3, "COMPLETE", "g: U -> T")
    ]);
    let answer = Desk::new().write("events.json", events.to_string()).query(&["+T+", "--from", "events.json"]);
    assert_eq!((list(&answer, "assets").len(), edges(&answer).as_str()), (6, "f>u g>t m>t s>m t>f t>m u>g"));
}

#[test]
fn three_claims_of_one_dependency_count_as_one_dataset_and_are_all_listed() {
    let desk = Desk::new();
    desk.write(
        "events.json",
        json!([event(1, "COMPLETE", "j1: A -> B"), event(2, "COMPLETE", "j2: A -> B")]).to_string(),
    );
    desk.write("manifest.json", manifest(1, &[("a", &[]), ("b", &["a", "a"])]).to_string());
    let companion = desk.serve(&["serve", "events.json", "manifest.json"]);

    assert_eq!(edges(&companion.get("graph?focus=b").1), "a>b a>j1 a>j2 j1>b j2>b");
    assert_eq!(list(&companion.get("graph?select=%2Bb,kind:table").1, "assets").len(), 2);
    let details = companion.get("asset?id=b").1;
    assert_eq!(details["counts"]["upstream"], json!({"table": 1, "job": 2}));
    let witnesses = list(&details["neighbours"], "upstream").iter().flat_map(|it| list(it, "witnesses"));
    assert_eq!(
        witnesses.map(|it| it["producer"].as_str().unwrap()).collect::<Vec<_>>(),
        ["job j1", "job j2", "dbt project shop"]
    );
}
