//! Reading rows for a model to decide.

use std::borrow::Cow;

use mofn_core::{Model, Table};

use crate::block::Block;
use crate::error::counted;
use crate::parallel::{each, for_blocks, gather};
use crate::plan::{Plan, Unseen};
use crate::{Error, Place, Source};

/// The columns that a model needs, and what there is to tell the user about reading them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unlabelled {
    /// One row for each record, blank ones included.
    pub table: Table,
    /// What was skipped, and the categories that the model has not seen.
    pub notes: Vec<String>,
}

/// A run of records from [`Source::stream`].
pub struct Rows<'a> {
    table: Table,
    block: &'a dyn Block,
    kept: &'a [usize],
}

impl Rows<'_> {
    /// The columns that the model needs.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The cells of `row` in the columns that are kept, as they were given.
    pub fn kept(&self, row: usize) -> impl Iterator<Item = Cow<'_, str>> {
        self.kept.iter().map(move |&column| self.block.text(row, column))
    }
}

impl Source {
    /// Reads the whole table as the types of `model`.
    pub fn table_for(mut self, model: &Model) -> Result<Unlabelled, Error> {
        let mut read = || {
            let mut plan = Plan::new(&self, model)?;
            let wanted: Vec<usize> = plan.columns().collect();
            self.opened.reader.prepare(&wanted, true);
            let (mut cells, mut rows) = (plan.builders(), 0);
            for_blocks(&mut *self.opened.reader, |run| {
                if rows == 0 {
                    plan.settle(&run)?;
                    cells = plan.builders();
                }
                rows += run.rows();
                run.gather(&wanted, &mut cells, &self.opened.fields)
            })?;
            let mut unseen = Unseen::default();
            let table = plan.table(cells, rows, &mut unseen)?;
            Ok(Unlabelled {
                table,
                notes: self
                    .opened
                    .notes
                    .drain(..)
                    .chain(self.opened.reader.notes())
                    .chain(unseen.notes())
                    .collect(),
            })
        };
        read().map_err(|error: Error| error.in_file(&self.name))
    }

    /// Reads the table as the types of `model` in constant memory, and gives the notes.
    ///
    /// `work` sees each run of records on any thread, with the columns named in `keep` as text.
    /// `finish` gets its results in the order of the file.
    pub fn stream<T: Send, E: From<Error> + Send>(
        mut self,
        model: &Model,
        keep: &[String],
        work: impl Fn(&Rows<'_>) -> Result<T, E> + Sync,
        mut finish: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<Vec<String>, E> {
        let name = self.name.clone();
        let named = |error: Error| E::from(error.in_file(&name));
        let kept = self.find_all("keep", keep).map_err(named)?;
        let mut plan = Plan::new(&self, model).map_err(named)?;
        let wanted: Vec<usize> = plan.columns().collect();
        self.opened.reader.prepare(&[&wanted[..], &kept].concat(), true);
        let (mut unseen, mut settled, mut totals, mut blank) =
            (Unseen::default(), false, None, Blank::default());
        let streamed = for_blocks(&mut *self.opened.reader, |run| {
            if !std::mem::replace(&mut settled, true) {
                plan.settle(&run)?;
            }
            if let Some(block) = run.blocks.last().filter(|_| run.last) {
                totals = block.totals();
                totals.iter().for_each(|(_, word)| plan.overlook(word));
            }
            let one = |block: Box<dyn Block>| {
                let (mut cells, mut unseen) = (plan.block_builders(), Unseen::default());
                gather(&*block, &wanted, &mut cells, &self.opened.fields)?;
                let table = plan.table(cells, block.rows(), &mut unseen)?;
                let blank = Blank::among(&table, &*block);
                let done =
                    work(&Rows { table, block: &*block, kept: &kept }).map_err(Stop::Caller)?;
                Ok::<_, Stop<E>>((done, unseen, blank))
            };
            each(run.blocks, run.large, one).into_iter().try_for_each(|result| {
                let (done, new, more) = result?;
                blank = Blank { rows: blank.rows + more.rows, first: blank.first.or(more.first) };
                unseen.merge(new);
                finish(done).map_err(Stop::Caller)
            })
        });
        match streamed {
            Ok(()) => {
                let totals = totals.map(|(place, _)| {
                    format!("{place} looks like a row of totals, and got a prediction all the same")
                });
                Ok(self
                    .opened
                    .notes
                    .into_iter()
                    .chain(self.opened.reader.notes())
                    .chain(blank.note())
                    .chain(totals)
                    .chain(unseen.notes())
                    .collect())
            }
            Err(Stop::Reading(error)) => Err(named(error)),
            Err(Stop::Caller(error)) => Err(error),
        }
    }
}

/// Records with nothing to decide by, such as empty rows in a sheet.
#[derive(Default)]
struct Blank {
    rows: usize,
    first: Option<Place>,
}

impl Blank {
    fn among(table: &Table, block: &dyn Block) -> Self {
        let is_blank = |&row: &usize| table.iter().all(|(_, column)| column.get(row).is_nan());
        let mut rows = (0..table.rows())
            .filter(|_| !table.attributes().is_empty())
            .filter(is_blank)
            .peekable();
        Self { first: rows.peek().map(|&row| block.place(row)), rows: rows.count() }
    }

    fn note(&self) -> Option<String> {
        let (rows, first) = (counted(self.rows, "record"), self.first?);
        Some(format!("{rows} had no value in any column that the model uses, starting at {first}"))
    }
}

/// Why a stream stopped.
enum Stop<E> {
    Reading(Error),
    Caller(E),
}

impl<E> From<Error> for Stop<E> {
    fn from(error: Error) -> Self {
        Self::Reading(error)
    }
}
