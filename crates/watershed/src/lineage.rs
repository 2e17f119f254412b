//! What a command talks to: a store that it has opened, or a running companion.

use anyhow::{Result, ensure};
use client::Companion;
use foldhash::HashSet;
use graph::{Question, Reply};
use model::{Answer, Caps, Context, Query};
use store::{Missing, Origin, Store};

use crate::{
    arguments::{Place, Remote},
    config::{Config, variable},
    files::Files,
};

pub enum Lineage {
    Local(Box<Store>),
    Remote(Companion),
}

impl Remote {
    pub fn companion(&self) -> Result<Option<Companion>> {
        let Some(url) = &self.url else { return Ok(None) };
        ensure!(matches!(url.scheme(), "http" | "https"), "--url must start with https:// or http://");
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "--url takes no user or password; set WATERSHED_TOKEN"
        );
        ensure!(
            self.allow_http || client::is_safe(url),
            "plain HTTP would show the token and the lineage to the network; use https, or pass --allow-http"
        );
        Ok(Some(Companion::new(url, variable("WATERSHED_TOKEN"))))
    }
}

impl Lineage {
    /// Files are read as being of the context that is asked about.
    pub fn open(Place { source, remote, naming }: Place, context: &Context) -> Result<Self> {
        let (config, companion) = (Config::new(source.stores)?, remote.companion()?);
        if config.has_store() || companion.is_some() {
            ensure!(source.from.is_empty(), "give --from or a store, not both; `import` adds files to a database");
            let renames = naming.namespace.is_some() || !naming.relocations.is_empty();
            ensure!(!renames, "--namespace and --map apply to files, so give them to `import`");
            return companion
                .map_or_else(|| Ok(Self::Local(config.open(Missing::Refuse)?.into())), |it| Ok(Self::Remote(it)));
        }
        ensure!(!source.from.is_empty(), "say where the lineage is, with --from PATH, --db FILE or --url URL");
        let (store, claims) = (
            config.open(Missing::Refuse)?,
            Files::new(source.from, naming, context.clone()).read(&HashSet::default())?.claims,
        );
        crate::linking(|progress| store.add(claims, Origin::Served("", crate::now()), progress))?;
        Ok(Self::Local(store.into()))
    }

    pub async fn check(&self) -> Result<(), graph::StoreError> {
        if let Self::Local(store) = self { crate::check(store).await } else { Ok(()) }
    }

    /// As a GET under `/api/v1`. A companion keeps its own caps.
    pub async fn ask(&self, route: &str, parameters: &str, caps: Caps) -> Result<Reply> {
        let question = Question::from_route(route, parameters).expect("it is a route").map_err(anyhow::Error::msg)?;
        let companion = match self {
            Self::Local(store) => {
                return Ok(store
                    .ask(&question, &Query { caps, now: crate::now(), ..Query::from_parameters(parameters)? })
                    .await?);
            }
            Self::Remote(companion) => companion,
        };
        Ok(match question {
            Question::Graph => Reply::Answer(companion.get(route, parameters)?),
            Question::Why(_) => Reply::Diagnosis(companion.get(route, parameters)?),
            Question::Diff(_) => Reply::Diff(companion.get(route, parameters)?),
            Question::Overview => Reply::Overview(companion.get(route, parameters)?),
            Question::NearMisses => Reply::NearMisses(companion.get(route, parameters)?),
            _ => unreachable!("no command asks that"),
        })
    }

    pub async fn answer(&self, parameters: &str, caps: Caps) -> Result<Answer> {
        let Reply::Answer(answer) = self.ask("graph", parameters, caps).await? else {
            unreachable!("a graph was asked for")
        };
        Ok(answer)
    }
}
