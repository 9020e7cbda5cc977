//! What a user asks of a model's decisions: class weights, and demands on recall, precision and the
//! share of rows that are flagged.

use mofn_core::language::percent_text;
use mofn_core::{ClassId, Model};
use mofn_space::Space;

use crate::options::class_named;
use crate::{OptionError, Options};

/// Where a model should draw its lines. None of it has a part in the probabilities.
#[derive(Clone, Debug)]
pub(crate) struct Goal {
    /// What an error on each class costs.
    pub weights: Vec<f64>,
    pub demands: Vec<Demand>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub measure: Measure,
    pub class: ClassId,
    pub share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Measure {
    /// At least this share of the class is found.
    Recall,
    /// At least this share of the rows flagged as the class are of it.
    Precision,
    /// At most this share of all rows are flagged as the class.
    Flagged,
}

/// The weight of the training rows, by whether they are of one class and are flagged as it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Confusion {
    pub found: f64,
    pub missed: f64,
    pub false_alarms: f64,
    pub cleared: f64,
}

impl Confusion {
    /// How a counted model does on `class`.
    pub fn of(model: &Model, class: ClassId) -> Self {
        let mut sum = Self::default();
        for (place, rule) in model.statistics().iter().flat_map(|s| s.rules.iter().enumerate()) {
            let own = rule.decided.classes[class.index()];
            let (right, wrong) = match model.class_at(place) == class {
                true => (&mut sum.found, &mut sum.false_alarms),
                false => (&mut sum.missed, &mut sum.cleared),
            };
            *right += own;
            *wrong += rule.decided.weight() - own;
        }
        sum
    }

    /// The same rows, as the other of two classes sees them.
    pub fn reversed(self) -> Self {
        let Self { found, missed, false_alarms, cleared } = self;
        Self { found: cleared, missed: false_alarms, false_alarms: missed, cleared: found }
    }

    /// The same rows of `class`, as the class that `demand` names sees them.
    pub fn seen_by(self, demand: &Demand, class: ClassId) -> Self {
        if demand.class == class { self } else { self.reversed() }
    }

    /// What comes of flagging more rows: `own` of the class, and `others`.
    pub fn flagging(self, own: f64, others: f64) -> Self {
        let (found, false_alarms) = (self.found + own, self.false_alarms + others);
        Self { found, false_alarms, missed: self.missed - own, cleared: self.cleared - others }
    }

    pub fn flagged(self) -> f64 {
        self.found + self.false_alarms
    }

    /// Whether no row is left, beyond what sums of weights may be off by.
    pub fn flags_all(self) -> bool {
        self.missed + self.cleared <= 1e-12 * self.flagged()
    }

    /// A recall or a precision is NaN where it is a share of no rows.
    pub fn measure(self, measure: Measure) -> f64 {
        match measure {
            Measure::Recall => self.found / (self.found + self.missed),
            Measure::Precision => self.found / self.flagged(),
            Measure::Flagged => self.flagged() / (self.flagged() + self.missed + self.cleared),
        }
    }
}

/// The weight of the training rows that a counted model gets wrong.
pub(crate) fn errors(model: &Model) -> f64 {
    let places = model.statistics().into_iter().flat_map(|s| s.rules.iter().enumerate());
    let right = |place, classes: &[f64]| classes[model.class_at(place).index()];
    places.map(|(place, rule)| rule.decided.weight() - right(place, &rule.decided.classes)).sum()
}

impl Measure {
    fn name(self) -> &'static str {
        match self {
            Self::Recall => "least recall",
            Self::Precision => "least precision",
            Self::Flagged => "share to flag",
        }
    }

    pub fn option(self) -> &'static str {
        match self {
            Self::Recall => "min_recall",
            Self::Precision => "min_precision",
            Self::Flagged => "flag",
        }
    }
}

impl Demand {
    /// Whether this value of its measure will do.
    pub fn admits(&self, reached: f64) -> bool {
        /// What sums of weights may be off by.
        const SLACK: f64 = 1e-7;
        match self.measure {
            Measure::Flagged => reached <= self.share + SLACK,
            _ => reached >= self.share - SLACK,
        }
    }

    pub fn is_met(&self, confusion: Confusion) -> bool {
        self.admits(confusion.measure(self.measure))
    }

    pub fn is_met_by(&self, model: &Model) -> bool {
        self.is_met(Confusion::of(model, self.class))
    }
}

impl Goal {
    /// What `options` ask on the examples of `space`.
    pub fn new(options: &Options, space: &Space) -> Result<Self, OptionError> {
        let mut demands = Vec::new();
        for (measure, (label, share)) in options.demands() {
            let class = class_named(space, measure.option(), label)?;
            // A fold may lack the class, and then there is nothing to ask of it.
            if !space.class_rows(class).is_empty() {
                demands.push(Demand { measure, class, share: *share });
            }
        }
        Ok(Self { weights: options.class_weights(space)?, demands })
    }

    pub fn has_weights(&self) -> bool {
        self.weights.iter().any(|&weight| weight != self.weights[0])
    }

    /// Whether nothing is asked but to be right.
    pub fn is_plain(&self) -> bool {
        self.demands.is_empty() && !self.has_weights()
    }

    pub fn is_met_by(&self, model: &Model) -> bool {
        self.demands.iter().all(|demand| demand.is_met_by(model))
    }

    /// The recall that `model` meets only by predicting that class for every row.
    pub fn met_by_flagging_all(&self, model: &Model) -> Option<&Demand> {
        self.demands.iter().filter(|demand| demand.measure == Measure::Recall).find(|demand| {
            let confusion = Confusion::of(model, demand.class);
            confusion.flags_all() && confusion.false_alarms > 0.0
        })
    }

    /// The error for `model`, the nearest that could be found, if it does not meet the demands.
    pub fn check(&self, model: &Model) -> Result<(), OptionError> {
        let Some(unmet) = self.demands.iter().find(|demand| !demand.is_met_by(model)) else {
            return Ok(());
        };
        let others = self.demands.iter().map(|demand| demand.measure);
        let others: Vec<_> = others.filter(|&m| m != unmet.measure).map(Measure::name).collect();
        let reached = Confusion::of(model, unmet.class).measure(unmet.measure);
        let problem = match (&others[..], model.rules().iter().any(|rule| rule.fixed)) {
            (_, true) => "it cannot be met while the fixed rules stand".to_owned(),
            ([], _) if reached.is_nan() => "it cannot be met on these rows".to_owned(),
            ([], _) => format!("it cannot be met; the nearest is {}", percent_text(reached)),
            _ => format!("it cannot be met together with the {}", others.join(" and the ")),
        };
        Err(OptionError::new(unmet.measure.option(), problem))
    }
}
