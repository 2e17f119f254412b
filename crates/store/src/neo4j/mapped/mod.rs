//! A graph that someone else writes, as both Topology and Catalog. Promise: it is only read, and nothing of it is kept
//! from one request to the next.
//!
//! Cypher narrows the nodes roughly, and `graph` then matches and ranks them by the same rules as any estate's.

mod card;
mod check;
mod cypher;

use std::{
    borrow::Cow,
    sync::{Mutex, MutexGuard},
};

use card::{Card, NAMELESS, Node};
use cypher::{CANDIDATES, Cypher, Haystack};
use foldhash::{HashMap, HashSet};
use graph::{
    Catalog, Criterion, Field, Links, Reach, ReadError, StoreError, Topology,
    fold::Profile,
    memory::{Memory, words},
};
use model::{
    Asset, AssetId, Caps, Context, Details, Direction, EdgeKind, Matches, Moment, Neighbour, Overview, Sides, Status,
    Time,
};
use neo4rs::{BoltType, Query, Row};
use tokio::sync::OnceCell;

use super::{
    Mapping, Neo4j,
    walks::{self, Reached},
};

pub struct Mapped {
    neo4j: Neo4j,
    mapping: Mapping,
    statuses: HashMap<String, Status>,
    /// Set once the mapping has been seen to match.
    warnings: OnceCell<Vec<String>>,
}

/// One request's reads.
pub struct Visit<'a> {
    mapped: &'a Mapped,
    cypher: Cypher<'a>,
    /// Every statement gives whole cards, so enriching needs none of its own.
    seen: Mutex<HashMap<AssetId, Node>>,
}

type Candidate = (Profile, Sides<u32>);

impl Mapped {
    pub fn new(neo4j: Neo4j, mapping: Mapping) -> Self {
        let mut statuses = HashMap::default();
        mapping.status_words().for_each(|(word, status)| _ = statuses.entry(word).or_insert(status));
        Self { neo4j, mapping, statuses, warnings: OnceCell::new() }
    }

    pub async fn check(&self) -> Result<&[String], StoreError> {
        Ok(self.warnings.get_or_try_init(|| self.compare()).await?)
    }

    pub async fn visit(&self) -> Result<Visit<'_>, StoreError> {
        self.check().await?;
        Ok(Visit { mapped: self, cypher: Cypher(&self.mapping), seen: Mutex::default() })
    }

    fn node(&self, row: &Row) -> Result<Node, StoreError> {
        Ok(card::read(self.neo4j.column(row, "card")?, &self.mapping, &self.statuses))
    }
}

impl Visit<'_> {
    fn seen(&self) -> MutexGuard<'_, HashMap<AssetId, Node>> {
        self.seen.lock().expect("no holder of the lock panics")
    }

    /// Two nodes under one id could be neither told apart nor safely joined.
    fn meet(&self, node: Node) -> Result<AssetId, StoreError> {
        let (internal, id) = (node.internal, node.profile.id().clone());
        match self.seen().insert(id.clone(), node) {
            Some(other) if other.internal != internal => Err(self.mapped.neo4j.lasting(format!(
                "two nodes have the id \"{id}\"; map `id` to a unique property, or give one of their labels an `id_prefix`"
            ))),
            _ => Ok(id),
        }
    }

    /// Of the cards that a statement gives, those that answer best to a name.
    async fn named(&self, query: Query, name: &Criterion, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        let rows = self.mapped.neo4j.read(query).await?;
        let nodes = rows.iter().map(|row| self.mapped.node(row)).collect::<Result<Vec<_>, _>>()?;
        let candidates = Memory::of_candidates(nodes.iter().map(|node| (node.profile.clone(), Sides::default())));
        let found: HashSet<AssetId> = candidates.estate().find(name, moment).await?.into_iter().collect();
        nodes.into_iter().filter(|node| found.contains(node.profile.id())).map(|node| self.meet(node)).collect()
    }

    async fn by_sort(&self, criterion: &Criterion, moment: &Moment) -> Result<Query, StoreError> {
        let mut sorts = Vec::new();
        for row in &self.mapped.neo4j.read(self.cypher.sorts().into()).await? {
            if criterion.may_match(&self.mapped.node(row)?.profile, &moment.context) {
                sorts.push(self.mapped.neo4j.column::<String>(row, "sort")?);
            }
        }
        Ok(Query::new(self.cypher.by_sort()).param("sorts", sorts))
    }

    fn by_id(&self, id: &str) -> Query {
        let values = self.mapped.mapping.nodes.iter().map(|nodes| {
            let value = id.strip_prefix(nodes.id_prefix());
            let number = value.and_then(|value| value.parse::<i64>().ok()).map(BoltType::from);
            value.map(BoltType::from).into_iter().chain(number).collect::<BoltType>()
        });
        let node = id.strip_prefix(NAMELESS).and_then(|number| number.parse::<i64>().ok());
        Query::new(self.cypher.by_id()).param("ids", values.collect::<BoltType>()).param("nodes", Vec::from_iter(node))
    }

    fn scan(&self, haystack: Haystack, text: &str) -> Query {
        self.holding(self.cypher.scan(haystack), [text].into_iter().filter(|text| !text.is_empty()))
    }

    fn holding<'w>(&self, statement: String, words: impl Iterator<Item = &'w str>) -> Query {
        let prefixes: BoltType = self.mapped.mapping.nodes.iter().map(|nodes| nodes.id_prefix()).collect();
        Query::new(statement)
            .param("words", words.map(str::to_lowercase).collect::<BoltType>())
            .param("prefixes", prefixes)
    }

    /// The likeliest of the nodes that have all the words.
    async fn candidates(&self, text: &str, moment: &Moment) -> Result<Vec<Candidate>, StoreError> {
        if moment.clearance.is_full() {
            let query = self.holding(self.cypher.search(), words(text));
            return self.best(&self.mapped.neo4j.read(query.param("text", text.trim().to_lowercase())).await?);
        }
        // Cypher would pick and count among restricted nodes too.
        let mut candidates = Vec::new();
        let take = |row: Row| {
            let node = self.mapped.node(&row)?;
            if moment.clearance.admits(node.profile.id()) {
                candidates.push((node.profile.clone(), Sides::default()));
                self.seen().entry(node.profile.id().clone()).or_insert(node);
            }
            Ok(())
        };
        self.mapped.neo4j.read_each(self.holding(self.cypher.scan(Haystack::Names), words(text)), take).await?;
        Ok(candidates)
    }

    /// A slip of the finger leaves one half of a name as it should be.
    async fn nearly(&self, name: &str, moment: &Moment) -> Result<Memory, StoreError> {
        let leaf = model::split_name(name).1;
        let (start, end) = leaf.split_at(leaf.floor_char_boundary(leaf.len() / 2));
        let (starting, ending) = tokio::try_join!(self.candidates(start, moment), self.candidates(end, moment))?;
        Ok(Memory::of_candidates([starting, ending].concat()))
    }

    fn best(&self, rows: &[Row]) -> Result<Vec<Candidate>, StoreError> {
        let Mapped { neo4j, mapping, statuses, .. } = self.mapped;
        let best: Vec<(Card, u32, u32)> = neo4j.single(rows, "best")?;
        let candidates = best.into_iter().map(|(card, upstream, downstream)| {
            let node = card::read(card, mapping, statuses);
            let profile = node.profile.clone();
            self.seen().entry(profile.id().clone()).or_insert(node);
            (profile, Sides { upstream, downstream })
        });
        Ok(candidates.collect())
    }
}

impl Topology for Visit<'_> {
    async fn around(&self, reaches: &[Reach], _: Option<Time>) -> Result<Cow<'_, Links>, StoreError> {
        let (neo4j, filters) = (&self.mapped.neo4j, self.cypher.filters());
        let walks = reaches.iter().filter_map(|reach| {
            let seen = self.seen();
            filters.walk(reach, reach.seeds.iter().filter_map(|id| Some(seen.get(id)?.internal.into())).collect())
        });
        let query = Query::new(self.cypher.walk()).param("walks", walks.collect::<BoltType>());
        let mut reached = Vec::new();
        let take = |row: Row| {
            let node = self.mapped.node(&row)?;
            let parents = neo4j.column::<Vec<i64>>(&row, "parents")?.into_iter().map(|it| (it, EdgeKind::Flow, None));
            let degree =
                Sides { upstream: neo4j.column(&row, "upstream")?, downstream: neo4j.column(&row, "downstream")? };
            reached.push(Reached { node: node.internal, id: self.meet(node)?, parents: parents.collect(), degree });
            Ok(())
        };
        neo4j.read_each(query, take).await?;
        Ok(Cow::Owned(walks::links(reached, reaches)))
    }
}

impl Catalog for Visit<'_> {
    async fn find(&self, criterion: &Criterion, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        let literal = criterion.literal();
        let query = match criterion {
            Criterion::Name(name) => {
                if let Some((id, _)) =
                    self.seen().get_key_value(name.as_str()).filter(|it| moment.clearance.admits(it.0))
                {
                    return Ok(vec![id.clone()]);
                }
                let by_id = self.named(self.by_id(name), criterion, moment).await?;
                if by_id.is_empty() && !literal.is_empty() {
                    return self.named(self.scan(Haystack::Names, literal), criterion, moment).await;
                }
                return Ok(by_id);
            }
            Criterion::Field(Field::Name | Field::Parent, _) => self.scan(Haystack::Names, literal),
            Criterion::Field(Field::Owner, _) => self.scan(Haystack::Owners, literal),
            Criterion::Field(Field::Tag, _) => self.scan(Haystack::Tags, literal),
            Criterion::Field(Field::Kind | Field::Role | Field::Status | Field::Platform, _) => {
                self.by_sort(criterion, moment).await?
            }
            // A mapping has none of dbt's properties.
            Criterion::Field(Field::Property(_) | Field::Prefix(..) | Field::File, _) => return Ok(Vec::new()),
            _ => self.scan(Haystack::Names, ""),
        };
        let mut found = Vec::new();
        let take = |row: Row| {
            let node = self.mapped.node(&row)?;
            if moment.clearance.admits(node.profile.id()) && criterion.may_match(&node.profile, &moment.context) {
                found.push(self.meet(node)?);
            }
            Ok(())
        };
        self.mapped.neo4j.read_each(query, take).await?;
        Ok(found)
    }

    async fn describe(&self, ids: &[AssetId], moment: &Moment) -> Result<Vec<Option<Asset>>, StoreError> {
        let seen = self.seen();
        Ok(ids.iter().map(|id| seen.get(id).map(|node| node.profile.asset(&moment.context))).collect())
    }

    async fn suggest(&self, name: &str, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        self.nearly(name, moment).await?.estate().suggest(name, moment).await
    }

    async fn search(&self, text: &str, limit: usize, moment: &Moment) -> Result<Matches, StoreError> {
        let (neo4j, candidates) = (&self.mapped.neo4j, self.candidates(text, moment).await?);
        if candidates.is_empty() {
            return self.nearly(text, moment).await?.estate().search(text, limit, moment).await;
        }
        let has_all = candidates.len() < CANDIDATES || !moment.clearance.is_full();
        let mut matches = Memory::of_candidates(candidates).estate().search(text, limit, moment).await?;
        if !has_all {
            let rows = neo4j.read(self.holding(self.cypher.count(), words(text))).await?;
            matches.total = matches.total.max(neo4j.single(&rows, "total")?);
        }
        Ok(matches)
    }

    async fn overview(&self, moment: &Moment) -> Result<Overview, StoreError> {
        if !moment.clearance.is_full() {
            let all = model::Query { moment: moment.clone(), caps: Caps::NONE, ..model::Query::select("*") };
            let failed = |error: ReadError| self.mapped.neo4j.lasting(error.to_string());
            let answer = graph::read(&all, self, self).await.map_err(failed)?;
            answer.outage().map_or(Ok(()), |outage| Err(self.mapped.neo4j.lasting(outage.to_string())))?;
            return Memory::of_answer(&answer).estate().overview(&Moment::default()).await;
        }
        let Mapped { neo4j, statuses, .. } = self.mapped;
        let has_statuses = moment.context.covers(&Context::default());
        let failing = statuses.iter().filter(|(_, status)| has_statuses && **status == Status::Failing);
        let failing: BoltType = failing.map(|(word, _)| word.as_str()).collect();
        let read = |statement| neo4j.read(Query::new(statement).param("failing", failing.clone()));
        let (totals, prominent) = tokio::try_join!(read(self.cypher.totals()), read(self.cypher.prominent()))?;
        let mut overview = Memory::of_candidates(self.best(&prominent)?).estate().overview(moment).await?;
        overview.failing.total = neo4j.single(&totals, "failing")?;
        Ok(Overview { assets: neo4j.single(&totals, "assets")?, edges: neo4j.single(&totals, "edges")?, ..overview })
    }

    async fn dossier(
        &self,
        id: &AssetId,
        mut listed: Sides<Vec<Asset>>,
        moment: &Moment,
    ) -> Result<Details, StoreError> {
        let (internal, asset, odd_status) = {
            let node = &self.seen()[id];
            (node.internal, node.profile.asset(&moment.context), node.odd_status.clone())
        };
        let rows = self.mapped.neo4j.read(Query::new(self.cypher.description()).param("node", internal)).await?;
        let unwitnessed =
            |side: Direction| listed[side].drain(..).map(|asset| Neighbour { asset, witnesses: Vec::new() }).collect();
        Ok(Details {
            description: self.mapped.neo4j.single(&rows, "description")?,
            properties: odd_status.into_iter().map(|word| ("status".to_owned(), word.into())).collect(),
            neighbours: Sides::from_fn(unwitnessed),
            ..Details::bare(asset)
        })
    }

    fn gone_since(&self, _: &str, _: &Moment) -> Option<Time> {
        None
    }
}
