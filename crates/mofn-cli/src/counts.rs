//! `--counts`: the result of `export --counts`, in place of a table.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::ArgPredicate;
use mofn_core::{Counts, Model};
use mofn_io::Columns;

use crate::input::DataArgs;

#[derive(clap::Args)]
pub struct CountsArgs {
    /// In place of DATA, the result of the query that `mofn export --counts` writes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["path", "target", "weight", "frequency"])]
    pub counts: Option<PathBuf>,
}

/// Makes the argument DATA one that `--counts` can stand in for.
pub fn replaceable(data: clap::Arg) -> clap::Arg {
    data.required(false).required_unless_present("counts").default_value_if(
        "counts",
        ArgPredicate::IsPresent,
        "-",
    )
}

impl CountsArgs {
    /// The counts and `model` recounted on them, if they were given. `data` says how the file is laid out.
    pub fn read(&self, model: &Model, data: &DataArgs) -> Result<Option<(Counts, Model)>> {
        let Some(path) = &self.counts else { return Ok(None) };
        let read = || {
            let layout = mofn_export::counts_layout(model)?;
            let result = data.open_at(path)?.examples_for(&layout, &Columns::default())?;
            anyhow::Ok(mofn_export::read_counts(model, &result.examples)?)
        };
        let hint = "--counts takes the result of this model's `mofn export --counts` query, with its header";
        read().map(Some).context(hint)
    }
}
