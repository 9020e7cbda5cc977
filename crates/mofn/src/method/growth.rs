//! Rules that stand noise, with attributes found in the data.

use mofn_aq::{Growth, Limits};
use mofn_core::{ClassId, Error};
use mofn_space::Budgets;

use super::{Method, Step, operators};
use crate::tidy::tidy;
use crate::{Description, Driver, FewestBits, LearnError, Options};

pub(super) struct Grow {
    pub limits: Limits,
}

impl Method for Grow {
    fn driver(&self, options: &Options, budgets: &Budgets) -> Driver {
        Driver {
            search: Box::new(Growth { limits: self.limits }),
            stages: vec![operators(options).collect()],
            judge: Box::new(FewestBits),
            max_rounds: budgets.rounds,
            max_conditions: self.limits.conditions,
        }
    }

    fn describe(&self, step: Step<'_>) -> Result<Vec<Description>, LearnError> {
        // After the first round of construction, learning afresh seldom does better than revising.
        step.rules(step.round <= 1)
    }

    fn finish(&self, found: &mut Description, concept: Option<ClassId>) -> Result<(), Error> {
        tidy(&mut found.space, &mut found.list, self.limits, concept.is_some())
    }
}
