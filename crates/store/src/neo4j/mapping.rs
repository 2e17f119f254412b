//! How someone else's graph is to be read: the `[mapping]` table of a configuration file.

use std::collections::BTreeMap;

use model::{Kind, Status};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    /// A node with several of the labels is read by the first.
    pub(super) nodes: Vec<Nodes>,
    /// The types of relationship that point at what reads the data.
    #[serde(default)]
    pub(super) points_downstream: Vec<Identifier>,
    /// Those that point at where it comes from.
    #[serde(default)]
    pub(super) points_upstream: Vec<Identifier>,
    /// The graph's own words for each status.
    #[serde(default)]
    statuses: BTreeMap<Status, Vec<String>>,
}

/// A label, and the names of its properties.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Nodes {
    pub label: Identifier,
    pub id: Identifier,
    pub name: Option<Identifier>,
    pub kind: Option<Identifier>,
    pub group: Option<Identifier>,
    pub owner: Option<Identifier>,
    pub status: Option<Identifier>,
    pub platform: Option<Identifier>,
    pub tags: Option<Identifier>,
    pub description: Option<Identifier>,
    default_kind: Option<Kind>,
    id_prefix: Option<String>,
}

/// A label, a type or a property that can be written into Cypher.
#[derive(Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub struct Identifier(String);

impl TryFrom<String> for Identifier {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, &'static str> {
        // Cypher reads \u0060 as a backtick before it looks for the end of a name.
        if name.trim().is_empty() || name.contains(|letter: char| letter == '\\' || letter.is_control()) {
            return Err("a name must not be blank, or hold a backslash or a control character");
        }
        Ok(Self(name))
    }
}

impl Identifier {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn quoted(&self) -> String {
        Self::quote(&self.0)
    }

    pub(super) fn quote(name: &str) -> String {
        format!("`{}`", name.replace('`', "``"))
    }
}

impl Mapping {
    /// What can be known to be wrong without asking Neo4j.
    pub fn check(&self) -> Result<(), String> {
        if self.nodes.is_empty() || self.types().next().is_none() {
            return Err("a mapping needs `[[mapping.nodes]]`, and `points_downstream` or `points_upstream`".into());
        }
        // APOC's filters are strings of their own syntax, in which these cannot be escaped.
        let labels = self.nodes.iter().map(|nodes| (&nodes.label, "|,:*"));
        for (name, reserved) in labels.chain(self.types().map(|name| (name, "|,<>"))) {
            if let Some(sign) = reserved.chars().find(|&sign| name.0.contains(sign)) {
                return Err(format!("\"{}\" cannot be walked, since APOC reads the {sign} in it as syntax", name.0));
            }
        }
        match self.points_upstream.iter().find(|name| self.points_downstream.contains(name)) {
            Some(name) => Err(format!("\"{}\" is said to point both downstream and upstream", name.0)),
            None => Ok(()),
        }
    }

    pub(super) fn types(&self) -> impl Iterator<Item = &Identifier> {
        self.points_downstream.iter().chain(&self.points_upstream)
    }

    /// Each known word in lower case. The mapping's own come first, and so win.
    pub(super) fn status_words(&self) -> impl Iterator<Item = (String, Status)> {
        let own = self
            .statuses
            .iter()
            .flat_map(|(&status, words)| words.iter().map(move |it| (it.trim().to_lowercase(), status)));
        own.chain(
            Status::ALL.into_iter().flat_map(|status| status.words().iter().map(move |&it| (it.to_owned(), status))),
        )
    }
}

impl Nodes {
    /// For a node without a kind of its own.
    pub fn default_kind(&self) -> Option<Kind> {
        self.default_kind.or_else(|| Kind::from_word(self.label.as_str()))
    }

    /// A job and the table that it builds often have one name, so jobs are kept apart as in any estate.
    pub fn id_prefix(&self) -> &str {
        self.id_prefix.as_deref().unwrap_or(if self.default_kind() == Some(Kind::Job) { "job:" } else { "" })
    }

    /// Each with the setting that names it.
    pub fn properties(&self) -> impl Iterator<Item = (&'static str, &Identifier)> {
        let optional = [
            ("name", &self.name),
            ("kind", &self.kind),
            ("group", &self.group),
            ("owner", &self.owner),
            ("status", &self.status),
            ("platform", &self.platform),
            ("tags", &self.tags),
            ("description", &self.description),
        ];
        [("id", &self.id)].into_iter().chain(optional.into_iter().filter_map(|(key, name)| Some((key, name.as_ref()?))))
    }
}
