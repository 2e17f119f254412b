//! The graph that Watershed writes, as a Topology.
//!
//! `(:WatershedAsset {id})-[:FLOWS_TO]->` holds the live edges and `-[:FLOWED_TO]->` the retired ones, since a walk can
//! tell types apart and not properties. One `(:WatershedAssetRelay)` says how much of the outbox has landed.

use std::{borrow::Cow, sync::Mutex};

use graph::{Links, Reach, StoreError, Topology, memory::Index};
use model::{AssetId, EdgeKind, Sides, Time};
use neo4rs::Query;

use super::{
    Neo4j,
    mapping::Identifier,
    walks::{self, EXPAND, Filters, MANY_PARENTS, Reached},
};
use crate::sqlite::{Database, Mark};

/// Neo4j cannot index a key of over about 8,000 bytes.
const LONGEST_KEY: usize = 4_000;

pub struct Written {
    pub(super) neo4j: Neo4j,
    /// Quoted for Cypher.
    pub(super) label: String,
    pub(super) relay_label: String,
    present: Walking,
    past: Walking,
    /// Where the relay stood when Neo4j last said.
    pub(super) relayed: Mutex<Option<Mark>>,
}

struct Walking {
    statement: String,
    filters: Filters,
}

/// The graph, with the Catalog whose outbox feeds it.
pub struct Following<'a> {
    pub written: &'a Written,
    pub database: &'a Database,
    pub index: &'a Index,
}

/// Internal id, key, parents, the notes on their edges, and the counts of unlisted parents and of children.
type Entry<'a> = (i64, Option<&'a str>, Vec<i64>, Vec<(i64, Option<&'a str>, Option<&'a str>)>, u32, u32);

impl Written {
    pub fn new(neo4j: Neo4j) -> Self {
        let name = neo4j.label.as_str();
        let [label, relay_label] = [name, &format!("{name}Relay")].map(Identifier::quote);
        let seeds = format!(
            "UNWIND $walks AS walk
             CALL (walk) {{ MATCH (seed:{label}) WHERE seed.id IN walk.seeds RETURN collect(seed) AS seeds }}"
        );
        let relayed = format!("head(COLLECT {{ MATCH (relay:{relay_label}) RETURN [relay.sequence, relay.token] }})");
        let entry = |edge: &str, holds: &str| {
            format!(
                "[id(n), n.id, [], [(n)<-[r:{edge}]-(m) WHERE {holds} AND (NOT coalesce(n.parents > {MANY_PARENTS}, false) OR m IN reached)
                    | [id(m), r.kind, r.via]], COUNT {{ (n)<-[r:{edge}]-() WHERE {holds} }}, COUNT {{ (n)-[r:{edge}]->() WHERE {holds} }}]"
            )
        };
        let present = format!(
            "CALL () {{ {seeds} {EXPAND} RETURN collect(DISTINCT n) AS reached }}
             RETURN {relayed} AS relayed, [n IN reached | CASE WHEN n.plain
                THEN [id(n), n.id, [(n)<-[:FLOWS_TO]-(m) | id(m)], [], 0, COUNT {{ (n)-[:FLOWS_TO]->() }}]
                ELSE {} END] AS entries",
            entry("FLOWS_TO", "true")
        );
        // The exact first hop is what moves a walk on when retired edges have filled the procedure's limit.
        let holds = "size([time IN r.changes WHERE time <= $at]) % 2 = 1";
        let past = format!(
            "CALL () {{
                {seeds}
                CALL (walk, seeds) {{
                    {EXPAND} RETURN n
                    UNION
                    WITH seeds WHERE walk.config.maxLevel > 0 AND walk.direction = 'upstream'
                    UNWIND seeds AS seed MATCH (seed)<-[r:FLOWS_TO|FLOWED_TO]-(n) WHERE {holds} RETURN DISTINCT n LIMIT $limit
                    UNION
                    WITH seeds WHERE walk.config.maxLevel > 0 AND walk.direction = 'downstream'
                    UNWIND seeds AS seed MATCH (seed)-[r:FLOWS_TO|FLOWED_TO]->(n) WHERE {holds} RETURN DISTINCT n LIMIT $limit
                }}
                RETURN collect(DISTINCT n) AS reached
             }}
             RETURN {relayed} AS relayed, [n IN reached | {}] AS entries",
            entry("FLOWS_TO|FLOWED_TO", holds)
        );
        let walking = |statement, upstream: &str, downstream: &str| Walking {
            statement,
            filters: Filters {
                relationships: Sides { upstream: upstream.into(), downstream: downstream.into() },
                labels: None,
            },
        };
        Self {
            neo4j,
            label,
            relay_label,
            present: walking(present, "<FLOWS_TO", "FLOWS_TO>"),
            past: walking(past, "<FLOWS_TO|<FLOWED_TO", "FLOWS_TO>|FLOWED_TO>"),
            relayed: Mutex::default(),
        }
    }

    /// Takes Neo4j's word for where the relay stands, if that is a place in this database's history.
    pub(super) fn hear(&self, relayed: Option<(i64, i64)>, database: &Database) -> Result<Mark, StoreError> {
        let mark = relayed.map_or_else(Mark::default, |(sequence, token)| Mark { sequence, token });
        let mut known = self.relayed.lock().expect("no holder of the lock panics");
        if *known != Some(mark) && database.mark(mark.sequence)? != Some(mark) {
            *known = None;
            return Err(self.neo4j.lasting(format!(
                "its {} nodes were not written from {} as it is now. `watershed relay --rebuild` replaces them, and \
                 another `label` leaves them alone",
                self.label,
                database.name()
            )));
        }
        Ok(*known.insert(mark))
    }
}

impl Topology for Following<'_> {
    async fn around(&self, reaches: &[Reach], at: Option<Time>) -> Result<Cow<'_, Links>, StoreError> {
        let Written { neo4j, present, past, .. } = self.written;
        let Walking { statement, filters } = if at.is_some() { past } else { present };
        let walks =
            reaches.iter().filter_map(|it| filters.walk(it, it.seeds.iter().map(|id| key(id).into()).collect()));
        let mut query = Query::new(statement.clone()).param("walks", walks.collect::<neo4rs::BoltType>());
        if let Some(at) = at {
            let limit = reaches.iter().map(|reach| reach.cap.saturating_add(reach.seeds.len() + 1)).max();
            query =
                query.param("at", at.micros()).param("limit", i32::try_from(limit.unwrap_or(0)).unwrap_or(i32::MAX));
        }
        let rows = neo4j.read(query).await?;
        let relayed = self.written.hear(neo4j.single(&rows, "relayed")?, self.database)?;
        let entries: Vec<Entry> = neo4j.single(&rows, "entries")?;
        let reached = entries.into_iter().filter_map(|(node, key, plain, noted, upstream, downstream)| {
            let degree = Sides { upstream: upstream + plain.len() as u32, downstream };
            let kind = |word| if word == Some("trigger") { EdgeKind::Trigger } else { EdgeKind::Flow };
            let noted = noted.into_iter().map(|(parent, word, via)| (parent, kind(word), via.map(AssetId::from)));
            let parents = plain.into_iter().map(|parent| (parent, EdgeKind::Flow, None)).chain(noted).collect();
            Some(Reached { node, id: self.id(key?), parents, degree })
        });
        let reached: Vec<Reached> = reached.collect();
        let is_behind = relayed.sequence < self.index.sequence();
        let ids = reached.iter().map(|it| &it.id);
        let stale: Vec<_> =
            ids.filter(|id| is_behind && self.index.has_changed_since(id, relayed.sequence)).cloned().collect();
        let mut links = walks::links(reached, reaches);
        stale.iter().for_each(|id| links.mark_pending(id));
        Ok(Cow::Owned(links))
    }
}

impl Following<'_> {
    fn id(&self, stored: &str) -> AssetId {
        let long = || self.index.ids().find(|id| id.as_str().len() > LONGEST_KEY && key(id) == stored);
        (stored.len() > LONGEST_KEY).then(long).flatten().map_or_else(|| stored.into(), AssetId::clone)
    }
}

/// The id, or for a huge one its start and its hash.
pub(super) fn key(id: &AssetId) -> String {
    let id = id.as_str();
    if id.len() <= LONGEST_KEY {
        return id.to_owned();
    }
    format!("{}#{:032x}", &id[..id.floor_char_boundary(LONGEST_KEY)], xxhash_rust::xxh3::xxh3_128(id.as_bytes()))
}
