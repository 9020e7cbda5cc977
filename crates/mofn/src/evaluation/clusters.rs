//! How much less evidence rows are when they come in groups, such as one patient's visits.

use std::collections::BTreeMap;

use mofn_core::Sums;

/// The rows of each group, by what they are and what was predicted for them.
#[derive(Default)]
pub(super) struct Clusters(BTreeMap<Cell, Sums>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cell {
    pub(super) part: u32,
    pub(super) group: u32,
    pub(super) actual: usize,
    pub(super) predicted: usize,
}

impl Clusters {
    pub(super) fn add(&mut self, cell: Cell, sums: Sums) {
        *self.0.entry(cell).or_default() += sums;
    }

    /// How many times the groups multiply a variance, in one `part` or in all the rows. It is the
    /// greatest such factor among the accuracy and, of two `classes`, each recall and precision.
    pub(super) fn design_effect(&self, part: Option<u32>, classes: usize) -> f64 {
        let first = |part| Cell { part, group: 0, actual: 0, predicted: 0 };
        let cells = self.0.range(first(part.unwrap_or(0))..);
        let cells = Vec::from_iter(cells.take_while(|c| part.is_none_or(|part| c.0.part == part)));
        let effect = |counts: &dyn Fn(&Cell) -> bool| effect(cells.iter().filter(|c| counts(c.0)));
        let sides = (0..classes).filter(|_| classes == 2).flat_map(|class| {
            [effect(&|cell| cell.actual == class), effect(&|cell| cell.predicted == class)]
        });
        // `max` passes over the NaN of a share that is 0 or 1.
        sides.chain([effect(&|_| true)]).fold(1.0, f64::max)
    }
}

/// The cluster-robust variance of the share of `cells` that is right, over that of independent rows.
fn effect<'a>(cells: impl Iterator<Item = &'a (&'a Cell, &'a Sums)>) -> f64 {
    let (mut all, mut right, mut groups) = (Sums::default(), 0.0, BTreeMap::<u32, [f64; 2]>::new());
    for &(cell, &sums) in cells {
        let own = if cell.actual == cell.predicted { sums.weight } else { 0.0 };
        (all, right) = (all + sums, right + own);
        let group = groups.entry(cell.group).or_default();
        *group = [group[0] + own, group[1] + sums.weight];
    }
    let share = right / all.weight;
    let spread: f64 = groups.values().map(|[right, all]| (right - share * all).powi(2)).sum();
    spread / (share * (1.0 - share) * all.squares)
}
