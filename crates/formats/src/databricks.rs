//! An export of `system.access.table_lineage` or `column_lineage`. Each row is one read or write that was observed.

use std::collections::BTreeMap;

use model::{Attributes, Basis, Claim, Column, EdgeKind, Flow, Kind, Name, Run, Scope, Time};

use crate::{
    Options,
    sheet::{Row, Sheet},
    source::{Diagnostic, Source},
};

pub const COLUMNS: &[&str] = &["source_table_full_name", "target_table_full_name"];

/// A table's name or a path, with its type.
type End = Option<(String, String)>;

/// A type such as `JOB` or `DASHBOARD_V3`, and an id.
type Entity = Option<(String, String)>;

#[derive(Default)]
struct Seen {
    times: Option<[Time; 2]>,
    /// Those of the source, and of the target.
    columns: [Vec<String>; 2],
}

pub fn read(sheet: &Sheet, source: &Source, options: &Options) -> Result<Vec<Claim>, Diagnostic> {
    let ends = ["source", "target"]
        .map(|end| ["table_full_name", "path", "type", "column_name"].map(|it| sheet.column(&format!("{end}_{it}"))));
    let [entity_type, entity_id, time] = ["entity_type", "entity_id", "event_time"].map(|name| sheet.column(name));
    // A year of hourly runs is still one edge, so only the first and the last of each are claims.
    let mut flows: BTreeMap<(Entity, [End; 2]), Seen> = BTreeMap::new();
    sheet.for_each(source, |row: Row| {
        let at = row
            .value(time)
            .map_or(Ok(options.now), str::parse)
            .map_err(|error| source.at(row.line, format!("event_time: {error}")))?;
        let entity = row.value(entity_type).zip(row.value(entity_id)).map(|it| (it.0.to_uppercase(), it.1.to_owned()));
        let names = ends.map(|[table, path, kind, _]| {
            Some((row.value(table).or(row.value(path))?.to_owned(), row.get(kind).to_uppercase()))
        });
        let seen = flows.entry((entity, names)).or_default();
        seen.times = Some(seen.times.map_or([at; 2], |[first, last]| [first.min(at), last.max(at)]));
        for (columns, column) in seen.columns.iter_mut().zip(ends.map(|end| row.value(end[3]))) {
            columns.extend(column.filter(|name| !columns.iter().any(|known| known == name)).map(str::to_owned));
        }
        Ok(())
    })?;
    let mut claims = Vec::new();
    for ((entity, ends), seen) in flows {
        let (Some(claim), Some([first, last])) = (claim(&entity, ends, seen.columns, options), seen.times) else {
            continue;
        };
        claims.extend((first < last).then(|| Claim { at: first, ..claim.clone() }));
        claims.push(Claim { at: last, ..claim });
    }
    if claims.is_empty() {
        Err(source.nothing_read("no row has a target, or a job or dashboard that read"))
    } else {
        Ok(claims)
    }
}

/// Nothing for a query that someone ran by hand and that wrote nothing.
fn claim(entity: &Entity, ends: [End; 2], columns: [Vec<String>; 2], options: &Options) -> Option<Claim> {
    let namespace = options.namespace_on("databricks");
    let mut claim = Claim::new(Scope::new("", &[]), "Databricks", options.now, Basis::Observed(Run::default()));
    let actor = entity.as_ref().and_then(|(kind, id)| {
        let word = kind.to_lowercase().replace("dbsql_", "").replace("_v3", "");
        let (name, role) = (format!("{word}/{id}"), Some(word.clone()).filter(|it| it != "job" && it != "dashboard"));
        let attributes = Attributes { role, platform: Some("databricks".into()), ..Attributes::default() };
        match &*word {
            "dashboard" => Some(
                claim
                    .mention(Name::dataset(namespace, &name), Attributes { kind: Some(Kind::Dashboard), ..attributes }),
            ),
            "job" | "pipeline" => Some(claim.mention(Name::job(namespace, &name), attributes)),
            _ => ends[1].is_some().then(|| claim.mention(Name::job(namespace, &name), attributes)),
        }
    });
    let mut columns = columns.into_iter();
    let [from, to] = ends.map(|end| {
        let (names, (name, kind)) = (columns.next()?, end?);
        let name = name
            .split_once("://")
            .map(|(scheme, rest)| (scheme, rest.split_once('/').unwrap_or((rest, "/"))))
            .map_or_else(
                || {
                    if let Some(path) = name.strip_prefix("dbfs:") {
                        Name::dataset("dbfs", path)
                    } else {
                        options.dataset(namespace, &name)
                    }
                },
                |(scheme, (host, path))| Name::dataset(&format!("{scheme}://{host}"), path),
            );
        let columns =
            (!names.is_empty()).then(|| names.into_iter().map(|name| Column { name, ..Column::default() }).collect());
        let attributes = Attributes {
            kind: Kind::from_word(&kind).or((kind == "PATH").then_some(Kind::File)),
            lists_some_columns: columns.is_some(),
            columns,
            ..Attributes::default()
        };
        Some(claim.mention(name, attributes))
    });
    match (from, actor, to) {
        (Some(from), via, Some(to)) => {
            let via = via.filter(|&it| claim.id_of(it).is_job());
            claim.flows.push(Flow { from, to, kind: EdgeKind::Flow, via });
            via.into_iter().for_each(|job| claim.flow(job, to));
        }
        (Some(from), Some(to), None) | (None, Some(from), Some(to)) => claim.flow(from, to),
        _ => return None,
    }
    // One for each pair, so that the columns of one source do not overlay another's.
    let ends = [from, to].map(|end| end.map_or("", |it| claim.id_of(it).as_str())).join(" ");
    let subject = claim.id_of(actor.or(to)?).as_str();
    claim.scope = Scope::new(&format!("databricks {}", ends.replace('\n', " ")), &[options.context.as_str(), subject]);
    Some(claim)
}
