//! What other sites may do through a visitor's browser: by default, load the viewer's code and nothing else.

use std::{net::IpAddr, time::Duration};

use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header, uri::Authority};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::Settings;
use crate::refusal::Refused;

pub fn cors(settings: &Settings) -> CorsLayer {
    let origins =
        settings.origins.iter().map(|origin| HeaderValue::from_str(origin).expect("origins have been checked"));
    CorsLayer::new()
        .allow_origin(AllowOrigin::list(origins))
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE])
        .expose_headers([crate::reading::REVISION])
        .allow_credentials(true)
        .max_age(Duration::from_secs(600))
}

pub fn content_policy(settings: &Settings) -> HeaderValue {
    let ancestors =
        if settings.frame_ancestors.is_empty() { "'none'".to_owned() } else { settings.frame_ancestors.join(" ") };
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; connect-src 'self'; style-src 'self'; \
         img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors {ancestors}"
    );
    policy.try_into().expect("ancestors have been checked")
}

/// For a request that proves nothing but where it comes from. A web page can point its own host name at the companion's
/// address and read the replies, but its requests still carry that name. Any port passes, for tunnels.
pub fn check_host(request: &HeaderMap, settings: &Settings) -> Result<(), Refused> {
    let authority = request.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = authority.map(|it| it.host().to_lowercase()).unwrap_or_default();
    let is_public_name = settings.url.as_ref().and_then(|url| url.host_str()) == Some(&host);
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    match (["localhost", "127.0.0.1", "[::1]"].contains(&&*host), settings.is_local()) {
        (true, _) => Ok(()),
        (_, false) if is_public_name || is_address => Ok(()),
        (_, false) => {
            Err(format!("this companion does not answer as {host}; give its URL as --public-url or access.url"))
        }
        (_, true) => Err("this companion answers only as localhost, 127.0.0.1 or [::1]".to_owned()),
    }
    .map_err(|cause| Refused::new(StatusCode::FORBIDDEN, cause))
}

/// A browser sends some writes from any page without asking first. It always says which page.
pub fn check_origin(request: &HeaderMap, settings: &Settings) -> Result<(), Refused> {
    let text = |name| request.get(name).map(|value| value.to_str().unwrap_or("?"));
    let Some(origin) = text(header::ORIGIN) else { return Ok(()) };
    let is_own = origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(header::HOST))
        || settings.url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin);
    let is_allowed = is_own || settings.origins.iter().any(|allowed| allowed == origin);
    is_allowed
        .then_some(())
        .ok_or_else(|| Refused::new(StatusCode::FORBIDDEN, format!("{origin} is not an allowed origin")))
}
