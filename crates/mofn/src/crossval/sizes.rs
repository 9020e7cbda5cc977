//! What a shorter model costs.

use std::fmt;

use mofn_core::Observer;
use mofn_core::language::{Align, table_text};
use serde::Serialize;

use super::{CrossValidation, Folds};
use crate::evaluation::text::{label, or_dash, percent, three};
use crate::{LearnError, Learner, OptionError, Options};

/// The first limits tried. Each later one is twice the one before.
const LIMITS: [usize; 9] = [1, 2, 3, 5, 7, 10, 15, 25, 50];

/// Held-out figures against the number of conditions, all on the same folds. It prints as a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sizes {
    /// The cross-validation with the options as they were given.
    #[serde(flatten)]
    pub given: CrossValidation,
    /// From the tightest limit up to the options as they were given.
    pub sizes: Vec<Size>,
}

/// The cross-validation under one limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Size {
    /// The limit on conditions, if there was one.
    pub max_conditions: Option<usize>,
    /// The mean number of conditions.
    pub conditions: f64,
    /// The mean number of rules.
    pub rules: f64,
    /// The accuracy on all held-out rows.
    pub accuracy: f64,
    /// The standard deviation of the folds' accuracies.
    pub accuracy_sd: f64,
    /// The mean recall of the classes.
    pub balanced_accuracy: f64,
    /// The AUC.
    pub auc: Option<f64>,
    /// The log loss.
    pub log_loss: Option<f64>,
}

impl Sizes {
    /// Cross-validates `learner`, and then under each limit below the mean size that it gives.
    /// A limit that the other options rule out is passed over.
    pub fn new(
        learner: &Learner,
        folds: &Folds<'_>,
        observer: &dyn Observer,
    ) -> Result<Self, LearnError> {
        let options = learner.options();
        let limited =
            |max_conditions| learner.with_options(Options { max_conditions, ..options.clone() });
        limited(Some(usize::MAX)).map_err(|error| {
            OptionError::new("sizes", format!("it limits the conditions, and {}", error.problem))
        })?;
        let run = |limit| CrossValidation::new(&limited(limit)?, folds, observer);
        let given = CrossValidation::new(learner, folds, observer)?;
        let doubled = (1..).map(|times| LIMITS[LIMITS.len() - 1] << times);
        let mut sizes = Vec::new();
        for limit in
            LIMITS.into_iter().chain(doubled).take_while(|&l| (l as f64) < given.conditions.mean)
        {
            match run(Some(limit)) {
                Err(LearnError::Option(_)) => {}
                found => sizes.push(Size::new(Some(limit), &found?)),
            }
        }
        sizes.push(Size::new(options.max_conditions, &given));
        Ok(Self { given, sizes })
    }
}

impl Size {
    fn new(max_conditions: Option<usize>, found: &CrossValidation) -> Self {
        Self {
            max_conditions,
            conditions: found.conditions.mean,
            rules: found.rules.mean,
            accuracy: found.metrics.accuracy,
            accuracy_sd: found.fold_accuracy.sd,
            balanced_accuracy: found.metrics.balanced_accuracy,
            auc: found.metrics.auc,
            log_loss: found.metrics.log_loss,
        }
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = vec![
            ["limit", "conditions", "rules", "AUC", "log loss", "accuracy", "sd", "balanced"]
                .map(String::from),
        ];
        rows.extend(self.sizes.iter().map(|size| {
            [
                size.max_conditions.map_or("none".to_owned(), |limit| limit.to_string()),
                format!("{:.1}", size.conditions),
                format!("{:.1}", size.rules),
                or_dash(size.auc, three),
                or_dash(size.log_loss, three),
                percent(size.accuracy),
                format!("{:.1}", 100.0 * size.accuracy_sd),
                percent(size.balanced_accuracy),
            ]
        }));
        let metrics = &self.given.metrics;
        let (class, baseline) = (label(&metrics.majority), percent(metrics.baseline));
        let (table, folds) = (table_text(&rows, &[Align::Right]), self.given.folds);
        writeln!(
            f,
            "{table}\nHeld-out figures over {folds} folds. The baseline, always predicting {class}, is {baseline}."
        )
    }
}
