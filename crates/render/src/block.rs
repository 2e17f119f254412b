//! Cards from afar, and the plain shapes of frames. These are batched quads and not instances: there can be tens of
//! thousands, and software rasterisers pay for each instance.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, vec2};
use scene::{Detail, Ink, Scene, Shape, label};

use crate::{
    Weight,
    batch::Primitive,
    glyph::{Line, Typesetter},
    mesh::Mesh,
    patch::Anchor,
    style::Style,
};

/// Mirrors `Vertex` in `block.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    centre: [f32; 2],
    travel: [f32; 2],
    corner: [f32; 2],
    inset: f32,
    slot_and_style: [u32; 2],
}

impl Primitive for Vertex {
    const SHADER: &str = include_str!("../../../shaders/block.wgsl");
    const ATTRIBUTES: &[wgpu::VertexAttribute] =
        &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32, 4 => Uint32x2];
}

/// `anchor` is the card's centre, `scale` gives CSS pixels, and so does the typesetter's unit.
pub fn add(mesh: &mut Mesh<Vertex>, typesetter: &mut Typesetter, scene: &Scene, at: u32, anchor: Anchor, scale: Vec2) {
    let card = &scene.cards[at as usize];
    // A pill too gets the column's width, since its name is now set larger than it was sized for.
    let size = vec2(scene::CARD_WIDTH as f32, card.shape.height() as f32);
    let on_screen = size * scale;
    let is_named = Detail::names_a_block(on_screen.as_dvec2());
    let style = Style::new(card.tone).with(Style::TINTED, is_named).with(Style::ALARM, card.tone == Ink::Red);
    quad(mesh, anchor, size, style.with(Style::FOCUS, scene.focus == Some(at) && card.tone != Ink::Red));
    if is_named {
        let (font, room) = (if on_screen.y < 16.0 { 9.0 } else { 10.5 }, on_screen.x - 8.0);
        // An overflow card's side is plain from where it is.
        let count = scene.label(at).rsplit_once(' ').filter(|_| matches!(card.shape, Shape::Overflow(_)));
        let name = count.map_or(scene.label(at), |(count, _)| count);
        let line = Line { at: vec2(0.0, font * 0.36), centred: true, size: font, weight: Weight::Medium, room };
        typesetter.text(anchor, &label::shorten(name, room * label::FONT_SIZE / font), line, Style::new(Ink::Text));
    }
}

pub fn quad(mesh: &mut Mesh<Vertex>, anchor: Anchor, size: Vec2, style: Style) {
    mesh.quad(|corner| vertex(anchor, (corner - 0.5) * size, 0.0, style));
}

/// Only the rim of a box. Filling a frame would cost a software rasteriser as much as all the cards in it.
pub fn rim(mesh: &mut Mesh<Vertex>, anchor: Anchor, size: Vec2, style: Style) {
    /// In CSS pixels: enough for a rounded corner.
    const WIDTH: f32 = 4.0;
    for (corner, at) in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]].into_iter().zip(0..) {
        mesh.rung([0.0, WIDTH].map(|inset| vertex(anchor, Vec2::from(corner) * size / 2.0, inset, style)), at > 0);
    }
}

fn vertex(anchor: Anchor, corner: Vec2, inset: f32, style: Style) -> Vertex {
    Vertex {
        centre: anchor.position.into(),
        travel: anchor.travel.into(),
        corner: corner.into(),
        inset,
        slot_and_style: anchor.tag(style),
    }
}
