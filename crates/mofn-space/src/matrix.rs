//! Counting a small space: the positions inside every split are worked out once, and kept.
//!
//! A scan is then one AND and one population count for each 32 positions and each split, a vector of
//! splits at a time, with nothing to do for each attribute.

use std::iter::repeat_n;
use std::ops::Range;

use smallvec::SmallVec;

use crate::Space;
use crate::menu::{Entry, Family};
use crate::run::Run;
use mofn_core::Codes;
use mofn_core::kernel::{mask, with_vectors};

/// The splits that are counted together.
const BLOCK: usize = 32;
/// The most bytes in a matrix. It is quick only while it stays in the processor's cache.
const MOST_BYTES: usize = 1 << 20;
/// The most splits for each attribute. Many labels are counted sooner in a histogram.
const MOST_SPLITS: usize = 64;

/// Which of 32 positions lie inside each split of a block.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Tile([u32; BLOCK]);

#[derive(Debug)]
pub(crate) struct Matrix {
    /// The tiles of the first block, then of the next. Sets of values, which differ from scan to
    /// scan, are left empty.
    tiles: Vec<Tile>,
    /// The tiles in a block.
    height: usize,
}

impl Matrix {
    /// The matrix of a whole menu, if that is small enough.
    pub fn new(space: &Space, entries: &[Entry]) -> Option<Self> {
        let splits = entries.last()?.splits.end;
        let height = space.layout.used_rows().len() / 32;
        let size = splits.div_ceil(BLOCK) * height;
        if size * size_of::<Tile>() > MOST_BYTES || splits > MOST_SPLITS * entries.len() {
            return None;
        }
        // A byte holds each bin, and that of the missing cells.
        let bytes = |entry: &Entry| match &space.dimension(entry.attribute).codes {
            Codes::U8(codes) => Some((codes.as_chunks::<64>().0, u8::try_from(entry.bins).ok()?)),
            _ => None,
        };
        let columns: Vec<_> = entries.iter().map(bytes).collect::<Option<_>>()?;
        let mut matrix = Self { tiles: vec![Tile([0; BLOCK]); size], height };
        with_vectors(
            #[inline(always)]
            || {
                for (entry, (codes, missing)) in entries.iter().zip(columns) {
                    matrix.fill(entry, codes, missing);
                }
            },
        );
        Some(matrix)
    }

    /// Fills the splits of one attribute, whose missing cells have the code `missing`.
    #[inline(always)]
    fn fill(&mut self, entry: &Entry, codes: &[[u8; 64]], missing: u8) {
        for (family, splits) in entry.families() {
            for (i, split) in splits.enumerate() {
                let (at, i) = ((split, codes), i as u8);
                match family {
                    Family::UpTo => self.mark(at, |bin| bin <= i),
                    Family::Above => self.mark(at, |bin| (bin > i) & (bin != missing)),
                    Family::One => self.mark(at, |bin| bin == i),
                    Family::OneOrMissing => self.mark(at, |bin| (bin == i) | (bin == missing)),
                    Family::Even => self.mark(at, |bin| bin % 2 == 0),
                    Family::Missing => self.mark(at, |bin| bin == missing),
                    Family::Leading | Family::Trailing => {}
                }
            }
        }
    }

    #[inline(always)]
    fn mark(&mut self, (split, codes): (usize, &[[u8; 64]]), inside: impl Fn(u8) -> bool) {
        let tiles = self.tiles[split / BLOCK * self.height..].as_chunks_mut::<2>().0;
        for ([low, high], codes) in tiles.iter_mut().zip(codes) {
            let word = mask(|i| inside(codes[i]));
            (low.0[split % BLOCK], high.0[split % BLOCK]) = (word as u32, (word >> 32) as u32);
        }
    }

    /// Adds each run's weight inside the splits of `entries` to its set's row of `inside`.
    pub fn count(&self, entries: &[Entry], runs: &[Run<'_>], inside: &mut [f32]) {
        let splits = entries.last().map_or(0, |entry| entry.splits.end);
        // Each stretch of the rows that is one stretch of the matrix, and the column where it starts.
        let neighbours = entries.chunk_by(|a, b| a.column + a.splits.len() == b.column);
        let stretch =
            |run: &[Entry]| (run[0].splits.start..run[run.len() - 1].splits.end, run[0].column);
        let stretches: SmallVec<_, 16> = neighbours.map(stretch).collect();
        let longest = runs.iter().map(|run| run.words.len()).max().unwrap_or(0);
        let mut buffer: SmallVec<(u32, u32), 64> = repeat_n((0, 0), 2 * longest).collect();
        let buffer = buffer.as_mut_slice();
        for run in runs {
            // An empty half is written over by the next, which needs no branch.
            let mut filled = 0;
            for (place, &word) in (run.start as u32..).zip(run.words) {
                for half in [(2 * place, word as u32), (2 * place + 1, (word >> 32) as u32)] {
                    buffer[filled] = half;
                    filled += usize::from(half.1 != 0);
                }
            }
            let row = &mut inside[run.set * splits..][..splits];
            with_vectors(
                #[inline(always)]
                || self.count_run(&stretches, &buffer[..filled], run.weight, row),
            );
        }
    }

    #[inline(always)]
    fn count_run(
        &self,
        stretches: &[(Range<usize>, usize)],
        halves: &[(u32, u32)],
        weight: f32,
        row: &mut [f32],
    ) {
        let (mut block, mut weights) = (usize::MAX, [0.0; BLOCK]);
        for (splits, first) in stretches {
            let (out, mut done) = (&mut row[splits.clone()], 0);
            while done < out.len() {
                let column = first + done;
                if block != column / BLOCK {
                    block = column / BLOCK;
                    weights = self.weights(block, halves, weight);
                }
                for (sum, weight) in out[done..].iter_mut().zip(&weights[column % BLOCK..]) {
                    *sum += weight;
                }
                done += BLOCK - column % BLOCK;
            }
        }
    }

    #[inline(always)]
    fn weights(&self, block: usize, halves: &[(u32, u32)], weight: f32) -> [f32; BLOCK] {
        let tiles = &self.tiles[block * self.height..][..self.height];
        let mut counts = [0; BLOCK];
        // Most processors have no vector instruction that counts bits. So eight halves are first added
        // up bit by bit, as a circuit would, and only what that carries over is counted.
        let (eights, rest) = halves.as_chunks::<8>();
        if !eights.is_empty() {
            let [mut ones, mut twos, mut fours] = [[0; BLOCK]; 3];
            for eight in eights {
                let tiles = eight.map(|(place, _)| &tiles[place as usize].0);
                for i in 0..BLOCK {
                    let inside = |at: usize| tiles[at][i] & eight[at].1;
                    let mut four = |at: usize| {
                        let a = carry(&mut ones[i], inside(at), inside(at + 1));
                        let b = carry(&mut ones[i], inside(at + 2), inside(at + 3));
                        carry(&mut twos[i], a, b)
                    };
                    counts[i] += carry(&mut fours[i], four(0), four(4)).count_ones();
                }
            }
            for digits in [fours, twos, ones] {
                (0..BLOCK).for_each(|i| counts[i] = 2 * counts[i] + digits[i].count_ones());
            }
        }
        for &(place, half) in rest {
            for (count, inside) in counts.iter_mut().zip(&tiles[place as usize].0) {
                *count += (inside & half).count_ones();
            }
        }
        let mut weights = [0.0; BLOCK];
        for (out, count) in weights.iter_mut().zip(counts) {
            *out = weight * count as i32 as f32;
        }
        weights
    }
}

/// Adds `a` and `b` to `sum` in each bit by itself, and gives the bits that are carried over.
#[inline(always)]
fn carry(sum: &mut u32, a: u32, b: u32) -> u32 {
    let (odd, both) = (*sum ^ a, *sum & a);
    *sum = odd ^ b;
    both | (odd & b)
}
