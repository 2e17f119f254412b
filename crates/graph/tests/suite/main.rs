//! The fold and the read, through the in-memory store.

mod fold;
mod narrowing;
mod read;
mod search;
mod support;
