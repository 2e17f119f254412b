//! From an answer and a view's state to something drawable. Knows nothing of wgpu or the DOM.
//!
//! In the worker, a [`Composer`] folds the answer, lays it out and builds a [`Scene`]. On the main thread the scene is
//! only read: through a [`Camera`], by picking, by tracing, and by asking what is [`Visible`].

mod build;
mod camera;
mod composer;
mod icon;
pub mod label;
mod lens;
mod outline;
mod scene;
mod state;
mod trace;
mod view;
mod visible;

pub use camera::{Camera, Rect};
pub use composer::Composer;
pub use icon::Icon;
pub use lens::{Ink, LegendEntry, status_look};
pub use scene::{CARD_WIDTH, Card, Handle, Hit, Part, Port, Scene, Segment, Shape, Summary};
pub use state::{Action, Verb, ViewState};
pub use trace::Emphasis;
pub use visible::{Detail, Group, Visible};
