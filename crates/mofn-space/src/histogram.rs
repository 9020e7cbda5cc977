//! Counting a large space: each attribute's bins are counted, and its splits are sums of them.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::Space;
use crate::dimension::{Dimension, Lane};
use crate::layout::LANE;
use crate::menu::{Entry, Family};
use crate::run::Run;
use mofn_core::kernel::ones;
use mofn_core::kernel::with_vectors;

/// The work, in positions or vector steps, above which a scan is shared among threads.
const WORTH_SHARING: usize = 1 << 15;

/// Fills each set's row of `inside` with its weight inside the splits of `entries`. Sets of values
/// are left out.
pub(crate) fn count(
    space: &Space,
    entries: &[Entry],
    runs: &[Run<'_>],
    totals: &[f32],
    inside: &mut [f32],
) {
    let runs: Vec<Padded<'_>> = runs.iter().map(Padded::new).collect();
    let work = runs.iter().map(|padded| padded.run.count.min(16 * padded.lanes.len())).sum();
    let rows = inside.chunks_mut(entries.last().map_or(1, |entry| entry.splits.end)).collect();
    Histograms { space, runs: &runs, totals, work }.share(entries, rows);
}

/// A run in the two forms that a [`Dimension`] counts.
struct Padded<'a> {
    run: &'a Run<'a>,
    lanes: Vec<Lane>,
    positions: OnceLock<Vec<u32>>,
}

impl<'a> Padded<'a> {
    fn new(run: &'a Run<'a>) -> Self {
        let offset = run.start % LANE;
        let mut lanes = vec![[0; LANE]; (offset + run.words.len()).div_ceil(LANE)];
        lanes.as_flattened_mut()[offset..][..run.words.len()].copy_from_slice(run.words);
        Self { run, lanes, positions: OnceLock::new() }
    }

    #[inline(always)]
    fn count(&self, dimension: &Dimension, bins: &mut [f32]) {
        let Run { start, words, weight, count, .. } = *self.run;
        if dimension.prefers_planes(self.lanes.len(), count) {
            return dimension.count_lanes(start / LANE, &self.lanes, weight, bins);
        }
        let positions = self.positions.get_or_init(|| {
            let mut positions = Vec::with_capacity(count);
            for (word, &bits) in (start..).zip(words) {
                ones(bits).for_each(|bit| positions.push((64 * word + bit) as u32));
            }
            positions
        });
        dimension.count_positions(positions, weight, bins);
    }
}

struct Histograms<'a> {
    space: &'a Space,
    runs: &'a [Padded<'a>],
    totals: &'a [f32],
    /// Roughly what one attribute takes.
    work: usize,
}

impl Histograms<'_> {
    /// Fills the splits of `entries` into each set's row, halving the job while that pays.
    fn share(&self, entries: &[Entry], mut rows: Vec<&mut [f32]>) {
        if entries.len() < 2 || self.work * entries.len() < WORTH_SHARING {
            return with_vectors(
                #[inline(always)]
                || self.fill(entries, &mut rows),
            );
        }
        let (early, late) = entries.split_at(entries.len() / 2);
        let middle = late[0].splits.start - early[0].splits.start;
        let (left, right): (Vec<_>, Vec<_>) =
            rows.into_iter().map(|row| row.split_at_mut(middle)).unzip();
        let halves = [(early, left), (late, right)];
        halves.into_par_iter().for_each(|(entries, rows)| self.share(entries, rows));
    }

    #[inline(always)]
    fn fill(&self, entries: &[Entry], rows: &mut [&mut [f32]]) {
        let mut counts = Vec::new();
        for entry in entries {
            let dimension = self.space.dimension(entry.attribute);
            let (width, present) = (dimension.width(), dimension.bins.len());
            counts.clear();
            counts.resize(width * rows.len(), 0.0);
            for padded in self.runs {
                padded.count(dimension, &mut counts[padded.run.set * width..][..width]);
            }
            for (family, splits) in entry.families() {
                for ((row, bins), total) in
                    rows.iter_mut().zip(counts.chunks_exact(width)).zip(self.totals)
                {
                    let out = &mut row[splits.start - entries[0].splits.start..][..splits.len()];
                    let missing = bins.get(present).copied().unwrap_or(0.0);
                    match family {
                        Family::UpTo => accumulate(out, 0.0, bins.iter().copied()),
                        Family::Above => accumulate(out, total - missing, bins.iter().map(|w| -w)),
                        Family::One => out.iter_mut().zip(bins).for_each(|(o, w)| *o = *w),
                        Family::OneOrMissing => {
                            out.iter_mut().zip(bins).for_each(|(o, w)| *o = w + missing)
                        }
                        Family::Even => out[0] = bins.iter().step_by(2).sum(),
                        Family::Missing => out[0] = missing,
                        Family::Leading | Family::Trailing => {}
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn accumulate(out: &mut [f32], mut sum: f32, terms: impl Iterator<Item = f32>) {
    for (out, term) in out.iter_mut().zip(terms) {
        sum += term;
        *out = sum;
    }
}
