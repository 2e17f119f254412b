//! Edges: narrow strips that the shader widens and antialiases. A curve's bounding box would cost far more fragments.
//!
//! ```text
//! start ──── bend ╮
//!                 ╰ level ───▶ end
//! ```

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2, dvec2};
use scene::{Detail, Group, Ink, Port, Scene};

use crate::{
    batch::{Mesh, Primitive},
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

/// A point of a line, with how far it is from the line's left end to its right.
#[derive(Clone, Copy)]
struct Knot {
    at: DVec2,
    normal: Vec2,
    share: f32,
}

pub fn add(mesh: &mut Mesh<Vertex>, scene: &Scene, group: Group, slot: u32, sight: &Sight) {
    let segment = &scene.segments[group.leader as usize];
    let ([mut start, bend, level, mut end], [left, right]) = (segment.xs(scene), segment.ys.map(f64::from));
    let cards = segment.cards.map(|card| &scene.cards[card as usize]);
    let travels = cards.map(|card| glam::IVec2::from(card.travel).as_vec2());
    let style = Style::new(if segment.returns { Ink::Violet } else { Ink::Edge })
        .with(Style::TINTED, segment.returns)
        .with(Style::DASHED, segment.returns || segment.is_trigger || segment.ports.contains(&Port::Loose))
        .with(Style::NEW, cards.iter().any(|card| card.is_new));

    let zoom = sight.scale.y as f32;
    // A tall edge fades between its ends, so that the ones with both ends near can be followed.
    let reach = (1.0 / (1.0 + (right - left).abs() as f32 / 2_500.0)).max(0.3);
    let (half_width, opacity) = match sight.detail {
        Detail::Cards => (0.62 * zoom.clamp(0.85, 1.8), 1.0),
        Detail::Blocks => (0.5, 0.45 + zoom * 0.8),
        Detail::Map => (0.4, 1.0 - (1.0 - reach * 0.42).powf((group.size as f32).sqrt())),
    };
    let rung = |knot: Knot, half_width: f32, along: f32| {
        let opacity = opacity * (1.0 - (1.0 - reach) * (knot.share * (1.0 - knot.share) * 40.0).min(1.0));
        [-1.0, 1.0].map(|side| Vertex {
            position: (knot.at - sight.origin).as_vec2().into(),
            travel: travels[0].lerp(travels[1], knot.share).into(),
            normal: knot.normal.into(),
            stroke: [side, half_width, along, opacity],
            slot_and_style: [slot, style.0],
        })
    };
    let flat = |x: f64, end: usize| Knot { at: dvec2(x, [left, right][end]), normal: Vec2::Y, share: end as f32 };

    let pointed = usize::from(!segment.returns);
    if sight.detail == Detail::Cards && segment.ports[pointed] == Port::Card {
        let (tip, back) = if segment.returns { (&mut start, ARROW_LENGTH) } else { (&mut end, -ARROW_LENGTH) };
        mesh.rung(rung(flat(*tip + back, pointed), ARROW_HALF_WIDTH * zoom, 0.0), false);
        mesh.rung(rung(flat(*tip, pointed), 0.0, 0.0), true);
        *tip += back;
    }

    let (bend, level) = (bend.max(start), level.min(end));
    let rise = ((right - left) * sight.scale.y).abs();
    let pieces = match sight.detail {
        _ if left == right => 0,
        Detail::Cards => (6.0 + rise.sqrt()).min(20.0) as usize,
        Detail::Blocks => (3.0 + rise.sqrt() / 2.0).min(7.0) as usize,
        Detail::Map => 1,
    };
    let curve = (0..=pieces).take_while(|_| pieces > 0).map(|piece| {
        // A steep curve does all its turning near its ends, so that is where the knots crowd.
        let t = smooth(piece as f64 / pieces as f64);
        let size = dvec2(level - bend, right - left);
        let at = dvec2(bend, left) + size * dvec2(t * (1.5 - t * (1.5 - t)), smooth(t));
        let slope = if pieces == 1 { DVec2::ONE } else { dvec2(1.5 - 3.0 * t * (1.0 - t), 6.0 * t * (1.0 - t)) };
        Knot {
            at,
            normal: (size * slope * sight.scale).as_vec2().normalize_or(Vec2::X).perp(),
            share: smooth(t) as f32,
        }
    });
    let first = (pieces == 0 || start < bend).then(|| flat(start, 0));
    let last = (pieces == 0 || level < end).then(|| flat(end, 1));

    let (mut previous, mut along, mut is_open) = (None::<Knot>, 0.0, false);
    for knot in first.into_iter().chain(curve).chain(last) {
        let Some(before) = previous.replace(knot) else { continue };
        let is_in_sight =
            before.at.y.max(knot.at.y) >= sight.region.min[1] && before.at.y.min(knot.at.y) <= sight.region.max[1];
        if is_in_sight && !is_open {
            mesh.rung(rung(before, half_width, along), false);
        }
        along += ((knot.at - before.at) * sight.scale).length() as f32;
        if is_in_sight {
            mesh.rung(rung(knot, half_width, along), true);
        }
        is_open = is_in_sight;
    }
}

fn smooth(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}
