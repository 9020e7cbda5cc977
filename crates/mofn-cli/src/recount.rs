//! `mofn recount`.

use std::path::PathBuf;

use anyhow::Result;

use crate::counts::{self, CountsArgs};
use crate::input::LabelledArgs;
use crate::output::{self, Destination};
use crate::{model, progress};

#[derive(clap::Args)]
#[command(mut_arg("path", counts::replaceable))]
#[command(
    after_help = "The rules stay as they are. Only a JSON model keeps the counts that probabilities need.

Examples:
  mofn recount mine.rules patients.csv
  mofn recount mine.rules patients.csv -o model.json
  mofn recount sample.json --counts counts.csv -o model.json"
)]
pub struct Args {
    /// A saved model, or a file of rules
    model: PathBuf,
    /// Save the model here, as JSON or, if the name ends in .rules, as text
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    counts: CountsArgs,
    #[command(flatten)]
    table: LabelledArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let inputs =
        [args.model.as_path(), args.counts.counts.as_ref().unwrap_or(&args.table.data.path)];
    let file = Destination::new(args.output.as_deref(), &inputs, model::FORMATS)?;
    let model = model::load(&args.model)?;
    let model = match args.counts.read(&model, &args.table.data)? {
        Some((_, recounted)) => recounted,
        None => {
            let examples = args.table.read_for(&model, None, None)?.examples;
            output::notes(model.absent_labels(examples.table())?);
            let model = model.with_labels_of(examples.table())?;
            progress::shown("counting", |_| model.recounted(&examples))?
        }
    };
    output::notes(model.doubts());
    if let Some(path) = &args.output {
        file.write(&mofn_io::model_text(&model, path))?;
        if matches!(file, Destination::Standard) {
            return Ok(());
        }
    }
    output::print(&model.to_string())
}
