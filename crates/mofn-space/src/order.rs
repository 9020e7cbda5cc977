//! Sorting numbers as integers, which is several times as fast.

/// Bits that order as [`f64::total_cmp`] orders the numbers.
#[inline(always)]
pub(crate) fn ordered_bits(number: f64) -> u64 {
    number.to_bits() ^ ((number.to_bits() as i64 >> 63) as u64 | 1 << 63)
}
