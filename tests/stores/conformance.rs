//! One set of questions, put to every store. Memory is the reference, and is itself checked against brute force.

use std::collections::BTreeSet;

use fastrand::Rng;
use graph::{Question, Reply};
use model::{
    Answer, Attributes, Basis, Caps, Claim, Clearance, Direction, EdgeKind, Expansion, Filter, Flow, Gap, Kind, Name,
    Query, Scope, Stage, Time,
};
use store::{Missing, Neo4j, Origin, Settings, Store};
use xtask::neo4j::PASSWORD;

use crate::server::{SHARED, cypher, runtime};

const QUESTIONS: usize = 60;

/// A graph of one shape for each remainder of the seed, and a few edges at random.
fn edges(seed: u64, size: u32, random: &mut Rng) -> Vec<(u32, u32)> {
    let mut edges: Vec<_> = match seed % 4 {
        0 => (0..size - 3)
            .step_by(3)
            .flat_map(|at| [(at, at + 1), (at, at + 2), (at + 1, at + 3), (at + 2, at + 3)])
            .collect(),
        1 => (0..size).map(|at| (at, at / 5 * 5 + (at + 1) % 5)).filter(|edge| edge.1 < size).collect(),
        2 => (2..size).map(|at| if random.bool() { (0, at) } else { (at, 1) }).collect(),
        _ => (0..size).step_by(4).map(|at| (at, at)).collect(),
    };
    edges.retain(|_| random.u8(..10) > 0);
    edges.extend((0..random.u32(..size)).map(|_| (random.u32(..size), random.u32(..size))));
    edges
}

fn name(asset: u32) -> String {
    format!("schema{}.n{asset:02}", asset % 3)
}

fn tags(asset: u32) -> Vec<String> {
    vec![format!("t{}", asset % 7)]
}

fn claim(second: i64, size: u32, edges: &[(u32, u32)]) -> Claim {
    let mut claim = Claim::new(Scope::new("declared", &[]), "test", Time::from_seconds(second), Basis::Declared);
    for asset in 0..size {
        let kind = Some(if asset % 4 == 0 { Kind::View } else { Kind::Table });
        claim.mention(
            Name::dataset("", &name(asset)),
            Attributes { kind, tags: Some(tags(asset)), ..Attributes::default() },
        );
    }
    edges.iter().for_each(|&(from, to)| claim.flow(from, to));
    claim
}

fn question(size: u32, random: &mut Rng) -> Query {
    let [one, other] = [(); 2].map(|()| name(random.u32(..size)));
    let (up, down) = (random.u32(..5), random.u32(..5));
    let mut query = match random.u8(..14) {
        0 => Query::select("*"),
        1 => Query::select(&format!("{up}+tag:t{}+{down}", random.u8(..7))),
        2 => Query::select("+tag:nobody+"),
        3 => Query::focus("schema9.unknown", up, down),
        4 => Query::select(&format!("+{one} {other}+")),
        5 => Query::select(&format!("{one}+,+{other}")),
        6 => Query::select(&format!("@{one}")),
        7 => Query::select(&format!("kind:view,parent:schema1+{down} N0*")),
        8 => Query::focus(&one[8..].to_uppercase(), u32::MAX, u32::MAX),
        _ => Query::focus(&one, up, down),
    };
    let expansion = |random: &mut Rng| Expansion {
        id: name(random.u32(..size + 1)),
        direction: Direction::BOTH[random.usize(..2)],
    };
    query.expansions = (0..random.u8(..4)).map(|_| expansion(random)).collect();
    let filters = [Filter::Hide("kind:view".into()), Filter::Hide("N1*".into()), Filter::Only("parent:schema1".into())];
    query.filters = filters.into_iter().filter(|_| random.u8(..8) == 0).collect();
    query.caps.estate = if random.u8(..10) == 0 { 7 } else { query.caps.estate };
    query
}

/// One side of a few seeds, under a cap that it may not fit.
fn narrow_question(size: u32, random: &mut Rng) -> Query {
    let seeds = if random.bool() { name(random.u32(..size.min(3))) } else { format!("tag:t{}", random.u8(..7)) };
    let selector = if random.bool() { format!("+{seeds}") } else { format!("{seeds}+") };
    Query { caps: Caps { side: random.usize(..12), ..Caps::default() }, ..Query::select(&selector) }
}

/// Gives whether the answer was cut.
async fn agree(reference: &Store, store: &Store, query: &Query, context: &str) -> bool {
    let (expected, got) = match (reference.answer(query).await, store.answer(query).await) {
        (Ok(expected), Ok(got)) => (expected, got),
        (expected, got) => {
            let [expected, got] = [expected, got].map(|it| it.err().map(|error| error.to_string()));
            assert_eq!(got, expected, "{context}: {query:?}");
            return false;
        }
    };
    let is_cut = |gap: &Gap| matches!(gap, Gap::Capped { stage: Stage::Upstream | Stage::Downstream, .. });
    if !expected.gaps.iter().any(is_cut) {
        assert_eq!(got, expected, "{context}: {query:?}");
        return false;
    }
    assert_eq!((&got.gaps, got.assets.len()), (&expected.gaps, expected.assets.len()), "{context}: {query:?}");
    let whole = reference.answer(&Query { caps: Caps::NONE, ..query.clone() }).await.unwrap();
    let level = |answer: &Answer, hops| -> BTreeSet<_> {
        answer.assets.iter().filter(|node| node.hops == Some(hops)).map(|node| node.asset.id.clone()).collect()
    };
    let cut_level = (0..).find(|&hops| level(&expected, hops) != level(&whole, hops)).unwrap();
    assert!((0..cut_level).all(|hops| level(&got, hops) == level(&whole, hops)), "{context}: {query:?}");
    assert!(level(&got, cut_level).is_subset(&level(&whole, cut_level)), "{context}: {query:?}");
    let has = |id: &model::AssetId| got.assets.iter().any(|node| node.asset.id == *id);
    assert!(
        got.edges.iter().eq(whole.edges.iter().filter(|edge| has(&edge.from) && has(&edge.to))),
        "{context}: {query:?}"
    );
    true
}

/// Gives the number of answers that were cut.
async fn examine(reference: &Store, store: &Store, size: u32, moments: &[Option<i64>], seed: u64) -> usize {
    let (mut random, context, mut cuts) = (Rng::with_seed(seed), format!("seed {seed}"), 0);
    for at in 0..QUESTIONS {
        let mut query = if at % 3 == 0 { narrow_question(size, &mut random) } else { question(size, &mut random) };
        query.moment.at = moments[random.usize(..moments.len())].map(Time::from_seconds);
        cuts += usize::from(agree(reference, store, &query, &context).await);
    }
    let (now, one) = (Query::select(""), name(random.u32(..size)));
    let searches = ["n0", "SCHEMA1 n1", &one, "nothing"].map(|text| Question::Search(text.to_owned()));
    for question in searches.into_iter().chain([Question::Overview, Question::Complete("+tag:t".into())]) {
        let (got, expected) =
            (store.ask(&question, &now).await.unwrap(), reference.ask(&question, &now).await.unwrap());
        assert_eq!(got, expected, "{context}: {question:?}");
    }
    let neighbours = async |store: &Store| {
        let Ok(Reply::Details(details)) = store.ask(&Question::Asset(one.clone()), &now).await else {
            panic!("{context}")
        };
        (
            details.counts,
            Direction::BOTH.map(|side| details.neighbours[side].iter().map(|it| it.asset.clone()).collect::<Vec<_>>()),
        )
    };
    assert_eq!(neighbours(store).await, neighbours(reference).await, "{context}");
    cuts
}

pub fn neo4j(label: &str) -> Neo4j {
    let label = Some(label.to_owned().try_into().unwrap());
    Neo4j::new(&Settings { url: Some(SHARED.neo4j.url()), label, ..Settings::default() }, PASSWORD).unwrap()
}

fn add(stores: &[&Store], claim: &Claim) {
    stores.iter().for_each(|store| _ = store.add(vec![claim.clone()], Origin::Stream, &mut |_, _| ()).unwrap());
}

/// Each graph is declared three times over, so that there are retired edges and past moments.
fn examine_with_history(open: impl Fn(&std::path::Path) -> Store) {
    let (folder, runtime, mut cuts) = (tempfile::tempdir().unwrap(), runtime(), 0);
    for seed in 0..24 {
        let (mut random, size) = (Rng::with_seed(seed), 6 + seed as u32 * 2);
        let (reference, store) = (Store::in_memory(), open(&folder.path().join(format!("{seed}.db"))));
        runtime.block_on(store.clear_neo4j()).unwrap();
        for second in 1..=3 {
            let mut claim = claim(second, size, &edges(seed + second as u64 / 2, size, &mut random));
            claim.flows.push(Flow { from: 1, to: random.u32(..size), kind: EdgeKind::Trigger, via: None });
            claim.flows.push(Flow { from: random.u32(..size), to: 2, kind: EdgeKind::Flow, via: Some(3) });
            if second == 3 && seed % 2 == 0 {
                claim.mentions[4].aliases.push(Name::dataset("", &name(5)));
            }
            add(&[&reference, &store], &claim);
            if second == 3 || random.bool() {
                runtime.block_on(store.relay(&mut |_| ())).unwrap();
            }
        }
        cuts += runtime.block_on(examine(&reference, &store, size, &[None, None, Some(1), Some(2)], seed));
    }
    assert!(cuts > 100, "only {cuts} answers were cut");
}

#[test]
fn the_embedded_store_conforms() {
    examine_with_history(|file| Store::open(file, Missing::Create).unwrap());
}

#[test]
fn a_written_graph_conforms() {
    examine_with_history(|file| Store::over_neo4j(file, Missing::Create, neo4j("Conforms")).unwrap());
}

#[test]
fn a_mapped_graph_conforms() {
    let mapping = "points_downstream = ['FEEDS']\npoints_upstream = ['NEEDS']\nnodes = [\n\
        {label = 'Even', id = 'key', kind = 'sort', tags = 'tags'}, {label = 'Odd', id = 'key', kind = 'sort', tags = 'tags'}]";
    let (store, mut cuts) = (Store::mapped(neo4j("Unused"), toml::from_str(mapping).unwrap()), 0);
    for seed in 0..24 {
        let (mut random, size) = (Rng::with_seed(seed), 6 + seed as u32 * 2);
        let (edges, reference) = (edges(seed, size, &mut random), Store::in_memory());
        add(&[&reference], &claim(1, size, &edges));
        // Each edge is written one way, the other, or both. The outsider is next to everything, and is not mapped.
        let ways: Vec<_> = edges.iter().map(|&(from, to)| vec![from, to, random.u32(..3)]).collect();
        cypher("MATCH (n:Even|Odd|Outsider) DETACH DELETE n");
        let create = "CREATE (outsider:Outsider) WITH outsider UNWIND range(0, size($names) - 1) AS at
            CREATE (n:$(['Even', 'Odd'][at % 2]) {key: $names[at], tags: $tags[at], sort: CASE at % 4 WHEN 0 THEN 'VIEW' ELSE 'table' END})
            CREATE (outsider)-[:FEEDS]->(n)-[:FEEDS]->(outsider)
            WITH collect(n) AS nodes UNWIND $ways AS way WITH nodes[way[0]] AS from, nodes[way[1]] AS to, way[2] AS way
            CALL (*) { WITH * WHERE way <> 0 CREATE (from)-[:FEEDS]->(to) }
            CALL (*) { WITH * WHERE way <> 1 CREATE (to)-[:NEEDS]->(from) }";
        let (names, tags): (Vec<_>, Vec<_>) = (0..size).map(|asset| (name(asset), tags(asset))).unzip();
        cypher(neo4rs::query(create).param("names", names).param("tags", tags).param("ways", ways));
        cuts += runtime().block_on(examine(&reference, &store, size, &[None], seed));
    }
    assert!(cuts > 100, "only {cuts} answers were cut");
}

#[test]
fn a_restricted_reader_gets_the_same_from_every_store() {
    let mapping = "points_downstream = ['FEEDS']\nnodes = [{label = 'Guarded', id = 'key', name = 'name'}]";
    let (folder, runtime, size) = (tempfile::tempdir().unwrap(), runtime(), 30);
    let named = |asset: u32| Name::dataset(if asset % 3 == 2 { "secret" } else { "open" }, &format!("s.n{asset:02}"));
    for seed in 0..8 {
        let (mut random, reference) = (Rng::with_seed(seed), Store::in_memory());
        let written =
            Store::over_neo4j(&folder.path().join(format!("{seed}.db")), Missing::Create, neo4j("Cleared")).unwrap();
        let (mapped, edges) =
            (Store::mapped(neo4j("Unused"), toml::from_str(mapping).unwrap()), edges(seed, size, &mut random));
        let mut claim = claim(1, 0, &edges);
        let table = Attributes { role: Some("guarded".into()), ..Attributes::default() };
        (0..size).for_each(|asset| _ = claim.mention(named(asset), table.clone()));
        add(&[&reference, &written], &claim);
        cypher("MATCH (n:Guarded) DETACH DELETE n");
        let create = "UNWIND $ids AS id CREATE (n:Guarded {key: id, name: split(id, '/')[1]}) WITH collect(n) AS nodes
            UNWIND $edges AS edge WITH nodes[edge[0]] AS from, nodes[edge[1]] AS to CREATE (from)-[:FEEDS]->(to)";
        let ids: Vec<_> = (0..size).map(|asset| named(asset).id.to_string()).collect();
        cypher(
            neo4rs::query(create)
                .param("ids", ids.clone())
                .param("edges", edges.iter().map(|it| vec![it.0, it.1]).collect::<Vec<_>>()),
        );
        runtime.block_on(async {
            written.clear_neo4j().await.unwrap();
            written.relay(&mut |_| ()).await.unwrap();
            for (id, store) in ids.iter().flat_map(|id| [(id, &written), (id, &mapped)]) {
                let mut query = Query::focus(id, random.u32(..4), random.u32(..4));
                query.moment.clearance = Clearance::of(["open"]);
                // Restricted assets would fill a cap that the open ones just fit.
                query.caps.side = reference.answer(&query).await.map_or(9, |answer| answer.assets.len());
                agree(&reference, store, &query, &format!("seed {seed}")).await;
                let question = [Question::Overview, Question::Search("n0".into()), Question::Asset(id.clone())]
                    [random.usize(..3)]
                .clone();
                let total = |reply| match reply {
                    Ok(Reply::Matches(matches)) => Some(matches.total),
                    Ok(Reply::Overview(overview)) => Some(overview.assets * 1_000 + overview.edges),
                    Ok(Reply::Details(details)) => {
                        Some((details.restricted.upstream * 1_000 + details.restricted.downstream) as usize)
                    }
                    _ => None,
                };
                let got = store.ask(&question, &query).await;
                assert!(!format!("{got:?}").contains("AssetId(\"secret"), "seed {seed}: {question:?}");
                assert_eq!(total(got), total(reference.ask(&question, &query).await), "seed {seed}: {question:?}");
            }
        });
    }
}

#[test]
fn any_id_and_any_number_of_parents_survive_neo4j() {
    let odd =
        ["a`b'c\"d\\u0060\0é😀", "$walks}) DETACH DELETE n //", &"long".repeat(5_000), &("long".repeat(5_000) + "er")];
    let mut claim = claim(1, 1_200, &(1..1_200).map(|parent| (parent, 0)).collect::<Vec<_>>());
    for name in odd {
        let asset = claim.mention(Name::dataset("", name), Attributes::default());
        claim.flow(asset - 1, asset);
    }
    let (folder, reference) = (tempfile::tempdir().unwrap(), Store::in_memory());
    let store = Store::over_neo4j(&folder.path().join("it.db"), Missing::Create, neo4j("Odd `one`")).unwrap();
    add(&[&reference, &store], &claim);
    runtime().block_on(async {
        store.relay(&mut |_| ()).await.unwrap();
        for query in
            [Query::select("*"), Query::focus(odd[2], 9, 9), Query::select("tag:t1+1"), Query::focus(&name(0), 1, 0)]
        {
            assert!(!agree(&reference, &store, &query, "odd names").await);
        }
    });
}
