//! One asset in full: its neighbours from the Topology, and all else from the Catalog.

use std::{cmp::Reverse, collections::BTreeMap};

use model::{Asset, AssetId, Details, Direction, Gap, Kind, Lack, Moment, Sides};

use crate::{Catalog, Reach, ReadError, Topology, memory::first, resolve};

/// Neighbours listed on each side. The counts cover them all.
const LISTED: usize = 50;

pub async fn details(
    name: &str,
    moment: &Moment,
    topology: &impl Topology,
    catalog: &impl Catalog,
) -> Result<Details, ReadError> {
    let id = resolve(name, moment, catalog).await?;
    let (mut ids, gap) = neighbours(&id, moment, topology).await;
    let restricted = Sides::from_fn(|side| ids[side].extract_if(.., |id| !moment.clearance.admits(id)).count() as u32);
    let count = (restricted.upstream + restricted.downstream) as usize;
    let gaps = gap.into_iter().chain((count > 0).then_some(Gap::Restricted { count })).collect();
    let (mut counts, mut listed) = (Sides::<BTreeMap<Kind, u32>>::default(), Sides::<Vec<Asset>>::default());
    for side in Direction::BOTH {
        let described = catalog.describe(&ids[side], moment).await?.into_iter().zip(&ids[side]);
        let ranked = described.map(|(asset, id)| {
            let asset = asset.unwrap_or_else(|| Asset::unresolved(id.clone()));
            *counts[side].entry(asset.kind).or_default() += 1;
            ((Reverse(asset.status), id), asset)
        });
        listed[side] = first(ranked.collect(), LISTED).map(|(_, asset)| asset).collect();
    }
    Ok(Details { counts, restricted, gaps, ..catalog.dossier(&id, listed, moment).await? })
}

async fn neighbours(id: &AssetId, moment: &Moment, topology: &impl Topology) -> (Sides<Vec<AssetId>>, Option<Gap>) {
    let reaches =
        Direction::BOTH.map(|direction| Reach { seeds: vec![id.clone()], direction, hops: 1, cap: usize::MAX });
    let links = match topology.around(&reaches, moment.at).await {
        Ok(links) => links,
        Err(error) => return (Sides::default(), Some(error.into_gap(Lack::Lineage))),
    };
    let slot = links.slot(id.as_str()).expect("links hold every seed");
    let ids = Sides::from_fn(|side| links.neighbours(slot, side, moment.at).map(|it| links.id(it).clone()).collect());
    (ids, links.is_pending(slot).then(|| Gap::Pending { assets: vec![id.clone()] }))
}
