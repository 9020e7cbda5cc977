//! `mofn evaluate`.

use std::path::PathBuf;

use anyhow::Result;
use mofn::Evaluation;

use crate::input::LabelledArgs;
use crate::{model, output, progress, show};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mofn evaluate model.json held-out.csv
  mofn evaluate mine.rules held-out.csv --json")]
pub struct Args {
    /// A saved model, or a file of rules
    model: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: LabelledArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let model = model::load(&args.model)?;
    let examples = args.table.read_for(&model)?.examples;
    let evaluation = progress::shown("evaluating", |_| Evaluation::new(&model, &examples))?;
    if model.statistics().is_none() {
        output::notes(["AUC needs the rules' counts from other rows, which `mofn recount` adds"]);
    }
    show::print(&evaluation, args.json)
}
