//! What is kept of whole rows while their cells are gathered.

use std::borrow::Cow;

use mofn_core::{Column, Weights, limits};

use crate::block::Field;
use crate::gather::ColumnBuilder;
use crate::parallel::Blocks;
use crate::{Columns, Error, Fault, Place};

/// The most rows of totals and footnotes below a table.
const FOOTER_ROWS: usize = 40;

/// Refuses a row that repeats the header, as joining two files leaves one. The `cells` are those of
/// the `wanted` columns.
pub(super) fn check_one_header(
    fields: &[Field],
    wanted: &[usize],
    cells: &[ColumnBuilder],
) -> Result<(), Error> {
    let echo = |(&column, cells): (&usize, &ColumnBuilder)| {
        let is_name =
            |text: Cow<'_, str>| text.trim_start_matches('\u{feff}') == fields[column].name;
        cells.texts().position(is_name).map(|code| cells.place(code))
    };
    // A column of 0 and 1 may well be called `1`, and one that was given up has no spellings.
    let telling = wanted.iter().zip(cells).filter(|&(&column, cells)| {
        fields[column].name.contains(char::is_alphabetic) && cells.texts().next().is_some()
    });
    match telling.map(echo).collect::<Option<Vec<Place>>>().as_deref() {
        Some(&[place, ref others @ ..])
            if !others.is_empty() && others.iter().all(|&p| p == place) =>
        {
            Err(Error::malformed("this row repeats the header; remove it").at(place))
        }
        _ => Ok(()),
    }
}

/// The rows so far.
#[derive(Default)]
pub(super) struct RowLog {
    pub(super) rows: usize,
    /// Whether they are worth other threads.
    pub(super) large: bool,
    /// The totals and footnotes that were skipped, from the last up.
    pub(super) notes: Vec<String>,
    /// Where each row is, if a column of weights may have to be faulted.
    places: Option<Vec<Place>>,
    /// The weight that the file gives each row, up to the last that is not 1.
    weights: Vec<f64>,
}

impl RowLog {
    pub(super) fn new(columns: &Columns) -> Self {
        let weighted = columns.weight.is_some() || columns.frequency.is_some();
        Self { places: weighted.then(Vec::new), ..Self::default() }
    }

    pub(super) fn add(&mut self, run: &mut Blocks) -> Result<(), Error> {
        self.large = run.large;
        if let Some(block) = run.blocks.last_mut().filter(|_| run.last) {
            while self.notes.len() < FOOTER_ROWS {
                let totals = block.totals().map(|(place, _)| ("totals", place));
                let footnote = || block.footnote().map(|place| ("footnote", place));
                let Some((what, place)) = totals.or_else(footnote) else { break };
                self.notes.push(format!("skipped the {what} on {place}"));
                block.drop_last();
            }
        }
        for block in &run.blocks {
            if let Some(places) = &mut self.places {
                places.extend((0..block.rows()).map(|row| block.place(row)));
            }
            if block.weights().iter().any(|&weight| weight != 1.0) {
                self.weights.resize(self.rows, 1.0);
                self.weights.extend(block.weights());
            }
            self.rows += block.rows();
        }
        Ok(mofn_core::Error::check_limit("rows", self.rows, limits::ROWS)?)
    }

    /// Whether the file itself gives a row a weight other than 1.
    pub(super) fn has_own_weights(&self) -> bool {
        !self.weights.is_empty()
    }

    /// Joins the file's own weights to those from columns: as frequencies if all are whole. A row
    /// with none of the `classes` is skipped, so its weight may be anything.
    pub(super) fn weigh(&self, mut weights: Weights, classes: &Column) -> Weights {
        if self.has_own_weights() {
            let whole = self
                .weights
                .iter()
                .all(|&weight| weight.fract() == 0.0 && weight <= limits::FREQUENCY);
            let joined = if whole { &mut weights.frequency } else { &mut weights.relative };
            let joined = joined.get_or_insert_with(|| vec![1.0; self.rows]);
            joined.iter_mut().zip(&self.weights).for_each(|(joined, weight)| *joined *= weight);
        }
        for weights in [&mut weights.relative, &mut weights.frequency].into_iter().flatten() {
            let unlabelled =
                weights.iter_mut().zip(classes.iter()).filter(|(_, class)| class.is_nan());
            unlabelled.for_each(|(weight, _)| *weight = 0.0);
        }
        weights
    }

    /// Gives a fault in the classes or weights its column, and its place in the file.
    pub(super) fn locate(&self, error: mofn_core::Error, columns: &Columns, target: &str) -> Error {
        let (mofn_core::Error::Weight { row, kind, value, expected }, Some(places)) =
            (&error, &self.places)
        else {
            return Error::from(error).in_column(target);
        };
        let value = match value.abs() {
            size if size.is_nan() => "missing".to_owned(),
            f64::MAX.. => "infinite".to_owned(),
            _ => value.to_string(),
        };
        let name = if *kind == "weight" { &columns.weight } else { &columns.frequency };
        let error = Error::from(Fault::Cell(
            format!("the {kind} is {value}; it must be {expected}").into(),
        ));
        error.at(places[row - 1]).in_column(name.as_deref().unwrap_or(kind))
    }
}
