//! Reading labelled rows.

mod infer;
mod roles;
mod summary;

use mofn_core::{Attribute, Column, Domain, Examples, Model, Table, Weights};
use rayon::prelude::*;

use crate::block::{Block, Field};
use crate::cell::Scale;
use crate::gather::{Census, Expect, Gatherer, Hints, Known, Proofs};
use crate::predict::{Plan, Unseen};
use crate::source::each_wave;
use crate::{Columns, Error, Fault, Place, Source};
use infer::{Context, Inference, Outcome};
use roles::{Role, Wish};

/// Labelled rows, and what there is to tell the user about reading them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Labelled {
    /// The rows that have a class.
    pub examples: Examples,
    /// With [`Columns::group`], a number for each example's group, which does not depend on row order.
    pub groups: Option<Vec<u32>>,
    /// What was read, in a line: the rows, the types of the columns and the target.
    pub summary: String,
    /// What was skipped, left out or decided on the user's behalf.
    pub notes: Vec<String>,
}

impl Source {
    /// Reads the table for learning, and works out the type of each column.
    pub fn examples(self, columns: &Columns) -> Result<Labelled, Error> {
        let name = self.name.clone();
        self.labelled(columns, None).map_err(|error| error.in_file(&name))
    }

    /// Reads labelled rows as the types of `model`, to evaluate or recount it.
    ///
    /// The target is the model's unless `columns` names another. Of the rest of `columns`, only the
    /// weight, the frequency and the group apply.
    pub fn examples_for(self, model: &Model, columns: &Columns) -> Result<Labelled, Error> {
        let name = self.name.clone();
        let read = || {
            if columns.target.is_none() {
                self.find(&model.target().name)?;
            }
            let Columns { target, weight, frequency, group, .. } = columns.clone();
            let target = target.or_else(|| Some(model.target().name.clone()));
            self.labelled(
                &Columns { target, weight, frequency, group, ..Columns::default() },
                Some(model),
            )
        };
        read().map_err(|error| error.in_file(&name))
    }

    fn labelled(mut self, columns: &Columns, model: Option<&Model>) -> Result<Labelled, Error> {
        let wishes = roles::wishes(&self, columns)?;
        let hints = Hints::new(&self.format, self.opened.delimiter);
        let mut plan = model.map(|model| Plan::new(&self, model)).transpose()?;
        let fields = std::mem::take(&mut self.opened.fields);
        if fields.len() == 1 && self.opened.delimiter.is_some() && model.is_none() {
            return Err(Error::malformed(
                "this is no table to learn from: it has one column; if it has more, pass --delimiter",
            ));
        }
        let is_read = |wish: &Wish| {
            wish.role != Role::Ignored && (wish.role != Role::Input || model.is_none())
        };
        let own: Vec<usize> = (0..fields.len()).filter(|&place| is_read(&wishes[place])).collect();
        let wanted: Vec<usize> =
            own.iter().copied().chain(plan.iter().flat_map(Plan::columns)).collect();
        self.opened.reader.prepare(&wanted, false);

        let expected = |place: usize| infer::expect(&fields[place], &wishes[place]);
        let mut cells: Vec<Gatherer> =
            own.iter().map(|&place| Gatherer::new(expected(place), hints.clone())).collect();
        let weighted =
            wishes.iter().any(|wish| matches!(wish.role, Role::Weight | Role::Frequency));
        let (mut rows, mut places, mut large) = (0, Vec::new(), false);
        each_wave(&mut *self.opened.reader, |blocks, parallel| {
            if let Some(plan) = plan.as_mut().filter(|_| rows == 0) {
                plan.settle(blocks.first().map(Box::as_ref));
                cells.truncate(own.len());
                cells.extend(plan.gatherers());
            }
            rows += blocks.iter().map(|block| block.rows()).sum::<usize>();
            mofn_core::Error::check_limit("rows", rows, mofn_core::limits::ROWS)?;
            for block in blocks.iter().filter(|_| weighted) {
                places.extend((0..block.rows()).map(|row| block.place(row)));
            }
            large = parallel;
            gather(blocks, &wanted, &mut cells, &fields, parallel)
        })?;
        if rows == 0 {
            return Err(Error::malformed("there is a header, but no rows below it"));
        }

        let mut notes = self.opened.notes;
        let mut unseen = Unseen::default();
        let mut table = match &plan {
            Some(plan) => plan.table(cells.split_off(own.len()), rows, &mut unseen)?,
            None => Table::with_rows(rows),
        };
        let census = |(&place, cells): (&usize, &Gatherer)| {
            (expected(place) != Expect::Labels).then(|| cells.census())
        };
        let censuses: Vec<Option<Census>> = each(own.iter().zip(&cells).collect(), large, census);
        let context =
            Context { hints: &hints, proofs: proofs(&censuses), rows, aggregated: weighted };
        let inputs = wishes.iter().filter(|wish| wish.role == Role::Input).count();
        let infer = |((&place, cells), census): ((&usize, Gatherer), &Option<Census>)| {
            let (field, wish) = (&fields[place], &wishes[place]);
            let mut inference = Inference {
                field,
                wish,
                leads: place == 0 && inputs > 1,
                context: &context,
                notes: Vec::new(),
            };
            let outcome = match model.filter(|_| wish.role == Role::Target) {
                Some(model) => classes_of(model, cells),
                None => inference.run(cells, census.as_ref()),
            };
            outcome
                .map(|outcome| (outcome, inference.notes))
                .map_err(|error| error.in_column(&field.name))
        };
        let outcomes = each(own.iter().zip(cells).zip(&censuses).collect(), large, infer);

        let (mut weights, mut groups, mut left_out) = (Weights::default(), None, Vec::new());
        let (mut target, mut unlabelled) = (String::new(), 0);
        for (&place, outcome) in own.iter().zip(outcomes) {
            let (outcome, said) = outcome?;
            notes.extend(said);
            match (outcome, wishes[place].role) {
                (Outcome::LeftOut(reason), _) => left_out.push((reason, &fields[place])),
                (Outcome::Kept(_, column), Role::Weight) => {
                    weights.relative = Some(column.iter().collect())
                }
                (Outcome::Kept(_, column), Role::Frequency) => {
                    weights.frequency = Some(column.iter().collect())
                }
                (Outcome::Kept(attribute, column), Role::Group) => {
                    groups = Some(numbered(&attribute, &column))
                }
                (Outcome::Kept(attribute, column), role) => {
                    if role == Role::Target {
                        target.clone_from(&attribute.name);
                        unlabelled = rows
                            - column
                                .label_counts(attribute.domain.size().unwrap_or(0))
                                .iter()
                                .sum::<usize>();
                    }
                    table.push(attribute, column)?;
                }
            }
        }
        let (_, classes) = table.column(&target)?;
        for weights in [&mut weights.relative, &mut weights.frequency].into_iter().flatten() {
            // A row with no class is skipped, whatever its weight.
            weights
                .iter_mut()
                .zip(classes.iter())
                .filter(|(_, class)| class.is_nan())
                .for_each(|(weight, _)| *weight = 0.0);
        }
        let examples = Examples::weighted(table, &target, weights)
            .map_err(|error| locate(error, columns, &target, &places))?;
        notes.extend(summary::left_out(&left_out));
        notes.extend(unseen.note());
        let groups = groups.map(|groups| {
            (0..examples.len()).map(|row| groups[examples.source_row(row)]).collect()
        });
        Ok(Labelled {
            summary: summary::line(&examples, rows, unlabelled),
            examples,
            groups,
            notes,
        })
    }
}

/// Applies `work` to each item, on other threads only if the table is `large`.
fn each<T: Send, U: Send>(
    items: Vec<T>,
    large: bool,
    work: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    if large {
        items.into_par_iter().map(work).collect()
    } else {
        items.into_iter().map(work).collect()
    }
}

/// Adds the `wanted` columns of `blocks` to their `cells`.
pub(crate) fn gather(
    blocks: &[Box<dyn Block>],
    wanted: &[usize],
    cells: &mut [Gatherer],
    fields: &[Field],
    parallel: bool,
) -> Result<(), Error> {
    // Neighbouring columns share cache lines, so a thread takes several through one block at a time.
    let together = if parallel {
        wanted.len().div_ceil(4 * rayon::current_num_threads())
    } else {
        wanted.len()
    };
    let groups = wanted.chunks(together).zip(cells.chunks_mut(together)).collect();
    let faults = each(groups, parallel, |(wanted, cells): (&[usize], &mut [Gatherer])| {
        blocks.iter().find_map(|block| {
            let columns = wanted.iter().zip(&mut *cells);
            let fault = |(&place, cells): (&usize, _)| {
                Some(block.gather(place, cells).err()?.in_column(&fields[place].name))
            };
            columns.filter_map(fault).min_by_key(|error| error.place().map(Place::number))
        })
    });
    faults
        .into_iter()
        .flatten()
        .min_by_key(|error| error.place().map(Place::number))
        .map_or(Ok(()), Err)
}

/// The ways of spelling that the columns of values prove.
fn proofs(censuses: &[Option<Census>]) -> [Proofs; 2] {
    [Scale::Number, Scale::Date].map(|scale| {
        let mut proofs = Proofs::default();
        let pure = censuses
            .iter()
            .flatten()
            .filter(|census| census.scale() == Some(scale) && census.words() == 0);
        pure.for_each(|census| proofs.add(census.proofs(scale).most()));
        proofs
    })
}

/// Reads a target as `model` does, so that its classes keep the model's spelling.
fn classes_of(model: &Model, cells: Gatherer) -> Result<Outcome, Error> {
    let target = model.target();
    let (read, _) = Known::new(&target.classes, &target.reading, false).read(cells)?;
    let attribute = Attribute {
        name: target.name.clone(),
        domain: Domain::Nominal(read.labels),
        reading: read.reading,
    };
    Ok(Outcome::Kept(attribute, read.column))
}

/// Each row's group, numbered in the order of the labels. Rows with none form the last.
fn numbered(attribute: &Attribute, column: &Column) -> Vec<u32> {
    let labels = attribute.domain.labels().unwrap_or_default();
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_unstable_by_key(|&place| &labels[place]);
    let mut numbers = vec![0; labels.len()];
    (0..).zip(order).for_each(|(number, place)| numbers[place] = number);
    column
        .iter()
        .map(|cell| if cell.is_nan() { labels.len() as u32 } else { numbers[cell as usize] })
        .collect()
}

/// Gives a fault in the classes or weights its column, and its place in the file.
fn locate(error: mofn_core::Error, columns: &Columns, target: &str, places: &[Place]) -> Error {
    let mofn_core::Error::Weight { row, kind, value, expected } = error else {
        return Error::from(error).in_column(target);
    };
    let value = if value.is_nan() { "missing".to_owned() } else { value.to_string() };
    let name = if kind == "weight" { &columns.weight } else { &columns.frequency };
    let error = Error::from(Fault::Cell(format!("the {kind} is {value}; it must be {expected}")));
    error.at(places[row - 1]).in_column(name.as_deref().unwrap_or(kind))
}
