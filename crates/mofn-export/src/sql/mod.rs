//! A model as one `SELECT`.
//!
//! The query works in steps, so that each attribute is computed once and has a name: the first
//! reads the columns, and later ones define attributes over earlier ones. A condition on NULL is not
//! true, just as a selector does not hold on a missing cell, and no condition is ever negated.

mod cells;
mod counts;
mod derived;
mod dialect;
mod query;
mod scales;
mod steps;
mod verdicts;

use mofn_core::Model;

pub use counts::{COUNTS_CLASS, Roles, counts_layout, counts_sql, read_counts};
pub use dialect::Dialect;
use query::Query;

/// The table that a query reads unless another is named.
pub const DEFAULT_TABLE: &str = "data";

/// Why a model cannot be written as SQL.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SqlError {
    /// The name is not that of a dialect.
    #[error("there is no dialect {0:?}; choose duckdb, postgres, sqlite or spark")]
    Dialect(String),
    /// The table's name, or a part of it, is empty.
    #[error("{0:?} is not the name of a table")]
    Table(String),
    /// A column's name is empty.
    #[error("a column has no name, which SQL needs")]
    Unnamed,
    /// A name or label holds the character U+0000.
    #[error("a name or label holds a NUL character, which SQL cannot")]
    Nul,
    /// Two columns have names that the engine takes for the same.
    #[error(
        "{2} ignores letter case in names, so it cannot tell the columns {0:?} and {1:?} apart"
    )]
    Clash(String, String, Dialect),
    /// A date, in seconds since 1970, is outside the years 0 to 9999.
    #[error("the date {0} seconds from 1970 is beyond SQL's calendar")]
    Date(f64),
    /// Probabilities were asked of a model that has no statistics.
    #[error("the model has no counts to give probabilities; recount it first")]
    Uncounted,
}

/// What a query gives beside each `prediction`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extras {
    /// A column `p(CLASS)` for each class.
    pub probabilities: bool,
    /// The `rule` that decides, and each count or score that the rules test.
    pub explain: bool,
}

/// A `SELECT` of the columns of `table` and a `prediction`, which decides each row as `model` does.
///
/// Dots in `table` divide a catalogue, a schema and a table; each part is quoted.
pub fn sql(model: &Model, dialect: Dialect, table: &str) -> Result<String, SqlError> {
    sql_with(model, dialect, table, Extras::default())
}

/// The same, with the `extras` that are asked for.
pub fn sql_with(
    model: &Model,
    dialect: Dialect,
    table: &str,
    extras: Extras,
) -> Result<String, SqlError> {
    let table = table_name(table, dialect)?;
    let grading = if extras.probabilities { model.scores() } else { Vec::new() };
    let mut query = Query::new(model, dialect, &grading)?;
    let outputs = verdicts::outputs(&mut query, model, extras)?;
    Ok(query.steps.select(&outputs, &table, true))
}

fn table_name(table: &str, dialect: Dialect) -> Result<String, SqlError> {
    let parts: Vec<&str> = table.split('.').collect();
    if parts.contains(&"") {
        Err(SqlError::Table(table.to_owned()))
    } else {
        Ok(dialect.identifier(&parts))
    }
}
