//! A database, and an index that follows its outbox.

use std::{path::Path, sync::mpsc};

use graph::{StoreError, memory::Index};
use tokio::sync::{RwLock, RwLockReadGuard};

use crate::sqlite::{Database, Missing};

pub struct File {
    pub database: Database,
    index: RwLock<Index>,
}

impl File {
    pub fn open(path: &Path, missing: Missing) -> Result<Self, StoreError> {
        Ok(Self { database: Database::open(path, missing)?, index: RwLock::default() })
    }

    /// Takes what is new in the outbox first, which is why the embedded store never has a `pending` gap.
    pub async fn index(&self) -> Result<RwLockReadGuard<'_, Index>, StoreError> {
        let index = self.index.read().await;
        let last = self.database.last_sequence()?;
        if index.sequence() == last {
            return Ok(index);
        }
        drop(index);
        let mut index = self.index.write().await;
        if index.sequence() < last {
            self.follow(&mut index, last)?;
        }
        Ok(index.downgrade())
    }

    /// Spares the next read the work, unless one is under way.
    pub fn follow_if_idle(&self) -> Result<(), StoreError> {
        let Some(mut index) = self.index.try_write().ok().filter(|index| index.sequence() > 0) else { return Ok(()) };
        self.follow(&mut index, self.database.last_sequence()?)
    }

    /// With many rows, one thread decodes them while this one links them.
    fn follow(&self, index: &mut Index, last: i64) -> Result<(), StoreError> {
        const ROWS: usize = 512;
        let after = index.sequence();
        if last - after < ROWS as i64 {
            return self.database.outbox(after, |sequence, id, record| {
                index.update(&id, record, sequence);
                true
            });
        }
        if after == 0 {
            index.reserve(self.database.rows_after(0)?);
        }
        let (sender, batches) = mpsc::sync_channel(8);
        std::thread::scope(|scope| {
            let decoder = scope.spawn(move || {
                let (mut batch, mut traits) = (Vec::with_capacity(ROWS), foldhash::HashSet::default());
                self.database.outbox(after, |sequence, id, mut record| {
                    record.iter_mut().for_each(|record| record.profile.share_traits(&mut traits));
                    batch.push((sequence, id, record));
                    batch.len() < ROWS || sender.send(std::mem::replace(&mut batch, Vec::with_capacity(ROWS))).is_ok()
                })?;
                _ = sender.send(batch);
                Ok(())
            });
            batches.into_iter().flatten().for_each(|(sequence, id, record)| index.update(&id, record, sequence));
            decoder.join().expect("decoding does not panic")
        })
    }
}
