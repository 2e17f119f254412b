//! Chooses the titles that groups get from afar, on plates over the blocks.
//!
//! Promise: the choice depends on the zoom alone, so no title comes or goes during a pan.

use std::borrow::Cow;

use foldhash::HashSet;
use glam::{DVec2, dvec2};
use model::Status;

use crate::{Detail, Group, Rect, Scene, label};

/// In CSS pixels: a plate, its type, and the widest that one may be over a narrow group.
pub const TITLE_HEIGHT: f64 = 16.0;
pub const TITLE_FONT: f32 = 10.5;
const LEAST_ROOM: f64 = 120.0;
/// The least frame that is titled, and the least outline of a part.
const LEAST_FRAME: DVec2 = dvec2(20.0, 14.0);
const LEAST_PART: DVec2 = dvec2(90.0, 48.0);
/// Plates keep apart on a grid of these.
const CELL: DVec2 = dvec2(12.0, 6.0);

pub struct Title<'a> {
    pub group: &'a Group,
    pub text: Cow<'a, str>,
    /// In the world.
    pub plate: Rect,
}

impl Scene {
    /// Where two would overlap, the group with a failure gets its title, or else the larger.
    pub fn titles(&self, scale: DVec2) -> Vec<Title<'_>> {
        let wants_one = |group: &Group| {
            let size = group.bounds.size() * scale;
            match (group.is_closed, group.is_part()) {
                (true, _) => !Detail::names_a_block(size),
                (_, true) => Detail::at(scale.y) == Detail::Map && size.cmpge(LEAST_PART).all(),
                _ => size.cmpge(LEAST_FRAME).all(),
            }
        };
        let mut taken = HashSet::<u64>::default();
        let place = |at: u32| {
            let (group, ratio) = (&self.groups[at as usize], label::FONT_SIZE / TITLE_FONT);
            let text =
                label::shorten(&group.title, ((group.bounds.size().x * scale.x).max(LEAST_ROOM) as f32 - 12.0) * ratio);
            let size = dvec2(f64::from(label::width(&text) / ratio) + 12.0, TITLE_HEIGHT);
            // Astride a frame's top edge, or else under the title of the frame around it. On a closed group's block,
            // unless that needs attention and is drawn on top.
            let corners = match group.is_closed {
                false => [-TITLE_HEIGHT / 2.0, TITLE_HEIGHT],
                true if group.tally.status() >= Status::Skipped => [-TITLE_HEIGHT - 2.0; 2],
                true => [(group.bounds.size().y * scale.y - TITLE_HEIGHT) / 2.0; 2],
            };
            let cells = |corner: DVec2| {
                let [first, last] = [corner, corner + size].map(|point| (point / CELL).floor().as_ivec2());
                (first.y..=last.y)
                    .flat_map(move |y| (first.x..=last.x).map(move |x| u64::from(y as u32) << 32 | u64::from(x as u32)))
            };
            let mut corners = corners.into_iter().map(|down| DVec2::from(group.bounds.min) * scale + dvec2(0.0, down));
            let corner = corners.find(|&corner| cells(corner).all(|cell| !taken.contains(&cell)))?;
            taken.extend(cells(corner));
            Some(Title { group, text, plate: Rect::new(corner / scale, (corner + size) / scale) })
        };
        self.groups_by_rank
            .iter()
            .copied()
            .filter(|&at| wants_one(&self.groups[at as usize]))
            .filter_map(place)
            .collect()
    }
}
