//! Writes as their authors know them: what an import brought, and what to take back.

use serde::{Deserialize, Serialize};

use crate::Time;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Receipt {
    /// The claims that were not held already.
    pub added: usize,
    /// The number to retract them by.
    pub import: Option<i64>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Retracted {
    /// How many were deleted. Parting two aliases deletes none.
    pub claims: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Import {
    pub number: i64,
    pub at: Time,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Retraction {
    /// All that an import brought, but for what another has brought too.
    Import(i64),
    /// All that a job has said of itself, by its id or an unambiguous name.
    Job(String),
    /// Two ids that are not one asset, whoever says so from now on.
    Alias(String, String),
}
