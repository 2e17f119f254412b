use layout::{Block, Diagram, Group};

use crate::support::{Arrows, diagram, drawing, fresh, random_arrows, update};

const GROUP_KEYS: u64 = 1 << 32;

/// Box `at` is in group `of[at]`, and group `at` in `parents[at]`. A closed group becomes one box.
fn grouped(plain: &Diagram, of: &[Option<u32>], parents: &[Option<u32>], closed: Option<u32>) -> Diagram {
    let around = |group: Option<u32>| std::iter::successors(group, |&group| parents[group as usize]);
    let is_enclosed = |group: Option<u32>| around(group).any(|outer| Some(outer) == closed);
    let is_used = |group: u32| of[..plain.blocks.len()].iter().any(|&it| around(it).any(|outer| outer == group));
    let open: Vec<u32> = (0..parents.len() as u32).filter(|&it| is_used(it) && !is_enclosed(Some(it))).collect();
    let number = |group: Option<u32>| group.map(|group| open.binary_search(&group).unwrap() as u32);
    let mut blocks = Vec::from_iter(closed.filter(|&it| is_used(it)).map(|closed| Block {
        key: GROUP_KEYS + u64::from(closed),
        height: 60,
        precedence: 0,
        group: number(parents[closed as usize]),
    }));
    let block_of = |(block, &group): (&Block, _)| {
        blocks.extend((!is_enclosed(group)).then(|| Block { group: number(group), ..*block }));
        if is_enclosed(group) { 0 } else { blocks.len() as u32 - 1 }
    };
    let block_of: Vec<u32> = plain.blocks.iter().zip(of).map(block_of).collect();
    let arrows: Arrows =
        plain.arrows.iter().map(|&(from, to)| (block_of[from as usize], block_of[to as usize])).collect();
    let groups = open.iter().map(|&it| Group { key: GROUP_KEYS + u64::from(it), parent: number(parents[it as usize]) });
    Diagram { arrows: diagram(blocks.len() as u32, &arrows).arrows, groups: groups.collect(), blocks }
}

fn random_groups(random: &mut fastrand::Rng, boxes: u32) -> (Vec<Option<u32>>, Vec<Option<u32>>) {
    let parents = (0..6).map(|group| (group > 0 && random.bool()).then(|| random.u32(..group))).collect();
    ((0..boxes).map(|_| Some(random.u32(..8)).filter(|&group| group < 6)).collect(), parents)
}

#[test]
fn nested_frames_hold_their_members_and_nothing_else_through_any_change() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (arrows, (of, parents)) = (random_arrows(&mut random, 40), random_groups(&mut random, 40));
        let mut before = grouped(&diagram(random.u32(1..=40), &arrows), &of, &parents, None);
        let mut previous = fresh(&before);
        for _ in 0..4 {
            let closed = random.bool().then(|| random.u32(..6));
            let now = grouped(&diagram(random.u32(1..=40), &arrows), &of, &parents, closed);
            let anchor = now.blocks[random.usize(..now.blocks.len())].key;
            let layout = update(&now, &before, &previous, Some(anchor));
            let [was, is] = [(&before, &previous), (&now, &layout)].map(|(diagram, layout)| {
                diagram
                    .blocks
                    .iter()
                    .position(|block| block.key == anchor)
                    .map(|at| (layout.places[at].column, layout.places[at].y))
            });
            assert!(was.is_none() || was == is, "seed {seed}");
            (before, previous) = (now, layout);
        }
    }
}

#[test]
fn an_update_that_changes_nothing_moves_no_frame() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (arrows, (of, parents)) = (random_arrows(&mut random, 30), random_groups(&mut random, 30));
        let same = grouped(&diagram(30, &arrows), &of, &parents, None);
        let previous = fresh(&same);
        assert_eq!(drawing(update(&same, &same, &previous, None)), drawing(previous), "seed {seed}");
    }
}

#[test]
fn a_group_opens_and_closes_with_its_top_where_it_was() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (plain, (mut of, parents)) = (diagram(30, &random_arrows(&mut random, 30)), random_groups(&mut random, 30));
        of[0] = Some(0);
        let [open, closed] = [None, Some(0)].map(|closed| grouped(&plain, &of, &parents, closed));
        let [was_open, was_closed] = [&open, &closed].map(fresh);
        let opened = update(&open, &closed, &was_closed, Some(GROUP_KEYS));
        assert!((opened.frames[0].unwrap().top - (was_closed.places[0].y - 30)).abs() <= 1, "seed {seed}");
        let shut = update(&closed, &open, &was_open, Some(GROUP_KEYS));
        assert_eq!(shut.places[0].y - 30, was_open.frames[0].unwrap().top, "seed {seed}");
    }
}

#[test]
fn a_group_lies_left_of_one_that_it_feeds_and_one_that_is_entered_again_needs_no_return() {
    let fed = grouped(&diagram(5, &[(0, 1), (1, 2), (0, 3), (3, 4)]), &[0, 0, 0, 1, 1].map(Some), &[None; 2], None);
    let frames = fresh(&fed).frames;
    assert!(frames[0].unwrap().last_column < frames[1].unwrap().first_column);

    let entered_again = grouped(&diagram(3, &[(0, 1), (1, 2)]), &[0, 1, 0].map(Some), &[None; 2], None);
    assert!(fresh(&entered_again).routes.iter().all(|route| !route.returns));
}

#[test]
fn frames_are_given_up_before_they_span_a_square_number_of_columns() {
    let chain = diagram(20_000, &(1..20_000).map(|to| (to - 1, to)).collect::<Arrows>());
    let of: Vec<_> = (0..20_000).map(|at| Some(at % 100)).collect();
    let frames = fresh(&grouped(&chain, &of, &[None; 100], None)).frames;
    assert!((1..50).contains(&frames.iter().flatten().count()));
}

#[test]
fn a_large_group_and_a_stack_of_small_ones_spread_over_columns() {
    // Fifty sources of twenty tables each feed one group of a thousand.
    let plain = diagram(2_000, &(0..1_000).map(|source| (source, source + 1_000)).collect::<Arrows>());
    let of: Vec<_> = (0..2_000).map(|at| Some((at / 20).min(50))).collect();
    let layout = fresh(&grouped(&plain, &of, &[None; 51], None));
    let in_column = |column: i32| layout.places.iter().filter(|place| place.column == column).count();
    assert!((0..20).all(|column| in_column(column) <= 250) && in_column(12) == 0);
}

#[test]
fn an_opened_group_is_laid_out_as_well_as_a_fresh_one() {
    // A chain against the numbering, with one arrow back.
    let plain = diagram(12, &(1..12).map(|at| (at, at - 1)).chain([(0, 11)]).collect::<Arrows>());
    let [open, closed] = [None, Some(0)].map(|closed| grouped(&plain, &[Some(0); 12], &[None], closed));
    let opened = update(&open, &closed, &fresh(&closed), Some(GROUP_KEYS));
    assert_eq!(opened.routes.iter().filter(|route| route.returns).count(), 1);
}
