//! A view's state. Promise: the picture always belongs to it. When a request fails, it is either taken back or the
//! picture goes.

use std::{
    cell::{Cell, Ref, RefCell},
    rc::{Rc, Weak},
};

use js_sys::Promise;
use scene::{
    Action, MAX_ACTIONS, Outlook, Patch, Saved, Scene, Shape, ViewState,
    controls::{Failure, Report, Shown},
    overflow_side,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::HtmlElement;

use crate::{
    arrival::{self, Arrival},
    loading::{Loader, Outside},
    stage::Stage,
};

pub struct App {
    pub stage: Rc<Stage>,
    pub loader: Loader,
    /// All that the panels show. They are told of each change.
    report: RefCell<Report>,
    /// The camera asked for with a view that has yet to arrive.
    aim: RefCell<Option<Option<Outlook>>>,
    /// The id of the card that the keyboard is on.
    cursor: RefCell<Option<String>>,
    is_stale: Cell<bool>,
    loading: RefCell<Promise>,
}

impl App {
    pub fn new(frame: &HtmlElement, outside: Outside) -> Rc<Self> {
        Rc::new_cyclic(|me: &Weak<Self>| {
            let me = me.clone();
            let on_failure = move |cause| {
                if let Some(app) = me.upgrade() {
                    app.tell(|report| report.graphics_failure = Some(cause));
                }
            };
            Self {
                stage: Stage::new(frame, Box::new(on_failure)),
                loader: Loader::new(outside),
                report: RefCell::default(),
                aim: RefCell::default(),
                cursor: RefCell::default(),
                is_stale: Cell::default(),
                loading: Promise::resolve(&JsValue::UNDEFINED).into(),
            }
        })
    }

    pub fn report(&self) -> Ref<'_, Report> {
        self.report.borrow()
    }

    pub fn set_source(self: &Rc<Self>, url: &str) {
        self.tell(|report| report.source = url.to_owned());
        if self.report().state.is_start() {
            self.tell(|report| report.failure = None);
        }
        self.reload();
    }

    pub fn save(&self) -> Saved {
        let (report, camera) = (self.report(), self.aim.borrow().clone().unwrap_or_else(|| self.stage.outlook()));
        Saved { view: report.state.clone(), selected: report.selected.clone(), list: report.list, camera }
    }

    /// A change of depth alone is a step from the present picture, as it is from the toolbar.
    pub fn patch(self: &Rc<Self>, patch: Patch) -> Result<(), String> {
        let (old, keeps_actions, sets_camera) = (self.save(), patch.keeps_actions(), patch.sets_camera());
        let mut saved = patch.apply(old.clone())?;
        if keeps_actions && saved.view.has_settings_of(&old.view) {
            let depth = std::mem::replace(&mut saved.view.depth, old.view.depth);
            model::Direction::BOTH.into_iter().for_each(|side| self.set_depth(&mut saved.view, side, depth[side]));
        }
        if sets_camera && saved.view != old.view {
            self.aim.replace(Some(saved.camera.clone()));
        }
        self.restore(saved);
        Ok(())
    }

    /// A step keeps the deeper answer, which is no use if that was cut or could not be had. Nor can a depth be found
    /// again in an answer with bridges.
    pub fn set_depth(&self, view: &mut ViewState, side: model::Direction, hops: u32) {
        let is_whole = |shown: &Shown| shown.state.has_settings_of(view) && shown.summary.gaps.is_empty();
        if view.focus.is_some()
            && !view.is_filtered()
            && view.actions.len() < MAX_ACTIONS
            && self.report().shown.as_ref().is_some_and(is_whole)
        {
            view.set_depth(side, hops);
        } else if std::mem::replace(&mut view.depth[side], hops) != hops {
            view.actions.retain(|action| !matches!(action, Action::Depth(..)));
        }
    }

    pub fn change(self: &Rc<Self>, change: impl FnOnce(&mut Saved)) {
        let mut saved = self.save();
        change(&mut saved);
        self.restore(saved);
    }

    pub fn dismiss_refusal(&self) {
        if self.report().shown.is_some() && self.report().failure.is_some() {
            self.tell(|report| report.failure = None);
        }
    }

    pub fn refuse(&self, failure: Failure) {
        self.tell(|report| report.failure = Some(failure));
    }

    /// Where the keyboard is, or would start.
    pub fn cursor(&self) -> Option<u32> {
        let (scene, cursor) = (self.stage.scene(), self.cursor.borrow());
        let known = self.report().selected.iter().chain(&*cursor).find_map(|id| scene.find(id));
        known.or(scene.focus).or_else(|| scene.nearest_card(self.stage.camera().centre))
    }

    /// An open panel follows it.
    pub fn move_cursor(self: &Rc<Self>, card: u32) {
        let (scene, follows) = (self.stage.scene(), self.report().selected.is_some());
        let id = scene.id(card).to_owned();
        if follows {
            let is_asset = matches!(scene.cards[card as usize].shape, Shape::Asset | Shape::Pill);
            self.change(|saved| saved.selected = is_asset.then(|| id.clone()));
        }
        self.cursor.replace(Some(id));
        self.stage.point_out(card);
        self.tell(|report| report.spoken = scene.spoken(card));
    }

    pub fn select_edges(&self, segment: Option<u32>) {
        const LISTED: usize = 30;
        let scene = self.stage.scene();
        let ends = segment.into_iter().flat_map(|segment| scene.edges_along(segment)).take(LISTED);
        let edges: Vec<_> =
            ends.map(|(ends, _)| [ends.upstream, ends.downstream].map(|card| scene.id(card).to_owned())).collect();
        if edges != self.report().edges {
            self.stage.select_segment(segment.filter(|_| !edges.is_empty()));
            self.tell(|report| report.edges = edges);
        }
    }

    /// The companion has had news, and the worker may have taken new statuses from it.
    pub fn pulse(self: &Rc<Self>, repaints: bool) {
        self.tell(|report| report.pulses += 1);
        if repaints && self.report().shown.is_some() && !self.report().is_loading {
            self.load();
        }
    }

    /// Asks the companion again.
    pub fn reload(self: &Rc<Self>) {
        self.loader.forget();
        self.tell(|report| report.reloads += 1);
        if !self.report().state.is_start() {
            self.load();
        }
    }

    pub fn settled(self: &Rc<Self>) -> Promise {
        let app = self.clone();
        future_to_promise(async move {
            loop {
                let loading = app.loading.borrow().clone();
                JsFuture::from(loading).await?;
                app.stage.settled().await;
                if !app.report().is_loading {
                    return Ok(app.error().into());
                }
            }
        })
    }

    pub fn error(&self) -> Option<String> {
        let report = self.report();
        report.failure.as_ref().map(|failure| failure.error.clone()).or_else(|| report.graphics_failure.clone())
    }

    pub fn close(&self) {
        self.is_stale.set(false);
        self.loader.supersede(&ViewState::default());
        self.stage.close();
    }

    fn tell(&self, change: impl FnOnce(&mut Report)) {
        change(&mut self.report.borrow_mut());
        self.publish();
    }

    fn publish(&self) {
        self.loader.outside.report(&crate::to_bytes(&*self.report()));
    }

    fn restore(self: &Rc<Self>, saved: Saved) {
        let (old, has_failed) = (self.save(), self.report().failure.is_some());
        if saved == old && !has_failed {
            return;
        }
        let [subject, before] = [&saved.view, &old.view].map(|view| (&view.focus, &view.select, view.is_incident));
        if saved.camera != old.camera || subject != before {
            self.aim.replace(Some(saved.camera));
        }
        if saved.selected.is_some() {
            self.select_edges(None);
        }
        let must_load = has_failed || old.view != saved.view;
        self.tell(|report| (report.state, report.selected, report.list) = (saved.view, saved.selected, saved.list));
        self.highlight();
        if must_load {
            self.load();
        } else if !self.report().is_loading {
            self.take_aim(false);
        }
    }

    fn take_aim(&self, at_once: bool) {
        self.aim.take().into_iter().for_each(|outlook| self.stage.look(outlook.as_ref(), at_once));
    }

    /// An overflow card's panel dims nothing, so that what comes out of the fold can be seen.
    fn highlight(&self) {
        self.stage.select(self.report().selected.as_deref().filter(|id| overflow_side(id).is_none()));
    }

    /// One load runs at a time. A newer state ends what it can of it, and is loaded next.
    fn load(self: &Rc<Self>) {
        self.is_stale.set(true);
        self.loader.supersede(&self.report().state);
        if self.report().is_loading {
            return;
        }
        self.tell(|report| report.is_loading = true);
        let app = self.clone();
        _ = self.loading.replace(future_to_promise(async move {
            while app.is_stale.take() {
                let (source, state) = (app.report().source.clone(), app.report().state.clone());
                match app.loader.scene_for(&source, &state).await {
                    _ if app.is_stale.get() => {}
                    Ok(scene) => app.show(state, scene),
                    Err(failure) => app.fail(state, failure),
                }
            }
            app.tell(|report| report.is_loading = false);
            Ok(JsValue::UNDEFINED)
        }));
    }

    fn show(&self, state: ViewState, scene: Option<Scene>) {
        let shown =
            scene.as_ref().map(|scene| Shown { summary: scene.summary.clone(), legend: scene.legend.clone(), state });
        let mut scene = scene.unwrap_or_default();
        let arrival = arrival::plan(&self.stage, &self.report(), shown.as_ref(), &mut scene);
        let is_gone = |id: &mut String| overflow_side(id).is_some() && scene.find(id).is_none();
        self.report.borrow_mut().selected.take_if(is_gone);
        let cursor = self.cursor.borrow().as_ref().and_then(|id| scene.find(id));
        let spoken = cursor.map(|card| scene.spoken(card)).unwrap_or_default();
        let revealed = match shown.as_ref().and_then(|shown| shown.state.actions.last()) {
            Some(Action::Reveal(id, _)) if matches!(arrival, Arrival::InPlace(_)) => scene.find(id),
            _ => None,
        };
        if arrival == Arrival::Repaint {
            self.stage.repaint(scene);
            self.take_aim(false);
            return self.tell(|report| (report.shown, report.failure, report.spoken) = (shown, None, spoken));
        }
        self.select_edges(None);
        self.stage.present(scene, arrival);
        self.highlight();
        self.stage.hover(cursor.filter(|_| self.stage.element.matches(":focus-visible").unwrap_or(false)));
        if shown.is_some() && self.aim.borrow().is_some() {
            self.take_aim(arrival == Arrival::Cut);
        } else {
            revealed.into_iter().for_each(|card| self.stage.point_out(card));
        }
        self.tell(|report| (report.shown, report.failure, report.spoken) = (shown, None, spoken));
    }

    fn fail(&self, state: ViewState, failure: Failure) {
        let before = self.report().shown.as_ref().map(|shown| shown.state.clone());
        match before.filter(|before| state.continues(before) && state != *before) {
            Some(before) => {
                self.aim.take();
                self.tell(|report| report.state = before);
            }
            None => self.show(state, None),
        }
        self.tell(|report| report.failure = Some(failure));
    }
}
