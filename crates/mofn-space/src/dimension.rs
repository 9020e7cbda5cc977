//! One attribute's bins at every position, and the kernels that count them.

use std::sync::{Arc, OnceLock};

use crate::bins::{Bins, NARROW};
use crate::layout::LANE;
use crate::ranking::Ranking;
use mofn_core::kernel::ones;
use mofn_core::kernel::{mask, with_vectors};
use mofn_core::{Bits, Codes};
use mofn_core::{each_width, vectorised};

/// One vector's worth of a bit set.
pub(crate) type Lane = [u64; LANE];

/// An attribute's bin at each position, held twice: as codes, which suit counting a few positions,
/// and as bit planes, which suit counting many.
#[derive(Debug)]
pub(crate) struct Dimension {
    pub bins: Arc<Bins>,
    pub has_missing: bool,
    /// The bins in the words that hold examples.
    pub codes: Codes,
    /// For each lane, the lowest bit of its codes, then the next, and so on. Empty for a wide one.
    planes: Vec<Lane>,
    depth: usize,
    /// The rankings of those bins of numbers that have been asked for.
    rankings: OnceLock<Box<[OnceLock<Ranking>]>>,
}

impl Dimension {
    pub fn new(bins: Arc<Bins>, has_missing: bool, codes: Codes) -> Self {
        let width = bins.len() + usize::from(has_missing);
        let depth = width.max(2).next_power_of_two().ilog2() as usize;
        let planes = match &codes {
            Codes::U8(codes) if width <= NARROW => slice(codes, depth),
            _ => Vec::new(),
        };
        Self { bins, has_missing, codes, planes, depth, rankings: OnceLock::new() }
    }

    /// How many bins it has, with the one for missing cells.
    pub fn width(&self) -> usize {
        self.bins.len() + usize::from(self.has_missing)
    }

    /// Whether `positions` spread over `lanes` are counted sooner from the planes than one by one.
    pub fn prefers_planes(&self, lanes: usize, positions: usize) -> bool {
        !self.planes.is_empty() && ((lanes + 4) << self.depth) < positions * 3 / 2 + 16
    }

    /// The ranking of a bin, from memory or else from `rank`.
    pub fn ranking(&self, bin: usize, rank: impl FnOnce() -> Ranking) -> &Ranking {
        let unknown = || (0..self.bins.len()).map(|_| OnceLock::new()).collect();
        self.rankings.get_or_init(unknown)[bin].get_or_init(rank)
    }

    /// The positions, among `all`, whose bin is `wanted`.
    pub fn select(&self, all: &Bits, wanted: impl Fn(usize) -> bool) -> Bits {
        if self.planes.is_empty() {
            return self.select_wide(all, &(0..self.width()).map(wanted).collect::<Vec<_>>());
        }
        self.select_narrow(all, (0..self.width()).fold(0, |set, b| set | u64::from(wanted(b)) << b))
    }

    fn select_wide(&self, all: &Bits, wanted: &[bool]) -> Bits {
        let (holds, mut rows) = (|bin: usize| wanted.get(bin) == Some(&true), all.clone());
        each_width!(&self.codes, codes => {
            for (word, codes) in rows.words_mut().iter_mut().zip(codes.as_chunks::<64>().0) {
                *word &= mask(|i| holds(codes[i] as usize));
            }
        });
        rows
    }

    /// As [`select`](Self::select), for at most [`NARROW`] bins, each of which has a bit of `wanted`.
    pub fn select_narrow(&self, all: &Bits, wanted: u64) -> Bits {
        // The set flips at each bin where `wanted` changes, from that bin up.
        let flips = (wanted ^ wanted << 1) & ((1 << self.width()) - 1) & !1;
        let start = if wanted & 1 == 1 { u64::MAX } else { 0 };
        let mut rows = all.clone();
        let words = rows.words_mut();
        with_vectors(
            #[inline(always)]
            || {
                for (lane, planes) in words
                    .as_chunks_mut::<LANE>()
                    .0
                    .iter_mut()
                    .zip(self.planes.chunks_exact(self.depth))
                {
                    let mut set = [start; LANE];
                    for bin in ones(flips) {
                        let mut from_bin = [u64::MAX; LANE];
                        for (bit, plane) in planes.iter().enumerate() {
                            let clear = ((bin >> bit & 1) as u64).wrapping_sub(1);
                            for i in 0..LANE {
                                from_bin[i] =
                                    (from_bin[i] & plane[i]) | (clear & (from_bin[i] | plane[i]));
                            }
                        }
                        (0..LANE).for_each(|i| set[i] ^= from_bin[i]);
                    }
                    (0..LANE).for_each(|i| lane[i] &= set[i]);
                }
            },
        );
        rows
    }

    /// Adds to each bin `weight` for each position of `lanes`, which begin at lane `first`.
    #[inline(always)]
    pub fn count_lanes(&self, first: usize, lanes: &[Lane], weight: f32, bins: &mut [f32]) {
        let planes = &self.planes[first * self.depth..];
        match self.depth {
            1 => count::<1, 2>(planes, lanes, weight, bins),
            2 => count::<2, 4>(planes, lanes, weight, bins),
            3 => count::<3, 8>(planes, lanes, weight, bins),
            4 => count::<4, 16>(planes, lanes, weight, bins),
            _ => count::<5, 32>(planes, lanes, weight, bins),
        }
    }

    /// Adds to each bin `weight` for each of `positions`.
    #[inline(always)]
    pub fn count_positions(&self, positions: &[u32], weight: f32, bins: &mut [f32]) {
        match &self.codes {
            Codes::U8(codes) if !self.planes.is_empty() => {
                // Neighbours often share a bin, and one tally would have to wait on itself.
                let mut counts = [[0i32; NARROW]; 4];
                let bin = |position: u32| {
                    codes.get(position as usize).map_or(0, |&c| c as usize % NARROW)
                };
                let (fours, rest) = positions.as_chunks::<4>();
                for four in fours {
                    (0..4).for_each(|i| counts[i][bin(four[i])] += 1);
                }
                rest.iter().for_each(|&position| counts[0][bin(position)] += 1);
                let mut sums = [0.0; NARROW];
                for (b, sum) in sums.iter_mut().enumerate() {
                    *sum =
                        weight * (counts[0][b] + counts[1][b] + counts[2][b] + counts[3][b]) as f32;
                }
                for (bin, sum) in bins.iter_mut().zip(&sums) {
                    *bin += sum;
                }
            }
            codes => each_width!(codes, codes => {
                positions.iter().for_each(|&p| bins[codes[p as usize] as usize] += weight);
            }),
        }
    }
}

vectorised! {
    fn slice(codes: &[u8], depth: usize) -> Vec<Lane> {
        let mut planes = vec![[0; LANE]; codes.len().div_ceil(64 * LANE).max(1) * depth];
        for (word, codes) in codes.as_chunks::<64>().0.iter().enumerate() {
            for bit in 0..depth {
                let place = 1u8 << bit;
                planes[word / LANE * depth + bit][word % LANE] = mask(|i| codes[i] & place != 0);
            }
        }
        planes
    }
}

vectorised! {
    /// Counts the positions that have at least the bits of each code, which takes one AND a code,
    /// and then subtracts its way to the positions that have exactly those bits.
    fn count<const DEPTH: usize, const BINS: usize>(planes: &[Lane], lanes: &[Lane], weight: f32, bins: &mut [f32]) {
        let mut sums = [[0u64; LANE]; BINS];
        for (lane, planes) in lanes.iter().zip(planes.as_chunks::<DEPTH>().0) {
            for i in 0..LANE {
                let mut having = [lane[i]; BINS];
                for (bit, plane) in planes.iter().enumerate() {
                    for code in 0..1 << bit {
                        having[code + (1 << bit)] = having[code] & plane[i];
                    }
                }
                for code in 0..BINS {
                    sums[code][i] += u64::from(having[code].count_ones());
                }
            }
        }
        let mut counts = [0i32; BINS];
        for code in 0..BINS {
            counts[code] = sums[code].iter().sum::<u64>() as i32;
        }
        for bit in 0..DEPTH {
            for code in 0..BINS {
                if code >> bit & 1 == 0 {
                    counts[code] -= counts[code | 1 << bit];
                }
            }
        }
        bins.iter_mut().zip(counts).for_each(|(bin, count)| *bin += weight * count as f32);
    }
}
