//! Gives an arranged view its words and colours.

use layout::{Diagram, Layout, Path};
use model::{Asset, Direction, Kind, Sides, Status, Time};

use crate::{
    Barrier, CARD_WIDTH, Card, Icon, Ink, Scene, Shape, Summary, ViewState,
    composer::Arranged,
    frames,
    label::{self, count, counted},
    lens::{Lens, Palette, status_look},
    outline::Outline,
    overflow_id,
    plan::{NONE, Plan, Subject},
    view::{Overflow, Standing, View},
};

pub fn scene(
    outline: &Outline,
    Arranged { plan, routes, cycles }: Arranged,
    diagram: &Diagram,
    layout: &Layout,
    state: &ViewState,
) -> Scene {
    let shown: Vec<u32> = (0..outline.len() as u32).filter(|&at| plan.view.shown[at as usize]).collect();
    let assets: Vec<&Asset> = shown.iter().map(|&at| outline.asset(at)).collect();
    let palette = Palette::new(state.lens, &assets);
    let mut scene =
        Scene { legend: palette.legend(&assets), segments: routes.segments, edges: routes.edges, ..Scene::default() };
    let drawn_as = frames::add_groups(&mut scene, outline, &plan, diagram, layout);
    add_cards(&mut scene, outline, &plan, &palette, &drawn_as);
    for (card, place) in scene.cards.iter_mut().zip(&layout.places) {
        (card.column, card.y) = (place.column, place.y);
        if let Shape::Group(group) = card.shape {
            scene.groups[group as usize].bounds = card.rect();
        }
    }

    let mut unshown: Vec<Sides<u32>> = vec![Sides::default(); outline.len()];
    shown.iter().for_each(|&at| unshown[at as usize] = Sides::from_fn(|side| plan.view.unshown(outline, at, side)));
    // An overflow card takes over the count from its hub's handle.
    plan.view.overflows.iter().for_each(|overflow| unshown[overflow.hub as usize][overflow.direction] = 0);
    for at in shown.iter().map(|&at| at as usize) {
        let (card, hidden) = (&mut scene.cards[plan.block_of[at] as usize], outline.table.nodes[at].hidden);
        card.unshown = Sides::from_fn(|side| card.unshown[side] + unshown[at][side]);
        card.has_unfetched = Sides::from_fn(|side| hidden.is_none_or(|hidden| hidden[side] > 0));
        let node = &outline.table.nodes[at];
        for (barrier, counts) in [(Barrier::Filtered, node.filtered), (Barrier::Restricted, node.restricted)] {
            card.barriers = Sides::from_fn(|side| card.barriers[side].max((counts[side] > 0).then_some(barrier)));
        }
        card.is_likely_cause |= outline.table.cause == Some(at as u32);
        card.is_uncertain |= hidden.is_none();
        card.in_cycle |= cycles[at].is_some();
    }
    let loops = plan.edges.iter().filter(|edge| edge.0 == edge.1);
    for card in loops.clone().map(|edge| plan.block_of[edge.0 as usize] as usize) {
        let card = &mut scene.cards[card];
        *(if matches!(card.shape, Shape::Group(_)) { &mut card.in_cycle } else { &mut card.feeds_itself }) = true;
    }

    let closed_groups = scene.groups.iter().filter(|group| group.is_closed).count();
    let focus = outline.table.focus.map(|focus| outline.asset(focus));
    scene.focus = outline.table.focus.map(|focus| plan.block_of[focus as usize]).filter(|&card| card != NONE);
    scene.summary = Summary {
        focus: focus.map(|it| (it.id.as_str().to_owned(), it.place_and_leaf().1.to_owned())),
        lens: Some(palette.lens),
        assets: plan.view.standings.iter().filter(|&&it| it != Standing::Outside).count() as u32,
        filtered: outline.table.filtered,
        is_incident: state.is_incident && focus.is_some(),
        is_outdated: outline.is_outdated,
        frozen_at: outline.table.frozen_at.map(Time::micros),
        shown: shown.len() as u32,
        enclosed: (shown.len() + closed_groups + plan.view.overflows.len() - scene.cards.len()) as u32,
        edges: plan.view.edges.len() as u32,
        cycles: cycles.iter().flatten().max().map_or(0, |last| last + 1) + loops.count() as u32,
        open_groups: plan.open.len() as u32,
        closed_groups: closed_groups as u32,
        stubs: layout.routes.iter().filter(|route| route.path == Path::Stubs).count() as u32,
        unframed: layout.frames.iter().filter(|frame| frame.is_none()).count() as u32,
        gaps: outline.table.gaps.iter().map(|gap| gap.text.clone()).collect(),
        is_passing: outline.table.gaps.iter().any(|gap| gap.is_passing),
    };
    frames::add_parts(&mut scene, diagram, layout);
    frames::add_bundles(&mut scene, &plan, diagram, &drawn_as);
    scene.card_of = plan.block_of;
    scene.index();
    scene
}

/// `drawn_as` gives each of the plan's groups its position in the scene.
fn add_cards(scene: &mut Scene, outline: &Outline, plan: &Plan, palette: &Palette, drawn_as: &[u32]) {
    let has_status = palette.has_status;
    let names = plan.subjects.iter().map(|subject| match *subject {
        Subject::Asset(at) => {
            (outline.asset(at).place_and_leaf().1, Shape::of(outline.asset(at).kind).label_room(has_status))
        }
        Subject::Group(at) => (&*plan.groups.list[at as usize].title, Shape::Asset.label_room(has_status)),
        Subject::Overflow(_) => ("", 0.0),
    });
    let names: Vec<_> = names.collect();
    for ((subject, label), (_, room)) in plan.subjects.iter().zip(label::shorten_all(&names)).zip(&names) {
        match *subject {
            Subject::Asset(at) => {
                let (asset, shape) = (outline.asset(at), Shape::of(outline.asset(at).kind));
                let card = Card {
                    shape,
                    width: shape.width(&label),
                    tone: palette.tone(asset),
                    is_tinted: palette.tints(asset),
                    mark: Icon::for_asset(asset),
                    status: has_status.then_some(asset.status),
                    collapsible: plan.view.opened[at as usize],
                    ..Card::default()
                };
                scene.push(
                    card,
                    [asset.id.as_str(), &asset.name, &label, &label::keep_end(asset.place_and_leaf().0, room * 1.2)],
                );
            }
            Subject::Group(at) => {
                let group = scene.groups[drawn_as[at as usize] as usize].clone();
                let shown = if palette.lens == Lens::Status { group.tally.status() } else { Status::Unknown };
                let (shape, tone) = (Shape::Group(drawn_as[at as usize]), status_look(shown).0);
                let (is_tinted, status) = (shown >= Status::Skipped, has_status.then_some(group.tally.status()));
                let card =
                    Card { shape, width: CARD_WIDTH, tone, is_tinted, mark: group.mark, status, ..Card::default() };
                scene.push(card, [&group.id, &group.title, &label, &group.note]);
            }
            Subject::Overflow(at) => add_overflow(scene, outline, &plan.view, &plan.view.overflows[at as usize]),
        }
    }
}

fn add_overflow(scene: &mut Scene, outline: &Outline, view: &View, overflow: &Overflow) {
    let Overflow { hub, direction, failing, .. } = *overflow;
    let label = [&*count(overflow.count), " more ", direction.as_str()].concat();
    let (note, tone) = if failing > 0 {
        (count(failing) + " failing inside", Ink::Red)
    } else {
        (kinds(outline, view, hub, direction), Ink::Grey)
    };
    let card = Card {
        shape: Shape::Overflow(direction),
        width: CARD_WIDTH,
        tone,
        is_tinted: failing > 0,
        mark: Icon::More,
        ..Card::default()
    };
    scene.push(card, [&overflow_id(outline.asset(hub).id.as_str(), direction), &label, &label, &note]);
}

/// The commonest kind in a fold, and the rest.
fn kinds(outline: &Outline, view: &View, hub: u32, direction: Direction) -> String {
    let mut counts = [0; Kind::ALL.len()];
    let folded = outline.neighbours[direction][hub].iter().filter(|&&it| !view.shown[it as usize]);
    folded.for_each(|&it| counts[outline.asset(it).kind as usize] += 1);
    let named = |kind: Kind| counted(counts[kind as usize], kind.as_str());
    let first = Kind::ALL.into_iter().max_by_key(|&kind| counts[kind as usize]).unwrap_or_default();
    let others: Vec<Kind> = Kind::ALL.into_iter().filter(|&kind| kind != first && counts[kind as usize] > 0).collect();
    match (outline.unfetched(hub, direction), &others[..]) {
        (0, []) => named(first),
        (0, &[second]) => named(first) + ", " + &named(second),
        (0, _) => named(first) + ", " + &counted(others.iter().map(|&kind| counts[kind as usize]).sum(), "other"),
        (unfetched, _) => count(unfetched) + " of them not loaded",
    }
}
