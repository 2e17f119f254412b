//! Names and ids. Promise: two spellings of one name get one id, and two names never do.
//!
//! An id is `[job:][NAMESPACE/]NAME`. Slashes in the namespace (past its `://`) are escaped, so the first slash left
//! is the separator, and the name stands as it is.

use std::{borrow::Borrow, borrow::Cow, fmt, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize};

use crate::platform;

/// OpenLineage keeps jobs and datasets apart, even under one namespace and name.
const JOB: &str = "job:";

/// The id of one name. An asset with aliases goes by the id of its [preferred](AssetId::preference) one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
pub struct AssetId(Arc<str>);

/// A name as a producer spelled it, with the id that it folds to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    pub id: AssetId,
    pub spelling: Arc<str>,
}

impl Name {
    /// The door for every dataset name. The namespace is empty for a plain graph, and only a platform's word for a
    /// manifest that does not say which server it means.
    pub fn dataset(namespace: &str, name: &str) -> Self {
        let namespace = normalise_namespace(namespace);
        let name = without_credentials(name.trim());
        // Here the name is the rest of a URL, which may be signed.
        let is_url = platform_of(&namespace).is_some_and(|it| it.starts_with("http") || platform::names_paths(it));
        let name = if is_url { without_parameters(&name) } else { &name };
        let folded: Cow<str> = match platform_of(&namespace) {
            Some(platform) if platform::ignores_case(platform) => name.replace(['"', '`'], "").to_lowercase().into(),
            Some(platform) if platform::names_paths(platform) && name.len() > 1 => name.trim_matches('/').into(),
            _ => name.into(),
        };
        Self::new("", &namespace, &folded, name)
    }

    pub fn job(namespace: &str, name: &str) -> Self {
        let name = without_credentials(name.trim());
        Self::new(JOB, &without_credentials(namespace.trim()), &name, &name)
    }

    /// Of the same sort as `id`: a job's name, or a dataset's.
    pub fn like(id: &AssetId, namespace: &str, name: &str) -> Self {
        if id.is_job() { Self::job(namespace, name) } else { Self::dataset(namespace, name) }
    }

    fn new(prefix: &str, namespace: &str, folded: &str, spelling: &str) -> Self {
        let id = match namespace.split_once("://") {
            _ if namespace.is_empty() => [prefix, &escape(folded)].concat(),
            Some((scheme, rest)) => [prefix, &escape(scheme), "://", &escape(rest), "/", folded].concat(),
            None => [prefix, &escape(namespace), "/", folded].concat(),
        };
        let id: Arc<str> = id.into();
        Self { spelling: if *id == *spelling { id.clone() } else { spelling.into() }, id: AssetId(id) }
    }
}

impl AssetId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_job(&self) -> bool {
        self.0.starts_with(JOB)
    }

    /// Empty for a plain graph's asset.
    pub fn namespace(&self) -> &str {
        self.parts().0
    }

    /// The namespace and the name as a producer would give them.
    pub fn unescaped(&self) -> (String, String) {
        let unescape = |part: &str| part.replace("%2F", "/").replace("%3A", ":").replace("%25", "%");
        let (namespace, name) = self.parts();
        (unescape(namespace), if namespace.is_empty() { unescape(name) } else { name.to_owned() })
    }

    /// The name after case folding.
    pub fn name(&self) -> &str {
        self.parts().1
    }

    pub fn platform(&self) -> Option<&str> {
        platform_of(self.namespace())
    }

    /// The id that a manifest without a namespace gives this relation, if that is another id.
    pub fn hostless(&self) -> Option<AssetId> {
        let (platform, _) = self.namespace().split_once("://")?;
        (!self.is_job() && !platform::names_paths(platform)).then(|| [platform, "/", self.name()].concat().into())
    }

    /// Whether other ids may have this one as their [`hostless`](Self::hostless) form.
    pub fn is_hostless(&self) -> bool {
        !self.is_job() && !self.namespace().is_empty() && !self.namespace().contains("://")
    }

    /// Orders aliases, best first: people know a table by its name, not by the path that stores it or the
    /// model that builds it.
    pub fn preference(&self) -> (bool, bool, &str) {
        (self.platform().is_some_and(platform::names_paths) || self.namespace() == "dbt", self.is_hostless(), &self.0)
    }

    fn parts(&self) -> (&str, &str) {
        let id = self.0.strip_prefix(JOB).unwrap_or(&self.0);
        let Some(slash) = id.find('/') else { return ("", id) };
        let host = if id[..slash].ends_with(':') { (slash + 2).min(id.len()) } else { 0 };
        id.get(host..).and_then(|rest| rest.find('/')).map_or(("", id), |at| (&id[..host + at], &id[host + at + 1..]))
    }
}

/// Removes `user:password@` and the parameters from a URL. Other text is returned as it is.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    // Oracle's JDBC form: oracle:thin:user/password@host:port/service.
    if let Some((_, address)) = text.rsplit_once('@').filter(|(before, _)| before.contains("oracle:thin:")) {
        return ["oracle://", without_parameters(address.trim_start_matches('/'))].concat().into();
    }
    let Some((scheme, rest)) = text.split_once("://") else { return text.into() };
    let authority = &rest[..rest.find(['/', '?', ';']).unwrap_or(rest.len())];
    // What follows a colon is a port, or else a password, which may hold unescaped separators.
    let is_port = |text: &str| {
        text.starts_with(|it: char| it.is_ascii_digit())
            && text.split(',').next().is_some_and(|it| it.parse::<u16>().is_ok())
    };
    let has_password = !authority.contains(['@', '[']) && authority.split(':').skip(1).any(|after| !is_port(after));
    // Azure writes the container where a user would stand.
    let names_container = matches!(scheme, "abfs" | "abfss" | "wasb" | "wasbs");
    let user = if has_password { rest } else { authority }.rfind('@').filter(|_| !names_container);
    [scheme, "://", without_parameters(&rest[user.map_or(0, |at| at + 1)..])].concat().into()
}

fn without_parameters(path: &str) -> &str {
    path.find(['?', ';']).filter(|&at| path[at..].contains('=')).map_or(path, |at| &path[..at])
}

fn normalise_namespace(namespace: &str) -> String {
    let namespace = namespace.trim();
    let namespace = without_credentials(namespace.strip_prefix("jdbc:").unwrap_or(namespace));
    let Some((scheme, rest)) = namespace.split_once("://") else {
        let word = namespace.to_lowercase();
        let word = platform::canonical(&word);
        return if platform::is_known(word) { word.to_owned() } else { namespace.into_owned() };
    };
    let scheme = scheme.to_lowercase();
    let platform = platform::canonical(&scheme);
    let rest = rest.trim_end_matches('/');
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let port = platform::default_port(platform).filter(|_| !host.contains(':')).map(|port| format!(":{port}"));
    if rest.is_empty() {
        platform.to_owned()
    } else {
        [platform, "://", &host.to_lowercase(), &port.unwrap_or_default(), path].concat()
    }
}

fn platform_of(namespace: &str) -> Option<&str> {
    let word = namespace.split_once("://").map(|(scheme, _)| scheme);
    word.or_else(|| namespace.split(':').next().filter(|word| platform::is_known(word)))
}

/// Keeps a part of an id from reading as the job mark, a `://` or the separator.
fn escape(part: &str) -> Cow<'_, str> {
    if !part.contains(['%', '/']) && !part.starts_with(JOB) && !part.ends_with(':') {
        return part.into();
    }
    let mut part = part.replace('%', "%25").replace('/', "%2F");
    if part.starts_with(JOB) {
        part.replace_range(JOB.len() - 1..JOB.len(), "%3A");
    }
    if part.ends_with(':') {
        part.replace_range(part.len() - 1.., "%3A");
    }
    part.into()
}

impl From<&str> for AssetId {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

impl From<String> for AssetId {
    fn from(id: String) -> Self {
        Self(id.into())
    }
}

/// The derived one would make a `String` first, and ids are most of what a store or an answer holds.
impl<'de> Deserialize<'de> for AssetId {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
        Text::deserialize(input).map(|text| Self(text.0.into()))
    }
}

impl From<AssetId> for Arc<str> {
    fn from(id: AssetId) -> Self {
        id.0
    }
}

impl Borrow<str> for AssetId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for AssetId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn id(namespace: &str, name: &str) -> String {
        Name::dataset(namespace, name).id.to_string()
    }

    #[test]
    fn each_platform_folds_by_its_own_rule() {
        assert_eq!(id("snowflake://Org-Acct", "DB.\"S\".ORDERS"), "snowflake://org-acct/db.s.orders");
        assert_eq!(id("postgresql://DB.internal/", "Shop.public.T"), "postgres://db.internal:5432/shop.public.t");
        assert_eq!(id("s3a://bucket", "/Data/"), "s3://bucket/Data");
        assert_eq!(id("BigQuery", "p.D.T"), "bigquery/p.D.T");
        assert_eq!(id("", "Model.A"), "Model.A");
    }

    #[test]
    fn credentials_reach_neither_id_nor_spelling() {
        assert_eq!(id("jdbc:mysql://ann:pw@db?password=pw", "t"), "mysql://db:3306/t");
        assert_eq!(&*Name::dataset("web", "https://ann:pw@host/feed?token=pw").spelling, "https://host/feed");
        assert_eq!(id("postgres://ann:p/w@db", "t"), "postgres://db:5432/t");
        assert_eq!(id("jdbc:oracle:thin:ann/pw@//db:1521", "t"), "oracle://db:1521/t");
        assert_eq!(id("https://host", "feed.csv?sig=pw"), "https://host/feed.csv");
        assert_eq!(id("web", "https://host:8443/users/@ann"), "web/https://host:8443/users/@ann");
        assert_eq!(id("abfss://raw@account", "t"), "abfss://raw@account/t");
    }

    #[test]
    fn a_hosted_relation_knows_its_hostless_form() {
        let hosted = Name::dataset("snowflake://acct", "DB.S.T").id;
        assert_eq!(hosted.hostless(), Some(Name::dataset("snowflake", "db.s.t").id));
        assert_eq!(Name::dataset("s3://bucket", "key").id.hostless(), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default()
        })]

        /// If every id gives its parts back, no two names can share one.
        #[test]
        fn ids_survive_any_character(job: bool, namespace in "(job|[:/%aé]){0,5}", name in "(job|[:/%aé]){1,5}") {
            let id = Name::new(if job { JOB } else { "" }, &namespace, &name, &name).id;
            prop_assert_eq!((id.is_job(), id.unescaped()), (job, (namespace, name)));
        }
    }
}
