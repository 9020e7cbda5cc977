//! Relative weights, as the search sees them.
//!
//! Evidence is rows, so within a class no row may count for more than one. Each class's weights are
//! trimmed at a ceiling and divided by it, and the ceilings then act as class weights.

use mofn_core::Examples;
use rayon::prelude::*;

/// Up to this many distinct weights are kept as they are.
const EXACT: usize = 16;
/// Beyond that, weights within this ratio share their mean.
const RATIO: f64 = 1.25;

/// The few weights that the search works with, none of them above 1.
pub(crate) struct Levels {
    /// For each class, the relative weight that counts as a whole row.
    pub ceilings: Vec<f64>,
    /// The greatest weight in each level.
    tops: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Levels {
    pub fn of(examples: &Examples) -> Self {
        let classes = examples.target().classes.len();
        if (0..examples.len()).all(|row| examples.relative_weight(row) == 1.0) {
            return Self { ceilings: vec![1.0; classes], tops: vec![1.0], weights: vec![1.0] };
        }
        let mut by_class = vec![Vec::new(); classes];
        for row in 0..examples.len() {
            let weight = (examples.relative_weight(row), examples.frequency(row));
            by_class[examples.class(row).index()].push(weight);
        }
        let ceilings = by_class.iter_mut().map(|weights| ceiling(weights)).collect();
        let mut levels = Self { ceilings, tops: Vec::new(), weights: Vec::new() };

        let weight = |row| (levels.trimmed(examples, row), examples.frequency(row));
        let mut sorted: Vec<(f64, f64)> = (0..examples.len()).map(weight).collect();
        sorted.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let ratio = if sorted.chunk_by(|a, b| a.0 == b.0).count() <= EXACT { 1.0 } else { RATIO };
        let mut rest = sorted.as_slice();
        while let Some(&(least, _)) = rest.first() {
            let level;
            (level, rest) = rest.split_at(rest.partition_point(|w| w.0 <= least * ratio));
            let (sum, rows) = level.iter().fold((0.0, 0.0), |(s, n), (w, f)| (s + w * f, n + f));
            levels.tops.push(level[level.len() - 1].0);
            levels.weights.push(f64::from((sum / rows) as f32));
        }
        levels
    }

    fn trimmed(&self, examples: &Examples, row: usize) -> f64 {
        (examples.relative_weight(row) / self.ceilings[examples.class(row).index()]).min(1.0)
    }

    /// The level of a row.
    pub fn find(&self, examples: &Examples, row: usize) -> usize {
        let weight = self.trimmed(examples, row);
        self.tops.partition_point(|&top| top < weight)
    }
}

/// The weight that the heaviest `sqrt(n)` of `n` observations reach. A few outliers then cannot drown
/// the rest, while on a long table even a small share of heavy rows keeps its full weight.
fn ceiling(weights: &mut [(f64, f64)]) -> f64 {
    weights.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut left = weights.iter().map(|(_, frequency)| frequency).sum::<f64>().sqrt();
    let reached = weights.iter().find(|(_, frequency)| {
        left -= frequency;
        left <= 0.0
    });
    reached.map_or(1.0, |(weight, _)| *weight)
}
