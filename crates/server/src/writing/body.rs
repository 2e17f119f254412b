//! The body of a write. Promise: however many are sent, and however they are packed or nested, memory stays bounded.

use std::time::Duration;

use axum::{
    body::{Body, HttpBody},
    http::StatusCode,
};
use http_body_util::BodyExt;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    task::block_in_place,
    time::timeout,
};

use crate::refusal::Refused;

/// After unpacking. Kafka, the other usual transport for events, takes 1 MB.
const MAX_BYTES: usize = 16 << 20;
/// Each object that is read takes some 200 bytes, and `{}` is two.
const MAX_OBJECTS: usize = 400_000;
const MAX_DEPTH: usize = 128;
/// For all the bodies that are held at once. Small ones need none of it, so that large ones cannot shut them out.
const BUDGET_BYTES: usize = 64 << 20;
const SMALL_BYTES: usize = 64 << 10;
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Bodies {
    budget: Semaphore,
    /// Large bodies are read one at a time.
    turn: Semaphore,
}

/// It holds its share of the budget until it is dropped, which should be once its claims are written.
pub struct Held<'a> {
    bytes: Vec<u8>,
    share: SemaphorePermit<'a>,
    turn: &'a Semaphore,
}

impl Bodies {
    pub fn new() -> Self {
        Self { budget: Semaphore::new(BUDGET_BYTES), turn: Semaphore::new(1) }
    }

    pub async fn receive(&self, mut body: Body) -> Result<Held<'_>, Refused> {
        let oversized = || {
            let cause = format!(
                "the body is over the limit of {} MiB, unpacked; `watershed import --url` takes large files",
                MAX_BYTES >> 20
            );
            Refused::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
        };
        if body.size_hint().lower() > MAX_BYTES as u64 {
            return Err(oversized());
        }
        let take = |bytes: usize| self.budget.try_acquire_many(bytes as u32).map_err(|_| Refused::busy());
        let mut held = Held { bytes: Vec::new(), share: take(0)?, turn: &self.turn };
        let fill = async {
            while let Some(frame) = body.frame().await {
                let frame = frame.map_err(|error| Refused::bad(format!("the body cannot be read: {error}")))?;
                let Some(data) = frame.data_ref() else { continue };
                let size = held.bytes.len() + data.len();
                if size > MAX_BYTES {
                    return Err(oversized());
                }
                if size > SMALL_BYTES {
                    held.share.merge(take(data.len())?);
                }
                held.bytes.extend_from_slice(data);
            }
            Ok(())
        };
        let late = |_| {
            Refused::new(StatusCode::REQUEST_TIMEOUT, format!("the body took over {} s to arrive", PATIENCE.as_secs()))
        };
        timeout(PATIENCE, fill).await.map_err(late)??;
        Ok(held)
    }
}

impl Held<'_> {
    pub async fn read<T>(&self, read: impl FnOnce(&[u8]) -> Result<T, formats::Diagnostic>) -> Result<T, Refused> {
        let read = || check_shape(&self.bytes).and_then(|()| read(&self.bytes).map_err(Refused::bad));
        if self.bytes.len() <= SMALL_BYTES {
            return read();
        }
        let _turn = self.turn.acquire().await;
        block_in_place(read)
    }
}

/// The parser's own limit on depth passes over the facets that it skips.
fn check_shape(json: &[u8]) -> Result<(), Refused> {
    let (mut bytes, mut depth, mut objects) = (json.iter().enumerate(), 0usize, 0);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => {
                while bytes.find(|it| matches!(it.1, b'"' | b'\\')).is_some_and(|it| *it.1 == b'\\') {
                    bytes.next();
                }
            }
            b'{' | b'[' if depth == MAX_DEPTH => {
                return Err(Refused::bad(format!(
                    "body, at byte {at}: it is nested past the limit of {MAX_DEPTH} levels"
                )));
            }
            b'{' | b'[' => (depth, objects) = (depth + 1, objects + usize::from(*byte == b'{')),
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let crowded = || Refused::new(StatusCode::PAYLOAD_TOO_LARGE, format!("the body has over {MAX_OBJECTS} objects"));
    (objects <= MAX_OBJECTS).then_some(()).ok_or_else(crowded)
}
