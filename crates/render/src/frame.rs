//! The frames of open groups and of connected parts, and their titles.
//!
//! Promise: whether a title shows depends on the zoom alone, so none comes or goes during a pan.

use glam::{DVec2, Vec2, dvec2, vec2};
use scene::{Detail, Group, Icon, Ink, Rect, Scene, label, status_look};

use crate::{
    Weight,
    block::{self, Vertex},
    glyph::{Line, Typesetter},
    mesh::{Mesh, Shows},
    patch::Sight,
    style::Style,
};

/// From afar, in CSS pixels: the least frame that is drawn, the least that is titled, and a title's plate and type.
const LEAST_FRAME: f64 = 7.0;
const LEAST_TITLED: DVec2 = dvec2(56.0, 16.0);
const PLATE_HEIGHT: f64 = 16.0;
const FONT: f32 = 10.5;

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
    if label::width(&group.note) * FONT / label::FONT_SIZE < size.x - end - 8.0 {
        let tone = status_look(status).0;
        typesetter.text(
            corner,
            &group.note,
            line(end, FONT, Weight::Regular),
            if tone >= Ink::Amber { Style::new(tone) } else { muted },
        );
    }
    typesetter.close_piece(sight.relative(group.header()), Shows::Always);
}

/// From afar, on a plate over the blocks. The typesetter's unit is the CSS pixel.
pub fn title(mesh: &mut Mesh<Vertex>, typesetter: &mut Typesetter, scene: &Scene, group: &Group, sight: &Sight) {
    let (size, corner) = (group.bounds.size() * sight.scale, DVec2::from(group.bounds.min));
    let is_covered = group.parent.is_some_and(|parent| {
        let within = (corner - DVec2::from(scene.groups[parent as usize].bounds.min)) * sight.scale;
        within.y < PLATE_HEIGHT && within.x < width_of(&scene.groups[parent as usize].title) + 12.0
    });
    // Its parent's title is in the way, so it goes under that.
    let down = if is_covered { PLATE_HEIGHT } else { 0.0 };
    if size.x < LEAST_TITLED.x || size.y < LEAST_TITLED.y * if group.is_part() { 3.0 } else { 1.0 } + down {
        return;
    }
    let title = label::shorten(&group.title, (size.x as f32 - 12.0) * label::FONT_SIZE / FONT);
    let plate = dvec2((width_of(&title) + 12.0).min(size.x), PLATE_HEIGHT);
    let corner = corner + dvec2(0.0, down) / sight.scale;
    let rect = Rect::new(corner, corner + plate / sight.scale);
    let style = Style::new(Ink::Border).with(Style::OUTLINE | Style::TILED, true);
    block::quad(mesh, sight.anchor(rect.centre(), group.is_new), rect.size().as_vec2(), style);
    mesh.close_piece(sight.relative(rect), Shows::Always);
    let line = Line {
        at: Vec2::Y * FONT * 0.36,
        centred: true,
        size: FONT,
        weight: Weight::Medium,
        room: plate.x as f32 - 8.0,
    };
    let ink = if status_look(group.tally.status()).0 == Ink::Red { Ink::Red } else { Ink::Text };
    typesetter.text(sight.anchor(rect.centre(), group.is_new), &title, line, Style::new(ink));
    typesetter.close_piece(sight.relative(rect), Shows::Always);
}

fn width_of(title: &str) -> f64 {
    (label::width(title) * FONT / label::FONT_SIZE).into()
}
