//! Files in, claims out. Knows nothing of stores or of the file system.
//!
//! Promise: a file's kind comes from its content. A bad record is a [`Diagnostic`] and the rest loads; a file with no
//! lineage in it is an error and adds nothing.

mod dbt;
pub mod demo;
mod json;
mod openlineage;
mod plain;
mod source;

use std::{borrow::Cow, path::Path};

use model::{Claim, Context, Name, Time};
use serde::Deserialize;
use serde_json::value::RawValue;
use source::Source;
pub use source::{Diagnostic, MAX_FILE_BYTES};

pub struct Options {
    /// The OpenLineage namespace of a dbt project's warehouse, which a manifest does not hold.
    pub namespace: Option<String>,
    pub context: Context,
    /// Database or `database.schema` names in this context, each with its counterpart in production.
    pub relocations: Vec<(String, String)>,
    /// Dates what carries no date.
    pub now: Time,
}

pub struct File<'a> {
    /// As the user wrote it, for messages.
    pub shown: &'a str,
    /// The same whichever way the file was reached. A plain graph replaces the last one read from here.
    pub location: &'a Path,
    pub bytes: &'a [u8],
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
}

impl Reader {
    pub fn new(options: Options) -> Self {
        Self { options, loaded: Loaded::default(), dbt: dbt::Targets::default() }
    }

    pub fn read(&mut self, file: &File) -> Result<(), Diagnostic> {
        let bytes = source::unpack(file)?;
        let source = Source::new(file, &bytes)?;
        let mut opening = source.text().chars().filter(|character| !character.is_whitespace());
        let claims = match (opening.next(), opening.next()) {
            (None, _) => return Err(source.about_file("the file is empty")),
            (Some('{'), _) | (Some('['), Some('{' | '[' | ']')) => self.read_json(&source),
            _ => plain::read_csv(&source, &self.options).map(|claim| vec![claim]),
        }?;
        self.loaded.claims.extend(claims);
        self.loaded.diagnostics.extend(source.into_diagnostics());
        Ok(())
    }

    pub fn finish(mut self) -> Result<Loaded, Diagnostic> {
        self.dbt.finish(&self.options, &mut self.loaded)?;
        Ok(self.loaded)
    }

    fn read_json(&mut self, source: &Source) -> Result<Vec<Claim>, Diagnostic> {
        let is_object = source.text().trim_start().starts_with('{');
        if let Some(Ok(top)) = is_object.then(|| serde_json::from_str::<Top>(source.text())) {
            if let Some(claims) = self.dbt.read(&top, source, &self.options) {
                return claims;
            }
            if top.edges.is_some() {
                return plain::read_json(&top, source, &self.options).map(|claim| vec![claim]);
            }
        }
        openlineage::read(source, &self.options)
    }
}

impl Options {
    pub fn new(now: Time) -> Self {
        Self { namespace: None, context: Context::default(), relocations: Vec::new(), now }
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

/// Producers write an empty string where they have nothing to say.
fn said(text: Option<impl AsRef<str>>) -> Option<String> {
    text.map(|text| text.as_ref().trim().to_owned()).filter(|text| !text.is_empty())
}

/// A link fit to keep and to put in a page: to the web, and without credentials.
fn web_link(url: Option<impl AsRef<str>>) -> Option<String> {
    let url = said(url).filter(|url| url.starts_with("https://") || url.starts_with("http://"))?;
    Some(model::without_credentials(&url).into_owned())
}
