//! `watershed import` and `watershed retract`.

use std::io::{self, Write};

use anyhow::{Context as _, Result, ensure};
use client::Companion;
use foldhash::HashSet;
use model::{Import, Receipt, Retracted, Retraction};
use store::{Missing, Origin, Store};
use tokio::runtime::Runtime;

use crate::{
    arguments::Taken,
    check,
    config::Config,
    files::Files,
    output::{count, printable},
    relay,
};

const NO_STORE: &str = "say where, with --db FILE or --url URL";

pub fn import(files: &Files, config: Config, runtime: &Runtime) -> Result<()> {
    ensure!(!config.is_mapped(), "a mapped graph is only read, so nothing can be imported into it");
    let (db, retention) = (config.db.clone().context(NO_STORE)?, config.evidence);
    // Everything is read before the store is opened, so that a bad file leaves no trace.
    let read = files.read(&HashSet::default())?;
    let (summary, store) = (read.summary(), config.open(Missing::Create)?);
    runtime.block_on(check(&store)).context("nothing was imported")?;
    let receipt =
        crate::linking(|progress| store.add(read.claims, Origin::Import(&files.label(), crate::now()), progress))?;
    retention.map_or(Ok(()), |retention| retention.enforce(&store))?;
    let unsent = || format!("it is all in {}, and `watershed relay` can send it to Neo4j later", db.display());
    runtime.block_on(relay::to_the_end(&store)).with_context(unsent)?;
    report(&summary, &format!("{}{}", db.display(), if store.relays() { " and Neo4j" } else { "" }), &receipt)
}

/// The files are read here too, so that their faults and warnings are those of any import.
pub fn send(files: &Files, companion: &Companion) -> Result<()> {
    let read = files.read(&HashSet::default())?;
    let (summary, mut paths) = (read.summary(), Vec::from_iter(read.files));
    if let Some(pipe) = paths.iter().find(|path| !path.is_file()) {
        anyhow::bail!("{}: --url sends files, and not what a pipe has given", pipe.display());
    }
    drop(read.claims);
    paths.sort_unstable();
    report(&summary, companion.url(), &companion.import(&paths, &files.parameters())?)
}

fn report(summary: &str, place: &str, receipt: &Receipt) -> Result<()> {
    let news = if receipt.added == 0 { "; it held all of them already" } else { "" };
    writeln!(io::stdout(), "Imported {summary} into {place}{news}.")?;
    match receipt.import {
        Some(number) => eprintln!("`watershed retract --import {number}` undoes it."),
        None if receipt.added > 0 => {
            crate::warn("that companion has no database, so it keeps them only until it stops")
        }
        None => {}
    }
    Ok(())
}

pub fn retract(what: Taken, config: Config, companion: Option<Companion>, runtime: &Runtime) -> Result<()> {
    let alias = <[String; 2]>::try_from(what.alias).ok().map(|[one, other]| Retraction::Alias(one, other));
    let what = what.import.map(Retraction::Import).or(what.job.map(Retraction::Job)).or(alias);
    let open = || -> Result<Store> {
        ensure!(config.has_store(), NO_STORE);
        config.open(Missing::Refuse)
    };
    let claims = match (&what, companion) {
        (None, Some(companion)) => return list(&companion.get::<Vec<_>>("imports", "")?),
        (None, None) => return list(&open()?.imports()?),
        (Some(what), Some(companion)) => companion.post::<Retracted>("retract", what)?.claims,
        (Some(what), None) => {
            let store = open()?;
            runtime.block_on(async {
                check(&store).await.context("nothing was retracted")?;
                let claims = store.retract(what).await?;
                relay::to_the_end(&store).await.map(|_| claims)
            })?
        }
    };
    let done = if let Some(Retraction::Alias(..)) = what {
        "They are two assets now".to_owned()
    } else {
        format!("Retracted {}", count(claims, "claim"))
    };
    Ok(writeln!(io::stdout(), "{done}.")?)
}

fn list(imports: &[Import]) -> Result<()> {
    let mut rows = tabwriter::TabWriter::new(io::stdout().lock());
    writeln!(rows, "IMPORT\tAT\tOF")?;
    for Import { number, at, label } in imports {
        writeln!(rows, "{number}\t{}\t{}", at.whole_seconds(), printable(label))?;
    }
    Ok(rows.flush()?)
}
