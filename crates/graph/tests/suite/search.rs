use std::collections::BTreeSet;

use graph::{Catalog, Question, Reply, memory::Memory};
use model::{Completions, Moment, Query};

use crate::support::*;

fn found(memory: &Memory, text: &str, moment: &Moment) -> (usize, Vec<String>) {
    let matches = pollster::block_on(memory.estate().search(text, 1_000, moment)).unwrap();
    (matches.total, matches.assets.iter().map(|asset| asset.id.to_string()).collect())
}

#[test]
fn search_agrees_with_reading_every_name_as_the_estate_changes() {
    for seed in 0..150 {
        let (mut random, mut memory, mut past) = (fastrand::Rng::with_seed(seed), Memory::default(), Vec::new());
        let word = |random: &mut fastrand::Rng| {
            (0..random.usize(1..4)).map(|_| ['a', 'B', 'é', '1'][random.usize(..4)]).collect::<String>()
        };
        for second in 1..5 {
            let name = |_| format!("{}.{}_{}", word(&mut random), word(&mut random), word(&mut random));
            let names: BTreeSet<String> = (0..40).map(name).collect();
            memory
                .add(
                    vec![declared("g", second, &names.iter().map(|name| format!("{name} ")).collect::<String>())],
                    &mut |_, _| (),
                )
                .unwrap();
            past.push(names);
            let (then, words) = (random.usize(..past.len()), [word(&mut random), word(&mut random)]);
            let moment = Moment { at: (then + 1 < past.len()).then(|| at(then as i64 + 1)), ..Moment::default() };
            let has_all = |name: &&String| words.iter().all(|word| name.to_lowercase().contains(&word.to_lowercase()));
            let expected: BTreeSet<String> = past[then].iter().filter(has_all).cloned().collect();
            let (total, got) = found(&memory, &words.join(" "), &moment);
            assert!(
                expected.is_empty() || (total, got.into_iter().collect()) == (expected.len(), expected),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn slips_abbreviations_and_missing_separators_still_find_it() {
    let memory = store([declared("g", 1, "m.stg_orders m.customers m.customer_orders m.revenue_2024 m.revenue_2025")]);
    for (text, best) in [
        ("custmoers", Some("m.customers")),
        ("stg odrers", Some("m.stg_orders")),
        ("stgorders", Some("m.stg_orders")),
        ("cstmr ord", Some("m.customer_orders")),
        ("revenue 2026", None),
        ("weather", None),
    ] {
        assert_eq!(found(&memory, text, &Moment::default()).1.first().map(String::as_str), best, "{text}");
    }
}

#[test]
fn an_exact_name_leads_thousands_of_better_connected_matches() {
    let crowd: String = (0..3_000).map(|at| format!("hub>m.orders_{at} ")).collect();
    let (total, names) = found(&store([declared("g", 1, &(crowd + "z.orders"))]), "orders", &Moment::default());
    assert_eq!((total, names[0].as_str()), (3_001, "z.orders"));
}

#[test]
fn a_selector_is_completed_and_its_fault_is_pointed_at() {
    let memory = store([declared("g", 1, "a.orders>b.orders>b.revenue s3://lake|raw,2026")]);
    let complete = |text: &str| {
        let (estate, question) = (memory.estate(), Question::Complete(text.into()));
        let reply = pollster::block_on(graph::ask(&question, &Query::select(""), &estate, &estate)).unwrap();
        let Reply::Completions(Completions { options, problem }) = reply else { panic!("{reply:?}") };
        (options.into_iter().map(|it| it.selector).collect::<Vec<_>>().join(" | "), problem.and_then(|it| it.character))
    };
    assert_eq!(complete("2+rev"), ("2+revenue".into(), Some(1)));
    assert_eq!(complete("revenue +ord").0, "revenue +b.orders | revenue +a.orders");
    assert_eq!(complete("revenue,pla").0, "revenue,platform:");
    assert_eq!(complete("kind:f"), ("kind:file".into(), None));
    assert_eq!(complete("@raw").0, "@\"raw,2026\"");
    assert_eq!(complete("revenue+ nothing+"), (String::new(), Some(10)));
    assert_eq!(complete("revenue,,").1, Some(9));
}

#[test]
fn a_name_that_has_gone_says_since_when_and_offers_near_ones() {
    let memory = store([declared("g", 1, "pg|m.orders_v1"), declared("g", 60, "pg|m.orders_v2")]);
    let error = ask(&memory, &Query::focus("pg/m.orders_v1", 1, 1)).unwrap_err();
    assert!(error.to_string().ends_with("has been gone since 1970-01-01T00:01:00Z"), "{error}");
    assert_eq!(error.candidates()[0].id.as_str(), "pg/m.orders_v2");
}
