//! Mouse, trackpad and touch on the canvas.

use std::{cell::RefCell, rc::Rc};

use glam::{DVec2, dvec2};
use gloo_events::{EventListener, EventListenerOptions};
use scene::{Action, Hit, Minimap, controls::Command};
use wasm_bindgen::JsCast;
use web_sys::{MouseEvent, PointerEvent, WheelEvent};

use crate::{app::App, keys::Keys};

/// A press that moves less than this, in CSS pixels, is a click.
const CLICK_SLOP: f64 = 4.0;
pub const ZOOM_STEP: f64 = 1.6;
const GESTURE_PAUSE_MS: f64 = 150.0;
const DOUBLE_CLICK_MS: f64 = 280.0;

struct Input {
    app: Rc<App>,
    /// The pointers that are down, each where it was last.
    pressed: Vec<(i32, DVec2)>,
    /// Where the stage was in the window at the last press. Asking on each move would make the browser check its layout.
    origin: DVec2,
    is_dragging: bool,
    /// While a press that began on it lasts.
    minimap: Option<Minimap>,
    /// When and where a click last opened or closed a group.
    toggled: (f64, DVec2),
    /// When the last wheel event came, and whether it was part of a swipe on a trackpad.
    wheeled: (f64, bool),
    keys: Keys,
}

pub fn listen(app: &Rc<App>) -> Vec<EventListener> {
    let input = Rc::new(RefCell::new(Input {
        app: app.clone(),
        pressed: Vec::new(),
        origin: DVec2::ZERO,
        is_dragging: false,
        minimap: None,
        toggled: (f64::MIN, DVec2::ZERO),
        wheeled: (f64::MIN, false),
        keys: Keys::default(),
    }));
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
        on("keydown", |input, event| input.keys.press(&input.app, event.unchecked_ref())),
        on("blur", |input, _| input.app.stage.hover(None)),
    ]
}

impl Input {
    fn press(&mut self, event: &PointerEvent) {
        if event.button() <= 1 {
            self.is_dragging = !self.pressed.is_empty() || event.button() == 1;
            self.pressed.push((event.pointer_id(), point(event)));
            self.origin = in_window(event) - point(event);
            _ = self.app.stage.element.set_pointer_capture(event.pointer_id());
            self.minimap = self.app.stage.minimap_at(point(event));
            if self.minimap.is_some() {
                self.is_dragging = true;
                self.shift(event);
            }
        }
    }

    fn shift(&mut self, event: &PointerEvent) {
        let Some(at) = self.pressed.iter().position(|pointer| pointer.0 == event.pointer_id()) else {
            return self.hover(point(event));
        };
        let (stage, now) = (&self.app.stage, in_window(event) - self.origin);
        if let Some(minimap) = self.minimap {
            return stage.centre_on(minimap.to_world(now));
        }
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
        let point = self.pressed.remove(at).1;
        let hit = self.app.stage.pick(point);
        // The first click of a double one has opened or closed a group, which the second would undo.
        if may_click && !self.is_dragging {
            let command = hit.map_or(Command::Select(None), |hit| self.app.meaning(hit));
            if event.time_stamp() - self.toggled.0 > DOUBLE_CLICK_MS || point.distance(self.toggled.1) > CLICK_SLOP {
                if matches!(command, Command::Act(Action::Open(_) | Action::Close(_))) {
                    self.toggled = (event.time_stamp(), point);
                }
                self.app.obey(command);
            }
        }
        _ = self.app.stage.element.remove_attribute("data-cursor");
    }

    fn hover(&self, point: DVec2) {
        let (stage, scene) = (&self.app.stage, self.app.stage.scene());
        let hit = stage.pick(point);
        stage.hover(hit.and_then(Hit::card));
        let title = hit.map(|hit| match self.app.meaning(hit) {
            Command::Act(Action::Open(_)) => ["Open ", hit.card().map_or("", |card| scene.name(card))].concat(),
            Command::Act(Action::Close(id)) => ["Close ", scene.find_group(&id).map_or("", |it| &it.title)].concat(),
            Command::Act(Action::Collapse(_, side)) => ["Collapse ", side.as_str()].concat(),
            Command::Act(Action::Expand(_, side)) => ["Show more ", side.as_str()].concat(),
            Command::SelectEdges(_) => "Who claims this edge".to_owned(),
            Command::Reload => "Not known. Click to ask again".to_owned(),
            _ if matches!(hit, Hit::SearchButton(_)) => "Search and count these".to_owned(),
            _ => hit.card().map_or("", |card| scene.name(card)).to_owned(),
        });
        let title = title.or_else(|| stage.minimap_at(point).map(|_| "Click or drag to move".to_owned()));
        // The stylesheet takes a title as the sign of something to click.
        if stage.element.get_attribute("title") != title {
            _ = match &title {
                Some(title) => stage.element.set_attribute("title", title),
                None => stage.element.remove_attribute("title"),
            };
        }
    }

    fn refocus(&self, event: &MouseEvent) {
        // Only the card that the first click selected: after an overflow card, another may have moved under the pointer.
        if let Some(hit @ Hit::Card(_)) = self.app.stage.pick(point(event))
            && let Command::Select(focus) = self.app.meaning(hit)
            && self.app.save().selected == focus
        {
            self.app.obey(Command::Open { focus, select: None });
        }
    }

    /// In a page that scrolls, the wheel is the page's until the graph has been clicked. A pinch arrives with Ctrl.
    fn wheel(&mut self, event: &WheelEvent) {
        let stage = &self.app.stage;
        if !event.ctrl_key()
            && !stage.element.matches(":focus").unwrap_or(false)
            && self.app.loader.outside.host_scrolls()
        {
            return;
        }
        event.prevent_default();
        let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 32.0 };
        let delta = dvec2(event.delta_x(), event.delta_y()) * unit;
        // No browser says which device it is. Two fingers start gently or drift sideways, and a wheel's notch does neither.
        let is_swipe = match self.wheeled {
            (last_ms, is_swipe) if event.time_stamp() - last_ms < GESTURE_PAUSE_MS => is_swipe,
            _ => delta.y.abs() < 4.0 || delta.y.abs() < 16.0 && delta.y.fract() == 0.0,
        } || delta.x != 0.0;
        self.wheeled = (event.time_stamp(), is_swipe && !event.ctrl_key());
        if !event.ctrl_key() && (is_swipe || event.shift_key()) {
            stage.pan(-delta);
        } else {
            let rate = if event.ctrl_key() && delta.y.abs() < 50.0 { 0.01 } else { 0.002 };
            stage.zoom((-delta.y * rate).exp(), point(event));
        }
    }
}

/// The canvas lets pointers through, so offsets are from the stage.
fn point(event: &MouseEvent) -> DVec2 {
    dvec2(event.offset_x().into(), event.offset_y().into())
}

fn in_window(event: &MouseEvent) -> DVec2 {
    dvec2(event.client_x().into(), event.client_y().into())
}
