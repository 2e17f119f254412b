//! Between the world and the screen.
//!
//! A layered graph is far taller than it is wide, so seen whole it would be a sliver. Once cards have become blocks,
//! widths therefore shrink more slowly than heights, by just enough for the whole scene to fill the screen.

use glam::{DVec2, dvec2};
use serde::{Deserialize, Serialize};

use crate::Scene;

/// From here up cards show in full, and both axes have the same scale.
pub(crate) const CARD_ZOOM: f64 = 0.66;
const LEGIBLE_ZOOM: f64 = 0.8;
const MAX_ZOOM: f64 = 3.0;
/// Around a fitted scene, in CSS pixels. The bars float above and below it.
const MARGIN: DVec2 = dvec2(48.0, 80.0);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub min: [f64; 2],
    pub max: [f64; 2],
}

impl Rect {
    pub fn new(min: DVec2, max: DVec2) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    pub fn around(centre: DVec2, size: DVec2) -> Self {
        Self::new(centre - size / 2.0, centre + size / 2.0)
    }

    /// The least that holds all the points.
    pub fn spanning(points: &[DVec2]) -> Self {
        points.iter().map(|&point| Self::new(point, point)).reduce(Self::union).unwrap_or_default()
    }

    pub fn centre(self) -> DVec2 {
        DVec2::from(self.min).midpoint(self.max.into())
    }

    pub fn size(self) -> DVec2 {
        DVec2::from(self.max) - DVec2::from(self.min)
    }

    #[must_use]
    pub fn grown(self, margin: DVec2) -> Self {
        Self::around(self.centre(), self.size() + margin * 2.0)
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::new(DVec2::from(self.min).min(other.min.into()), DVec2::from(self.max).max(other.max.into()))
    }

    pub fn nearest(self, point: DVec2) -> DVec2 {
        point.max(self.min.into()).min(self.max.into())
    }

    pub fn distance(self, point: DVec2) -> f64 {
        self.nearest(point).distance(point)
    }

    pub fn has_area(self) -> bool {
        self.size().min_element() > 0.0
    }

    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    pub fn contains(self, point: DVec2) -> bool {
        self.nearest(point) == point
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world in the middle of the screen.
    pub centre: DVec2,
    /// CSS pixels for each unit of height.
    pub zoom: f64,
    /// In CSS pixels.
    pub viewport: DVec2,
    /// How fast widths shrink below [`CARD_ZOOM`], as an exponent: 1 keeps proportions.
    width_rate: f64,
}

/// A camera as a link holds it. It goes by a card, so that it still shows that card when the data has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    pub card: String,
    /// From the card's centre to the middle of the screen.
    pub x: f64,
    pub y: f64,
    pub zoom: f64,
    /// How fast widths shrink, far out.
    pub rate: f64,
}

impl Camera {
    /// Rounded to what a link can spell briefly, and no screen can tell apart.
    pub fn outlook(&self, scene: &Scene) -> Option<Outlook> {
        let card = scene.nearest_card(self.centre)?;
        let offset = ((self.centre - scene.cards[card as usize].centre()) * 100.0).round() / 100.0;
        let [zoom, rate] = [self.zoom, self.width_rate].map(|number| (number * 1e7).round() / 1e7);
        let rate = if zoom < CARD_ZOOM { rate } else { 1.0 };
        Some(Outlook { card: scene.id(card).to_owned(), x: offset.x + 0.0, y: offset.y + 0.0, zoom, rate })
    }

    /// Nothing if its card is not there.
    pub fn with_outlook(&self, outlook: &Outlook, scene: &Scene) -> Option<Self> {
        let centre = scene.cards[scene.find(&outlook.card)? as usize].centre() + dvec2(outlook.x, outlook.y);
        let (zoom, width_rate) = (outlook.zoom.clamp(1e-6, MAX_ZOOM), outlook.rate.clamp(0.15, 1.0));
        (centre.is_finite() && (zoom + width_rate).is_finite()).then_some(Self { centre, zoom, width_rate, ..*self })
    }

    pub fn new(viewport: DVec2) -> Self {
        Self { centre: DVec2::ZERO, zoom: 1.0, viewport, width_rate: 1.0 }
    }

    pub fn scale(&self) -> DVec2 {
        let width =
            if self.zoom < CARD_ZOOM { CARD_ZOOM * (self.zoom / CARD_ZOOM).powf(self.width_rate) } else { self.zoom };
        dvec2(width, self.zoom)
    }

    pub fn to_screen(&self, world: DVec2) -> DVec2 {
        (world - self.centre) * self.scale() + self.viewport / 2.0
    }

    pub fn to_world(&self, screen: DVec2) -> DVec2 {
        (screen - self.viewport / 2.0) / self.scale() + self.centre
    }

    pub fn region(&self) -> Rect {
        Rect::around(self.centre, self.viewport / self.scale())
    }

    pub fn sees(&self, bounds: Rect) -> bool {
        [bounds.min, bounds.max].iter().all(|&corner| self.region().contains(corner.into()))
    }

    /// Moves the picture by so many CSS pixels.
    pub fn pan(&mut self, by: DVec2) {
        self.centre -= by / self.scale();
    }

    /// Keeps the point under `pivot` where it is. Zooming out stops a little past seeing all of `bounds`.
    pub fn zoom_by(&mut self, factor: f64, pivot: DVec2, bounds: Rect) {
        let fitted = self.fitted(bounds);
        // Up close the rate has no effect, so this is when it can follow a scene that has grown.
        if self.zoom >= CARD_ZOOM {
            self.width_rate = fitted.width_rate;
        }
        let held = self.to_world(pivot);
        self.zoom = (self.zoom * factor).clamp((fitted.zoom / 2.0).min(self.zoom), MAX_ZOOM);
        self.centre += held - self.to_world(pivot);
    }

    /// Shows all of `bounds`.
    #[must_use]
    pub fn fitted(&self, bounds: Rect) -> Self {
        let fit = self.room() / bounds.size().max(DVec2::ONE);
        let zoom = fit.min_element().min(1.0);
        let rate = if zoom < CARD_ZOOM { (fit.x / CARD_ZOOM).ln() / (zoom / CARD_ZOOM).ln() } else { 1.0 };
        Self { centre: bounds.centre(), zoom, viewport: self.viewport, width_rate: rate.clamp(0.15, 1.0) }
    }

    /// Centred on a point at a legible zoom, with as much of `bounds` in sight as that allows.
    #[must_use]
    pub fn reading(&self, centre: DVec2, bounds: Rect) -> Self {
        let farthest = (centre - DVec2::from(bounds.min)).max(DVec2::from(bounds.max) - centre);
        let zoom = (self.room() / (farthest * 2.0)).min_element().clamp(LEGIBLE_ZOOM, 1.0);
        Self { centre, zoom, ..self.fitted(bounds) }
    }

    /// Above the sheet of causes: all of an incident if its cards can be read, or else as much as follows its cause.
    #[must_use]
    pub fn triaging(&self, cause: Rect, bounds: Rect) -> Self {
        // As `.incident` in panels.css.
        let sheet = dvec2(0.0, self.viewport.y * if self.viewport.x >= 760.0 { 0.3 } else { 0.42 });
        let free = Self { viewport: self.viewport - sheet, ..*self };
        let mut camera = free.fitted(bounds);
        if camera.zoom < CARD_ZOOM {
            let half = (free.room() + dvec2(MARGIN.x, 0.0)) / CARD_ZOOM / 2.0;
            let x = (cause.min[0] + half.x).min((bounds.max[0] - half.x).max(bounds.centre().x));
            let y = if bounds.size().y < half.y * 2.0 { bounds.centre().y } else { cause.centre().y };
            camera = Self { centre: dvec2(x, y), zoom: CARD_ZOOM, width_rate: 1.0, ..free };
        }
        camera.viewport = self.viewport;
        camera.pan(-sheet / 2.0);
        camera
    }

    /// Part of the way to another camera. Zoom changes by equal ratios, and every point moves in a straight line.
    #[must_use]
    pub fn towards(&self, target: &Self, share: f64) -> Self {
        let zoom = self.zoom * (target.zoom / self.zoom).powf(share);
        let width_rate = self.width_rate + (target.width_rate - self.width_rate) * share;
        let mut camera = Self { zoom, width_rate, ..*target };
        let [from, to, now] = [self, target, &camera].map(|camera| camera.scale().recip());
        let along =
            DVec2::select((to - from).abs().cmpgt(from * 1e-3), (now - from) / (to - from), DVec2::splat(share));
        camera.centre = self.centre + (target.centre - self.centre) * along;
        camera
    }

    fn room(&self) -> DVec2 {
        (self.viewport - MARGIN * 2.0).max(self.viewport / 2.0).max(DVec2::ONE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TALL: Rect = Rect { min: [-500.0, 0.0], max: [9_500.0, 90_000.0] };

    #[test]
    fn a_tall_scene_fills_the_screen_both_ways() {
        let camera = Camera::new(dvec2(1200.0, 800.0)).fitted(TALL);
        assert!(camera.to_screen(TALL.min.into()).abs_diff_eq(MARGIN, 1e-6));
        assert!(camera.to_screen(TALL.max.into()).abs_diff_eq(camera.viewport - MARGIN, 1e-6));
    }

    #[test]
    fn zooming_holds_the_point_under_the_pointer_and_ends_in_proportion() {
        let (mut camera, pivot) = (Camera::new(dvec2(1200.0, 800.0)).fitted(TALL), dvec2(100.0, 700.0));
        let held = camera.to_world(pivot);
        for _ in 0..20 {
            camera.zoom_by(1.5, pivot, TALL);
            assert!(camera.to_screen(held).abs_diff_eq(pivot, 1e-6));
        }
        assert_eq!(camera.scale(), DVec2::splat(MAX_ZOOM));
    }
}
