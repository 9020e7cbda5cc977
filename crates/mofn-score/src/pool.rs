//! One class's features and some candidates, with the quadratic over them all.

use std::sync::Arc;

use rayon::prelude::*;

use crate::feature::{Feature, Shape};
use crate::logistic::{Fit, Problem, Score};
use crate::math::Matrix;
use crate::price::Prices;
use crate::quadratic::{Quadratic, WorkingSet};
use crate::stepwise::{Cost, Selection};
use crate::view::View;

pub(crate) struct Pool<'a> {
    pub problem: Problem<'a>,
    pub fit: Fit,
    /// The fit's features, and then the candidates.
    pub features: Vec<Arc<Feature>>,
    pub costs: Vec<Cost>,
    /// For each feature, those that it crosses.
    pub crossed: Vec<Vec<usize>>,
    pub quadratic: Quadratic,
}

/// Some of a pool's features, their coefficients, and the inverse of the curvature among them.
pub(crate) struct Solution {
    pub chosen: Vec<usize>,
    pub coefficients: Vec<f64>,
    pub inverse: Matrix,
}

impl<'a> Pool<'a> {
    /// The features of `score`, and those of the shapes that `candidates` gives.
    pub fn new(
        view: &View,
        prices: &Prices<'_>,
        problem: Problem<'a>,
        score: Score,
        candidates: impl FnOnce(&Fit, &WorkingSet) -> Vec<Shape>,
    ) -> Self {
        /// The positions whose features are worth handing to another thread.
        const WORTH_SHARING: usize = 1 << 17;
        let fit = problem.measure(score);
        let working = WorkingSet::new(&problem, &fit);
        let (mut features, mut shapes) = (fit.score.features.clone(), Vec::new());
        for shape in candidates(&fit, &working) {
            if !shapes.contains(&shape) && features.iter().all(|feature| feature.shape != shape) {
                shapes.push(shape);
            }
        }
        let shapes = shapes.into_par_iter().with_min_len(WORTH_SHARING / view.rows.len());
        // Two items for the same rows would share one effect, and so get round the ridge.
        for new in shapes.map(|shape| view.feature(shape)).collect::<Vec<_>>() {
            let twin = features.iter().position(|old| old.is_twin_of(&new));
            let price = |feature: &Feature| prices.in_full(&feature.shape).price;
            match twin {
                None if features.iter().any(|old| old.is_opposite_of(&new, &view.rows)) => {}
                None => features.push(new),
                Some(j) if j >= fit.score.features.len() && price(&new) < price(&features[j]) => {
                    features[j] = new;
                }
                Some(_) => {}
            }
        }

        // A definition is charged to an item only if no other item of the score has it.
        let own = &fit.score.features;
        let cost = |(j, feature): (usize, &Arc<Feature>)| {
            let others = || (0..own.len()).filter(move |&i| i != j).map(|i| &own[i].shape);
            let mut cost = prices.of(&feature.shape);
            if prices.definitions(&feature.shape).price > 0.0 {
                let mut prices = prices.clone();
                others().for_each(|other| prices.define(other));
                cost = prices.in_full(&feature.shape);
            }
            // A candidate may well replace an item on its column, so it pays for one fewer.
            let crowd =
                others().filter(|other| other.sole_attribute() == feature.shape.sole_attribute());
            cost.price += prices.crowding(&feature.shape, crowd.skip(usize::from(j >= own.len())));
            cost
        };
        let costs = features.iter().enumerate().map(cost).collect();
        let crossed = |(j, feature): (usize, &Arc<Feature>)| {
            let crosses =
                |&i: &usize| i != j && prices.keeps_apart(&feature.shape, &features[i].shape);
            (1..features.len()).filter(crosses).collect()
        };
        let crossed = features.iter().enumerate().map(crossed).collect();
        let quadratic = Quadratic::new(&problem, &fit, &working, &features);
        Self { problem, fit, features, costs, crossed, quadratic }
    }

    /// The fit's own features, as a choice among all that may take `room` conditions.
    pub fn selection(&self, room: usize) -> Selection<'_> {
        Selection::new(&self.quadratic, self.own(), &self.costs, &self.crossed, room)
    }

    /// How many of the features are the fit's.
    pub fn own(&self) -> usize {
        self.fit.score.features.len()
    }

    /// The best fit near a solution of the quadratic.
    pub fn fitted(&self, solution: Solution) -> Fit {
        self.fitted_to(f64::MIN, solution)
    }

    fn fitted_to(
        &self,
        goal: f64,
        Solution { chosen, mut coefficients, inverse }: Solution,
    ) -> Fit {
        /// The most that the constant is trusted to move, since no ridge holds it.
        const FARTHEST: f64 = 20.0;
        let old = self.fit.score.coefficients[0];
        if (coefficients[0] - old).abs() > FARTHEST {
            coefficients[0] = old;
        }
        let features = chosen.iter().map(|&j| self.features[j].clone()).collect();
        let start = self.problem.measure(Score { features, coefficients });
        self.problem.improved_to(goal, start, inverse)
    }

    /// As [`fitted`](Self::fitted), for coefficients that are all free.
    ///
    /// An item with a sure, large effect on a rare class has far more curvature at its best
    /// coefficient than at none, so the quadratic overshoots. The step is then halved.
    pub fn fitted_freely(
        &self,
        Solution { chosen, mut coefficients, mut inverse }: Solution,
    ) -> Fit {
        let features: Vec<_> = chosen.iter().map(|&j| self.features[j].clone()).collect();
        let measure = |coefficients: &[f64]| {
            self.problem
                .measure(Score { features: features.clone(), coefficients: coefficients.to_vec() })
        };
        let mut fit = measure(&coefficients);
        if fit.penalised > self.fit.penalised && chosen.last() >= Some(&self.own()) {
            loop {
                for (new, &j) in coefficients.iter_mut().zip(&chosen) {
                    *new = new.midpoint(self.fit.score.coefficients.get(j).copied().unwrap_or(0.0));
                }
                match measure(&coefficients) {
                    nearer if nearer.penalised < fit.penalised - 0.1 => fit = nearer,
                    _ => break,
                }
            }
            let working = WorkingSet::new(&self.problem, &fit);
            let table =
                Quadratic::new(&self.problem, &fit, &working, &features).swept(features.len());
            inverse = Matrix::from_fn(features.len(), |i, j| -table[(i, j)]);
        }
        self.problem.improved(fit, inverse)
    }

    /// The pool with each of the fit's features credited with what the quadratic overlooks.
    ///
    /// An item that settles its examples leaves them little curvature, so the quadratic thinks
    /// that it could go at no loss. Such items are tried without, if they seem not to pay.
    pub fn credited(mut self) -> Self {
        /// The log odds from which an item may be worth much more than it seems.
        const STRONG: f64 = 1.5;
        let (count, own) = (self.own(), self.quadratic.part(self.own()));
        let costs = self.costs[..count].to_vec();
        let all = Selection::new(&own, count, &costs, &[], usize::MAX);
        let is_doubted = |&j: &usize| {
            let effect = all.coefficient(j).abs() * self.features[j].spread.sqrt();
            effect > STRONG && (-costs[j].price..0.0).contains(&all.surplus(j))
        };
        let lost = |j: usize| {
            // To lose no more than the quadratic expects is to earn no credit.
            let expected = self.fit.penalised + costs[j].price + all.surplus(j);
            (j, self.fitted_to(expected, all.without(j).solution()).penalised - self.fit.penalised)
        };
        let doubted = Vec::from_iter((1..count).filter(is_doubted)).into_par_iter();
        for (j, lost) in doubted.map(lost).collect::<Vec<_>>() {
            self.costs[j].price = costs[j].price.min(2.0 * costs[j].price + all.surplus(j) - lost);
        }
        self
    }
}
