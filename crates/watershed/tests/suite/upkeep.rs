//! Retractions, rules for names, retention and `doctor`.

use serde_json::{Value, json};

use crate::support::*;

const DB: [&str; 2] = ["--db", "db"];

fn import(desk: &Desk, events: &[Value], more: &[&str]) {
    desk.write("events.json", json!(events).to_string()).must(&[&["import", "events.json"], &DB[..], more].concat());
}

#[test]
fn a_retraction_leaves_the_graph_as_if_it_had_never_been_sent() {
    let (desk, clean) = (Desk::new(), Desk::new());
    let (kept, shared) = (event(1, "COMPLETE", "j: a -> b"), event(2, "COMPLETE", "k: b -> c"));
    import(&desk, std::slice::from_ref(&kept), &[]);
    import(&desk, &[shared.clone(), event(3, "FAIL", "j: x -> b")], &[]);
    import(&desk, &[shared.clone(), event(4, "COMPLETE", "scratch: c -> tmp")], &[]);
    import(&clean, &[kept, shared], &[]);
    let companion = desk.serve(&["serve", "--db", "db"]);
    assert_eq!(desk.must(&["retract", "--url", &companion.url]).lines().count(), 4);
    assert_eq!(desk.must(&["retract", "--import", "2", "--db", "db"]), "Retracted 1 claim.\n");
    desk.must(&["retract", "--job", "scratch", "--url", &companion.url]);
    for at in ["2026-03-01T00:03:30Z", "2030-01-01"] {
        assert_eq!(companion.get(&format!("graph?at={at}")).1, clean.query(&["--db", "db", "--at", at]));
    }
    assert!(desk.run(&["retract", "--import", "2", "--db", "db"]).err.contains("there is no import 2"));
    assert!(desk.run(&["retract", "--job", "b", "--db", "db"]).err.contains("has sent nothing itself"));
}

#[test]
fn a_wrong_alias_stays_undone_however_often_it_is_sent() {
    let desk = Desk::new();
    let aliasing = |minute| {
        let mut sent = event(minute, "COMPLETE", "j1: p -> x");
        sent["inputs"][0]["facets"] = json!({"symlinks": {"identifiers": [dataset("q")]}});
        sent
    };
    import(&desk, &[aliasing(1), event(2, "COMPLETE", "j2: q -> y")], &[]);
    assert_eq!(edges(&desk.query(&DB)), "j1>x j2>y p>j1 p>j2");
    desk.must(&["retract", "--alias", "postgres://db/shop.public.Q", "postgres://db:5432/shop.public.p", "--db", "db"]);
    import(&desk, &[aliasing(3)], &[]);
    assert_eq!(edges(&desk.query(&DB)), "j1>x j2>y p>j1 q>j2");
}

#[test]
fn rules_for_names_apply_to_what_is_held_and_what_comes_and_can_be_taken_back() {
    let desk = Desk::new();
    let mut elsewhere = event(3, "FAIL", "report: b -> day_20260301");
    elsewhere["inputs"][0]["namespace"] = json!("postgres://replica");
    import(&desk, &[event(1, "COMPLETE", "load: a -> b,tmp_1"), elsewhere], &[]);
    let (before, advice) = (desk.query(&DB), desk.must(&["doctor", "--db", "db"]));
    assert!(advice.contains("differ only in namespace"), "{advice}");

    let aliases = advice.split_once("[names.namespaces]").unwrap().1;
    desk.write(
        "it.toml",
        format!("[names]\nignore = ['tmp_']\nrename = [{{from = '_\\d{{8}}$', to = ''}}]\n[names.namespaces]{aliases}"),
    );
    assert!(desk.must(&["doctor", "--db", "db", "--config", "it.toml"]).contains("No two names"));
    assert_eq!(desk.query(&DB), desk.query(&["--from", "events.json", "--config", "it.toml"]));
    import(&desk, &[event(4, "COMPLETE", "report: tmp_2 -> day_20260302")], &[]);
    assert_eq!(edges(&desk.query(&DB)), "a>load b>report load>b report>day");
    assert_eq!(
        desk.write("it.toml", "[names]").query(&["--db", "db", "--config", "it.toml", "--at", "2026-03-01T00:03:00Z"]),
        before
    );
    assert!(
        desk.write("it.toml", "[names]\nignore = ['(']")
            .run(&["doctor", "--db", "db", "--config", "it.toml"])
            .err
            .contains("line 2")
    );
}

#[test]
fn retention_drops_old_results_and_keeps_all_lineage_and_each_status() {
    let desk = Desk::new();
    let runs = [event(1, "FAIL", "j: old -> t"), event(2, "COMPLETE", "j: a -> t"), event(3, "FAIL", "j: a -> t")];
    import(&desk, &runs, &[]);
    let before = desk.query(&DB);
    import(desk.write("it.toml", "[evidence]\nkeep_days = 30"), &runs[..1], &["--config", "it.toml"]);
    assert_eq!(desk.query(&DB), before);
    let then = desk.query(&["--db", "db", "--at", "2026-03-01T00:01:30Z"]);
    assert_eq!((edges(&then).as_str(), &then["gaps"][0]["reason"]), ("j>t old>j", &json!("expired")));
    let details = desk.serve(&["serve", "--db", "db"]).get("asset?id=j").1;
    assert_eq!(list(&details, "history").iter().filter(|it| it["what"] == "result").count(), 1);
}
