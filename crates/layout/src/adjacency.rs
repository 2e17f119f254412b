//! Neighbour lists in flat arrays.

use std::ops::Index;

#[derive(Clone, Debug, Default)]
pub struct Adjacency {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Adjacency {
    /// Lists the second of each pair under the first, in the order given. Linear.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(node, _)| starts[node as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut neighbours = vec![0; starts[count + 1] as usize];
        for (node, neighbour) in pairs {
            let next = &mut starts[node as usize + 1];
            neighbours[*next as usize] = neighbour;
            *next += 1;
        }
        starts.pop();
        Self { starts, neighbours }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn get_mut(&mut self, node: u32) -> &mut [u32] {
        &mut self.neighbours[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

impl Index<u32> for Adjacency {
    type Output = [u32];

    fn index(&self, node: u32) -> &[u32] {
        &self.neighbours[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

/// An arrow by its ends on the page.
#[derive(Clone, Copy)]
pub struct Span {
    pub left: u32,
    pub right: u32,
    pub returns: bool,
}

pub struct Dag {
    pub spans: Vec<Span>,
    pub lefts: Adjacency,
    pub rights: Adjacency,
    /// Every box after all its left neighbours.
    pub order: Vec<u32>,
}

impl Dag {
    pub fn new(count: usize, spans: Vec<Span>) -> Self {
        let lefts = Adjacency::new(count, spans.iter().map(|span| (span.right, span.left)));
        let rights = Adjacency::new(count, spans.iter().map(|span| (span.left, span.right)));
        let order = topological(&rights);
        Self { spans, lefts, rights, order }
    }
}

/// Kahn's order of an acyclic graph.
pub fn topological(successors: &Adjacency) -> Vec<u32> {
    let mut waiting = vec![0u32; successors.count()];
    successors.neighbours.iter().for_each(|&next| waiting[next as usize] += 1);
    let mut order: Vec<u32> = (0..waiting.len() as u32).filter(|&node| waiting[node as usize] == 0).collect();
    let mut done = 0;
    while let Some(&node) = order.get(done) {
        for &next in &successors[node] {
            waiting[next as usize] -= 1;
            if waiting[next as usize] == 0 {
                order.push(next);
            }
        }
        done += 1;
    }
    debug_assert_eq!(order.len(), waiting.len(), "the graph has a cycle");
    order
}
