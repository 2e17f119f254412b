//! Plain graphs: a CSV of `source,target`, or JSON with `nodes` and `edges`. Their ids are the assets' names.

use std::sync::Arc;

use foldhash::HashMap;
use model::{Attributes, Basis, Claim, Kind, Name, Scope};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    Options, Top, said,
    sheet::Sheet,
    source::{Diagnostic, Source},
};

pub const COLUMNS: &[&str] = &["source", "target"];

/// An empty claim that replaces the last one read from the same path.
pub fn declaration(source: &Source, options: &Options) -> Claim {
    let scope = Scope::new("file", &[options.context.as_str(), &source.location.to_string_lossy()]);
    let producer = source.location.file_name().unwrap_or_default().to_string_lossy();
    Claim::new(scope, &producer, options.now, Basis::Declared)
}

struct Graph {
    claim: Claim,
    mentions: HashMap<String, u32>,
}

impl Graph {
    fn new(source: &Source, options: &Options) -> Self {
        Self { claim: declaration(source, options), mentions: HashMap::default() }
    }

    fn node(&mut self, id: &str, attributes: impl FnOnce() -> Arc<Attributes>) -> u32 {
        self.mentions.get(id).copied().unwrap_or_else(|| {
            let mention = self.claim.mention(Name::dataset("", id), attributes());
            self.mentions.insert(id.to_owned(), mention);
            mention
        })
    }

    fn finish(self, source: &Source) -> Result<Claim, Diagnostic> {
        if self.claim.mentions.is_empty() {
            Err(source.nothing_read("the graph has no assets"))
        } else {
            Ok(self.claim)
        }
    }
}

pub fn read_csv(sheet: &Sheet, source: &Source, options: &Options) -> Result<Claim, Diagnostic> {
    let (mut graph, blank) = (Graph::new(source, options), Arc::new(Attributes::default()));
    let columns = ["source", "target"].map(|name| sheet.column(name));
    sheet.for_each(source, |row| {
        match columns.map(|column| row.get(column)) {
            ["", _] => source.warn(source.at(row.line, "the row has no source")),
            [_, ""] => source.warn(source.at(row.line, "the row has no target")),
            ends => {
                let [from, to] = ends.map(|id| graph.node(id, || blank.clone()));
                graph.claim.flow(from, to);
            }
        }
        Ok(())
    })?;
    graph.finish(source)
}

#[derive(Deserialize)]
#[serde(expecting = "an object with an `id`")]
struct Node {
    id: Id,
    kind: Option<String>,
    group: Option<Id>,
    platform: Option<String>,
    description: Option<String>,
    owners: Option<Vec<String>>,
    tags: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write it as a string or a number")]
enum Id {
    Text(String),
    Number(serde_json::Number),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write it as [from, to]")]
enum Ends {
    Pair(Id, Id),
    Named {
        #[serde(alias = "source")]
        from: Id,
        #[serde(alias = "target")]
        to: Id,
    },
}

impl Id {
    fn into_text(self) -> Option<String> {
        match self {
            Self::Text(text) => said(Some(text)),
            Self::Number(number) => Some(number.to_string()),
        }
    }
}

pub fn read_json(top: &Top, source: &Source, options: &Options) -> Result<Claim, Diagnostic> {
    let list = |raw: Option<_>, what| raw.map_or(Ok(Vec::new()), |raw| source.parse::<Vec<&RawValue>>(raw, what));
    let mut graph = Graph::new(source, options);
    for raw in list(top.nodes, "`nodes`")? {
        let Some(node) = source.optional::<Node>(Some(raw), "the node is left out") else { continue };
        let Some(id) = node.id.into_text() else {
            source.warn(source.at(raw.get(), "the node is left out: its id is empty"));
            continue;
        };
        let role = said(node.kind).map(|word| word.to_lowercase());
        let kind = role.as_deref().and_then(Kind::from_word);
        let attributes = Attributes {
            kind,
            role: role.filter(|role| kind.is_none_or(|kind| kind.as_str() != role)),
            parent: node.group.and_then(Id::into_text),
            platform: said(node.platform).map(|word| word.to_lowercase()),
            description: said(node.description),
            owners: node.owners,
            tags: node.tags,
            ..Attributes::default()
        };
        let mention = graph.claim.mention(Name::dataset("", &id), attributes);
        graph.mentions.insert(id, mention);
    }
    let lists_nodes = !graph.mentions.is_empty();
    let unlisted = Arc::new(Attributes { role: lists_nodes.then(|| "unresolved".into()), ..Attributes::default() });
    for raw in list(top.edges, "`edges`")? {
        let Some(ends) = source.optional(Some(raw), "the edge is left out") else { continue };
        let (Ends::Pair(from, to) | Ends::Named { from, to }) = ends;
        let [Some(from), Some(to)] = [from, to].map(Id::into_text) else {
            source.warn(source.at(raw.get(), "the edge is left out: one end is empty"));
            continue;
        };
        // Dropping the edge would pass its target off as a source.
        let [from, to] = [from, to].map(|id| {
            graph.node(&id, || {
                if lists_nodes {
                    source
                        .warn(source.at(raw.get(), format!("\"{id}\" is not among the nodes; it shows as unresolved")));
                }
                unlisted.clone()
            })
        });
        graph.claim.flow(from, to);
    }
    graph.finish(source)
}
