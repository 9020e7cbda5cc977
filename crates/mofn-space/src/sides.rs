//! Positives and negatives.

use crate::Space;
use mofn_core::{Bits, ClassId};

/// Two sets of positions to tell apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    /// Those to cover.
    pub positive: Bits,
    /// Those to leave out.
    pub negative: Bits,
}

impl Sides {
    /// Among `rows`, one class against the others.
    pub fn of_class(space: &Space, class: ClassId, rows: &Bits) -> Self {
        Self { positive: rows & space.class_rows(class), negative: rows - space.class_rows(class) }
    }

    /// The weight of its positives and of its negatives.
    pub fn weights(&self, space: &Space) -> (f64, f64) {
        (space.weight(&self.positive), space.weight(&self.negative))
    }

    /// The parts of both that lie in `rows`.
    pub fn within(&self, rows: &Bits) -> Self {
        Self { positive: &self.positive & rows, negative: &self.negative & rows }
    }

    /// Moves those of its positions that are in `rows` to `other`.
    pub fn shift(&mut self, rows: &Bits, other: &mut Self) {
        self.positive.shift(rows, &mut other.positive);
        self.negative.shift(rows, &mut other.negative);
    }

    /// The positions on either side.
    pub fn both(&self) -> Bits {
        &self.positive | &self.negative
    }
}
