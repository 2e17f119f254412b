//! From a mapped node's properties to an asset.

use foldhash::HashMap;
use graph::fold::Profile;
use model::{Asset, Kind, Status, Word};

use crate::neo4j::Mapping;

/// Internal id; the place of its label in the mapping; id, name, kind, group, status and platform; owners; tags.
pub type Card<'a> = (i64, usize, Vec<Option<&'a str>>, Option<Vec<Option<&'a str>>>, Option<Vec<Option<&'a str>>>);

/// A node without an id goes by this and its internal one. Leaving it out would pass its children off as sources.
pub const NAMELESS: &str = "node:";

pub struct Node {
    pub internal: i64,
    pub profile: Profile,
    /// A status that is none of the known words.
    pub odd_status: Option<Word>,
}

pub fn read(card: Card, mapping: &Mapping, statuses: &HashMap<String, Status>) -> Node {
    let (internal, label, texts, owners, tags) = card;
    let nodes = &mapping.nodes[label];
    let said = |at: usize| texts.get(at).copied().flatten().map(str::trim).filter(|text| !text.is_empty());
    let [name, kind, group, status, platform] = [1, 2, 3, 4, 5].map(said);
    let (id, value) = match texts.first().copied().flatten().filter(|value| !value.trim().is_empty()) {
        Some(value) => ([nodes.id_prefix(), value].concat(), Some(value)),
        None => (format!("{NAMELESS}{internal}"), None),
    };
    let group = group.or_else(|| value.is_none().then_some(nodes.label.as_str()));
    let value = value.unwrap_or(&id);
    let role = kind.or_else(|| nodes.default_kind().is_none().then_some(nodes.label.as_str())).map(str::to_lowercase);
    let kind = kind.and_then(Kind::from_word).or(nodes.default_kind()).unwrap_or_default();
    let known_status = status.and_then(|word| statuses.get(&word.to_lowercase()).copied());
    let words = |list: Option<Vec<Option<&str>>>| {
        list.into_iter().flatten().flatten().map(str::trim).filter(|it| !it.is_empty()).map(Word::from).collect()
    };
    let asset = Asset {
        id: id.as_str().into(),
        name: name.unwrap_or(value).into(),
        kind,
        role: role.filter(|role| role != kind.as_str()).map(Word::from),
        platform: platform.map(|word| model::platform::canonical(&word.to_lowercase()).into()),
        parent: group.map(Word::from),
        owners: words(owners),
        tags: words(tags),
        status: known_status.unwrap_or_default(),
    };
    Node {
        internal,
        profile: Profile::foreign(asset, value),
        odd_status: status.filter(|_| known_status.is_none()).map(Word::from),
    }
}
