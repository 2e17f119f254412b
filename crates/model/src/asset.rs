//! What an asset is: the little that a card shows, and the whole that producers describe.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{AssetId, Status};

/// Short text that many assets share. It is held inline, so a million of them cost no allocations.
pub type Word = smol_str::SmolStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Table,
    View,
    File,
    Topic,
    Job,
    Dashboard,
    Chart,
    Metric,
    Api,
    Service,
    MlModel,
}

impl Kind {
    pub const ALL: [Self; 11] = {
        use Kind::*;
        [Table, View, File, Topic, Job, Dashboard, Chart, Metric, Api, Service, MlModel]
    };

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::View => "view",
            Self::File => "file",
            Self::Topic => "topic",
            Self::Job => "job",
            Self::Dashboard => "dashboard",
            Self::Chart => "chart",
            Self::Metric => "metric",
            Self::Api => "api",
            Self::Service => "service",
            Self::MlModel => "ml-model",
        }
    }

    /// The kind that a producer's own word stands for, in any letter case.
    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word.trim().to_lowercase().replace(['_', ' '], "-").as_str() {
            "table" | "dataset" | "model" | "source" | "seed" | "snapshot" => Self::Table,
            "view" | "materialized-view" | "ephemeral" | "analysis" | "semantic-model" => Self::View,
            "file" => Self::File,
            "topic" | "stream" => Self::Topic,
            "job" | "task" | "operation" | "function" => Self::Job,
            "dashboard" | "exposure" | "report" | "notebook" => Self::Dashboard,
            "chart" => Self::Chart,
            "metric" | "saved-query" | "kpi" => Self::Metric,
            "api" => Self::Api,
            "service" | "application" => Self::Service,
            "ml-model" | "ml" => Self::MlModel,
            _ => return None,
        })
    }
}

/// An asset at one moment and in one context: all that a card or a row shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Asset {
    pub id: AssetId,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub name: Arc<str>,
    pub kind: Kind,
    /// The producer's own word for it, such as dbt's `seed`.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub role: Option<Word>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub platform: Option<Word>,
    /// What holds it: a task's DAG, a table's schema.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>))]
    pub parent: Option<Word>,
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
    pub owners: Arc<[Word]>,
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
    pub tags: Arc<[Word]>,
    pub status: Status,
}

impl Asset {
    /// An asset that an edge names but that no catalog describes.
    pub fn unresolved(id: AssetId) -> Self {
        let (name, kind) = (id.name().into(), if id.is_job() { Kind::Job } else { Kind::Table });
        let role = Some("unresolved".into());
        Self {
            id,
            name,
            kind,
            role,
            platform: None,
            parent: None,
            owners: Arc::default(),
            tags: Arc::default(),
            status: Status::Unknown,
        }
    }

    /// What dbt-ol puts after a model's name, in that of its job.
    fn step(&self) -> &'static str {
        let steps = [".build.run", ".build.test", ".build.snapshot", ".build.seed", ".test"].into_iter();
        steps
            .filter(|_| self.kind == Kind::Job && self.platform.as_deref() == Some("dbt"))
            .find(|step| self.name.ends_with(step))
            .unwrap_or_default()
    }

    /// Where it lives, and the part of its name that people say. A file's name keeps its dots, whatever its type.
    pub fn place_and_leaf(&self) -> (&str, &str) {
        let is_bare_file = self.kind == Kind::File && !self.name.trim_matches('/').contains('/');
        let (path, leaf) = if is_bare_file {
            (self.id.namespace(), self.name.trim_matches('/'))
        } else {
            split_name(&self.name[..self.name.len() - self.step().len()])
        };
        let leaf = if self.step().is_empty() { leaf } else { self.name[path.len()..].trim_start_matches('.') };
        (self.parent.as_deref().unwrap_or(path), leaf)
    }
}

/// Splits `db.schema.table` or `folder/file.csv` before its last part. A title such as "Revenue vs. plan" stays whole.
pub fn split_name(name: &str) -> (&str, &str) {
    let name = name.trim_end_matches('/');
    let is_version = |part: &str| part.trim_start_matches('v').bytes().all(|byte| byte.is_ascii_digit());
    let is_suffix = |part: &str| {
        is_version(part) || part.starts_with(' ') || matches!(part, "csv" | "json" | "parquet" | "avro" | "gz" | "xlsx")
    };
    let dot = || {
        let mut dots = name.rmatch_indices('.').map(|(at, _)| at);
        dots.find(|&at| !is_suffix(name[at + 1..].split('.').next().unwrap_or_default()) && !name[..at].contains(' '))
    };
    let slash = name.rfind('/').filter(|&at| !name[at + 1..].starts_with(' '));
    slash.or_else(dot).map_or(("", name), |at| (&name[..at], &name[at + 1..]))
}

/// What one producer says an asset is like. `None` means "not said", which differs from "empty".
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Attributes {
    /// The speaker builds the asset, so its word outranks that of readers.
    pub builds: bool,
    /// What people call it, where its name is an opaque key.
    pub title: Option<String>,
    pub kind: Option<Kind>,
    pub role: Option<String>,
    pub platform: Option<String>,
    pub parent: Option<String>,
    pub description: Option<String>,
    pub owners: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    pub columns: Option<Vec<Column>>,
    /// The columns are only those that the speaker has something to say of.
    pub lists_some_columns: bool,
    /// Other names that find the asset without identifying it, such as a dbt `unique_id`.
    pub nicknames: Vec<String>,
    /// The checks declared on it. One that is no longer listed stops counting towards its status.
    pub checks: Vec<String>,
    /// Relations other than flow (`connection`, `compute`) and where it is defined (`package`, `path`). Several values
    /// are one a line.
    pub properties: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: Option<String>,
    pub description: Option<String>,
}

impl Attributes {
    /// Nothing unless it lists them all.
    pub fn all_columns(&self) -> Option<&[Column]> {
        self.columns.as_deref().filter(|_| !self.lists_some_columns)
    }

    /// Takes whatever `newer` says, and keeps the rest.
    pub fn overlay(&mut self, newer: &Self) {
        fn take<T: Clone>(old: &mut Option<T>, new: &Option<T>) {
            if new.is_some() {
                old.clone_from(new);
            }
        }
        self.builds |= newer.builds;
        take(&mut self.title, &newer.title);
        take(&mut self.kind, &newer.kind);
        take(&mut self.role, &newer.role);
        take(&mut self.platform, &newer.platform);
        take(&mut self.parent, &newer.parent);
        take(&mut self.description, &newer.description);
        take(&mut self.owners, &newer.owners);
        take(&mut self.tags, &newer.tags);
        take(&mut self.columns, &newer.columns);
        if newer.columns.is_some() {
            self.lists_some_columns = newer.lists_some_columns;
        }
        unite(&mut self.nicknames, &newer.nicknames);
        unite(&mut self.checks, &newer.checks);
        self.properties.extend(newer.properties.iter().map(|(key, value)| (key.clone(), value.clone())));
    }

    /// Like [`overlay`](Self::overlay), for another speaker: one producer cannot erase another's owners or tags.
    pub fn combine(&mut self, other: &Self) {
        let (owners, tags, columns) = (self.owners.take(), self.tags.take(), self.columns.take());
        let listed_some = columns.is_none() || self.lists_some_columns;
        self.overlay(other);
        self.lists_some_columns &= listed_some;
        for (merged, earlier) in [(&mut self.owners, owners), (&mut self.tags, tags)] {
            if let Some(earlier) = earlier {
                unite(merged.get_or_insert_default(), &earlier);
            }
        }
        if let Some(earlier) = columns {
            merge_columns(self.columns.get_or_insert_default(), earlier);
        }
    }
}

fn unite(words: &mut Vec<String>, more: &[String]) {
    words.extend_from_slice(more);
    words.sort_unstable();
    words.dedup();
}

/// Fills in what `columns` lacks. A manifest has descriptions, and a catalog has types, often in another case.
fn merge_columns(columns: &mut Vec<Column>, others: Vec<Column>) {
    let exact: BTreeMap<_, _> = columns.iter().enumerate().map(|(at, column)| (column.name.clone(), at)).collect();
    let folded: BTreeMap<_, _> = exact.iter().map(|(name, &at)| (name.to_lowercase(), at)).collect();
    for other in others {
        match exact.get(&other.name).or_else(|| folded.get(&other.name.to_lowercase())) {
            Some(&at) => {
                let column = &mut columns[at];
                column.data_type = column.data_type.take().or(other.data_type);
                column.description = column.description.take().or(other.description);
            }
            None => columns.push(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_splits_before_the_part_that_people_say() {
        assert_eq!(split_name("db.marts.orders"), ("db.marts", "orders"));
        assert_eq!(split_name("model.shop.customers.v2"), ("model.shop", "customers.v2"));
        assert_eq!(split_name("/lake/2026/orders.tar/"), ("/lake/2026", "orders.tar"));
        assert_eq!(split_name("orders.csv.gz"), ("", "orders.csv.gz"));
        assert_eq!(split_name("Revenue vs. plan"), ("", "Revenue vs. plan"));
        assert_eq!(split_name("Visits to example.com"), ("", "Visits to example.com"));
        let job = Asset {
            name: "db.s.shop.orders.build.run".into(),
            platform: Some("dbt".into()),
            ..Asset::unresolved("job:j".into())
        };
        assert_eq!(job.place_and_leaf(), ("db.s.shop", "orders.build.run"));
        let file = Asset { kind: Kind::File, ..Asset::unresolved("gs://bucket/notes.txt".into()) };
        assert_eq!(file.place_and_leaf(), ("gs://bucket", "notes.txt"));
    }
}
