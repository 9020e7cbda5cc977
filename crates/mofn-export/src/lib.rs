//! Turns a mofn model into SQL that scores a table where it lives, or a page that people read.
//!
//! ```
//! use mofn_core::Model;
//! use mofn_export::{Dialect, sql};
//!
//! let model = Model::from_rules(
//!     "risk = high if [age > 60]
//!      otherwise low
//!      risk: target
//!      age: numeric",
//! )?;
//! let query = sql(&model, Dialect::Postgres, "clinic.patients")?;
//! assert!(query.contains(r#"FROM "clinic"."patients" AS t"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod report;
mod sql;

pub use report::{fragment, report, report_with};
pub use sql::{
    COUNTS_CLASS, DEFAULT_TABLE, Dialect, Extras, Roles, SqlError, counts_layout, counts_sql,
    read_counts, sql, sql_with,
};
