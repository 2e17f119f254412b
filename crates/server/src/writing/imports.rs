//! Files and documents of claims, which are numbered imports, and taking things back.

use std::{path::Path, time::Duration};

use axum::{
    Json,
    body::Body,
    extract::{
        Multipart,
        multipart::{MultipartError, MultipartRejection},
        rejection::JsonRejection,
    },
    http::StatusCode,
};
use formats::{File, Reader, claims::Claims};
use model::{Basis, Claim, Import, Problem, Receipt, Retracted, Retraction};
use store::Origin;
use tokio::{task::block_in_place, time::timeout};

use super::{Naming, Writer};
use crate::refusal::Refused;

/// Of one request, as it is sent.
pub const MAX_BYTES: usize = 256 << 20;
/// Events pack a hundred to one at best, and padding a thousand to one.
const MAX_RATIO: u64 = 250;
const LEAST_UNPACKED: u64 = 16 << 20;
const MAX_UNPACKED: u64 = 1 << 30;
const UPLOAD_PATIENCE: Duration = Duration::from_secs(600);
const WARNINGS_LISTED: usize = 100;

/// Imports files of any kind that `watershed import` reads, each plain or in gzip. All or nothing.
#[utoipa::path(post, path = "/api/v1/imports", params(Naming),
    request_body(content_type = "multipart/form-data", description = "A part for each file, with its path as the filename."),
    responses(
        (status = 200, description = "They are committed", body = Receipt),
        (status = 400, description = "A file cannot be read", body = Problem),
        (status = 413, description = "They are too large", body = Problem),
    ),
)]
pub async fn add(writer: Writer, form: Result<Multipart, MultipartRejection>) -> Result<Json<Receipt>, Refused> {
    writer.check_unrestricted()?;
    let form = form.map_err(|_| Refused::bad("send the files as multipart/form-data"))?;
    let _turn = writer.companion.intake.importing.lock().await;
    let late = |_| Refused::new(StatusCode::REQUEST_TIMEOUT, "the files took too long to arrive");
    let files = timeout(UPLOAD_PATIENCE, receive(form)).await.map_err(late)??;
    let (first, _) = files.first().ok_or_else(|| Refused::bad("the form has no files"))?;
    let label = if files.len() > 1 { format!("{first} and {} more", files.len() - 1) } else { first.clone() };
    let sent: u64 = files.iter().map(|file| file.1.len() as u64).sum();
    let max_bytes = (sent * MAX_RATIO).clamp(LEAST_UNPACKED, MAX_UNPACKED);
    block_in_place(|| {
        let mut reader = Reader::new(writer.options.clone());
        for (path, bytes) in files {
            let size =
                formats::unpacked_size(&bytes, max_bytes).map_err(|error| Refused::bad(format!("{path}: {error}")))?;
            reader.read(&File { shown: &path, location: Path::new(&path) }, &*bytes, size).map_err(Refused::bad)?;
        }
        let loaded = reader.finish().map_err(Refused::bad)?;
        let warnings = loaded.diagnostics.iter().take(WARNINGS_LISTED).map(ToString::to_string).collect();
        Ok(Json(Receipt { warnings, ..import(&writer, loaded.claims, &label)? }))
    })
}

async fn receive(mut form: Multipart) -> Result<Vec<(String, axum::body::Bytes)>, Refused> {
    let refused = |error: MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Refused::new(error.status(), format!("the files are over the limit of {} MiB", MAX_BYTES >> 20))
        }
        status => Refused::new(status, error.body_text()),
    };
    let mut files = Vec::new();
    while let Some(part) = form.next_field().await.map_err(refused)? {
        let name =
            part.file_name().ok_or_else(|| Refused::bad("each part of the form must be a file, with a filename"))?;
        let path = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned();
        files.push((path, part.bytes().await.map_err(refused)?));
    }
    Ok(files)
}

/// Takes one document in Watershed's own format, plain or in gzip. All or nothing.
#[utoipa::path(post, path = "/api/v1/claims", params(Naming), request_body = Claims,
    responses(
        (status = 200, description = "It is committed", body = Receipt),
        (status = 400, description = "It has a fault", body = Problem),
        (status = 409, description = "It changes a version that is already published", body = Problem),
    ),
)]
pub async fn claims(writer: Writer, body: Body) -> Result<Json<Receipt>, Refused> {
    writer.check_unrestricted()?;
    let intake = &writer.companion.intake;
    let body = intake.bodies.receive(body).await?;
    let claims = body.read(|bytes| formats::claims::posted(bytes, &writer.options)).await?;
    // Results come all day, as events do, and would bury the list of imports.
    let Some(declared) = claims.iter().find(|claim| claim.basis != Basis::Noted) else {
        let added = claims.len();
        return intake.queue.commit(claims).await.map(|()| Json(Receipt { added, ..Receipt::default() }));
    };
    let label = format!("claims of {}", declared.producer);
    block_in_place(|| import(&writer, claims, &label)).map(Json)
}

fn import(writer: &Writer, claims: Vec<Claim>, label: &str) -> Result<Receipt, Refused> {
    let label = writer.name.as_ref().map_or(label.to_owned(), |name| format!("{label}, sent by {name}"));
    Ok(writer.companion.store.add(claims, Origin::Import(&label, writer.options.now), &mut |_, _| ())?)
}

/// The last 1,000 imports, the newest first.
#[utoipa::path(get, path = "/api/v1/imports", responses((status = 200, description = "The imports", body = Vec<Import>)))]
pub async fn list(writer: Writer) -> Result<Json<Vec<Import>>, Refused> {
    writer.check_unrestricted()?;
    Ok(Json(writer.companion.store.imports()?))
}

/// Takes back an import, all that a job has sent, or an alias, from the past too.
#[utoipa::path(post, path = "/api/v1/retract", request_body = Retraction,
    responses(
        (status = 200, description = "It is done", body = Retracted),
        (status = 409, description = "There is no such thing to take back", body = Problem),
    ),
)]
pub async fn retract(
    writer: Writer,
    body: Result<Json<Retraction>, JsonRejection>,
) -> Result<Json<Retracted>, Refused> {
    writer.check_unrestricted()?;
    let Json(what) = body.map_err(|error| Refused::new(error.status(), error.body_text()))?;
    Ok(Json(Retracted { claims: writer.companion.store.retract(&what).await? }))
}
