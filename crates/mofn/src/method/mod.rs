//! The ways of learning. Each sets up the same loop with parts of its own.

mod exact;
mod growth;
mod revise;
mod scores;

use mofn_aq::{Limits, Problem, RuleSearch};
use mofn_core::{ClassId, Error, Examples, RuleList};
use mofn_operators::{
    Arithmetic, ClassPatterns, Comparisons, ConditionPatterns, Counts, Cycles,
    DEFAULT_SIGNIFICANCE, DateParts, Elapsed, Hierarchies, Operator, RulePatterns, Sets, Unused,
    ValuePatterns,
};
use mofn_space::{Budgets, Cost, Mdl, Space, Tuning};

use self::scores::{Form, Scores};
use crate::job::{Job, Outcome};
use crate::{Description, Driver, LearnError, Options, Stock};

/// A way of learning.
pub(crate) trait Method: Send + Sync {
    /// Its search, operators and judge.
    fn driver(&self, options: &Options, budgets: &Budgets) -> Driver;

    /// What it starts from, before any class weights.
    fn start(&self, examples: &Examples, seed: u64, tuning: &Tuning) -> Result<Start, LearnError> {
        Ok(Start::afresh(Space::seeded(examples, seed, tuning)?))
    }

    /// One or more descriptions of the examples, of which the judge takes the best.
    fn describe(&self, step: Step<'_>) -> Result<Vec<Description>, LearnError>;

    /// Makes the best description of all the rounds read well.
    fn finish(
        &self,
        _description: &mut Description,
        _concept: Option<ClassId>,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// The model for a job.
    fn learn(&self, job: Job<'_>) -> Result<Outcome, LearnError> {
        job.meeting_goal()
    }
}

/// The method that some checked options ask for.
pub(crate) fn of(options: &Options) -> Box<dyn Method> {
    let limits = options.limits();
    let scores = |form| {
        let rules =
            growth::Grow { limits: if form == Form::Best { limits } else { Limits::default() } };
        Box::new(Scores { rules, form, min_rows: limits.min_rows })
    };
    match &options.from {
        Some(model) => Box::new(revise::Revise { model: model.clone(), limits }),
        None if options.exact => Box::new(exact::Exact),
        None if options.checklist => scores(Form::Checklist),
        None if options.scorecard == Some(true) => scores(Form::Scorecard),
        // Limits on rules say that rules are wanted.
        None if options.scorecard.is_some() || limits.rules.is_some() || limits.min_rows > 0.0 => {
            Box::new(growth::Grow { limits })
        }
        None => scores(Form::Best),
    }
}

/// What learning starts from.
pub(crate) struct Start {
    pub space: Space,
    pub cost: Box<dyn Cost>,
    /// The rules to revise.
    pub given: Option<RuleList>,
    /// The class that rules are for, unless an option names one.
    pub concept: Option<ClassId>,
}

impl Start {
    pub fn afresh(space: Space) -> Self {
        Self { space, cost: Box::new(Mdl), given: None, concept: None }
    }
}

/// What a method has to go on in one round.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub search: &'a dyn RuleSearch,
    pub problem: Problem<'a>,
    /// The given rules or those of the last round, if their attributes are all still in use.
    pub earlier: Option<&'a RuleList>,
    /// The rules that operators suggest.
    pub suggested: &'a [RuleList],
    /// Round 0 is in the original space.
    pub round: usize,
}

impl Step<'_> {
    /// A list of rules in the round's space.
    pub fn measured(self, list: RuleList) -> Description {
        Description::new(self.problem.space.clone(), list, self.problem.cost)
    }

    /// The rules learned `afresh`, the earlier rules revised, and the best suggestion revised if it is
    /// about as short as those.
    pub fn rules(self, afresh: bool) -> Result<Vec<Description>, LearnError> {
        let Self { search, problem, earlier, .. } = self;
        let (fresh, revised) = rayon::join(
            || (afresh || earlier.is_none()).then(|| search.induce(problem)),
            || earlier.map(|list| search.revise(problem, list.clone())),
        );
        let found = fresh.into_iter().chain(revised).map(|list| Ok(self.measured(list?)));
        let mut found = found.collect::<Result<Vec<_>, Error>>()?;

        let Problem { space, cost, concept, .. } = problem;
        let least = found.iter().map(|found| found.length.bits()).fold(f64::INFINITY, f64::min);
        let suits = |list: &&RuleList| {
            list.rules.iter().all(|rule| concept.is_none_or(|class| class == rule.class))
        };
        let suggested =
            self.suggested.iter().filter(suits).map(|list| (cost.length(space, list).bits(), list));
        let near = suggested.filter(|(bits, _)| *bits < least * (1.0 + space.budgets().suggestion));
        if let Some((_, list)) = near.min_by(|a, b| a.0.total_cmp(&b.0)) {
            found.insert(0, self.measured(search.revise(problem, list.clone())?));
        }
        Ok(found)
    }
}

/// The stock operators that the options ask for in each round.
fn operators(options: &Options) -> impl Iterator<Item = Box<dyn Operator>> {
    stock(options, false)
}

/// Those of the options' operators that run `first`, or the others.
pub(crate) fn stock(options: &Options, first: bool) -> impl Iterator<Item = Box<dyn Operator>> {
    let significance = options.significance.unwrap_or(DEFAULT_SIGNIFICANCE);
    let evidence = options.symmetries.unwrap_or_default();
    options.stock().into_iter().filter(move |stock| stock.runs_first() == first).map(move |stock| {
        match stock {
            Stock::Unused => Box::new(Unused) as Box<dyn Operator>,
            Stock::ValuePatterns => Box::new(ValuePatterns { significance }),
            Stock::ClassPatterns => Box::new(ClassPatterns { significance, evidence }),
            Stock::ConditionPatterns => Box::new(ConditionPatterns { significance }),
            Stock::RulePatterns => Box::new(RulePatterns { significance }),
            Stock::Arithmetic => Box::new(Arithmetic),
            Stock::Comparisons => Box::new(Comparisons),
            Stock::Counts => Box::new(Counts),
            Stock::DateParts => Box::new(DateParts),
            Stock::Elapsed => Box::new(Elapsed),
            Stock::Cycles => Box::new(Cycles),
            Stock::Hierarchies => Box::new(Hierarchies),
            Stock::Sets => Box::new(Sets),
        }
    })
}
