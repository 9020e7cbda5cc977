//! The items of sets in a cell.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mofn_core::{AttributeId, Derived};
use mofn_space::Space;

use super::{Trial, columns, offer};
use crate::{Hypothesis, Operator, Proposal};

/// Proposes whether a set has each of its items, and how many it has. Counts can then be made of
/// these, as of any other columns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sets;

/// The most items of one column that are tried: the commonest.
const TRIED: usize = 512;
/// The most that are proposed. If there are no more than this, all are, since one may matter only
/// together with others.
const OFFERED: usize = 64;

impl Operator for Sets {
    fn name(&self) -> &str {
        "sets"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let (space, mut proposal) = (hypothesis.space.whole, hypothesis.proposal());
        for id in columns(space, |column| column.separator().is_some()) {
            let items = commonest(space, id).into_iter().map(|item| Derived::Has(id, item));
            let mut all: Vec<Derived> = items.chain([Derived::Size(id)]).collect();
            if all.len() > OFFERED {
                let worthy = Trial::new(space, all).worthy.into_iter().take(OFFERED);
                all = worthy.map(|candidate| candidate.derived).collect();
            }
            all.into_iter().for_each(|derived| offer(&mut proposal, space, derived));
            // A list of whole cells is hard to read, and misses every mix that is new.
            proposal.retire(id);
        }
        proposal
    }
}

/// The items that most examples have, in alphabetical order.
fn commonest(space: &Space, id: AttributeId) -> Vec<String> {
    let column = space.schema().attribute(id);
    let labels = column.domain.labels().unwrap_or_default();
    let mut rows = vec![0; labels.len()];
    let cells = space.all().iter().map(|position| space.cell(id, position));
    cells.filter(|cell| !cell.is_nan()).for_each(|cell| rows[cell as usize] += 1);
    let mut counts = BTreeMap::<String, usize>::new();
    for (label, rows) in labels.iter().zip(rows) {
        column.items(label).into_iter().for_each(|item| *counts.entry(item).or_default() += rows);
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, rows)| Reverse(rows));
    let mut items: Vec<String> = counts.into_iter().take(TRIED).map(|(item, _)| item).collect();
    items.sort_unstable();
    items
}
