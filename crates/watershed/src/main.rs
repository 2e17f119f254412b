//! The command line: arguments and wiring, and no lineage logic.

mod arguments;
mod files;
mod output;
mod watch;

use std::{
    collections::HashSet,
    io::{self, Write},
    net::Ipv4Addr,
    process::ExitCode,
    sync::Arc,
    time::SystemTime,
};

use anyhow::{Context as _, Result, bail};
use arguments::{Arguments, Command, Format, Listening};
use clap::Parser;
use files::Files;
use graph::ReadError;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use model::{Caps, Claim, Context, Moment, Query, Time};
use store::{Missing, Store};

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
    match command {
        Command::Demo { assets, seed, listening } => {
            let store = Store::in_memory();
            add(&store, vec![formats::demo::estate(assets as usize, seed, now())])?;
            serve(Arc::new(store), &listening)
        }
        Command::Serve { paths, source, naming, listening } => {
            let files = Files::new([paths, source.from].concat(), naming, Context::default());
            if files.is_empty() && source.db.is_none() {
                bail!("there is nothing to serve: give a PATH or --db FILE, or try `watershed demo`");
            }
            let seen = files.fingerprint();
            let read = files.read(&HashSet::new())?;
            let store = source.db.map_or_else(|| Ok(Store::in_memory()), |db| Store::open(&db, Missing::Create))?;
            add(&store, read.claims)?;
            let store = Arc::new(store);
            watch::start(files, seen, read.files, store.clone());
            serve(store, &listening)
        }
        Command::Import { paths, db, naming, context } => {
            // Everything is read before the store is opened, so that a bad file leaves no trace.
            let read = Files::new(paths, naming, context).read(&HashSet::new())?;
            let summary = read.summary();
            let is_new = add(&Store::open(&db, Missing::Create)?, read.claims)? > 0;
            let news = if is_new { "" } else { "; it held all of them already" };
            Ok(writeln!(io::stdout(), "Imported {summary} into {}{news}.", db.display())?)
        }
        Command::Query { selector, source, naming, context, at, format, all } => {
            let store = match source.db {
                Some(_) if !source.from.is_empty() => {
                    bail!("give --from or --db, not both; `import` adds files to a database")
                }
                Some(_) if naming.namespace.is_some() || !naming.relocations.is_empty() => {
                    bail!("--namespace and --map apply to files, so give them to `import`")
                }
                None if source.from.is_empty() => bail!("say where the lineage is, with --from PATH or --db FILE"),
                Some(db) => Store::open(&db, Missing::Refuse)?,
                None => {
                    let store = Store::in_memory();
                    add(&store, Files::new(source.from, naming, context.clone()).read(&HashSet::new())?.claims)?;
                    store
                }
            };
            let caps = if all || format == Format::Csv { Caps::NONE } else { Caps::default() };
            let query = Query { moment: Moment { at, context }, caps, ..Query::select(&selector.join(" ")) };
            let answer = tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
                let snapshot = store.snapshot().await?;
                let estate = snapshot.estate();
                graph::read(&query, &estate, &estate).await
            })?;
            output::write(&answer, format, io::BufWriter::new(io::stdout().lock()))?;
            // Freeing a large estate piece by piece takes longer than the query did.
            std::mem::forget((store, answer));
            Ok(())
        }
    }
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

fn serve(store: Arc<Store>, listening: &Listening) -> Result<()> {
    tokio::runtime::Runtime::new()?.block_on(async {
        let port = listening.port;
        let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.with_context(|| format!("cannot listen on port {port} (--port 0 picks a free one)"))?;
        // Loads a database's index now, so that the first visitor does not wait for it.
        store.snapshot().await?;
        let url = format!("http://{}", listener.local_addr()?);
        println!("{url}");
        if !listening.no_open
            && let Err(error) = open::that_detached(&url)
        {
            eprintln!("warning: no browser could be opened: {error}");
        }
        Ok(server::serve(listener, store).await?)
    })
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar(length: u64, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

fn now() -> Time {
    Time::from_micros(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64)
}
