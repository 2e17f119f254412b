//! All that can be asked of an estate, for a companion and for a page that has none.

use model::{Answer, Completions, Details, Matches, Overview, Query};
use serde::Serialize;

use crate::{Catalog, ReadError, Topology, completion::complete, details::details, read, read::as_of};

const SEARCH_RESULTS: usize = 20;

/// Each goes with a [`Query`], of which all but the first use only the moment.
#[derive(Clone, Debug)]
pub enum Question {
    Graph,
    Asset(String),
    Search(String),
    Complete(String),
    Overview,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Reply {
    Answer(Answer),
    Details(Box<Details>),
    Matches(Matches),
    Completions(Completions),
    Overview(Overview),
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
            "asset" => required("id").map(Self::Asset),
            "search" => required("q").map(Self::Search),
            "complete" => required("q").map(Self::Complete),
            "overview" => Ok(Self::Overview),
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
        Question::Asset(name) => Reply::Details(details(name, moment, topology, catalog).await?.into()),
        Question::Search(text) => Reply::Matches(catalog.search(text, SEARCH_RESULTS, moment).await?),
        Question::Complete(text) => Reply::Completions(complete(text, moment, catalog).await?),
        Question::Overview => Reply::Overview(catalog.overview(moment).await?),
    })
}
