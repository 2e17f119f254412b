//! A Neo4j of its own, which is killed.

use std::thread;

use serde_json::{Value, json};

use crate::{desk::*, server::*};

const ASSETS: usize = 30_000;

fn pending(companion: &Companion) -> usize {
    // The relay goes in order of id, so these land one after another.
    let (_, answer) = companion.get("graph?select=n00000%20n10000%20n20000%20n29999");
    list(&answer, "assets").iter().filter(|asset| asset["hidden"].is_null()).count()
}

#[test]
fn a_kill_in_the_middle_of_an_import_loses_nothing_and_is_never_taken_for_no_lineage() {
    let (mut neo4j, _) = unstarted("killed");
    let desk = desk(&neo4j.url(), "");
    let mut random = fastrand::Rng::with_seed(1);
    let rows = (1..ASSETS).flat_map(|to| [(to - 1, to), (random.usize(..to), to)]);
    desk.write(
        "big.csv",
        rows.fold("source,target\n".to_owned(), |csv, (from, to)| csv + &format!("n{from:05},n{to:05}\n")),
    );
    let import = [&["import", "big.csv"], &WRITTEN[..]].concat();

    neo4j.has_apoc = false;
    neo4j.start().unwrap();
    let refusal = desk.run(&import).err;
    assert!(refusal.contains("nothing was imported") && refusal.contains("APOC is missing"), "{refusal}");
    neo4j.kill();

    // It starts while Neo4j is down.
    let companion = desk.serve(&[&["serve"], &WRITTEN[..]].concat());
    neo4j.has_apoc = true;
    neo4j.start().unwrap();
    let output = thread::scope(|scope| {
        let importing = scope.spawn(|| desk.run(&import));
        eventually("some of it has landed", || companion.get("asset?id=n00000").0 == 200 && pending(&companion) < 4);
        assert!(pending(&companion) > 0, "the import was over before it could be interrupted");
        neo4j.kill();

        let (status, answer) = companion.get("graph?focus=n00007");
        assert_eq!(
            (status, &answer["gaps"][0]["reason"], &answer["gaps"][0]["lacks"]),
            (200, &json!("unavailable"), &json!("lineage"))
        );
        assert_eq!(asset(&answer, "n00007")["hidden"], Value::Null);
        assert_eq!(companion.get("asset?id=n00007").1["gaps"][0]["reason"], "unavailable");
        assert!(!desk.run(&[&["query", "+n00007"], &WRITTEN[..]].concat()).is_ok);

        neo4j.start().unwrap();
        importing.join().unwrap()
    });
    assert!(output.is_ok && output.err.contains("Trying until it is back"), "{}", output.err);
    let clean = desk.query(&["--from", "big.csv"]);
    assert_eq!(list(&clean, "assets").len(), ASSETS);
    assert!(companion.get("graph").1 == clean, "the graph differs from that of a clean import");
}
