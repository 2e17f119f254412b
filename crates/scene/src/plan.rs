//! A view as boxes and arrows. A closed group is one box, and the edges between two boxes are one arrow.

use foldhash::HashMap;
use layout::{Block, Diagram};
use model::{Direction, Kind};

use crate::{ViewState, card::Shape, grouping::Groups, outline::Outline, view::View};

pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Subject {
    Asset(u32),
    Group(u32),
    Overflow(u32),
}

/// Nodes are the answer's assets, and then the overflow cards.
pub struct Plan {
    pub view: View,
    pub groups: Groups,
    pub diagram: Diagram,
    /// Of each box. Overflow cards come last, and so sit below their siblings.
    pub subjects: Vec<Subject>,
    /// The box that shows each node, if any.
    pub block_of: Vec<u32>,
    /// The group behind each of the diagram's.
    pub open: Vec<u32>,
    /// The two nodes of each edge that is shown, and its arrow, if its ends are in different boxes. The view's edges
    /// come first.
    pub edges: Vec<(u32, u32, u32)>,
}

impl Plan {
    pub fn new(outline: &Outline, state: &ViewState, done: usize) -> Self {
        let view = View::new(outline, state, done);
        let groups = Groups::new(outline, &view.shown, state, done);
        let (mut diagram, mut subjects, mut open) = (Diagram::default(), Vec::new(), Vec::new());

        // For each group, the box that hides its members, or else its number in the diagram.
        let mut homes: Vec<Result<u32, u32>> = Vec::with_capacity(groups.list.len());
        for (group, at) in groups.list.iter().zip(0..) {
            homes.push(group.parent.map(|parent| homes[parent as usize]).transpose().and_then(|parent| {
                if group.is_closed {
                    diagram.blocks.push(Block {
                        key: group.key,
                        height: Shape::GROUP_HEIGHT,
                        precedence: 1,
                        group: parent,
                    });
                    subjects.push(Subject::Group(at));
                    return Err(subjects.len() as u32 - 1);
                }
                diagram.groups.push(layout::Group { key: group.key, parent });
                open.push(at);
                Ok(open.len() as u32 - 1)
            }));
        }
        let has_closed = !subjects.is_empty();

        let mut block_of = vec![NONE; outline.len()];
        for at in (0..outline.len()).filter(|&at| view.shown[at]) {
            block_of[at] = groups.of[at].map(|group| homes[group as usize]).transpose().map_or_else(
                std::convert::identity,
                |group| {
                    let kind = outline.asset(at as u32).kind;
                    // A cycle reads best from where data enters it, and with a job's write pointing forward.
                    let precedence = match kind {
                        Kind::Api | Kind::Topic | Kind::File => 0,
                        Kind::Job => 1,
                        _ => 2,
                    };
                    diagram.blocks.push(Block {
                        key: outline.keys[at],
                        height: Shape::of(kind).height(),
                        precedence,
                        group,
                    });
                    subjects.push(Subject::Asset(at as u32));
                    subjects.len() as u32 - 1
                },
            );
        }
        let mut edges: Vec<_> =
            view.edges.iter().map(|&edge| outline.table.edges[edge as usize]).map(|it| (it.0, it.1, NONE)).collect();
        for (overflow, at) in view.overflows.iter().zip(0..) {
            let (hub, node) = (overflow.hub, block_of.len() as u32);
            edges.push(if overflow.direction == Direction::Downstream { (hub, node, NONE) } else { (node, hub, NONE) });
            block_of.push(subjects.len() as u32);
            subjects.push(Subject::Overflow(at));
            let key = outline.keys[hub as usize].wrapping_add(1 + overflow.direction as u64);
            let group = diagram.blocks[block_of[hub as usize] as usize].group;
            diagram.blocks.push(Block { key, height: Shape::Asset.height(), precedence: 0, group });
        }

        let mut merged = HashMap::<u64, u32>::default();
        for (from, to, arrow) in &mut edges {
            let (from, to, next) = (block_of[*from as usize], block_of[*to as usize], diagram.arrows.len() as u32);
            if from != to {
                *arrow = if has_closed {
                    *merged.entry(u64::from(from) << 32 | u64::from(to)).or_insert(next)
                } else {
                    next
                };
                diagram.arrows.extend((*arrow == next).then_some((from, to)));
            }
        }
        Self { view, groups, diagram, subjects, block_of, open, edges }
    }

    /// The cycle that each node is on. Closing a group can make a ring of boxes where the assets have none, so this
    /// goes by the assets.
    pub fn cycles(&self, layout: &layout::Layout) -> Vec<Option<u32>> {
        if self.open.len() == self.groups.list.len() && !layout.routes.iter().any(|route| route.returns) {
            return vec![None; self.block_of.len()];
        }
        layout::cycles(self.block_of.len(), &self.edges.iter().map(|edge| (edge.0, edge.1)).collect::<Vec<_>>())
    }
}
