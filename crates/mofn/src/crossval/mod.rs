//! Cross-validation: how well learning, with all of its construction, carries over to new rows.

mod folds;
mod recurrence;
mod sizes;

use std::fmt;

use mofn_core::language::{Align, counted, table_text};
use mofn_core::{Model, Observer};
use rayon::prelude::*;
use serde::Serialize;

pub use folds::Folds;
pub use recurrence::Recurrence;
pub use sizes::{Size, Sizes};

use crate::evaluation::text::{label, percent};
use crate::evaluation::{Tally, mean};
use crate::{LearnError, Learned, Learner, Metrics, Note};

/// How many of the most recurrent conditions are printed.
const LISTED_CONDITIONS: usize = 20;

/// The record of a learner on rows that it did not see. It prints as tables.
///
/// ```
/// use mofn::{CrossValidation, Examples, Folds, Learner, Options, Table};
///
/// let table = Table::default()
///     .with_numeric("age", (0..100).map(|row| f64::from(row % 2 * 40 + row / 10)))?
///     .with_nominal("risk", (0..100).map(|row| ["low", "high"][row % 2]))?;
/// let examples = Examples::new(table, "risk")?;
/// let folds = Folds::new(&examples, Some(5), None, 0)?;
/// let found = CrossValidation::new(&Learner::new(Options::default())?, &folds, &())?;
/// assert_eq!((found.metrics.accuracy, found.conditions.mean), (1.0, 1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CrossValidation {
    /// The figures over all held-out rows.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// How many folds there were.
    pub folds: usize,
    /// The held-out accuracy of each fold.
    pub fold_accuracy: Spread,
    /// The rules of each fold's model.
    pub rules: Spread,
    /// The conditions of each fold's model.
    pub conditions: Spread,
    /// The conditions on the table's own columns, the most recurrent first.
    pub recurrence: Vec<Recurrence>,
    /// What its user should hear about it.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

/// One figure across the folds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation.
    pub sd: f64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// The figure in each fold.
    pub values: Vec<f64>,
}

impl CrossValidation {
    /// Learns once without each fold, in parallel, and tests on that fold.
    pub fn new(
        learner: &Learner,
        folds: &Folds<'_>,
        observer: &dyn Observer,
    ) -> Result<Self, LearnError> {
        let run = |fold| {
            let (training, held) = folds.split(fold)?;
            let Learned { model, notes, .. } = learner.learn_observed(&training, observer)?;
            let giveaway = notes.into_iter().find(|note| matches!(note, Note::GivesAway(..)));
            Ok(((model.clone().recounted(&held)?, model), giveaway))
        };
        // A thread that waits inside one fold may take up another, so batches bound the memory.
        let mut runs = Vec::new();
        for batch in Vec::from_iter(0..folds.count()).chunks(5 * rayon::current_num_threads()) {
            let done: Vec<Result<_, LearnError>> =
                batch.par_iter().with_max_len(1).map(|&fold| run(fold)).collect();
            runs.extend(done.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        let (runs, notes): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        let mut tally = Tally::new(folds.target());
        runs.iter().try_for_each(|(tested, model)| tally.add(model, tested))?;
        let spread = |figure: fn(&Model) -> f64| {
            Spread::new(runs.iter().map(|(tested, _)| figure(tested)).collect())
        };
        Ok(Self {
            metrics: tally.metrics(),
            folds: folds.count(),
            fold_accuracy: spread(|tested| tested.summary().accuracy.unwrap_or(0.0)),
            rules: spread(|model| model.rules().len() as f64),
            conditions: spread(|model| model.conditions() as f64),
            recurrence: Recurrence::among(runs.iter().map(|(_, model)| model)),
            notes: notes.into_iter().flatten().take(1).collect(),
        })
    }
}

impl Spread {
    fn new(values: Vec<f64>) -> Self {
        let mean = mean(values.iter().copied()).unwrap_or(0.0);
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self {
            mean,
            sd: (squares / (values.len() - 1) as f64).sqrt(),
            min: values.iter().copied().fold(f64::INFINITY, f64::min),
            max: values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            values,
        }
    }
}

impl fmt::Display for CrossValidation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut headlines = self.metrics.headlines(label);
        let Spread { sd, min, max, .. } = self.fold_accuracy;
        headlines[0][2] = format!(
            "on {}; {} folds from {} to {}, standard deviation {:.1}",
            counted(self.metrics.rows, "held-out row"),
            self.folds,
            percent(min),
            percent(max),
            100.0 * sd
        );
        for (name, Spread { mean, min, max, .. }) in
            [("rules", &self.rules), ("conditions", &self.conditions)]
        {
            let span =
                if min < max { format!("from {min} to {max}") } else { "in every fold".to_owned() };
            headlines.push([name.to_owned(), format!("{mean:.1}"), span]);
        }
        f.write_str(&self.metrics.text(&headlines))?;
        if self.recurrence.is_empty() {
            return Ok(());
        }
        let mut rows = vec![["folds", "condition, or its opposite"].map(String::from)];
        let listed = self.recurrence.iter().take(LISTED_CONDITIONS);
        rows.extend(
            listed.map(|r| [format!("{} of {}", r.folds, self.folds), r.condition.clone()]),
        );
        if let Some(more @ 1..) = self.recurrence.len().checked_sub(LISTED_CONDITIONS) {
            rows.push([String::new(), format!("and {more} more")]);
        }
        write!(f, "\n{}", table_text(&rows, &[Align::Right, Align::Left]))
    }
}
