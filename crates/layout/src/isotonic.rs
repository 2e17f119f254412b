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
}

impl Solver {
    /// Sets `y` for each of `items`.
    pub fn place(&mut self, items: &[u32], reach: &[i32], wishes: &[Wish], y: &mut [i32]) {
        self.place_within([i32::MIN, i32::MAX], items, reach, wishes, y);
    }

    /// The same between a top and a bottom, which must leave room for all.
    pub fn place_within(&mut self, bounds: [i32; 2], items: &[u32], reach: &[i32], wishes: &[Wish], y: &mut [i32]) {
        let mut offset = 0;
        for &item in items {
            let (Wish { y: wished, weight }, reach) = (wishes[item as usize], reach[item as usize]);
            y[item as usize] = offset + reach;
            let mean = i64::from(wished - offset - reach);
            let mut pool = Pool { sum: mean * weight, weight, mean, items: 1 };
            while let Some(above) = self.pools.pop_if(|above| above.mean > pool.mean) {
                let (sum, weight) = (above.sum + pool.sum, above.weight + pool.weight);
                pool =
                    Pool { sum, weight, mean: (sum + weight / 2).div_euclid(weight), items: above.items + pool.items };
            }
            self.pools.push(pool);
            offset += reach * 2;
        }
        let mut items = items.iter();
        for pool in self.pools.drain(..) {
            let mean = (pool.mean as i32).min(bounds[1] - offset).max(bounds[0]);
            items.by_ref().take(pool.items).for_each(|&item| y[item as usize] += mean);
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
            Solver::default().place(&[0, 1, 2], &reach, &wishes, &mut y);
            assert!(fits(&y));
            assert_eq!(Some(cost(y)), all.filter(fits).map(cost).min());
        }
    }
}
