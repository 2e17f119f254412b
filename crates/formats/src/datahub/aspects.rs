//! What each aspect says. This is the allow-list: custom properties, SQL and all other aspects are never kept.

use model::{Attributes, Claim, Column, EdgeKind, Flow, Kind};
use serde_json::Value;

use super::urn::{self, Entity};
use crate::{Options, said, web_link};

pub const READ: [&str; 16] = [
    "upstreamLineage",
    "dataJobInputOutput",
    "dataJobInfo",
    "chartInfo",
    "dashboardInfo",
    "datasetProperties",
    "editableDatasetProperties",
    "schemaMetadata",
    "subTypes",
    "ownership",
    "globalTags",
    "structuredProperties",
    "siblings",
    "mlModelProperties",
    "mlModelTrainingData",
    "status",
];

/// The fields that hold an entity's inputs, each with the key of the URN where its items are objects.
const INPUTS: [(&str, &str); 14] = [
    ("upstreams", "dataset"),
    ("trainingData", "dataset"),
    ("trainingJobs", ""),
    ("inputs", "string"),
    ("inputEdges", "destinationUrn"),
    ("inputDatasets", ""),
    ("inputDatasetEdges", "destinationUrn"),
    ("inputDatajobs", ""),
    ("inputDatajobEdges", "destinationUrn"),
    ("charts", ""),
    ("chartEdges", "destinationUrn"),
    ("datasets", ""),
    ("datasetEdges", "destinationUrn"),
    ("dashboards", "destinationUrn"),
];
const OUTPUTS: [(&str, &str); 2] = [("outputDatasets", ""), ("outputDatasetEdges", "destinationUrn")];

pub fn texts<'v>(list: &'v Value, key: &'v str) -> impl Iterator<Item = &'v str> {
    list.as_array().into_iter().flatten().filter_map(move |item| item.as_str().or(item[key].as_str()))
}

/// Adds the entity, and the others that the aspect links it to. `is_twin` tells its siblings.
pub fn declare(
    claim: &mut Claim,
    entity: &Entity,
    aspect: &str,
    body: &Value,
    options: &Options,
    is_twin: impl Fn(&str) -> bool,
) {
    let subject = claim.mention(entity.name.clone(), attributes(entity, aspect, body));
    let twins = texts(&body["siblings"], "").filter_map(|urn| urn::entity(urn, options));
    claim.mentions[subject as usize].aliases.extend(twins.map(|twin| twin.name));
    for (fields, are_inputs) in [(&INPUTS[..], true), (&OUTPUTS[..], false)] {
        // dbt's node feeds its own table, which is no loop once the two are one asset.
        for other in fields.iter().flat_map(|(field, key)| texts(&body[field], key)).filter(|urn| !is_twin(urn)) {
            let Some(other) = urn::entity(other, options) else { continue };
            let kind =
                if other.name.id.is_job() && entity.name.id.is_job() { EdgeKind::Trigger } else { EdgeKind::Flow };
            let other = claim.mention(other.name.clone(), basic(&other));
            let (from, to) = if are_inputs { (other, subject) } else { (subject, other) };
            claim.flows.push(Flow { from, to, kind, via: None });
        }
    }
}

/// A platform that its id shows is left unsaid, so that a table's is not overridden by a sibling's.
fn basic(entity: &Entity) -> Attributes {
    let is_plain = entity.name.id.platform().is_some() || matches!(&*entity.platform, "dbt" | "delta-lake");
    let platform = (!is_plain).then(|| entity.platform.clone());
    Attributes { kind: entity.kind, platform, parent: entity.parent.clone(), ..Attributes::default() }
}

fn attributes(entity: &Entity, aspect: &str, body: &Value) -> Attributes {
    let text = |key: &str| said(body[key].as_str());
    let names = |list: &str, key| {
        body[list].is_array().then(|| texts(&body[list], key).filter_map(|it| said(Some(urn::last_part(it)))).collect())
    };
    let mut attributes = Attributes { builds: true, description: text("description"), ..basic(entity) };
    let link = ["externalUrl", "chartUrl", "dashboardUrl"].into_iter().find_map(|key| web_link(body[key].as_str()));
    attributes.properties.extend(link.map(|url| ("url".to_owned(), url)));
    match aspect {
        "chartInfo" | "dashboardInfo" => attributes.title = text("title"),
        // A table's own name is the last part of its key, where a BI tool's key is an opaque id.
        "datasetProperties" | "dataJobInfo" => {
            let key = entity.name.spelling.to_lowercase();
            attributes.title =
                text("name").filter(|name| entity.name.id.platform().is_none() && !key.contains(&name.to_lowercase()));
        }
        "ownership" => attributes.owners = names("owners", "owner"),
        "globalTags" => attributes.tags = names("tags", "tag"),
        "subTypes" if !entity.name.id.is_job() && entity.kind.is_none() => {
            attributes.kind = texts(&body["typeNames"], "").filter_map(Kind::from_word).find(|&kind| kind != Kind::Job);
        }
        "schemaMetadata" => {
            let column = |field: &Value| {
                let (data_type, description) =
                    (said(field["nativeDataType"].as_str()), said(field["description"].as_str()));
                Some(Column { name: urn::field_path(field["fieldPath"].as_str()?), data_type, description })
            };
            attributes.columns = body["fields"].as_array().map(|fields| fields.iter().filter_map(column).collect());
        }
        "structuredProperties" => {
            for property in body["properties"].as_array().into_iter().flatten() {
                let values = property["values"].as_array().into_iter().flatten().filter_map(|value| {
                    // Avro's JSON wraps each member of a union in its type's name.
                    let value = value.get("string").or(value.get("double")).unwrap_or(value);
                    said(value.as_str()).or_else(|| value.as_f64().map(|number| number.to_string()))
                });
                let name = property["propertyUrn"].as_str().map(urn::last_part);
                attributes.properties.extend(name.map(|name| (name, values.collect::<Vec<_>>().join("\n"))));
            }
        }
        _ => {}
    }
    attributes
}
