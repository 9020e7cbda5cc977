//! The part of description length that pays for errors.
//!
//! The plain code names the wrong examples, and then the right class of each. Under it an error
//! costs the log of the odds that an example is right. It is safe against noise, but on real tables
//! it drops rules that hold up where errors are few, and keeps rules that do not where errors are
//! many. So the cost of an error is made steeper.

use crate::{Space, entropy_bits};

/// The rows up to which a table is small, and from which it is large.
const ROWS: (f64, f64) = (600.0, 1500.0);

/// The cost of errors among a given weight of examples.
#[derive(Clone, Copy, Debug)]
pub struct ErrorCode {
    total: f64,
    /// The bits to say which other class a wrong example has.
    others: f64,
    stretch: f64,
    dearest: f64,
    saturation: f64,
}

impl ErrorCode {
    /// The cost of errors among the examples of `space`.
    pub fn new(space: &Space) -> Self {
        let (class_weights, total) = (space.class_totals(), space.total());
        let prior = space.prior();
        let shares =
            class_weights.iter().filter(|&&weight| weight > 0.0).map(|weight| weight / total);
        // As many equal classes as would be as hard to guess.
        let classes = shares.map(|share| -share * share.log2()).sum::<f64>().exp2();
        let largeness = ((total / ROWS.0).ln() / (ROWS.1 / ROWS.0).ln()).clamp(0.0, 1.0);
        let others = (classes.max(2.0) - 1.0).log2();
        Self {
            total,
            others,
            stretch: prior.stretch_small + (prior.stretch_large - prior.stretch_small) * largeness,
            dearest: prior.dearest_error,
            saturation: prior.saturation,
        }
    }

    fn plain(&self, errors: f64) -> f64 {
        entropy_bits(errors, self.total - errors) + errors * self.others
    }

    /// The errors at which one more costs `bits` in the plain code.
    fn errors_at(&self, bits: f64) -> f64 {
        self.total / (1.0 + (bits - self.others).exp2())
    }

    /// The bits for a weight of errors.
    pub fn bits(&self, errors: f64) -> f64 {
        let bits = self.steep(errors);
        if bits > self.saturation {
            self.saturation * (1.0 + (bits / self.saturation).ln())
        } else {
            bits
        }
    }

    /// The share of its bits that one more error counts for, where there are `errors`.
    pub fn damping(&self, errors: f64) -> f64 {
        self.saturation / self.steep(errors).max(self.saturation)
    }

    /// Where the plain code charges `c` bits for an error, this charges `stretch * (c - 1)`, but
    /// no more than `dearest` and no less than 1. Near chance it charges `c`.
    fn steep(&self, errors: f64) -> f64 {
        let knees = [1.0 + self.dearest / self.stretch, 1.0 + 1.0 / self.stretch, 1.0, 0.0];
        let [capped, stretched, flat, chance] = knees.map(|bits| self.errors_at(bits));
        let steep = |errors: f64| self.stretch * (self.plain(errors) - errors);
        self.dearest * errors.clamp(0.0, capped)
            + (steep(errors.clamp(capped, stretched)) - steep(capped))
            + (errors.clamp(stretched, flat) - stretched)
            + (self.plain(errors.clamp(flat, chance)) - self.plain(flat))
            // Doing worse than chance must not look cheap.
            + (errors - chance).max(0.0)
    }

    /// What one error more or less costs, where there are `errors`.
    pub fn marginal(&self, errors: f64) -> f64 {
        let errors = errors.clamp(0.5f64.min(self.total / 4.0), self.errors_at(0.01));
        let plain = ((self.total - errors) / errors).log2() + self.others;
        (self.stretch * (plain - 1.0)).clamp(plain.min(1.0), self.dearest) * self.damping(errors)
    }
}
