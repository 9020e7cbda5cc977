//! `mofn report`.

use std::path::PathBuf;

use anyhow::Result;

use crate::input::LabelledArgs;
use crate::output::Destination;
use crate::{model, progress};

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
    let destination = Destination::new(args.output.as_deref(), &inputs, &["html", "htm"])?;
    let model = model::load(&args.model)?;
    let examples = args.table.read_for(&model)?.examples;
    destination.write(&progress::shown("counting", |_| mofn_export::report(&model, &examples))?)
}
