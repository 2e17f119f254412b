//! Keeps the last frame, so that a pan draws only what it uncovers. Copying costs a software rasteriser a fraction of
//! drawing. WebGL2 cannot copy to its canvas, and draws every frame whole.
//!
//! What touches the uncovered part is drawn whole, and the copy then goes over it, so no draw needs a scissor.

use glam::DVec2;
use scene::Rect;
use wgpu::{CommandEncoder, Device, Texture, TextureUsages};

use crate::bindings;

pub const COPIED: TextureUsages = TextureUsages::COPY_SRC.union(TextureUsages::COPY_DST);

#[derive(Default)]
pub struct LastFrame {
    pixels: Option<Texture>,
    /// Where the world's origin and the minimap were in it. Nothing once the picture has changed in any other way.
    pub places: Option<Places>,
}

/// In device pixels.
#[derive(Clone, Copy)]
pub struct Places {
    pub origin: DVec2,
    pub minimap: Option<DVec2>,
}

/// The screen, cut into what the last frame holds and what it does not.
pub struct Scroll {
    shift: DVec2,
    kept: [Rect; 2],
    pub uncovered: [Rect; 5],
}

impl Scroll {
    pub fn new(before: Places, now: Places, size: DVec2) -> Self {
        let (shift, screen) = (now.origin - before.origin, Rect::new(DVec2::ZERO, size));
        let both = Rect::new(screen.nearest(shift), screen.nearest(size + shift));
        let ([left, top], [right, bottom]) = (both.min, both.max);
        // All from the minimap to the screen's corner is drawn, both where it is and where it has been carried.
        let minimaps = now.minimap.into_iter().chain(before.minimap.map(|corner| corner + shift));
        let DVec2 { x, y } = both.nearest(minimaps.fold(size, DVec2::min));
        let rect = |min, max| Rect { min, max };
        Self {
            shift,
            kept: [rect([left, top], [right, y]), rect([left, y], [x, bottom])],
            uncovered: [
                rect([0.0, 0.0], [size.x, top]),
                rect([0.0, bottom], size.into()),
                rect([0.0, top], [left, bottom]),
                rect([right, top], [size.x, bottom]),
                rect([x, y], [right, bottom]),
            ],
        }
    }
}

impl LastFrame {
    /// Completes a frame from the last one, and keeps it for the next.
    pub fn exchange(&mut self, device: &Device, encoder: &mut CommandEncoder, frame: &Texture, scroll: Option<Scroll>) {
        self.pixels.take_if(|pixels| pixels.size() != frame.size()).iter().for_each(Texture::destroy);
        let size = [frame.width(), frame.height()];
        let last = &*self.pixels.get_or_insert_with(|| bindings::texture(device, size, frame.format(), COPIED));
        let mut copy = |from: &Texture, to: &Texture, rect: Rect, shift: DVec2| {
            let at = |DVec2 { x, y }| wgpu::Origin3d { x: x as u32, y: y as u32, z: 0 };
            let wgpu::Origin3d { x: width, y: height, .. } = at(rect.size());
            encoder.copy_texture_to_texture(
                wgpu::TexelCopyTextureInfo { origin: at(DVec2::from(rect.min) - shift), ..from.as_image_copy() },
                wgpu::TexelCopyTextureInfo { origin: at(rect.min.into()), ..to.as_image_copy() },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
        };
        if let Some(Scroll { kept, shift, .. }) = scroll {
            kept.into_iter().filter(|rect| rect.has_area()).for_each(|rect| copy(last, frame, rect, shift));
        }
        copy(frame, last, Rect { min: [0.0; 2], max: size.map(f64::from) }, DVec2::ZERO);
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;

    #[test]
    fn each_pixel_is_either_drawn_or_copied_from_one_that_showed_the_world() {
        let (size, minimap) = (dvec2(9.0, 7.0), dvec2(6.0, 4.0));
        let grid = |[left, top, right, bottom]: [i32; 4]| {
            (left..right).flat_map(move |x| (top..bottom).map(move |y| dvec2(x.into(), y.into())))
        };
        for (shift, has) in grid([-10, -8, 11, 9]).flat_map(|shift| [0, 1, 2, 3].map(|has| (shift, has))) {
            let before = Places { origin: DVec2::ZERO, minimap: (has & 1 > 0).then_some(minimap) };
            let now = Places { origin: shift, minimap: (has & 2 > 0).then_some(minimap) };
            let scroll = Scroll::new(before, now, size);
            for pixel in grid([0, 0, 9, 7]).map(|corner| corner + 0.5) {
                let holding = |rects: &[Rect]| rects.iter().filter(|rect| rect.contains(pixel)).count();
                let shows_world = |places: Places, at: DVec2| {
                    Rect::new(DVec2::ZERO, size).contains(at) && places.minimap.is_none_or(|it| at.cmplt(it).any())
                };
                assert_eq!(holding(&scroll.kept) + holding(&scroll.uncovered), 1, "{shift} {pixel}");
                assert!(holding(&scroll.kept) == 0 || shows_world(now, pixel) && shows_world(before, pixel - shift));
            }
        }
    }
}
