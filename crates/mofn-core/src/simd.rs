//! Run-time choice of vector instructions.

/// Compiles a function once for each instruction set and picks among them at run time.
///
/// Only `#[inline(always)]` callees are compiled with it. No variant fuses or reorders floating
/// point operations, so all give the same bits.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vpopcntdq+bmi1+bmi2+popcnt",
            "x86_64+avx2+bmi1+bmi2+popcnt",
        ))]
        $function
    };
}
