//! Michalski's AQ rule inducer: one covering loop, and two searches for its next rule.
//!
//! [`Star`] is the classic search, whose covers are complete and consistent. [`Growth`] stands
//! noise, and keeps only what shortens the description.
//!
//! ```
//! use mofn_aq::{Star, learn};
//! use mofn_core::{Examples, Table};
//!
//! let table = Table::default()
//!     .with_nominal("sky", ["sun", "sun", "rain", "rain"])?
//!     .with_numeric("wind", [5.0, 40.0, 5.0, 35.0])?
//!     .with_nominal("sail", ["yes", "no", "no", "no"])?;
//! let model = learn(&Star::default(), &Examples::new(table.clone(), "sail")?)?;
//!
//! assert_eq!(model.conditions(), 2);
//! assert_eq!(model.target().label(model.predict(&table)?[0]), "yes");
//! # Ok::<(), mofn_core::Error>(())
//! ```

mod cover;
mod growth;
mod induce;
mod star;

pub use cover::{Found, RuleSearch, Task, cover};
pub use growth::{Growth, Limits};
pub use induce::{Cover, WeightedRule, class_covers, induce, learn};
pub use star::{Criterion, Lef, Star, Trim};
