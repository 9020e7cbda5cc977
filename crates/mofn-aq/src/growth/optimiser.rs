//! Revising a list of rules for as long as its description gets shorter.

use std::sync::Arc;

use mofn_core::{AttributeId, ClassId, Error, Observer, Rule, RuleList, Selector};
use mofn_space::{Cost, Space};
use rayon::prelude::*;

use super::draft::{Clause, Draft};
use super::grower::{EPSILON, Grower, Prices};
use super::limits::{Limits, Penalty};
use crate::Problem;

#[derive(Clone)]
pub(super) struct Optimiser<'a> {
    pub space: &'a Space,
    pub cost: &'a dyn Cost,
    pub observer: &'a dyn Observer,
    pub draft: Draft<'a>,
    /// Of two classes, the one that every rule is for.
    pub concept: Option<ClassId>,
    /// The limits that hold now; those on size only once the list is within them.
    pub limits: Limits,
    pub penalty: Penalty,
    /// An attribute that rules must do without.
    banned: Option<AttributeId>,
    /// Attributes that no rule may take up.
    pub barred: Vec<AttributeId>,
}

/// What to try on a rule.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Add, drop and replace selectors.
    Climb,
    /// That, and growing it again from nothing.
    Regrow,
    /// Move its thresholds.
    Place,
}

/// A list has one rule searched at a time for each so many that it has, up to a most. Neither
/// depends on the threads, which must not change the result.
const RULES_PER_SEARCH: usize = 3;
const MOST_SEARCHES: usize = 16;

impl<'a> Optimiser<'a> {
    pub fn new(problem: Problem<'a>, mut list: RuleList) -> Self {
        let Problem { space, cost, concept, observer } = problem;
        conform(space, concept, &mut list);
        Self {
            space,
            cost,
            observer,
            draft: Draft::new(space, cost, list),
            concept: concept.filter(|_| space.target().classes.len() == 2),
            limits: Limits::default(),
            penalty: Penalty::default(),
            banned: None,
            barred: Vec::new(),
        }
    }

    pub fn run(mut self, limits: Limits) -> Result<RuleList, Error> {
        self.limits.min_rows = limits.min_rows;
        self.settle()?;
        self.confine(limits)?;
        self.limits = limits;
        self.fall_back();
        self.centre_thresholds()?;
        Ok(self.finished())
    }

    /// The description length, with the penalties on size.
    pub fn penalised(&self) -> f64 {
        let Penalty { per_rule, per_condition } = self.penalty;
        self.draft.bits()
            + per_rule * self.draft.clauses().len() as f64
            + per_condition * self.draft.conditions() as f64
    }

    pub fn clause(&self, selectors: Vec<Selector>, class: ClassId) -> Arc<Clause> {
        self.draft.clause(Rule::new(selectors, class))
    }

    /// Goes over the list a few times, or until nothing changes.
    pub fn settle(&mut self) -> Result<(), Error> {
        type Step<'a> = fn(&mut Optimiser<'a>) -> Result<(), Error>;
        let steps: [Step<'a>; 5] = [
            |optimiser| optimiser.revise_each(Effort::Regrow),
            Self::drop_attributes,
            |optimiser| {
                optimiser.draft.settle_otherwise(optimiser.concept);
                optimiser.add_rules()
            },
            |optimiser| optimiser.revise_each(Effort::Place),
            Self::merge_rules,
        ];
        // Once every step has seen the list as it is and left it so, none will change it.
        let mut idle = 0;
        for _ in 0..self.space.budgets().passes {
            for step in steps {
                let draft = self.draft.clone();
                step(self)?;
                idle = if self.draft.has_list_of(&draft) { idle + 1 } else { 0 };
                if idle == steps.len() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Joins two rules of one class that differ in one selector, where that pays.
    fn merge_rules(&mut self) -> Result<(), Error> {
        let mut later = 1;
        while later < self.draft.clauses().len() {
            self.observer.check()?;
            let (before, cost) = (self.draft.clone(), self.penalised());
            let rules = before.clauses();
            let union = (0..later).find_map(|earlier| {
                Some((earlier, union(self.space, &rules[earlier].rule, &rules[later].rule)?))
            });
            if let Some((earlier, selectors)) = union {
                self.draft.remove(later);
                self.draft.remove(earlier);
                self.offer(self.clause(selectors, rules[later].rule.class), earlier);
                if self.penalised() < cost - EPSILON {
                    later = (later - 1).max(1);
                    continue;
                }
                self.draft = before;
            }
            later += 1;
        }
        Ok(())
    }

    pub fn revise_each(&mut self, effort: Effort) -> Result<(), Error> {
        self.each_rule(|optimiser, place| optimiser.reformed(place, effort), Self::replace)
    }

    /// Runs `search` at the place of each rule that is not fixed, and has `apply` act on the result.
    pub fn each_rule<T: Send>(
        &mut self,
        search: impl Fn(&Self, usize) -> T + Sync,
        apply: impl Fn(&mut Self, usize, T),
    ) -> Result<(), Error> {
        let mut clauses = self.draft.clauses().to_vec();
        clauses.retain(|clause| !clause.rule.fixed);
        // The rules of a long list have little to do with one another, so a few are searched at once
        // against the same list. Each result is still judged against the list as it then is.
        for batch in clauses.chunks((clauses.len() / RULES_PER_SEARCH).clamp(1, MOST_SEARCHES)) {
            self.observer.check()?;
            self.draft.mark(
                batch.iter().filter_map(|clause| self.draft.place_of(clause)).min().unwrap_or(0),
            );
            let search = |clause| self.draft.place_of(clause).map(|place| search(self, place));
            let found: Vec<_> = batch.par_iter().with_max_len(1).map(search).collect();
            for (clause, found) in batch.iter().zip(found) {
                if let Some((place, found)) = self.draft.place_of(clause).zip(found) {
                    apply(self, place, found);
                }
            }
        }
        Ok(())
    }

    /// Runs `search` on the grower of a new rule of `class` at `place`.
    pub fn growing<T>(
        &self,
        class: ClassId,
        place: usize,
        errors: f64,
        search: impl FnOnce(&Grower<'_>) -> T,
    ) -> T {
        let open = self.draft.open(place);
        let barred: Vec<_> = self.banned.iter().chain(&self.barred).copied().collect();
        let code = &self.draft.code;
        let prices = Prices {
            // Near chance an error costs next to nothing, which would blind the search to the way out.
            per_error: code.marginal(errors).max(code.damping(errors)),
            per_condition: self.penalty.per_condition,
            room: self
                .limits
                .conditions
                .map_or(usize::MAX, |most| most.saturating_sub(self.draft.conditions())),
            others: Some(&self.draft),
            barred: &barred,
            min_rows: (self.limits.min_rows > 0.0).then_some((&open, self.limits.min_rows)),
        };
        search(&Grower::new(self.space, self.cost, self.draft.stakes(class, &open), prices))
    }

    /// The best that the rule at `place` can become, given the others; `None` if no form of it fits.
    fn reformed(&self, place: usize, effort: Effort) -> Option<Arc<Clause>> {
        let mut without = self.clone();
        let old = without.draft.remove(place);
        let mut start = old.rule.selectors.clone();
        start.retain(|selector| Some(selector.attribute) != self.banned);
        let mut candidate =
            without.growing(old.rule.class, place, self.draft.errors(), |grower| match effort {
                Effort::Place => {
                    let (placed, standing) =
                        (grower.assess(grower.placed(&start, 1.0)), grower.assess(start));
                    if placed.worth > standing.worth + EPSILON { placed } else { standing }
                }
                _ => grower.improved(start, effort == Effort::Regrow),
            });
        // Someone may have written the rule, so what is left of it keeps its order.
        let place_of =
            |new: &Selector| old.rule.selectors.iter().position(|s| s.attribute == new.attribute);
        candidate.selectors.sort_by_key(|selector| place_of(selector).unwrap_or(usize::MAX));
        (candidate.worth > f64::NEG_INFINITY).then(|| {
            match candidate.selectors == old.rule.selectors {
                true => old.clone(),
                false => self.clause(candidate.selectors, old.rule.class),
            }
        })
    }

    /// Takes a rule out and offers another form of it, unless that leaves the list worse.
    fn replace(&mut self, place: usize, form: Option<Arc<Clause>>) {
        self.draft.mark(place);
        let (cost, before) = (self.penalised(), self.draft.clone());
        self.draft.remove(place);
        if let Some(form) = form {
            self.offer(form, place);
        }
        // The grower prices errors only roughly, and knows nothing of the rules that it may starve.
        let least = self.limits.min_rows;
        if self.penalised() > cost + EPSILON
            && self.banned.is_none()
            && before.too_light(least) <= self.draft.too_light(least)
        {
            self.draft = before;
        }
    }

    /// Adds a rule in its best place, if that pays and the limits allow.
    fn offer(&mut self, clause: Arc<Clause>, preferred: usize) -> bool {
        let best = self.draft.best_place(&clause, preferred);
        let second_try = self.limits.min_rows > 0.0 && best != preferred;
        self.offer_at(clause.clone(), best) || (second_try && self.offer_at(clause, preferred))
    }

    fn offer_at(&mut self, clause: Arc<Clause>, place: usize) -> bool {
        if !clause.rule.selectors.iter().all(|selector| self.space.schema().allows(selector)) {
            return false;
        }
        let (before, without, least) = (self.penalised(), self.draft.clone(), self.limits.min_rows);
        self.draft.insert(place, clause);
        let (draft, own) = (&self.draft, &self.draft.clauses()[place].rows);
        let accepted = self.penalised() < before - EPSILON
            && self.limits.excess(draft.clauses().len(), draft.conditions()) == (0, 0)
            && (least == 0.0 || self.space.observations(&(draft.open(place) & own)) >= least)
            && draft.too_light(least) <= without.too_light(least);
        if !accepted {
            self.draft = without;
        }
        accepted
    }

    /// Tries to do without each constructed attribute that a few rules share. Revising a rule
    /// already weighs a definition that only it uses.
    pub fn drop_attributes(&mut self) -> Result<(), Error> {
        for batch in self.draft.constructed().chunks(4) {
            self.observer.check()?;
            let trials: Vec<_> = batch.par_iter().map(|&id| self.without(id)).collect();
            let mut stale = false;
            for (&id, trial) in batch.iter().zip(trials) {
                if let Some(draft) =
                    trial.and_then(|draft| if stale { self.without(id) } else { Some(draft) })
                {
                    (self.draft, stale) = (draft, true);
                }
            }
        }
        Ok(())
    }

    /// The list with no use of an attribute, if that is shorter.
    fn without(&self, id: AttributeId) -> Option<Draft<'a>> {
        let users: Vec<_> = self.draft.clauses().iter().filter(|clause| clause.uses(id)).collect();
        if !(2..=self.space.budgets().sharing_rules).contains(&users.len())
            || users.iter().any(|clause| clause.rule.fixed)
        {
            return None;
        }
        let mut trial = Self { banned: Some(id), ..self.clone() };
        while let Some(place) = trial.draft.clauses().iter().position(|clause| clause.uses(id)) {
            trial.replace(place, trial.reformed(place, Effort::Regrow));
        }
        (trial.penalised() < self.penalised() - EPSILON).then_some(trial.draft)
    }

    /// Looks for new rules for each class, at the end of the list and at its head.
    pub fn add_rules(&mut self) -> Result<(), Error> {
        let classes = self
            .space
            .target()
            .ids()
            .filter(|&class| self.concept.is_none_or(|concept| concept == class));
        let mut places: Vec<(ClassId, bool)> =
            classes.flat_map(|class| [(class, true), (class, false)]).collect();
        while !places.is_empty()
            && self.limits.excess(self.draft.clauses().len() + 1, self.draft.conditions() + 1)
                == (0, 0)
        {
            self.observer.check()?;
            let errors = self.draft.errors();
            self.draft.mark(self.draft.clauses().len());
            let found = places.par_iter().with_max_len(1).filter_map(|&(class, last)| {
                let place =
                    if last { self.draft.clauses().len() } else { self.draft.first_free_place() };
                let candidate = self.growing(class, place, errors, |grower| {
                    let grown = grower.regrown(Vec::new(), -self.space.budgets().near_miss)?;
                    (grown.worth > -self.space.budgets().near_miss)
                        .then(|| grower.improved(grown.selectors, false))
                })?;
                let mends = candidate.positives > candidate.negatives;
                mends.then(|| (candidate.worth, self.clause(candidate.selectors, class), last))
            });
            let mut found: Vec<_> = found.collect();
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            places.clear();
            for (_, clause, last) in found {
                let (class, clauses) = (clause.rule.class, self.draft.clauses());
                let after_kin = clauses
                    .iter()
                    .rposition(|c| c.rule.class == class)
                    .map_or(clauses.len(), |p| p + 1);
                let repeated =
                    clauses.iter().any(|known| known.rule.selectors == clause.rule.selectors);
                if !repeated && self.offer(clause, after_kin.max(self.draft.first_free_place())) {
                    places.push((class, last));
                }
            }
            self.draft.settle_otherwise(self.concept);
        }
        Ok(())
    }
}

/// Takes out of a list what goes against the declarations. Under a direction, every rule is for the
/// `concept`, so that more risk can only bring a row into that class.
pub(super) fn conform(space: &Space, concept: Option<ClassId>, list: &mut RuleList) {
    let schema = space.schema();
    let class = concept.filter(|_| schema.is_directed());
    list.rules.retain_mut(|rule| {
        let is_whole = rule.selectors.iter().all(|selector| schema.allows(selector));
        if !is_whole {
            let sides = space.one_sided(&rule.selectors).into_iter();
            rule.selectors = space.merged(sides.filter(|side| schema.allows(side)));
        }
        (is_whole || !rule.selectors.is_empty()) && class.is_none_or(|class| class == rule.class)
    });
}

/// The one rule that covers what two do, if they are of one class and differ in one selector.
fn union(space: &Space, a: &Rule, b: &Rule) -> Option<Vec<Selector>> {
    if a.class != b.class || a.fixed || b.fixed || a.selectors.len() != b.selectors.len() {
        return None;
    }
    let mut own =
        a.selectors.iter().enumerate().filter(|(_, selector)| !b.selectors.contains(selector));
    let ((place, ours), None) = (own.next()?, own.next()) else { return None };
    let theirs = b.selectors.iter().find(|selector| !a.selectors.contains(selector))?;
    let mut selectors = a.selectors.clone();
    selectors[place] = ours.or(theirs, space.schema().domain(ours.attribute))?;
    selectors.retain(|selector| space.rows(selector) != *space.all());
    (!selectors.is_empty()).then_some(selectors)
}
