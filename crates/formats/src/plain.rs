//! Plain graphs: a CSV of `source,target`, or JSON with `nodes` and `edges`. Their ids are the assets' names.

use std::sync::Arc;

use foldhash::HashMap;
use model::{Attributes, Basis, Claim, Kind, Name, Scope};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    Options, Top, said,
    source::{Diagnostic, Source},
};

/// How far down a header may stand, under titles and notes.
const HEADER_LINES: usize = 50;

struct Graph {
    claim: Claim,
    mentions: HashMap<String, u32>,
}

impl Graph {
    fn new(source: &Source, options: &Options) -> Self {
        let scope = Scope::new("file", &[options.context.as_str(), &source.location.to_string_lossy()]);
        let producer = source.location.file_name().unwrap_or_default().to_string_lossy();
        Self { claim: Claim::new(scope, &producer, options.now, Basis::Declared), mentions: HashMap::default() }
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

pub fn read_csv(source: &Source, options: &Options) -> Result<Claim, Diagnostic> {
    let not_lineage = "this is not a dbt artifact, OpenLineage, or a CSV whose header has `source` and `target`";
    let header = Header::find(source.text()).ok_or_else(|| {
        match source.text().lines().take(HEADER_LINES).find(|line| line.starts_with(['{', '['])) {
            Some(json) => source.at(json, "JSON starts here, after text that is not JSON; remove that"),
            None => source.about_file(not_lineage),
        }
    })?;
    let (mut graph, blank) = (Graph::new(source, options), Arc::new(Attributes::default()));
    let (mut rows, mut row) = (reader(header.table, header.separator), csv::StringRecord::new());
    while rows.read_record(&mut row).map_err(|error| source.about_file(error))? {
        let line = header.table[row.position().map_or(0, |it| it.byte() as usize)..].trim_start_matches(['\r', '\n']);
        reopen_quotes(&mut row, header.separator);
        let [from, to] = header.columns.map(|column| cell(row.get(column).unwrap_or_default()));
        if row.iter().all(|field| cell(field).is_empty()) || Header::columns(&row).is_some() {
            continue;
        }
        if row.iter().skip(header.width).any(|field| !cell(field).is_empty()) {
            source
                .warn(source.at(line, "the row has more cells than the header; quote a name that holds the separator"));
        } else if from.contains(['\n', '\r']) || to.contains(['\n', '\r']) {
            return Err(source.at(line, "a name runs on past the end of the line; is a closing quote missing?"));
        } else if from.is_empty() || to.is_empty() {
            source
                .warn(source.at(line, format!("the row has no {}", if from.is_empty() { "source" } else { "target" })));
        } else {
            let [from, to] = [from, to].map(|id| graph.node(id, || blank.clone()));
            graph.claim.flow(from, to);
        }
    }
    graph.finish(source)
}

struct Header<'a> {
    /// From the header on.
    table: &'a str,
    separator: u8,
    columns: [usize; 2],
    width: usize,
}

impl<'a> Header<'a> {
    /// The header shows the separator: it is the one that yields both columns.
    fn find(text: &'a str) -> Option<Self> {
        let mut lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(HEADER_LINES);
        lines.find_map(|line| {
            b",;\t|".iter().find_map(|&separator| {
                let mut row = reader(line, separator).into_records().next()?.ok()?;
                reopen_quotes(&mut row, separator);
                let table = &text[line.as_ptr() as usize - text.as_ptr() as usize..];
                Some(Self { table, separator, columns: Self::columns(&row)?, width: row.len() })
            })
        })
    }

    fn columns(row: &csv::StringRecord) -> Option<[usize; 2]> {
        let column = |name: &str| row.iter().position(|field| cell(field).eq_ignore_ascii_case(name));
        Some([column("source")?, column("target")?])
    }
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// People type `a, "b, c"`, but a quote after a space does not open a field for the CSV reader.
fn reopen_quotes(row: &mut csv::StringRecord, separator: u8) {
    let opens_late = |field: &str| field.starts_with(' ') && cell(field).starts_with('"');
    if let Some(first) = row.iter().position(opens_late) {
        let fields = row.iter().skip(first).map(|field| if opens_late(field) { field.trim_start() } else { field });
        let rest = fields.collect::<Vec<_>>().join(&char::from(separator).to_string());
        row.truncate(first);
        reader(&rest, separator).into_records().flatten().for_each(|fields| row.extend(&fields));
    }
}

fn cell(field: &str) -> &str {
    field.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}')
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
