//! The best selector or ramp on one attribute, from the sums in its bins.

use mofn_core::{Selector, Test};
use mofn_space::Space;

use crate::column::{Column, Scale};
use crate::feature::{Ramp, Shape, USUAL_VARIANCE};
use crate::histogram::{Sums, plus};
use crate::price::Prices;

/// A selector on a column, before it is spelt out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Split {
    /// Its gain less its price.
    pub worth: f32,
    listed: Listed,
    /// Whether it holds for the values that are not listed.
    outside: bool,
    missing: bool,
}

#[derive(Clone, Copy, Debug)]
enum Listed {
    Nothing,
    /// The bins up to this one.
    UpTo(usize),
    One(usize),
    /// This many of the labels that lean most to the class, or least.
    Extreme(usize, bool),
}

/// The named labels' bins, from those that lean most against the class to those that lean to it.
fn by_leaning<const N: usize>(named: &[[f32; N]]) -> Vec<usize> {
    let leaning: Vec<f32> = named.iter().map(|sums| sums[0] / (sums[1] + 1.0)).collect();
    let mut order: Vec<usize> = (0..named.len()).collect();
    order.sort_by(|&a, &b| leaning[a].total_cmp(&leaning[b]));
    order
}

impl Split {
    /// The selector with the greatest `gain` less its price. The first of a bin's sums is its
    /// slope, and the second its curvature. Unless `sided`, a selector gains what its negation does.
    #[inline(always)]
    pub fn best<const N: usize>(
        column: &Column,
        bins: &[[f32; N]],
        prices: &Prices,
        sided: bool,
        gain: impl Fn([f32; N]) -> f32,
        is_open: impl Fn(&Self) -> bool,
    ) -> Self {
        let absent = bins.get(column.present).copied().unwrap_or([0.0; N]);
        let present = bins[..column.present].iter().copied().fold([0.0; N], plus);
        let or_missing = prices.scoring.missing as f32;
        let mut best =
            Self { worth: f32::MIN, listed: Listed::Nothing, outside: false, missing: false };
        let mut consider = |listed: Listed, inside: [f32; N], price: f32| {
            let mut offer = |sums: [f32; N], outside: bool, missing: bool| {
                let worth = gain(sums) - price - if missing { or_missing } else { 0.0 };
                let split = Self { worth, listed, outside, missing };
                if worth > best.worth && is_open(&split) {
                    best = split;
                }
            };
            let mut outside = present;
            (0..N).for_each(|i| outside[i] -= inside[i]);
            let something = !matches!(listed, Listed::Nothing);
            if something {
                offer(inside, false, false);
            }
            if (something && (sided || column.has_missing())) || (sided && column.tests_missing) {
                offer(outside, true, false);
            }
            if column.tests_missing && (sided || !something) {
                offer(plus(inside, absent), false, true);
                if something {
                    offer(plus(outside, absent), true, true);
                }
            }
        };
        match &column.scale {
            Scale::Cuts(cuts) => {
                let (price, mut inside) = (prices.threshold(column) as f32, [0.0; N]);
                for (bin, &sums) in bins[..cuts.len()].iter().enumerate() {
                    inside = plus(inside, sums);
                    consider(Listed::UpTo(bin), inside, price);
                }
            }
            Scale::Labels(labels) => {
                let price = prices.labels(column, 1) as f32;
                let singles = if column.present == 2 { labels.len().min(1) } else { labels.len() };
                (0..singles).for_each(|bin| consider(Listed::One(bin), bins[bin], price));
                let most = (column.present / 2).min(Space::MOST_LISTED);
                let order = if most > 1 { by_leaning(&bins[..labels.len()]) } else { Vec::new() };
                let mut ends = [[0.0; N]; 2];
                for count in 1..=most.min(order.len()) {
                    let price = prices.labels(column, count) as f32;
                    for (sums, bin, leading) in
                        [(0, count - 1, false), (1, order.len() - count, true)]
                    {
                        ends[sums] = plus(ends[sums], bins[order[bin]]);
                        consider(Listed::Extreme(count, leading), ends[sums], price);
                    }
                }
            }
        }
        consider(Listed::Nothing, [0.0; N], prices.labels(column, 0) as f32);
        best
    }

    /// `bins` are those that it was found in.
    pub fn selector<const N: usize>(&self, column: &Column, bins: &[[f32; N]]) -> Selector {
        let test = match (&column.scale, self.listed) {
            (Scale::Cuts(cuts), Listed::UpTo(bin)) => Test::at_most(cuts[bin]),
            (Scale::Labels(labels), Listed::One(bin)) => Test::In(vec![labels[bin]]),
            (Scale::Labels(labels), Listed::Extreme(count, leading)) => {
                let order = by_leaning(&bins[..labels.len()]);
                let bins = &order[if leading { order.len() - count } else { 0 }..][..count];
                let mut values: Vec<u32> = bins.iter().map(|&bin| labels[bin]).collect();
                values.sort_unstable();
                Test::In(values)
            }
            _ => Test::In(Vec::new()),
        };
        let inside = Selector::new(column.id, test);
        let side = inside.negated().filter(|_| self.outside).unwrap_or(inside);
        Selector { missing: self.missing, ..side }
    }
}

/// A bin's slope and curvature, and its curvature along each of some orthonormal directions.
type Projected = [f32; 8];

/// The item on one attribute that gains the most beyond its price, beside the `others` on it.
///
/// `sums` has the slope and curvature in each bin. The others are functions of the bins, so what
/// they can explain is projected out exactly.
pub(crate) fn best_item(
    column: &Column,
    sums: &[Sums],
    others: &[&Shape],
    prices: &Prices,
    least: f32,
) -> Option<(f32, Shape)> {
    let mut bins: Vec<Projected> =
        sums.iter().map(|&[g, h]| [g, h, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]).collect();
    let constant = Shape::All(Vec::new());
    for (lane, shape) in (2..8).zip([&constant].into_iter().chain(others.iter().copied())) {
        let values: Vec<f32> = (0..bins.len()).map(|bin| shape.at(column.member(bin))).collect();
        let along = weigh(&bins, values.iter().copied());
        let (length, earlier) = (unexplained(along), &along[2..lane]);
        if length > 1e-4 * along[1] {
            let scale = length.sqrt().recip();
            for (bin, value) in bins.iter_mut().zip(values) {
                let explained: f32 = earlier.iter().zip(&bin[2..]).map(|(a, b)| a * b).sum();
                bin[lane] = (value * bin[1] - explained) * scale;
                bin[0] -= along[0] * scale * bin[lane];
            }
        }
    }
    let ridge = prices.ridge as f32;
    let gain = |sums: Projected, ridge: f32| match prices.unit {
        Some(unit) => unit * (sums[0].abs() - unit * (unexplained(sums) + ridge) / 2.0),
        None => sums[0] * sums[0] / (2.0 * (unexplained(sums) + ridge)),
    };
    let is_open = |shape: &Shape| !others.iter().any(|other| prices.keeps_apart(shape, other));
    let spelt = |split: &Split| Shape::All(vec![split.selector(column, &bins)]);
    let split = Split::best(
        column,
        &bins,
        prices,
        false,
        |sums| gain(sums, ridge),
        |split| others.is_empty() || (split.worth > least && is_open(&spelt(split))),
    );
    let mut best = (split.worth.max(least), None);

    let usual = USUAL_VARIANCE as f32 * sums.iter().map(|sums| sums[1]).sum::<f32>() + 1e-9;
    for (place, &low) in column.knots.iter().enumerate().filter(|_| prices.ramps) {
        for &high in column.knots[place..].iter().filter(|&&high| high >= low + 3) {
            let (from, to) = (column.typical[low], column.typical[high]);
            let ramp = Ramp { attribute: column.id, from, to };
            let rising = weigh(&bins, column.typical.iter().map(|&value| ramp.at(value)));
            // A falling ramp is, but for a constant, a rising one with the missing cells on top.
            let falling = bins.get(column.present).map(|&absent| plus(rising, absent));
            let falling = falling.filter(|sums| sums[0] < 0.0);
            let turned = falling.map(|sums| (sums, Ramp { from: to, to: from, ..ramp }));
            for (sums, ramp) in [(rising, ramp)].into_iter().chain(turned) {
                let variance = (sums[1] - sums[2] * sums[2]).max(0.0);
                let worth =
                    gain(sums, ridge * variance / usual + 1e-3) - prices.ramp(column, &ramp) as f32;
                if worth > best.0 && (to - from).is_normal() && is_open(&Shape::Ramp(ramp)) {
                    best = (worth, Some(ramp));
                }
            }
        }
    }
    match best {
        (worth, Some(ramp)) => Some((worth, Shape::Ramp(ramp))),
        _ if split.worth > least => Some((split.worth, spelt(&split))),
        _ => None,
    }
}

/// The sums for the feature that has these values in the bins.
#[inline(always)]
fn weigh(bins: &[Projected], values: impl Iterator<Item = f32>) -> Projected {
    let (mut sums, mut curvature) = ([0.0; 8], 0.0);
    for (bin, value) in bins.iter().zip(values) {
        (0..8).for_each(|i| sums[i] += bin[i] * value);
        curvature += bin[1] * value * value;
    }
    sums[1] = curvature;
    sums
}

/// The curvature that is left once the directions are projected out.
#[inline(always)]
fn unexplained(sums: Projected) -> f32 {
    (sums[1] - sums[2..].iter().map(|along| along * along).sum::<f32>()).max(0.0)
}
