//! Turning a ramp into a staircase with round steps.

use mofn_core::{Selector, Steps, Test};

use crate::feature::Ramp;
use crate::histogram::{Sums, plus};
use crate::view::View;

/// The most steps of a staircase.
const MOST_STEPS: usize = 12;
/// The leading digits of a round width, each with what it costs in nats beside the roundest.
const WIDTHS: [(f64, f64); 9] = [
    (1.0, 0.0),
    (1.5, 0.6),
    (2.0, 0.0),
    (2.5, 0.6),
    (3.0, 0.3),
    (4.0, 0.3),
    (5.0, 0.0),
    (6.0, 0.6),
    (8.0, 0.6),
];

/// What a staircase is to stand in for.
pub(crate) struct Slope<'a> {
    /// Where the staircase should about start and end.
    pub ramp: Ramp,
    /// The log odds that it should about add.
    pub rise: f64,
    /// Examples, with their slope and curvature as if the staircase had no points.
    pub examples: &'a [(u32, Sums)],
}

/// A staircase, the points for each step, and what it gains.
pub(crate) type Found = (Steps, i32, f64);

impl Slope<'_> {
    /// The best staircase when a point is worth `unit` log odds.
    pub fn best(&self, view: &View, unit: f64) -> Option<Found> {
        let Ramp { attribute, from, to } = self.ramp;
        let (cells, way) = (view.cells(attribute), (to - from).signum());
        let values: Vec<f64> = self.examples.iter().map(|e| way * cells[e.0 as usize]).collect();
        let whole = values.iter().all(|value| value.fract() == 0.0 || value.is_nan());
        let (range, height) = ((to - from).abs(), (self.rise / unit).abs().max(1.0));
        let least_points = (height / (MOST_STEPS as f64 + 0.5)).ceil();
        let ideal = range * least_points / height;
        let mut best: Option<Found> = None;
        for (width, cost) in round_widths(ideal / 1.6, (ideal * 2.1).max(f64::from(whole))) {
            if whole && width.fract() != 0.0 {
                continue;
            }
            let points = (height * width / range).round().max(1.0);
            let effect = (self.rise / unit).signum() * points * unit;
            // Steps start at a multiple of the width or, at a cost, of a part of it.
            let parts = if whole && width <= 5.0 { width } else { 2.0 };
            let parts = if whole && (width / parts).fract() != 0.0 { width / 5.0 } else { parts };
            let parts = if parts.fract() == 0.0 { parts as usize } else { 1 };
            let grid = Grid::new(self, &values, way * from, way * to, width, parts);
            for first in 0..=(3 * parts).min(grid.cells.len() - 1) {
                let cost = cost
                    + if (grid.origin + first as f64) % parts as f64 == 0.0 { 0.0 } else { 0.5 };
                // Nobody would count from below zero on a measurement that is never there.
                let start = (grid.origin + first as f64) * width / parts as f64 - width;
                let cost = cost + if way * start < 0.0 && from.min(to) >= 0.0 { 3.0 } else { 0.0 };
                for (steps, gain) in grid.gains(first, parts, effect).take(MOST_STEPS) {
                    if best.as_ref().is_none_or(|best| gain - cost > best.2) {
                        let (from, rising) = (decimal(way * start), way > 0.0);
                        let steps = Steps { attribute, from, width, steps, rising };
                        if fits(view, &steps) {
                            best = Some((steps, (effect / unit).round() as i32, gain - cost));
                        }
                    }
                }
            }
        }
        best
    }
}

/// Whether a staircase's thresholds are all values of its attribute.
fn fits(view: &View, steps: &Steps) -> bool {
    let start = Selector::new(steps.attribute, Test::at_least(steps.from));
    let schema = view.rows.space.schema();
    steps.selectors().chain([start]).all(|selector| schema.check_selector(&selector).is_ok())
}

/// The nearest number of twelve digits, which undoes the error of multiplying decimals.
fn decimal(value: f64) -> f64 {
    format!("{value:.11e}").parse::<f64>().unwrap_or(value) + 0.0
}

fn round_widths(least: f64, greatest: f64) -> impl Iterator<Item = (f64, f64)> {
    let powers = least.log10().floor() as i32..=greatest.log10().floor() as i32;
    let widths =
        powers.flat_map(|power| WIDTHS.map(|(digits, cost)| (digits * 10f64.powi(power), cost)));
    widths
        .filter(move |width| (least..=greatest).contains(&width.0))
        .map(|(w, cost)| (decimal(w), cost))
}

/// Sums at and above evenly spaced thresholds.
struct Grid {
    /// The first threshold, in spacings.
    origin: f64,
    cells: Vec<Sums>,
    all: Sums,
}

impl Grid {
    fn new(
        slope: &Slope<'_>,
        values: &[f64],
        from: f64,
        to: f64,
        width: f64,
        parts: usize,
    ) -> Self {
        let spacing = width / parts as f64;
        let origin = ((from - width) / spacing).ceil();
        let count = (((to + width) / spacing - origin) as usize + 1).min(1024);
        let mut cells = vec![[0.0; 2]; count + 1];
        for (value, (_, sums)) in values.iter().zip(slope.examples) {
            // A missing value lands in the first cell, which no threshold reaches.
            let cell = &mut cells[((value / spacing - origin + 1.000_001) as usize).min(count)];
            *cell = plus(*cell, *sums);
        }
        (0..count).rev().for_each(|cell| cells[cell] = plus(cells[cell], cells[cell + 1]));
        Self { origin, all: cells.remove(0), cells }
    }

    /// What staircases of ever more steps gain, from threshold `first` on, with a new constant.
    fn gains(&self, first: usize, stride: usize, effect: f64) -> impl Iterator<Item = (u32, f64)> {
        let [all_slope, all_curvature] = self.all.map(f64::from);
        let (mut slope, mut sum, mut squares) = (0.0, 0.0, 0.0);
        // A step that everyone reaches, or no one, says nothing.
        let steps = self.cells[first..].iter().step_by(stride).map(|sums| sums.map(f64::from));
        let steps = steps.take_while(move |&[_, h]| h > 0.0 && h < all_curvature);
        (1..).zip(steps).map(move |(step, [g, h])| {
            (slope, sum, squares) = (slope + g, sum + h, squares + f64::from(2 * step - 1) * h);
            let mean = sum / all_curvature;
            let gain = effect * (slope - mean * all_slope - effect * (squares - mean * sum) / 2.0);
            (step, gain - 0.05 * f64::from(step))
        })
    }
}
