//! Hill-climbing on the items of a count.

use mofn_core::{
    Bits, Observer, Scan, Selector, Sides, Space, entropy_bits, fast_entropy_bits, tune,
    with_vectors,
};

use super::two_sides;

/// A count that no single change improves.
#[derive(Clone, Debug)]
pub(super) struct Summit {
    pub items: Vec<Selector>,
    /// The bits that it saves on the sample.
    pub saved: f64,
}

pub(super) struct Climb<'a> {
    space: &'a Space,
    sides: Sides,
    most_items: usize,
    /// The bits for each attribute's definition.
    dues: Vec<f64>,
    observer: &'a dyn Observer,
}

/// Some items, and the examples at each value of their count.
#[derive(Clone)]
struct Count {
    items: Vec<(Selector, Bits)>,
    levels: Vec<Sides>,
}

impl Count {
    fn of(space: &Space, sides: &Sides, items: Vec<Selector>) -> Self {
        items
            .into_iter()
            .fold(Self { items: Vec::new(), levels: vec![sides.clone()] }, |count, item| {
                count.with(space, item)
            })
    }

    fn with(mut self, space: &Space, item: Selector) -> Self {
        let rows = space.rows(&item);
        self.levels.push(Sides { positive: space.none(), negative: space.none() });
        for level in (1..self.levels.len()).rev() {
            let (lower, upper) = self.levels.split_at_mut(level);
            lower[level - 1].shift(&rows, &mut upper[0]);
        }
        self.items.push((item, rows));
        self
    }

    fn without(&self, place: usize) -> Self {
        let mut count = self.clone();
        let (_, rows) = count.items.remove(place);
        for level in 1..count.levels.len() {
            let (lower, upper) = count.levels.split_at_mut(level);
            upper[0].shift(&rows, &mut lower[level - 1]);
        }
        count.levels.pop();
        count
    }

    fn weights(&self, space: &Space) -> impl Iterator<Item = (f64, f64)> {
        self.levels
            .iter()
            .map(|level| (space.weight(&level.positive), space.weight(&level.negative)))
    }

    fn selectors(self) -> Vec<Selector> {
        let mut items: Vec<Selector> = self.items.into_iter().map(|item| item.0).collect();
        items.sort_by(|a, b| {
            a.attribute.cmp(&b.attribute).then(
                a.test.span().partial_cmp(&b.test.span()).unwrap_or(std::cmp::Ordering::Equal),
            )
        });
        items
    }
}

impl<'a> Climb<'a> {
    pub fn new(sample: &'a Space, most_items: usize, observer: &'a dyn Observer) -> Self {
        let dues = sample
            .schema()
            .ids()
            .map(|id| if sample.is_active(id) { sample.construction_bits(id) } else { 0.0 })
            .collect();
        Self { space: sample, dues, sides: two_sides(sample), most_items, observer }
    }

    /// The bits for the class given the count, and for the count and its levels.
    fn bits(&self, count: &Count) -> f64 {
        let items = count.items.iter().map(|item| self.space.selector_bits(&item.0)).sum();
        let dues: f64 = count.items.iter().map(|item| self.due(item.0.attribute)).sum();
        let classes: f64 =
            dues + count.weights(self.space).map(|(p, n)| entropy_bits(p, n)).sum::<f64>();
        classes
            + tune("CLW", 1.0) * self.space.count_bits(count.items.len(), items)
            + tune("LEVEL", 2.0) * count.items.len() as f64
    }

    fn due(&self, id: mofn_core::AttributeId) -> f64 {
        tune("DUE", 0.0) * self.dues[id.index()]
    }

    /// Climbs from `start`, and gives the summit if it is a count of several items that saves bits.
    pub fn from(&self, start: Vec<Selector>) -> Option<Summit> {
        let mut count = Count::of(self.space, &self.sides, start);
        while count.items.len() > self.most_items {
            let smaller = (0..count.items.len()).map(|place| count.without(place));
            count = smaller.map(|c| (self.bits(&c), c)).min_by(|a, b| a.0.total_cmp(&b.0))?.1;
        }
        let mut best = (self.bits(&count), count);
        for _ in 0..tune("SWEEPS", 3.0) as usize {
            self.extend(&mut best);
            let extended = best.0;
            self.sweep(&mut best);
            if best.0 > extended - tune("SWEEPGAIN", 0.5) || self.observer.cancelled() {
                break;
            }
        }
        let saved = self.bits(&Count::of(self.space, &self.sides, Vec::new())) - best.0;
        (best.1.items.len() > 1 && saved > 0.0).then(|| Summit { items: best.1.selectors(), saved })
    }

    /// Adds items while that pays, looking a little past the first that does not.
    fn extend(&self, best: &mut (f64, Count)) {
        let (mut count, mut misses) = (best.1.clone(), 0);
        while count.items.len() < self.most_items && misses < tune("MISSES", 2.0) as usize {
            let Some(longer) = self.with_best_item(count) else { break };
            count = longer;
            let bits = self.bits(&count);
            misses += 1;
            if bits < best.0 {
                (*best, misses) = ((bits, count.clone()), 0);
            }
        }
    }

    /// Drops or replaces each item in turn, where that pays.
    fn sweep(&self, best: &mut (f64, Count)) {
        for item in best.1.items.clone() {
            let Some(place) = best.1.items.iter().position(|known| known.0 == item.0) else {
                continue;
            };
            let shorter = best.1.without(place);
            for count in self.with_best_item(shorter.clone()).into_iter().chain([shorter]) {
                let bits = self.bits(&count);
                if bits < best.0 - 1e-6 {
                    *best = (bits, count);
                }
            }
        }
    }

    fn with_best_item(&self, count: Count) -> Option<Count> {
        let scan = self.space.scan(&count.levels);
        let weight = (tune("CLW", 1.0)
            * (self.space.count_bits(1, 1.0) - self.space.count_bits(1, 0.0)))
            as f32;
        let scores = scores(&scan, count.levels.len(), weight);
        let mut spent = Vec::new();
        loop {
            let choice = scan.best(&scores, |id| {
                if spent.contains(&id) { f32::NEG_INFINITY } else { -self.due(id) as f32 }
            })?;
            if count.items.iter().all(|item| item.0 != choice.selector) {
                return Some(count.with(self.space, choice.selector));
            }
            spent.push(choice.selector.attribute);
        }
    }
}

/// Minus the bits for the class, and for the item, if each selector joined the count.
fn scores(scan: &Scan<'_>, levels: usize, per_item_bit: f32) -> [Vec<f32>; 2] {
    let splits = scan.splits();
    let mut scores = scan.bits().clone();
    scores.iter_mut().flatten().for_each(|bits| *bits *= -per_item_bit);
    let nothing = vec![0.0; splits];
    let level = |level: Option<usize>| match level.filter(|&level| level < levels) {
        Some(level) => (scan.totals(level), scan.inside(level)),
        None => ((0.0, 0.0), (&nothing[..], &nothing[..])),
    };
    let [inside, outside] = &mut scores;
    for new in 0..=levels {
        // The new level has those of the same level that the item misses, and those from below that it lifts.
        let (((same_p, same_n), (sp, sn)), ((below_p, below_n), (bp, bn))) =
            (level(Some(new)), level(new.checked_sub(1)));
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
                    inside[i] -= fast_entropy_bits(same_p + p, same_n + n);
                    outside[i] -= fast_entropy_bits(below_p - p, below_n - n);
                }
            },
        );
    }
    scores
}

/// The items with each numeric threshold moved to its best place on the raw values.
pub(super) fn placed(space: &Space, sides: &Sides, items: Vec<Selector>) -> Vec<Selector> {
    let numeric = |item: &Selector| space.schema().domain(item.attribute).size().is_none();
    if !items.iter().any(numeric) {
        return items;
    }
    let (mut count, rows) = (Count::of(space, sides, items.clone()), sides.both());
    for item in items.iter().filter(|item| numeric(item)) {
        let Some(place) = count.items.iter().position(|known| known.0 == *item) else { continue };
        // The bits for a positive and for a negative at each level.
        let surprise =
            |(p, n): (f64, f64)| [p, n].map(|side| ((p + n + 1.0) / (side + 0.5)).log2());
        let bits: Vec<[f64; 2]> = count.weights(space).map(surprise).collect();
        let others = count.without(place);
        let gain = |position: usize| {
            let negative = sides.negative.contains(position);
            let on_side = |level: &Sides| {
                if negative { &level.negative } else { &level.positive }.contains(position)
            };
            let level = others.levels.iter().position(on_side).unwrap_or(0);
            bits[level][usize::from(negative)] - bits[level + 1][usize::from(negative)]
        };
        let moved = space.placed(item, &rows, tune("CHEAT", 0.0), gain);
        if others.items.iter().all(|other| other.0 != moved) {
            count = others.with(space, moved);
        }
    }
    count.selectors()
}
