//! Names that were probably meant to be one: on one platform, and alike but for letter case, server or a leading part.

use foldhash::HashMap;
use model::{AssetId, Clearance, NearMiss};

use crate::{criterion::tails, fold::Profile};

/// With more servers than this, a table of one name on each is a habit and not a slip.
const MAX_ALIKE: usize = 8;

/// Linear in the assets.
pub fn among<'p>(profiles: impl Iterator<Item = &'p Profile>, clearance: &Clearance) -> Vec<NearMiss> {
    let mut by_name: HashMap<(&str, String), Vec<(&AssetId, &AssetId)>> = HashMap::default();
    for profile in profiles {
        for name in profile.ids().filter(|name| clearance.admits(name)) {
            // A bucket has one name, so the same key in two is a copy.
            let platform = name.platform().filter(|it| !matches!(*it, "s3" | "gs"));
            let platform = if name.is_job() { "job:" } else { platform.unwrap_or(name.namespace()) };
            by_name.entry((platform, name.name().to_lowercase())).or_default().push((name, profile.id()));
        }
    }
    let (mut found, mut longer) = (Vec::new(), HashMap::<_, Vec<_>>::default());
    for ((platform, name), alike) in by_name.iter().filter(|it| it.1.len() <= MAX_ALIKE) {
        for (at, one) in alike.iter().enumerate() {
            found.extend(alike[..at].iter().map(|other| {
                let has_same_namespace = one.0.namespace() == other.0.namespace();
                (
                    one.1,
                    other.1,
                    if has_same_namespace { "differ only in letter case" } else { "differ only in namespace" },
                )
            }));
        }
        // A bare last part is too common to mean anything.
        for tail in tails(name).skip(1).filter(|tail| !platform.is_empty() && tail.contains('.') && !name.contains('/'))
        {
            if let Some((key, _)) = by_name.get_key_value(&(*platform, tail.to_owned())) {
                longer.entry(key).or_default().extend(alike);
            }
        }
    }
    for (key, longer) in longer.into_iter().filter(|it| it.1.len().max(by_name[it.0].len()) <= MAX_ALIKE) {
        let pairs = by_name[key].iter().flat_map(|short| longer.iter().map(|long: &&(_, _)| (short.1, long.1)));
        found.extend(pairs.map(|(one, other)| (one, other, "differ only in a leading part, such as the database")));
    }
    let mut found: Vec<_> =
        found.into_iter().filter(|it| it.0 != it.1).map(|(a, b, how)| (a.min(b), a.max(b), how)).collect();
    found.sort_unstable();
    found.dedup_by_key(|it| (it.0, it.1));
    found
        .into_iter()
        .map(|(one, other, how)| NearMiss { one: one.clone(), other: other.clone(), difference: how.to_owned() })
        .collect()
}

/// Those of one asset, which is `one` in each. `alike` holds at least the assets whose names end as its own.
pub fn of<'p>(profile: &'p Profile, alike: impl Iterator<Item = &'p Profile>, clearance: &Clearance) -> Vec<NearMiss> {
    let mut found = among(alike, clearance);
    for miss in found.iter_mut().filter(|miss| miss.other == *profile.id()) {
        std::mem::swap(&mut miss.one, &mut miss.other);
    }
    found.retain(|miss| miss.one == *profile.id());
    found
}
