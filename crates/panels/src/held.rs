//! The answer on show, which the layout worker holds.

use std::sync::Arc;

use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use model::{Packed, Table};
use scene::Standing;

use crate::Ui;

#[derive(Default)]
pub struct Held {
    pub answer: Table,
    /// By position in the answer.
    pub standings: Vec<Standing>,
}

/// It follows the picture while it is wanted, and is empty otherwise.
pub fn follow(ui: Ui, is_wanted: impl Fn() -> bool + 'static) -> RwSignal<Arc<Held>> {
    let held = RwSignal::new(Arc::default());
    // The worker answers in the order asked.
    Effect::new(move || {
        if ui.shown.read().is_none() || !is_wanted() {
            return held.set(Arc::default());
        }
        let reply = ui.controls().held();
        leptos::task::spawn_local(async move {
            _ = held.try_set(reply.await.ok().and_then(|reply| read(&reply.into())).unwrap_or_default().into());
        });
    });
    held
}

fn read(reply: &Array) -> Option<Held> {
    let [answer, standings] = [0, 1].map(|at| Uint8Array::from(reply.get(at)).to_vec());
    let (packed, standings): (Packed, Vec<_>) =
        (serde_json::from_slice(&answer).ok()?, postcard::from_bytes(&standings).ok()?);
    let answer = packed.table().filter(|it| it.nodes.len() == standings.len())?;
    Some(Held { answer, standings })
}
