//! The last steps of a revision, which look to new examples and not to description length.

use std::sync::Arc;

use mofn_core::{Error, Rule, RuleList, Selector};

use super::draft::{Clause, Draft};
use super::grower::EPSILON;
use super::optimiser::{Optimiser, conform};

impl Optimiser<'_> {
    /// Where the rules do not pay for themselves, or could all be chance, leaves only the fixed ones or, if there are none,
    /// one rule that is plainly no accident. A weak signal can be sure and still mend few errors.
    pub fn fall_back(&mut self) {
        let (space, mut list) = (self.space, self.draft.list());
        list.rules.retain(|rule| rule.fixed);
        let (alone, mut bare) = (list.rules.is_empty(), Draft::new(space, self.cost, list));
        bare.settle_otherwise(None);
        if bare.bits() > self.draft.bits() + EPSILON && (!alone || self.draft.shows_signal()) {
            return;
        }
        self.draft = bare;
        let classes =
            space.target().ids().filter(|&class| alone && self.concept.is_none_or(|c| c == class));
        let sure = classes.flat_map(|class| {
            self.growing(class, 0, 0.0, |grower| {
                let steps = grower.grow(Vec::new(), |step| step.selectors.len() < 3).into_iter();
                let steps =
                    steps.filter(|step| step.worth.is_finite() && step.positives > step.negatives);
                steps.map(|step| self.clause(step.selectors, class)).collect::<Vec<_>>()
            })
        });
        let sure = sure.map(|clause| (self.draft.signal(&clause), clause));
        let surest = sure.filter(|rule| rule.0 > 0.0).min_by(|a, b| b.0.total_cmp(&a.0));
        if let Some((_, clause)) = surest.filter(|_| self.limits.rules != Some(0)) {
            self.draft.insert(0, clause);
        }
    }

    /// Places each threshold for new examples, at the risk of a training error or two. A list with
    /// no errors gets none.
    pub fn centre_thresholds(&mut self) -> Result<(), Error> {
        self.each_rule(Self::centred, |optimiser, place, centred| {
            let Some(centred) = centred else { return };
            let (before, draft) = (optimiser.draft.clone(), &mut optimiser.draft);
            draft.remove(place);
            draft.insert(place, centred);
            if (before.errors() == 0.0 && draft.errors() > 0.0)
                || draft.too_light(optimiser.limits.min_rows) > 0
            {
                *draft = before;
            }
        })
    }

    /// The rule at `place` with its thresholds centred, if that moves any.
    fn centred(&self, place: usize) -> Option<Arc<Clause>> {
        let rule = &self.draft.clauses()[place].rule;
        let numeric = |s: &Selector| self.space.schema().domain(s.attribute).size().is_none();
        let mut without = rule.selectors.iter().any(numeric).then(|| self.clone())?;
        without.draft.remove(place);
        let selectors = without.growing(rule.class, place, self.draft.errors(), |grower| {
            grower.placed(&rule.selectors, self.space.prior().trust)
        });
        (selectors != rule.selectors).then(|| self.clause(selectors, rule.class))
    }

    /// The list, in which each rule, and `otherwise`, predicts the heaviest class of what it decides.
    pub fn finished(mut self) -> RuleList {
        self.draft.settle_otherwise(None);
        let mut list = self.draft.list();
        let decided = self.space.decided(&list);
        for (rule, rows) in list.rules.iter_mut().zip(decided).filter(|(rule, _)| !rule.fixed) {
            rule.class = self.space.majority(&rows, rule.class);
        }
        conform(self.space, self.concept, &mut list);
        let idle =
            |rule: &Rule| !rule.fixed && self.cost.rule_bits(self.space, &rule.selectors) > 0.0;
        while list.rules.last().is_some_and(|last| last.class == list.otherwise && idle(last)) {
            list.rules.pop();
        }
        list
    }
}
