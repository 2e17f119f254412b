//! How one primitive looks, packed into a word. Mirrored in `common.wgsl`.

use scene::Ink;

#[derive(Clone, Copy)]
pub struct Style(pub u32);

impl Style {
    /// Fades in during a move.
    pub const NEW: u32 = 1 << 4;
    /// A card under another, of which only the lower edge shows.
    pub const UNDER: u32 = 1 << 5;
    /// A card's tile or a block is washed with its ink; an edge keeps its ink when lit.
    pub const TINTED: u32 = 1 << 6;
    pub const FOCUS: u32 = 1 << 7;
    pub const DASHED: u32 = 1 << 8;
    /// An emoji.
    pub const OWN_COLOUR: u32 = 1 << 9;
    pub const ROUND: u32 = 1 << 10;
    /// The square behind a card's mark, or the plate behind a frame's title.
    pub const TILED: u32 = 1 << 11;
    /// Needs attention.
    pub const ALARM: u32 = 1 << 12;
    /// Not the body of an asset: a frame, a handle or a badge.
    pub const OUTLINE: u32 = 1 << 13;
    /// Anchored at a share of the minimap, or of its window, and not in the world.
    pub const MINIMAP: u32 = 1 << 14;
    pub const WINDOW: u32 = 1 << 15;

    pub fn new(ink: Ink) -> Self {
        Self(ink as u32)
    }

    #[must_use]
    pub fn with(self, flags: u32, when: bool) -> Self {
        Self(self.0 | if when { flags } else { 0 })
    }
}
