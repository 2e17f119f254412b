//! Reserves lanes for arrows that cross columns.
//!
//! Arrows with a common end share a lane, which suggests no connection that is not there. Each joins the lane of
//! whichever end has more long arrows, and never both. A returning arrow too leaves its box on the right and enters the
//! other on the left, so its lane also passes both of them.

use crate::{Sorter, adjacency::Dag};

/// Slots allowed for each box and arrow, and for a whole diagram on top of that. Real lineage needs about two for each
/// box; without a cap, nested shortcuts along a chain would need a square number.
pub const SLOTS_PER_ELEMENT: usize = 8;
pub const SPARE_SLOTS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// Between neighbouring columns.
    Direct,
    /// Along this lane.
    Lane(u32),
    /// Too long for the lanes that are left: shown only at its two ends.
    Stubs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    kind: usize,
    first: i32,
    last: i32,
    arrows: usize,
}

impl Lane {
    /// Which of its owner's four possible lanes it is.
    pub(crate) fn kind(&self) -> usize {
        usize::from(self.end == End::Right) * 2 + usize::from(self.returns)
    }
}

/// Gives the lanes, with their heights still zero, and a path for each span.
pub fn reserve(dag: &Dag, columns: &[i32], budget: usize) -> (Vec<Lane>, Vec<Path>) {
    const NONE: u32 = u32::MAX;
    let (mut long, mut demand) = (Vec::new(), vec![0u32; columns.len() * 4]);
    for (at, (&(left, right), &returns)) in dag.spans.iter().zip(&dag.returns).enumerate() {
        let inset = i32::from(!returns);
        let (first, last) = (columns[left as usize] + inset, columns[right as usize] - inset);
        if first <= last {
            let kinds = [left as usize * 4, right as usize * 4 + 2].map(|it| it + usize::from(returns));
            kinds.iter().for_each(|&kind| demand[kind] += 1);
            long.push((at, kinds, first, last));
        }
    }
    for (_, kinds, ..) in long.iter_mut().filter(|(_, [left, right], ..)| demand[*left] < demand[*right]) {
        kinds.reverse();
    }

    let (mut bundles, mut bundle_of) = (Vec::<Bundle>::new(), demand);
    bundle_of.fill(NONE);
    for &(_, [kind, _], first, last) in &long {
        if bundle_of[kind] == NONE {
            bundle_of[kind] = bundles.len() as u32;
            bundles.push(Bundle { kind, first, last, arrows: 0 });
        }
        let bundle = &mut bundles[bundle_of[kind] as usize];
        (bundle.first, bundle.last, bundle.arrows) =
            (bundle.first.min(first), bundle.last.max(last), bundle.arrows + 1);
    }

    let mut lanes = Vec::with_capacity(bundles.len());
    for (bundle, is_kept) in bundles.iter().zip(within(&bundles, budget)) {
        bundle_of[bundle.kind] = if is_kept { lanes.len() as u32 } else { NONE };
        lanes.extend(is_kept.then(|| Lane {
            owner: (bundle.kind / 4) as u32,
            end: if bundle.kind & 2 == 0 { End::Left } else { End::Right },
            returns: bundle.kind & 1 == 1,
            first_column: bundle.first,
            ys: vec![0; bundle.slots()],
        }));
    }
    let mut paths = vec![Path::Direct; dag.spans.len()];
    for (at, [kind, _], ..) in long {
        paths[at] = if bundle_of[kind] == NONE { Path::Stubs } else { Path::Lane(bundle_of[kind]) };
    }
    (lanes, paths)
}

/// Gives up the bundles that need the most slots for each arrow.
fn within(bundles: &[Bundle], budget: usize) -> Vec<bool> {
    let mut is_kept = vec![true; bundles.len()];
    if bundles.iter().map(|bundle| bundle.slots() as u64).sum::<u64>() > budget as u64 {
        let mut slots = 0;
        for at in Sorter::order(bundles.len(), |at| (bundles[at as usize].slots() / bundles[at as usize].arrows) as i64)
        {
            slots += bundles[at as usize].slots() as u64;
            is_kept[at as usize] = slots <= budget as u64;
        }
    }
    is_kept
}

impl Bundle {
    fn slots(&self) -> usize {
        (self.last - self.first + 1) as usize
    }
}
