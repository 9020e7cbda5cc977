//! Putting an amended count in the place of an expert's.

use mofn_core::{AttributeId, Domain, Error, RuleList, Selector};
use mofn_space::Space;

use super::Growth;
use super::draft::Draft;
use super::grower::EPSILON;
use super::optimiser::Optimiser;
use crate::{Found, Problem, RuleSearch, Task};

/// [`Growth`] for rules that someone wrote, in which each name must keep one meaning.
///
/// Counts that were proposed under one name are versions of it. The best takes the place of the one
/// in use, in all its rules at once, and the others are not used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Amending(pub Growth);

impl RuleSearch for Amending {
    fn find(&self, task: &Task<'_>) -> Result<Option<Found>, Error> {
        self.0.find(task)
    }

    fn revise(&self, problem: Problem<'_>, list: RuleList) -> Result<RuleList, Error> {
        let mut optimiser = Optimiser::new(problem, list);
        optimiser.amend_counts()?;
        optimiser.run(self.0.limits)
    }
}

impl Optimiser<'_> {
    fn amend_counts(&mut self) -> Result<(), Error> {
        let space = self.space;
        let versions = |of| {
            let named_alike =
                move |&id: &AttributeId| space.proposed_name(id) == space.proposed_name(of);
            space.schema().ids().filter(named_alike).filter(move |&id| id != of)
        };
        for old in self.draft.constructed() {
            self.observer.check()?;
            if self.draft.clauses().iter().any(|clause| clause.rule.fixed && clause.uses(old)) {
                continue;
            }
            let given = self.draft.clone();
            let active = versions(old).filter(|&new| space.is_active(new));
            for amended in active.flat_map(|new| swaps(space, &given, old, new)) {
                if amended.bits() < self.draft.bits() - EPSILON
                    && amended.list().selectors().all(|selector| space.schema().allows(selector))
                {
                    self.draft = amended;
                }
            }
        }
        let needed = space.schema().needed_by(&self.draft.list());
        self.barred = space
            .schema()
            .definitions()
            .map(|(id, _)| id)
            .filter(|&id| !needed[id.index()] && versions(id).next().is_some())
            .collect();
        Ok(())
    }
}

/// The list with the count `new` in place of `old`, once for each shift of all its cuts.
fn swaps<'a>(
    space: &Space,
    given: &Draft<'a>,
    old: AttributeId,
    new: AttributeId,
) -> Vec<Draft<'a>> {
    let (&Domain::Count(old_top), domain @ &Domain::Count(top)) =
        (space.schema().domain(old), space.schema().domain(new))
    else {
        return Vec::new();
    };
    let shifted = |shift: i64| {
        let mut draft = given.clone();
        for (place, clause) in given.clauses().iter().enumerate().filter(|(_, c)| c.uses(old)) {
            let mut rule = clause.rule.clone();
            for selector in rule.selectors.iter_mut().filter(|selector| selector.attribute == old) {
                let admitted = |&value: &u32| {
                    selector.admits((i64::from(value) - shift).clamp(0, old_top.into()) as f64)
                };
                *selector =
                    Selector::of_values(new, domain, (0..=top).filter(admitted).collect(), false);
            }
            draft.remove(place);
            draft.insert(place, given.clause(rule));
        }
        draft
    };
    (-i64::from(old_top)..=top.into()).map(shifted).collect()
}
