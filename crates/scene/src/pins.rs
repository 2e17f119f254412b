//! Where a frozen view's cards were. A later release may lay the same view out otherwise, and then these put it back.

use foldhash::HashMap;
use layout::{Diagram, Layout};
use serde::{Deserialize, Serialize};

use crate::{
    Scene, ViewState,
    outline::{Outline, key_of},
    overflow_id,
    plan::{Plan, Subject},
};

/// A card's id, column and height.
pub type Pin = (String, i32, i32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pins {
    /// The state that they hold for.
    pub state: ViewState,
    pub places: Vec<Pin>,
}

impl Scene {
    pub fn pins(&self) -> Vec<Pin> {
        (0..).zip(&self.cards).map(|(at, card)| (self.id(at).to_owned(), card.column, card.y)).collect()
    }
}

impl Pins {
    /// Nothing if the layout has the cards there already.
    pub(crate) fn apply(&self, outline: &Outline, plan: &Plan, diagram: &Diagram, layout: &Layout) -> Option<Layout> {
        let known: HashMap<u64, u32> = self.places.iter().map(|pin| key_of(&pin.0)).zip(0..).collect();
        let mut places = layout.places.clone();
        for (place, subject) in places.iter_mut().zip(&plan.subjects) {
            let id = match *subject {
                Subject::Asset(at) => outline.asset(at).id.as_str().to_owned(),
                Subject::Group(at) => plan.groups.list[at as usize].id.clone(),
                Subject::Overflow(at) => {
                    let overflow = &plan.view.overflows[at as usize];
                    overflow_id(outline.asset(overflow.hub).id.as_str(), overflow.direction)
                }
            };
            if let Some(&at) = known.get(&key_of(&id)) {
                (place.column, place.y) = (self.places[at as usize].1, self.places[at as usize].2);
            }
        }
        let pinned = (places != layout.places).then(|| Layout { places, ..Layout::default() })?;
        Some(layout::update(diagram, diagram, &pinned, None))
    }
}
