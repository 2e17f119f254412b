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
pub struct Keys(Mutex<Option<(Instant, Result<Arc<[Jwk]>, String>)>>);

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
        let is_fresh = |(at, keys): &(Instant, Result<Arc<[Jwk]>, _>)| {
            at.elapsed() < if keys.as_deref().is_ok_and(&will_do) { MAX_AGE } else { LEAST_PAUSE }
        };
        let current = match held.take().filter(is_fresh) {
            Some(fresh) => fresh,
            None => {
                let signs = |key: &Jwk| key.common.public_key_use != Some(PublicKeyUse::Encryption);
                let read = |set: Set| {
                    set.keys.into_iter().filter_map(|key| serde_json::from_value(key).ok()).filter(signs).collect()
                };
                let keys = client::get(jwks).await.map(read).map_err(|error| error.to_string());
                (Instant::now(), keys)
            }
        };
        let unavailable = |cause| {
            Refused::new(StatusCode::SERVICE_UNAVAILABLE, format!("the issuer's keys cannot be fetched. {cause}"))
        };
        held.insert(current).1.clone().map_err(unavailable)
    }
}
