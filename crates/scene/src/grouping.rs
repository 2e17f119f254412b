//! Puts shown assets into nested groups. An asset has one card, so one with several owners or tags goes by all of them.

use foldhash::HashMap;
use model::{Asset, Kind, Word};

use crate::{
    ALL_GROUPS, Action, Grouping, ViewState,
    outline::{Outline, key_of},
};

/// Jobs within jobs. It also ends a ring of jobs that name each other as parents.
const MAX_NESTING: usize = 6;

pub struct Group {
    /// Such as `group:platform=snowflake/schema=analytics.marts`.
    pub id: String,
    pub key: u64,
    pub title: String,
    pub by: Grouping,
    pub parent: Option<u32>,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct Groups {
    /// Each after its parent.
    pub list: Vec<Group>,
    /// The innermost group of each shown asset.
    pub of: Vec<Option<u32>>,
    by_key: HashMap<u64, u32>,
}

impl Groups {
    /// As they were after `done` of the state's actions. Linear in the answer.
    pub fn new(outline: &Outline, shown: &[bool], state: &ViewState, done: usize) -> Self {
        let mut groups = Self { of: vec![None; outline.len()], ..Self::default() };
        let shown: Vec<u32> = (0..outline.len() as u32).filter(|&asset| shown[asset as usize]).collect();
        let by_job = state.group.contains(&Grouping::Job);
        if state.group.len() > usize::from(by_job) {
            let mut of_class = vec![None; outline.len()];
            for &at in &shown {
                groups.of[at as usize] =
                    *of_class[outline.table.classes[at as usize] as usize].get_or_insert_with(|| {
                        let values =
                            state.group.iter().filter_map(|&by| Some((by, value(outline.asset(at), by, by_job)?)));
                        values.fold(None, |parent, (by, title)| Some(groups.child(parent, by, &title)))
                    });
            }
        }
        if by_job {
            groups.add_jobs(outline, &shown);
        }
        for action in &state.actions[..done] {
            let (Action::Open(id) | Action::Close(id)) = action else { continue };
            let named = groups.by_key.get(&key_of(id)).map_or(0..0, |&at| at as usize..at as usize + 1);
            let named = if id == ALL_GROUPS { &mut groups.list[..] } else { &mut groups.list[named] };
            named.iter_mut().for_each(|group| group.is_closed = matches!(action, Action::Close(_)));
        }
        groups
    }

    /// A group and those around it, innermost first.
    pub fn around(&self, group: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(group, |&group| self.list[group as usize].parent)
    }

    fn child(&mut self, parent: Option<u32>, by: Grouping, title: &str) -> u32 {
        let [start, separator] = parent.map_or(["group", ":"], |parent| [&self.list[parent as usize].id, "/"]);
        let id = [start, separator, by.as_str(), "=", &title.replace('%', "%25").replace('/', "%2F")].concat();
        let key = key_of(&id);
        *self.by_key.entry(key).or_insert_with(|| {
            self.list.push(Group { id, key, title: title.to_owned(), by, parent, is_closed: false });
            self.list.len() as u32 - 1
        })
    }

    /// A job's children get a group if it would hold two jobs, the parent's own card among them.
    fn add_jobs(&mut self, outline: &Outline, shown: &[u32]) {
        let jobs: Vec<u32> = shown.iter().copied().filter(|&it| outline.asset(it).kind == Kind::Job).collect();
        let named: HashMap<u64, u32> = jobs.iter().map(|&job| (key_of(&outline.asset(job).name), job)).collect();
        // Its own name, its parent's, and so on outward.
        let lineage = |job: u32| {
            let names = std::iter::successors(Some(&*outline.asset(job).name), |name| {
                outline.asset(*named.get(&key_of(name))?).parent.as_deref().filter(|parent| parent != name)
            });
            let own = outline.asset(job);
            std::iter::once(&*own.name).chain(own.parent.as_deref()).chain(names.skip(2)).take(MAX_NESTING)
        };
        let within = |name: &str, outer: Option<u32>| key_of(name) ^ outer.map_or(0, |it| u64::from(it) + 1);
        let mut held = HashMap::<u64, u32>::default();
        for &job in &jobs {
            lineage(job).for_each(|name| *held.entry(within(name, self.of[job as usize])).or_default() += 1);
        }
        let (outer, mut names) = (self.of.clone(), Vec::new());
        for &job in &jobs {
            names.extend(lineage(job).filter(|name| held[&within(name, outer[job as usize])] > 1));
            while let Some(name) = names.pop() {
                self.of[job as usize] = Some(self.child(self.of[job as usize], Grouping::Job, name));
            }
        }
        // What one job of a group writes for another belongs inside, or each such step would leave the frame and return.
        for &asset in shown.iter().filter(|&&it| !jobs.is_empty() && outline.asset(it).kind != Kind::Job) {
            let holders = |others: &[u32]| -> Vec<u32> {
                let jobs = others
                    .iter()
                    .filter(|&&it| outline.asset(it).kind == Kind::Job && outer[it as usize] == outer[asset as usize]);
                let groups = jobs.flat_map(|&job| self.around(self.of[job as usize]));
                groups.filter(|&group| self.list[group as usize].by == Grouping::Job).collect()
            };
            let writers = holders(&outline.neighbours.upstream[asset]);
            if !writers.is_empty() {
                let readers = holders(&outline.neighbours.downstream[asset]);
                let shared = writers.into_iter().take(MAX_NESTING).find(|group| readers.contains(group));
                self.of[asset as usize] = shared.or(outer[asset as usize]);
            }
        }
    }
}

fn value(asset: &Asset, by: Grouping, by_job: bool) -> Option<String> {
    let value = match by {
        Grouping::Platform => asset.platform.as_deref()?.to_owned(),
        Grouping::Schema if !(by_job && asset.kind == Kind::Job) => asset.place_and_leaf().0.to_owned(),
        Grouping::Owner => as_a_set(&asset.owners),
        Grouping::Tag => as_a_set(&asset.tags),
        Grouping::Schema | Grouping::Job => return None,
    };
    Some(value).filter(|value| !value.is_empty())
}

/// The same, in whatever order they were listed.
fn as_a_set(words: &[Word]) -> String {
    let mut sorted = Vec::new();
    for word in words.iter().map(Word::as_str) {
        if let Err(at) = sorted.binary_search(&word) {
            sorted.insert(at, word);
        }
    }
    sorted.join(", ")
}
