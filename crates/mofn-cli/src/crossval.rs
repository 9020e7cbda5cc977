//! `mofn crossval`.

use anyhow::Result;
use mofn::{CrossValidation, Sizes};
use mofn_io::Columns;

use crate::input::TrainingArgs;
use crate::method::{self, MethodArgs};
use crate::validation::{FocusArgs, FoldArgs};
use crate::{progress, show};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mofn crossval patients.csv --target diagnosis --by hospital
  mofn crossval visits.csv --group patient_id --folds 5
  mofn crossval payments.csv --time paid_at
  mofn crossval patients.csv --sizes")]
pub struct Args {
    #[command(flatten)]
    folds: FoldArgs,
    #[command(flatten)]
    focus: FocusArgs,
    /// Print the held-out figures against the number of conditions
    #[arg(long, conflicts_with_all = ["by", "contributions"])]
    sizes: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TrainingArgs,
    #[command(flatten)]
    method: MethodArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let learner = args.method.learner()?;
    let columns = Columns { by: args.focus.by.clone(), ..args.table.columns()? };
    let read = args.folds.read(&args.table, columns, &learner)?;
    let (folds, doing) = (args.folds.of(&read, &learner)?, "cross-validating");
    if args.sizes {
        let sizes = progress::shown(doing, |observer| Sizes::new(&learner, &folds, observer));
        let sizes = sizes.map_err(method::failure)?;
        method::tell(&sizes.given.notes);
        show::print(&sizes, args.json)
    } else {
        let focus = args.focus.on(&read, None);
        let found = progress::shown(doing, |observer| {
            CrossValidation::focused(&learner, &folds, focus, observer)
        });
        let found = found.map_err(method::failure)?;
        method::tell(&found.notes);
        show::print(&found, args.json)
    }
}
