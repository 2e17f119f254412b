//! Counts against an `expected.tsv` made without Watershed: that of `examples/`, and that of the folder in
//! `WATERSHED_CORPUS` if it is set. A count may differ only by a rule of the domain, which is worked out here afresh.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use serde_json::Value;

use crate::support::*;

type Facts = BTreeMap<String, usize>;

#[test]
fn every_set_loads_with_the_expected_counts() {
    for folder in [example("")].into_iter().chain(std::env::var("WATERSHED_CORPUS")) {
        let mut sets: BTreeMap<String, Facts> = BTreeMap::new();
        for row in fs::read_to_string(Path::new(&folder).join("expected.tsv")).unwrap().lines() {
            if let [set, fact, value] = row.split('\t').collect::<Vec<_>>()[..] {
                sets.entry(set.to_owned()).or_default().extend(value.parse().map(|value| (fact.to_owned(), value)));
            }
        }
        sets.retain(|set, _| {
            ["dbt/", "openlineage/", "topologies/", "datahub/"].iter().any(|kind| set.starts_with(kind))
        });
        assert!(sets.len() >= 2, "{folder} has no sets");
        for (set, facts) in sets {
            let path = Path::new(&folder).join(&set);
            let answer = Desk::new().query(&["--from", path.to_str().unwrap()]);
            let expected = match set.split('/').next().unwrap() {
                "dbt" => dbt(&path, &facts),
                "openlineage" => openlineage(&path, &facts),
                "datahub" => datahub(&path),
                _ => (facts["nodes"], facts["edges"]),
            };
            assert_eq!((list(&answer, "assets").len(), list(&answer, "edges").len()), expected, "{set}");
            println!("{set}: {} assets, {} edges", expected.0, expected.1);
        }
    }
}

/// Nodes that share a relation are one asset, and a parent that the manifest lacks is one more.
fn dbt(folder: &Path, facts: &Facts) -> (usize, usize) {
    let manifest: Value = serde_json::from_slice(&fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    let sections = ["nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "functions"];
    let all = sections.iter().filter_map(|section| manifest[section].as_object()).flatten();
    let nodes: BTreeMap<&str, &Value> =
        all.map(|(id, node)| (id.as_str(), node)).filter(|it| it.1["resource_type"] != "test").collect();
    let parents = |node: &'_ Value| node["depends_on"]["nodes"].as_array().cloned().unwrap_or_default();
    let pairs = nodes
        .iter()
        .flat_map(|(&id, node)| parents(node).into_iter().map(move |it| (it.as_str().unwrap().to_owned(), id)));
    let pairs: BTreeSet<_> = pairs.collect();
    let complete = pairs.iter().filter(|pair| nodes.contains_key(pair.0.as_str())).count();
    assert_eq!((nodes.len(), complete), (facts["non_test_nodes"], facts["depends_on_edges_non_test"]), "{folder:?}");

    let identity = |id: &str| {
        let is_relation = |node: &&&Value| {
            ["model", "seed", "snapshot", "source"].iter().any(|it| node["resource_type"] == *it)
                && node["config"]["materialized"] != "ephemeral"
        };
        nodes.get(id).filter(is_relation).map_or(id.to_owned(), |node| {
            let table = node["alias"].as_str().or(node["identifier"].as_str());
            format!("{} {} {table:?}", node["database"], node["schema"]).to_lowercase()
        })
    };
    let assets: BTreeSet<_> =
        nodes.keys().copied().chain(pairs.iter().map(|pair| pair.0.as_str())).map(identity).collect();
    (assets.len(), pairs.iter().map(|(from, to)| (identity(from), identity(to))).collect::<BTreeSet<_>>().len())
}

/// Datasets that a symlink joins, or whose Redshift names differ only by case, are one asset.
fn openlineage(folder: &Path, facts: &Facts) -> (usize, usize) {
    let mut events = Vec::new();
    for file in fs::read_dir(folder).unwrap() {
        for value in serde_json::Deserializer::from_slice(&fs::read(file.unwrap().path()).unwrap()).into_iter::<Value>()
        {
            let value = value.unwrap();
            events.extend(value.as_array().cloned().unwrap_or(vec![value]));
        }
    }
    let name = |entity: &Value| format!("{} {}", entity["namespace"], entity["name"]);
    let (mut jobs, mut datasets, mut flows, mut symlinks) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new(), Vec::new());
    for event in &events {
        jobs.extend(event.get("job").map(name));
        let of = |side: &'static str| event[side].as_array().into_iter().flatten().map(move |dataset| (side, dataset));
        for (side, dataset) in of("inputs").chain(of("outputs")).chain(event.get("dataset").map(|it| ("", it))) {
            datasets.insert(name(dataset));
            flows.extend(event.get("job").map(|job| (name(job), side, name(dataset))));
            let others = dataset["facets"]["symlinks"]["identifiers"].as_array().into_iter().flatten();
            symlinks.extend(others.map(|other| [name(dataset), name(other)]));
        }
    }
    let counted = (facts["distinct_jobs"], facts["distinct_datasets"], facts["job_dataset_edges"]);
    assert_eq!((jobs.len(), datasets.len(), flows.len()), counted, "{folder:?}");

    let identity = |start: &String| {
        let mut names = BTreeSet::from([start]);
        while let Some(link) = symlinks.iter().find(|link| names.contains(&link[0]) != names.contains(&link[1])) {
            names.extend(link);
        }
        names.first().map(|name| if name.starts_with("\"redshift:") { name.to_lowercase() } else { name.to_string() })
    };
    let flows: BTreeSet<_> = flows.iter().map(|(job, side, dataset)| (job, side, identity(dataset))).collect();
    (jobs.len() + datasets.iter().map(identity).collect::<BTreeSet<_>>().len(), flows.len())
}

/// Every URN of an asset that has an aspect or is named in lineage. Siblings are one asset.
fn datahub(file: &Path) -> (usize, usize) {
    fn urns(value: &Value) -> Vec<String> {
        match value {
            Value::Array(items) => items.iter().flat_map(urns).collect(),
            Value::Object(item) => {
                ["dataset", "destinationUrn", "string"].iter().filter_map(|key| item.get(*key)).flat_map(urns).collect()
            }
            other => Vec::from_iter(other.as_str().map(str::to_lowercase)),
        }
    }
    let mut aspects = Vec::new();
    for record in serde_json::from_slice::<Vec<Value>>(&fs::read(file).unwrap()).unwrap() {
        for snapshot in record["proposedSnapshot"].as_object().into_iter().flat_map(|it| it.values()) {
            let bodies = list(snapshot, "aspects").iter().flat_map(|it| it.as_object().unwrap().values());
            aspects.extend(bodies.map(|body| (urns(&snapshot["urn"]).remove(0), body.clone())));
        }
        let body = record["aspect"]["value"]
            .as_str()
            .map_or(record["aspect"]["json"].clone(), |text| serde_json::from_str(text).unwrap());
        let patches = body
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| serde_json::json!({it["path"].as_str().unwrap().split('/').nth(1).unwrap(): it["value"]}));
        aspects
            .extend(patches.chain([body.clone()]).filter_map(|body| Some((urns(&record["entityUrn"]).pop()?, body))));
    }
    let is_asset = |urn: &String| {
        ["dataset", "datajob", "chart", "dashboard", "mlmodel"].contains(&urn.split(':').nth(2).unwrap_or_default())
    };
    aspects.retain(|aspect| is_asset(&aspect.0));
    let identity = |urn: String| {
        aspects
            .iter()
            .filter(|it| it.0 == urn)
            .flat_map(|it| urns(&it.1["siblings"]))
            .chain([urn.clone()])
            .min()
            .unwrap()
    };
    let mut edges = BTreeSet::new();
    for (urn, body) in &aspects {
        for (field, others) in body.as_object().into_iter().flatten() {
            let is_input =
                ["upstreams", "input", "chart", "dataset", "training"].iter().any(|it| field.starts_with(it));
            let others =
                urns(others).into_iter().filter(|other| is_asset(other) && (is_input || field.starts_with("output")));
            let pairs = others
                .filter(|other| other == urn || identity(other.clone()) != identity(urn.clone()))
                .map(|other| [identity(other), identity(urn.clone())]);
            edges.extend(pairs.map(|[other, own]| if is_input { [other, own] } else { [own, other] }));
        }
    }
    let assets: BTreeSet<_> =
        aspects.iter().map(|it| identity(it.0.clone())).chain(edges.iter().flatten().cloned()).collect();
    (assets.len(), edges.len())
}
