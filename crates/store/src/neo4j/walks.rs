//! What both kinds of graph share: reaches as calls of `apoc.path.expandConfig`, and the nodes reached as [`Links`].
//!
//! The procedure gives one path for each node, so the statements list each node's parents to find the other edges. They
//! list them by internal id, which costs no read of a property and means something only within one reply.

use foldhash::HashMap;
use graph::{Fetched, Links, Reach};
use model::{AssetId, EdgeKind, Sides};
use neo4rs::{BoltMap, BoltType};

/// A node with more parents than this lists only those that were reached.
pub const MANY_PARENTS: usize = 1_000;

/// Takes `seeds` and `walk`, and gives each node reached as `n`.
pub const EXPAND: &str = "CALL apoc.path.expandConfig(seeds, walk.config) YIELD path WITH last(nodes(path)) AS n";

/// APOC's `relationshipFilter` for each direction, and its `labelFilter`.
pub struct Filters {
    pub relationships: Sides<String>,
    pub labels: Option<String>,
}

impl Filters {
    /// An entry of `$walks`, or nothing for a reach without seeds.
    pub fn walk(&self, reach: &Reach, seeds: Vec<BoltType>) -> Option<BoltType> {
        // One past the cap, since the procedure does not say whether its limit was met.
        let limit = i32::try_from(reach.cap.saturating_add(seeds.len() + 1)).unwrap_or(i32::MAX);
        // By default it goes breadth first, and gives the seeds too.
        let config = [
            ("relationshipFilter", self.relationships[reach.direction].as_str().into()),
            ("uniqueness", "NODE_GLOBAL".into()),
            ("maxLevel", i32::try_from(reach.hops).unwrap_or(i32::MAX).into()),
            ("limit", limit.into()),
        ];
        let config = map(config.into_iter().chain(self.labels.as_deref().map(|labels| ("labelFilter", labels.into()))));
        let direction = reach.direction.as_str().into();
        (!seeds.is_empty())
            .then(|| map([("seeds", seeds.into_iter().collect()), ("direction", direction), ("config", config)]))
    }
}

pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, BoltType)>) -> BoltType {
    BoltType::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<BoltMap>())
}

/// A node in a reply, with its parents by internal id.
pub struct Reached {
    pub node: i64,
    pub id: AssetId,
    pub parents: Vec<(i64, EdgeKind, Option<AssetId>)>,
    pub degree: Sides<u32>,
}

/// A seed that Neo4j lacks is pending.
pub fn links(reached: Vec<Reached>, reaches: &[Reach]) -> Links {
    let positions: HashMap<i64, u32> = reached.iter().map(|it| it.node).zip(0..).collect();
    let fetched = reached.into_iter().map(|Reached { id, parents, degree, .. }| {
        let parents = parents.into_iter().filter_map(|(node, kind, via)| Some((*positions.get(&node)?, kind, via)));
        let mut parents: Vec<_> = parents.collect();
        parents.sort_unstable();
        parents.dedup_by_key(|parent| parent.0);
        Fetched { id, parents, degree }
    });
    let mut links = Links::from_fetched(fetched.collect());
    for seed in reaches.iter().flat_map(|reach| &reach.seeds) {
        if !links.contains(seed) {
            links.mark_pending(seed);
        }
    }
    links
}
