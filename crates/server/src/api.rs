//! The routes under `/api/v1`, and their OpenAPI description.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{FromRequestParts, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, request::Parts},
    middleware,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use graph::{Question, Reply};
use model::{Answer, Completions, Details, Matches, Overview, Packed, Problem, Query, Reader};
use tower_http::{
    CompressionLevel,
    compression::{CompressionLayer, predicate::SizeAbove},
    set_header::SetResponseHeaderLayer,
};
use utoipa::OpenApi;

use crate::{
    Companion,
    access::{self, Identity, Role},
    refusal::Refused,
    views,
};

/// A smaller reply is sent sooner as it is.
const COMPRESS_ABOVE: u16 = 32 * 1024;

#[derive(OpenApi)]
#[openapi(
    info(title = "Watershed", description = "Data lineage: what feeds an asset, and what it feeds."),
    paths(
        graph_answer,
        asset,
        search,
        complete,
        overview,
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
        .route("/graph", get(graph_answer))
        .route("/asset", get(asset))
        .route("/search", get(search))
        .route("/complete", get(complete))
        .route("/overview", get(overview))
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

/// The assets that a selector or a focus reaches, with every edge between them.
#[utoipa::path(get, path = "/api/v1/graph",
    params(
        ("select" = Option<String>, Query, description = "A selector in dbt's syntax. None, or `*`, is everything."),
        ("focus" = Option<String>, Query, description = "An id or an unambiguous name, in place of `select`."),
        ("up" = Option<u32>, Query, description = "Hops upstream of the focus; 5 by default."),
        ("down" = Option<u32>, Query, description = "Hops downstream of the focus; 5 by default."),
        ("expand" = Option<Vec<String>>, Query, description = "`upstream:ID` or `downstream:ID`: one more hop from there."),
        ("hide" = Option<Vec<String>>, Query, description = "A term such as `kind:job`. What it matches is bridged over."),
        ("only" = Option<Vec<String>>, Query, description = "A term such as `owner:finance`. All else is bridged over."),
        ("margin" = Option<u32>, Query, description = "So many more hops each way from all that is in the answer."),
        When,
    ),
    responses(
        (status = 200, description = "The answer, which lists its gaps", body = Answer),
        (status = 400, description = "A bad parameter or selector", body = Problem),
        (status = 401, description = "A token or a session is needed, here and on every route", body = Problem),
        (status = 404, description = "No asset has that name; the candidates are near names", body = Problem),
        (status = 409, description = "Several assets have that name; the candidates are those", body = Problem),
        (status = 503, description = "The store that finds assets is unavailable", body = Problem),
    ),
)]
async fn graph_answer(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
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
async fn asset(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// The assets with every given word in a name, or else with words much like them, best first.
#[utoipa::path(get, path = "/api/v1/search",
    params(("q" = String, Query, description = "Words, in any letter case."), When),
    responses((status = 200, description = "The best 20, and how many there are", body = Matches)),
)]
async fn search(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// Ways to finish the last term of a selector, and what is wrong with it so far.
#[utoipa::path(get, path = "/api/v1/complete",
    params(("q" = String, Query, description = "A selector, as far as it has been typed."), When),
    responses((status = 200, description = "The ways", body = Completions)),
)]
async fn complete(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// The size of the estate, what is failing, and its best-connected assets.
#[utoipa::path(get, path = "/api/v1/overview", params(When),
    responses((status = 200, description = "The overview", body = Overview)),
)]
async fn overview(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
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

#[derive(utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes parameters that `Asked` reads")]
struct When {
    /// A past moment, in RFC 3339. Now by default.
    at: Option<String>,
    /// Whose evidence gives the status, such as `staging` or `prod/aws`. Production by default.
    context: Option<String>,
    /// The id of a frozen view, whose answer is then read in place of the estate.
    frozen: Option<String>,
}

/// A request's question, as its reader asks it.
struct Asked {
    companion: Arc<Companion>,
    question: Question,
    query: Query,
    frozen: Option<String>,
    /// The viewer's own form of an answer, which changes with it and so is not described.
    wants_packed: bool,
}

impl Asked {
    async fn reply(self) -> Result<Response, Refused> {
        let (reply, pins) = self.companion.ask(&self.question, &self.query, self.frozen.as_deref()).await?;
        // Writing an answer takes longer than finding it, and sonic-rs escapes text several times as fast as serde_json.
        let body = match reply {
            Reply::Answer(answer) if self.wants_packed => sonic_rs::to_vec(&Packed::from(answer).pinned(pins)),
            Reply::Answer(answer) => {
                let mut body = Vec::with_capacity(320 * answer.assets.len() + 200 * answer.edges.len());
                sonic_rs::to_writer(&mut body, &answer).map(|()| body)
            }
            other => sonic_rs::to_vec(&other),
        };
        Ok(([(header::CONTENT_TYPE, "application/json")], body.expect("a reply is plain data")).into_response())
    }
}

impl FromRequestParts<Arc<Companion>> for Asked {
    type Rejection = Refused;

    async fn from_request_parts(request: &mut Parts, companion: &Arc<Companion>) -> Result<Self, Refused> {
        let (route, text) = (request.uri.path().trim_start_matches('/'), request.uri.query().unwrap_or_default());
        let question = Question::from_route(route, text).expect("each of these routes is a question");
        let (question, mut query) =
            (question.map_err(Refused::bad)?, Query::from_parameters(text).map_err(Refused::bad)?);
        query.moment.clearance = request.extensions.get::<Identity>().expect("the API is guarded").clearance.clone();
        let given = |name: &str| form_urlencoded::parse(text.as_bytes()).find(|it| it.0 == name && !it.1.is_empty());
        let (frozen, wants_packed) =
            (given("frozen").map(|it| it.1.into()), given("format").is_some_and(|it| it.1 == "packed"));
        Ok(Self { companion: companion.clone(), question, query, frozen, wants_packed })
    }
}
