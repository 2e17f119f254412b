//! Culling and detail levels. Promise: what there is to draw is bounded by the screen's size, not the scene's.

use foldhash::HashMap;
use glam::DVec2;

use crate::{Rect, Scene, camera::CARD_ZOOM};

/// Below this zoom a card is under three pixels tall, and things that fall on one spot are drawn as one.
const MAP_ZOOM: f64 = 0.065;

/// The size of such a spot, in CSS pixels.
const CARD_BIN: f64 = 2.0;
const SEGMENT_BIN: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Cards,
    /// Blocks in the lens's colours, named while there is room.
    Blocks,
    /// Merged blocks and edges, and outlines of the connected parts.
    Map,
}

impl Detail {
    pub fn at(zoom: f64) -> Self {
        match zoom {
            CARD_ZOOM.. => Self::Cards,
            MAP_ZOOM.. => Self::Blocks,
            _ => Self::Map,
        }
    }
}

/// Cards or segments that are drawn as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    /// The member that is drawn.
    pub leader: u32,
    pub size: u32,
}

#[derive(Default)]
pub struct Visible {
    pub groups: Vec<Group>,
    /// Each member, with its group's position.
    pub members: Vec<(u32, u32)>,
}

impl Visible {
    /// Of merged cards, the one with the most urgent colour leads, so that a failure is never merged away.
    pub fn cards(scene: &Scene, region: Rect, scale: DVec2) -> Self {
        let spot = |card: u32| (scene.cards[card as usize].centre() * scale / CARD_BIN).floor().as_ivec2();
        let mut visible = Self::grouped(scene.cards_within(region), scale, spot);
        for &(card, group) in &visible.members {
            let leader = &mut visible.groups[group as usize].leader;
            if scene.cards[card as usize].tone > scene.cards[*leader as usize].tone {
                *leader = card;
            }
        }
        visible
    }

    /// Tests each segment's whole span of heights, since both of its ends may be out of sight.
    pub fn segments(scene: &Scene, region: Rect, scale: DVec2) -> Self {
        let columns = scene.columns_within(region);
        let from =
            |column: i32| scene.segments_by_column.partition_point(|&it| scene.segments[it as usize].column < column);
        let in_columns = scene.segments_by_column.get(from(columns.start - 1)..from(columns.end)).unwrap_or_default();
        let crossing = in_columns.iter().copied().filter(|&segment| {
            let [left, right] = scene.segments[segment as usize].ys.map(f64::from);
            left.max(right) >= region.min[1] && left.min(right) <= region.max[1]
        });
        let pitch = f64::from(layout::COLUMN_PITCH) * scale.x;
        Self::grouped(crossing, scale, |segment| {
            let segment = &scene.segments[segment as usize];
            let ys = segment.ys.map(|y| (f64::from(y) * scale.y / SEGMENT_BIN).floor() as i32);
            (
                (f64::from(segment.column) * pitch).floor() as i32,
                ys,
                segment.ports.map(|port| port as u8),
                segment.returns,
            )
        })
    }

    /// The flags of each group: all of its members'.
    pub fn flags(&self, of_members: &[u8]) -> Vec<u8> {
        let mut flags = vec![0; self.groups.len()];
        for &(member, group) in &self.members {
            flags[group as usize] |= of_members.get(member as usize).unwrap_or(&0);
        }
        flags
    }

    fn grouped<S: Eq + std::hash::Hash>(
        members: impl Iterator<Item = u32>,
        scale: DVec2,
        spot: impl Fn(u32) -> S,
    ) -> Self {
        let (mut visible, mut spots) = (Self::default(), HashMap::default());
        let merges = Detail::at(scale.y) == Detail::Map;
        for member in members {
            let next = visible.groups.len() as u32;
            let group = if merges { *spots.entry(spot(member)).or_insert(next) } else { next };
            if group == next {
                visible.groups.push(Group { leader: member, size: 0 });
            }
            visible.groups[group as usize].size += 1;
            visible.members.push((member, group));
        }
        visible
    }
}
