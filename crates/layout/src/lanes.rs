//! Reserves lanes for arrows that cross columns.
//!
//! Arrows with a common end share a lane, which suggests no connection that is not there. Each joins the lane of
//! whichever end has more long arrows, and never both.

use std::cmp::Reverse;

use crate::adjacency::{Dag, Span};

/// Lane slots allowed for each box and arrow, and on top of that. Real lineage needs about two for each box; without a
/// cap, nested shortcuts along a chain would need a square number.
const SLOTS_PER_ELEMENT: usize = 8;
const SPARE_SLOTS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// From a box to itself.
    Loop,
    /// Between neighbouring columns.
    Direct,
    /// Along this lane, through the columns between its ends.
    Lane(u32),
    /// Too long for the lanes that are left: shown only at its two ends.
    Stubs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lane {
    /// The box that all its arrows share.
    pub owner: u32,
    /// Where the owner is.
    pub end: End,
    pub returns: bool,
    pub first_column: i32,
    /// Its height in each column from the first on.
    pub ys: Vec<i32>,
}

struct Bundle {
    key: usize,
    first: i32,
    last: i32,
    arrows: usize,
}

/// Gives the lanes, with their heights still zero, and a path for each span.
pub fn reserve(dag: &Dag, columns: &[i32]) -> (Vec<Lane>, Vec<Path>) {
    let crossed = |span: &Span| (columns[span.left as usize] + 1, columns[span.right as usize] - 1);
    let is_long = |span: &&Span| crossed(span).0 <= crossed(span).1;
    // Four possible bundles for each box: at either end, and forward or returning.
    let keys =
        |span: &Span| [span.left as usize * 4, span.right as usize * 4 + 2].map(|it| it + usize::from(span.returns));
    let mut demand = vec![0u32; columns.len() * 4];
    dag.spans.iter().filter(is_long).flat_map(keys).for_each(|key| demand[key] += 1);
    let key_of = |span: &Span| {
        let [left, right] = keys(span);
        if demand[left] >= demand[right] { left } else { right }
    };

    let (mut bundles, mut bundle_of) = (Vec::<Bundle>::new(), vec![u32::MAX; demand.len()]);
    for span in dag.spans.iter().filter(is_long) {
        let (key, (first, last)) = (key_of(span), crossed(span));
        if bundle_of[key] == u32::MAX {
            bundle_of[key] = bundles.len() as u32;
            bundles.push(Bundle { key, first, last, arrows: 0 });
        }
        let bundle = &mut bundles[bundle_of[key] as usize];
        (bundle.first, bundle.last, bundle.arrows) =
            (bundle.first.min(first), bundle.last.max(last), bundle.arrows + 1);
    }
    keep_within(&mut bundles, SLOTS_PER_ELEMENT * (columns.len() + dag.spans.len()) + SPARE_SLOTS);

    bundle_of.fill(u32::MAX);
    (0..).zip(&bundles).for_each(|(lane, bundle)| bundle_of[bundle.key] = lane);
    let paths = dag.spans.iter().map(|span| match is_long(&span).then(|| bundle_of[key_of(span)]) {
        None => Path::Direct,
        Some(u32::MAX) => Path::Stubs,
        Some(lane) => Path::Lane(lane),
    });
    let lanes = bundles.iter().map(|bundle| Lane {
        owner: (bundle.key / 4) as u32,
        end: if bundle.key & 2 == 0 { End::Left } else { End::Right },
        returns: bundle.key & 1 == 1,
        first_column: bundle.first,
        ys: vec![0; bundle.slots()],
    });
    (lanes.collect(), paths.collect())
}

/// Gives up the bundles that need the most slots for each arrow.
fn keep_within(bundles: &mut Vec<Bundle>, budget: usize) {
    let mut slots: u64 = bundles.iter().map(|bundle| bundle.slots() as u64).sum();
    if slots > budget as u64 {
        bundles.sort_by_key(|bundle| (bundle.slots() / bundle.arrows, Reverse(bundle.arrows)));
        while let Some(dropped) = bundles.pop_if(|_| slots > budget as u64) {
            slots -= dropped.slots() as u64;
        }
    }
}

impl Bundle {
    fn slots(&self) -> usize {
        (self.last - self.first + 1) as usize
    }
}
