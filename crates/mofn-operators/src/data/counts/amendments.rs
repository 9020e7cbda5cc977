//! Amending the counts that the rules already use.

use mofn_core::{Definition, Selector};

use super::climb::{Aim, Climb, placed};
use super::{MOST_ITEMS, without_counts};
use crate::data::contexts::counts_in_use;
use crate::{Hypothesis, Operator, Proposal};

/// Proposes, under the same name, each count in use with items added, dropped or shifted. It invents
/// nothing else, which suits revising an expert's rules.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amendments;

/// The positions of each side that the search looks at.
const SAMPLE: usize = 8192;

impl Operator for Amendments {
    fn name(&self) -> &str {
        "amendments"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, mut proposal) = (without_counts(hypothesis.space.whole), hypothesis.proposal());
        let per_error = hypothesis
            .cost
            .error_code(&space)
            .marginal(space.weight(&space.wrong(hypothesis.list)));
        for (id, _, sides) in counts_in_use(hypothesis, &hypothesis.heaviest_rules()) {
            let Some(Definition::Count(given)) = space.schema().definition(id) else { continue };
            let sample = space.fair_sample(&sides, SAMPLE);
            let most_items = hypothesis
                .max_conditions
                .map_or(given.len() + MOST_ITEMS, |most| most.saturating_sub(1));
            for aim in [Aim::INFORMATION, Aim { entropy: 0.1, per_error, bits: 1.5 }] {
                let climb =
                    Climb::new(&sample, hypothesis.cost, aim, most_items, hypothesis.observer);
                let mut items: Vec<Selector> =
                    placed(&space, hypothesis.cost, &sides, climb.from(given.clone()).items);
                // The author's items keep the author's order, and a shifted one its place.
                items.sort_by_key(|item| {
                    let same = given.iter().position(|old| old == item);
                    same.or_else(|| given.iter().position(|old| old.attribute == item.attribute))
                        .unwrap_or(usize::MAX)
                });
                if !items.is_empty() {
                    proposal.add(space.proposed_name(id), Definition::Count(items));
                }
            }
        }
        proposal
    }
}
