//! Cards up close: one instance for each card, handle and badge, with their text.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, vec2};
use scene::{
    Badge, Card, Icon, Ink, Scene, Segment, Shape,
    label::{FONT_SIZE, count, counted},
    status_look,
};

use crate::{
    Weight,
    batch::{Draw, Primitive},
    glyph::{Line, Typesetter},
    mesh::{Mesh, Shows},
    patch::{Anchor, Sight},
    style::Style,
};

/// From a card's left edge to the centre of its mark, and the size of the square behind that.
const TILE_CENTRE: f32 = 22.0;
const TILE: f32 = 28.0;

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
    const DRAWS: &[Draw] = &[
        Draw { vertex: "inside", fragment: "flat_colour", vertices: 8, blends: false },
        Draw { vertices: 18, ..Draw::USUAL },
    ];
}

/// `anchor` is the card's centre, and the typesetter's unit is the world's.
pub fn add(mesh: &mut Mesh<Instance>, typesetter: &mut Typesetter, scene: &Scene, at: u32, anchor: Anchor) {
    let card = &scene.cards[at as usize];
    let size = card.rect().size().as_vec2();
    let mut plate = |offset: Vec2, size: Vec2, style: Style| plate(mesh, anchor.moved(offset), size, style);
    let (is_pill, is_overflow) = (card.shape == Shape::Pill, matches!(card.shape, Shape::Overflow(_)));
    let is_alarm = card.tone == Ink::Red;
    let accessory = Style::new(Ink::Muted).with(Style::OUTLINE, true);
    if is_overflow || matches!(card.shape, Shape::Group(_)) {
        plate(vec2(0.0, 4.0), size - vec2(14.0, 0.0), accessory.with(Style::UNDER, true));
    }
    let body = Style::new(card.tone)
        .with(Style::ROUND, is_pill)
        .with(Style::ALARM, is_alarm)
        .with(Style::FOCUS, scene.focus == Some(at));
    let corner = plate(Vec2::ZERO, size, body);

    let (middle, muted) = (size.y / 2.0, Style::new(Ink::Muted));
    let mark = Style::new(if card.is_tinted && card.tone != Ink::Grey { card.tone } else { Ink::Muted });
    if !is_pill {
        typesetter.tile(corner, vec2(TILE_CENTRE, middle), TILE, mark);
    }
    let (mark_x, mark_size) = if is_pill { (15.5, 13.0) } else { (TILE_CENTRE, 16.0) };
    typesetter.icon(corner, card.mark, vec2(mark_x, middle), mark_size, mark);
    if let Some(status) = card.status {
        let (ink, icon) = status_look(status);
        typesetter.icon(corner, icon, vec2(size.x - 15.5, middle), 14.0, Style::new(ink));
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

    for Badge { word, icon, ink, rect } in card.badges() {
        let (size, style) = (rect.size().as_vec2(), Style::new(ink).with(Style::OUTLINE | Style::ROUND, true));
        let corner =
            plate((rect.centre() - card.centre()).as_vec2(), size, style.with(Style::ALARM, ink != Ink::Muted));
        typesetter.icon(corner, icon, vec2(10.0, 7.5), 10.0, style);
        let line =
            Line { at: vec2(17.5, 10.8), centred: false, size: 9.5, weight: Weight::Medium, room: size.x - 22.0 };
        typesetter.text(corner, word, line, style);
    }
}

/// Those with a count, or else those that only collapse.
pub fn handles(mesh: &mut Mesh<Instance>, typesetter: &mut Typesetter, card: &Card, anchor: Anchor, with_count: bool) {
    let style = Style::new(Ink::Accent).with(Style::OUTLINE | Style::ROUND, true);
    for handle in card.handles().filter(|handle| handle.count.is_some() == with_count) {
        let size = handle.rect.size().as_vec2();
        let corner = plate(mesh, anchor.moved((handle.rect.centre() - card.centre()).as_vec2()), size, style);
        let line =
            Line { at: size / 2.0 + vec2(0.0, 3.7), centred: true, size: 10.5, weight: Weight::Medium, room: size.x };
        match &handle.count {
            Some(count) => _ = typesetter.text(corner, count, line, style),
            None => typesetter.icon(corner, Icon::Minus, size / 2.0, 12.0, style),
        }
    }
}

/// Says how many edges a line stands for, or how many hidden assets it passes.
pub fn caption(mesh: &mut Mesh<Instance>, typesetter: &mut Typesetter, segment: &Segment, sight: &Sight, slot: u32) {
    let Some((text, rect)) = segment.caption() else { return };
    let (middle, size) = (rect.centre(), rect.size().as_vec2());
    let (anchor, style) =
        (sight.anchor(middle, true).in_slot(slot), Style::new(Ink::Muted).with(Style::OUTLINE | Style::ROUND, true));
    let corner = plate(mesh, anchor, size, style);
    let line = Line { at: size / 2.0 + vec2(0.0, 3.4), centred: true, size: 9.5, weight: Weight::Medium, room: size.x };
    typesetter.text(corner, &text, line, style);
    let bounds = sight.relative(rect);
    mesh.close_piece(bounds, Shows::Always);
    typesetter.close_piece(bounds, Shows::Always);
}

/// Gives the top left corner, which the shader snaps to a pixel. Text is set from there.
fn plate(mesh: &mut Mesh<Instance>, centre: Anchor, size: Vec2, style: Style) -> Anchor {
    mesh.items.push(Instance {
        centre: centre.position.into(),
        travel: centre.travel.into(),
        size: size.into(),
        slot_and_style: centre.tag(style),
    });
    centre.moved(-size / 2.0)
}
