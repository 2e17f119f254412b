//! A view's state, and the way from it to a scene: ask the companion, then the worker, then hand over to the stage.
//!
//! Promise: the picture always belongs to the state. When a request fails, it is either taken back or the picture goes.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use js_sys::{Function, Promise, Reflect, Uint8Array};
use leptos::prelude::*;
use model::{Direction, Problem};
use scene::{Action, LegendEntry, Scene, Shape, Summary, Verb, ViewState};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};
use web_sys::{AbortController, CustomEvent, CustomEventInit, HtmlElement};

use crate::{
    client::{Client, problem},
    saved::{MAX_ACTIONS, Saved},
    stage::{Arrival, Stage},
};

pub struct App {
    pub host: HtmlElement,
    pub stage: Rc<Stage>,
    pub client: ArcRwSignal<Client>,
    /// What is asked for, which the picture may not show yet.
    pub state: ArcRwSignal<ViewState>,
    pub selected: ArcRwSignal<Option<String>>,
    pub is_loading: ArcRwSignal<bool>,
    pub shown: ArcRwSignal<Option<Shown>>,
    /// With a picture, why the last action was taken back; without, why there is none.
    pub failure: ArcRwSignal<Option<Problem>>,
    /// Counts the times that the user has asked again, which the panels follow.
    pub reloads: ArcRwSignal<u32>,
    pub layout_ms: Cell<f64>,
    compose: Function,
    /// The query whose answer the worker holds, or one that has the same answer.
    answered: RefCell<Option<String>>,
    is_stale: Cell<bool>,
    request: RefCell<Option<AbortController>>,
    loading: RefCell<Promise>,
}

/// What the panels say of the picture.
#[derive(Clone, PartialEq)]
pub struct Shown {
    pub state: ViewState,
    pub summary: Summary,
    pub legend: Vec<LegendEntry>,
    /// The focus's id and label.
    pub focus: Option<(String, String)>,
}

impl App {
    pub fn new(host: HtmlElement, frame: &HtmlElement, compose: Function) -> Rc<Self> {
        Rc::new(Self {
            host,
            stage: Stage::new(frame),
            client: ArcRwSignal::default(),
            state: ArcRwSignal::default(),
            selected: ArcRwSignal::default(),
            is_loading: ArcRwSignal::default(),
            shown: ArcRwSignal::default(),
            failure: ArcRwSignal::default(),
            reloads: ArcRwSignal::default(),
            layout_ms: Cell::default(),
            compose,
            answered: RefCell::default(),
            is_stale: Cell::default(),
            request: RefCell::default(),
            loading: Promise::resolve(&JsValue::UNDEFINED).into(),
        })
    }

    pub fn set_source(self: &Rc<Self>, url: &str) {
        self.client.set(Client { source: url.trim_end_matches('/').to_owned() });
        self.reload();
    }

    pub fn save(&self) -> Saved {
        Saved::new(self.state.get_untracked(), self.selected.get_untracked())
    }

    pub fn restore(self: &Rc<Self>, saved: Saved) {
        let has_failed = self.failure.with_untracked(Option::is_some);
        if saved == self.save() && !has_failed {
            return;
        }
        self.stage.select(saved.selected.as_deref());
        self.selected.set(saved.selected);
        if has_failed || self.state.with_untracked(|state| *state != saved.view) {
            self.state.set(saved.view);
            self.load();
        }
        self.announce();
    }

    pub fn change(self: &Rc<Self>, change: impl FnOnce(&mut Saved)) {
        let mut saved = self.save();
        change(&mut saved);
        self.restore(saved);
    }

    /// Starts a new view with the same depths and moment. With neither subject, that is the start screen.
    pub fn open(self: &Rc<Self>, focus: Option<&str>, select: Option<&str>) {
        self.change(|saved| {
            (saved.view.focus, saved.view.select) = (focus.map(str::to_owned), select.map(str::to_owned));
            saved.view.actions.clear();
            saved.selected.take_if(|selected| Some(selected.as_str()) != focus);
        });
    }

    pub fn select(self: &Rc<Self>, id: Option<&str>) {
        self.failure.maybe_update(|failure| self.shown.with_untracked(Option::is_some) && failure.take().is_some());
        self.change(|saved| saved.selected = id.map(str::to_owned));
    }

    /// On an overflow card, either verb applies to its hub.
    pub fn act(self: &Rc<Self>, verb: Verb, card: u32, direction: Direction) {
        let scene = self.stage.scene();
        let (card, direction) = match scene.cards[card as usize].shape {
            Shape::Overflow { hub, direction } => (hub, direction),
            _ => (card, direction),
        };
        let mut saved = self.save();
        if saved.view.actions.len() == MAX_ACTIONS {
            return self.refuse(&format!("a view holds {MAX_ACTIONS} actions at most; focus on an asset to go on"));
        }
        let is_answered = self.answered.borrow().as_ref() == Some(&saved.view.query());
        saved.view.actions.push(Action { verb, id: scene.id(card).to_owned(), direction });
        if is_answered && !scene.cards[card as usize].has_unfetched[direction] {
            self.answered.replace(Some(saved.view.query()));
        }
        self.restore(saved);
    }

    pub fn refuse(&self, cause: &str) {
        self.failure.set(Some(problem(cause)));
    }

    /// Asks the companion again.
    pub fn reload(self: &Rc<Self>) {
        self.answered.take();
        self.reloads.update(|count| *count += 1);
        if !self.state.with_untracked(ViewState::is_start) {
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
                if !app.is_loading.get_untracked() {
                    return Ok(app.error().into());
                }
            }
        })
    }

    pub fn error(&self) -> Option<String> {
        self.failure.get_untracked().map(|failure| failure.error).or_else(|| self.stage.failure.get_untracked())
    }

    pub fn close(&self) {
        self.is_stale.set(false);
        self.request.take().iter().for_each(AbortController::abort);
        self.stage.close();
    }

    /// One load runs at a time. A newer state ends its request, and is loaded next.
    fn load(self: &Rc<Self>) {
        self.is_stale.set(true);
        self.request.take().iter().for_each(AbortController::abort);
        if self.is_loading.get_untracked() {
            return;
        }
        self.is_loading.set(true);
        let app = self.clone();
        _ = self.loading.replace(future_to_promise(async move {
            while app.is_stale.take() {
                let state = app.state.get_untracked();
                match app.scene_for(&state).await {
                    Ok(scene) => app.show(state, scene),
                    Err(_) if app.is_stale.get() => {}
                    Err(failure) => app.fail(&state, failure),
                }
            }
            app.is_loading.set(false);
            Ok(JsValue::UNDEFINED)
        }));
    }

    async fn scene_for(&self, state: &ViewState) -> Result<Option<Scene>, Problem> {
        if state.is_start() {
            self.answered.take();
            return Ok(None);
        }
        let (query, mut answer) = (state.query(), JsValue::NULL);
        if self.answered.borrow().as_ref() != Some(&query) {
            let request = AbortController::new().map_err(thrown)?;
            let signal = self.request.borrow_mut().insert(request).signal();
            answer = self.client.get_untracked().answer(&query, &signal).await?.into();
            self.answered.replace(Some(query));
        }
        let state = Uint8Array::from(&*postcard::to_allocvec(state).expect("a state is plain data"));
        let reply = Promise::from(self.compose.call2(&JsValue::NULL, &answer, &state).map_err(thrown)?);
        let reply = JsFuture::from(reply).await.map_err(thrown).inspect_err(|_| drop(self.answered.take()))?;
        let field = |name: &str| Reflect::get(&reply, &name.into()).map_err(thrown);
        self.layout_ms.set(field("layoutMs")?.as_f64().unwrap_or_default());
        let scene = postcard::from_bytes(&Uint8Array::from(field("scene")?).to_vec());
        scene.map(Some).map_err(|_| problem("the worker is of another build; reload the page"))
    }

    fn show(&self, state: ViewState, scene: Option<Scene>) {
        let shown = scene.as_ref().map(|scene| Shown {
            focus: scene.focus.map(|card| (scene.id(card).to_owned(), scene.label(card).to_owned())),
            summary: scene.summary.clone(),
            legend: scene.legend.clone(),
            state,
        });
        if shown.as_ref().is_some_and(|shown| shown.summary.is_passing) {
            self.answered.take();
        }
        let arrival = self.shown.with_untracked(|before| match (before, &shown) {
            (Some(before), Some(now))
                if before.summary.edges == 0 && before.summary.is_passing && now.summary.edges > 0 =>
            {
                Arrival::Travel
            }
            (Some(before), Some(now)) if now.state.continues(&before.state) => Arrival::InPlace,
            (Some(before), Some(now)) if now.focus.is_some() && now.focus == before.focus => Arrival::InPlace,
            (Some(_), Some(_)) => Arrival::Travel,
            _ => Arrival::Cut,
        });
        self.stage.present(scene.unwrap_or_default(), arrival);
        self.stage.select(self.selected.get_untracked().as_deref());
        self.shown.set(shown);
        self.failure.set(None);
    }

    fn fail(&self, state: &ViewState, failure: Problem) {
        match self.shown.get_untracked().filter(|shown| state.continues(&shown.state) && *state != shown.state) {
            Some(shown) => {
                self.state.set(shown.state);
                self.announce();
            }
            None => self.show(state.clone(), None),
        }
        self.failure.set(Some(failure));
    }

    /// Later, since a listener may call the element while a call from it is still running.
    fn announce(&self) {
        let (host, options) = (self.host.clone(), CustomEventInit::new());
        options.set_detail(&crate::to_js(&self.save()));
        spawn_local(async move {
            _ = CustomEvent::new_with_event_init_dict("watershed-change", &options)
                .and_then(|it| host.dispatch_event(&it));
        });
    }
}

fn thrown(error: JsValue) -> Problem {
    problem(error.dyn_ref::<js_sys::Error>().map_or_else(|| "the layout failed".to_owned(), |it| it.message().into()))
}
