//! The data-driven operators, which search the examples themselves and so stand noise.

mod contexts;
mod counts;
mod pairs;

pub use counts::{Amendments, Counts};
pub use pairs::{Arithmetic, Comparisons};
