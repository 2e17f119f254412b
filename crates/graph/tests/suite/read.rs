use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use graph::{Catalog, Links, Reach, ReadError, StoreError, Topology, memory::Memory};
use model::{Attributes, Caps, Direction, Expansion, Gap, Moment, Query, Sides, Stage, Time};

use crate::support::*;

fn selected(memory: &Memory, selector: &str) -> String {
    ids(&ask(memory, &Query::select(selector)).unwrap())
}

/// Hops by relaxing every edge until nothing changes.
fn brute_hops(edges: &[(usize, usize)], seed: usize, limit: u32) -> BTreeMap<usize, u32> {
    let mut hops = BTreeMap::from([(seed, 0)]);
    for _ in 0..limit {
        for (from, distance) in hops.clone() {
            for edge in edges.iter().filter(|edge| edge.0 == from) {
                hops.entry(edge.1).or_insert(distance + 1);
            }
        }
    }
    hops
}

#[test]
fn the_walk_agrees_with_brute_force() {
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = random.usize(1..20);
        let mut down: Vec<_> = (0..random.usize(..40)).map(|_| (random.usize(..size), random.usize(..size))).collect();
        let text: String = down.iter().map(|(from, to)| format!("n{from:02}>n{to:02} ")).collect();
        // Edges that a later declaration ended must not be walked.
        let ended = format!("n00>n{:02} n{:02}>n00", random.usize(..size), random.usize(..size));
        let memory = store([declared("g", 1, &ended), declared("g", 2, &format!("n00 {text}"))]);
        down.sort_unstable();
        down.dedup();
        let up: Vec<_> = down.iter().map(|&(from, to)| (to, from)).collect();

        let (hops_up, hops_down) = (random.u32(..5), random.u32(..5));
        let mut expected = brute_hops(&up, 0, hops_up);
        for (asset, hops) in brute_hops(&down, 0, hops_down) {
            expected.entry(asset).and_modify(|known| *known = hops.min(*known)).or_insert(hops);
        }
        let mut query = Query::focus("n00", hops_up, hops_down);
        query.moment.at = random.bool().then(|| at(2));
        let answer = ask(&memory, &query).unwrap();

        let hidden = |edges: &[(usize, usize)], asset| {
            edges.iter().filter(|edge| edge.0 == asset && !expected.contains_key(&edge.1)).count() as u32
        };
        let rows = expected.iter().map(|(&n, &hops)| {
            (format!("n{n:02}"), Some(hops), Some(Sides { upstream: hidden(&up, n), downstream: hidden(&down, n) }))
        });
        let got = answer.assets.iter().map(|it| (it.asset.id.to_string(), it.hops, it.hidden));
        assert_eq!(got.collect::<Vec<_>>(), rows.collect::<Vec<_>>(), "seed {seed}");
        let induced = down.iter().filter(|edge| expected.contains_key(&edge.0) && expected.contains_key(&edge.1));
        let induced: Vec<_> = induced.map(|(from, to)| format!("n{from:02}>n{to:02}")).collect();
        assert_eq!(edges(&answer), induced.join(" "), "seed {seed}");
        assert_eq!(answer.gaps, []);
    }
}

#[test]
fn a_chain_of_100_000_is_walked_without_recursion() {
    let chain: Vec<_> = (0..100_000).map(|n| format!("n{n}")).collect();
    let memory = store([declared("g", 1, &chain.join(">"))]);
    let answer = ask(&memory, &Query { caps: Caps::NONE, ..Query::select("n0+") }).unwrap();
    assert_eq!((answer.assets.len(), answer.edges.len()), (100_000, 99_999));
}

#[test]
fn each_cap_names_itself_and_keeps_the_nearest() {
    let memory = store([declared("g", 1, "u>h h>d h>c h>b b>z")]);
    let capped = |selector: &str, caps: Caps| {
        let answer = ask(&memory, &Query { caps, ..Query::select(selector) }).unwrap();
        assert_eq!(answer.check_exportable().is_ok(), answer.gaps.is_empty());
        (ids(&answer), answer.gaps)
    };
    let cut = |ids: &str, stage, limit| (ids.to_owned(), vec![Gap::Capped { stage, limit }]);
    assert_eq!(capped("+h+", Caps { side: 2, ..Caps::NONE }), cut("b c h u", Stage::Downstream, 2));
    assert_eq!(capped("+h+", Caps { side: 4, ..Caps::NONE }), ("b c d h u z".to_owned(), vec![]));
    assert_eq!(capped("[bcd]+", Caps { seeds: 1, ..Caps::NONE }), cut("b z", Stage::Seeds, 1));
    assert_eq!(capped("u+", Caps { estate: 2, ..Caps::NONE }), cut("h u", Stage::Estate, 2));
}

#[test]
fn selectors_follow_dbt() {
    let mut claim = declared("g", 1, "raw.a>stg.b>mart.c>mart.d raw.x>mart.d raw.y");
    let properties = [("path", "models/staging/b.sql"), ("fqn", "shop.staging.b")].map(|(k, v)| (k.into(), v.into()));
    let tags = Some(vec!["PII".into()]);
    claim.mentions[1].attributes =
        Arc::new(Attributes { tags, properties: properties.into(), ..Attributes::default() });
    let nicknames = vec!["source.shop.erp.a".into()];
    claim.mentions[0].attributes = Arc::new(Attributes { nicknames, ..Attributes::default() });
    let memory = store([claim]);
    for (selector, expected) in [
        ("1+c", "mart.c stg.b"),
        ("+c+", "mart.c mart.d raw.a stg.b"),
        ("a x", "raw.a raw.x"),
        ("a+,+c y", "mart.c raw.a raw.y stg.b"),
        ("@c", "mart.c mart.d raw.a raw.x stg.b"),
        ("tag:pii+1", "mart.c stg.b"),
        ("tag:none", ""),
        ("raw.*", "raw.a raw.x raw.y"),
        ("parent:mart", "mart.c mart.d"),
        ("source:erp", "raw.a"),
        ("source:erp.a", "raw.a"),
        ("source:a", ""),
        ("models/staging", "stg.b"),
        ("path:./models/staging/", "stg.b"),
        ("staging", "stg.b"),
        ("b.sql", "stg.b"),
        ("", "mart.c mart.d raw.a raw.x raw.y stg.b"),
    ] {
        assert_eq!(selected(&memory, selector), expected, "{selector}");
    }
}

#[test]
fn an_unclear_name_lists_what_it_might_mean() {
    let memory = store([declared("g", 1, "raw.orders mart.orders mart.Users")]);
    let candidates = |name: &str| {
        let error = ask(&memory, &Query::focus(name, 1, 1)).unwrap_err();
        let ids: Vec<_> = error.candidates().iter().map(|asset| asset.id.to_string()).collect();
        (matches!(error, ReadError::Ambiguous { .. }), ids.join(" "))
    };
    assert_eq!(candidates("orders"), (true, "mart.orders raw.orders".into()));
    assert_eq!(candidates("usres"), (false, "mart.Users".into()));
    assert_eq!(selected(&memory, "users"), "mart.Users");
    assert!(ask(&memory, &Query::select("tags:pii")).unwrap_err().to_string().contains("\"tags\" is not a method"));
}

#[test]
fn expansions_add_one_hop_from_inside_the_answer() {
    let memory = store([declared("g", 1, "a>b>c>d>e x>y")]);
    let expand = |id: &str| Expansion { id: id.into(), direction: Direction::Downstream };
    let query = Query { expansions: ["b", "c", "x", "gone"].map(expand).into(), ..Query::focus("a", 0, 1) };
    let answer = ask(&memory, &query).unwrap();
    assert_eq!(ids(&answer), "a b c d");
    assert_eq!(answer.assets.iter().map(|node| node.hops).collect::<Vec<_>>(), [Some(0), Some(1), None, None]);
}

#[test]
fn a_topology_that_is_down_is_a_gap_and_not_a_source() {
    struct Down;
    impl Topology for Down {
        async fn around(&self, _: &[Reach], _: Option<Time>) -> Result<Cow<'_, Links>, StoreError> {
            Err(StoreError::lasting("the store", "it stalled"))
        }
    }
    let memory = store([declared("g", 1, "a>b")]);
    let answer = pollster::block_on(graph::read(&Query::focus("b", 1, 1), &Down, &memory.estate())).unwrap();
    assert_eq!(ids(&answer), "b");
    assert_eq!(answer.assets[0].hidden, None);
    assert_eq!(answer.outage().unwrap().to_string(), "Lineage is unavailable. the store: it stalled");
    assert!(answer.check_exportable().is_err());
    assert_eq!(ids(&pollster::block_on(graph::read(&Query::select("*,b"), &Down, &memory.estate())).unwrap()), "b");
}

#[test]
fn search_puts_the_closest_and_best_connected_first() {
    let memory =
        store([declared("g", 1, "orders.items m.stg_orders>a m.stg_orders>b m.old_orders m.orders m.orders_v")]);
    let found = pollster::block_on(memory.estate().search("Orders", 4, &Moment::default())).unwrap();
    let ids: Vec<_> = found.assets.iter().map(|asset| asset.id.as_str()).collect();
    assert_eq!((found.total, ids), (5, vec!["m.orders", "m.orders_v", "m.stg_orders", "m.old_orders"]));
}
