//! The examples that scores are fitted to, and the evidence that each one holds.

use mofn_core::{Bits, ClassId};
use mofn_space::Space;

/// Examples, at the positions of a space.
pub(crate) struct Rows {
    pub space: Space,
    /// The weight at each position, in whole words of 64. Padding has none.
    pub weight: Vec<f32>,
    /// The class of each word of positions.
    pub class: Vec<ClassId>,
    /// The observations that each position of a word stands for.
    pub copies: Vec<f32>,
    /// The weight of each class.
    pub totals: Vec<f64>,
}

/// The most evidence that is counted. More would not change a readable card, and sums in single
/// precision could not hold it.
const MOST_EVIDENCE: f64 = 1e6;

impl Rows {
    /// At most about `most` positions of `whole`, with rare classes kept whole.
    ///
    /// The weights keep the classes in their true proportions, and are scaled so that a class rate
    /// is as uncertain as they say. Neither sampling nor relative weights then pass for evidence.
    pub fn new(whole: &Space, most: usize) -> Self {
        let space = whole.stratified(most);
        let totals = whole.class_weights(whole.all());
        let (sampled, total) = (space.class_weights(space.all()), totals.iter().sum::<f64>());
        let weight_of =
            |class: ClassId, weight: f64| weight * totals[class.index()] / sampled[class.index()];
        let squares: f64 = totals.iter().map(|own| (own / total).powi(2)).sum();
        let variance = space.strata().map(|stratum| {
            let residual = 1.0 - 2.0 * totals[stratum.class.index()] / total + squares;
            let weight = weight_of(stratum.class, stratum.weight);
            residual * weight * weight / stratum.copies * space.positions(stratum).count() as f64
        });
        // With one class there is no variance, and `min` passes over the NaN.
        let scale = ((1.0 - squares) * total / variance.sum::<f64>()).min(MOST_EVIDENCE / total);

        let (mut weight, mut class, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        for stratum in space.strata() {
            weight.resize(64 * stratum.words.end, 0.0);
            class.resize(stratum.words.end, stratum.class);
            copies.resize(stratum.words.end, stratum.copies as f32);
            let each = (scale * weight_of(stratum.class, stratum.weight)) as f32;
            space.positions(stratum).for_each(|position| weight[position] = each);
        }
        let totals = totals.iter().map(|own| own * scale).collect();
        Self { space, weight, class, copies, totals }
    }

    /// How many positions there are, with the padding.
    pub fn len(&self) -> usize {
        self.weight.len()
    }

    pub fn total(&self) -> f64 {
        self.totals.iter().sum()
    }

    /// The log loss of giving every example the same probabilities.
    pub fn null_loss(&self) -> f64 {
        entropy(&self.totals)
    }

    /// The weight of a set in each class.
    pub fn class_weights(&self, set: &Bits) -> Vec<f64> {
        let mut weights = vec![0.0; self.totals.len()];
        for (word, (class, bits)) in self.class.iter().zip(set.words()).enumerate() {
            weights[class.index()] +=
                f64::from(self.weight[64 * word]) * f64::from(bits.count_ones());
        }
        weights
    }
}

/// The log loss of some examples under their own class rates, given the weight of each class.
pub fn entropy(weights: &[f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    weights.iter().filter(|&&own| own > 0.0).map(|own| own * (total / own).ln()).sum()
}
