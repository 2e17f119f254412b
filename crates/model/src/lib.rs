//! The words of lineage, shared by every other crate. Knows nothing of files, stores or pixels.

mod answer;
mod asset;
mod claim;
mod clearance;
mod details;
mod evidence;
mod history;
mod identity;
pub mod platform;
mod query;
mod receipt;
mod table;
mod time;
mod validity;

pub use answer::{Answer, Edge, EdgeKind, Gap, Lack, Node, Refusal, Sides, Stage};
pub use asset::{Asset, Attributes, Column, Kind, Word, split_name};
pub use claim::{Basis, Claim, Flow, Mention, Run, Scope};
pub use clearance::Clearance;
pub use details::{
    Completion, Completions, Details, EdgeDetails, Matches, NearMiss, Neighbour, Overview, Problem, Pulse, Reader,
    SavedEntry, Witness,
};
pub use evidence::{Context, Evidence, EvidenceKind, Outcome, Status};
pub use history::{
    Cause, ColumnChange, Diagnosis, Diff, Ends, Happening, Mark, Reason, SchemaChange, StatusChange, Turnover, What,
};
pub use identity::{AssetId, Name, without_credentials};
pub use query::{
    BadParameter, Caps, DEFAULT_DEPTH, Direction, EARLIER_RUNS, Expansion, Filter, Moment, Query, Selection, quoted,
};
pub use receipt::{Import, Receipt, Retracted, Retraction};
pub use table::{Notice, Packed, Table};
pub use time::{BadTime, Time};
pub use validity::Validity;
