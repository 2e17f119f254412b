//! Fits a changed diagram to the previous layout: what was there wishes to stay, and what is new wishes to be beside
//! its neighbours.

use foldhash::HashMap;

use crate::{
    End, Lane, Layout, Place,
    adjacency::Adjacency,
    grid::Grid,
    isotonic::{Solver, Wish},
};

/// How much more it costs to move each kind of item than a new one.
const OLD_SLOT: i64 = 16;
const OLD_BOX: i64 = 1 << 10;
const ANCHOR: i64 = 1 << 32;

/// The previous layout in the new one's numbering.
pub struct Memory<'a> {
    places: Vec<Option<Place>>,
    lanes: HashMap<(u32, End, bool), &'a Lane>,
}

impl<'a> Memory<'a> {
    /// `keys` are those of the new boxes, sorted.
    pub fn new<'k, K: Ord + 'k>(previous: &'a Layout<K>, keys: impl Iterator<Item = &'k K>) -> Self {
        let mut old: Vec<usize> = (0..previous.keys.len()).collect();
        old.sort_by_key(|&at| &previous.keys[at]);
        let (mut old, mut new_of) = (old.into_iter().peekable(), vec![None; previous.keys.len()]);
        let find = |(new, key): (u32, &K)| {
            while old.next_if(|&at| previous.keys[at] < *key).is_some() {}
            let at = old.next_if(|&at| previous.keys[at] == *key)?;
            new_of[at] = Some(new);
            Some(previous.places[at])
        };
        let places = (0..).zip(keys).map(find).collect();
        let lanes = previous
            .lanes
            .iter()
            .filter_map(|lane| Some(((new_of[lane.owner as usize]?, lane.end, lane.returns), lane)));
        Self { places, lanes: lanes.collect() }
    }

    /// An old box's column; for a new one, the next column from the neighbour that it hangs on.
    pub fn wished_columns(&self, arrows: &[(u32, u32)]) -> Vec<i32> {
        let sources = Adjacency::new(self.places.len(), arrows.iter().map(|&(from, to)| (to, from)));
        let targets = Adjacency::new(self.places.len(), arrows.iter().copied());
        let known = self.places.iter().map(|place| place.map(|place| place.column)).collect();
        let neighbours = |node: u32| sources[node].iter().chain(&targets[node]).copied();
        spread(known, neighbours, |node, columns| {
            let before = targets[node].iter().filter_map(|&it| columns[it as usize]).min().map(|column| column - 1);
            let after = sources[node].iter().filter_map(|&it| columns[it as usize]).max().map(|column| column + 1);
            before.or(after).unwrap_or(0)
        })
    }

    pub fn place(&self, grid: &mut Grid, columns: &[i32], lanes: &[Lane], anchor: Option<u32>) {
        let boxes = self.places.iter().zip(columns).map(|(place, &column)| {
            place.map(|place| Wish { y: place.y, weight: if place.column == column { OLD_BOX } else { OLD_SLOT } })
        });
        let slots = lanes.iter().flat_map(|lane| {
            let old = self.lanes.get(&(lane.owner, lane.end, lane.returns));
            (lane.first_column..).take(lane.ys.len()).map(move |column| {
                let y = *old?.ys.get(usize::try_from(column - old?.first_column).ok()?)?;
                Some(Wish { y, weight: OLD_SLOT })
            })
        });
        let mut old: Vec<Option<Wish>> = boxes.chain(slots).collect();
        let pinned = anchor.and_then(|anchor| Some((anchor as usize, old[anchor as usize]?.y)));
        if let Some((anchor, y)) = pinned {
            old[anchor] = Some(Wish { y, weight: ANCHOR });
        }

        let bottom = old.iter().flatten().map(|wish| wish.y + 100).max().unwrap_or(0);
        let known = old.iter().map(|wish| wish.map(|wish| wish.y)).collect();
        let wished = spread(
            known,
            |item| grid.neighbours(item),
            |item, ys| mean(grid.neighbours(item).filter_map(|other| ys[other as usize])).unwrap_or(bottom),
        );
        let mut solver = Solver::default();
        for column in grid.column_range() {
            grid.columns.get_mut(column).sort_by_key(|&item| (wished[item as usize], old[item as usize].is_none()));
            solver.place(&grid.columns[column], &grid.reach, &mut grid.y, |item, _| {
                old[item as usize].unwrap_or(Wish { y: wished[item as usize], weight: 1 })
            });
        }
        // The anchor's weight is finite, so a crowd could still have moved it by a pixel.
        if let Some(drift) = pinned.map(|(anchor, y)| grid.y[anchor] - y) {
            grid.y.iter_mut().for_each(|y| *y -= drift);
        }
    }
}

/// Fills in the unknown values breadth first from the known ones; `derive` sees those known so far.
fn spread<N: Iterator<Item = u32>>(
    mut values: Vec<Option<i32>>,
    neighbours: impl Fn(u32) -> N,
    derive: impl Fn(u32, &[Option<i32>]) -> i32,
) -> Vec<i32> {
    let all = 0..values.len() as u32;
    let mut queue: Vec<u32> = all.clone().filter(|&node| values[node as usize].is_some()).collect();
    let mut done = 0;
    for unreached in all {
        while let Some(&node) = queue.get(done) {
            for next in neighbours(node) {
                if values[next as usize].is_none() {
                    values[next as usize] = Some(derive(next, &values));
                    queue.push(next);
                }
            }
            done += 1;
        }
        if values[unreached as usize].is_none() {
            values[unreached as usize] = Some(derive(unreached, &values));
            queue.push(unreached);
        }
    }
    values.into_iter().flatten().collect()
}

fn mean(values: impl Iterator<Item = i32>) -> Option<i32> {
    let (sum, count) = values.fold((0i64, 0), |(sum, count), value| (sum + i64::from(value), count + 1));
    sum.checked_div_euclid(count).map(|mean| mean as i32)
}
