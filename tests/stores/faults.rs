//! Settings, and what is said when Neo4j cannot be used.

use std::{
    io::Write,
    net::{TcpListener, TcpStream},
    sync::atomic::Ordering::SeqCst,
};

use serde_json::json;
use xtask::neo4j::PASSWORD;

use crate::{desk::*, proxy::Proxy, server::*};

fn refusal(desk: &Desk) -> String {
    let output = desk.run(&[&["import", &example("graph.csv")], &WRITTEN[..]].concat());
    assert!(!output.is_ok);
    output.err
}

#[test]
fn each_fault_of_the_set_up_says_what_to_do() {
    let (url, port) = (SHARED.neo4j.url(), SHARED.neo4j.port);
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (url, rest, advice) in [
        (format!("bolt://{closed}"), "", format!("Neo4j at {closed}: it cannot be reached")),
        (url.clone(), "user = 'nobody'", "it refused the user \"nobody\" or the password".into()),
        (url.clone(), "database = 'absent'", "it has no such database".into()),
        (url.clone(), "pool_size = 0", "it.toml: line 3: invalid value".into()),
        (url.clone(), "password = 'hunter2'", "it.toml: line 3: unknown field `password`".into()),
        (url.clone(), "password_file = 'absent'", "absent: No such file".into()),
        (url.replace("//", "//neo4j:hunter2@"), "", "take the credentials out of its URL".into()),
        (url.replace("bolt", "http"), "", "write its URL like bolt://".into()),
        (format!("bolt+s://localhost:{port}"), "", "TLS failed".into()),
        (format!("bolt+s://127.0.0.1:{port}"), &format!("ca_file = {:?}", SHARED.certificate), "TLS failed".into()),
        (url.clone(), &format!("ca_file = {:?}", SHARED.certificate), "`ca_file` would go unused".into()),
    ] {
        let said = refusal(&desk(&url, rest));
        assert!(said.contains(&advice) && !said.contains("hunter2"), "{url} {rest}: {said}");
    }
    let mut wrong = desk(&url, "");
    wrong.environment.push(("NEO4J_PASSWORD", "hunter2"));
    assert!(refusal(&wrong).contains("or the password in NEO4J_PASSWORD"));
    wrong.environment.clear();
    assert!(refusal(&wrong).contains("it needs a password"));
    wrong.write("it.toml", "neo4j = 'bolt://neo4j:hunter2@localhost'");
    assert_eq!(refusal(&wrong), "error: it.toml: line 1: expected a [neo4j] table, with `url` in it\n");
    assert!(wrong.run(&["serve", "--neo4j", &url]).err.contains("give --db FILE"));
}

#[test]
fn tls_a_password_file_and_a_database_name_are_used() {
    let desk = Desk::new();
    let settings = format!(
        "db = 'lineage.db'\n[neo4j]\nurl = 'neo4j+s://localhost:{}'\nca_file = {:?}\npassword_file = 'secret'\n\
         database = 'neo4j'\nlabel = 'Encrypted'",
        SHARED.neo4j.port, SHARED.certificate
    );
    desk.write("etc/it.toml", settings).write("etc/secret", format!("\u{feff}{PASSWORD}\r\n"));
    import(&desk, "a>b", &["--config", "etc/it.toml"]);
    assert_eq!(edges(&desk.query(&["--config", "etc/it.toml"])), "a>b");
    assert!(desk.path("etc/lineage.db").exists());
}

#[test]
fn the_client_gives_up_on_a_silent_server() {
    let proxy = Proxy::before(SHARED.neo4j.port);
    let desk = desk(&proxy.url, "label = 'Silent'\nclient_timeout_ms = 3000");
    import(&desk, "a>b", &WRITTEN);
    let companion = desk.serve(&[&["serve"], &WRITTEN[..]].concat());
    proxy.stalls.store(true, SeqCst);
    let gap = &companion.get("graph?focus=b").1["gaps"][0];
    assert_eq!(
        (&gap["timeout_ms"], &gap["cause"]),
        (&json!(3000), &json!("no answer came within 3000 ms (client_timeout_ms)"))
    );
}

#[test]
fn the_server_stops_a_statement_that_runs_too_long() {
    // Each path that the procedure gives is as long as the chain so far, so this takes many seconds.
    cypher(
        "UNWIND range(0, 60000) AS key CREATE (n:Slow {key: key}) WITH collect(n) AS chain
        UNWIND range(1, 60000) AS at WITH chain[at - 1] AS from, chain[at] AS to CREATE (from)-[:SLOWLY]->(to)",
    );
    let mapping =
        "timeout_ms = 4000\n[mapping]\npoints_downstream = ['SLOWLY']\nnodes = [{label = 'Slow', id = 'key'}]";
    let output = desk(&SHARED.neo4j.url(), mapping).run(&[&["query", "\"0\"+", "--all"], &MAPPED[..]].concat());
    assert!(
        !output.is_ok && output.err.contains("it stopped the statement after 4000 ms (timeout_ms)"),
        "{}",
        output.err
    );
}

#[test]
fn an_abandoned_request_frees_its_connection() {
    let proxy = Proxy::before(SHARED.neo4j.port);
    let desk = desk(&proxy.url, "label = 'Abandoned'\npool_size = 1\ntimeout_ms = 600000");
    import(&desk, "a>b", &WRITTEN);
    let companion = desk.serve(&[&["serve"], &WRITTEN[..]].concat());
    proxy.stalls.store(true, SeqCst);
    let mut browser = TcpStream::connect(&companion.url["http://".len()..]).unwrap();
    browser.write_all(b"GET /api/v1/graph?focus=a&down=0 HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    eventually("the statement is sent", || proxy.stalled.load(SeqCst) == 1);
    proxy.stalls.store(false, SeqCst);
    drop(browser);
    eventually("its socket is closed", || proxy.stalled.load(SeqCst) == 0);
    assert_eq!(edges(&companion.get("graph?focus=b").1), "a>b");
}
