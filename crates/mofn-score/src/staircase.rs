//! Staircases with round steps.

use mofn_core::kernel::with_vectors;
use mofn_core::{Error, Selector, Steps, Test};
use rayon::prelude::*;

use crate::candidates::Scan;
use crate::column::Column;
use crate::feature::{Ramp, Shape};
use crate::histogram::{Sums, plus};
use crate::search::Search;
use crate::view::View;

/// The most steps of a staircase.
const MOST_STEPS: usize = 20;
/// The examples whose sums are worth handing to another thread.
const WORTH_SHARING: usize = 8192;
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

/// A staircase, the log odds for each step, and what it gains.
pub(crate) type Found = (Steps, f64, f64);

impl Slope<'_> {
    /// The best staircase. With a `unit`, each step is worth a whole number of those log odds.
    /// `dearness` scales what it costs to be less easy to read.
    pub fn best(&self, view: &View, unit: Option<f64>, dearness: f64) -> Option<Found> {
        let Ramp { attribute, from, to } = self.ramp;
        let (cells, way) = (view.cells(attribute), (to - from).signum());
        let values: Vec<f64> = self.examples.iter().map(|e| way * cells[e.0 as usize]).collect();
        let whole = with_vectors(
            #[inline(always)]
            || values.iter().all(|value| value.fract() == 0.0 || value.is_nan()),
        );
        let (range, lowest) = ((to - from).abs(), values.iter().copied().fold(f64::MAX, f64::min));
        let height = unit.map(|unit| (self.rise / unit).abs().max(1.0));
        let (narrowest, widest) =
            height.map_or((range / MOST_STEPS as f64, range / 2.0), |height| {
                let ideal = range * (height / (MOST_STEPS as f64 + 0.5)).ceil() / height;
                (ideal / 1.6, ideal * 2.1)
            });
        let mut widths = Vec::from_iter(round_widths(narrowest, widest.max(f64::from(whole))));
        widths.retain(|(width, _)| width.is_normal() && (!whole || width.fract() == 0.0));
        let grid = |&(width, _): &(f64, f64)| {
            // Steps start at a multiple of the width or, at a cost, of a part of it.
            let parts = if whole && width <= 5.0 { width } else { 2.0 };
            let parts = if whole && (width / parts).fract() != 0.0 { width / 5.0 } else { parts };
            let parts = if parts.fract() == 0.0 { parts as usize } else { 1 };
            (parts, Grid::new(self, &values, way * from, way * to, width, parts))
        };
        let grids: Vec<_> =
            widths.par_iter().with_min_len(WORTH_SHARING / (values.len() + 1)).map(grid).collect();
        let mut best: Option<Found> = None;
        for (&(width, cost), (parts, grid)) in widths.iter().zip(grids) {
            let points = height.map(|height| (height * width / range).round().max(1.0));
            let effect = points.zip(unit).map(|(points, unit)| self.rise.signum() * points * unit);
            for first in 0..=(4 * parts).min(grid.cells.len() - 1) {
                let offset = (grid.origin + first as f64) % parts as f64 != 0.0;
                let start = (grid.origin + first as f64) * width / parts as f64 - width;
                // Nobody would count from far outside a measurement's range, or from below zero.
                let outside = start < lowest - width / 2.0;
                let negative = way * start < 0.0 && from.min(to) >= 0.0;
                let awkward =
                    0.5 * f64::from(offset) + 2.0 * f64::from(outside) + 20.0 * f64::from(negative);
                for (steps, effect, gain) in grid.gains(first, parts, effect).take(MOST_STEPS) {
                    // One or two steps are written as thresholds, which have no start or width to read.
                    let cost = if steps > 2 { cost + awkward } else { cost / 2.0 };
                    let worth = gain - dearness * (cost + 0.05 * f64::from(steps));
                    if best.as_ref().is_none_or(|best| worth > best.2) {
                        let (from, rising) = (decimal(way * start), way > 0.0);
                        let steps = Steps { attribute, from, width, steps, rising };
                        if fits(view, &steps) {
                            best = Some((steps, effect, worth));
                        }
                    }
                }
            }
        }
        best
    }
}

impl Search<'_> {
    /// Offers each column a staircase in place of its ramp and thresholds. It takes one only if the
    /// risk truly rises in steps, which then keep their width whatever a point comes to be worth.
    pub fn find_staircases(&mut self) -> Result<(), Error> {
        if self.draft.scores.len() > 1 {
            return Ok(());
        }
        self.each_class(|search, place| {
            search.visit_with(place, |search, scan| {
                let columns = scan.view.columns.iter().filter(|column| !column.knots.is_empty());
                let found = columns.filter_map(|column| staircase(scan, column, search.dearness()));
                found.collect()
            });
        })
    }

    /// The factor on the small prices of being awkward to read, which grows slowly with the table unless a
    /// limit has settled how much there is to read.
    pub fn dearness(&self) -> f64 {
        1.0 + if self.fills_room { 0.0 } else { self.draft.reading_price(self.view).sqrt() }
    }
}

/// The best staircase or single step in place of all the items on a column, if they take two
/// conditions or more.
fn staircase(scan: &Scan<'_>, column: &Column, dearness: f64) -> Option<Shape> {
    let score = &scan.fit.score;
    let own = score.features.iter().zip(&score.coefficients);
    let own: Vec<_> = own.filter(|item| item.0.shape.sole_attribute() == Some(column.id)).collect();
    let ends = own.iter().flat_map(|(feature, _)| match &feature.shape {
        Shape::Ramp(ramp) => vec![ramp.from, ramp.to],
        other => other.selectors().iter().flat_map(|s| <[f64; 2]>::from(s.test.span())).collect(),
    });
    let ends = ends.filter(|end| end.is_finite());
    let (low, high) = ends.fold((f64::MAX, f64::MIN), |(a, b), end| (a.min(end), b.max(end)));
    if high - low <= 1e-9 * high.abs().max(low.abs()).max(1e-100) {
        return None;
    }
    let at =
        |cell| own.iter().map(|&(feature, c)| c * f64::from(feature.shape.at(cell))).sum::<f64>();
    let rise = at(column.member(column.present - 1)) - at(column.member(0));
    let (from, to) = if rise > 0.0 { (low, high) } else { (high, low) };
    let examples = scan.working.without(&own);
    let ramp = Ramp { attribute: column.id, from, to };
    let found = Slope { ramp, rise, examples: &examples }.best(scan.view, None, dearness)?;
    match found.0.steps {
        1 => Some(Shape::All(found.0.selectors().collect())),
        2 => None,
        _ => Some(Shape::Steps(found.0)),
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
    let power = |width: f64| width.log10().floor().clamp(-300.0, 300.0) as i32;
    let powers = power(least)..=power(greatest);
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
        let origin = ((from - 2.0 * width) / spacing).ceil();
        let count = (((to + 3.0 * width) / spacing - origin) as usize + 1).min(1024);
        let mut cells = vec![[0.0; 2]; count + 1];
        for (value, (_, sums)) in values.iter().zip(slope.examples) {
            // A missing value lands in the first cell, which no threshold reaches.
            let cell = &mut cells[((value / spacing - origin + 1.000_001) as usize).min(count)];
            *cell = plus(*cell, *sums);
        }
        (0..count).rev().for_each(|cell| cells[cell] = plus(cells[cell], cells[cell + 1]));
        Self { origin, all: cells.remove(0), cells }
    }

    /// Staircases of ever more steps from threshold `first` on, each with the log odds of a step and
    /// what it gains with a new constant. Without an `effect`, each has the best one.
    fn gains(
        &self,
        first: usize,
        stride: usize,
        effect: Option<f64>,
    ) -> impl Iterator<Item = (u32, f64, f64)> {
        let [all_slope, all_curvature] = self.all.map(f64::from);
        let (mut slope, mut sum, mut squares) = (0.0, 0.0, 0.0);
        // A step that everyone reaches, or no one, says nothing.
        let steps = self.cells[first..].iter().step_by(stride).map(|sums| sums.map(f64::from));
        let steps = steps.take_while(move |&[_, h]| h > 0.0 && h < all_curvature);
        (1..).zip(steps).map(move |(step, [g, h])| {
            (slope, sum, squares) = (slope + g, sum + h, squares + f64::from(2 * step - 1) * h);
            let mean = sum / all_curvature;
            let (linear, curvature) = (slope - mean * all_slope, squares - mean * sum);
            let effect = effect.unwrap_or(linear / (curvature + 1.0));
            (step, effect, effect * (linear - effect * curvature / 2.0))
        })
    }
}
