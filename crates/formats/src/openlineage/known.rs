//! What earlier events of a file described in the very same words. Each run of a job repeats nearly all of the last,
//! so this spares reading it again, and the claims share one copy.

use std::cell::RefCell;

use foldhash::HashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::facets::{Entity, Raw};

pub struct Known<T>(RefCell<HashMap<u128, T>>);

impl<T: Clone> Known<T> {
    /// `make` must depend on nothing but the entity's name, `facets` and `more`.
    pub fn or_make(&self, entity: &Entity, facets: &[Raw], more: &str, make: impl FnOnce() -> T) -> T {
        let mut hasher = Xxh3Default::new();
        for part in [&entity.namespace, &entity.name, more]
            .into_iter()
            .chain(facets.iter().map(|raw| raw.map_or("", |it| it.get())))
        {
            hasher.update(&part.len().to_le_bytes());
            hasher.update(part.as_bytes());
        }
        self.0.borrow_mut().entry(hasher.digest128()).or_insert_with(make).clone()
    }
}

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}
