//! The filter step: what a selector's term asks of an asset.

use glob::{MatchOptions, Pattern};
use model::{Asset, AssetId, Context, Status, Word};

use crate::fold::Profile;

#[derive(Clone, Debug, PartialEq)]
pub enum Criterion {
    Everything,
    /// An id, or the assets that answer best to a name.
    Name(String),
    Field(Field, Pattern),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Any name, whole or from one of its dots on.
    Name,
    Tag,
    Owner,
    Kind,
    Role,
    Platform,
    Namespace,
    Parent,
    Status,
    /// A dbt `unique_id` with this first part.
    Resource(&'static str),
    Property(&'static str),
    /// A property, whole or up to one of its separators.
    Prefix(&'static str, char),
    File,
}

pub(crate) const ANY_CASE: MatchOptions =
    MatchOptions { case_sensitive: false, require_literal_separator: false, require_literal_leading_dot: false };

pub(crate) const METHODS: &[(&str, Field)] = &[
    ("name", Field::Name),
    ("tag", Field::Tag),
    ("owner", Field::Owner),
    ("kind", Field::Kind),
    ("resource_type", Field::Role),
    ("platform", Field::Platform),
    ("namespace", Field::Namespace),
    ("parent", Field::Parent),
    ("group", Field::Parent),
    ("status", Field::Status),
    ("source", Field::Resource("source")),
    ("exposure", Field::Resource("exposure")),
    ("metric", Field::Resource("metric")),
    ("semantic_model", Field::Resource("semantic_model")),
    ("saved_query", Field::Resource("saved_query")),
    ("package", Field::Property("package")),
    ("access", Field::Property("access")),
    ("config.materialized", Field::Property("materialized")),
    ("connection", Field::Property("connection")),
    ("compute", Field::Property("compute")),
    ("pipeline", Field::Property("pipeline")),
    ("version", Field::Property("version")),
    ("policy", Field::Property("policy")),
    ("fqn", Field::Prefix("fqn", '.')),
    ("path", Field::Prefix("path", '/')),
    ("file", Field::File),
];

impl Criterion {
    /// Reads `[method:]value`. Ids hold colons too, so only a known method counts as one.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let method = text
            .split_once(':')
            .and_then(|(word, value)| METHODS.iter().find(|method| method.0 == word).map(|&(_, field)| (field, value)));
        let (field, value) = method.map_or((None, text), |(field, value)| (Some(field), value));
        let quoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map(|it| it.replace("\"\"", "\""));
        let pattern = match (field, quoted) {
            _ if value.is_empty() => return Err(format!("{text} needs a value")),
            (None, None) if value == "*" => return Ok(Self::Everything),
            (None, None) if !value.contains(['*', '?', '[']) => return Ok(Self::Name(value.to_owned())),
            (None, Some(name)) => return Ok(Self::Name(name)),
            (Some(_), Some(literal)) => Pattern::escape(&literal),
            (_, None) => value.replace("**", "*"),
        };
        let is_word = matches!(field, Some(Field::Tag | Field::Owner));
        let pattern = Pattern::new(if is_word { &pattern } else { bare_path(&pattern) })
            .map_err(|error| format!("{value}: {}", error.msg))?;
        let statuses = Status::ALL.map(Status::as_str);
        // An empty answer to `status:failed` would read as an all-clear.
        if field == Some(Field::Status) && !statuses.iter().any(|status| pattern.matches_with(status, ANY_CASE)) {
            return Err(format!("\"{value}\" is not a status; these are: {}", statuses.join(", ")));
        }
        Ok(Self::Field(field.unwrap_or(Field::Name), pattern))
    }

    /// What dbt takes a bare word for when it is no asset's name: a folder, a file or the start of an fqn.
    pub(crate) fn as_location(name: &str) -> Self {
        let field = match name.rsplit_once('.') {
            _ if name.contains('/') => Field::Prefix("path", '/'),
            Some((_, "sql" | "py" | "csv")) => Field::File,
            _ => Field::Prefix("fqn", '.'),
        };
        let literal = Pattern::escape(bare_path(name));
        Self::Field(field, Pattern::new(&literal).expect("an escaped pattern is valid"))
    }

    /// Explains a word before a colon that looks meant as a method.
    pub(crate) fn unknown_method(name: &str) -> Option<String> {
        let (word, value) = name.split_once(':')?;
        let looks_like_one = word != "job" && !value.starts_with('/') && !word.contains([' ', '/']);
        let known = || METHODS.iter().map(|method| method.0).collect::<Vec<_>>().join(", ");
        looks_like_one.then(|| format!("\"{word}\" is not a method; these are: {}", known()))
    }

    /// Text that whatever matches must hold, in some letter case. A store can narrow its scan by it.
    pub fn literal(&self) -> &str {
        match self {
            Self::Everything => "",
            Self::Name(name) => name.trim(),
            Self::Field(_, pattern) => {
                let pattern = pattern.as_str();
                let before_a_class = &pattern[..pattern.find('[').unwrap_or(pattern.len())];
                before_a_class.split(['*', '?']).max_by_key(|run| run.len()).unwrap_or_default()
            }
        }
    }

    /// Exact but for a name, which goes to the assets that answer best, and so cannot be judged of one alone.
    pub fn may_match(&self, profile: &Profile, context: &Context) -> bool {
        if let Self::Field(field, pattern) = self { field.matches(pattern, profile, context) } else { true }
    }
}

impl Field {
    /// Whether an [`Asset`] holds all that it asks about.
    pub(crate) fn is_attribute(self) -> bool {
        self.values(&Asset::unresolved("".into())).is_some()
    }

    /// Its values in an asset. Nothing if it asks about more than an [`Asset`] holds.
    pub(crate) fn values(self, asset: &Asset) -> Option<Vec<&str>> {
        let role = asset.role.as_deref();
        Some(match self {
            Self::Tag => asset.tags.iter().map(Word::as_str).collect(),
            Self::Owner => asset.owners.iter().map(Word::as_str).collect(),
            Self::Kind => [asset.kind.as_str()].into_iter().chain(role).collect(),
            Self::Role => Vec::from_iter(role),
            Self::Platform => Vec::from_iter(asset.platform.as_deref()),
            Self::Status => vec![asset.status.as_str()],
            _ => return None,
        })
    }

    fn matches(self, pattern: &Pattern, profile: &Profile, context: &Context) -> bool {
        let is = |text: &str| pattern.matches_with(text, ANY_CASE);
        let asset = &profile.traits;
        let property = |key: &str| profile.property(key);
        match self {
            Self::Name => profile.names().chain(property("fqn")).flat_map(tails).any(is),
            Self::Tag => asset.tags.iter().any(|tag| is(tag)),
            Self::Owner => asset.owners.iter().any(|owner| is(owner)),
            Self::Kind => is(asset.kind.as_str()) || asset.role.as_deref().is_some_and(is),
            Self::Role => asset.role.as_deref().is_some_and(is),
            Self::Platform => asset.platform.as_deref().is_some_and(is),
            Self::Namespace => profile.aliases().iter().chain([profile.id()]).map(AssetId::namespace).any(is),
            Self::Parent => asset.parent.as_deref().into_iter().flat_map(tails).chain(property("group")).any(is),
            Self::Status => is(profile.status(context).as_str()),
            Self::Resource(resource) => {
                let mut ids = profile.names().filter_map(|name| name.strip_prefix(resource)?.strip_prefix('.'));
                // `source:shop` is every table of that source, and `source:shop.orders` is one.
                let names_source = resource == "source" && !pattern.as_str().contains('.');
                ids.any(|id| if names_source { id.rsplit('.').nth(1).is_some_and(is) } else { tails(id).any(is) })
            }
            Self::Property(key) => property(key).is_some_and(|values| values.lines().any(is)),
            Self::Prefix(key, separator) => property(key).is_some_and(|value| {
                // An fqn may be given without its package.
                let unpackaged = value.split_once('.').filter(|_| key == "fqn").map(|(_, rest)| rest);
                [value].into_iter().chain(unpackaged).flat_map(|value| heads(value, separator)).any(is)
            }),
            Self::File => property("path")
                .and_then(|path| path.rsplit('/').next())
                .is_some_and(|file| is(file) || file.rsplit_once('.').is_some_and(|(stem, _)| is(stem))),
        }
    }
}

fn bare_path(path: &str) -> &str {
    path.trim_start_matches("./").trim_end_matches('/')
}

/// `a.b.c`, `b.c`, `c`.
pub(crate) fn tails(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.match_indices(['.', '/']).map(|(at, _)| &name[at + 1..]))
}

/// `a/b/c`, `a`, `a/b`.
fn heads(path: &str, separator: char) -> impl Iterator<Item = &str> {
    [path].into_iter().chain(path.match_indices(separator).map(|(at, _)| &path[..at]))
}
