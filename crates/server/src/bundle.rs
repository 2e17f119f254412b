//! The page, the element and their WASM, compressed at build time and served from the binary.

use axum::{
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};

struct Bundle {
    /// A hash of all the files.
    version: &'static str,
    files: &'static [File],
}

pub struct File {
    pub name: &'static str,
    pub plain: &'static [u8],
    pub gzip: &'static [u8],
}

static BUNDLE: Bundle = include!(concat!(env!("OUT_DIR"), "/bundle.rs"));

/// The element's script and typings, and the modules that it loads.
pub fn element() -> impl Iterator<Item = &'static File> {
    let parts = ["watershed.", "viewer-", "worker", "panels", "local"];
    BUNDLE.files.iter().filter(move |file| parts.iter().any(|part| file.name.starts_with(part)))
}

pub(crate) async fn file(uri: Uri, request: HeaderMap) -> Response {
    let name = &match &uri.path()[1..] {
        "embed" => "embed.html".to_owned(),
        folder if folder.is_empty() || folder.ends_with('/') => [folder, "index.html"].concat(),
        name => name.to_owned(),
    };
    let Some(file) = BUNDLE.files.iter().find(|file| file.name == name) else {
        return (StatusCode::NOT_FOUND, "There is no such file in this build of Watershed.").into_response();
    };
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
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
