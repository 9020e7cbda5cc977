//! Removing the attributes that the rules do not need.

use mofn_core::Selector;

use crate::{Hypothesis, Operator, Proposal};

/// Retires every attribute that the rules could have used, and do not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unused;

impl Operator for Unused {
    fn name(&self) -> &str {
        "unused"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let mut used = vec![false; hypothesis.space.schema().len()];
        hypothesis
            .list
            .selectors()
            .flat_map(Selector::attributes)
            .for_each(|id| used[id.index()] = true);
        let mut proposal = hypothesis.proposal();
        hypothesis
            .space
            .attributes()
            .filter(|id| !used[id.index()] && !hypothesis.untried.contains(id))
            .for_each(|id| proposal.retire(id));
        proposal
    }
}
