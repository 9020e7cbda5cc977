//! Learning a model that is one checklist.

use mofn_aq::{Growth, Limits, Problem};
use mofn_core::{ClassId, Definition, Examples, Rule, RuleList, Selector, Test};
use mofn_operators::Checklist;
use mofn_space::{Budgets, Space, Tuning};

use super::{Method, Start, Step};
use crate::{Description, Driver, FewestBits, LearnError, OptionError, Options};

pub(super) struct OneChecklist {
    pub limits: Limits,
}

impl Method for OneChecklist {
    fn driver(&self, _: &Options, budgets: &Budgets) -> Driver {
        Driver {
            search: Box::new(Growth { limits: self.limits }),
            stages: Vec::new(),
            judge: Box::new(FewestBits),
            max_rounds: budgets.rounds,
            max_conditions: self.limits.conditions,
        }
    }

    fn start(&self, examples: &Examples, seed: u64, tuning: &Tuning) -> Result<Start, LearnError> {
        let space = Space::seeded(examples, seed, tuning)?;
        let classes = space.target().classes.len();
        if classes > 2 {
            let problem =
                format!("it needs two classes, and {:?} has {classes}", space.target().name);
            return Err(OptionError::new("checklist", problem).into());
        }
        if self.limits.min_rows >= space.observations(space.all()) {
            let problem = "a checklist cannot take in that many rows and leave any out";
            return Err(OptionError::new("min_rows", problem).into());
        }
        let rarer = other(&space, space.majority(space.all(), ClassId::new(0)));
        Ok(Start { concept: Some(rarer), ..Start::afresh(space) })
    }

    /// The best checklist, or just `otherwise` where none beats that.
    fn describe(&self, step: Step<'_>) -> Result<Vec<Description>, LearnError> {
        let Problem { space, cost, concept, observer } = step.problem;
        let (mut space, class) = (space.clone(), concept.unwrap_or(ClassId::new(0)));
        for earlier in step.earlier.iter().flat_map(|list| list.selectors()) {
            space.set_active(earlier.attribute, false);
        }
        let most_items = self.limits.conditions.map(|most| most.saturating_sub(1));
        let found = (space.target().classes.len() == 2)
            .then(|| Checklist::search(&space, class, most_items, self.limits.min_rows, observer));
        observer.check()?;

        let otherwise = other(&space, class);
        let list = match found.flatten() {
            Some(Checklist { items, at_least, .. }) => {
                let count = space.construct("checklist", Definition::Count(items))?;
                let cut = Selector::new(count, Test::at_least(at_least as f64));
                RuleList { rules: vec![Rule::new(vec![cut], class)], otherwise }
            }
            None => {
                RuleList { rules: Vec::new(), otherwise: space.majority(space.all(), otherwise) }
            }
        };
        Ok(vec![Description::new(space, list, cost)])
    }
}

fn other(space: &Space, class: ClassId) -> ClassId {
    ClassId::new(space.target().classes.len() - 1 - class.index())
}
