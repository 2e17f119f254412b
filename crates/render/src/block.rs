//! Cards from afar, and the outlines of parts. These are batched quads and not instances: there can be tens of
//! thousands, and software rasterisers pay for each instance.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, vec2};
use scene::{Ink, Part, Scene, label};

use crate::{
    Weight,
    batch::{Mesh, Primitive},
    glyph::{Line, Typesetter},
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
    slot_and_style: [u32; 2],
}

impl Primitive for Vertex {
    const SHADER: &str = include_str!("../../../shaders/block.wgsl");
    const ATTRIBUTES: &[wgpu::VertexAttribute] =
        &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Uint32x2];
}

/// `anchor` is the card's centre, `scale` gives CSS pixels, and so does the typesetter's unit.
pub fn add(mesh: &mut Mesh<Vertex>, typesetter: &mut Typesetter, scene: &Scene, at: u32, anchor: Anchor, scale: Vec2) {
    let card = &scene.cards[at as usize];
    // A pill too gets the column's width, since its name is now set larger than it was sized for.
    let size = vec2(scene::CARD_WIDTH as f32, card.shape.height() as f32);
    let on_screen = size * scale;
    let is_named = on_screen.y >= 11.0 && scale.x >= 0.25;
    let style = Style::new(card.tone).with(Style::TINTED, is_named).with(Style::ALARM, card.tone == Ink::Red);
    quad(mesh, anchor, size, style.with(Style::FOCUS, scene.focus == Some(at)));
    if is_named {
        let (font, room) = (if on_screen.y < 16.0 { 9.0 } else { 10.5 }, on_screen.x - 8.0);
        let line = Line { at: vec2(0.0, font * 0.36), centred: true, size: font, weight: Weight::Medium, room };
        typesetter.text(
            anchor,
            &label::shorten(scene.label(at), room * label::FONT_SIZE / font),
            line,
            Style::new(Ink::Text),
        );
    }
}

/// `anchor` is the part's centre.
pub fn outline(mesh: &mut Mesh<Vertex>, typesetter: &mut Typesetter, part: &Part, anchor: Anchor, scale: Vec2) {
    const FONT: f32 = 11.0;
    let size = part.bounds.size().as_vec2();
    let on_screen = size * scale;
    if on_screen.min_element() >= 16.0 {
        quad(mesh, anchor, size, Style::new(Ink::Border).with(Style::OUTLINE, true));
    }
    // Above any other part there is no room for a title.
    if part.is_topmost && on_screen.x >= 70.0 {
        let line = Line { at: vec2(0.0, -9.0), centred: false, size: FONT, weight: Weight::Medium, room: on_screen.x };
        let title = label::shorten(&part.title, on_screen.x * label::FONT_SIZE / FONT);
        typesetter.text(anchor.moved(-size / 2.0), &title, line, Style::new(Ink::Muted));
    }
}

fn quad(mesh: &mut Mesh<Vertex>, anchor: Anchor, size: Vec2, style: Style) {
    let (centre, travel, slot_and_style) = (anchor.position.into(), anchor.travel.into(), anchor.tag(style));
    mesh.quad(|corner| Vertex { centre, travel, corner: ((corner - 0.5) * size).into(), slot_and_style });
}
