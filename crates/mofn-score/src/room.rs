//! Making the most of a limit on conditions.

use mofn_core::Error;

use crate::logistic::Score;
use crate::search::Search;

impl Search<'_> {
    /// Drops what earns the least until the scores fit in `room`, and searches on within it.
    pub fn shrink_to(&mut self, room: usize) -> Result<(), Error> {
        self.fills_room = true;
        self.settle(1)?;
        (self.room, self.surcharge) = (usize::MAX, 0.5);
        while self.size() > room && self.surcharge < 2.0 * self.view.rows.null_loss() {
            self.surcharge = (1.3 * self.surcharge).max(1.05 * self.least_earned());
            self.each_class(|search, place| _ = search.visit(place, None))?;
        }
        (self.room, self.surcharge) = (room, 0.0);
        self.settle(self.view.scoring().passes)?;
        self.try_without_each()
    }

    /// The least that any condition gains beyond its price.
    fn least_earned(&self) -> f64 {
        let of_class = |place| {
            let pool = self.own_pool(place);
            let all = pool.selection(usize::MAX);
            (1..pool.own()).map(|j| all.rate(j)).fold(f64::MAX, f64::min)
        };
        self.surcharge + (0..self.draft.scores.len()).map(of_class).fold(f64::MAX, f64::min)
    }

    /// Takes each item out of a short single score, and keeps what fills the gap if that is better.
    /// Candidates are judged beside the items in use, so the best stand-in for one may never show.
    fn try_without_each(&mut self) -> Result<(), Error> {
        /// The most conditions for which that gains anything.
        const SHORT: usize = 12;
        if self.draft.scores.len() > 1 || self.room > SHORT {
            return Ok(());
        }
        let (prices, problem) = (self.prices(0), self.draft.problem(self.view, 0));
        let total =
            |score: &Score| problem.measure(score.clone()).penalised + prices.of_score(score).price;
        let mut best = (total(&self.draft.scores[0]), self.draft.clone());
        let items = self.draft.scores[0].features.clone();
        for item in &items[1..] {
            let mut rest = self.draft.scores[0].clone();
            let Some(j) = rest.features.iter().position(|other| other.shape == item.shape) else {
                continue;
            };
            rest.features.remove(j);
            let mean = item.dot(0, &self.view.rows.weight) / self.view.rows.total();
            let lost = rest.coefficients.remove(j) * mean;
            rest.coefficients[0] += lost;
            self.draft.replace(self.view, 0, rest);
            self.visit(0, None);
            self.visit_with(0, |search, scan| {
                let mut found = search.candidates(0, scan, &[]);
                found.retain(|shape| *shape != item.shape);
                found
            });
            self.visit(0, Some(&[]));
            let new = total(&self.draft.scores[0]);
            if new < best.0 && self.size() <= self.room {
                best = (new, self.draft.clone());
            }
            self.draft = best.1.clone();
            self.observer.check()?;
        }
        Ok(())
    }
}
