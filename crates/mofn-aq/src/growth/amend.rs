//! Putting an amended count in the place of an expert's.

use mofn_core::{AttributeId, Domain, RuleList, Selector, Space};

use super::draft::Draft;
use super::revision::Revision;
use super::slot::EPSILON;

impl Revision<'_> {
    /// When given rules are being revised, swaps each count for the best other version of it, in
    /// all its rules at once. The versions left over are barred, so that one name has one meaning.
    pub fn amend_counts(&mut self) {
        let space = self.space;
        if !space.is_revising() {
            return;
        }
        for old in self.draft.constructed() {
            let list = self.draft.list();
            if self.draft.clauses().iter().any(|clause| clause.rule.fixed && clause.uses(old)) {
                continue;
            }
            let versions = space
                .attributes()
                .filter(|&id| id != old && space.proposed_name(id) == space.proposed_name(old));
            for amended in versions.flat_map(|new| swaps(space, &list, old, new)) {
                let amended = Draft::new(space, amended);
                if amended.bits() < self.draft.bits() - EPSILON {
                    self.draft = amended;
                }
            }
        }
        let needed =
            space.schema().needed(self.draft.list().selectors().flat_map(Selector::attributes));
        self.barred = space
            .schema()
            .definitions()
            .map(|(id, _)| id)
            .filter(|id| !needed[id.index()])
            .collect();
    }
}

/// The list with the count `new` in place of `old`, once for each shift of all its cuts.
fn swaps(space: &Space, list: &RuleList, old: AttributeId, new: AttributeId) -> Vec<RuleList> {
    let (&Domain::Count(old_top), domain @ &Domain::Count(top)) =
        (space.schema().domain(old), space.schema().domain(new))
    else {
        return Vec::new();
    };
    let shifted = |shift: i64| {
        let mut list = list.clone();
        for selector in list.selectors_mut().filter(|selector| selector.attribute == old) {
            let admitted = |&value: &u32| {
                selector.admits((i64::from(value) - shift).clamp(0, old_top.into()) as f64)
            };
            *selector =
                Selector::of_values(new, domain, (0..=top).filter(admitted).collect(), false);
        }
        list
    };
    (-i64::from(old_top)..=top.into()).map(shifted).collect()
}
