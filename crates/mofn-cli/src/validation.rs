//! The options that `evaluate`, `crossval` and `report` share.

use anyhow::Result;
use mofn::{Focus, Folds, Learner, Note};
use mofn_io::{Columns, Labelled};

use crate::input::TrainingArgs;
use crate::method;

/// What to measure beyond the usual.
#[derive(clap::Args)]
pub struct FocusArgs {
    /// Give the figures for each value of this column too, such as a site or a sex
    #[arg(long, value_name = "COL")]
    pub by: Option<String>,
    /// Say how much each column contributes
    #[arg(long)]
    pub contributions: bool,
}

impl FocusArgs {
    /// The focus on a table that was `read` with this `by`.
    pub fn on<'a>(&self, read: &'a Labelled, positive: Option<&'a str>) -> Focus<'a> {
        let by = read.parts.as_ref().map(|(names, parts)| (&names[..], &parts[..]));
        Focus { positive, by, groups: read.groups.as_deref(), contributions: self.contributions }
    }
}

/// How to divide a table into folds.
#[derive(clap::Args)]
pub struct FoldArgs {
    /// How many folds [default: 10, or as many as the table allows]
    #[arg(long, value_name = "N")]
    pub folds: Option<usize>,
    /// A column whose equal values, such as one patient's visits, stay in one fold [default: the identifiers]
    #[arg(long, value_name = "COL")]
    pub group: Option<String>,
}

impl FoldArgs {
    /// Reads `table` as `columns` say, and with what the folds need.
    pub fn read(
        &self,
        table: &TrainingArgs,
        columns: Columns,
        learner: &Learner,
    ) -> Result<Labelled> {
        // In time, the people of the past do come back, just as they will once the model is in use.
        let group_by_identifiers = columns.time.is_none();
        let columns = Columns { group: self.group.clone(), group_by_identifiers, ..columns };
        table.read_as(&columns.revising(learner.options().from.as_ref())?)
    }

    /// The folds of a table that has been [`read`](Self::read).
    pub fn of<'a>(&self, read: &'a Labelled, learner: &Learner) -> Result<Folds<'a>> {
        let (examples, groups) = (&read.examples, read.groups.as_deref());
        let folds = match &read.times {
            Some(times) => Folds::in_time(examples, self.folds, times, groups),
            None => Folds::new(examples, self.folds, groups, learner.options().seed),
        };
        let folds = folds.map_err(|error| method::refusal(&error))?;
        if groups.is_none() && !folds.are_in_time() {
            method::tell(Note::repeats(examples).as_slice());
        }
        Ok(folds)
    }
}
