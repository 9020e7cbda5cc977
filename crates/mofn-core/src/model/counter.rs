//! Counting a model: on rows, or on rows that something else has grouped.

use std::collections::BTreeMap;

use super::calibration::{Sample, odds};
use super::statistics::Sums;
use crate::{AttributeId, ClassId, CountRecord, Error, Model, Record, RuleRecord, Statistics};

/// Rows of one class that a model cannot tell apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Group<'a> {
    /// What decides them, as [`Model::decide`] gives it.
    pub place: usize,
    /// The value of each of [`Model::scores`].
    pub values: &'a [i32],
    /// Their class, in the model's target.
    pub class: ClassId,
    /// How many they are, each counted as often as its frequency says.
    pub rows: f64,
    /// The sum of frequency times relative weight.
    pub weight: f64,
    /// The sum of frequency times the square of the relative weight.
    pub squares: f64,
}

/// Gives a model its statistics and probabilities from grouped rows, such as a database returns.
///
/// ```
/// use mofn_core::{ClassId, Counter, Group, Model};
///
/// let model = Model::from_rules("y = a if [x > 1]\n otherwise b\n y: target\n x: numeric")?;
/// let mut counter = Counter::new(&model);
/// for (place, class, rows) in [(0, 0, 90.0), (0, 1, 10.0), (1, 1, 900.0)] {
///     let class = ClassId::new(class);
///     counter.add(&Group { place, values: &[], class, rows, weight: rows, squares: rows })?;
/// }
/// counter.add_matches(0, 90.0, 90.0);
/// assert_eq!(counter.finish().summary().accuracy, Some(0.99));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Counter<'m> {
    model: &'m Model,
    /// For each place, the rows of each class.
    places: Vec<Vec<Sums>>,
    /// The t- and u-weight of each rule.
    matches: Vec<(f64, f64)>,
    scores: Vec<Levels>,
    samples: Vec<Sample>,
}

/// The rows at each value of a count or a score.
#[derive(Debug)]
struct Levels {
    attribute: AttributeId,
    span: std::ops::RangeInclusive<i32>,
    /// `None` for the score of a class, which is not tabled.
    rows: Option<BTreeMap<i32, Vec<Sums>>>,
}

impl<'m> Counter<'m> {
    /// A counter that has seen no rows.
    pub fn new(model: &'m Model) -> Self {
        let blank = vec![Sums::default(); model.target.classes.len()];
        let levels = |attribute| {
            let span = model.schema.definition(attribute).and_then(|score| score.span());
            let (least, most) = span.unwrap_or_default();
            // Every value of a count is listed, and of a score those that occur.
            let listed = 0..model.schema.domain(attribute).size().unwrap_or(0) as i32;
            let rows = (!model.is_class_score(attribute))
                .then(|| listed.map(|value| (value, blank.clone())).collect());
            Levels { attribute, span: least..=most, rows }
        };
        Self {
            model,
            scores: model.scores().into_iter().map(levels).collect(),
            places: vec![blank; model.places()],
            matches: vec![(0.0, 0.0); model.rules().len()],
            samples: Sample::each(model),
        }
    }

    /// Adds some rows. Groups may come in any order, and one may come in several parts.
    pub fn add(&mut self, group: &Group<'_>) -> Result<(), Error> {
        let &Group { place, values, class, rows, weight, squares } = group;
        let classes = self.model.target.classes.len();
        let fits = place < self.places.len()
            && class.index() < classes
            && values.len() == self.scores.len()
            && self.scores.iter().zip(values).all(|(score, value)| score.span.contains(value))
            && [rows, weight, squares].iter().all(|sum| (0.0..1e90).contains(sum));
        if !fits {
            return Err(Error::invalid("the counts", "they do not fit the model"));
        }
        if rows == 0.0 || weight == 0.0 {
            return Ok(());
        }
        let sums = Sums { rows, weight, squares };
        self.places[place][class.index()] += sums;
        for (score, &value) in self.scores.iter_mut().zip(values) {
            if let Some(rows) = &mut score.rows {
                rows.entry(value).or_insert_with(|| vec![Sums::default(); classes])
                    [class.index()] += sums;
            }
        }
        self.samples[place.min(self.matches.len())].add(values, class, sums);
        Ok(())
    }

    /// Adds to the t-weight and the u-weight of the rule at `place`. See [`RuleRecord`].
    pub fn add_matches(&mut self, place: usize, total: f64, unique: f64) {
        if let Some(sums) = self.matches.get_mut(place) {
            *sums = (sums.0 + total, sums.1 + unique);
        }
    }

    /// The model, with the statistics and probabilities of the rows that were added.
    pub fn finish(self) -> Model {
        let rule = |(place, sums): (usize, &Vec<Sums>)| {
            let right = sums[self.model.class_at(place).index()].rows;
            let (total, unique) = self.matches.get(place).copied().unwrap_or((right, right));
            RuleRecord { decided: Record::of(sums), total, unique }
        };
        let count = |Levels { attribute, rows, .. }| {
            let levels = rows?.into_iter().map(|(value, sums)| (value, Record::of(&sums)));
            Some(CountRecord { attribute, levels: levels.collect() })
        };
        let statistics = Statistics {
            rules: self.places.iter().enumerate().map(rule).collect(),
            counts: self.scores.into_iter().filter_map(count).collect(),
        };
        let odds = odds(self.model, &statistics, self.samples);
        Model { statistics: Some(statistics), odds, ..self.model.clone() }
    }
}
