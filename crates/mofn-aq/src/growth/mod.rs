//! The noise-tolerant search: rules grown selector by selector, and judged by description length.

mod amend;
mod draft;
mod finish;
mod grower;
mod limits;
mod optimiser;
mod sparse;
mod specialise;

use mofn_core::{Error, RuleList};

pub use self::amend::Amending;
use self::grower::{Candidate, Grower, Prices};
pub use self::limits::Limits;
use self::optimiser::Optimiser;
use crate::{Found, Problem, RuleSearch, Task, induce};

/// The noise-tolerant search.
///
/// It extends against all the negatives at once: a rule grows by the selector of most information
/// gain, and is cut back to where it generalises best. The finished list is then revised for as
/// long as its description gets shorter.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Growth {
    /// What the list must stay within.
    pub limits: Limits,
}

impl RuleSearch for Growth {
    fn find(&self, task: &Task<'_>) -> Result<Option<Found>, Error> {
        let Problem { space, cost, .. } = task.problem;
        // Until the list is revised, an error has a flat price and definitions are free. On a huge table
        // that price is damped, as if half of the rows outside the commonest class were wrong.
        let commonest = space.class_totals().iter().copied().fold(0.0, f64::max);
        let damping = cost.error_code(space).damping((space.total() - commonest) / 2.0);
        let per_error = damping * space.prior().covering_error;
        let (mut prices, reached) = (Prices::free(per_error), task.uncovered.both());
        prices.min_rows = (self.limits.min_rows > 0.0).then_some((&reached, self.limits.min_rows));
        let grower = Grower::new(space, cost, task.uncovered.clone(), prices);
        let found =
            |rule: Candidate| Found { pays: rule.worth > 0.0, selectors: rule.selectors, work: 0 };
        Ok(grower.most_precise().map(found))
    }

    fn revise(&self, problem: Problem<'_>, list: RuleList) -> Result<RuleList, Error> {
        Optimiser::new(problem, list).run(self.limits)
    }

    fn induce(&self, problem: Problem<'_>) -> Result<RuleList, Error> {
        problem.space.project();
        match problem.space.thinned(problem.space.budgets().cover_rows) {
            Some(space) => self.revise(problem, self.induce(Problem { space: &space, ..problem })?),
            None => induce(self, problem),
        }
    }
}
