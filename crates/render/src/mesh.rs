//! Geometry on its way to the GPU, in pieces that can be left out of a frame.

use glam::Vec2;
use scene::Emphasis;

use crate::batch::Primitive;

/// From a patch's origin: left, top, right and bottom.
pub type Bounds = [f32; 4];

pub const EVERYWHERE: Bounds = [f32::MIN, f32::MIN, f32::MAX, f32::MAX];

/// Touches only what is everywhere.
pub const NOWHERE: Bounds = [f32::MAX; 4];

/// What the emphasis of a slot does to a piece.
#[derive(Clone, Copy)]
pub enum Shows {
    Always,
    OnTopIfLit(u32),
    IfHoveredOrSelected(u32),
}

/// It starts with one primitive of no size, so that a frame's draws are the same whatever is in sight.
pub struct Mesh<P> {
    pub items: Vec<P>,
    pub indices: Vec<u32>,
    pub pieces: Pieces,
}

/// Each ends at an index or an instance, where the next one starts.
#[derive(Default)]
pub struct Pieces(Vec<(Bounds, Shows, u32)>);

impl<P: Primitive> Default for Mesh<P> {
    fn default() -> Self {
        Self { items: vec![P::zeroed()], indices: vec![0; 3], pieces: Pieces::default() }
    }
}

impl<P: Primitive> Mesh<P> {
    pub fn clear(&mut self) {
        self.items.truncate(1);
        self.indices.truncate(3);
        self.pieces.0.clear();
        self.close_piece(EVERYWHERE, Shows::Always);
    }

    /// Says where all that was added since the last piece lies.
    pub fn close_piece(&mut self, bounds: Bounds, shows: Shows) {
        let end = if P::STEP == wgpu::VertexStepMode::Vertex { self.indices.len() } else { self.items.len() } as u32;
        if self.pieces.0.last().is_none_or(|last| last.2 < end) {
            self.pieces.0.push((bounds, shows, end));
        }
    }

    /// Adds two vertices, and if `joined` the quad between them and the last two.
    pub fn rung(&mut self, pair: [P; 2], joined: bool) {
        let at = self.items.len() as u32;
        if joined {
            self.indices.extend_from_slice(&[at - 2, at - 1, at, at, at - 1, at + 1]);
        }
        self.items.extend_from_slice(&pair);
    }

    /// `corner` gets 0 or 1 for each axis.
    #[inline]
    pub fn quad(&mut self, corner: impl Fn(Vec2) -> P) {
        self.rung([corner(Vec2::ZERO), corner(Vec2::X)], false);
        self.rung([corner(Vec2::Y), corner(Vec2::ONE)], true);
    }
}

impl Pieces {
    /// The starts and ends of what is to be drawn of some regions, in order. `flags` are by slot.
    pub fn runs(&self, regions: &[Bounds], flags: &[u8]) -> Vec<[u32; 2]> {
        let (mut layers, mut start) = ([Vec::<[u32; 2]>::new(), Vec::new()], 0);
        for &(bounds, shows, end) in &self.0 {
            let (is_shown, is_on_top) = match shows {
                Shows::Always => (true, false),
                Shows::OnTopIfLit(slot) => (true, flags[slot as usize] != 0),
                Shows::IfHoveredOrSelected(slot) => {
                    (flags[slot as usize] & (Emphasis::HOVERED | Emphasis::SELECTED) != 0, false)
                }
            };
            let touches = |&[left, top, right, bottom]: &Bounds| {
                bounds[0] <= right && bounds[1] <= bottom && bounds[2] >= left && bounds[3] >= top
            };
            if is_shown && regions.iter().any(touches) {
                let runs = &mut layers[usize::from(is_on_top)];
                match runs.last_mut().filter(|run| run[1] == start) {
                    Some(run) => run[1] = end,
                    None => runs.push([start, end]),
                }
            }
            start = end;
        }
        layers.concat()
    }
}
