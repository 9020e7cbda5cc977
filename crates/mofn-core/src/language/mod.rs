//! The rule language: models as text that people read, edit and write. See `docs/rules.md`.

mod literal;
mod page;
mod phrase;
mod summary;

pub use literal::{date_text, number_text, percent_text, rows_text};
pub use summary::{
    ClassShare, ColumnSummary, DefinitionSummary, LevelSummary, RuleSummary, Summary,
};
