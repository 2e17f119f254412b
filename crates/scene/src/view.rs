//! Which of an answer's assets get a card. Promise: whatever is left out is counted, on a handle or an overflow card.

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};
use model::{Direction, Kind, Sides};

use crate::{Action, Verb, ViewState, outline::Outline};

/// Neighbours on one side that stay out of a fold. Around a focus with very much in reach, the other hubs keep fewer:
/// five hops multiply them into a picture so tall that the focus's own neighbours are out of sight.
const UNFOLDED: usize = 8;
const UNFOLDED_IN_A_CROWD: usize = 3;
const CROWD: usize = 300;
/// How many more each expansion brings.
const PAGE: usize = 50;
/// A card that stands for only a couple of others saves nothing.
const SLACK: usize = 2;

pub struct View {
    /// By position in the answer.
    pub shown: Vec<bool>,
    /// The sides from which a collapse would take cards away.
    pub opened: Vec<Sides<bool>>,
    pub overflows: Vec<Overflow>,
    /// Positions of the answer's edges that are drawn.
    pub edges: Vec<u32>,
}

/// The folded neighbours on one side of a hub.
pub struct Overflow {
    pub hub: u32,
    pub direction: Direction,
    pub count: u32,
    /// Failing assets among them, or behind them.
    pub failing: u32,
}

struct Folder<'a> {
    outline: &'a Outline,
    fold: bool,
    is_crowded: bool,
    /// Expansions of a side since its last collapse, so zero means collapsed.
    pages: BTreeMap<(u32, Direction), usize>,
    shown: Vec<bool>,
    opened: Vec<Sides<bool>>,
    folded: Vec<(u32, Direction)>,
}

impl View {
    /// Linear in the answer. `actions` stands in for those of `state`.
    pub fn new(outline: &Outline, state: &ViewState, actions: &[Action]) -> Self {
        let mut pages = BTreeMap::new();
        for (action, asset) in actions.iter().filter_map(|action| Some((action, outline.position(&action.id)?))) {
            let pages: &mut usize = pages.entry((asset, action.direction)).or_default();
            *pages = if action.verb == Verb::Expand { *pages + 1 } else { 0 };
        }
        let count = outline.answer.assets.len();
        let (shown, opened) = (vec![false; count], vec![Sides::default(); count]);
        let is_crowded = outline.answer.assets.iter().filter(|node| node.hops.is_some()).count() > CROWD;
        let mut folder = Folder { outline, fold: state.fold, is_crowded, pages, shown, opened, folded: Vec::new() };
        match outline.focus {
            Some(focus) => folder.around(focus, Sides { upstream: state.up, downstream: state.down }),
            None => {
                folder.selection();
                folder.collapse(actions);
            }
        }
        folder.expand();
        let (overflows, edges) = (folder.overflows(), folder.edges());
        Self { shown: folder.shown, opened: folder.opened, overflows, edges }
    }

    /// An asset's neighbours without a card, whether or not the answer has them.
    pub fn unshown(&self, outline: &Outline, asset: u32, direction: Direction) -> u32 {
        unshown(&self.shown, outline, asset, direction)
    }
}

fn unshown(shown: &[bool], outline: &Outline, asset: u32, direction: Direction) -> u32 {
    let in_answer = outline.neighbours[direction][asset as usize].iter().filter(|&&other| !shown[other as usize]);
    in_answer.count() as u32 + outline.answer.assets[asset as usize].hidden.unwrap_or_default()[direction]
}

impl<'a> Folder<'a> {
    fn around(&mut self, focus: u32, depth: Sides<u32>) {
        self.shown[focus as usize] = true;
        for direction in Direction::BOTH {
            let mut seen = vec![false; self.shown.len()];
            seen[focus as usize] = true;
            let mut queue = VecDeque::from([(focus, 0)]);
            while let Some((asset, hops)) = queue.pop_front().filter(|&(_, hops)| hops < depth[direction]) {
                for &next in self.open(asset, direction, 0) {
                    if !std::mem::replace(&mut seen[next as usize], true) {
                        self.shown[next as usize] = true;
                        queue.push_back((next, hops + 1));
                    }
                }
            }
        }
    }

    /// All that a selector picked is wanted, so only leaves fold.
    fn selection(&mut self) {
        let outline = self.outline;
        self.shown = outline.answer.assets.iter().map(|node| node.hops.is_some()).collect();
        let selected = self.shown.clone();
        for (hub, direction) in (0..self.shown.len() as u32).flat_map(|hub| Direction::BOTH.map(|side| (hub, side))) {
            let neighbours = outline.neighbours[direction][hub as usize].iter().filter(|&&it| selected[it as usize]);
            self.opened[hub as usize][direction] = neighbours.clone().next().is_some();
            let leaves = neighbours.filter(|&&leaf| outline.degree(leaf) == 1 && selected[hub as usize]);
            let kept = self.kept(hub, direction, leaves.clone().count(), 0);
            leaves.skip(kept).for_each(|&leaf| self.shown[leaf as usize] = false);
        }
    }

    /// Takes from a selection what hangs on collapsed sides alone. The latest goes first, so its card stays.
    fn collapse(&mut self, actions: &[Action]) {
        let outline = self.outline;
        let is_selected = |asset: &&u32| outline.answer.assets[**asset as usize].hops.is_some();
        let sides = actions.iter().rev().filter_map(|action| Some((outline.position(&action.id)?, action.direction)));
        let mut cut: Sides<HashMap<u32, HashSet<u32>>> = Sides::default();
        for (origin, direction) in sides.filter(|side| self.pages[side] == 0) {
            self.opened[origin as usize][direction] = false;
            let mut pending = Vec::from_iter(self.shown[origin as usize].then_some(origin));
            while let Some(asset) = pending.pop() {
                for &next in &outline.neighbours[direction][asset as usize] {
                    let holders = outline.neighbours[direction.opposite()][next as usize].iter();
                    let gone = cut[direction].entry(next).or_default();
                    gone.insert(asset);
                    let is_loose = holders.filter(is_selected).nth(gone.len()).is_none();
                    if is_loose && next != origin && std::mem::take(&mut self.shown[next as usize]) {
                        pending.push(next);
                    }
                }
            }
        }
    }

    /// Adds one hop from each expanded side whose asset has a card, or gets one this way. What comes out of a fold
    /// comes alone, without the hops behind it.
    fn expand(&mut self) {
        let mut pending: Vec<u32> =
            self.pages.keys().map(|&(asset, _)| asset).filter(|&it| self.shown[it as usize]).collect();
        while let Some(asset) = pending.pop() {
            for direction in Direction::BOTH {
                if let Some(&pages) = self.pages.get(&(asset, direction)) {
                    let new = self.open(asset, direction, pages).iter();
                    pending.extend(new.filter(|&&next| !std::mem::replace(&mut self.shown[next as usize], true)));
                }
            }
        }
    }

    /// The neighbours that a side shows.
    fn open(&mut self, asset: u32, direction: Direction, pages: usize) -> &'a [u32] {
        let neighbours = &self.outline.neighbours[direction][asset as usize];
        let kept = self.kept(asset, direction, neighbours.len(), pages);
        self.opened[asset as usize][direction] = kept > 0;
        &neighbours[..kept]
    }

    /// How many of `count` neighbours stay out of the fold, which is noted if there is one.
    fn kept(&mut self, asset: u32, direction: Direction, count: usize, pages: usize) -> usize {
        if self.pages.get(&(asset, direction)) == Some(&0) {
            return 0;
        }
        let is_minor = self.is_crowded && self.outline.focus.is_some_and(|focus| focus != asset);
        let limit = PAGE * pages + if is_minor { UNFOLDED_IN_A_CROWD } else { UNFOLDED };
        if !self.fold || count <= limit + SLACK {
            return count;
        }
        self.folded.push((asset, direction));
        limit
    }

    fn overflows(&mut self) -> Vec<Overflow> {
        self.folded.sort_unstable();
        self.folded.dedup();
        // Each hidden asset is counted behind the first overflow card that leads to it.
        let (outline, mut counted) = (self.outline, self.shown.clone());
        let overflows = self.folded.iter().filter(|&&(hub, _)| self.shown[hub as usize]).map(|&(hub, direction)| {
            let (mut pending, mut failing) = (vec![hub], 0);
            while let Some(asset) = pending.pop() {
                for &next in &outline.neighbours[direction][asset as usize] {
                    if !std::mem::replace(&mut counted[next as usize], true) {
                        failing += u32::from(outline.is_failing(next));
                        pending.push(next);
                    }
                }
            }
            Overflow { hub, direction, count: unshown(&self.shown, outline, hub, direction), failing }
        });
        overflows.filter(|overflow| overflow.count > 0).collect()
    }

    /// All edges between shown assets, less each direct one that a shown job explains.
    fn edges(&self) -> Vec<u32> {
        let (outline, is_shown) = (self.outline, |asset: u32| self.shown[asset as usize]);
        let is_job = |asset: u32| outline.answer.assets[asset as usize].asset.kind == Kind::Job;
        let of_jobs: HashSet<_> = outline.ends.iter().filter(|&&(from, to)| is_job(from) != is_job(to)).collect();
        let is_explained = |from: u32, to: u32| {
            let (readers, writers) =
                (&outline.neighbours.downstream[from as usize], &outline.neighbours.upstream[to as usize]);
            let explains = |&job: &u32| is_shown(job) && of_jobs.contains(&(from, job)) && of_jobs.contains(&(job, to));
            !of_jobs.is_empty()
                && !is_job(from)
                && std::cmp::min_by_key(readers, writers, |it| it.len()).iter().any(explains)
        };
        let drawn = (0..)
            .zip(&outline.ends)
            .filter(|&(_, &(from, to))| is_shown(from) && is_shown(to) && !is_explained(from, to));
        drawn.map(|(edge, _)| edge).collect()
    }
}
