//! The large shapes of a scene: its groups with what they hold, its connected parts, and the bundles between groups.

use foldhash::HashMap;
use layout::{Adjacency, Diagram, Layout};
use model::{Direction, Status};

use crate::{
    Bundle, CARD_WIDTH, Group, Grouping, Icon, Rect, Scene, Shape, Tally,
    card::column_x,
    label::{count, counted},
    outline::{Outline, key_of},
    plan::{NONE, Plan, Subject},
    trace,
};

/// Beside a frame's cards: for the innermost, for each frame around that, and the most that a gutter has room for.
const PADDING: [i32; 3] = [14, 8, 46];
/// Smaller parts get no outline.
const OUTLINED_PART: usize = 12;

/// Gives the position in the scene of each of the plan's groups that is drawn. A closed one gets its bounds later.
pub fn add_groups(scene: &mut Scene, outline: &Outline, plan: &Plan, diagram: &Diagram, layout: &Layout) -> Vec<u32> {
    let (list, tallies) = (&plan.groups.list, tallies(outline, plan));
    let (mut bounds, mut padding) = (vec![None; list.len()], vec![PADDING[0]; diagram.groups.len()]);
    for (at, (group, frame)) in diagram.groups.iter().zip(&layout.frames).enumerate().rev() {
        let wider = (padding[at] + PADDING[1]).min(PADDING[2]);
        group.parent.iter().for_each(|&parent| padding[parent as usize] = wider.max(padding[parent as usize]));
        let reach = f64::from(CARD_WIDTH / 2 + padding[at]);
        bounds[plan.open[at] as usize] = frame.map(|it| Rect {
            min: [column_x(it.first_column) - reach, it.top.into()],
            max: [column_x(it.last_column) + reach, it.bottom.into()],
        });
    }
    for subject in &plan.subjects {
        let Subject::Group(closed) = *subject else { break };
        bounds[closed as usize] = Some(Rect::default());
    }
    let mut drawn_as = vec![NONE; list.len()];
    for (at, (group, tally)) in list.iter().zip(tallies).enumerate() {
        let Some(bounds) = bounds[at] else { continue };
        drawn_as[at] = scene.groups.len() as u32;
        scene.groups.push(Group {
            id: group.id.clone(),
            title: group.title.clone(),
            note: note(&tally),
            mark: [Icon::Layers, Icon::Folder, Icon::Person, Icon::Tag, Icon::Job][group.by as usize],
            bounds,
            parent: group.parent.map(|parent| drawn_as[parent as usize]).filter(|&parent| parent != NONE),
            is_closed: group.is_closed,
            tally,
            is_new: false,
        });
    }
    drawn_as
}

fn tallies(outline: &Outline, plan: &Plan) -> Vec<Tally> {
    let (groups, mut tallies) = (&plan.groups, vec![Tally::default(); plan.groups.list.len()]);
    for (node, &group) in outline.table.nodes.iter().zip(&groups.of) {
        groups.around(group).for_each(|group| tallies[group as usize].statuses[node.asset.status as usize] += 1);
    }
    for &(from, to, _) in &plan.edges[..plan.view.edges.len()] {
        let [mut left, mut entered] = [from, to].map(|end| groups.of[end as usize]);
        // A group comes after those around it, so the later of the two cannot hold both ends.
        while let Some(inner) = left.max(entered).filter(|_| left != entered) {
            let (end, side) =
                if left > entered { (&mut left, Direction::Downstream) } else { (&mut entered, Direction::Upstream) };
            tallies[inner as usize].edges[side] += 1;
            *end = groups.list[inner as usize].parent;
        }
    }
    tallies
}

fn note(tally: &Tally) -> String {
    let (assets, status) = (counted(tally.assets(), "asset"), tally.status());
    match tally.statuses[status as usize] {
        some if status >= Status::Running => [&*assets, " · ", &count(some), " ", status.as_str()].concat(),
        _ => assets,
    }
}

/// Outlines for the larger connected parts, when there are several, each titled by its commonest parent.
pub fn add_parts(scene: &mut Scene, diagram: &Diagram, layout: &Layout) {
    let parts = layout.places.iter().map(|place| place.part);
    let parts = Adjacency::new(parts.clone().max().map_or(0, |last| last as usize + 1), parts.zip(0..));
    let mut places = HashMap::<u64, u32>::default();
    for members in (0..parts.count() as u32).map(|part| &parts[part]) {
        let is_plain = |&&card: &&u32| {
            diagram.blocks[card as usize].group.is_none() && scene.cards[card as usize].shape == Shape::Asset
        };
        if !(OUTLINED_PART..layout.places.len()).contains(&members.len())
            || members.iter().filter(is_plain).count() * 2 < members.len()
        {
            continue;
        }
        places.clear();
        members.iter().for_each(|&card| *places.entry(key_of(scene.place(card))).or_default() += 1);
        let most = members
            .iter()
            .map(|&card| scene.place(card))
            .find(|place| places[&key_of(place)] as usize * 2 > members.len());
        let size = members.len() as u32;
        let (title, note) = match most.filter(|place| !place.is_empty()) {
            Some(place) => (place.to_owned(), counted(size, "asset")),
            None => (counted(size, "connected asset"), String::new()),
        };
        let bounds =
            members.iter().map(|&card| scene.cards[card as usize].rect()).reduce(Rect::union).unwrap_or_default();
        scene.groups.push(Group {
            title,
            note,
            bounds: bounds.grown(glam::dvec2(PADDING[2].into(), 20.0)),
            ..Group::default()
        });
    }
}

/// Merges the edges between each two groups that the user has chosen. A job's group is too small to see from afar.
pub fn add_bundles(scene: &mut Scene, plan: &Plan, diagram: &Diagram, drawn_as: &[u32]) {
    let list = &plan.groups.list;
    if list.iter().all(|group| group.by == Grouping::Job) {
        return;
    }
    let chosen = |card: u32| {
        let innermost = match plan.subjects[card as usize] {
            Subject::Group(closed) => Some(closed),
            _ => diagram.blocks[card as usize].group.map(|group| plan.open[group as usize]),
        };
        plan.groups.around(innermost).find(|&group| list[group as usize].by != Grouping::Job)
    };
    let (mut between, mut bundled, mut is_own) =
        (HashMap::<u64, u32>::default(), Vec::new(), vec![0; scene.segments.len()]);
    for edge in scene.edges.iter_mut().filter(|edge| edge.drawn_as[0] != NONE) {
        let cards = Direction::BOTH.map(|side| plan.block_of[edge.ends[side] as usize]);
        match cards.map(chosen) {
            [Some(from), Some(to)] if from != to => {
                let next = between.len() as u32;
                edge.drawn_as[1] = *between.entry(u64::from(from) << 32 | u64::from(to)).or_insert(next);
                let mut ends = cards.map(|card| scene.cards[card as usize].centre());
                // From side to side, where the two frames face each other.
                if let [Some(from), Some(to)] =
                    [from, to].map(|group| scene.groups.get(drawn_as[group as usize] as usize))
                    && from.bounds.max[0] < to.bounds.min[0]
                {
                    (ends[0].x, ends[1].x) = (from.bounds.max[0], to.bounds.min[0]);
                }
                bundled.push((edge.drawn_as[1], ends));
            }
            _ => trace::light(&scene.segments, edge.drawn_as[0], &mut is_own),
        }
    }
    scene.segments.iter_mut().zip(is_own).for_each(|(segment, is_own)| segment.is_bundled = is_own == 0);

    // A bundle runs as its most typical edge does. The mean of their ends may be in empty space.
    let members = Adjacency::new(between.len(), bundled.iter().map(|edge| edge.0).zip(0..));
    let bundle = |bundle: u32| {
        let (edges, count) = (members[bundle].iter().map(|&edge| bundled[edge as usize].1), members[bundle].len());
        let means = [0, 1].map(|end| edges.clone().map(|ends| ends[end]).sum::<glam::DVec2>() / count as f64);
        let typical = edges.min_by_key(|ends| (ends[0].distance(means[0]) + ends[1].distance(means[1])) as u64);
        Bundle { ends: typical.unwrap_or(means).map(|end| end.as_ivec2().into()), count: count as u32 }
    };
    scene.bundles = (0..between.len() as u32).map(bundle).collect();
}
