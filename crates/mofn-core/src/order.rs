//! Sorting numbers as integers, which is several times as fast.

/// Bits that order as [`f64::total_cmp`] orders the numbers.
#[inline(always)]
pub(crate) fn ordered_bits(number: f64) -> u64 {
    number.to_bits() ^ ((number.to_bits() as i64 >> 63) as u64 | 1 << 63)
}

fn from_ordered_bits(bits: u64) -> f64 {
    f64::from_bits(bits ^ ((!bits as i64 >> 63) as u64 | 1 << 63))
}

/// Pairs of numbers, to be sorted by the first and then by the second.
pub(crate) struct Pairs(Vec<u128>);

impl Pairs {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    #[inline]
    pub fn push(&mut self, first: f64, second: f64) {
        self.0.push(u128::from(ordered_bits(first)) << 64 | u128::from(ordered_bits(second)));
    }

    pub fn sorted(mut self) -> Vec<(f64, f64)> {
        self.0.sort_unstable();
        let pair =
            |&key: &u128| (from_ordered_bits((key >> 64) as u64), from_ordered_bits(key as u64));
        self.0.iter().map(pair).collect()
    }
}
