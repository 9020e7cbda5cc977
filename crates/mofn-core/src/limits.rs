//! Limits on tables and models, far above real use.

/// The most classes that a target may have.
pub const CLASSES: usize = 1_000;
/// The most rows in one table, which lets a row's number fit 32 bits with room to spare.
pub const ROWS: usize = 1 << 30;
/// The longest chain of definitions that rest on one another.
pub const DEFINITION_DEPTH: usize = 32;
/// The largest frequency of one row. Sums of frequencies stay exact well beyond it.
pub const FREQUENCY: f64 = 1e12;
/// The most cuts, or special codes, that may be declared for one column.
pub const CUTS: usize = 30;
/// The most steps in one staircase of a score.
pub const STEPS: u32 = 100;
/// The most points that the items of one score may give and take, all told.
pub const POINTS: u64 = 1_000_000;

/// Refuses a chain of definitions that is longer than [`DEFINITION_DEPTH`].
pub(crate) fn check_depth(depth: usize) -> Result<(), crate::Error> {
    crate::Error::check_limit("definitions resting on one another", depth, DEFINITION_DEPTH)
}
