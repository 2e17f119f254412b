//! Files from the command line. Those that need a browser to read are in the browser suite.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

#[test]
fn an_svg_holds_every_asset_and_edge_within_its_bounds_under_its_time_and_completeness() {
    let (mut random, mut edges) = (fastrand::Rng::with_seed(1), BTreeSet::from_iter((1..300).map(|to| (to / 2, to))));
    while edges.len() < 600 {
        let from = random.u32(..299);
        edges.insert((from, random.u32(from + 1..300)));
    }
    let edges: BTreeSet<_> =
        edges.into_iter().map(|(from, to)| (format!("n{from} <&\"'>"), format!("n{to} <&\"'>"))).collect();
    let desk = Desk::new();
    let svg = desk
        .write("graph.json", json!({"edges": edges}).to_string())
        .run(&["query", "--from", "graph.json", "--format", "svg"])
        .out;

    let document = roxmltree::Document::parse(&svg).unwrap();
    let drawn = document
        .descendants()
        .filter_map(|it| Some((it.attribute("data-from")?.to_owned(), it.attribute("data-to")?.to_owned())));
    assert_eq!(drawn.collect::<BTreeSet<_>>(), edges);
    let number = |node: roxmltree::Node, name: &str| node.attribute(name).unwrap().parse::<f64>().unwrap();
    let picture = document.descendants().find(|it| it.attribute("id") == Some("picture")).unwrap();
    let shift: Vec<f64> =
        picture.attribute("transform").unwrap().split(['(', ' ', ')']).filter_map(|it| it.parse().ok()).collect();
    let cards: Vec<_> = picture.children().filter(|it| it.has_attribute("data-id")).collect();
    assert_eq!(cards.len(), 300);
    for plate in cards.iter().map(|card| card.children().find(|it| it.has_tag_name("rect")).unwrap()) {
        for ((start, length), shift) in [("x", "width"), ("y", "height")].into_iter().zip(&shift) {
            let start = number(plate, start) + shift;
            assert!(start > 0.0 && start + number(plate, length) < number(document.root_element(), length));
        }
    }
    assert!(
        document
            .descendants()
            .any(|it| it.text().is_some_and(|text| text.starts_with("As of 20") && text.ends_with("Complete")))
    );
}

#[test]
fn hiding_an_ephemeral_model_keeps_the_chain_and_every_format_says_so() {
    let mut manifest = manifest(1, &[("stg", &[]), ("mid", &["stg"]), ("mart", &["mid"])]);
    manifest["nodes"]["model.shop.mid"]["config"] = json!({"materialized": "ephemeral"});
    manifest["nodes"]["model.shop.mid"]["relation_name"] = json!(null);
    let (desk, arguments) = (Desk::new(), ["stg+", "--from", ".", "--hide", "config.materialized:ephemeral"]);
    desk.write("manifest.json", manifest.to_string());
    assert_eq!(edges(&desk.query(&arguments[..3])), "mid>mart stg>mid");

    let answer = desk.query(&arguments);
    assert_eq!(
        (edges(&answer).as_str(), &answer["edges"][0]["through"], &answer["filtered"]),
        ("stg>mart", &json!(1), &json!(1))
    );
    for (format, says) in [
        ("table", "Filters hide 1 asset"),
        ("csv", "Filters hide 1 asset"),
        ("svg", ">1 hidden<"),
        ("mermaid", "|1 hidden|"),
    ] {
        let file = desk.run(&[&["query", "--format", format], &arguments[..]].concat()).out;
        assert!(file.contains(says) && file.contains("mart") && !file.contains(".mid"), "{file}");
    }
}

#[test]
fn a_control_character_leaves_an_svg_well_formed() {
    let desk = Desk::new();
    desk.write("graph.json", json!({"edges": [["a\u{1}b", "]]><!--"]]}).to_string());
    let svg = desk.run(&["query", "--from", "graph.json", "--format", "svg"]).out;
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert_eq!(
        document.descendants().filter_map(|it| it.attribute("data-id")).collect::<Vec<_>>(),
        ["]]><!--", "a\u{fffd}b"]
    );
}

#[test]
fn without_its_lineage_an_export_fails_unless_it_is_asked_for_as_partial() {
    let (desk, closed) = (Desk::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    desk.run(&["import", &example("graph.csv"), "--db", "db"]);
    let url = format!("bolt://{closed}");
    for format in ["csv", "svg", "mermaid"] {
        let arguments = ["query", "+revenue", "--db", "db", "--neo4j", &url, "--format", format, "--partial"];
        let (refused, partial) = (desk.run(&arguments[..8]), desk.run(&arguments));
        assert!(
            !refused.is_ok && refused.out.is_empty() && refused.err.contains("cannot be reached"),
            "{}",
            refused.err
        );
        assert!(
            partial.out.contains("PARTIAL EXPORT") && partial.out.contains("Lineage is unavailable"),
            "{}",
            partial.err
        );
    }
}
