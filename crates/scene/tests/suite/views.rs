//! Folding, expanding and replaying.

use model::{Direction, Kind, Status};
use scene::{Action, Composer, FoldQuery, FoldReport, Grouping, Ink, Port, Stroke, ViewState};

use crate::support::{answer, card, compose, estate, everything, focus, open, picture, random_chains, with};

#[test]
fn columns_come_from_the_longest_path_and_a_bypass_is_drawn() {
    for from in ["a", "b"] {
        let scene = open("a>b>c>d a>d", &focus(from, 5));
        let columns = ["a", "b", "c", "d"].map(|name| card(&scene, name).column - card(&scene, "a").column);
        assert_eq!((columns, scene.summary.edges), ([0, 1, 2, 3], 4));
        assert!(scene.segments.iter().all(|segment| segment.stroke == Stroke::Flow));
    }
}

#[test]
fn cycles_get_one_card_each_a_mark_and_a_distinct_return_edge() {
    let scene = open("S>j:m>T>j:m T>j:f>U>j:g>T V>V U>V", &focus("T", 5));
    assert_eq!((scene.cards.len(), scene.summary.cycles), (7, 2));
    assert!(card(&scene, "V").feeds_itself && card(&scene, "T").in_cycle && !card(&scene, "S").in_cycle);
    assert!(card(&scene, "m").column < card(&scene, "T").column, "the write points forward");
    let returning = scene.segments.iter().filter(|segment| segment.stroke == Stroke::Cycle);
    let at_cards: Vec<_> = returning
        .flat_map(|it| it.tips)
        .filter(|tip| tip.port == Port::Card)
        .map(|tip| (scene.name(tip.card), tip.x > 0))
        .collect();
    assert!(
        at_cards.contains(&("T", false)) && at_cards.contains(&("m", true)),
        "it leaves on the right, and enters on the left"
    );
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
    assert_eq!(
        open(&failing, &with(focus("hub", 5), Action::Expand("hub".into(), Direction::Downstream))).cards.len(),
        21
    );
    assert_eq!(open(&failing, &ViewState { fold: false, ..focus("hub", 5) }).cards.len(), 21);
}

#[test]
fn a_collapse_takes_only_what_hangs_on_that_side_and_counts_it() {
    for state in [focus("a", 5), everything()] {
        let scene = open("a>b>c>d b>e a>e", &with(state, Action::Collapse("b".into(), Direction::Downstream)));
        assert_eq!(picture(&scene).iter().map(|card| card.0.as_str()).collect::<Vec<_>>(), ["a", "b", "e"]);
        assert_eq!(card(&scene, "b").unshown.downstream, 1);
    }
}

#[test]
fn collapsing_what_was_just_expanded_restores_the_picture() {
    let fan: String = (0..30).map(|leaf| format!("b>x{leaf} ")).collect();
    let (memory, mut composer) = (estate(&format!("a>b a>c a>d c>d {fan}")), Composer::default());
    let before = compose(&mut composer, &memory, &focus("a", 1));
    let expanded = with(focus("a", 1), Action::Expand("b".into(), Direction::Downstream));
    assert_eq!(compose(&mut composer, &memory, &expanded).cards.len(), 34);
    let after = compose(&mut composer, &memory, &with(expanded, Action::Collapse("b".into(), Direction::Downstream)));
    assert_eq!(picture(&after), picture(&before));
}

#[test]
fn a_link_replays_to_the_picture_that_the_clicks_made() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (memory, mut composer) = (estate(&random_chains(&mut random)), Composer::default());
        let selection = ViewState { select: Some("1+n0+1".into()), ..ViewState::default() };
        let mut state = if random.bool() { focus("n0", random.u32(..3)) } else { selection };
        if random.bool() {
            state.group.insert(0, Grouping::Schema);
        }
        let mut scene = compose(&mut composer, &memory, &state);
        for _ in 0..8 {
            let (clicked, side) =
                (scene.id(random.u32(..scene.cards.len() as u32)).to_owned(), Direction::BOTH[random.usize(..2)]);
            let group = format!("group:schema=s{}", random.u8(..5));
            match random.u8(..12) {
                _ if clicked.starts_with("group:") => state.push(Action::Open(clicked)),
                _ if clicked.starts_with("more:") => {
                    state.push(Action::Reveal(format!("s1.n{}", random.u8(..12) * 5 + 1), side))
                }
                0 => state.push(Action::Tidy),
                1 | 2 => state.push(Action::Close(group)),
                3..6 => state.set_depth(side, random.u32(..4)),
                6 | 7 => state.push(Action::Collapse(clicked, side)),
                _ => state.push(Action::Expand(clicked, side)),
            }
            scene = compose(&mut composer, &memory, &state);
            assert_eq!(picture(&scene), picture(&compose(&mut Composer::default(), &memory, &state)), "seed {seed}");
        }
    }
}

#[test]
fn a_fold_counts_and_finds_what_is_behind_it_and_gives_one_up() {
    let leaves: String = (0..300)
        .map(|leaf| format!("hub>Customer_{leaf:03} hub>j:load_{leaf:03}{} ", if leaf < 20 { "!" } else { "" }))
        .collect();
    let (memory, mut composer) = (estate(&leaves), Composer::default());
    let before = compose(&mut composer, &memory, &focus("hub", 1));
    let all = FoldQuery {
        hub: "hub".into(),
        direction: Direction::Downstream,
        words: String::new(),
        kind: None,
        status: None,
    };
    let table = answer(&memory, &focus("hub", 1));
    let folded = |query: &FoldQuery| FoldReport::new(&table, composer.standings(), query);
    let report = folded(&all);
    assert_eq!(
        (report.shown, report.folded, report.kinds[Kind::Job as usize], report.statuses[Status::Failing as usize]),
        (8, 592, 292, 12)
    );
    assert!(report.assets[..12].iter().all(|asset| asset.status == Status::Failing) && report.assets.len() == 50);
    assert_eq!(folded(&FoldQuery { kind: Some(Kind::Table), ..all.clone() }).matching, 300);
    let found = folded(&FoldQuery { words: "299 cUST".into(), ..all }).assets;
    assert_eq!(found.iter().map(|asset| &*asset.name).collect::<Vec<_>>(), ["Customer_299"]);

    let revealed = with(focus("hub", 1), Action::Reveal("Customer_299".into(), Direction::Downstream));
    let after = compose(&mut composer, &memory, &revealed);
    assert!(after.find("Customer_299").is_some() && after.find("591 more downstream").is_some());
    assert_eq!(card(&after, "hub").y, card(&before, "hub").y);
    let collapsed = with(revealed, Action::Collapse("hub".into(), Direction::Downstream));
    assert_eq!(compose(&mut composer, &memory, &collapsed).cards.len(), 1);
}

#[test]
fn a_change_of_depth_keeps_the_other_cards_and_tidying_gives_the_fresh_picture() {
    let tree: String = (1..120).map(|child| format!("n{}>n{child} ", (child - 1) / 3)).collect();
    let (memory, mut composer, mut state) = (estate(&tree), Composer::default(), focus("n0", 3));
    let before = compose(&mut composer, &memory, &state);
    state.set_depth(Direction::Downstream, 4);
    let deeper = picture(&compose(&mut composer, &memory, &state));
    assert!(deeper.len() == 120 && picture(&before).iter().all(|card| deeper.contains(card)));

    state.set_depth(Direction::Downstream, 2);
    let shallower = compose(&mut composer, &memory, &state);
    assert!(picture(&shallower).iter().all(|card| deeper.contains(card)));
    assert_eq!(
        (shallower.summary.shown, shallower.summary.assets),
        (13, 13),
        "what lies past the depth is not folded away"
    );
    assert_eq!(card(&shallower, "n12").unshown.downstream, 3);

    state.push(Action::Tidy);
    assert_eq!((state.query().contains("down=2"), state.actions.len()), (true, 1));
    assert_eq!(picture(&compose(&mut composer, &memory, &state)), picture(&open(&tree, &focus("n0", 2))));
}
