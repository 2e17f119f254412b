//! The command line: arguments and wiring, and no lineage logic.

mod arguments;
mod config;
mod files;
mod output;
mod query;
mod relay;
mod watch;

use std::{
    collections::HashSet,
    fs,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

use anyhow::{Context as _, Result, ensure};
use arguments::{Arguments, Command, Listening, Naming, Source};
use clap::Parser;
use config::Config;
use files::Files;
use graph::{ReadError, StoreError};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use model::{Claim, Context};
use server::{Access, Companion, now};
use store::{Missing, Store, Views};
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
    if let Some(error) = error.downcast_ref::<ReadError>().filter(|error| !error.candidates().is_empty()) {
        eprintln!("Did you mean:");
        error.candidates().iter().for_each(|asset| eprintln!("  {}", output::printable(asset.id.as_str())));
    }
    ExitCode::FAILURE
}

fn run(command: Command) -> Result<()> {
    let runtime = Runtime::new()?;
    match command {
        Command::Demo { assets, seed, listening } => {
            let (store, access) = (Store::in_memory(), Config::default().access(&listening)?);
            add(&store, vec![formats::demo::estate(assets as usize, seed, now())])?;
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
            let read = files.read(&HashSet::new())?;
            let store = Arc::new(config.open(Missing::Create)?);
            match runtime.block_on(check(&store)) {
                // Neo4j may be starting alongside. Where there is a relay, that says so.
                Err(error) if error.is_passing && store.relays() => {}
                Err(error) if error.is_passing => warn(format!("{error}. Lineage is unavailable until it is back")),
                checked => checked?,
            }
            if !files.is_empty() {
                add(&store, read.claims)?;
                watch::start(files, seen, read.files, store.clone());
            }
            runtime.block_on(serve(store, db, access, &listening, false))
        }
        Command::Import { paths, stores, naming, context } => {
            let config = Config::new(stores)?;
            ensure!(!config.is_mapped(), "a mapped graph is only read, so nothing can be imported into it");
            let db = config.db.clone().context("say where to put it, with --db FILE")?;
            // Everything is read before the store is opened, so that a bad file leaves no trace.
            let read = Files::new(paths, naming, context).read(&HashSet::new())?;
            let (summary, store) = (read.summary(), config.open(Missing::Create)?);
            runtime.block_on(check(&store)).context("nothing was imported")?;
            let news = if add(&store, read.claims)? > 0 { "" } else { "; it held all of them already" };
            let unsent = || format!("it is all in {}, and `watershed relay` can send it to Neo4j later", db.display());
            runtime.block_on(relay::to_the_end(&store)).with_context(unsent)?;
            let also = if store.relays() { " and Neo4j" } else { "" };
            Ok(writeln!(io::stdout(), "Imported {summary} into {}{also}{news}.", db.display())?)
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
        Command::Query { asked, source, naming } => {
            let store = to_query(source, naming, &asked.context)?;
            runtime
                .block_on(check(&store))
                .or_else(|error| if error.is_passing && asked.partial { Ok(()) } else { Err(error) })?;
            runtime.block_on(query::print(&asked, &store))?;
            // Freeing a large estate piece by piece takes longer than the query did.
            std::mem::forget(store);
            Ok(())
        }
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

fn to_query(source: Source, naming: Naming, context: &Context) -> Result<Store> {
    let config = Config::new(source.stores)?;
    if config.has_store() {
        ensure!(source.from.is_empty(), "give --from or a store, not both; `import` adds files to a database");
        let renames = naming.namespace.is_some() || !naming.relocations.is_empty();
        ensure!(!renames, "--namespace and --map apply to files, so give them to `import`");
        return config.open(Missing::Refuse);
    }
    ensure!(!source.from.is_empty(), "say where the lineage is, with --from PATH or --db FILE");
    let store = Store::in_memory();
    add(&store, Files::new(source.from, naming, context.clone()).read(&HashSet::new())?.claims)?;
    Ok(store)
}

async fn check(store: &Store) -> Result<(), StoreError> {
    store.check().await.map(|warnings| warnings.iter().for_each(warn))
}

fn warn(text: impl AsRef<str>) {
    eprintln!("warning: {}", output::printable(text.as_ref()));
}

fn add(store: &Store, claims: Vec<Claim>) -> Result<usize> {
    let bar = progress_bar(0, "Linking {wide_bar} {human_pos}/{human_len} assets");
    Ok(store.add(claims, &mut |done, total| {
        if done.is_multiple_of(256) {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    })?)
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
