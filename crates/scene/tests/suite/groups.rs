//! Groups, open and closed.

use glam::DVec2;
use model::{Direction, Sides, Status};
use scene::{ALL_GROUPS, Action, Composer, Emphasis, Grouping, Ink, Scene, Stroke, ViewState, Visible};

use crate::support::{card, compose, estate, everything, focus, open, picture, random_chains, with};

fn by_schema(state: ViewState) -> ViewState {
    ViewState { group: vec![Grouping::Schema, Grouping::Job], ..state }
}

fn closed(state: ViewState, schema: &str) -> ViewState {
    with(by_schema(state), Action::Close(format!("group:schema={schema}")))
}

fn inside<'a>(scene: &'a Scene, group: &str) -> Vec<&'a str> {
    let bounds = scene.find_group(group).unwrap().bounds;
    (0..).zip(&scene.cards).filter(|(_, card)| bounds.contains(card.centre())).map(|(at, _)| scene.label(at)).collect()
}

#[test]
fn a_job_holds_its_tasks_and_the_tables_between_them_and_jobs_nest() {
    let scene = open("in>j:dag.a>mid>j:dag.b>out>j:other.only j:dag.b>j:dag.b.x>j:dag.b.y", &everything());
    assert_eq!(
        inside(&scene, "dag"),
        ["a", "b", "dag.b.x", "dag.b.y", "mid"].map(|name| name.rsplit('.').next().unwrap())
    );
    assert_eq!(inside(&scene, "dag.b"), ["b", "x", "y"]);
    assert_eq!(scene.groups.len(), 2, "one task is no group");
    assert!(open("in>j:dag.a>j:dag.b", &ViewState { group: Vec::new(), ..everything() }).groups.is_empty());
}

#[test]
fn a_closed_group_rolls_up_status_edges_and_what_is_not_shown() {
    let scene = open(
        "raw.a>mart.x! raw.b>mart.x raw.b>mart.y>mart.z>far.q mart.x>bi.r mart.x>mart.y",
        &closed(focus("raw.b", 2), "mart"),
    );
    let (group, shown) = (scene.find_group("mart").unwrap(), card(&scene, "mart"));
    assert_eq!((&*group.note, group.tally.status(), shown.tone), ("3 assets · 1 failing", Status::Failing, Ink::Red));
    assert_eq!(
        (group.tally.edges, shown.unshown),
        (Sides { upstream: 2, downstream: 1 }, Sides { upstream: 1, downstream: 1 })
    );
    assert_eq!(scene.segments.iter().map(|segment| segment.count).filter(|&count| count > 1).collect::<Vec<_>>(), [2]);
    assert_eq!((scene.summary.shown, scene.summary.enclosed, scene.cards.len()), (5, 3, 3));
}

#[test]
fn closing_a_group_that_is_entered_again_reports_no_cycle() {
    let scene = open("mart.a>tool.b>mart.c", &closed(everything(), "mart"));
    assert_eq!((scene.cards.len(), scene.summary.cycles), (2, 0));
    assert!(scene.cards.iter().all(|card| !card.in_cycle) && scene.segments.iter().all(|it| it.stroke == Stroke::Flow));
}

#[test]
fn whatever_is_closed_the_cycles_are_those_of_the_assets() {
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let chains = random_chains(&mut random);
        let chains = chains.split(' ').skip(random.usize(..60)).collect::<Vec<_>>().join(" ");
        let (plain, shut) = (open(&chains, &everything()), open(&chains, &closed(closed(everything(), "s1"), "s2")));
        assert_eq!(shut.summary.cycles, plain.summary.cycles, "seed {seed}");
        for (at, shown) in (0..).zip(&shut.cards) {
            let is_member = |member: &u32| {
                plain.id(*member) == shut.id(at)
                    || plain.name(*member).starts_with(&format!("{}.", shut.name(at)))
                        && !plain.id(*member).starts_with("job:")
            };
            let mut members =
                (0..plain.cards.len() as u32).filter(is_member).map(|member| &plain.cards[member as usize]);
            assert_eq!(
                shown.in_cycle || shown.feeds_itself,
                members.any(|it| it.in_cycle || it.feeds_itself),
                "seed {seed}"
            );
        }
        assert!(plain.summary.cycles > 0 || shut.segments.iter().all(|it| it.stroke != Stroke::Cycle), "seed {seed}");
    }
}

#[test]
fn light_passes_through_a_closed_group_only_where_its_members_pass_it() {
    let scene = open("a>g.x>c b>g.y>d", &closed(everything(), "g"));
    let emphasis = Emphasis::new(&scene, scene.find("a"), None);
    assert_eq!(
        ["g", "c", "d", "b"].map(|name| emphasis.cards[scene.find(name).unwrap() as usize] > 0),
        [true, true, false, false]
    );
}

#[test]
fn a_group_opens_in_place_and_closing_it_again_restores_the_picture() {
    let others: String = (0..40).map(|at| format!("far{at}.a>far{at}.b ")).collect();
    let (memory, mut composer) = (estate(&format!("raw.a>mart.x>mart.y raw.a>mart.z {others}")), Composer::default());
    let state = with(by_schema(everything()), Action::Close(ALL_GROUPS.into()));
    let before = compose(&mut composer, &memory, &state);
    let state = with(state, Action::Open("group:schema=mart".into()));
    let mut opened = compose(&mut composer, &memory, &state);
    assert_eq!(inside(&opened, "mart"), ["x", "y", "z"]);
    assert_eq!(opened.find_group("mart").unwrap().bounds.min[1], card(&before, "mart").rect().min[1]);
    assert_eq!(opened.follow(&before, Some("group:schema=mart")), Some(DVec2::ZERO));
    assert!(card(&opened, "raw").travel == [0, 0] && card(&opened, "y").is_new);
    let again = compose(&mut composer, &memory, &with(state, Action::Close("group:schema=mart".into())));
    assert_eq!(picture(&again), picture(&before));
}

#[test]
fn from_afar_the_edges_between_two_groups_are_one_bundle() {
    let chains: String = (0..15).map(|at| format!("raw.t{at}>mart.t{at}>mart.u{at} ")).collect();
    let scene = open(&chains, &by_schema(everything()));
    let afar = DVec2::splat(0.03);
    assert_eq!((scene.bundles.len(), scene.bundles[0].count), (1, 15));
    assert_eq!([Visible::bundles, Visible::segments].map(|of| of(&scene, scene.bounds, afar).members.len()), [1, 15]);
    assert_eq!(
        [Visible::bundles, Visible::segments].map(|of| of(&scene, scene.bounds, DVec2::ONE).members.len()),
        [0, 30]
    );
    assert_eq!(Emphasis::new(&scene, scene.find("u7"), None).bundles, [Emphasis::LIT]);
}

#[test]
fn an_overflow_card_stays_when_its_hub_is_enclosed() {
    let leaves: String = (0..30).map(|leaf| format!("g.hub>out{leaf}! ")).collect();
    let scene = open(&leaves, &closed(focus("g.hub", 1), "g"));
    assert_eq!(
        scene.place(scene.find(&scene::overflow_id("g.hub", Direction::Downstream)).unwrap()),
        "22 failing inside"
    );
    assert_eq!(scene.focus, scene.find("g"));
}

#[test]
fn a_merged_edge_is_a_cycles_only_if_all_of_it_is() {
    let state = with(by_schema(everything()), Action::Close(ALL_GROUPS.into()));
    let has_violet = |chains: &str| open(chains, &state).segments.iter().any(|it| it.stroke == Stroke::Cycle);
    assert!(has_violet("a.x>b.x>a.x") && !has_violet("a.x>b.x>a.x b.y>a.y a.z>b.z"));
}

#[test]
fn from_afar_titles_keep_apart_and_go_to_failures_first() {
    let chains: String = (0..80).map(|at| format!("hub>s{at}.a{} ", if at == 40 { "!" } else { "" })).collect();
    let scene = open(&chains, &with(by_schema(everything()), Action::Close(ALL_GROUPS.into())));
    let titles = scene.titles(DVec2::new(0.2, 0.1));
    assert!((10..60).contains(&titles.len()) && titles[0].text == "s40");
    assert!(
        titles.iter().enumerate().all(|(at, one)| titles[..at].iter().all(|other| !one.plate.overlaps(other.plate)))
    );
}
