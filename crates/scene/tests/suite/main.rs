mod geometry;
mod groups;
mod support;
mod views;
