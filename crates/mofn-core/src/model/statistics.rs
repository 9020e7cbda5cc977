//! How a model's rules do on labelled rows.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use crate::{AttributeId, ClassId, Error, Model};

/// The running sums of some rows. See [`Group`](crate::Group).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    /// How many they are, each counted as often as its frequency says.
    pub rows: f64,
    /// The sum of frequency times relative weight.
    pub weight: f64,
    /// The sum of frequency times the square of the relative weight.
    pub squares: f64,
}

impl Add for Sums {
    type Output = Self;

    #[inline]
    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Self::add)
    }
}

impl AddAssign for Sums {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.rows += other.rows;
        self.weight += other.weight;
        self.squares += other.squares;
    }
}

impl Sums {
    /// Sums of fractional weights depend on row order in their last digits, so those are dropped.
    pub(super) fn settled(self) -> Self {
        let [weight, squares] = [self.weight, self.squares].map(short);
        Self { weight, squares, ..self }
    }

    /// Kish's effective sample size.
    pub fn effective(&self) -> f64 {
        match self.weight == self.rows && self.squares == self.rows {
            true => self.rows,
            false => short(self.weight * (self.weight / self.squares)).min(self.rows),
        }
    }
}

fn short(number: f64) -> f64 {
    let single = number as f32;
    if number.fract() != 0.0 && single.is_normal() { single.into() } else { number }
}

/// Some rows, by class.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// How many rows, each counted as often as its frequency says.
    pub rows: f64,
    /// How many rows of equal weight would be as much evidence: fewer, if relative weights differ.
    pub effective: f64,
    /// The weight of the rows of each class, with relative weights but without class weights.
    pub classes: Vec<f64>,
}

impl Record {
    pub(super) fn of(classes: &[Sums]) -> Self {
        let mut all = Sums::default();
        classes.iter().for_each(|sums| all += sums.settled());
        let classes = classes.iter().map(|sums| sums.settled().weight).collect();
        Self { rows: all.rows, effective: all.effective(), classes }
    }

    /// The rows of all of `records`, each of which has that many `classes`.
    pub fn sum<'a>(classes: usize, records: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut all, mut classes) = (Sums::default(), vec![0.0; classes]);
        for record in records.into_iter().filter(|record| record.effective > 0.0) {
            let weight = record.weight();
            all +=
                Sums { rows: record.rows, weight, squares: weight * (weight / record.effective) };
            classes.iter_mut().zip(&record.classes).for_each(|(sum, weight)| *sum += weight);
        }
        Self { rows: all.rows, effective: all.effective(), classes }
    }

    /// The weight of all its rows.
    pub fn weight(&self) -> f64 {
        self.classes.iter().sum()
    }

    /// The share of the weight that belongs to `class`; `None` where there are no rows.
    pub fn share(&self, class: ClassId) -> Option<f64> {
        let total = self.weight();
        self.classes.get(class.index()).filter(|_| total > 0.0).map(|weight| weight / total)
    }

    /// Wilson's 95% interval for the share of `class`, on the effective number of rows; `None` where
    /// there are none.
    pub fn interval(&self, class: ClassId) -> Option<(f64, f64)> {
        /// The normal quantile that leaves 2.5% in each tail.
        const Z: f64 = 1.959_963_984_540_054;
        let (share, rows) = (self.share(class)?, Some(self.effective).filter(|&rows| rows > 0.0)?);
        let centre = rows * share + Z * Z / 2.0;
        let reach = Z * (rows * share * (1.0 - share) + Z * Z / 4.0).sqrt();
        let end = |end: f64| end / (rows + Z * Z);
        let low = if share == 0.0 { 0.0 } else { end(centre - reach) };
        Some((low, if share == 1.0 { 1.0 } else { end(centre + reach) }))
    }

    /// The effective rows of each class.
    pub(super) fn evidence(&self) -> impl Iterator<Item = f64> {
        let total = self.weight();
        let rows =
            move |weight: &f64| if total > 0.0 { weight / total * self.effective } else { 0.0 };
        self.classes.iter().map(rows)
    }
}

/// How one rule did.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleRecord {
    /// The rows that it decides: those that it matches and no earlier rule does.
    pub decided: Record,
    /// Its t-weight: the rows of its class that it matches. For `otherwise`, that it decides.
    pub total: f64,
    /// Its u-weight: those of them that no other rule for that class matches.
    pub unique: f64,
}

/// The classes seen at each value of a count or a score.
#[derive(Clone, Debug, PartialEq)]
pub struct CountRecord {
    /// The count or score.
    pub attribute: AttributeId,
    /// The rows at each value: every value of a count, and those of a score that occur.
    pub levels: BTreeMap<i32, Record>,
}

/// A model's record on some labelled rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    /// One record for each of the model's [places](Model::places). Their rows add up to the table.
    pub rules: Vec<RuleRecord>,
    /// One record for each count or score, but for those of classes, in the order of the schema.
    pub counts: Vec<CountRecord>,
}

impl Statistics {
    /// The rows at each value of a count or a score, from the lowest up.
    pub fn levels(&self, score: AttributeId) -> impl Iterator<Item = (i32, &Record)> {
        let found = self.counts.binary_search_by_key(&score, |count| count.attribute);
        let levels = found.into_iter().flat_map(|place| &self.counts[place].levels);
        levels.map(|(&value, record)| (value, record))
    }

    /// Checks that statistics from a file have the shape of `model`, and hold counts.
    pub(super) fn check(&self, model: &Model) -> Result<(), Error> {
        let count = |number: &f64| (0.0..1e100).contains(number);
        let sound = |record: &Record| {
            record.classes.len() == model.target().classes.len()
                && record.classes.iter().chain([&record.rows, &record.effective]).all(count)
        };
        let schema = model.schema();
        let complete = |CountRecord { attribute, levels }: &CountRecord| {
            let size = schema.domain(*attribute).size();
            size.is_none_or(|size| levels.keys().copied().eq(0..size as i32))
                && levels.values().all(sound)
        };
        let tabled = model.scores().into_iter().filter(|&id| !model.is_class_score(id));
        let fits = self.rules.len() == model.places()
            && self.rules.iter().all(|r| sound(&r.decided) && count(&r.total) && count(&r.unique))
            && tabled.eq(self.counts.iter().map(|count| count.attribute))
            && self.counts.iter().all(complete);
        if fits { Ok(()) } else { Err(Error::invalid("statistics", "they do not fit the rules")) }
    }
}
