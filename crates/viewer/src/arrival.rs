//! What holds still, and what the camera does, when one picture follows another.

use glam::DVec2;
use scene::{
    Action, Scene,
    controls::{Report, Shown},
};

use crate::stage::Stage;

/// The first two come with how far the world has moved under the anchor.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    /// Holds the anchor still.
    InPlace(DVec2),
    /// Starts with the anchor still, and moves to the opening position.
    Travel(DVec2),
    Cut,
    /// Only colours and words differ.
    Repaint,
}

/// Also tells the cards of `scene` where they come from.
pub fn plan(stage: &Stage, report: &Report, now: Option<&Shown>, scene: &mut Scene) -> Arrival {
    let (Some(before), Some(now)) = (&report.shown, now) else { return Arrival::Cut };
    let (old, camera) = (stage.scene(), stage.camera());
    let is_in_place = |card: u32| {
        old.id(card) == scene.id(card) && old.cards[card as usize].centre() == scene.cards[card as usize].centre()
    };
    if now.state == before.state
        && (old.cards.len(), old.segments.len(), old.summary.edges)
            == (scene.cards.len(), scene.segments.len(), scene.summary.edges)
        && (0..old.cards.len() as u32).all(is_in_place)
    {
        return Arrival::Repaint;
    }
    let has_recovered = before.summary.edges == 0 && before.summary.is_passing && now.summary.edges > 0;
    let added = now.state.actions.get(before.state.actions.len()..).filter(|_| now.state.continues(&before.state));
    if let Some(added) = added.filter(|added| !has_recovered && !added.iter().any(Action::starts_afresh)) {
        let shift = scene.follow(&old, added.last().and_then(Action::subject)).or_else(|| scene.follow(&old, None));
        return Arrival::InPlace(shift.unwrap_or_default());
    }

    let has_same_subject = match &now.summary.focus {
        Some(focus) => before.summary.focus.as_ref() == Some(focus),
        None => now.state.select == before.state.select,
    };
    let in_the_middle = |card: &u32| old.cards[*card as usize].rect().distance(camera.centre) as u64;
    let in_the_middle = (0..old.cards.len() as u32).min_by_key(in_the_middle).map(|card| old.id(card));
    let anchors = [
        report.selected.as_deref().filter(|_| has_same_subject),
        scene.focus.map(|card| scene.id(card)),
        in_the_middle.filter(|_| has_same_subject),
    ];
    let anchor =
        anchors.into_iter().flatten().find(|id| old.find(id).is_some() && scene.find(id).is_some()).map(str::to_owned);
    let is_regrouped = (&now.state.group, now.state.is_incident) != (&before.state.group, before.state.is_incident)
        || now.summary.closed_groups.abs_diff(before.summary.closed_groups) > 1;
    let was_in_sight = scene.focus.is_none() && camera.sees(old.bounds);
    let holds_still = has_same_subject && anchor.is_some() && !(has_recovered || is_regrouped || was_in_sight);
    match (anchor.is_some() || has_same_subject).then(|| scene.follow(&old, anchor.as_deref())).flatten() {
        Some(shift) if holds_still => Arrival::InPlace(shift),
        Some(shift) => Arrival::Travel(shift),
        None => Arrival::Cut,
    }
}
