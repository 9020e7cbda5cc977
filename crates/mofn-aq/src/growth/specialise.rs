//! Growing one rule, a selector at a time, by information gain.

use mofn_core::{AttributeId, Bits, Selector, fast_log2};
use mofn_space::{Scan, split_bits};

use super::grower::{Candidate, Grower};

/// A rule, and the positions that it covers.
type Step = (Candidate, Bits);

/// Whether the selector that turns `last` into `next` tells more than it takes to state.
fn pays(last: &Candidate, next: &Candidate) -> bool {
    split_bits((last.positives, last.negatives), (next.positives, next.negatives))
        > next.cost - last.cost
}

impl Grower<'_> {
    /// Specialises a rule for as long as `go_on` likes the last step, and gives every step.
    pub fn grow(
        &self,
        start: Vec<Selector>,
        mut go_on: impl FnMut(&Candidate) -> bool,
    ) -> Vec<Candidate> {
        let mut rows = self.space.rows_of_all(&start);
        let (mut steps, mut focus) = (Vec::with_capacity(8), Vec::new());
        steps.push(self.assess_rows(start, &rows));
        loop {
            let last = &steps[steps.len() - 1];
            if last.negatives <= 0.0 || last.positives <= 0.0 || !go_on(last) {
                return steps;
            }
            let next = self.within_focus(&steps, &rows, &focus);
            let Some((next, covered)) = next.or_else(|| self.among_all(last, &rows, &mut focus))
            else {
                return steps;
            };
            rows = covered;
            steps.push(next);
        }
    }

    /// The best next step. On a wide table, the attributes that did best become the `focus`.
    fn among_all(
        &self,
        last: &Candidate,
        rows: &Bits,
        focus: &mut Vec<AttributeId>,
    ) -> Option<Step> {
        let scan = self.scan(rows);
        let gains = self.gains(&scan);
        if self.shortlist.is_empty()
            && self.space.attributes().nth(4 * self.space.budgets().focus).is_some()
        {
            *focus = scan.leaders(&gains, self.space.budgets().focus, |id| {
                self.space.prior().toll * self.bonus(&last.selectors, id)
            });
        }
        self.step(last, rows, &scan, &gains)
    }

    /// The best next step on the attributes of the `focus`, unless others may well have a better one.
    /// They may where it does not pay although the last step did, which can bring new ones into play.
    fn within_focus(
        &self,
        steps: &[Candidate],
        rows: &Bits,
        focus: &[AttributeId],
    ) -> Option<Step> {
        let ([.., before, last], false) = (steps, focus.is_empty()) else { return None };
        let scan = self.space.scan_among(focus, &[self.sides.within(rows)]);
        let step = self.step(last, rows, &scan, &self.gains(&scan));
        step.filter(|(next, _)| pays(last, next) || !pays(before, last))
    }

    fn step(
        &self,
        last: &Candidate,
        rows: &Bits,
        scan: &Scan<'_>,
        gains: &[Vec<f32>; 2],
    ) -> Option<Step> {
        let choice =
            scan.best(gains, |id| self.space.prior().toll * self.bonus(&last.selectors, id))?;
        Some(self.extended(last, rows, choice.selector))
    }

    /// The information that each selector of a scan gains, less a toll on its bits.
    fn gains(&self, scan: &Scan<'_>) -> [Vec<f32>; 2] {
        let (positives, negatives) = scan.totals(0);
        let before = (positives / (positives + negatives)).log2();
        let least = self.prices.min_rows.map_or(0.0, |min_rows| min_rows.1) as f32;
        let toll = self.space.prior().toll;
        let most_negatives = negatives * 0.999_99;
        scan.scores(
            #[inline(always)]
            move |p, n, bits| {
                let gain = p * (fast_log2(p / (p + n)) - before) - toll * bits;
                // With `&&` in place of `&`, the loop is not vectorised.
                if (p > 1e-9) & (n < most_negatives) & (p + n >= least / 2.0) {
                    gain
                } else {
                    f32::NEG_INFINITY
                }
            },
        )
    }
}
