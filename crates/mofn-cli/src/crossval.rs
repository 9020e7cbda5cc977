//! `mofn crossval`.

use anyhow::Result;
use mofn::{CrossValidation, Folds, Note, Sizes};
use mofn_io::Columns;

use crate::input::TrainingArgs;
use crate::method::{self, MethodArgs};
use crate::{progress, show};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  mofn crossval patients.csv --target diagnosis
  mofn crossval visits.csv --group patient_id --folds 5
  mofn crossval patients.csv --sizes")]
pub struct Args {
    /// How many folds [default: 10, or one for each row or group if those are fewer]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// A column whose equal values, such as one patient's visits, stay in one fold [default: the identifiers]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Print held-out accuracy against the number of conditions
    #[arg(long)]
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
    let columns =
        Columns { group: args.group.clone(), group_by_identifiers: true, ..args.table.columns() };
    let read = args.table.read_as(&columns.revising(learner.options().from.as_ref())?)?;
    let folds =
        Folds::new(&read.examples, args.folds, read.groups.as_deref(), learner.options().seed)
            .map_err(|error| method::refusal(&error))?;
    if read.groups.is_none() {
        method::tell(Note::repeats(&read.examples).as_slice());
    }
    let doing = "cross-validating";
    if args.sizes {
        let sizes = progress::shown(doing, |observer| Sizes::new(&learner, &folds, observer));
        let sizes = sizes.map_err(method::failure)?;
        method::tell(&sizes.given.notes);
        show::print(&sizes, args.json)
    } else {
        let found =
            progress::shown(doing, |observer| CrossValidation::new(&learner, &folds, observer));
        let found = found.map_err(method::failure)?;
        method::tell(&found.notes);
        show::print(&found, args.json)
    }
}
