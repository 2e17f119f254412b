//! Saved views: what is kept of one, and how much of it a reader gets.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::{Arc, Mutex},
};

use axum::http::StatusCode;
use graph::{Snapshot, StoreError};
use model::{Answer, AssetId, Clearance, Query, SavedEntry, Table, Time};
use scene::{Action, Composer, Pin, Pins, Saved};
use serde::{Deserialize, Serialize};
use store::Views;
use tokio::task::block_in_place;

use crate::{
    access::{Identity, Role},
    refusal::Refused,
};

const VERSION: u32 = 1;
const MAX_VIEWS: u32 = 10_000;
/// Frozen views that stay in memory, since reading one takes far longer than answering from it.
const THAWED: usize = 4;

pub struct Shelf {
    views: Views,
    thawed: Mutex<VecDeque<(String, Arc<Frozen>)>>,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    name: String,
    author: Option<String>,
    saved_at: Time,
    view: Saved,
    /// The namespaces of the assets that its subject and filters name, and of all that it showed.
    named: BTreeSet<String>,
    shown: BTreeSet<String>,
}

/// What a frozen view keeps beside its record, as JSON in gzip.
#[derive(Serialize, Deserialize)]
struct Kept {
    answer: Answer,
    places: Vec<Pin>,
}

pub struct Frozen {
    pub snapshot: Snapshot,
    /// In postcard.
    pub pins: Vec<u8>,
}

impl Record {
    pub fn new(name: String, author: &Identity, view: Saved, named: &[AssetId], shown: &[AssetId]) -> Self {
        let (named, shown) = (namespaces(named), namespaces(shown));
        Self { version: VERSION, name, author: author.name.clone(), saved_at: crate::now(), view, named, shown }
    }

    /// Its name and its steps may speak of anything that it showed.
    pub fn is_open_to(&self, clearance: &Clearance) -> bool {
        self.named.iter().chain(&self.shown).all(|namespace| clearance.covers(namespace))
    }

    pub fn entry(&self, id: &str, reader: &Identity) -> SavedEntry {
        let is_open = self.is_open_to(&reader.clearance);
        let is_own = reader.role == Role::Person && self.author.is_some() && self.author == reader.name;
        SavedEntry {
            id: id.to_owned(),
            name: if is_open { &self.name } else { "A saved view, partly restricted" }.to_owned(),
            author: self.author.clone(),
            saved_at: self.saved_at,
            frozen: self.view.view.frozen.is_some(),
            may_delete: is_own || is_open && reader.role == Role::Writer,
        }
    }

    /// A view made from a frozen one is no more open than that.
    pub fn inherit(&mut self, source: Self) {
        self.named.extend(source.named);
        self.shown.extend(source.shown);
    }

    pub fn view_for(&self, clearance: &Clearance) -> Saved {
        let (mut saved, is_all_open) = (self.view.clone(), self.is_open_to(clearance));
        // A card's id says whose it is. A group's does not, and a job's group may be named after a job of any namespace.
        let is_open = |id: &str| match id.strip_prefix("group:") {
            Some(group) => clearance.is_full() || is_all_open && !group.contains("job="),
            None => id == scene::ALL_GROUPS || clearance.admits(&scene::overflow_side(id).map_or(id, |it| it.0).into()),
        };
        saved.view.actions.retain(|action| match action {
            Action::Expand(id, _) | Action::Collapse(id, _) | Action::Reveal(id, _) => is_open(id),
            Action::Open(id) | Action::Close(id) => is_open(id),
            Action::Depth(..) | Action::Tidy => true,
        });
        saved.selected.take_if(|id| !is_open(id));
        saved.camera.take_if(|camera| !is_open(&camera.card));
        saved
    }
}

impl Shelf {
    pub fn new(views: Views) -> Self {
        Self { views, thawed: Mutex::default() }
    }

    pub fn is_durable(&self) -> bool {
        self.views.are_durable()
    }

    /// With an answer, it is frozen. Gives its id.
    pub fn add(&self, record: &mut Record, answer: Option<Answer>) -> Result<String, Refused> {
        block_in_place(|| {
            if self.views.count()? >= MAX_VIEWS {
                return Err(Refused::new(
                    StatusCode::CONFLICT,
                    format!("there are {MAX_VIEWS} saved views; delete some first"),
                ));
            }
            let id = crate::random_word(7);
            record.view.view.frozen = answer.as_ref().map(|_| id.clone());
            let kept = answer.map(|mut answer| {
                answer.frozen_at = answer.frozen_at.or(Some(record.saved_at));
                let places = Composer::compose(Table::from(answer.clone()), None, &record.view.view).pins();
                let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
                serde_json::to_writer(std::io::BufWriter::new(&mut gzip), &Kept { answer, places })
                    .expect("it is plain data");
                gzip.finish().expect("memory does not fail")
            });
            self.views.add(&id, &serde_json::to_string(record).expect("it is plain data"), kept.as_deref())?;
            Ok(id)
        })
    }

    pub fn remove(&self, id: &str) -> Result<(), Refused> {
        Ok(block_in_place(|| self.views.remove(id))?)
    }

    /// Those that are wholly open to the reader, the newest first.
    pub fn list(&self, reader: &Identity) -> Result<Vec<SavedEntry>, Refused> {
        let records =
            block_in_place(|| self.views.all())?.into_iter().filter_map(|(id, text)| Some((id, read(&text).ok()?)));
        Ok(records
            .filter(|it| it.1.is_open_to(&reader.clearance))
            .map(|(id, record)| record.entry(&id, reader))
            .collect())
    }

    /// One whose subject the reader may not see is refused just as one that does not exist.
    pub fn record(&self, id: &str, clearance: &Clearance) -> Result<Record, Refused> {
        let record = block_in_place(|| self.views.record(id))?.map(|text| read(&text)).transpose()?;
        record.filter(|record| record.named.iter().all(|namespace| clearance.covers(namespace))).ok_or_else(missing)
    }

    /// With whether the reader may see all of it.
    pub fn frozen(&self, id: &str, clearance: &Clearance) -> Result<(Arc<Frozen>, bool), Refused> {
        let record = self.record(id, clearance)?;
        let (is_open, thawed) =
            (record.is_open_to(clearance), || self.thawed.lock().expect("no holder of the lock panics"));
        if let Some((_, frozen)) = thawed().iter().find(|held| held.0 == id) {
            return Ok((frozen.clone(), is_open));
        }
        let frozen = Arc::new(block_in_place(|| self.thaw(id, record))?);
        let mut thawed = thawed();
        thawed.push_front((id.to_owned(), frozen.clone()));
        thawed.truncate(THAWED);
        Ok((frozen, is_open))
    }

    fn thaw(&self, id: &str, record: Record) -> Result<Frozen, Refused> {
        let gzip = self.views.snapshot(id)?.ok_or_else(missing)?;
        let text = std::io::read_to_string(flate2::read::GzDecoder::new(&*gzip)).map_err(damaged)?;
        let Kept { answer, places } = serde_json::from_str(&text).map_err(damaged)?;
        let query = Query::from_parameters(&record.view.view.query()).map_err(damaged)?;
        let pins = postcard::to_allocvec(&Pins { state: record.view.view, places }).expect("it is plain data");
        Ok(Frozen { snapshot: Snapshot::new(query, answer), pins })
    }
}

fn namespaces(ids: &[AssetId]) -> BTreeSet<String> {
    ids.iter().map(AssetId::namespace).collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
}

fn read(record: &str) -> Result<Record, StoreError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    match serde_json::from_str(record).map_err(damaged)? {
        Versioned { version: VERSION } => serde_json::from_str(record).map_err(damaged),
        Versioned { version } => Err(damaged(format!("it has version {version}, and this Watershed reads {VERSION}"))),
    }
}

fn damaged(cause: impl ToString) -> StoreError {
    StoreError::lasting("This one cannot be read", cause)
}

fn missing() -> Refused {
    Refused::new(StatusCode::NOT_FOUND, "there is no such saved view: it has been deleted, or is not yours to see")
}
