//! Places items within the frames of their groups, innermost first.
//!
//! Each group is a room with columns of its own, and so is the page. Seen from the room around it, a group is one tall
//! item in each column that it spans. Columns are shared by all, so an arrow that leaves a group and comes back still
//! points right.

use std::ops::Range;

use crate::{
    Adjacency, Diagram, FRAME_HEADER, Frame, Sorter,
    grid::{BOX_MARGIN, Grid, Wiring},
    groups,
    isotonic::{Solver, Wish},
    leaves::ROW_PITCH,
    straighten::Stacks,
};

/// Inside a frame's lower edge, and outside both edges.
const FRAME_FOOT: i32 = 6;
const FRAME_MARGIN: i32 = BOX_MARGIN + 2;

/// Of two items that wish for one spot, one with this weight or more goes first.
pub const SETTLED_WEIGHT: i64 = 16;
/// Times a height, it still fits 64 bits.
pub const MAX_WEIGHT: i64 = 1 << 32;

/// Where a group's items may go.
#[derive(Clone, Copy)]
pub enum Hold {
    /// Close together, about the mean of their wishes.
    Compact,
    /// Close together, in the stead of a box with this centre and top.
    InPlaceOf { y: i32, top: i32 },
    /// Where they wish to be within the frame that it had.
    Within(Frame),
}

#[derive(Clone, Copy)]
pub enum Pin {
    Box(u32),
    Group(u32),
}

#[derive(Clone, Default)]
struct Room {
    parent: usize,
    first_column: i32,
    stacks: Range<u32>,
    /// The items that stand for it in its parent.
    proxies: Range<u32>,
    holds_groups: bool,
    top: i32,
    bottom: i32,
}

/// Room 0 is the page, and the groups follow. Items are the grid's, and then the proxies.
pub struct Rooms<'a> {
    grid: &'a Grid,
    rooms: Vec<Room>,
    room_of: Vec<u32>,
    pub stacks: Adjacency,
    reach: Vec<i32>,
    chain: Vec<u32>,
    number: Vec<u32>,
    pub y: Vec<i32>,
}

impl<'a> Rooms<'a> {
    /// With no groups.
    pub fn flat(grid: &'a Grid) -> Self {
        Self::new(grid, &Diagram::default(), 0)
    }

    /// `budget` limits the columns that all frames span between them.
    pub fn new(grid: &'a Grid, diagram: &Diagram, budget: usize) -> Self {
        let columns = &grid.column_of;
        let page = columns.iter().fold(groups::NO_SPAN, |span, &column| (span.0.min(column), span.1.max(column)));
        let spans = groups::framed_spans(diagram, columns, budget);
        let width = |(first, last): (i32, i32)| last.saturating_sub(first).saturating_add(1).max(0) as u32;
        let mut rooms = vec![Room { first_column: page.0, stacks: 0..width(page), ..Room::default() }];
        // The room of a group's members, which without a frame is its parent's.
        let mut homes = Vec::with_capacity(spans.len());
        let (mut stack_count, mut item_count) = (width(page), columns.len() as u32);
        for (group, &span) in diagram.groups.iter().zip(&spans) {
            let (parent, width) = (group.parent.map_or(0, |parent| homes[parent as usize]), width(span));
            homes.push(if width > 0 { rooms.len() } else { parent });
            rooms[parent].holds_groups |= width > 0;
            let (stacks, proxies) = (stack_count..stack_count + width, item_count..item_count + width);
            (stack_count, item_count) = (stacks.end, proxies.end);
            rooms.push(Room { parent, first_column: span.0, stacks, proxies, ..Room::default() });
        }

        let mut room_of = vec![0; item_count as usize];
        for (room, block) in room_of.iter_mut().zip(&diagram.blocks) {
            *room = block.group.map_or(0, |group| homes[group as usize] as u32);
        }
        // A lane stays with its owner for as long as that one's frame lasts.
        for (at, lane) in grid.lanes.iter().enumerate().filter(|_| rooms.len() > 1) {
            for slot in grid.slots(at) {
                let mut room = room_of[lane.owner as usize] as usize;
                while (columns[slot] - rooms[room].first_column) as usize >= rooms[room].stacks.len() {
                    room = rooms[room].parent;
                }
                room_of[slot] = room as u32;
            }
        }
        let stack_of = |room: &Room, column: i32| room.stacks.start + (column - room.first_column) as u32;
        let mut stacks: Vec<u32> =
            columns.iter().zip(&room_of).map(|(&column, &room)| stack_of(&rooms[room as usize], column)).collect();
        let mut chain: Vec<u32> = (0..item_count).collect();
        for room in &rooms {
            for (proxy, column) in room.proxies.clone().zip(room.first_column..) {
                (room_of[proxy as usize], chain[proxy as usize]) = (room.parent as u32, room.proxies.start);
                stacks.push(stack_of(&rooms[room.parent], column));
            }
        }
        let stacks = Adjacency::new(stack_count as usize, stacks.iter().copied().zip(0..));
        let mut reach = grid.reach.clone();
        reach.resize(chain.len(), 0);
        Self { grid, rooms, room_of, stacks, reach, number: vec![0; chain.len()], y: vec![0; chain.len()], chain }
    }

    pub fn is_in_a_group(&self, item: u32) -> bool {
        self.room_of[item as usize] > 0
    }

    pub fn share_a_room(&self, one: usize, other: usize) -> bool {
        self.room_of[one] == self.room_of[other]
    }

    /// Orders and places all items by their wishes. With `wiring`, links that are then nearly level become so.
    pub fn settle(&mut self, mut wishes: Vec<Wish>, holds: &[Hold], pin: Option<Pin>, wiring: Option<&Wiring>) {
        wishes.resize(self.y.len(), Wish { y: 0, weight: 1 });
        // A frame's key is where it was, however it has grown.
        let mut keys: Vec<i32> = wishes.iter().map(|wish| wish.y).collect();
        let (mut sorter, mut solver) = (Sorter::default(), Solver::default());
        let mut pinned = pin.map(|pin| match pin {
            Pin::Box(item) => item,
            Pin::Group(group) => self.rooms[group as usize + 1].proxies.start,
        });
        for at in (0..self.rooms.len()).rev().filter(|&at| !self.rooms[at].stacks.is_empty()).collect::<Vec<_>>() {
            let (room, hold) = (self.rooms[at].clone(), at.checked_sub(1).map(|group| holds[group]));
            let (mut bounds, mut mean) = ([i32::MIN, i32::MAX], Wish { y: 0, weight: 1 });
            if let Some(hold) = hold {
                (bounds, mean) = self.confine(&room, hold, &mut wishes, &mut keys);
            }
            for stack in room.stacks.clone() {
                let chain = &self.chain;
                // Frames with one key must come in one order in every column.
                let key = |item: u32| {
                    (i64::from(keys[item as usize]) << 1) + i64::from(wishes[item as usize].weight < SETTLED_WEIGHT)
                };
                let items = self.stacks.get_mut(stack);
                if room.holds_groups {
                    sorter.sort(items, |item| chain[item as usize].into());
                }
                sorter.sort(items, key);
                solver.place_within(bounds, items, &self.reach, &wishes, &mut self.y);
            }
            let held = pinned.filter(|&item| self.room_of.get(item as usize) == Some(&(at as u32)));
            if room.holds_groups {
                let stacks = Stacks { lists: &self.stacks, range: room.stacks.clone(), reach: &self.reach };
                stacks.level(
                    &self.chain,
                    held.map(|item| (item, wishes[item as usize].y)),
                    &mut self.number,
                    &mut self.y,
                );
            }
            if let Some(wiring) = wiring {
                self.straighten(at, wiring);
            }
            if let Some(hold) = hold {
                let (top, bottom) = self.extent(&room);
                (self.rooms[at].top, self.rooms[at].bottom) = (top, bottom);
                let (key, y) = match hold {
                    Hold::InPlaceOf { y, top: wished } => (y, wished + (bottom - top) / 2),
                    _ => (mean.y, (top + bottom) / 2),
                };
                for proxy in room.proxies.clone().map(|proxy| proxy as usize) {
                    self.reach[proxy] = (bottom - top) / 2 + FRAME_MARGIN;
                    (keys[proxy], wishes[proxy]) = (key, Wish { y, weight: mean.weight });
                }
                pinned = held.map(|_| room.proxies.start).or(pinned);
            }
        }
        self.carry();
    }

    /// Makes the nearly level links of a room level. Its items must not overlap.
    pub fn straighten(&mut self, room: usize, wiring: &Wiring) {
        let stacks = Stacks { lists: &self.stacks, range: self.rooms[room].stacks.clone(), reach: &self.reach };
        let together = |one: u32, other: u32| self.room_of[one as usize] == self.room_of[other as usize];
        stacks.join(self.grid, wiring, &self.y, &together, &mut self.chain);
        stacks.level(&self.chain, None, &mut self.number, &mut self.y);
        for &item in self.stacks.joined(stacks.range).iter().filter(|&&item| (item as usize) < self.grid.reach.len()) {
            self.chain[item as usize] = item;
        }
    }

    pub fn frames(&self) -> Vec<Option<Frame>> {
        let frame = |room: &Room| {
            let Room { first_column, top, bottom, .. } = *room;
            Some(Frame {
                first_column,
                last_column: first_column + room.stacks.len().checked_sub(1)? as i32,
                top,
                bottom,
            })
        };
        self.rooms[1..].iter().map(frame).collect()
    }

    /// Gives the heights that a group's items must stay between, and their mean wish with their whole weight.
    fn confine(&self, room: &Room, hold: Hold, wishes: &mut [Wish], keys: &mut [i32]) -> ([i32; 2], Wish) {
        let (mut sum, mut weight) = (0, 0);
        for item in self.stacks.joined(room.stacks.clone()).iter().map(|&item| item as usize) {
            if let Hold::Within(frame) = hold {
                let kept = keys[item].clamp(frame.top + FRAME_HEADER, frame.bottom);
                (wishes[item].y, keys[item]) = (wishes[item].y + kept - keys[item], kept);
            }
            (sum, weight) = (
                sum + i128::from(keys[item]) * i128::from(wishes[item].weight),
                weight + i128::from(wishes[item].weight),
            );
        }
        let mean = Wish { y: (sum / weight) as i32, weight: weight.min(MAX_WEIGHT.into()) as i64 };
        // A low box may take as much room as its neighbours outside need.
        let reach = |&item: &u32| self.reach[item as usize].max(if item < self.grid.boxes { ROW_PITCH / 2 } else { 0 });
        let height = |stack: u32| self.stacks[stack].iter().map(reach).sum::<i32>();
        let half = room.stacks.clone().map(height).max().unwrap_or(0);
        (if matches!(hold, Hold::Within(_)) { [i32::MIN, i32::MAX] } else { [mean.y - half, mean.y + half] }, mean)
    }

    /// A frame's top and bottom, an even distance apart.
    fn extent(&self, room: &Room) -> (i32, i32) {
        let (mut top, mut bottom) = (i32::MAX, i32::MIN);
        for item in self.stacks.joined(room.stacks.clone()).iter().map(|&item| item as usize) {
            (top, bottom) = (top.min(self.y[item] - self.reach[item]), bottom.max(self.y[item] + self.reach[item]));
        }
        let (top, bottom) = (top - FRAME_HEADER, bottom + FRAME_FOOT);
        (top, bottom + (bottom - top) % 2)
    }

    /// Moves each room's items to where its parent has put it.
    fn carry(&mut self) {
        for room in self.rooms.iter_mut().filter(|room| !room.proxies.is_empty()) {
            let down = self.y[room.proxies.start as usize] - (room.top + room.bottom) / 2;
            (room.top, room.bottom) = (room.top + down, room.bottom + down);
            self.stacks.joined(room.stacks.clone()).iter().for_each(|&item| self.y[item as usize] += down);
        }
    }
}
