//! Why an asset is unhealthy: its ancestors that are failing, late or newly changed, the likeliest first.

use std::cmp::Reverse;

use foldhash::HashMap;
use model::{AssetId, Cause, Diagnosis, Direction, EvidenceKind, Gap, Happening, Moment, Query, Reason, Status, Time};

use crate::{
    Catalog, Lookback, ReadError, Topology,
    lineage::Lineage,
    plan::Plan,
    read::{expiry, gather},
    resolve, restriction,
    signs::{self, Sign, Trouble},
};

const LISTED: usize = 20;
/// How long before an asset's last good result its cause may lie. Trouble upstream takes a cycle of runs to arrive.
const LEAD_SECONDS: i64 = 24 * 3_600;
/// A job that has stopped may go unnoticed for far longer, as over a weekend.
const OUTAGE_SECONDS: i64 = 14 * 24 * 3_600;
/// Enough to find where a streak of failures began.
const DEEP: Lookback = Lookback { since: Time::MIN, results: 500, descriptions: 0 };
const SHALLOW: Lookback = Lookback { since: Time::MIN, results: 24, descriptions: 20 };

struct Findings {
    causes: Vec<Cause>,
    total: usize,
    examined: usize,
    with_results: usize,
    gaps: Vec<Gap>,
}

pub struct Incident {
    pub likeliest: Option<AssetId>,
    pub ids: Vec<AssetId>,
    pub gaps: Vec<Gap>,
}

/// The time in which causes are looked for.
struct Window {
    /// The last good result, if there was one, and the first and the latest bad ones.
    last_good: Time,
    onset: Time,
    latest: Time,
}

/// The order of the list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    /// Strong, and with nothing as strong before it.
    Root,
    Consequence,
    /// A job that stopped long ago.
    Standing,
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
    let Findings { causes, total, examined, with_results, gaps } = find(&focus, query, topology, catalog).await?;
    let ids = causes.iter().flat_map(|cause| &cause.path).chain([&focus]).cloned().collect();
    let mut answer = gather(&Plan::of(focus, ids), query, topology, catalog).await;
    restriction::count(&mut answer, moment, topology).await;
    // What the search for causes lacked takes in what their paths do.
    answer.gaps.retain(|gap| matches!(gap, Gap::Unavailable { .. }));
    answer.gaps.extend(gaps.into_iter().chain(expiry(moment, catalog)?));
    Ok(Diagnosis { answer, causes, total, examined, with_results })
}

/// Reads the recent history of each ancestor.
async fn find(
    focus: &AssetId,
    query: &Query,
    topology: &impl Topology,
    catalog: &impl Catalog,
) -> Result<Findings, ReadError> {
    let mut gaps = Vec::new();
    let lineage = Lineage::new(focus, Direction::Upstream, query, topology, catalog, &mut gaps).await?;
    let mut ranked = suspects(&lineage, query, catalog).await?;
    let origins = origins(&lineage, &ranked);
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
    let (examined, with_results) =
        (lineage.assets.len(), lineage.assets.iter().filter(|it| it.status != Status::Unknown).count());
    Ok(Findings {
        causes: ranked.iter().take(LISTED).map(cause).collect(),
        total: ranked.len(),
        examined,
        with_results,
        gaps,
    })
}

/// The assets that an incident view opens on, besides what lies downstream of its focus: the paths from the causes, and
/// those from the likeliest to whatever else is in trouble.
pub async fn incident(
    focus: &AssetId,
    query: &Query,
    topology: &impl Topology,
    catalog: &impl Catalog,
) -> Result<Incident, ReadError> {
    let Findings { causes, mut gaps, .. } = find(focus, query, topology, catalog).await?;
    let Some(likeliest) = causes.first().map(|cause| cause.id.clone()) else {
        return Ok(Incident { likeliest: None, ids: Vec::new(), gaps });
    };
    let mut ids: Vec<AssetId> = causes.into_iter().flat_map(|cause| cause.path).collect();
    let harmed = Lineage::new(&likeliest, Direction::Downstream, query, topology, catalog, &mut gaps).await?;
    let mut is_taken = vec![false; harmed.assets.len()];
    for troubled in (0..is_taken.len()).filter(|&at| harmed.assets[at].status.is_trouble()) {
        let new = harmed.path(troubled).take_while(|&at| !std::mem::replace(&mut is_taken[at], true));
        ids.extend(new.map(|at| harmed.assets[at].id.clone()));
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(Incident { likeliest: Some(likeliest), ids, gaps })
}

/// At most one sign for each asset.
async fn suspects(
    lineage: &Lineage,
    query: &Query,
    catalog: &impl Catalog,
) -> Result<Vec<(Tier, usize, Sign)>, ReadError> {
    let (moment, assets) = (&query.moment, &lineage.assets);
    let ids: Vec<AssetId> = assets.iter().map(|asset| asset.id.clone()).collect();
    // A job that is running again may have failed the last time.
    let unwell: Vec<usize> = (0..ids.len()).filter(|&at| assets[at].status >= Status::Running).collect();
    let recent = catalog.history(&unwell.iter().map(|&at| ids[at].clone()).collect::<Vec<_>>(), DEEP, moment).await?;
    let troubles: HashMap<_, _> =
        unwell.iter().zip(&recent).filter_map(|(&at, it)| Some((at, signs::trouble(it)?))).collect();
    let nearest_gravest = || troubles.iter().max_by_key(|(at, it)| (it.latest.status(), Reverse(**at))).map(|it| it.1);
    let (now, own) = (moment.at.unwrap_or(query.now), troubles.get(&0));
    // With nothing red, it may still be stale.
    let window = own.or_else(nearest_gravest).map_or(Window { last_good: now, onset: now, latest: now }, |it| Window {
        last_good: it.last_good.unwrap_or(it.first.at),
        onset: it.first.at,
        latest: if own.is_some() { it.latest.at } else { now.max(it.latest.at) },
    });
    let as_of = async |at| catalog.history(&ids, SHALLOW, &Moment { at: Some(at), ..moment.clone() }).await;
    let at_onset = as_of(window.onset).await?;
    let lately = if window.latest > window.onset { Some(as_of(window.latest).await?) } else { None };
    let suspect = |at: usize| {
        let histories = [&at_onset[at], &lately.as_ref().unwrap_or(&at_onset)[at]];
        // A mapped graph has statuses and no results.
        let stated = || {
            signs::of_status(assets[at].status)
                .map(|sign| (if at == 0 { Tier::Symptom } else { by_strength(&sign) }, sign))
        };
        let (tier, sign) = window.judge(at == 0, troubles.get(&at), histories).or_else(stated)?;
        Some((tier, at, sign))
    };
    Ok((0..ids.len()).filter_map(suspect).collect())
}

fn by_strength(sign: &Sign) -> Tier {
    if sign.is_strong { Tier::Root } else { Tier::Weak }
}

impl Window {
    /// Takes an asset's present trouble, and its histories up to the onset and up to the latest bad result.
    fn judge(
        &self,
        is_focus: bool,
        trouble: Option<&Trouble>,
        [then, lately]: [&Vec<Happening>; 2],
    ) -> Option<(Tier, Sign)> {
        let from = self.last_good.plus_seconds(-LEAD_SECONDS);
        let recovered = || signs::trouble(then).map(|it| (it.sign().passed_since(), it.first.kind));
        let late = || {
            let sign = signs::overdue(then, self.onset).or_else(|| signs::overdue(lately, self.latest));
            Some((
                sign.or_else(|| signs::hung(lately, self.latest)).or_else(|| signs::stumble(then, self.last_good))?,
                EvidenceKind::Run,
            ))
        };
        let own = trouble.map(|it| (it.sign(), it.first.kind)).or_else(recovered).or_else(late).map(|(sign, kind)| {
            let has_stopped = sign.is_strong && (kind == EvidenceKind::Run || sign.reason == Reason::Late);
            let tier = match sign.since {
                _ if is_focus => Tier::Symptom,
                // A check that finds trouble later may only have looked later.
                Some(since) if since > self.latest && kind == EvidenceKind::Run => Tier::Untimely,
                Some(since) if has_stopped && since < self.last_good.plus_seconds(-OUTAGE_SECONDS) => Tier::Standing,
                Some(since) if !has_stopped && since < from => Tier::Untimely,
                _ => by_strength(&sign),
            };
            (tier, sign)
        });
        let changes = [then, lately].into_iter().filter_map(|history| signs::change(history, from));
        match (own, changes.min_by_key(|change| !change.is_strong)) {
            (Some((tier, own)), Some(change)) if tier <= by_strength(&change) && change.since <= own.since => {
                Some((tier, Sign { detail: format!("{}, after a change: {}", own.detail, change.detail), ..own }))
            }
            (Some(own), Some(change)) if own.0 <= by_strength(&change) || is_focus && change.since > own.1.since => {
                Some(own)
            }
            (own, change) => change.map(|change| (by_strength(&change), change)).or(own),
        }
    }
}

/// For each asset, the earliest root upstream of it that began no later than its own sign. Linear.
fn origins(lineage: &Lineage, suspects: &[(Tier, usize, Sign)]) -> Vec<Option<usize>> {
    let mut roots: Vec<_> =
        suspects.iter().filter(|it| it.0 == Tier::Root).map(|it| (it.2.since, Reverse(it.1))).collect();
    roots.sort_unstable();
    let mut reached = vec![None; lineage.assets.len()];
    for (since, Reverse(root)) in roots {
        let mut pending = vec![root];
        while let Some(asset) = pending.pop() {
            for &next in &lineage.back[asset] {
                if reached[next].is_none() {
                    reached[next] = Some((since, root));
                    pending.push(next);
                }
            }
        }
    }
    let mut origins = vec![None; reached.len()];
    for (_, at, sign) in suspects {
        let explains = |&(since, root): &_| root != *at && since <= sign.since;
        origins[*at] = reached[*at].filter(explains).map(|origin| origin.1);
    }
    origins
}
