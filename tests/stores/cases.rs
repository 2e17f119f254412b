//! Faults of identity and time that users of other viewers have reported. Each is sent to a companion over SQLite, and
//! to one over Neo4j.

use serde_json::{Value, json};

use crate::{
    desk::{Companion, Desk, asset, dataset, edges, event, list, manifest},
    server::{SHARED, WRITTEN, desk, eventually},
};

struct Case<'a> {
    desk: Desk,
    stores: &'a [&'a str],
    companion: Companion,
}

fn on_both_stores(label: &str, check: impl Fn(&Case)) {
    for stores in [&WRITTEN[..2], &WRITTEN] {
        let desk = desk(&SHARED.neo4j.url(), &format!("label = '{label}'"));
        let companion = desk.serve(&[&["serve"], stores].concat());
        check(&Case { desk, stores, companion });
    }
}

impl Case<'_> {
    /// Once nothing in it is pending.
    fn get(&self, route: &str) -> Value {
        let is_whole = |reply: &Value| reply["gaps"].as_array().is_none_or(Vec::is_empty);
        eventually(route, || is_whole(&self.companion.get("graph").1));
        let (status, reply) = self.companion.get(route);
        assert!(status == 200 && is_whole(&reply), "{route}: {reply}");
        reply
    }

    fn edges(&self, query: &str) -> String {
        edges(&self.get(&format!("graph?{query}")))
    }

    fn import(&self, name: &str, content: &Value) {
        self.desk.write(name, content.to_string()).must(&[&["import", name], self.stores].concat());
    }
}

#[test]
fn a_job_with_independent_flows_ties_only_what_it_says() {
    on_both_stores("Flows", |case| {
        let fed = |output, input| json!({"namespace": "postgres://db", "name": dataset(output)["name"], "type": "DATASET", "inputs": [dataset(input)]});
        let mut stated = event(1, "COMPLETE", "bulk: A,B -> C,D");
        stated["job"]["facets"] = json!({"lineage": {"entries": [fed("C", "A"), fed("D", "B")]}});
        case.companion.emit([
            &stated,
            &event(2, "COMPLETE", "vague: P,Q -> R,S"),
            &event(3, "COMPLETE", "plain: P -> T"),
        ]);
        assert_eq!(case.edges("select=a%2B"), "a>c");
        let impact = case.get("graph?select=p%2B");
        assert_eq!(["s", "vague", "t"].map(|name| asset(&impact, name)["possible"] == true), [true, false, false]);
    });
}

#[test]
fn letter_case_joins_names_only_where_the_platform_ignores_it() {
    on_both_stores("Case", |case| {
        let (mut writer, mut reader) = (event(1, "COMPLETE", "w: ->"), event(2, "COMPLETE", "r: ->"));
        let columns = json!({"schema": {"fields": [{"name": "col"}, {"name": "COL"}]}});
        writer["outputs"] = json!([{"namespace": "snowflake://acct", "name": "DB.S.ORDERS", "facets": columns}, {"namespace": "s3://lake", "name": "/Data"}]);
        reader["inputs"] = json!([{"namespace": "snowflake://acct", "name": "db.s.orders"}, {"namespace": "s3://lake", "name": "/data"}]);
        case.companion.emit([&reader, &writer]);
        assert_eq!(list(&case.get("graph"), "assets").len(), 5);
        assert_eq!(case.edges("select=w%2B"), "orders>r w>data w>orders");
        let orders = case.get("asset?id=orders");
        assert_eq!((&orders["asset"]["name"], &orders["spellings"]), (&json!("DB.S.ORDERS"), &json!(["db.s.orders"])));
        assert_eq!(list(&orders, "columns").iter().map(|it| &it["name"]).collect::<Vec<_>>(), ["col", "COL"]);
        assert_eq!(case.get("asset?id=s3://lake/data")["near_misses"][0]["other"], "s3://lake/Data");
        assert!(case.desk.must(&[&["doctor"], case.stores].concat()).contains("differ only in letter case"));
    });
}

#[test]
fn an_alias_joins_two_graphs_whenever_it_arrives() {
    for place in 0..3 {
        on_both_stores(&format!("Alias{place}"), |case| {
            let mut alias = json!({"eventTime": "2026-03-01T00:03:00Z", "dataset": dataset("P")});
            alias["dataset"]["facets"] = json!({"symlinks": {"identifiers": [dataset("Q")]}});
            let mut events = vec![event(1, "COMPLETE", "j1: P -> X"), event(2, "COMPLETE", "j2: Q -> Y")];
            events.insert(place, alias);
            for sent in &events {
                case.companion.emit([sent]);
                case.get("graph");
            }
            for name in ["p", "q"] {
                assert_eq!(case.edges(&format!("focus=postgres://db:5432/shop.public.{name}")), "j1>x j2>y p>j1 p>j2");
            }
        });
    }
}

#[test]
fn an_upstream_without_details_is_kept_and_labelled() {
    on_both_stores("Unknown", |case| {
        case.import(
            "manifest.json",
            &manifest(1, &[("a", &[]), ("b", &[]), ("d", &[]), ("e", &[]), ("t", &["a", "b", "c", "d", "e"])]),
        );
        assert_eq!(case.edges("focus=t"), "a>t b>t c>t d>t e>t");
        let sheet = case.desk.must(&[&["query", "+t", "--format", "csv"], case.stores].concat());
        let flagged: Vec<_> = sheet.lines().filter(|row| row.contains(",unresolved,")).collect();
        assert!(
            sheet.lines().count() == 7 && flagged.len() == 1 && flagged[0].starts_with("dbt/model.shop.c,"),
            "{sheet}"
        );
    });
}

#[test]
fn a_removed_dependency_goes_from_now_on_and_another_producers_stays() {
    on_both_stores("Removed", |case| {
        case.import("manifest.json", &manifest(1, &[("a", &[]), ("b", &[]), ("c", &["a", "b"])]));
        let mut other = json!({"eventTime": "2026-03-01T01:00:00Z", "dataset": dataset("c")});
        other["dataset"]["facets"] = json!({"lineage": {"inputs": [dataset("x")]}});
        case.companion.emit([&other]);
        case.import("manifest.json", &manifest(2, &[("a", &[]), ("b", &[]), ("c", &["a"])]));
        assert_eq!([case.edges("focus=c"), case.edges("focus=c&at=2026-03-01T12:00Z")], ["a>c x>c", "a>c b>c x>c"]);
    });
}

#[test]
fn an_output_of_an_earlier_run_keeps_its_producer() {
    on_both_stores("Earlier", |case| {
        case.companion
            .emit([&event(1, "COMPLETE", "etl: F -> users,address"), &event(2, "COMPLETE", "etl: F -> users")]);
        assert_eq!(case.edges("focus=F"), "etl>address etl>users f>etl");
        let witness = &case.get("edge?from=etl&to=address")["witnesses"][0];
        assert_eq!(
            (&witness["last_seen"], &witness["is_from_earlier_run"]),
            (&json!("2026-03-01T00:01:00Z"), &json!(true))
        );
        assert_eq!(case.edges("focus=F&hide=runs:earlier"), "etl>users f>etl");
        let picture =
            case.desk.must(&[&["query", "F+", "--hide", "runs:earlier", "--format", "svg"], case.stores].concat());
        assert!(picture.contains("latest run is shown") && !picture.contains("address"));
    });
}

#[test]
fn an_empty_final_event_wipes_nothing() {
    on_both_stores("Empty", |case| {
        let steps = [
            (1, "START", "s: A -> B", "a>s s>b"),
            (2, "RUNNING", "s: C -> B", "a>s c>s s>b"),
            (3, "FAIL", "s: ->", "a>s c>s s>b"),
        ];
        for (minute, state, flows, expected) in steps {
            let mut sent = event(minute, state, flows);
            sent["run"]["runId"] = json!("one");
            case.companion.emit([&sent]);
            assert_eq!(case.edges("focus=B"), expected);
        }
        assert_eq!(asset(&case.get("graph"), "s")["status"], "failing");
    });
}

#[test]
fn a_link_to_the_moment_of_failure_shows_that_moment_and_what_has_changed() {
    on_both_stores("Pinned", |case| {
        let mut check = event(2, "COMPLETE", "check: T ->");
        check["inputs"][0]["inputFacets"] =
            json!({"dataQualityAssertions": {"assertions": [{"assertion": "unique", "success": false}]}});
        case.companion.emit([&event(3, "COMPLETE", "j: B -> T"), &event(1, "COMPLETE", "j: A -> T"), &check]);
        let then = case.get("graph?focus=T&down=0&at=2026-03-01T00:02:00Z");
        assert_eq!((edges(&then).as_str(), &asset(&then, "t")["status"]), ("a>j j>t", &json!("failing")));
        assert_eq!(asset(&case.get("graph?focus=T&at=2026-03-01T00:01:59Z"), "t")["status"], "unknown");
        let since = case.get("diff?focus=T&since=2026-03-01T00:02:00Z");
        assert_eq!(
            (&since["assets"]["added"][0]["name"], &since["edges"]["added"][0]["to"]),
            (&json!("shop.public.B"), &json!("job:etl/j"))
        );
        assert_eq!(case.get("why?id=T&at=2026-03-01T00:02:00Z")["causes"][0]["detail"], "check “unique” failed");
    });
}
