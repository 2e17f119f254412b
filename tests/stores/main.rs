//! The stores against each other, with a real Neo4j.

mod cases;
mod conformance;
#[path = "../../crates/watershed/tests/suite/support.rs"]
#[expect(dead_code, reason = "the suite that owns it uses the rest")]
mod desk;
mod faults;
mod mapped;
mod outage;
mod proxy;
mod relay;
mod server;
mod shuffle;
