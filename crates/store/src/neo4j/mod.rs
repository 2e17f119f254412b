//! Neo4j as a Topology: of a graph that Watershed writes, or of a mapped one, which is then the Catalog too.

mod connection;
mod mapped;
mod mapping;
mod relay;
mod walks;
mod written;

pub use connection::{Neo4j, Settings};
pub use mapped::Mapped;
pub use mapping::Mapping;
pub use relay::Progress;
pub use written::{Following, Written};
