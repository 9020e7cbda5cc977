//! Michalski's AQ rule inducer: one covering loop, and two searches for its next rule.
//!
//! [`Star`] is the classic search, whose covers are complete and consistent. [`Growth`] stands
//! noise, and keeps only what shortens the description.
//!
//! ```
//! use mofn_aq::{Examples, Star, Table, class_covers, learn};
//!
//! let table = Table::default()
//!     .with_nominal("sky", ["sun", "sun", "rain", "rain"])?
//!     .with_numeric("wind", [5.0, 40.0, 5.0, 35.0])?
//!     .with_nominal("sail", ["yes", "no", "no", "no"])?;
//! let examples = Examples::new(table.clone(), "sail")?;
//! let model = learn(&Star::default(), &examples)?;
//!
//! assert_eq!(model.conditions(), 2);
//! assert_eq!(model.target().label(model.predict(&table)?[0]), "yes");
//!
//! let covers = class_covers(&Star::default(), &examples)?;
//! assert_eq!(covers[1].to_string(), "yes <:: [sky = sun] & [wind <= 20]  (t=1, u=1)\n");
//! # Ok::<(), mofn_aq::Error>(())
//! ```

mod class_covers;
mod cover;
mod growth;
mod induce;
mod star;

pub use class_covers::{Cover, WeightedRule, class_covers};
pub use cover::{Found, Problem, RuleSearch, Task, cover};
pub use growth::{Amending, Growth, Limits};
pub use induce::{induce, learn};
pub use mofn_core::{
    Attribute, AttributeId, ClassId, Column, Domain, Error, Examples, Model, Observer, Rule,
    RuleList, Selector, Table, Test, Weights,
};
pub use mofn_space::{Cost, Mdl, Sides, Space};
pub use star::{Criterion, Lef, Star, Trim};
