//! The scores of all the classes, as they stand during the search.

use mofn_core::ClassId;
use mofn_core::kernel::with_vectors;
use mofn_space::Scoring;

use crate::feature::Shape;
use crate::logistic::{Fit, Problem, Score};
use crate::math::{exp, ln, within};
use crate::view::View;

/// With two classes there is one score. With more, each has one, and the probabilities are their
/// softmax.
#[derive(Clone)]
pub(crate) struct Draft {
    pub classes: Vec<ClassId>,
    pub scores: Vec<Score>,
    /// The points of each feature of each score, once they are whole. The constant has none.
    pub points: Vec<Vec<i32>>,
    /// The log odds of a point, once points are whole.
    pub unit: f64,
    /// With many classes, `e` to the power of each score at each position.
    odds: Vec<Vec<f32>>,
    /// The precision of the prior on a coefficient.
    pub ridge: f64,
    /// About the log loss, in nats.
    pub loss: f64,
}

impl Draft {
    /// Scores that are constant. Of two classes, the score is for `positive`.
    pub fn blank(view: &View, positive: ClassId) -> Self {
        let (rows, constant) = (&view.rows, view.feature(Shape::All(Vec::new())));
        let own = |class: &ClassId| rows.totals[class.index()];
        let mut classes: Vec<ClassId> =
            rows.space.target().ids().filter(|c| own(c) > 0.0).collect();
        classes.sort_by(|a, b| own(a).total_cmp(&own(b)));
        let (mut odds, mut against) = (Vec::new(), rows.total() / classes.len() as f64);
        if classes.len() > 2 {
            odds.extend(
                classes.iter().map(|class| vec![(own(class) / against) as f32; rows.len()]),
            );
        } else {
            (classes, against) = (vec![positive], rows.total() - own(&positive));
        }
        let score = |class| Score {
            features: vec![constant.clone()],
            coefficients: vec![((own(class) + 1e-9) / (against + 1e-9)).ln()],
        };
        let scores = classes.iter().map(score).collect();
        let (points, ridge) = (vec![vec![0]; classes.len()], view.scoring().ridge);
        Self { classes, scores, points, unit: 0.0, odds, ridge, loss: rows.null_loss() }
    }

    /// What is left to decide about the class at `place`, given the other scores.
    pub fn problem<'a>(&self, view: &'a View, place: usize) -> Problem<'a> {
        let mut offset = vec![0.0; self.odds.first().map_or(0, Vec::len)];
        with_vectors(
            #[inline(always)]
            || {
                for (_, odds) in self.odds.iter().enumerate().filter(|(other, _)| *other != place) {
                    offset.iter_mut().zip(odds).for_each(|(sum, odds)| *sum += odds);
                }
                offset.iter_mut().for_each(|sum| *sum = -ln(*sum));
            },
        );
        Problem { rows: &view.rows, class: self.classes[place], offset, ridge: self.ridge }
    }

    /// The log odds of a point, if other scores share it so that one score cannot change it.
    pub fn shared_unit(&self) -> Option<f64> {
        (self.classes.len() > 1).then_some(self.unit)
    }

    /// Sets the prior's variance to that of the coefficients, as empirical Bayes does.
    pub fn adapt_ridge(&mut self, scoring: &Scoring) {
        /// How many imagined items stand for the prior's own variance.
        const IMAGINED: f64 = 3.0;
        let (mut items, mut squares) = (IMAGINED, IMAGINED / scoring.ridge);
        for score in &self.scores {
            for (feature, c) in score.features.iter().zip(&score.coefficients).skip(1) {
                (items, squares) = (items + 1.0, squares + feature.spread * c * c);
            }
        }
        self.ridge = (items / squares).max(scoring.least_ridge);
    }

    /// Takes `score`, as it is, for the class at `place`.
    pub fn replace(&mut self, view: &View, place: usize, score: Score) {
        let problem = self.problem(view, place);
        let before = problem.measure(self.scores[place].clone()).loss;
        self.adopt(place, before, problem.measure(score), Vec::new());
    }

    /// Takes `fit` for the class at `place`, whose problem had a loss of `before`, and its `points`
    /// if it has any.
    pub fn adopt(&mut self, place: usize, before: f64, fit: Fit, points: Vec<i32>) {
        if let Some(&first) = points.get(1).filter(|_| self.classes.len() == 1) {
            self.unit = (fit.score.coefficients[1] / f64::from(first)).max(0.0);
        }
        if !points.is_empty() {
            self.points[place] = points;
        }
        self.loss = (self.loss + fit.loss - before).max(0.0);
        self.scores[place] = fit.score;
        if let Some(odds) = self.odds.get_mut(place) {
            with_vectors(
                #[inline(always)]
                || odds.iter_mut().zip(&fit.values).for_each(|(o, &v)| *o = exp(within(v, 40.0))),
            );
        }
    }

    /// What each condition costs for being one more to read. The longer the card, the less one more
    /// matters, so it is doubling the length that has a fixed price for each example.
    pub fn reading_price(&self, view: &View) -> f64 {
        /// The conditions that a card counts as having before it has any.
        const SHORTEST: usize = 4;
        let size = |(_, shape): (usize, &Shape)| match shape {
            Shape::All(selectors) => selectors.len(),
            Shape::Ramp(_) | Shape::Steps(_) => 2,
        };
        let size = SHORTEST + self.shapes().map(size).sum::<usize>();
        let Scoring { reading, rare, .. } = *view.scoring();
        let examples = view.rows.total().min(view.rows.null_loss() / rare);
        reading * examples / size as f64
    }

    /// Every item, with the place of its class.
    pub fn shapes(&self) -> impl Iterator<Item = (usize, &Shape)> + Clone {
        let scores = self.scores.iter().enumerate();
        scores.flat_map(|(place, score)| score.features[1..].iter().map(move |f| (place, &f.shape)))
    }
}
