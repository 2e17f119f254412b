//! OpenLineage's two routes.

use axum::{Json, body::Body, http::StatusCode};
use formats::Events;
use model::{Claim, Problem};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Naming, Writer};
use crate::refusal::Refused;

const WARNINGS_LISTED: usize = 100;

/// As OpenLineage's specification has it, and with warnings.
#[derive(Serialize, ToSchema)]
pub struct Taken {
    /// `success` or `partial_success`.
    status: &'static str,
    summary: Tally,
    failed_events: Vec<FailedEvent>,
    /// The parts of events that were left out.
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Tally {
    received: usize,
    successful: usize,
    failed: usize,
}

#[derive(Serialize, ToSchema)]
struct FailedEvent {
    index: usize,
    reason: String,
    retriable: bool,
}

/// Takes one OpenLineage event, plain or in gzip.
#[utoipa::path(post, path = "/api/v1/lineage", params(Naming), request_body = Object,
    responses(
        (status = 200, description = "It is committed", body = Taken),
        (status = 400, description = "It is not an event", body = Problem),
        (status = 403, description = "The token may not write, or not to these namespaces", body = Problem),
        (status = 413, description = "It is too large", body = Problem),
        (status = 503, description = "Send it again later", body = Problem),
    ),
)]
pub async fn one(writer: Writer, body: Body) -> Result<Json<Taken>, Refused> {
    take(writer, body, false).await
}

/// Takes an array of OpenLineage events. A bad one is listed, and the rest are committed.
#[utoipa::path(post, path = "/api/v1/lineage/batch", params(Naming), request_body = Vec<Object>,
    responses(
        (status = 200, description = "All but the failed ones are committed", body = Taken),
        (status = 413, description = "It is too large", body = Problem),
        (status = 503, description = "Send it again later", body = Problem),
    ),
)]
pub async fn batch(writer: Writer, body: Body) -> Result<Json<Taken>, Refused> {
    take(writer, body, true).await
}

/// Outside a batch only the status is looked at, so there any fault refuses all.
async fn take(writer: Writer, body: Body, may_be_partial: bool) -> Result<Json<Taken>, Refused> {
    let intake = &writer.companion.intake;
    let body = intake.bodies.receive(body).await?;
    let Events { read, warnings } =
        body.read(|bytes| formats::events(bytes, &writer.options, &intake.described)).await?;
    let (received, mut claims, mut failed_events) = (read.len(), Vec::new(), Vec::new());
    for (index, event) in read.into_iter().enumerate() {
        match event.map_err(Refused::bad).and_then(|claims| check_namespaces(&claims, &writer).map(|()| claims)) {
            Ok(own) => claims.extend(own),
            Err(refused) if may_be_partial => {
                failed_events.push(FailedEvent { index, reason: refused.into_cause(), retriable: false })
            }
            Err(refused) => return Err(refused),
        }
    }
    intake.queue.commit(claims).await?;
    let failed = failed_events.len();
    Ok(Json(Taken {
        status: if failed == 0 { "success" } else { "partial_success" },
        summary: Tally { received, successful: received - failed, failed },
        failed_events,
        warnings: warnings.iter().take(WARNINGS_LISTED).map(ToString::to_string).collect(),
    }))
}

fn check_namespaces(claims: &[Claim], writer: &Writer) -> Result<(), Refused> {
    let mut names = claims.iter().flat_map(|claim| &claim.mentions).flat_map(|it| it.aliases.iter().chain([&it.name]));
    match names.find(|name| !writer.clearance.admits(&name.id)) {
        Some(name) => Err(Refused::new(
            StatusCode::FORBIDDEN,
            format!("this token may not write to the namespace \"{}\"", name.id.namespace()),
        )),
        None => Ok(()),
    }
}
