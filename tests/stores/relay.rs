//! The graph that Watershed writes, through the command line and HTTP.

use serde_json::{Value, json};

use crate::{desk::*, proxy::Proxy, server::*};

#[test]
fn a_neighbourhood_is_one_statement_whatever_its_depth() {
    let proxy = Proxy::before(SHARED.neo4j.port);
    let desk = desk(&proxy.url, "label = 'Counted'");
    import(&desk, &(0..60).map(|at| format!("n{at}>n{}", at + 1)).collect::<Vec<_>>().join(" "), &WRITTEN);
    let companion = desk.serve(&[&["serve"], &WRITTEN[..]].concat());
    for (parameters, assets) in
        [("up=0&down=0", 1), ("up=1&down=1&expand=upstream:n29", 4), ("", 11), ("up=25&down=99", 56)]
    {
        proxy.take_statements();
        let (_, answer) = companion.get(&format!("graph?focus=n30&{parameters}"));
        let statements = proxy.take_statements();
        assert_eq!((list(&answer, "assets").len(), statements.len()), (assets, 1), "{parameters}: {statements:?}");
        assert!(statements[0].contains("apoc.path.expandConfig") && !statements[0].contains("n30"));
    }
}

#[test]
fn what_neo4j_has_yet_to_hear_is_pending_until_it_is_relayed() {
    let desk = desk(&SHARED.neo4j.url(), "label = 'Pends'");
    import(&desk, "a>b x>y", &WRITTEN);
    import(&desk, "a>b b>c x>y", &["--db", "lineage.db"]);
    let query = |selector| desk.query(&[&[selector], &WRITTEN[..]].concat());
    let stale = query("a+ c");
    assert_eq!(stale["gaps"], json!([{"reason": "pending", "assets": ["b", "c"]}]));
    assert_eq!([&asset(&stale, "b")["hidden"], &asset(&stale, "c")["hidden"]], [&Value::Null; 2]);
    assert_eq!(query("x+")["gaps"], json!([]));
    assert!(desk.run(&[&["query", "c", "--format", "csv"], &WRITTEN[..]].concat()).err.contains("not exported"));

    assert_eq!(desk.run(&[&["relay"], &WRITTEN[..]].concat()).out, "Sent 1 asset; Neo4j is up to date.\n");
    assert_eq!((edges(&query("a+")), &query("a+")["gaps"]), ("a>b b>c".to_owned(), &json!([])));
}

#[test]
fn a_companion_relays_other_writers_and_refills_an_emptied_neo4j() {
    let desk = desk(&SHARED.neo4j.url(), "label = 'Followed'");
    import(&desk, "a>b", &WRITTEN);
    let companion = desk.serve(&[&["serve"], &WRITTEN[..]].concat());
    let is_whole = |expected: &str| {
        let (_, answer) = companion.get("graph");
        assert!(edges(&answer) == expected || answer["gaps"][0]["reason"] == "pending", "{answer}");
        answer["gaps"] == json!([])
    };
    import(&desk, "a>c", &["--db", "lineage.db"]);
    eventually("the new edge is served", || is_whole("a>c"));
    cypher("MATCH (n:Followed|FollowedRelay) DETACH DELETE n");
    eventually("Neo4j is filled again", || is_whole("a>c"));
}

#[test]
fn a_read_during_writes_is_whole_or_says_that_it_is_not() {
    let desk = desk(&SHARED.neo4j.url(), "label = 'Busy'");
    // Every version has the same assets below the hub, and each has another second parent.
    let version = |number| (0..300).map(|at| format!("hub>n{at} other{number}>n{at}")).collect::<Vec<_>>().join(" ");
    import(&desk, &version(0), &WRITTEN);
    let companion = desk.serve(&[&["serve"], &WRITTEN[..]].concat());
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (1..12).for_each(|number| import(&desk, &version(number), &WRITTEN)));
        while !writer.is_finished() {
            let (_, answer) = companion.get("graph?focus=hub");
            let is_whole = list(&answer, "assets").iter().filter(|it| it["hidden"]["upstream"] == 1).count() == 300;
            assert!(is_whole || answer["gaps"][0]["reason"] == "pending", "{}", answer["gaps"]);
        }
    });
}

#[test]
fn relays_that_race_write_each_edge_once() {
    let desk = desk(&SHARED.neo4j.url(), "label = 'Raced'");
    let chain: Vec<_> = (0..12_000).map(|at| format!("n{at}>n{}", at + 1)).collect();
    import(&desk, &chain.join(" "), &["--db", "lineage.db"]);
    let outputs = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| desk.run(&[&["relay"], &WRITTEN[..]].concat()))).map(|it| it.join().unwrap())
    });
    outputs.iter().for_each(|output| assert!(output.is_ok, "{}", output.err));
    assert_eq!(number("MATCH (:Raced)-[edge]->() RETURN count(edge) AS n"), 12_000);
    assert_eq!(number("MATCH (n:Raced|RacedRelay) RETURN count(n) AS n"), 12_002);
}

#[test]
fn the_graph_of_another_history_is_refused_until_it_is_rebuilt() {
    let desk = desk(&SHARED.neo4j.url(), "label = 'Forked'");
    import(&desk, "a>b", &WRITTEN);
    cypher("MATCH (a:Forked {id: 'a'}) CREATE (:Bystander)-[:WATCHES]->(a)");
    std::fs::copy(desk.path("lineage.db"), desk.path("backup.db")).unwrap();
    import(&desk, "a>c", &WRITTEN);
    import(&desk, "a>d", &["--db", "backup.db"]);

    let backup = ["--db", "backup.db", "--config", "it.toml"];
    for command in [&["query"][..], &["import", "edges.csv"], &["relay"], &["serve", "--port", "0", "--no-open"]] {
        let output = desk.run(&[command, &backup].concat());
        assert!(!output.is_ok && output.err.contains("were not written from backup.db"), "{command:?}: {}", output.err);
    }
    assert_eq!(edges(&desk.query(&WRITTEN)), "a>c");
    assert!(desk.run(&[&["relay", "--rebuild"], &backup[..]].concat()).is_ok);
    assert_eq!(edges(&desk.query(&backup)), "a>d");
    assert_eq!(number("MATCH (n:Bystander) RETURN count(n) AS n"), 1);
}

#[test]
fn a_label_that_is_in_use_is_never_written_to_or_cleared() {
    cypher("CREATE (:Taken {id: 'a', name: 'Mine'})");
    let desk = desk(&SHARED.neo4j.url(), "label = 'Taken'");
    import(&desk, "a>b", &["--db", "lineage.db"]);
    for command in [&["import", "edges.csv"][..], &["relay"], &["relay", "--rebuild"]] {
        assert!(
            desk.run(&[command, &WRITTEN].concat()).err.contains("nodes that Watershed did not write"),
            "{command:?}"
        );
    }
    assert_eq!(number("MATCH (n:Taken|TakenRelay) RETURN sum(CASE n.name WHEN 'Mine' THEN 1 ELSE 9 END) AS n"), 1);
}

#[test]
fn what_someone_else_deleted_is_noticed_and_can_be_rebuilt() {
    let desk = desk(&SHARED.neo4j.url(), "label = 'Altered'");
    import(&desk, "a>b b>c", &WRITTEN);
    for deletion in ["MATCH (:Altered {id: 'a'})-[edge]->() DELETE edge", "MATCH (n:Altered) DETACH DELETE n"] {
        cypher(deletion);
        for command in [&["query", "+c"][..], &["relay"]] {
            let output = desk.run(&[command, &WRITTEN].concat());
            assert!(!output.is_ok && output.err.contains("--rebuild"), "{deletion} {command:?}: {}", output.out);
        }
        assert!(desk.run(&[&["relay", "--rebuild"], &WRITTEN[..]].concat()).is_ok);
        assert_eq!(edges(&desk.query(&[&["+c"], &WRITTEN[..]].concat())), "a>b b>c");
    }
}
