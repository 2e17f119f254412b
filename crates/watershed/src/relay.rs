//! Runs the relay to Neo4j, and tells the user how it goes.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use store::{Progress, Store};

use crate::warn;

/// How often a companion looks for writes that their author did not relay.
const INTERVAL: Duration = Duration::from_millis(250);

/// After a fault that someone has to mend.
const PAUSE: Duration = Duration::from_secs(5);

/// Gives the number of assets sent.
pub async fn to_the_end(store: &Store) -> Result<usize> {
    let bar = crate::progress_bar(0, "Writing to Neo4j {wide_bar} {human_pos}/{human_len} assets");
    let mut report = |progress: Progress| match progress {
        Progress::Sent { done, total } => {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
        Progress::Interrupted(error) => bar.suspend(|| {
            warn(format!("{error}. Trying until it is back; if you stop this, `watershed relay` finishes the job"));
        }),
    };
    store.relay(&mut report).await?;
    Ok(bar.position() as usize)
}

pub async fn for_ever(store: Arc<Store>) {
    let mut last_fault = String::new();
    loop {
        let mut report = |progress: Progress| {
            if let Progress::Interrupted(error) = progress {
                warn(format!("{error}. Trying until it is back"));
            }
        };
        let fault = store.relay(&mut report).await.err().map(|error| error.to_string()).unwrap_or_default();
        if !fault.is_empty() && fault != last_fault {
            warn(&fault);
        }
        tokio::time::sleep(if fault.is_empty() { INTERVAL } else { PAUSE }).await;
        last_fault = fault;
    }
}
