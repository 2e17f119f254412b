//! The routes that ask about lineage.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{FromRequestParts, State},
    http::{HeaderName, header, request::Parts},
    response::{IntoResponse, Response},
};
use graph::{Question, ReadError, Reply};
use model::{
    Answer, Completions, Details, Diagnosis, Diff, EdgeDetails, Mark, Matches, NearMiss, Overview, Packed, Problem,
    Pulse, Query,
};

use crate::{Companion, access::Identity, now, refusal::Refused};

/// On the viewer's form of an answer: the store's revision just before it was read.
pub const REVISION: HeaderName = HeaderName::from_static("watershed-revision");

/// The assets that a selector or a focus reaches, with every edge between them.
#[utoipa::path(get, path = "/api/v1/graph",
    params(Subject, When),
    responses(
        (status = 200, description = "The answer, which lists its gaps", body = Answer),
        (status = 400, description = "A bad parameter or selector", body = Problem),
        (status = 401, description = "A token or a session is needed, here and on every route", body = Problem),
        (status = 404, description = "No asset has that name; the candidates are near names", body = Problem),
        (status = 409, description = "Several assets have that name; the candidates are those", body = Problem),
        (status = 503, description = "The store that finds assets is unavailable", body = Problem),
    ),
)]
pub async fn graph_answer(asked: Asked) -> Result<Response, Refused> {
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
pub async fn asset(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// The assets with every given word in a name, or else with words much like them, best first.
#[utoipa::path(get, path = "/api/v1/search",
    params(("q" = String, Query, description = "Words, in any letter case."), When),
    responses((status = 200, description = "The best 20, and how many there are", body = Matches)),
)]
pub async fn search(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// Ways to finish the last term of a selector, and what is wrong with it so far.
#[utoipa::path(get, path = "/api/v1/complete",
    params(("q" = String, Query, description = "A selector, as far as it has been typed."), When),
    responses((status = 200, description = "The ways", body = Completions)),
)]
pub async fn complete(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// The size of the estate, what is failing, and its best-connected assets.
#[utoipa::path(get, path = "/api/v1/overview", params(When),
    responses((status = 200, description = "The overview", body = Overview)),
)]
pub async fn overview(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// The likely causes of an asset's trouble, the likeliest first, with the assets on their paths.
#[utoipa::path(get, path = "/api/v1/why", params(("id" = String, Query, description = "An id or an unambiguous name."), When),
    responses((status = 200, description = "An answer, with its causes", body = Diagnosis)),
)]
pub async fn why(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// What differs between two moments, among the assets that are picked at either.
#[utoipa::path(get, path = "/api/v1/diff", params(("since" = String, Query, description = "The earlier moment."), Subject, When),
    responses((status = 200, description = "Assets, edges, columns and statuses", body = Diff)),
)]
pub async fn diff(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// The last 100 moments at which one of the picked assets changed, broke or recovered.
#[utoipa::path(get, path = "/api/v1/moments", params(Subject, When),
    responses((status = 200, description = "The oldest first", body = Vec<Mark>)),
)]
pub async fn moments(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// Who claims an edge, from which version, and when it was first and last seen.
#[utoipa::path(get, path = "/api/v1/edge", params(("from" = String, Query), ("to" = String, Query), When),
    responses((status = 200, description = "With no witnesses if there is no such edge", body = EdgeDetails)),
)]
pub async fn edge(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// The pairs of assets whose names suggest that they are one.
#[utoipa::path(get, path = "/api/v1/near-misses", responses((status = 200, description = "The pairs", body = Vec<NearMiss>)))]
pub async fn near_misses(asked: Asked) -> Result<Response, Refused> {
    asked.reply().await
}

/// Whether anything has been written, and the contexts that have evidence.
#[utoipa::path(get, path = "/api/v1/pulse", responses((status = 200, description = "The pulse", body = Pulse)))]
pub async fn pulse(
    State(companion): State<Arc<Companion>>,
    Extension(reader): Extension<Identity>,
) -> Result<Json<Pulse>, Refused> {
    Ok(Json(companion.store.pulse(&reader.clearance, now()).await.map_err(ReadError::from)?))
}

#[derive(utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes parameters that `Asked` reads")]
struct Subject {
    /// A selector in dbt's syntax. None, or `*`, is everything.
    select: Option<String>,
    /// An id or an unambiguous name, in place of `select`.
    focus: Option<String>,
    /// Hops upstream of the focus; 5 by default.
    up: Option<u32>,
    /// Hops downstream of the focus; 5 by default.
    down: Option<u32>,
    /// `incident`: in place of hops, the paths from the focus's likely causes and all that is downstream of it.
    mode: Option<String>,
    /// `upstream:ID` or `downstream:ID`: one more hop from there.
    expand: Option<Vec<String>>,
    /// A term such as `kind:job`. What it matches is bridged over.
    hide: Option<Vec<String>>,
    /// A term such as `owner:finance`. All else is bridged over.
    only: Option<Vec<String>>,
    /// So many more hops each way from all that is in the answer.
    margin: Option<u32>,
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
pub struct Asked {
    companion: Arc<Companion>,
    question: Question,
    query: Query,
    frozen: Option<String>,
    /// The viewer's own form of an answer, which changes with it and so is not described.
    wants_packed: bool,
}

impl Asked {
    async fn reply(self) -> Result<Response, Refused> {
        let revision = if self.wants_packed { self.companion.store.revision(now()).await.ok() } else { None };
        let revision = revision.map(|it| [(REVISION, it.to_string())]);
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
        Ok(([(header::CONTENT_TYPE, "application/json")], revision, body.expect("a reply is plain data"))
            .into_response())
    }
}

impl FromRequestParts<Arc<Companion>> for Asked {
    type Rejection = Refused;

    async fn from_request_parts(request: &mut Parts, companion: &Arc<Companion>) -> Result<Self, Refused> {
        let (route, text) = (request.uri.path().trim_start_matches('/'), request.uri.query().unwrap_or_default());
        let question = Question::from_route(route, text).expect("each of these routes is a question");
        let (question, mut query) =
            (question.map_err(Refused::bad)?, Query::from_parameters(text).map_err(Refused::bad)?);
        query.now = now();
        query.moment.clearance = request.extensions.get::<Identity>().expect("the API is guarded").clearance.clone();
        let given = |name: &str| form_urlencoded::parse(text.as_bytes()).find(|it| it.0 == name && !it.1.is_empty());
        let (frozen, wants_packed) =
            (given("frozen").map(|it| it.1.into()), given("format").is_some_and(|it| it.1 == "packed"));
        Ok(Self { companion: companion.clone(), question, query, frozen, wants_packed })
    }
}
