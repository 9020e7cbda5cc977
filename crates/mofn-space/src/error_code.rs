//! The part of description length that pays for errors.
//!
//! The plain code names the wrong examples, and then the right class of each. Under it an error
//! costs the log of the odds that an example is right. It is safe against noise, but on real tables
//! it drops rules that hold up where errors are few, and keeps rules that do not where errors are
//! many. So the cost of an error is made steeper.

use crate::{Space, entropy_bits};

/// How much a bit of the plain code counts for on a small table, and on a large one, which has
/// rows enough to justify more rules than anyone would read.
const STRETCH: (f64, f64) = (2.1, 1.4);
/// The plain cost down to which an error still costs one bit, on a small table and on a large one.
/// A small table with a weak signal would otherwise get no rules; a large one would get noise.
const FLAT_FROM: (f64, f64) = (0.3, 1.0);
/// The rows up to which a table is small, and from which it is large.
const ROWS: (f64, f64) = (600.0, 1500.0);

/// The most that one error costs: about what the shortest rule does, so that no rule is for one row.
const DEAREST: f64 = 14.0;
/// The bits for errors beyond which each counts for less, in inverse proportion. A rule must then
/// mend a share of the errors, about 1 in 2,000, and not only a number of them. That keeps the rules
/// of a huge table few, and the time to find them in proportion to its size.
const SATURATION: f64 = 65_536.0;

/// The cost of errors among a given weight of examples.
#[derive(Clone, Copy, Debug)]
pub struct ErrorCode {
    total: f64,
    /// The bits to say which other class a wrong example has.
    others: f64,
    stretch: f64,
    /// The plain cost of an error down to which it still costs one bit.
    flat_from: f64,
}

impl ErrorCode {
    /// The cost of errors among the examples of `space`.
    pub fn new(space: &Space) -> Self {
        let (class_weights, total) = (space.class_totals(), space.total());
        let shares =
            class_weights.iter().filter(|&&weight| weight > 0.0).map(|weight| weight / total);
        // As many equal classes as would be as hard to guess.
        let classes = shares.map(|share| -share * share.log2()).sum::<f64>().exp2();
        let largeness = ((total / ROWS.0).ln() / (ROWS.1 / ROWS.0).ln()).clamp(0.0, 1.0);
        let between = |(small, large): (f64, f64)| small + (large - small) * largeness;
        let others = (classes.max(2.0) - 1.0).log2();
        Self { total, others, stretch: between(STRETCH), flat_from: between(FLAT_FROM) }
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
        if bits > SATURATION { SATURATION * (1.0 + (bits / SATURATION).ln()) } else { bits }
    }

    /// The share of its bits that one more error counts for, where there are `errors`.
    pub fn damping(&self, errors: f64) -> f64 {
        SATURATION / self.steep(errors).max(SATURATION)
    }

    /// Where the plain code charges `c` bits for an error, this charges `stretch * (c - 1)`, but
    /// no more than `DEAREST` and no less than 1. Near chance it charges `c`.
    fn steep(&self, errors: f64) -> f64 {
        let knees = [1.0 + DEAREST / self.stretch, 1.0 + 1.0 / self.stretch, self.flat_from, 0.0];
        let [capped, stretched, flat, chance] = knees.map(|bits| self.errors_at(bits));
        let steep = |errors: f64| self.stretch * (self.plain(errors) - errors);
        DEAREST * errors.clamp(0.0, capped)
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
        (self.stretch * (plain - 1.0))
            .clamp(if plain > self.flat_from { 1.0 } else { plain }, DEAREST)
            * self.damping(errors)
    }
}
