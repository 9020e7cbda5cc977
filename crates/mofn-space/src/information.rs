//! Counting bits.

use std::sync::LazyLock;

use mofn_core::kernel::fast_log2;

/// The bits to say which of `a + b` examples are the `a`.
pub fn entropy_bits(a: f64, b: f64) -> f64 {
    let part = |x: f64| if x > 0.0 { x * ((a + b) / x).log2() } else { 0.0 };
    part(a) + part(b)
}

/// The bits saved by telling `inside` positives and negatives apart from the rest of `all`.
pub fn split_bits(all: (f64, f64), inside: (f64, f64)) -> f64 {
    entropy_bits(all.0, all.1)
        - entropy_bits(inside.0, inside.1)
        - entropy_bits(all.0 - inside.0, all.1 - inside.1)
}

/// [`entropy_bits`] in single precision, in a form that vectorises.
#[inline(always)]
pub fn fast_entropy_bits(a: f32, b: f32) -> f32 {
    const TINY: f32 = 1e-6;
    let (a, b) = (if a > TINY { a } else { TINY }, if b > TINY { b } else { TINY });
    let scale = 1.0 / (a + b);
    -(a * fast_log2(a * scale) + b * fast_log2(b * scale))
}

/// The bits to choose `k` of `n` things.
pub fn log2_choose(n: usize, k: usize) -> f64 {
    log2_factorial(n) - log2_factorial(k) - log2_factorial(n.saturating_sub(k))
}

pub(crate) fn log2(n: usize) -> f64 {
    static SMALL: LazyLock<[f64; 64]> =
        LazyLock::new(|| std::array::from_fn(|n| (n as f64).log2()));
    SMALL.get(n).copied().unwrap_or_else(|| (n as f64).log2())
}

pub(crate) fn log2_factorial(n: usize) -> f64 {
    static SMALL: LazyLock<[f64; 64]> =
        LazyLock::new(|| std::array::from_fn(|n| (1..=n).map(log2).sum::<f64>() + 0.0));
    if let Some(&known) = SMALL.get(n) {
        return known;
    }
    // Stirling's series, whose next term is below a millionth of a bit here.
    let n = n as f64;
    (n * n.ln() - n + (std::f64::consts::TAU * n).ln() / 2.0 + 1.0 / (12.0 * n))
        / std::f64::consts::LN_2
}
