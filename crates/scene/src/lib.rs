//! From an answer and a view's state to something drawable. Knows nothing of wgpu or the DOM.
//!
//! In the worker, a [`Composer`] folds and groups the answer, lays it out and builds a [`Scene`]. On the main thread
//! the scene is only read: through a [`Camera`], by picking, by tracing, and by asking what is [`Visible`].

mod build;
mod camera;
mod card;
mod composer;
pub mod controls;
mod cursor;
mod folded;
mod frames;
mod grouping;
mod icon;
pub mod label;
mod lens;
mod minimap;
mod news;
mod outline;
pub mod paths;
mod pins;
mod plan;
mod routes;
mod saved;
mod scene;
mod segment;
mod state;
mod strand;
mod titles;
mod trace;
mod transition;
mod trunks;
mod view;
mod visible;

pub use camera::{Camera, Outlook, Rect};
pub use card::{Badge, Barrier, CARD_WIDTH, Card, Group, Handle, Shape, Tally};
pub use composer::{Arranged, Composer, standings};
pub use folded::{FoldQuery, FoldReport};
pub use icon::Icon;
pub use lens::{Ink, LegendEntry, Lens, status_look};
pub use minimap::Minimap;
pub use pins::{Pin, Pins};
pub use saved::{MAX_ACTIONS, Patch, Saved, Step};
pub use scene::{Hit, Scene, Summary, overflow_id, overflow_side};
pub use segment::{Bundle, Port, Segment, Stroke, Tip};
pub use state::{ALL_GROUPS, Action, Grouping, ViewState};
pub use titles::{TITLE_FONT, Title};
pub use trace::Emphasis;
pub use view::{PAGE, Standing};
pub use visible::{Detail, Merged, Visible};
