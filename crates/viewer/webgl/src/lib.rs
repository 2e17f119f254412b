//! Links the viewer with one of wgpu's back ends, so that a browser downloads only the one that it can run.
#![cfg(target_arch = "wasm32")]

pub use viewer::Viewer;
