//! The search for parity, which no single attribute gives away.

use mofn_core::{Bits, Selector, Test, with_vectors};
use mofn_space::{Space, log2_choose, split_bits};

use super::two_sides;

/// The words of each side that the search looks at.
const SIDE: usize = 8;
/// An item on 512 positives and then 512 negatives.
type Pattern = [u64; 2 * SIDE];
/// The most items that the search takes.
const MOST_ITEMS: usize = 512;

/// The sets that a thorough search, and a quick one, may try for each row of the sample.
const BUDGET: (f64, f64) = (150.0, 30.0);

/// A few selectors whose XOR tells the most about the side, if that is more than chance would.
///
/// Every small set is tried, as far as the budget goes. A `thorough` search has a larger budget,
/// and also solves for a set of any size by elimination.
pub(super) fn best(sample: &Space, thorough: bool) -> Option<Vec<Selector>> {
    let sides = two_sides(sample);
    let taken = [&sides.positive, &sides.negative].map(spread);
    let pattern = |rows: &Bits| {
        let mut pattern = [0; 2 * SIDE];
        for (side, positions) in taken.iter().enumerate() {
            for (i, &position) in positions.iter().enumerate() {
                pattern[side * SIDE + i / 64] |= u64::from(rows.contains(position)) << (i % 64);
            }
        }
        pattern
    };
    let items = candidates(sample);
    let patterns: Vec<Pattern> = items.iter().map(|item| pattern(&sample.rows(item))).collect();
    let search = Search {
        patterns,
        present: pattern(sample.all()),
        sizes: [0, 1].map(|side| taken[side].len() as i64),
    };

    let rows = sample.all().count() as f64;
    let budget = rows * if thorough { BUDGET.0 } else { BUDGET.1 };
    let orders = (2..=items.len())
        .take_while(|&order| order == 2 || log2_choose(items.len(), order) <= budget.log2());
    let mut sets: Vec<Vec<usize>> = orders.take(5).map(|order| search.enumerate(order)).collect();
    if thorough {
        sets.extend(search.eliminate(budget as usize));
    }
    let (saved, set) =
        sets.into_iter().map(|set| (search.saved(&set), set)).min_by(|a, b| b.0.total_cmp(&a.0))?;
    (saved > 0.0 && set.len() > 1)
        .then(|| set.into_iter().map(|item| items[item].clone()).collect())
}

/// As many positions of a side as a pattern holds, from all over it.
fn spread(side: &Bits) -> Vec<usize> {
    let all: Vec<usize> = side.iter().collect();
    let size = all.len().min(64 * SIDE);
    (0..size).map(|i| all[i * all.len() / size]).collect()
}

/// Each value of an attribute that has few, and the upper half of an ordered one.
fn candidates(space: &Space) -> Vec<Selector> {
    let of_attribute = |id| match space.schema().domain(id).size() {
        Some(2) => vec![Selector::equals(id, 1)],
        Some(size @ 3..=4) => (0..size as u32).map(|value| Selector::equals(id, value)).collect(),
        _ => space
            .middle_cut(id)
            .map(|cut| space.plainest(Selector::new(id, Test::above(cut))))
            .into_iter()
            .collect(),
    };
    space.attributes().flat_map(of_attribute).take(MOST_ITEMS).collect()
}

struct Search {
    patterns: Vec<Pattern>,
    present: Pattern,
    sizes: [i64; 2],
}

#[inline(always)]
fn xor(a: &Pattern, b: &Pattern) -> Pattern {
    std::array::from_fn(|i| a[i] ^ b[i])
}

impl Search {
    /// How far the rates of the two sides differ, in whole numbers.
    #[inline(always)]
    fn contrast(&self, pattern: &Pattern) -> i64 {
        let mut sum = 0;
        for i in 0..SIDE {
            let [p, n] = [pattern[i], pattern[SIDE + i]].map(|word| u64::from(word.count_ones()));
            sum +=
                (p * self.sizes[1] as u32 as u64) as i64 - (n * self.sizes[0] as u32 as u64) as i64;
        }
        sum.abs()
    }

    /// The bits that the XOR of a set saves, less those to name the set.
    fn saved(&self, set: &[usize]) -> f64 {
        let pattern = set.iter().fold([0; 2 * SIDE], |sum, &item| xor(&sum, &self.patterns[item]));
        let [p, n] = [0, SIDE].map(|side| {
            pattern[side..][..SIDE].iter().map(|w| f64::from(w.count_ones())).sum::<f64>()
        });
        split_bits((self.sizes[0] as f64, self.sizes[1] as f64), (p, n))
            - log2_choose(self.patterns.len(), set.len())
            - set.len() as f64
    }

    /// The best of all the sets of `order` items.
    fn enumerate(&self, order: usize) -> Vec<usize> {
        let mut best = (-1, Vec::new());
        self.descend(&mut Vec::new(), &[0; 2 * SIDE], order, &mut best);
        best.1
    }

    fn descend(
        &self,
        set: &mut Vec<usize>,
        sum: &Pattern,
        left: usize,
        best: &mut (i64, Vec<usize>),
    ) {
        let next = set.last().map_or(0, |last| last + 1);
        if left > 2 {
            for item in next..self.patterns.len() {
                set.push(item);
                self.descend(set, &xor(sum, &self.patterns[item]), left - 1, best);
                set.pop();
            }
            return;
        }
        with_vectors(
            #[inline(always)]
            || {
                for (first, pattern) in self.patterns.iter().enumerate().skip(next) {
                    let sum = xor(sum, pattern);
                    for (second, pattern) in self.patterns.iter().enumerate().skip(first + 1) {
                        let contrast = self.contrast(&xor(&sum, pattern));
                        if contrast > best.0 {
                            *best = (contrast, [set, &[first, second][..]].concat());
                        }
                    }
                }
            },
        );
    }

    /// Solves "side = XOR of some items" on a few random examples, again and again. A try finds a
    /// parity of any size if none of its examples is noisy.
    fn eliminate(&self, budget: usize) -> Option<Vec<usize>> {
        // A fixed seed will do, since the order of the examples already follows the user's.
        let mut random = fastrand::Rng::with_seed(0);
        let items = self.patterns.len();
        if items + 32 > (self.sizes[0] + self.sizes[1]) as usize || items >= 128 {
            return None;
        }
        let mut positives = self.present;
        positives[SIDE..].fill(0);
        let mut best = (0, 0u128);
        for _ in 0..(budget / (items * items + 1) / 2).clamp(1, 64) {
            // Each column with the items that it is the XOR of. The constant has none.
            let mut columns: Vec<(Pattern, u128)> =
                (0..items).map(|i| (self.patterns[i], 1 << i)).collect();
            columns.push((self.present, 0));
            let mut rest = (positives, 0);
            while let Some(pivot) = columns.pop() {
                let start = random.usize(..2 * SIDE);
                let Some(word) =
                    (0..2 * SIDE).map(|i| (start + i) % (2 * SIDE)).find(|&w| pivot.0[w] != 0)
                else {
                    continue;
                };
                let turn = random.u32(..64);
                let bit = (pivot.0[word].rotate_right(turn).trailing_zeros() + turn) % 64;
                for column in columns
                    .iter_mut()
                    .chain([&mut rest])
                    .filter(|column| column.0[word] >> bit & 1 == 1)
                {
                    *column = (xor(&column.0, &pivot.0), column.1 ^ pivot.1);
                }
            }
            best = best.max((self.contrast(&xor(&rest.0, &positives)), rest.1));
        }
        Some((0..items).filter(|item| best.1 >> item & 1 == 1).collect())
    }
}
