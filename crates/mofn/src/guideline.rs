//! What a revision owes to the rules that it starts from.

use mofn_core::{ClassId, Decider, Error, Model};
use mofn_score::entropy;

use crate::goal::{Confusion, Demand, Goal, Measure};
use crate::job::{Job, Outcome};
use crate::sought::sought;
use crate::{LearnError, revision};

/// Someone's rules, counted on the examples.
pub(crate) struct Guideline<'a> {
    pub model: Model,
    job: Job<'a>,
    /// The demand that keeps its sensitivity, unless the user has said where the cut goes.
    sensitivity: Option<Demand>,
}

/// The nats that a change must gain: odds of 16 to 1 that the author was right.
const CHANGE: f64 = 4.0 * std::f64::consts::LN_2;

/// The class whose recall is the sensitivity of a counted two-class model.
pub(crate) fn sought_class(model: &Model) -> Option<ClassId> {
    let weighed = |class| {
        let Confusion { found, missed, .. } = Confusion::of(model, class);
        (class, found + missed)
    };
    let (target, own) = (model.target(), model.rules().first().map(|rule| rule.class));
    (target.classes.len() == 2).then(|| sought(target, target.ids().map(weighed), own))
}

impl<'a> Guideline<'a> {
    pub fn new(model: &Model, job: Job<'a>) -> Result<Self, Error> {
        let model = model.clone().recounted(job.examples)?;
        let demand = |class: ClassId| {
            let share = Confusion::of(&model, class).measure(Measure::Recall);
            let class = job.start.space.target().class(model.target().label(class)).ok()?;
            (share > 0.0).then_some(Demand { measure: Measure::Recall, class, share })
        };
        let sensitivity = sought_class(&model).filter(|_| job.goal.is_plain()).and_then(demand);
        Ok(Self { model, job, sensitivity })
    }

    /// Whether a revision keeps the sensitivity, or gives up only a few rows that are no likelier to
    /// be of the class than those that neither model flags. Those were found by luck.
    pub fn is_kept_by(&self, revised: &Model) -> Result<bool, Error> {
        /// The most sensitivity that can be put down to luck.
        const LUCK: f64 = 0.1;
        /// The standard errors by which the rows given up may be likelier.
        const ERRORS: f64 = 2.5;
        let Some(demand) = self.sensitivity.filter(|demand| !demand.is_met_by(revised)) else {
            return Ok(true);
        };
        let (examples, label) = (self.job.examples, revised.target().label(demand.class));
        let [before, after] =
            [self.model.predict(examples.table())?, revised.predict(examples.table())?];
        let (flagged, own) = (self.model.target().class(label)?, examples.target().class(label)?);
        let mut sums = [[0.0; 2]; 2];
        for row in (0..examples.len()).filter(|&row| after[row] != demand.class) {
            let [rows, found] = &mut sums[usize::from(before[row] == flagged)];
            *rows += examples.weight(row);
            *found += if examples.class(row) == own { examples.weight(row) } else { 0.0 };
        }
        let [[others, missed], [given_up, lost]] = sums;
        let rate = (missed + lost) / (others + given_up);
        let error = (rate * (1.0 - rate) * (1.0 / given_up + 1.0 / others)).sqrt();
        let near = Demand { share: demand.share - LUCK, ..demand }.is_met_by(revised);
        Ok(near && lost / given_up - missed / others <= ERRORS * error)
    }

    /// `first` if it keeps the sensitivity, or else what `again` makes of it under that demand.
    /// Where the limits leave no way to keep it, it is `first` after all.
    pub fn kept(
        &self,
        first: Outcome,
        again: impl Fn(Job<'_>, Outcome) -> Result<Outcome, LearnError>,
    ) -> Result<Outcome, LearnError> {
        let Some(demand) =
            self.sensitivity.filter(|_| !self.is_kept_by(&first.model).unwrap_or(true))
        else {
            return Ok(first);
        };
        let goal = Goal { demands: vec![demand], ..self.job.goal.clone() };
        match again(Job { goal: &goal, ..self.job }, first.clone()) {
            Ok(kept) if Confusion::of(&kept.model, demand.class).cleared > 0.0 => Ok(kept),
            Ok(_) | Err(LearnError::Option(_)) => Ok(first),
            error => error,
        }
    }

    /// The log loss of a revision on the examples, plus the price of its changes. A cut changes no
    /// probability, so a half of the loss that its decisions alone would leave is added.
    pub fn nats(&self, revised: &Model) -> Result<f64, Error> {
        let examples = self.job.examples;
        let verdicts = Decider::new(revised).verdicts(examples.table())?;
        let labels = examples.target().classes.iter().map(|label| revised.target().class(label));
        let classes = labels.collect::<Result<Vec<_>, _>>()?;
        let loss = verdicts.of_rows.iter().enumerate().map(|(row, &verdict)| {
            let class = classes[examples.class(row).index()];
            -examples.weight(row)
                * verdicts.distinct[verdict as usize].probabilities[class.index()].ln()
        });
        let decisions = sought_class(revised).map_or(0.0, |class| {
            let Confusion { found, missed, false_alarms, cleared } = Confusion::of(revised, class);
            entropy(&[found, false_alarms]) + entropy(&[missed, cleared])
        });
        let evidence = self.job.start.space.total() / examples.total();
        let changes = revision::changes(&self.model, revised).len();
        // Single precision hides what the order of the rows does to the sum.
        Ok(f64::from(
            (evidence * (loss.sum::<f64>() + decisions / 2.0) + CHANGE * changes as f64) as f32,
        ))
    }
}
