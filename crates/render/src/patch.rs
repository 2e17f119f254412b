//! The part of a scene that is on the GPU: what is in sight and a margin around it, at one detail level.

use glam::{DVec2, IVec2, Vec2};
use scene::{Camera, Detail, Emphasis, Rect, Scene, Visible};

use crate::{
    atlas::Atlas,
    block, card, edge, frame, glyph,
    glyph::Typesetter,
    mesh::{Bounds, Mesh, Shows},
    style::Style,
};

/// On each side, as a share of the viewport. More makes new patches rarer and dearer; above and below, it also keeps
/// more lines from being merged, since their ends are then in the patch.
const MARGIN: DVec2 = DVec2::new(0.45, 0.28);
/// Where a card's handles and badges may be.
const AROUND_A_CARD: DVec2 = DVec2::new(62.0, 12.0);
/// How far the zoom may drift, either way, before the patch is made again.
const ZOOM_TOLERANCE: f64 = 1.35;

/// Slots are positions in the emphasis texture: this one, which is always lit, then those of cards, segments and bundles.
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
    bundles: Visible,
}

/// Kept from one patch to the next, for the sake of their allocations.
#[derive(Default)]
pub struct Meshes {
    pub edges: Mesh<edge::Vertex>,
    pub blocks: Mesh<block::Vertex>,
    pub cards: Mesh<card::Instance>,
    pub glyphs: Mesh<glyph::Vertex>,
}

impl Sight {
    /// One that is always lit, and does not move.
    pub fn anchor(&self, at: DVec2, is_new: bool) -> Anchor {
        Anchor { position: (at - self.origin).as_vec2(), travel: Vec2::ZERO, slot: STEADY_SLOT, is_new }
    }

    pub fn relative(&self, Rect { min, max }: Rect) -> Bounds {
        [min[0] - self.origin.x, min[1] - self.origin.y, max[0] - self.origin.x, max[1] - self.origin.y]
            .map(|it| it as f32)
    }
}

impl Anchor {
    #[must_use]
    pub fn in_slot(self, slot: u32) -> Self {
        Self { slot, ..self }
    }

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
        let [cards, segments, bundles] =
            [Visible::cards, Visible::segments, Visible::bundles].map(|within| within(scene, region, scale));
        Self { sight, cards, segments, bundles }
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
        frame::in_sight(scene, sight).for_each(|group| frame::outline(blocks, group, sight));

        // Blocks have a least size and so may overlap: the most urgent go on top, even of titles.
        let slotted = self.cards.drawn.iter().map(|merged| merged.leader).zip(STEADY_SLOT + 1..);
        let (urgent, calm): (Vec<_>, Vec<_>) =
            slotted.partition(|&(at, _)| scene.cards[at as usize].tone >= scene::Ink::Amber);
        let mut draw = |blocks: &mut Mesh<block::Vertex>, typesetter: &mut Typesetter, (at, slot): (u32, u32)| {
            let card = &scene.cards[at as usize];
            let anchor =
                Anchor { travel: IVec2::from(card.travel).as_vec2(), slot, ..sight.anchor(card.centre(), card.is_new) };
            let bounds = sight.relative(card.rect().grown(AROUND_A_CARD));
            if sight.detail == Detail::Cards {
                card::add(cards, typesetter, scene, at, anchor);
                for (with_count, shows) in [(true, Shows::Always), (false, Shows::IfHoveredOrSelected(slot))] {
                    card::handles(cards, typesetter, card, anchor, with_count);
                    cards.close_piece(bounds, shows);
                    typesetter.close_piece(bounds, shows);
                }
            } else {
                block::add(blocks, typesetter, scene, at, anchor, sight.scale.as_vec2());
                blocks.close_piece(bounds, Shows::Always);
                typesetter.close_piece(bounds, Shows::Always);
            }
        };
        calm.into_iter().for_each(|card| draw(blocks, &mut typesetter, card));
        if sight.detail == Detail::Cards {
            frame::in_sight(scene, sight).for_each(|group| frame::header(&mut typesetter, group, sight));
        } else {
            let titles = scene.titles(sight.scale).into_iter().filter(|title| title.plate.overlaps(sight.region));
            titles.for_each(|title| frame::title(blocks, &mut typesetter, title, sight));
        }
        urgent.into_iter().for_each(|card| draw(blocks, &mut typesetter, card));

        let mut slots = STEADY_SLOT + 1 + self.cards.drawn.len() as u32..;
        for (&merged, slot) in self.segments.drawn.iter().zip(&mut slots) {
            edge::add(edges, scene, merged, slot, sight);
            let segment = &scene.segments[merged.leader as usize];
            if sight.detail == Detail::Cards {
                card::caption(cards, &mut typesetter, segment, sight, slot);
            }
        }
        self.bundles
            .drawn
            .iter()
            .zip(slots)
            .for_each(|(&merged, slot)| edge::bundle(edges, scene, merged, slot, sight));
        typesetter.minimap(sight.pixel_ratio as f32);
    }

    /// One byte for each slot.
    pub fn flags(&self, emphasis: &Emphasis) -> Vec<u8> {
        let kinds =
            [(&self.cards, &emphasis.cards), (&self.segments, &emphasis.segments), (&self.bundles, &emphasis.bundles)];
        [vec![Emphasis::LIT], kinds.map(|(visible, flags)| visible.flags(flags)).concat()].concat()
    }
}
