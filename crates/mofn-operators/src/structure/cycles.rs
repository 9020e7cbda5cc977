//! Ranges that wrap, on attributes whose first value follows their last.

use mofn_core::{ClassId, Definition, Selector, Test};
use mofn_space::{Space, split_bits};

use super::classes;
use crate::{Hypothesis, Operator, Proposal};

/// Proposes for each class the stretch of a cycle that tells most about it, such as November to
/// February, where no single cut of the order gives that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cycles;

/// The most values of a cycle that is searched, since its stretches grow with their square.
const LONGEST: u32 = 400;

/// Neighbouring values of a cycle, in which a class is commoner than elsewhere.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub(super) class: ClassId,
    first: usize,
    length: usize,
    size: usize,
    /// The bits that it saves, less those that pick it.
    pub(super) saved: f64,
}

impl Stretch {
    /// For each class, the best stretch of a cycle of `size` values, if one pays. `cells` has the
    /// value at each position.
    pub(super) fn best(space: &Space, cells: &[f64], size: usize, of: &[ClassId]) -> Vec<Self> {
        let sums = |rows| {
            let mut sums = vec![0.0; size];
            for (position, weight) in space.weighted(rows).filter(|&(p, _)| !cells[p].is_nan()) {
                sums[cells[position] as usize] += weight;
            }
            sums
        };
        // Its column, its two ends and its rate are chosen to fit.
        let picking = space.attribute_bits()
            + 2.0 * (size as f64).log2()
            + space.total().max(1.0).log2() / 2.0;
        let all = sums(space.all());
        let best = |&class: &ClassId| {
            let own = sums(space.class_rows(class));
            let (positives, total) = (own.iter().sum::<f64>(), all.iter().sum::<f64>());
            let mut best = None::<Self>;
            for first in (0..size).filter(|&first| all[first] > 0.0) {
                let (mut p, mut weight) = (0.0, 0.0);
                for length in 1..size {
                    let last = (first + length - 1) % size;
                    (p, weight) = (p + own[last], weight + all[last]);
                    if p * total <= positives * weight {
                        continue;
                    }
                    let inside = (p, (weight - p).max(0.0));
                    let saved = split_bits((positives, total - positives), inside) - picking;
                    if saved > best.map_or(0.0, |best| best.saved) {
                        best = Some(Self { class, first, length, size, saved });
                    }
                }
            }
            best
        };
        of.iter().filter_map(best).collect()
    }

    pub(super) fn holds(self, cell: f64) -> bool {
        (cell as usize + self.size - self.first) % self.size < self.length
    }

    /// Whether one cut of the order gives it.
    pub(super) fn is_an_end(self) -> bool {
        self.first == 0 || self.first + self.length == self.size
    }
}

impl Operator for Cycles {
    fn name(&self) -> &str {
        "cycles"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, mut proposal) = (hypothesis.space.whole, hypothesis.proposal());
        for id in space.attributes() {
            let attribute = space.schema().attribute(id);
            let Some(size) = attribute.cycle().filter(|&size| size <= LONGEST) else { continue };
            let found = Stretch::best(space, &space.cells(id), size as usize, &classes(space));
            for stretch in found.into_iter().filter(|s| !s.is_an_end() && s.length > 1) {
                let values = (0..size).filter(|&value| stretch.holds(value.into())).collect();
                let selector = Selector::new(id, Test::In(values));
                proposal
                    .add(format!("stretch of {}", attribute.name), Definition::Selector(selector));
            }
        }
        proposal
    }
}
