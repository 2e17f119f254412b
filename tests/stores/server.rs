//! The Neo4j that the tests share. They keep apart by label.

use std::{fs, path::PathBuf, sync::LazyLock};

use neo4rs::{Graph, Query, Row};
use xtask::neo4j::{Neo4j, PASSWORD};

use crate::desk::Desk;

pub struct Shared {
    pub neo4j: Neo4j,
    /// It takes TLS too, with a certificate for `localhost` that is its own authority.
    pub certificate: PathBuf,
}

pub static SHARED: LazyLock<Shared> = LazyLock::new(|| {
    let (mut neo4j, home) = unstarted("shared");
    let keys = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let certificate = home.join("public.crt");
    fs::write(&certificate, keys.cert.pem()).unwrap();
    fs::write(home.join("private.key"), keys.signing_key.serialize_pem()).unwrap();
    neo4j.settings.extend([
        "server.bolt.tls_level=OPTIONAL".to_owned(),
        "dbms.ssl.policy.bolt.enabled=true".to_owned(),
        format!("dbms.ssl.policy.bolt.base_directory={}", home.display()),
        "dbms.ssl.policy.bolt.client_auth=NONE".to_owned(),
        "db.transaction.monitor.check.interval=100ms".to_owned(),
        "dbms.security.auth_max_failed_attempts=0".to_owned(),
    ]);
    neo4j.start().unwrap();
    Shared { neo4j, certificate }
});

/// An empty one, and its folder.
pub fn unstarted(name: &str) -> (Neo4j, PathBuf) {
    let home = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("neo4j-{name}"));
    _ = fs::remove_dir_all(&home);
    fs::create_dir_all(&home).unwrap();
    let mut neo4j = Neo4j::new(&home, 0).unwrap();
    // The tests are over before the optimising compiler would pay.
    neo4j.java_options = vec!["-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];
    neo4j.settings.push("server.memory.pagecache.size=256m".to_owned());
    (neo4j, home)
}

pub fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// Plain Cypher on the shared server.
pub fn cypher(query: impl Into<Query>) -> Vec<Row> {
    runtime().block_on(async {
        let graph = Graph::new(SHARED.neo4j.url(), "neo4j", PASSWORD).unwrap();
        let (mut stream, mut rows) = (graph.execute(query).await.unwrap(), Vec::new());
        while let Some(row) = stream.next().await.unwrap() {
            rows.push(row);
        }
        rows
    })
}

/// Of a statement that returns `n`.
pub fn number(query: &str) -> i64 {
    cypher(query)[0].get("n").unwrap()
}

/// A desk that can sign in, whose `it.toml` has this URL and then `rest`.
pub fn desk(url: &str, rest: &str) -> Desk {
    let mut desk = Desk::new();
    desk.environment.push(("NEO4J_PASSWORD", PASSWORD));
    desk.write("it.toml", format!("[neo4j]\nurl = '{url}'\n{rest}"));
    desk
}

/// The options that name a desk's stores.
pub const WRITTEN: [&str; 4] = ["--db", "lineage.db", "--config", "it.toml"];
pub const MAPPED: [&str; 2] = ["--config", "it.toml"];

/// Imports edges such as `a>b b>c`, in place of those imported before.
pub fn import(desk: &Desk, edges: &str, stores: &[&str]) {
    desk.write("edges.csv", format!("source,target\n{}", edges.replace('>', ",").replace(' ', "\n")));
    let output = desk.run(&[&["import", "edges.csv"], stores].concat());
    assert!(output.is_ok, "{}", output.err);
}

/// Polls for up to a minute.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..3_000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("it never came about that {what}");
}
