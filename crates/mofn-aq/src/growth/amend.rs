//! Putting an amended count in the place of an expert's.

use mofn_core::{AttributeId, Domain, Error, Selector};
use mofn_space::Space;

use super::draft::{Clause, Draft};
use super::revision::Revision;
use super::slot::EPSILON;

impl Revision<'_> {
    /// When given rules are being revised, swaps each count for the best other version of it, in
    /// all its rules at once. The versions left over are barred, so that one name has one meaning.
    pub fn amend_counts(&mut self) -> Result<(), Error> {
        let space = self.space;
        if !space.is_revising() {
            return Ok(());
        }
        for old in self.draft.constructed() {
            self.observer.check()?;
            if self.draft.clauses().iter().any(|clause| clause.rule.fixed && clause.uses(old)) {
                continue;
            }
            let given = self.draft.clone();
            let versions = space
                .attributes()
                .filter(|&id| id != old && space.proposed_name(id) == space.proposed_name(old));
            for amended in versions.flat_map(|new| swaps(space, &given, old, new)) {
                if amended.bits() < self.draft.bits() - EPSILON {
                    self.draft = amended;
                }
            }
        }
        let needed = space.schema().needed_by(&self.draft.list());
        self.barred = space
            .schema()
            .definitions()
            .map(|(id, _)| id)
            .filter(|id| !needed[id.index()])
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
            draft.insert(place, Clause::new(space, rule));
        }
        draft
    };
    (-i64::from(old_top)..=top.into()).map(shifted).collect()
}
