//! Learning a scorecard or a checklist: beside the rules, or in their place.

use std::cell::LazyCell;

use mofn_core::{AttributeId, ClassId, Error, Examples, Model, RuleList};
use mofn_score::{Card, ScoreSearch};
use mofn_space::{Budgets, Space, Tuning};

use super::growth::Grow;
use super::{Method, Start, Step};
use crate::card::{Comparison, Preference, has_decisive_count, is_crisp, may_be_overtaken};
use crate::job::{Job, Outcome, Rules};
use crate::{
    Description, Driver, LearnError, Note, OptionError, Options, Round, StopReason, Trace,
};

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
        match self.form {
            Form::Best if even.len() > MOST_CLASSES => return job.meeting_goal(),
            Form::Checklist => return checklist(job.for_demanded_class(), &even),
            _ => {}
        }
        // Neither the goal nor the class that it names may change the card, so these rules know neither.
        let (insisted, mut early) = (self.form == Form::Scorecard, None);
        let rules = job.rules(&even, &mut |first, space| {
            let search = self.search(&job, space, &first.list);
            if !insisted && (has_decisive_count(&search, first) || is_crisp(&search, first)) {
                return Ok(false);
            }
            let card = search.scorecard()?;
            let comparison = Comparison::new(&search, &card, first);
            let wins = insisted || (comparison.chosen && !may_be_overtaken(&search, &card, first));
            early = Some((card, space.clone(), comparison));
            Ok(wins)
        })?;
        let (Rules { description, trace, .. }, space) = (&rules, offered_space(&rules)?);
        let search = LazyCell::new(|| self.search(&job, &space, &description.list));
        let (outscored, has_rules) =
            (trace.stop == StopReason::Outscored, !description.list.rules.is_empty());
        // The card, the space that it speaks of, and how it compares with the best rules.
        let mut tried = || -> Result<(Card, Space, Comparison), Error> {
            let (card, space) = match early.clone() {
                Some(won) if outscored => return Ok(won),
                Some((card, space, _)) => (card, space),
                None => (search.scorecard()?, space.clone()),
            };
            let comparison = Comparison::new(&search, &card, description);
            Ok(early.insert((card, space, comparison)).clone())
        };
        let with_card = |(card, space, comparison): (Card, Space, Comparison)| {
            let model = job.card_model(&space, &card, "score", Preference::Learned { insisted })?;
            let mut outcome = outcome(model, trace);
            outcome.trace.scorecard = Some(Comparison { chosen: true, ..comparison });
            let is_luck = insisted && !has_rules && !search.beats_chance();
            outcome.notes.extend(is_luck.then_some(Note::Chance));
            Ok(outcome)
        };
        let mut comparison = None;
        if insisted || outscored || !is_crisp(&search, description) {
            match tried()? {
                card if insisted || card.2.chosen => return with_card(card),
                (.., lost) => comparison = Some(lost),
            }
        }

        let mut outcome = match job.goal.has_weights() && description.length.errors > 0.0 {
            true => job.weighted(&job.goal.weights)?,
            false => job.outcome(&rules, &job.goal.weights)?,
        };
        outcome.trace.scorecard = comparison;
        if job.goal.is_met_by(&outcome.model) {
            return Ok(outcome);
        }
        // A card's cut can be moved at no cost, where rules must be learned again and again.
        match tried()? {
            card if card.0.conditions > 0 && has_rules => with_card(card),
            _ => job.for_demanded_class().reweighted(outcome),
        }
    }
}

impl Scores {
    fn search<'a>(&self, job: &Job<'a>, space: &Space, offered: &'a RuleList) -> ScoreSearch<'a> {
        let mut search = job.score_search(space, offered);
        search.fills_room = self.form == Form::Scorecard;
        search
    }
}

fn outcome(model: Model, trace: &Trace) -> Outcome {
    let model = model.with_rounds(trace.rounds.iter().map(Round::summary).collect());
    Outcome { model, trace: trace.clone(), notes: Vec::new() }
}

/// A checklist needs rules only to show them to operators of the user's own.
fn checklist(job: Job<'_>, even: &[f64]) -> Result<Outcome, LearnError> {
    let rules = match job.driver.stages.iter().all(Vec::is_empty) {
        true => Rules::none(&job),
        false => job.rules(even, &mut |_, _| Ok(true))?,
    };
    let (space, nothing) =
        (&rules.widest, RuleList { rules: Vec::new(), otherwise: ClassId::new(0) });
    let search = job.score_search(space, &nothing);
    let model = job.card_model(space, &search.checklist()?, "checklist", Preference::Youden)?;
    let mut outcome = outcome(model, &rules.trace);
    outcome.notes.extend((!search.beats_chance()).then_some(Note::Chance));
    Ok(outcome)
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
