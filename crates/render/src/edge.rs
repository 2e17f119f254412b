//! Edges: narrow strips that the shader widens and antialiases. A curve's bounding box would cost far more fragments.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, Vec2, dvec2};
use scene::{Detail, Ink, Merged, Port, Rect, Scene, Stroke};

use crate::{
    batch::Primitive,
    mesh::{Mesh, Shows},
    patch::Sight,
    style::Style,
};

const ARROW_LENGTH: f64 = 7.0;
const ARROW_HALF_WIDTH: f32 = 3.2;

/// Mirrors `Vertex` in `edge.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    position: [f32; 2],
    travel: [f32; 2],
    normal: [f32; 2],
    stroke: [f32; 4],
    slot_and_style: [u32; 2],
}

impl Primitive for Vertex {
    const SHADER: &str = include_str!("../../../shaders/edge.wgsl");
    const ATTRIBUTES: &[wgpu::VertexAttribute] =
        &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32x4, 4 => Uint32x2];
}

/// A point of a line, with how far it is from the line's start to its end.
#[derive(Clone, Copy)]
struct Knot {
    at: DVec2,
    normal: Vec2,
    share: f32,
}

struct Pen<'a> {
    mesh: &'a mut Mesh<Vertex>,
    sight: &'a Sight,
    slot_and_style: [u32; 2],
    travels: [Vec2; 2],
    half_width: f32,
    /// At the line's ends, and between them.
    opacity: [f32; 2],
    last: Option<Knot>,
    along: f32,
    is_down: bool,
}

pub fn add(mesh: &mut Mesh<Vertex>, scene: &Scene, merged: Merged, slot: u32, sight: &Sight) {
    let segment = &scene.segments[merged.leader as usize];
    let (tips, mut curve) = (segment.tips, segment.curve());
    let cards = tips.map(|tip| &scene.cards[tip.card as usize]);
    let is_cycle = segment.stroke == Stroke::Cycle;
    let style = Style::new(if is_cycle { Ink::Violet } else { Ink::Edge })
        .with(Style::TINTED, is_cycle)
        .with(Style::DASHED, segment.stroke != Stroke::Flow || tips.iter().any(|tip| tip.port == Port::Loose))
        .with(Style::NEW, cards.iter().any(|card| card.is_new));

    let (zoom, rise) = (sight.scale.y as f32, (tips[0].y - tips[1].y).abs() as f32);
    // A tall edge fades between its ends, so that the ones with both ends near can be followed.
    let is_trunk = tips.iter().any(|tip| tip.port == Port::Trunk);
    let reach = if is_trunk { 1.0 } else { (1.0 / (1.0 + rise / 2_500.0)).max(0.3) };
    let (half_width, opacity) = match sight.detail {
        Detail::Cards => (0.62 * zoom.clamp(0.85, 1.8), 1.0),
        Detail::Blocks => (0.5, 0.45 + zoom * 0.8),
        Detail::Map => (0.4, (reach * 0.42 * (merged.size as f32).sqrt().sqrt()).min(0.75)),
    };
    let mut pen =
        Pen::new(mesh, sight, [slot, style.0], half_width * thickness(segment.count), [opacity, opacity * reach]);
    pen.travels = cards.map(|card| IVec2::from(card.travel).as_vec2());

    let mut ends = [0, 1].map(|end| curve[end * 3] + dvec2(segment.run(end, scene), 0.0));
    for end in (0..2).filter(|&end| sight.detail == Detail::Cards && tips[end].port == Port::Card && tips[end].x > 0) {
        let knot = |at: DVec2| Knot { at, normal: Vec2::Y, share: end as f32 };
        let point = ends[end];
        ends[end].x -= ARROW_LENGTH;
        pen.rung(knot(ends[end]), (ARROW_HALF_WIDTH * zoom).max(pen.half_width * 2.0), false);
        pen.rung(knot(point), 0.0, true);
        let back = (curve[end * 3].x - ends[end].x).max(0.0);
        curve[end * 3].x -= back;
        curve[end + 1].x -= back / 2.0;
    }
    let (height, is_upright) = (f64::from(rise * zoom), tips.iter().all(|tip| tip.port == Port::Trunk));
    let turn = if tips[0].x == tips[1].x { 4 } else { 0 };
    let pieces = match sight.detail {
        _ if rise == 0.0 || is_upright => 1,
        Detail::Cards => (3.5 + height.sqrt() * 0.75).min(12.0) as usize + turn,
        Detail::Blocks => (2.0 + height.sqrt() * 0.7).min(9.0) as usize + turn,
        Detail::Map => 1,
    };
    let level = |end: usize, way: f64| Knot { at: ends[end], normal: Vec2::Y * way.signum() as f32, share: end as f32 };
    if ends[0] != curve[0] {
        pen.to(level(0, curve[0].x - ends[0].x));
    }
    pen.curve(curve, pieces);
    if ends[1] != curve[3] {
        pen.to(level(1, ends[1].x - curve[3].x));
    }
    mesh.close_piece(
        sight.relative(Rect::spanning(&[ends[0], ends[1], curve[0], curve[1], curve[2], curve[3]])),
        Shows::OnTopIfLit(slot),
    );
}

/// The edges between two groups, from afar.
pub fn bundle(mesh: &mut Mesh<Vertex>, scene: &Scene, merged: Merged, slot: u32, sight: &Sight) {
    let bundle = &scene.bundles[merged.leader as usize];
    let [from, to] = bundle.ends.map(|end| IVec2::from(end).as_dvec2());
    let (pull, count) = (dvec2(((to.x - from.x) / 2.0).abs().max(40.0), 0.0), bundle.count + merged.size - 1);
    let opacity = (0.25 + 0.08 * (count as f32).ln()).min(0.7);
    let mut pen = Pen::new(mesh, sight, [slot, Style::new(Ink::Edge).0], 0.55 * thickness(count), [opacity; 2]);
    let curve = [from, from + pull, to - pull, to];
    pen.curve(curve, (2.0 + ((to - from) * sight.scale).length().sqrt()).min(24.0) as usize);
    mesh.close_piece(sight.relative(Rect::spanning(&curve)), Shows::OnTopIfLit(slot));
}

/// Of a line that stands for so many edges.
fn thickness(count: u32) -> f32 {
    1.0 + (count.ilog2() as f32 * 0.3).min(2.5)
}

impl<'a> Pen<'a> {
    fn new(
        mesh: &'a mut Mesh<Vertex>,
        sight: &'a Sight,
        slot_and_style: [u32; 2],
        half_width: f32,
        opacity: [f32; 2],
    ) -> Self {
        Self {
            mesh,
            sight,
            slot_and_style,
            travels: [Vec2::ZERO; 2],
            half_width,
            opacity,
            last: None,
            along: 0.0,
            is_down: false,
        }
    }

    /// A cubic Bézier.
    fn curve(&mut self, [a, b, c, d]: [DVec2; 4], pieces: usize) {
        for piece in 0..=pieces {
            // A steep curve does all its turning near its ends, so that is where the knots crowd.
            let even = piece as f64 / pieces as f64;
            let t = if (d.y - a.y).abs() > 150.0 { smooth(even) } else { even };
            let (early, late) = (a.lerp(b, t).lerp(b.lerp(c, t), t), b.lerp(c, t).lerp(c.lerp(d, t), t));
            let slope = if pieces == 1 { d - a } else { late - early };
            let normal = (slope * self.sight.scale).as_vec2().normalize_or(Vec2::X).perp();
            self.to(Knot { at: early.lerp(late, t), normal, share: smooth(t) as f32 });
        }
    }

    /// Leaves out what is above or below the patch.
    fn to(&mut self, knot: Knot) {
        let Some(before) = self.last.replace(knot) else { return };
        let region = self.sight.region;
        let is_in_sight = before.at.y.max(knot.at.y) >= region.min[1] && before.at.y.min(knot.at.y) <= region.max[1];
        if is_in_sight && !self.is_down {
            self.rung(before, self.half_width, false);
        }
        self.along += ((knot.at - before.at) * self.sight.scale).length() as f32;
        if is_in_sight {
            self.rung(knot, self.half_width, true);
        }
        self.is_down = is_in_sight;
    }

    fn rung(&mut self, knot: Knot, half_width: f32, joined: bool) {
        let [at_ends, between] = self.opacity;
        let opacity = at_ends + (between - at_ends) * (knot.share * (1.0 - knot.share) * 40.0).min(1.0);
        let pair = [-1.0, 1.0].map(|side| Vertex {
            position: (knot.at - self.sight.origin).as_vec2().into(),
            travel: self.travels[0].lerp(self.travels[1], knot.share).into(),
            normal: knot.normal.into(),
            stroke: [side, half_width, self.along, opacity],
            slot_and_style: self.slot_and_style,
        });
        self.mesh.rung(pair, joined);
    }
}

fn smooth(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}
