//! Whether probabilities are the rates that rows show.

use mofn_core::Sums;
use serde::Serialize;

use super::detection::{Interval, share};
use super::{Level, logistic, logit};

/// The most lines of the table.
const BINS: usize = 10;
/// Newton's method settles in a few steps. If these are too few, the best fit lies at infinity.
const STEPS: usize = 60;
/// The most that one step moves a parameter, so that a poor start does not overshoot.
const STRIDE: f64 = 1.0;

/// Predicted against observed rates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The slope of a logistic regression of the outcome on the predicted log odds: 1 at best, and
    /// less if the probabilities are too sure. `None` if they are all one, or split the rows perfectly.
    pub slope: Option<f64>,
    /// The intercept of that regression with its slope held at 1: 0 at best, and less if the
    /// probabilities are too high overall.
    pub intercept: Option<f64>,
    /// Up to ten lines, from the lowest probability up.
    pub table: Vec<CalibrationBin>,
}

/// Rows with about the same probability.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// How many rows.
    pub rows: f64,
    /// Their mean probability.
    pub predicted: f64,
    /// Their rate.
    pub observed: f64,
    /// The interval of that rate.
    pub observed_interval: Interval,
}

impl Calibration {
    /// The calibration of `levels`, which run from the highest risk down; `None` if they have no risks.
    pub(super) fn new(levels: &[Level]) -> Option<Self> {
        levels.first()?.risk?;
        let point =
            |level: &Level| [logit(level.risk.unwrap_or(0.0)), level.cases.weight, level.weight()];
        let points = Vec::from_iter(levels.iter().map(point));
        let intercept = fit(&points, false, [0.0, 1.0]).map(|[intercept, _]| intercept);
        let cases: f64 = points.iter().map(|point| point[1]).sum();
        let total: f64 = points.iter().map(|point| point[2]).sum();
        let slope = fit(&points, true, [logit(cases / total), 0.0]).map(|[_, slope]| slope);

        // The lines share out the rows and the expected cases alike, so that the few high risks of a
        // rare class get lines of their own. A level goes to the tenth in which its middle lies.
        let expected = |level: &Level| level.risk.unwrap_or(0.0) * level.weight();
        let (all_expected, mut seen) = (levels.iter().map(expected).sum::<f64>(), 0.0);
        let tenth = |(place, level): (usize, &'_ Level)| {
            let size = (level.weight() / total + expected(level) / all_expected) / 2.0;
            seen += size;
            let tenth = (BINS as f64 * (seen - size / 2.0)) as usize;
            (if levels.len() <= BINS { place } else { tenth }, *level)
        };
        let binned = Vec::from_iter(levels.iter().rev().enumerate().map(tenth));
        let bin = |levels: &[(usize, Level)]| {
            let levels = levels.iter().map(|(_, level)| level);
            let cases: Sums = levels.clone().map(|level| level.cases).sum();
            let others: Sums = levels.clone().map(|level| level.others).sum();
            let expected: f64 = levels.map(expected).sum();
            let (all, (observed, interval)) = (cases + others, share(cases, others));
            let (observed, observed_interval) = observed.zip(interval)?;
            Some(CalibrationBin {
                rows: all.rows,
                predicted: expected / all.weight,
                observed,
                observed_interval,
            })
        };
        let table = binned.chunk_by(|a, b| a.0 == b.0).filter_map(bin).collect();
        Some(Self { slope, intercept, table })
    }
}

/// The intercept and slope that fit `points` best, each a predictor, the weight of its cases and
/// that of all its rows. The slope moves from where it starts only if it is `free`.
fn fit(points: &[[f64; 3]], free: bool, [mut intercept, mut slope]: [f64; 2]) -> Option<[f64; 2]> {
    for _ in 0..STEPS {
        let ([mut g0, mut g1], [mut h00, mut h01, mut h11]) = ([0.0; 2], [0.0; 3]);
        for &[x, cases, all] in points {
            // Both tails keep their digits, so that a fit that runs off never seems to settle.
            let (p, q) = (logistic(intercept + slope * x), logistic(-intercept - slope * x));
            let (error, curve) = (cases * q - (all - cases) * p, all * p * q);
            (g0, g1) = (g0 + error, g1 + error * x);
            (h00, h01, h11) = (h00 + curve, h01 + curve * x, h11 + curve * x * x);
        }
        let determinant = h00 * h11 - h01 * h01;
        let step = match free {
            true if determinant <= 1e-12 * h00 * h11 => return None,
            true => [h11 * g0 - h01 * g1, h00 * g1 - h01 * g0].map(|term| term / determinant),
            false => [g0 / h00, 0.0],
        };
        let length = step[0].abs().max(step[1].abs());
        if length < 1e-9 {
            return Some([intercept, slope]);
        }
        let damping = (STRIDE / length).min(1.0);
        (intercept, slope) = (intercept + damping * step[0], slope + damping * step[1]);
    }
    None
}
