//! The paper's method: complete and consistent covers, and patterns in their rules.

use mofn_aq::{Limits, Star};
use mofn_core::{ClassId, Error};
use mofn_space::Budgets;

use super::{Method, Step, operators};
use crate::tidy::tidy;
use crate::{Description, Driver, FewestConditions, LearnError, Options};

/// The most rounds. Each uses only one operator.
const MOST_ROUNDS: usize = 12;

pub(super) struct Exact;

impl Method for Exact {
    fn driver(&self, options: &Options, _: &Budgets) -> Driver {
        let usual = Star::default();
        let star = Star {
            maxstar: options.maxstar.unwrap_or(usual.maxstar),
            lef: options.lef.clone().unwrap_or(usual.lef),
            trim: options.trim.unwrap_or(usual.trim),
            truncate: options.truncate.map_or(usual.truncate, |rows| rows as f64),
        };
        Driver {
            search: Box::new(star),
            stages: operators(options).map(|operator| vec![operator]).collect(),
            judge: Box::new(FewestConditions),
            max_rounds: MOST_ROUNDS,
            max_conditions: None,
        }
    }

    fn describe(&self, step: Step<'_>) -> Result<Vec<Description>, LearnError> {
        step.rules(true)
    }

    fn finish(&self, found: &mut Description, concept: Option<ClassId>) -> Result<(), Error> {
        tidy(&mut found.space, &mut found.list, Limits::default(), concept.is_some())
    }
}
