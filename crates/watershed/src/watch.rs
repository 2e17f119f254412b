//! Reloads served files when they change.
//!
//! It polls: dbt replaces its whole target folder, which ends a watch on it, and network drives send no events.

use std::{
    path::PathBuf,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use foldhash::HashSet;
use store::{Origin, Store};

use crate::{
    files::{Files, Fingerprint},
    warn,
};

const INTERVAL: Duration = Duration::from_millis(250);

pub fn start(files: Files, mut loaded: Fingerprint, mut known: HashSet<PathBuf>, store: Arc<Store>) {
    thread::spawn(move || {
        let mut previous = loaded.clone();
        loop {
            let started = Instant::now();
            let current = files.fingerprint();
            // A huge folder is looked at less often, so that watching never takes over a twentieth of a core.
            let pause = INTERVAL.max(started.elapsed() * 20);
            // The same twice in a row, so a file that is still being written is left alone.
            if current == previous && current != loaded {
                loaded.clone_from(&current);
                let reloaded = files.read(&known).and_then(|read| {
                    let summary = read.summary();
                    store.add(read.claims, Origin::Served(&files.label(), crate::now()), &mut |_, _| ())?;
                    known = read.files;
                    Ok(summary)
                });
                match reloaded {
                    Ok(summary) => eprintln!("Reloaded {summary}."),
                    Err(error) => warn(format!("{error:#}; the last good graph is still served")),
                }
            }
            previous = current;
            thread::sleep(pause);
        }
    });
}
