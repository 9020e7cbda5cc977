//! A set of positions cut into runs of one weight, which a scan counts and does not weigh.

use crate::Space;
use crate::layout::Stratum;
use mofn_core::Bits;

/// Positions of one set that have one weight.
pub(crate) struct Run<'a> {
    /// Which of a scan's sets it is part of.
    pub set: usize,
    pub weight: f32,
    /// The place of the first of its words.
    pub start: usize,
    pub words: &'a [u64],
    /// How many positions it has.
    pub count: usize,
}

impl Space {
    /// The runs that stand for `rows`.
    pub(crate) fn runs<'a>(&'a self, set: usize, rows: &'a Bits) -> impl Iterator<Item = Run<'a>> {
        let small = 64 * rows.words().len() <= self.budgets().scan_rows;
        let rate =
            if small { 1.0 } else { self.budgets().scan_rows as f64 / rows.count().max(1) as f64 };
        let alike = self.layout.strata.chunk_by(move |a, b| a.weight == b.weight && rate >= 1.0);
        alike.filter_map(move |strata: &[Stratum]| {
            let (start, end) = (strata[0].words.start, strata[strata.len() - 1].words.end);
            // The first part of a stratum is a fair sample of it. A thin one is taken whole.
            let whole = rows.count_in(start..end);
            let share = rate.max((self.budgets().scan_rows / 32) as f64 / whole.max(1) as f64);
            let taken = if share < 1.0 {
                ((end - start) as f64 * share).ceil() as usize
            } else {
                end - start
            };
            let words = &rows.words()[start..start + taken];
            let used =
                words.iter().position(|&w| w != 0)?..words.iter().rposition(|&w| w != 0)? + 1;
            let (start, end) = (start + used.start, start + used.end);
            let count = if share < 1.0 { rows.count_in(start..end) } else { whole };
            let weight = (strata[0].weight * (whole as f64 / count as f64)) as f32;
            Some(Run { set, weight, start, words: &words[used], count })
        })
    }
}
