//! DataHub's metadata files: change proposals (MCPs) and snapshots (MCEs). Each aspect of an entity is one scope.

mod aspects;
mod results;
mod urn;

use foldhash::{HashMap, HashSet};
use model::{Basis, Claim, Scope, Time};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json, value::RawValue};

use crate::{
    Options,
    source::{Diagnostic, Source},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a DataHub record")]
struct Record {
    entity_urn: Option<String>,
    change_type: Option<String>,
    aspect_name: Option<String>,
    aspect: Option<Value>,
    proposed_snapshot: Option<HashMap<String, Snapshot>>,
    system_metadata: Option<SystemMetadata>,
}

#[derive(Deserialize)]
struct Snapshot {
    urn: String,
    aspects: Vec<HashMap<String, Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SystemMetadata {
    last_observed: Option<i64>,
}

/// One aspect of one entity, or one path within it where a patch has named that.
struct Change {
    urn: String,
    aspect: String,
    path: String,
    /// Null if it was deleted.
    body: Value,
    at: Time,
}

pub fn is_record(raw: &RawValue) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Keys {
        entity_urn: Option<IgnoredAny>,
        proposed_snapshot: Option<IgnoredAny>,
    }
    serde_json::from_str::<Keys>(raw.get()).is_ok_and(|keys| keys.entity_urn.or(keys.proposed_snapshot).is_some())
}

pub fn read(records: &[&RawValue], source: &Source, options: &Options) -> Result<Vec<Claim>, Diagnostic> {
    let mut changes = Vec::new();
    for &raw in records {
        let Some(record) = source.optional::<Record>(Some(raw), "the record is left out") else { continue };
        if let Err(cause) = record.take(options.now, &mut changes) {
            source.warn(source.at(raw.get(), format!("the record is left out: {cause}")));
        }
    }
    let mut claims = results::claims(&changes, options);
    // As in DataHub, the last word in the file on an aspect stands.
    let mut seen = HashSet::default();
    let mut current: Vec<&Change> =
        changes.iter().rev().filter(|it| seen.insert((&it.urn, &it.aspect, &it.path, it.at))).collect();
    current.reverse();
    let twins: HashSet<(&str, &str)> =
        current.iter().flat_map(|it| aspects::texts(&it.body["siblings"], "").map(|twin| (&*it.urn, twin))).collect();
    let is_removal = |change: &Change| change.aspect == "status" && change.body["removed"] == true;
    let removed: HashMap<&str, Time> = current.iter().filter(|it| is_removal(it)).map(|it| (&*it.urn, it.at)).collect();
    for change in current.into_iter().filter(|it| aspects::READ.contains(&&*it.aspect)) {
        let Some(entity) = urn::entity(&change.urn, options) else { continue };
        let claim = |aspect: &str, path: &str| {
            let family = format!("datahub {aspect}{}", path.replace('\n', " "));
            Claim::new(
                Scope::new(&family, &[options.context.as_str(), entity.name.id.as_str()]),
                "DataHub",
                change.at,
                Basis::Declared,
            )
        };
        if is_removal(change) {
            claims.extend(aspects::READ.map(|aspect| claim(aspect, "")));
        } else if removed.get(&*change.urn) != Some(&change.at) {
            let mut claim = claim(&change.aspect, &change.path);
            if !change.body.is_null() {
                let is_twin =
                    |other: &str| twins.contains(&(&change.urn, other)) || twins.contains(&(other, &change.urn));
                aspects::declare(&mut claim, &entity, &change.aspect, &change.body, options, is_twin);
            }
            claims.push(claim);
        }
    }
    if claims.is_empty() {
        Err(source.nothing_read("it has no datasets, jobs, charts or dashboards"))
    } else {
        Ok(claims)
    }
}

impl Record {
    fn take(self, now: Time, changes: &mut Vec<Change>) -> Result<(), String> {
        let at = self.system_metadata.and_then(|it| instant(it.last_observed?)).unwrap_or(now);
        if let Some(snapshots) = self.proposed_snapshot {
            for Snapshot { urn, aspects } in snapshots.into_values() {
                for (class, body) in aspects.into_iter().flatten() {
                    changes.push(Change { urn: urn.clone(), aspect: aspect_of(&class), path: String::new(), body, at });
                }
            }
            return Ok(());
        }
        let (urn, aspect) = self
            .entity_urn
            .zip(self.aspect_name)
            .ok_or("it has no `entityUrn` and `aspectName`, and no `proposedSnapshot`")?;
        let mut wrapped = self.aspect.unwrap_or_default();
        let body = match wrapped["value"].as_str() {
            Some(text) => serde_json::from_str(text).map_err(|_| "`aspect.value` is not JSON")?,
            None => wrapped.get_mut("json").map(Value::take).unwrap_or_default(),
        };
        let mut push = |path: &str, body| {
            changes.push(Change { urn: urn.clone(), aspect: aspect.clone(), path: path.to_owned(), body, at })
        };
        match self.change_type.as_deref() {
            Some("DELETE") => push("", Value::Null),
            Some("PATCH") => {
                for operation in body.get("patch").unwrap_or(&body).as_array().ok_or("its patch is not a list")? {
                    let path = operation["path"].as_str().ok_or("an operation of its patch has no `path`")?;
                    let mut steps = path.split('/').skip(1);
                    let (field, value) = (steps.next().unwrap_or_default(), &operation["value"]);
                    match (operation["op"] == "remove", steps.next()) {
                        (true, _) => push(path, Value::Null),
                        (_, Some(_)) => push(path, json!({field: [value]})),
                        (_, None) => push(path, json!({field: value})),
                    }
                }
            }
            _ if body.is_object() => push("", body),
            _ => return Err("its `aspect` has no object under `json` or `value`".into()),
        }
        Ok(())
    }
}

/// From milliseconds. DataHub writes 0 for "not known".
fn instant(milliseconds: i64) -> Option<Time> {
    const YEAR_9999: i64 = 253_370_764_800_000;
    (1..YEAR_9999).contains(&milliseconds).then(|| Time::from_micros(milliseconds * 1_000))
}

/// A snapshot names an aspect by its class, such as `com.linkedin.pegasus2avro.common.Ownership`.
fn aspect_of(class: &str) -> String {
    let class = class.rsplit('.').next().unwrap_or_default();
    let class = if class == "TrainingData" { "mlModelTrainingData" } else { class };
    aspects::READ.into_iter().find(|aspect| aspect.eq_ignore_ascii_case(class)).unwrap_or(class).to_owned()
}
