//! One thread writes all events, as many to a transaction as have arrived, so that they share one wait for the disk.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use graph::fold::WriteError;
use model::Claim;
use store::{Origin, Store};
use tokio::{sync::oneshot, time::timeout};

use crate::refusal::Refused;

const MAX_WAITING: usize = 1_024;
/// OpenLineage's clients give up after 5 s. A 503 before that makes them try again.
const PATIENCE: Duration = Duration::from_secs(4);

pub struct Queue(mpsc::SyncSender<Request>);

struct Request {
    claims: Vec<Arc<Claim>>,
    reply: oneshot::Sender<Result<(), WriteError>>,
}

impl Queue {
    pub fn new(store: Arc<Store>) -> Self {
        let (sender, requests) = mpsc::sync_channel(MAX_WAITING);
        std::thread::spawn(move || {
            let mut has_warned = store.is_durable();
            while let Ok(first) = requests.recv() {
                if !std::mem::replace(&mut has_warned, true) {
                    eprintln!("warning: events are arriving, and without --db FILE they last only until this stops");
                }
                write(&store, [first].into_iter().chain(requests.try_iter().take(MAX_WAITING)).collect());
            }
        });
        Self(sender)
    }

    /// Returns once they are committed. Those that are refused as too slow may be committed all the same, which is
    /// harmless, since a repeat adds nothing.
    pub async fn commit(&self, claims: Vec<Claim>) -> Result<(), Refused> {
        let (reply, outcome) = oneshot::channel();
        self.0
            .try_send(Request { claims: claims.into_iter().map(Arc::new).collect(), reply })
            .map_err(|_| Refused::busy())?;
        timeout(PATIENCE, outcome).await.ok().and_then(Result::ok).ok_or_else(Refused::busy)??;
        Ok(())
    }
}

fn write(store: &Store, mut requests: Vec<Request>) {
    requests.retain(|request| !request.reply.is_closed());
    let add = |requests: &[Request]| {
        let claims: Vec<_> = requests.iter().flat_map(|request| &request.claims).cloned().collect();
        store.add(claims, Origin::Stream, &mut |_, _| ()).map(drop)
    };
    let together = add(&requests);
    // One request's fault must not become the others'.
    let is_shared = requests.len() == 1 || !matches!(together, Err(WriteError::Refused(_)));
    for request in requests {
        let outcome = if is_shared { together.clone() } else { add(std::slice::from_ref(&request)) };
        _ = request.reply.send(outcome);
    }
}
