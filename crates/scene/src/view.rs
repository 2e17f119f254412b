//! Which of an answer's assets are shown. Promise: whatever is left out is counted, on a handle or an overflow card.

use std::cell::OnceCell;

use foldhash::HashMap;
use layout::Sorter;
use model::{Direction, Kind, Sides};
use serde::{Deserialize, Serialize};

use crate::{Action, ViewState, outline::Outline};

/// Neighbours on one side that stay out of a fold. Around a focus with very much in reach, the other hubs keep fewer:
/// five hops multiply them into a picture so tall that the focus's own neighbours are out of sight.
const UNFOLDED: usize = 8;
const UNFOLDED_IN_A_CROWD: usize = 3;
const CROWD: usize = 300;
/// How many more each expansion brings.
pub const PAGE: usize = 50;
/// A card that stands for only a couple of others saves nothing.
const SLACK: usize = 2;

pub struct View {
    /// By position in the answer.
    pub shown: Vec<bool>,
    pub standings: Vec<Standing>,
    /// The sides from which a collapse would take cards away.
    pub opened: Vec<Sides<bool>>,
    pub overflows: Vec<Overflow>,
    /// Positions of the answer's edges that are drawn.
    pub edges: Vec<u32>,
}

/// How an asset of the answer stands in a view. The count, the list and every export hold those that are not outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// Only an earlier, deeper step had it.
    Outside,
    Folded,
    Shown,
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
    selected: Vec<bool>,
    is_crowded: bool,
    /// The sides that were acted on, in order, and their expansions since the last collapse: zero means collapsed.
    acted_on: Vec<(u32, Direction)>,
    pages: Sides<HashMap<u32, u32>>,
    leads_to_failure: Sides<OnceCell<Vec<bool>>>,
    opened: Vec<Sides<bool>>,
    folded: Vec<Sides<bool>>,
}

impl View {
    /// As it was after `done` of the state's actions. Linear in the answer.
    pub fn new(outline: &Outline, state: &ViewState, done: usize) -> Self {
        let (mut acted_on, mut pages, mut revealed) = (Vec::new(), Sides::<HashMap<u32, u32>>::default(), Vec::new());
        for action in &state.actions[..done] {
            let (Action::Expand(id, side) | Action::Collapse(id, side) | Action::Reveal(id, side)) = action else {
                continue;
            };
            let Some(asset) = outline.position(id) else { continue };
            if matches!(action, Action::Reveal(..)) {
                revealed.push((asset, *side));
                continue;
            }
            let pages = pages[*side].entry(asset).or_default();
            *pages = if matches!(action, Action::Expand(..)) { *pages + 1 } else { 0 };
            acted_on.push((asset, *side));
        }
        let depth = state.depth_after(done);
        let selected = outline.selected((!state.is_incident).then_some(depth));
        let is_crowded = selected.iter().filter(|&&it| it).count() > CROWD;
        let (opened, folded) = (vec![Sides::default(); outline.len()], vec![Sides::default(); outline.len()]);
        let leads_to_failure = Sides::default();
        let mut folder = Folder {
            outline,
            fold: state.fold,
            selected,
            is_crowded,
            acted_on,
            pages,
            leads_to_failure,
            opened,
            folded,
        };
        let mut shown = match outline.table.focus {
            Some(focus) if state.is_incident => folder.incident(focus),
            Some(focus) => folder.around(focus, depth),
            None => folder.selection(),
        };
        folder.expand(&mut shown, revealed);
        let (overflows, edges) = (folder.overflows(&shown), edges(outline, &shown));
        Self { standings: folder.standings(&shown), opened: folder.opened, shown, overflows, edges }
    }

    /// An asset's neighbours that are not shown, whether or not the answer has them.
    pub fn unshown(&self, outline: &Outline, asset: u32, direction: Direction) -> u32 {
        unshown(&self.shown, outline, asset, direction)
    }
}

fn unshown(shown: &[bool], outline: &Outline, asset: u32, direction: Direction) -> u32 {
    let in_answer = outline.neighbours[direction][asset].iter().filter(|&&other| !shown[other as usize]);
    in_answer.count() as u32 + outline.unfetched(asset, direction)
}

/// All edges between shown assets, less each direct one that a shown job explains.
fn edges(outline: &Outline, shown: &[bool]) -> Vec<u32> {
    let mut is_drawn: Vec<bool> =
        outline.table.edges.iter().map(|edge| shown[edge.0 as usize] && shown[edge.1 as usize]).collect();
    outline.explained.iter().for_each(|&(edge, job)| is_drawn[edge as usize] &= !shown[job as usize]);
    (0..is_drawn.len() as u32).filter(|&edge| is_drawn[edge as usize]).collect()
}

impl Folder<'_> {
    fn around(&mut self, focus: u32, depth: Sides<u32>) -> Vec<bool> {
        let (outline, mut shown) = (self.outline, vec![false; self.outline.len()]);
        for side in Direction::BOTH {
            outline.walk(focus, depth[side], &mut shown, &mut |asset, next| self.open(asset, side, 0, next));
        }
        shown.iter_mut().zip(&self.selected).for_each(|(shown, selected)| *shown &= selected);
        shown
    }

    /// All but the healthy branches below the focus, of which only its own consumers show.
    fn incident(&mut self, focus: u32) -> Vec<bool> {
        let outline = self.outline;
        let mut is_needless = vec![false; outline.len()];
        outline.walk(focus, u32::MAX, &mut is_needless, &mut |asset, next| {
            next.extend(&outline.neighbours.downstream[asset])
        });
        let is_news =
            |at: u32| at == focus || self.selected[at as usize] && outline.first_statuses[at as usize].is_trouble();
        let mut pending: Vec<u32> =
            (0..outline.len() as u32).filter(|&at| is_needless[at as usize] && is_news(at)).collect();
        while let Some(asset) = pending.pop() {
            if std::mem::take(&mut is_needless[asset as usize]) {
                pending.extend(&outline.neighbours.upstream[asset]);
            }
        }
        let wanted = self
            .selected
            .iter()
            .zip(is_needless)
            .map(|(&selected, is_needless)| selected && !(is_needless && self.fold))
            .collect();
        let all = std::mem::replace(&mut self.selected, wanted);
        let mut shown = self.selection();
        self.selected = all;
        // A job says little without what it writes.
        outline.walk(focus, 2, &mut shown, &mut |asset, next| {
            if asset == focus || outline.asset(asset).kind == Kind::Job {
                self.open(asset, Direction::Downstream, 0, next);
            }
        });
        shown
    }

    /// All that a selector picked is wanted, so only leaves fold.
    fn selection(&mut self) -> Vec<bool> {
        let (outline, mut shown) = (self.outline, self.selected.clone());
        for &(from, to, _) in outline.table.edges.iter().filter(|edge| edge.0 != edge.1) {
            self.opened[from as usize].downstream |= shown[to as usize];
            self.opened[to as usize].upstream |= shown[from as usize];
        }
        for side in Direction::BOTH.into_iter().take(if self.fold { 2 } else { 0 }) {
            for hub in (0..outline.len() as u32).filter(|&hub| outline.neighbours[side][hub].len() > UNFOLDED) {
                let is_leaf = |&leaf: &u32| {
                    self.selected[hub as usize] && self.selected[leaf as usize] && outline.degree(leaf) == 1
                };
                let mut leaves: Vec<u32> = outline.neighbours[side][hub].iter().copied().filter(is_leaf).collect();
                let kept = self.keep(hub, side, &mut leaves, 0);
                leaves[kept..].iter().for_each(|&leaf| shown[leaf as usize] = false);
            }
        }
        self.collapse(&mut shown);
        shown
    }

    /// Takes from a selection what hangs on collapsed sides alone. The latest goes first, so its card stays.
    fn collapse(&mut self, shown: &mut [bool]) {
        let outline = self.outline;
        // For each asset, how many of its holders have let go, and whether it has let go itself.
        let mut cut = Sides::from_fn(|_| Vec::<(u32, bool)>::new());
        for &(origin, side) in self.acted_on.iter().rev().filter(|(asset, side)| self.pages[*side][asset] == 0) {
            self.opened[origin as usize][side] = false;
            cut[side].resize(outline.len(), (0, false));
            let mut pending = Vec::from_iter(shown[origin as usize].then_some(origin));
            while let Some(asset) = pending.pop() {
                let is_news = !std::mem::replace(&mut cut[side][asset as usize].1, true);
                for &next in &outline.neighbours[side][asset] {
                    let gone = &mut cut[side][next as usize].0;
                    *gone += u32::from(is_news);
                    let mut holders =
                        outline.neighbours[side.opposite()][next].iter().filter(|&&it| self.selected[it as usize]);
                    if holders.nth(*gone as usize).is_none()
                        && next != origin
                        && std::mem::take(&mut shown[next as usize])
                    {
                        pending.push(next);
                    }
                }
            }
        }
    }

    /// Adds one hop from each expanded side whose asset is shown, or comes to be this way. What comes out of a fold
    /// comes alone, without the hops behind it.
    fn expand(&mut self, shown: &mut [bool], mut revealed: Vec<(u32, Direction)>) {
        let mut pending: Vec<u32> = self.acted_on.iter().map(|side| side.0).filter(|&it| shown[it as usize]).collect();
        let mut found = Vec::new();
        loop {
            match pending.pop() {
                Some(asset) => {
                    for side in Direction::BOTH {
                        if let Some(&pages) = self.pages[side].get(&asset) {
                            self.open(asset, side, pages as usize, &mut found);
                        }
                    }
                }
                None => {
                    let is_in_a_fold = |&mut (asset, side): &mut (u32, Direction)| {
                        let hubs = &self.outline.neighbours[side.opposite()][asset];
                        hubs.iter().any(|&hub| shown[hub as usize] && self.folded[hub as usize][side])
                    };
                    found.extend(revealed.extract_if(.., is_in_a_fold).map(|side| side.0));
                    if found.is_empty() {
                        return;
                    }
                }
            }
            pending.extend(found.drain(..).filter(|&next| !std::mem::replace(&mut shown[next as usize], true)));
        }
    }

    /// Adds the neighbours that a side shows to `found`.
    fn open(&mut self, asset: u32, side: Direction, pages: usize, found: &mut Vec<u32>) {
        let before = found.len();
        found.extend(&self.outline.neighbours[side][asset]);
        let kept = self.keep(asset, side, &mut found[before..], pages);
        found.truncate(before + kept);
        self.opened[asset as usize][side] = kept > 0;
    }

    /// Puts first those of `neighbours` that stay out of the fold, and counts them. A fold is noted.
    fn keep(&mut self, asset: u32, side: Direction, neighbours: &mut [u32], pages: usize) -> usize {
        if self.pages[side].get(&asset) == Some(&0) {
            return 0;
        }
        let outline = self.outline;
        let is_minor = self.is_crowded && outline.table.focus.is_some_and(|focus| focus != asset);
        let limit = PAGE * pages + if is_minor { UNFOLDED_IN_A_CROWD } else { UNFOLDED };
        if !self.fold || neighbours.len() <= limit + SLACK {
            return neighbours.len();
        }
        self.folded[asset as usize][side] = true;
        // Failing assets first, then those on the way to one, then the best connected.
        let leads_to_failure = self.leads_to_failure[side].get_or_init(|| self.ways_to_failure(side));
        Sorter::default().sort(neighbours, |it| {
            -(i64::from(outline.was_failing(it)) << 33
                | i64::from(leads_to_failure[it as usize]) << 32
                | outline.degree(it) as i64)
        });
        limit
    }

    /// Nothing that a later step fetches counts, or a link would replay differently from the clicks that made it.
    fn ways_to_failure(&self, side: Direction) -> Vec<bool> {
        let (outline, is_selected) = (self.outline, |asset: &u32| self.selected[*asset as usize]);
        let mut pending: Vec<u32> =
            (0..outline.len() as u32).filter(|it| outline.was_failing(*it) && is_selected(it)).collect();
        let mut leads = vec![false; outline.len()];
        while let Some(asset) = pending.pop() {
            let before = outline.neighbours[side.opposite()][asset].iter().copied().filter(is_selected);
            pending.extend(before.filter(|&other| !std::mem::replace(&mut leads[other as usize], true)));
        }
        leads
    }

    fn overflows(&self, shown: &[bool]) -> Vec<Overflow> {
        // Each hidden asset is counted behind the first overflow card that leads to it.
        let (outline, mut counted, mut overflows) = (self.outline, shown.to_vec(), Vec::new());
        for (folded, hub) in self.folded.iter().zip(0..).filter(|&(_, hub)| shown[hub as usize]) {
            for direction in Direction::BOTH.into_iter().filter(|&side| folded[side]) {
                let (mut pending, mut failing) = (vec![hub], 0);
                while let Some(asset) = pending.pop() {
                    for &next in &outline.neighbours[direction][asset] {
                        if !std::mem::replace(&mut counted[next as usize], true) {
                            failing += u32::from(outline.is_failing(next));
                            pending.push(next);
                        }
                    }
                }
                let count = unshown(shown, outline, hub, direction);
                overflows.extend((count > 0).then_some(Overflow { hub, direction, count, failing }));
            }
        }
        overflows
    }

    fn standings(&mut self, shown: &[bool]) -> Vec<Standing> {
        for &(asset, side) in self.acted_on.iter().filter(|(asset, side)| self.pages[*side][asset] > 0) {
            self.outline.neighbours[side][asset].iter().for_each(|&other| self.selected[other as usize] = true);
        }
        let standing = |at: usize| match (shown[at], self.selected[at] || self.outline.table.nodes[at].hops.is_none()) {
            (true, _) => Standing::Shown,
            (_, true) => Standing::Folded,
            _ => Standing::Outside,
        };
        (0..shown.len()).map(standing).collect()
    }
}
