//! `mofn export`.

use std::path::PathBuf;

use anyhow::Result;
use mofn_export::{DEFAULT_TABLE, Dialect, Extras, Roles, SqlError};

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
  mofn export model.json --to sql --dialect postgres --table clinic.patients -o score.sql
  mofn export model.json --probabilities --explain
  mofn export model.json --counts --dialect spark --table sales.payments")]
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
    /// Add the probability of each class
    #[arg(long)]
    probabilities: bool,
    /// Add the rule that decides each row, and its counts and scores
    #[arg(long)]
    explain: bool,
    /// Write an aggregate query instead, whose small result `evaluate` and `recount` take as --counts
    #[arg(long, conflicts_with_all = ["probabilities", "explain"], help_heading = "Counting")]
    counts: bool,
    /// The column of classes [default: the model's own target]
    #[arg(long, value_name = "COL", requires = "counts", help_heading = "Counting")]
    target: Option<String>,
    /// A column that says how much each row matters beside the others
    #[arg(long, value_name = "COL", requires = "counts", help_heading = "Counting")]
    weight: Option<String>,
    /// A column that says how many times each row was observed
    #[arg(long, value_name = "COL", requires = "counts", help_heading = "Counting")]
    frequency: Option<String>,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "OUT.sql")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let destination = Destination::new(args.output.as_deref(), &[&args.model], &["sql"])?;
    let model = model::load(&args.model)?;
    let Language::Sql = args.to;
    let query = if args.counts {
        let [target, weight, frequency] =
            [&args.target, &args.weight, &args.frequency].map(Option::as_deref);
        mofn_export::counts_sql(
            &model,
            args.dialect,
            &args.table,
            Roles { target, weight, frequency },
        )
    } else {
        let extras = Extras { probabilities: args.probabilities, explain: args.explain };
        mofn_export::sql_with(&model, args.dialect, &args.table, extras)
    };
    match query {
        Err(SqlError::Uncounted) => Err(model::uncounted(&args.model)),
        Err(error @ SqlError::Table(_)) => Err(exit::usage(format!("--table: {error}"))),
        query => destination.write(&query?),
    }
}
