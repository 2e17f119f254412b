//! When something held. Promise: equal sets of instants are equal values.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use crate::Time;

/// Stands for "has not ended".
const OPEN: Time = Time::MAX;

/// Half-open intervals, sorted, with a gap between any two.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validity(SmallVec<[(Time, Time); 1]>);

impl Validity {
    pub fn always() -> Self {
        Self(smallvec![(Time::MIN, OPEN)])
    }

    /// Each start and end, in order. It holds at a moment if an odd number of them have passed.
    pub fn changes(&self) -> impl Iterator<Item = Time> {
        self.0.iter().flat_map(|&(from, until)| [from, until]).filter(|&time| time != OPEN)
    }

    /// Adds `from..until`, where no `until` means that it still holds.
    pub fn add(&mut self, mut from: Time, until: Option<Time>) {
        let mut until = until.unwrap_or(OPEN);
        if from >= until {
            return;
        }
        let first = self.0.partition_point(|span| span.1 < from);
        let last = self.0.partition_point(|span| span.0 <= until);
        if first < last {
            from = from.min(self.0[first].0);
            until = until.max(self.0[last - 1].1);
        }
        self.0.drain(first..last);
        self.0.insert(first, (from, until));
    }

    pub fn unite(&mut self, other: &Self) {
        for &(from, until) in &other.0 {
            self.add(from, Some(until));
        }
    }

    /// Ends the interval that still holds, if there is one.
    pub fn end(&mut self, at: Time) {
        if let Some(&(from, OPEN)) = self.0.last() {
            self.0.pop();
            self.add(from, Some(at));
        }
    }

    /// Forgets each start and end from a moment on.
    pub fn rewind(&mut self, from: Time) {
        self.0.retain(|span| span.0 < from);
        self.0.last_mut().into_iter().filter(|span| span.1 >= from).for_each(|span| span.1 = OPEN);
    }

    /// Whether it held at a past moment or, given none, has not ended.
    pub fn holds(&self, at: Option<Time>) -> bool {
        match at {
            None => self.0.last().is_some_and(|span| span.1 == OPEN),
            Some(at) => self.0.get(self.0.partition_point(|span| span.1 <= at)).is_some_and(|span| span.0 <= at),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_a_list_of_intervals(spans in prop::collection::vec((0..30i64, prop::option::of(0..30i64)), 0..8)) {
            let build = |spans: &mut dyn Iterator<Item = &(i64, Option<i64>)>| {
                let mut validity = Validity::default();
                spans.for_each(|&(from, until)| validity.add(Time::from_micros(from), until.map(Time::from_micros)));
                validity
            };
            let validity = build(&mut spans.iter());
            prop_assert_eq!(&validity, &build(&mut spans.iter().rev()));
            prop_assert_eq!(validity.holds(None), spans.iter().any(|span| span.1.is_none()));
            for at in 0..31 {
                let expected = spans.iter().any(|&(from, until)| from <= at && until.is_none_or(|until| at < until));
                prop_assert_eq!(validity.holds(Some(Time::from_micros(at))), expected);
                prop_assert_eq!(validity.changes().filter(|time| time.micros() <= at).count() % 2 == 1, expected);
            }
        }
    }
}
