//! The routes under `/api/v1/views`.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{Path, State, rejection::JsonRejection},
    http::StatusCode,
};
use graph::{Question, Reply};
use model::{Answer, AssetId, Problem, Query, SavedEntry};
use scene::Saved;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Companion,
    access::{Identity, Role},
    refusal::Refused,
    shelf::Record,
};

const MAX_NAME: usize = 200;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewView {
    name: String,
    /// As the element's `save()` gives it. A field that is absent has its default.
    #[schema(value_type = Object)]
    view: Saved,
    /// Keeps the answer and the picture as they are now.
    #[serde(default)]
    frozen: bool,
}

#[derive(Serialize, ToSchema)]
pub struct SavedView {
    #[serde(flatten)]
    entry: SavedEntry,
    #[schema(value_type = Object)]
    view: Saved,
}

/// The saved views of which the reader may see all, the newest first.
#[utoipa::path(get, path = "/api/v1/views", responses((status = 200, description = "The views", body = Vec<SavedEntry>)))]
pub async fn list(
    State(companion): State<Arc<Companion>>,
    Extension(reader): Extension<Identity>,
) -> Result<Json<Vec<SavedEntry>>, Refused> {
    Ok(Json(companion.shelf.list(&reader)?))
}

/// Saves a view under a name.
#[utoipa::path(post, path = "/api/v1/views", request_body = NewView,
    responses(
        (status = 201, description = "The view, whose short link is /v/ID", body = SavedEntry),
        (status = 403, description = "The reader may not save", body = Problem),
        (status = 409, description = "Its answer is unavailable or pending", body = Problem),
    ),
)]
pub async fn add(
    State(companion): State<Arc<Companion>>,
    Extension(author): Extension<Identity>,
    body: Result<Json<NewView>, JsonRejection>,
) -> Result<(StatusCode, Json<SavedEntry>), Refused> {
    if author.role == Role::Reader {
        return Err(Refused::new(StatusCode::FORBIDDEN, "saving a view takes signing in, or a write token"));
    }
    let Json(NewView { name, mut view, frozen }) =
        body.map_err(|error| Refused::new(error.status(), error.body_text()))?;
    if !(1..=MAX_NAME).contains(&name.trim().chars().count()) || view.view.is_start() {
        return Err(Refused::bad(format!(
            "a saved view needs a name of 1 to {MAX_NAME} characters, and a `focus` or `select`"
        )));
    }
    let source = view.view.frozen.take().filter(|_| frozen);
    let mut query = Query::from_parameters(&view.view.query()).map_err(Refused::bad)?;
    (query.moment.clearance, query.now) = (author.clearance.clone(), crate::now());
    let answer = answer(&companion, source.as_deref(), &query).await?;
    // An answer that lacks its lineage does not say whose namespaces the view speaks of, either.
    if let Some(gap) = answer.gaps.iter().find(|gap| gap.is_passing()) {
        return Err(Refused::new(StatusCode::CONFLICT, format!("the view cannot be saved just now. {gap}")));
    }
    let mut named = companion.store.named_in(&query).await?;
    named.extend(answer.focus.clone());
    let mut shown: Vec<AssetId> = view.card_ids().map(AssetId::from).chain(ids(&answer)).collect();
    // Its name and its steps may date from before it was filtered.
    if !query.filters.is_empty() && source.is_none() {
        shown.extend(ids(&self::answer(&companion, None, &Query { filters: Vec::new(), ..query.clone() }).await?));
    }
    // Of all frozen answers, only that of a plain focus can be walked again without what is restricted.
    if frozen && (view.view.is_filtered() || view.view.focus.is_none() || view.view.is_incident) {
        named.extend_from_slice(&shown);
    }
    let mut record = Record::new(name.trim().to_owned(), &author, view, &named, &shown);
    if let Some(source) = &source {
        record.inherit(companion.shelf.record(source, &author.clearance)?);
    }
    let id = companion.shelf.add(&mut record, frozen.then_some(answer))?;
    Ok((StatusCode::CREATED, Json(record.entry(&id, &author))))
}

/// One saved view. A reader who may not see all of it gets it without its name and without the steps that are restricted.
#[utoipa::path(get, path = "/api/v1/views/{id}", params(("id" = String, Path)),
    responses((status = 200, description = "The view", body = SavedView), (status = 404, description = "There is none", body = Problem)),
)]
pub async fn get(
    State(companion): State<Arc<Companion>>,
    Extension(reader): Extension<Identity>,
    Path(id): Path<String>,
) -> Result<Json<SavedView>, Refused> {
    let record = companion.shelf.record(&id, &reader.clearance)?;
    Ok(Json(SavedView { entry: record.entry(&id, &reader), view: record.view_for(&reader.clearance) }))
}

/// Deletes a saved view. That takes its author, or a write token.
#[utoipa::path(delete, path = "/api/v1/views/{id}", params(("id" = String, Path)),
    responses((status = 204, description = "It is gone"), (status = 403, description = "It is another's", body = Problem)),
)]
pub async fn remove(
    State(companion): State<Arc<Companion>>,
    Extension(reader): Extension<Identity>,
    Path(id): Path<String>,
) -> Result<StatusCode, Refused> {
    if !companion.shelf.record(&id, &reader.clearance)?.entry(&id, &reader).may_delete {
        return Err(Refused::new(StatusCode::FORBIDDEN, "only its author, or a write token, can delete a saved view"));
    }
    companion.shelf.remove(&id).map(|()| StatusCode::NO_CONTENT)
}

async fn answer(companion: &Companion, frozen: Option<&str>, query: &Query) -> Result<Answer, Refused> {
    match companion.ask(&Question::Graph, query, frozen).await?.0 {
        Reply::Answer(answer) => Ok(answer),
        _ => unreachable!("a graph was asked for"),
    }
}

fn ids(answer: &Answer) -> impl Iterator<Item = AssetId> {
    answer.assets.iter().map(|node| node.asset.id.clone())
}
