//! The `[access]` table of the configuration, and the checks on it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use axum::http::HeaderName;
use serde::Deserialize;
use url::Url;

/// Shorter ones could be guessed.
const LEAST_TOKEN_LENGTH: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Where people reach the companion.
    pub url: Option<Url>,
    pub anonymous: bool,
    pub origins: Vec<String>,
    pub frame_ancestors: Vec<String>,
    pub tokens: Vec<Token>,
    pub jwt: Option<Jwt>,
    pub oidc: Option<Oidc>,
    pub proxy: Option<Proxy>,
    pub claims: Claims,
    /// These two go by patterns of people: a name, `*@domain`, `group:NAME`, `*` or `anonymous`.
    pub owners: BTreeMap<String, Vec<String>>,
    pub namespaces: BTreeMap<String, Vec<String>>,
    /// Signs sessions. Without one they end with the process.
    #[serde(skip)]
    pub session_key: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub name: String,
    /// The secret is in one of these two.
    pub file: Option<PathBuf>,
    pub env: Option<String>,
    #[serde(default)]
    pub write: bool,
    pub namespaces: Option<Vec<String>>,
    #[serde(skip)]
    pub secret: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Jwt {
    pub jwks: Url,
    pub issuer: String,
    pub audience: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Oidc {
    pub issuer: String,
    pub client_id: String,
    pub client_secret_file: Option<PathBuf>,
    /// Patterns of people. A public provider would otherwise let in all of its users.
    pub allow: Vec<String>,
    #[serde(default)]
    pub scopes: Vec<String>,
    #[serde(skip)]
    pub client_secret: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proxy {
    /// Those that the header is believed from: addresses, or ranges such as `10.0.0.0/8`.
    pub addresses: Vec<Range>,
    pub user_header: String,
    pub groups_header: Option<String>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Range(pub ipnet::IpNet);

/// Which claim of a JWT says what.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Claims {
    pub name: Option<String>,
    pub groups: Option<String>,
    pub namespaces: Option<String>,
}

impl TryFrom<String> for Range {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let range = text.parse().or_else(|_| text.parse::<std::net::IpAddr>().map(Into::into));
        range.map(Self).map_err(|_| format!("\"{text}\" is not an IP address, or a range such as 10.0.0.0/8"))
    }
}

impl Settings {
    /// With no way in configured, whoever is at this machine may do anything.
    pub fn is_local(&self) -> bool {
        !self.anonymous && self.tokens.is_empty() && self.jwt.is_none() && self.oidc.is_none() && self.proxy.is_none()
    }

    /// Also spells origins as browsers do, and ends the URL with a slash.
    pub fn check(&mut self) -> Result<(), String> {
        for origin in &mut self.origins {
            *origin = origin_of(origin).filter(|it| !it.contains('*')).ok_or_else(|| not_an_origin(origin))?;
        }
        for ancestor in &mut self.frame_ancestors {
            *ancestor = origin_of(ancestor).ok_or_else(|| not_an_origin(ancestor) + " or https://*.example.com")?;
        }
        if let Some(url) = &mut self.url {
            matches!(url.scheme(), "http" | "https")
                .then_some(())
                .ok_or("access.url must start with https:// or http://")?;
            url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        }
        if let Some(token) = self.tokens.iter().find(|token| token.secret.trim().len() < LEAST_TOKEN_LENGTH) {
            return Err(format!("the token \"{}\" must have at least {LEAST_TOKEN_LENGTH} characters", token.name));
        }
        let is_safe = |url: &str| url.parse().is_ok_and(|url| client::is_safe(&url));
        let secrets: BTreeSet<&str> = self.tokens.iter().map(|token| token.secret.trim()).collect();
        let mut patterns = self.namespaces.values().chain(self.tokens.iter().flat_map(|it| &it.namespaces)).flatten();
        let mut headers =
            self.proxy.iter().flat_map(|proxy| [&proxy.user_header].into_iter().chain(&proxy.groups_header));
        let faults = [
            (secrets.len() < self.tokens.len(), "two tokens have one secret, so they could not be told apart"),
            (patterns.any(|it| it.trim_end_matches('*').contains('*')), "a namespace may have `*` only at its end"),
            (
                headers.any(|it| HeaderName::try_from(it).is_err()),
                "access.proxy needs names of headers, such as X-Forwarded-Email",
            ),
            (
                self.session_key.as_ref().is_some_and(|key| key.len() < 32),
                "the session key must have at least 32 characters",
            ),
            (self.jwt.as_ref().is_some_and(|jwt| !is_safe(jwt.jwks.as_str())), "access.jwt.jwks must be an https URL"),
            (self.oidc.as_ref().is_some_and(|oidc| !is_safe(&oidc.issuer)), "access.oidc.issuer must be an https URL"),
            (
                self.oidc.as_ref().is_some_and(|oidc| oidc.allow.is_empty()),
                "access.oidc.allow is empty, so nobody could sign in",
            ),
            (
                self.oidc.is_some() && self.url.is_none(),
                "OIDC needs access.url, to which the provider sends people back",
            ),
            (self.proxy.as_ref().is_some_and(|proxy| proxy.addresses.is_empty()), "access.proxy.addresses is empty"),
            (
                self.is_local() && !self.namespaces.is_empty(),
                "access.namespaces limits nobody, since no way to sign in is configured",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1.to_owned()))
    }
}

fn origin_of(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/")?;
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-._:/[]".contains(letter);
    Some(url.origin().ascii_serialization()).filter(|origin| origin.replacen("://*.", "://", 1).chars().all(is_plain))
}

fn not_an_origin(text: &str) -> String {
    format!("\"{text}\" is not an origin; write it like https://catalog.example.com")
}
