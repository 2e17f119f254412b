//! The one read: filter, seed, traverse, enrich. Promise: the answer says what it lacks.

use std::borrow::Borrow;

use foldhash::HashMap;
use model::{Answer, Asset, AssetId, Direction, Gap, Moment, Node, Query, Selection, Sides, Stage, Time};

use crate::{
    BadSelector, Catalog, Criterion, Links, Reach, StoreError, Topology,
    links::{Reached, Slot},
    selector,
};

/// How many candidates an ambiguous name lists.
const MAX_CANDIDATES: usize = 50;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Selector(#[from] BadSelector),
    #[error("no asset is named \"{name}\"{}", hint.iter().map(|hint| format!(", and {hint}")).collect::<String>())]
    Unknown { name: String, hint: Option<String>, near: Vec<Asset> },
    #[error("\"{name}\" names {count} assets")]
    Ambiguous { name: String, count: usize, candidates: Vec<Asset> },
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl ReadError {
    /// What the name might have meant.
    pub fn candidates(&self) -> &[Asset] {
        match self {
            Self::Unknown { near: candidates, .. } | Self::Ambiguous { candidates, .. } => candidates,
            _ => &[],
        }
    }
}

/// Costs O(answer × log answer), plus the filter, plus the neighbours of what is in the answer.
pub async fn read(query: &Query, topology: &impl Topology, catalog: &impl Catalog) -> Result<Answer, ReadError> {
    let mut plan = Plan::new(query, topology, catalog).await?;
    let mut answer = Answer { focus: plan.focus.take(), gaps: std::mem::take(&mut plan.gaps), ..Answer::default() };
    let standings = match topology.around(&plan.reaches, query.moment.at).await {
        Ok(links) => traverse(links.borrow(), &plan, query, &mut answer),
        Err(error) => {
            answer.gaps.push(error.into());
            let mut seeds: Vec<_> = plan.reaches[..plan.first_expansion].iter().flat_map(|it| &it.seeds).collect();
            seeds.sort_unstable();
            seeds.dedup();
            seeds.into_iter().map(|id| Standing { id: id.clone(), hops: Some(0), hidden: Sides::default() }).collect()
        }
    };
    enrich(catalog, standings, &query.moment, &mut answer).await;
    Ok(answer)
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

async fn unknown(name: &str, hint: Option<String>, moment: &Moment, catalog: &impl Catalog) -> ReadError {
    let hint = hint.or(moment.at.map(|at| format!("the question is about {at}")));
    let near = async { catalog.describe(&catalog.suggest(name, moment).await?, moment).await };
    match near.await {
        Ok(near) => ReadError::Unknown { name: name.to_owned(), hint, near: near.into_iter().flatten().collect() },
        Err(error) => error.into(),
    }
}

/// The walks that a query needs, gathered so that the Topology is asked once.
#[derive(Default)]
struct Plan {
    focus: Option<AssetId>,
    /// Two for each term, upstream and downstream; then one for each expansion.
    reaches: Vec<Reach>,
    /// The number of terms in each intersection.
    intersections: Vec<usize>,
    first_expansion: usize,
    gaps: Vec<Gap>,
}

impl Plan {
    async fn new(query: &Query, topology: &impl Topology, catalog: &impl Catalog) -> Result<Self, ReadError> {
        let (mut plan, moment, cap) = (Self::default(), &query.moment, query.caps.side);
        match &query.selection {
            Selection::Focus { asset, up, down } => {
                let focus = resolve(asset, moment, catalog).await?;
                plan.add_term(vec![focus.clone()], Sides { upstream: *up, downstream: *down }, cap);
                plan.intersections.push(1);
                plan.focus = Some(focus);
            }
            Selection::Selector(selector) => {
                for intersection in selector::parse(selector)? {
                    plan.intersections.push(intersection.len());
                    for term in intersection {
                        plan.seed(term, query, topology, catalog).await?;
                    }
                }
            }
        }
        plan.first_expansion = plan.reaches.len();
        // An expansion of an asset that has since gone is passed over, so that an old link still opens.
        for expansion in &query.expansions {
            let seeds = catalog.find(&Criterion::Name(expansion.id.clone()), moment).await?;
            if seeds.len() == 1 {
                plan.reaches.push(Reach { seeds, direction: expansion.direction, hops: 1, cap });
            }
        }
        Ok(plan)
    }

    async fn seed(
        &mut self,
        term: selector::Term,
        query: &Query,
        topology: &impl Topology,
        catalog: &impl Catalog,
    ) -> Result<(), ReadError> {
        let (moment, caps, mut hops) = (&query.moment, query.caps, term.hops);
        let mut seeds = catalog.find(&term.criterion, moment).await?;
        if let (Criterion::Name(name), true) = (&term.criterion, seeds.is_empty()) {
            seeds = catalog.find(&Criterion::as_location(name), moment).await?;
            if seeds.is_empty() {
                return Err(unknown(name, Criterion::unknown_method(name), moment, catalog).await);
            }
        }
        let walks = hops != Sides::default() || term.with_ancestors_of_descendants;
        if term.criterion == Criterion::Everything {
            self.add_term(seeds, Sides::default(), caps.side);
            return Ok(());
        }
        if walks && seeds.len() > caps.seeds {
            seeds.sort_unstable();
            seeds.truncate(caps.seeds);
            note(&mut self.gaps, Gap::Capped { stage: Stage::Seeds, limit: caps.seeds });
        }
        if term.with_ancestors_of_descendants {
            let descendants = [Reach { seeds, direction: Direction::Downstream, hops: u32::MAX, cap: caps.side }];
            let links = topology.around(&descendants, moment.at).await?;
            let reached = walk(links.borrow(), &descendants[0], moment.at, &mut self.gaps);
            seeds = reached.keys().map(|&slot| links.borrow().id(slot).clone()).collect();
            hops.upstream = u32::MAX;
        }
        self.add_term(seeds, hops, caps.side);
        Ok(())
    }

    fn add_term(&mut self, seeds: Vec<AssetId>, hops: Sides<u32>, cap: usize) {
        let down_seeds = if hops.downstream > 0 { seeds.clone() } else { Vec::new() };
        self.reaches.push(Reach { seeds, direction: Direction::Upstream, hops: hops.upstream, cap });
        self.reaches.push(Reach { seeds: down_seeds, direction: Direction::Downstream, hops: hops.downstream, cap });
    }
}

/// A [`Node`] before enrichment.
struct Standing {
    id: AssetId,
    hops: Option<u32>,
    hidden: Sides<u32>,
}

fn traverse(links: &Links, plan: &Plan, query: &Query, answer: &mut Answer) -> Vec<Standing> {
    let at = query.moment.at;
    let (term_reaches, expansions) = plan.reaches.split_at(plan.first_expansion);
    let mut terms = term_reaches.chunks(2).map(|sides| {
        let upstream = walk(links, &sides[0], at, &mut answer.gaps);
        union(upstream, walk(links, &sides[1], at, &mut answer.gaps))
    });
    let intersections = plan.intersections.iter().filter_map(|&count| terms.by_ref().take(count).reduce(intersection));
    let mut reached = intersections.reduce(union).unwrap_or_default();

    const ONLY_EXPANDED: u32 = u32::MAX;
    for expansion in expansions {
        // Each may start from what an earlier one brought in, but never from outside the answer.
        if links.slot(expansion.seeds[0].as_str()).is_some_and(|seed| reached.contains_key(&seed)) {
            for (slot, _) in walk(links, expansion, at, &mut answer.gaps) {
                reached.entry(slot).or_insert(ONLY_EXPANDED);
            }
        }
    }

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
        hidden: Sides::from_fn(|direction| links.neighbours(slot, direction, at).count() as u32),
    };
    let mut standings: Vec<Standing> = members.iter().map(standing).collect();
    let mut edges = Vec::new();
    for (to, member) in members.iter().enumerate() {
        for (from, edge) in links.edges_into(member.2, at, |parent| places.get(&parent).copied()) {
            standings[from].hidden.downstream -= 1;
            standings[to].hidden.upstream -= 1;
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
            let pending: Vec<_> = unknown.map(|(id, _)| id).collect();
            answer.gaps.extend((!pending.is_empty()).then_some(Gap::Pending { assets: pending }));
            assets
        }
        Err(error) => {
            answer.gaps.push(error.into());
            vec![None; ids.len()]
        }
    };
    let node = |(Standing { id, hops, hidden }, asset): (_, Option<Asset>)| Node {
        asset: asset.unwrap_or_else(|| Asset::unresolved(id)),
        hops,
        hidden,
    };
    answer.assets = standings.into_iter().zip(assets).map(node).collect();
}

fn walk(links: &Links, reach: &Reach, at: Option<Time>, gaps: &mut Vec<Gap>) -> Reached {
    let (reached, was_cut) = links.walk(reach, at);
    if was_cut {
        let stage = if reach.direction == Direction::Upstream { Stage::Upstream } else { Stage::Downstream };
        note(gaps, Gap::Capped { stage, limit: reach.cap });
    }
    reached
}

fn note(gaps: &mut Vec<Gap>, gap: Gap) {
    if !gaps.contains(&gap) {
        gaps.push(gap);
    }
}

fn union(mut all: Reached, more: Reached) -> Reached {
    for (slot, hops) in more {
        all.entry(slot).and_modify(|known| *known = hops.min(*known)).or_insert(hops);
    }
    all
}

fn intersection(mut common: Reached, other: Reached) -> Reached {
    common.retain(|slot, hops| other.get(slot).inspect(|&&theirs| *hops = theirs.max(*hops)).is_some());
    common
}
