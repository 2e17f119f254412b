//! Walks again without the edges that only a job's earlier runs showed.

use foldhash::{HashMap, HashSet};
use model::{AssetId, Direction, Moment, Sides};

use crate::{
    Catalog, Fetched, Links, Reach, StoreError,
    walk::{Walk, walk},
};

pub struct Narrowed {
    pub links: Links,
    pub walks: Vec<Walk>,
    /// The edges that each asset has lost.
    pub lost: HashMap<AssetId, Sides<u32>>,
    /// The assets that no walk reaches any more.
    pub dropped: usize,
}

pub async fn narrow(
    links: &Links,
    walks: &[Walk],
    reaches: &[Reach],
    moment: &Moment,
    catalog: &impl Catalog,
) -> Result<Narrowed, StoreError> {
    let members: Vec<_> =
        walks.iter().flat_map(|walk| walk.reached.keys().copied()).collect::<HashSet<_>>().into_iter().collect();
    let places: HashMap<_, u32> = members.iter().copied().zip(0..).collect();
    let into = |(&slot, to)| {
        links.edges_into(slot, None, |it| places.get(&it).copied()).map(move |(from, edge)| (from, to, edge))
    };
    let edges: Vec<(u32, u32, _)> = members.iter().zip(0..).flat_map(into).collect();
    let ends: Vec<_> = edges.iter().map(|(.., edge)| [edge.from.clone(), edge.to.clone()]).collect();
    let fetched =
        |&slot: &_| Fetched { id: links.id(slot).clone(), parents: Vec::new(), degree: links.degree(slot, None) };
    let (mut kept, mut lost) = (members.iter().map(fetched).collect::<Vec<_>>(), HashMap::<_, Sides<u32>>::default());
    for ((from, to, edge), witnesses) in edges.into_iter().zip(catalog.witnesses(&ends, moment).await?) {
        if witnesses.is_empty() || witnesses.iter().any(|witness| !witness.is_from_earlier_run) {
            kept[to as usize].parents.push((from, edge.kind, edge.via));
            continue;
        }
        for (end, side) in [(from, Direction::Downstream), (to, Direction::Upstream)] {
            kept[end as usize].degree[side] -= 1;
            lost.entry(kept[end as usize].id.clone()).or_default()[side] += 1;
        }
    }
    let mut narrowed = Links::from_fetched(kept);
    let stuck = walks.iter().flat_map(|walk| &walk.frontier).flat_map(|frontier| &frontier.1);
    members
        .iter()
        .filter(|&&slot| links.is_pending(slot))
        .chain(stuck)
        .for_each(|&slot| narrowed.mark_pending(links.id(slot)));
    let again =
        |(reach, first): (_, &Walk)| Walk { was_cut: first.was_cut, frontier: None, ..walk(&narrowed, reach, moment) };
    let walks: Vec<Walk> = reaches.iter().zip(walks).map(again).collect();
    let dropped = members.len() - walks.iter().flat_map(|walk| walk.reached.keys()).collect::<HashSet<_>>().len();
    Ok(Narrowed { links: narrowed, walks, lost, dropped })
}
