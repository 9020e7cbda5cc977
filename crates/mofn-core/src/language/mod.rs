//! The rule language: models as text that people read, edit and write.
//!
//! A [`Model`](crate::Model) prints in it, and [`Model::from_rules`](crate::Model::from_rules)
//! reads it.
//!
//! ```
//! use mofn_core::{Model, Table};
//!
//! let model = Model::from_rules(
//!     "risk = high  if [signs >= 2]
//!      otherwise low
//!
//!      signs = how many of these hold: [age > 60] [smoker = yes] [bmi >= 30]
//!
//!      risk: target (high, low)
//!      age, bmi: numeric
//!      smoker: nominal (no, yes)",
//! )?;
//! assert_eq!(model.conditions(), 4);
//! assert_eq!(Model::from_rules(&model.to_string())?, model);
//! # Ok::<(), mofn_core::language::SyntaxError>(())
//! ```

mod card;
mod definition;
mod derived;
mod error;
mod knowledge;
mod literal;
mod page;
mod phrase;
mod points;
mod read;
mod scope;
mod score;
mod structure;
mod summary;
mod syntax;
mod table;
mod tokens;
mod usual;

pub use card::{Band, Cut};
pub use error::SyntaxError;
pub use literal::{counted, date_text, label_text, number_text, percent_text, rows_text};
pub use points::{PointsRow, PointsTable};
pub(crate) use score::START;
pub use summary::{
    ClassShare, ColumnSummary, DefinitionSummary, LevelSummary, RuleSummary, Summary,
};
pub use table::{Align, table_text};
