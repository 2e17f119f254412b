//! From a point to the piece of line under it, and from that to the edges that it carries.

use glam::{DVec2, dvec2};
use layout::COLUMN_PITCH;
use model::Sides;

use crate::{Scene, Segment, Shape, scene::SHORT_SEGMENT};

/// In CSS pixels.
const REACH: f64 = 5.0;
const STEPS: u32 = 16;

impl Scene {
    pub(crate) fn segment_at(&self, point: DVec2, scale: DVec2) -> Option<u32> {
        // A line's level run reaches into the columns beside its gutter.
        let (column, y) = ((point.x / f64::from(COLUMN_PITCH)).round() as i32, (point.y + REACH / scale.y) as i32 + 1);
        let (mut nearest, mut least) = (None, REACH);
        for (gutter, is_tall) in [(column - 1, false), (column, false), (column - 1, true), (column, true)] {
            let top = if is_tall { i32::MIN } else { y - SHORT_SEGMENT - 20 };
            for &at in self.segments_from(gutter, is_tall, top..y + 1) {
                let segment = &self.segments[at as usize];
                let distance =
                    if segment.heights()[1] < y - 20 { REACH } else { self.distance(segment, point) * scale.y };
                if distance < least {
                    (nearest, least) = (Some(at), distance);
                }
            }
        }
        nearest
    }

    /// The two cards and the last segment of each edge between assets that runs along a segment. Linear in the scene's lines.
    pub fn edges_along(&self, segment: u32) -> impl Iterator<Item = (Sides<u32>, u32)> {
        let chain = move |from: u32| {
            let known = move |at: u32| Some(at).filter(|&at| (at as usize) < self.segments.len());
            std::iter::successors(known(from), move |&at| known(self.segments[at as usize].continues[0]))
        };
        let passes = move |end: u32| {
            chain(end).any(|at| at == segment || chain(self.segments[at as usize].continues[1]).any(|it| it == segment))
        };
        let is_asset = |card: u32| matches!(self.cards[card as usize].shape, Shape::Asset | Shape::Pill);
        self.lines().filter_map(move |(ends, end)| {
            Some((ends, end.filter(|&end| passes(end) && is_asset(ends.upstream) && is_asset(ends.downstream))?))
        })
    }

    fn distance(&self, segment: &Segment, point: DVec2) -> f64 {
        let [a, b, c, d] = segment.curve();
        let (mut from, mut least) = (a + dvec2(segment.run(0, self), 0.0), f64::MAX);
        for step in 0..=STEPS + 1 {
            let (t, rest) = (f64::from(step) / f64::from(STEPS), 1.0 - f64::from(step) / f64::from(STEPS));
            let on_curve = a * (rest * rest * rest) + (b * rest + c * t) * (3.0 * rest * t) + d * (t * t * t);
            let to = if step > STEPS { d + dvec2(segment.run(1, self), 0.0) } else { on_curve };
            let share = ((point - from).dot(to - from) / from.distance_squared(to).max(1e-9)).clamp(0.0, 1.0);
            (least, from) = (least.min(point.distance(from + (to - from) * share)), to);
        }
        least
    }
}
