//! Plain graphs as people save them, and files that are wrong.

use serde_json::json;

use crate::support::*;

#[test]
fn a_csv_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    let expected = desk.graph_of("source,target\na,b\nb,\"c, d\"\n");
    assert_eq!(edges(&expected), "a>b b>c, d");
    let utf16: Vec<u8> = "\u{feff}source\ttarget\na\tb\nb\tc, d".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(desk.graph_of(utf16), expected);
    for saved in [
        "\u{feff}Source;Target\r\na;b\r\n;\r\n\r\nb;c, d\r\n",
        "[Export] Lineage, March\n\nnote|TARGET|SOURCE\nx|b|a\ny|c, d|b",
        "sep=,\rsource, target\r a , b \rsource,target\rb, \"c, d\"\r",
    ] {
        assert_eq!(desk.graph_of(saved), expected, "{saved:?}");
    }
}

#[test]
fn a_json_graph_keeps_kinds_groups_and_an_edge_to_an_unlisted_node() {
    let graph = json!({"nodes": [{"id": "a", "kind": "Seed", "group": "g"}, {"id": 7, "kind": "dashboard"}], "edges": [["a", 7], ["x", "a"]]});
    let answer = Desk::new().graph_of(graph.to_string());
    assert_eq!(edges(&answer), "a>7 x>a");
    let fields = [("a", "role"), ("a", "parent"), ("7", "kind"), ("x", "role")];
    assert_eq!(fields.map(|(name, field)| &asset(&answer, name)[field]), ["seed", "g", "dashboard", "unresolved"]);
}

#[test]
fn a_bad_record_is_placed_and_the_rest_loads() {
    let good = event(1, "COMPLETE", "j: a -> b");
    for (content, warning) in [
        ("source,target\na,j\n\nlonely\nj,b\n".to_owned(), "input:4:1: the row has no target"),
        ("source,target\na,j\nx,y,z\nj,b\n".to_owned(), "input:3:1: the row has more cells"),
        (format!("{{\"job\": {{\n{good}\n"), "input:1:9: this is not valid JSON"),
        (
            format!("[{good},\n  {{\"job\": {{\"name\": \"k\"}}}}]"),
            "input:2:23: this is not an OpenLineage event: missing field `namespace`",
        ),
        ("{\"edges\": [[\"a\", \"j\"],\n[\"x\"], [\"j\", \"b\"]]}".to_owned(), "input:2:1: the edge is left out"),
    ] {
        let desk = Desk::new();
        assert_eq!(edges(&desk.graph_of(&content)), "a>j j>b", "{content}");
        let warnings = desk.run(&["query", "--from", "input"]).err;
        assert!(warnings.starts_with(&format!("warning: {warning}")) && warnings.lines().count() == 1, "{warnings}");
    }
}

#[test]
fn a_file_that_is_no_lineage_is_an_error_and_leaves_the_store_as_it_was() {
    let desk = Desk::new();
    desk.write("first.csv", "source,target\na,b\n").write("second.csv", "source,target\nc,d\n");
    assert!(desk.run(&["import", "first.csv", "--db", "db"]).is_ok);
    let manifest = manifest(1, &[("a", &[])]).to_string();
    let nested = "[".repeat(100_000);
    for (content, cause) in [
        (&b""[..], "bad: the file is empty"),
        (b"name,age\nAnn,3\n", "whose header has `source` and `target`"),
        (b"source,target\n", "the graph has no assets"),
        (b"source,target\n\"a,b\nc,d\n", "bad:2:1: a name runs on"),
        (b"source,target\ncaf\xe9,b\n", "bad:2:4: this is not UTF-8"),
        (b"{\"name\": \"package\"}", "bad:1:1: this is not lineage"),
        (b"[]", "no events"),
        (b"\x1f\x8bnot gzip", "gzip data is damaged"),
        (&manifest.as_bytes()[..100], "not valid JSON"),
        (nested.as_bytes(), "not valid JSON"),
    ] {
        desk.write("bad", content);
        for db in ["db", "new"] {
            let output = desk.run(&["import", "second.csv", "bad", "--db", db]);
            assert!(!output.is_ok && output.err.contains(cause), "{cause}: {}", output.err);
        }
    }
    assert!(!desk.path("new").exists());
    assert_eq!(edges(&desk.query(&["--db", "db"])), "a>b");
}

#[test]
fn a_plain_graph_replaces_only_the_last_from_its_own_place() {
    let desk = Desk::new();
    for (file, row) in [("one/edges.csv", "a,b"), ("two/edges.csv", "c,d"), ("one/../one/edges.csv", "a,e")] {
        assert!(desk.write(file, format!("source,target\n{row}")).run(&["import", file, "--db", "db"]).is_ok);
    }
    assert_eq!(edges(&desk.query(&["--db", "db"])), "a>e c>d");
}
