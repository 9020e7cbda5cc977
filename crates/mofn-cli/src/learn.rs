//! `mofn learn`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::input::TrainingArgs;
use crate::method::{self, MethodArgs};
use crate::output::{self, Destination};
use crate::progress;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mofn learn patients.csv --target diagnosis -o model.json
  mofn learn patients.csv --checklist --max-conditions 6
  mofn learn patients.csv --min-recall sick=0.9
  mofn learn patients.csv --from guideline.rules")]
pub struct Args {
    /// Save the model here, as JSON or, if the name ends in .rules, as text
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    table: TrainingArgs,
    #[command(flatten)]
    method: MethodArgs,
    /// Print one JSON object in place of the model
    #[arg(long)]
    json: bool,
    /// Tell the story on standard error, round by round: the rules, patterns and new attributes
    #[arg(long, help_heading = "Search")]
    trace: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let learner = args.method.learner()?;
    let inputs: Vec<_> = args.table.paths().chain(args.method.rules_path()).collect();
    let file = |path| Destination::new(Some(path), &inputs, crate::model::FORMATS);
    let file = args.output.as_deref().map(file).transpose()?;
    let columns = args.table.columns()?.revising(learner.options().from.as_ref())?;
    let examples = args.table.read_as(&columns)?.examples;
    let learned =
        progress::shown("learning", |observer| learner.learn_observed(&examples, observer));
    let learned = learned.map_err(method::failure)?;
    // The process is about to end, and freeing these piece by piece would only delay it.
    let (learned, _) = (ManuallyDrop::new(learned), ManuallyDrop::new(examples));
    let model = &learned.model;

    method::tell(&learned.notes);
    if args.trace {
        output::tell(&learned.trace);
    }
    if let Some((file, path)) = file.as_ref().zip(args.output.as_deref()) {
        file.write(&mofn_io::model_text(model, path))?;
    }
    if matches!(file, Some(Destination::Standard)) {
        Ok(())
    } else if args.json {
        let summary = model.summary();
        let object = json!({
            "rules": model.rules().len(),
            "conditions": model.conditions(),
            "training_accuracy": summary.accuracy,
            "rounds": model.rounds(),
            "revision": learned.revision,
            "model": summary,
        });
        output::print(&format!("{object}\n"))
    } else {
        let revision = learned.revision.as_ref().map(|revision| format!("\n{revision}"));
        output::print(&format!("{model}{}", revision.unwrap_or_default()))
    }
}
