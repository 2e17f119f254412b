//! Every layout made here goes through `verify`, which checks all of the crate's promises by brute force.

use std::collections::BTreeMap;

use layout::{Block, Layout, Path};

type Arrows = Vec<(u32, u32)>;

fn blocks(keys: impl IntoIterator<Item = u32>) -> Vec<Block<u32>> {
    keys.into_iter().map(|key| Block { key, height: if key % 5 == 4 { 27 } else { 44 }, precedence: 0 }).collect()
}

fn reaches(arrows: &[(u32, u32)], from: u32, to: u32) -> bool {
    let mut seen = vec![from];
    while let Some(next) = arrows.iter().find(|arrow| seen.contains(&arrow.0) && !seen.contains(&arrow.1)) {
        seen.push(next.1);
    }
    seen.contains(&to)
}

fn verify(blocks: &[Block<u32>], arrows: &[(u32, u32)], layout: &Layout<u32>) {
    let mut occupied: BTreeMap<i32, Vec<(i32, i32)>> = BTreeMap::new();
    for (block, place) in blocks.iter().zip(&layout.places) {
        occupied.entry(place.column).or_default().push((place.y - block.height / 2, place.y + block.height / 2));
    }
    for lane in &layout.lanes {
        (lane.first_column..).zip(&lane.ys).for_each(|(column, &y)| occupied.entry(column).or_default().push((y, y)));
    }
    for (column, mut extents) in occupied {
        extents.sort_unstable();
        assert!(extents.windows(2).all(|pair| pair[0].1 + 8 <= pair[1].0), "column {column} is crowded: {extents:?}");
    }

    for (&(from, to), route) in arrows.iter().zip(&layout.routes) {
        let [start, end] = [from, to].map(|end| layout.places[end as usize]);
        let (left, right) = if route.returns { (end, start) } else { (start, end) };
        match route.path {
            Path::Loop => assert_eq!(from, to),
            Path::Direct => assert_eq!(left.column + 1, right.column),
            Path::Stubs => assert!(left.column + 1 < right.column),
            Path::Lane(lane) => {
                let lane = &layout.lanes[lane as usize];
                assert!([from, to].contains(&lane.owner) && left.column + 1 < right.column);
                assert!(
                    lane.first_column <= left.column + 1 && right.column <= lane.first_column + lane.ys.len() as i32
                );
            }
        }
        let in_cycle = start.cycle.is_some() && start.cycle == end.cycle;
        assert!(in_cycle || !route.returns, "{from}>{to} points left outside a cycle");
        if arrows.len() < 100 && from != to {
            assert_eq!(in_cycle, reaches(arrows, to, from), "{from}>{to}");
        }
    }
}

fn fresh(count: u32, arrows: &[(u32, u32)]) -> Layout<u32> {
    let layout = layout::fresh(&blocks(0..count), arrows, None);
    verify(&blocks(0..count), arrows, &layout);
    layout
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

fn random_arrows(random: &mut fastrand::Rng, count: u32) -> Arrows {
    let cyclic = random.bool();
    let arrows = (0..random.u32(..count * 2)).map(|_| (random.u32(..count), random.u32(..count)));
    arrows.map(|(from, to)| if cyclic { (from, to) } else { (from.min(to), from.max(to)) }).collect()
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
    check("a>b b>c d>c", "ab. / ..c / .d.");
}

#[test]
fn shuffled_input_gives_the_same_picture() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.u32(1..40);
        let arrows = random_arrows(&mut random, count);
        let expected = fresh(count, &arrows);

        let mut keys: Vec<u32> = (0..count).collect();
        random.shuffle(&mut keys);
        let at = |key: u32| keys.iter().position(|&other| other == key).unwrap() as u32;
        let mut shuffled: Arrows = arrows.iter().map(|&(from, to)| (at(from), at(to))).collect();
        random.shuffle(&mut shuffled);
        let layout = layout::fresh(&blocks(keys.clone()), &shuffled, None);
        verify(&blocks(keys.clone()), &shuffled, &layout);
        assert!(
            keys.iter().zip(&layout.places).all(|(&key, place)| expected.places[key as usize] == *place),
            "seed {seed}"
        );
        assert!(layout.lanes.iter().map(|lane| &lane.ys).eq(expected.lanes.iter().map(|lane| &lane.ys)), "seed {seed}");
    }
}

#[test]
fn growing_and_shrinking_keep_the_anchor_and_the_order() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let all = random_arrows(&mut random, 40);
        let first = |count: u32| all.iter().copied().filter(|arrow| arrow.0.max(arrow.1) < count).collect::<Arrows>();
        let mut before = fresh(10, &first(10));
        for _ in 0..5 {
            let (count, anchor) = (random.u32(10..=40), random.usize(..10));
            let after = layout::update(&blocks(0..count), &first(count), &before, Some(anchor as u32));
            verify(&blocks(0..count), &first(count), &after);
            let spot = |layout: &Layout<u32>| (layout.places[anchor].column, layout.places[anchor].y);
            assert_eq!(spot(&after), spot(&before), "seed {seed}");
            let stayed: Vec<_> =
                before.places.iter().zip(&after.places).filter(|(old, new)| old.column == new.column).collect();
            for (a, b) in stayed.iter().flat_map(|a| stayed.iter().map(move |b| (a, b))) {
                assert!(
                    a.0.column != b.0.column || (a.0.y < b.0.y) == (a.1.y < b.1.y),
                    "seed {seed}: two boxes swapped"
                );
            }
            before = after;
        }
    }
}

#[test]
fn an_update_that_changes_nothing_moves_nothing() {
    for seed in 0..200 {
        let arrows = random_arrows(&mut fastrand::Rng::with_seed(seed), 30);
        let before = fresh(30, &arrows);
        assert_eq!(layout::update(&blocks(0..30), &arrows, &before, None), before, "seed {seed}");
    }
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
fn a_star_of_50_000_and_a_dense_pair_of_columns_hold_every_promise() {
    fresh(50_001, &(1..=50_000).map(|leaf| (0, leaf)).collect::<Arrows>());
    fresh(400, &(0..200).flat_map(|from| (200..400).map(move |to| (from, to))).collect::<Arrows>());
}

#[test]
fn nested_shortcuts_become_stubs_before_they_need_a_square_number_of_slots() {
    let arrows: Arrows =
        (1..20_000).map(|to| (to - 1, to)).chain((0..9_999).map(|from| (from, 19_999 - from))).collect();
    let layout = fresh(20_000, &arrows);
    assert!(layout.lanes.iter().map(|lane| lane.ys.len()).sum::<usize>() < 1_000_000);
    assert_eq!((layout.routes[19_999].path, layout.routes.last().unwrap().path == Path::Stubs), (Path::Stubs, false));
}

#[test]
fn separate_parts_are_packed_to_a_screens_shape() {
    let layout = fresh(3_000, &(0..1_000).map(|pair| (pair * 2, pair * 2 + 1)).collect::<Arrows>());
    let width = layout.places.iter().map(|place| place.column).max().unwrap() * layout::COLUMN_PITCH;
    let height = layout.places.iter().map(|place| place.y).max().unwrap();
    assert!(height < width && width < height * 2, "{width} by {height}");
}
