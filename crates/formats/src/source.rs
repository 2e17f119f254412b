//! One file as text, and messages that point into it.

use std::{
    borrow::Cow,
    cell::{OnceCell, RefCell},
    cmp::Ordering,
    fmt,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use crate::File;

/// After unpacking. The largest manifests are a tenth of this.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// For one file. Each takes far more memory than the record that it is about.
pub const MAX_WARNINGS: usize = 10_000;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Diagnostic {
    pub file: String,
    /// Line and column, from 1. Absent when it is about the whole file.
    pub place: Option<(usize, usize)>,
    pub cause: String,
}

impl Diagnostic {
    pub fn about_file(file: &str, cause: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), place: None, cause: cause.to_string() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some((line, column)) => write!(out, "{}:{line}:{column}: {}", self.file, self.cause),
            None => write!(out, "{}: {}", self.file, self.cause),
        }
    }
}

/// A file's bytes, out of their gzip if they are in one. Reading past the limit is an error.
pub fn unpacked<'a>(input: impl Read + Send + 'a, limit: u64) -> io::Result<impl BufRead + Send + 'a> {
    const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
    let mut input = BufReader::new(input);
    let is_packed = input.fill_buf()?.starts_with(&GZIP_MAGIC);
    let inner: Box<dyn Read + Send> =
        if is_packed { Box::new(flate2::bufread::MultiGzDecoder::new(input)) } else { Box::new(input) };
    Ok(BufReader::new(Limited { inner, is_packed, done: 0, limit }))
}

/// How many bytes [`unpacked`] gives, without holding them.
pub fn unpacked_size(bytes: &[u8], limit: u64) -> io::Result<usize> {
    io::copy(&mut unpacked(bytes, limit)?, &mut io::sink()).map(|size| size as usize)
}

struct Limited<'a> {
    inner: Box<dyn Read + Send + 'a>,
    is_packed: bool,
    done: u64,
    limit: u64,
}

impl Read for Limited<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged =
            |error| if self.is_packed { io::Error::other(format!("the gzip data is damaged: {error}")) } else { error };
        let count = self.inner.read(buffer).map_err(damaged)?;
        self.done += count as u64;
        if self.done <= self.limit {
            return Ok(count);
        }
        let verb = if self.is_packed { "it unpacks to more" } else { "the file is larger" };
        Err(io::Error::other(format!("{verb} than the limit of {} MiB", self.limit >> 20)))
    }
}

pub struct Source<'a> {
    pub shown: &'a str,
    pub location: &'a Path,
    text: Cow<'a, str>,
    line_starts: OnceCell<Vec<usize>>,
    diagnostics: RefCell<Vec<Diagnostic>>,
}

impl<'a> Source<'a> {
    pub fn new(file: &File<'a>, bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let (shown, location) = (file.shown, file.location);
        let source = Self { shown, location, text, line_starts: OnceCell::new(), diagnostics: RefCell::default() };
        match is_malformed.then(|| source.text.find([char::REPLACEMENT_CHARACTER, '\0'])).flatten() {
            Some(at) => Err(source.at(&source.text[at..], "this is not UTF-8 text; save the file as UTF-8")),
            None => Ok(source),
        }
    }

    pub fn of_body(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        Self::new(&File { shown: "body", location: Path::new("") }, bytes)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// A message about the place where `part`, a slice of the text, starts.
    pub fn at(&self, part: &str, cause: impl fmt::Display) -> Diagnostic {
        let offset = (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize).min(self.text.len());
        let starts = self.line_starts.get_or_init(|| {
            let ends = self.text.match_indices(['\n', '\r']).filter(|&(at, _)| !self.text[at..].starts_with("\r\n"));
            [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        Diagnostic { place: Some((line, offset - starts[line - 1] + 1)), ..self.about_file(cause) }
    }

    pub fn about_file(&self, cause: impl fmt::Display) -> Diagnostic {
        Diagnostic::about_file(self.shown, cause)
    }

    pub fn warn(&self, diagnostic: Diagnostic) {
        let mut all = self.diagnostics.borrow_mut();
        match all.len().cmp(&MAX_WARNINGS) {
            Ordering::Less => all.push(diagnostic),
            Ordering::Equal => all
                .push(self.about_file(format!("there are over {MAX_WARNINGS} warnings, and the rest are not listed"))),
            Ordering::Greater => {}
        }
    }

    pub fn warnings(&self) -> usize {
        self.diagnostics.borrow().len()
    }

    /// The error for a file of which no record could be read: why the first could not, or else `cause`.
    pub fn nothing_read(&self, cause: &str) -> Diagnostic {
        self.diagnostics.borrow().first().cloned().unwrap_or_else(|| self.about_file(cause))
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics.into_inner()
    }
}
