//! Statements over Bolt. Promise: each has a deadline, every failure says what to do, and a statement that nobody
//! waits for any longer loses its socket, which is how Neo4j knows to stop it.

use std::{
    io,
    num::{NonZeroU16, NonZeroU32},
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use graph::StoreError;
use neo4rs::{Config, ConfigBuilder, Error, Graph, Query, Row};
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::mapping::Identifier;

const SCHEMES: [&str; 6] = ["bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc"];

/// Neo4j looks at its time-outs every two seconds, and should have the first word.
const CLIENT_GRACE_MS: u64 = 5_000;

/// A batch of writes has nobody waiting for it, and would never land if it were always cut short.
const WRITE_TIMEOUT_MS: u64 = 300_000;

/// The `[neo4j]` table of a configuration file.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [neo4j] table, with `url` in it")]
pub struct Settings {
    pub url: Option<String>,
    pub user: Option<String>,
    pub password_file: Option<PathBuf>,
    pub database: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub pool_size: NonZeroU16,
    pub timeout_ms: NonZeroU32,
    pub client_timeout_ms: Option<NonZeroU32>,
    /// Of the nodes that Watershed writes.
    pub label: Option<Identifier>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            url: None,
            user: None,
            password_file: None,
            database: None,
            ca_file: None,
            pool_size: NonZeroU16::new(16).expect("it is not zero"),
            timeout_ms: NonZeroU32::new(30_000).expect("it is not zero"),
            client_timeout_ms: None,
            label: None,
        }
    }
}

pub struct Neo4j {
    /// For messages.
    name: String,
    pub(super) label: String,
    /// What to say if it is refused.
    sign_in: String,
    is_encrypted: bool,
    has_answered: AtomicBool,
    config: Config,
    /// One connection each. The driver's own pool would keep an abandoned one open, and its statement running.
    idle: Mutex<Vec<Graph>>,
    turns: Semaphore,
    timeouts: Timeouts,
}

#[derive(Clone, Copy)]
struct Timeouts {
    server_ms: u64,
    client_ms: u64,
}

/// Takes the rows of a reply as they arrive.
pub(super) trait Take: FnMut(Row) -> Result<(), StoreError> {}
impl<T: FnMut(Row) -> Result<(), StoreError>> Take for T {}

fn keep_in(rows: &mut Vec<Row>) -> impl Take {
    |row| {
        rows.push(row);
        Ok(())
    }
}

impl Neo4j {
    /// Connects to nothing yet.
    pub fn new(settings: &Settings, password: &str) -> Result<Self, StoreError> {
        let refuse = |cause: &str| StoreError::lasting("Neo4j", cause);
        let url = settings.url.as_deref().ok_or_else(|| refuse("give its URL, with --neo4j or as `url`"))?;
        // The URL is not repeated until it is known to hold no password.
        if url.contains('@') {
            return Err(refuse("take the credentials out of its URL, and set NEO4J_USERNAME and NEO4J_PASSWORD"));
        }
        let parts = url.trim_end_matches('/').split_once("://").filter(|(scheme, _)| SCHEMES.contains(scheme));
        let (scheme, address) = parts
            .filter(|(_, address)| !address.is_empty())
            .ok_or_else(|| refuse("write its URL like bolt://localhost:7687, or bolt+s://neo4j.example.com for TLS"))?;
        if address.contains(['/', '?', '#']) {
            return Err(refuse("its URL takes only a host and a port; NEO4J_DATABASE or `database` names a database"));
        }
        if settings.ca_file.is_some() && !scheme.ends_with("+s") {
            return Err(refuse(
                "`ca_file` would go unused, since only a bolt+s:// or neo4j+s:// URL checks certificates",
            ));
        }
        let user = settings.user.as_deref().unwrap_or("neo4j");
        let mut config =
            ConfigBuilder::new().uri(url).user(user).password(password).max_connections(1).fetch_size(2_000);
        // This one also times each reply. The deadlines here come first.
        config = config.connection_timeout(Duration::MAX);
        if let Some(database) = &settings.database {
            config = config.db(database.as_str());
        }
        if let Some(file) = &settings.ca_file {
            config = config.with_client_certificate(file);
        }
        let server_ms = settings.timeout_ms.get().into();
        let client_ms = settings.client_timeout_ms.map_or(server_ms + CLIENT_GRACE_MS, |ms| ms.get().into());
        let name = format!("Neo4j at {address}");
        let config = config.build().map_err(|error| StoreError::lasting(&name, error))?;
        let first = Graph::connect(config.clone()).map_err(|error| StoreError::lasting(&name, error))?;
        Ok(Self {
            name,
            label: settings.label.as_ref().map_or("WatershedAsset", Identifier::as_str).to_owned(),
            sign_in: match &settings.password_file {
                Some(file) => format!("it refused the user \"{user}\" or the password in {}", file.display()),
                None if password.is_empty() => "it needs a password; set NEO4J_PASSWORD".to_owned(),
                None => format!("it refused the user \"{user}\" or the password in NEO4J_PASSWORD"),
            },
            has_answered: AtomicBool::new(false),
            is_encrypted: scheme.contains('+'),
            config,
            idle: vec![first].into(),
            turns: Semaphore::new(settings.pool_size.get().into()),
            timeouts: Timeouts { server_ms, client_ms },
        })
    }

    pub(super) async fn read(&self, query: Query) -> Result<Vec<Row>, StoreError> {
        let mut rows = Vec::new();
        self.read_each(query, keep_in(&mut rows)).await?;
        Ok(rows)
    }

    /// In read mode, in which Neo4j refuses any write.
    pub(super) async fn read_each(&self, query: Query, take: impl Take) -> Result<(), StoreError> {
        self.run(query, false, self.timeouts, take).await
    }

    pub(super) async fn write(&self, query: Query) -> Result<Vec<Row>, StoreError> {
        let (server_ms, mut rows) = (self.timeouts.server_ms.max(WRITE_TIMEOUT_MS), Vec::new());
        self.run(query, true, Timeouts { server_ms, client_ms: server_ms + CLIENT_GRACE_MS }, keep_in(&mut rows))
            .await?;
        Ok(rows)
    }

    /// Fails unless the server is there, takes the password, and has APOC.
    pub(super) async fn probe(&self) -> Result<(), StoreError> {
        self.read(
            "CALL () { CALL apoc.path.expandConfig([], {}) YIELD path RETURN count(*) AS paths } RETURN paths".into(),
        )
        .await
        .map(drop)
    }

    pub(super) fn column<'r, T: Deserialize<'r>>(&self, row: &'r Row, name: &str) -> Result<T, StoreError> {
        row.get(name).map_err(|error| self.lasting(format!("its data is not of the expected shape ({name}: {error})")))
    }

    /// Of a statement that always gives one row.
    pub(super) fn single<'r, T: Deserialize<'r>>(&self, rows: &'r [Row], name: &str) -> Result<T, StoreError> {
        self.column(rows.first().ok_or_else(|| self.lasting("it gave no reply"))?, name)
    }

    pub(super) fn lasting(&self, cause: impl ToString) -> StoreError {
        StoreError::lasting(&self.name, cause)
    }

    async fn run(&self, query: Query, writes: bool, timeouts: Timeouts, mut take: impl Take) -> Result<(), StoreError> {
        let idle = || self.idle.lock().expect("no holder of the lock panics");
        let exchange = async {
            let _turn = self.turns.acquire().await;
            let reused = idle().pop();
            let graph = reused.map_or_else(|| Graph::connect(self.config.clone()), Ok)?;
            let query = query.extra("tx_timeout", timeouts.server_ms as i64);
            let mut stream = if writes { graph.execute(query).await? } else { graph.execute_read(query).await? };
            while let Some(row) = stream.next().await? {
                if let Err(refusal) = take(row) {
                    return Ok(Err(refusal));
                }
            }
            drop(stream);
            self.has_answered.store(true, Relaxed);
            idle().push(graph);
            Ok(Ok(()))
        };
        // Boxed, since the driver's futures are large, and would make those of every store's reads as large.
        match tokio::time::timeout(Duration::from_millis(timeouts.client_ms), Box::pin(exchange)).await {
            Ok(outcome) => outcome.map_err(|error| self.explain(error, timeouts))?,
            Err(_) => Err(self.timed_out("no answer came within", timeouts.client_ms, "client_timeout_ms")),
        }
    }

    fn timed_out(&self, what: &str, ms: u64, setting: &str) -> StoreError {
        StoreError { timeout_ms: Some(ms), ..self.passing(format!("{what} {ms} ms ({setting})")) }
    }

    fn passing(&self, cause: impl ToString) -> StoreError {
        StoreError { is_passing: true, ..self.lasting(cause) }
    }

    fn explain(&self, error: Error, timeouts: Timeouts) -> StoreError {
        match error {
            Error::IOError { detail } => match detail.kind() {
                io::ErrorKind::InvalidData => {
                    self.lasting(format!("TLS failed ({detail}); `ca_file` names the certificate of a private authority"))
                }
                io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset if !self.has_answered.load(Relaxed) => {
                    let scheme = if self.is_encrypted { "has no TLS, use bolt://" } else { "requires TLS, use bolt+s://" };
                    self.passing(format!("it closed the connection; if it is running and {scheme}"))
                }
                kind if detail.raw_os_error().is_some() => self.passing(format!("it cannot be reached ({kind})")),
                _ => self.passing(format!("it cannot be reached ({detail})")),
            },
            Error::ProtocolMismatch(_) => self.lasting("this is not its Bolt port, which is 7687 by default"),
            // The driver gives this for any refused greeting, and without its code.
            Error::AuthenticationError(said) if said.contains("authenticat") => self.lasting(&self.sign_in),
            Error::Neo4j(fault) => match fault.code().rsplit('.').next().unwrap_or_default() {
                "ProcedureNotFound" => self.lasting(
                    "APOC is missing; put apoc-core in its plugins folder, allow apoc.path.expandConfig, and restart it",
                ),
                "DatabaseNotFound" => self.lasting(format!("it has no such database ({})", fault.message())),
                "SyntaxError" => self.lasting(format!("Watershed needs version 5.26 or later ({})", fault.message())),
                code if code.starts_with("TransactionTimedOut") || fault.message().contains("timeout") => {
                    self.timed_out("it stopped the statement after", timeouts.server_ms, "timeout_ms")
                }
                "Terminated" | "LockClientStopped" => self.passing(fault.message()),
                _ if fault.code().starts_with("Neo.ClientError") => self.lasting(fault.message()),
                _ => self.passing(fault.message()),
            },
            other => self.passing(other),
        }
    }
}
