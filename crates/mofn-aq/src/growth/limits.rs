//! Bringing a list of rules within bounds on its size.
//!
//! Size is given a price. The price rises until the list fits, and then falls again while the
//! bounds hold, so that the room is spent on what gains most for its size.

use mofn_core::{Error, RuleList};
use mofn_space::Space;

use super::grower::stems;
use super::optimiser::{Effort, Optimiser};

/// Bounds on a list of rules.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// The most rules, not counting `otherwise`.
    pub rules: Option<usize>,
    /// The most conditions, definitions included.
    pub conditions: Option<usize>,
    /// The fewest observations that a rule may decide.
    pub min_rows: f64,
}

/// Extra bits for each rule and for each condition.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Penalty {
    pub per_rule: f64,
    pub per_condition: f64,
}

/// How much the price changes at each step.
const STEP: f64 = 1.5;
/// The first price, in bits: a fraction of what a condition costs anyway.
const FIRST: f64 = 2.0;
/// Up to this many rules, each is also swapped for the best other use of its room.
const MOST_SWAPPED: usize = 12;

impl Limits {
    /// The first limit that a description breaks, under the name of its option.
    pub fn broken_by(&self, space: &Space, list: &RuleList) -> Option<&'static str> {
        let (rules, conditions) = self.excess(list.rules.len(), space.schema().conditions(list));
        let light = self.min_rows > 0.0
            && space.decided(list)[..list.rules.len()]
                .iter()
                .any(|rows| space.observations(rows) < self.min_rows);
        let limits =
            [("max_rules", rules > 0), ("max_conditions", conditions > 0), ("min_rows", light)];
        limits.into_iter().find_map(|(option, broken)| broken.then_some(option))
    }

    /// By how many rules, and by how many conditions, a list is too large.
    pub(super) fn excess(&self, rules: usize, conditions: usize) -> (usize, usize) {
        let over =
            |size: usize, most: Option<usize>| most.map_or(0, |most| size.saturating_sub(most));
        (over(rules, self.rules), over(conditions, self.conditions))
    }
}

impl Optimiser<'_> {
    /// Makes the list fit `limits`, unless its fixed rules alone do not.
    pub fn confine(&mut self, limits: Limits) -> Result<(), Error> {
        let excess = |optimiser: &Self| {
            limits.excess(optimiser.draft.clauses().len(), optimiser.draft.conditions())
        };
        let (mut prices, mut last_too_large) = (Vec::new(), None);
        while excess(self) != (0, 0) && self.draft.clauses().iter().any(|clause| !clause.rule.fixed)
        {
            last_too_large = Some(self.clone());
            prices.push(self.penalty);
            let raised =
                |price: f64, over: usize| if over > 0 { (price * STEP).max(FIRST) } else { price };
            let (Penalty { per_rule, per_condition }, (rules, conditions)) =
                (self.penalty, excess(self));
            self.penalty = Penalty {
                per_rule: raised(per_rule, rules),
                per_condition: raised(per_condition, conditions),
            };
            self.revise_each(Effort::Climb)?;
            self.drop_attributes()?;
            self.draft.settle_otherwise(self.concept);
        }
        let Some(mut trimmed) = last_too_large else { return Ok(()) };

        // The last step may have gone far past the bounds, so trimming the list before it is tried too.
        while excess(&trimmed) != (0, 0) && trimmed.trim(excess(&trimmed).0 > 0) {
            self.observer.check()?;
        }
        (self.limits, trimmed.limits) = (limits, limits);
        let (refilled, trimmed) =
            rayon::join(|| self.clone().refilled(&prices), || trimmed.refilled(&[]));
        let (refilled, trimmed) = (refilled?, trimmed?);
        *self = if excess(&trimmed) == (0, 0) && trimmed.penalised() < refilled.penalised() {
            trimmed
        } else {
            refilled
        };
        self.swap_rules()
    }

    /// Lowers the price through `prices`, last first, to nothing, and spends any room on the way.
    fn refilled(mut self, prices: &[Penalty]) -> Result<Self, Error> {
        for &penalty in prices.iter().rev() {
            self.penalty = penalty;
            self.add_rules()?;
            self.revise_each(Effort::Regrow)?;
        }
        self.penalty = Penalty::default();
        self.settle()?;
        Ok(self)
    }

    /// Removes the rule or, unless it must be a `whole_rule`, the selector that loses least for each
    /// condition saved. Says whether there was one.
    fn trim(&mut self, whole_rule: bool) -> bool {
        let mut best = None;
        for (place, clause) in
            self.draft.clauses().iter().enumerate().filter(|(_, clause)| !clause.rule.fixed)
        {
            let mut without = self.draft.clone();
            without.remove(place);
            let stems =
                if whole_rule { Vec::new() } else { stems(self.space, &clause.rule.selectors) };
            let shorter = stems.into_iter().filter(|stem| !stem.is_empty()).map(|stem| {
                let mut draft = without.clone();
                draft.insert(place, self.clause(stem, clause.rule.class));
                draft
            });
            for draft in shorter.collect::<Vec<_>>().into_iter().chain([without]) {
                let saved =
                    if whole_rule { 1 } else { self.draft.conditions() - draft.conditions() };
                let loss = (draft.bits() - self.draft.bits()) / saved as f64;
                if draft.too_light(self.limits.min_rows) == 0
                    && best.as_ref().is_none_or(|(least, _)| loss < *least)
                {
                    best = Some((loss, draft));
                }
            }
        }
        best.map(|(_, draft)| self.draft = draft).is_some()
    }

    /// Tries each rule's room on other rules, and on longer ones.
    fn swap_rules(&mut self) -> Result<(), Error> {
        for place in (0..self.draft.clauses().len()).rev().filter(|&place| place < MOST_SWAPPED) {
            if self.draft.clauses().len() <= MOST_SWAPPED
                && self.draft.clauses().get(place).is_some_and(|c| !c.rule.fixed)
            {
                let mut trial = self.clone();
                trial.draft.remove(place);
                trial.draft.settle_otherwise(self.concept);
                trial.settle()?;
                if trial.penalised() < self.penalised() {
                    *self = trial;
                }
            }
        }
        Ok(())
    }
}
