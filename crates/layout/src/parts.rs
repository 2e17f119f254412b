//! Connected parts: finding them, and packing them side by side so that an estate is a map and not one tall strip.

use std::{cmp::Reverse, ops::Range};

use crate::{COLUMN_PITCH, grid::Grid};

/// Clear space under a part of several boxes.
const PART_GAP: i32 = 48;

/// Numbers the parts in the order of their first box.
pub fn find(count: usize, arrows: &[(u32, u32)]) -> Vec<u32> {
    fn root(leader: &mut [u32], mut node: u32) -> u32 {
        while leader[node as usize] != node {
            leader[node as usize] = leader[leader[node as usize] as usize];
            node = leader[node as usize];
        }
        node
    }
    let mut leader: Vec<u32> = (0..count as u32).collect();
    for &(from, to) in arrows {
        let (from, to) = (root(&mut leader, from), root(&mut leader, to));
        leader[from.max(to) as usize] = from.min(to);
    }
    let (mut parts, mut found) = (Vec::with_capacity(count), 0);
    for node in 0..count as u32 {
        let first = root(&mut leader, node);
        parts.push(if first == node { found } else { parts[first as usize] });
        found += u32::from(first == node);
    }
    parts
}

/// Shifts each part into columns that no other uses, from 0 on, and gives their ranges.
pub fn side_by_side(parts: &[u32], columns: &mut [i32]) -> Vec<Range<u32>> {
    let mut extents = vec![(i32::MAX, i32::MIN); parts.iter().max().map_or(0, |&last| last as usize + 1)];
    for (&part, &column) in parts.iter().zip(&*columns) {
        let extent = &mut extents[part as usize];
        *extent = (extent.0.min(column), extent.1.max(column));
    }
    let mut next = 0;
    let claim = |&(first, last): &(i32, i32)| {
        let start = next;
        next += (last - first + 1) as u32;
        start..next
    };
    let spans: Vec<_> = extents.iter().map(claim).collect();
    for (&part, column) in parts.iter().zip(columns) {
        *column += spans[part as usize].start as i32 - extents[part as usize].0;
    }
    spans
}

/// For each part, how many columns and how far down to move it.
///
/// Parts go widest first onto shelves, and shelves into upright strips, whose height aims at a screen's proportions.
pub fn pack(grid: &Grid, spans: &[Range<u32>]) -> Vec<(i32, i32)> {
    let extent = |span: &Range<u32>| {
        let items = span.clone().flat_map(|column| &grid.columns[column]).map(|&item| item as usize);
        let top = items.clone().map(|item| grid.y[item] - grid.reach[item]).min().unwrap_or(0);
        let bottom = items.map(|item| grid.y[item] + grid.reach[item]).max().unwrap_or(0);
        (span.len() as i32, bottom - top + if span.len() > 1 { PART_GAP } else { 0 }, top)
    };
    let extents: Vec<(i32, i32, i32)> = spans.iter().map(extent).collect();
    let area: i64 =
        extents.iter().map(|&(width, height, _)| i64::from(width) * i64::from(COLUMN_PITCH) * i64::from(height)).sum();
    let tallest = extents.iter().map(|extent| extent.1).max().unwrap_or(0);
    let strip_height = tallest.max((area * 5 / 8).isqrt() as i32);

    let mut by_size: Vec<usize> = (0..spans.len()).collect();
    by_size.sort_by_key(|&part| Reverse((extents[part].0, extents[part].1)));
    let mut shifts = vec![(0, 0); spans.len()];
    let (mut strip, mut shelf, mut column) = (0..0, 0..0, 0);
    for part in by_size {
        let (width, height, top) = extents[part];
        if column + width > strip.end {
            (shelf, column) = (shelf.end..shelf.end, strip.start);
        }
        if strip.is_empty() || shelf.start + height > strip_height {
            (strip, shelf) = (strip.end..strip.end + width, 0..0);
            column = strip.start;
        }
        shifts[part] = (column - spans[part].start as i32, shelf.start - top);
        (column, shelf.end) = (column + width, shelf.end.max(shelf.start + height));
    }
    shifts
}
