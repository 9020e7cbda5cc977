//! From coefficients to small whole points, and from bins to round thresholds.

use std::f64::consts::LOG2_E;

use mofn_core::Error;
use rayon::prelude::*;

use crate::feature::{Feature, Ramp, Shape};
use crate::logistic::{Fit, Score};
use crate::math::Matrix;
use crate::pool::Pool;
use crate::quadratic::WorkingSet;
use crate::search::Search;
use crate::staircase::Slope;
use crate::whole::{Allowance, Points};

/// The most points that an item has, so that they can be added up in one's head.
const FEW_POINTS: f64 = 9.0;
/// The most that it has where that makes a much better card, as when one item settles its rows.
const MOST_POINTS: f64 = 30.0;
/// The most examples that hold a staircase to its ramp. Together they weigh as much as all the rest.
const ANCHORS: usize = 512;
/// How many units are measured on the examples, of those that the quadratic likes best.
const MEASURED: usize = 12;

/// Rounding one score's coefficients one by one, while the rest make up for each error.
struct Sequence<'a> {
    pool: &'a Pool<'a>,
    coefficients: Vec<f64>,
    /// Each feature but the ramps, with its covariances given those before it.
    turns: Vec<(usize, Vec<f64>)>,
    ramps: usize,
}

/// A score in which all but the ramps and the constant are multiples of a unit.
struct Rounded {
    score: Score,
    /// The nats that the rounding loses, by the quadratic.
    lost: f64,
    /// The price of the items that are left, and what the ramps will lose as staircases.
    price: f64,
}

impl<'a> Sequence<'a> {
    fn new(pool: &'a Pool<'a>) -> Self {
        let count = pool.own();
        let table = pool.quadratic.swept(count);
        let mut covariance = Matrix::from_fn(count, |i, j| -table[(i, j)]);
        let (mut open, ramps): (Vec<usize>, Vec<usize>) =
            (1..count).partition(|&j| !matches!(pool.features[j].shape, Shape::Ramp(_)));
        open.sort_by(|&a, &b| covariance[(a, a)].total_cmp(&covariance[(b, b)]));
        let turn = |j: usize| {
            let row = covariance.row(j).to_vec();
            covariance.add_outer(-1.0 / row[j], &row, &row);
            (j, row)
        };
        let turns = open.into_iter().map(turn).collect();
        Self { pool, coefficients: pool.fit.score.coefficients.clone(), turns, ramps: ramps.len() }
    }

    fn rounded(&self, unit: f64, most: f64) -> Rounded {
        // A step's error has a variance of a twelfth, on most of the examples.
        let blur = self.ramps as f64 * self.pool.quadratic.curvature[(0, 0)] * unit * unit / 30.0;
        let (mut coefficients, mut lost, mut price) = (self.coefficients.clone(), 0.0, blur);
        for &(j, ref row) in &self.turns {
            let old = coefficients[j];
            let new = (old / unit).round().clamp(-most, most) * unit;
            lost += (new - old).powi(2) / (2.0 * row[j]);
            price += if new == 0.0 { 0.0 } else { self.pool.costs[j].price };
            coefficients.iter_mut().zip(row).for_each(|(c, r)| *c += (new - old) * r / row[j]);
            coefficients[j] = new;
        }
        Rounded { score: Score { features: self.pool.features.clone(), coefficients }, lost, price }
    }

    /// What rounding to `unit` loses beyond what the quadratic expects.
    fn oversight(&self, unit: f64, most: f64) -> f64 {
        let Rounded { score, lost, .. } = self.rounded(unit, most);
        self.pool.problem.measure(score).penalised - self.pool.fit.penalised - lost
    }
}

impl Search<'_> {
    /// Moves each threshold to its best place on the raw values, and refits.
    pub fn place_thresholds(&mut self) -> Result<(), Error> {
        self.each_class(|search, place| {
            search.place_thresholds_of(place);
            search.visit(place, None);
        })
    }

    fn place_thresholds_of(&mut self, place: usize) {
        let (view, problem) = (self.view, self.draft.problem(self.view, place));
        let (space, before) = (&view.rows.space, problem.measure(self.draft.scores[place].clone()));
        let (mut score, mut values) = (before.score.clone(), before.values.clone());
        for (feature, &coefficient) in score.features.iter_mut().zip(&before.score.coefficients) {
            let (old, coefficient) =
                (space.one_sided(feature.shape.selectors()), coefficient as f32);
            let gain = |position: usize| {
                let without = values[position] - coefficient * feature.at(position);
                let saved = problem.loss_at(position, without)
                    - problem.loss_at(position, without + coefficient);
                let scale = f64::from(view.rows.weight[position]) / space.weight_at(position);
                f64::from(saved) * scale * LOG2_E
            };
            let mut sides = old.clone();
            for side in (0..old.len()).filter(|_| self.given(place, &feature.shape).is_none()) {
                if space.is_fine_grained(old[side].attribute) {
                    let selector = sides.remove(side);
                    sides.insert(side, space.placed(&selector, &space.rows_of_all(&sides), gain));
                }
            }
            if sides != old && sides.iter().all(|side| space.schema().permits(side)) {
                feature.add_to(0, &mut values, -coefficient);
                *feature = view.feature(Shape::All(space.merged(sides)));
                feature.add_to(0, &mut values, coefficient);
            }
        }
        // Whole points are kept by their places, which must then stay.
        let score = if self.whole.is_none() { score.merged() } else { score };
        self.draft.adopt(place, before.loss, problem.measure(score), Vec::new());
    }

    /// Makes every coefficient a small multiple of one unit.
    pub fn round(&mut self) -> Result<(), Error> {
        let most;
        (self.draft.unit, most) = self.best_unit();
        self.each_class(|search, place| search.round_class(place, most))
    }

    /// The log odds for a point, and the most points for an item. Finer points fit better, and are harder to add up.
    fn best_unit(&self) -> (f64, f64) {
        let pools: Vec<Pool<'_>> =
            (0..self.draft.scores.len()).into_par_iter().map(|p| self.own_pool(p)).collect();
        let sequences: Vec<Sequence<'_>> = pools.iter().map(Sequence::new).collect();
        let effects = self.draft.scores.iter().flat_map(|score| {
            let items = score.features.iter().zip(&score.coefficients).skip(1);
            items.map(|(feature, c)| c.abs() / if feature.set().is_some() { 1.0 } else { 2.0 })
        });
        let (largest, scoring) = (effects.fold(1e-6, f64::max), self.view.scoring());
        let fineness = scoring.fineness * self.dearness() * self.draft.shapes().count() as f64
            / self.draft.scores.len() as f64;
        let most =
            |unit: f64| if largest / unit < 1.5 * FEW_POINTS { FEW_POINTS } else { MOST_POINTS };
        let cost = |unit: f64| {
            let rounded = sequences.iter().map(|sequence| sequence.rounded(unit, most(unit)));
            let many = f64::from(most(unit) > FEW_POINTS) * scoring.many_points * self.draft.loss;
            let lost: f64 = rounded.map(|rounded| rounded.lost + rounded.price).sum();
            (lost + many - fineness * unit.ln(), unit)
        };
        let units = (0..).map(|step| largest / 1.04f64.powi(step));
        // An item that settles its rows can lose most of its log odds at little cost.
        let units = units.take_while(|unit| largest / unit < 3.0 * MOST_POINTS);
        let mut costs: Vec<(f64, f64)> = units.map(cost).collect();
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The quadratic misjudges items that settle their examples.
        let mut best = (f64::MAX, largest);
        for (cost, unit) in costs.into_iter().take(MEASURED) {
            if cost + 0.5 < best.0 {
                let oversights = sequences.par_iter().map(|each| each.oversight(unit, most(unit)));
                let cost = cost + oversights.collect::<Vec<_>>().iter().sum::<f64>().max(0.0);
                best = if cost < best.0 { (cost, unit) } else { best };
            }
        }
        (best.1, most(best.1))
    }

    fn round_class(&mut self, place: usize, most: f64) {
        let (pool, unit) = (self.own_pool(place), self.draft.unit);
        let mut fit = pool.problem.measure(Sequence::new(&pool).rounded(unit, most).score);
        for j in 1..pool.own() {
            if let Shape::Ramp(ramp) = pool.features[j].shape {
                fit = pool.problem.measure(self.stepped(&pool, &fit, j, ramp));
            }
        }
        fit.score = fit.score.merged();
        self.draft.adopt(place, pool.fit.loss, fit, Vec::new());

        let pool = self.own_pool(place);
        let allowance = |&cost| Allowance::up_to(most as i32, cost);
        let allowances: Vec<Allowance> = pool.costs.iter().map(allowance).collect();
        let start = (pool.fit.score.coefficients.iter().zip(&allowances).skip(1))
            .map(|(c, allowed)| ((c / unit).round() as i32).clamp(allowed.least, allowed.greatest));
        let start = [0].into_iter().chain(start).collect();
        let shared = self.draft.shared_unit();
        let mut points = Points::new(&pool, allowances, start, shared, self.room);
        let settled = |points: &Points<'_>| {
            let mut solution = points.solution();
            solution.coefficients = points.held().iter().map(|&p| unit * f64::from(p)).collect();
            solution.coefficients[0] = pool.fit.score.coefficients[0];
            let fit = pool.fitted(solution);
            (fit.penalised + points.price(), fit, points.held())
        };
        let rounded = settled(&points);
        points.climb(pool.own());
        let climbed = (points.held() != rounded.2).then(|| settled(&points));
        let (_, fit, points) = climbed.filter(|climbed| climbed.0 < rounded.0).unwrap_or(rounded);
        self.draft.adopt(place, pool.fit.loss, fit, points);
    }

    /// The score of `fit` with no log odds for its ramp `j`, and a staircase to make up for it.
    fn stepped(&self, pool: &Pool<'_>, fit: &Fit, j: usize, mut ramp: Ramp) -> Score {
        let (working, unit) = (WorkingSet::new(&pool.problem, fit), self.draft.unit);
        let (mut score, mut rise) = (fit.score.clone(), fit.score.coefficients[j]);
        let mut examples = working.without(&[(&pool.features[j], &rise)]);
        // Examples that the ramp settles have no curvature, yet would be wrong without it. So a sample
        // of all the examples pulls the staircase toward the ramp.
        let all = self.view.rows.space.all();
        let stride = all.count().div_ceil(ANCHORS);
        let curvature: f32 = examples.iter().map(|example| example.1[1]).sum();
        let each = curvature / all.count().div_ceil(stride) as f32;
        let anchor = |p: usize| (p as u32, [each * rise as f32 * pool.features[j].at(p), each]);
        examples.extend(all.iter().step_by(stride).map(anchor));
        let mean = |feature: &Feature| {
            let terms = examples.iter().map(|&(p, [_, h])| (h * feature.at(p as usize), h));
            let (sum, all) = terms.fold((0.0, 1e-9), |a, b| (a.0 + b.0, a.1 + b.1));
            f64::from(sum / all)
        };
        score.coefficients[0] += rise * mean(&pool.features[j]);
        score.coefficients[j] = 0.0;
        // Points are easier to add than to take away.
        if rise < 0.0 && !self.view.rows.space.has_missing(ramp.attribute) {
            (ramp, rise) = (Ramp { from: ramp.to, to: ramp.from, ..ramp }, -rise);
        }
        let slope = Slope { ramp, rise, examples: &examples };
        if let Some((steps, effect, _)) = slope.best(self.view, Some(unit), self.dearness()) {
            let shapes = match steps.steps {
                ..=2 => steps.selectors().map(|selector| Shape::All(vec![selector])).collect(),
                _ => vec![Shape::Steps(steps)],
            };
            for feature in shapes.into_iter().map(|shape| self.view.feature(shape)) {
                score.coefficients[0] -= effect * mean(&feature);
                score.features.push(feature);
                score.coefficients.push(effect);
            }
        }
        score
    }
}
