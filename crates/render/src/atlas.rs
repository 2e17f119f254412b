//! Glyphs and icons, rasterised on demand at the size that they are shown.
//!
//! Bitmaps rather than distance fields: small text is sharper, and the host's own fonts cover every script and emoji.

use foldhash::HashMap;
use glam::{Vec2, vec2};
use scene::Icon;

/// The largest texture that WebGL2 promises.
pub const SIZE: u32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Weight {
    Regular,
    Medium,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Letter(char, Weight),
    /// Text whose letters join, stack or run leftward, and so must be shaped as a whole.
    Run(Box<str>, Weight),
    Icon(Icon),
    /// The rounded square behind a card's mark, an em wide.
    Tile,
}

/// White, or an emoji's own colours, in RGBA that is not premultiplied.
#[derive(Default)]
pub struct Bitmap {
    /// From the pen on the baseline, or from an icon's centre, to the top left corner.
    pub offset: [i32; 2],
    pub size: [u32; 2],
    pub pixels: Vec<u8>,
}

/// The host's fonts.
pub trait Rasteriser {
    /// In ems.
    fn advance(&mut self, mark: &Mark) -> f32;

    /// At `size` pixels to the em, with the pen `shift` of a pixel to the right.
    fn rasterise(&mut self, mark: &Mark, size: f32, shift: f32) -> Bitmap;
}

/// In pixels.
#[derive(Clone, Copy)]
pub struct Entry {
    pub offset: Vec2,
    pub size: Vec2,
    pub corner: Vec2,
    pub has_colour: bool,
}

pub struct Atlas {
    rasteriser: Box<dyn Rasteriser>,
    allocator: etagere::AtlasAllocator,
    /// By mark, and by size and shift in twelfths of a pixel.
    entries: HashMap<(Mark, u16, u8), Option<Entry>>,
    advances: HashMap<Mark, f32>,
    /// Each with its corner in the texture.
    pub unsent: Vec<([u32; 2], Bitmap)>,
    pub has_overflowed: bool,
    /// The minimap's, and the room that it has.
    pub picture: Option<Entry>,
    picture_room: Option<etagere::AllocId>,
}

impl Atlas {
    pub fn new(rasteriser: Box<dyn Rasteriser>) -> Self {
        let allocator = etagere::AtlasAllocator::new(etagere::size2(SIZE as i32, SIZE as i32));
        let (entries, advances) = Default::default();
        Self {
            rasteriser,
            allocator,
            entries,
            advances,
            unsent: Vec::new(),
            has_overflowed: false,
            picture: None,
            picture_room: None,
        }
    }

    pub fn clear(&mut self) {
        self.allocator.clear();
        self.entries.clear();
        self.advances.clear();
        self.unsent.clear();
        (self.has_overflowed, self.picture, self.picture_room) = (false, None, None);
    }

    /// Takes the place of the last one. It is premultiplied.
    pub fn set_picture(&mut self, bitmap: Bitmap) {
        self.picture_room.take().into_iter().for_each(|room| self.allocator.deallocate(room));
        (self.picture_room, self.picture) = self.add(bitmap, true).unzip();
    }

    pub fn advance(&mut self, mark: &Mark) -> f32 {
        *self.advances.entry(mark.clone()).or_insert_with(|| self.rasteriser.advance(mark))
    }

    /// Nothing for a blank, or when the atlas is full.
    pub fn entry(&mut self, mark: &Mark, size: f32, shift: f32) -> Option<Entry> {
        let key = (mark.clone(), (size * 12.0).round() as u16, (shift * 12.0).round() as u8);
        if let Some(&entry) = self.entries.get(&key) {
            return entry;
        }
        let mut bitmap = self.rasteriser.rasterise(mark, size, shift);
        let pixels = bitmap.pixels.as_chunks_mut::<4>().0;
        let inked = pixels
            .iter()
            .zip(0..)
            .filter(|(pixel, _)| pixel[3] > 0)
            .map(|(_, at)| [vec2((at % bitmap.size[0]) as f32, (at / bitmap.size[0]) as f32); 2]);
        let inked = inked.reduce(|[first, last], [spot, _]| [first.min(spot), last.max(spot)]);
        let has_colour = pixels.iter().any(|pixel| pixel[3] > 200 && pixel[..3].iter().any(|&channel| channel < 200));
        for [channels @ .., alpha] in pixels {
            *channels = channels.map(|channel| (u16::from(channel) * u16::from(*alpha) / 255) as u8);
        }
        // The quad hugs the ink, since each of its pixels costs a sample. The clear border stays in the atlas.
        let entry = inked.and_then(|[first, last]| {
            let (_, whole) = self.add(bitmap, has_colour)?;
            Some(Entry {
                offset: whole.offset + first,
                size: last + 1.0 - first,
                corner: whole.corner + first,
                has_colour,
            })
        });
        self.entries.insert(key, entry);
        entry
    }

    fn add(&mut self, bitmap: Bitmap, has_colour: bool) -> Option<(etagere::AllocId, Entry)> {
        let room = self.allocator.allocate(etagere::size2(bitmap.size[0] as i32, bitmap.size[1] as i32));
        self.has_overflowed |= room.is_none();
        let corner = [room?.rectangle.min.x as u32, room?.rectangle.min.y as u32];
        let [offset, size] = [bitmap.offset.map(|it| it as f32), bitmap.size.map(|it| it as f32)].map(Vec2::from);
        self.unsent.push((corner, bitmap));
        Some((room?.id, Entry { offset, size, corner: vec2(corner[0] as f32, corner[1] as f32), has_colour }))
    }
}
