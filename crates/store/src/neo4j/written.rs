//! The graph that Watershed writes, as a Topology.
//!
//! `(:WatershedAsset {id})-[:FLOWS_TO]->` holds the live edges and `-[:FLOWED_TO]->` the retired ones, since a walk can
//! tell types apart and not properties. One `(:WatershedAssetRelay)` says how much of the outbox has landed.

use std::{borrow::Cow, sync::Mutex};

use foldhash::HashSet;
use graph::{Links, Reach, StoreError, Topology, memory::Index};
use model::{AssetId, EdgeKind, Sides, Time};
use neo4rs::{Query, Row};

use super::{
    Neo4j,
    mapping::Identifier,
    walks::{self, EXPAND, Filters, Reached},
};
use crate::sqlite::{Database, Mark};

/// Neo4j cannot index a key of over about 8,000 bytes.
const LONGEST_KEY: usize = 4_000;

pub struct Written {
    pub(super) neo4j: Neo4j,
    /// Quoted for Cypher.
    pub(super) label: String,
    /// On the nodes whose edges have properties to read, or are too many to list.
    pub(super) noted_label: String,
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

/// Internal id, key, all its parents, and its number of children.
type Plain<'a> = (i64, Option<&'a str>, Vec<i64>, u32);

/// Internal id, key, the parents that were reached with each edge's kind and job, and its numbers of neighbours.
type Noted<'a> = (i64, Option<&'a str>, Vec<(i64, Option<&'a str>, Option<&'a str>)>, u32, u32);

impl Written {
    pub fn new(neo4j: Neo4j) -> Self {
        let [label, noted_label, relay_label] =
            ["", "Noted", "Relay"].map(|end| Identifier::quote(&(neo4j.label.clone() + end)));
        // Neo4j reads no snapshot, so the relay's place is read first: what lands during the walk is then pending.
        let statement = |walk: &str, plain: &str, is_noted: &str, edge: &str| {
            format!(
                "OPTIONAL MATCH (relay:{relay_label} {{id: 0}}) WITH relay.landed AS relayed
                 CALL () {{
                    UNWIND $walks AS walk
                    CALL (walk) {{ MATCH (seed:{label}) WHERE seed.id IN walk.seeds RETURN collect(seed) AS seeds }}
                    {walk}
                    RETURN collect(DISTINCT n) AS reached
                 }}
                 RETURN relayed, {plain} AS plain, [n IN reached WHERE {is_noted} | [
                    id(n), n.id, [(n)<-{edge}-(m) WHERE m IN reached | [id(m), r.kind, r.via]],
                    COUNT {{ (n)<-{edge}-() }}, COUNT {{ (n)-{edge}->() }}
                 ]] AS noted"
            )
        };
        let plain = format!(
            "[n IN reached WHERE NOT n:{noted_label} |
                [id(n), n.id, [(n)<-[:FLOWS_TO]-(m) | id(m)], COUNT {{ (n)-[:FLOWS_TO]->() }}]]"
        );
        let present = statement(EXPAND, &plain, &format!("n:{noted_label}"), "[r:FLOWS_TO]");

        let then = "[r:FLOWS_TO|FLOWED_TO WHERE size([time IN r.changes WHERE time <= $at]) % 2 = 1]";
        // The exact first hop is what moves a walk on when retired edges have filled the procedure's limit.
        let first_hop = |direction: &str, step: String| {
            format!(
                "WITH seeds WHERE walk.config.maxLevel > 0 AND walk.direction = '{direction}'
                 UNWIND seeds AS seed MATCH (seed){step}(n) RETURN DISTINCT n LIMIT $limit"
            )
        };
        let (up, down) = (first_hop("upstream", format!("<-{then}-")), first_hop("downstream", format!("-{then}->")));
        let past = statement(
            &format!("CALL (walk, seeds) {{ {EXPAND} RETURN n UNION {up} UNION {down} }}"),
            "[]",
            "true",
            then,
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
            noted_label,
            relay_label,
            present: walking(present, "<FLOWS_TO", "FLOWS_TO>"),
            past: walking(past, "<FLOWS_TO|<FLOWED_TO", "FLOWS_TO>|FLOWED_TO>"),
            relayed: Mutex::default(),
        }
    }

    pub(super) fn altered(&self) -> StoreError {
        self.neo4j.lasting(
            "something else has changed the graph that Watershed wrote; `watershed relay --rebuild` writes it again",
        )
    }

    /// Takes Neo4j's word for where the relay stands, if that is a place in this database's history.
    pub(super) fn hear(&self, reply: &[Row], database: &Database) -> Result<Mark, StoreError> {
        let (sequence, token) = self.neo4j.single::<Option<_>>(reply, "relayed")?.unwrap_or_default();
        let mark = Mark { sequence, token };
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
        let relayed = self.written.hear(&rows, self.database)?;
        let plain =
            neo4j.single::<Vec<Plain>>(&rows, "plain")?.into_iter().filter_map(|(node, key, parents, downstream)| {
                let degree = Sides { upstream: parents.len() as u32, downstream };
                let parents = parents.into_iter().map(|parent| (parent, EdgeKind::Flow, None)).collect();
                Some(Reached { node, id: self.id(key?), parents, degree })
            });
        let noted = neo4j.single::<Vec<Noted>>(&rows, "noted")?.into_iter().filter_map(
            |(node, key, parents, upstream, downstream)| {
                let kind = |word| if word == Some("trigger") { EdgeKind::Trigger } else { EdgeKind::Flow };
                let parents =
                    parents.into_iter().map(|(parent, word, via)| (parent, kind(word), via.map(AssetId::from)));
                Some(Reached {
                    node,
                    id: self.id(key?),
                    parents: parents.collect(),
                    degree: Sides { upstream, downstream },
                })
            },
        );
        let reached: Vec<Reached> = plain.chain(noted).collect();
        let stale = self.stale(&reached, reaches, relayed, at)?;
        let mut links = walks::links(reached, reaches);
        stale.iter().for_each(|id| links.mark_pending(id));
        Ok(Cow::Owned(links))
    }
}

impl Following<'_> {
    /// The assets with changes still to land. Any other must have as many neighbours as were written, or an edge that
    /// someone deleted would turn an asset into a source.
    fn stale(
        &self,
        reached: &[Reached],
        reaches: &[Reach],
        relayed: Mark,
        at: Option<Time>,
    ) -> Result<Vec<AssetId>, StoreError> {
        let is_behind = relayed.sequence < self.index.sequence();
        let is_stale = |id: &AssetId| is_behind && self.index.has_changed_since(id, relayed.sequence);
        let live = if at.is_none() { reached } else { &[] };
        let compared = live.iter().zip(self.index.degrees(live.iter().map(|it| &it.id)));
        let mut odd: Vec<_> =
            compared.filter(|(it, written)| *written != Some(it.degree)).map(|(it, _)| &it.id).collect();
        let mut absent: HashSet<&AssetId> = reaches.iter().flat_map(|reach| &reach.seeds).collect();
        reached.iter().for_each(|it| _ = absent.is_empty() || absent.remove(&it.id));
        odd.extend(absent);
        // A write since this read began explains anything.
        if !odd.iter().all(|id| is_stale(id)) && self.database.last_sequence()? == self.index.sequence() {
            return Err(self.written.altered());
        }
        Ok(reached.iter().map(|it| &it.id).filter(|id| is_stale(id)).chain(odd).cloned().collect())
    }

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
