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
use cypher::{Cypher, Haystack, NAMES};
use foldhash::HashMap;
use graph::{Catalog, Criterion, Field, Links, Reach, StoreError, Topology, fold::Profile, memory::Memory};
use model::{Asset, AssetId, Details, Direction, EdgeKind, Matches, Moment, Neighbour, Overview, Sides, Status, Time};
use neo4rs::{BoltType, Query};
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

    fn words_for(&self, is_wanted: impl Fn(Status) -> bool) -> BoltType {
        self.statuses.iter().filter(|(_, status)| is_wanted(**status)).map(|(word, _)| word.as_str()).collect()
    }
}

impl Visit<'_> {
    fn seen(&self) -> MutexGuard<'_, HashMap<AssetId, Node>> {
        self.seen.lock().expect("no holder of the lock panics")
    }

    /// Gives its internal id too. Two nodes under one id could be neither told apart nor safely joined.
    fn meet(&self, card: Card) -> Result<(i64, Profile), StoreError> {
        let node = card::read(card, &self.mapped.mapping, &self.mapped.statuses);
        let (internal, profile) = (node.internal, node.profile.clone());
        match self.seen().insert(profile.id().clone(), node) {
            Some(other) if other.internal != internal => Err(self.mapped.neo4j.lasting(format!(
                "two nodes have the id \"{}\"; map `id` to a unique property, or give one of their labels an `id_prefix`",
                profile.id()
            ))),
            _ => Ok((internal, profile)),
        }
    }

    /// Runs a statement that gives cards, and keeps those that truly meet the criterion.
    async fn sift(&self, query: Query, criterion: &Criterion, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        let Mapped { neo4j, mapping, statuses, .. } = self.mapped;
        let rows = neo4j.read(query).await?;
        let cards = rows.iter().map(|row| neo4j.column(row, "card")).collect::<Result<Vec<Card>, _>>()?;
        let profiles: Vec<_> = cards.iter().map(|card| card::read(card.clone(), mapping, statuses).profile).collect();
        let ids: Vec<_> = profiles.iter().map(|profile| profile.id().clone()).collect();
        let candidates = Memory::of_candidates(profiles.into_iter().map(|profile| (profile, Sides::default())));
        let mut found = candidates.estate().find(criterion, moment).await?;
        found.sort_unstable();
        for (card, _) in cards.into_iter().zip(ids).filter(|(_, id)| found.binary_search(id).is_ok()) {
            self.meet(card)?;
        }
        Ok(found)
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
        let words = Vec::from_iter((!text.is_empty()).then(|| text.to_lowercase()));
        Query::new(self.cypher.scan(haystack)).param("words", words)
    }

    /// How many nodes have all the words, and the likeliest of them.
    async fn candidates(&self, text: &str) -> Result<(usize, Vec<Candidate>), StoreError> {
        let text = text.trim().to_lowercase();
        let query = Query::new(self.cypher.search()).param("words", text.split_whitespace().collect::<BoltType>());
        let rows = self.mapped.neo4j.read(query.param("text", text)).await?;
        Ok((self.mapped.neo4j.single(&rows, "total")?, self.best(&rows)?))
    }

    fn best(&self, rows: &[neo4rs::Row]) -> Result<Vec<Candidate>, StoreError> {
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
        for row in &neo4j.read(query).await? {
            let (node, profile) = self.meet(neo4j.column(row, "card")?)?;
            let parents = neo4j.column::<Vec<i64>>(row, "parents")?.into_iter().map(|it| (it, EdgeKind::Flow, None));
            let degree =
                Sides { upstream: neo4j.column(row, "upstream")?, downstream: neo4j.column(row, "downstream")? };
            reached.push(Reached { node, id: profile.id().clone(), parents: parents.collect(), degree });
        }
        Ok(Cow::Owned(walks::links(reached, reaches)))
    }
}

impl Catalog for Visit<'_> {
    async fn find(&self, criterion: &Criterion, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        let literal = criterion.literal();
        let query = match criterion {
            Criterion::Name(_) => {
                if let Some((id, _)) = self.seen().get_key_value(literal) {
                    return Ok(vec![id.clone()]);
                }
                let found = self.sift(self.by_id(literal), criterion, moment).await?;
                if !found.is_empty() {
                    return Ok(found);
                }
                self.scan(NAMES, literal)
            }
            Criterion::Field(Field::Name | Field::Parent, _) => self.scan(NAMES, literal),
            Criterion::Field(Field::Owner, _) => self.scan(|nodes| vec![nodes.owner.as_ref()], literal),
            Criterion::Field(Field::Tag, _) => self.scan(|nodes| vec![nodes.tags.as_ref()], literal),
            Criterion::Field(Field::Status, _) if !criterion.allows(Status::Unknown) => {
                Query::new(self.cypher.by_status()).param("statuses", self.mapped.words_for(|it| criterion.allows(it)))
            }
            // A mapping has none of dbt's properties.
            Criterion::Field(Field::Property(_) | Field::Prefix(..) | Field::File, _) => return Ok(Vec::new()),
            _ => self.scan(NAMES, ""),
        };
        self.sift(query, criterion, moment).await
    }

    async fn describe(&self, ids: &[AssetId], moment: &Moment) -> Result<Vec<Option<Asset>>, StoreError> {
        let seen = self.seen();
        Ok(ids.iter().map(|id| seen.get(id).map(|node| node.profile.asset(&moment.context))).collect())
    }

    /// A slip of the finger leaves one half of a name as it should be.
    async fn suggest(&self, name: &str, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        let leaf = model::split_name(name).1;
        let (start, end) = leaf.split_at(leaf.floor_char_boundary(leaf.len() / 2));
        let ((_, starting), (_, ending)) = tokio::try_join!(self.candidates(start), self.candidates(end))?;
        Memory::of_candidates([starting, ending].concat()).estate().suggest(name, moment).await
    }

    async fn search(&self, text: &str, limit: usize, moment: &Moment) -> Result<Matches, StoreError> {
        let (total, candidates) = self.candidates(text).await?;
        let unfetched = total - candidates.len();
        let matches = Memory::of_candidates(candidates).estate().search(text, limit, moment).await?;
        Ok(Matches { total: matches.total + unfetched, ..matches })
    }

    async fn overview(&self, moment: &Moment) -> Result<Overview, StoreError> {
        let neo4j = &self.mapped.neo4j;
        let has_statuses = moment.context.covers(&model::Context::default());
        let failing = self.mapped.words_for(|status| has_statuses && status == Status::Failing);
        let rows = neo4j.read(Query::new(self.cypher.overview()).param("statuses", failing)).await?;
        let mut overview = Memory::of_candidates(self.best(&rows)?).estate().overview(moment).await?;
        overview.failing.total = neo4j.single(&rows, "failing")?;
        Ok(Overview { assets: neo4j.single(&rows, "assets")?, edges: neo4j.single(&rows, "edges")?, ..overview })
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

    fn keeps_history(&self) -> bool {
        false
    }
}
