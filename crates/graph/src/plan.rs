//! The filter and seed steps: from a query to the walks that answer it.

use model::{AssetId, Direction, Gap, Query, Selection, Sides, Stage};

use crate::{
    Catalog, Criterion, Field, Reach, ReadError, Topology,
    causes::{self, Incident},
    filter::Filters,
    read::{note, note_cut, unknown},
    resolve, selector,
    walk::walk_all,
};

/// The walks that a query needs, gathered so that the Topology is asked once.
#[derive(Default)]
pub struct Plan {
    pub focus: Option<AssetId>,
    pub cause: Option<AssetId>,
    /// Two for each term, upstream and downstream; then one for each expansion.
    pub reaches: Vec<Reach>,
    /// The number of terms in each intersection.
    pub intersections: Vec<usize>,
    pub first_expansion: usize,
    pub gaps: Vec<Gap>,
}

/// The assets whose names or places a query spells out, in its focus, its selector or its filters.
pub async fn named_in(query: &Query, catalog: &impl Catalog) -> Result<Vec<AssetId>, ReadError> {
    let mut criteria = match &query.selection {
        Selection::Focus { asset, .. } | Selection::Incident(asset) => vec![Criterion::Name(asset.clone())],
        Selection::Selector(text) => selector::parse(text)?.into_iter().flatten().map(|term| term.criterion).collect(),
    };
    criteria.extend(Filters::new(query)?.criteria().cloned());
    let parents = criteria.iter().filter(|it| matches!(it, Criterion::Field(Field::Parent, _)));
    criteria.extend(parents.map(|parent| Criterion::Name(parent.literal().to_owned())).collect::<Vec<_>>());
    let is_attribute = |it: &Criterion| matches!(it, Criterion::Field(field, _) if field.is_attribute());
    let mut named = Vec::new();
    for name in criteria.iter().filter(|&it| *it != Criterion::Everything && !is_attribute(it)) {
        named.extend(catalog.find(name, &query.moment).await?);
    }
    Ok(named)
}

impl Plan {
    /// Just these assets.
    pub fn of(focus: AssetId, ids: Vec<AssetId>) -> Self {
        let mut plan = Self { focus: Some(focus), intersections: vec![1], first_expansion: 2, ..Self::default() };
        plan.add_term(ids, Sides::default(), 0);
        plan
    }

    pub async fn new(query: &Query, topology: &impl Topology, catalog: &impl Catalog) -> Result<Self, ReadError> {
        let (mut plan, moment, cap) = (Self::default(), &query.moment, query.caps.side);
        match &query.selection {
            Selection::Focus { asset, up, down } => {
                let focus = resolve(asset, moment, catalog).await?;
                plan.add_term(vec![focus.clone()], Sides { upstream: *up, downstream: *down }, cap);
                plan.intersections.push(1);
                plan.focus = Some(focus);
            }
            Selection::Incident(asset) => {
                let focus = resolve(asset, moment, catalog).await?;
                let Incident { likeliest, ids, gaps } = causes::incident(&focus, query, topology, catalog).await?;
                // The read counts what is restricted for itself.
                plan.gaps.extend(gaps.into_iter().filter(|gap| !matches!(gap, Gap::Restricted { .. })));
                plan.add_term(ids, Sides::default(), cap);
                plan.add_term(vec![focus.clone()], Sides { upstream: 0, downstream: u32::MAX }, cap);
                (plan.intersections, plan.focus, plan.cause) = (vec![1, 1], Some(focus), likeliest);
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
        // One more than the answer can hold, so that it is still seen to be cut.
        let is_alone = self.intersections.last() == Some(&1);
        if is_alone && (!walks || term.criterion == Criterion::Everything) && seeds.len() > caps.estate {
            seeds.select_nth_unstable(caps.estate);
            seeds.truncate(caps.estate + 1);
        }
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
            let (links, walks) = walk_all(topology, &descendants, moment).await?;
            note_cut(&mut self.gaps, &descendants[0], &walks[0]);
            seeds = walks[0].reached.keys().map(|&slot| links.id(slot).clone()).collect();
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
