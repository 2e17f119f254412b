//! The statements that read a mapped graph. Names from the mapping are quoted; all other text is a parameter.

use model::{Direction, Sides};

use super::card::NAMELESS;
use crate::neo4j::{
    Mapping,
    mapping::{Identifier, Nodes},
    walks::{EXPAND, Filters, MANY_PARENTS},
};

/// Of a search's matches, this many are fetched to be ranked.
pub const CANDIDATES: usize = 500;

/// Where a scan looks for its words.
#[derive(Clone, Copy)]
pub enum Haystack {
    /// The id, the name and the group.
    Names,
    Owners,
    Tags,
}

/// The pieces all speak of a node `n`.
pub struct Cypher<'a>(pub &'a Mapping);

impl<'m> Cypher<'m> {
    pub fn filters(&self) -> Filters {
        let relationships = Sides::from_fn(|direction| {
            let [outgoing, incoming] = self.types(direction);
            // APOC takes all between the first backtick and the last as the name.
            let outgoing = outgoing.iter().map(|name| format!("`{}`>", name.as_str()));
            outgoing.chain(incoming.iter().map(|name| format!("<`{}`", name.as_str()))).collect::<Vec<_>>().join("|")
        });
        Filters { relationships, labels: Some(self.each("|", |_, nodes| format!("+{}", nodes.label.as_str()))) }
    }

    /// Seeds are internal ids, which the filter step has just found.
    pub fn walk(&self) -> String {
        format!(
            "CALL () {{
                UNWIND $walks AS walk
                CALL (walk) {{ MATCH (seed) WHERE id(seed) IN walk.seeds RETURN collect(seed) AS seeds }}
                {EXPAND} RETURN collect(DISTINCT n) AS reached
             }}
             WITH reached, [n IN reached | id(n)] AS ids
             UNWIND reached AS n
             WITH ids, n, {parents} AS parents
             RETURN {card} AS card, {children} AS downstream,
                CASE WHEN size(parents) > {MANY_PARENTS} THEN [m IN parents WHERE m IN ids] ELSE parents END AS parents,
                {upstream} AS upstream",
            parents = self.neighbours(Direction::Upstream),
            card = self.card(),
            children = self.degree(Direction::Downstream),
            upstream = distinct_count("parents"),
        )
    }

    /// Takes `$ids`, with a list of values for each label, and `$nodes`. An index on the id serves it.
    pub fn by_id(&self) -> String {
        let labels = self.each(" UNION ", |at, nodes| {
            format!("MATCH (n:{}) WHERE n.{} IN $ids[{at}] RETURN n", nodes.label.quoted(), nodes.id.quoted())
        });
        let by_node = format!("MATCH (n:{}) WHERE id(n) IN $nodes RETURN n", self.labels());
        format!("CALL () {{ {labels} UNION {by_node} }} RETURN {} AS card", self.card())
    }

    /// Takes `$words`, which must all be in the haystack, and `$prefixes`, which each label's ids start with.
    pub fn scan(&self, haystack: Haystack) -> String {
        format!("{} RETURN {} AS card", self.holding(haystack), self.card())
    }

    /// One card for each sort of node. An estate has few sorts, and all nodes of one meet the same filters on them.
    pub fn sorts(&self) -> String {
        format!(
            "MATCH (n:{}) WITH {} AS sort, min(id(n)) AS example
             MATCH (n) WHERE id(n) = example RETURN sort, {} AS card",
            self.labels(),
            self.sort(),
            self.card()
        )
    }

    /// Takes `$sorts`.
    pub fn by_sort(&self) -> String {
        format!("MATCH (n:{}) WHERE {} IN $sorts RETURN {} AS card", self.labels(), self.sort(), self.card())
    }

    /// Takes what a scan does, and `$text`. Names that end in the text are fetched first, and then the shortest.
    pub fn search(&self) -> String {
        let name = self
            .case(|_, nodes| format!("toLower(coalesce({}, {}))", text(nodes.name.as_ref()), text(Some(&nodes.id))));
        format!(
            "{} WITH n, {name} AS name ORDER BY name ENDS WITH $text DESC, size(name) LIMIT {CANDIDATES}
             RETURN collect({}) AS best",
            self.holding(Haystack::Names),
            self.ranked(),
        )
    }

    /// Takes what a scan does.
    pub fn count(&self) -> String {
        format!("{} RETURN count(*) AS total", self.holding(Haystack::Names))
    }

    /// Takes `$failing`, its words in lower case.
    pub fn totals(&self) -> String {
        let (labels, parents, is_failing) = (self.labels(), self.degree(Direction::Upstream), self.is_failing());
        format!(
            "MATCH (n:{labels})
             RETURN count(*) AS assets, sum({parents}) AS edges, count(CASE WHEN {is_failing} THEN 1 END) AS failing"
        )
    }

    /// Takes `$failing`. Raw counts of relationships are quick to read, so they pick the candidates.
    pub fn prominent(&self) -> String {
        let types: Vec<_> = self.0.types().map(|name| format!("COUNT {{ (n)-[:{}]-() }}", name.quoted())).collect();
        let best = format!("WITH n ORDER BY {} DESC LIMIT 50 RETURN collect({})", types.join(" + "), self.ranked());
        let (labels, is_failing) = (self.labels(), self.is_failing());
        format!(
            "CALL () {{ MATCH (n:{labels}) WHERE {is_failing} {best} AS failing }}
             CALL () {{ MATCH (n:{labels}) {best} AS hubs }}
             RETURN failing + hubs AS best"
        )
    }

    /// Takes `$node`.
    pub fn description(&self) -> String {
        let description = self.case(|_, nodes| text(nodes.description.as_ref()));
        format!("OPTIONAL MATCH (n) WHERE id(n) = $node RETURN {description} AS description")
    }

    /// Whether any edge of this type joins two mapped nodes.
    pub fn joins(&self, name: &Identifier) -> String {
        format!("RETURN EXISTS {{ (:{0})-[:{1}]->(:{0}) }} AS found", self.labels(), name.quoted())
    }

    /// The fields of [`Card`](super::card::Card).
    fn card(&self) -> String {
        self.case(|at, nodes| {
            let texts = [
                Some(&nodes.id),
                nodes.name.as_ref(),
                nodes.kind.as_ref(),
                nodes.group.as_ref(),
                nodes.status.as_ref(),
                nodes.platform.as_ref(),
            ];
            let lists = [&nodes.owner, &nodes.tags].map(|property| list(property.as_ref()));
            format!("[id(n), {at}, [{}], {}]", texts.map(text).join(", "), lists.join(", "))
        })
    }

    fn ranked(&self) -> String {
        format!("[{}, {}]", self.card(), Direction::BOTH.map(|side| self.degree(side)).join(", "))
    }

    fn holding(&self, haystack: Haystack) -> String {
        let in_list =
            |name: &Option<_>| format!("any(text IN {} WHERE toLower(text) CONTAINS word)", list(name.as_ref()));
        let holds = self.case(|at, nodes| match haystack {
            Haystack::Names => {
                let id = format!("coalesce($prefixes[{at}] + {}, '{NAMELESS}' + id(n))", text(Some(&nodes.id)));
                let texts = nodes.name.iter().chain(&nodes.group).map(|name| text(Some(name))).chain([id]);
                texts.map(|text| format!("toLower({text}) CONTAINS word")).collect::<Vec<_>>().join(" OR ")
            }
            Haystack::Owners => in_list(&nodes.owner),
            Haystack::Tags => in_list(&nodes.tags),
        });
        format!("MATCH (n:{}) WHERE all(word IN $words WHERE {holds})", self.labels())
    }

    /// Its label, kind, status and platform, as one text.
    fn sort(&self) -> String {
        self.case(|at, nodes| {
            let parts = [&nodes.kind, &nodes.status, &nodes.platform].into_iter().flatten();
            parts.fold(format!("'{at}'"), |sort, name| format!("{sort} + '|' + coalesce({}, '')", text(Some(name))))
        })
    }

    fn is_failing(&self) -> String {
        self.case(|_, nodes| format!("toLower(trim({})) IN $failing", text(nodes.status.as_ref())))
    }

    /// Two relationships between one pair are one edge.
    fn degree(&self, direction: Direction) -> String {
        distinct_count(&self.neighbours(direction))
    }

    /// By internal id, and with repeats.
    fn neighbours(&self, direction: Direction) -> String {
        let arrows = self.types(direction).into_iter().zip([("-", "->"), ("<-", "-")]);
        let lists = arrows.filter(|(types, _)| !types.is_empty()).map(|(types, (tail, head))| {
            let types = types.iter().map(Identifier::quoted).collect::<Vec<_>>().join("|");
            format!("[(n){tail}[:{types}]{head}(m:{}) | id(m)]", self.labels())
        });
        lists.collect::<Vec<_>>().join(" + ")
    }

    /// Those to follow forward, and those to follow backward.
    fn types(&self, direction: Direction) -> [&[Identifier]; 2] {
        let Mapping { points_downstream, points_upstream, .. } = self.0;
        if direction == Direction::Downstream {
            [points_downstream, points_upstream]
        } else {
            [points_upstream, points_downstream]
        }
    }

    fn labels(&self) -> String {
        self.each("|", |_, nodes| nodes.label.quoted())
    }

    fn case(&self, then: impl Fn(usize, &'m Nodes) -> String) -> String {
        format!(
            "CASE {} END",
            self.each(" ", |at, nodes| format!("WHEN n:{} THEN {}", nodes.label.quoted(), then(at, nodes)))
        )
    }

    fn each(&self, separator: &str, part: impl Fn(usize, &'m Nodes) -> String) -> String {
        self.0.nodes.iter().enumerate().map(|(at, nodes)| part(at, nodes)).collect::<Vec<_>>().join(separator)
    }
}

fn distinct_count(list: &str) -> String {
    format!("COUNT {{ UNWIND {list} AS other RETURN DISTINCT other }}")
}

/// A list is joined.
fn text(property: Option<&Identifier>) -> String {
    let joined = format!("substring(reduce(all = '', part IN {} | all + ', ' + part), 2)", list(property));
    property
        .map_or_else(|| "null".to_owned(), |name| format!("coalesce(toStringOrNull(n.{}), {joined})", name.quoted()))
}

/// The property may hold one value or a list.
fn list(property: Option<&Identifier>) -> String {
    property.map_or_else(|| "null".to_owned(), |name| format!("toStringList([] + n.{})", name.quoted()))
}
