//! Learning a scorecard or a checklist: beside the rules, or in their place.

use mofn_core::{AttributeId, ClassId, Error, Examples, RuleList};
use mofn_score::{Card, ScoreSearch};
use mofn_space::{Budgets, Space, Tuning};

use super::growth::Grow;
use super::{Method, Start, Step};
use crate::card::{Comparison, Preference, is_sure};
use crate::job::{Job, Outcome, Rules};
use crate::{Description, Driver, LearnError, Note, OptionError, Options, Round};

/// The rules come first, and offer the scores their conjunctions and attributes.
pub(super) struct Scores {
    pub rules: Grow,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// A scorecard or the rules, whichever describes the examples better.
    Best,
    Scorecard,
    Checklist,
}

/// The most classes for which a scorecard is tried unasked. Its time grows with their square.
const MOST_CLASSES: usize = 64;

impl Method for Scores {
    fn driver(&self, options: &Options, budgets: &Budgets) -> Driver {
        self.rules.driver(options, budgets)
    }

    fn start(&self, examples: &Examples, seed: u64, tuning: &Tuning) -> Result<Start, LearnError> {
        let start = self.rules.start(examples, seed, tuning)?;
        let (space, classes) = (&start.space, start.space.target().classes.len());
        if self.form == Form::Checklist && classes > 2 {
            let problem =
                format!("it needs two classes, and {:?} has {classes}", space.target().name);
            return Err(OptionError::new("checklist", problem).into());
        }
        if self.form != Form::Best
            && classes <= 2
            && self.rules.limits.min_rows >= space.observations(space.all())
        {
            let problem = "no cut can take in that many rows and leave any out";
            return Err(OptionError::new("min_rows", problem).into());
        }
        Ok(start)
    }

    fn describe(&self, step: Step<'_>) -> Result<Vec<Description>, LearnError> {
        self.rules.describe(step)
    }

    fn finish(&self, found: &mut Description, concept: Option<ClassId>) -> Result<(), Error> {
        self.rules.finish(found, concept)
    }

    fn learn(&self, job: Job<'_>) -> Result<Outcome, LearnError> {
        let even = vec![1.0; job.goal.weights.len()];
        if self.form == Form::Best && even.len() > MOST_CLASSES {
            return job.meeting_goal();
        }
        // Neither the goal nor the class that it names may change the card, so these rules know neither.
        let unasked =
            self.form != Form::Checklist || job.driver.stages.iter().any(|s| !s.is_empty());
        let rules = if unasked { job.rules(&even)? } else { Rules::none(&job) };
        let space = offered_space(&rules)?;
        let mut search = job.score_search(&space);
        search.offered = &rules.description.list.rules;
        let (card, mut comparison) = match self.form {
            Form::Checklist => (Some(search.checklist()?), None),
            Form::Best if is_crisp(&search, &rules.description) => (None, None),
            _ => {
                let card = search.scorecard()?;
                let comparison = Comparison::new(&search, &card, &rules.description);
                (Some(card), Some(comparison))
            }
        };
        let with_card = |card: &Card, comparison: Option<Comparison>| {
            let (name, preference) = match self.form {
                Form::Checklist => ("checklist", Preference::Youden),
                form => ("score", Preference::Learned { insisted: form == Form::Scorecard }),
            };
            let model = job.card_model(&space, card, name, preference)?;
            let mut trace = rules.trace.clone();
            trace.scorecard =
                comparison.map(|comparison| Comparison { chosen: true, ..comparison });
            let nothing = RuleList { rules: Vec::new(), otherwise: ClassId::new(0) };
            let lucky = self.form != Form::Best
                && rules.description.list.rules.is_empty()
                && !search.has_more_than(&nothing);
            let model = model.with_rounds(trace.rounds.iter().map(Round::summary).collect());
            Ok(Outcome { model, trace, notes: lucky.then_some(Note::Chance).into_iter().collect() })
        };
        if let Some(card) = card
            .as_ref()
            .filter(|_| self.form != Form::Best || comparison.is_some_and(|c| c.chosen))
        {
            return with_card(card, comparison);
        }

        let mut outcome = match job.goal.has_weights() && rules.description.length.errors > 0.0 {
            true => job.weighted(&job.goal.weights)?,
            false => job.outcome(&rules, &job.goal.weights)?,
        };
        outcome.trace.scorecard = comparison;
        if job.goal.is_met_by(&outcome.model) {
            return Ok(outcome);
        }
        // A card's cut can be moved at no cost, where rules must be learned again and again.
        let card = card.map_or_else(|| search.scorecard(), Ok)?;
        comparison = Some(Comparison::new(&search, &card, &rules.description));
        if card.conditions > 0 && !rules.description.list.rules.is_empty() {
            with_card(&card, comparison)
        } else {
            job.for_demanded_class().reweighted(outcome)
        }
    }
}

/// Whether the rules are beyond doubt and leave nothing but noise. No rules on noise are so too.
fn is_crisp(search: &ScoreSearch<'_>, rules: &Description) -> bool {
    /// The most of the log loss that a crisp concept leaves: about what 15% of wrong labels would.
    const TELLING: f64 = 0.6;
    let nothing = RuleList { rules: Vec::new(), otherwise: rules.list.otherwise };
    let telling = search.loss_of(&rules.list) <= TELLING * search.loss_of(&nothing);
    (rules.list.rules.is_empty() || telling) && !search.has_more_than(&rules.list) && is_sure(rules)
}

/// The space in which scores are searched for. It has the attributes that the rules need, and any
/// other that was proposed, but for counts: a score can add up their items itself.
fn offered_space(Rules { description, widest, .. }: &Rules) -> Result<Space, Error> {
    let mut space = description.space.clone();
    let mut ids: Vec<Option<AttributeId>> = Vec::new();
    for id in widest.schema().ids() {
        ids.push(match widest.schema().definition(id).cloned() {
            None => Some(id),
            Some(mut definition) => {
                let known = definition.attributes().iter().all(|part| ids[part.index()].is_some());
                definition.renumber(|part| ids[part.index()].unwrap_or(part));
                let wanted = known && !definition.is_score();
                wanted.then(|| space.construct(widest.proposed_name(id), definition)).transpose()?
            }
        });
    }
    Ok(space)
}
