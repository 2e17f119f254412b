//! Text and icons: one quad for each glyph, at a whole number of pixels from an anchor in the world.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, vec2};
use scene::{Icon, Ink};

use crate::{
    atlas::{self, Atlas, Mark, Weight},
    batch::Primitive,
    mesh::{Bounds, EVERYWHERE, Mesh, Shows},
    patch::Anchor,
    style::Style,
};

/// Mirrors `Vertex` in `glyph.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    anchor: [f32; 2],
    travel: [f32; 2],
    offset: [f32; 2],
    uv: [f32; 2],
    slot_and_style: [u32; 2],
}

impl Primitive for Vertex {
    const SHADER: &str = include_str!("../../../shaders/glyph.wgsl");
    const ATTRIBUTES: &[wgpu::VertexAttribute] =
        &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32x2, 4 => Uint32x2];
}

/// Lengths are in the typesetter's unit, from the anchor.
#[derive(Clone, Copy)]
pub struct Line {
    /// Where the baseline starts, or its middle if `centred`.
    pub at: Vec2,
    pub centred: bool,
    pub size: f32,
    pub weight: Weight,
    /// Wider text is set tighter.
    pub room: f32,
}

pub struct Typesetter<'a> {
    mesh: &'a mut Mesh<Vertex>,
    atlas: &'a mut Atlas,
    /// Device pixels to the unit.
    unit: f32,
    /// While zooming, a few sizes are stretched to serve all, rather than rasterising each.
    is_rough: bool,
    marks: Vec<(Mark, f32)>,
}

impl<'a> Typesetter<'a> {
    pub fn new(mesh: &'a mut Mesh<Vertex>, atlas: &'a mut Atlas, unit: f32, is_rough: bool) -> Self {
        Self { mesh, atlas, unit, is_rough, marks: Vec::new() }
    }

    pub fn close_piece(&mut self, bounds: Bounds, shows: Shows) {
        self.mesh.close_piece(bounds, shows);
    }

    /// Gives where the text ends.
    pub fn text(&mut self, anchor: Anchor, text: &str, line: Line, style: Style) -> f32 {
        let mut marks = std::mem::take(&mut self.marks);
        let mut add = |mark: Mark| {
            let advance = self.atlas.advance(&mark);
            marks.push((mark, advance));
        };
        if text.chars().all(stands_alone) {
            text.chars().for_each(|letter| add(Mark::Letter(letter, line.weight)));
        } else {
            runs(text).for_each(|run| add(Mark::Run(run.into(), line.weight)));
        }
        let width = marks.iter().map(|(_, advance)| advance * line.size).sum::<f32>();
        // A little too wide is cured by tracking, which keeps the letters sharp. Beyond that the type gets smaller.
        let squeeze = (line.room / width).min(1.0);
        let shrink = if marks.len() > 1 && squeeze > 0.94 { 1.0 } else { (squeeze * 16.0).floor().max(4.0) / 16.0 };
        let squeeze = squeeze.min(shrink);
        let mut pen = (line.at - vec2(if line.centred { width * squeeze / 2.0 } else { 0.0 }, 0.0)) * self.unit;
        for (mark, advance) in marks.drain(..) {
            self.place(anchor, &mark, pen, line.size * shrink, style);
            pen.x += advance * line.size * squeeze * self.unit;
        }
        self.marks = marks;
        pen.x / self.unit
    }

    /// The minimap's picture, and the sides of its window.
    pub fn minimap(&mut self, pixel_ratio: f32) {
        let (Some(picture), Some(tile)) = (self.atlas.picture, self.atlas.entry(&Mark::Tile, 8.0, 0.0)) else { return };
        let mut quad = |anchors: [Vec2; 2], offsets: [Vec2; 2], texels: [Vec2; 2], style: Style| {
            let between = |[from, to]: [Vec2; 2], corner: Vec2| from + (to - from) * corner;
            self.mesh.quad(|corner| Vertex {
                anchor: between(anchors, corner).into(),
                travel: [0.0; 2],
                offset: between(offsets, corner).into(),
                uv: (between(texels, corner) / atlas::SIZE as f32).into(),
                slot_and_style: [0, style.0],
            });
        };
        let whole = [Vec2::ZERO, picture.size];
        quad(
            [Vec2::ZERO; 2],
            whole,
            whole.map(|texel| picture.corner + texel),
            Style::new(Ink::Surface).with(Style::MINIMAP | Style::OWN_COLOUR, true),
        );
        let (line, style) =
            (Vec2::splat(pixel_ratio.round().max(1.0)), Style::new(Ink::Accent).with(Style::WINDOW, true));
        for side in [[Vec2::ZERO, Vec2::X], [Vec2::Y, Vec2::ONE], [Vec2::ZERO, Vec2::Y], [Vec2::X, Vec2::ONE]] {
            quad(side, [Vec2::ZERO, line], [tile.corner + tile.size / 2.0; 2], style);
        }
        self.mesh.close_piece(EVERYWHERE, Shows::Always);
    }

    pub fn icon(&mut self, anchor: Anchor, icon: Icon, centre: Vec2, size: f32, style: Style) {
        self.place(anchor, &Mark::Icon(icon), (centre * self.unit).round(), size, style);
    }

    pub fn tile(&mut self, anchor: Anchor, centre: Vec2, size: f32, style: Style) {
        self.place(anchor, &Mark::Tile, (centre * self.unit).round(), size, style.with(Style::TILED, true));
    }

    fn place(&mut self, anchor: Anchor, mark: &Mark, pen: Vec2, size: f32, style: Style) {
        let size = size * self.unit;
        let (rasterised, stretch, pen, shift) = if self.is_rough {
            let step = ((size.log2() * 2.0).ceil() / 2.0).exp2();
            (step, size / step, pen, 0.0)
        } else {
            // Small letters come in three positions within a pixel, or their spacing would look uneven.
            let positions = if size < 20.0 { 3.0 } else { 1.0 };
            let x = (pen.x * positions).round() / positions;
            ((size * 4.0).round() / 4.0, 1.0, vec2(x.floor(), pen.y.round()), x - x.floor())
        };
        let Some(entry) = self.atlas.entry(mark, rasterised, shift) else { return };
        self.mesh.quad(|corner| Vertex {
            anchor: anchor.position.into(),
            travel: anchor.travel.into(),
            offset: (pen + (entry.offset + corner * entry.size) * stretch).into(),
            uv: ((entry.corner + corner * entry.size) / atlas::SIZE as f32).into(),
            slot_and_style: anchor.tag(style.with(Style::OWN_COLOUR, entry.has_colour)),
        });
    }
}

/// Latin, Greek, Cyrillic, kana, ideographs and whole Hangul syllables look the same beside any neighbour.
fn stands_alone(letter: char) -> bool {
    matches!(letter, ..'\u{300}' | '\u{370}'..'\u{483}' | '\u{1e00}'..'\u{2000}' | '…' | '\u{3041}'..'\u{3097}' | '\u{30a0}'..'\u{d7a4}')
}

/// Cuts text where emoji start and end. A bitmap has either its own colours or the text's, never both.
fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    let starts_emoji = |rest: &str| {
        let mut letters = rest.chars();
        matches!(letters.next(), Some('\u{2300}'..'\u{2c00}' | '\u{1f000}'..'\u{1fb00}'))
            || letters.next() == Some('\u{fe0f}')
    };
    let continues_emoji = |letter| matches!(letter, '\u{200d}' | '\u{20e3}' | '\u{fe0f}' | '\u{e0020}'..'\u{e0080}');
    std::iter::from_fn(move || {
        let is_emoji = starts_emoji(text);
        let differs = |&(at, letter): &(usize, char)| !continues_emoji(letter) && starts_emoji(&text[at..]) != is_emoji;
        let run;
        (run, text) = text.split_at(text.char_indices().skip(1).find(differs).map_or(text.len(), |(at, _)| at));
        Some(run).filter(|run| !run.is_empty())
    })
}
