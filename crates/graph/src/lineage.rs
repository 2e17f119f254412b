//! All that lies on one side of an asset, with the paths back to it.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use model::{Asset, AssetId, Direction, Gap, Moment, Query, Status};

use crate::{
    Catalog, Reach, ReadError, Topology,
    read::{note_cut, note_pending},
    walk::walk_all,
};

/// The asset itself comes first, and then the nearest.
pub struct Lineage {
    pub assets: Vec<Asset>,
    /// By position: the neighbours toward the first, and the one that a shortest path takes.
    pub back: Vec<Vec<usize>>,
    next: Vec<Option<usize>>,
}

impl Lineage {
    /// A job that says which input feeds which output has no edges from its inputs. Upstream, it counts as having them.
    pub async fn new(
        start: &AssetId,
        direction: Direction,
        query: &Query,
        topology: &impl Topology,
        catalog: &impl Catalog,
        gaps: &mut Vec<Gap>,
    ) -> Result<Self, ReadError> {
        let (moment, is_upstream) = (&query.moment, direction == Direction::Upstream);
        let inputs =
            if is_upstream && start.is_job() { carried_inputs(start, query, topology).await? } else { Vec::new() };
        let reach = [Reach {
            seeds: [&[start.clone()][..], &inputs].concat(),
            direction,
            hops: u32::MAX,
            cap: query.caps.side,
        }];
        let (links, walks) = walk_all(topology, &reach, moment).await?;
        note_cut(gaps, &reach[0], &walks[0]);
        let member = |(&slot, &hops): (&_, &u32)| (hops + u32::from(links.id(slot) != start), links.id(slot), slot);
        let mut members: Vec<_> = walks[0].reached.iter().map(member).collect();
        members.sort_unstable();
        let ids: Vec<AssetId> = members.iter().map(|member| member.1.clone()).collect();
        let pending: Vec<_> = members.iter().filter(|it| links.is_pending(it.2)).map(|it| it.1.clone()).collect();
        note_pending(gaps, pending.into_iter());
        let is_barred = |slot| !moment.clearance.admits(links.id(slot));
        let barred: HashSet<_> = members
            .iter()
            .flat_map(|it| links.neighbours(it.2, direction, moment.at))
            .filter(|&it| is_barred(it))
            .collect();
        gaps.extend((!barred.is_empty() && is_upstream).then_some(Gap::Restricted { count: barred.len() }));

        let described = catalog.describe(&ids, moment).await?.into_iter().zip(ids);
        let assets: Vec<Asset> = described.map(|(asset, id)| asset.unwrap_or_else(|| Asset::unresolved(id))).collect();
        let places: HashMap<_, usize> = members.iter().map(|member| member.2).zip(0..).collect();
        let (place, place_of_id) =
            (|slot| places.get(&slot).copied(), |id: &AssetId| places.get(&links.slot(id.as_str())?).copied());
        let within = |slot| links.neighbours(slot, direction.opposite(), moment.at).filter_map(place);
        let mut back: Vec<Vec<usize>> = members.iter().map(|member| within(member.2).collect()).collect();
        inputs.iter().filter_map(place_of_id).for_each(|input| back[input].push(0));
        for (from, edge) in
            members.iter().filter(|_| is_upstream).flat_map(|it| links.edges_into(it.2, moment.at, place))
        {
            back[from].extend(edge.via.as_ref().and_then(place_of_id));
        }
        let next = members.iter().zip(&back).map(|(member, back)| {
            let nearer = back.iter().copied().filter(|&other| members[other].0 < member.0);
            nearer.max_by_key(|&other| (assets[other].status.max(Status::Running), Reverse(other)))
        });
        Ok(Self { next: next.collect(), assets, back })
    }

    /// Of the shortest, the one through the most trouble.
    pub fn path(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), |&at| self.next[at])
    }
}

/// The sources of the edges that run via a job.
async fn carried_inputs(
    job: &AssetId,
    Query { moment, caps, .. }: &Query,
    topology: &impl Topology,
) -> Result<Vec<AssetId>, ReadError> {
    let step = |seeds, direction| [Reach { seeds, direction, hops: 1, cap: caps.side }];
    let (links, walks) = walk_all(topology, &step(vec![job.clone()], Direction::Downstream), moment).await?;
    let outputs = walks[0].reached.keys().map(|&slot| links.id(slot).clone()).collect();
    let (links, walks) = walk_all(topology, &step(outputs, Direction::Upstream), moment).await?;
    let (reached, Moment { at, .. }) = (&walks[0].reached, moment);
    let edges = reached.keys().flat_map(|&slot| links.edges_into(slot, *at, |parent| reached.get(&parent)));
    Ok(edges.filter(|it| it.1.via.as_ref() == Some(job)).map(|it| it.1.from).collect())
}
