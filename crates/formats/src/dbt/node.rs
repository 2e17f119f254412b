//! One entry of a manifest. Models, sources, exposures, metrics and tests all fit this one shape.

use model::{Attributes, Column, Kind, Name, platform};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Options,
    json::{Entries, Text},
    said, web_link,
};

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Node<'a> {
    /// The entry's key, which the caller fills in.
    #[serde(skip)]
    pub unique_id: String,
    resource_type: Option<String>,
    name: Option<String>,
    pub package_name: Option<String>,
    database: Option<String>,
    schema: Option<String>,
    alias: Option<String>,
    identifier: Option<String>,
    source_name: Option<String>,
    original_file_path: Option<String>,
    fqn: Option<Vec<String>>,
    description: Option<String>,
    tags: Option<Vec<String>>,
    meta: Option<Meta>,
    owner: Option<Value>,
    group: Option<String>,
    access: Option<String>,
    url: Option<String>,
    /// An exposure's kind. Metrics have other things under this key.
    #[serde(rename = "type")]
    exposure_type: Option<Value>,
    config: Option<Config>,
    #[serde(borrow)]
    depends_on: Option<DependsOn<'a>>,
    columns: Option<Entries<'a, Documented>>,
    attached_node: Option<String>,
    test_metadata: Option<TestMetadata>,
}

#[derive(Deserialize)]
struct Meta {
    owner: Option<Value>,
    owners: Option<Value>,
}

#[derive(Deserialize)]
struct Config {
    materialized: Option<String>,
    meta: Option<Meta>,
}

#[derive(Deserialize)]
struct DependsOn<'a> {
    #[serde(borrow)]
    nodes: Option<Vec<Text<'a>>>,
}

#[derive(Deserialize)]
struct Documented {
    description: Option<String>,
    data_type: Option<String>,
}

#[derive(Deserialize)]
struct TestMetadata {
    kwargs: Option<TestArguments>,
}

#[derive(Deserialize)]
struct TestArguments {
    /// Such as `{{ get_where_subquery(ref('orders')) }}`.
    model: Option<String>,
}

/// What a project says for all its nodes.
pub struct Warehouse<'a> {
    pub adapter: &'a str,
    pub namespace: &'a str,
    pub options: &'a Options,
}

impl Node<'_> {
    pub fn resource_type(&self) -> &str {
        self.resource_type.as_deref().or(self.unique_id.split('.').next()).unwrap_or_default()
    }

    pub fn is_test(&self) -> bool {
        matches!(self.resource_type(), "test" | "unit_test")
    }

    pub fn short_name(&self) -> &str {
        self.name.as_deref().or(self.unique_id.rsplit('.').next()).unwrap_or_default()
    }

    pub fn parents(&self) -> impl Iterator<Item = &str> {
        self.depends_on.iter().flat_map(|depends_on| depends_on.nodes.iter().flatten()).map(AsRef::as_ref)
    }

    /// What a test is about. A relationships test also reads the table that it points at, which it does not judge.
    pub fn tested(&self) -> Vec<&str> {
        if let Some(attached) = &self.attached_node {
            return vec![attached];
        }
        let model = self.test_metadata.as_ref().and_then(|test| test.kwargs.as_ref()?.model.as_deref());
        let last_argument = model.and_then(|call| call.rsplit(['\'', '"']).nth(1));
        let named: Vec<_> = self.parents().filter(|parent| parent.rsplit('.').next() == last_argument).collect();
        if named.is_empty() { self.parents().collect() } else { named }
    }

    /// The relation that it builds or reads, joined as OpenLineage's dbt integration joins it. What has no relation
    /// goes by its `unique_id`.
    pub fn name(&self, warehouse: &Warehouse) -> Name {
        match self.relation() {
            // No table has this name, but each deployment has its own, or lineage would cross from one to the other.
            Some(relation) if self.is_ephemeral() => {
                warehouse.options.dataset(&format!("dbt:{}", warehouse.namespace), &relation)
            }
            Some(relation) => warehouse.options.dataset(warehouse.namespace, &relation),
            None => Name::dataset("dbt", &self.unique_id),
        }
    }

    pub fn attributes(&self, warehouse: &Warehouse, group_owner: impl Fn(&str) -> Vec<String>) -> Attributes {
        let resource_type = self.resource_type();
        let materialized = self.config.as_ref().and_then(|config| config.materialized.as_deref());
        let materialized = materialized.filter(|_| resource_type == "model");
        let exposure_type = self.exposure_type.as_ref().and_then(Value::as_str).filter(|_| resource_type == "exposure");
        let kind = match exposure_type {
            Some("analysis") => Some(Kind::Chart),
            word => word.or(materialized).and_then(Kind::from_word).or_else(|| Kind::from_word(resource_type)),
        };

        let metas = self.meta.iter().chain(self.config.iter().flat_map(|config| &config.meta));
        let stated = self.owner.iter().chain(metas.flat_map(|meta| meta.owner.iter().chain(&meta.owners)));
        let mut owners: Vec<_> =
            stated.flat_map(people).chain(self.group.iter().flat_map(|it| group_owner(it))).collect();
        owners.sort_unstable();
        owners.dedup();

        let column = |(name, column): &(Text, Documented)| Column {
            name: name.0.to_string(),
            data_type: said(column.data_type.as_ref()),
            description: said(column.description.as_ref()),
        };
        let properties = [
            ("package", said(self.package_name.as_ref())),
            ("path", said(self.original_file_path.as_ref()).map(|path| path.replace('\\', "/"))),
            ("fqn", self.fqn.as_ref().map(|parts| parts.join("."))),
            ("materialized", said(materialized)),
            ("group", said(self.group.as_ref())),
            ("access", said(self.access.as_ref())),
            ("url", web_link(self.url.as_ref())),
        ];
        // `ref` finds a node by its bare name, and `source` by two.
        let spoken = match &self.source_name {
            Some(source) => Some(format!("{source}.{}", self.short_name())),
            None => matches!(resource_type, "model" | "seed" | "snapshot").then(|| self.short_name().to_owned()),
        };
        let has_relation = self.relation().is_some();
        Attributes {
            builds: resource_type != "source",
            kind,
            role: Some(resource_type.to_owned()),
            platform: Some(
                if has_relation && !self.is_ephemeral() { platform::canonical(warehouse.adapter) } else { "dbt" }
                    .to_owned(),
            ),
            parent: self.package_name.clone().filter(|_| !has_relation),
            description: said(self.description.as_ref()),
            owners: Some(owners),
            tags: self.tags.clone(),
            columns: self.columns.as_ref().map(|columns| columns.0.iter().map(column).collect()),
            lists_some_columns: true,
            title: None,
            nicknames: spoken.into_iter().chain(has_relation.then(|| self.unique_id.clone())).collect(),
            checks: Vec::new(),
            properties: properties.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect(),
        }
    }

    fn is_ephemeral(&self) -> bool {
        self.config.as_ref().is_some_and(|config| config.materialized.as_deref() == Some("ephemeral"))
    }

    fn relation(&self) -> Option<String> {
        if !matches!(self.resource_type(), "model" | "seed" | "snapshot" | "source") {
            return None;
        }
        let table = said(self.alias.as_ref()).or_else(|| said(self.identifier.as_ref()));
        let table = table.unwrap_or_else(|| self.short_name().to_owned());
        // Without a schema, tables of one name in two sources would be taken for one.
        let schema = said(self.schema.as_ref())?;
        Some(said(self.database.as_ref()).into_iter().chain([schema, table]).collect::<Vec<_>>().join("."))
    }
}

/// Owners as people write them: a name, `{name, email}`, or a list of either.
pub fn people(owner: &Value) -> Vec<String> {
    match owner {
        Value::String(name) => said(Some(name)).into_iter().collect(),
        Value::Array(owners) => owners.iter().flat_map(people).collect(),
        Value::Object(owner) => {
            let mut found = ["name", "email"].into_iter().filter_map(|key| owner.get(key)).map(people);
            found.find(|names| !names.is_empty()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
