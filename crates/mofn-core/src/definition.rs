//! The expressions that define constructed attributes.

use crate::column::canonical;
use crate::simd::with_vectors;
use crate::{AttributeId, Domain, Selector};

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

/// One label of a [`Definition::Mapping`].
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// The values or the interval that get the label.
    pub selector: Selector,
    /// The label, which no other case has.
    pub label: String,
}

/// How a constructed attribute is computed from earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    /// `true` where the selector, which may be a comparison, holds; else `false`.
    Selector(Selector),
    /// `true` where all of these hold; else `false`.
    All(Vec<Selector>),
    /// `true` where any of these holds; else `false`.
    Any(Vec<Selector>),
    /// How many of these hold.
    Count(Vec<Selector>),
    /// A sum, difference, product or ratio of two numeric or counting attributes.
    Arithmetic(AttributeId, Operation, AttributeId),
    /// The label of the first case that holds; missing where none does.
    Mapping(Vec<Case>),
}

impl Definition {
    /// The values that it takes.
    pub fn domain(&self) -> Domain {
        match self {
            Self::Selector(_) | Self::All(_) | Self::Any(_) => Domain::logical(),
            Self::Count(items) => Domain::Count(items.len() as u32),
            Self::Arithmetic(..) => Domain::Numeric,
            Self::Mapping(cases) => {
                Domain::Nominal(cases.iter().map(|c| c.label.clone()).collect())
            }
        }
    }

    /// The selectors in it.
    pub fn selectors(&self) -> Vec<&Selector> {
        match self {
            Self::Selector(selector) => vec![selector],
            Self::All(items) | Self::Any(items) | Self::Count(items) => items.iter().collect(),
            Self::Arithmetic(..) => Vec::new(),
            Self::Mapping(cases) => cases.iter().map(|case| &case.selector).collect(),
        }
    }

    /// The selectors in it, to change.
    pub fn selectors_mut(&mut self) -> Vec<&mut Selector> {
        match self {
            Self::Selector(selector) => vec![selector],
            Self::All(items) | Self::Any(items) | Self::Count(items) => items.iter_mut().collect(),
            Self::Arithmetic(..) => Vec::new(),
            Self::Mapping(cases) => cases.iter_mut().map(|case| &mut case.selector).collect(),
        }
    }

    /// The attributes that it looks at, perhaps with repeats.
    pub fn attributes(&self) -> Vec<AttributeId> {
        match self {
            Self::Arithmetic(left, _, right) => vec![*left, *right],
            _ => self.selectors().into_iter().flat_map(Selector::attributes).collect(),
        }
    }

    /// Gives the attributes that it looks at new identifiers.
    pub fn renumber(&mut self, new: impl Fn(AttributeId) -> AttributeId) {
        if let Self::Arithmetic(left, _, right) = self {
            (*left, *right) = (new(*left), new(*right));
        }
        self.selectors_mut().into_iter().for_each(|selector| selector.renumber(&new));
    }
}
