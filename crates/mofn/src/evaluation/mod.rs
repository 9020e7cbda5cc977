//! How well a model does on labelled rows.

pub(crate) mod giveaway;
pub(crate) mod text;

use mofn_core::language::RuleSummary;
use mofn_core::{Error, Examples, Model, Target};
use serde::Serialize;

/// A model's record on some labelled rows. It prints as tables.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The figures for the model as a whole.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// Each rule and then `otherwise`, counted on these rows.
    pub rules: Vec<RuleSummary>,
    /// The model, with its statistics counted on these rows.
    #[serde(skip)]
    pub recounted: Model,
}

/// The usual measures of a classifier. Rows count by their weights, and shares run from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// How many rows were predicted.
    pub rows: f64,
    /// The share that is right.
    pub accuracy: f64,
    /// The accuracy of always predicting [`majority`](Self::majority).
    pub baseline: f64,
    /// The commonest class among these rows.
    pub majority: String,
    /// The mean recall of the classes that occur.
    pub balanced_accuracy: f64,
    /// The mean of the classes' AUCs; `None` if no class has one.
    pub auc: Option<f64>,
    /// The figures for each class.
    pub classes: Vec<ClassMetrics>,
    /// For each actual class, the rows predicted as each, both in the order of `classes`.
    pub confusion: Vec<Vec<f64>>,
}

/// How one class is told from the rest.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassMetrics {
    /// Its label.
    pub class: String,
    /// How many rows belong to it.
    pub rows: f64,
    /// The share of the rows predicted as it that are it; `None` if there are none.
    pub precision: Option<f64>,
    /// The share of its rows that are predicted as it; `None` if there are none.
    pub recall: Option<f64>,
    /// The chance that a row of it gets a higher probability of it than a row of another class,
    /// with ties as half. `None` if the model has no probabilities, or there is no such pair.
    pub auc: Option<f64>,
}

impl Evaluation {
    /// Measures `model` on `examples`. AUC ranks by the probabilities that the model already has.
    pub fn new(model: &Model, examples: &Examples) -> Result<Self, Error> {
        let recounted = model.clone().recounted(examples)?;
        let mut tally = Tally::new(recounted.target());
        tally.add(model, &recounted)?;
        Ok(Self { metrics: tally.metrics(), rules: recounted.summary().rules, recounted })
    }
}

/// The sums that metrics come from, to which the folds of a cross-validation each add.
pub(crate) struct Tally<'t> {
    target: &'t Target,
    rows: f64,
    confusion: Vec<Vec<f64>>,
    /// For each class, the weight of the pairs in the right order, and of all pairs. A pair lies
    /// within one model's rows, since two models' probabilities are not on one scale.
    pairs: Vec<(f64, f64)>,
}

impl<'t> Tally<'t> {
    pub(crate) fn new(target: &'t Target) -> Self {
        let classes = target.classes.len();
        let confusion = vec![vec![0.0; classes]; classes];
        Self { target, rows: 0.0, confusion, pairs: vec![(0.0, 0.0); classes] }
    }

    /// Adds the rows on which `model` has been `recounted`.
    pub(crate) fn add(&mut self, model: &Model, recounted: &Model) -> Result<(), Error> {
        let labels = recounted.target().classes.iter();
        let places: Vec<usize> = labels
            .map(|label| Ok(self.target.class(label)?.index()))
            .collect::<Result<_, Error>>()?;
        let records = recounted.statistics().map_or(&[][..], |statistics| &statistics.rules);
        for (rule, record) in records.iter().enumerate() {
            self.rows += record.decided.rows;
            let predicted = places[model.class_at(rule).index()];
            for (&actual, weight) in places.iter().zip(&record.decided.classes) {
                self.confusion[actual][predicted] += weight;
            }
        }
        let Some(probabilities) = model.probabilities() else { return Ok(()) };
        let totals: Vec<f64> = records.iter().map(|r| r.decided.classes.iter().sum()).collect();
        for (class, &place) in places.iter().enumerate() {
            let bins =
                (records.iter().zip(&probabilities).zip(&totals)).map(|((r, shares), total)| {
                    let own = r.decided.classes[class];
                    Bin {
                        score: shares.get(class).copied().unwrap_or(0.0),
                        own,
                        others: total - own,
                    }
                });
            let (ordered, all) = pairs(bins.collect());
            self.pairs[place] = (self.pairs[place].0 + ordered, self.pairs[place].1 + all);
        }
        Ok(())
    }

    pub(crate) fn metrics(self) -> Metrics {
        let share = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        let of_class = |(place, class): (usize, &String)| {
            let (right, rows) = (self.confusion[place][place], self.confusion[place].iter().sum());
            ClassMetrics {
                class: class.clone(),
                rows,
                precision: share(right, self.confusion.iter().map(|row| row[place]).sum()),
                recall: share(right, rows),
                auc: share(self.pairs[place].0, self.pairs[place].1),
            }
        };
        let classes: Vec<_> = self.target.classes.iter().enumerate().map(of_class).collect();
        let total: f64 = classes.iter().map(|class| class.rows).sum();
        let right: f64 = (0..classes.len()).map(|place| self.confusion[place][place]).sum();
        let majority = classes.iter().min_by(|a, b| b.rows.total_cmp(&a.rows));
        Metrics {
            rows: self.rows,
            accuracy: right / total,
            baseline: majority.map_or(0.0, |class| class.rows / total),
            majority: majority.map(|class| class.class.clone()).unwrap_or_default(),
            balanced_accuracy: mean(classes.iter().filter_map(|class| class.recall)).unwrap_or(0.0),
            auc: mean(classes.iter().filter_map(|class| class.auc)),
            classes,
            confusion: self.confusion,
        }
    }
}

/// The rows of one rule: the probability that it gives a class, and the weight in and out of it.
struct Bin {
    score: f64,
    own: f64,
    others: f64,
}

/// The weight of the pairs of one row in a class and one outside it that are in the right order, and
/// the weight of all such pairs.
fn pairs(mut bins: Vec<Bin>) -> (f64, f64) {
    bins.sort_by(|a, b| a.score.total_cmp(&b.score));
    let (mut ordered, mut all_own, mut below) = (0.0, 0.0, 0.0);
    for tied in bins.chunk_by(|a, b| a.score == b.score) {
        let own: f64 = tied.iter().map(|bin| bin.own).sum();
        let others: f64 = tied.iter().map(|bin| bin.others).sum();
        ordered += own * (below + others / 2.0);
        all_own += own;
        below += others;
    }
    (ordered, all_own * below)
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
