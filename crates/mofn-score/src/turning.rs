//! Turning an item round, since points are easier to add than to take away.

use mofn_core::{Domain, Selector, Test};

use crate::feature::Shape;
use crate::search::Search;

impl Search<'_> {
    /// A selector that would have the points of item `j` of a score with their sign changed, if that
    /// reads as plainly. A checklist has no other way to take a point away.
    pub fn turned(&self, place: usize, j: usize) -> Option<Selector> {
        let (space, score) = (&self.view.rows.space, &self.draft.scores[place]);
        let [selector] = score.features[j].shape.selectors() else { return None };
        let exact = space.plainest(selector.negated()?);
        let plain = Selector { missing: false, ..exact.clone() };
        let is_needless =
            exact.missing && self.loss_of_missing(place, j, &exact) < self.view.scoring().missing;
        let is_barred = !space.schema().permits(&exact);
        let opposite = if (is_needless || is_barred) && plain.test != Test::In(Vec::new()) {
            plain
        } else {
            exact
        };
        if self.whole.is_some_and(|whole| whole.most == 1) {
            return Some(opposite);
        }

        let wordy = |selector: &Selector| {
            let labels = matches!(space.schema().domain(selector.attribute), Domain::Nominal(_));
            let denial =
                matches!(&selector.test, Test::NotIn(values) if labels || values.is_empty());
            (selector.missing && selector.test != Test::In(Vec::new()), denial)
        };
        // `+2 [age > 40]` and `-1 [age > 70]` say more plainly that the risk rises and then falls.
        let (least, most) = opposite.test.span();
        let crosses = |(other, points): (&Shape, i32)| {
            let (low, high) = match other {
                Shape::Steps(steps) if steps.rising => (steps.from, f64::INFINITY),
                Shape::Steps(steps) => (f64::NEG_INFINITY, steps.from),
                _ => other.selectors().first().map_or((least, most), |s| s.test.span()),
            };
            let is_alike = other.sole_attribute() == Some(selector.attribute);
            is_alike
                && points > 0
                && low.is_finite() != least.is_finite()
                && low.max(least) < high.min(most)
        };
        let mut items =
            score.features.iter().map(|f| &f.shape).zip(self.draft.points[place].iter().copied());
        (wordy(&opposite) <= wordy(selector) && !is_barred && !items.any(crosses))
            .then_some(opposite)
    }

    /// What it loses if the rows that `exact` takes in for a missing cell get item `j` instead.
    fn loss_of_missing(&self, place: usize, j: usize, exact: &Selector) -> f64 {
        let (problem, rows) = (self.draft.problem(self.view, place), &self.view.rows);
        let fit = problem.measure(self.draft.scores[place].clone());
        let absent = Selector { test: Test::In(Vec::new()), ..exact.clone() };
        let lost = |position: usize| {
            let (value, change) = (fit.values[position], fit.score.coefficients[j] as f32);
            let more = problem.loss_at(position, value + change) - problem.loss_at(position, value);
            f64::from(more * rows.weight[position])
        };
        rows.space.rows(&absent).iter().map(lost).sum()
    }
}
