//! Reading a table as the types of a model.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use mofn_core::{Attribute, Codes, Column, Domain, Model, Selector, Table};
use rayon::prelude::*;

use crate::block::Block;
use crate::cell::{self, Meaning, Scale};
use crate::error::{counted, list, quote};
use crate::gather::{Expect, Gatherer, Hints, Known, Labels, Proofs, Style};
use crate::source::each_wave;
use crate::{Error, Place, Source};

/// How many of the first rows may show that a file spells its values the other way.
const PROVING_ROWS: usize = 1000;
/// How many new labels a note shows for a column.
const SHOWN_LABELS: usize = 3;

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
            let (mut cells, mut rows) = (plan.gatherers(), 0);
            each_wave(&mut *self.opened.reader, |blocks, parallel| {
                if rows == 0 {
                    plan.settle(blocks.first().map(Box::as_ref));
                    cells = plan.gatherers();
                }
                rows += blocks.iter().map(|block| block.rows()).sum::<usize>();
                crate::learn::gather(blocks, &wanted, &mut cells, &self.opened.fields, parallel)
            })?;
            let mut unseen = Unseen::default();
            let table = plan.table(cells, rows, &mut unseen)?;
            Ok(Unlabelled {
                table,
                notes: self.opened.notes.drain(..).chain(unseen.note()).collect(),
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
        self.opened
            .reader
            .prepare(&plan.columns().chain(kept.iter().copied()).collect::<Vec<_>>(), true);
        let (mut unseen, mut settled) = (Unseen::default(), false);
        let streamed = each_wave(&mut *self.opened.reader, |blocks, parallel| {
            if !std::mem::replace(&mut settled, true) {
                plan.settle(blocks.first().map(Box::as_ref));
            }
            let one = |block: &dyn Block| {
                let (mut cells, mut unseen) = (plan.gatherers(), Unseen::default());
                for (place, cells) in plan.columns().zip(&mut cells) {
                    block
                        .gather(place, cells)
                        .map_err(|error| error.in_column(&self.opened.fields[place].name))?;
                }
                let table = plan.table(cells, block.rows(), &mut unseen)?;
                Ok::<_, Stop<E>>((
                    work(&Rows { table, block, kept: &kept }).map_err(Stop::Caller)?,
                    unseen,
                ))
            };
            let results: Vec<_> = if parallel {
                blocks.par_iter().with_max_len(1).map(|block| one(&**block)).collect()
            } else {
                blocks.iter().map(|block| one(&**block)).collect()
            };
            results.into_iter().try_for_each(|result| {
                let (done, new) = result?;
                unseen.merge(new);
                finish(done).map_err(Stop::Caller)
            })
        });
        match streamed {
            Ok(()) => Ok(self.opened.notes.into_iter().chain(unseen.note()).collect()),
            Err(Stop::Reading(error)) => Err(named(error)),
            Err(Stop::Caller(error)) => Err(error),
        }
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

/// How each of a model's inputs is read from a source.
pub(crate) struct Plan<'a> {
    inputs: Vec<Input<'a>>,
    /// Inputs that no rule needs, which the table need not have.
    idle: Vec<&'a Attribute>,
}

struct Input<'a> {
    attribute: &'a Attribute,
    column: usize,
    hints: Hints,
    cells: Cells,
}

enum Cells {
    Labels(Known),
    Values(Scale, Style),
}

impl<'a> Plan<'a> {
    pub(crate) fn new(source: &Source, model: &'a Model) -> Result<Self, Error> {
        let schema = model.schema();
        let needed = schema.needed(model.list().selectors().flat_map(Selector::attributes));
        let mut plan = Self { inputs: Vec::new(), idle: Vec::new() };
        for id in schema.ids().filter(|&id| schema.definition(id).is_none()) {
            let attribute @ Attribute { name, domain, reading } = schema.attribute(id);
            let column = match source.find(name) {
                Err(_) if !needed[id.index()] => {
                    plan.idle.push(attribute);
                    continue;
                }
                found => found?,
            };
            let mut hints = Hints::new(&source.format, source.opened.delimiter);
            hints.missing.extend_from_slice(&reading.missing);
            let scale = if *domain == Domain::Date { Scale::Date } else { Scale::Number };
            let given = hints.ways[scale as usize].map(|way| Style { way, sure: true });
            let cells = match domain.labels() {
                Some(labels) => Cells::Labels(Known::new(labels, reading, domain.is_ordered())),
                None => Cells::Values(scale, given.unwrap_or(Style::of(scale, reading))),
            };
            plan.inputs.push(Input { attribute, column, hints, cells });
        }
        Ok(plan)
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().map(|input| input.column)
    }

    /// Adopts the way of spelling that the `first` rows prove, such as a decimal comma in a file
    /// from another country. Where they prove nothing, the model's own way stands.
    pub(crate) fn settle(&mut self, first: Option<&dyn Block>) {
        let Some(block) = first.filter(|block| block.is_text()) else { return };
        let (mut file, mut columns) = ([Proofs::default(); 2], Vec::new());
        for Input { column, cells, hints, .. } in &mut self.inputs {
            let Cells::Values(scale, style) = cells else { continue };
            let mut own = Proofs::default();
            for row in 0..block.rows().min(PROVING_ROWS) {
                match Meaning::of(cell::trim(&block.text(row, *column)), &[]) {
                    Meaning::On(found, value) if found == *scale => own.add(value.proves()),
                    _ => {}
                }
            }
            file[*scale as usize].add(own.most());
            columns.extend(hints.ways[*scale as usize].is_none().then_some((*scale, style, own)));
        }
        for (scale, style, own) in columns {
            // Other columns may settle a doubt, but do not overrule what the model knows of this one.
            let others =
                file[scale as usize].only().filter(|_| scale == Scale::Number || !style.sure);
            *style = own.most().or(others).map_or(*style, |way| Style { way, sure: true });
        }
    }

    /// An empty gatherer for each of [`columns`](Self::columns).
    pub(crate) fn gatherers(&self) -> Vec<Gatherer> {
        let expect = |input: &Input<'_>| match input.cells {
            Cells::Labels(_) => Expect::Labels,
            Cells::Values(scale, style) => Expect::Styled(scale, style),
        };
        self.inputs.iter().map(|input| Gatherer::new(expect(input), input.hints.clone())).collect()
    }

    /// The table of the `rows` rows in `cells`, or the fault that comes first in them.
    pub(crate) fn table(
        &self,
        cells: Vec<Gatherer>,
        rows: usize,
        unseen: &mut Unseen,
    ) -> Result<Table, Error> {
        let (mut table, mut faults) = (Table::with_rows(rows), Vec::new());
        for (input, cells) in self.inputs.iter().zip(cells) {
            match input.read(cells, unseen) {
                Ok((attribute, column)) => table.push(attribute, column)?,
                Err(error) => faults.push(error.in_column(&input.attribute.name)),
            }
        }
        for &attribute in &self.idle {
            table.push(attribute.clone(), Column::coded(Codes::U8(vec![0; rows]), [f64::NAN]))?;
        }
        faults
            .into_iter()
            .min_by_key(|error| error.place().map(Place::number))
            .map_or(Ok(table), Err)
    }
}

impl Input<'_> {
    fn read(&self, cells: Gatherer, unseen: &mut Unseen) -> Result<(Attribute, Column), Error> {
        match &self.cells {
            &Cells::Values(scale, style) => {
                let census = cells.census();
                Ok((self.attribute.clone(), cells.into_values(&census, scale, style)?.0))
            }
            Cells::Labels(known) => {
                let (Labels { labels, column, reading }, new) = known.read(cells)?;
                let name = self.attribute.name.clone();
                new.into_iter().for_each(|(label, rows)| unseen.add(&name, [label], rows));
                let domain = if self.attribute.domain.is_ordered() {
                    Domain::Ordinal(labels)
                } else {
                    Domain::Nominal(labels)
                };
                Ok((Attribute { name, domain, reading }, column))
            }
        }
    }
}

/// For each column, how many cells hold a category that the model has not seen, and the first few.
#[derive(Default)]
pub(crate) struct Unseen(BTreeMap<String, (usize, BTreeSet<String>)>);

impl Unseen {
    fn add(&mut self, column: &str, labels: impl IntoIterator<Item = String>, cells: usize) {
        let (count, shown) = self.0.entry(column.to_owned()).or_default();
        *count += cells;
        shown.extend(labels);
        while shown.len() > SHOWN_LABELS {
            shown.pop_last();
        }
    }

    fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(column, (cells, labels))| self.add(&column, labels, cells));
    }

    pub(crate) fn note(self) -> impl Iterator<Item = String> {
        self.0.into_iter().map(|(column, (cells, labels))| {
            let (column, cells, labels) =
                (quote(&column), counted(cells, "cell"), list(&Vec::from_iter(labels)));
            format!(
                "column {column} has {cells} with a category not seen in training, such as {labels}"
            )
        })
    }
}
