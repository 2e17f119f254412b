//! Many events: in a request, in a file, or in JSON Lines that are never held whole.

use std::{
    io::{self, BufRead, Read},
    sync::Mutex,
    thread,
};

use model::Claim;
use serde_json::value::RawValue;

use super::{
    Described, event,
    facets::{Entity, Event},
};
use crate::{
    File, Loaded, Options,
    source::{Diagnostic, MAX_WARNINGS, Source},
};

/// In one request.
const MAX_EVENTS: usize = 10_000;
const LOT_BYTES: u64 = 1 << 20;
const MAX_EVENT_BYTES: u64 = 256 << 20;

pub struct Events {
    /// For each event, its claims or why it has none.
    pub read: Vec<Result<Vec<Claim>, Diagnostic>>,
    pub warnings: Vec<Diagnostic>,
}

/// The body of a request: one event, or an array of them.
pub fn events(body: &[u8], options: &Options, described: &Described) -> Result<Events, Diagnostic> {
    // Relocations change what a name means.
    let (source, apart) = (Source::of_body(body)?, Described::default());
    let described = if options.relocations.is_empty() { described } else { &apart };
    let read = match sound(source.text(), &source, options, described) {
        Some(claims) => vec![claims],
        None => {
            source.whole_records(MAX_EVENTS)?.into_iter().map(|raw| record(raw, &source, options, described)).collect()
        }
    };
    Ok(Events { read, warnings: source.into_diagnostics() })
}

pub(crate) fn read(records: &[&RawValue], source: &Source, options: &Options) -> Result<Vec<Claim>, Diagnostic> {
    let (described, mut claims) = (Described::default(), Vec::new());
    for raw in records {
        record(raw, source, options, &described)
            .map_or_else(|diagnostic| source.warn(diagnostic), |own| claims.extend(own));
    }
    if claims.is_empty() { Err(source.nothing_read("there are no events in it")) } else { Ok(claims) }
}

/// Whether a file's first line is a whole event.
pub(crate) fn opens_lines(line: &[u8]) -> bool {
    line.starts_with(b"{")
        && serde_json::from_slice::<Event<Entity>>(line).is_ok_and(|event| event.job.or(event.dataset).is_some())
}

/// Each thread takes the next megabyte of lines in turn.
pub(crate) fn read_lines(file: &File, lines: impl BufRead + Send, options: &Options) -> Result<Loaded, Diagnostic> {
    let (next, described) = (Mutex::new((lines, 0)), Described::default());
    let take = |lot: &mut Vec<u8>| -> io::Result<usize> {
        let (lines, passed) = &mut *next.lock().expect("no holder of the lock panics");
        lot.clear();
        lines.take(LOT_BYTES).read_to_end(lot)?;
        // An event may be printed over many lines, of which only the first starts with a brace.
        let mut rest = lines.take(MAX_EVENT_BYTES);
        while rest.read_until(b'\n', lot)? > 0 && !rest.fill_buf()?.starts_with(b"{") {}
        if rest.limit() == 0 {
            return Err(io::Error::other(format!("an event is over the limit of {} MiB", MAX_EVENT_BYTES >> 20)));
        }
        Ok(std::mem::replace(passed, *passed + memchr::memchr_iter(b'\n', lot).count()))
    };
    let work = || {
        let (mut lot, mut loaded) = (Vec::new(), Loaded::default());
        loop {
            let passed = take(&mut lot).map_err(|error| Diagnostic::about_file(file.shown, error))?;
            if lot.is_empty() {
                return Ok(loaded);
            }
            let moved =
                |it: Diagnostic| Diagnostic { place: it.place.map(|(line, column)| (line + passed, column)), ..it };
            let source = Source::new(file, &lot).map_err(moved)?;
            read_lot(&source, options, &described, &mut loaded.claims);
            let room = (MAX_WARNINGS + 1).saturating_sub(loaded.diagnostics.len());
            loaded.diagnostics.extend(source.into_diagnostics().into_iter().take(room).map(moved));
        }
    };
    let mut loaded = thread::scope(|scope| {
        let others: Vec<_> = (1..options.threads).map(|_| scope.spawn(work)).collect();
        others.into_iter().fold(work(), |all: Result<Loaded, Diagnostic>, other| {
            let (mut all, more) = (all?, other.join().expect("reading does not panic")?);
            all.claims.extend(more.claims);
            all.diagnostics.extend(more.diagnostics);
            Ok(all)
        })
    })?;
    loaded.diagnostics.sort_by_key(|diagnostic| diagnostic.place.unwrap_or((usize::MAX, 0)));
    match loaded.diagnostics.first() {
        Some(first) if loaded.claims.is_empty() => Err(first.clone()),
        _ => Ok(loaded),
    }
}

fn read_lot(source: &Source, options: &Options, described: &Described, claims: &mut Vec<Claim>) {
    let (text, mut start) = (source.text(), 0);
    for end in memchr::memmem::find_iter(text.as_bytes(), "\n{").chain([text.len()]) {
        let piece = &text[std::mem::replace(&mut start, end)..end];
        let mut keep = |read: Result<Vec<Claim>, _>| {
            read.map_or_else(|diagnostic| source.warn(diagnostic), |own| claims.extend(own))
        };
        match sound(piece.trim_start(), source, options, described) {
            Some(read) => keep(read),
            None => source.records_in(piece).into_iter().for_each(|raw| keep(record(raw, source, options, described))),
        }
    }
}

/// Reads a text in one pass. Nothing unless it is one event in which all is as it should be.
fn sound(
    text: &str,
    source: &Source,
    options: &Options,
    described: &Described,
) -> Option<Result<Vec<Claim>, Diagnostic>> {
    let parsed = serde_json::from_str(Some(text).filter(|text| text.starts_with('{'))?).ok()?;
    Some(event(&parsed, text, source, options, described))
}

fn record(raw: &RawValue, source: &Source, options: &Options, described: &Described) -> Result<Vec<Claim>, Diagnostic> {
    sound(raw.get(), source, options, described).unwrap_or_else(|| {
        let Event { event_time, event_type, producer, run, job, dataset, inputs, outputs } =
            source.parse(raw, "this is not an OpenLineage event")?;
        let [inputs, outputs] = [inputs, outputs].map(|list: Option<Vec<&RawValue>>| {
            Some(list?.into_iter().filter_map(|raw| source.optional(Some(raw), "the dataset is left out")).collect())
        });
        event(
            &Event { event_time, event_type, producer, run, job, dataset, inputs, outputs },
            raw.get(),
            source,
            options,
            described,
        )
    })
}
