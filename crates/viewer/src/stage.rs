//! The canvas, the camera and the frames. Promise: a frame is drawn only when something has changed.

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};

use glam::{DVec2, dvec2};
use gloo_events::EventListener;
use js_sys::{Function, Promise};
use render::Renderer;
use scene::{Camera, Hit, Ink, Minimap, Outlook, Rect, Scene};
use send_wrapper::SendWrapper;
use wasm_bindgen::{JsCast, prelude::Closure};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{HtmlCanvasElement, HtmlElement};

use crate::{
    after, arrival::Arrival, create, document, fonts::Fonts, motion::Motion, now_ms, picture::Picture, window,
};

/// Losses of the device in quick succession before giving up, and how long it must live for the count to start again.
const MAX_RECOVERIES: u32 = 4;
const STABLE_MS: f64 = 20_000.0;

pub struct Stage {
    /// Holds the canvas, which is replaced when its device is lost, and takes the input.
    pub element: HtmlElement,
    /// Is told why nothing can be drawn.
    on_failure: Box<dyn Fn(String)>,
    on_frame: Closure<dyn Fn()>,
    pub stats: Cell<Stats>,
    picture: RefCell<Picture>,
    gpu: RefCell<Gpu>,
    /// The browser's number for the frame that has been asked for.
    frame_due: Cell<Option<i32>>,
    /// Those waiting for the picture to come to rest.
    waiting: RefCell<Vec<Function>>,
    me: Weak<Self>,
}

#[derive(Clone, Copy, Default)]
pub struct Stats {
    pub backend: Option<&'static str>,
    pub draw_calls: u32,
    pub frame_ms: f64,
    pub frames: u32,
    pub patches: u32,
}

enum Gpu {
    Starting,
    Ready(Box<Screen>),
    Gone,
}

struct Screen {
    renderer: Renderer,
    canvas: HtmlCanvasElement,
    is_attached: bool,
    recoveries: u32,
    started_ms: f64,
    _context_lost: EventListener,
}

impl Stage {
    pub fn new(frame: &HtmlElement, on_failure: Box<dyn Fn(String)>) -> Rc<Self> {
        let element: HtmlElement = create("div");
        element.set_class_name("stage");
        element.set_tab_index(0);
        _ = element.set_attribute("role", "application");
        _ = element.set_attribute("aria-label", "Lineage graph");
        _ = element.set_attribute("aria-describedby", "keys");
        _ = frame.append_child(&element);
        let stage = Rc::new_cyclic(|me: &Weak<Self>| Self {
            element,
            on_failure,
            on_frame: Closure::new({
                let me = me.clone();
                move || me.upgrade().inspect(|stage| stage.frame_due.set(None)).iter().for_each(|stage| stage.frame())
            }),
            stats: Cell::default(),
            picture: Picture::new().into(),
            gpu: Gpu::Starting.into(),
            frame_due: Cell::default(),
            waiting: RefCell::default(),
            me: me.clone(),
        });
        spawn_local(stage.clone().start(0));
        stage
    }

    pub fn scene(&self) -> Rc<Scene> {
        self.picture.borrow().scene.clone()
    }

    pub fn camera(&self) -> Camera {
        self.picture.borrow().camera
    }

    /// Where the camera is, or is going. Nothing while the picture is framed as it opened.
    pub fn outlook(&self) -> Option<Outlook> {
        let picture = self.picture.borrow();
        let camera = picture.flight.as_ref().map_or(picture.camera, |flight| flight.2);
        (!picture.is_untouched).then(|| camera.outlook(&picture.scene))?
    }

    /// Without an outlook, or its card, the picture is framed as it opens.
    pub fn look(&self, outlook: Option<&Outlook>, at_once: bool) {
        self.update(|picture| {
            let asked = outlook.and_then(|outlook| picture.camera.with_outlook(outlook, &picture.scene));
            let target = asked.unwrap_or_else(|| picture.opening());
            (picture.is_untouched, picture.flight) = (asked.is_none(), None);
            if at_once { picture.camera = target } else { picture.fly(target) }
        });
    }

    pub fn present(&self, scene: Scene, arrival: Arrival) {
        self.update(|picture| {
            if let Arrival::InPlace(shift) | Arrival::Travel(shift) = arrival {
                picture.camera.centre += shift;
            }
            picture.cards_moving = (arrival != Arrival::Cut).then(Motion::new);
            (picture.scene, picture.is_new) = (scene.into(), true);
            (picture.hovered, picture.selected, picture.emphasis, picture.flight) = (None, None, None, None);
            picture.is_untouched = !matches!(arrival, Arrival::InPlace(_));
            match arrival {
                Arrival::InPlace(_) | Arrival::Repaint => {}
                Arrival::Travel(_) => picture.fly(picture.opening()),
                Arrival::Cut => picture.camera = picture.opening(),
            }
        });
        // Building a scene's geometry need not wait for a frame, which is slow to come while the GPU is busy.
        let me = self.me.clone();
        after(0, move || me.upgrade().filter(|stage| stage.picture.borrow().is_new).iter().for_each(|it| it.frame()));
    }

    pub fn repaint(&self, scene: Scene) {
        self.update(|picture| (picture.scene, picture.is_new, picture.emphasis) = (scene.into(), true, None));
    }

    pub fn resize(&self, viewport: DVec2) {
        self.update(|picture| {
            picture.camera = picture.flight.take().map_or(picture.camera, |(.., target)| target);
            picture.camera.viewport = viewport;
            if picture.is_untouched {
                picture.camera = picture.opening();
            }
        });
    }

    pub fn read_theme(&self) {
        self.update(|picture| picture.inks = Ink::NAMES.map(Fonts::new(&self.element).colour_reader()));
    }

    pub fn pan(&self, by: DVec2) {
        self.steer(|picture| picture.camera.pan(by));
    }

    pub fn zoom(&self, factor: f64, pivot: DVec2) {
        self.steer(|picture| {
            picture.camera.zoom_by(factor, pivot, picture.scene.bounds);
            picture.zoomed_ms = now_ms();
        });
    }

    /// Animated, about the middle. Quick presses add up.
    pub fn zoom_step(&self, factor: f64) {
        let mut target = self.picture.borrow().flight.as_ref().map_or(self.camera(), |flight| flight.2);
        target.zoom_by(factor, target.viewport / 2.0, self.scene().bounds);
        self.steer(|picture| picture.fly(target));
    }

    pub fn fit(&self) {
        self.fly_beside_panel(|camera, scene| camera.fitted(scene.bounds));
    }

    pub fn go_to(&self, card: u32) {
        self.fly_beside_panel(|camera, scene| camera.reading(scene.cards[card as usize].centre(), scene.bounds));
    }

    /// Lights a card's path, and goes to it unless it is in sight.
    pub fn point_out(&self, card: u32) {
        const BARS: DVec2 = dvec2(0.0, 56.0);
        let camera = self.picture.borrow().flight.as_ref().map_or(self.camera(), |flight| flight.2);
        let (rect, free) = (self.scene().cards[card as usize].rect(), Rect::new(BARS, self.beside_panel() - BARS));
        if ![rect.min, rect.max].iter().all(|&corner| free.contains(camera.to_screen(corner.into()))) {
            self.go_to(card);
        }
        self.hover(Some(card));
    }

    /// The size that the details panel leaves free: left of it or, in a narrow element, above it.
    fn beside_panel(&self) -> DVec2 {
        let panel = self.element.parent_element().and_then(|it| it.query_selector(".side:not([hidden])").ok()?);
        let corner = panel
            .map(JsCast::unchecked_into::<HtmlElement>)
            .map(|it| dvec2(it.offset_left().into(), it.offset_top().into()));
        let whole = self.camera().viewport;
        corner.map_or(
            whole,
            |corner| if corner.x > whole.x / 3.0 { whole.with_x(corner.x) } else { whole.with_y(corner.y) },
        )
    }

    fn fly_beside_panel(&self, frame: impl FnOnce(&Camera, &Scene) -> Camera) {
        let free = self.beside_panel();
        self.steer(|picture| {
            let (mut within, whole) = (picture.camera, picture.camera.viewport);
            within.viewport = free;
            let mut target = frame(&within, &picture.scene);
            target.viewport = whole;
            target.pan((within.viewport - whole) / 2.0);
            picture.fly(target);
        });
    }

    pub fn pick(&self, point: DVec2) -> Option<Hit> {
        let camera = self.camera();
        self.scene().pick(camera.to_world(point), camera.scale()).filter(|_| self.minimap_at(point).is_none())
    }

    pub fn minimap_at(&self, point: DVec2) -> Option<Minimap> {
        Minimap::shown(&self.camera(), self.scene().bounds).filter(|minimap| minimap.rect.contains(point))
    }

    pub fn centre_on(&self, world: DVec2) {
        self.steer(|picture| picture.camera.centre = world);
    }

    pub fn hover(&self, card: Option<u32>) {
        if self.picture.borrow().hovered != card {
            self.update(|picture| (picture.hovered, picture.emphasis) = (card, None));
        }
    }

    pub fn select(&self, id: Option<&str>) {
        let card = id.and_then(|id| self.scene().find(id));
        if self.picture.borrow().selected != card {
            self.update(|picture| (picture.selected, picture.emphasis) = (card, None));
        }
    }

    pub fn select_segment(&self, segment: Option<u32>) {
        self.update(|picture| (picture.segment, picture.emphasis) = (segment, None));
    }

    /// When all is drawn and nothing moves; or at once if nothing can be drawn.
    pub async fn settled(&self) {
        let promise = Promise::new(&mut |resolve, _| self.waiting.borrow_mut().push(resolve));
        // A tab in the background gets no frames.
        if document().hidden() {
            self.release()
        } else {
            self.request_frame()
        }
        _ = JsFuture::from(promise).await;
    }

    pub fn close(&self) {
        self.gpu.replace(Gpu::Gone);
        self.element.remove();
        self.release();
    }

    fn steer(&self, change: impl FnOnce(&mut Picture)) {
        self.update(|picture| {
            (picture.is_untouched, picture.flight) = (false, None);
            change(picture);
        });
    }

    fn update(&self, change: impl FnOnce(&mut Picture)) {
        let mut picture = self.picture.borrow_mut();
        change(&mut picture);
        picture.is_drawn = false;
        self.request_frame();
    }

    fn request_frame(&self) {
        if self.frame_due.get().is_none() {
            self.frame_due.set(window().request_animation_frame(self.on_frame.as_ref().unchecked_ref()).ok());
        }
    }

    fn cancel_frame(&self) {
        self.frame_due.take().into_iter().for_each(|frame| _ = window().cancel_animation_frame(frame));
    }

    /// Those waiting are released by a frame that has nothing to draw, so the last one drawn has been presented.
    fn frame(&self) {
        self.cancel_frame();
        let (mut picture, mut gpu, started_ms) = (self.picture.borrow_mut(), self.gpu.borrow_mut(), now_ms());
        // Until there has been a card, the page's own background is the picture.
        let is_blank = picture.scene.cards.is_empty() && self.stats.get().frames == 0;
        let screen = match &mut *gpu {
            Gpu::Starting => return,
            Gpu::Ready(screen) if !picture.is_drawn && !is_blank && picture.camera.viewport.min_element() >= 1.0 => {
                screen
            }
            _ => return self.release(),
        };
        match picture.draw(&mut screen.renderer, &screen.canvas, started_ms) {
            Ok(None) => {}
            Ok(Some(draw_calls)) => {
                // Not sooner, since each change to the page is a whole frame for the compositor.
                if !std::mem::replace(&mut screen.is_attached, true) {
                    self.element.replace_children_with_node_1(&screen.canvas);
                }
                let (frames, patches) = (self.stats.get().frames + 1, screen.renderer.patches_made());
                self.stats.set(Stats {
                    draw_calls,
                    frame_ms: now_ms() - started_ms,
                    frames,
                    patches,
                    ..self.stats.get()
                });
            }
            Err(_) => return self.recover(&mut gpu),
        }
        if !picture.is_drawn || !self.waiting.borrow().is_empty() {
            self.request_frame();
        }
    }

    fn release(&self) {
        self.waiting.take().iter().for_each(|resolve| _ = resolve.call0(resolve));
    }

    /// A canvas keeps its first context, so each start makes a new one.
    async fn start(self: Rc<Self>, recoveries: u32) {
        let canvas: HtmlCanvasElement = create("canvas");
        let (me, own) = (self.me.clone(), canvas.clone());
        // Later, since dropping a renderer reports a loss too, while the stage is borrowed.
        let on_lost = move || {
            let (me, own) = (me.clone(), own.clone());
            spawn_local(async move { me.upgrade().iter().for_each(|stage| stage.lose(&own)) });
        };
        let sendable = SendWrapper::new(on_lost.clone());
        let _context_lost = EventListener::new(&canvas, "webglcontextlost", move |_| on_lost());
        let (target, fonts) = (wgpu::SurfaceTarget::Canvas(canvas.clone()), Box::new(Fonts::new(&self.element)));
        let renderer = Renderer::new(target, fonts, move || (*sendable)()).await;
        if matches!(*self.gpu.borrow(), Gpu::Gone) {
            return;
        }
        match renderer {
            Ok(renderer) => {
                self.stats.set(Stats { backend: Some(renderer.backend()), ..self.stats.get() });
                let screen =
                    Screen { renderer, canvas, is_attached: false, recoveries, started_ms: now_ms(), _context_lost };
                self.gpu.replace(Gpu::Ready(screen.into()));
                self.update(|_| ());
            }
            // The browser may still be restarting its graphics process.
            Err(_) if (1..MAX_RECOVERIES).contains(&recoveries) => {
                after(1_000, move || spawn_local(self.start(recoveries + 1)))
            }
            Err(error) => self.give_up(
                &mut self.gpu.borrow_mut(),
                format!("this browser offers neither WebGPU nor WebGL2 ({error})"),
            ),
        }
    }

    fn lose(&self, canvas: &HtmlCanvasElement) {
        let mut gpu = self.gpu.borrow_mut();
        if matches!(&*gpu, Gpu::Ready(screen) if screen.canvas == *canvas) {
            self.recover(&mut gpu);
        }
    }

    fn recover(&self, gpu: &mut Gpu) {
        let (Gpu::Ready(screen), Some(stage)) = (std::mem::replace(gpu, Gpu::Starting), self.me.upgrade()) else {
            return;
        };
        match if now_ms() - screen.started_ms > STABLE_MS { 0 } else { screen.recoveries } {
            MAX_RECOVERIES.. => {
                self.give_up(gpu, "the graphics device keeps being lost; reload the page to try again".into())
            }
            recoveries => spawn_local(stage.start(recoveries + 1)),
        }
    }

    fn give_up(&self, gpu: &mut Gpu, cause: String) {
        *gpu = Gpu::Gone;
        (self.on_failure)(cause);
        self.release();
    }
}

impl Drop for Stage {
    /// A closure that is called after it was dropped throws.
    fn drop(&mut self) {
        self.cancel_frame();
    }
}
