//! Learning a scorecard or a checklist: beside the rules, or in their place.

use mofn_aq::Limits;
use mofn_core::{AttributeId, ClassId, Error, Examples, Model, RuleList};
use mofn_score::{Card, ScoreSearch};
use mofn_space::{Budgets, Space, Tuning};

use super::growth::Grow;
use super::{Method, Start, Step};
use crate::card::{Comparison, Preference, has_decisive_count, is_crisp, may_be_overtaken};
use crate::driver::Rival;
use crate::job::{Job, Outcome, Rules};
use crate::{
    Description, Driver, LearnError, Note, OptionError, Options, Round, StopReason, Trace,
};

/// The rules come first, and offer the scores their conjunctions and attributes.
pub(super) struct Scores {
    pub rules: Grow,
    pub form: Form,
    /// The fewest rows that a cut may take in.
    pub min_rows: f64,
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
static NO_RULES: RuleList = RuleList { rules: Vec::new(), otherwise: ClassId::new(0) };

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
            && self.min_rows >= space.observations(space.all())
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
        match self.form {
            Form::Best if job.goal.weights.len() > MOST_CLASSES => job.meeting_goal(),
            Form::Best => card_or_rules(job),
            Form::Scorecard => scorecard(job),
            Form::Checklist => checklist(job.for_demanded_class()),
        }
    }
}

/// A card, the space that it speaks of, and how it compares with some rules.
struct Contender {
    card: Card,
    space: Space,
    comparison: Comparison,
}

impl Contender {
    /// The `earlier` card, or else the best that `search` finds, beside `rules`.
    fn new(
        earlier: Option<Self>,
        search: &ScoreSearch<'_>,
        space: &Space,
        rules: &Description,
    ) -> Result<Self, Error> {
        let (card, space) = match earlier {
            Some(Self { card, space, .. }) => (card, space),
            None => (search.scorecard()?, space.clone()),
        };
        Ok(Self { comparison: Comparison::new(search, &card, rules), card, space })
    }

    fn chosen(&self, job: Job<'_>, trace: &Trace, insisted: bool) -> Result<Outcome, LearnError> {
        let flags_all = |model: &Model| job.goal.met_by_flagging_all(model).is_some();
        let mut placed =
            job.card_model(&self.space, &self.card, "score", Preference::Learned { insisted });
        // A checklist needs no room for a rule that breaks a tie.
        if self.card.scores.len() == 1 && placed.as_ref().is_ok_and(flags_all) {
            let job = job.for_demanded_class();
            let card = job.score_search(&self.space, &NO_RULES).checklist()?;
            let ticked = job.card_model(&self.space, &card, "score", Preference::Youden);
            placed = ticked.ok().filter(|model| !flags_all(model)).map_or(placed, Ok);
        }
        // Rules may meet a demand that no cut does. If they cannot either, the card came nearer.
        let is_refused = |error: &LearnError| matches!(error, LearnError::Option(_));
        if !insisted && placed.as_ref().map_or_else(is_refused, flags_all) {
            match job.meeting_goal() {
                Err(LearnError::Option(_)) => {}
                rules => return rules,
            }
        }
        let model = placed?;
        let mut outcome = outcome(model, trace);
        outcome.trace.scorecard = Some(Comparison { chosen: true, ..self.comparison });
        Ok(outcome)
    }
}

fn outcome(model: Model, trace: &Trace) -> Outcome {
    let model = model.with_rounds(trace.rounds.iter().map(Round::summary).collect());
    Outcome { model, trace: trace.clone(), notes: Vec::new() }
}

/// Neither the goal nor the class that it names may change a card, so the rules behind one know neither.
fn plain_rules(job: Job<'_>, rival: &mut Rival<'_>) -> Result<Rules, LearnError> {
    job.rules(&vec![1.0; job.goal.weights.len()], rival)
}

/// The first rules, and what the operators make of them. They need not fit the card's limits.
fn first_round(job: Job<'_>) -> Result<Rules, LearnError> {
    plain_rules(Job { limits: Limits::default(), ..job }, &mut |_, _| Ok(true))
}

fn scorecard(job: Job<'_>) -> Result<Outcome, LearnError> {
    let Rules { description, trace, widest } = &first_round(job)?;
    let mut search = job.score_search(widest, &description.list);
    search.fills_room = true;
    let mut outcome =
        Contender::new(None, &search, widest, description)?.chosen(job, trace, true)?;
    let is_luck = description.list.rules.is_empty() && !search.beats_chance();
    outcome.notes.extend(is_luck.then_some(Note::Chance));
    Ok(outcome)
}

/// A checklist needs rules only to show them to operators of the user's own.
fn checklist(job: Job<'_>) -> Result<Outcome, LearnError> {
    let rules = match job.driver.stages.iter().all(Vec::is_empty) {
        true => Rules::none(&job),
        false => first_round(job)?,
    };
    let space = &rules.widest;
    let search = job.score_search(space, &NO_RULES);
    let model = job.card_model(space, &search.checklist()?, "checklist", Preference::Youden)?;
    let mut outcome = outcome(model, &rules.trace);
    outcome.notes.extend((!search.beats_chance()).then_some(Note::Chance));
    Ok(outcome)
}

/// Whichever form describes the examples better. A card is tried after the first round, and ends the
/// loop if it has clearly won.
fn card_or_rules(job: Job<'_>) -> Result<Outcome, LearnError> {
    let mut contender = None;
    let rules = plain_rules(job, &mut |first, space| {
        let search = job.score_search(space, &first.list);
        if has_decisive_count(&search, first) || is_crisp(&search, first) {
            return Ok(false);
        }
        let found = contender.insert(Contender::new(None, &search, space, first)?);
        Ok(found.comparison.chosen && !may_be_overtaken(&search, &found.card, first))
    })?;
    let Rules { description, trace, .. } = &rules;
    if let (Some(winner), StopReason::Outscored) = (&contender, trace.stop) {
        return winner.chosen(job, trace, false);
    }

    let space = &offered_space(&rules)?;
    let (search, mut comparison) = (job.score_search(space, &description.list), None);
    if !is_crisp(&search, description) {
        let found = Contender::new(contender, &search, space, description)?;
        if found.comparison.chosen {
            return found.chosen(job, trace, false);
        }
        (comparison, contender) = (Some(found.comparison), Some(found));
    }
    let mut outcome = match job.goal.has_weights() && description.length.errors > 0.0 {
        true => job.weighted(&job.goal.weights)?,
        false => job.outcome(&rules, &job.goal.weights)?,
    };
    outcome.trace.scorecard = comparison;
    if job.goal.is_met_by(&outcome.model) {
        return job.for_demanded_class().reweighted(outcome);
    }
    // A card's cut can be moved at no cost, where rules must be learned again and again.
    let found = Contender::new(contender, &search, space, description)?;
    match found.card.conditions > 0 && !description.list.rules.is_empty() {
        true => found.chosen(job, trace, false),
        false => job.for_demanded_class().reweighted(outcome),
    }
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
