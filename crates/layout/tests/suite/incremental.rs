use layout::Layout;

use crate::support::{Arrows, diagram, drawing, fresh, random_arrows, update};

#[test]
fn growing_and_shrinking_keep_the_anchor_and_the_order() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let all = random_arrows(&mut random, 40);
        let mut before = diagram(10, &all);
        let mut previous = fresh(&before);
        for _ in 0..5 {
            let (now, anchor) = (diagram(random.u32(10..=40), &all), random.usize(..10));
            let layout = update(&now, &before, &previous, Some(anchor as u64));
            let spot = |layout: &Layout| (layout.places[anchor].column, layout.places[anchor].y);
            assert_eq!(spot(&layout), spot(&previous), "seed {seed}");
            let stayed: Vec<_> =
                previous.places.iter().zip(&layout.places).filter(|(old, new)| old.column == new.column).collect();
            for (a, b) in stayed.iter().flat_map(|a| stayed.iter().map(move |b| (a, b))) {
                assert!(
                    a.0.column != b.0.column || (a.0.y < b.0.y) == (a.1.y < b.1.y),
                    "seed {seed}: two boxes swapped"
                );
            }
            (before, previous) = (now, layout);
        }
    }
}

#[test]
fn an_update_that_changes_nothing_moves_nothing() {
    for seed in 0..200 {
        let same = diagram(30, &random_arrows(&mut fastrand::Rng::with_seed(seed), 30));
        let previous = fresh(&same);
        assert_eq!(drawing(update(&same, &same, &previous, None)), drawing(previous), "seed {seed}");
    }
}

#[test]
fn expanding_a_leaf_moves_only_boxes_of_the_column_that_grows() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut arrows: Arrows = (1..2_000).map(|child| (random.u32(..child), child)).collect();
    arrows.extend((2_000..2_030).map(|new| (1_999, new)));
    let before = diagram(2_000, &arrows);
    let previous = fresh(&before);
    let layout = update(&diagram(2_030, &arrows), &before, &previous, Some(1_999));
    let moved: Vec<_> = previous.places.iter().zip(&layout.places).filter(|(old, new)| old != new).collect();
    assert!(moved.len() < 200 && moved.iter().all(|(old, _)| old.column == layout.places[2_000].column));
}

#[test]
fn leaves_that_come_by_the_page_fill_a_block() {
    let arrows: Arrows = (1..=508).map(|leaf| (0, leaf)).collect();
    let mut before = diagram(9, &arrows);
    let mut previous = fresh(&before);
    for now in (1..=10).map(|pages| diagram(9 + pages * 50, &arrows)) {
        (previous, before) = (update(&now, &before, &previous, Some(0)), now);
    }
    let in_column = |column: i32| previous.places.iter().filter(|place| place.column == column).count();
    assert!((1..=10).all(|column| in_column(column) <= 64) && in_column(12) == 0);
}
