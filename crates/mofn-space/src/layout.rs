//! Where each example stands in the bit sets of a space.
//!
//! Examples of one class and one weight stand together, so the weight of a set is a few population
//! counts. Within such a stratum they stand in the order of a hash of their cells. That makes every
//! result independent of row order, and any prefix of a stratum a fair sample.

use std::ops::Range;

use rayon::prelude::*;

use mofn_core::{Bits, ClassId, Examples};

use crate::weights::Levels;

/// The words that the widest vector holds. Every bit set of a space is a whole number of lanes.
pub(crate) const LANE: usize = 8;

/// Positions that share a class and a weight. They start a word.
#[derive(Clone, Debug)]
pub struct Stratum {
    /// Their class.
    pub class: ClassId,
    /// The weight of each position.
    pub weight: f64,
    /// The observations that each position stands for.
    pub copies: f64,
    /// The words that they stand in.
    pub words: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// The example at each position; padding repeats the one before it.
    pub rows: Vec<u32>,
    pub strata: Vec<Stratum>,
    /// The positions that are not padding.
    pub all: Bits,
}

/// An example's place in the order: its class and weight level, its hash, its row.
type Key = (u32, u64, u32);

impl Layout {
    pub fn new(examples: &Examples, levels: &Levels, seed: u64) -> Self {
        let mut keys: Vec<Key> = vec![(0, seed, 0); examples.len()];
        keys.par_chunks_mut(KEYS_AT_ONCE).enumerate().for_each(|(chunk, keys)| {
            fill_keys(examples, levels, chunk * KEYS_AT_ONCE, keys);
        });
        keys.par_sort_unstable();

        let mut layout = Self::default();
        for group in keys.chunk_by(|a, b| a.0 == b.0) {
            let first = group[0].2 as usize;
            let (class, weight) =
                (examples.class(first), levels.weights[group[0].0 as usize & 0xffff]);
            let same = |a: &Key, b: &Key| {
                let cell =
                    |key: &Key, column: &mofn_core::Column| column.get(key.2 as usize).to_bits();
                a.1 == b.1
                    && examples.table().iter().all(|(_, column)| cell(a, column) == cell(b, column))
            };
            let merged = group.chunk_by(same).map(|equal| {
                (
                    equal[0].2,
                    equal.iter().map(|key| examples.frequency(key.2 as usize) as u128).sum(),
                )
            });
            for (copies, rows) in split_frequencies(merged.collect()) {
                layout.push(class, weight * copies, copies, &rows);
            }
        }
        layout.finished()
    }

    /// Appends a stratum.
    pub fn push(&mut self, class: ClassId, weight: f64, copies: f64, rows: &[u32]) {
        let start = self.rows.len();
        self.rows.extend(rows);
        (start..self.rows.len()).for_each(|position| self.all.insert(position));
        self.pad(64);
        self.strata.push(Stratum {
            class,
            weight,
            copies,
            words: start / 64..self.rows.len() / 64,
        });
    }

    fn pad(&mut self, multiple: usize) {
        let last = self.rows.last().copied().unwrap_or(0);
        self.rows.resize(self.rows.len().max(1).next_multiple_of(multiple), last);
    }

    /// The examples in the words that hold any.
    pub fn used_rows(&self) -> &[u32] {
        &self.rows[..self.strata.last().map_or(0, |stratum| 64 * stratum.words.end)]
    }

    /// Pads the layout to a whole number of lanes.
    pub fn finished(mut self) -> Self {
        self.pad(64 * LANE);
        self.all = Bits::empty(self.rows.len()) | &self.all;
        self
    }
}

/// Folds a word into a hash. It is spelled out here because models depend on its every bit.
#[inline(always)]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

const KEYS_AT_ONCE: usize = 2048;

fn fill_keys(examples: &Examples, levels: &Levels, start: usize, keys: &mut [Key]) {
    let mut cells = vec![0.0; keys.len()];
    for (_, column) in examples.table().iter() {
        column.read(start, &mut cells);
        for (key, cell) in keys.iter_mut().zip(&cells) {
            key.1 = mix(key.1, cell.to_bits());
        }
    }
    for (row, key) in (start..).zip(keys) {
        let level = levels.find(examples, row);
        (key.0, key.2) = ((examples.class(row).index() << 16 | level) as u32, row as u32);
    }
}

/// Writes frequencies in binary: one stratum for each power of two, largest first.
///
/// A stratum costs as much to count as a few hundred positions, so a power that few rows have is
/// written as copies in the next lower one.
fn split_frequencies(mut rows: Vec<(u32, u128)>) -> Vec<(f64, Vec<u32>)> {
    const WORTH_A_STRATUM: u128 = 1024;
    let most = rows.iter().map(|row| row.1).max().unwrap_or(1);
    let mut strata = Vec::new();
    for power in (0..=most.ilog2()).rev() {
        if power == 0 || rows.iter().map(|row| row.1 >> power).sum::<u128>() >= WORTH_A_STRATUM {
            let copies = |&(row, frequency): &(u32, u128)| {
                std::iter::repeat_n(row, (frequency >> power) as usize)
            };
            strata
                .push(((1u128 << power) as f64, rows.iter().flat_map(copies).collect::<Vec<_>>()));
            rows.iter_mut().for_each(|row| row.1 &= (1 << power) - 1);
        }
    }
    strata.retain(|(_, rows)| !rows.is_empty());
    strata
}
