//! A manifest is one declaration: the whole of a project in a context. Tests become checks on what they test.

use std::sync::Arc;

use foldhash::HashMap;
use model::{Attributes, Basis, Claim, Name, Scope};
use serde_json::{Value, value::RawValue};

use super::{
    Metadata,
    node::{Node, Warehouse, people},
};
use crate::{
    Options, Top,
    json::{Entries, Text},
    said,
    source::{Diagnostic, Source},
};

/// What the other artifacts need of a manifest, by `unique_id`.
pub struct Project {
    pub name: String,
    pub assets: HashMap<String, Name>,
    /// A test's name, and the assets that it judges.
    pub tests: HashMap<String, (String, Vec<Name>)>,
}

pub fn read(
    top: &Top,
    metadata: &Metadata,
    source: &Source,
    options: &Options,
) -> Result<(Claim, Project), Diagnostic> {
    let all = entries(top, source)?;
    let (tests, nodes): (Vec<_>, Vec<_>) =
        all.iter().flatten().map(|(id, node)| (&**node, id.as_ref())).partition(|(node, _)| node.is_test());
    if nodes.is_empty() {
        return Err(source.nothing_read("the manifest has no models, sources or exposures"));
    }
    let name = project_name(metadata, &nodes);
    let scope = Scope::new("dbt", &[options.context.as_str(), &name]);
    let at = source.time(metadata.generated_at, "generated_at", options.now);
    let mut claim = Claim::new(scope, &format!("dbt project {name}"), at, Basis::Declared);

    let adapter = said(metadata.adapter_type.as_ref()).unwrap_or_else(|| "dbt".to_owned()).to_lowercase();
    let warehouse = Warehouse { adapter: &adapter, namespace: options.namespace.as_ref().unwrap_or(&adapter), options };
    let groups: Entries<Value> = source.optional(top.groups, "`groups`").unwrap_or_default();
    let group_owner = |name: &str| {
        groups
            .0
            .iter()
            .filter(|(_, group)| group["name"] == name)
            .flat_map(|(_, group)| people(&group["owner"]))
            .collect()
    };
    let mut mentions: HashMap<&str, u32> = HashMap::default();
    for (node, _) in &nodes {
        mentions
            .insert(&node.unique_id, claim.mention(node.name(&warehouse), node.attributes(&warehouse, group_owner)));
    }
    let name_of = |claim: &Claim, mention: u32| claim.mentions[mention as usize].name.clone();
    let assets = mentions.iter().map(|(&id, &mention)| (id.to_owned(), name_of(&claim, mention))).collect();
    let mut project = Project { name, assets, tests: HashMap::default() };

    for (test, _) in &tests {
        let tested: Vec<u32> = test.tested().into_iter().filter_map(|id| mentions.get(id).copied()).collect();
        for &mention in &tested {
            Arc::make_mut(&mut claim.mentions[mention as usize].attributes).checks.push(test.short_name().to_owned());
        }
        let tested = tested.into_iter().map(|mention| name_of(&claim, mention)).collect();
        project.tests.insert(test.unique_id.clone(), (test.short_name().to_owned(), tested));
    }

    for (to, (node, raw)) in (0..).zip(&nodes) {
        for parent in node.parents().filter(|parent| !project.tests.contains_key(*parent)) {
            // Dropping the edge would pass the node off as a source.
            let from = *mentions.entry(parent).or_insert_with(|| {
                let cause = format!("{} depends on {parent}, which is not in the manifest", node.unique_id);
                source.warn(source.at(raw, format!("{cause}; it shows as unresolved")));
                let attributes = Attributes { role: Some("unresolved".into()), ..Attributes::default() };
                claim.mention(Name::dataset("dbt", parent), attributes)
            });
            claim.flow(from, to);
        }
    }
    Ok((claim, project))
}

/// Nodes are boxed, since a list of them that grew by doubling would touch twice their memory.
type Section<'a> = Vec<(Text<'a>, Box<Node<'a>>)>;

fn entries<'a>(top: &Top<'a>, source: &Source) -> Result<Vec<Section<'a>>, Diagnostic> {
    let Top { nodes, sources, exposures, metrics, semantic_models, saved_queries, functions, unit_tests, .. } = *top;
    let sections = [nodes, sources, exposures, metrics, semantic_models, saved_queries, functions, unit_tests];
    let mut all = Vec::new();
    for section in sections.into_iter().flatten() {
        let one_by_one = |_| {
            let raws = source.parse::<Entries<&RawValue>>(section, "this section of the manifest")?.0.into_iter();
            Ok(raws
                .filter_map(|(id, raw)| {
                    source.optional(Some(raw), &format!("{} is left out", id.0)).map(|node| (id, node))
                })
                .collect())
        };
        let mut nodes =
            serde_json::from_str(section.get()).map(|nodes: Entries<Box<Node>>| nodes.0).or_else(one_by_one)?;
        nodes.iter_mut().for_each(|(id, node)| node.unique_id = id.0.to_string());
        all.push(nodes);
    }
    Ok(all)
}

/// Before dbt 1.6 a manifest has only `project_id`, the MD5 of the name. Finding the name keeps a project one scope
/// across that upgrade.
fn project_name(metadata: &Metadata, nodes: &[(&Node, &str)]) -> String {
    let mut packages = nodes.iter().filter_map(|(node, _)| node.package_name.as_deref());
    let id = said(metadata.project_id.as_ref());
    let by_id = || match &id {
        Some(id) => packages.find(|package| format!("{:x}", md5::compute(package)) == *id).map(str::to_owned),
        None => packages.min().map(str::to_owned),
    };
    said(metadata.project_name.as_ref()).or_else(by_id).or(id).unwrap_or_default()
}
