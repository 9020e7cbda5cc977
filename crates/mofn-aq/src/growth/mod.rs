//! The noise-tolerant search: rules grown selector by selector, and judged by description length.

mod amend;
mod draft;
mod finish;
mod limits;
mod revision;
mod slot;
mod sparse;
mod specialise;

use mofn_core::{ClassId, Error, Observer, RuleList};
use mofn_space::Space;

pub use self::limits::Limits;
use self::revision::Revision;
use self::slot::{Slot, Tariff};
use crate::{Found, RuleSearch, Task};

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

/// The least and the most bits that an error costs while covering. Early rules look poor beside the
/// errors that later ones will mend, and the small rules at the end are better found by revision.
const FIRST_PRICE: (f64, f64) = (2.0, 3.0);

impl RuleSearch for Growth {
    fn find(&self, task: &Task<'_>) -> Result<Option<Found>, Error> {
        let space = task.space;
        // Until the list is revised, errors are priced as if half of the class were already right,
        // and definitions as if some other rule had paid for them.
        let errors =
            (space.weight(&task.uncovered.positive) + space.weight(&task.sides.positive)) / 4.0;
        let damping = space.damping(errors.max(
            (space.total()
                - space.weight(space.class_rows(space.majority(space.all(), task.class))))
                / 4.0,
        ));
        let per_error =
            space.bits_per_error(errors).clamp(damping * FIRST_PRICE.0, damping * FIRST_PRICE.1);
        let (mut tariff, reached) = (Tariff::free(per_error), task.uncovered.both());
        tariff.quorum = (self.limits.min_rows > 0.0).then_some((&reached, self.limits.min_rows));
        let slot = Slot::new(space, task.uncovered.clone(), tariff);
        Ok(slot.most_precise().map(|rule| {
            let pays = rule.worth > 0.0 && slot.evidence(&rule) > rule.cost / 2.0;
            Found { pays, selectors: rule.selectors, work: 0 }
        }))
    }

    fn relearns(&self) -> bool {
        true
    }

    fn revise(
        &self,
        space: &Space,
        list: RuleList,
        concept: Option<ClassId>,
        observer: &dyn Observer,
    ) -> Result<RuleList, Error> {
        Revision::run(space, list, self.limits, concept, observer)
    }
}
