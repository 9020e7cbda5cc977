//! `mofn report`.

use std::path::PathBuf;

use anyhow::Result;
use mofn::{CrossValidation, Focus, Options};
use mofn_io::Columns;

use crate::input::TrainingArgs;
use crate::method::{self, MethodArgs};
use crate::output::Destination;
use crate::validation::{FocusArgs, FoldArgs};
use crate::{exit, model, progress};

#[derive(clap::Args)]
#[command(mut_arg("contributions", |always| always.hide(true)))]
#[command(
    after_help = "The page's figures are counted on DATA. If the model was learned from DATA, add --crossval
and the options that it was learned with.

Examples:
  mofn report model.json held-out.csv -o report.html
  mofn report checklist.json patients.csv --crossval --checklist -o report.html"
)]
pub struct Args {
    /// A saved model, or a file of rules
    model: PathBuf,
    /// Write the page to this file [default: standard output]
    #[arg(short, long, value_name = "REPORT.html")]
    output: Option<PathBuf>,
    #[command(flatten)]
    focus: FocusArgs,
    /// Give cross-validated figures, where DATA is the table that the model was learned from
    #[arg(long)]
    crossval: bool,
    #[command(flatten)]
    folds: FoldArgs,
    #[command(flatten)]
    table: TrainingArgs,
    #[command(flatten)]
    method: MethodArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let inputs = [args.model.as_path()]
        .into_iter()
        .chain(args.table.paths())
        .chain(args.method.rules_path());
    let destination =
        Destination::new(args.output.as_deref(), &Vec::from_iter(inputs), &["html", "htm"])?;
    let (model, learner) = (model::load(&args.model)?, args.method.learner()?);
    let (options, columns) = (learner.options(), args.table.columns()?);
    let (read, validated) = if args.crossval || args.folds.folds.is_some() || columns.time.is_some()
    {
        let target = columns.target.clone().or_else(|| Some(model.target().name.clone()));
        let columns = Columns { target, by: args.focus.by.clone(), ..columns };
        let read = args.folds.read(&args.table, columns, &learner)?;
        let focus = Focus { contributions: true, ..args.focus.on(&read, None) };
        let folds = args.folds.of(&read, &learner)?;
        let validated = progress::shown("cross-validating", |observer| {
            CrossValidation::of_model(&model, &learner, &folds, focus, observer)
        });
        let validated = validated.map_err(method::failure)?;
        method::tell(&validated.notes);
        (read, Some(validated))
    } else if *options == (Options { positive: options.positive.clone(), ..Options::default() }) {
        (
            args.table.labelled.read_for(
                &model,
                args.focus.by.as_deref(),
                args.folds.group.as_deref(),
            )?,
            None,
        )
    } else {
        return Err(exit::usage("the options of learning apply only with --crossval"));
    };
    let focus = args.focus.on(&read, options.positive.as_deref());
    let page = progress::shown("counting", |_| {
        mofn_export::report_with(&model, &read.examples, focus, validated.as_ref())
    });
    destination.write(&page?)
}
