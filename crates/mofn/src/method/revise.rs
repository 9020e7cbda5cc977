//! Revising an expert's rules, at the cost of the edits.

use mofn_aq::{Amending, Growth, Limits};
use mofn_core::{Examples, Model};
use mofn_operators::Amendments;
use mofn_space::{Budgets, Edits, Space, Tuning};

use super::{Method, Start, Step};
use crate::{Description, Driver, FewestBits, LearnError, Options};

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
}
