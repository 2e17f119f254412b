//! Fits a changed diagram to the previous layout: what was there wishes to stay, and what is new wishes to be beside
//! its neighbours.

use foldhash::HashMap;

use crate::{
    Adjacency, Block, Diagram, End, FRAME_HEADER, Frame, Group, Lane, Layout,
    adjacency::{Dag, Links},
    columns,
    grid::Grid,
    isotonic::Wish,
    lanes::{SLOTS_PER_ELEMENT, SPARE_SLOTS},
    leaves, parts,
    rooms::{Hold, MAX_WEIGHT, Pin, Rooms, SETTLED_WEIGHT},
    sort::median,
};

/// How much more it costs to move each kind of item than a new one.
const OLD_SLOT: i64 = SETTLED_WEIGHT;
const OLD_BOX: i64 = 1 << 10;
const ANCHOR: i64 = MAX_WEIGHT;

/// What a key stood for before.
#[derive(Clone, Copy)]
enum Was {
    Box(u32),
    Frame(Frame),
}

/// Where a box goes that has come out of a closed group. Without arrows in that, its height is left to its neighbours.
#[derive(Clone, Copy)]
struct Opened {
    column: i32,
    y: Option<i32>,
}

/// Boxes that were there before keep their column and order, and move only to make room. What has the key `anchor`
/// does not move at all: a box, or the top of a group that has just been opened or closed.
pub fn update(diagram: &Diagram, before: &Diagram, previous: &Layout, anchor: Option<u64>) -> Layout {
    let memory = Memory::new(diagram, before, previous);
    let count = diagram.blocks.len();
    let anchored_box = diagram.blocks.iter().position(|block| Some(block.key) == anchor).map(|at| at as u32);
    let anchored_group = diagram.groups.iter().position(|group| Some(group.key) == anchor).map(|at| at as u32);

    let turned = std::cell::OnceCell::new();
    let dag = Dag::new(count, &diagram.arrows, &|cycles| {
        turned.get_or_init(|| memory.columns(&Links::new(count, &diagram.arrows), cycles)).clone()
    });
    let wished = turned.into_inner().unwrap_or_else(|| memory.columns(&dag.links, &[]));
    let is_old_box = |node: u32| matches!(memory.blocks[node as usize], Some(Was::Box(_)));
    let mut columns = columns::nearest(&dag, wished, anchored_box.filter(|&it| is_old_box(it)));
    leaves::wrap(&dag, &mut columns, &|leaf| {
        memory.blocks[leaf as usize].is_none() && memory.opened[leaf as usize].is_none()
    });
    let budget = SLOTS_PER_ELEMENT * (count + diagram.arrows.len()) + SPARE_SLOTS;
    let grid = Grid::new(diagram, dag, columns, budget);

    let mut wishes = memory.wishes(&grid);
    let held = anchored_box.filter(|&it| memory.blocks[it as usize].is_some()).map(|it| it as usize).map(|anchor| {
        wishes[anchor].weight = ANCHOR;
        (anchor, wishes[anchor].y)
    });
    let mut rooms = Rooms::new(&grid, diagram, budget);
    let anchored_group = anchored_group.filter(|&group| rooms.frames()[group as usize].is_some());
    let pin = held.map(|(anchor, _)| Pin::Box(anchor as u32)).or(anchored_group.map(Pin::Group));
    rooms.settle(wishes, &memory.holds, pin, None);

    let (frames, y) = (rooms.frames(), rooms.y);
    let mut layout = Layout { frames, ..grid.into_layout(&y) };
    layout.places.iter_mut().zip(parts::of(diagram).0).for_each(|(place, part)| place.part = part);
    // The anchor's weight is finite, so a crowd could still have moved it by a pixel.
    if let Some((anchor, wished)) = held.filter(|&(anchor, wished)| y[anchor] != wished) {
        layout.shift(0, wished - y[anchor]);
    }
    layout
}

/// The previous layout in the new one's numbering.
struct Memory<'a> {
    diagram: &'a Diagram,
    previous: &'a Layout,
    blocks: Vec<Option<Was>>,
    opened: Vec<Option<Opened>>,
    holds: Vec<Hold>,
}

impl<'a> Memory<'a> {
    fn new(diagram: &'a Diagram, before: &Diagram, previous: &'a Layout) -> Self {
        let mut old = HashMap::with_capacity_and_hasher(before.blocks.len() + before.groups.len(), Default::default());
        let boxes = before.blocks.iter().zip(0..).map(|(block, at)| (block.key, Was::Box(at)));
        let frames =
            before.groups.iter().zip(&previous.frames).filter_map(|(it, frame)| Some((it.key, Was::Frame((*frame)?))));
        boxes.chain(frames).for_each(|(key, was)| _ = old.insert(key, was));

        let (mut holds, mut opened_groups) = (Vec::new(), Vec::<Option<u32>>::new());
        for group in &diagram.groups {
            let inherited = group.parent.and_then(|parent| opened_groups[parent as usize]);
            let (hold, opened) = match old.get(&group.key) {
                Some(&Was::Frame(frame)) => (Hold::Within(frame), inherited),
                Some(&Was::Box(at)) => {
                    let y = previous.places[at as usize].y;
                    (Hold::InPlaceOf { y, top: y - before.blocks[at as usize].height / 2 }, Some(at))
                }
                None => (Hold::Compact, inherited),
            };
            holds.push(hold);
            opened_groups.push(opened);
        }
        let blocks: Vec<_> = diagram.blocks.iter().map(|block| old.get(&block.key).copied()).collect();
        let mut opened = vec![None; blocks.len()];
        if opened_groups.iter().any(Option::is_some) {
            let origin = |block: &Block| Some(previous.places[opened_groups[block.group? as usize]? as usize]);
            let (inside, members) = inside(diagram, &opened_groups);
            let layout = crate::fresh(&inside, None);
            let mut first = vec![i32::MAX; members.len()];
            layout.places.iter().for_each(|it| first[it.part as usize] = it.column.min(first[it.part as usize]));
            for (member, place) in members.into_iter().zip(layout.places) {
                opened[member] = origin(&diagram.blocks[member]).map(|origin| Opened {
                    column: origin.column + place.column - first[place.part as usize],
                    y: (!inside.arrows.is_empty()).then_some(origin.y + place.y),
                });
            }
        }
        Self { diagram, previous, blocks, opened, holds }
    }

    /// An old box's column; for a new one, the next column from the neighbour that it hangs on.
    fn columns(&self, links: &Links, cycles: &[Option<u32>]) -> Vec<i32> {
        let column = |old: u32| self.previous.places[old as usize].column;
        let old_column = |node: &u32| match self.blocks[*node as usize]? {
            Was::Box(old) => Some(column(old)),
            Was::Frame(_) => None,
        };
        let known = (0..self.blocks.len() as u32).map(|node| match self.blocks[node as usize] {
            Some(Was::Box(old)) => Some(column(old)),
            // A closed group takes the first of its columns that is right of what feeds it, unless it feeds that too.
            Some(Was::Frame(frame)) => {
                let cycle = |node: u32| *cycles.get(node as usize)?;
                let feeders = links.lefts(node).iter().filter(|&&it| cycle(it).is_none() || cycle(it) != cycle(node));
                let after = feeders.filter_map(old_column).max();
                Some(after.map_or(frame.first_column, |it| (it + 1).clamp(frame.first_column, frame.last_column)))
            }
            None => self.opened[node as usize].map(|opened| opened.column),
        });
        spread(known.collect(), links, &|node, columns| {
            let before =
                links.rights(node).iter().filter_map(|&it| columns[it as usize]).min().map(|column| column - 1);
            let after = links.lefts(node).iter().filter_map(|&it| columns[it as usize]).max().map(|column| column + 1);
            before.or(after).unwrap_or(0)
        })
    }

    fn wishes(&self, grid: &Grid) -> Vec<Wish> {
        let (links, mut scratch) = (&grid.dag.links, Vec::new());
        let old = |node: usize| match self.blocks[node]? {
            Was::Box(old) => {
                let place = self.previous.places[old as usize];
                Some(Wish { y: place.y, weight: if place.column == grid.column_of[node] { OLD_BOX } else { OLD_SLOT } })
            }
            Was::Frame(frame) => {
                Some(Wish { y: frame.top + (self.diagram.blocks[node].height / 2).min(FRAME_HEADER), weight: OLD_BOX })
            }
        };
        let old: Vec<Option<Wish>> = (0..self.blocks.len()).map(old).collect();
        let bottom = self.previous.places.iter().map(|place| place.y + 100).max().unwrap_or(0);
        let mut y = spread(old.iter().map(|wish| wish.map(|wish| wish.y)).collect(), links, &|node, ys| {
            let known = links.all(node).iter().filter_map(|&other| ys[other as usize]);
            let (sum, count) = known.fold((0i64, 0), |(sum, count), y| (sum + i64::from(y), count + 1));
            sum.checked_div_euclid(count).map_or(bottom, |mean| mean as i32)
        });
        for node in (0..grid.boxes).filter(|&node| old[node as usize].is_none() && links.all(node).len() > 1) {
            y[node as usize] = median(links.all(node), &y, &mut scratch);
        }
        for (y, opened) in y.iter_mut().zip(&self.opened) {
            *y = opened.and_then(|opened| opened.y).unwrap_or(*y);
        }
        // The members of a group that opens take the place of its box, and so weigh as much.
        let weight = |node: usize| if self.opened[node].is_some() { OLD_BOX } else { 1 };
        let mut wishes: Vec<Wish> =
            (0..y.len()).map(|at| old[at].unwrap_or(Wish { y: y[at], weight: weight(at) })).collect();

        let mut old_lanes: Vec<Option<&Lane>> = vec![None; self.previous.places.len() * 4];
        self.previous.lanes.iter().for_each(|lane| old_lanes[lane.owner as usize * 4 + lane.kind()] = Some(lane));
        let branches = Adjacency::new(grid.lanes.len(), grid.branches());
        for (lane, at) in grid.lanes.iter().zip(0..) {
            let old = match self.blocks[lane.owner as usize] {
                Some(Was::Box(owner)) => old_lanes[owner as usize * 4 + lane.kind()],
                _ => None,
            };
            let mut level = None;
            wishes.extend((lane.first_column..).take(lane.ys.len()).map(|column| {
                if let Some(&y) = old.and_then(|old| old.ys.get((column - old.first_column) as usize)) {
                    return Wish { y, weight: OLD_SLOT };
                }
                let end = |old: &Lane| old.ys[if lane.end == End::Left { old.ys.len() - 1 } else { 0 }];
                let y = level.get_or_insert_with(|| old.map_or_else(|| median(&branches[at], &y, &mut scratch), end));
                Wish { y: *y, weight: 1 }
            }));
        }
        wishes
    }
}

/// The groups that have an origin with their members and the arrows between those, and each member's position.
fn inside(diagram: &Diagram, origins: &[Option<u32>]) -> (Diagram, Vec<usize>) {
    let (mut inside, mut members) = (Diagram::default(), Vec::new());
    let (mut group_inside, mut block_inside) = (vec![None; origins.len()], vec![None; diagram.blocks.len()]);
    for (at, group) in diagram.groups.iter().enumerate().filter(|&(at, _)| origins[at].is_some()) {
        group_inside[at] = Some(inside.groups.len() as u32);
        inside.groups.push(Group { parent: group.parent.and_then(|parent| group_inside[parent as usize]), ..*group });
    }
    for (at, block) in diagram.blocks.iter().enumerate() {
        if let group @ Some(_) = block.group.and_then(|group| group_inside[group as usize]) {
            block_inside[at] = Some(members.len() as u32);
            inside.blocks.push(Block { group, ..*block });
            members.push(at);
        }
    }
    inside.arrows = diagram
        .arrows
        .iter()
        .filter_map(|&(from, to)| block_inside[from as usize].zip(block_inside[to as usize]))
        .collect();
    (inside, members)
}

/// Fills in the unknown values breadth first from the known ones; `derive` sees those known so far.
fn spread(mut values: Vec<Option<i32>>, links: &Links, derive: &dyn Fn(u32, &[Option<i32>]) -> i32) -> Vec<i32> {
    let unknown: Vec<u32> = (0..values.len() as u32).filter(|&node| values[node as usize].is_none()).collect();
    let touches_known = |node: &u32| links.all(*node).iter().any(|&other| values[other as usize].is_some());
    let mut queue: Vec<u32> = unknown.iter().copied().filter(touches_known).collect();
    let (mut done, mut unreached) = (0, unknown.into_iter());
    while let Some(node) = queue.get(done).copied().or_else(|| unreached.next()) {
        done = queue.len().min(done + 1);
        if values[node as usize].is_none() {
            values[node as usize] = Some(derive(node, &values));
            queue.extend(links.all(node).iter().filter(|&&other| values[other as usize].is_none()));
        }
    }
    values.into_iter().flatten().collect()
}
