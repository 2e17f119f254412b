//! All writes. Each blocks, so call them where the async runtime allows that.

use std::sync::Arc;

use graph::{
    fold::{Progress, Rules, WriteError},
    memory::Memory,
};
use model::{AssetId, Claim, Import, Name, Receipt, Retraction, Time};

use tokio::task::block_in_place;

use crate::{Backing, Store, sqlite::Database};

const IMPORTS_LISTED: usize = 1_000;

/// Where claims come from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// Events, each sent by itself.
    Stream,
    /// With a label and the time.
    Import(&'a str, Time),
    /// All the files that are being served. Memory mirrors those, so it starts again; a database keeps history.
    Served(&'a str, Time),
}

impl Store {
    pub fn add(
        &self,
        claims: Vec<impl Into<Arc<Claim>>>,
        origin: Origin,
        progress: Progress,
    ) -> Result<Receipt, WriteError> {
        let claims: Vec<Arc<Claim>> = claims.into_iter().map(Into::into).collect();
        let added = match (&self.0, origin) {
            (Backing::Memory(held), Origin::Served(..)) => {
                let (mut fresh, sent) = {
                    let held = held.blocking_read();
                    (Memory::new(held.memory.rules().clone()), held.sent.clone())
                };
                let (known, added) = (sent.len(), fresh.add([claims, sent].concat(), progress)?);
                let mut held = held.blocking_write();
                fresh.add(held.sent[known..].to_vec(), progress)?;
                held.revision += 1;
                std::mem::swap(&mut held.memory, &mut fresh);
                added
            }
            (Backing::Memory(held), _) => {
                let mut held = held.blocking_write();
                let added = held.memory.add(claims.clone(), progress)?;
                held.sent.extend(claims);
                held.revision += 1;
                added
            }
            (Backing::File(file, _), Origin::Stream) => {
                let receipt = file.database.add(claims, None, progress)?;
                // It is committed, whatever becomes of the index.
                _ = file.follow_if_idle();
                return Ok(receipt);
            }
            (_, Origin::Import(label, at) | Origin::Served(label, at)) => {
                return self.database()?.add(claims, Some((label, at)), progress);
            }
            (Backing::Mapped(_), _) => return self.database().map(|_| Receipt::default()),
        };
        Ok(Receipt { added, ..Receipt::default() })
    }

    /// Whether what is written outlives the process.
    pub fn is_durable(&self) -> bool {
        !matches!(self.0, Backing::Memory(_))
    }

    /// A database folds all its claims again if they are new, and gives whether they were. Memory must be empty.
    pub fn set_rules(&self, rules: &Rules, progress: Progress) -> Result<bool, WriteError> {
        let Backing::Memory(held) = &self.0 else { return self.database()?.set_rules(rules, progress) };
        held.blocking_write().memory = Memory::new(rules.clone());
        Ok(false)
    }

    /// Deletes the results that no status from `horizon` on depends on.
    pub fn expire(&self, horizon: Time) -> Result<(), WriteError> {
        self.database()?.expire(horizon)
    }

    /// The newest first.
    pub fn imports(&self) -> Result<Vec<Import>, WriteError> {
        Ok(self.database()?.imports(IMPORTS_LISTED)?)
    }

    /// Gives the number of claims that it took back, which for an alias is none.
    pub async fn retract(&self, what: &Retraction) -> Result<usize, WriteError> {
        let database = self.database()?;
        match what {
            Retraction::Import(number) => block_in_place(|| database.retract_import(*number)),
            Retraction::Job(name) => {
                let job = self.resolve(name).await.map_err(|error| {
                    let candidates: Vec<_> = error.candidates().iter().map(|asset| asset.id.as_str()).collect();
                    let hint = (!candidates.is_empty()).then(|| format!("; did you mean {}?", candidates.join(" or ")));
                    WriteError::Refused(format!("{error}{}", hint.unwrap_or_default()))
                })?;
                block_in_place(|| database.retract_job(&job))
            }
            Retraction::Alias(one, other) => {
                let [one, other] = [one, other].map(|id| {
                    let id = AssetId::from(id.trim());
                    let (namespace, name) = id.unescaped();
                    Name::like(&id, &namespace, &name).id
                });
                block_in_place(|| database.separate(&one, &other)).map(|()| 0)
            }
        }
    }

    fn database(&self) -> Result<&Database, WriteError> {
        match &self.0 {
            Backing::File(file, _) => Ok(&file.database),
            Backing::Memory(_) => Err("this needs a database; give --db FILE"),
            Backing::Mapped(_) => Err("a mapped graph is only ever read"),
        }
        .map_err(|cause| WriteError::Refused(cause.to_owned()))
    }
}
