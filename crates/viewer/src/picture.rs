//! What the canvas shows, and how it is moving. All of it outlives the loss of a graphics device.

use std::rc::Rc;

use glam::DVec2;
use render::{Frame, Inks, Renderer};
use scene::{Camera, Emphasis, Scene};
use web_sys::HtmlElement;

use crate::{motion::Motion, window};

/// Text is set afresh once the zoom has rested for this long.
const ZOOM_REST_MS: f64 = 120.0;

pub struct Picture {
    pub scene: Rc<Scene>,
    pub camera: Camera,
    /// While the user has not moved the camera, a resize frames the scene again.
    pub is_untouched: bool,
    pub flight: Option<(Motion, Camera, Camera)>,
    pub cards_moving: Option<Motion>,
    pub zoomed_ms: f64,
    pub hovered: Option<u32>,
    pub selected: Option<u32>,
    pub segment: Option<u32>,
    /// Made by the next frame, when absent.
    pub emphasis: Option<Emphasis>,
    pub is_new: bool,
    pub is_drawn: bool,
    pub inks: Inks,
}

impl Picture {
    pub fn new() -> Self {
        Self {
            scene: Rc::default(),
            camera: Camera::new(DVec2::ZERO),
            is_untouched: true,
            flight: None,
            cards_moving: None,
            zoomed_ms: f64::MIN,
            hovered: None,
            selected: None,
            segment: None,
            emphasis: None,
            is_new: true,
            is_drawn: false,
            inks: Default::default(),
        }
    }

    /// A focus opens centred and legible, and a selection whole.
    pub fn opening(&self) -> Camera {
        match self.scene.focus {
            Some(focus) if self.scene.summary.is_incident => {
                let cause = self
                    .scene
                    .cards
                    .iter()
                    .find(|card| card.is_likely_cause)
                    .unwrap_or(&self.scene.cards[focus as usize]);
                self.camera.triaging(cause.rect(), self.scene.bounds)
            }
            Some(focus) => self.camera.reading(self.scene.cards[focus as usize].centre(), self.scene.bounds),
            None => self.camera.fitted(self.scene.bounds),
        }
    }

    pub fn fly(&mut self, target: Camera) {
        self.flight = Some((Motion::new(), self.camera, target));
    }

    /// Gives the number of draw calls. A new scene takes one turn to build and the next to draw, which halves the
    /// longest task; the first gives nothing.
    pub fn draw(
        &mut self,
        renderer: &mut Renderer,
        canvas: &HtmlElement,
        now_ms: f64,
    ) -> Result<Option<u32>, render::GpuError> {
        let is_new = std::mem::take(&mut self.is_new);
        if let Some((motion, from, to)) = self.flight.as_mut().filter(|_| !is_new) {
            match motion.progress(now_ms) {
                Some(share) => self.camera = from.towards(to, share),
                None => (self.camera, self.flight) = (*to, None),
            }
        }
        let progress =
            self.cards_moving.as_mut().and_then(|motion| if is_new { Some(0.0) } else { motion.progress(now_ms) });
        let is_zooming =
            now_ms - self.zoomed_ms < ZOOM_REST_MS || self.flight.as_ref().is_some_and(|it| it.1.zoom != it.2.zoom);
        self.is_drawn = !is_new && progress.is_none() && self.flight.is_none() && !is_zooming;

        if is_new {
            renderer.scene_changed();
        }
        let emphasis = self.emphasis.get_or_insert_with(|| {
            renderer.emphasis_changed();
            if let Some(segment) = self.segment {
                Emphasis::of_segment(&self.scene, segment)
            } else if self.hovered.or(self.selected).is_some() {
                Emphasis::new(&self.scene, self.hovered, self.selected)
            } else {
                Emphasis::default()
            }
        });
        let ratio =
            window().device_pixel_ratio().min(f64::from(renderer.max_size()) / self.camera.viewport.max_element());
        let size = (self.camera.viewport * ratio).round().max(DVec2::ONE).to_array().map(|pixels| pixels as u32);
        if renderer.size() != size && !is_new {
            // Exactly as many CSS pixels as make that many device pixels, or the browser would resample it.
            let [width, height] = size.map(|pixels| f64::from(pixels) / ratio);
            canvas.style().set_css_text(&format!("width: {width}px; height: {height}px"));
        }
        let remaining = progress.map_or(0.0, |share| 1.0 - share as f32);
        let frame =
            Frame { scene: &self.scene, emphasis, camera: &self.camera, size, inks: &self.inks, remaining, is_zooming };
        if is_new {
            renderer.get_ready(&frame);
            return Ok(None);
        }
        renderer.draw(&frame).map(Some)
    }
}
