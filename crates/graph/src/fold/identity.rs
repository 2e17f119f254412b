//! Which names are one asset. Promise: an asset's id depends on its set of aliases alone.

use foldhash::HashSet;
use model::AssetId;

use crate::{Ledger, StoreError};

/// Settles which asset each touched name belongs to, and gives the assets whose records must be made again.
pub fn regroup(ledger: &mut impl Ledger, mut pending: Vec<AssetId>) -> Result<Vec<AssetId>, StoreError> {
    let (mut settled, mut moved, mut assets) = (HashSet::default(), HashSet::default(), Vec::new());
    while let Some(name) = pending.pop() {
        if settled.contains(&name) {
            continue;
        }
        let names = closure(name, |name| neighbours(ledger, name, &mut pending))?;
        let asset = names.iter().min_by_key(|name| name.preference()).expect("a name is its own alias").clone();
        for name in names {
            // A second namesake undoes the join of the first, so former aliases are looked at again.
            let former = ledger.asset_of(&name)?;
            pending.extend(ledger.aliases_of(&name)?);
            if former != asset {
                ledger.set_asset_of(&name, &asset)?;
                if former == name {
                    ledger.publish(&name, None)?;
                }
                moved.insert(name.clone());
                pending.push(former);
            }
            settled.insert(name);
        }
        assets.push(asset);
    }
    for name in super::dependents(ledger, &moved)? {
        assets.push(ledger.asset_of(&name)?);
    }
    assets.sort_unstable();
    assets.dedup();
    Ok(assets)
}

/// The names that are one asset with `name` by a single step. Hostless namesakes that stay apart go to `pending`: they
/// may have been joined to another asset until now.
pub fn neighbours(
    ledger: &impl Ledger,
    name: &AssetId,
    pending: &mut Vec<AssetId>,
) -> Result<Vec<AssetId>, StoreError> {
    let mut others = stated_aliases(ledger, name)?;
    if name.is_hostless() && !ledger.statements_about(name)?.is_empty() {
        others.extend(only_namesakes(ledger, name)?);
    } else if let Some(hostless) = name.hostless()
        && !ledger.statements_about(&hostless)?.is_empty()
    {
        if only_namesakes(ledger, &hostless)?.contains(name) { others.push(hostless) } else { pending.push(hostless) }
    }
    Ok(others)
}

/// The hosted names for a hostless one, if all of them are stated aliases of each other.
fn only_namesakes(ledger: &impl Ledger, hostless: &AssetId) -> Result<Vec<AssetId>, StoreError> {
    let mut namesakes = not_apart(ledger, hostless, ledger.namesakes(hostless)?)?;
    if let [one, _, ..] = &namesakes[..] {
        let aliases = closure(one.clone(), |name| stated_aliases(ledger, name))?;
        if !namesakes.iter().all(|other| aliases.contains(other)) {
            namesakes.clear();
        }
    }
    Ok(namesakes)
}

fn stated_aliases(ledger: &impl Ledger, name: &AssetId) -> Result<Vec<AssetId>, StoreError> {
    let mut aliases: Vec<_> = ledger.statements_about(name)?.iter().flat_map(|it| it.aliases.iter().cloned()).collect();
    aliases.sort_unstable();
    aliases.dedup();
    not_apart(ledger, name, aliases)
}

fn not_apart(ledger: &impl Ledger, name: &AssetId, others: Vec<AssetId>) -> Result<Vec<AssetId>, StoreError> {
    let kept = |other| Ok((!ledger.are_apart(name, &other)?).then_some(other));
    others.into_iter().map(kept).filter_map(Result::transpose).collect()
}

fn closure(
    start: AssetId,
    mut next: impl FnMut(&AssetId) -> Result<Vec<AssetId>, StoreError>,
) -> Result<Vec<AssetId>, StoreError> {
    let (mut names, mut seen, mut done) = (vec![start], HashSet::default(), 0);
    while let Some(name) = names.get(done) {
        for other in next(name)? {
            if other != names[0] && seen.insert(other.clone()) {
                names.push(other);
            }
        }
        done += 1;
    }
    Ok(names)
}
