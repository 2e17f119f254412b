//! Places one column. Promise: order is kept and nothing overlaps.
//!
//! It minimises the weighted squared distance from each item's wish. Taking the running sum of the gaps off the wishes
//! makes that an isotonic regression, which pooling adjacent violators solves in linear time.

#[derive(Clone, Copy)]
pub struct Wish {
    pub y: i32,
    /// Above zero.
    pub weight: i64,
}

struct Pool {
    sum: i64,
    weight: i64,
    mean: i64,
    items: usize,
}

#[derive(Default)]
pub struct Solver {
    pools: Vec<Pool>,
    offsets: Vec<i64>,
}

impl Solver {
    /// Sets `y` for each of `items`. `wish` sees the heights as they were before.
    pub fn place(&mut self, items: &[u32], reach: &[i32], y: &mut [i32], wish: impl Fn(u32, &[i32]) -> Wish) {
        let mut offset = 0;
        for &item in items {
            let (Wish { y: wished, weight }, reach) = (wish(item, y), i64::from(reach[item as usize]));
            offset += reach;
            self.offsets.push(offset);
            let mean = i64::from(wished) - offset;
            let mut pool = Pool { sum: mean * weight, weight, mean, items: 1 };
            while let Some(above) = self.pools.pop_if(|above| above.mean > pool.mean) {
                let (sum, weight) = (above.sum + pool.sum, above.weight + pool.weight);
                pool =
                    Pool { sum, weight, mean: (sum + weight / 2).div_euclid(weight), items: above.items + pool.items };
            }
            self.pools.push(pool);
            offset += reach;
        }
        let means = self.pools.drain(..).flat_map(|pool| std::iter::repeat_n(pool.mean, pool.items));
        for ((&item, mean), offset) in items.iter().zip(means).zip(self.offsets.drain(..)) {
            y[item as usize] = (mean + offset) as i32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_as_good_as_trying_every_placement() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let wishes = [(); 3].map(|()| Wish { y: random.i32(0..10), weight: random.i64(1..5) });
            let reach = [(); 3].map(|()| random.i32(1..3));
            let fits = |y: &[i32; 3]| (1..3).all(|at| y[at] - y[at - 1] >= reach[at] + reach[at - 1]);
            let cost =
                |y: [i32; 3]| (0..3).map(|at| i64::from(y[at] - wishes[at].y).pow(2) * wishes[at].weight).sum::<i64>();
            let all = (0..27_000).map(|code| [code % 30 - 10, code / 30 % 30 - 10, code / 900 - 10]);

            let mut y = [0; 3];
            Solver::default().place(&[0, 1, 2], &reach, &mut y, |item, _| wishes[item as usize]);
            assert!(fits(&y));
            assert_eq!(Some(cost(y)), all.filter(fits).map(cost).min());
        }
    }
}
