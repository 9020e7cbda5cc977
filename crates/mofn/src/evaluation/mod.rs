//! How well a model does on labelled rows.

mod batch;
mod calibration;
mod clusters;
mod contributions;
mod detection;
pub(crate) mod giveaway;
mod outcomes;
mod ranking;
pub(crate) mod text;

use mofn_core::language::RuleSummary;
use mofn_core::{Counts, Error, Examples, Model};
use serde::Serialize;

pub use calibration::{Calibration, CalibrationBin};
pub use contributions::Contribution;
pub use detection::{Detection, Interval, Threshold};
pub(crate) use outcomes::Outcomes;
use ranking::Level;

/// A model's record on some labelled rows. It prints as tables.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The figures for the model as a whole.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// Each rule and then `otherwise`, counted on these rows.
    pub rules: Vec<RuleSummary>,
    /// Whether these are the very rows that the model's own statistics were counted on.
    pub training_rows: bool,
    /// The model, with its statistics counted on these rows.
    #[serde(skip)]
    pub recounted: Model,
}

/// What to measure beyond the usual, in an [`Evaluation`] or a cross-validation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Focus<'a> {
    /// Which of two classes sensitivity and the like speak of; by default a scorecard's, or the rarer.
    pub positive: Option<&'a str>,
    /// The names of some parts of the table, such as sites, and for each example which it is in.
    pub by: Option<(&'a [String], &'a [u32])>,
    /// A number for each example, which those of one person or site share. Intervals then allow for
    /// their being alike. A cross-validation takes its groups from its folds.
    pub groups: Option<&'a [u32]>,
    /// Whether to measure what each column contributes.
    pub contributions: bool,
}

/// The usual measures of a classifier. Rows count by their weights, and shares run from 0 to 1.
///
/// Intervals are at 95%. Figures that need probabilities are `None` if the model has none.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// How many rows were predicted.
    pub rows: f64,
    /// How many independent rows of equal weight would be as much evidence.
    pub effective_rows: f64,
    /// The share that is right.
    pub accuracy: f64,
    /// The interval of the accuracy.
    pub accuracy_interval: Option<Interval>,
    /// The accuracy of always predicting [`majority`](Self::majority).
    pub baseline: f64,
    /// The commonest class among these rows.
    pub majority: String,
    /// The mean recall of the classes that occur.
    pub balanced_accuracy: f64,
    /// The mean of the classes' AUCs; `None` if no class has one.
    pub auc: Option<f64>,
    /// With two classes, the interval of the AUC.
    pub auc_interval: Option<Interval>,
    /// The area under the precision-recall curve: of the positive class, or the mean of many.
    pub average_precision: Option<f64>,
    /// The mean of minus the natural logarithm of the probability given to the actual class.
    pub log_loss: Option<f64>,
    /// The log loss of giving every row the classes' shares among these rows.
    pub baseline_log_loss: f64,
    /// The mean squared error of the probabilities: of one of two classes, or summed over many.
    pub brier: Option<f64>,
    /// Of two classes, the one that is looked for.
    pub positive: Option<String>,
    /// How the model's predictions find that class.
    #[serde(flatten)]
    pub detection: Option<Detection>,
    /// How other cuts would find it, from the strictest down.
    pub cuts: Vec<Threshold>,
    /// How the probabilities compare with the rates: those of the positive class or, with many
    /// classes, those of the predicted one.
    pub calibration: Option<Calibration>,
    /// The figures for each class.
    pub classes: Vec<ClassMetrics>,
    /// For each actual class, the rows predicted as each, both in the order of `classes`.
    pub confusion: Vec<Vec<f64>>,
    /// If they were asked for, the figures for each part of the table.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by: Vec<Part>,
    /// If it was asked for, what each column contributes, the most first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contributions: Vec<Contribution>,
    /// The rows at each risk of the positive class, from the highest down.
    #[serde(skip)]
    levels: Vec<Level>,
}

/// The figures for the rows that have one value in a column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// The value.
    pub value: String,
    /// Its figures.
    #[serde(flatten)]
    pub metrics: Metrics,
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
    /// The interval of the precision.
    pub precision_interval: Option<Interval>,
    /// The share of its rows that are predicted as it; `None` if there are none.
    pub recall: Option<f64>,
    /// The interval of the recall.
    pub recall_interval: Option<Interval>,
    /// The chance that a row of it is ranked above a row of another class, with ties as half. `None`
    /// if the model has neither probabilities nor a score to rank by, or there is no such pair.
    pub auc: Option<f64>,
    /// The interval of the AUC.
    pub auc_interval: Option<Interval>,
    /// The area under its precision-recall curve.
    pub average_precision: Option<f64>,
    /// Enough points to draw its ROC curve: the shares of the other rows and of its own that a cut flags.
    #[serde(skip)]
    pub roc: Vec<[f64; 2]>,
}

impl Evaluation {
    /// Measures `model` on `examples`, with the probabilities that the model already has.
    pub fn new(model: &Model, examples: &Examples) -> Result<Self, Error> {
        Self::focused(model, examples, Focus::default())
    }

    /// The same, with what `focus` asks for.
    pub fn focused(model: &Model, examples: &Examples, focus: Focus<'_>) -> Result<Self, Error> {
        focus.check(examples)?;
        let wider = model.clone().with_classes(&examples.target().classes)?;
        let mut outcomes = Outcomes::new(wider.target());
        if let Some(groups) = focus.groups {
            outcomes.cluster(model, examples, 1.0, |row| (focus.part(row), groups[row]))?;
        }
        let counts = Counts::of(&wider, examples, |row| focus.part(row))?;
        let (added, recounted) =
            rayon::join(|| outcomes.add(model, &counts, 1.0), || counts.recount(&wider));
        // Ranking the rows can use their memory.
        drop(counts);
        let mut evaluation = Self::of(outcomes, model, added.and(recounted)?, focus)?;
        if focus.contributions {
            let counted = if model.statistics().is_some() { model } else { &evaluation.recounted };
            evaluation.metrics.contributions = Contribution::of(counted, examples)?;
        }
        Ok(evaluation)
    }

    /// Measures `model` on grouped rows, on which it has been [`recounted`](Counts::recount).
    pub fn of_counts(
        model: &Model,
        recounted: Model,
        counts: &Counts,
        focus: Focus<'_>,
    ) -> Result<Self, Error> {
        let target = recounted.target().clone();
        let mut outcomes = Outcomes::new(&target);
        outcomes.add(model, counts, 1.0)?;
        Self::of(outcomes, model, recounted, focus)
    }

    fn of(
        outcomes: Outcomes<'_>,
        model: &Model,
        recounted: Model,
        focus: Focus<'_>,
    ) -> Result<Self, Error> {
        let metrics = outcomes.metrics(focus)?;
        let training_rows = tallies(model) == tallies(&recounted);
        Ok(Self { metrics, rules: recounted.summary().rules, training_rows, recounted })
    }
}

/// The numbers of rows in a model's statistics, which two tables hardly ever share.
fn tallies(model: &Model) -> Option<Vec<f64>> {
    let statistics = model.statistics()?;
    let rules =
        statistics.rules.iter().flat_map(|rule| [rule.decided.rows, rule.total, rule.unique]);
    let levels = statistics.counts.iter().flat_map(|count| count.levels.values());
    Some(rules.chain(levels.map(|level| level.rows)).collect())
}

impl Metrics {
    /// What is gained, for each row, by acting on those whose risk is at least `threshold`: the cases
    /// among them, less the others weighted by the odds of that risk. It needs two classes.
    pub fn net_benefit(&self, threshold: f64) -> Option<f64> {
        self.levels.first()?.risk?;
        let flagged = self.levels.iter().take_while(|level| level.risk >= Some(threshold));
        let gain = |level: &Level| {
            level.cases.weight - level.others.weight * threshold / (1.0 - threshold)
        };
        ratio(flagged.map(gain).sum(), self.levels.iter().map(Level::weight).sum())
    }
}

impl Focus<'_> {
    pub(crate) fn check(&self, examples: &Examples) -> Result<(), Error> {
        let fits = |(names, parts): (&[String], &[u32])| {
            parts.len() == examples.len() && parts.iter().all(|&part| (part as usize) < names.len())
        };
        if self.groups.is_some_and(|groups| groups.len() != examples.len()) {
            Err(Error::invalid("the groups", "each row needs one"))
        } else if self.by.is_none_or(fits) {
            Ok(())
        } else {
            Err(Error::invalid("the parts", "each row needs one that has a name"))
        }
    }

    pub(crate) fn part(&self, row: usize) -> u32 {
        self.by.map_or(0, |(_, parts)| parts[row])
    }
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// `part` of `whole`; `None` if there is nothing to divide by.
fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// The loss for giving the actual class this probability. One of 0 is raised as scikit-learn raises it.
fn log_loss(probability: f64) -> f64 {
    -probability.max(f64::EPSILON).ln()
}

fn logit(probability: f64) -> f64 {
    let probability = probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON);
    (probability / (1.0 - probability)).ln()
}

fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
