//! The command line: arguments and wiring, and no lineage logic.

mod arguments;
mod config;
mod files;
mod output;
mod relay;
mod watch;

use std::{
    collections::HashSet,
    io::{self, Write},
    net::Ipv4Addr,
    process::ExitCode,
    sync::Arc,
    time::SystemTime,
};

use anyhow::{Context as _, Result, bail, ensure};
use arguments::{Arguments, Command, Format, Listening, Naming, Source};
use clap::Parser;
use config::Config;
use files::Files;
use graph::{ReadError, StoreError};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use model::{Caps, Claim, Context, Moment, Query, Time};
use store::{Missing, Store};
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
            let store = Store::in_memory();
            add(&store, vec![formats::demo::estate(assets as usize, seed, now())])?;
            runtime.block_on(serve(Arc::new(store), &listening))
        }
        Command::Serve { paths, source, naming, listening } => {
            let (files, config) =
                (Files::new([paths, source.from].concat(), naming, Context::default()), Config::new(source.stores)?);
            ensure!(
                !files.is_empty() || config.has_store(),
                "there is nothing to serve: give a PATH, --db FILE or --config FILE, or try `watershed demo`"
            );
            ensure!(files.is_empty() || !config.is_mapped(), "a mapped graph is only read, so it takes no PATH");
            let seen = files.fingerprint();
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
            runtime.block_on(serve(store, &listening))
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
        Command::Query { selector, source, naming, context, at, format, all } => {
            let store = to_query(source, naming, &context)?;
            let caps = if all || format == Format::Csv { Caps::NONE } else { Caps::default() };
            let query = Query { moment: Moment { at, context }, caps, ..Query::select(&selector.join(" ")) };
            runtime.block_on(check(&store))?;
            let answer = runtime.block_on(store.answer(&query))?;
            // A script would take the seeds alone for an answer.
            if let Some(outage) = answer.outage() {
                bail!("{outage}");
            }
            output::write(&answer, format, io::BufWriter::new(io::stdout().lock()))?;
            // Freeing a large estate piece by piece takes longer than the query did.
            std::mem::forget((store, answer));
            Ok(())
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

async fn serve(store: Arc<Store>, listening: &Listening) -> Result<()> {
    let port = listening.port;
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    let listener = listener.with_context(|| format!("cannot listen on port {port} (--port 0 picks a free one)"))?;
    store.warm().await?;
    if store.relays() {
        tokio::spawn(relay::for_ever(store.clone()));
    }
    let url = format!("http://{}", listener.local_addr()?);
    println!("{url}");
    if !listening.no_open
        && let Err(error) = open::that_detached(&url)
    {
        warn(format!("no browser could be opened: {error}"));
    }
    Ok(server::serve(listener, store).await?)
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

fn now() -> Time {
    Time::from_micros(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64)
}
