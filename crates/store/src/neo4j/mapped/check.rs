//! Compares a mapping with its graph. A misspelt name matches nothing, and would otherwise read as "no lineage".

use graph::StoreError;
use neo4rs::Query;

use super::{Mapped, cypher::Cypher};

/// Nodes of each label whose properties are looked at.
const SAMPLE: usize = 10_000;

/// Names offered in a message.
const OFFERED: usize = 30;

impl Mapped {
    /// Fails if no label, no id or no type of the mapping is there. Gives a warning for each part that matches nothing.
    pub(super) async fn compare(&self) -> Result<Vec<String>, StoreError> {
        self.neo4j.probe().await?;
        let (mut warnings, mut advice, mut has_nodes, mut has_edges) = (Vec::new(), Vec::new(), false, false);
        for nodes in &self.mapping.nodes {
            let (label, quoted) = (nodes.label.as_str(), nodes.label.quoted());
            let sample =
                format!("MATCH (n:{quoted}) WITH n LIMIT {SAMPLE} UNWIND keys(n) AS name RETURN DISTINCT name");
            let keys = self.names(sample.into()).await?;
            has_nodes |= !keys.is_empty();
            if keys.is_empty() {
                let labels = self.names("CALL db.labels() YIELD label AS name RETURN name".into()).await?;
                warnings.push(format!("no node has the label \"{label}\" (the labels are: {})", offer(&labels)));
                continue;
            }
            for (setting, name) in nodes.properties().filter(|(_, name)| !keys.iter().any(|key| key == name.as_str())) {
                let cause = format!(
                    "no \"{label}\" node has the {setting} property \"{}\" (they have: {})",
                    name.as_str(),
                    offer(&keys)
                );
                if setting == "id" {
                    return Err(self.matches_nothing(&[cause]));
                }
                warnings.push(cause);
            }
            let indexes = "SHOW RANGE INDEXES YIELD name, labelsOrTypes, properties WHERE labelsOrTypes = [$label] AND properties = [$id] RETURN name";
            // A reader may lack the privilege to list indexes.
            if self
                .names(Query::from(indexes).param("label", label).param("id", nodes.id.as_str()))
                .await
                .is_ok_and(|it| it.is_empty())
            {
                let remedy = format!("CREATE INDEX FOR (n:{quoted}) ON (n.{})", nodes.id.quoted());
                advice.push(format!(
                    "finding a \"{label}\" node by its id reads them all; this would spare that: {remedy}"
                ));
            }
        }
        for name in self.mapping.types() {
            let rows = self.neo4j.read(Cypher(&self.mapping).joins(name).into()).await?;
            if self.neo4j.single(&rows, "found")? {
                has_edges = true;
            } else if has_nodes {
                let types =
                    self.names("CALL db.relationshipTypes() YIELD relationshipType AS name RETURN name".into()).await?;
                let name = name.as_str();
                warnings.push(if types.iter().any(|known| known == name) {
                    format!("no \"{name}\" relationship has a mapped label at both ends")
                } else {
                    format!("no relationship has the type \"{name}\" (the types are: {})", offer(&types))
                });
            }
        }
        if has_edges { Ok([warnings, advice].concat()) } else { Err(self.matches_nothing(&warnings)) }
    }

    fn matches_nothing(&self, causes: &[String]) -> StoreError {
        self.neo4j.lasting(format!("the mapping matches nothing: {}", causes.join("; ")))
    }

    async fn names(&self, query: Query) -> Result<Vec<String>, StoreError> {
        self.neo4j.read(query).await?.iter().map(|row| self.neo4j.column(row, "name")).collect()
    }
}

fn offer(names: &[String]) -> String {
    let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
    names.sort_unstable();
    match names.len() {
        0 => "none".to_owned(),
        1..=OFFERED => names.join(", "),
        count => format!("{}, and {} more", names[..OFFERED].join(", "), count - OFFERED),
    }
}
