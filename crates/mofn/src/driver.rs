//! The loop of learning, constructing, projecting and learning again.

use mofn_aq::{Problem, RuleSearch};
use mofn_core::{AttributeId, Error, Model, Progress, RuleList};
use mofn_operators::{Hypothesis, Operator};
use mofn_space::Space;
use tracing::info_span;

use crate::job::Rules;
use crate::method::{Method, Step};
use crate::{Change, Description, Judge, LearnError, Round, StopReason, Trace};

/// The loop of Figure 1 of Wnek and Michalski's paper, over any search, operators and judge.
///
/// [`Learner`](crate::Learner) sets one up from options; change its parts through
/// [`Learner::driver_mut`](crate::Learner::driver_mut).
#[non_exhaustive]
pub struct Driver {
    /// How rules are found.
    pub search: Box<dyn RuleSearch>,
    /// Operators, in stages. A round runs the operators of one stage, in order, each seeing what
    /// the last one added. It takes the first stage whose result is kept.
    pub stages: Vec<Vec<Box<dyn Operator>>>,
    /// When to stop, and which rounds to keep.
    pub judge: Box<dyn Judge>,
    /// The most rounds of construction that are kept.
    pub max_rounds: usize,
    /// The limit on conditions that operators are told of. The search enforces it.
    pub max_conditions: Option<usize>,
}

/// Another form of model. It is shown the first rules and the space that the operators make of them,
/// and says whether it has clearly won.
pub(crate) type Rival<'a> = dyn FnMut(&Description, &Space) -> Result<bool, LearnError> + 'a;

impl Driver {
    /// Learns the best description that it can, from nothing or from `given` rules, unless a `rival`
    /// wins first.
    pub(crate) fn run(
        &self,
        method: &dyn Method,
        problem: Problem<'_>,
        given: Option<&RuleList>,
        rival: &mut Rival<'_>,
    ) -> Result<Rules, LearnError> {
        let mut current = self.learn(method, problem, given, &[], 0)?;
        let mut rounds = vec![Round::new(&current, Vec::new(), true)];
        let mut best = (0, current.clone());
        let (mut stage, mut widest) = (0, current.space.clone());
        let stop = loop {
            if self.judge.is_simple(&current) {
                break StopReason::Simple;
            }
            if rounds.iter().filter(|round| round.kept).count() > self.max_rounds {
                break StopReason::RoundLimit;
            }
            let Some(operators) = self.stages.get(stage) else {
                break if rounds[rounds.len() - 1].kept {
                    StopReason::NoPatterns
                } else {
                    StopReason::NoGain
                };
            };
            stage += 1;
            let (space, changes, suggested) = self.construct(problem, &current, operators)?;
            let unrevised = given.is_some() && rounds.len() == 1;
            if changes.is_empty() && !unrevised {
                continue;
            }
            if rounds.len() == 1 && rival(&current, &space)? {
                widest = space;
                break StopReason::Outscored;
            }
            let problem = Problem { space: &space, ..problem };
            let candidate =
                self.learn(method, problem, Some(&current.list), &suggested, rounds.len())?;
            widest = space.clone();
            let kept = self.judge.keeps(&candidate, &current);
            if self.judge.prefers(&candidate, &best.1) {
                best = (rounds.len(), candidate.clone());
            }
            rounds.push(Round::new(&candidate, changes, kept));
            if kept {
                let exhausted = self.judge.is_exhausted(&candidate, &current);
                (current, stage) = (candidate, 0);
                if exhausted {
                    break StopReason::NoGain;
                }
            }
        };
        let target = current.space.target().clone();
        let trace = Trace { rounds, best: best.0, stop, target, scorecard: None };
        Ok(Rules { description: best.1, trace, widest })
    }

    /// The best of the method's descriptions, in a space without the constructed attributes that it
    /// does not need.
    fn learn(
        &self,
        method: &dyn Method,
        problem: Problem<'_>,
        earlier: Option<&RuleList>,
        suggested: &[RuleList],
        round: usize,
    ) -> Result<Description, LearnError> {
        let _span = info_span!("learn", round).entered();
        problem.observer.progress(Progress::Round(round));
        problem.space.project();
        let earlier =
            earlier.filter(|list| list.selectors().all(|s| problem.space.is_active(s.attribute)));
        let found =
            method.describe(Step { search: &*self.search, problem, earlier, suggested, round })?;
        let better = |best, next| if self.judge.prefers(&next, &best) { next } else { best };
        let mut best = found.into_iter().reduce(better).ok_or(Error::NoExamples)?;

        let needed = best.space.schema().needed_by(&best.list);
        let constructed = best
            .space
            .schema()
            .definitions()
            .filter(|(_, d)| d.derived().is_none())
            .map(|(id, _)| id);
        let idle: Vec<AttributeId> = constructed.filter(|id| !needed[id.index()]).collect();
        idle.into_iter().for_each(|id| best.space.set_active(id, false));
        Ok(best)
    }

    /// The space that `operators` make of the current one, what each of them changed, and the
    /// rules that they suggest.
    fn construct(
        &self,
        Problem { cost, observer, .. }: Problem<'_>,
        current: &Description,
        operators: &[Box<dyn Operator>],
    ) -> Result<(Space, Vec<Change>, Vec<RuleList>), Error> {
        let (mut space, mut changes) = (current.space.clone(), Vec::<Change>::new());
        let mut suggested = Vec::new();
        for operator in operators {
            let _span = info_span!("propose", operator = operator.name()).entered();
            // Here the new attributes are laid out side by side, and not one by one as they are asked for.
            space.project();
            let untried: Vec<_> = changes.iter().flat_map(|change| change.added.clone()).collect();
            let mut hypothesis = Hypothesis::new(&space, &current.list);
            (hypothesis.max_conditions, hypothesis.observer) = (self.max_conditions, observer);
            (hypothesis.cost, hypothesis.untried) = (cost, &untried);
            let proposal = operator.propose(&hypothesis);
            observer.check()?;

            // A definition that the space already has keeps its identifier, so later ones shift.
            let (before, mut ids) = (space.clone(), space.schema().ids().collect::<Vec<_>>());
            for (name, definition) in proposal.additions() {
                let mut definition = definition.clone();
                definition.renumber(|id| ids.get(id.index()).copied().unwrap_or(id));
                ids.push(space.construct(name, definition)?);
            }
            for mut list in proposal.suggestions().iter().cloned() {
                list.selectors_mut()
                    .for_each(|s| s.renumber(|id| ids.get(id.index()).copied().unwrap_or(id)));
                // A model checks that its rules fit their attributes and classes.
                Model::new(space.schema().clone(), space.target().clone(), list.clone())?;
                suggested.push(list);
            }
            let retirements = proposal.retirements().iter().filter_map(|id| ids.get(id.index()));
            let retired: Vec<_> = retirements.copied().filter(|&id| space.is_active(id)).collect();
            retired.iter().for_each(|&id| space.set_active(id, false));
            let mut added = ids.split_off(before.schema().len());
            added.retain(|&id| !before.is_active(id));
            if !added.is_empty() || !retired.is_empty() {
                let (operator, patterns) =
                    (operator.name().to_owned(), proposal.patterns().to_vec());
                changes.push(Change { operator, patterns, added, retired });
            }
        }
        Ok((space, changes, suggested))
    }
}
