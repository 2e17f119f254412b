//! The page, the element and their WASM, compressed at build time and served from the binary.

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};

struct Bundle {
    /// A hash of all the files.
    version: &'static str,
    files: &'static [File],
}

#[cfg_attr(not(feature = "bundle"), allow(dead_code, reason = "the table is empty without the feature"))]
struct File {
    name: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
}

static BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

pub fn routes() -> Router {
    Router::new().route("/", get(file)).route("/{name}", get(file))
}

async fn file(uri: Uri, request: HeaderMap) -> Response {
    let name = Some(&uri.path()[1..]).filter(|name| !name.is_empty()).unwrap_or("index.html");
    let Some(file) = BUNDLE.files.iter().find(|file| file.name == name) else {
        return (StatusCode::NOT_FOUND, "There is no such file in this build of Watershed.").into_response();
    };
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let is_versioned = uri.query().and_then(|query| query.strip_prefix("v=")) == Some(BUNDLE.version);
    let tag = format!("W/\"{}\"", BUNDLE.version);
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, if is_versioned { "public, max-age=31536000, immutable" } else { "no-cache" }),
        (header::ETAG, &tag),
        (header::VARY, "accept-encoding"),
        // This is code and not data, and pages of other origins load it.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    let has = |name, word: &str| request.get(name).and_then(|it| it.to_str().ok()).is_some_and(|it| it.contains(word));
    if has(header::IF_NONE_MATCH, BUNDLE.version) {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else if has(header::ACCEPT_ENCODING, "gzip") {
        (headers, [(header::CONTENT_ENCODING, "gzip")], file.gzip).into_response()
    } else {
        (headers, file.plain).into_response()
    }
}
