//! Routes, picking, culling and tracing.

use glam::{DVec2, dvec2};
use scene::{Action, Camera, Emphasis, Grouping, Hit, Ink, Minimap, Port, Rect, Scene, Shape, ViewState, Visible};

use crate::support::{everything, open, random_chains, with};

/// The level runs at either end, and the box around the curve.
fn pieces(scene: &Scene, segment: &scene::Segment) -> [Rect; 3] {
    let curve = segment.curve();
    let [start, end] =
        [0, 1].map(|end| Rect::spanning(&[curve[end * 3], curve[end * 3] + dvec2(segment.run(end, scene), 0.0)]));
    [start, Rect::spanning(&curve), end]
}

#[test]
fn no_edge_passes_under_a_card() {
    for seed in 0..100 {
        let grouped =
            with(ViewState { group: vec![Grouping::Schema], ..everything() }, Action::Close("group:schema=s1".into()));
        let scene = open(
            &random_chains(&mut fastrand::Rng::with_seed(seed)),
            &if seed % 2 == 0 { everything() } else { grouped },
        );
        for segment in &scene.segments {
            for rect in scene.cards.iter().map(|card| card.rect().grown(dvec2(-0.5, 0.0))) {
                assert!(!pieces(&scene, segment).iter().any(|piece| piece.overlaps(rect)), "seed {seed}: {segment:?}");
            }
        }
    }
}

/// By where the lit lines end, and not by how the scene links them.
#[test]
fn what_is_lit_for_an_edge_is_one_unbroken_line_between_its_cards() {
    let mut trunks = 0;
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let probes: String = (0..20).map(|probe| format!("s0.n0>probe{probe} ")).collect();
        let scene = open(&(probes + &random_chains(&mut random)), &everything());
        trunks += scene.segments.iter().filter(|it| it.tips[0].port == Port::Trunk).count();
        let emphasis = Emphasis::new(&scene, scene.find(&format!("probe{}", random.u8(..20))), None);
        let lit = scene.segments.iter().zip(&emphasis.segments).filter(|(_, flags)| **flags > 0).map(|(it, _)| it);
        let ends: Vec<_> = lit
            .flat_map(|it| [0, 1].map(|end| (it.curve()[end * 3] + dvec2(it.run(end, &scene), 0.0), it.tips[end])))
            .collect();
        for (point, tip) in &ends {
            let is_at_a_lit_card = tip.port == Port::Card && emphasis.cards[tip.card as usize] > 0;
            assert!(
                is_at_a_lit_card || ends.iter().filter(|other| other.0 == *point).count() > 1,
                "seed {seed}: {tip:?}"
            );
        }
    }
    assert!(trunks > 1_000);
}

#[test]
fn trunks_that_pass_each_other_have_tracks_of_their_own() {
    let fans: String = (0..12).flat_map(|hub| (0..30).map(move |leaf| format!("h{hub}>c{leaf} "))).collect();
    let scene = open(&fans, &everything());
    let upright: Vec<_> =
        scene.segments.iter().filter(|it| it.tips.iter().all(|tip| tip.port == Port::Trunk)).collect();
    let overlap = |a: &scene::Segment, b: &scene::Segment| {
        a.tips[0].x == b.tips[0].x && a.heights()[0].max(b.heights()[0]) < a.heights()[1].min(b.heights()[1])
    };
    assert!(
        upright.len() > 100 && upright.iter().enumerate().all(|(at, a)| !upright[..at].iter().any(|b| overlap(a, b)))
    );
}

#[test]
fn picking_and_culling_agree_with_looking_at_everything() {
    let mut random = fastrand::Rng::with_seed(1);
    let scene = open(&random_chains(&mut random), &everything());
    let mut point = || DVec2::from(scene.bounds.min) + scene.bounds.size() * dvec2(random.f64(), random.f64());
    for _ in 0..3_000 {
        let (at, other) = (point(), point());
        let expected = scene.cards.iter().position(|card| card.rect().contains(at));
        match scene.pick(at, DVec2::ONE) {
            Some(Hit::Handle(card, side)) => {
                assert!(scene.cards[card as usize].handle(side).unwrap().rect.distance(at) < 5.0)
            }
            Some(Hit::Header(group)) => assert!(scene.groups[group as usize].header().contains(at)),
            hit => assert_eq!(hit.and_then(Hit::card).map(|card| card as usize), expected),
        }

        let region = Rect::new(at.min(other), at.max(other));
        let overlaps = |it: Rect| (0..2).all(|axis| it.min[axis] < region.max[axis] && region.min[axis] < it.max[axis]);
        let has = |visible: &Visible, member: u32| visible.members.iter().any(|pair| pair.0 == member);
        let (cards, segments) =
            (Visible::cards(&scene, region, DVec2::ONE), Visible::segments(&scene, region, DVec2::ONE));
        assert!((0..).zip(&scene.cards).all(|(at, card)| !overlaps(card.rect()) || has(&cards, at)));
        for (at, segment) in (0..).zip(&scene.segments) {
            assert!(
                !pieces(&scene, segment).into_iter().any(overlaps) || has(&segments, at),
                "{segment:?} in {region:?}"
            );
        }
    }
}

#[test]
fn far_out_what_is_drawn_is_bounded_and_a_failure_survives() {
    let leaves: String = (0..10_000).map(|leaf| format!("hub>c{leaf}>d{leaf} ")).collect();
    let scene = open(&format!("{leaves} hub>c777!"), &everything());
    let scale = DVec2::splat(800.0 / scene.bounds.size().y);
    let (cards, segments) =
        (Visible::cards(&scene, scene.bounds, scale), Visible::segments(&scene, scene.bounds, scale));
    assert!(cards.drawn.len() < 1_000 && segments.drawn.len() < 1_000 && cards.members.len() == 20_001);
    assert!(cards.drawn.iter().any(|group| scene.cards[group.leader as usize].tone == Ink::Red));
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
        segments
            .filter(|(segment, flags)| segment.tips.map(|tip| tip.port) != [Port::Card; 2] && (**flags > 0) == lit)
            .count()
    };
    assert_eq!((in_lane(true), in_lane(false)), (2, 3), "a>e is not on a path through c");
    assert!(scene.cards.iter().all(|card| card.shape == Shape::Asset));
}

#[test]
fn up_close_thousands_of_passing_lines_are_a_few_strands_that_still_light_up() {
    let mut random = fastrand::Rng::with_seed(1);
    let tangle: String = (0..9_000).map(|edge| format!("a{}>b{} ", edge / 3, random.u32(..3_000))).collect();
    let scene = open(&tangle, &everything());
    let middle = dvec2(480.0, scene.bounds.centre().y);
    let visible = Visible::segments(&scene, Rect::around(middle, dvec2(1_280.0, 800.0)), DVec2::ONE);
    assert!(
        visible.members.len() > 800 && visible.drawn.len() < 200,
        "{} as {}",
        visible.members.len(),
        visible.drawn.len()
    );
    let &(passing, strand) = visible.members.iter().rfind(|it| visible.drawn[it.1 as usize].size > 1).unwrap();
    let emphasis = Emphasis::new(&scene, Some(scene.segments[passing as usize].tips[0].card), None);
    assert_eq!(visible.flags(&emphasis.segments)[strand as usize], Emphasis::LIT);
}

#[test]
fn the_minimap_shows_only_while_something_is_out_of_sight_and_leads_to_where_it_is_clicked() {
    let bounds = Rect { min: [-500.0, 0.0], max: [9_500.0, 90_000.0] };
    let camera = Camera::new(dvec2(1_200.0, 800.0));
    assert_eq!(Minimap::shown(&camera.fitted(bounds), bounds), None);
    let (minimap, spot) = (Minimap::shown(&camera, bounds).unwrap(), dvec2(3_000.0, 70_000.0));
    assert!(
        minimap.rect.contains(minimap.to_screen(spot))
            && minimap.to_world(minimap.to_screen(spot)).abs_diff_eq(spot, 1e-6)
    );
    assert!(minimap.window(&camera.reading(spot, bounds)).contains(minimap.to_screen(spot)));
}

#[test]
fn a_point_on_a_line_picks_it_and_the_line_gives_back_its_edge() {
    for seed in 0..10 {
        let scene =
            open(&random_chains(&mut fastrand::Rng::with_seed(seed)), &ViewState { fold: false, ..everything() });
        for (ends, last) in scene.lines().filter_map(|(ends, last)| Some((ends, last?))) {
            let [a, b, c, d] = scene.segments[last as usize].curve();
            assert!(scene.pick((a + (b + c) * 3.0 + d) / 8.0 + dvec2(1.0, 1.0), DVec2::ONE).is_some(), "seed {seed}");
            assert!(scene.edges_along(last).any(|edge| edge.0 == ends), "seed {seed}");
        }
        let is_lit = |segment: u32| Emphasis::of_segment(&scene, segment).segments[segment as usize] == Emphasis::LIT;
        assert!((0..scene.segments.len() as u32).all(is_lit), "seed {seed}");
    }
}
