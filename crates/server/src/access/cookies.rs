//! Values that the browser keeps for the companion, signed and dated, so that it keeps none itself.

use axum::http::{HeaderMap, HeaderValue, header};
use cookie::{Cookie, SameSite, time::Duration};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation, get_current_timestamp};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::Settings;

/// A cookie holds 4,096 bytes with its name, and a link can be longer.
const PART: usize = 3_800;

pub struct Cookies {
    signing: EncodingKey,
    checking: DecodingKey,
    path: String,
    is_secure: bool,
}

#[derive(Serialize, Deserialize)]
struct Sealed<T> {
    /// The cookie's name, so that one cannot stand in for another.
    aud: String,
    exp: u64,
    value: T,
}

impl Cookies {
    pub fn new(settings: &Settings) -> Self {
        let key = settings.session_key.clone().unwrap_or_else(|| crate::random_word(32));
        Self {
            signing: EncodingKey::from_secret(key.as_bytes()).expect("the key is long enough"),
            checking: DecodingKey::from_secret(key.as_bytes()).expect("the key is long enough"),
            path: settings.url.as_ref().map_or("/", |url| url.path()).to_owned(),
            is_secure: settings.url.as_ref().is_some_and(|url| url.scheme() == "https"),
        }
    }

    pub fn set(&self, reply: &mut HeaderMap, name: &str, value: impl Serialize, seconds: u32) {
        let sealed = Sealed { aud: name.to_owned(), exp: get_current_timestamp() + u64::from(seconds), value };
        let text =
            jsonwebtoken::encode(&Header::new(Algorithm::HS256), &sealed, &self.signing).expect("it is plain data");
        // The last part is short, if need be empty, so that no part of an older value is taken for its sequel.
        for (at, start) in (0..=text.len()).step_by(PART).enumerate() {
            reply.append(
                header::SET_COOKIE,
                self.cookie(&format!("{name}.{at}"), &text[start..text.len().min(start + PART)], seconds),
            );
        }
    }

    pub fn get<T: DeserializeOwned>(&self, request: &HeaderMap, name: &str) -> Option<T> {
        let mut text = String::new();
        for at in 0.. {
            let part = sent(request).find(|cookie| cookie.name() == format!("{name}.{at}"))?;
            text += part.value();
            if part.value().len() < PART {
                break;
            }
        }
        let mut rules = Validation::new(Algorithm::HS256);
        rules.set_audience(&[name]);
        jsonwebtoken::decode::<Sealed<T>>(text, &self.checking, &rules).ok().map(|token| token.claims.value)
    }

    /// All whose names start so.
    pub fn clear(&self, request: &HeaderMap, reply: &mut HeaderMap, start: &str) {
        for cookie in sent(request).filter(|cookie| cookie.name().starts_with(start)) {
            reply.append(header::SET_COOKIE, self.cookie(cookie.name(), "", 0));
        }
    }

    fn cookie(&self, name: &str, value: &str, seconds: u32) -> HeaderValue {
        let cookie = Cookie::build((name, value)).path(&*self.path).http_only(true).same_site(SameSite::Lax);
        let cookie = cookie.secure(self.is_secure).max_age(Duration::seconds(seconds.into()));
        cookie.to_string().try_into().expect("names and values are of a header's characters")
    }
}

pub fn sent(request: &HeaderMap) -> impl Iterator<Item = Cookie<'_>> {
    request
        .get_all(header::COOKIE)
        .into_iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(Cookie::split_parse)
        .flatten()
}
