//! Cross-validation: how well learning, with all of its construction, carries over to new rows.

mod folds;
mod recurrence;
mod sizes;

use std::collections::BTreeMap;
use std::fmt;

use mofn_core::language::{Align, counted, table_text};
use mofn_core::{Counts, Model, Observer};
use rayon::prelude::*;
use serde::Serialize;

pub use folds::Folds;
pub use recurrence::Recurrence;
pub use sizes::{Size, Sizes};

use crate::evaluation::text::{label, percent};
use crate::evaluation::{Outcomes, mean};
use crate::{Contribution, Focus, LearnError, Learned, Learner, Metrics, Note, OptionError};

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
    /// Whether each was later than the rows that it learned from.
    pub in_time: bool,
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
        Self::focused(learner, folds, Focus::default(), observer)
    }

    /// The same, with what `focus` asks for. Its positive class is by default the learner's.
    pub fn focused(
        learner: &Learner,
        folds: &Folds<'_>,
        focus: Focus<'_>,
        observer: &dyn Observer,
    ) -> Result<Self, LearnError> {
        focus.check(folds.examples())?;
        // A thread that waits inside one fold may take up another, so batches bound the memory.
        let mut runs = Vec::new();
        for batch in Vec::from_iter(0..folds.count()).chunks(5 * rayon::current_num_threads()) {
            let run = |&fold: &usize| Run::new(learner, folds, fold, focus, observer);
            let done: Vec<_> = batch.par_iter().with_max_len(1).map(run).collect();
            runs.extend(done.into_iter().collect::<Result<Vec<_>, _>>()?);
        }
        let mut outcomes = Outcomes::new(folds.target());
        runs.iter().try_for_each(|run| outcomes.add(&run.model, &run.counts, run.scale))?;
        if let Some(groups) = &folds.groups {
            for (fold, run) in runs.iter().enumerate() {
                let (held, rows) = (folds.held_out(fold)?, folds.rows(fold));
                let place = |place: usize| (focus.part(rows[place]), groups[rows[place]]);
                outcomes.cluster(&run.model, &held, run.scale, place)?;
            }
        }
        let options = learner.options();
        let demanded = options.demands().next().map(|(_, (class, _))| class.as_str());
        let positive = focus.positive.or(options.positive.as_deref()).or(demanded);
        let mut metrics = outcomes.metrics(Focus { positive, ..focus })?;
        let mut rises = BTreeMap::<String, f64>::new();
        for part in runs.iter().flat_map(|run| &run.contributions) {
            *rises.entry(part.column.clone()).or_default() += part.log_loss / runs.len() as f64;
        }
        metrics.contributions = Contribution::ranked(rises.into_iter().collect());
        let spread = |figure: fn(&Run) -> f64| Spread::new(runs.iter().map(figure).collect());
        Ok(Self {
            metrics,
            folds: folds.count(),
            in_time: folds.are_in_time(),
            fold_accuracy: spread(Run::accuracy),
            rules: spread(|run| run.model.rules().len() as f64),
            conditions: spread(|run| run.model.conditions() as f64),
            recurrence: Recurrence::among(runs.iter().map(|run| &run.model)),
            notes: runs.into_iter().filter_map(|run| run.giveaway).take(1).collect(),
        })
    }

    /// The same, as an estimate for `model`. That holds only if `learner` gives that model on all the
    /// rows, so anything else is refused.
    pub fn of_model(
        model: &Model,
        learner: &Learner,
        folds: &Folds<'_>,
        focus: Focus<'_>,
        observer: &dyn Observer,
    ) -> Result<Self, LearnError> {
        let (again, table) =
            (learner.learn_observed(folds.examples(), observer)?.model, folds.examples().table());
        if again.conditions() != model.conditions()
            || again.decide(table).ok() != model.decide(table).ok()
        {
            let problem = "learning from this table gives another model; use the table and the options that this one was learned with, or learn it again";
            return Err(OptionError::new("crossval", problem).into());
        }
        Self::focused(learner, folds, focus, observer)
    }
}

/// The model of one fold, and what it made of the rows that were held out.
struct Run {
    model: Model,
    counts: Counts,
    /// What turns the fold's relative weights back into those of the whole table.
    scale: f64,
    contributions: Vec<Contribution>,
    giveaway: Option<Note>,
}

impl Run {
    fn new(
        learner: &Learner,
        folds: &Folds<'_>,
        fold: usize,
        focus: Focus<'_>,
        observer: &dyn Observer,
    ) -> Result<Self, LearnError> {
        let ((training, held), rows) = (folds.split(fold)?, folds.rows(fold));
        let Learned { model, notes, .. } = learner.learn_observed(&training, observer)?;
        let weight = |(place, &row)| held.frequency(place) * folds.examples().relative_weight(row);
        Ok(Self {
            counts: Counts::of(&model, &held, |place| focus.part(rows[place]))?,
            scale: rows.iter().enumerate().map(weight).sum::<f64>() / held.total(),
            contributions: if focus.contributions {
                Contribution::of(&model, &held)?
            } else {
                Vec::new()
            },
            giveaway: notes.into_iter().find(|note| matches!(note, Note::GivesAway(_))),
            model,
        })
    }

    fn accuracy(&self) -> f64 {
        let groups = || self.counts.groups().map(|(_, group)| group);
        let right = groups().filter(|group| self.model.class_at(group.place) == group.class);
        right.fold(0.0, |sum, group| sum + group.weight)
            / groups().map(|group| group.weight).sum::<f64>()
    }
}

impl Spread {
    fn new(values: Vec<f64>) -> Self {
        let mean = mean(values.iter().copied()).unwrap_or(0.0);
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self {
            mean,
            sd: (squares / (values.len() - 1).max(1) as f64).sqrt(),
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
        let order = if self.in_time { ", each later than its training rows" } else { "" };
        headlines[0][3] = format!(
            "on {}; {}{order}",
            self.metrics.sample("held-out row"),
            counted(self.folds as f64, "fold")
        );
        let ends = [min, max].map(percent).join(" to ");
        let remark = format!("from {ends}, standard deviation {:.1}", 100.0 * sd);
        headlines.push([
            "accuracy of a fold".to_owned(),
            percent(self.fold_accuracy.mean),
            String::new(),
            remark,
        ]);
        for (name, Spread { mean, min, max, .. }) in
            [("rules", &self.rules), ("conditions", &self.conditions)]
        {
            let span =
                if min < max { format!("from {min} to {max}") } else { "in every fold".to_owned() };
            headlines.push([name.to_owned(), format!("{mean:.1}"), String::new(), span]);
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
