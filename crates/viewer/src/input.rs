//! Mouse, touch and keys on the canvas.

use std::{cell::RefCell, rc::Rc};

use glam::{DVec2, dvec2};
use gloo_events::{EventListener, EventListenerOptions};
use leptos::prelude::document;
use scene::{Hit, Shape, Verb};
use wasm_bindgen::JsCast;
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use crate::app::App;

/// A press that moves less than this, in CSS pixels, is a click.
const CLICK_SLOP: f64 = 4.0;
pub const ZOOM_STEP: f64 = 1.6;
const KEY_PAN: f64 = 80.0;

struct Input {
    app: Rc<App>,
    /// The pointers that are down, each where it was last.
    pressed: Vec<(i32, DVec2)>,
    is_dragging: bool,
}

pub fn listen(app: &Rc<App>) -> Vec<EventListener> {
    let input = Rc::new(RefCell::new(Input { app: app.clone(), pressed: Vec::new(), is_dragging: false }));
    let on = |name: &'static str, handle: fn(&mut Input, &web_sys::Event)| {
        let (input, options) = (input.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(&app.stage.element, name, options, move |event| {
            handle(&mut input.borrow_mut(), event)
        })
    };
    vec![
        on("pointerdown", |input, event| input.press(event.unchecked_ref())),
        on("pointermove", |input, event| input.shift(event.unchecked_ref())),
        on("pointerup", |input, event| input.lift(event.unchecked_ref(), true)),
        on("pointercancel", |input, event| input.lift(event.unchecked_ref(), false)),
        on("pointerleave", |input, _| input.app.stage.hover(None)),
        on("dblclick", |input, event| input.refocus(event.unchecked_ref())),
        on("wheel", |input, event| input.wheel(event.unchecked_ref())),
        on("keydown", |input, event| input.key(event.unchecked_ref())),
    ]
}

impl Input {
    fn press(&mut self, event: &PointerEvent) {
        if event.button() <= 1 {
            self.is_dragging = !self.pressed.is_empty() || event.button() == 1;
            self.pressed.push((event.pointer_id(), point(event)));
            _ = self.app.stage.element.set_pointer_capture(event.pointer_id());
        }
    }

    fn shift(&mut self, event: &PointerEvent) {
        let (stage, now) = (&self.app.stage, point(event));
        let Some(at) = self.pressed.iter().position(|pointer| pointer.0 == event.pointer_id()) else {
            return self.hover(stage.pick(now));
        };
        let before = self.pressed[at].1;
        if !self.is_dragging {
            if now.distance(before) < CLICK_SLOP {
                return;
            }
            self.is_dragging = true;
            _ = stage.element.set_attribute("data-cursor", "grabbing");
        }
        self.pressed[at].1 = now;
        match self.pressed[..] {
            [first, second] => {
                let other = if at == 0 { second.1 } else { first.1 };
                stage.pan((now - before) / 2.0);
                stage.zoom(now.distance(other).max(1.0) / before.distance(other).max(1.0), now.midpoint(other));
            }
            _ => stage.pan(now - before),
        }
    }

    fn lift(&mut self, event: &PointerEvent, may_click: bool) {
        let Some(at) = self.pressed.iter().position(|pointer| pointer.0 == event.pointer_id()) else { return };
        let hit = self.app.stage.pick(self.pressed.remove(at).1);
        if may_click && !self.is_dragging {
            self.click(hit);
        }
        _ = self.app.stage.element.remove_attribute("data-cursor");
    }

    fn hover(&self, hit: Option<Hit>) {
        let (stage, scene) = (&self.app.stage, self.app.stage.scene());
        stage.hover(hit.map(|hit| hit.card));
        let title =
            hit.map(|Hit { card, handle }| match handle.map(|side| (scene.cards[card as usize].unshown[side], side)) {
                None => scene.name(card).to_owned(),
                Some(_) if scene.cards[card as usize].is_uncertain => "Not known. Click to ask again".to_owned(),
                Some((0, side)) => format!("Collapse {}", side.as_str()),
                Some((count, side)) => format!("Show {count} more {}", side.as_str()),
            });
        // The stylesheet takes a title as the sign of something to click.
        if stage.element.get_attribute("title") != title {
            _ = match &title {
                Some(title) => stage.element.set_attribute("title", title),
                None => stage.element.remove_attribute("title"),
            };
        }
    }

    fn click(&self, hit: Option<Hit>) {
        let Some(Hit { card, handle }) = hit else { return self.app.select(None) };
        let scene = self.app.stage.scene();
        match (handle, &scene.cards[card as usize]) {
            (Some(_), found) if found.is_uncertain => self.app.reload(),
            (Some(side), found) => {
                self.app.act(if found.unshown[side] > 0 { Verb::Expand } else { Verb::Collapse }, card, side)
            }
            (None, scene::Card { shape: Shape::Overflow { direction, .. }, .. }) => {
                self.app.act(Verb::Expand, card, *direction)
            }
            (None, _) => self.app.select(Some(scene.id(card))),
        }
    }

    fn refocus(&self, event: &MouseEvent) {
        let (stage, scene) = (&self.app.stage, self.app.stage.scene());
        // Only the card that the first click selected: after an overflow card, another may have moved under the pointer.
        let selected = self.app.save().selected;
        if let Some(hit) = stage
            .pick(point(event))
            .filter(|hit| hit.handle.is_none() && selected.as_deref() == Some(scene.id(hit.card)))
        {
            self.app.open(Some(scene.id(hit.card)), None);
        }
    }

    /// In a page that scrolls, the wheel is the page's until the graph has been clicked. A pinch arrives with Ctrl.
    fn wheel(&self, event: &WheelEvent) {
        let stage = &self.app.stage;
        let page_scrolls =
            || document().document_element().is_some_and(|page| page.scroll_height() > page.client_height());
        if !event.ctrl_key() && !stage.element.matches(":focus").unwrap_or(false) && page_scrolls() {
            return;
        }
        event.prevent_default();
        let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 32.0 };
        let delta = dvec2(event.delta_x(), event.delta_y()) * unit;
        if delta.x.abs() > delta.y.abs() || event.shift_key() {
            stage.pan(-delta);
        } else {
            let rate = if event.ctrl_key() && delta.y.abs() < 50.0 { 0.01 } else { 0.002 };
            stage.zoom((-delta.y * rate).exp(), point(event));
        }
    }

    fn key(&self, event: &KeyboardEvent) {
        let stage = &self.app.stage;
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "+" | "=" => stage.zoom_step(ZOOM_STEP),
            "-" => stage.zoom_step(ZOOM_STEP.recip()),
            "f" | "0" => stage.fit(),
            "ArrowLeft" => stage.pan(DVec2::X * KEY_PAN),
            "ArrowRight" => stage.pan(DVec2::NEG_X * KEY_PAN),
            "ArrowUp" => stage.pan(DVec2::Y * KEY_PAN),
            "ArrowDown" => stage.pan(DVec2::NEG_Y * KEY_PAN),
            _ => return,
        }
        event.prevent_default();
    }
}

/// The canvas lets pointers through, so offsets are from the stage.
fn point(event: &MouseEvent) -> DVec2 {
    dvec2(event.offset_x().into(), event.offset_y().into())
}
