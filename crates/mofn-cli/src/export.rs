//! `mofn export`.

use std::path::PathBuf;

use anyhow::Result;
use mofn_export::{DEFAULT_TABLE, Dialect, SqlError};

use crate::output::Destination;
use crate::{exit, model};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// One SELECT of the table's columns and a prediction column
    Sql,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mofn export model.json --to sql --table patients
  mofn export model.json --to sql --dialect postgres --table clinic.patients -o score.sql")]
pub struct Args {
    /// A saved model, or a file of rules
    model: PathBuf,
    /// What to write
    #[arg(long, value_name = "LANGUAGE", default_value = "sql")]
    to: Language,
    /// The engine: duckdb, postgres, sqlite or spark
    #[arg(long, value_name = "ENGINE", default_value_t)]
    dialect: Dialect,
    /// The table to score, perhaps after its schema and a dot
    #[arg(long, value_name = "NAME", default_value = DEFAULT_TABLE)]
    table: String,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "OUT.sql")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let destination = Destination::new(args.output.as_deref(), &[&args.model], &["sql"])?;
    let model = model::load(&args.model)?;
    let Language::Sql = args.to;
    match mofn_export::sql(&model, args.dialect, &args.table) {
        Err(error @ SqlError::Table(_)) => Err(exit::usage(format!("--table: {error}"))),
        query => destination.write(&query?),
    }
}
