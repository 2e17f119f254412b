//! Watershed's own format, for what no standard carries. It is strict: a document with any fault is refused whole.

mod document;

use std::collections::BTreeMap;

pub use document::Claims;
use document::{DeclaredAsset, Definition, Pipeline, Reference, Reported};
use model::{Attributes, Basis, Claim, Column, Context, EdgeKind, Evidence, EvidenceKind, Flow, Name, Scope, Time};
use serde_json::value::RawValue;

use crate::{
    Options, said,
    source::{Diagnostic, Source},
    web_link,
};

const VERSION: u32 = 1;

struct Reading<'a> {
    document: &'a Claims,
    options: &'a Options,
    context: Context,
    at: Time,
}

/// The body of a request.
pub fn posted(body: &[u8], options: &Options) -> Result<Vec<Claim>, Diagnostic> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "an object")]
    struct Versioned<'a> {
        #[serde(borrow)]
        watershed: &'a RawValue,
    }
    let source = Source::of_body(body)?;
    let Versioned { watershed } = source.parse(source.whole()?, "these are not Watershed claims")?;
    read(watershed, &source, options)
}

pub(crate) fn read(version: &RawValue, source: &Source, options: &Options) -> Result<Vec<Claim>, Diagnostic> {
    let version: u32 = source.parse(version, "`watershed` is the format's version")?;
    if version != VERSION {
        return Err(source.about_file(format!("it has version {version}, and this Watershed reads version {VERSION}")));
    }
    let document: Claims = source.parse(source.whole()?, "these are not Watershed claims")?;

    let context = document.context.as_deref().map_or(options.context.clone(), Context::new);
    let reading = Reading { at: document.at.unwrap_or(options.now), document: &document, options, context };
    reading.claims().map_err(|cause| source.about_file(cause))
}

impl Reading<'_> {
    fn claims(&self) -> Result<Vec<Claim>, String> {
        let Claims { source, assets, pipelines, results, .. } = self.document;
        let source = said(Some(source)).ok_or("`source` is empty")?;
        let blank = |family, basis| {
            Claim::new(
                Scope::new(family, &[self.context.as_str(), &format!("source {source}")]),
                &source,
                self.at,
                basis,
            )
        };
        let mut claims = Vec::new();
        if let Some(assets) = assets {
            let mut claim = blank("claims", Basis::Declared);
            for (at, asset) in assets.iter().enumerate() {
                self.asset(asset, &mut claim).map_err(|cause| format!("assets[{at}]: {cause}"))?;
            }
            claims.push(claim);
        }
        for (at, pipeline) in pipelines.iter().enumerate() {
            claims.extend(self.pipeline(pipeline).map_err(|cause| format!("pipelines[{at}]: {cause}"))?);
        }
        let mut claim = blank("claims results", Basis::Noted);
        for (at, result) in results.iter().enumerate() {
            self.result(result, &mut claim).map_err(|cause| format!("results[{at}]: {cause}"))?;
        }
        claims.extend((!results.is_empty()).then_some(claim));
        if claims.is_empty() { Err("it has no `assets`, `pipelines` or `results`".into()) } else { Ok(claims) }
    }

    fn asset(&self, asset: &DeclaredAsset, claim: &mut Claim) -> Result<(), String> {
        let column = |it: &document::DeclaredColumn| Column {
            name: it.name.clone(),
            data_type: said(it.data_type.as_ref()),
            description: said(it.description.as_ref()),
        };
        let mut properties: BTreeMap<_, _> =
            asset.properties.iter().filter_map(|(key, value)| Some((key.clone(), said(Some(value))?))).collect();
        properties.extend(web_link(asset.url.as_ref()).map(|url| ("url".to_owned(), url)));
        let relations = [
            ("connection", &asset.connections[..]),
            ("compute", asset.compute.as_slice()),
            ("policy", &asset.policies),
        ];
        properties.extend(named(&relations));
        properties.extend(self.defined(&relations, &asset.owners));
        let attributes = Attributes {
            builds: true,
            kind: asset.kind,
            platform: said(asset.platform.as_ref()).map(|word| word.to_lowercase()),
            description: said(asset.description.as_ref()),
            owners: words(&asset.owners),
            tags: words(&asset.tags),
            columns: asset.columns.as_ref().map(|columns| columns.iter().map(column).collect()),
            properties,
            ..Attributes::default()
        };
        let own =
            claim.mention(self.options.dataset(self.namespace(&asset.namespace), required(&asset.name)?), attributes);
        claim.mentions[own as usize].aliases =
            asset.aliases.iter().map(|it| self.dataset(it)).collect::<Result<_, _>>()?;
        for input in &asset.inputs {
            let input = claim.mention(self.dataset(input)?, Attributes::default());
            claim.flow(input, own);
        }
        Ok(())
    }

    /// What is fixed by its version, and what is not.
    fn pipeline(&self, pipeline: &Pipeline) -> Result<[Claim; 2], String> {
        let (namespace, name) = (self.namespace(&pipeline.namespace), required(&pipeline.name)?);
        let version = said(Some(&pipeline.version)).ok_or("`version` is empty")?;
        let (own, at) = (Name::job(namespace, name), pipeline.published_at.unwrap_or(self.at));
        let blank = |family, at, basis| {
            Claim::new(
                Scope::new(family, &[self.context.as_str(), own.id.as_str()]),
                &format!("pipeline {}", own.spelling),
                at,
                basis,
            )
        };
        let mut fixed = Claim { version: Some(version.clone()), ..blank("pipeline", at, Basis::Published) };
        let mut loose = blank("pipeline notes", at.max(self.at), Basis::Noted);
        // In one order, so that a version is the same however its lists are sorted.
        let tasks: BTreeMap<&str, _> = pipeline.tasks.iter().map(|task| (task.name.trim(), task)).collect();
        if tasks.len() < pipeline.tasks.len() {
            return Err("two of its tasks have one name".into());
        }
        for (task_name, task) in &tasks {
            let job = Name::job(namespace, &format!("{name}.{}", required(task_name)?));
            let compute = task.compute.as_ref().or(pipeline.compute.as_ref()).cloned();
            let relations = [
                ("connection", &task.connections[..]),
                ("compute", compute.as_slice()),
                ("policy", &pipeline.policies),
            ];
            let published = [("pipeline", format!("{}\n{0}@{version}", own.spelling)), ("version", version.clone())];
            let properties = named(&relations[..2]).chain(published.map(|it| (it.0.to_owned(), it.1))).collect();
            fixed.mention(
                job.clone(),
                Attributes {
                    builds: true,
                    parent: Some(own.spelling.to_string()),
                    properties,
                    ..Attributes::default()
                },
            );
            let link = web_link(pipeline.url.as_ref()).map(|url| ("url".to_owned(), url));
            let attributes = Attributes {
                builds: true,
                platform: said(pipeline.platform.as_ref()).map(|word| word.to_lowercase()),
                description: said(task.description.as_ref()),
                owners: words(&pipeline.owners),
                tags: words(&pipeline.tags),
                properties: named(&relations[2..])
                    .chain(self.defined(&relations, &pipeline.owners))
                    .chain(link)
                    .collect(),
                ..Attributes::default()
            };
            loose.mention(job, attributes);
        }
        let places: BTreeMap<&str, u32> = tasks.keys().copied().zip(0..).collect();
        for (task, job) in tasks.values().zip(0..) {
            let find = |other: &String| {
                places
                    .get(other.trim())
                    .copied()
                    .ok_or_else(|| format!("task {} comes after \"{other}\", which is not among its tasks", task.name))
            };
            let mut triggers = task.after.iter().map(find).collect::<Result<Vec<_>, _>>()?;
            triggers.sort_unstable();
            fixed.flows.extend(triggers.into_iter().map(|from| Flow {
                from,
                to: job,
                kind: EdgeKind::Trigger,
                via: None,
            }));
            for (datasets, are_inputs) in [(&task.inputs, true), (&task.outputs, false)] {
                let mut names = datasets.iter().map(|it| self.dataset(it)).collect::<Result<Vec<_>, _>>()?;
                names.sort_by(|a, b| a.id.cmp(&b.id));
                for name in names {
                    let dataset = fixed.mention(name, Attributes::default());
                    if are_inputs { fixed.flow(dataset, job) } else { fixed.flow(job, dataset) }
                }
            }
        }
        Ok([fixed, loose])
    }

    fn result(&self, result: &Reported, claim: &mut Claim) -> Result<(), String> {
        let name = match (&result.asset, &result.job) {
            (Some(asset), None) => self.dataset(asset)?,
            (None, Some(job)) => self.parts(job).map(|(namespace, name)| Name::job(namespace, name))?,
            _ => return Err("give either `asset` or `job`".into()),
        };
        let check = said(result.check.as_ref())
            .or((result.kind == EvidenceKind::Run).then(|| "run".to_owned()))
            .ok_or("it needs a `check`")?;
        let evidence = Evidence {
            run: said(result.run.as_ref()),
            attempt: result.attempt,
            confidence: Some(result.confidence.unwrap_or(100))
                .filter(|&percent| percent <= 100)
                .ok_or("`confidence` is at most 100")?,
            failures: result.failures,
            link: web_link(result.link.as_ref()),
            ..Evidence::new(result.kind, &check, result.outcome, result.at.unwrap_or(self.at), &self.context)
        };
        let mention = claim.mention(name, Attributes::default());
        claim.attest(mention, evidence);
        Ok(())
    }

    /// A property such as `policy retention` for each thing named that the document describes.
    fn defined(&self, relations: &[(&str, &[String]); 3], owners: &Option<Vec<String>>) -> Vec<(String, String)> {
        let Claims { connections, compute, policies, owners: people, .. } = self.document;
        let all = relations.iter().copied().chain([("owner", owners.as_deref().unwrap_or_default())]);
        let describe = |((relation, names), definitions): ((&str, &[String]), &Vec<Definition>)| {
            let property = |it: &Definition| {
                let lines: Vec<_> =
                    [&it.description, &it.url].into_iter().filter_map(|line| said(line.as_ref())).collect();
                Some((format!("{relation} {}", said(Some(&it.name))?), said(Some(lines.join("\n")))?))
            };
            definitions.iter().filter(|it| names.contains(&it.name)).filter_map(property).collect::<Vec<_>>()
        };
        all.zip([connections, compute, policies, people]).flat_map(describe).collect()
    }

    fn dataset(&self, reference: &Reference) -> Result<Name, String> {
        self.parts(reference).map(|(namespace, name)| self.options.dataset(namespace, name))
    }

    fn parts<'r>(&'r self, reference: &'r Reference) -> Result<(&'r str, &'r str), String> {
        match reference {
            Reference::Name(name) => Ok((self.namespace(&None), required(name)?)),
            Reference::Full { namespace, name } => Ok((namespace, required(name)?)),
        }
    }

    fn namespace<'r>(&'r self, own: &'r Option<String>) -> &'r str {
        own.as_ref().or(self.document.namespace.as_ref()).or(self.options.namespace.as_ref()).map_or("", String::as_str)
    }
}

fn named<'r>(relations: &'r [(&str, &[String])]) -> impl Iterator<Item = (String, String)> + 'r {
    relations.iter().filter_map(|(relation, names)| {
        let mut names: Vec<_> = names.iter().filter_map(|name| said(Some(name))).collect();
        names.sort_unstable();
        (!names.is_empty()).then(|| ((*relation).to_owned(), names.join("\n")))
    })
}

fn words(list: &Option<Vec<String>>) -> Option<Vec<String>> {
    list.as_ref().map(|words| words.iter().filter_map(|word| said(Some(word))).collect())
}

fn required(name: &str) -> Result<&str, String> {
    Some(name.trim()).filter(|name| !name.is_empty()).ok_or_else(|| "a name is empty".to_owned())
}
