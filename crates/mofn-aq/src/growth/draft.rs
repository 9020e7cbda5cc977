//! A list of rules that can be edited while its length is kept up to date.

use std::sync::Arc;

use mofn_core::{AttributeId, Bits, ClassId, Rule, RuleList, Selector};
use mofn_space::{Cost, DefinitionCosts, ErrorCode, Sides, Space, split_bits};
use rayon::prelude::*;

use super::sparse::Sparse;

/// A rule with the positions that it matches.
#[derive(Debug)]
pub(super) struct Clause {
    pub rule: Rule,
    pub rows: Bits,
    bits: f64,
    size: usize,
}

impl Clause {
    pub fn uses(&self, id: AttributeId) -> bool {
        self.rule.selectors.iter().any(|selector| selector.attribute == id)
    }
}

#[derive(Clone)]
pub(super) struct Draft<'a> {
    space: &'a Space,
    cost: &'a dyn Cost,
    pub code: ErrorCode,
    clauses: Vec<Arc<Clause>>,
    otherwise: ClassId,
    /// The positions that the list gets right.
    right: Bits,
    /// The positions that reach one place, so that working down the list need not start over.
    mark: (usize, Arc<Bits>),
    definitions: Arc<DefinitionCosts<'a>>,
    /// For each attribute, how many selectors and used definitions look at it.
    uses: Vec<u32>,
    model_bits: f64,
    conditions: usize,
}

impl<'a> Draft<'a> {
    pub fn new(space: &'a Space, cost: &'a dyn Cost, list: RuleList) -> Self {
        let mut draft = Self {
            space,
            cost,
            code: cost.error_code(space),
            clauses: Vec::new(),
            otherwise: list.otherwise,
            right: space.class_rows(list.otherwise).clone(),
            mark: (0, Arc::new(space.all().clone())),
            definitions: Arc::new(DefinitionCosts::new(space, cost)),
            uses: vec![0; space.schema().len()],
            model_bits: 0.0,
            conditions: 0,
        };
        let clauses: Vec<_> =
            list.rules.into_par_iter().with_min_len(4).map(|rule| draft.clause(rule)).collect();
        clauses.into_iter().rev().for_each(|clause| draft.insert(0, clause));
        draft
    }

    pub fn clause(&self, rule: Rule) -> Arc<Clause> {
        let (space, selectors) = (self.space, &rule.selectors);
        let size = selectors.iter().map(|selector| space.schema().selector_size(selector)).sum();
        let (rows, bits) = (space.rows_of_all(selectors), self.cost.rule_bits(space, selectors));
        Arc::new(Clause { rule, rows, bits, size })
    }

    pub fn list(&self) -> RuleList {
        RuleList {
            rules: self.clauses.iter().map(|c| c.rule.clone()).collect(),
            otherwise: self.otherwise,
        }
    }

    pub fn has_list_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|draft| draft.clauses.iter().map(|c| &c.rule));
        self.otherwise == other.otherwise && ours.eq(theirs)
    }

    pub fn clauses(&self) -> &[Arc<Clause>] {
        &self.clauses
    }

    pub fn place_of(&self, clause: &Arc<Clause>) -> Option<usize> {
        self.clauses.iter().position(|known| Arc::ptr_eq(known, clause))
    }

    pub fn errors(&self) -> f64 {
        self.space.weight(&(self.space.all() - &self.right))
    }

    pub fn conditions(&self) -> usize {
        self.conditions
    }

    /// The description length.
    pub fn bits(&self) -> f64 {
        self.model_bits + self.code.bits(self.errors())
    }

    /// The positions that reach `place`.
    pub fn open(&self, place: usize) -> Bits {
        let (start, open) =
            if self.mark.0 <= place { (self.mark.0, &*self.mark.1) } else { (0, self.space.all()) };
        self.clauses[start..place].iter().fold(open.clone(), |open, clause| open - &clause.rows)
    }

    /// Makes work at `place`, and soon after it, quick.
    pub fn mark(&mut self, place: usize) {
        if self.mark.0 != place {
            self.mark = (place, Arc::new(self.open(place)));
        }
    }

    /// Among `open`, what a new rule for `class` would put right, and what it would put wrong.
    pub fn stakes(&self, class: ClassId, open: &Bits) -> Sides {
        let own = self.space.class_rows(class);
        Sides { positive: (own - &self.right) & open, negative: (&self.right - own) & open }
    }

    pub fn insert(&mut self, place: usize, clause: Arc<Clause>) {
        self.mark(place);
        let decided = &clause.rows & &self.mark.1;
        self.right -= &decided;
        self.right |= &(decided & self.space.class_rows(clause.rule.class));
        self.account(&clause, true);
        self.clauses.insert(place, clause);
    }

    pub fn remove(&mut self, place: usize) -> Arc<Clause> {
        self.mark(place);
        let clause = self.clauses.remove(place);
        self.account(&clause, false);
        let freed = &clause.rows & &self.mark.1;
        self.right -= &freed;
        let mut still_free = Sparse::of(&freed);
        let later = self.clauses[place..].iter().map(|later| (&later.rows, later.rule.class));
        for (rows, class) in later.chain([(self.space.all(), self.otherwise)]) {
            let own = self.space.class_rows(class).words();
            still_free.take(rows, |place, word| self.right.insert_word(place, word & own[place]));
        }
        clause
    }

    /// Makes `otherwise` the heaviest class of the positions that reach it, unless that is the
    /// `concept` that the rules are for.
    pub fn settle_otherwise(&mut self, concept: Option<ClassId>) {
        let open = self.open(self.clauses.len());
        let heaviest = self.space.majority(&open, self.otherwise);
        if Some(heaviest) != concept {
            self.otherwise = heaviest;
        }
        self.right -= &open;
        self.right |= &(open & self.space.class_rows(self.otherwise));
    }

    /// The bits that a set tells about `class`, by its rows and whatever the class weights.
    fn told(&self, class: ClassId, rows: &Bits) -> f64 {
        let sides = |rows| {
            let weights = self.space.evidence(rows);
            (weights[class.index()], weights.iter().sum::<f64>() - weights[class.index()])
        };
        split_bits(sides(self.space.all()), sides(rows))
    }

    /// The bits that a rule tells about its class, beyond those that could be chance.
    pub fn signal(&self, clause: &Clause) -> f64 {
        let used = clause.rule.selectors.iter().flat_map(Selector::attributes);
        let bits = clause.bits + self.definitions.added(used, |_| false).0;
        self.told(clause.rule.class, &clause.rows) - self.space.prior().signal * bits
    }

    /// Whether the list as a whole, or any one rule, tells more than chance could. Errors are priced
    /// too steeply to rule out chance on their own.
    pub fn shows_signal(&self) -> bool {
        let chance = self.space.prior().signal * self.model_bits;
        self.clauses.iter().any(|clause| self.signal(clause) > 0.0)
            || self.told(self.otherwise, &self.open(self.clauses.len())) > chance
    }

    /// How many rules, other than fixed ones, decide fewer than `least` observations.
    pub fn too_light(&self, least: f64) -> usize {
        let mut open = self.space.all().clone();
        let light = |clause: &&Arc<Clause>| {
            let decided = self.space.observations(&(&open & &clause.rows));
            open -= &clause.rows;
            decided < least && !clause.rule.fixed
        };
        if least > 0.0 { self.clauses.iter().filter(light).count() } else { 0 }
    }

    /// The place after the last fixed rule. A new rule before that could overrule it.
    pub fn first_free_place(&self) -> usize {
        self.clauses.iter().rposition(|clause| clause.rule.fixed).map_or(0, |place| place + 1)
    }

    /// The place where a new rule puts most right; the nearest to `preferred` among equals. It does
    /// not move ahead of a fixed rule that `preferred` is behind.
    pub fn best_place(&self, clause: &Clause, preferred: usize) -> usize {
        let stakes = self.stakes(clause.rule.class, &clause.rows);
        let (mended, spoiled) = stakes.weights(self.space);
        let mut sides = [(Sparse::of(&stakes.positive), 1.0), (Sparse::of(&stakes.negative), -1.0)];
        let floor = self.clauses[..preferred]
            .iter()
            .rposition(|c| c.rule.fixed)
            .map_or(0, |place| place + 1);
        let mut gain = mended - spoiled;
        let mut best = (gain, 0);
        for (place, earlier) in (1..).zip(&self.clauses) {
            for (side, sign) in &mut sides {
                gain -= *sign * side.take_weight(self.space, &earlier.rows);
            }
            if place <= floor
                || gain > best.0 + 1e-9
                || (gain > best.0 - 1e-9 && place <= preferred)
            {
                best = (gain, place);
            }
        }
        best.1
    }

    /// The bits and conditions of the definitions that a use of some attributes would add.
    #[inline]
    pub fn added_by(&self, used: impl IntoIterator<Item = AttributeId>) -> (f64, usize) {
        self.definitions.added(used, |id| self.uses[id.index()] > 0)
    }

    /// The constructed attributes that the rules use directly.
    pub fn constructed(&self) -> Vec<AttributeId> {
        let definitions = self.space.schema().definitions().map(|(id, _)| id);
        definitions
            .filter(|&id| self.uses[id.index()] > 0 && self.clauses.iter().any(|c| c.uses(id)))
            .collect()
    }

    fn account(&mut self, clause: &Clause, adding: bool) {
        let mut pending: Vec<AttributeId> =
            clause.rule.selectors.iter().flat_map(Selector::attributes).collect();
        let (mut bits, mut size) = (clause.bits, clause.size);
        while let Some(id) = pending.pop() {
            let uses = &mut self.uses[id.index()];
            *uses = if adding { *uses + 1 } else { *uses - 1 };
            if *uses == u32::from(adding)
                && let Some(price) = self.definitions.own(id)
            {
                (bits, size) = (bits + price.bits, size + price.size);
                pending.extend(&price.parts);
            }
        }
        self.model_bits += if adding { bits } else { -bits };
        self.conditions = if adding { self.conditions + size } else { self.conditions - size };
    }
}
