//! Which store is meant, and who may read it. An option outranks the configuration file, and the file the environment.

use std::{
    env, fs,
    num::NonZeroU16,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use graph::fold::{Rules, WriteError};
use serde::Deserialize;
use server::{
    Access,
    settings::{self, Token},
};
use store::{Mapping, Missing, Neo4j, Settings, Store};

use crate::arguments::{Listening, Stores};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub db: Option<PathBuf>,
    neo4j: Option<Settings>,
    mapping: Option<Mapping>,
    /// Without the table, a database keeps the rules that it was last given.
    names: Option<Rules>,
    pub evidence: Option<Retention>,
    #[serde(default)]
    access: settings::Settings,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retention {
    keep_days: NonZeroU16,
}

impl Retention {
    pub fn enforce(self, store: &Store) -> Result<(), WriteError> {
        store.expire(server::now().plus_seconds(-86_400 * i64::from(self.keep_days.get())))
    }
}

impl Config {
    pub fn new(stores: Stores) -> Result<Self> {
        let file = stores.config.map(|path| Self::read(&path).with_context(|| path.display().to_string()));
        let mut config = file.transpose()?.unwrap_or_default();
        config.db = stores.db.or(config.db);
        if let Some(url) = stores.neo4j {
            config.neo4j.get_or_insert_default().url = Some(url);
        }
        match (&config.db, &config.neo4j, &config.mapping) {
            (Some(_), _, Some(_)) => bail!("a mapped graph is only read, so it takes no --db"),
            (.., Some(_)) if config.names.is_some() => {
                bail!("a mapped graph is only read, so [names] does not apply to it")
            }
            (None, ..) if config.evidence.is_some() => bail!("[evidence] applies to a database, so give --db FILE"),
            (None, Some(_), None) => bail!(
                "Neo4j holds only the edges, so give --db FILE for the rest. To read a graph of your own, give --config \
                 FILE with a [mapping]"
            ),
            _ => Ok(config),
        }
    }

    pub fn is_mapped(&self) -> bool {
        self.mapping.is_some()
    }

    pub fn has_store(&self) -> bool {
        self.db.is_some() || self.is_mapped()
    }

    pub fn access(&mut self, listening: &Listening) -> Result<Access> {
        let mut access = std::mem::take(&mut self.access);
        access.url = listening.public_url.clone().or(access.url);
        access.anonymous |= listening.anonymous;
        access.origins.extend_from_slice(&listening.allow_origin);
        access.frame_ancestors.extend_from_slice(&listening.allow_frame);
        access.session_key = variable("WATERSHED_SESSION_KEY");
        for token in &mut access.tokens {
            let lacking = || format!("the token \"{}\" needs a `file`, or an `env` that is set", token.name);
            token.secret = secret(token.file.as_ref(), token.env.as_deref())?.with_context(lacking)?;
        }
        for (name, write) in [("WATERSHED_READ_TOKEN", false), ("WATERSHED_WRITE_TOKEN", true)] {
            access.tokens.extend(variable(name).map(|secret| Token {
                name: name.to_owned(),
                write,
                secret,
                ..Token::default()
            }));
        }
        if let Some(oidc) = &mut access.oidc {
            oidc.client_secret = secret(oidc.client_secret_file.as_ref(), Some("WATERSHED_OIDC_SECRET"))?;
        }
        ensure!(
            listening.host.is_loopback() || !access.is_local(),
            "on {} others could reach the companion, so say who may: set WATERSHED_READ_TOKEN, give --config FILE with an \
             [access] table, or pass --anonymous to let anyone read",
            listening.host
        );
        Access::new(access).map_err(anyhow::Error::msg)
    }

    /// With no store named, it is one in memory.
    pub fn open(self, missing: Missing) -> Result<Store> {
        let store = match (self.db, self.neo4j, self.mapping) {
            (_, settings, Some(mapping)) => Store::mapped(neo4j(settings.unwrap_or_default())?, mapping),
            (Some(db), Some(settings), None) => Store::over_neo4j(&db, missing, neo4j(settings)?)?,
            (Some(db), None, None) => Store::open(&db, missing)?,
            (None, _, None) => Store::in_memory(),
        };
        if let Some(rules) = &self.names
            && crate::linking(|progress| store.set_rules(rules, progress))?
        {
            eprintln!("The database now goes by these [names].");
        }
        Ok(store)
    }

    fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path)?;
        // The parser's own message would quote the line or the value, which may hold a password put there by mistake.
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            let expected =
                error.message().strip_prefix("invalid type").and_then(|rest| rest.rsplit_once(", expected "));
            anyhow!(
                "line {line}: {}",
                expected.map_or(error.message().to_owned(), |(_, what)| format!("expected {what}"))
            )
        })?;
        config.mapping.iter().try_for_each(Mapping::check).map_err(anyhow::Error::msg)?;
        let in_neo4j = config.neo4j.iter_mut().flat_map(|it| [&mut it.password_file, &mut it.ca_file]);
        let tokens = config.access.tokens.iter_mut().map(|token| &mut token.file);
        let in_access = tokens.chain(config.access.oidc.as_mut().map(|oidc| &mut oidc.client_secret_file));
        for file in in_neo4j.chain(in_access).chain([&mut config.db]).flatten() {
            *file = path.with_file_name(&file);
        }
        Ok(config)
    }
}

fn neo4j(mut settings: Settings) -> Result<Neo4j> {
    settings.user = settings.user.or_else(|| variable("NEO4J_USERNAME"));
    settings.database = settings.database.or_else(|| variable("NEO4J_DATABASE"));
    if let Some(file) = &settings.ca_file {
        ensure!(read(file)?.contains("-----BEGIN CERTIFICATE-----"), "{}: it holds no PEM certificate", file.display());
    }
    let password = secret(settings.password_file.as_ref(), Some("NEO4J_PASSWORD"))?;
    Ok(Neo4j::new(&settings, &password.unwrap_or_default())?)
}

/// From the file if there is one, and else from the variable.
fn secret(file: Option<&PathBuf>, name: Option<&str>) -> Result<Option<String>> {
    let text = file.map(read).transpose()?.or_else(|| variable(name?));
    Ok(text.map(|text| text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned()))
}

fn read(file: &PathBuf) -> Result<String> {
    fs::read_to_string(file).with_context(|| file.display().to_string())
}

pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
