//! Hill-climbing on the items of a count.

use mofn_core::{AttributeId, Observer, Selector, with_vectors};
use mofn_space::{Cost, DefinitionCosts, Scan, Sides, Space, entropy_bits, fast_entropy_bits};

use super::levels::{Count, cut_errors};
use super::two_sides;

/// What a climb makes small: a weighted sum of three costs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    /// The weight of the bits for the class, given the count.
    pub entropy: f64,
    /// The cost of each error of the best "at least M".
    pub per_error: f64,
    /// The weight of the bits for the count itself.
    pub bits: f64,
}

impl Aim {
    /// The aim that suits any concept on a count.
    pub const INFORMATION: Self = Self { entropy: 1.0, per_error: 0.0, bits: 1.0 };
}

/// The count that a climb ends at.
#[derive(Clone, Debug)]
pub(super) struct Optimum {
    pub items: Vec<Selector>,
    /// How much less it costs than no count at all.
    pub saved: f64,
}

/// A search in a space that [`Space::sample`] made.
pub(super) struct Climb<'a> {
    space: &'a Space,
    sides: Sides,
    aim: Aim,
    most_items: usize,
    cost: &'a dyn Cost,
    definitions: DefinitionCosts<'a>,
    observer: &'a dyn Observer,
}

impl<'a> Climb<'a> {
    pub fn new(
        sample: &'a Space,
        cost: &'a dyn Cost,
        aim: Aim,
        most_items: usize,
        observer: &'a dyn Observer,
    ) -> Self {
        let (sides, definitions) = (two_sides(sample), DefinitionCosts::new(sample, cost));
        Self { space: sample, sides, aim, most_items, cost, definitions, observer }
    }

    pub fn cost_of(&self, items: Vec<Selector>) -> f64 {
        self.cost(&Count::of(self.space, &self.sides, items))
    }

    pub fn cost(&self, count: &Count) -> f64 {
        let (space, size, weights) = (self.space, count.items.len(), count.weights(self.space));
        let items =
            self.cost.count_bits(space, &Vec::from_iter(count.items.iter().map(|item| &item.0)));
        let used = count.items.iter().map(|item| item.0.attribute);
        let (definitions, _) = self.definitions.added(used, |_| false);
        let entropy: f64 = weights.iter().map(|&(p, n)| entropy_bits(p, n)).sum();
        let errors = cut_errors(&weights).into_iter().fold(f64::INFINITY, f64::min);
        self.aim.entropy * entropy
            + self.aim.per_error * errors
            + self.aim.bits * (items + definitions + self.space.prior().level * size as f64)
    }

    /// Climbs from `start`.
    pub fn from(&self, start: Vec<Selector>) -> Optimum {
        let count = Count::of(self.space, &self.sides, start);
        let mut best = (self.cost(&count), count);
        while best.1.items.len() > self.most_items {
            let smaller = (0..best.1.items.len()).map(|place| best.1.without(place));
            best = smaller
                .map(|c| (self.cost(&c), c))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or(best);
        }
        let mut shortlist = Vec::new();
        self.extend(&mut best, &mut shortlist);
        self.sweep(&mut best, &shortlist);
        Optimum { saved: self.cost_of(Vec::new()) - best.0, items: best.1.selectors() }
    }

    /// Adds items while that pays, looking a little past the first that does not. Most steps look
    /// only at the `shortlist`: the attributes that did best at the last step that looked at all.
    fn extend(&self, best: &mut (f64, Count), shortlist: &mut Vec<AttributeId>) {
        let (mut count, mut misses) = (best.1.clone(), 0);
        while count.items.len() < self.most_items
            && misses < self.space.budgets().failed_items
            && !self.observer.cancelled()
        {
            let size = count.items.len();
            let at_all = shortlist.is_empty()
                || misses > 0
                || size <= self.space.budgets().count_shortlist / 2
                || size % (self.space.budgets().count_shortlist / 2) == 0;
            let scan = if at_all {
                self.space.scan(&count.levels)
            } else {
                self.space.scan_among(shortlist, &count.levels)
            };
            let scores = self.scores(&scan, &count);
            if at_all {
                *shortlist = scan.leaders(&scores, self.space.budgets().count_shortlist, |id| {
                    -self.definition_cost(id)
                });
            }
            let Some(item) = self.best_item(&count, &scan, &scores) else { break };
            count = count.with(self.space, item);
            let cost = self.cost(&count);
            misses += 1;
            if cost < best.0 {
                (*best, misses) = ((cost, count.clone()), 0);
            }
        }
    }

    /// Drops or replaces each item in turn, where that pays.
    fn sweep(&self, best: &mut (f64, Count), shortlist: &[AttributeId]) {
        // A full count has never looked for more items, and so has no shortlist to trust.
        let at_all = shortlist.is_empty()
            || (best.1.items.len() == self.most_items
                && self.most_items < self.space.budgets().count_shortlist * 2);
        for item in best.1.items.iter().map(|item| item.0.clone()).collect::<Vec<_>>() {
            let Some(place) = best.1.find(&item) else { continue };
            let shorter = best.1.without(place);
            let scan = match at_all {
                true => self.space.scan(&shorter.levels),
                false => {
                    self.space.scan_among(&[shortlist, &[item.attribute]].concat(), &shorter.levels)
                }
            };
            let (dropped, scores) = (self.cost(&shorter), self.scores(&scan, &shorter));
            // Putting the same item back is the usual outcome, and changes nothing.
            let new = self.best_item(&shorter, &scan, &scores).filter(|new| *new != item);
            let replaced = new.map(|new| shorter.clone().with(self.space, new));
            for (cost, count) in replaced
                .map(|count| (self.cost(&count), count))
                .into_iter()
                .chain([(dropped, shorter)])
            {
                if cost < best.0 - 1e-6 {
                    *best = (cost, count);
                }
            }
        }
    }

    fn definition_cost(&self, id: AttributeId) -> f32 {
        (self.aim.bits * self.definitions.added([id], |_| false).0) as f32
    }

    /// Minus the cost, give or take a constant, if each selector of a scan joined `count`.
    fn scores(&self, scan: &Scan<'_>, count: &Count) -> [Vec<f32>; 2] {
        let per_bit = self.aim.bits * self.space.prior().count;
        let mut scores = scan.bits().clone();
        scores.iter_mut().flatten().for_each(|bits| *bits *= -per_bit as f32);
        subtract_entropy(scan, count.levels.len(), self.aim.entropy as f32, &mut scores);
        if self.aim.per_error > 0.0 {
            subtract_errors(
                scan,
                &cut_errors(&count.weights(self.space)),
                self.aim.per_error as f32,
                &mut scores,
            );
        }
        scores
    }

    fn best_item(
        &self,
        count: &Count,
        scan: &Scan<'_>,
        scores: &[Vec<f32>; 2],
    ) -> Option<Selector> {
        let on = |id| count.items.iter().filter(|item| item.0.attribute == id).count();
        let mut spent: Vec<AttributeId> = count
            .items
            .iter()
            .map(|item| item.0.attribute)
            .filter(|&id| on(id) >= self.space.prior().alike_items)
            .collect();
        loop {
            let choice = scan.best(scores, |id| {
                if spent.contains(&id) { f32::NEG_INFINITY } else { -self.definition_cost(id) }
            })?;
            if !count.repeats(self.space, &choice.selector) {
                return Some(choice.selector);
            }
            spent.push(choice.selector.attribute);
        }
    }
}

/// Takes from each selector's score the bits for the class, were it to join the count.
fn subtract_entropy(
    scan: &Scan<'_>,
    levels: usize,
    weight: f32,
    [inside, outside]: &mut [Vec<f32>; 2],
) {
    let splits = scan.splits();
    let nothing = vec![0.0; splits];
    let level = |level: Option<usize>| match level.filter(|&level| level < levels) {
        Some(level) => (scan.totals(level), scan.inside(level)),
        None => ((0.0, 0.0), (&nothing[..], &nothing[..])),
    };
    for new in 0..=levels {
        // A level keeps those that the item misses, and gains those that it lifts from below.
        let ((same_p, same_n), (sp, sn)) = level(Some(new));
        let ((below_p, below_n), (bp, bn)) = level(new.checked_sub(1));
        if same_p + below_p == 0.0 || same_n + below_n == 0.0 {
            continue;
        }
        with_vectors(
            #[inline(always)]
            || {
                let (inside, outside) = (&mut inside[..splits], &mut outside[..splits]);
                let (sp, sn, bp, bn) = (&sp[..splits], &sn[..splits], &bp[..splits], &bn[..splits]);
                for i in 0..splits {
                    let (p, n) = (bp[i] - sp[i], bn[i] - sn[i]);
                    inside[i] -= weight * fast_entropy_bits(same_p + p, same_n + n);
                    outside[i] -= weight * fast_entropy_bits(below_p - p, below_n - n);
                }
            },
        );
    }
}

/// Takes from each selector's score the errors of the best cut, were it to join the count.
/// `errors` are those of each cut without it.
fn subtract_errors(
    scan: &Scan<'_>,
    errors: &[f64],
    weight: f32,
    [inside, outside]: &mut [Vec<f32>; 2],
) {
    let mut fewest = vec![[f32::INFINITY; 2]; scan.splits()];
    for (level, &errors) in errors[1..].iter().enumerate() {
        // Only the level just below the cut can be lifted over it.
        let ((all_p, all_n), (positives, negatives)) = (scan.totals(level), scan.inside(level));
        for (fewest, (p, n)) in fewest.iter_mut().zip(positives.iter().zip(negatives)) {
            let gains = [p - n, (all_p - p) - (all_n - n)];
            (0..2).for_each(|side| fewest[side] = fewest[side].min(errors as f32 - gains[side]));
        }
    }
    for ((inside, outside), fewest) in inside.iter_mut().zip(outside).zip(fewest) {
        (*inside, *outside) = (*inside - weight * fewest[0], *outside - weight * fewest[1]);
    }
}

/// The bits for a positive and for a negative, among so many of each.
pub(super) fn surprise((positives, negatives): (f64, f64)) -> [f64; 2] {
    [positives, negatives].map(|side| ((positives + negatives + 1.0) / (side + 0.5)).log2())
}

/// The items with each numeric threshold moved to its best place on the raw values.
pub(super) fn placed(
    space: &Space,
    cost: &dyn Cost,
    sides: &Sides,
    items: Vec<Selector>,
) -> Vec<Selector> {
    let numeric = |item: &Selector| space.is_fine_grained(item.attribute) && !cost.is_given(item);
    if !items.iter().any(numeric) {
        return items;
    }
    let (mut count, rows) = (Count::of(space, sides, items.clone()), sides.both());
    for item in items.iter().filter(|item| numeric(item)) {
        let Some(place) = count.find(item) else { continue };
        let bits: Vec<[f64; 2]> = count.weights(space).into_iter().map(surprise).collect();
        let others = count.without(place);
        let gain = |position: usize| {
            let negative = sides.negative.contains(position);
            let level = others.items.iter().filter(|item| item.1.contains(position)).count();
            bits[level][usize::from(negative)] - bits[level + 1][usize::from(negative)]
        };
        let moved = space.placed(item, &rows, |position| space.prior().trust * gain(position));
        if !others.repeats(space, &moved) {
            count = others.with(space, moved);
        }
    }
    count.selectors()
}
