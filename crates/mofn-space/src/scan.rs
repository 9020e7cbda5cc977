//! Weighing every selector at once against sets of positives and negatives.

use std::borrow::Cow;
use std::iter::repeat_n;

use smallvec::SmallVec;

use crate::menu::{Entry, Family, Menu};
use crate::{Sides, Space, histogram, value_sets};
use mofn_core::kernel::with_vectors;
use mofn_core::{AttributeId, Selector};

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
    totals: SmallVec<f32, 16>,
    /// A row of splits for each of the totals.
    inside: Vec<f32>,
}

/// The scores that the widest vector holds.
const WIDTH: usize = 16;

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
        let mut runs = SmallVec::<_, 16>::new();
        sets.enumerate()
            .for_each(|(set, rows)| self.runs(set, rows).for_each(|run| runs.push(run)));
        let mut totals: SmallVec<_, _> = repeat_n(0.0, 2 * groups.len()).collect();
        runs.iter().for_each(|run| totals[run.set] += run.weight * run.count as f32);

        let mut inside = vec![0.0; totals.len() * menu.len()];
        match self.matrix() {
            Some(matrix) => matrix.count(&menu.entries, &runs, &mut inside),
            None => histogram::count(self, &menu.entries, &runs, &totals, &mut inside),
        }
        value_sets::fill(&menu.entries, &totals, &mut inside);
        Scan { space: self, menu, totals, inside }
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
        let mut scores =
            [(); 2].map(|()| Vec::with_capacity(self.splits().next_multiple_of(WIDTH)));
        with_vectors(
            #[inline(always)]
            || {
                for start in (0..self.splits()).step_by(WIDTH) {
                    let (p, n) = (vector(positives, start), vector(negatives, start));
                    let bits =
                        (vector(&self.menu.bits[0], start), vector(&self.menu.bits[1], start));
                    let (mut inside, mut outside) = ([0.0; WIDTH], [0.0; WIDTH]);
                    for i in 0..WIDTH {
                        inside[i] = score(p[i], n[i], bits.0[i]);
                        outside[i] = score(all_p - p[i], all_n - n[i], bits.1[i]);
                    }
                    scores[0].extend_from_slice(&inside);
                    scores[1].extend_from_slice(&outside);
                }
            },
        );
        scores.iter_mut().for_each(|side| side.truncate(self.splits()));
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

    /// The `most` attributes with the highest scores, after adding each one's `bonus`.
    pub fn leaders(
        &self,
        scores: &[Vec<f32>; 2],
        most: usize,
        bonus: impl Fn(AttributeId) -> f32,
    ) -> Vec<AttributeId> {
        let mut peaks: Vec<_> = self.peaks(scores).map(|(id, top)| (id, top + bonus(id))).collect();
        peaks.sort_by(|a, b| b.1.total_cmp(&a.1));
        peaks.into_iter().take(most).map(|peak| peak.0).collect()
    }

    /// The first selector of `entry` that scores `top`; of a run of equal thresholds, the middle.
    fn selector_at(&self, entry: &Entry, scores: &[Vec<f32>; 2], top: f32) -> Selector {
        let [inside, outside] = scores.each_ref().map(|side| &side[entry.splits.clone()]);
        let first = inside.iter().zip(outside).position(|(&a, &b)| (a == top) | (b == top));
        let mut split = entry.splits.start + first.unwrap_or(0);
        let side = usize::from(scores[0][split] != top);
        let family = entry.locate(split).0;
        if matches!(family, Family::UpTo | Family::Above) {
            let equal = |&next: &usize| scores[side][next] == top;
            split += (split + 1..entry.family(family).end).take_while(equal).count() / 2;
        }
        let mut leans = value_sets::Leans::new();
        if matches!(family, Family::Leading | Family::Trailing) {
            value_sets::order(entry, &self.totals, &self.inside, &mut leans);
        }
        let order: Vec<u32> = leans.into_iter().map(|lean| lean.1).collect();
        entry.selector(self.space, split, side == 1, &order)
    }
}

/// The values from `start` on that fill a vector, with the first repeated where they run out.
#[inline(always)]
fn vector(values: &[f32], start: usize) -> [f32; WIDTH] {
    let rest = &values[start..];
    if let Some(whole) = rest.first_chunk() {
        return *whole;
    }
    let mut padded = [rest[0]; WIDTH];
    padded[..rest.len()].copy_from_slice(rest);
    padded
}

#[inline(always)]
fn peak(entry: &Entry, scores: &[Vec<f32>; 2]) -> f32 {
    if entry.splits.len() < 8 {
        let each = entry.splits.clone().flat_map(|split| [scores[0][split], scores[1][split]]);
        return each.fold(f32::NEG_INFINITY, |top, score| if score > top { score } else { top });
    }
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
