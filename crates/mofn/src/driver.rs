//! The loop of learning, constructing, projecting and learning again.

use mofn_aq::{RuleSearch, induce};
use mofn_core::{AttributeId, ClassId, Error, Observer, Progress, RuleList};
use mofn_operators::{Hypothesis, Operator};
use mofn_space::Space;
use tracing::info_span;

use crate::{Change, Description, Judge, Round, StopReason, Trace};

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

/// After the first round of construction, a description with more selectors than this is only
/// revised. Learning it afresh takes as long again, and seldom does better.
const SHORT: usize = 32;

/// What learning starts from.
#[derive(Clone, Copy, Debug)]
pub enum Start<'a> {
    /// Nothing.
    Afresh,
    /// Nothing, but the first rules are for this class.
    Concept(ClassId),
    /// These rules, which are only ever revised.
    Given(&'a RuleList),
}

impl Start<'_> {
    /// The class that rules should be for: the one asked for, or the one that all given rules have.
    pub(crate) fn concept(self) -> Option<ClassId> {
        match self {
            Self::Afresh => None,
            Self::Concept(class) => Some(class),
            Self::Given(list) => {
                let first = list.rules.first()?.class;
                list.rules.iter().all(|rule| rule.class == first).then_some(first)
            }
        }
    }
}

impl Driver {
    /// Learns the best description that it can, starting from `space`.
    pub fn run(
        &self,
        space: Space,
        start: Start<'_>,
        observer: &dyn Observer,
    ) -> Result<(Description, Trace), Error> {
        let mut current = match start {
            Start::Given(list) => Description::new(space, list.clone()),
            _ => self.learn(space, None, start, 0, observer)?,
        };
        let mut rounds = vec![Round::new(&current, Vec::new(), true)];
        let mut best = (0, current.clone());
        let mut stage = 0;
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
            let (space, changes) = self.construct(&current, operators, observer)?;
            let unrevised = matches!(start, Start::Given(_)) && rounds.len() == 1;
            if changes.is_empty() && !unrevised {
                continue;
            }
            let candidate =
                self.learn(space, Some(&current.list), start, rounds.len(), observer)?;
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
        Ok((best.1, Trace { rounds, best: best.0, stop, target }))
    }

    /// Learns afresh in `space` and, where they still apply, revises the `earlier` rules too. Then
    /// retires the constructed attributes that the better of the two does not need.
    fn learn(
        &self,
        mut space: Space,
        earlier: Option<&RuleList>,
        start: Start<'_>,
        round: usize,
        observer: &dyn Observer,
    ) -> Result<Description, Error> {
        let _span = info_span!("learn", round).entered();
        observer.progress(Progress::Round(round));
        space.project();
        let earlier = earlier
            .filter(|list| list.selectors().all(|selector| space.is_active(selector.attribute)));
        let concept = start.concept();
        let cheap = |list: &RuleList| {
            round <= 1 || list.selectors().count() <= SHORT || !self.search.relearns()
        };
        let afresh = earlier.is_none_or(|list| cheap(list) && !matches!(start, Start::Given(_)));
        let (fresh, revised) = rayon::join(
            || afresh.then(|| induce(&*self.search, &space, concept, observer)),
            || earlier.map(|list| self.search.revise(&space, list.clone(), concept, observer)),
        );
        let mut best: Option<Description> = None;
        for list in fresh.into_iter().chain(revised) {
            let candidate = Description::new(space.clone(), list?);
            best = best.filter(|best| !self.judge.prefers(&candidate, best)).or(Some(candidate));
        }
        let list = best.ok_or(Error::NoExamples)?.list;

        let needed = space.schema().needed_by(&list);
        let constructed: Vec<AttributeId> =
            space.schema().definitions().map(|(id, _)| id).collect();
        constructed
            .into_iter()
            .filter(|id| !needed[id.index()])
            .for_each(|id| space.set_active(id, false));
        Ok(Description::new(space, list))
    }

    /// The space that `operators` make of the current one, and what each of them changed.
    fn construct(
        &self,
        current: &Description,
        operators: &[Box<dyn Operator>],
        observer: &dyn Observer,
    ) -> Result<(Space, Vec<Change>), Error> {
        let (mut space, mut changes) = (current.space.clone(), Vec::new());
        for operator in operators {
            let _span = info_span!("propose", operator = operator.name()).entered();
            let mut hypothesis = Hypothesis::new(&space, &current.list);
            (hypothesis.max_conditions, hypothesis.observer) = (self.max_conditions, observer);
            let proposal = operator.propose(&hypothesis);
            observer.check()?;

            // A definition that the space already has keeps its identifier, so later ones shift.
            let (before, mut ids) = (space.clone(), space.schema().ids().collect::<Vec<_>>());
            for (name, definition) in proposal.additions() {
                let mut definition = definition.clone();
                definition.renumber(|id| ids.get(id.index()).copied().unwrap_or(id));
                ids.push(space.construct(name, definition)?);
            }
            let mut added = ids.split_off(before.schema().len());
            added.retain(|&id| !before.is_active(id));
            let mut retired = proposal.retirements().to_vec();
            retired.retain(|&id| before.is_active(id));
            retired.iter().for_each(|&id| space.set_active(id, false));
            if !added.is_empty() || !retired.is_empty() {
                let (operator, patterns) =
                    (operator.name().to_owned(), proposal.patterns().to_vec());
                changes.push(Change { operator, patterns, added, retired });
            }
        }
        Ok((space, changes))
    }
}
