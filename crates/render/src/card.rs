//! Cards up close: one instance for each card, handle and badge, with their text.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, vec2};
use scene::{
    Icon, Ink, Scene, Segment, Shape,
    label::{FONT_SIZE, count, counted},
};

use crate::{
    Weight,
    batch::{Mesh, Primitive},
    glyph::{Line, Typesetter},
    patch::{Anchor, Sight},
    style::Style,
};

/// From a card's left edge to the centre of its mark. Mirrors `card.wgsl`.
const TILE_CENTRE: f32 = 22.0;

/// Mirrors `Instance` in `card.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Instance {
    centre: [f32; 2],
    travel: [f32; 2],
    size: [f32; 2],
    slot_and_style: [u32; 2],
}

impl Primitive for Instance {
    const SHADER: &str = include_str!("../../../shaders/card.wgsl");
    const ATTRIBUTES: &[wgpu::VertexAttribute] =
        &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Uint32x2];
    const STEP: wgpu::VertexStepMode = wgpu::VertexStepMode::Instance;
}

/// `anchor` is the card's centre, and the typesetter's unit is the world's.
pub fn add(mesh: &mut Mesh<Instance>, typesetter: &mut Typesetter, scene: &Scene, at: u32, anchor: Anchor) {
    let card = &scene.cards[at as usize];
    let size = card.rect().size().as_vec2();
    let mut plate = |offset: Vec2, size: Vec2, style: Style| {
        let (centre, travel) = ((anchor.position + offset).into(), anchor.travel.into());
        mesh.items.push(Instance { centre, travel, size: size.into(), slot_and_style: anchor.tag(style) });
        // Text is set from the top left corner, which the shader snaps to a pixel as it does the plate's.
        anchor.moved(offset - size / 2.0)
    };
    let (is_pill, is_overflow) = (card.shape == Shape::Pill, matches!(card.shape, Shape::Overflow(_)));
    let is_alarm = card.tone == Ink::Red;
    let accessory = Style::new(Ink::Muted).with(Style::OUTLINE, true);
    if is_overflow || matches!(card.shape, Shape::Group(_)) {
        plate(vec2(0.0, 4.0), size - vec2(14.0, 0.0), accessory);
    }
    let body = Style::new(card.tone)
        .with(if is_pill { Style::ROUND } else { Style::TILED }, true)
        .with(Style::TINTED, card.is_tinted)
        .with(Style::ALARM, is_alarm)
        .with(Style::FOCUS, scene.focus == Some(at));
    let corner = plate(Vec2::ZERO, size, body);

    let (middle, muted) = (size.y / 2.0, Style::new(Ink::Muted));
    let mark = Style::new(if card.is_tinted && card.tone != Ink::Grey { card.tone } else { Ink::Muted });
    let (mark_x, mark_size) = if is_pill { (15.5, 13.0) } else { (TILE_CENTRE, 16.0) };
    typesetter.icon(corner, card.mark, vec2(mark_x, middle), mark_size, mark);
    if let Some(status) = card.status {
        typesetter.icon(corner, status, vec2(size.x - 15.5, middle), 14.0, Style::new(card.tone));
    }
    if let Some(button) = card.search_button() {
        typesetter.icon(
            corner,
            Icon::Search,
            (button.centre() - card.centre()).as_vec2() + size / 2.0,
            15.0,
            Style::new(Ink::Accent),
        );
    }
    let [left, right] = card.shape.insets(card.status.is_some() || is_overflow);
    let line = |baseline, font, weight| Line {
        at: vec2(left, baseline),
        centred: false,
        size: font,
        weight,
        room: size.x - left - right,
    };
    let (label, place, text) = (scene.label(at), scene.place(at), Style::new(Ink::Text));
    if let Shape::Group(group) = card.shape {
        let edges = scene.groups[group as usize].tally.edges;
        let edges = [&*counted(edges.upstream, "edge"), " in · ", &count(edges.downstream), " out"].concat();
        typesetter.text(corner, label, line(19.5, FONT_SIZE, Weight::Medium), text);
        typesetter.text(corner, place, line(34.5, 10.5, Weight::Regular), if card.is_tinted { mark } else { muted });
        typesetter.text(corner, &edges, line(48.5, 10.5, Weight::Regular), muted);
    } else if is_pill || place.is_empty() {
        typesetter.text(
            corner,
            label,
            line(middle + 4.3, if is_pill { 12.0 } else { FONT_SIZE }, Weight::Medium),
            text,
        );
    } else {
        // An asset's path comes before its name, while an overflow card's note comes after its count.
        let (label_at, place_at) = if is_overflow { (19.5, 33.5) } else { (33.0, 18.0) };
        typesetter.text(corner, label, line(label_at, FONT_SIZE, Weight::Medium), text);
        typesetter.text(
            corner,
            place,
            line(place_at, 10.5, Weight::Regular),
            if is_overflow && is_alarm { mark } else { muted },
        );
    }

    for handle in card.handles() {
        let size = handle.rect.size().as_vec2();
        let style = accessory.with(Style::ROUND, true).with(Style::ON_DEMAND, handle.count.is_none());
        let corner = plate((handle.rect.centre() - card.centre()).as_vec2(), size, style);
        match &handle.count {
            Some(count) => {
                let line = Line {
                    at: size / 2.0 + vec2(0.0, 3.7),
                    centred: true,
                    size: 10.5,
                    weight: Weight::Medium,
                    room: size.x,
                };
                typesetter.text(corner, count, line, style.inked(Ink::Accent));
            }
            None => typesetter.icon(corner, Icon::Minus, size / 2.0, 12.0, style.inked(Ink::Accent)),
        }
    }
    if card.in_cycle || card.feeds_itself {
        let (word, size) =
            if card.feeds_itself { ("self-loop", vec2(66.0, 15.0)) } else { ("cycle", vec2(49.0, 15.0)) };
        let style = Style::new(Ink::Violet).with(Style::OUTLINE | Style::ROUND | Style::ALARM, true);
        let corner = plate(vec2((card.width as f32 - size.x) / 2.0 - 12.0, -middle - 1.0), size, style);
        typesetter.icon(corner, Icon::Cycle, vec2(10.0, 7.5), 10.0, style);
        let line =
            Line { at: vec2(17.5, 10.8), centred: false, size: 9.5, weight: Weight::Medium, room: size.x - 22.0 };
        typesetter.text(corner, word, line, style);
    }
}

/// Says how many edges a line to or from a closed group stands for.
pub fn edge_count(mesh: &mut Mesh<Instance>, typesetter: &mut Typesetter, segment: &Segment, sight: &Sight, slot: u32) {
    let ([a, b, c, d], text) = (segment.curve(), count(segment.count));
    let (middle, size) = ((a + d + (b + c) * 3.0) / 8.0, vec2(9.0 + 6.0 * text.len() as f32, 15.0));
    let (anchor, style) =
        (sight.anchor(middle, true).in_slot(slot), Style::new(Ink::Muted).with(Style::OUTLINE | Style::ROUND, true));
    mesh.items.push(Instance {
        centre: anchor.position.into(),
        travel: [0.0; 2],
        size: size.into(),
        slot_and_style: anchor.tag(style),
    });
    let line = Line { at: size / 2.0 + vec2(0.0, 3.4), centred: true, size: 9.5, weight: Weight::Medium, room: size.x };
    typesetter.text(anchor.moved(-size / 2.0), &text, line, style);
    let bounds = sight.relative(scene::Rect::around(middle, size.as_dvec2()));
    mesh.close_piece(bounds);
    typesetter.close_piece(bounds);
}
