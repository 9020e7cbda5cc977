//! One call of the learner: its examples and goal, and learning rules that meet that goal.

use mofn_aq::{Limits, Problem};
use mofn_core::{ClassId, Examples, Model, Observer, RuleList};
use mofn_space::Space;

use crate::driver::Rival;
use crate::goal::{self, Confusion, Demand, Goal, Measure};
use crate::method::{Method, Start};
use crate::options::few_digits;
use crate::top_up::FULL;
use crate::{Description, Driver, LearnError, Note, OptionError, Round, StopReason, Trace};

/// Everything that a method has to go on.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub method: &'a dyn Method,
    pub driver: &'a Driver,
    pub examples: &'a Examples,
    pub start: &'a Start,
    pub goal: &'a Goal,
    /// The class that the model is to be for, if the options settle that.
    pub positive: Option<ClassId>,
    pub limits: Limits,
    pub observer: &'a dyn Observer,
}

/// What the loop of learning and constructing came to.
pub(crate) struct Rules {
    pub description: Description,
    pub trace: Trace,
    /// The space of the last round, with everything that was constructed on the way.
    pub widest: Space,
}

impl Rules {
    /// No rules, in the space that a job starts from.
    pub fn none(job: &Job<'_>) -> Self {
        let space = job.start.space.clone();
        let list =
            RuleList { rules: Vec::new(), otherwise: space.majority(space.all(), ClassId::new(0)) };
        let description = Description::new(space.clone(), list, &*job.start.cost);
        let (rounds, target) =
            (vec![Round::new(&description, Vec::new(), true)], space.target().clone());
        let trace =
            Trace { rounds, best: 0, stop: StopReason::NoPatterns, target, scorecard: None };
        Self { description, trace, widest: space }
    }
}

/// A counted model, and how it came about.
#[derive(Clone)]
pub(crate) struct Outcome {
    pub model: Model,
    pub trace: Trace,
    pub notes: Vec<Note>,
}

/// How many times the range of weights is halved, once it holds the answer.
const HALVINGS: usize = 4;
/// The factor between the first weights tried.
const STRIDE: f64 = 3.0;
/// A weight past which any table's class outweighs all the others.
const HEAVIEST: f64 = 1e15;

impl Job<'_> {
    /// Runs the loop under some class weights, until it ends or `rival` wins.
    pub fn rules(&self, weights: &[f64], rival: &mut Rival<'_>) -> Result<Rules, LearnError> {
        let (space, cost) = (&self.start.space.with_class_weights(weights), &*self.start.cost);
        let concept = self.positive.or(self.start.concept);
        let problem = Problem { space, cost, concept, observer: self.observer };
        let mut rules = self.driver.run(self.method, problem, self.start.given.as_ref(), rival)?;
        self.method.finish(&mut rules.description, concept)?;
        match self.limits.broken_by(&rules.description.space, &rules.description.list) {
            Some(option) => Err(OptionError::new(option, "the fixed rules alone break it").into()),
            None => Ok(rules),
        }
    }

    /// The model of some rules that were learned under `weights`.
    pub fn outcome(&self, rules: &Rules, weights: &[f64]) -> Result<Outcome, LearnError> {
        let Rules { description: Description { space, list, .. }, trace, .. } = rules;
        let list = &self.completed_rules(space, list)?;
        let model = space.model(list, &*self.start.cost)?.with_class_weights(weights.to_vec())?;
        let model = model.with_rounds(trace.rounds.iter().map(Round::summary).collect());
        Ok(Outcome {
            model: model.recounted(self.examples)?,
            trace: trace.clone(),
            notes: Vec::new(),
        })
    }

    pub fn weighted(&self, weights: &[f64]) -> Result<Outcome, LearnError> {
        self.outcome(&self.rules(weights, &mut |_, _| Ok(false))?, weights)
    }

    /// Rules that meet the goal.
    pub fn meeting_goal(&self) -> Result<Outcome, LearnError> {
        let job = self.for_demanded_class();
        job.reweighted(job.weighted(&self.goal.weights)?)
    }

    /// The job whose rules are for the class that a demand names, if there are two and none was chosen.
    pub fn for_demanded_class(&self) -> Self {
        let open = self.start.given.is_none() && self.goal.weights.len() == 2;
        let demanded = self.goal.demands.first().filter(|_| open).map(|demand| demand.class);
        Self { positive: self.positive.or(demanded), ..*self }
    }

    /// `first` if it meets the goal, or else rules with a class weighted just enough to meet it.
    /// Rules have no cut to move, so they are learned again, and topped up where no weight will do.
    pub fn reweighted(&self, first: Outcome) -> Result<Outcome, LearnError> {
        let demands = self.goal.demands.iter();
        let unmet = demands.clone().find(|demand| !demand.is_met_by(&first.model));
        let Some(&demand) =
            unmet.or_else(|| demands.clone().find(|d| d.measure == Measure::Flagged))
        else {
            return Ok(first);
        };
        let (Demand { measure, class, share }, space) = (demand, &self.start.space);
        let (mut best, is_recall) = (first, measure == Measure::Recall);
        let weights = |factor: f64| {
            let mut weights = self.goal.weights.clone();
            weights[class.index()] *= if is_recall { factor } else { few_digits(1.0 / factor) };
            weights
        };
        let offer = |best: &mut Outcome, new: Outcome| {
            let rank = |model: &Model| {
                let found = Confusion::of(model, class).found;
                (!self.goal.is_met_by(model), if is_recall { goal::errors(model) } else { -found })
            };
            if self.goal.is_met_by(&new.model) && rank(&new.model) < rank(&best.model) {
                *best = new;
            }
        };
        // Whether the weight has gone far enough, or so far that nothing is flagged any more.
        let mut is_enough = |factor: f64| {
            let new = self.weighted(&weights(factor))?;
            let confusion = Confusion::of(&new.model, class);
            offer(&mut best, new);
            let none = !is_recall && confusion.flagged() == 0.0;
            Ok::<_, LearnError>(none || demand.is_met(confusion))
        };
        let (mut low, mut high) = (1.0, 1.0);
        if unmet.is_some() {
            let own = space.weight(space.class_rows(class)) * self.goal.weights[class.index()];
            let balance = if is_recall { (space.total() - own) / own } else { 1.0 };
            high = few_digits(balance.max(STRIDE));
            while !is_enough(high)? && high < HEAVIEST {
                (low, high) = (high, few_digits(high * STRIDE));
            }
            for _ in 0..HALVINGS {
                let middle = few_digits((low * high).sqrt());
                *(if is_enough(middle)? { &mut high } else { &mut low }) = middle;
            }
        }
        let reached = Confusion::of(&best.model, class);
        let is_poor = match measure {
            Measure::Recall => reached.flags_all(),
            Measure::Precision => false,
            Measure::Flagged => reached.missed > 0.0 && reached.measure(measure) < FULL * share,
        };
        // A revision adds only what is worth a change to the rules that it was given.
        if (is_poor || !self.goal.is_met_by(&best.model)) && self.start.given.is_none() {
            let short = weights(if is_recall { low } else { high });
            self.topped_up(&short, demand)?.into_iter().for_each(|new| offer(&mut best, new));
        }
        self.goal.check(&best.model)?;
        Ok(best)
    }
}
