//! One sort for everything. Each use of the standard sort with another closure adds about 4 kB to the download.

#[derive(Default)]
pub struct Sorter {
    packed: Vec<u64>,
    items: Vec<u32>,
}

impl Sorter {
    /// Stable. Keys lie within 2^38 of zero, and there are under 2^25 items.
    #[inline]
    pub fn sort(&mut self, items: &mut [u32], mut key: impl FnMut(u32) -> i64) {
        if items.len() > 1 {
            self.packed.clear();
            self.packed.extend(items.iter().zip(0..).map(|(&item, at)| ((key(item) + (1 << 38)) as u64) << 25 | at));
            self.permute(items);
        }
    }

    /// The numbers below `count`, by their keys.
    pub fn order(count: usize, key: impl FnMut(u32) -> i64) -> Vec<u32> {
        let mut items: Vec<u32> = (0..count as u32).collect();
        Self::default().sort(&mut items, key);
        items
    }

    fn permute(&mut self, items: &mut [u32]) {
        self.packed.sort_unstable();
        self.items.clear();
        self.items.extend_from_slice(items);
        for (item, packed) in items.iter_mut().zip(&self.packed) {
            *item = self.items[(packed & ((1 << 25) - 1)) as usize];
        }
    }
}

/// A signed number as an unsigned one that sorts alike.
pub fn unsigned(value: i32) -> u64 {
    u64::from(value as u32 ^ 1 << 31)
}

/// Halfway between the two middle values, if there are two. There must be a value.
#[inline]
pub fn median(items: &[u32], values: &[i32], scratch: &mut Vec<u64>) -> i32 {
    let value = |item: u32| values[item as usize];
    match *items {
        [a] => value(a),
        [a, b] => (value(a) + value(b)) >> 1,
        [a, b, c] => value(a).min(value(b)).max(value(a).max(value(b)).min(value(c))),
        _ => {
            scratch.clear();
            scratch.extend(items.iter().map(|&item| unsigned(value(item))));
            scratch.sort_unstable();
            (((scratch[(items.len() - 1) / 2] + scratch[items.len() / 2]) / 2) as u32 ^ 1 << 31) as i32
        }
    }
}
