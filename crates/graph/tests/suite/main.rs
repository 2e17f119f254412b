//! The fold and the read, through the in-memory store.

mod fold;
mod read;
mod support;
