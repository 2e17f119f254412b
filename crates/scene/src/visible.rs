//! Culling and detail levels. Promise: what there is to draw is bounded by the screen's size, not the scene's.
//!
//! Nothing is dropped: what cannot be told apart is drawn as one, and is lit if any of it is.

use foldhash::HashMap;
use glam::DVec2;

use crate::{Port, Rect, Scene, Segment, Stroke, camera::CARD_ZOOM, scene::SHORT_SEGMENT};

/// Below this zoom a card is under three pixels tall, and things that fall on one spot are drawn as one.
const MAP_ZOOM: f64 = 0.065;

/// The size of such a spot, in CSS pixels.
const CARD_BIN: f64 = 2.0;
const SEGMENT_BIN: f64 = 4.0;
const BUNDLE_BIN: f64 = 12.0;

/// Of the lines that only pass through a gutter, with both ends out of sight, so many are drawn one by one. More are
/// merged by where they pass, into strands this many CSS pixels apart.
const FEW_PASSING: usize = 5;
const STRAND_BIN: f64 = 25.0;
/// From afar, more tall lines than this in one gutter are a haze, and the taller ones merge more coarsely.
const FEW_TALL: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Cards,
    /// Blocks in the lens's colours, named while there is room.
    Blocks,
    /// Merged blocks and edges, within the outlines of groups and of connected parts.
    Map,
}

impl Detail {
    /// Whether a block of so many CSS pixels has room for its name.
    pub fn names_a_block(size: DVec2) -> bool {
        size.x >= 55.0 && size.y >= 11.0
    }

    pub fn at(zoom: f64) -> Self {
        match zoom {
            CARD_ZOOM.. => Self::Cards,
            MAP_ZOOM.. => Self::Blocks,
            _ => Self::Map,
        }
    }
}

/// Cards, segments or bundles that are drawn as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merged {
    /// The member that is drawn.
    pub leader: u32,
    pub size: u32,
}

#[derive(Default)]
pub struct Visible {
    pub drawn: Vec<Merged>,
    /// Each member, with the position of what it is drawn as.
    pub members: Vec<(u32, u32)>,
    spots: HashMap<u64, u32>,
}

impl Visible {
    /// Of merged cards, the one with the most urgent colour leads, so that a failure is never merged away.
    pub fn cards(scene: &Scene, region: Rect, scale: DVec2) -> Self {
        let (mut visible, merges) = (Self::default(), Detail::at(scale.y) == Detail::Map);
        for at in scene.cards_within(region) {
            let card = &scene.cards[at as usize];
            let merged = visible.add(at, merges.then(|| spot((card.centre() * scale / CARD_BIN).to_array().map(bin))));
            if card.tone > scene.cards[merged.leader as usize].tone {
                merged.leader = at;
            }
        }
        visible
    }

    /// Tests each segment's whole span of heights, since both of its ends may be out of sight.
    pub fn segments(scene: &Scene, region: Rect, scale: DVec2) -> Self {
        let (mut visible, mut passing) = (Self::default(), Vec::new());
        let (columns, is_map) = (scene.columns_within(region), Detail::at(scale.y) == Detail::Map);
        let (top, bottom) = (region.min[1].floor() as i32, region.max[1].ceil() as i32 + 1);
        for column in columns.start - 1..columns.end {
            let x = bin(f64::from(column) * f64::from(layout::COLUMN_PITCH) * scale.x);
            let is_hazy = is_map && scene.segments_from(column, true, i32::MIN..i32::MAX).len() > FEW_TALL;
            let short = scene.segments_from(column, false, top.saturating_sub(SHORT_SEGMENT)..bottom);
            for &at in short.iter().chain(scene.segments_from(column, true, i32::MIN..bottom)) {
                let segment = &scene.segments[at as usize];
                match segment.heights() {
                    [_, lowest] if lowest < top || (is_map && segment.is_bundled) => {}
                    [highest, lowest]
                        if highest < top && lowest >= bottom && segment.tips[0].x != segment.tips[1].x =>
                    {
                        passing.push(at)
                    }
                    _ => _ = visible.add(at, is_map.then(|| far_spot(segment, x, scale, is_hazy))),
                }
            }
            let is_crowded = passing.len() > FEW_PASSING;
            for at in passing.drain(..) {
                let [one, other] = scene.segments[at as usize].tips;
                let share = (top / 2 + bottom / 2 - one.y) as f32 / (other.y - one.y) as f32;
                let across = f64::from((share - 0.5) * f32::from(other.x - one.x));
                visible.add(at, is_crowded.then(|| spot([x, bin(across * scale.x / STRAND_BIN)])));
            }
        }
        visible
    }

    pub fn bundles(scene: &Scene, region: Rect, scale: DVec2) -> Self {
        let mut visible = Self::default();
        for (bundle, at) in scene.bundles.iter().zip(0..).filter(|_| Detail::at(scale.y) == Detail::Map) {
            let [from, to] = bundle.ends.map(|end| DVec2::from(end.map(f64::from)));
            if region.overlaps(Rect::new(from.min(to), from.max(to))) {
                let size = if scene.bundles.len() > FEW_TALL {
                    coarse(((to - from) * scale).length()).max(BUNDLE_BIN)
                } else {
                    1.0
                };
                let [from, to] = [from, to].map(|end| end * scale / size);
                let merged = visible.add(at, Some(spot([from.x, from.y, to.x, to.y, size].map(bin))));
                if bundle.count > scene.bundles[merged.leader as usize].count {
                    merged.leader = at;
                }
            }
        }
        visible
    }

    /// The flags of each thing drawn: all of its members'.
    pub fn flags(&self, of_members: &[u8]) -> Vec<u8> {
        let mut flags = vec![0; self.drawn.len()];
        for &(member, merged) in self.members.iter().filter(|_| !of_members.is_empty()) {
            flags[merged as usize] |= of_members[member as usize];
        }
        flags
    }

    /// Members with the same spot merge.
    fn add(&mut self, member: u32, spot: Option<u64>) -> &mut Merged {
        let next = self.drawn.len() as u32;
        let at = spot.map_or(next, |spot| *self.spots.entry(spot).or_insert(next));
        if at == next {
            self.drawn.push(Merged { leader: member, size: 0 });
        }
        self.members.push((member, at));
        let merged = &mut self.drawn[at as usize];
        merged.size += 1;
        merged
    }
}

fn far_spot(segment: &Segment, x: i32, scale: DVec2, is_hazy: bool) -> u64 {
    let [mut left, mut right] = segment.tips;
    if left.x > right.x {
        (left, right) = (right, left);
    }
    let size = if is_hazy {
        coarse(f64::from((left.y - right.y).abs()) * scale.y).max(2.0 * SEGMENT_BIN)
    } else {
        SEGMENT_BIN
    };
    let [start, end] = [left, right].map(|tip| bin(f64::from(tip.y) * scale.y / size));
    // In a haze, only whether a lane runs on through the next column can still be seen.
    let [left, right] = [left, right].map(|tip| match tip.port {
        Port::Lane => 1,
        Port::Trunk if !is_hazy => 2,
        _ => 0,
    });
    let stroke = [Stroke::Flow, Stroke::Trigger, Stroke::Cycle].iter().take_while(|&&it| it != segment.stroke).count();
    spot([x, start, end, size as i32, left, right, stroke as i32])
}

/// A bin for the ends of a line of this length: a power of two near half of it.
fn coarse(length: f64) -> f64 {
    f64::from((length as u32 / 3).next_power_of_two())
}

fn bin(position: f64) -> i32 {
    position.floor() as i32
}

fn spot<const N: usize>(parts: [i32; N]) -> u64 {
    parts.iter().fold(N as u64, |spot, &part| {
        (spot ^ u64::from(part as u32)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    })
}
