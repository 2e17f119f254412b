//! The one read: filter, seed, traverse, enrich. Promise: the answer says what it lacks.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use model::{Answer, Asset, AssetId, Direction, Gap, Lack, Moment, Node, Problem, Query, Selection, Sides, Stage};

use crate::{
    BadSelector, Catalog, Criterion, Links, Reach, StoreError, Topology, bridges,
    filter::{Filters, hides_earlier_runs},
    latest,
    links::Slot,
    plan::Plan,
    possible, restriction,
    walk::{Reached, Walk, walk, walk_all},
};

/// How many candidates an ambiguous name lists.
const MAX_CANDIDATES: usize = 50;
/// How many hidden assets in a row an expansion goes through. Past that, its handle still counts what is left.
const MAX_HIDDEN_HOPS: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Selector(#[from] BadSelector),
    #[error("no asset is named \"{name}\"{}", hint.iter().map(|hint| format!(", and {hint}")).collect::<String>())]
    Unknown { name: String, hint: Option<String>, near: Vec<Asset> },
    #[error("\"{name}\" names {count} assets")]
    Ambiguous { name: String, count: usize, candidates: Vec<Asset> },
    #[error("this graph keeps no history, so it cannot be asked about a past moment")]
    NoHistory,
    #[error("`since` is later than the moment that it is compared with")]
    Backwards,
    #[error("filter \"{term}\": {cause}")]
    Filter { term: String, cause: String },
    #[error("this is a snapshot, so its {0} cannot be changed")]
    Frozen(&'static str),
    #[error("lineage is unavailable. {0}")]
    Store(StoreError),
}

impl From<StoreError> for ReadError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl ReadError {
    /// What the name might have meant.
    pub fn candidates(&self) -> &[Asset] {
        match self {
            Self::Unknown { near: candidates, .. } | Self::Ambiguous { candidates, .. } => candidates,
            _ => &[],
        }
    }

    /// With its HTTP status, which a page without a companion gets too.
    pub fn problem(&self) -> (u16, Problem) {
        let status = match self {
            Self::Selector(_) | Self::NoHistory | Self::Backwards | Self::Filter { .. } | Self::Frozen(_) => 400,
            Self::Unknown { .. } => 404,
            Self::Ambiguous { .. } => 409,
            Self::Store(_) => 503,
        };
        let character = if let Self::Selector(bad) = self { Some(bad.character) } else { None };
        (status, Problem { candidates: self.candidates().to_vec(), character, ..Problem::new(self) })
    }
}

/// Costs O(answer × log answer), plus the filter, plus the neighbours of what is in the answer.
pub async fn read(query: &Query, topology: &impl Topology, catalog: &impl Catalog) -> Result<Answer, ReadError> {
    let (catalog, filters) = (as_of(&query.moment, catalog)?, Filters::new(query)?);
    let mut plan = Plan::new(query, topology, catalog).await?;
    let mut answer = gather(&plan, query, topology, catalog).await;
    let sieve = filters.prepare(&query.moment, catalog).await?;
    if let Some(sieve) = &sieve {
        // An expansion of a hidden asset has no card to hang on.
        let mut expansions = plan.reaches.split_off(plan.first_expansion);
        let seeds: Vec<AssetId> = expansions.iter().map(|it| it.seeds[0].clone()).collect();
        let assets =
            catalog.describe(&seeds, &query.moment).await?.into_iter().flatten().map(|it| Node::new(it, None, None));
        let starts = Answer { focus: plan.focus.clone(), assets: assets.collect(), ..Answer::default() };
        for (node, _) in starts.assets.iter().zip(sieve.hidden(&starts)).filter(|it| it.1) {
            expansions.retain(|it| it.seeds[0] != node.asset.id);
        }
        plan.reaches.extend_from_slice(&expansions);
        if expansions.len() < seeds.len() {
            answer = gather(&plan, query, topology, catalog).await;
        }
        for _ in 0..MAX_HIDDEN_HOPS {
            let onward = bridges::onward(&answer, &sieve.hidden(&answer), &expansions);
            if onward.is_empty() || answer.check_exportable().is_err() {
                break;
            }
            plan.reaches.extend(onward);
            answer = gather(&plan, query, topology, catalog).await;
        }
    }
    if query.margin > 0 && !answer.assets.is_empty() {
        let seeds: Vec<AssetId> = answer.assets.iter().map(|node| node.asset.id.clone()).collect();
        let around = |direction| Reach { seeds: seeds.clone(), direction, hops: query.margin, cap: query.caps.side };
        plan.reaches.extend(Direction::BOTH.map(around));
        answer = gather(&plan, query, topology, catalog).await;
    }
    if matches!(query.selection, Selection::Incident(_)) {
        measure_from_focus(&mut answer);
    }
    possible::mark(&mut answer, &query.moment, topology).await;
    restriction::count(&mut answer, &query.moment, topology).await;
    answer.gaps.extend(expiry(&query.moment, catalog)?);
    if let Some(sieve) = sieve {
        let is_hidden = sieve.hidden(&answer);
        bridges::hide(&mut answer, &is_hidden);
    }
    Ok(answer)
}

/// An incident's paths are all seeds. What is neither upstream nor downstream counts its hops along edges either way.
fn measure_from_focus(answer: &mut Answer) {
    let Some(focus) = answer.focus.as_ref().and_then(|id| answer.position(id.as_str())) else { return };
    let (ends, count) = (answer.ends(), answer.assets.len());
    for sides in [&Direction::BOTH[..], &[Direction::Upstream], &[Direction::Downstream]] {
        let (mut onward, mut seen) = (vec![Vec::new(); count], vec![false; count]);
        sides.iter().for_each(|&side| ends.iter().for_each(|edge| onward[edge[side.opposite()]].push(edge[side])));
        let mut pending = VecDeque::from([(focus, 0)]);
        while let Some((asset, hops)) = pending.pop_front() {
            if !std::mem::replace(&mut seen[asset], true) {
                answer.assets[asset].hops.iter_mut().for_each(|own| *own = hops);
                pending.extend(onward[asset].iter().map(|&next| (next, hops + 1)));
            }
        }
    }
}

pub(crate) fn expiry(moment: &Moment, catalog: &impl Catalog) -> Result<Option<Gap>, StoreError> {
    let Some(at) = moment.at else { return Ok(None) };
    Ok(catalog.horizon()?.filter(|&before| at < before).map(|before| Gap::Expired { before }))
}

/// The traverse and enrich steps.
pub(crate) async fn gather(plan: &Plan, query: &Query, topology: &impl Topology, catalog: &impl Catalog) -> Answer {
    let mut answer =
        Answer { focus: plan.focus.clone(), cause: plan.cause.clone(), gaps: plan.gaps.clone(), ..Answer::default() };
    let mut lost = HashMap::default();
    let standings = match walk_all(topology, &plan.reaches, &query.moment).await {
        Ok((links, walks)) if hides_earlier_runs(query) => {
            match latest::narrow(&links, &walks, &plan.reaches, &query.moment, catalog).await {
                Ok(narrowed) => {
                    (lost, answer.filtered) = (narrowed.lost, narrowed.dropped as u32);
                    traverse(&narrowed.links, narrowed.walks, plan, query, &mut answer)
                }
                Err(error) => {
                    answer.gaps.push(error.into_gap(Lack::Attributes));
                    traverse(&links, walks, plan, query, &mut answer)
                }
            }
        }
        Ok((links, walks)) => traverse(&links, walks, plan, query, &mut answer),
        Err(error) => {
            let mut seeds = Links::default();
            plan.reaches.iter().flat_map(|reach| &reach.seeds).for_each(|seed| seeds.mark_pending(seed));
            let walks = plan.reaches.iter().map(|reach| walk(&seeds, reach, &Moment::default())).collect();
            let standings = traverse(&seeds, walks, plan, query, &mut answer);
            answer.gaps.retain(|gap| !gap.is_passing());
            answer.gaps.push(error.into_gap(Lack::Lineage));
            standings
        }
    };
    enrich(catalog, standings, &query.moment, &mut answer).await;
    for (id, edges) in lost {
        answer.position(id.as_str()).into_iter().for_each(|at| answer.assets[at].filtered = edges);
    }
    answer
}

/// The catalog, if it can speak of that moment. Its present must not pass for the past.
pub(crate) fn as_of<'c, C: Catalog>(moment: &Moment, catalog: &'c C) -> Result<&'c C, ReadError> {
    if moment.at.is_some() && !catalog.keeps_history() { Err(ReadError::NoHistory) } else { Ok(catalog) }
}

/// The one asset that an id or a name means.
pub async fn resolve(name: &str, moment: &Moment, catalog: &impl Catalog) -> Result<AssetId, ReadError> {
    let mut ids = catalog.find(&Criterion::Name(name.to_owned()), moment).await?;
    match ids.len() {
        0 => Err(unknown(name, None, moment, catalog).await),
        1 => Ok(ids.remove(0)),
        count => {
            ids.sort_unstable();
            ids.truncate(MAX_CANDIDATES);
            let candidates = catalog.describe(&ids, moment).await?.into_iter().flatten().collect();
            Err(ReadError::Ambiguous { name: name.to_owned(), count, candidates })
        }
    }
}

pub(crate) async fn unknown(name: &str, hint: Option<String>, moment: &Moment, catalog: &impl Catalog) -> ReadError {
    let gone = catalog.gone_since(name, moment).map(|since| format!("the one that was has been gone since {since}"));
    let hint = gone.or(hint).or(moment.at.map(|at| format!("the question is about {at}")));
    let hint = hint.or((!moment.clearance.is_full()).then(|| "some namespaces are restricted for you".to_owned()));
    let near = async { catalog.describe(&catalog.suggest(name, moment).await?, moment).await };
    match near.await {
        Ok(near) => ReadError::Unknown { name: name.to_owned(), hint, near: near.into_iter().flatten().collect() },
        Err(error) => error.into(),
    }
}

/// A [`Node`] before enrichment.
struct Standing {
    id: AssetId,
    hops: Option<u32>,
    hidden: Option<Sides<u32>>,
}

/// The hops of an asset that only an expansion brought in.
const ONLY_EXPANDED: u32 = u32::MAX;

/// Joins the walks as the plan says.
fn combine(links: &Links, walks: Vec<Walk>, plan: &Plan, gaps: &mut Vec<Gap>) -> Reached {
    let mut walks = plan.reaches.iter().zip(walks);
    let mut take = |(reach, walk): (&Reach, Walk)| {
        note_cut(gaps, reach, &walk);
        walk.reached
    };
    let mut terms = std::iter::from_fn(|| Some(union(take(walks.next()?), take(walks.next()?))));
    let intersections = plan.intersections.iter().filter_map(|&count| terms.by_ref().take(count).reduce(intersection));
    let mut reached = intersections.reduce(union).unwrap_or_default();
    // Each may start from what any other brings in, but never from outside the answer.
    let mut waiting: Vec<_> = walks.map(|it| (links.slot(it.0.seeds[0].as_str()), it)).collect();
    while let Some(at) = waiting.iter().position(|(seed, _)| seed.is_some_and(|seed| reached.contains_key(&seed))) {
        for (slot, _) in take(waiting.remove(at).1) {
            reached.entry(slot).or_insert(ONLY_EXPANDED);
        }
    }
    reached
}

fn traverse(links: &Links, walks: Vec<Walk>, plan: &Plan, query: &Query, answer: &mut Answer) -> Vec<Standing> {
    let at = query.moment.at;
    // An intersection can drop a pending asset, and still be the smaller for what that asset lacks.
    let walked = walks.iter().flat_map(|walk| walk.reached.keys().filter(|&&slot| links.is_pending(slot)));
    let stuck = walks.iter().flat_map(|walk| &walk.frontier).flat_map(|frontier| &frontier.1);
    let pending: HashSet<Slot> = walked.chain(stuck).copied().collect();
    note_pending(&mut answer.gaps, pending.iter().map(|&slot| links.id(slot).clone()));

    let reached = combine(links, walks, plan, &mut answer.gaps);
    let mut members: Vec<_> = reached.into_iter().map(|(slot, hops)| (hops, links.id(slot).as_str(), slot)).collect();
    if members.len() > query.caps.estate {
        members.select_nth_unstable(query.caps.estate);
        members.truncate(query.caps.estate);
        answer.gaps.push(Gap::Capped { stage: Stage::Estate, limit: query.caps.estate });
    }
    members.sort_unstable_by_key(|member| member.1);
    let places: HashMap<Slot, usize> = members.iter().enumerate().map(|(place, member)| (member.2, place)).collect();

    let standing = |&(hops, _, slot): &(u32, &str, Slot)| Standing {
        id: links.id(slot).clone(),
        hops: (hops != ONLY_EXPANDED).then_some(hops),
        hidden: (!pending.contains(&slot)).then(|| links.degree(slot, at)),
    };
    let mut standings: Vec<Standing> = members.iter().map(standing).collect();
    let mut edges = Vec::with_capacity(2 * members.len());
    for (to, member) in members.iter().enumerate() {
        for (from, edge) in links.edges_into(member.2, at, |parent| places.get(&parent).copied()) {
            standings[from].hidden.iter_mut().for_each(|hidden| hidden.downstream -= 1);
            standings[to].hidden.iter_mut().for_each(|hidden| hidden.upstream -= 1);
            edges.push(((from, to), edge));
        }
    }
    edges.sort_unstable_by_key(|edge| edge.0);
    answer.edges = edges.into_iter().map(|(_, edge)| edge).collect();
    standings
}

async fn enrich(catalog: &impl Catalog, standings: Vec<Standing>, moment: &Moment, answer: &mut Answer) {
    let ids: Vec<AssetId> = standings.iter().map(|standing| standing.id.clone()).collect();
    let assets = match catalog.describe(&ids, moment).await {
        Ok(assets) => {
            let unknown = ids.into_iter().zip(&assets).filter(|(_, asset)| asset.is_none());
            note_pending(&mut answer.gaps, unknown.map(|(id, _)| id));
            assets
        }
        Err(error) => {
            answer.gaps.push(error.into_gap(Lack::Attributes));
            vec![None; ids.len()]
        }
    };
    let node = |(Standing { id, hops, hidden }, asset): (_, Option<Asset>)| {
        Node::new(asset.unwrap_or_else(|| Asset::unresolved(id)), hops, hidden)
    };
    answer.assets = standings.into_iter().zip(assets).map(node).collect();
}

pub(crate) fn note_cut(gaps: &mut Vec<Gap>, reach: &Reach, walk: &Walk) {
    if walk.was_cut {
        let stage = if reach.direction == Direction::Upstream { Stage::Upstream } else { Stage::Downstream };
        note(gaps, Gap::Capped { stage, limit: reach.cap });
    }
}

/// Keeps them in one gap.
pub(crate) fn note_pending(gaps: &mut Vec<Gap>, more: impl Iterator<Item = AssetId>) {
    let mut all: Vec<AssetId> = more.collect();
    gaps.retain_mut(|gap| {
        let Gap::Pending { assets } = gap else { return true };
        all.append(assets);
        false
    });
    all.sort_unstable();
    all.dedup();
    gaps.extend((!all.is_empty()).then_some(Gap::Pending { assets: all }));
}

pub(crate) fn note(gaps: &mut Vec<Gap>, gap: Gap) {
    if !gaps.contains(&gap) {
        gaps.push(gap);
    }
}

fn union(one: Reached, other: Reached) -> Reached {
    let (mut all, more) = if one.len() < other.len() { (other, one) } else { (one, other) };
    for (slot, hops) in more {
        all.entry(slot).and_modify(|known| *known = hops.min(*known)).or_insert(hops);
    }
    all
}

fn intersection(mut common: Reached, other: Reached) -> Reached {
    common.retain(|slot, hops| other.get(slot).inspect(|&&theirs| *hops = theirs.max(*hops)).is_some());
    common
}
