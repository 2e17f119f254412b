//! What earlier events described in the very same words. Each run of a job repeats nearly all of the last, so this
//! spares reading it again, and the claims share one copy.

use std::sync::Mutex;

use foldhash::HashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::facets::{Entity, Raw};
use crate::source::Source;

/// Roughly, of memory. Past it, all is forgotten.
const MAX_BYTES: usize = 48 << 20;
const OBJECT_BYTES: usize = 128;

/// With the bytes that they hold.
pub struct Known<T>(Mutex<(HashMap<u128, T>, usize)>);

impl<T: Clone> Known<T> {
    /// `make` must depend on nothing but the entity's name, `facets` and `more`. What it warns of is not remembered.
    pub fn or_make(&self, source: &Source, entity: &Entity, facets: &[Raw], more: &str, make: impl FnOnce() -> T) -> T {
        let parts = || {
            [&entity.namespace, &entity.name, more]
                .into_iter()
                .chain(facets.iter().map(|raw| raw.map_or("", |it| it.get())))
        };
        let mut hasher = Xxh3Default::new();
        for part in parts() {
            hasher.update(&part.len().to_le_bytes());
            hasher.update(part.as_bytes());
        }
        let (key, lock) = (hasher.digest128(), || self.0.lock().expect("no holder of the lock panics"));
        if let Some(known) = lock().0.get(&key) {
            return known.clone();
        }
        let (warnings, made) = (source.warnings(), make());
        let bytes: usize = parts().map(|part| part.len() + OBJECT_BYTES * (1 + part.matches('{').count())).sum();
        if source.warnings() == warnings && bytes < MAX_BYTES / 16 {
            let (all, held) = &mut *lock();
            if *held + bytes > MAX_BYTES {
                (*all, *held) = Default::default();
            }
            *held += bytes;
            all.insert(key, made.clone());
        }
        made
    }
}

impl<T> Default for Known<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
