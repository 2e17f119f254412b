//! Neighbour lists in flat arrays.

use std::ops::{Index, Range};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Adjacency {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Adjacency {
    /// Lists the second of each pair under the first, in the order given. Linear.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(node, _)| starts[node as usize + 2] += 1);
        let mut lists = Self::with_room(starts);
        pairs.for_each(|(node, neighbour)| {
            let next = &mut lists.starts[node as usize + 1];
            lists.neighbours[*next as usize] = neighbour;
            *next += 1;
        });
        lists
    }

    fn with_room(mut starts: Vec<u32>) -> Self {
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        Self { neighbours: vec![0; starts.pop().unwrap_or(0) as usize], starts }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The lists of several nodes, end to end.
    pub fn joined(&self, nodes: Range<u32>) -> &[u32] {
        &self.neighbours[self.starts[nodes.start as usize] as usize..self.starts[nodes.end as usize] as usize]
    }

    pub fn get_mut(&mut self, node: u32) -> &mut [u32] {
        &mut self.neighbours[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// Kahn's order, which leaves out what is on a cycle or behind one.
    pub fn topological(&self) -> Vec<u32> {
        let mut waiting = vec![0u32; self.count()];
        self.neighbours.iter().for_each(|&next| waiting[next as usize] += 1);
        let mut order = Vec::with_capacity(waiting.len());
        order.extend((0..waiting.len() as u32).filter(|&node| waiting[node as usize] == 0));
        let mut done = 0;
        while let Some(&node) = order.get(done) {
            for &next in &self[node] {
                waiting[next as usize] -= 1;
                if waiting[next as usize] == 0 {
                    order.push(next);
                }
            }
            done += 1;
        }
        order
    }
}

impl Index<u32> for Adjacency {
    type Output = [u32];

    #[inline]
    fn index(&self, node: u32) -> &[u32] {
        &self.neighbours[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

/// Each node's left neighbours and then its right ones, so that either side or both are one slice.
pub struct Links(Adjacency);

impl Links {
    pub fn new(count: usize, pairs: &[(u32, u32)]) -> Self {
        Self(Adjacency::new(
            count * 2,
            pairs.iter().flat_map(|&(left, right)| [(right * 2, left), (left * 2 + 1, right)]),
        ))
    }

    pub fn count(&self) -> usize {
        self.0.count() / 2
    }

    #[inline]
    pub fn lefts(&self, node: u32) -> &[u32] {
        &self.0[node * 2]
    }

    #[inline]
    pub fn rights(&self, node: u32) -> &[u32] {
        &self.0[node * 2 + 1]
    }

    #[inline]
    pub fn all(&self, node: u32) -> &[u32] {
        self.0.joined(node * 2..node * 2 + 2)
    }
}

/// The arrows as they run on the page, with those that close a cycle turned round.
pub struct Dag {
    /// The left and right end of each arrow.
    pub spans: Vec<(u32, u32)>,
    pub returns: Vec<bool>,
    pub links: Links,
    /// Every box after all its left neighbours.
    pub order: Vec<u32>,
}

impl Dag {
    /// Within a cycle, the arrows that run against `ranks` return. It is asked only if there is a cycle.
    pub fn new(count: usize, arrows: &[(u32, u32)], ranks: &dyn Fn(&[Option<u32>]) -> Vec<i32>) -> Self {
        let order_of = |pairs: &[(u32, u32)]| Adjacency::new(count, pairs.iter().copied()).topological();
        let (mut spans, mut returns, mut order) = (arrows.to_vec(), vec![false; arrows.len()], order_of(arrows));
        if order.len() < count {
            let cycles = crate::cycles::find(count, arrows);
            let ranks = ranks(&cycles);
            for (span, returns) in spans.iter_mut().zip(&mut returns) {
                let (from, to) = (span.0 as usize, span.1 as usize);
                *returns =
                    cycles[from].is_some() && cycles[from] == cycles[to] && (ranks[to], to) < (ranks[from], from);
                if *returns {
                    *span = (span.1, span.0);
                }
            }
            order = order_of(&spans);
        }
        Self { links: Links::new(count, &spans), spans, returns, order }
    }
}
