//! What has happened to assets: their results and changes, the difference between two moments, and likely causes.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Answer, Asset, AssetId, Evidence, EvidenceKind, Gap, Outcome, Status, Time};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Happening {
    pub at: Time,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "what", rename_all = "kebab-case")]
pub enum What {
    Result { result: Evidence },
    Appeared,
    Gone,
    Dropped,
    InputAdded { input: AssetId },
    InputRemoved { input: AssetId },
    Columns { columns: Vec<ColumnChange> },
    Version { version: String },
}

/// Each side is the column's type, empty if that is not known, or null if there was no such column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ColumnChange {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// A moment at which something in a view changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Mark {
    pub at: Time,
    pub asset: String,
    pub what: String,
    /// The status that it brought, if it was a result.
    pub status: Option<Status>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diff {
    pub since: Time,
    /// Null for now.
    pub until: Option<Time>,
    pub assets: Turnover<Asset>,
    pub edges: Turnover<Ends>,
    pub columns: Vec<SchemaChange>,
    pub statuses: Vec<StatusChange>,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SchemaChange {
    pub id: AssetId,
    pub changes: Vec<ColumnChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct StatusChange {
    pub id: AssetId,
    pub before: Status,
    pub after: Status,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Turnover<T> {
    pub added: Vec<T>,
    pub removed: Vec<T>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ends {
    pub from: AssetId,
    pub to: AssetId,
}

/// The answer holds the assets on the causes' paths.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Diagnosis {
    #[serde(flatten)]
    pub answer: Answer,
    /// The likeliest first.
    pub causes: Vec<Cause>,
    /// How many there are, listed or not.
    pub total: usize,
    /// The asset and its ancestors, and how many of those have any result in the context.
    pub examined: usize,
    pub with_results: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cause {
    pub id: AssetId,
    pub name: String,
    pub reason: Reason,
    /// When the trouble began or the change was made. Null where the store keeps no times.
    pub since: Option<Time>,
    /// What happened, as a clause.
    pub detail: String,
    pub link: Option<String>,
    /// The cause further upstream that probably accounts for this one.
    pub follows: Option<AssetId>,
    /// From the cause to the asset asked about.
    pub path: Vec<AssetId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Failing,
    Late,
    Changed,
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        ["failing", "late", "changed"][self as usize]
    }
}

impl Diagnosis {
    /// In place of causes, as a sentence. Without results, finding none is no all-clear.
    pub fn without_causes(&self) -> String {
        match self.with_results {
            0 => "Nothing can be said: neither it nor anything upstream has a result in this context.".to_owned(),
            some => format!(
                "Nothing is failing, late or newly changed. Of the {} assets looked at, {some} have results.",
                self.examined
            ),
        }
    }
}

impl Diff {
    pub fn count(&self) -> usize {
        let Self { assets, edges, columns, statuses, .. } = self;
        let turnover = assets.added.len() + assets.removed.len() + edges.added.len() + edges.removed.len();
        turnover + columns.iter().map(|it| it.changes.len()).sum::<usize>() + statuses.len()
    }
}

impl fmt::Display for ColumnChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => write!(out, "column {} changed from {before} to {after}", self.name),
            (Some(_), None) => write!(out, "column {} removed", self.name),
            (None, _) => write!(out, "column {} added", self.name),
        }
    }
}

impl fmt::Display for What {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED: usize = 3;
        match self {
            Self::Result { result } => write!(out, "{result}"),
            Self::Appeared => write!(out, "first seen"),
            Self::Gone => write!(out, "left the lineage"),
            Self::Dropped => write!(out, "dropped"),
            Self::InputAdded { input } => write!(out, "new input {}", input.name()),
            Self::InputRemoved { input } => write!(out, "no longer fed by {}", input.name()),
            Self::Version { version } => write!(out, "new version {version}"),
            Self::Columns { columns } => {
                let named: Vec<_> = columns.iter().take(NAMED).map(ToString::to_string).collect();
                let rest = (columns.len() > NAMED).then(|| format!(" and {} more", columns.len() - NAMED));
                write!(out, "{}{}", named.join(", "), rest.unwrap_or_default())
            }
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind, self.check.as_str()) {
            (EvidenceKind::Run, _) => write!(out, "run"),
            (EvidenceKind::Freshness, "dbt") => write!(out, "freshness check"),
            (EvidenceKind::Freshness, check) => write!(out, "freshness check “{check}”"),
            (EvidenceKind::Test | EvidenceKind::Schema, check) => write!(out, "check “{check}”"),
        }?;
        out.write_str(match self.outcome {
            Outcome::Running => " started",
            Outcome::Passed if self.kind == EvidenceKind::Run => " succeeded",
            Outcome::Passed => " passed",
            Outcome::Skipped => " skipped",
            Outcome::Warned => " warned",
            Outcome::Aborted => " aborted",
            Outcome::Failed => " failed",
        })?;
        self.attempt.filter(|&attempt| attempt > 1).map_or(Ok(()), |attempt| write!(out, " on attempt {attempt}"))
    }
}
