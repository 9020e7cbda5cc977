//! `mofn evaluate`.

use std::path::PathBuf;

use anyhow::Result;
use mofn::{Evaluation, Focus};
use mofn_core::Drift;

use crate::counts::{self, CountsArgs};
use crate::input::LabelledArgs;
use crate::validation::FocusArgs;
use crate::{exit, model, output, progress, show};

#[derive(clap::Args)]
#[command(mut_arg("path", counts::replaceable))]
#[command(mut_arg("counts", |counts| counts.conflicts_with_all(["by", "group", "contributions"])))]
#[command(after_help = "Examples:
  mofn evaluate model.json held-out.csv --by hospital
  mofn evaluate mine.rules held-out.csv --json
  mofn evaluate model.json --counts counts.csv")]
pub struct Args {
    /// A saved model, or a file of rules
    model: PathBuf,
    /// Which of two classes sensitivity and the like speak of [default: a scorecard's, or the rarer]
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true)]
    positive: Option<String>,
    #[command(flatten)]
    focus: FocusArgs,
    /// A column whose equal values, such as one patient's visits, are not independent evidence
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    #[command(flatten)]
    counts: CountsArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: LabelledArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let (model, positive) = (model::load(&args.model)?, args.positive.as_deref());
    if let Some(Err(error)) = positive.map(|class| model.target().class(class)) {
        return Err(exit::usage(format!("--positive: {error}")));
    }
    let (evaluation, drift) = match args.counts.read(&model, &args.table.data)? {
        Some((counts, recounted)) => {
            let (drift, focus) =
                (Drift::of_rules(&recounted), Focus { positive, ..Focus::default() });
            (Evaluation::of_counts(&model, recounted, &counts, focus)?, drift)
        }
        None => {
            let read =
                args.table.read_for(&model, args.focus.by.as_deref(), args.group.as_deref())?;
            let (examples, focus) = (&read.examples, args.focus.on(&read, positive));
            let evaluation =
                progress::shown("evaluating", |_| Evaluation::focused(&model, examples, focus))?;
            let drift = Drift::of_examples(&model, examples, &evaluation.recounted)?;
            (evaluation, drift)
        }
    };
    output::notes(drift.notes(&model));
    if model.statistics().is_none() {
        output::notes([
            "these rules have no probabilities to measure; `mofn recount` on other rows adds them",
        ]);
    } else if evaluation.training_rows {
        output::notes([
            "the model was counted on these very rows, so expect less on new ones; `mofn crossval` estimates that",
        ]);
    }
    show::print(&evaluation, args.json)
}
