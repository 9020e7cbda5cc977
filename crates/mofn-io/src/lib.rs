//! Reads the tables that people have: CSV and its kin, JSON Lines, ARFF, Parquet, Excel and Arrow.
//!
//! A [`Source`] is a table that has been opened. For learning, [`Source::examples`] works out each
//! column's type. For a model that exists, [`Source::table_for`], [`Source::examples_for`] and
//! [`Source::stream`] match columns by name and read them as the model's types.
//!
//! The cargo features `arrow`, `parquet`, `excel` and `compression` add those formats.
//!
//! ```
//! use mofn_io::{Columns, Format, Source};
//!
//! let file = "Survey of 2024\n\nheight;smoker;risk\n1,85;Yes;high\n1,6;no;low\n n/a ;YES;high\n";
//! let source = Source::from_reader("survey.csv", file.as_bytes(), &Format::default())?;
//! let read = source.examples(&Columns::default())?;
//!
//! assert_eq!(read.examples.target().classes, ["high", "low"]);
//! assert_eq!(read.examples.table().column("height")?.1.get(0), 1.85);
//! assert_eq!(read.notes.len(), 1);
//! assert_eq!(read.notes[0].to_string(), "skipped 1 row above the header, which is on line 3");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "arrow")]
mod arrow;
mod block;
mod cell;
mod compression;
mod declared;
mod detect;
mod error;
mod gather;
mod header;
mod learn;
pub mod limits;
mod model;
mod options;
mod parallel;
#[cfg(feature = "parquet")]
mod parquet;
mod percent;
mod plan;
mod predict;
mod source;
mod text;
#[cfg(feature = "excel")]
mod workbook;

pub use error::{Error, Fault, Place};
pub use learn::Labelled;
pub use model::{ModelError, model_text, read_declarations, read_model};
pub use options::{Columns, Decimal, Format};
pub use predict::{Rows, Unlabelled};
pub use source::Source;
