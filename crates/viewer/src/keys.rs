//! The keyboard on the canvas. Arrows move a cursor from card to card along the edges.

use std::rc::Rc;

use glam::DVec2;
use model::Direction;
use scene::{Hit, Shape, controls::Command};
use web_sys::KeyboardEvent;

use crate::{app::App, input::ZOOM_STEP};

const KEY_PAN: f64 = 80.0;

#[derive(Default)]
pub struct Keys {
    /// The card that the cursor last left by an edge, and on which side. Up and Down go round its other neighbours.
    came_from: Option<(String, Direction)>,
}

impl Keys {
    pub fn press(&mut self, app: &Rc<App>, event: &KeyboardEvent) {
        let (stage, key) = (&app.stage, event.key());
        // Many keyboards need Alt for a bracket.
        if event.meta_key() || (event.ctrl_key() || event.alt_key()) && key != "[" && key != "]" {
            return;
        }
        match (key.as_str(), event.shift_key(), app.cursor()) {
            ("+" | "=", ..) => stage.zoom_step(ZOOM_STEP),
            ("-", ..) => stage.zoom_step(ZOOM_STEP.recip()),
            ("f" | "0", ..) => stage.fit(),
            ("ArrowLeft", true, _) => stage.pan(DVec2::X * KEY_PAN),
            ("ArrowRight", true, _) => stage.pan(DVec2::NEG_X * KEY_PAN),
            ("ArrowUp", true, _) => stage.pan(DVec2::Y * KEY_PAN),
            ("ArrowDown", true, _) => stage.pan(DVec2::NEG_Y * KEY_PAN),
            ("ArrowLeft", _, Some(card)) => self.follow(app, card, Direction::Upstream),
            ("ArrowRight", _, Some(card)) => self.follow(app, card, Direction::Downstream),
            ("ArrowUp", _, Some(card)) => self.sidestep(app, card, -1),
            ("ArrowDown", _, Some(card)) => self.sidestep(app, card, 1),
            ("Home", ..) => stage.scene().focus.into_iter().for_each(|focus| app.move_cursor(focus)),
            ("[", _, Some(card)) => press_handle(app, card, Direction::Upstream),
            ("]", _, Some(card)) => press_handle(app, card, Direction::Downstream),
            ("Enter" | " ", is_shifted, Some(card)) => {
                app.move_cursor(card);
                app.obey(match (stage.scene().cards[card as usize].shape, is_shifted) {
                    (Shape::Overflow(_), true) => app.meaning(Hit::SearchButton(card)),
                    (Shape::Asset | Shape::Pill, true) => {
                        Command::Open { focus: Some(stage.scene().id(card).to_owned()), select: None }
                    }
                    _ => app.meaning(Hit::Card(card)),
                });
            }
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    }

    /// Goes back the way that it came, or else to the nearest neighbour. With none shown, it asks for them.
    fn follow(&mut self, app: &Rc<App>, card: u32, side: Direction) {
        let scene = app.stage.scene();
        let back = self.came_from.take().filter(|(_, way)| *way != side).and_then(|(id, _)| scene.find(&id));
        let distance =
            |&it: &u32| (Some(it) != back, scene.cards[it as usize].y.abs_diff(scene.cards[card as usize].y));
        match scene.neighbours(card, side).into_iter().min_by_key(distance) {
            Some(next) => {
                self.came_from = Some((scene.id(card).to_owned(), side));
                app.move_cursor(next);
            }
            None if scene.cards[card as usize].unshown[side] > 0 => press_handle(app, card, side),
            None => app.move_cursor(card),
        }
    }

    fn sidestep(&self, app: &Rc<App>, card: u32, step: isize) {
        let scene = app.stage.scene();
        let siblings = self.came_from.as_ref().and_then(|(id, side)| Some(scene.neighbours(scene.find(id)?, *side)));
        let sibling = siblings.filter(|all| all.len() > 1).and_then(|all| {
            Some(all[(all.iter().position(|&it| it == card)? + all.len()).wrapping_add_signed(step) % all.len()])
        });
        app.move_cursor(sibling.or_else(|| scene.next_in_column(card, step)).unwrap_or(card));
    }
}

fn press_handle(app: &Rc<App>, card: u32, side: Direction) {
    app.move_cursor(card);
    if app.stage.scene().cards[card as usize].handle(side).is_some() {
        app.obey(app.meaning(Hit::Handle(card, side)));
    }
}
