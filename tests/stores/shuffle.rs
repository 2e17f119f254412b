//! Claims of every sort, shuffled, repeated and written in lots of any size, against all of them folded at once.

use fastrand::Rng;
use formats::Options;
use graph::Question;
use model::{Claim, Context, Query, Time};
use serde_json::{Value, json};
use store::{Missing, Origin, Store};

use crate::{
    conformance::neo4j,
    desk::{dataset, event},
    server::runtime,
};

const NAMES: [&str; 6] = ["a", "A", "b", "c", "d", "e"];

fn random_event(random: &mut Rng) -> Value {
    let names = |random: &mut Rng| {
        (0..random.usize(..3)).map(|_| NAMES[random.usize(..NAMES.len())]).collect::<Vec<_>>().join(",")
    };
    let (state, job) =
        (["START", "RUNNING", "COMPLETE", "COMPLETE", "FAIL"][random.usize(..5)], ["j", "k"][random.usize(..2)]);
    let mut sent = event(random.u32(1..9), state, &format!("{job}: {} -> {}", names(random), names(random)));
    sent["run"]["runId"] = json!(random.u8(..5).to_string());
    let other = dataset(NAMES[random.usize(..NAMES.len())]);
    let facet = match random.u8(..12) {
        0 => json!({"symlinks": {"identifiers": [other]}}),
        1 => json!({"lineage": {"inputs": [other]}}),
        2..5 => json!({"dataQualityAssertions": {"assertions": [{"assertion": "unique", "success": random.bool()}]}}),
        _ => {
            json!({"schema": {"fields": [{"name": random.char('x'..='z').to_string()}]}, "tags": {"tags": [{"key": random.char('x'..='y').to_string()}]}})
        }
    };
    sent["outputs"].get_mut(0).into_iter().for_each(|output| output["facets"] = facet.clone());
    match random.u8(..8) {
        0 => sent["run"] = Value::Null,
        1..6 => sent["job"]["facets"] = json!({"sourceCodeLocation": {"version": random.u8(..7).to_string()}}),
        _ => {}
    }
    sent
}

fn random_claims(random: &mut Rng) -> Vec<Claim> {
    let claims = (0..random.usize(2..24)).flat_map(|_| {
        let options =
            Options { context: Context::new(["", "", "staging"][random.usize(..3)]), ..Options::new(Time::MIN) };
        formats::events(random_event(random).to_string().as_bytes(), &options, &Default::default())
            .unwrap()
            .read
            .remove(0)
            .unwrap()
    });
    claims.collect()
}

fn examine(seeds: std::ops::Range<u64>, open: impl Fn(&std::path::Path) -> Store) {
    let (folder, runtime) = (tempfile::tempdir().unwrap(), runtime());
    let minute = |minute: i64| "2026-03-01".parse::<Time>().unwrap().plus_seconds(minute * 60);
    for seed in seeds {
        let (mut random, reference, store) =
            (Rng::with_seed(seed), Store::in_memory(), open(&folder.path().join(format!("{seed}.db"))));
        let mut claims = random_claims(&mut random);
        reference.add(claims.clone(), Origin::Stream, &mut |_, _| ()).unwrap();
        claims.extend_from_within(..claims.len() / 2);
        random.shuffle(&mut claims);
        runtime.block_on(store.clear_neo4j()).unwrap();
        for lot in claims.chunks(random.usize(1..5)) {
            store.add(lot.to_vec(), Origin::Stream, &mut |_, _| ()).unwrap();
            if random.u8(..4) == 0 {
                runtime.block_on(store.relay(&mut |_| ())).unwrap();
            }
        }
        runtime.block_on(store.relay(&mut |_| ())).unwrap();
        let assets = ["j", "a", "b"].map(|name| Question::Asset(name.into()));
        for question in [Question::Graph, Question::Diff(minute(2)), Question::Why("c".into())].iter().chain(&assets) {
            for (at, context) in [(None, ""), (None, "staging"), (Some(2), ""), (Some(4), ""), (Some(7), "")] {
                let mut query = Query::select("*");
                (query.moment.at, query.moment.context) = (at.map(minute), Context::new(context));
                let [got, expected] = [&store, &reference]
                    .map(|it| runtime.block_on(it.ask(question, &query)).map_err(|error| error.to_string()));
                assert_eq!(json!(got), json!(expected), "seed {seed}: {question:?} at {at:?} in {context:?}");
            }
        }
    }
}

#[test]
fn order_does_not_matter_in_memory() {
    examine(0..600, |_| Store::in_memory());
}

#[test]
fn order_does_not_matter_in_sqlite() {
    examine(600..700, |file| Store::open(file, Missing::Create).unwrap());
}

#[test]
fn order_does_not_matter_in_neo4j() {
    examine(700..720, |file| Store::over_neo4j(file, Missing::Create, neo4j("Shuffled")).unwrap());
}
