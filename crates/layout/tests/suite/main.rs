mod groups;
mod incremental;
mod pictures;
mod support;
