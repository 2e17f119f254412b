use serde_json::json;

use crate::support::*;

#[test]
fn the_table_shows_what_lies_past_the_answer() {
    let table = Desk::new().run(&["query", "staging.orders+1", "--from", &example("graph.csv")]).out;
    let expected = "\
NAME            KIND   PLATFORM  STATUS   HOPS  UPSTREAM          DOWNSTREAM
staging.orders  table  -         unknown  0     0 (+1 not shown)  1
marts.revenue   table  -         unknown  1     1 (+1 not shown)  0 (+1 not shown)

2 assets, 1 edge
";
    assert_eq!(table, expected);
}

#[test]
fn table_and_json_show_a_cap_and_csv_goes_to_the_end() {
    let desk = Desk::new();
    desk.write(
        "star.csv",
        (0..10_001).fold("source,target\n".to_owned(), |rows, leaf| rows + &format!("hub,{leaf}\n")),
    );
    let run = |extra: &[&str]| desk.run(&[&["query", "hub+", "--from", "star.csv"], extra].concat()).out;
    assert!(run(&[]).contains("Incomplete: Downstream was cut at 10000 assets"));
    assert!(run(&["--all"]).ends_with("10,002 assets, 10,001 edges\n"));
    assert_eq!(run(&["--format", "csv"]).lines().count(), 10_003);
    let gaps = json!([{"reason": "capped", "stage": "downstream", "limit": 10_000}]);
    assert_eq!(desk.query(&["hub+", "--from", "star.csv"])["gaps"], gaps);
}

#[test]
fn names_stay_text_in_a_terminal_and_in_a_spreadsheet() {
    let desk = Desk::new();
    let names = ["=1+2", "a\u{1b}[2J\tb, \"c\""];
    assert_eq!(
        list(&desk.graph_of(json!({"edges": [names]}).to_string()), "assets")
            .iter()
            .map(|it| &it["name"])
            .collect::<Vec<_>>(),
        names
    );
    assert!(desk.run(&["query", "--from", "input"]).out.contains("a\\u{1b}[2J\\tb"));
    let sheet = desk.run(&["query", "--from", "input", "--format", "csv"]).out;
    let rows: Vec<_> = csv::Reader::from_reader(sheet.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!([&rows[0][1], &rows[1][1], &rows[1][10]], ["'=1+2", names[1], "'=1+2"]);
}

#[test]
fn mistakes_say_what_to_do() {
    let graph = example("graph.csv");
    for (arguments, advice) in [
        (&["query"][..], "--from PATH, --db FILE or --url URL"),
        (&["query", "--db", "typo.db"], "typo.db: there is no such file"),
        (&["query", "--from", "typo.csv"], "typo.csv: No such file"),
        (&["query", "revenu", "--from", &graph], "Did you mean:\n  marts.revenue"),
        (&["query", "--at", "03/01/2026", "--from", &graph], "write it like 2026-03-01"),
        (&["serve"], "watershed demo"),
        (&["serve", "."], "the folder has no dbt artifacts"),
    ] {
        let output = Desk::new().run(arguments);
        assert!(!output.is_ok && output.out.is_empty() && output.err.contains(advice), "{arguments:?}: {}", output.err);
    }
}

#[test]
fn the_demo_has_the_size_asked_for_and_follows_its_seed() {
    let demo = |arguments: &[&str]| Desk::new().serve(&[&["demo"], arguments].concat()).get("graph").1;
    let answer = demo(&[]);
    assert_eq!(list(&answer, "assets").len(), 5_000);
    assert_eq!(answer, demo(&["--seed", "1"]));
    assert_ne!(answer, demo(&["--seed", "2"]));
    assert_eq!(list(&demo(&["--assets", "37"]), "assets").len(), 37);
}
