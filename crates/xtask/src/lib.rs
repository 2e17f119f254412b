//! Set-up that the commands, the tests and the benchmarks share.

pub mod neo4j;
pub mod npm;
pub mod python;
pub mod tools;

use std::path::Path;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is two folders deep")
}
