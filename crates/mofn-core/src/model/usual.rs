//! What a model's columns usually hold, and how new rows depart from that.

use std::ops::AddAssign;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::language::{counted, number_text, percent_text};
use crate::{Column, Domain, Error, Examples, Model, Record, Table, Unknowns};

/// The share of a column's numbers that its usual range may leave out, at each end.
const TAIL: f64 = 0.01;
/// Twice the log likelihood ratio that chance reaches about once in a million times.
const SURE: f64 = 24.0;
/// A departure is large if it multiplies or divides the odds of a kind of cell by this much.
const CELL_ODDS: f64 = 20.0;
/// The same for the odds that a rule decides a row.
const RULE_ODDS: f64 = 5.0;
/// A departure in a column must also concern this share of its cells.
const CELL_SHARE: f64 = 0.1;

/// What one column held in the rows that a model was first counted on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Usual {
    /// Its name.
    pub column: String,
    /// The effective number of rows that there were.
    pub rows: f64,
    /// The share of its cells that were missing.
    pub missing: f64,
    /// Where its numbers lay. Dates have none, since new ones are expected to be later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<UsualRange>,
}

/// Where a column's numbers lay. The marks are rounded, so they seldom give away a row's own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct UsualRange {
    /// At most 1% were lower.
    pub low: f64,
    /// About the median.
    pub middle: f64,
    /// At most 1% were higher.
    pub high: f64,
    /// The share that were above the middle.
    pub above_middle: f64,
}

/// The weight of a column's cells of each kind.
#[derive(Clone, Copy, Debug, Default)]
struct Cells {
    all: f64,
    missing: f64,
    outside: f64,
    above: f64,
}

impl Usual {
    /// What each column of `model` holds in `examples`.
    pub(super) fn of(model: &Model, examples: &Examples) -> Result<Vec<Self>, Error> {
        let weights = weights(examples);
        let rows = effective(examples);
        let inputs = Vec::from_iter(model.schema.inputs());
        let usual = inputs.into_par_iter().map(|input| {
            let (_, column) = examples.table().column(&input.name)?;
            let is_numeric = input.domain == Domain::Numeric;
            let mut range =
                is_numeric.then(|| UsualRange::of(column, weights.as_deref())).flatten();
            let cells = Cells::of(column, range, weights.as_deref());
            // A share has only the digits that the order of the rows cannot change.
            let short = |share: f64| (share * 1e4).round() / 1e4;
            range.iter_mut().for_each(|r| r.above_middle = short(cells.above / cells.present()));
            let missing = short(cells.missing / cells.all);
            Ok(Self { column: input.name.clone(), rows, missing, range })
        });
        usual.collect()
    }

    fn departure(&self, now: &Cells, worth: f64) -> Option<String> {
        let (name, missing) = (&self.column, now.missing / now.all);
        // A column with no cell at all gets its note when it is read.
        let is_gappy = (self.missing + CELL_SHARE..1.0).contains(&missing);
        if is_gappy && departs((self.missing, self.rows), (missing, worth * now.all), CELL_ODDS) {
            let [now, then] = [missing, self.missing].map(percent_text);
            return Some(format!(
                "column {name:?} is missing in {now} of the rows, against {then} in training"
            ));
        }
        let (range, rows) = (self.range?, self.rows * (1.0 - self.missing));
        let differs = |then: f64, weight: f64| {
            (weight / now.present() - then).abs() >= CELL_SHARE
                && departs((then, rows), (weight / now.present(), worth * now.present()), CELL_ODDS)
        };
        let share = |weight: f64| percent_text(weight / now.present());
        let found = if differs(2.0 * TAIL, now.outside) {
            let [low, high] = [range.low, range.high].map(number_text);
            format!("{} of its values are outside the usual {low} to {high}", share(now.outside))
        } else if differs(range.above_middle, now.above) {
            let (middle, then) = (number_text(range.middle), percent_text(range.above_middle));
            format!(
                "{} of its values are above {middle}, against {then} in training",
                share(now.above)
            )
        } else {
            return None;
        };
        Some(format!("column {name:?} may have another unit or coding: {found}"))
    }
}

/// Kish's effective number of `examples`, to the nearest whole.
fn effective(examples: &Examples) -> f64 {
    let squares =
        (0..examples.len()).map(|row| examples.weight(row) * examples.relative_weight(row));
    (examples.total().powi(2) / squares.sum::<f64>()).round()
}

/// The weight of each example, unless they are all 1.
fn weights(examples: &Examples) -> Option<Vec<f64>> {
    let weights = (0..examples.len()).map(|row| examples.weight(row));
    weights.clone().any(|weight| weight != 1.0).then(|| weights.collect())
}

impl UsualRange {
    fn of(column: &Column, weights: Option<&[f64]>) -> Option<Self> {
        let shares = [TAIL, 0.5, 1.0 - TAIL];
        let [low, middle, high] = if let Some(weights) = weights {
            let mut cells = Vec::from_iter(column.iter().zip(weights).filter(|c| !c.0.is_nan()));
            cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(b.1)));
            let (last, total) = (cells.last()?.0, cells.iter().map(|cell| cell.1).sum::<f64>());
            shares.map(|share| {
                let mut left = share * total;
                let reached = cells.iter().find(|cell| {
                    left -= cell.1;
                    left < 0.0
                });
                reached.map_or(last, |cell| cell.0)
            })
        } else {
            let mut cells = Vec::from_iter(column.iter().filter(|cell| !cell.is_nan()));
            let count = Some(cells.len() as f64).filter(|&count| count > 0.0)?;
            shares.map(|s| *cells.select_nth_unstable_by((s * count) as usize, f64::total_cmp).1)
        };
        // Two digits of the range's width are kept.
        let power = ((high - low).log10().floor() - 1.0).clamp(-300.0, 300.0) as i32;
        let rounded = |value: f64, round: fn(f64) -> f64| {
            let text = format!("{}e{power}", round(value / 10f64.powi(power)));
            text.parse().ok().filter(|short: &f64| short.is_finite() && low < high).unwrap_or(value)
                + 0.0
        };
        let (low, high) = (rounded(low, f64::floor).min(low), rounded(high, f64::ceil).max(high));
        Some(Self { low, middle: rounded(middle, f64::round), high, above_middle: 0.0 })
    }
}

impl Cells {
    fn of(column: &Column, range: Option<UsualRange>, weights: Option<&[f64]>) -> Self {
        const CHUNK: usize = 1024;
        let (low, middle, high) =
            range.map_or((f64::MIN, f64::MAX, f64::MAX), |r| (r.low, r.middle, r.high));
        let (mut sum, mut buffer) = (Self::default(), [0.0; CHUNK]);
        for start in (0..column.len()).step_by(CHUNK) {
            let cells = &mut buffer[..CHUNK.min(column.len() - start)];
            column.read(start, cells);
            let weights = weights.map(|weights| &weights[start..]);
            sum += Self {
                all: weigh(cells, weights, |_| true),
                missing: weigh(cells, weights, f64::is_nan),
                outside: weigh(cells, weights, |cell| (cell < low) | (cell > high)),
                above: weigh(cells, weights, |cell| cell > middle),
            };
        }
        sum
    }

    fn present(&self) -> f64 {
        self.all - self.missing
    }
}

/// The weight of the `cells` that pass `test`.
fn weigh(cells: &[f64], weights: Option<&[f64]>, test: impl Fn(f64) -> bool) -> f64 {
    match weights {
        None => cells.iter().filter(|&&cell| test(cell)).count() as f64,
        Some(weights) => {
            cells.iter().zip(weights).filter(|c| test(*c.0)).fold(0.0, |sum, c| sum + c.1)
        }
    }
}

impl AddAssign for Cells {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.missing += other.missing;
        self.outside += other.outside;
        self.above += other.above;
    }
}

/// Whether two shares, each of so many rows, have odds that are `factor` apart, and surely differ.
fn departs((then, old): (f64, f64), (now, new): (f64, f64), factor: f64) -> bool {
    let (rise, fall) = (now * (1.0 - then), then * (1.0 - now));
    let pooled = (then * old + now * new) / (old + new);
    let term = |share: f64, of: f64| if share > 0.0 { share * (share / of).ln() } else { 0.0 };
    let distance = |share| term(share, pooled) + term(1.0 - share, 1.0 - pooled);
    rise.max(fall) >= factor * rise.min(fall)
        && 2.0 * (old * distance(then) + new * distance(now)) >= SURE
}

/// What some new rows hold, to compare with what a model remembers. Those of several tables add up.
///
/// ```
/// use mofn_core::{Drift, Examples, Model, Table};
///
/// let glucose = |unit: f64| Table::default().with_numeric("glucose", (70..200).map(|g| f64::from(g) / unit));
/// let classes = (70..200).map(|g| if g > 126 { "yes" } else { "no" });
/// let examples = Examples::new(glucose(1.0)?.with_nominal("diabetes", classes)?, "diabetes")?;
/// let rules = "diabetes = yes if [glucose > 126]\notherwise no";
/// let model = Model::from_rules_over(rules, &examples)?.recounted(&examples)?;
///
/// let notes = |table: Table| Ok::<_, mofn_core::Error>(Drift::new(&model, &table, &model.decide(&table)?)?.notes(&model));
/// assert!(notes(glucose(1.0)?)?.is_empty());
/// assert_eq!(
///     notes(glucose(18.0)?)?,
///     [
///         "column \"glucose\" may have another unit or coding: 100% of its values are outside the usual 70 to 200",
///         "rule 1 decides none of these 130 rows, against 56% in training",
///     ]
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Drift {
    columns: Vec<Cells>,
    /// The weight of the rows that each place decides.
    places: Vec<f64>,
    /// How many rows of equal weight they are worth.
    effective: f64,
    /// How many rows have missing cells that could change their class.
    unsure: usize,
}

impl Drift {
    /// What `table` holds, whose rows `model` decides at these `places`.
    pub fn new(model: &Model, table: &Table, places: &[u32]) -> Result<Self, Error> {
        let mut rows = vec![0usize; model.places()];
        places
            .iter()
            .for_each(|&place| rows.get_mut(place as usize).into_iter().for_each(|n| *n += 1));
        let (places, effective) =
            (rows.into_iter().map(|rows| rows as f64).collect(), places.len() as f64);
        let drift =
            Self { places, effective, ..Self::default() }.with_columns(model, table, None)?;
        let is_whole =
            !drift.columns.is_empty() && drift.columns.iter().all(|cells| cells.missing == 0.0);
        let unsure =
            if is_whole { 0 } else { Unknowns::new(model).could_change(table)?.iter().count() };
        Ok(Self { unsure, ..drift })
    }

    /// The share of each rule in the rows on which a model has been `recounted`, and no more.
    pub fn of_rules(recounted: &Model) -> Self {
        let records = recounted.statistics().into_iter().flat_map(|statistics| &statistics.rules);
        let records = records.map(|record| &record.decided);
        let effective = Record::sum(0, records.clone()).effective;
        Self { places: records.map(Record::weight).collect(), effective, ..Self::default() }
    }

    /// What `examples` hold, on which `model` has been `recounted`.
    pub fn of_examples(
        model: &Model,
        examples: &Examples,
        recounted: &Model,
    ) -> Result<Self, Error> {
        Self::of_rules(recounted).with_columns(
            model,
            examples.table(),
            weights(examples).as_deref(),
        )
    }

    fn with_columns(
        self,
        model: &Model,
        table: &Table,
        weights: Option<&[f64]>,
    ) -> Result<Self, Error> {
        let cells =
            |usual: &Usual| Ok(Cells::of(table.column(&usual.column)?.1, usual.range, weights));
        Ok(Self { columns: model.usual.iter().map(cells).collect::<Result<_, Error>>()?, ..self })
    }

    /// A remark on each column and each rule that is far from what `model` remembers, and on rows
    /// whose missing cells matter.
    pub fn notes(&self, model: &Model) -> Vec<String> {
        let training = Self::of_rules(model);
        let [old, new] = [&training, self].map(|drift| drift.places.iter().sum::<f64>());
        let columns = model.usual.iter().zip(&self.columns);
        let columns = columns.filter_map(|(usual, now)| usual.departure(now, self.effective / new));
        let rules = training.places.iter().zip(&self.places).take(model.rules().len());
        let rules = (1..).zip(rules).filter_map(|(number, (before, &rows))| {
            let (then, now) = (before / old, rows / new);
            departs((then, training.effective), (now, self.effective), RULE_ODDS).then(|| {
                let now = if rows == 0.0 { "none".to_owned() } else { percent_text(now) };
                let (rows, then) = (counted(new.round(), "row"), percent_text(then));
                format!("rule {number} decides {now} of these {rows}, against {then} in training")
            })
        });
        let unsure = (self.unsure > 0).then(|| {
            let rows = counted(self.unsure as f64, "row");
            format!("missing cells could change the decision in {rows}; an explanation says which")
        });
        columns.chain(rules).chain(unsure).collect()
    }
}

impl AddAssign for Drift {
    fn add_assign(&mut self, other: Self) {
        if self.places.is_empty() {
            *self = other;
            return;
        }
        self.columns.iter_mut().zip(other.columns).for_each(|(sum, more)| *sum += more);
        self.places.iter_mut().zip(other.places).for_each(|(sum, more)| *sum += more);
        self.effective += other.effective;
        self.unsure += other.unsure;
    }
}
