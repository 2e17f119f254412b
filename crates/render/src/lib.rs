//! Draws a scene with wgpu, on WebGPU or WebGL2. Knows nothing of lineage or the DOM.
//!
//! A frame is five draws: edges, blocks, the insides and the rims of cards, and glyphs. Their buffers hold one patch of
//! the scene, a little more than is in sight. Panning within it, hover and selection build nothing: they rewrite one
//! uniform, one small texture and the list of the pieces to draw.
//! Everything on the GPU can be made again from the scene.

mod atlas;
mod batch;
mod bindings;
mod block;
mod card;
mod edge;
mod frame;
mod globals;
mod glyph;
mod mesh;
mod minimap;
mod patch;
mod renderer;
mod scroll;
mod style;

pub use atlas::{Bitmap, Mark, Rasteriser, Weight};
pub use globals::{Frame, Inks};
pub use renderer::{GpuError, Renderer};
