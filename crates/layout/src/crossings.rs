//! Counts the crossings of straight lines between items, gutter by gutter, as inversions.

use crate::{Adjacency, sort::unsigned};

/// `pairs` are left and right ends, in columns from 0 on. Lines that only share an end do not cross.
pub fn count(pairs: &[(u32, u32)], columns: &[i32], y: &[i32]) -> u64 {
    let gutters = pairs.iter().zip(0..).flat_map(|(&(left, right), at)| {
        (columns[left as usize]..columns[right as usize]).map(move |gutter| (gutter as u32, at))
    });
    let lines = Adjacency::new(columns.iter().max().map_or(0, |&last| last as usize), gutters);
    let (mut ends, mut spare, mut crossings) = (Vec::new(), Vec::new(), 0);
    for gutter in 0..lines.count() as i32 {
        ends.clear();
        ends.extend(lines[gutter as u32].iter().map(|&line| {
            let [left, right] = <[u32; 2]>::from(pairs[line as usize]).map(|end| end as usize);
            let (rise, run) = (i64::from(y[right] - y[left]), i64::from(columns[right] - columns[left]));
            // In sixteenths, since the lines of a fan lie close together.
            let at = |column: i32| y[left] * 16 + (rise * 16 * i64::from(column - columns[left]) / run) as i32;
            unsigned(at(gutter)) << 32 | unsigned(at(gutter + 1))
        }));
        ends.sort_unstable();
        crossings += inversions(&mut ends, &mut spare);
    }
    crossings
}

/// Of the values' low halves, by merge sort.
fn inversions(values: &mut Vec<u64>, spare: &mut Vec<u64>) -> u64 {
    let (mut width, mut count) = (1, 0);
    while width < values.len() {
        spare.clear();
        for pair in values.chunks(width * 2) {
            let (mut first, mut second) = pair.split_at(width.min(pair.len()));
            while let ([a, after_a @ ..], [b, after_b @ ..]) = (first, second) {
                if (*b as u32) < *a as u32 {
                    (count, second) = (count + first.len() as u64, after_b);
                    spare.push(*b);
                } else {
                    first = after_a;
                    spare.push(*a);
                }
            }
            spare.extend(first.iter().chain(second));
        }
        std::mem::swap(values, spare);
        width *= 2;
    }
    count
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_comparing_every_pair() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let side = random.u32(1..9);
            let pairs: Vec<_> = (0..20).map(|_| (random.u32(..side), side + random.u32(..side))).collect();
            let (columns, y): (Vec<_>, Vec<_>) = (0..side * 2).map(|it| ((it / side) as i32, it as i32 - 5)).unzip();
            let crossed = |a: &(u32, u32)| pairs.iter().filter(|b| a.0 < b.0 && a.1 > b.1).count() as u64;
            assert_eq!(super::count(&pairs, &columns, &y), pairs.iter().map(crossed).sum());
        }
    }
}
