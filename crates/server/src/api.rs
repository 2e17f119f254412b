//! The routes under `/api/v1`, and their OpenAPI description.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode},
    middleware,
    response::IntoResponse,
    routing::{get, post},
};
use model::Reader;
use tower_http::{
    CompressionLevel,
    compression::{CompressionLayer, predicate::SizeAbove},
    decompression::RequestDecompressionLayer,
    set_header::SetResponseHeaderLayer,
};
use utoipa::OpenApi;

use crate::{
    Companion,
    access::{self, Identity, Role},
    reading,
    refusal::Refused,
    schema, views,
    writing::{events, imports},
};

/// A smaller reply is sent sooner as it is.
const COMPRESS_ABOVE: u16 = 32 * 1024;

#[derive(OpenApi)]
#[openapi(
    info(title = "Watershed", description = "Data lineage: what feeds an asset, and what it feeds."),
    paths(
        reading::graph_answer,
        reading::asset,
        reading::edge,
        reading::why,
        reading::diff,
        reading::moments,
        reading::search,
        reading::complete,
        reading::overview,
        reading::near_misses,
        reading::pulse,
        events::one,
        events::batch,
        imports::add,
        imports::list,
        imports::claims,
        schema::of_claims,
        imports::retract,
        me,
        open_session,
        close_session,
        views::list,
        views::add,
        views::get,
        views::remove
    )
)]
struct Description;

pub fn routes(companion: Arc<Companion>) -> Router {
    let compression = CompressionLayer::new().quality(CompressionLevel::Fastest);
    let always = |name, value| {
        SetResponseHeaderLayer::overriding(HeaderName::from_static(name), HeaderValue::from_static(value))
    };
    Router::new()
        .route("/lineage", post(events::one))
        .route("/lineage/batch", post(events::batch))
        .route("/claims", post(imports::claims))
        .layer(RequestDecompressionLayer::new())
        .route("/claims/schema.json", get(schema::of_claims))
        .route("/imports", get(imports::list).post(imports::add).layer(DefaultBodyLimit::max(imports::MAX_BYTES)))
        .route("/retract", post(imports::retract))
        .route("/graph", get(reading::graph_answer))
        .route("/asset", get(reading::asset))
        .route("/edge", get(reading::edge))
        .route("/why", get(reading::why))
        .route("/diff", get(reading::diff))
        .route("/moments", get(reading::moments))
        .route("/search", get(reading::search))
        .route("/complete", get(reading::complete))
        .route("/overview", get(reading::overview))
        .route("/near-misses", get(reading::near_misses))
        .route("/pulse", get(reading::pulse))
        .route("/me", get(me))
        .route("/session", post(open_session).delete(close_session))
        .route("/views", get(views::list).post(views::add))
        .route("/views/{id}", get(views::get).delete(views::remove))
        .route("/openapi.json", get(async || Json(Description::openapi())))
        .fallback(async || Refused::new(StatusCode::NOT_FOUND, "no such route; /api/v1/openapi.json lists them"))
        .layer(middleware::from_fn_with_state(companion.access.clone(), access::require_identity))
        .layer(access::sites::cors(companion.access.settings()))
        .layer(compression.compress_when(SizeAbove::new(COMPRESS_ABOVE.into())))
        .layer((always("cache-control", "no-store"), always("cross-origin-resource-policy", "same-origin")))
        .with_state(companion)
}

/// Who is asking, and what they may do.
#[utoipa::path(get, path = "/api/v1/me", responses((status = 200, description = "The reader", body = Reader)))]
async fn me(State(companion): State<Arc<Companion>>, Extension(reader): Extension<Identity>) -> Json<Reader> {
    let Identity { name, owners, clearance, role } = reader;
    let (is_restricted, may_save) = (!clearance.is_full(), role > Role::Reader);
    Json(Reader { name, owners, is_restricted, may_save, keeps_views: companion.shelf.is_durable() })
}

/// Turns a read or write token into a cookie that lasts eight hours.
#[utoipa::path(post, path = "/api/v1/session", responses((status = 204, description = "The cookie is set")))]
async fn open_session(
    State(companion): State<Arc<Companion>>,
    request: HeaderMap,
) -> Result<impl IntoResponse, Refused> {
    // A session would outlive a host's short-lived JWT.
    let session = companion.access.token_session(&request);
    let session = session.ok_or_else(|| Refused::bad("a session takes a read or write token"))?;
    Ok((StatusCode::NO_CONTENT, companion.access.open_session(&session)))
}

/// Signs out.
#[utoipa::path(delete, path = "/api/v1/session", responses((status = 204, description = "The cookie is cleared")))]
async fn close_session(State(companion): State<Arc<Companion>>, request: HeaderMap) -> impl IntoResponse {
    (StatusCode::NO_CONTENT, companion.access.close_session(&request))
}
