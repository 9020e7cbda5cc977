//! The noise-tolerant search: rules grown selector by selector, and judged by description length.

mod draft;
mod limits;
mod revision;
mod slot;

use mofn_core::{ClassId, Error, Observer, RuleList, Space, tune};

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

impl RuleSearch for Growth {
    fn find(&self, task: &Task<'_>) -> Result<Option<Found>, Error> {
        let space = task.space;
        // Until the list is revised, errors are priced as if half of the class were already right,
        // and definitions as if some other rule had paid for them.
        let open = space.weight(&task.uncovered.positive);
        let errors = tune("COVE", 0.5) * (open + space.weight(&task.sides.positive)) / 2.0;
        let per_error =
            space.bits_per_error(errors).min(tune("COVMAX", 99.0)).max(tune("COVMIN", 2.0));
        let (mut tariff, reached) = (Tariff::free(per_error), task.uncovered.both());
        tariff.quorum = (self.limits.min_rows > 0.0).then_some((&reached, self.limits.min_rows));
        let slot = Slot::new(space, task.uncovered.clone(), tariff);
        let draft = slot.most_precise();
        Ok(draft.map(|draft| Found {
            pays: draft.worth > 0.0,
            selectors: draft.selectors,
            work: 0,
        }))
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
