//! What a frame is to show, and the part of that which all shaders read.

use bytemuck::{Pod, Zeroable};
use glam::DVec2;
use scene::{Camera, Emphasis, Ink, Minimap, Scene};

use crate::{patch::Sight, scroll::Places};

const DIMMING: f32 = 0.62;
const OUT_OF_SIGHT: f32 = -2_048.0;

pub struct Frame<'a> {
    pub scene: &'a Scene,
    pub emphasis: &'a Emphasis,
    pub camera: &'a Camera,
    /// In device pixels.
    pub size: [u32; 2],
    pub inks: &'a Inks,
    /// The share of the scene's move that is still to come.
    pub remaining: f32,
    /// Text may be rough, since another frame follows.
    pub is_zooming: bool,
}

/// In sRGB, by [`Ink`].
pub type Inks = [[f32; 4]; Ink::NAMES.len()];

/// Mirrors `Globals` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Globals {
    scale: [f32; 2],
    offset: [f32; 2],
    viewport: [f32; 2],
    pixel_ratio: f32,
    remaining: f32,
    text_scale: f32,
    dimming: f32,
    minimap: [f32; 2],
    window: [f32; 4],
    inks: Inks,
}

impl Frame<'_> {
    pub(crate) fn pixel_ratio(&self) -> f64 {
        f64::from(self.size[0]) / self.camera.viewport.x
    }
}

impl Globals {
    pub fn new(frame: &Frame, sight: &Sight) -> (Self, Places) {
        let (scene, camera, pixel_ratio) = (frame.scene, frame.camera, frame.pixel_ratio());
        let size = DVec2::from(frame.size.map(f64::from));
        // The world's origin sits on a whole pixel, so that a pan moves all cards alike and none jitters.
        let scale = camera.scale() * pixel_ratio;
        let origin = (size / 2.0 - camera.centre * scale).round();
        let minimap = Minimap::shown(camera, scene.bounds);
        let on_screen = |point: [f64; 2]| (DVec2::from(point) * pixel_ratio).round().as_vec2().to_array();
        let window = minimap.map(|it| it.window(camera)).map(|it| [it.min, it.max].map(on_screen));
        let globals = Self {
            scale: scale.as_vec2().into(),
            offset: (origin + sight.origin * scale).as_vec2().into(),
            viewport: size.as_vec2().into(),
            pixel_ratio: pixel_ratio as f32,
            remaining: frame.remaining,
            text_scale: (camera.scale().x / sight.scale.x) as f32,
            dimming: if frame.emphasis.dims_the_rest { DIMMING } else { 0.0 },
            minimap: minimap.map_or([OUT_OF_SIGHT; 2], |minimap| on_screen(minimap.rect.min)),
            window: window.map_or([OUT_OF_SIGHT; 4], bytemuck::cast),
            inks: *frame.inks,
        };
        (globals, Places { origin, minimap: minimap.map(|it| (DVec2::from(it.rect.min) * pixel_ratio).floor()) })
    }
}
