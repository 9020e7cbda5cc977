//! Whether a count says something that a sum of points cannot.

use crate::histogram::{Sums, plus};
use crate::quadratic::WorkingSet;
use crate::search::Search;

impl Search<'_> {
    /// Whether the values of any count in the space explain the residuals by more than the count
    /// would cost. That is the mark of a sharp "M of N", an "exactly 2" or a parity.
    pub fn overlooks_a_count(&self) -> bool {
        let space = &self.view.rows.space;
        let counts: Vec<_> = space.attributes().filter(|&id| space.schema().is_score(id)).collect();
        let overlooks = |place: usize| {
            let problem = self.draft.problem(self.view, place);
            let working =
                WorkingSet::new(&problem, &problem.measure(self.draft.scores[place].clone()));
            let mut prices = self.prices(place);
            self.draft.shapes().for_each(|(_, shape)| prices.define(shape));
            counts.iter().any(|&id| {
                let binned = space.binned(id);
                let mut levels: Vec<Sums> = vec![[0.0; 2]; binned.present() + 1];
                for &position in &working.positions {
                    let level = &mut levels[binned.codes().get(position as usize)];
                    *level = plus(*level, working.slopes[position as usize]);
                }
                let gain: f32 = levels.iter().map(|[g, h]| g * g / (2.0 * (h + 1.0))).sum();
                f64::from(gain) > prices.definitions_of([id]).price
            })
        };
        !counts.is_empty() && (0..self.draft.scores.len()).any(overlooks)
    }
}
