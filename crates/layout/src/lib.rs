//! Boxes and arrows in; columns, rows and routes out. Knows nothing of assets, the GPU or the DOM.
//!
//! Promises:
//! - Boxes never overlap. An arrow changes height only between columns, and crosses a column in a lane of its own.
//! - Every arrow outside a cycle points right.
//! - A group's frame holds its members and nothing else.
//! - Ties go by the order of the input. All arithmetic is in integers, and work is budgeted in steps.
//!
//! A layout costs O(n log n) in boxes, arrows and lane slots, and lane slots are capped at a multiple of the other two.

mod adjacency;
mod arrangement;
mod columns;
mod crossings;
mod cycles;
mod framing;
mod fresh;
mod grid;
mod groups;
mod incremental;
mod isotonic;
mod lanes;
mod leaves;
mod parts;
mod rooms;
mod sort;
mod spreading;
mod straighten;
mod sweep;

pub use adjacency::Adjacency;
pub use cycles::find as cycles;
pub use fresh::fresh;
pub use incremental::update;
pub use lanes::{End, Lane, Path};
pub use sort::Sorter;

/// From one column to the next, in the units of heights. Only packing and wrapping use it.
pub const COLUMN_PITCH: i32 = 320;

/// The top of a frame that is kept free for its title.
pub const FRAME_HEADER: i32 = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagram {
    pub blocks: Vec<Block>,
    /// Distinct, and none from a box to itself.
    pub arrows: Vec<(u32, u32)>,
    /// Each after its parent, and none empty.
    pub groups: Vec<Group>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Identifies a box or a group from one layout to the next. A group that becomes a box keeps its key.
    pub key: u64,
    pub height: i32,
    /// Where a cycle could be opened at several boxes, it starts at the one with the least.
    pub precedence: u8,
    /// The innermost that holds it.
    pub group: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    pub key: u64,
    pub parent: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// One for each box.
    pub places: Vec<Place>,
    /// One for each arrow.
    pub routes: Vec<Route>,
    pub lanes: Vec<Lane>,
    /// One for each group, but for those so wide that there was no room for them.
    pub frames: Vec<Option<Frame>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Signed, so that growing to the left renumbers nothing.
    pub column: i32,
    /// Of the box's centre.
    pub y: i32,
    /// Boxes that arrows or groups connect share a part.
    pub part: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// It closes a cycle, and so runs leftward.
    pub returns: bool,
    pub path: Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub first_column: i32,
    pub last_column: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Layout {
    fn shift(&mut self, columns: i32, down: i32) {
        for place in &mut self.places {
            (place.column, place.y) = (place.column + columns, place.y + down);
        }
        for lane in &mut self.lanes {
            lane.first_column += columns;
            lane.ys.iter_mut().for_each(|y| *y += down);
        }
        for frame in self.frames.iter_mut().flatten() {
            (frame.first_column, frame.last_column) = (frame.first_column + columns, frame.last_column + columns);
            (frame.top, frame.bottom) = (frame.top + down, frame.bottom + down);
        }
    }
}
