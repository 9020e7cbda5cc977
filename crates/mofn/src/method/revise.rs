//! Revising an expert's rules, at the cost of the edits.

use mofn_aq::{Amending, Growth, Limits};
use mofn_core::{AttributeId, ClassId, Error, Examples, Model, RuleList};
use mofn_operators::Amendments;
use mofn_score::ClassScore;
use mofn_space::{Budgets, Edits, Space, Tuning};

use super::{Method, Start, Step};
use crate::card::Preference;
use crate::guideline::Guideline;
use crate::job::{Job, Outcome, Rules};
use crate::knowledge::required;
use crate::{Description, Driver, FewestBits, LearnError, OptionError, Options};

/// The most rules that can be revised. Each change is priced against them all.
const MOST_RULES: usize = 1_000;
/// The most selectors in one of their rules or definitions.
const MOST_SELECTORS: usize = 100;

pub(super) struct Revise {
    pub model: Model,
    pub limits: Limits,
}

impl Method for Revise {
    fn driver(&self, _: &Options, budgets: &Budgets) -> Driver {
        Driver {
            search: Box::new(Amending(Growth { limits: self.limits })),
            stages: vec![vec![Box::new(Amendments)]],
            judge: Box::new(FewestBits),
            max_rounds: budgets.rounds,
            max_conditions: self.limits.conditions,
        }
    }

    fn start(&self, examples: &Examples, seed: u64, tuning: &Tuning) -> Result<Start, LearnError> {
        let (rules, definitions) = (self.model.rules(), self.model.schema().definitions());
        let sizes = definitions.map(|(_, definition)| definition.selectors().len());
        let longest = rules.iter().map(|rule| rule.selectors.len()).chain(sizes).max().unwrap_or(0);
        Error::check_limit("rules to revise", rules.len(), MOST_RULES)?;
        Error::check_limit(
            "selectors in one rule or definition to revise",
            longest,
            MOST_SELECTORS,
        )?;
        let mut space = Space::seeded(&examples.with_labels_of(&self.model)?, seed, tuning)?;
        let (edits, list) = Edits::of(&self.model, &mut space)?;
        let first = list.rules.first().map(|rule| rule.class);
        let concept = first.filter(|&class| list.rules.iter().all(|rule| rule.class == class));
        Ok(Start { space, cost: Box::new(edits), given: Some(list), concept })
    }

    fn describe(&self, step: Step<'_>) -> Result<Vec<Description>, LearnError> {
        // Given rules that break the limits must give way, whether or not that pays.
        let fits = |list| self.limits.broken_by(step.problem.space, list).is_none();
        match step.earlier.filter(|&list| step.round == 0 && fits(list)) {
            Some(given) => Ok(vec![step.measured(given.clone())]),
            None => step.rules(false),
        }
    }

    /// Scores are revised by likelihood, and rules by their errors. Likelihood has the last word.
    fn learn(&self, job: Job<'_>) -> Result<Outcome, LearnError> {
        let guideline =
            Guideline::new(&self.model.clone().declared_as(job.start.space.schema())?, job)?;
        let (given, mut found) = (&guideline.model, Vec::new());
        let plain = |model| Outcome { model, trace: Rules::none(&job).trace, notes: Vec::new() };
        if let Some((scores, name)) = scores_of(given, &job.start.space) {
            let (space, grade) = (&job.start.space, given.odds(0).and_then(|o| o.grades.first()));
            let none = RuleList { rules: Vec::new(), otherwise: ClassId::new(0) };
            let card = job
                .score_search(space, &none)
                .revised(&scores, grade.map_or(0.0, |g| g.log_odds))?;
            let cut =
                |job: Job<'_>| job.card_model(space, &card, name, Preference::Likelier).map(plain);
            found.push(guideline.kept(cut(job)?, |job, _| cut(job))?);
            // A rule beside the score may still pay, but is not worth learning again and again.
            if given.class_scores().is_empty() {
                let rules = job.weighted(&job.goal.weights)?;
                let kept =
                    job.goal.is_met_by(&rules.model) && guideline.is_kept_by(&rules.model)?;
                found.extend(kept.then_some(rules));
            }
        } else if given.class_scores().is_empty() {
            found.push(guideline.kept(job.meeting_goal()?, |job, first| job.reweighted(first))?);
        } else {
            let problem = "rules in front of the scores of the classes cannot be revised; recount them instead";
            return Err(OptionError::new("from", problem).into());
        }
        let fits = |list| job.limits.broken_by(&job.start.space, list).is_none();
        if job.goal.is_plain()
            && given.class_scores().is_empty()
            && job.start.given.as_ref().is_some_and(fits)
            && required::names(job.start.space.schema()).all(|name| required::uses(given, name))
        {
            found.push(plain(given.clone()));
        }
        let nats = found.iter().map(|outcome| guideline.nats(&outcome.model));
        let nats = nats.collect::<Result<Vec<f64>, _>>()?;
        let best = (0..nats.len()).min_by(|&a, &b| nats[a].total_cmp(&nats[b]));
        Ok(found.swap_remove(best.unwrap_or(0)))
    }
}

/// The scores that a counted model decides by, as `space` has them, and the name of the first. A
/// model has none unless it is one cut on one score, or the scores of the classes alone.
fn scores_of<'m>(model: &'m Model, space: &Space) -> Option<(Vec<ClassScore>, &'m str)> {
    let scores = match (model.rules(), model.class_scores()) {
        ([], scores) => scores.to_vec(),
        (rules @ [rule, more @ ..], [])
            if !rules.iter().any(|rule| rule.fixed)
                && (more.is_empty() || model.card().is_some())
                && model.target().classes.len() == 2 =>
        {
            let [cut] = &rule.selectors[..] else { return None };
            let (least, most) = model.schema().definition(cut.attribute)?.span()?;
            let flags: Vec<bool> = (least..=most).map(|value| cut.admits(value.into())).collect();
            flags.is_sorted().then(|| vec![(rule.class, cut.attribute)])?
        }
        _ => return None,
    };
    let name = |id: AttributeId| model.schema().attribute(id).name.as_str();
    let carried = |&(class, id): &(ClassId, AttributeId)| {
        let items = space.schema().definition(space.schema().find(name(id))?)?.items()?;
        let odds = model.odds(0)?;
        let points: i32 = items.iter().filter(|i| i.term.is_start()).map(|i| i.points).sum();
        let start = odds.start[class.index()] + f64::from(points) * odds.grades.first()?.log_odds;
        Some(ClassScore {
            class: space.target().class(model.target().label(class)).ok()?,
            items,
            start,
        })
    };
    Some((scores.iter().map(carried).collect::<Option<_>>()?, name(scores.first()?.1)))
}
