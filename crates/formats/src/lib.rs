//! Files in, claims out. Knows nothing of stores or of the file system.
//!
//! Promise: a file's kind comes from its content. A bad record is a [`Diagnostic`] and the rest loads; a file with no
//! lineage in it is an error and adds nothing.

pub mod claims;
mod databricks;
mod datahub;
mod dbt;
pub mod demo;
mod json;
mod openlineage;
mod plain;
mod sheet;
mod snowflake;
mod source;
mod text;

use std::{
    borrow::Cow,
    io::{BufRead, Read},
    path::Path,
};

use model::{Claim, Context, Name, Time};
pub use openlineage::{Described, Events, events};
use serde::Deserialize;
use serde_json::value::RawValue;
use sheet::Sheet;
use source::Source;
pub use source::{Diagnostic, MAX_FILE_BYTES, unpacked_size};
use text::{said, web_link};

/// A file whose first line is an event, and no longer than this, is read as it comes.
const FIRST_LINE_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Options {
    /// The OpenLineage namespace of the warehouse, for the files that do not say which server they mean.
    pub namespace: Option<String>,
    pub context: Context,
    /// Database or `database.schema` names in this context, each with its counterpart in production.
    pub relocations: Vec<(String, String)>,
    /// Dates what carries no date.
    pub now: Time,

    /// For reading events. With one, none is started.
    pub threads: usize,
}

pub struct File<'a> {
    /// As the user wrote it, for messages.
    pub shown: &'a str,
    /// The same whichever way the file was reached. A plain graph replaces the last one read from here.
    pub location: &'a Path,
}

#[derive(Default)]
pub struct Loaded {
    pub claims: Vec<Claim>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads files one by one. dbt's results name nodes of a manifest, so they wait for [`finish`](Self::finish).
pub struct Reader {
    options: Options,
    loaded: Loaded,
    dbt: dbt::Targets,
}

/// The keys that tell one kind of JSON file from another.
#[derive(Deserialize)]
struct Top<'a> {
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
    nodes: Option<&'a RawValue>,
    edges: Option<&'a RawValue>,
    results: Option<&'a RawValue>,
    sources: Option<&'a RawValue>,
    exposures: Option<&'a RawValue>,
    metrics: Option<&'a RawValue>,
    semantic_models: Option<&'a RawValue>,
    saved_queries: Option<&'a RawValue>,
    unit_tests: Option<&'a RawValue>,
    functions: Option<&'a RawValue>,
    groups: Option<&'a RawValue>,
    args: Option<&'a RawValue>,
    watershed: Option<&'a RawValue>,
}

impl Reader {
    pub fn new(options: Options) -> Self {
        Self { options, loaded: Loaded::default(), dbt: dbt::Targets::default() }
    }

    /// `size` is that of `input`, if it is known.
    pub fn read(&mut self, file: &File, input: impl Read + Send, size: usize) -> Result<(), Diagnostic> {
        let failed = |error| Diagnostic::about_file(file.shown, error);
        let (mut input, mut bytes) = (source::unpacked(input, MAX_FILE_BYTES).map_err(failed)?, Vec::new());
        input.by_ref().take(FIRST_LINE_BYTES).read_until(b'\n', &mut bytes).map_err(failed)?;
        if bytes.ends_with(b"\n") && openlineage::opens_lines(&bytes) {
            let Loaded { claims, diagnostics } = openlineage::read_lines(file, bytes.chain(input), &self.options)?;
            self.loaded.diagnostics.extend(diagnostics);
            self.keep(claims);
            return Ok(());
        }
        bytes.reserve_exact(size);
        input.read_to_end(&mut bytes).map_err(failed)?;
        let source = Source::new(file, &bytes)?;
        let mut opening = source.text().chars().filter(|character| !character.is_whitespace());
        let claims = match (opening.next(), opening.next()) {
            (None, _) => return Err(source.about_file("the file is empty")),
            (Some('{'), _) | (Some('['), Some('{' | '[' | ']')) => self.read_json(&source),
            _ => self.read_csv(&source),
        }?;
        self.keep(claims);
        self.loaded.diagnostics.extend(source.into_diagnostics());
        Ok(())
    }

    pub fn finish(mut self) -> Result<Loaded, Diagnostic> {
        self.dbt.finish(&self.options, &mut self.loaded)?;
        Ok(self.loaded)
    }

    fn keep(&mut self, claims: Vec<Claim>) {
        // A copy would double what is most often the only large file.
        if self.loaded.claims.is_empty() { self.loaded.claims = claims } else { self.loaded.claims.extend(claims) }
    }

    fn read_json(&mut self, source: &Source) -> Result<Vec<Claim>, Diagnostic> {
        let is_object = source.text().trim_start().starts_with('{');
        if let Some(Ok(top)) = is_object.then(|| serde_json::from_str::<Top>(source.text())) {
            if let Some(version) = top.watershed {
                return claims::read(version, source, &self.options);
            }
            if let Some(claims) = self.dbt.read(&top, source, &self.options) {
                return claims;
            }
            if top.edges.is_some() {
                return plain::read_json(&top, source, &self.options).map(|claim| vec![claim]);
            }
        }
        let records = source.records_in(source.text());
        if records.first().is_some_and(|first| datahub::is_record(first)) {
            return datahub::read(&records, source, &self.options);
        }
        openlineage::read(&records, source, &self.options)
    }

    fn read_csv(&self, source: &Source) -> Result<Vec<Claim>, Diagnostic> {
        let (text, options) = (source.text(), &self.options);
        if let Some(sheet) = Sheet::find(text, plain::COLUMNS) {
            return Ok(vec![plain::read_csv(&sheet, source, options)?]);
        }
        if let Some(sheet) = Sheet::find(text, snowflake::COLUMNS) {
            return Ok(vec![snowflake::read(&sheet, source, options)?]);
        }
        if let Some(sheet) = Sheet::find(text, databricks::COLUMNS) {
            return databricks::read(&sheet, source, options);
        }
        Err(match text.lines().take(sheet::HEADER_LINES).find(|line| line.starts_with(['{', '['])) {
            Some(json) => source.at(json, "JSON starts here, after text that is not JSON; remove that"),
            None => source.about_file(
                "this is not JSON, or a CSV whose header has `source` and `target`, or the columns of Snowflake's \
                 OBJECT_DEPENDENCIES or of a Databricks lineage table",
            ),
        })
    }
}

/// One of [`Options::relocations`], as people write it.
pub fn relocation(text: &str) -> Result<(String, String), &'static str> {
    let names = text.split_once('=').filter(|(from, to)| !from.is_empty() && !to.is_empty());
    names.map(|(from, to)| (from.to_owned(), to.to_owned())).ok_or("write it like dev.dbt_ann=analytics.marts")
}

impl Options {
    pub fn new(now: Time) -> Self {
        Self { namespace: None, context: Context::default(), relocations: Vec::new(), now, threads: 1 }
    }

    /// The namespace that was given, if it is one of this platform. Otherwise the platform alone, so that each name
    /// joins its only namesake there.
    fn namespace_on<'a>(&'a self, platform: &'a str) -> &'a str {
        self.namespace
            .as_deref()
            .filter(|it| Name::dataset(it, "_").id.platform() == Some(platform))
            .unwrap_or(platform)
    }

    /// Names a dataset as production knows it. The longest relocation that fits applies.
    fn dataset(&self, namespace: &str, name: &str) -> Name {
        let fits = |from: &str| {
            name.split_at_checked(from.len())
                .is_some_and(|(head, rest)| head.eq_ignore_ascii_case(from) && rest.starts_with('.'))
        };
        let relocation = self.relocations.iter().filter(|(from, _)| fits(from)).max_by_key(|(from, _)| from.len());
        let name: Cow<str> = relocation.map_or(name.into(), |(from, to)| [to, &name[from.len()..]].concat().into());
        Name::dataset(namespace, &name)
    }
}
