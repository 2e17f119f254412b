//! Why an asset is unhealthy: its ancestors that are failing, late or newly changed, the likeliest first.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use model::{Asset, AssetId, Cause, Diagnosis, Direction, EvidenceKind, Gap, Moment, Query, Status, Time};

use crate::{
    Catalog, Lookback, Reach, ReadError, Topology,
    plan::Plan,
    read::{expiry, gather, note_cut, note_pending},
    resolve, restriction,
    signs::{self, Sign},
    walk::walk_all,
};

const LISTED: usize = 20;
/// How long before an asset's last good result its cause may lie. Trouble upstream takes a cycle of runs to arrive.
const LEAD_SECONDS: i64 = 24 * 3_600;
/// Enough to find where a streak of failures began.
const DEEP: Lookback = Lookback { since: Time::MIN, results: 500, descriptions: 0 };
const SHALLOW: Lookback = Lookback { since: Time::MIN, results: 24, descriptions: 20 };

struct Findings {
    causes: Vec<Cause>,
    total: usize,
    gaps: Vec<Gap>,
}

/// The assets on one side of some seeds, the nearest first.
struct Lineage {
    assets: Vec<Asset>,
    /// By position: the neighbours toward the seeds, and the one that a shortest path takes.
    back: Vec<Vec<usize>>,
    next: Vec<Option<usize>>,
}

/// The order of the list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    /// Strong, and with nothing as strong before it.
    Root,
    Consequence,
    Weak,
    /// The asset's own trouble.
    Symptom,
    /// It began long before the trouble did, or is a run that failed only afterwards.
    Untimely,
}

pub async fn diagnose(
    name: &str,
    query: &Query,
    topology: &impl Topology,
    catalog: &impl Catalog,
) -> Result<Diagnosis, ReadError> {
    let (moment, focus) = (&query.moment, resolve(name, &query.moment, catalog).await?);
    let Findings { causes, total, gaps } = find(&focus, query, topology, catalog).await?;
    let ids = causes.iter().flat_map(|cause| &cause.path).chain([&focus]).cloned().collect();
    let mut answer = gather(&Plan::of(focus, ids), query, topology, catalog).await;
    restriction::count(&mut answer, moment, topology).await;
    // What the search for causes lacked takes in what their paths do.
    answer.gaps.retain(|gap| matches!(gap, Gap::Unavailable { .. }));
    answer.gaps.extend(gaps.into_iter().chain(expiry(moment, catalog)?));
    Ok(Diagnosis { answer, causes, total })
}

/// Reads the recent history of each ancestor.
async fn find(
    focus: &AssetId,
    query: &Query,
    topology: &impl Topology,
    catalog: &impl Catalog,
) -> Result<Findings, ReadError> {
    let mut gaps = Vec::new();
    let lineage = Lineage::new(vec![focus.clone()], Direction::Upstream, query, topology, catalog, &mut gaps).await?;
    let mut ranked = suspects(&lineage, &query.moment, catalog).await?;
    let origins = lineage.origins(&ranked);
    for (tier, at, _) in &mut ranked {
        *tier = if *tier == Tier::Root && origins[*at].is_some() { Tier::Consequence } else { *tier };
    }
    ranked.retain(|&(tier, at, _)| tier != Tier::Symptom || origins[at].is_none());
    ranked.sort_by_key(|(tier, at, sign)| (*tier, sign.since, Reverse(*at)));
    let id = |at: usize| lineage.assets[at].id.clone();
    let cause = |(_, at, sign): &(Tier, usize, Sign)| {
        let (Sign { reason, since, detail, link, .. }, name) = (sign.clone(), lineage.assets[*at].name.to_string());
        Cause {
            id: id(*at),
            name,
            reason,
            since,
            detail,
            link,
            follows: origins[*at].map(id),
            path: lineage.path(*at).map(id).collect(),
        }
    };
    Ok(Findings { causes: ranked.iter().take(LISTED).map(cause).collect(), total: ranked.len(), gaps })
}

/// The assets that an incident view opens on, besides what lies downstream of its focus: the paths from the causes, and
/// those from the likeliest to whatever else is in trouble.
pub async fn incident(
    focus: &AssetId,
    query: &Query,
    topology: &impl Topology,
    catalog: &impl Catalog,
) -> Result<(Vec<AssetId>, Vec<Gap>), ReadError> {
    let Findings { causes, mut gaps, .. } = find(focus, query, topology, catalog).await?;
    let likeliest = Vec::from_iter(causes.first().map(|cause| cause.id.clone()));
    let mut ids: Vec<AssetId> = causes.into_iter().flat_map(|cause| cause.path).collect();
    let harmed = Lineage::new(likeliest, Direction::Downstream, query, topology, catalog, &mut gaps).await?;
    let mut is_taken = vec![false; harmed.assets.len()];
    for troubled in (0..is_taken.len()).filter(|&at| harmed.assets[at].status.is_trouble()) {
        let new = harmed.path(troubled).take_while(|&at| !std::mem::replace(&mut is_taken[at], true));
        ids.extend(new.map(|at| harmed.assets[at].id.clone()));
    }
    ids.sort_unstable();
    ids.dedup();
    Ok((ids, gaps))
}

/// At most one sign for each asset.
async fn suspects(
    lineage: &Lineage,
    moment: &Moment,
    catalog: &impl Catalog,
) -> Result<Vec<(Tier, usize, Sign)>, ReadError> {
    let ids: Vec<AssetId> = lineage.assets.iter().map(|asset| asset.id.clone()).collect();
    // A job that is running again may have failed the last time.
    let unwell: Vec<usize> = (0..ids.len()).filter(|&at| lineage.assets[at].status >= Status::Running).collect();
    let recent = catalog.history(&unwell.iter().map(|&at| ids[at].clone()).collect::<Vec<_>>(), DEEP, moment).await?;
    let troubles: HashMap<_, _> =
        unwell.iter().zip(&recent).filter_map(|(&at, it)| Some((at, signs::trouble(it)?))).collect();
    let nearest_gravest = || troubles.iter().max_by_key(|(at, it)| (it.latest.status(), Reverse(**at))).map(|it| it.1);
    let Some(symptom) = troubles.get(&0).or_else(nearest_gravest) else {
        let signs =
            lineage.assets.iter().enumerate().filter_map(|(at, asset)| Some((at, signs::of_status(asset.status)?)));
        let tier = |at, sign: &Sign| {
            if at == 0 {
                Tier::Symptom
            } else if sign.is_strong {
                Tier::Root
            } else {
                Tier::Weak
            }
        };
        return Ok(signs.map(|(at, sign)| (tier(at, &sign), at, sign)).collect());
    };
    let (onset, from) = (symptom.first.at, symptom.last_good.unwrap_or(symptom.first.at).plus_seconds(-LEAD_SECONDS));
    let then = catalog.history(&ids, SHALLOW, &Moment { at: Some(onset), ..moment.clone() }).await?;

    let suspect = |(at, history): (usize, &Vec<_>)| {
        let recovered = || {
            signs::trouble(history)
                .map(|it| Sign { detail: format!("{}, and has passed since", it.latest), ..it.sign() })
        };
        let own = troubles.get(&at).map(|it| it.sign()).or_else(recovered).or_else(|| signs::overdue(history, onset));
        // A check that finds trouble later may only have looked later.
        let is_too_late = troubles.contains_key(&0)
            && troubles.get(&at).is_some_and(|it| it.first.at > onset && it.first.kind == EvidenceKind::Run);
        let by_strength = |sign: &Sign| if sign.is_strong { Tier::Root } else { Tier::Weak };
        let own = own.map(|sign| match at {
            0 => (Tier::Symptom, sign),
            _ if is_too_late || sign.since < Some(from) => (Tier::Untimely, sign),
            _ => (by_strength(&sign), sign),
        });
        let (tier, sign) = match (own, signs::change(history, from)) {
            (Some((tier, own)), Some(change)) if tier <= by_strength(&change) && change.since <= own.since => {
                (tier, Sign { detail: format!("{}, after a change: {}", own.detail, change.detail), ..own })
            }
            (Some(own), Some(change)) if own.0 <= by_strength(&change) => own,
            (own, change) => change.map(|change| (by_strength(&change), change)).or(own)?,
        };
        Some((tier, at, sign))
    };
    Ok(then.iter().enumerate().filter_map(suspect).collect())
}

impl Lineage {
    async fn new(
        seeds: Vec<AssetId>,
        direction: Direction,
        query: &Query,
        topology: &impl Topology,
        catalog: &impl Catalog,
        gaps: &mut Vec<Gap>,
    ) -> Result<Self, ReadError> {
        let (reach, moment) = ([Reach { seeds, direction, hops: u32::MAX, cap: query.caps.side }], &query.moment);
        let (links, walks) = walk_all(topology, &reach, moment).await?;
        note_cut(gaps, &reach[0], &walks[0]);
        let mut members: Vec<_> = walks[0].reached.iter().map(|(&slot, &hops)| (hops, links.id(slot), slot)).collect();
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
        gaps.extend(
            (!barred.is_empty() && direction == Direction::Upstream).then_some(Gap::Restricted { count: barred.len() }),
        );

        let described = catalog.describe(&ids, moment).await?.into_iter().zip(ids);
        let assets: Vec<Asset> = described.map(|(asset, id)| asset.unwrap_or_else(|| Asset::unresolved(id))).collect();
        let places: HashMap<_, usize> = members.iter().map(|member| member.2).zip(0..).collect();
        let within =
            |slot| links.neighbours(slot, direction.opposite(), moment.at).filter_map(|it| places.get(&it).copied());
        let back: Vec<Vec<usize>> = members.iter().map(|member| within(member.2).collect()).collect();
        let next = members.iter().zip(&back).map(|(member, back)| {
            let nearer = back.iter().copied().filter(|&other| members[other].0 < member.0);
            nearer.max_by_key(|&other| (assets[other].status.max(Status::Running), Reverse(other)))
        });
        Ok(Self { next: next.collect(), assets, back })
    }

    /// Of the shortest, the one through the most trouble.
    fn path(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), |&at| self.next[at])
    }

    /// For each asset, the earliest root upstream of it that began no later than its own sign. Linear.
    fn origins(&self, suspects: &[(Tier, usize, Sign)]) -> Vec<Option<usize>> {
        let mut roots: Vec<_> =
            suspects.iter().filter(|it| it.0 == Tier::Root).map(|it| (it.2.since, Reverse(it.1))).collect();
        roots.sort_unstable();
        let mut reached = vec![None; self.assets.len()];
        for (since, Reverse(root)) in roots {
            let mut pending = vec![root];
            while let Some(asset) = pending.pop() {
                for &next in &self.back[asset] {
                    if reached[next].is_none() {
                        reached[next] = Some((since, root));
                        pending.push(next);
                    }
                }
            }
        }
        let mut origins = vec![None; reached.len()];
        for (tier, at, sign) in suspects {
            let explains = |&(since, root): &_| root != *at && (since <= sign.since || *tier == Tier::Symptom);
            origins[*at] = reached[*at].filter(explains).map(|origin| origin.1);
        }
        origins
    }
}
