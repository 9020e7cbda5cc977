//! Revising a list of rules for as long as its description gets shorter.

use mofn_core::{AttributeId, ClassId, Error, Observer, Rule, RuleList, Space, tune};
use rayon::prelude::*;

use super::Limits;
use super::draft::{Clause, Draft};
use super::slot::{EPSILON, Slot, Tariff};

#[derive(Clone)]
pub(super) struct Revision<'a> {
    space: &'a Space,
    observer: &'a dyn Observer,
    draft: Draft<'a>,
    limits: Limits,
    per_condition: f64,
    /// An attribute that rules must do without.
    banned: Option<AttributeId>,
}

/// What to do with a rule that has been taken out of the list.
#[derive(Clone, Copy, PartialEq)]
enum Effort {
    Regrow,
    Climb,
    Place,
    Centre,
}

impl<'a> Revision<'a> {
    pub fn run(
        space: &'a Space,
        list: RuleList,
        limits: Limits,
        observer: &'a dyn Observer,
    ) -> Result<RuleList, Error> {
        let draft = Draft::new(space, list);
        let mut revision =
            Self { space, observer, draft, limits, per_condition: 0.0, banned: None };
        revision.settle()?;
        if tune("HEAT", 0.0) > 0.0 {
            revision.revise_each(Effort::Centre)?;
        }
        Ok(revision.draft.list())
    }

    fn cost(&self) -> f64 {
        self.draft.bits() + self.per_condition * self.draft.conditions() as f64
    }

    fn settle(&mut self) -> Result<(), Error> {
        for pass in 0..tune("PASSES", 3.0) as usize {
            let before = self.cost();
            self.revise_each(if pass < tune("REGROW", 9.0) as usize {
                Effort::Regrow
            } else {
                Effort::Climb
            })?;
            self.drop_attributes()?;
            self.draft.settle_otherwise();
            if tune("ADD", 1.0) > 0.0 {
                self.add_rules()?;
            }
            self.revise_each(Effort::Place)?;
            if self.cost() > before * (1.0 - tune("CONV", 0.002)) {
                break;
            }
        }
        let empty = RuleList {
            rules: Vec::new(),
            otherwise: self.space.majority(self.space.all(), self.draft.otherwise()),
        };
        let empty = Draft::new(self.space, empty);
        if empty.bits() <= self.cost() {
            self.draft = empty;
        }
        Ok(())
    }

    fn revise_each(&mut self, effort: Effort) -> Result<(), Error> {
        let mut pending = self.draft.clauses().to_vec();
        if tune("BACK", 0.0) > 0.0 {
            pending.reverse();
        }
        for clause in pending {
            self.observer.check()?;
            if let Some(place) =
                self.draft.clauses().iter().position(|c| std::sync::Arc::ptr_eq(c, &clause))
            {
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
            per_condition: self.per_condition,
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
            Effort::Centre => slot.placed(&start, tune("HEAT", 0.0)),
            _ => slot.improved(start, effort == Effort::Regrow),
        });
        if candidate.worth > f64::NEG_INFINITY {
            let same = candidate.selectors == old.rule.selectors;
            let new = if same {
                old
            } else {
                Clause::new(self.space, Rule::new(candidate.selectors, old.rule.class))
            };
            if effort == Effort::Centre {
                self.draft.insert(place, new);
            } else {
                self.offer(new, place);
            }
        }
    }

    /// Adds a rule in its best place, if that pays.
    fn offer(&mut self, clause: std::sync::Arc<Clause>, preferred: usize) -> bool {
        let (before, without) = (self.cost(), self.draft.clone());
        self.draft.insert(self.draft.best_place(&clause, preferred), clause);
        let pays = self.cost() < before - EPSILON;
        if !pays {
            self.draft = without;
        }
        pays
    }

    /// Tries to do without each constructed attribute.
    fn drop_attributes(&mut self) -> Result<(), Error> {
        for id in self.draft.constructed() {
            self.observer.check()?;
            let mut trial = Self { banned: Some(id), ..self.clone() };
            let users = self.draft.clauses().iter().filter(|clause| clause.uses(id)).count();
            // Revising a rule already weighs a definition that only it uses.
            if users < 2 || users > tune("USERS", 6.0) as usize {
                continue;
            }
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
    fn add_rules(&mut self) -> Result<(), Error> {
        let mut seats: Vec<(ClassId, bool)> =
            self.space.target().ids().flat_map(|c| [(c, true), (c, false)]).collect();
        while !seats.is_empty() {
            self.observer.check()?;
            let errors = self.draft.errors();
            let found = seats.par_iter().with_max_len(1).filter_map(|&(class, last)| {
                let place = if last { self.draft.clauses().len() } else { 0 };
                let candidate = self.in_slot(class, place, errors, |slot| {
                    let grown = slot.regrown(Vec::new(), -tune("SLACK", 10.0))?;
                    (grown.worth > -tune("SLACK", 10.0))
                        .then(|| slot.improved(grown.selectors, false))
                })?;
                Some((
                    candidate.worth,
                    Clause::new(self.space, Rule::new(candidate.selectors, class)),
                    last,
                ))
            });
            let mut found: Vec<_> = found.collect();
            found.sort_by(|a, b| b.0.total_cmp(&a.0));
            seats.clear();
            for (_, clause, last) in found {
                let class = clause.rule.class;
                let after_kin =
                    self.draft.clauses().iter().rposition(|c| c.rule.class == class).map(|p| p + 1);
                if self.offer(clause, after_kin.unwrap_or(self.draft.clauses().len())) {
                    seats.push((class, last));
                }
            }
            self.draft.settle_otherwise();
        }
        Ok(())
    }
}
