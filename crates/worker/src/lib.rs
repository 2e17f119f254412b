//! What runs in the Web Worker: answers in, scenes out, as bytes that can be transferred. Knows nothing of the DOM.
//!
//! States and scenes are in postcard.
#![cfg(target_arch = "wasm32")]

use model::{Asset, Direction, EdgeKind, Node, Table};
use scene::{Action, ViewState};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Composer {
    inner: scene::Composer,
    arranged: Option<scene::Arranged>,
    newer: Option<Table>,
}

#[wasm_bindgen]
impl Composer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays out a made-up graph, and changes it. A browser compiles each function when it is first called, which takes
    /// several times as long as a layout; this way it happens while the first answer is still on its way.
    pub fn rehearse() {
        const ASSETS: u32 = 600;
        let node = |at: u32| {
            let asset =
                Asset::unresolved(format!("warehouse.schema.a_name_long_enough_to_be_shortened_{at:03}").into());
            Node::new(asset, Some(0), Some(Default::default()))
        };
        let ends = |from: u32| [from * 2 + 1, from * 2 + 2 + from * from % 97].map(|to| (from, to, EdgeKind::Flow));
        let edges = (0..ASSETS).flat_map(ends).filter(|edge| edge.1 < ASSETS * 3 / 4).collect();
        let table = Table {
            nodes: (0..ASSETS).map(node).collect(),
            classes: vec![0; ASSETS as usize],
            edges,
            ..Table::default()
        };
        let step = |action: fn(_, _) -> Action, at: usize| {
            action(table.nodes[at].asset.id.as_str().to_owned(), Direction::Downstream)
        };
        let actions = vec![step(Action::Collapse, 3), step(Action::Collapse, 9), step(Action::Expand, 3)];
        let (mut composer, state) = (Self::new(), ViewState { actions, ..ViewState::default() });
        _ = composer.inner.set_answer(table, None, &state);
        composer.arranged = Some(composer.inner.arrange(&state));
        composer.scene();
    }

    /// Takes the parts of a packed answer.
    #[wasm_bindgen(js_name = setAnswer)]
    pub fn set_answer(&mut self, text: &str, numbers: &[u32], pins: &[u8], state: &[u8]) -> Result<(), JsError> {
        // The allocator grows memory 64 kB at a time, and each growth is dear. This makes it one; pages that are never
        // touched cost nothing.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(numbers.len() * 100)));
        let table = Table::unpack(text, numbers).ok_or_else(other_release)?;
        self.newer = None;
        self.inner
            .set_answer(table, postcard::from_bytes(pins).ok(), &read(state)?)
            .map_err(|outage| JsError::new(&outage.text))
    }

    /// Takes the parts of a newer answer to the same query. Gives a selector for the assets that it lacks, or nothing if
    /// it is not whole enough to go by.
    pub fn hear(&mut self, text: &str, numbers: &[u32]) -> Option<String> {
        self.newer = Table::unpack(text, numbers).filter(|table| !table.gaps.iter().any(|gap| gap.is_passing));
        Some(self.inner.absentees(self.newer.as_ref()?))
    }

    /// Takes the parts of the answer to that selector, if there is one. Gives whether the picture changes.
    pub fn follow(&mut self, text: &str, numbers: &[u32]) -> bool {
        self.newer
            .take()
            .is_some_and(|newer| self.inner.follow(&newer, &Table::unpack(text, numbers).unwrap_or_default()))
    }

    /// The two parts of the answer on show, which following has changed.
    pub fn repack(&self) -> Vec<JsValue> {
        let packed = self.inner.answer().pack();
        vec![packed.text.into(), packed.numbers.into_boxed_slice().into()]
    }

    pub fn arrange(&mut self, state: &[u8]) -> Result<(), JsError> {
        self.arranged = Some(self.inner.arrange(&read(state)?));
        Ok(())
    }

    /// Of what was last arranged.
    pub fn scene(&mut self) -> Option<Vec<u8>> {
        postcard::to_allocvec(&self.inner.scene(self.arranged.take()?)).ok()
    }

    /// How each asset of the answer stands in what was last arranged.
    pub fn standings(&self) -> Vec<u8> {
        postcard::to_allocvec(self.inner.standings()).unwrap_or_default()
    }
}

fn read(state: &[u8]) -> Result<ViewState, JsError> {
    postcard::from_bytes(state).map_err(|_| other_release())
}

fn other_release() -> JsError {
    JsError::new(
        "the answer is not from this release of Watershed; reload the page, and check the address of the companion",
    )
}
