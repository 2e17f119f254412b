//! Checks a JWT against an issuer's published keys, which are fetched again when they age or a new one is named.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use jsonwebtoken::{
    AlgorithmFamily, DecodingKey, Validation,
    errors::ErrorKind,
    jwk::{Jwk, PublicKeyUse},
};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::Mutex;

use crate::refusal::Refused;

/// A key that is withdrawn stops working within the first. The second keeps bad tokens from flooding the issuer.
const MAX_AGE: Duration = Duration::from_secs(600);
const LEAST_PAUSE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Keys(Mutex<Held>);

/// A fetch that fails leaves the keys as they were.
#[derive(Default)]
struct Held {
    keys: Option<(Instant, Arc<[Jwk]>)>,
    tried: Option<Instant>,
    failure: String,
}

/// A set may hold keys of kinds that cannot be read here.
#[derive(Deserialize)]
struct Set {
    keys: Vec<Value>,
}

impl Keys {
    /// Gives its claims.
    pub async fn verify(&self, token: &str, jwks: &str, issuer: &str, audience: &str) -> Result<Value, Refused> {
        let refused = |cause: &str| Refused::new(StatusCode::UNAUTHORIZED, format!("the token is refused: {cause}"));
        let header = jsonwebtoken::decode_header(token).map_err(|_| refused("it is neither a known one nor a JWT"))?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(refused("it must be signed with one of the issuer's published keys"));
        }
        let is_named = |key: &&Jwk| header.kid.is_none() || key.common.key_id == header.kid;
        let keys = self.current(jwks, |keys| keys.iter().any(|key| is_named(&key))).await?;

        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[issuer]);
        rules.set_audience(&[audience]);
        rules.set_required_spec_claims(&["exp", "iss", "aud"]);
        rules.validate_nbf = true;
        let mut cause = "none of the issuer's keys signed it".to_owned();
        for key in keys.iter().filter(is_named).filter_map(|key| DecodingKey::from_jwk(key).ok()) {
            match jsonwebtoken::decode(token, &key, &rules).as_ref().map_err(|error| error.kind()) {
                Ok(jsonwebtoken::TokenData::<Value> { claims, .. }) => return Ok(claims.clone()),
                Err(ErrorKind::ExpiredSignature) => cause = "it has expired".into(),
                Err(ErrorKind::ImmatureSignature) => cause = "it is not valid yet".into(),
                Err(ErrorKind::InvalidIssuer) => cause = "it is from another issuer".into(),
                Err(ErrorKind::InvalidAudience) => cause = "it is for another audience".into(),
                Err(ErrorKind::MissingRequiredClaim(claim)) => cause = format!("it has no `{claim}` claim"),
                Err(_) => {}
            }
        }
        Err(refused(&cause))
    }

    async fn current(&self, jwks: &str, will_do: impl Fn(&[Jwk]) -> bool) -> Result<Arc<[Jwk]>, Refused> {
        let mut held = self.0.lock().await;
        let fresh = |held: &Held| held.keys.clone().filter(|(at, _)| at.elapsed() < MAX_AGE).map(|(_, keys)| keys);
        if !fresh(&held).is_some_and(|keys| will_do(&keys)) && held.tried.is_none_or(|at| at.elapsed() > LEAST_PAUSE) {
            match client::get::<Set>(jwks).await {
                Ok(set) => {
                    let keys = set.keys.into_iter().filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
                    let signing = keys.filter(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption));
                    held.keys = Some((Instant::now(), signing.collect()));
                }
                Err(failure) => held.failure = failure.to_string(),
            }
            held.tried = Some(Instant::now());
        }
        let unavailable = format!("the issuer's keys cannot be fetched. {}", held.failure);
        fresh(&held).ok_or_else(|| Refused::new(StatusCode::SERVICE_UNAVAILABLE, unavailable))
    }
}
