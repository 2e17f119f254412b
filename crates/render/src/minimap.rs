//! The minimap: one picture in the atlas, and a window over it that the shader moves. A pan redraws neither.

use glam::{DVec2, Vec2, vec2};
use scene::{Ink, Minimap, Scene};

use crate::{Bitmap, Inks};

const RADIUS: f32 = 10.0;

/// Premultiplied. Linear in the scene's cards.
pub fn paint(scene: &Scene, minimap: &Minimap, inks: &Inks, pixel_ratio: f64) -> Bitmap {
    let size = (minimap.rect.size() * pixel_ratio).round().to_array().map(|pixels| pixels as u32);
    let mut tones = vec![Ink::Surface; (size[0] * size[1]) as usize];
    let pixel = |world: DVec2| ((minimap.to_screen(world) - DVec2::from(minimap.rect.min)) * pixel_ratio).as_ivec2();
    for card in &scene.cards {
        let [min, max] = [card.rect().min, card.rect().max].map(|corner| pixel(corner.into()));
        // A failure must show among a hundred thousand cards.
        let spread = if card.tone == Ink::Red { pixel_ratio as i32 } else { 0 };
        for y in min.y..max.y.max(min.y + 1 + spread) {
            let row =
                &mut tones[(y as u32 * size[0]) as usize..][min.x as usize..max.x.max(min.x + 1 + spread) as usize];
            row.iter_mut().for_each(|tone| *tone = card.tone.max(*tone));
        }
    }

    let mix = |ink: Ink, share: f32, alpha: f32| {
        let [surface, ink] = [Ink::Surface, ink].map(|ink| inks[ink as usize]);
        [0, 1, 2, 3].map(|channel| {
            ((surface[channel] + (ink[channel] - surface[channel]) * share) * alpha * 255.0).round() as u8
        })
    };
    let (half, ratio) = (vec2(size[0] as f32, size[1] as f32) / 2.0, pixel_ratio as f32);
    let (mut pixels, mut last) = (Vec::with_capacity(tones.len() * 4), (Ink::Canvas, [0; 4]));
    for (row, y) in tones.chunks(size[0] as usize).zip(0..) {
        for (&tone, x) in row.iter().zip(0..) {
            let corner = (vec2(x as f32, y as f32) + 0.5 - half).abs() - half + RADIUS * ratio;
            let depth = RADIUS * ratio - corner.max(Vec2::ZERO).length();
            if last.0 != tone {
                last = (tone, mix(tone, if tone >= Ink::Amber { 1.0 } else { 0.6 }, 1.0));
            }
            let border = ratio.floor() + 0.5 - depth;
            pixels.extend_from_slice(&if border > 0.0 {
                mix(Ink::Border, border.min(1.0), (depth + 0.5).clamp(0.0, 1.0))
            } else {
                last.1
            });
        }
    }
    Bitmap { offset: [0; 2], size, pixels }
}
