//! Revising a list of rules for as long as its description gets shorter.

use std::sync::Arc;

use mofn_core::{AttributeId, ClassId, Error, Observer, Rule, RuleList, Selector, Space, tune};
use rayon::prelude::*;

use super::draft::{Clause, Draft};
use super::limits::{Limits, Pressure};
use super::slot::{EPSILON, Slot, Tariff};

#[derive(Clone)]
pub(super) struct Revision<'a> {
    pub space: &'a Space,
    pub observer: &'a dyn Observer,
    pub draft: Draft<'a>,
    /// Of two classes, the one that every rule is for.
    pub concept: Option<ClassId>,
    /// The limits that hold now; those on size only once the list is within them.
    pub limits: Limits,
    pub pressure: Pressure,
    /// An attribute that rules must do without.
    banned: Option<AttributeId>,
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
    Centre,
}

impl<'a> Revision<'a> {
    pub fn run(
        space: &'a Space,
        list: RuleList,
        limits: Limits,
        concept: Option<ClassId>,
        observer: &'a dyn Observer,
    ) -> Result<RuleList, Error> {
        let mut revision = Self {
            space,
            observer,
            draft: Draft::new(space, list),
            concept: concept.filter(|_| space.target().classes.len() == 2),
            limits: Limits { min_rows: limits.min_rows, ..Limits::default() },
            pressure: Pressure::default(),
            banned: None,
        };
        revision.settle()?;
        revision.confine(limits)?;
        if tune("HEAT", 1.0) > 0.0 {
            revision.revise_each(Effort::Centre)?;
        }
        Ok(revision.finished())
    }

    /// The list, or only its fixed rules if that is shorter. Each rule, and `otherwise`, predicts
    /// the heaviest class of what it decides.
    fn finished(mut self) -> RuleList {
        self.draft.settle_otherwise(None);
        let mut list = self.draft.list();
        for (rule, rows) in list
            .rules
            .iter_mut()
            .zip(self.space.decided(&self.draft.list()))
            .filter(|(rule, _)| !rule.fixed)
        {
            rule.class = self.space.majority(&rows, rule.class);
        }
        while list.rules.last().is_some_and(|last| last.class == list.otherwise && !last.fixed) {
            list.rules.pop();
        }
        let fixed = list.rules.iter().filter(|rule| rule.fixed).cloned().collect();
        let mut bare = Draft::new(self.space, RuleList { rules: fixed, otherwise: list.otherwise });
        bare.settle_otherwise(None);
        if bare.bits() <= self.draft.bits() { bare.list() } else { list }
    }

    pub fn cost(&self) -> f64 {
        let Pressure { per_rule, per_condition } = self.pressure;
        self.draft.bits()
            + per_rule * self.draft.clauses().len() as f64
            + per_condition * self.draft.conditions() as f64
    }

    pub fn clause(&self, selectors: Vec<Selector>, class: ClassId) -> Arc<Clause> {
        Clause::new(self.space, Rule::new(selectors, class))
    }

    /// Goes over the list a few times, or until a pass gains little.
    pub fn settle(&mut self) -> Result<(), Error> {
        for pass in 0..tune("PASSES", 3.0) as usize {
            let before = self.cost();
            self.revise_each(if pass < tune("REGROW", 9.0) as usize {
                Effort::Regrow
            } else {
                Effort::Climb
            })?;
            self.drop_attributes()?;
            self.draft.settle_otherwise(self.concept);
            if tune("ADD", 1.0) > 0.0 {
                self.add_rules()?;
            }
            self.revise_each(Effort::Place)?;
            if self.cost() > before - tune("CONV", 0.002) * before.abs() {
                break;
            }
        }
        Ok(())
    }

    pub fn revise_each(&mut self, effort: Effort) -> Result<(), Error> {
        for clause in self.draft.clauses().to_vec().iter().filter(|clause| !clause.rule.fixed) {
            self.observer.check()?;
            if let Some(place) = self.draft.clauses().iter().position(|c| Arc::ptr_eq(c, clause)) {
                self.revise(place, effort);
            }
        }
        Ok(())
    }

    /// Runs `search` on the slot for a new rule of `class` at `place`.
    fn in_slot<T>(
        &self,
        class: ClassId,
        place: usize,
        errors: f64,
        search: impl FnOnce(&Slot<'_>) -> T,
    ) -> T {
        let open = self.draft.open(place);
        let mut dues = self.draft.dues();
        if let Some(banned) = self.banned {
            dues[banned.index()].0 = f64::INFINITY;
        }
        let tariff = Tariff {
            per_error: self.space.bits_per_error(errors),
            per_condition: self.pressure.per_condition,
            room: self
                .limits
                .conditions
                .map_or(usize::MAX, |most| most.saturating_sub(self.draft.conditions())),
            dues: &dues,
            quorum: (self.limits.min_rows > 0.0).then_some((&open, self.limits.min_rows)),
        };
        search(&Slot::new(self.space, self.draft.stakes(class, &open), tariff))
    }

    /// Takes a rule out, and puts the best that it can become in its best place, if that pays.
    fn revise(&mut self, place: usize, effort: Effort) {
        let errors = self.draft.errors();
        let old = self.draft.remove(place);
        let mut start = old.rule.selectors.clone();
        start.retain(|selector| Some(selector.attribute) != self.banned);
        let candidate = self.in_slot(old.rule.class, place, errors, |slot| match effort {
            Effort::Place => slot.placed(&start, 0.0),
            Effort::Centre => slot.placed(&start, tune("HEAT", 1.0)),
            _ => slot.improved(start, effort == Effort::Regrow),
        });
        if candidate.worth > f64::NEG_INFINITY {
            let changed = candidate.selectors != old.rule.selectors;
            let new = if changed {
                self.clause(candidate.selectors, old.rule.class)
            } else {
                old.clone()
            };
            if effort == Effort::Centre {
                self.draft.insert(place, new);
                return;
            }
            if self.offer(new, place) {
                return;
            }
        }
        // The new form may be refused for starving a later rule, where the old form would do.
        if self.limits.min_rows > 0.0 && self.banned.is_none() {
            self.offer_at(old, place);
        }
    }

    /// Adds a rule in its best place, if that pays and the limits allow.
    fn offer(&mut self, clause: Arc<Clause>, preferred: usize) -> bool {
        let best = self.draft.best_place(&clause, preferred);
        let second_try = self.limits.min_rows > 0.0 && best != preferred;
        self.offer_at(clause.clone(), best) || (second_try && self.offer_at(clause, preferred))
    }

    fn offer_at(&mut self, clause: Arc<Clause>, place: usize) -> bool {
        let (before, without, least) = (self.cost(), self.draft.clone(), self.limits.min_rows);
        self.draft.insert(place, clause);
        let (draft, own) = (&self.draft, &self.draft.clauses()[place].rows);
        let accepted = self.cost() < before - EPSILON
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
        for id in self.draft.constructed() {
            self.observer.check()?;
            let users: Vec<_> =
                self.draft.clauses().iter().filter(|clause| clause.uses(id)).collect();
            if !(2..=tune("USERS", 6.0) as usize).contains(&users.len())
                || users.iter().any(|clause| clause.rule.fixed)
            {
                continue;
            }
            let mut trial = Self { banned: Some(id), ..self.clone() };
            while let Some(place) = trial.draft.clauses().iter().position(|clause| clause.uses(id))
            {
                trial.revise(place, Effort::Regrow);
            }
            if trial.cost() < self.cost() - EPSILON {
                self.draft = trial.draft;
            }
        }
        Ok(())
    }

    /// Looks for new rules for each class, at the end of the list and at its head.
    pub fn add_rules(&mut self) -> Result<(), Error> {
        let classes = self
            .space
            .target()
            .ids()
            .filter(|&class| self.concept.is_none_or(|concept| concept == class));
        let mut seats: Vec<(ClassId, bool)> =
            classes.flat_map(|class| [(class, true), (class, false)]).collect();
        while !seats.is_empty()
            && self.limits.excess(self.draft.clauses().len() + 1, self.draft.conditions() + 1)
                == (0, 0)
        {
            self.observer.check()?;
            let errors = self.draft.errors();
            let found = seats.par_iter().with_max_len(1).filter_map(|&(class, last)| {
                let place =
                    if last { self.draft.clauses().len() } else { self.draft.first_free_place() };
                let candidate = self.in_slot(class, place, errors, |slot| {
                    let grown = slot.regrown(Vec::new(), -tune("SLACK", 10.0))?;
                    (grown.worth > -tune("SLACK", 10.0))
                        .then(|| slot.improved(grown.selectors, false))
                })?;
                Some((candidate.worth, self.clause(candidate.selectors, class), last))
            });
            let mut found: Vec<_> = found.collect();
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            seats.clear();
            for (_, clause, last) in found {
                let (class, clauses) = (clause.rule.class, self.draft.clauses());
                let after_kin = clauses
                    .iter()
                    .rposition(|c| c.rule.class == class)
                    .map_or(clauses.len(), |p| p + 1);
                if self.offer(clause, after_kin.max(self.draft.first_free_place())) {
                    seats.push((class, last));
                }
            }
            self.draft.settle_otherwise(self.concept);
        }
        Ok(())
    }
}
