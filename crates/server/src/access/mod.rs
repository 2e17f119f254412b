//! Who is asking. Promise: no route of the API runs without an [`Identity`].

mod cookies;
mod identity;
mod keys;
pub mod oidc;
pub mod settings;
pub mod sites;

use std::{net::SocketAddr, sync::Arc};

use axum::{
    extract::{ConnectInfo, RawQuery, Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware::Next,
    response::Response,
};
use cookies::Cookies;
use identity::Person;
pub use identity::{Identity, Role};
use keys::Keys;
use serde::{Deserialize, Serialize};
use settings::Settings;
use sha2::{Digest, Sha256};

use crate::refusal::Refused;

const SESSION: &str = "watershed-session";
/// A working day. A change at the provider takes effect within it.
const SESSION_SECONDS: u32 = 8 * 3_600;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Session {
    Person(Identity),
    /// By its digest, so that the session ends when the token is withdrawn.
    Token(String),
}

pub struct Access {
    settings: Settings,
    cookies: Cookies,
    host_keys: Keys,
    provider: oidc::Provider,
}

impl Access {
    pub fn new(mut settings: Settings) -> Result<Self, String> {
        settings.check()?;
        Ok(Self {
            cookies: Cookies::new(&settings),
            settings,
            host_keys: Keys::default(),
            provider: Default::default(),
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The headers that start one.
    pub(crate) fn open_session(&self, session: &Session) -> HeaderMap {
        let mut reply = HeaderMap::new();
        self.cookies.set(&mut reply, SESSION, session, SESSION_SECONDS);
        reply
    }

    pub(crate) fn close_session(&self, request: &HeaderMap) -> HeaderMap {
        let mut reply = HeaderMap::new();
        self.cookies.clear(request, &mut reply, SESSION);
        reply
    }

    /// The session that a request's read or write token is good for. Nothing if it has no such token.
    pub(crate) fn token_session(&self, request: &HeaderMap) -> Option<Session> {
        Some(Session::Token(digest(bearer(request)?))).filter(|session| self.resume(session.clone()).is_some())
    }

    fn resume(&self, session: Session) -> Option<Identity> {
        match session {
            Session::Person(identity) => self.settings.oidc.as_ref().map(|_| identity),
            // Comparing digests takes no longer for a guess that starts right.
            Session::Token(given) => {
                let known = self.settings.tokens.iter().find(|known| digest(&known.secret) == given)?;
                Some(Identity::of_token(known, &self.settings))
            }
        }
    }

    async fn bearer_of(&self, token: &str) -> Result<Identity, Refused> {
        if let Some(identity) = self.resume(Session::Token(digest(token))) {
            return Ok(identity);
        }
        let refused = |cause: &str| Refused::new(StatusCode::UNAUTHORIZED, format!("the token is refused: {cause}"));
        let jwt = self.settings.jwt.as_ref().ok_or_else(|| refused("it is not a known one"))?;
        let claims = self.host_keys.verify(token, jwt.jwks.as_str(), &jwt.issuer, &jwt.audience).await?;
        Ok(Person::of_claims(&claims, &self.settings).map_err(|cause| refused(&cause))?.identity(&self.settings))
    }

    async fn identify(&self, request: &HeaderMap, peer: SocketAddr) -> Result<Identity, Refused> {
        let settings = &self.settings;
        if settings.is_local() {
            return sites::check_host(request, settings).map(|()| Identity::local());
        }
        if let Some(person) = self.vouched_for(request, peer) {
            return sites::check_host(request, settings).map(|()| person.identity(settings));
        }
        if let Some(token) = bearer(request) {
            return self.bearer_of(token).await;
        }
        match self.cookies.get(request, SESSION).and_then(|session| self.resume(session)) {
            Some(identity) => Ok(identity),
            None if settings.anonymous => {
                sites::check_host(request, settings).map(|()| Person::default().identity(settings))
            }
            None => Err(Refused::new(StatusCode::UNAUTHORIZED, "this lineage is only for those who have signed in")),
        }
    }

    fn vouched_for(&self, request: &HeaderMap, peer: SocketAddr) -> Option<Person> {
        let proxy = self.settings.proxy.as_ref()?;
        proxy.addresses.iter().find(|range| range.0.contains(&peer.ip().to_canonical()))?;
        // Of two, one is the visitor's own, which the proxy added to and did not replace.
        let only = |name: &String| match request.get_all(name).iter().collect::<Vec<_>>()[..] {
            [value] => str::from_utf8(value.as_bytes()).ok().filter(|value| !value.is_empty()),
            _ => None,
        };
        let groups =
            proxy.groups_header.iter().filter_map(only).flat_map(|it| it.split(',')).map(|it| it.trim().to_owned());
        Some(Person { name: Some(only(&proxy.user_header)?.to_owned()), groups: groups.collect(), namespaces: None })
    }
}

fn bearer(request: &HeaderMap) -> Option<&str> {
    let (scheme, token) = request.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

fn digest(token: &str) -> String {
    format!("{:x}", Sha256::digest(token.trim()))
}

/// Around the API.
pub async fn require_identity(
    State(access): State<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refused> {
    if !request.method().is_safe() {
        sites::check_origin(request.headers(), &access.settings)?;
    }
    let has_tokens = !access.settings.tokens.is_empty();
    let way_in = access.settings.oidc.as_ref().map(|_| "oidc").or(has_tokens.then_some("token"));
    let identity = access.identify(request.headers(), peer).await.map_err(|refused| refused.offering(way_in))?;
    request.extensions_mut().insert(identity);
    Ok(next.run(request).await)
}

/// Around the page: one who opens a link is sent to sign in first, where there is a provider.
pub async fn sign_in_first(
    State(access): State<Arc<Access>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    link: RawQuery,
    request: Request,
    next: Next,
) -> Response {
    if access.settings.oidc.is_some() && access.identify(request.headers(), peer).await.is_err() {
        return oidc::start(State(access), link, request.headers().clone()).await;
    }
    next.run(request).await
}
