//! What producers say. A claim is never changed once made; the graph is a pure function of the set of claims.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{AssetId, Attributes, Context, EdgeKind, Evidence, Name, Time};

/// Whose word a claim is: a dbt project in a context, one job, one named file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Scope(pub Arc<str>);

impl Scope {
    /// Each family of scopes holds claims of one [`Basis`] only. The first part is the context.
    pub fn new(family: &str, parts: &[&str]) -> Self {
        Self(format!("{family}\n{}", parts.join("\n")).into())
    }

    pub fn context(&self) -> Context {
        Context::new(self.0.split('\n').nth(1).unwrap_or_default())
    }

    /// The job that speaks, if it is one's. Its id follows the family and the context.
    pub fn job(&self) -> Option<AssetId> {
        self.0.splitn(3, '\n').nth(2).map(AssetId::from).filter(AssetId::is_job)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    /// The whole of its scope: replaces the earlier declaration. Declarations of one instant add up.
    Declared,
    /// A declaration of a version, whose content may never change.
    Published,
    /// Replaces like a declaration, but only describes: it brings no asset into the graph and keeps none there.
    Noted,
    /// Seen in a run: adds to what other runs showed.
    Observed(Run),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,

    pub completed: bool,
    /// The flows say which input feeds which output, so they override those of the run's other events.
    pub exact: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub scope: Scope,
    /// Who said it, in words for people.
    pub producer: Arc<str>,
    pub at: Time,
    pub basis: Basis,
    /// The job's stated version, else its source commit.
    pub version: Option<String>,
    /// Every end of a flow is among them. One asset may be mentioned more than once.
    pub mentions: Vec<Mention>,
    pub flows: Vec<Flow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    pub name: Name,
    pub aliases: Vec<Name>,
    pub attributes: Arc<Attributes>,
    pub evidence: Vec<Evidence>,
}

/// An edge between two of a claim's mentions, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    pub from: u32,
    pub to: u32,
    pub kind: EdgeKind,
    /// The job that carries the data, when the edge joins its input straight to its output.
    pub via: Option<u32>,
}

impl Claim {
    pub fn new(scope: Scope, producer: &str, at: Time, basis: Basis) -> Self {
        Self { scope, producer: producer.into(), at, basis, version: None, mentions: Vec::new(), flows: Vec::new() }
    }

    /// Adds a mention and gives its position.
    pub fn mention(&mut self, name: Name, attributes: impl Into<Arc<Attributes>>) -> u32 {
        self.mentions.push(Mention { name, aliases: Vec::new(), attributes: attributes.into(), evidence: Vec::new() });
        self.mentions.len() as u32 - 1
    }

    pub fn flow(&mut self, from: u32, to: u32) {
        self.flows.push(Flow { from, to, kind: EdgeKind::Flow, via: None });
    }

    pub fn attest(&mut self, mention: u32, evidence: Evidence) {
        self.mentions[mention as usize].evidence.push(evidence);
    }

    pub fn run(&self) -> Option<&Run> {
        if let Basis::Observed(run) = &self.basis { Some(run) } else { None }
    }

    pub fn id_of(&self, mention: u32) -> &AssetId {
        &self.mentions[mention as usize].name.id
    }
}
