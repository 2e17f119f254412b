//! The frames of open groups and of connected parts, and their titles.

use glam::{Vec2, vec2};
use scene::{Detail, Group, Icon, Ink, Rect, Scene, TITLE_FONT, Title, label, status_look};

use crate::{
    Weight,
    block::{self, Vertex},
    glyph::{Line, Typesetter},
    mesh::{Mesh, Shows},
    patch::Sight,
    style::Style,
};

/// The least frame that is drawn, in CSS pixels.
const LEAST_FRAME: f64 = 7.0;
const NOTE_FONT: f32 = 10.5;

pub fn in_sight<'a>(scene: &'a Scene, sight: &'a Sight) -> impl Iterator<Item = &'a Group> {
    scene.groups.iter().filter(|group| {
        let is_large_enough =
            (group.bounds.size() * sight.scale).min_element() >= LEAST_FRAME * if group.is_part() { 2.5 } else { 1.0 };
        !group.is_closed
            && group.bounds.overlaps(sight.region)
            && is_large_enough
            && (!group.is_part() || sight.detail == Detail::Map)
    })
}

pub fn outline(mesh: &mut Mesh<Vertex>, group: &Group, sight: &Sight) {
    // A frame can be a million pixels tall, which is past what a rasteriser clips precisely.
    let mut draw = |rect: Rect, shape: fn(&mut Mesh<Vertex>, _, _, _), style: Style| {
        let seen = Rect::spanning(
            &[rect.min, rect.max].map(|corner| sight.region.grown(20.0 / sight.scale).nearest(corner.into())),
        );
        shape(mesh, sight.anchor(seen.centre(), group.is_new), seen.size().as_vec2(), style.with(Style::OUTLINE, true));
        mesh.close_piece(sight.relative(seen), Shows::Always);
    };
    if sight.detail == Detail::Cards {
        draw(group.header(), block::quad, Style::new(Ink::Border).with(Style::TINTED, true));
    }
    draw(group.bounds, block::rim, Style::new(if group.is_part() { Ink::Border } else { Ink::Edge }));
}

/// Up close, in the typesetter's unit, which is then the world's.
pub fn header(typesetter: &mut Typesetter, group: &Group, sight: &Sight) {
    let (corner, size) = (sight.anchor(group.bounds.min.into(), group.is_new), group.header().size().as_vec2());
    let (muted, middle, status) = (Style::new(Ink::Muted), size.y / 2.0, group.tally.status());
    typesetter.icon(corner, Icon::Minus, vec2(15.0, middle), 12.0, Style::new(Ink::Accent));
    typesetter.icon(corner, group.mark, vec2(34.0, middle), 13.0, muted);
    let line = |x: f32, font, weight| Line {
        at: vec2(x, middle + 4.0),
        centred: false,
        size: font,
        weight,
        room: size.x - x - 8.0,
    };
    let title = label::shorten(&group.title, size.x - 56.0);
    let end = typesetter.text(corner, &title, line(46.0, 12.0, Weight::Medium), Style::new(Ink::Text)) + 9.0;
    if label::width(&group.note) * NOTE_FONT / label::FONT_SIZE < size.x - end - 8.0 {
        let tone = status_look(status).0;
        typesetter.text(
            corner,
            &group.note,
            line(end, NOTE_FONT, Weight::Regular),
            if tone >= Ink::Amber { Style::new(tone) } else { muted },
        );
    }
    typesetter.close_piece(sight.relative(group.header()), Shows::Always);
}

/// From afar. The typesetter's unit is the CSS pixel.
pub fn title(mesh: &mut Mesh<Vertex>, typesetter: &mut Typesetter, Title { group, text, plate }: Title, sight: &Sight) {
    let (anchor, bounds) = (sight.anchor(plate.centre(), group.is_new), sight.relative(plate));
    block::quad(
        mesh,
        anchor,
        plate.size().as_vec2(),
        Style::new(Ink::Border).with(Style::OUTLINE | Style::TILED, true),
    );
    mesh.close_piece(bounds, Shows::Always);
    let room = (plate.size().x * sight.scale.x) as f32 - 8.0;
    let line = Line { at: Vec2::Y * TITLE_FONT * 0.36, centred: true, size: TITLE_FONT, weight: Weight::Medium, room };
    let ink = if status_look(group.tally.status()).0 == Ink::Red { Ink::Red } else { Ink::Text };
    typesetter.text(anchor, &text, line, Style::new(ink));
    typesetter.close_piece(bounds, Shows::Always);
}
