//! Data as a store: any file that `watershed import` reads, an answer from the HTTP API, or what an exported page holds.

use std::path::Path;

use export::Kept;
use formats::{File, Options, Reader};
use graph::{Question, ReadError, Reply, Snapshot, memory::Memory};
use model::{Answer, Query, Time};
use serde::{Deserialize, de::IgnoredAny};

pub enum Source {
    Estate(Memory),
    Snapshot(Snapshot),
}

/// The keys that tell the last two from a file.
#[derive(Default, Deserialize)]
struct Top {
    assets: Option<IgnoredAny>,
    snapshot: Option<IgnoredAny>,
}

impl Default for Source {
    fn default() -> Self {
        Self::Estate(Memory::default())
    }
}

impl Source {
    /// With its warnings.
    pub fn read(bytes: &[u8], now: Time) -> Result<(Self, Vec<String>), String> {
        let is_object = bytes.trim_ascii_start().starts_with(b"{");
        let bad = |error: serde_json::Error| format!("data: {error}");
        let snapshot = match serde_json::from_slice(bytes).ok().filter(|_| is_object).unwrap_or_default() {
            Top { snapshot: Some(_), .. } => {
                let Kept { query, snapshot } = serde_json::from_slice(bytes).map_err(bad)?;
                let query = Query::from_parameters(&query).map_err(|error| error.to_string())?;
                Snapshot::new(query, snapshot.into_answer().ok_or("data: it is of another release")?)
            }
            Top { assets: Some(_), .. } => {
                let mut answer = sound(serde_json::from_slice(bytes).map_err(bad)?)?;
                answer.focus = None;
                answer.assets.iter_mut().for_each(|node| node.hops = Some(0));
                Snapshot::new(Query::select("*"), answer)
            }
            _ => {
                let (mut reader, mut memory) = (Reader::new(Options::new(now)), Memory::default());
                let read = reader.read(&File { shown: "data", location: Path::new("data") }, bytes, bytes.len());
                let loaded = read.and_then(|()| reader.finish()).map_err(|error| error.to_string())?;
                memory.add(loaded.claims, &mut |_, _| ()).map_err(|error| format!("data: {error}"))?;
                return Ok((Self::Estate(memory), loaded.diagnostics.iter().map(ToString::to_string).collect()));
            }
        };
        Ok((Self::Snapshot(snapshot), Vec::new()))
    }

    pub fn ask(&self, question: &Question, query: &Query) -> Result<Reply, ReadError> {
        match self {
            Self::Estate(memory) => pollster::block_on(graph::ask(question, query, &memory.estate(), &memory.estate())),
            Self::Snapshot(snapshot) => pollster::block_on(snapshot.ask(question, query)),
        }
    }
}

/// A host may have edited the answer on its way.
fn sound(mut answer: Answer) -> Result<Answer, String> {
    answer.assets.sort_by(|a, b| a.asset.id.cmp(&b.asset.id));
    answer.assets.dedup_by(|a, b| a.asset.id == b.asset.id);
    answer.edges.sort();
    answer.edges.dedup_by(|a, b| (&a.from, &a.to) == (&b.from, &b.to));
    let stray =
        answer.edges.iter().flat_map(|edge| [&edge.from, &edge.to]).find(|id| answer.position(id.as_str()).is_none());
    match stray {
        Some(id) => Err(format!("data: an edge names \"{id}\", which is not among the assets")),
        None => Ok(answer),
    }
}
