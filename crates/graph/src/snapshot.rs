//! One answer, kept, as a store: a frozen view or an exported file. Promise: the query that it answered gives the same
//! assets again, and one that goes past its edge says so.

use std::{
    borrow::Cow,
    sync::atomic::{AtomicBool, Ordering},
};

use model::{
    Answer, Asset, AssetId, Details, Direction, Gap, Matches, Moment, Node, Overview, Query, Selection, Sides, Stage,
    Time,
};

use crate::{
    Catalog, Criterion, Links, Question, Reach, ReadError, Reply, StoreError, Topology, ask,
    filter::hides_earlier_runs,
    memory::{Estate, Memory},
    read::note,
    walk::walk,
};

pub struct Snapshot {
    query: Query,
    answer: Answer,
    memory: Memory,
}

/// One question's reads.
struct Visit<'a> {
    snapshot: &'a Snapshot,
    estate: Estate<'a>,
    moment: &'a Moment,
    /// The question has the snapshot's own selection, which is taken as it stood: it may ask about more than is kept.
    has_own_selection: bool,
    has_met_the_edge: AtomicBool,
}

impl Snapshot {
    pub fn new(query: Query, answer: Answer) -> Self {
        Self { memory: Memory::of_answer(&answer), query, answer }
    }

    pub async fn ask(&self, question: &Question, asked: &Query) -> Result<Reply, ReadError> {
        let (own, is_graph) = (&self.query, matches!(question, Question::Graph));
        // One who may not see the focus must not learn its id from a refusal.
        let focus = self.answer.focus.as_ref().filter(|id| asked.moment.clearance.admits(id));
        let is_incident = matches!(own.selection, Selection::Incident(_));
        // Bridges are shorter than the ways that they stand for, so walking a filtered answer again would overshoot.
        let cannot_walk = self.answer.focus.is_none() || focus.is_some() && (self.answer.filtered > 0 || is_incident);
        let has_own_selection = is_graph && cannot_walk && asked.selection == own.selection;
        if matches!(question, Question::Diff(_) | Question::Moments) {
            return Err(ReadError::Frozen("moment"));
        }
        let mut query = self.within(asked)?;
        match (&mut query.selection, &own.selection, focus) {
            (selection, ..) if has_own_selection => *selection = Selection::Selector("*".to_owned()),
            (Selection::Focus { asset, .. }, Selection::Focus { asset: name, .. }, Some(id)) if asset == name => {
                *asset = id.to_string();
            }
            _ => {}
        }
        let (estate, has_met_the_edge) = (self.memory.estate(), AtomicBool::default());
        let visit = Visit { snapshot: self, estate, moment: &query.moment, has_own_selection, has_met_the_edge };
        let mut reply = ask(question, &query, &visit, &visit).await?;
        let edge = Gap::Capped { stage: Stage::Snapshot, limit: self.answer.assets.len() };
        match &mut reply {
            Reply::Answer(answer) => {
                self.restore(answer, has_own_selection, &query.moment);
                answer.focus = answer.focus.take().or(focus.filter(|_| has_own_selection).cloned());
                answer.cause = answer.cause.take().or(self
                    .answer
                    .cause
                    .clone()
                    .filter(|id| has_own_selection && answer.position(id.as_str()).is_some()));
                let asks_more =
                    (&asked.selection, &asked.expansions, asked.margin) != (&own.selection, &own.expansions, 0);
                answer.gaps.extend((asks_more && visit.has_met_the_edge.into_inner()).then_some(edge));
            }
            Reply::Diagnosis(diagnosis) => {
                self.restore(&mut diagnosis.answer, false, &query.moment);
                diagnosis.answer.gaps.extend((visit.has_met_the_edge.into_inner() && !is_incident).then_some(edge));
            }
            Reply::Details(details) => {
                let kept = self.kept(&details.asset.id);
                let has_more = kept.hidden != Some(Sides::default()) || self.answer.filtered > 0;
                details.restricted = Sides::from_fn(|side| details.restricted[side] + kept.restricted[side]);
                details.gaps.extend(has_more.then_some(edge));
            }
            _ => {}
        }
        Ok(reply)
    }

    /// A query without the moment and the filters that the kept answer already has.
    fn within(&self, asked: &Query) -> Result<Query, ReadError> {
        let own = &self.query;
        if (asked.moment.at, &asked.moment.context) != (own.moment.at, &own.moment.context) {
            return Err(ReadError::Frozen("moment"));
        }
        // What its filters hid is gone, so they hold whether asked for or not, and cannot be added to.
        let filters = match (&own.filters[..], &asked.filters[..]) {
            ([], filters) if !hides_earlier_runs(asked) => filters.to_vec(),
            (own, filters) if own == filters || filters.is_empty() => Vec::new(),
            _ => return Err(ReadError::Frozen("filters")),
        };
        let moment = Moment { clearance: asked.moment.clearance.clone(), ..Moment::default() };
        Ok(Query { filters, moment, ..asked.clone() })
    }

    fn kept(&self, id: &AssetId) -> &Node {
        &self.answer.assets[self.answer.position(id.as_str()).expect("the id came from this answer")]
    }

    /// Puts back what the kept answer knew of its own surroundings.
    fn restore(&self, answer: &mut Answer, has_own_selection: bool, moment: &Moment) {
        for node in &mut answer.assets {
            let kept = self.kept(&node.asset.id);
            node.hidden = node.hidden.zip(kept.hidden).map(|(own, kept)| Sides::from_fn(|side| own[side] + kept[side]));
            for side in Direction::BOTH {
                node.restricted[side] += kept.restricted[side];
                node.filtered[side] += kept.filtered[side];
            }
            node.possible = kept.possible && (has_own_selection || node.possible || answer.focus == self.answer.focus);
            node.hops = node.hops.and(if has_own_selection { kept.hops } else { node.hops });
        }
        for edge in answer.edges.iter_mut().filter(|edge| edge.through == 0) {
            let kept = self.answer.edges.binary_search_by(|it| (&it.from, &it.to).cmp(&(&edge.from, &edge.to)));
            edge.through = kept.map_or(0, |at| self.answer.edges[at].through);
        }
        for mut gap in self.answer.gaps.iter().cloned() {
            if let Gap::Pending { assets } | Gap::NoColumnLineage { assets } = &mut gap {
                assets.retain(|id| moment.clearance.admits(id));
            }
            note(&mut answer.gaps, gap);
        }
        (answer.filtered, answer.frozen_at) = (answer.filtered + self.answer.filtered, self.answer.frozen_at);
    }
}

impl Topology for Visit<'_> {
    async fn around(&self, reaches: &[Reach], at: Option<Time>) -> Result<Cow<'_, Links>, StoreError> {
        let (links, answer) = (self.estate.around(reaches, at).await?, &self.snapshot.answer);
        // A reach without a cap only counts neighbours.
        for reach in reaches.iter().filter(|reach| reach.hops > 0 && reach.cap < usize::MAX) {
            // Slots are positions in the answer.
            let goes_on = |slot: u32| answer.assets[slot as usize].hidden.is_some_and(|it| it[reach.direction] > 0);
            let reached = walk(&links, reach, self.moment).reached;
            let meets_the_edge = reached.into_iter().any(|(slot, hops)| hops < reach.hops && goes_on(slot));
            self.has_met_the_edge.fetch_or(meets_the_edge, Ordering::Relaxed);
        }
        Ok(links)
    }
}

impl Catalog for Visit<'_> {
    async fn find(&self, criterion: &Criterion, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        if self.has_own_selection && *criterion == Criterion::Everything {
            let selected = self.snapshot.answer.assets.iter().filter(|node| node.hops.is_some());
            return Ok(selected.map(|node| node.asset.id.clone()).filter(|id| moment.clearance.admits(id)).collect());
        }
        self.estate.find(criterion, moment).await
    }

    async fn describe(&self, ids: &[AssetId], moment: &Moment) -> Result<Vec<Option<Asset>>, StoreError> {
        self.estate.describe(ids, moment).await
    }

    async fn suggest(&self, name: &str, moment: &Moment) -> Result<Vec<AssetId>, StoreError> {
        self.estate.suggest(name, moment).await
    }

    async fn search(&self, text: &str, limit: usize, moment: &Moment) -> Result<Matches, StoreError> {
        self.estate.search(text, limit, moment).await
    }

    async fn overview(&self, moment: &Moment) -> Result<Overview, StoreError> {
        self.estate.overview(moment).await
    }

    async fn dossier(&self, id: &AssetId, listed: Sides<Vec<Asset>>, moment: &Moment) -> Result<Details, StoreError> {
        self.estate.dossier(id, listed, moment).await
    }

    fn gone_since(&self, _: &str, _: &Moment) -> Option<Time> {
        None
    }
}
