//! Carries the outbox to Neo4j. Promise: a batch lands whole and once, however often and by however many it is sent.
//!
//! Each batch is one statement. It locks the relay node, and writes only if that still stands where the batch starts.
//! Readers can see a commit half applied, so a second statement then tells them that the batch has landed.

use std::time::Duration;

use graph::{StoreError, fold::Record, memory::Index};
use model::{AssetId, EdgeKind, Time};
use neo4rs::{BoltType, Query, Row};

use super::{
    Written,
    walks::{MANY_PARENTS, map},
    written::key,
};
use crate::sqlite::{Database, Mark};

/// Assets and edges in a batch. This many fit the transaction memory of a server with a 512 MB heap.
const BATCH: usize = 10_000;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub enum Progress<'a> {
    /// Rows of the outbox that have landed, and that there were to send.
    Sent { done: usize, total: usize },
    /// It is tried again. Told once for each outage.
    Interrupted(&'a StoreError),
}

impl Written {
    /// Fails unless Neo4j can be used, and holds this database's graph or none.
    pub async fn check(&self, database: &Database) -> Result<Mark, StoreError> {
        self.hear(&self.claim_label().await?, database)
    }

    /// Fails if Neo4j has all the outbox and yet not as many assets and live edges. Its counts are stored ones.
    pub async fn audit(&self, database: &Database, index: &Index) -> Result<(), StoreError> {
        let label = &self.label;
        let counts = format!(
            "CALL () {{ MATCH (n:{label}) RETURN count(n) AS assets }}
             CALL () {{ MATCH (:{label})-[edge:FLOWS_TO]->() RETURN count(edge) AS edges }}
             RETURN [assets, edges] AS counts"
        );
        let relayed = self.check(database).await?;
        let counts: (usize, u64) = self.neo4j.single(&self.neo4j.read(counts.into()).await?, "counts")?;
        let edges = index.degrees(index.ids()).flatten().map(|degree| u64::from(degree.downstream)).sum();
        let is_settled = [index.sequence(), database.last_sequence()?] == [relayed.sequence; 2];
        if is_settled && counts != (index.ids().count(), edges) { Err(self.altered()) } else { Ok(()) }
    }

    /// Gives a reply with the relay's place. The relay node is written first, so nodes without one are someone else's.
    async fn claim_label(&self) -> Result<Vec<Row>, StoreError> {
        let Self { label, relay_label, neo4j, .. } = self;
        neo4j.probe().await?;
        let statement = format!(
            "WITH EXISTS {{ (:{label}) }} AS has_nodes OPTIONAL MATCH (relay:{relay_label})
             RETURN relay.landed AS relayed, has_nodes AND relay IS NULL AS is_taken"
        );
        let rows = neo4j.read(statement.into()).await?;
        if neo4j.single(&rows, "is_taken")? {
            return Err(
                neo4j.lasting(format!("it has {label} nodes that Watershed did not write; choose another `label`"))
            );
        }
        Ok(rows)
    }

    /// Returns once Neo4j has the whole outbox, waiting out any outage. Asks Neo4j nothing if it is known to have it.
    pub async fn catch_up(&self, database: &Database, report: &mut impl FnMut(Progress)) -> Result<(), StoreError> {
        let (mut pause, mut done) = (FIRST_PAUSE, 0);
        loop {
            let relayed = self.relayed.lock().expect("no holder of the lock panics").map(|mark| mark.sequence);
            if relayed == Some(database.last_sequence()?) {
                return Ok(());
            }
            let before = done;
            match self.send_all(database, &mut done, report).await {
                Err(error) if error.is_passing => {
                    if pause == FIRST_PAUSE || done > before {
                        report(Progress::Interrupted(&error));
                    }
                    pause = LONGEST_PAUSE.min(pause * 2);
                    tokio::time::sleep(pause).await;
                }
                result => result?,
            }
        }
    }

    /// Deletes what Watershed wrote. Until that is done the graph belongs to no database, and so cannot be read.
    pub async fn clear(&self) -> Result<(), StoreError> {
        let Self { label, relay_label, .. } = self;
        self.claim_label().await?;
        self.neo4j.write(format!("{}, relay.written = [-1, 0], relay.landed = [-1, 0]", self.lock()).into()).await?;
        for (pattern, verb) in
            [(format!("(:{label})-[it:FLOWS_TO|FLOWED_TO]->()"), "DELETE"), (format!("(it:{label})"), "DETACH DELETE")]
        {
            let statement = format!("MATCH {pattern} CALL (it) {{ {verb} it }} IN TRANSACTIONS OF {BATCH} ROWS");
            self.neo4j.write(statement.into()).await?;
        }
        self.neo4j.write(format!("MATCH (relay:{relay_label}) DELETE relay").into()).await.map(drop)
    }

    async fn send_all(
        &self,
        database: &Database,
        done: &mut usize,
        report: &mut impl FnMut(Progress),
    ) -> Result<(), StoreError> {
        let mut mark = self.check(database).await?;
        let total = *done + database.rows_after(mark.sequence)?;
        if total == *done {
            return Ok(());
        }
        for label in [&self.label, &self.relay_label] {
            self.neo4j
                .write(format!("CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE").into())
                .await?;
        }
        self.neo4j.write(self.lock().into()).await?;
        loop {
            report(Progress::Sent { done: *done, total: total.max(*done) });
            let (mut assets, mut merged, mut size, mut last) = (Vec::new(), Vec::new(), 0, mark.sequence);
            database.outbox(mark.sequence, |sequence, id, record| {
                size += 1 + record.as_ref().map_or(0, |record| record.parents.len());
                match record {
                    Some(record) => assets.push(asset(&id, &record)),
                    None => merged.push(key(&id)),
                }
                last = sequence;
                size < BATCH
            })?;
            let Some(end) = database.mark(last)?.filter(|_| size > 0) else { return Ok(()) };
            let rows = assets.len() + merged.len();
            let query = Query::new(self.batch_statement())
                .param("start", vec![mark.sequence, mark.token])
                .param("end", vec![end.sequence, end.token])
                .param("merged", merged)
                .param("assets", assets.into_iter().collect::<BoltType>());
            self.neo4j.write(query).await?;
            let announce = format!("{} SET relay.landed = relay.written RETURN relay.landed AS relayed", self.lock());
            mark = self.hear(&self.neo4j.write(announce.into()).await?, database)?;
            *done += rows;
        }
    }

    fn batch_statement(&self) -> String {
        let Self { label, noted_label, .. } = self;
        format!(
            "{}
             WITH relay WHERE relay.written = $start
             SET relay.written = $end
             WITH relay
             CALL () {{ MATCH (n:{label}) WHERE n.id IN $merged DETACH DELETE n }}
             CALL () {{
                UNWIND $assets AS asset
                MATCH (n:{label} {{id: asset.id}}) WHERE n.digest <> asset.digest
                MATCH (n)<-[old:FLOWS_TO|FLOWED_TO]-(:{label}) DELETE old
             }}
             CALL () {{
                UNWIND $assets AS asset
                MERGE (n:{label} {{id: asset.id}}) SET n += asset.properties
                WITH n, asset WHERE n.digest IS NULL OR n.digest <> asset.digest
                SET n.digest = asset.digest
                FOREACH (_ IN CASE WHEN asset.is_noted THEN [1] END | SET n:{noted_label})
                FOREACH (_ IN CASE WHEN n:{noted_label} AND NOT asset.is_noted THEN [1] END | REMOVE n:{noted_label})
                WITH n, asset UNWIND asset.parents AS edge
                MERGE (parent:{label} {{id: edge.from}})
                CREATE (parent)-[:$(edge.type) {{kind: edge.kind, via: edge.via, changes: edge.changes}}]->(n)
             }}",
            self.lock()
        )
    }

    /// Setting a property takes the node's lock before anything is read from it.
    fn lock(&self) -> String {
        format!(
            "MERGE (relay:{} {{id: 0}}) ON CREATE SET relay.written = [0, 0] SET relay.tried = timestamp()",
            self.relay_label
        )
    }
}

fn asset(id: &AssetId, Record { profile, parents }: &Record) -> BoltType {
    let edges = parents.iter().map(|edge| {
        map([
            ("from", key(&edge.from).into()),
            ("type", if edge.valid.holds(None) { "FLOWS_TO" } else { "FLOWED_TO" }.into()),
            ("kind", (edge.kind == EdgeKind::Trigger).then_some("trigger").into()),
            ("via", edge.via.as_ref().map(AssetId::as_str).into()),
            ("changes", edge.valid.changes().map(Time::micros).collect()),
        ])
    });
    // Most changes are of status, and leave the edges alone.
    let digest = xxhash_rust::xxh3::xxh3_64(&rmp_serde::to_vec(parents).expect("edges are plain data")).cast_signed();
    let is_plain =
        parents.len() <= MANY_PARENTS && parents.iter().all(|it| it.kind == EdgeKind::Flow && it.via.is_none());
    let properties = map([
        ("name", profile.name().into()),
        ("kind", profile.traits.kind.as_str().into()),
        ("retired", (!profile.valid.holds(None)).then_some(true).into()),
    ]);
    map([
        ("id", key(id).into()),
        ("properties", properties),
        ("digest", digest.into()),
        ("is_noted", (!is_plain).into()),
        ("parents", edges.collect()),
    ])
}
