use std::collections::BTreeMap;

use layout::{Layout, Path};

use crate::support::{self, Arrows, crossings, diagram, random_arrows};

fn fresh(count: u32, arrows: &[(u32, u32)]) -> Layout {
    support::fresh(&diagram(count, arrows))
}

/// Draws each distinct height as a line: letters are boxes, and `-` is a lane.
fn check(arrows: &str, expected: &str) {
    let ends = |arrow: &str| (u32::from(arrow.as_bytes()[0] - b'a'), u32::from(arrow.as_bytes()[2] - b'a'));
    let arrows: Arrows = arrows.split(' ').map(ends).collect();
    let layout = fresh(arrows.iter().map(|arrow| arrow.0.max(arrow.1) + 1).max().unwrap(), &arrows);
    let boxes = layout.places.iter().zip('a'..).map(|(place, letter)| (place.y, place.column, letter));
    let slots =
        layout.lanes.iter().flat_map(|lane| (lane.first_column..).zip(&lane.ys).map(|(column, &y)| (y, column, '-')));
    let width = layout.places.iter().map(|place| place.column as usize + 1).max().unwrap();
    let mut lines = BTreeMap::new();
    for (y, column, mark) in boxes.chain(slots) {
        lines.entry(y).or_insert_with(|| vec!['.'; width])[column as usize] = mark;
    }
    assert_eq!(lines.values().map(String::from_iter).collect::<Vec<_>>().join(" / "), expected);
}

fn size(layout: &Layout) -> (i32, i32) {
    let span = |values: Vec<i32>| values.iter().max().unwrap() - values.iter().min().unwrap();
    let (columns, ys) = layout.places.iter().map(|place| (place.column, place.y)).unzip();
    (span(columns) * layout::COLUMN_PITCH, span(ys))
}

#[test]
fn a_chain_is_level() {
    check("a>b b>c c>d", "abcd");
}

#[test]
fn a_fan_out_is_centred() {
    check("a>b a>c a>d", ".b / ac / .d");
}

#[test]
fn a_shortcut_gets_its_own_lane() {
    check("a>b b>c a>c", ".-. / abc");
}

#[test]
fn a_source_sits_beside_what_it_feeds() {
    check("a>b b>c d>c", "abc / .d.");
}

#[test]
fn a_returning_arrow_passes_under_both_its_ends() {
    check("a>b b>c c>d d>b", "abcd / .---");
}

#[test]
fn random_diagrams_hold_every_promise() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.u32(1..40);
        fresh(count, &random_arrows(&mut random, count));
    }
}

#[test]
fn a_tree_has_no_crossings() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (count, grows_right) = (random.u32(2..120), random.bool());
        let arrows = (1..count).map(|child| (random.u32(..child), child));
        let tree = diagram(count, &arrows.map(|(a, b)| if grows_right { (a, b) } else { (b, a) }).collect::<Arrows>());
        assert_eq!(crossings(&tree, &support::fresh(&tree)), 0, "seed {seed}");
    }
}

#[test]
fn clusters_are_found_whatever_their_numbering() {
    // Twenty clusters of six layers, numbered across them, with one arrow from each to another.
    let (mut random, node) =
        (fastrand::Rng::with_seed(1), |cluster: u32, layer: u32, at: u32| (layer * 8 + at) * 20 + cluster);
    let mut arrows = Arrows::new();
    for cluster in 0..20 {
        for (layer, at) in (1..6).flat_map(|layer| (0..16).map(move |at| (layer, at / 2))) {
            arrows.push((node(cluster, layer - 1, random.u32(..8)), node(cluster, layer, at)));
        }
        arrows.push((node(cluster, 2, 0), node((cluster + 7) % 20, 3, 0)));
    }
    let whole = diagram(960, &arrows);
    let layout = support::fresh(&whole);
    let is_far =
        |&&(from, to): &&(u32, u32)| (layout.places[from as usize].y - layout.places[to as usize].y).abs() > 900;
    assert!(whole.arrows.iter().filter(|arrow| arrow.0 % 20 == arrow.1 % 20).filter(is_far).count() < 15);
}

#[test]
fn a_chain_of_100_000_is_one_level_row() {
    let layout = fresh(100_000, &(1..100_000).map(|to| (to - 1, to)).collect::<Arrows>());
    assert!((0..).zip(&layout.places).all(|(column, place)| (place.column, place.y) == (column, layout.places[0].y)));
}

#[test]
fn a_ring_of_100_000_has_one_returning_arrow() {
    let layout = fresh(100_000, &(0..100_000).map(|from| (from, (from + 1) % 100_000)).collect::<Arrows>());
    assert_eq!(layout.routes.iter().filter(|route| route.returns).count(), 1);
}

#[test]
fn many_leaves_wrap_into_a_square_block_on_one_lane() {
    for leaves in [300, 50_000] {
        let layout = fresh(leaves + 1, &(1..=leaves).map(|leaf| (0, leaf)).collect::<Arrows>());
        let (width, height) = size(&layout);
        assert!(width < height * 3 / 2 && height < width * 3 / 2, "{width} by {height}");
        assert!(layout.lanes.len() == 1 && layout.lanes[0].ys.iter().all(|&y| y == layout.places[0].y));
        assert!(layout.places[1..].is_sorted_by_key(|place| (place.column, place.y)), "they read in order");
    }
}

#[test]
fn a_dense_pair_of_columns_holds_every_promise() {
    fresh(400, &(0..200).flat_map(|from| (200..400).map(move |to| (from, to))).collect::<Arrows>());
}

#[test]
fn nested_shortcuts_become_stubs_before_they_need_a_square_number_of_slots() {
    let arrows: Arrows =
        (1..20_000).map(|to| (to - 1, to)).chain((0..9_999).map(|from| (from, 19_999 - from))).collect();
    let layout = fresh(20_000, &arrows);
    assert!(layout.lanes.iter().map(|lane| lane.ys.len()).sum::<usize>() < 1_000_000);
    assert_eq!((layout.routes[1].path, layout.routes[19_997].path == Path::Stubs), (Path::Stubs, false));
}

#[test]
fn separate_parts_are_packed_to_a_screens_shape() {
    let (width, height) = size(&fresh(3_000, &(0..1_000).map(|pair| (pair * 2, pair * 2 + 1)).collect::<Arrows>()));
    assert!(height < width && width < height * 2, "{width} by {height}");
}
