//! Views over a real in-memory store, asked as the viewer asks.

use glam::{DVec2, dvec2};
use graph::memory::Memory;
use model::{Attributes, Basis, Claim, Context, Direction, Evidence, EvidenceKind, Name, Outcome, Query, Scope, Time};
use scene::{Action, Composer, Emphasis, Ink, Port, Rect, Scene, Shape, Verb, ViewState, Visible};

/// Chains such as `a>j:load>b`, where `j:` marks a job and a final `!` a failing asset.
fn estate(chains: &str) -> Memory {
    let mut claim = Claim::new(Scope::new("test", &[]), "test", Time::default(), Basis::Declared);
    for chain in chains.split_whitespace() {
        let mut previous = None;
        for word in chain.split('>') {
            let bare = word.trim_end_matches('!');
            let name = bare.strip_prefix("j:").map_or_else(|| Name::dataset("", bare), |job| Name::job("", job));
            let asset = claim.mention(name, Attributes::default());
            if bare != word {
                claim.attest(
                    asset,
                    Evidence::new(EvidenceKind::Run, "run", Outcome::Failed, claim.at, &Context::default()),
                );
            }
            previous.replace(asset).into_iter().for_each(|from| claim.flow(from, asset));
        }
    }
    let mut memory = Memory::default();
    memory.add(vec![claim], &mut |_, _| ());
    memory
}

fn compose(composer: &mut Composer, memory: &Memory, state: &ViewState) -> Scene {
    let (estate, query) = (memory.estate(), Query::from_parameters(&state.query()).unwrap());
    composer.set_answer(pollster::block_on(graph::read(&query, &estate, &estate)).unwrap(), state).unwrap();
    composer.compose(state)
}

fn open(chains: &str, state: &ViewState) -> Scene {
    compose(&mut Composer::default(), &estate(chains), state)
}

fn focus(asset: &str, hops: u32) -> ViewState {
    ViewState { focus: Some(asset.into()), up: hops, down: hops, ..ViewState::default() }
}

fn everything() -> ViewState {
    ViewState { select: Some("*".into()), fold: false, ..ViewState::default() }
}

fn with(mut state: ViewState, verb: Verb, id: &str, direction: Direction) -> ViewState {
    state.actions.push(Action { verb, id: id.into(), direction });
    state
}

fn card<'a>(scene: &'a Scene, name: &str) -> &'a scene::Card {
    &scene.cards[scene.find(name).unwrap() as usize]
}

fn picture(scene: &Scene) -> Vec<(String, i32, i32)> {
    (0..).zip(&scene.cards).map(|(at, card)| (scene.id(at).to_owned(), card.column, card.y)).collect()
}

fn random_chains(random: &mut fastrand::Rng) -> String {
    let mut end = |hub: u8| if random.u8(..10) < hub { random.u32(..2) } else { random.u32(..60) };
    (0..90).map(|_| format!("n{}>n{} ", end(4), end(1))).collect::<String>() + "n0"
}

#[test]
fn columns_come_from_the_longest_path_and_a_bypass_is_drawn() {
    for from in ["a", "b"] {
        let scene = open("a>b>c>d a>d", &focus(from, 5));
        let columns = ["a", "b", "c", "d"].map(|name| card(&scene, name).column - card(&scene, "a").column);
        assert_eq!((columns, scene.summary.edges), ([0, 1, 2, 3], 4));
        assert!(scene.segments.iter().all(|segment| !segment.returns));
    }
}

#[test]
fn cycles_get_one_card_each_a_mark_and_a_distinct_return_edge() {
    let scene = open("S>j:m>T>j:m T>j:f>U>j:g>T V>V U>V", &focus("T", 5));
    assert_eq!((scene.cards.len(), scene.summary.cycles), (7, 2));
    assert!(card(&scene, "V").feeds_itself && card(&scene, "T").in_cycle && !card(&scene, "S").in_cycle);
    assert!(card(&scene, "m").column < card(&scene, "T").column, "the write points forward");
    let pair = [scene.find("m").unwrap(), scene.find("T").unwrap()];
    let between: Vec<_> = scene.segments.iter().filter(|segment| segment.cards == pair).collect();
    assert!(between.len() == 2 && between[0].returns != between[1].returns && between[0].ys != between[1].ys);
}

#[test]
fn a_direct_edge_goes_when_a_shown_job_explains_it() {
    assert_eq!(open("A>j:one>B A>j:two>B A>B", &focus("B", 5)).summary.edges, 4);
    let without_jobs = ViewState { select: Some("kind:table".into()), ..ViewState::default() };
    assert_eq!(open("A>j:one>B A>B", &without_jobs).summary.edges, 1);
}

#[test]
fn a_hub_folds_and_failures_come_out_first() {
    let leaves: String = (0..300).map(|leaf| format!("hub>c{leaf:03} ")).collect();
    let scene = open(&format!("{leaves} hub>zz! c299>deep!"), &focus("hub", 5));
    assert!(scene.find("zz").is_some() && scene.find("deep").is_some());
    assert_eq!((scene.summary.shown, scene.summary.assets), (10, 303));
    assert_eq!(scene.label(10), "293 more downstream");

    let failing: String = (0..20).map(|leaf| format!("hub>f{leaf}! ")).collect();
    let scene = open(&failing, &focus("hub", 5));
    assert_eq!((scene.place(9), scene.cards[9].tone), ("12 failing inside", Ink::Red));
    assert_eq!(open(&failing, &with(focus("hub", 5), Verb::Expand, "hub", Direction::Downstream)).cards.len(), 21);
    assert_eq!(open(&failing, &ViewState { fold: false, ..focus("hub", 5) }).cards.len(), 21);
}

#[test]
fn a_collapse_takes_only_what_hangs_on_that_side_and_counts_it() {
    for state in [focus("a", 5), everything()] {
        let scene = open("a>b>c>d b>e a>e", &with(state, Verb::Collapse, "b", Direction::Downstream));
        assert_eq!(picture(&scene).iter().map(|card| card.0.as_str()).collect::<Vec<_>>(), ["a", "b", "e"]);
        assert_eq!(card(&scene, "b").unshown.downstream, 1);
    }
}

#[test]
fn collapsing_what_was_just_expanded_restores_the_picture() {
    let fan: String = (0..30).map(|leaf| format!("b>x{leaf} ")).collect();
    let (memory, mut composer) = (estate(&format!("a>b a>c a>d c>d {fan}")), Composer::default());
    let before = compose(&mut composer, &memory, &focus("a", 1));
    let expanded = with(focus("a", 1), Verb::Expand, "b", Direction::Downstream);
    assert_eq!(compose(&mut composer, &memory, &expanded).cards.len(), 34);
    let after = compose(&mut composer, &memory, &with(expanded, Verb::Collapse, "b", Direction::Downstream));
    assert_eq!(picture(&after), picture(&before));
}

#[test]
fn a_link_replays_to_the_picture_that_the_clicks_made() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (memory, mut composer) = (estate(&random_chains(&mut random)), Composer::default());
        let selection = ViewState { select: Some("1+n0+1".into()), ..ViewState::default() };
        let mut state = if random.bool() { focus("n0", random.u32(..3)) } else { selection };
        let mut scene = compose(&mut composer, &memory, &state);
        for _ in 0..8 {
            let clicked = scene.id(random.u32(..scene.summary.shown)).to_owned();
            let verb = if random.u8(..3) == 0 { Verb::Collapse } else { Verb::Expand };
            state = with(state, verb, &clicked, Direction::BOTH[random.usize(..2)]);
            scene = compose(&mut composer, &memory, &state);
            assert!(scene.find(&clicked).is_none_or(|card| scene.cards[card as usize].travel == [0, 0]), "seed {seed}");
            assert_eq!(picture(&scene), picture(&compose(&mut Composer::default(), &memory, &state)), "seed {seed}");
        }
    }
}

#[test]
fn no_edge_passes_under_a_card() {
    for seed in 0..100 {
        let scene = open(&random_chains(&mut fastrand::Rng::with_seed(seed)), &everything());
        for segment in &scene.segments {
            let ([start, bend, level, end], [left, right]) = (segment.xs(&scene), segment.ys.map(f64::from));
            let pieces = [
                (start, bend, left, left),
                (bend, level, left.min(right), left.max(right)),
                (level, end, right, right),
            ];
            for rect in scene.cards.iter().map(scene::Card::rect) {
                let touches = |&(x0, x1, y0, y1): &(f64, f64, f64, f64)| {
                    x0 < rect.max[0] && rect.min[0] < x1 && y0 <= rect.max[1] && rect.min[1] <= y1
                };
                assert!(!pieces.iter().any(touches), "seed {seed}: {segment:?}");
            }
        }
    }
}

#[test]
fn picking_and_culling_agree_with_looking_at_everything() {
    let mut random = fastrand::Rng::with_seed(1);
    let scene = open(&random_chains(&mut random), &everything());
    let mut point = || DVec2::from(scene.bounds.min) + scene.bounds.size() * dvec2(random.f64(), random.f64());
    for _ in 0..3_000 {
        let (at, other) = (point(), point());
        let expected = scene.cards.iter().position(|card| card.rect().contains(at));
        assert_eq!(scene.pick(at, DVec2::ZERO, false).map(|hit| hit.card as usize), expected);

        let region = Rect::new(at.min(other), at.max(other));
        let overlaps = |it: Rect| (0..2).all(|axis| it.min[axis] < region.max[axis] && region.min[axis] < it.max[axis]);
        let has = |visible: &Visible, member: u32| visible.members.iter().any(|pair| pair.0 == member);
        let (cards, segments) =
            (Visible::cards(&scene, region, DVec2::ONE), Visible::segments(&scene, region, DVec2::ONE));
        assert!((0..).zip(&scene.cards).all(|(at, card)| !overlaps(card.rect()) || has(&cards, at)));
        for (at, segment) in (0..).zip(&scene.segments) {
            let (xs, [left, right]) = (segment.xs(&scene), segment.ys.map(f64::from));
            assert!(
                !overlaps(Rect { min: [xs[0], left.min(right)], max: [xs[3], left.max(right)] }) || has(&segments, at)
            );
        }
    }
}

#[test]
fn far_out_what_is_drawn_is_bounded_and_a_failure_survives() {
    let leaves: String = (0..20_000).map(|leaf| format!("hub>c{leaf} ")).collect();
    let scene = open(&format!("{leaves} hub>c777!"), &everything());
    let scale = DVec2::splat(800.0 / scene.bounds.size().y);
    let (cards, segments) =
        (Visible::cards(&scene, scene.bounds, scale), Visible::segments(&scene, scene.bounds, scale));
    assert!(cards.groups.len() < 500 && segments.groups.len() < 500 && cards.members.len() == 20_001);
    assert!(cards.groups.iter().any(|group| scene.cards[group.leader as usize].tone == Ink::Red));
}

#[test]
fn tracing_lights_ancestors_descendants_and_only_their_share_of_a_lane() {
    let scene = open("a>b>c>d>e a>c a>e a>sibling", &everything());
    let emphasis = Emphasis::new(&scene, scene.find("c"), None);
    let lit: Vec<_> =
        (0..).zip(&emphasis.cards).filter(|(_, flags)| **flags > 0).map(|(at, _)| scene.name(at)).collect();
    assert_eq!(lit, ["a", "b", "c", "d", "e"]);
    let in_lane = |lit: bool| {
        let segments = scene.segments.iter().zip(&emphasis.segments);
        segments.filter(|(segment, flags)| segment.ports != [Port::Card; 2] && (**flags > 0) == lit).count()
    };
    assert_eq!((in_lane(true), in_lane(false)), (2, 3), "a>e is not on a path through c");
    assert!(scene.cards.iter().all(|card| card.shape == Shape::Asset));
}
