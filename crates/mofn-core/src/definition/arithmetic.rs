//! Arithmetic on cells.

use crate::column::canonical;
use crate::simd::with_vectors;

/// An arithmetic operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
}

impl Operation {
    /// The result, which is missing after a missing operand, a division by zero or an overflow.
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        canonical(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
        })
    }

    /// Replaces each cell of `left` by the result for it and its partner in `right`.
    pub fn apply_to(self, left: &mut [f64], right: &[f64]) {
        #[inline(always)]
        fn each(operation: Operation, left: &mut [f64], right: &[f64]) {
            for (a, &b) in left.iter_mut().zip(right) {
                *a = operation.apply(*a, b);
            }
        }
        // Only a loop that knows its operation is vectorised.
        with_vectors(
            #[inline(always)]
            || match self {
                Self::Add => each(Self::Add, left, right),
                Self::Subtract => each(Self::Subtract, left, right),
                Self::Multiply => each(Self::Multiply, left, right),
                Self::Divide => each(Self::Divide, left, right),
            },
        );
    }

    /// Its sign in the rule language.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }
}
