//! Weighing every selector at once against sets of positives and negatives.

use std::borrow::Cow;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::Space;
use super::bins::Bins;
use super::dimension::{Dimension, Lane};
use super::layout::{LANE, Stratum};
use super::menu::{Entry, Family, Menu};
use crate::bits::ones;
use crate::simd::with_vectors;
use crate::{AttributeId, Bits, ClassId, Selector};

/// Two sets of positions to tell apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sides {
    /// Those to cover.
    pub positive: Bits,
    /// Those to leave out.
    pub negative: Bits,
}

impl Sides {
    /// Among `rows`, one class against the others.
    pub fn of_class(space: &Space, class: ClassId, rows: &Bits) -> Self {
        Self { positive: rows & space.class_rows(class), negative: rows - space.class_rows(class) }
    }

    /// The weight of its positives and of its negatives.
    pub fn weights(&self, space: &Space) -> (f64, f64) {
        (space.weight(&self.positive), space.weight(&self.negative))
    }

    /// The parts of both that lie in `rows`.
    pub fn within(&self, rows: &Bits) -> Self {
        Self { positive: &self.positive & rows, negative: &self.negative & rows }
    }

    /// Moves those of its positions that are in `rows` to `other`.
    pub fn shift(&mut self, rows: &Bits, other: &mut Self) {
        self.positive.shift(rows, &mut other.positive);
        self.negative.shift(rows, &mut other.negative);
    }

    /// The positions on either side.
    pub fn both(&self) -> Bits {
        &self.positive | &self.negative
    }
}

/// The best selector of a scan.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The selector.
    pub selector: Selector,
    /// Its score.
    pub score: f32,
}

/// For every split that the active attributes offer, the weight of each group's positives and
/// negatives inside it. A split offers two selectors: one for its inside, one for its outside.
#[derive(Debug)]
pub struct Scan<'a> {
    space: &'a Space,
    menu: Cow<'a, Menu>,
    /// Each group's positives, then its negatives.
    totals: Vec<f32>,
    /// A row of splits for each of the totals.
    inside: Vec<f32>,
    /// At the splits of an attribute that offers value sets, its bins from leading to trailing.
    orders: Vec<u32>,
}

/// Positions of one set that have one weight.
struct Run {
    set: usize,
    weight: f32,
    first: usize,
    lanes: Vec<Lane>,
    count: usize,
    positions: OnceLock<Vec<u32>>,
}

/// About the most positions of one set that a scan counts. A larger set is sampled, which gives each
/// share to within a third of a percent; whoever scans then checks the choice on every position.
const ENOUGH: usize = 1 << 15;
/// The work, in positions or vector steps, above which a scan is shared among threads.
const WORTH_SHARING: usize = 1 << 17;

impl Space {
    /// Weighs every selector of the active attributes against each of `groups`.
    pub fn scan(&self, groups: &[Sides]) -> Scan<'_> {
        self.scan_menu(Cow::Borrowed(self.menu()), groups)
    }

    /// As [`scan`](Self::scan), for only those active attributes that are in `attributes`.
    pub fn scan_among(&self, attributes: &[AttributeId], groups: &[Sides]) -> Scan<'_> {
        self.scan_menu(Cow::Owned(self.menu().only(attributes)), groups)
    }

    fn scan_menu<'a>(&'a self, menu: Cow<'a, Menu>, groups: &[Sides]) -> Scan<'a> {
        let sets = groups.iter().flat_map(|sides| [&sides.positive, &sides.negative]);
        let runs: Vec<Run> =
            sets.enumerate().flat_map(|(set, rows)| self.runs(set, rows)).collect();
        let mut totals = vec![0.0; 2 * groups.len()];
        runs.iter().for_each(|run| totals[run.set] += run.weight * run.count as f32);

        let mut inside = vec![0.0; totals.len() * menu.len()];
        let mut orders = vec![0; menu.len()];
        let work: usize = runs.iter().map(|run| run.count.min(16 * run.lanes.len())).sum();
        let rows = inside.chunks_mut(menu.len().max(1)).collect();
        let tally = Tally { space: self, runs: &runs, totals: &totals, work };
        tally.share(&menu.entries, rows, &mut orders);
        Scan { space: self, menu, totals, inside, orders }
    }

    fn runs(&self, set: usize, rows: &Bits) -> Vec<Run> {
        let rate = ENOUGH as f64 / rows.count().max(1) as f64;
        let alike = self.layout.strata.chunk_by(|a, b| a.weight == b.weight && rate >= 1.0);
        let run = |strata: &[Stratum]| {
            let (start, end) = (strata[0].words.start, strata[strata.len() - 1].words.end);
            // The first part of a stratum is a fair sample of it. A thin one is taken whole.
            let whole = rows.count_in(start..end);
            let share = rate.max((ENOUGH / 32) as f64 / whole.max(1) as f64).min(1.0);
            let words =
                &rows.words()[start..start + ((end - start) as f64 * share).ceil() as usize];
            let used =
                words.iter().position(|&w| w != 0)?..words.iter().rposition(|&w| w != 0)? + 1;
            let (start, end) = (start + used.start, start + used.end);
            let mut lanes = vec![[0; LANE]; end.div_ceil(LANE) - start / LANE];
            lanes.as_flattened_mut()[start % LANE..][..used.len()].copy_from_slice(&words[used]);
            let count = if share < 1.0 { rows.count_in(start..end) } else { whole };
            let weight = (strata[0].weight * (whole as f64 / count as f64)) as f32;
            Some(Run { set, weight, first: start / LANE, lanes, count, positions: OnceLock::new() })
        };
        alike.filter_map(run).collect()
    }
}

impl Run {
    #[inline(always)]
    fn count(&self, dimension: &Dimension, bins: &mut [f32]) {
        if dimension.prefers_planes(self.lanes.len(), self.count) {
            return dimension.count_lanes(self.first, &self.lanes, self.weight, bins);
        }
        let positions = self.positions.get_or_init(|| {
            let mut positions = Vec::with_capacity(self.count);
            for (word, &bits) in (self.first * LANE..).zip(self.lanes.as_flattened()) {
                ones(bits).for_each(|bit| positions.push((64 * word + bit) as u32));
            }
            positions
        });
        dimension.count_positions(positions, self.weight, bins);
    }
}

struct Tally<'a> {
    space: &'a Space,
    runs: &'a [Run],
    totals: &'a [f32],
    /// Roughly what one attribute takes.
    work: usize,
}

impl Tally<'_> {
    /// Fills the splits of `entries` into each set's row, halving the job while that pays.
    fn share(&self, entries: &[Entry], mut rows: Vec<&mut [f32]>, orders: &mut [u32]) {
        if entries.len() < 2 || self.work * entries.len() < WORTH_SHARING {
            return with_vectors(
                #[inline(always)]
                || self.fill(entries, &mut rows, orders),
            );
        }
        let (early, late) = entries.split_at(entries.len() / 2);
        let middle = late[0].splits.start - early[0].splits.start;
        let (left, right): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|row| row.split_at_mut(middle)).unzip();
        let (early_orders, late_orders) = orders.split_at_mut(middle);
        let halves = [(early, left, early_orders), (late, right, late_orders)];
        halves
            .into_par_iter()
            .for_each(|(entries, rows, orders)| self.share(entries, rows, orders));
    }

    #[inline(always)]
    fn fill(&self, entries: &[Entry], rows: &mut [&mut [f32]], orders: &mut [u32]) {
        let (mut counts, mut leans, mut start) = (Vec::new(), Vec::new(), 0);
        for entry in entries {
            let dimension = self.space.dimension(entry.attribute);
            let (width, present) = (dimension.width(), dimension.bins.len());
            counts.clear();
            counts.resize(width * rows.len(), 0.0);
            for run in self.runs {
                run.count(dimension, &mut counts[run.set * width..][..width]);
            }
            let order = &mut orders[start..][..entry.splits.len()];
            if entry.families.iter().any(|(family, _)| *family == Family::Leading) {
                self.order(dimension, &counts, &mut leans);
                order.iter_mut().zip(&leans).for_each(|(place, lean)| *place = lean.1);
            }
            for ((row, bins), total) in
                rows.iter_mut().zip(counts.chunks_exact(width)).zip(self.totals)
            {
                let missing = bins.get(present).copied().unwrap_or(0.0);
                let mut at = start;
                for &(family, splits) in &entry.families {
                    let out = &mut row[at..at + splits];
                    let bin = |lean: &(f32, u32)| bins[lean.1 as usize];
                    match family {
                        Family::UpTo => accumulate(out, 0.0, bins.iter().copied()),
                        Family::Above => accumulate(out, total - missing, bins.iter().map(|w| -w)),
                        Family::One => out.iter_mut().zip(bins).for_each(|(o, w)| *o = *w),
                        Family::OneOrMissing => {
                            out.iter_mut().zip(bins).for_each(|(o, w)| *o = w + missing)
                        }
                        Family::Even => out[0] = bins.iter().step_by(2).sum(),
                        Family::Missing => out[0] = missing,
                        Family::Leading => {
                            accumulate(out, bin(&leans[0]), leans[1..].iter().map(bin))
                        }
                        Family::Trailing => {
                            accumulate(
                                out,
                                bin(&leans[leans.len() - 1]),
                                leans.iter().rev().skip(1).map(bin),
                            );
                        }
                    }
                    at += splits;
                }
            }
            start += entry.splits.len();
        }
    }

    /// Sorts the bins by how many more positives they hold than their groups lead one to expect.
    #[inline(always)]
    fn order(&self, dimension: &Dimension, counts: &[f32], leans: &mut Vec<(f32, u32)>) {
        /// Imagined rows of no lean, which keep a thin bin from leading.
        const DAMPING: f32 = 2.0;
        let width = dimension.width();
        let rare = if let Bins::Common(labels) = &*dimension.bins { labels.len() } else { width };
        leans.clear();
        for bin in (0..width).filter(|&bin| bin != rare) {
            let (mut excess, mut weight) = (0.0, DAMPING);
            for (group, totals) in self.totals.as_chunks::<2>().0.iter().enumerate() {
                let (positive, negative) =
                    (counts[2 * group * width + bin], counts[(2 * group + 1) * width + bin]);
                excess += (positive * totals[1] - negative * totals[0])
                    / (totals[0] + totals[1]).max(1e-20);
                weight += positive + negative;
            }
            leans.push((-excess / weight, bin as u32));
        }
        leans.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }
}

#[inline(always)]
fn accumulate(out: &mut [f32], mut sum: f32, terms: impl Iterator<Item = f32>) {
    for (out, term) in out.iter_mut().zip(terms) {
        sum += term;
        *out = sum;
    }
}

impl Scan<'_> {
    /// How many splits there are.
    pub fn splits(&self) -> usize {
        self.menu.len()
    }

    /// The weight of a group's positives and negatives.
    pub fn totals(&self, group: usize) -> (f32, f32) {
        (self.totals[2 * group], self.totals[2 * group + 1])
    }

    /// The weight of a group's positives, and of its negatives, inside each split.
    pub fn inside(&self, group: usize) -> (&[f32], &[f32]) {
        self.inside[2 * group * self.splits()..][..2 * self.splits()].split_at(self.splits())
    }

    /// The bits for the selector inside each split, and for the one outside.
    pub fn bits(&self) -> &[Vec<f32>; 2] {
        &self.menu.bits
    }

    /// Scores both selectors of each split by the first group: from the weight of the positives and
    /// of the negatives that a selector covers, and from its bits.
    #[inline(always)]
    pub fn scores(&self, score: impl Fn(f32, f32, f32) -> f32) -> [Vec<f32>; 2] {
        let ((positives, negatives), (all_p, all_n)) = (self.inside(0), self.totals(0));
        let mut scores = [vec![0.0; self.splits()], vec![0.0; self.splits()]];
        with_vectors(
            #[inline(always)]
            || {
                let weights = positives.iter().zip(negatives);
                for ((out, (p, n)), bits) in
                    scores[0].iter_mut().zip(weights.clone()).zip(&self.menu.bits[0])
                {
                    *out = score(*p, *n, *bits);
                }
                for ((out, (p, n)), bits) in
                    scores[1].iter_mut().zip(weights).zip(&self.menu.bits[1])
                {
                    *out = score(all_p - p, all_n - n, *bits);
                }
            },
        );
        scores
    }

    /// The selector with the highest score, after adding `bonus` for its attribute. `scores` has
    /// the inside and the outside of each split. Ties go to the earlier attribute.
    pub fn best(
        &self,
        scores: &[Vec<f32>; 2],
        bonus: impl Fn(AttributeId) -> f32,
    ) -> Option<Choice> {
        let mut best: Option<(f32, &Entry, f32)> = None;
        for entry in &self.menu.entries {
            let top = peak(entry, scores);
            let score = top + bonus(entry.attribute);
            if score > best.map_or(f32::NEG_INFINITY, |best| best.0) {
                best = Some((score, entry, top));
            }
        }
        best.map(|(score, entry, top)| Choice {
            selector: self.selector_at(entry, scores, top),
            score,
        })
    }

    /// The highest score on each attribute.
    pub fn peaks(&self, scores: &[Vec<f32>; 2]) -> impl Iterator<Item = (AttributeId, f32)> {
        self.menu.entries.iter().map(|entry| (entry.attribute, peak(entry, scores)))
    }

    /// The first selector of `entry` that scores `top`; of a run of equal thresholds, the middle.
    fn selector_at(&self, entry: &Entry, scores: &[Vec<f32>; 2], top: f32) -> Selector {
        let sides = entry.splits.clone().flat_map(|split| [(split, 0), (split, 1)]);
        let (mut split, side) = sides
            .into_iter()
            .find(|&(s, side)| scores[side][s] == top)
            .unwrap_or((entry.splits.start, 0));
        let family = entry.locate(split).0;
        if matches!(family, Family::UpTo | Family::Above) {
            let equal = |&next: &usize| entry.locate(next).0 == family && scores[side][next] == top;
            split += (split + 1..entry.splits.end).take_while(equal).count() / 2;
        }
        let dimension = self.space.dimension(entry.attribute);
        let ordered = dimension.width() - usize::from(matches!(*dimension.bins, Bins::Common(_)));
        let order = &self.orders[entry.splits.clone()];
        entry.selector(self.space, split, side == 1, &order[..ordered.min(order.len())])
    }
}

#[inline(always)]
fn peak(entry: &Entry, scores: &[Vec<f32>; 2]) -> f32 {
    // Eight running maxima, because one would have to wait on itself.
    let mut tops = [f32::NEG_INFINITY; 8];
    for side in scores {
        let (chunks, rest) = side[entry.splits.clone()].as_chunks::<8>();
        for chunk in chunks {
            (0..8).for_each(|i| tops[i] = if chunk[i] > tops[i] { chunk[i] } else { tops[i] });
        }
        tops.iter_mut()
            .zip(rest)
            .for_each(|(top, &score)| *top = if score > *top { score } else { *top });
    }
    tops.into_iter().fold(f32::NEG_INFINITY, |top, score| if score > top { score } else { top })
}
