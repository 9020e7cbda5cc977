//! The search for one rule, given what covering each example would gain or lose.

use std::iter::once;

use mofn_core::{AttributeId, Bits, Selector};
use mofn_space::{Cost, Scan, Sides, Space};
use rayon::prelude::*;

use super::draft::Draft;

/// What errors, conditions and definitions cost one rule.
#[derive(Clone)]
pub(super) struct Prices<'a> {
    /// The bits that one error costs.
    pub per_error: f64,
    /// Extra bits for each condition, which press a list towards its limits.
    pub per_condition: f64,
    /// The most conditions that the rule may add.
    pub room: usize,
    /// The other rules, which have paid for the definitions that they use. Without them, all are free.
    pub others: Option<&'a Draft<'a>>,
    /// The attributes that the rule may not use.
    pub barred: &'a [AttributeId],
    /// The positions that reach the rule, and how many observations it must decide.
    pub min_rows: Option<(&'a Bits, f64)>,
}

impl Prices<'_> {
    pub fn free(per_error: f64) -> Self {
        Self {
            per_error,
            per_condition: 0.0,
            room: usize::MAX,
            others: None,
            barred: &[],
            min_rows: None,
        }
    }

    /// The bits and conditions of the definitions that a use of some attributes adds.
    #[inline]
    fn definitions(&self, used: impl Iterator<Item = AttributeId>) -> (f64, usize) {
        let mut barred = false;
        let used = used.inspect(|id| barred |= self.barred.contains(id));
        let (bits, size) = self.others.map_or((0.0, 0), |others| others.added_by(used));
        (if barred { f64::INFINITY } else { bits }, size)
    }
}

/// A rule being searched for.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub selectors: Vec<Selector>,
    /// The weight of the positives that it covers.
    pub positives: f64,
    pub negatives: f64,
    /// The bits that it takes to state.
    pub cost: f64,
    /// The bits that it saves; minus infinity if it breaks a limit.
    pub worth: f64,
}

/// The search for the rule at one place in a list: the positives would become right if the rule
/// covered them, and the negatives wrong.
pub(super) struct Grower<'a> {
    pub space: &'a Space,
    cost: &'a dyn Cost,
    pub sides: Sides,
    pub prices: Prices<'a>,
    /// The attributes to look at; all, if this is empty.
    pub shortlist: Vec<AttributeId>,
}

/// The least gain, in bits, that counts as one and not as rounding.
pub(super) const EPSILON: f64 = 1e-6;

impl<'a> Grower<'a> {
    pub fn new(space: &'a Space, cost: &'a dyn Cost, sides: Sides, prices: Prices<'a>) -> Self {
        Self { space, cost, sides, prices, shortlist: Vec::new() }
    }

    pub fn scan(&self, rows: &Bits) -> Scan<'a> {
        let sides = [self.sides.within(rows)];
        if self.shortlist.is_empty() {
            self.space.scan(&sides)
        } else {
            self.space.scan_among(&self.shortlist, &sides)
        }
    }

    /// The grower for changing one rule, if there are attributes enough to make a shortlist: those of
    /// the rule, and those that tell most within it and among the examples that it nearly covers.
    fn around(&self, selectors: &[Selector]) -> Option<Self> {
        self.space.attributes().nth(4 * self.space.budgets().rule_shortlist)?;
        let (mut covered, mut near) = (self.space.all().clone(), self.space.all().clone());
        for rows in self.space.one_sided(selectors).iter().map(|selector| self.space.rows(selector))
        {
            near = (near & &rows) | &covered;
            covered &= &rows;
        }
        let mut shortlist: Vec<AttributeId> =
            selectors.iter().map(|selector| selector.attribute).collect();
        let (within, nearby) =
            rayon::join(|| self.most_telling(&covered), || self.most_telling(&near));
        shortlist.extend(within.into_iter().chain(nearby));
        Some(Self {
            shortlist,
            ..Self::new(self.space, self.cost, self.sides.clone(), self.prices.clone())
        })
    }

    fn most_telling(&self, rows: &Bits) -> Vec<AttributeId> {
        let mut saved = self.space.savings(&self.sides.within(rows));
        let mut ids: Vec<AttributeId> = self.space.attributes().collect();
        for &id in &ids {
            saved[id.index()] -= f64::from(self.space.prior().toll) * self.definition(id).0;
        }
        ids.sort_by(|a, b| saved[b.index()].total_cmp(&saved[a.index()]));
        ids.truncate(self.space.budgets().rule_shortlist);
        ids
    }

    pub fn assess(&self, selectors: Vec<Selector>) -> Candidate {
        let rows = self.space.rows_of_all(&selectors);
        self.assess_rows(selectors, &rows)
    }

    pub fn assess_rows(&self, selectors: Vec<Selector>, rows: &Bits) -> Candidate {
        let Self { space, sides, prices, .. } = self;
        let positives = space.weight_of_both(rows, &sides.positive);
        let negatives = space.weight_of_both(rows, &sides.negative);
        let (bits, mut size) = prices.definitions(selectors.iter().flat_map(Selector::attributes));
        size += selectors.iter().map(|s| space.schema().selector_size(s)).sum::<usize>();
        let cost =
            self.cost.rule_bits(space, &selectors) + bits + prices.per_condition * size as f64;
        let large_enough =
            prices.min_rows.is_none_or(|(open, least)| space.observations(&(rows & open)) >= least);
        let allowed = large_enough && size <= prices.room && !selectors.is_empty();
        let worth = if allowed {
            prices.per_error * (positives - negatives) - cost
        } else {
            f64::NEG_INFINITY
        };
        Candidate { selectors, positives, negatives, cost, worth }
    }

    /// `rule`, which covers `rows`, with one more selector; and the rows that it then covers.
    pub fn extended(&self, rule: &Candidate, rows: &Bits, new: Selector) -> (Candidate, Bits) {
        let rows = self.space.rows_among(&new, rows);
        let mut selectors = Vec::with_capacity(rule.selectors.len() + 1);
        selectors.extend_from_slice(&rule.selectors);
        self.space.conjoin(&mut selectors, new);
        (self.assess_rows(selectors, &rows), rows)
    }

    /// The bits and conditions that using one attribute adds. Most are inputs, which add none.
    #[inline]
    fn definition(&self, id: AttributeId) -> (f64, usize) {
        self.space.schema().definition(id).map_or((0.0, 0), |_| self.prices.definitions(once(id)))
    }

    /// What using an attribute adds to the score of a selector that joins `selectors`.
    pub fn bonus(&self, selectors: &[Selector], id: AttributeId) -> f32 {
        let (bits, size) = self.definition(id);
        if bits == 0.0 || selectors.iter().any(|selector| selector.attribute == id) {
            0.0
        } else if size + selectors.len() >= self.prices.room {
            f32::NEG_INFINITY
        } else {
            -(bits + self.prices.per_condition * size as f64) as f32
        }
    }

    /// Grows a rule from nothing, and keeps the step with the best m-estimate of its precision.
    pub fn most_precise(&self) -> Option<Candidate> {
        let (positives, negatives) = self.sides.weights(self.space);
        let m = self.space.prior().m_estimate.max(self.space.prior().m_share * positives);
        let estimate = |p: f64, n: f64| (p + m * positives / (positives + negatives)) / (p + n + m);
        let mut best = 0.0;
        let mut steps = self.grow(Vec::new(), |step| {
            best = estimate(step.positives, step.negatives).max(best);
            estimate(step.positives, 0.0) > best
        });
        if let Some(last) = steps.last().filter(|last| last.negatives > last.positives / 2.0) {
            steps.extend(self.trimmed(&last.selectors));
        }
        // A class smaller than a bin may lie within one, where growth can only pick at it by chance.
        if positives * (Space::BINS as f64) < positives + negatives {
            steps.extend(self.trimmed(&[]));
        }
        let worthwhile = steps.iter().any(|step| step.worth > 0.0);
        let steps = steps.into_iter().skip(1).filter(|step| step.worth > 0.0 || !worthwhile);
        steps.min_by(|a, b| {
            estimate(b.positives, b.negatives).total_cmp(&estimate(a.positives, a.negatives))
        })
    }

    /// The rule narrowed on one attribute to the raw values of its positives. A class that lies
    /// within one bin can be set apart in no other way.
    fn trimmed(&self, selectors: &[Selector]) -> Option<Candidate> {
        /// The most attributes tried, and the most positives that one class's bin could hold.
        const MOST: (usize, usize) = (8, 1 << 14);
        let space = self.space;
        let covered = space.rows_of_all(selectors) & &self.sides.positive;
        let own = selectors.iter().map(|selector| selector.attribute);
        let others = space.attributes().filter(|&id| selectors.iter().all(|s| s.attribute != id));
        let fine = own
            .chain(others)
            .filter(|&id| space.is_fine_grained(id) && covered.count() <= MOST.1)
            .take(MOST.0);
        let narrowed = fine.map(|id| {
            self.assess(space.merged(selectors.iter().cloned().chain([space.span(id, &covered)])))
        });
        let narrowed = best(narrowed)
            .filter(|rule| !selectors.is_empty() || rule.negatives < 4.0 * rule.positives)?;
        best([
            self.assess(self.placed(&narrowed.selectors, 1.0)),
            self.assess(self.placed(selectors, 1.0)),
            narrowed,
        ])
    }

    /// Grows a rule from `start`, and keeps the step that is worth most. It stops where no further
    /// step could be worth more than `bar`.
    pub fn regrown(&self, start: Vec<Selector>, mut bar: f64) -> Option<Candidate> {
        let steps = self.grow(start, |step| {
            bar = bar.max(step.worth);
            let size: usize =
                step.selectors.iter().map(|s| self.space.schema().selector_size(s)).sum();
            size < self.prices.room
                && self.prices.per_error * step.positives
                    - step.cost
                    - self.space.cheapest_selector()
                    > bar
        });
        best(steps)
    }

    /// `selectors` as they are or with the best one added, whichever is worth more.
    fn completed(&self, selectors: Vec<Selector>, bar: f64) -> Option<Candidate> {
        let rows = self.space.rows_of_all(&selectors);
        let bare = self.assess_rows(selectors, &rows);
        if self.prices.per_error * bare.positives - bare.cost - self.space.cheapest_selector()
            <= bar.max(bare.worth)
        {
            return Some(bare);
        }
        let scan = self.scan(&rows);
        let per_error = self.prices.per_error as f32;
        let scores = scan.scores(
            #[inline(always)]
            move |p, n, bits| per_error * (p - n) - bits,
        );
        let choice = scan.best(&scores, |id| self.bonus(&bare.selectors, id));
        let longer = choice.map(|choice| self.extended(&bare, &rows, choice.selector).0);
        best([bare].into_iter().chain(longer))
    }

    /// Climbs from a rule: by regrowing it, and by adding, dropping or replacing one selector.
    pub fn improved(&self, selectors: Vec<Selector>, regrow: bool) -> Candidate {
        self.around(&selectors).as_ref().unwrap_or(self).climbed(selectors, regrow)
    }

    fn climbed(&self, selectors: Vec<Selector>, regrow: bool) -> Candidate {
        let mut current = self.assess(selectors);
        // What has been completed once has nothing better to give than the current rule.
        let mut tried: Vec<Vec<Selector>> = Vec::new();
        for step in 0.. {
            let mut stems = stems(self.space, &current.selectors);
            stems.retain(|stem| !tried.contains(stem));
            let moves = (0..stems.len() + 1 + usize::from(regrow && step == 0))
                .into_par_iter()
                .with_max_len(1);
            let moves = moves.map(|place| match place.checked_sub(stems.len()) {
                Some(0) => self.regrown(current.selectors.clone(), current.worth),
                Some(_) => self.regrown(Vec::new(), current.worth),
                None => self.completed(stems[place].clone(), current.worth),
            });
            match best(moves.collect::<Vec<_>>().into_iter().flatten()) {
                Some(better) if better.worth > current.worth + EPSILON => current = better,
                _ => break,
            }
            tried.append(&mut stems);
        }
        current
    }

    /// The rule with each numeric threshold moved to its best place on the raw values. `trust` is
    /// the share of an error's cost that counts as evidence for a place.
    pub fn placed(&self, selectors: &[Selector], trust: f64) -> Vec<Selector> {
        let (mut sides, stake) = (self.space.one_sided(selectors), trust * self.prices.per_error);
        let unmoved = sides.clone();
        for place in 0..sides.len() {
            if self.space.schema().domain(sides[place].attribute).size().is_none()
                && !self.cost.is_given(&sides[place])
            {
                let selector = sides.remove(place);
                let rows = self.space.rows_of_all(&sides) & &self.sides.both();
                let gain =
                    |position| if self.sides.positive.contains(position) { stake } else { -stake };
                sides.insert(place, self.space.placed(&selector, &rows, gain));
            }
        }
        if sides == unmoved { selectors.to_vec() } else { self.space.merged(sides) }
    }
}

/// A conjunction without each of its selectors in turn. The two sides of an interval go one by one.
pub(super) fn stems(space: &Space, selectors: &[Selector]) -> Vec<Vec<Selector>> {
    let sides = space.one_sided(selectors);
    let without = |place| {
        let others = sides.iter().enumerate().filter(|(other, _)| *other != place);
        space.merged(others.map(|(_, selector)| selector.clone()))
    };
    (0..sides.len()).map(without).collect()
}

/// The first of the candidates that are worth most.
fn best(candidates: impl IntoIterator<Item = Candidate>) -> Option<Candidate> {
    candidates.into_iter().min_by(|a, b| b.worth.total_cmp(&a.worth))
}
