//! Events over HTTP: what is answered, what survives, and what is refused.

use std::{collections::BTreeSet, fs, io::Write, sync::Mutex, thread};

use serde_json::{Value, json};

use crate::support::*;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_batch_commits_its_good_events_and_lists_the_others() {
    let desk = Desk::new();
    let companion = desk.serve(&["serve", "--db", "db"]);
    let batch = json!([event(1, "COMPLETE", "j: a -> b"), {"job": 7}, event(2, "COMPLETE", "k: b -> c")]);
    assert_eq!(companion.with(&[]).post("lineage", &batch).0, 400);
    assert_eq!(edges(&companion.get("graph").1), "");
    let (status, reply) = companion.with(&[("content-encoding", "gzip")]).send(
        "POST",
        "lineage/batch",
        &gzip(batch.to_string().as_bytes()),
    );
    assert_eq!(
        (status, &reply["status"], &reply["failed_events"][0]["index"]),
        (200, &json!("partial_success"), &json!(1))
    );
    assert_eq!(edges(&desk.query(&["--db", "db"])), "a>j b>k j>b k>c");
}

#[test]
fn writing_takes_a_write_token_and_keeps_to_its_namespaces() {
    const LIMITED: &str = "a-writer-with-limits-0123";
    let mut desk = Desk::new();
    desk.environment = vec![("WATERSHED_READ_TOKEN", ANALYST), ("LIMITED", LIMITED)];
    desk.write(
        "it.toml",
        "[access]\ntokens = [{name = 'etl', env = 'LIMITED', write = true, namespaces = ['etl', 'postgres://db']}]",
    );
    let companion = desk.serve(&["serve", "--db", "db", "--config", "it.toml"]);
    let (own, mut foreign) = (event(1, "COMPLETE", "j: a -> b"), event(2, "COMPLETE", "j: a -> b"));
    foreign["outputs"][0]["facets"] =
        json!({"symlinks": {"identifiers": [{"namespace": "postgres://vault", "name": "salaries"}]}});
    assert_eq!(companion.with(&[]).post("lineage", &own).0, 401);
    assert_eq!(companion.bearing(ANALYST).post("lineage", &own).0, 403);
    let writer = companion.bearing(LIMITED);
    let statuses = [
        ("lineage", &own),
        ("lineage", &foreign),
        ("claims", &own),
        ("imports", &own),
        ("retract", &json!({"job": "j"})),
    ];
    assert_eq!(statuses.map(|(route, body)| writer.post(route, body).0), [200, 403, 403, 403, 403]);
    assert_eq!(edges(&companion.bearing(ANALYST).get("graph").1), "a>j j>b");
}

#[test]
fn a_failure_in_staging_leaves_production_healthy() {
    let desk = Desk::new();
    let companion = desk.serve(&["serve", "--db", "db"]);
    let mut tagged = event(3, "FAIL", "j: a -> b");
    tagged["run"]["facets"] = json!({"tags": {"tags": [{"key": "watershed_context", "value": "dev/ann"}]}});
    companion.emit([&event(1, "COMPLETE", "j: a -> b"), &tagged]);
    assert_eq!(companion.with(&[]).post("lineage?context=staging", &event(2, "FAIL", "j: a -> b")).0, 200);
    assert_eq!(companion.with(&[]).post("lineage?contxt=staging", &event(4, "FAIL", "j: a -> b")).0, 400);
    let status = |context| asset(&companion.get(&format!("graph?context={context}")).1, "j")["status"].clone();
    assert_eq!(["prod", "staging", "dev", "test"].map(status), ["healthy", "failing", "failing", "unknown"]);
    assert_eq!(companion.get("pulse").1["contexts"], json!(["dev/ann", "prod", "staging"]));
}

#[test]
fn a_companion_without_a_database_keeps_events_when_its_files_reload() {
    let desk = Desk::new();
    let companion = desk.write("graph.csv", "source,target\nx,y").serve(&["serve", "graph.csv"]);
    companion.emit([&event(1, "COMPLETE", "j: a -> b")]);
    desk.write("graph.csv", "source,target\nx,zz");
    crate::http::eventually(&companion, "a>j j>b x>zz");
}

#[test]
fn a_locked_database_is_back_pressure() {
    let desk = Desk::new();
    let companion = desk.serve(&["serve", "--db", "db"]);
    let (other, sent) = (rusqlite::Connection::open(desk.path("db")).unwrap(), event(1, "COMPLETE", "j: a -> b"));
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!((companion.with(&[]).post("lineage", &sent).0, companion.get("graph").0), (503, 200));
    drop(other);
    companion.emit([&sent]);
    assert_eq!(list(&companion.get("asset?id=j").1, "history").iter().filter(|it| it["what"] == "result").count(), 1);
}

#[test]
fn every_acknowledged_event_outlives_a_kill() {
    let (desk, acknowledged) = (Desk::new(), Mutex::new(BTreeSet::new()));
    for round in 0..3 {
        let mut companion = desk.serve(&["serve", "--db", "db"]);
        let url = format!("{}/api/v1/lineage", companion.url);
        thread::scope(|scope| {
            for client in 0..8 {
                let (url, acknowledged, agent) = (&url, &acknowledged, ureq::agent());
                let is_taken = move |job: &String| {
                    agent.post(url).send(event(1, "COMPLETE", &format!("{job}: a -> b")).to_string()).is_ok()
                };
                let jobs = (0..).map(move |at| format!("j{round}_{client}_{at}"));
                scope.spawn(move || {
                    jobs.take_while(is_taken).for_each(|job| _ = acknowledged.lock().unwrap().insert(job))
                });
            }
            for _ in (0..30_000).take_while(|_| acknowledged.lock().unwrap().len() < 150 * (round + 1)) {
                thread::sleep(std::time::Duration::from_millis(1));
            }
            companion.child.kill().unwrap();
        });
    }
    let (acknowledged, answer) =
        (acknowledged.into_inner().unwrap(), desk.query(&["kind:job,status:healthy", "--db", "db"]));
    let held: BTreeSet<_> = list(&answer, "assets").iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect();
    assert!(acknowledged.len() >= 450 && acknowledged.is_subset(&held), "{:?}", acknowledged.difference(&held));
}

#[test]
fn bodies_past_a_limit_are_refused_in_bounded_memory_and_others_are_still_taken() {
    const MAX_KB: u64 = 400_000;
    let desk = Desk::new();
    let companion = desk.serve(&["serve", "--db", "db"]);
    let with_facet = |name: &str, facet: String| {
        let mut sent = event(1, "COMPLETE", "j: a -> b");
        sent["outputs"][0]["facets"] = json!({name: "FACET"});
        sent.to_string().replace("\"FACET\"", &facet)
    };
    // Members of a gzip file follow one another, so this is a gigabyte.
    let bomb = gzip(&vec![b' '; 32 << 20]).repeat(32);
    let bodies = [
        (gzip(with_facet("custom", "[".repeat(100_000) + &"]".repeat(100_000)).as_bytes()), 400, "nested"),
        (
            gzip(with_facet("schema", format!("{{\"fields\": [{}{{}}]}}", "{},".repeat(2_000_000))).as_bytes()),
            413,
            "objects",
        ),
        (bomb.clone(), 413, "limit of 16 MiB"),
        (b"not gzip".to_vec(), 400, "cannot be read"),
    ];
    let packed = companion.with(&[("content-encoding", "gzip"), ("expect", "100-continue")]);
    let send = |caller: &Caller, route, body: &[u8]| -> (u16, Value) { caller.send("POST", route, body) };
    for (body, expected, cause) in &bodies {
        let (status, problem) = send(&packed, "lineage", &body[..body.len().min(40_000)]);
        assert!(status == *expected && problem["error"].as_str().unwrap().contains(cause), "{status} {problem}");
    }
    let (status, problem) = send(&companion.with(&[("expect", "100-continue")]), "lineage", &vec![b' '; 40 << 20]);
    assert_eq!(status, 413, "{problem}");
    let form = [
        b"--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"bomb.gz\"\r\n\r\n",
        &bomb[..],
        b"\r\n--b--\r\n",
    ]
    .concat();
    let (status, problem) =
        send(&companion.with(&[("content-type", "multipart/form-data; boundary=b")]), "imports", &form);
    assert!(status == 400 && problem["error"].as_str().unwrap().contains("bomb.gz: it unpacks to more"), "{problem}");

    thread::scope(|scope| {
        let flood = [(); 40].map(|()| scope.spawn(|| send(&packed, "lineage", &bomb[..40_000]).0));
        companion.emit([&event(1, "COMPLETE", "j: a -> b")]);
        assert!(flood.into_iter().all(|it| matches!(it.join().unwrap(), 413 | 503)));
    });
    assert_eq!(edges(&companion.get("graph").1), "a>j j>b");
    let status = fs::read_to_string(format!("/proc/{}/status", companion.child.id())).unwrap();
    let peak: u64 = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(peak < MAX_KB, "{peak} kB");
}
