//! Keeps a view's layout from one request to the next.
//!
//! Promise: a state gives the same layout whether it was reached click by click or opened from a link, because both
//! are one fresh layout and then one incremental step for each action.

use glam::IVec2;
use layout::{Block, Layout, Place};
use model::{Answer, AssetId, Direction, Gap, Kind};

use crate::{Action, Scene, ViewState, build, outline::Outline, scene::Shape, view::View};

/// Steps that can be undone exactly, by collapsing what was just expanded or the other way round.
const UNDO_DEPTH: usize = 8;

/// An asset's card, or the overflow card on one of its sides. Those sort last, and so sit below their siblings.
pub type Key = (Option<Direction>, AssetId);

pub struct Composer {
    outline: Outline,
    /// The state last composed, and the steps that led to its layout, which is the last of them.
    history: Option<(ViewState, Vec<Step>)>,
}

/// Boxes are the shown assets in order, and then the overflow cards. So are the arrows.
#[derive(Clone)]
pub struct Step {
    pub keys: Vec<Key>,
    pub arrows: Vec<(u32, u32)>,
    pub layout: Layout<Key>,
}

impl Default for Composer {
    fn default() -> Self {
        Self { outline: Outline::new(Answer::default()), history: None }
    }
}

impl Composer {
    /// Refuses an outage as the answer to an action, so that the picture stays and the action can be taken back.
    pub fn set_answer(&mut self, answer: Answer, state: &ViewState) -> Result<(), Gap> {
        let is_action = self.history.as_ref().is_some_and(|(earlier, _)| state.continues(earlier) && state != earlier);
        if let Some(outage) = answer.outage().filter(|_| is_action) {
            return Err(outage.clone());
        }
        // What was missing is not a step from the last picture, and a link would lay it out afresh.
        if self.outline.answer.gaps.iter().any(Gap::is_passing) {
            self.history.iter_mut().for_each(|(earlier, _)| *earlier = ViewState::default());
        }
        self.outline = Outline::new(answer);
        Ok(())
    }

    pub fn compose(&mut self, state: &ViewState) -> Scene {
        let (earlier, mut steps) = self.history.take().unwrap_or_default();
        let before = steps.last().cloned();
        let done = if before.is_some() && state.continues(&earlier) { earlier.actions.len() + 1 } else { 0 };
        if done == 0 {
            steps.clear();
        }
        let mut view = None;
        for count in done.min(state.actions.len())..=state.actions.len() {
            let actions = &state.actions[..count];
            self.advance(view.insert(View::new(&self.outline, state, actions)), actions.last(), &mut steps);
        }
        let (view, step) = (view.expect("the loop runs"), steps.last().expect("the loop runs"));
        let acted_on = state.actions.last().filter(|_| done > 0).map(|action| action.id.as_str().into());
        let anchor = acted_on.or_else(|| self.outline.answer.focus.clone());
        let mut scene = build::scene(&self.outline, &view, step);
        if let Some(before) = before {
            animate(&mut scene, &before, step, anchor.map(|id| (None, id)));
        }
        self.history = Some((state.clone(), steps));
        scene
    }

    fn advance(&self, view: &View, action: Option<&Action>, steps: &mut Vec<Step>) {
        let (blocks, arrows) = self.diagram(view);
        let keys: Vec<Key> = blocks.iter().map(|block| block.key.clone()).collect();
        if let Some(same) = steps.iter().rposition(|step| step.keys == keys && step.arrows == arrows)
            && same + 2 >= steps.len()
        {
            return steps.truncate(same + 1);
        }
        let position = |id: &str| keys.binary_search(&(None, id.into())).ok().map(|at| at as u32);
        let layout = match steps.last() {
            Some(last) => layout::update(&blocks, &arrows, &last.layout, action.and_then(|it| position(&it.id))),
            None => {
                layout::fresh(&blocks, &arrows, self.outline.answer.focus.as_ref().and_then(|id| position(id.as_str())))
            }
        };
        steps.push(Step { keys, arrows, layout });
        steps.drain(..steps.len().saturating_sub(UNDO_DEPTH));
    }

    fn diagram(&self, view: &View) -> (Vec<Block<Key>>, Vec<(u32, u32)>) {
        let assets = &self.outline.answer.assets;
        let (mut blocks, mut block_of) = (Vec::new(), vec![0; assets.len()]);
        for (at, asset) in assets.iter().map(|node| &node.asset).enumerate().filter(|&(at, _)| view.shown[at]) {
            block_of[at] = blocks.len() as u32;
            // A cycle reads best from where data enters it, and with a job's write pointing forward.
            let precedence = match asset.kind {
                Kind::Api | Kind::Topic | Kind::File => 0,
                Kind::Job => 1,
                _ => 2,
            };
            blocks.push(Block { key: (None, asset.id.clone()), height: Shape::of(asset.kind).height(), precedence });
        }
        let ends = view.edges.iter().map(|&edge| self.outline.ends[edge as usize]);
        let mut arrows: Vec<_> = ends.map(|(from, to)| (block_of[from as usize], block_of[to as usize])).collect();
        for overflow in &view.overflows {
            let (hub, card) = (block_of[overflow.hub as usize], blocks.len() as u32);
            arrows.push(if overflow.direction == Direction::Downstream { (hub, card) } else { (card, hub) });
            let key = (Some(overflow.direction), assets[overflow.hub as usize].asset.id.clone());
            blocks.push(Block { key, height: Shape::Asset.height(), precedence: 0 });
        }
        (blocks, arrows)
    }
}

/// Says where each card comes from, in coordinates in which the anchor has not moved. New cards come out of it.
fn animate(scene: &mut Scene, before: &Step, after: &Step, anchor: Option<Key>) {
    let spot = |place: &Place| IVec2::new(place.column * layout::COLUMN_PITCH, place.y);
    let old: foldhash::HashMap<&Key, IVec2> = before.keys.iter().zip(before.layout.places.iter().map(spot)).collect();
    let anchor = anchor.and_then(|key| Some((*old.get(&key)?, after.keys.binary_search(&key).ok()?)));
    let Some((was, is)) = anchor.map(|(was, at)| (was, spot(&after.layout.places[at]))) else { return };
    scene.anchor_shift = Some((is - was).into());
    for ((card, key), place) in scene.cards.iter_mut().zip(&after.keys).zip(&after.layout.places) {
        let from = old.get(key).map(|&old| old + is - was);
        (card.travel, card.is_new) = ((from.unwrap_or(is) - spot(place)).into(), from.is_none());
    }
}
