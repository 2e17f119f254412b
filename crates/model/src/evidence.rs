//! Results of runs and checks, and the status that they add up to. Promise: no evidence is "unknown", never "healthy".

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Time, Word};

/// Where something ran, from the general to the particular: `prod/aws/me-central-1`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct Context(Word);

impl Context {
    /// An empty label means production.
    pub fn new(label: &str) -> Self {
        let label = label.trim().trim_matches('/').to_lowercase();
        let (stage, rest) = label.split_at(label.find('/').unwrap_or(label.len()));
        Self([if matches!(stage, "" | "production") { "prod" } else { stage }, rest].concat().into())
    }

    /// Whether `other` is this context or lies within it.
    pub fn covers(&self, other: &Self) -> bool {
        other.0.strip_prefix(&*self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for Context {
    fn default() -> Self {
        Self("prod".into())
    }
}

impl fmt::Display for Context {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum EvidenceKind {
    Run,
    Test,
    Freshness,
    Schema,
}

/// Ordered so that, of two results at one instant, the graver counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Running,
    Passed,
    Skipped,
    Warned,
    Aborted,
    Failed,
}

/// One result. It has no field for a message or a payload, since those carry secrets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Evidence {
    pub at: Time,
    pub outcome: Outcome,
    pub kind: EvidenceKind,
    /// Which test or check. A later result of the same check, in the same context, supersedes this one.
    pub check: String,
    pub context: Context,
    pub run: Option<String>,
    /// Which try of one piece of work the run was.
    pub attempt: Option<u32>,
    /// How sure the producer is, in percent.
    pub confidence: u8,
    /// Rows that a test found wrong.
    pub failures: Option<u64>,
    pub link: Option<String>,
}

impl Evidence {
    pub const DROP: &str = "dropped";

    pub fn new(kind: EvidenceKind, check: &str, outcome: Outcome, at: Time, context: &Context) -> Self {
        let (check, context) = (check.to_owned(), context.clone());
        Self {
            at,
            outcome,
            kind,
            check,
            context,
            run: None,
            attempt: None,
            confidence: 100,
            failures: None,
            link: None,
        }
    }

    /// It says that a table was dropped, which is history and no status.
    pub fn is_drop(&self) -> bool {
        self.kind == EvidenceKind::Schema && self.check == Self::DROP
    }

    /// What the results that supersede one another have in common.
    pub fn series(&self) -> (&Context, EvidenceKind, &str) {
        (&self.context, self.kind, &self.check)
    }

    pub fn status(&self) -> Status {
        match self.outcome {
            Outcome::Running => Status::Running,
            Outcome::Passed => Status::Healthy,
            Outcome::Skipped => Status::Skipped,
            Outcome::Warned | Outcome::Aborted => Status::Warning,
            Outcome::Failed => Status::Failing,
        }
    }
}

/// Ordered by gravity: an asset has the greatest status of its latest results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    Unknown,
    Healthy,
    Running,
    Skipped,
    Warning,
    Failing,
}

impl Status {
    pub const ALL: [Self; 6] =
        [Self::Unknown, Self::Healthy, Self::Running, Self::Skipped, Self::Warning, Self::Failing];

    pub fn is_trouble(self) -> bool {
        self >= Self::Skipped
    }

    /// What other tools call it, in lower case.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Unknown => &["unknown"],
            Self::Healthy => &["healthy", "ok", "success", "succeeded", "pass", "passed", "complete", "completed"],
            Self::Running => &["running", "started"],
            Self::Skipped => &["skipped"],
            Self::Warning => &["warning", "warn", "stale", "degraded", "aborted"],
            Self::Failing => &["failing", "fail", "failed", "failure", "error", "broken"],
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Healthy => "healthy",
            Self::Running => "running",
            Self::Skipped => "skipped",
            Self::Warning => "warning",
            Self::Failing => "failing",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_context_covers_those_within_it() {
        assert!(Context::default().covers(&Context::new("Production/aws/me-central-1")));
        assert!(!Context::default().covers(&Context::new("prod-copy")));
        assert!(!Context::new("prod/aws").covers(&Context::default()));
    }
}
