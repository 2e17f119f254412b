//! From PATHs to claims: finds the files that they mean, and reads them.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context as _, Result, bail, ensure};
use foldhash::HashSet;
use formats::{Diagnostic, File, MAX_FILE_BYTES, Options, Reader};
use model::{Claim, Context};

use crate::{arguments::Naming, output};

const MANIFEST: &str = "manifest.json";
const BESIDE_MANIFEST: [&str; 3] = ["catalog.json", "run_results.json", "sources.json"];
const EXTENSIONS: [&str; 6] = ["json", "jsonl", "ndjson", "gz", "csv", "tsv"];

/// More would only wait for the file.
const MAX_THREADS: usize = 6;

/// Warnings printed for one file before the rest are only counted.
const WARNINGS_SHOWN: usize = 20;

pub struct Files {
    paths: Vec<PathBuf>,
    naming: Naming,
    context: Context,
}

pub struct Read {
    pub claims: Vec<Claim>,
    /// Those that were read.
    pub files: HashSet<PathBuf>,
}

/// Changes whenever one of the files does.
pub type Fingerprint = Vec<(PathBuf, Option<(u64, SystemTime)>)>;

struct Found {
    path: PathBuf,
    /// Named by the user, or a project's manifest. Any other file that cannot be read is passed over with a warning.
    is_required: bool,
}

impl Files {
    pub fn new(paths: Vec<PathBuf>, naming: Naming, context: Context) -> Self {
        Self { paths, naming, context }
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// The paths as they were given.
    pub fn label(&self) -> String {
        self.paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" ")
    }

    /// What a companion needs, to read the files as this does.
    pub fn parameters(&self) -> String {
        let mut parameters = form_urlencoded::Serializer::new(String::new());
        parameters
            .append_pair("context", self.context.as_str())
            .extend_pairs(self.naming.namespace.iter().map(|it| ("namespace", it)));
        parameters
            .extend_pairs(self.naming.relocations.iter().map(|(from, to)| ("map", format!("{from}={to}"))))
            .finish()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let stamp = |path: &Path| fs::metadata(path).and_then(|it| Ok((it.len(), it.modified()?))).ok();
        let found = self.paths.iter().flat_map(|path| find(path).unwrap_or_default());
        found.map(|Found { path, .. }| (path.clone(), stamp(&path))).collect()
    }

    /// Prints the warnings. Files in `known` were read well before, and must be now.
    pub fn read(&self, known: &HashSet<PathBuf>) -> Result<Read> {
        let mut reader = Reader::new(Options {
            namespace: self.naming.namespace.clone(),
            relocations: self.naming.relocations.clone(),
            context: self.context.clone(),
            threads: std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS)),
            ..Options::new(crate::now())
        });
        let found = self.paths.iter().map(|path| find(path)).collect::<Result<Vec<_>>>()?;
        let size = |file: &Found| fs::metadata(&file.path).map_or(0, |metadata| metadata.len());
        let bar =
            crate::progress_bar(found.iter().flatten().map(size).sum(), "Reading {wide_bar} {bytes}/{total_bytes}");
        let (mut done, mut skipped) = (HashSet::default(), Vec::new());
        for (path, files) in self.paths.iter().zip(&found) {
            let before = skipped.len();
            for file in files {
                match read_once(&file.path, &mut reader, &mut done) {
                    Err(diagnostic) if file.is_required || known.contains(&location(&file.path)) => {
                        return Err(diagnostic.into());
                    }
                    result => skipped.extend(result.err()),
                }
                bar.inc(size(file));
            }
            if skipped.len() - before == files.len() {
                bar.suspend(|| warn(&skipped));
                bail!("{}: the folder has no dbt artifacts, OpenLineage events or other lineage", path.display());
            }
        }
        drop(bar);
        let loaded = reader.finish()?;
        skipped.iter_mut().for_each(|diagnostic| diagnostic.cause.push_str("; the file is left out"));
        warn(&skipped);
        warn(&loaded.diagnostics);
        Ok(Read { claims: loaded.claims, files: done })
    }
}

impl Read {
    pub fn summary(&self) -> String {
        let names: HashSet<_> = self.claims.iter().flat_map(|claim| &claim.mentions).map(|it| &it.name.id).collect();
        let flows = self.claims.iter().flat_map(|claim| claim.flows.iter().map(move |flow| (claim, flow)));
        let edges: HashSet<_> = flows.map(|(claim, flow)| (claim.id_of(flow.from), claim.id_of(flow.to))).collect();
        let [names, edges, files] = [(names.len(), "asset"), (edges.len(), "edge"), (self.files.len(), "file")]
            .map(|(n, noun)| output::count(n, noun));
        format!("{names} and {edges} from {files}")
    }
}

fn read_once(path: &Path, reader: &mut Reader, done: &mut HashSet<PathBuf>) -> Result<(), Diagnostic> {
    let shown = path.display().to_string();
    let failed = |error| Diagnostic::about_file(&shown, error);
    let location = location(path);
    if done.contains(&location) {
        return Ok(());
    }
    let size = fs::metadata(path).map_err(failed)?.len();
    if size > MAX_FILE_BYTES {
        return Err(Diagnostic::about_file(&shown, "the file is larger than the limit of 2 GiB"));
    }
    reader.read(&File { shown: &shown, location: &location }, fs::File::open(path).map_err(failed)?, size as usize)?;
    done.insert(location);
    Ok(())
}

/// A pipe has no canonical path.
fn location(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn find(path: &Path) -> Result<Vec<Found>> {
    if !fs::metadata(path).with_context(|| path.display().to_string())?.is_dir() {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let manifest = path.with_file_name(MANIFEST);
        let mut found = vec![Found { path: path.to_owned(), is_required: true }];
        if (name == MANIFEST || BESIDE_MANIFEST.contains(&name)) && manifest.is_file() {
            found.extend(target(&manifest));
        }
        return Ok(found);
    }
    let mut found = Vec::new();
    let mut entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry?;
        let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        if !entry.file_type().is_dir() {
            let extension = entry.path().extension().and_then(|it| it.to_str()).unwrap_or_default().to_lowercase();
            if !is_hidden && EXTENSIONS.contains(&extension.as_str()) {
                found.push(Found { path: entry.into_path(), is_required: false });
            }
            continue;
        }
        // A dbt project's seeds and compiled files are not lineage, so nothing else in it is read.
        let is_project = entry.path().join("dbt_project.yml").is_file();
        let manifests = [entry.path().join("target").join(MANIFEST), entry.path().join(MANIFEST)];
        let manifest = manifests.into_iter().skip(usize::from(!is_project)).find(|manifest| manifest.is_file());
        if is_hidden || is_project || manifest.is_some() {
            entries.skip_current_dir();
        }
        let unparsed = "this dbt project has no target/manifest.json; run `dbt parse` in it, or give its target folder";
        ensure!(is_hidden || !is_project || manifest.is_some(), "{}: {unparsed}", entry.path().display());
        found.extend(manifest.filter(|_| !is_hidden).iter().flat_map(|manifest| target(manifest)));
    }
    Ok(found)
}

/// A manifest, and the artifacts beside it.
fn target(manifest: &Path) -> Vec<Found> {
    let beside = BESIDE_MANIFEST.iter().map(|name| manifest.with_file_name(name)).filter(|path| path.is_file());
    let beside = beside.map(|path| Found { path, is_required: false });
    [Found { path: manifest.to_owned(), is_required: true }].into_iter().chain(beside).collect()
}

fn warn(diagnostics: &[Diagnostic]) {
    for same_file in diagnostics.chunk_by(|a, b| a.file == b.file) {
        for diagnostic in same_file.iter().take(WARNINGS_SHOWN) {
            crate::warn(diagnostic.to_string());
        }
        if let Some(rest @ [next, ..]) = same_file.get(WARNINGS_SHOWN..) {
            crate::warn(format!("{}: and {} more", next.file, rest.len()));
        }
    }
}
