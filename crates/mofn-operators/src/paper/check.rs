//! Checking a change of attributes against the data.

use mofn_core::AttributeId;
use mofn_space::{Signatures, Space};

/// Watches that a change of attributes does not make more examples contradict one another.
pub(crate) struct Check<'a> {
    space: &'a Space,
    signatures: Signatures,
    contradicted: f64,
}

impl<'a> Check<'a> {
    /// How many checks an operator may make. Each sorts the examples.
    pub fn budget(space: &Space) -> usize {
        (1 << 25) / space.all().count().max(1)
    }

    pub fn new(space: &'a Space) -> Self {
        let signatures = space.signatures();
        Self { space, contradicted: space.weight(&space.outvoted(&signatures)), signatures }
    }

    /// Makes a change to the signatures, unless it brings more contradictions.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Signatures)) -> bool {
        let mut signatures = self.signatures.clone();
        change(&mut signatures);
        let sound = self.space.weight(&self.space.outvoted(&signatures))
            <= self.contradicted * (1.0 + 1e-9);
        if sound {
            self.signatures = signatures;
        }
        sound
    }

    /// Tries `new` cells for an attribute in place of its `old` ones.
    pub fn swap(&mut self, attribute: AttributeId, old: &[f64], new: &[f64]) -> bool {
        self.attempt(|signatures| {
            signatures.remove(attribute, old);
            signatures.add(attribute, new);
        })
    }
}
