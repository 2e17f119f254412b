//! All that can be asked of an estate, for a companion and for a page that has none.

use model::{
    Answer, Asset, Completions, Details, Diagnosis, Diff, EdgeDetails, Mark, Matches, NearMiss, Overview, Query, Time,
};
use serde::Serialize;

use crate::{
    Catalog, ReadError, Topology, causes::diagnose, completion::complete, details::details, diff::diff, marks::marks,
    read, read::as_of, resolve,
};

const SEARCH_RESULTS: usize = 20;

/// Each goes with a [`Query`], of which all but the first three use only the moment and the caps.
#[derive(Clone, Debug)]
pub enum Question {
    Graph,
    Diff(Time),
    Moments,
    Asset(String),
    Edge([String; 2]),
    Why(String),
    Search(String),
    Complete(String),
    Overview,
    NearMisses,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Reply {
    Answer(Answer),
    Diff(Diff),
    Moments(Vec<Mark>),
    Details(Box<Details>),
    Edge(Box<EdgeDetails>),
    Diagnosis(Diagnosis),
    Matches(Matches),
    Completions(Completions),
    Overview(Overview),
    NearMisses(Vec<NearMiss>),
}

impl Question {
    /// From the last part of a route, and its query string. Nothing if there is no such route.
    pub fn from_route(route: &str, parameters: &str) -> Option<Result<Self, String>> {
        let required = |name: &str| {
            let found = form_urlencoded::parse(parameters.as_bytes()).find(|(key, _)| key == name);
            found.map(|(_, value)| value.into_owned()).ok_or_else(|| format!("parameter `{name}` is missing"))
        };
        Some(match route {
            "graph" => Ok(Self::Graph),
            "diff" => required("since")
                .and_then(|it| it.parse().map(Self::Diff).map_err(|error| format!("parameter `since`: {error}"))),
            "moments" => Ok(Self::Moments),
            "asset" => required("id").map(Self::Asset),
            "edge" => required("from").and_then(|from| Ok(Self::Edge([from, required("to")?]))),
            "why" => required("id").map(Self::Why),
            "search" => required("q").map(Self::Search),
            "complete" => required("q").map(Self::Complete),
            "overview" => Ok(Self::Overview),
            "near-misses" => Ok(Self::NearMisses),
            _ => return None,
        })
    }
}

pub async fn ask(
    question: &Question,
    query: &Query,
    topology: &impl Topology,
    catalog: &impl Catalog,
) -> Result<Reply, ReadError> {
    let (moment, catalog) = (&query.moment, as_of(&query.moment, catalog)?);
    Ok(match question {
        Question::Graph => Reply::Answer(read(query, topology, catalog).await?),
        Question::Diff(since) => Reply::Diff(diff(*since, query, topology, catalog).await?),
        Question::Moments => Reply::Moments(marks(query, topology, catalog).await?),
        Question::Asset(name) => Reply::Details(details(name, moment, topology, catalog).await?.into()),
        Question::Edge([from, to]) => {
            let ends = [resolve(from, moment, catalog).await?, resolve(to, moment, catalog).await?];
            let mut assets = catalog.describe(&ends, moment).await?;
            let [from, to] =
                [0, 1].map(|end| assets[end].take().unwrap_or_else(|| Asset::unresolved(ends[end].clone())));
            Reply::Edge(EdgeDetails { from, to, witnesses: catalog.witnesses(&[ends], moment).await?.concat() }.into())
        }
        Question::Why(name) => Reply::Diagnosis(diagnose(name, query, topology, catalog).await?),
        Question::Search(text) => Reply::Matches(catalog.search(text, SEARCH_RESULTS, moment).await?),
        Question::Complete(text) => Reply::Completions(complete(text, moment, catalog).await?),
        Question::Overview => Reply::Overview(catalog.overview(moment).await?),
        Question::NearMisses => Reply::NearMisses(catalog.near_misses(moment).await?),
    })
}
