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
    /// The same in the space that they were taken from.
    true_totals: Vec<f64>,
}

/// The most evidence that is counted. More would not change a readable card, and sums in single
/// precision could not hold it.
const MOST_EVIDENCE: f64 = 1e6;

impl Rows {
    /// At most about `most` positions of `whole`, with rare classes kept whole.
    ///
    /// Each class weighs as much as the independent rows that it has here, so neither sampling nor
    /// relative weights pass for evidence. As in a case-control study, weighting a whole class
    /// changes only where its score starts.
    pub fn new(whole: &Space, most: usize) -> Self {
        let space = whole.stratified(most);
        let sampled = space.class_weights(space.all());
        let mut squares = vec![f64::MIN_POSITIVE; sampled.len()];
        for stratum in space.strata() {
            let (class, count) = (stratum.class.index(), space.positions(stratum).count() as f64);
            squares[class] += count * (stratum.weight / sampled[class]).powi(2) / stratum.copies;
        }
        let effective =
            |(own, squares): (&f64, f64)| if *own > 0.0 { squares.recip() } else { 0.0 };
        let mut totals: Vec<f64> = sampled.iter().zip(squares).map(effective).collect();
        let scale = (MOST_EVIDENCE / totals.iter().sum::<f64>()).min(1.0);
        totals.iter_mut().for_each(|own| *own *= scale);

        let (mut weight, mut class, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        for stratum in space.strata() {
            weight.resize(64 * stratum.words.end, 0.0);
            class.resize(stratum.words.end, stratum.class);
            copies.resize(stratum.words.end, stratum.copies as f32);
            let own = stratum.class.index();
            let each = (stratum.weight / sampled[own] * totals[own]) as f32;
            space.positions(stratum).for_each(|position| weight[position] = each);
        }
        let true_totals = whole.class_weights(whole.all());
        Self { space, weight, class, copies, totals, true_totals }
    }

    /// What the true proportions of the classes add to the log odds of `class`: against all the
    /// others if it has the `only` score, and otherwise on a scale that every score shares.
    pub fn shift(&self, class: ClassId, only: bool) -> f64 {
        let odds = |totals: &[f64]| {
            let (own, all) = (totals[class.index()], totals.iter().sum::<f64>());
            (own + 1e-9) / (all + 1e-9 - if only { own } else { 0.0 })
        };
        (odds(&self.true_totals) / odds(&self.totals)).ln()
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
