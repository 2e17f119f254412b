//! Signing in by OpenID Connect: the authorization code flow, with PKCE. It ends on the link that started it.

use std::sync::Arc;

use axum::{
    extract::{RawQuery, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;
use url::Url;

use super::{Access, Session, cookies, identity::Person, keys::Keys, settings::Oidc};
use crate::{random_word, refusal::Refused};

/// Each attempt has a cookie of its own, since several links may be opened at once.
const ATTEMPT: &str = "watershed-attempt-";
const ATTEMPT_SECONDS: u32 = 900;
/// Past this many bytes of unfinished attempts, they are dropped, or the browser's requests would grow too large.
const MAX_ATTEMPT_BYTES: usize = 3_000;

#[derive(Default)]
pub struct Provider {
    endpoints: OnceCell<Endpoints>,
    keys: Keys,
}

#[derive(Deserialize)]
struct Endpoints {
    issuer: String,
    authorization_endpoint: Url,
    token_endpoint: String,
    jwks_uri: String,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct Attempt {
    nonce: String,
    verifier: String,
    /// The link's query string. Nothing else of it is kept, so it cannot lead off the companion.
    link: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
}

pub async fn start(State(access): State<Arc<Access>>, RawQuery(link): RawQuery, request: HeaderMap) -> Response {
    let begin = async {
        let (oidc, home, endpoints) = configured(&access).await?;
        let (state, attempt) = (random_word(16), Attempt { nonce: random_word(16), verifier: random_word(32), link });
        let scopes = [&["openid".to_owned(), "email".to_owned()][..], &oidc.scopes].concat().join(" ");
        let mut target = endpoints.authorization_endpoint.clone();
        target.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &oidc.client_id),
            ("redirect_uri", &callback(home)),
            ("scope", &scopes),
            ("state", &state),
            ("nonce", &attempt.nonce),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&attempt.verifier))),
            ("code_challenge_method", "S256"),
        ]);
        let (mut reply, unfinished) =
            (HeaderMap::new(), cookies::sent(&request).filter(|it| it.name().starts_with(ATTEMPT)));
        if unfinished.map(|it| it.value().len()).sum::<usize>() > MAX_ATTEMPT_BYTES {
            access.cookies.clear(&request, &mut reply, ATTEMPT);
        }
        access.cookies.set(&mut reply, &[ATTEMPT, &state].concat(), attempt, ATTEMPT_SECONDS);
        Ok((reply, Redirect::to(target.as_str())))
    };
    begin.await.map_err(Refused::into_page).into_response()
}

pub async fn finish(State(access): State<Arc<Access>>, RawQuery(query): RawQuery, request: HeaderMap) -> Response {
    let query = query.unwrap_or_default();
    let parameter =
        |name: &str| form_urlencoded::parse(query.as_bytes()).find(|it| it.0 == name).map(|it| it.1.into_owned());
    let refused = |cause: String| Refused::new(StatusCode::FORBIDDEN, cause);
    let end = async {
        let (oidc, home, endpoints) = configured(&access).await?;
        let cookie = [ATTEMPT, &parameter("state").unwrap_or_default()].concat();
        let attempt = access.cookies.get::<Attempt>(&request, &cookie);
        let attempt = attempt
            .ok_or_else(|| refused("this sign-in has expired, or began elsewhere; open the link again".into()))?;
        let declined =
            || refused(format!("the provider did not sign you in ({})", parameter("error").unwrap_or_default()));
        let code = parameter("code").ok_or_else(declined)?;

        let token = redeem(code, attempt.verifier, oidc, home, endpoints).await?;
        let claims =
            access.provider.keys.verify(&token, &endpoints.jwks_uri, &endpoints.issuer, &oidc.client_id).await?;
        // OpenID Connect Core, 3.1.3.7: a token for several audiences names the one that it was issued to.
        let is_shared = claims["aud"].as_array().is_some_and(|audiences| audiences.len() > 1);
        let is_ours = claims.get("azp").map_or(!is_shared, |party| *party == oidc.client_id);
        if claims["nonce"] != attempt.nonce || !is_ours {
            return Err(refused("the provider's token is not for this sign-in".into()));
        }
        let person = Person::of_claims(&claims, &access.settings)
            .map_err(|cause| refused(format!("the token is refused: {cause}")))?;
        if !oidc.allow.iter().any(|pattern| person.fits(pattern)) {
            return Err(refused(format!("{} is not among those allowed here", person.name.unwrap_or_default())));
        }
        let (mut reply, mut link) =
            (access.open_session(&Session::Person(person.identity(&access.settings))), home.clone());
        access.cookies.clear(&request, &mut reply, &cookie);
        link.set_query(attempt.link.as_deref());
        Ok((reply, Redirect::to(link.as_str())))
    };
    end.await.map_err(Refused::into_page).into_response()
}

/// Gives the ID token.
async fn redeem(
    code: String,
    verifier: String,
    oidc: &Oidc,
    home: &Url,
    endpoints: &Endpoints,
) -> Result<String, Refused> {
    let mut form = vec![
        ("grant_type", "authorization_code".into()),
        ("code", code),
        ("redirect_uri", callback(home)),
        ("code_verifier", verifier),
    ];
    let methods = endpoints.token_endpoint_auth_methods_supported.as_ref();
    let takes_basic = methods.is_none_or(|methods| methods.iter().any(|it| it == "client_secret_basic"));
    // RFC 6749, 2.3.1: each half is form-encoded first.
    let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
    let basic = oidc.client_secret.as_ref().filter(|_| takes_basic).map(|secret| {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", encoded(&oidc.client_id), encoded(secret))))
    });
    if basic.is_none() {
        form.push(("client_id", oidc.client_id.clone()));
        form.extend(oidc.client_secret.clone().map(|secret| ("client_secret", secret)));
    }
    client::post_form(&endpoints.token_endpoint, basic, form).await.map(|it: Tokens| it.id_token).map_err(unreachable)
}

async fn configured(access: &Access) -> Result<(&Oidc, &Url, &Endpoints), Refused> {
    let settings = access.settings.oidc.as_ref().zip(access.settings.url.as_ref());
    let (oidc, home) = settings.ok_or_else(|| Refused::new(StatusCode::NOT_FOUND, "OIDC is not configured here"))?;
    let issuer = oidc.issuer.trim_end_matches('/');
    let discover = async || {
        let found: Endpoints =
            client::get(&format!("{issuer}/.well-known/openid-configuration")).await.map_err(unreachable)?;
        if found.issuer.trim_end_matches('/') == issuer {
            Ok(found)
        } else {
            Err(unreachable(format!("It calls itself {}", found.issuer)))
        }
    };
    Ok((oidc, home, access.provider.endpoints.get_or_try_init(discover).await?))
}

fn callback(home: &Url) -> String {
    format!("{home}auth/callback")
}

fn unreachable(cause: impl std::fmt::Display) -> Refused {
    Refused::new(StatusCode::BAD_GATEWAY, format!("the identity provider cannot be used. {cause}"))
}
