use std::sync::Arc;

use graph::memory::Memory;
use model::{Attributes, Basis, Claim, Context, Evidence, EvidenceKind, Outcome, Query, Scope, Status};

use crate::support::*;

fn aliasing(seconds: i64, one: &str, other: &str) -> Claim {
    let mut claim = declared(&format!("{one}={other}"), seconds, one);
    claim.mentions[0].aliases.push(name(other));
    claim
}

fn result(asset: &str, seconds: i64, check: &str, outcome: Outcome, context: &str) -> Claim {
    let mut claim =
        Claim { scope: Scope::new("results", &[]), basis: Basis::Noted, ..declared("results", seconds, asset) };
    claim.attest(0, Evidence::new(EvidenceKind::Test, check, outcome, at(seconds), &Context::new(context)));
    claim
}

fn status(memory: &Memory, context: &str, seconds: Option<i64>) -> Status {
    let mut query = Query::focus("t", 0, 0);
    query.moment = model::Moment { at: seconds.map(at), context: Context::new(context), ..Default::default() };
    ask(memory, &query).unwrap().assets[0].asset.status
}

#[test]
fn a_declaration_replaces_only_its_own_scope() {
    let memory = store([declared("dbt", 1, "a>c b>c"), declared("other", 2, "x>c"), declared("dbt", 3, "a>c")]);
    assert_eq!(edges(&everything(&memory, None)), "a>c x>c");
    assert_eq!(ids(&everything(&memory, None)), "a c x");
    assert_eq!(edges(&everything(&memory, Some(2))), "a>c b>c x>c");
    assert_eq!(ids(&everything(&memory, Some(0))), "");
}

#[test]
fn observations_accumulate_until_a_newer_version_completes() {
    let old = [event("1", 1, Some("v1"), true, "f>users f>address"), event("2", 2, Some("v1"), true, "f>users")];
    assert_eq!(edges(&everything(&store(old.clone()), None)), "f>address f>users");

    // The version is on the start alone, and the end is empty.
    let started = event("3", 3, Some("v2"), false, "f>users");
    let memory = store(old.into_iter().chain([started, event("3", 5, None, true, "")]));
    assert_eq!(edges(&everything(&memory, Some(4))), "f>address f>users");
    assert_eq!(edges(&everything(&memory, None)), "f>users");
}

#[test]
fn a_straggler_of_an_old_version_retires_nothing() {
    let runs = [("1", "v1", "a>t"), ("2", "v2", "b>t"), ("3", "v1", "a>t")];
    let memory = store((1..).zip(runs).map(|(at, (run, version, edges))| event(run, at, Some(version), true, edges)));
    assert_eq!(edges(&everything(&memory, None)), "a>t b>t");
}

#[test]
fn a_late_alias_merges_and_the_old_id_still_resolves() {
    let memory = store([declared("one", 1, "p>x"), declared("two", 2, "q>y"), aliasing(3, "q", "p")]);
    assert_eq!(edges(&everything(&memory, None)), "p>x p>y");
    assert_eq!(ask(&memory, &Query::focus("q", 0, 0)).unwrap().focus.unwrap().as_str(), "p");
}

#[test]
fn a_hostless_relation_joins_its_only_namesake() {
    let mut claims = vec![declared("dbt", 1, "snowflake|DB.S.T>x"), declared("a", 2, "w>snowflake://a|db.s.t")];
    let joined = everything(&store(claims.clone()), None);
    assert_eq!(edges(&joined), "snowflake://a/db.s.t>x w>snowflake://a/db.s.t");
    assert_eq!(&*joined.assets[0].asset.name, "DB.S.T", "the spelling first seen");

    claims.push(declared("b", 3, "snowflake://b|db.s.t"));
    assert_eq!(edges(&everything(&store(claims.clone()), None)), "snowflake/db.s.t>x w>snowflake://a/db.s.t");

    claims.push(aliasing(4, "snowflake://b|db.s.t", "snowflake://a|db.s.t"));
    assert_eq!(edges(&everything(&store(claims), None)), edges(&joined));
}

#[test]
fn status_is_per_context_and_per_moment() {
    let memory = store([
        declared("dbt", 1, "t"),
        result("t", 2, "unique", Outcome::Failed, ""),
        result("t", 3, "unique", Outcome::Passed, ""),
        result("t", 4, "unique", Outcome::Failed, "staging/eu"),
    ]);
    assert_eq!(status(&memory, "", Some(1)), Status::Unknown);
    assert_eq!(status(&memory, "", Some(2)), Status::Failing);
    assert_eq!(status(&memory, "", None), Status::Healthy);
    assert_eq!(status(&memory, "staging", None), Status::Failing);
    assert_eq!(status(&memory, "dev", None), Status::Unknown);
}

#[test]
fn a_deleted_test_stops_failing_its_asset() {
    let mut with_test = declared("dbt", 1, "t");
    with_test.mentions[0].attributes = Arc::new(Attributes { checks: vec!["unique".into()], ..Attributes::default() });
    let memory = store([with_test, result("t", 2, "unique", Outcome::Failed, ""), declared("dbt", 3, "t")]);
    assert_eq!(status(&memory, "", Some(2)), Status::Failing);
    assert_eq!(status(&memory, "", None), Status::Unknown);
}

#[test]
fn evidence_alone_brings_no_asset_in() {
    assert_eq!(ids(&everything(&store([result("t", 1, "unique", Outcome::Failed, "")]), None)), "");
}

fn random_claim(random: &mut fastrand::Rng) -> Claim {
    const NAMES: [&str; 9] = ["a", "b", "c", "d", "hive|T", "hive|t", "hive://x|t", "hive://y|T", "s3://bucket|t"];
    let pick = |random: &mut fastrand::Rng| NAMES[random.usize(..NAMES.len())];
    let seconds = random.i64(1..8);
    let edges: Vec<_> = (0..random.usize(..4)).map(|_| format!("{}>{}", pick(random), pick(random))).collect();
    let mut claim = match random.u8(..8) {
        0 => aliasing(seconds, pick(random), pick(random)),
        1 => result(pick(random), seconds, "check", [Outcome::Passed, Outcome::Failed][random.usize(..2)], ""),
        2..5 => declared(["one", "two"][random.usize(..2)], seconds, &edges.join(" ")),
        _ => {
            let version = [None, Some("v1"), Some("v2"), Some("v3")][random.usize(..4)];
            event(&random.u8(..4).to_string(), seconds, version, random.bool(), &edges.join(" "))
        }
    };
    for mention in &mut claim.mentions {
        let word = random.bool().then(|| random.alphabetic().to_string());
        let (tags, builds) = (word.clone().map(|tag| vec![tag]), random.bool());
        mention.attributes = Arc::new(Attributes { role: word, tags, builds, ..Attributes::default() });
    }
    claim
}

/// The twin is the fold of everything in one write, which takes none of the incremental paths.
#[test]
fn order_of_arrival_does_not_matter() {
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut claims: Vec<_> = (0..random.usize(1..12)).map(|_| random_claim(&mut random)).collect();
        let mut at_once = Memory::default();
        at_once.add(claims.clone(), &mut |_, _| ()).unwrap();
        claims.extend_from_within(..claims.len() / 2);
        random.shuffle(&mut claims);
        let one_by_one = store(claims);
        for seconds in [None, Some(2), Some(4), Some(6)] {
            let answer = everything(&one_by_one, seconds);
            assert_eq!(answer, everything(&at_once, seconds), "seed {seed} at {seconds:?}");
            let is_closed = answer.assets.iter().all(|node| node.hidden == Some(model::Sides::default()));
            assert!(is_closed && answer.gaps.is_empty(), "seed {seed}: an edge outlives one of its ends");
        }
    }
}
