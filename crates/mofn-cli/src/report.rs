//! `mofn report`.

use std::path::PathBuf;

use anyhow::Result;

use crate::input::LabelledArgs;
use crate::model;
use crate::output::Destination;

#[derive(clap::Args)]
#[command(after_help = "The page's figures are counted on DATA.

Example:
  mofn report model.json patients.csv -o report.html")]
pub struct Args {
    /// A saved model, or a file of rules
    model: PathBuf,
    /// Write the page to this file [default: standard output]
    #[arg(short, long, value_name = "REPORT.html")]
    output: Option<PathBuf>,
    #[command(flatten)]
    table: LabelledArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let inputs = [args.model.as_path(), &args.table.data.path];
    let destination = Destination::new(args.output.as_deref(), &inputs)?;
    let model = model::load(&args.model)?;
    destination.write(&mofn_export::report(&model, &args.table.read_for(&model)?.examples)?)
}
