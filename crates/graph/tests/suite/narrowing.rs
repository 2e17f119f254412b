//! Restricted readers, filters and snapshots, each against a plainer way to the same answer.

use std::collections::{BTreeMap, BTreeSet};

use graph::{Question, Reply, Snapshot, memory::Memory};
use model::{Answer, Attributes, Clearance, Direction, EdgeKind, Expansion, Filter, Gap, Query, Sides, Stage};

use crate::support::*;

const SIZE: usize = 14;

/// Every third asset is secret, and every other one is named `odd`.
fn id(asset: usize) -> String {
    format!("{}/{}{asset:02}", if asset % 3 == 2 { "secret" } else { "open" }, ["even", "odd"][asset % 2])
}

fn random_edges(random: &mut fastrand::Rng) -> BTreeSet<(usize, usize)> {
    (0..random.usize(..30)).map(|_| (random.usize(..SIZE), random.usize(..SIZE))).collect()
}

fn estate(edges: &BTreeSet<(usize, usize)>, has: impl Fn(usize) -> bool) -> Memory {
    let word = |asset| id(asset).replace('/', "|");
    let chains = edges
        .iter()
        .filter(|edge| has(edge.0) && has(edge.1))
        .map(|edge| format!("{}>{} ", word(edge.0), word(edge.1)));
    let assets = (0..SIZE).filter(|&asset| has(asset)).map(|asset| word(asset) + " ");
    store([declared("g", 1, &assets.chain(chains).collect::<String>())])
}

fn random_query(random: &mut fastrand::Rng) -> Query {
    let mut query = match random.u8(..4) {
        0 => Query::select("*"),
        1 => Query::select("1+odd*,even00+"),
        _ => Query::focus("even00", random.u32(..4), random.u32(..4)),
    };
    let expansion = |_| Expansion { id: id(random.usize(..SIZE)), direction: Direction::BOTH[random.usize(..2)] };
    query.expansions = (0..3).map(expansion).collect();
    query
}

fn reply(memory: &Memory, question: &Question, query: &Query) -> Result<Reply, String> {
    let estate = memory.estate();
    pollster::block_on(graph::ask(question, query, &estate, &estate))
        .map_err(|error| format!("{:?}", error.candidates()))
}

#[test]
fn a_restricted_reader_sees_the_estate_without_its_secrets_and_is_told_where_they_adjoin() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (edges, query, is_open) = (random_edges(&mut random), random_query(&mut random), |asset| asset % 3 != 2);
        let (whole, censored, mut limited) = (estate(&edges, |_| true), estate(&edges, is_open), query.clone());
        limited.moment.clearance = Clearance::of(["open"]);

        let (mut expected, mut adjoining) = (ask(&censored, &query).unwrap(), BTreeSet::new());
        for &(from, to) in &edges {
            for (own, other, side) in [(to, from, Direction::Upstream), (from, to, Direction::Downstream)] {
                if let Some(at) = expected.position(&id(own)).filter(|_| !is_open(other)) {
                    expected.assets[at].restricted[side] += 1;
                    adjoining.insert(other);
                }
            }
        }
        expected.gaps.extend((!adjoining.is_empty()).then_some(Gap::Restricted { count: adjoining.len() }));
        assert_eq!(ask(&whole, &limited).unwrap(), expected, "seed {seed}");

        let texts = ["even02", "secret/even02", "evn02", "namespace:", "1+od"].map(String::from);
        let questions = [Question::Asset(texts[0].clone()), Question::Asset(texts[1].clone()), Question::Overview];
        for question in questions.into_iter().chain(texts.iter().cloned().map(Question::Complete).filter(|_| seed < 5))
        {
            let [got, expected] =
                [(&whole, &limited), (&censored, &query)].map(|(memory, query)| reply(memory, &question, query));
            assert!(got == expected || matches!(question, Question::Complete(_)), "seed {seed}: {question:?}");
            assert!(!format!("{got:?}").contains("AssetId(\"secret"), "seed {seed}: {question:?}");
        }
    }
}

#[test]
fn a_name_in_a_restricted_namespace_neither_shows_nor_finds_its_asset() {
    let mut claim = declared("g", 1, "open|table");
    claim.mentions[0].aliases.push(name("s3://vault|payroll"));
    let (memory, mut query) = (store([claim]), Query::select("*"));
    let questions = [
        Question::Asset("table".into()),
        Question::Search("payroll".into()),
        Question::Asset("s3://vault/payroll".into()),
    ];
    let tells = |query: &Query| {
        questions.each_ref().map(|it| {
            reply(&memory, it, query).is_ok_and(|reply| match reply {
                Reply::Matches(matches) => matches.total > 0,
                Reply::Details(details) => {
                    !details.aliases.is_empty() || matches!(it, Question::Asset(name) if name != "table")
                }
                _ => false,
            })
        })
    };
    assert_eq!(tells(&query), [true; 3]);
    query.moment.clearance = Clearance::of(["open"]);
    assert_eq!(tells(&query), [false; 3]);
    assert_eq!(
        ids(&ask(&memory, &Query { moment: query.moment, ..Query::select("name:pay* namespace:s3*") }).unwrap()),
        ""
    );
}

/// For each two assets that stay, the fewest hidden ones between them, by relaxing until nothing changes.
fn brute_ways(whole: &Answer, stays: impl Fn(&str) -> bool) -> BTreeMap<(String, String), u32> {
    let ends = || whole.edges.iter().map(|edge| (edge.from.to_string(), edge.to.to_string()));
    let mut ways: BTreeMap<_, _> = ends().filter(|(from, _)| stays(from)).map(|ends| (ends, 0)).collect();
    for _ in 0..SIZE {
        for ((from, middle), through) in ways.clone().into_iter().filter(|way| !stays(&way.0.1)) {
            ends()
                .filter(|edge| edge.0 == middle)
                .for_each(|(_, to)| _ = ways.entry((from.clone(), to)).or_insert(through + 1));
        }
    }
    ways.into_iter().filter(|way| stays(&way.0.1)).collect()
}

#[test]
fn filters_bridge_by_the_shortest_hidden_way_and_make_no_false_source() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (memory, mut query) = (estate(&random_edges(&mut random), |_| true), random_query(&mut random));
        query.expansions.clear();
        let whole = ask(&memory, &query).unwrap();
        query.filters =
            vec![if random.bool() { Filter::Hide("odd*".into()) } else { Filter::Only("name:even*".into()) }];
        let answer = ask(&memory, &query).unwrap();

        let ways = answer.edges.iter().map(|it| ((it.from.to_string(), it.to.to_string()), it.through));
        assert_eq!(ways.collect::<BTreeMap<_, _>>(), brute_ways(&whole, |id| id.contains("even")), "seed {seed}");
        assert!(answer.edges.iter().all(|edge| (edge.kind == EdgeKind::Bridge) == (edge.through > 0)));
        assert_eq!(answer.assets.len() + answer.filtered as usize, whole.assets.len());
        for (node, side) in answer.assets.iter().flat_map(|node| Direction::BOTH.map(|side| (node, side))) {
            let has_any = |answer: &Answer| {
                let at = answer.position(node.asset.id.as_str()).unwrap();
                let counted = answer.assets[at].hidden.unwrap()[side] + answer.assets[at].filtered[side];
                counted > 0 || answer.ends().iter().any(|ends| ends[side.opposite()] == at)
            };
            assert_eq!(has_any(&answer), has_any(&whole), "seed {seed}");
        }
    }
}

#[test]
fn an_expansion_goes_on_through_hidden_assets_and_the_focus_is_never_hidden() {
    let memory = store([declared("g", 1, "x0>x1>x2>b>c x0>x3")]);
    let mut query = Query { filters: vec![Filter::Hide("x*".into())], ..Query::focus("x0", 0, 1) };
    let closed = ask(&memory, &query).unwrap();
    let one = Sides { upstream: 0, downstream: 1 };
    assert_eq!((ids(&closed).as_str(), closed.assets[0].hidden, closed.assets[0].filtered), ("x0", Some(one), one));
    query.expansions = vec![Expansion { id: "x0".into(), direction: Direction::Downstream }];
    let open = ask(&memory, &query).unwrap();
    assert_eq!((edges(&open).as_str(), open.edges[0].through, open.filtered), ("x0>b", 2, 3));
    query.expansions.push(Expansion { id: "b".into(), direction: Direction::Downstream });
    assert_eq!(edges(&ask(&memory, &query).unwrap()), "b>c x0>b");
}

#[test]
fn filters_of_one_method_widen_and_those_of_two_narrow() {
    let mut claim = declared("g", 1, "");
    for (asset, owner, tag) in [("a", "Ann", "x"), ("b", "Bob, Jr.", "x"), ("c", "Ann", "y"), ("d", "Di", "x")] {
        claim.mention(
            name(asset),
            Attributes { owners: Some(vec![owner.into()]), tags: Some(vec![tag.into()]), ..Attributes::default() },
        );
    }
    let filters = ["owner:ann", "owner:\"Bob, Jr.\"", "tag:x"].map(|term| Filter::Only(term.into())).into();
    let memory = store([claim]);
    assert_eq!(ids(&ask(&memory, &Query { filters, ..Query::select("*") }).unwrap()), "a b");
    let misspelt = ask(&memory, &Query { filters: vec![Filter::Hide("onwer:ann".into())], ..Query::select("*") });
    assert!(misspelt.unwrap_err().to_string().contains("\"onwer\" is not a method"));
}

#[test]
fn a_snapshot_gives_its_own_answer_again_and_any_other_either_rightly_or_with_a_gap() {
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (memory, mut query) = (estate(&random_edges(&mut random), |_| true), random_query(&mut random));
        query.filters.extend((seed % 3 == 0).then(|| Filter::Hide("odd*".into())));
        let answer = ask(&memory, &query).unwrap();
        let snapshot = Snapshot::new(query.clone(), answer.clone());
        let again = |query: &Query| match pollster::block_on(snapshot.ask(&Question::Graph, query)) {
            Ok(Reply::Answer(answer)) => Some(answer),
            _ => None,
        };
        assert_eq!(again(&query).as_ref(), Some(&answer), "seed {seed}");

        let other = Query::focus(&id(random.usize(..SIZE)), random.u32(..3), random.u32(..3));
        let is_cut = |answer: &Answer| matches!(answer.gaps[..], [Gap::Capped { stage: Stage::Snapshot, .. }]);
        if let Some(got) = again(&other).filter(|got| !is_cut(got) && query.filters.is_empty()) {
            assert_eq!(got, ask(&memory, &other).unwrap(), "seed {seed}");
        }
    }
}
