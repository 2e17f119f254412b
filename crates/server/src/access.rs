//! Who may ask.

use axum::{
    extract::Request,
    http::{StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

use crate::api::Refused;

/// Listening on loopback is not enough: a web page can point its own host name at 127.0.0.1 and read the replies. Such
/// a request still carries that name. Any port passes, for tunnels.
pub async fn require_loopback_host(request: Request, next: Next) -> Response {
    let authority = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_loopback = |host: &str| ["localhost", "127.0.0.1", "[::1]"].iter().any(|it| it.eq_ignore_ascii_case(host));
    if authority.is_some_and(|authority| is_loopback(authority.host())) {
        next.run(request).await
    } else {
        Refused::new(StatusCode::FORBIDDEN, "this companion answers only as localhost, 127.0.0.1 or [::1]")
            .into_response()
    }
}
