//! Which namespaces a reader may see.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{AssetId, Name, platform};

/// The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clearance(Option<Arc<[String]>>);

impl Clearance {
    /// Each pattern is a namespace as a producer would write it, or the start of some and then `*`.
    pub fn of<'p>(patterns: impl IntoIterator<Item = &'p str>) -> Self {
        let mut known = Vec::new();
        for pattern in patterns.into_iter().map(str::trim).filter(|pattern| !pattern.is_empty()) {
            match pattern.strip_suffix('*') {
                Some("") => return Self::default(),
                Some(start) => {
                    let path = start.find("://").and_then(|at| Some(at + 3 + start[at + 3..].find('/')?));
                    let (host, path) = start.split_at(path.unwrap_or(start.len()));
                    let host = match host.to_lowercase().split_once("://") {
                        Some((scheme, rest)) => [platform::canonical(scheme), "://", rest].concat(),
                        None => host.replace('/', "%2F"),
                    };
                    known.push([&host, &path.replace('/', "%2F"), "*"].concat());
                }
                None => known.extend([Name::dataset, Name::job].map(|of| of(pattern, "_").id.namespace().to_owned())),
            }
        }
        known.sort_unstable();
        known.dedup();
        Self(Some(known.into()))
    }

    pub fn is_full(&self) -> bool {
        self.0.is_none()
    }

    pub fn admits(&self, id: &AssetId) -> bool {
        self.is_full() || self.covers(id.namespace())
    }

    /// Takes a namespace as ids spell it.
    pub fn covers(&self, namespace: &str) -> bool {
        let fits = |it: &String| it.strip_suffix('*').map_or(it == namespace, |start| namespace.starts_with(start));
        self.0.as_ref().is_none_or(|patterns| patterns.iter().any(fits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_spelled_as_producers_do_and_covers_no_more_than_it_says() {
        let clearance = Clearance::of(["postgresql://DB", "S3A://Lake-*", "trino://hub/Sales*", "etl", ""]);
        for (namespace, is_covered) in [
            ("postgres://db:5432", true),
            ("postgres://db:5433", false),
            ("postgres://db2", false),
            ("s3://lake-raw", true),
            ("s3://lake", false),
            ("trino://hub/Sales_eu", true),
            ("trino://hub/hr", false),
            ("etl2", false),
            ("", false),
        ] {
            assert_eq!(clearance.admits(&Name::dataset(namespace, "etl/t").id), is_covered, "{namespace}");
        }
        assert!(clearance.admits(&Name::job("etl", "load").id));
        assert!(Clearance::of(["etl", "*"]).is_full() && !Clearance::of([]).covers(""));
    }
}
