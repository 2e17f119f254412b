//! An answer as the viewer takes it: assets by position, and a packed form that is about a tenth of the JSON's size.
//!
//! The packed form is JSON too, so that any proxy passes it on, but it is one text and one list of numbers. A browser
//! parses those by itself, and the worker needs no parser.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{Answer, Asset, AssetId, Direction, Edge, EdgeKind, Gap, Kind, Node, Sides, Status, Time, Word};

/// The first number. A page and a companion of different releases may meet.
const VERSION: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub focus: Option<u32>,
    pub cause: Option<u32>,
    /// Sorted by id.
    pub nodes: Vec<Node>,
    /// Assets that differ only in id and name are of one class. Classes are numbered as they first occur.
    pub classes: Vec<u32>,
    /// Sorted.
    pub edges: Vec<(u32, u32, EdgeKind)>,
    /// For each bridge, its position among the edges and the hidden assets on its way. Sorted.
    pub bridges: Vec<(u32, u32)>,
    pub gaps: Vec<Notice>,
    pub filtered: u32,
    pub frozen_at: Option<Time>,
}

/// A gap, in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub text: String,
    /// Asking again may close it.
    pub is_passing: bool,
    pub is_outage: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Packed {
    pub text: String,
    pub numbers: Vec<u32>,
    /// What an export needs and a picture does not: the gaps as data, the job of each edge that has one, and the assets
    /// that are only possible.
    gaps: Vec<Gap>,
    vias: Vec<(u32, AssetId)>,
    possible: Vec<u32>,
    /// Where a frozen view's cards were, in a form that only `scene` reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pins: Vec<u8>,
}

impl From<Answer> for Packed {
    fn from(answer: Answer) -> Self {
        let vias = (0..).zip(&answer.edges).filter_map(|(at, edge)| Some((at, edge.via.clone()?))).collect();
        let possible = (0..).zip(&answer.assets).filter(|it| it.1.possible).map(|it| it.0).collect();
        Self { gaps: answer.gaps.clone(), vias, possible, ..Table::from(answer).pack() }
    }
}

impl From<Answer> for Table {
    fn from(Answer { focus, cause, assets: nodes, edges, gaps, filtered, frozen_at }: Answer) -> Self {
        let bridges = (0..).zip(&edges).filter(|(_, edge)| edge.kind == EdgeKind::Bridge);
        let bridges = bridges.map(|(at, edge)| (at, edge.through)).collect();
        let positions: HashMap<&str, u32> = nodes.iter().map(|node| node.asset.id.as_str()).zip(0..).collect();
        let position = |id: &AssetId| positions.get(id.as_str()).copied();
        let edges = edges.iter().filter_map(|edge| Some((position(&edge.from)?, position(&edge.to)?, edge.kind)));
        let (edges, [focus, cause]) = (edges.collect(), [focus, cause].map(|id| id.as_ref().and_then(position)));
        let notice = |gap: &Gap| Notice {
            text: gap.to_string(),
            is_passing: gap.is_passing(),
            is_outage: matches!(gap, Gap::Unavailable { .. }),
        };
        let (classes, gaps) = (Vec::new(), gaps.iter().map(notice).collect());
        let mut table = Self { focus, cause, classes, edges, bridges, gaps, filtered, frozen_at, nodes };
        table.classify();
        table
    }
}

impl Table {
    pub fn position(&self, id: &str) -> Option<usize> {
        self.nodes.binary_search_by(|node| node.asset.id.as_str().cmp(id)).ok()
    }

    /// Makes `classes` from the assets.
    pub fn classify(&mut self) {
        let mut seen = HashMap::default();
        let classes = self.nodes.iter().map(|Node { asset: it, .. }| {
            let next = seen.len() as u32;
            *seen.entry((it.kind, it.status, &it.role, &it.platform, &it.parent, &it.owners, &it.tags)).or_insert(next)
        });
        self.classes = classes.collect();
    }

    /// Like values go together, which compresses far better than asset by asset.
    pub fn pack(&self) -> Packed {
        let (mut out, optional) = (Packed::default(), |number: Option<u32>| number.map_or(0, |it| it + 1));
        let counts = [self.nodes.len(), self.edges.len(), self.gaps.len()].map(|count| count as u32);
        out.numbers.extend([VERSION, optional(self.focus)].iter().chain(&counts));
        let frozen_at = self.frozen_at.map_or(0, Time::micros);
        out.numbers.extend([optional(self.cause), self.filtered, (frozen_at >> 32) as u32, frozen_at as u32]);
        for gap in &self.gaps {
            out.word(&gap.text);
            out.numbers.extend([gap.is_passing, gap.is_outage].map(u32::from));
        }
        let mut described = 0;
        for (Node { asset, .. }, &class) in self.nodes.iter().zip(&self.classes) {
            out.numbers.push(described - class);
            if class == described {
                described += 1;
                out.numbers.extend([asset.kind as u32, asset.status as u32]);
                let optional = [&asset.role, &asset.platform, &asset.parent].map(Option::as_slice);
                for words in optional.into_iter().chain([&*asset.owners, &*asset.tags]) {
                    out.numbers.push(words.len() as u32);
                    words.iter().for_each(|word| out.word(word));
                }
            }
        }
        let mut before = "";
        for id in self.nodes.iter().map(|node| node.asset.id.as_str()) {
            let shared = id.floor_char_boundary(id.bytes().zip(before.bytes()).take_while(|(a, b)| a == b).count());
            out.numbers.push(shared as u32);
            out.word(&id[shared..]);
            before = id;
        }
        // Most names are the end of their id.
        for Node { asset, .. } in &self.nodes {
            let start = asset.id.as_str().strip_suffix(&*asset.name).map(|start| start.len() as u32);
            out.numbers.push(optional(start));
            if start.is_none() {
                out.word(&asset.name);
            }
        }
        for Node { hops, hidden, .. } in &self.nodes {
            out.numbers.extend([
                optional(*hops),
                optional(hidden.map(|it| it.upstream)),
                hidden.map_or(0, |it| it.downstream),
            ]);
        }
        let mut before = (0, 0);
        for &(from, to, kind) in &self.edges {
            let onward = if from == before.0 { to - before.1 } else { to };
            out.numbers.extend([(from - before.0) * 2 + u32::from(kind == EdgeKind::Trigger), onward]);
            before = (from, to);
        }
        out.numbers.push(self.bridges.len() as u32);
        out.numbers.extend(self.bridges.iter().flat_map(|&(edge, through)| [edge, through]));
        let barred = (0..).zip(&self.nodes).filter(|(_, it)| [it.restricted, it.filtered] != [Sides::default(); 2]);
        out.numbers.push(barred.clone().count() as u32);
        for (at, node) in barred {
            out.numbers.push(at);
            out.numbers
                .extend(Direction::BOTH.into_iter().flat_map(|side| [node.restricted[side], node.filtered[side]]));
        }
        out
    }

    /// Nothing if it was not packed by this release.
    pub fn unpack(text: &str, numbers: &[u32]) -> Option<Self> {
        let mut input = Reader { text, numbers: numbers.iter() };
        input.number().filter(|&version| version == VERSION)?;
        let (focus, [assets, edges, gaps]) = (input.optional()?, [input.number()?, input.number()?, input.number()?]);
        let cause = input.optional()?.filter(|&cause| cause < assets);
        let (filtered, frozen_at) = (input.number()?, i64::from(input.number()?) << 32 | i64::from(input.number()?));
        let frozen_at = (frozen_at != 0).then(|| Time::from_micros(frozen_at));
        let mut table = Self { focus, cause, filtered, frozen_at, ..Self::default() };
        for _ in 0..gaps {
            table.gaps.push(Notice {
                text: input.word()?.into(),
                is_passing: input.number()? > 0,
                is_outage: input.number()? > 0,
            });
        }
        let mut described = Vec::new();
        for _ in 0..assets {
            let class = (described.len() as u32).checked_sub(input.number()?)?;
            if class as usize == described.len() {
                described.push(input.class()?);
            }
            table.classes.push(class);
        }
        let mut id = String::new();
        table.nodes.reserve_exact(table.classes.len());
        for &class in &table.classes {
            id.truncate(Some(input.number()? as usize).filter(|&shared| id.is_char_boundary(shared))?);
            id.push_str(input.word()?);
            let asset = Asset { id: id.as_str().into(), ..described[class as usize].clone() };
            table.nodes.push(Node::new(asset, None, None));
        }
        for Node { asset, .. } in &mut table.nodes {
            asset.name = match input.optional()? {
                Some(start) => asset.id.as_str().get(start as usize..)?.into(),
                None => input.word()?.into(),
            };
        }
        for node in &mut table.nodes {
            let (hops, upstream, downstream) = (input.optional()?, input.optional()?, input.number()?);
            (node.hops, node.hidden) = (hops, upstream.map(|upstream| Sides { upstream, downstream }));
        }
        let (mut from, mut to) = (0u32, 0u32);
        for _ in 0..edges {
            let (step, onward) = (input.number()?, input.number()?);
            (from, to) = (from.checked_add(step / 2)?, if step < 2 { to.checked_add(onward)? } else { onward });
            let kind = if step % 2 == 1 { EdgeKind::Trigger } else { EdgeKind::Flow };
            table.edges.push((from.max(to) < assets).then_some((from, to, kind))?);
        }
        for _ in 0..input.number()? {
            let (edge, through) = (input.number()?, input.number()?);
            table.edges.get_mut(edge as usize)?.2 = EdgeKind::Bridge;
            table.bridges.push((edge, through));
        }
        for _ in 0..input.number()? {
            let node = table.nodes.get_mut(input.number()? as usize)?;
            for side in Direction::BOTH {
                (node.restricted[side], node.filtered[side]) = (input.number()?, input.number()?);
            }
        }
        Some(table).filter(|_| focus.is_none_or(|focus| focus < assets))
    }
}

impl Packed {
    #[must_use]
    pub fn pinned(self, pins: Vec<u8>) -> Self {
        Self { pins, ..self }
    }

    pub fn table(&self) -> Option<Table> {
        let mut table = Table::unpack(&self.text, &self.numbers)?;
        for &at in &self.possible {
            table.nodes.get_mut(at as usize)?.possible = true;
        }
        Some(table)
    }

    pub fn into_answer(self) -> Option<Answer> {
        let Table { focus, cause, nodes, edges, bridges, filtered, frozen_at, .. } = self.table()?;
        let id = |at: u32| nodes[at as usize].asset.id.clone();
        let edge = |(from, to, kind)| Edge { from: id(from), to: id(to), kind, via: None, through: 0 };
        let mut edges: Vec<Edge> = edges.into_iter().map(edge).collect();
        bridges.into_iter().for_each(|(at, through)| edges[at as usize].through = through);
        for (at, via) in self.vias {
            edges.get_mut(at as usize)?.via = Some(via);
        }
        Some(Answer {
            focus: focus.map(id),
            cause: cause.map(id),
            assets: nodes,
            edges,
            gaps: self.gaps,
            filtered,
            frozen_at,
        })
    }

    fn word(&mut self, word: &str) {
        self.numbers.push(word.len() as u32);
        self.text.push_str(word);
    }
}

struct Reader<'a> {
    text: &'a str,
    numbers: std::slice::Iter<'a, u32>,
}

impl<'a> Reader<'a> {
    fn number(&mut self) -> Option<u32> {
        self.numbers.next().copied()
    }

    fn optional(&mut self) -> Option<Option<u32>> {
        self.number().map(|number| number.checked_sub(1))
    }

    fn word(&mut self) -> Option<&'a str> {
        let (length, word) = (self.number()? as usize, self.text);
        self.text = word.get(length..)?;
        Some(&word[..length])
    }

    fn words(&mut self) -> Option<Vec<Word>> {
        (0..self.number()?).map(|_| self.word().map(Word::from)).collect()
    }

    /// An asset with no id or name.
    fn class(&mut self) -> Option<Asset> {
        Some(Asset {
            id: "".into(),
            name: Arc::default(),
            kind: *Kind::ALL.get(self.number()? as usize)?,
            status: *Status::ALL.get(self.number()? as usize)?,
            role: self.words()?.pop(),
            platform: self.words()?.pop(),
            parent: self.words()?.pop(),
            owners: self.words()?.into(),
            tags: self.words()?.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection, option, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;
    use crate::Stage;

    fn answers() -> impl Strategy<Value = Answer> {
        let word = || "[aé顧😀\"]{0,3}";
        let traits = (select(&Kind::ALL), select(&Status::ALL), option::of(word()), collection::vec(word(), 0..3));
        let counts = (option::of(0..9u32), option::of((0..9u32, 0..9u32)));
        let nodes = collection::btree_map("[aéè顧]{1,4}", (word(), traits, counts), 1..12);
        (nodes, collection::btree_map((0..12usize, 0..12usize), 0..4usize, 0..20)).prop_map(|(nodes, edges)| {
            let nodes = nodes.into_iter().map(|(id, (name, (kind, status, parent, tags), (hops, hidden)))| {
                let (parent, tags) = (parent.map(Word::from), tags.into_iter().map(Word::from).collect());
                let asset = Asset { name: name.into(), kind, status, parent, tags, ..Asset::unresolved(id.into()) };
                let hidden = hidden.map(|(upstream, downstream)| Sides { upstream, downstream });
                let filtered = Sides { upstream: 0, downstream: hops.unwrap_or(0) };
                Node { asset, hops, hidden, restricted: hidden.unwrap_or_default(), filtered, possible: false }
            });
            let assets: Vec<Node> = nodes.collect();
            let id = |at: usize| Some(assets.get(at)?.asset.id.clone());
            let edges = edges.into_iter().filter_map(|((from, to), sort)| {
                let kind = [EdgeKind::Flow, EdgeKind::Flow, EdgeKind::Trigger, EdgeKind::Bridge][sort];
                let (via, through) = ((sort == 1).then(|| "job:j".into()), if sort == 3 { 1 + to as u32 } else { 0 });
                Some(Edge { from: id(from)?, to: id(to)?, kind, via, through })
            });
            Answer {
                focus: id(3),
                cause: id(1),
                edges: edges.collect(),
                gaps: vec![Gap::Capped { stage: Stage::Seeds, limit: 1 }],
                filtered: 7,
                frozen_at: id(5).map(|_| Time::from_seconds(1_800_000_000)),
                assets,
            }
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn packing_loses_nothing_and_a_cut_one_is_refused(answer in answers(), cut in 1..40usize) {
            prop_assert_eq!(Packed::from(answer.clone()).into_answer(), Some(answer.clone()));
            let table = Table::from(answer);
            let Packed { text, numbers, .. } = table.pack();
            prop_assert_eq!(Table::unpack(&text, &numbers), Some(table));
            prop_assert_eq!(Table::unpack(&text, &numbers[..numbers.len().saturating_sub(cut)]), None);
        }
    }
}
