//! The tests for stopping, and for keeping a round.

use mofn_core::RuleList;
use mofn_space::{Cost, Length, Space};

/// A list of rules, in the space that it was learned in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// The examples and their attributes.
    pub space: Space,
    /// The rules.
    pub list: RuleList,
    /// What they cost.
    pub length: Length,
}

impl Description {
    /// Measures `list` in `space`.
    pub fn new(space: Space, list: RuleList, cost: &dyn Cost) -> Self {
        Self { length: cost.length(&space, &list), space, list }
    }
}

/// Compares descriptions.
pub trait Judge: Send + Sync {
    /// Whether a description is sufficiently simple to stop at. By default it is when it has at
    /// most one rule and no errors.
    fn is_simple(&self, description: &Description) -> bool {
        description.length.rules <= 1 && description.length.errors == 0.0
    }

    /// Whether `candidate` makes a better model than `other`.
    fn prefers(&self, candidate: &Description, other: &Description) -> bool;

    /// Whether learning should go on from `candidate`, in place of `current`.
    fn keeps(&self, candidate: &Description, current: &Description) -> bool {
        self.prefers(candidate, current)
    }

    /// Whether a round that was kept gained so little that another is not worth its time.
    fn is_exhausted(&self, _kept: &Description, _before: &Description) -> bool {
        false
    }
}

/// Prefers the shorter description length. This is the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct FewestBits;

impl Judge for FewestBits {
    fn prefers(&self, candidate: &Description, other: &Description) -> bool {
        candidate.length.bits() < other.length.bits() - 1e-6
    }

    fn is_exhausted(&self, kept: &Description, before: &Description) -> bool {
        let (budgets, bits) = (kept.space.budgets(), before.length.bits());
        bits - kept.length.bits() < budgets.round_share * bits.abs() + budgets.round_bits
    }
}

/// Prefers fewer errors, then fewer conditions, then fewer rules. This is the paper's method.
///
/// It also goes on from a longer description in a smaller space, since grouping values often
/// shortens nothing until the next round can count the groups.
#[derive(Clone, Copy, Debug, Default)]
pub struct FewestConditions;

impl Judge for FewestConditions {
    fn prefers(&self, candidate: &Description, other: &Description) -> bool {
        let rank = |d: &Description| (d.length.errors as f32, d.length.conditions, d.length.rules);
        rank(candidate) < rank(other)
    }

    fn keeps(&self, candidate: &Description, current: &Description) -> bool {
        // The log of the number of cells; an attribute of numbers has as many values as examples.
        let cells = |Description { space, .. }: &Description| -> f64 {
            let values =
                |id| space.schema().domain(id).size().map_or(space.total(), |size| size as f64);
            space.attributes().map(|id| values(id).max(2.0).log2()).sum()
        };
        let smaller = cells(candidate) < cells(current) - 1e-6;
        self.prefers(candidate, current)
            || (smaller && candidate.length.errors as f32 <= current.length.errors as f32)
    }
}
