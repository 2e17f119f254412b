//! The command line: arguments and wiring, and no lineage logic.

mod arguments;
mod config;
mod diff;
mod doctor;
mod files;
mod lineage;
mod output;
mod query;
mod relay;
mod watch;
mod why;
mod writes;

use std::{
    fs,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Context as _, Result, ensure};
use arguments::{Arguments, Command, Listening};
use clap::Parser;
use config::{Config, Retention};
use files::Files;
use foldhash::HashSet;
use graph::{ReadError, StoreError, fold::Progress};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lineage::Lineage;
use model::Context;
use server::{Access, Companion, now};
use store::{Missing, Origin, Store, Views};
use tokio::runtime::Runtime;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse().command) else { return ExitCode::SUCCESS };
    // As in `watershed query | head`.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {}", output::printable(&format!("{error:#}")));
    let remote = error.downcast_ref::<client::RemoteError>();
    if remote.is_some_and(|error| matches!(error.status, Some(401 | 403))) {
        eprintln!("The token is read from WATERSHED_TOKEN.");
    }
    let candidates = error.downcast_ref().map(ReadError::candidates).or(remote.map(|error| &*error.problem.candidates));
    if let Some(candidates @ [_, ..]) = candidates {
        eprintln!("Did you mean:");
        candidates.iter().for_each(|asset| eprintln!("  {}", output::printable(asset.id.as_str())));
    }
    ExitCode::FAILURE
}

fn run(command: Command) -> Result<()> {
    let runtime = Runtime::new()?;
    // Freeing a large estate piece by piece takes longer than a question does.
    let open = |place, context: &Context| Lineage::open(place, context).map(|lineage| &*Box::leak(Box::new(lineage)));
    match command {
        Command::Demo { assets, seed, listening } => {
            let (store, access) = (Store::in_memory(), Config::default().access(&listening)?);
            linking(|progress| {
                store.add(formats::demo::estate(assets as usize, seed, now()), Origin::Served("", now()), progress)
            })?;
            runtime.block_on(serve(Arc::new(store), None, access, &listening, true))
        }
        Command::Serve { paths, source, naming, listening } => {
            let (files, mut config) =
                (Files::new([paths, source.from].concat(), naming, Context::default()), Config::new(source.stores)?);
            ensure!(
                !files.is_empty() || config.has_store(),
                "there is nothing to serve: give a PATH, --db FILE or --config FILE, or try `watershed demo`"
            );
            ensure!(files.is_empty() || !config.is_mapped(), "a mapped graph is only read, so it takes no PATH");
            let (access, db, seen) = (config.access(&listening)?, config.db.clone(), files.fingerprint());
            let read = files.read(&HashSet::default())?;
            let (retention, store) = (config.evidence, Arc::new(config.open(Missing::Create)?));
            match runtime.block_on(check(&store)) {
                // Neo4j may be starting alongside. Where there is a relay, that says so.
                Err(error) if error.is_passing && store.relays() => {}
                Err(error) if error.is_passing => warn(format!("{error}. Lineage is unavailable until it is back")),
                checked => checked?,
            }
            if !files.is_empty() {
                linking(|progress| store.add(read.claims, Origin::Served(&files.label(), now()), progress))?;
                watch::start(files, seen, read.files, store.clone());
            }
            retention.into_iter().for_each(|retention| expire_hourly(retention, store.clone()));
            runtime.block_on(serve(store, db, access, &listening, false))
        }
        Command::Import { paths, remote, stores, naming, context } => {
            match (Files::new(paths, naming, context), remote.companion()?) {
                (files, Some(companion)) => writes::send(&files, &companion),
                (files, None) => writes::import(&files, Config::new(stores)?, &runtime),
            }
        }
        Command::Retract { what, stores, remote } => {
            writes::retract(what, Config::new(stores)?, remote.companion()?, &runtime)
        }
        Command::Relay { stores, rebuild } => runtime.block_on(async {
            let store = Config::new(stores)?.open(Missing::Refuse)?;
            ensure!(store.relays(), "give --db FILE and --neo4j URL");
            if rebuild {
                store.clear_neo4j().await?;
            }
            check(&store).await?;
            let sent = output::count(relay::to_the_end(&store).await?, "asset");
            store.audit().await?;
            Ok(writeln!(io::stdout(), "Sent {sent}; Neo4j is up to date.")?)
        }),
        Command::Query { asked, place } => runtime.block_on(query::print(&asked, open(place, &asked.when.context)?)),
        Command::Why { asset, when, format, place } => {
            runtime.block_on(why::print(&asset, &when, format, open(place, &when.context)?))
        }
        Command::Diff { selector, since, when, format, place } => {
            runtime.block_on(diff::print(&when.view(&selector), since, format, open(place, &when.context)?))
        }
        Command::Doctor { format, place } => runtime.block_on(doctor::print(format, open(place, &Context::default())?)),
        Command::Bundle { folder } => {
            let place = || folder.display().to_string();
            fs::create_dir_all(&folder).with_context(place)?;
            server::bundle::element()
                .try_for_each(|file| fs::write(folder.join(file.name), file.plain))
                .with_context(place)?;
            Ok(writeln!(io::stdout(), "Wrote the element to {}; pages load watershed.js from there.", place())?)
        }
    }
}

fn expire_hourly(retention: Retention, store: Arc<Store>) {
    thread::spawn(move || {
        loop {
            retention.enforce(&store).unwrap_or_else(|error| warn(format!("old results were not deleted: {error}")));
            thread::sleep(Duration::from_secs(3_600));
        }
    });
}

async fn check(store: &Store) -> Result<(), StoreError> {
    store.check().await.map(|warnings| warnings.iter().for_each(warn))
}

fn warn(text: impl AsRef<str>) {
    eprintln!("warning: {}", output::printable(text.as_ref()));
}

/// Shows how far a write has come.
fn linking<T>(write: impl FnOnce(Progress) -> T) -> T {
    let bar = progress_bar(0, "Linking {wide_bar} {human_pos}/{human_len} assets");
    write(&mut |done, total| {
        if done.is_multiple_of(256) {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    })
}

async fn serve(
    store: Arc<Store>,
    db: Option<PathBuf>,
    access: Access,
    listening: &Listening,
    is_demo: bool,
) -> Result<()> {
    let (host, port) = (listening.host, listening.port);
    let listener = tokio::net::TcpListener::bind((host, port)).await;
    let listener =
        listener.with_context(|| format!("cannot listen on port {port} of {host} (--port 0 picks a free one)"))?;
    let views = Views::open(listening.views.as_deref().or(db.as_deref()))?;
    store.warm().await?;
    let searchable = store.clone();
    tokio::task::spawn_blocking(move || tokio::runtime::Handle::current().block_on(searchable.warm_search()));
    if store.relays() {
        tokio::spawn(relay::for_ever(store.clone()));
    }
    let reachable = if host.is_unspecified() { Ipv4Addr::LOCALHOST.into() } else { host };
    let url = format!("http://{}", SocketAddr::new(reachable, listener.local_addr()?.port()));
    println!("{url}");
    if !listening.no_open
        && let Err(error) = open::that_detached(&url)
    {
        warn(format!("no browser could be opened: {error}"));
    }
    let mut companion = Companion::new(store, views, access);
    companion.has_examples = is_demo;
    Ok(companion.serve(listener).await?)
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}
