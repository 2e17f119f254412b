//! The part of a scene that is on the GPU: what is in sight and a margin around it, at one detail level.

use glam::{DVec2, IVec2, Vec2};
use scene::{Camera, Detail, Emphasis, Rect, Scene, Visible};

use crate::{atlas::Atlas, batch::Mesh, block, card, edge, glyph, glyph::Typesetter, style::Style};

/// On each side, as a share of the viewport. More makes new patches rarer, and every frame dearer.
const MARGIN: f64 = 0.35;
/// How far the zoom may drift, either way, before the patch is made again.
const ZOOM_TOLERANCE: f64 = 1.35;

/// Slots are positions in the emphasis texture: this one, which is always lit, then the cards', then the segments'.
const STEADY_SLOT: u32 = 0;

/// What a patch was made for.
pub struct Sight {
    pub origin: DVec2,
    pub region: Rect,
    pub scale: DVec2,
    pub detail: Detail,
    pixel_ratio: f64,
    is_rough: bool,
}

/// A point that primitives hang on, relative to the patch's origin, with the card that it belongs to.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub position: Vec2,
    pub travel: Vec2,
    slot: u32,
    is_new: bool,
}

pub struct Patch {
    pub sight: Sight,
    cards: Visible,
    segments: Visible,
}

/// Kept from one patch to the next, for the sake of their allocations.
#[derive(Default)]
pub struct Meshes {
    pub edges: Mesh<edge::Vertex>,
    pub blocks: Mesh<block::Vertex>,
    pub cards: Mesh<card::Instance>,
    pub glyphs: Mesh<glyph::Vertex>,
}

impl Anchor {
    #[must_use]
    pub fn moved(self, by: Vec2) -> Self {
        Self { position: self.position + by, ..self }
    }

    pub fn tag(self, style: Style) -> [u32; 2] {
        [self.slot, style.with(Style::NEW, self.is_new).0]
    }
}

impl Patch {
    pub fn new(scene: &Scene, camera: &Camera, pixel_ratio: f64, is_zooming: bool) -> Self {
        let (scale, region) = (camera.scale(), camera.region().grown(camera.region().size() * MARGIN));
        let detail = Detail::at(camera.zoom);
        let sight = Sight { origin: camera.centre.round(), region, scale, detail, pixel_ratio, is_rough: is_zooming };
        Self { sight, cards: Visible::cards(scene, region, scale), segments: Visible::segments(scene, region, scale) }
    }

    pub fn serves(&self, scene: &Scene, camera: &Camera, pixel_ratio: f64, is_zooming: bool) -> bool {
        let (sight, wanted) = (&self.sight, camera.region());
        let drift = camera.scale() / sight.scale;
        let is_sharp_enough = if is_zooming {
            drift.max(drift.recip()).max_element() < ZOOM_TOLERANCE
        } else {
            drift == DVec2::ONE && !sight.is_rough
        };
        // Past the scene's bounds there is nothing to miss.
        let is_covered =
            [wanted.min, wanted.max].iter().all(|&corner| sight.region.contains(scene.bounds.nearest(corner.into())));
        is_sharp_enough && is_covered && sight.pixel_ratio == pixel_ratio && sight.detail == Detail::at(camera.zoom)
    }

    pub fn build(&self, scene: &Scene, atlas: &mut Atlas, Meshes { edges, blocks, cards, glyphs }: &mut Meshes) {
        edges.clear();
        blocks.clear();
        cards.clear();
        glyphs.clear();
        let sight = &self.sight;
        let unit = sight.pixel_ratio * if sight.detail == Detail::Cards { sight.scale.y } else { 1.0 };
        let mut typesetter = Typesetter::new(glyphs, atlas, unit as f32, sight.is_rough);
        let scale = sight.scale.as_vec2();
        let steady = |at: DVec2| Anchor {
            position: (at - sight.origin).as_vec2(),
            travel: Vec2::ZERO,
            slot: STEADY_SLOT,
            is_new: false,
        };

        for part in scene.parts.iter().filter(|_| sight.detail == Detail::Map) {
            block::outline(blocks, &mut typesetter, part, steady(part.bounds.centre()), scale);
        }
        let mut slotted: Vec<_> = self.cards.groups.iter().map(|group| group.leader).zip(STEADY_SLOT + 1..).collect();
        // Blocks have a least size and so may overlap: the most urgent go on top.
        slotted.sort_by_key(|&(at, _)| scene.cards[at as usize].tone >= scene::Ink::Amber);
        for (at, slot) in slotted {
            let card = &scene.cards[at as usize];
            let anchor = Anchor {
                travel: IVec2::from(card.travel).as_vec2(),
                slot,
                is_new: card.is_new,
                ..steady(card.centre())
            };
            match sight.detail {
                Detail::Cards => card::add(cards, &mut typesetter, scene, at, anchor),
                Detail::Blocks | Detail::Map => block::add(blocks, &mut typesetter, scene, at, anchor, scale),
            }
        }
        for (&group, slot) in self.segments.groups.iter().zip(STEADY_SLOT + 1 + self.cards.groups.len() as u32..) {
            edge::add(edges, scene, group, slot, sight);
        }
    }

    /// One byte for each slot.
    pub fn flags(&self, emphasis: &Emphasis) -> Vec<u8> {
        [vec![Emphasis::LIT], self.cards.flags(&emphasis.cards), self.segments.flags(&emphasis.segments)].concat()
    }
}
