//! Questions, and their form as URL parameters.

use serde::{Deserialize, Serialize};

use crate::{Clearance, Context, Time};

/// Hops each way that a view opens with.
pub const DEFAULT_DEPTH: u32 = 5;

/// The term that hides the edges which a job's latest completed run did not show.
pub const EARLIER_RUNS: &str = "runs:earlier";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Upstream,
    Downstream,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Upstream, Self::Downstream];

    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Upstream => Self::Downstream,
            Self::Downstream => Self::Upstream,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Upstream => "upstream",
            Self::Downstream => "downstream",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    pub selection: Selection,
    pub expansions: Vec<Expansion>,
    pub filters: Vec<Filter>,
    /// So many more hops each way from all that is in the answer.
    pub margin: u32,
    pub moment: Moment,
    pub caps: Caps,
    /// By the asker's clock. It decides only whether a job is overdue.
    pub now: Time,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// An id or an unambiguous name, with hops each way.
    Focus { asset: String, up: u32, down: u32 },
    /// The paths from an asset's likely causes, the others that those have harmed, and all downstream of it.
    Incident(String),
    /// In dbt's syntax. Empty is everything.
    Selector(String),
}

/// One more hop from an asset, past what the selection reaches.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Expansion {
    pub id: String,
    pub direction: Direction,
}

/// Each holds one term of a selector, without hops.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    Hide(String),
    /// An asset stays if it meets one of these for each method that they use.
    Only(String),
}

/// When, where and for whom a question is asked. The default is now, in production, for one who may see all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub at: Option<Time>,
    pub context: Context,
    pub clearance: Clearance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caps {
    /// Assets that one walk may start from.
    pub seeds: usize,
    /// Assets that one walk may reach, each way.
    pub side: usize,
    /// Assets in an answer.
    pub estate: usize,
}

impl Caps {
    pub const NONE: Self = Self { seeds: usize::MAX, side: usize::MAX, estate: usize::MAX };
}

impl Default for Caps {
    fn default() -> Self {
        Self { seeds: 1_000, side: 10_000, estate: 250_000 }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("parameter `{name}`: {cause}")]
pub struct BadParameter {
    name: String,
    cause: String,
}

impl Query {
    pub fn new(selection: Selection) -> Self {
        let (expansions, filters, moment, caps, now) = Default::default();
        Self { selection, expansions, filters, margin: 0, moment, caps, now }
    }

    pub fn select(selector: &str) -> Self {
        Self::new(Selection::Selector(selector.to_owned()))
    }

    pub fn focus(asset: &str, up: u32, down: u32) -> Self {
        Self::new(Selection::Focus { asset: asset.to_owned(), up, down })
    }

    /// Reads a URL's query string. Parameters that are not a query's are passed over, since the page has more.
    pub fn from_parameters(parameters: &str) -> Result<Self, BadParameter> {
        let mut query = Self::select("");
        let mut is_incident = false;
        let (mut focus, mut select, mut up, mut down) = (None, None, DEFAULT_DEPTH, DEFAULT_DEPTH);
        for (name, value) in form_urlencoded::parse(parameters.as_bytes()).filter(|(_, value)| !value.is_empty()) {
            let bad = |cause: String| BadParameter { name: name.to_string(), cause };
            let hops = || value.parse().map_err(|_| bad(format!("\"{value}\" is not a number of hops")));
            match &*name {
                "focus" => focus = Some(value.into_owned()),
                "select" => select = Some(value.into_owned()),
                "mode" if value == "incident" => is_incident = true,
                "mode" => return Err(bad(format!("\"{value}\" is not a mode; the only one is incident"))),
                "up" => up = hops()?,
                "down" => down = hops()?,
                "margin" => query.margin = hops()?,
                "hide" => query.filters.push(Filter::Hide(value.into_owned())),
                "only" => query.filters.push(Filter::Only(value.into_owned())),
                "at" => query.moment.at = Some(value.parse::<Time>().map_err(|error| bad(error.to_string()))?),
                "context" => query.moment.context = Context::new(&value),
                "expand" => {
                    let expansion = value.split_once(':').and_then(|(side, id)| {
                        let direction = Direction::BOTH.into_iter().find(|direction| direction.as_str() == side)?;
                        Some(Expansion { id: id.to_owned(), direction })
                    });
                    query.expansions.push(expansion.ok_or_else(|| bad("write upstream:ID or downstream:ID".into()))?);
                }
                _ => {}
            }
        }
        query.selection = match (focus, select) {
            (Some(_), Some(_)) => {
                return Err(BadParameter { name: "select".into(), cause: "give `select` or `focus`, not both".into() });
            }
            (Some(asset), None) if is_incident => Selection::Incident(asset),
            (Some(asset), None) => Selection::Focus { asset, up, down },
            (None, selector) => Selection::Selector(selector.unwrap_or_default()),
        };
        Ok(query)
    }
}

/// A value as a selector must spell it to mean just that.
pub fn quoted(value: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || matches!(it, '_' | '.' | '-');
    if !value.is_empty() && value.chars().all(is_plain) {
        value.to_owned()
    } else {
        format!("\"{}\"", value.replace('"', "\"\""))
    }
}
