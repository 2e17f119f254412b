//! Keeps a view's layout from one request to the next.
//!
//! Promise: a state gives the same layout whether it was reached click by click or opened from a link, because both
//! are one fresh layout and then one incremental step for each action.

use layout::{Diagram, Layout};
use model::{Notice, Table};

use crate::{
    Action, Pins, Scene, Standing, ViewState, build,
    outline::{Outline, key_of},
    plan::{NONE, Plan},
    routes::Routes,
    view::View,
};

/// Steps that can be undone exactly, by collapsing what was just expanded or the other way round.
const UNDO_DEPTH: usize = 8;

pub struct Composer {
    outline: Outline,
    /// The state last arranged, and the steps that led to its layout, which is the last of them.
    state: Option<ViewState>,
    steps: Vec<(Diagram, Layout)>,
    /// By position in the answer.
    standings: Vec<Standing>,
    pins: Option<Pins>,
}

/// A view with its cards placed and its edges routed, but no words yet.
pub struct Arranged {
    pub(crate) plan: Plan,
    pub(crate) routes: Routes,
    pub(crate) cycles: Vec<Option<u32>>,
}

impl Default for Composer {
    fn default() -> Self {
        Self {
            outline: Outline::new(Table::default()),
            state: None,
            steps: Vec::new(),
            standings: Vec::new(),
            pins: None,
        }
    }
}

/// How each asset of its answer stands in a view. It takes no layout.
pub fn standings(answer: Table, state: &ViewState) -> Vec<Standing> {
    View::new(&Outline::new(answer), state, state.actions.len()).standings
}

impl Composer {
    /// The scene that a link to this state opens on.
    pub fn compose(answer: Table, pins: Option<Pins>, state: &ViewState) -> Scene {
        let mut composer = Self { outline: Outline::new(answer), pins, ..Self::default() };
        let arranged = composer.arrange(state);
        composer.scene(arranged)
    }

    /// Refuses an outage as the answer to an action, so that the picture stays and the action can be taken back.
    pub fn set_answer(&mut self, answer: Table, pins: Option<Pins>, state: &ViewState) -> Result<(), Notice> {
        let is_action = self.state.as_ref().is_some_and(|earlier| state.continues(earlier) && state != earlier);
        if let Some(outage) = answer.gaps.iter().find(|gap| gap.is_outage && is_action) {
            return Err(outage.clone());
        }
        // What was missing is not a step from the last picture, and a link would lay it out afresh. Likewise a larger
        // answer can have new bridges between old cards.
        if self.outline.table.gaps.iter().any(|gap| gap.is_passing) || !answer.bridges.is_empty() {
            self.steps.clear();
        }
        (self.outline, self.standings, self.pins) = (Outline::new(answer), Vec::new(), pins);
        Ok(())
    }

    /// As [`Outline::follow`].
    pub fn follow(&mut self, newer: &Table, rest: &Table) -> bool {
        self.outline.follow(newer, rest)
    }

    /// A selector for some of the assets that a newer answer lacks. Empty if it lacks none.
    pub fn absentees(&self, newer: &Table) -> String {
        // Proxies refuse an address of over 8 kB, and escaping may triple this.
        const MAX_BYTES: usize = 2_500;
        let mut selector = String::new();
        for term in self.outline.absent_from(newer).map(model::quoted) {
            if selector.len() + term.len() > MAX_BYTES {
                break;
            }
            selector.extend([&term, " "]);
        }
        selector
    }

    pub fn answer(&self) -> &Table {
        &self.outline.table
    }

    pub fn arrange(&mut self, state: &ViewState) -> Arranged {
        let earlier =
            self.state.replace(state.clone()).filter(|earlier| state.continues(earlier) && !self.steps.is_empty());
        let afresh = state.actions.iter().rposition(Action::starts_afresh).map_or(0, |at| at + 1);
        let first = earlier.map(|earlier| earlier.actions.len()).filter(|&done| done >= afresh).map_or_else(
            || {
                self.steps.clear();
                afresh
            },
            |done| state.actions.len().min(done + 1),
        );
        let mut plan = self.advance(state, first);
        for done in first + 1..=state.actions.len() {
            plan = self.advance(state, done);
        }
        self.standings.clone_from(&plan.view.standings);
        let (diagram, layout) = self.steps.last().expect("a step was just made");
        let cycles = plan.cycles(layout);
        Arranged { routes: Routes::new(&self.outline, &plan, diagram, layout, &cycles), plan, cycles }
    }

    /// Takes what `arrange` last gave.
    pub fn scene(&self, arranged: Arranged) -> Scene {
        let (diagram, layout) = self.steps.last().expect("it has been arranged");
        build::scene(&self.outline, arranged, diagram, layout, self.state.as_ref().expect("it has been arranged"))
    }

    /// Of what was last arranged, by position in the answer.
    pub fn standings(&self) -> &[Standing] {
        &self.standings
    }

    /// The plan's diagram moves to the steps.
    fn advance(&mut self, state: &ViewState, done: usize) -> Plan {
        let mut plan = Plan::new(&self.outline, state, done);
        let diagram = std::mem::take(&mut plan.diagram);
        if let Some(back) = self.steps.iter().rev().take(2).position(|step| step.0 == diagram) {
            self.steps.truncate(self.steps.len() - back);
            return plan;
        }
        let focus = self.outline.table.focus.map(|focus| plan.block_of[focus as usize]).filter(|&block| block != NONE);
        let layout = match self.steps.last() {
            Some((before, previous)) => {
                let acted_on = state.actions[..done].last().and_then(Action::subject).map(key_of);
                layout::update(&diagram, before, previous, acted_on.or(focus.map(|it| diagram.blocks[it as usize].key)))
            }
            None => layout::fresh(&diagram, focus),
        };
        let pins = self.pins.as_ref().filter(|pins| pins.state.actions.len() == done && state.continues(&pins.state));
        let layout = pins.and_then(|pins| pins.apply(&self.outline, &plan, &diagram, &layout)).unwrap_or(layout);
        self.steps.push((diagram, layout));
        self.steps.drain(..self.steps.len().saturating_sub(UNDO_DEPTH));
        plan
    }
}
