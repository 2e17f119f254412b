//! Where the minimap is on the screen, and how it maps the world.

use glam::{DVec2, dvec2};

use crate::{Camera, Rect};

/// In CSS pixels. It sits above the zoom buttons, and a narrow element has no room for it.
const SIZE: DVec2 = dvec2(168.0, 112.0);
const FROM_CORNER: DVec2 = dvec2(12.0, 56.0);
const PADDING: f64 = 8.0;
const LEAST_VIEWPORT: DVec2 = dvec2(760.0, 420.0);
const MAX_SCALE: f64 = 0.08;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Minimap {
    /// On the screen.
    pub rect: Rect,
    /// Each axis has its own, as when the whole scene is fitted.
    pub scale: DVec2,
    centre: DVec2,
}

impl Minimap {
    pub fn new(viewport: DVec2, bounds: Rect) -> Self {
        let scale = ((SIZE - PADDING * 2.0) / bounds.size().max(DVec2::ONE)).min(DVec2::splat(MAX_SCALE));
        Self { rect: Rect::new(viewport - FROM_CORNER - SIZE, viewport - FROM_CORNER), scale, centre: bounds.centre() }
    }

    /// It shows only while some of the scene is out of sight.
    pub fn shown(camera: &Camera, bounds: Rect) -> Option<Self> {
        (camera.viewport.cmpge(LEAST_VIEWPORT).all() && !camera.sees(bounds))
            .then(|| Self::new(camera.viewport, bounds))
    }

    pub fn to_screen(&self, world: DVec2) -> DVec2 {
        (world - self.centre) * self.scale + self.rect.centre()
    }

    pub fn to_world(&self, screen: DVec2) -> DVec2 {
        (self.rect.grown(DVec2::splat(-PADDING)).nearest(screen) - self.rect.centre()) / self.scale + self.centre
    }

    /// The part that the camera sees, on the screen: never too small to notice, nor outside.
    pub fn window(&self, camera: &Camera) -> Rect {
        let (inside, least) = (self.rect.grown(DVec2::splat(-2.0)), DVec2::splat(5.0));
        let centre = self.to_screen(camera.centre);
        let half = (camera.region().size() * self.scale).max(least) / 2.0;
        let min = Rect::new(inside.min.into(), DVec2::from(inside.max) - least).nearest(centre - half);
        Rect::new(min, inside.nearest(centre + half).max(min + least))
    }
}
