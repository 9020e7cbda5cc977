//! Run-time choice of vector instructions.

/// Compiles a function once for each instruction set and picks among them at run time.
///
/// Only `#[inline(always)]` callees are compiled with it. No variant fuses or reorders floating
/// point operations, so all give the same bits.
#[doc(hidden)]
#[macro_export]
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vpopcntdq+bmi1+bmi2+popcnt",
            "x86_64+avx2+bmi1+bmi2+popcnt",
        ))]
        $function
    };
}

vectorised! {
    /// Runs `work` with the widest vector instructions that this processor has.
    ///
    /// Mark the closure, and what it calls, `#[inline(always)]`.
    pub fn with_vectors<R, F: FnOnce() -> R>(work: F) -> R {
        work()
    }
}

/// `log2(x)` for a positive `x`, to about one part in a million, in a form that vectorises.
#[inline(always)]
pub fn fast_log2(x: f32) -> f32 {
    // Splits x into 2^exponent * m with m near 1, then sums the series of atanh((m - 1) / (m + 1)).
    const ROOT_HALF: u32 = std::f32::consts::FRAC_1_SQRT_2.to_bits();
    const SCALE: f32 = 2.0 * std::f32::consts::LOG2_E;
    let shifted = x.to_bits().wrapping_sub(ROOT_HALF);
    let m = f32::from_bits((shifted & 0x007f_ffff) + ROOT_HALF);
    let s = (m - 1.0) / (m + 1.0);
    let s2 = s * s;
    let series = SCALE + s2 * (SCALE / 3.0 + s2 * (SCALE / 5.0 + s2 * (SCALE / 7.0)));
    (shifted as i32 >> 23) as f32 + s * series
}

/// The word in which bit `i` is `holds(i)`.
#[inline(always)]
pub fn mask(holds: impl Fn(usize) -> bool) -> u64 {
    // Shifting each bit into place vectorises on some processors only, and in some loops only.
    let mut bytes = [0; 64];
    for (i, byte) in bytes.iter_mut().enumerate() {
        *byte = if holds(i) { 0xff } else { 0 };
    }
    let mut word = 0;
    for (i, &part) in bytes.as_chunks::<16>().0.iter().enumerate() {
        word |= u64::from(wide::u8x16::from(part).to_bitmask()) << (16 * i);
    }
    word
}
