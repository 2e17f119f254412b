//! The routes under `/api/v1`, and their OpenAPI description.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{FromRequestParts, State},
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
    routing::get,
};
use graph::ReadError;
use model::{Answer, Details, Matches, Overview, Problem, Query, Table};
use store::Store;
use tower_http::{
    CompressionLevel,
    compression::{CompressionLayer, predicate::SizeAbove},
    set_header::SetResponseHeaderLayer,
};
use utoipa::OpenApi;

const SEARCH_RESULTS: usize = 20;

/// A smaller reply is sent sooner as it is.
const COMPRESS_ABOVE: u16 = 32 * 1024;

#[derive(OpenApi)]
#[openapi(
    info(title = "Watershed", description = "Data lineage: what feeds an asset, and what it feeds."),
    paths(graph_answer, asset, search, overview)
)]
struct Description;

pub fn routes(store: Arc<Store>) -> Router {
    let compression = CompressionLayer::new().quality(CompressionLevel::Fastest);
    Router::new()
        .route("/graph", get(graph_answer))
        .route("/asset", get(asset))
        .route("/search", get(search))
        .route("/overview", get(overview))
        .route("/openapi.json", get(async || Json(Description::openapi())))
        .fallback(async || Refused::new(StatusCode::NOT_FOUND, "no such route; /api/v1/openapi.json lists them"))
        .layer(compression.compress_when(SizeAbove::new(COMPRESS_ABOVE.into())))
        .layer(SetResponseHeaderLayer::overriding(header::CACHE_CONTROL, HeaderValue::from_static("no-store")))
        .with_state(store)
}

/// The assets that a selector or a focus reaches, with every edge between them.
#[utoipa::path(get, path = "/api/v1/graph",
    params(
        ("select" = Option<String>, Query, description = "A selector in dbt's syntax. None, or `*`, is everything."),
        ("focus" = Option<String>, Query, description = "An id or an unambiguous name, in place of `select`."),
        ("up" = Option<u32>, Query, description = "Hops upstream of the focus; 5 by default."),
        ("down" = Option<u32>, Query, description = "Hops downstream of the focus; 5 by default."),
        ("expand" = Option<Vec<String>>, Query, description = "`upstream:ID` or `downstream:ID`: one more hop from there."),
        When,
    ),
    responses(
        (status = 200, description = "The answer, which lists its gaps", body = Answer),
        (status = 400, description = "A bad parameter or selector", body = Problem),
        (status = 404, description = "No asset has that name; the candidates are near names", body = Problem),
        (status = 409, description = "Several assets have that name; the candidates are those", body = Problem),
        (status = 503, description = "The store that finds assets is unavailable", body = Problem),
    ),
)]
async fn graph_answer(State(store): State<Arc<Store>>, asked: Asked) -> Result<Response, Refused> {
    let answer = store.answer(&asked.query).await?;
    // The viewer's own form, which changes with it and so is not described.
    if asked.required("format").is_ok_and(|format| format == "packed") {
        let body = sonic_rs::to_vec(&Table::from(answer).pack()).expect("an answer is plain data");
        return Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response());
    }
    // Writing an answer takes longer than finding it, and sonic-rs escapes text several times as fast as serde_json.
    let mut body = Vec::with_capacity(320 * answer.assets.len() + 200 * answer.edges.len());
    sonic_rs::to_writer(&mut body, &answer).expect("an answer is plain data");
    Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
}

/// One asset in full: its columns, its latest results, and who claims each of its edges.
#[utoipa::path(get, path = "/api/v1/asset",
    params(("id" = String, Query, description = "An id or an unambiguous name."), When),
    responses(
        (status = 200, description = "The asset", body = Details),
        (status = 404, description = "No asset has that name", body = Problem),
        (status = 409, description = "Several assets have that name", body = Problem),
    ),
)]
async fn asset(State(store): State<Arc<Store>>, asked: Asked) -> Result<Json<Details>, Refused> {
    Ok(Json(store.details(&asked.required("id")?, &asked.query.moment).await?))
}

/// The assets with every given word in a name, best first.
#[utoipa::path(get, path = "/api/v1/search",
    params(("q" = String, Query, description = "Words, in any letter case."), When),
    responses((status = 200, description = "The best 20, and how many there are", body = Matches)),
)]
async fn search(State(store): State<Arc<Store>>, asked: Asked) -> Result<Json<Matches>, Refused> {
    Ok(Json(store.search(&asked.required("q")?, SEARCH_RESULTS, &asked.query.moment).await?))
}

/// The size of the estate, what is failing, and its best-connected assets.
#[utoipa::path(get, path = "/api/v1/overview", params(When),
    responses((status = 200, description = "The overview", body = Overview)),
)]
async fn overview(State(store): State<Arc<Store>>, asked: Asked) -> Result<Json<Overview>, Refused> {
    Ok(Json(store.overview(&asked.query.moment).await?))
}

#[derive(utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes two parameters that `Query` reads")]
struct When {
    /// A past moment, in RFC 3339. Now by default.
    at: Option<String>,
    /// Whose evidence gives the status, such as `staging` or `prod/aws`. Production by default.
    context: Option<String>,
}

/// A request's parameters.
struct Asked {
    query: Query,
    text: String,
}

impl Asked {
    fn required(&self, name: &str) -> Result<String, Refused> {
        let found = form_urlencoded::parse(self.text.as_bytes()).find(|(key, _)| key == name);
        let missing = || Refused::new(StatusCode::BAD_REQUEST, format!("parameter `{name}` is missing"));
        found.map(|(_, value)| value.into_owned()).ok_or_else(missing)
    }
}

impl<S: Sync> FromRequestParts<S> for Asked {
    type Rejection = Refused;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Refused> {
        let text = request.uri.query().unwrap_or_default().to_owned();
        let query = Query::from_parameters(&text).map_err(|error| Refused::new(StatusCode::BAD_REQUEST, error))?;
        Ok(Self { query, text })
    }
}

pub struct Refused(StatusCode, Problem);

impl Refused {
    pub fn new(status: StatusCode, error: impl ToString) -> Self {
        Self(status, Problem { error: error.to_string(), candidates: Vec::new() })
    }
}

impl From<ReadError> for Refused {
    fn from(error: ReadError) -> Self {
        let status = match error {
            ReadError::Selector(_) | ReadError::NoHistory => StatusCode::BAD_REQUEST,
            ReadError::Unknown { .. } => StatusCode::NOT_FOUND,
            ReadError::Ambiguous { .. } => StatusCode::CONFLICT,
            ReadError::Store(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self(status, Problem { error: error.to_string(), candidates: error.candidates().to_vec() })
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}
