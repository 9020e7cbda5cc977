//! Summing slopes and curvatures in each bin of each attribute.

use std::ops::Range;

use rayon::prelude::*;

use crate::column::Column;

/// The bytes of a block, whose histograms are filled together.
const WIDE: usize = 8;
/// The most combinations of bins that share a byte. Narrow attributes are summed jointly, several
/// to a byte, and then taken apart.
const COMBINATIONS: usize = 64;

/// A slope and a curvature.
pub(crate) type Sums = [f32; 2];

/// Every example's bins, row by row.
pub(crate) struct Blocks(Vec<Block>);

struct Block {
    codes: Vec<[u8; WIDE]>,
    /// For each byte, the widths of the attributes that it holds, least significant first.
    widths: Vec<Vec<usize>>,
}

/// The sums in each bin of each attribute.
pub(crate) struct Histograms {
    sums: Vec<Sums>,
}

impl Histograms {
    pub fn of(&self, bins: &Range<usize>) -> &[Sums] {
        &self.sums[bins.clone()]
    }
}

impl Blocks {
    /// `fill` gives a column's bin at each of the `rows` positions.
    pub fn new(columns: &[Column], rows: usize, fill: impl Fn(&Column, &mut [u8]) + Sync) -> Self {
        let mut bytes: Vec<&[Column]> = Vec::new();
        let mut rest = columns;
        while !rest.is_empty() {
            let mut product = 1;
            let fitting = rest.iter().take_while(|column| {
                product *= column.bins.len();
                product <= COMBINATIONS
            });
            let byte;
            (byte, rest) = rest.split_at(fitting.count().max(1));
            bytes.push(byte);
        }
        let block = |bytes: &[&[Column]]| {
            let (mut codes, mut bins) = (vec![[0; WIDE]; rows], vec![0; rows]);
            for (place, columns) in bytes.iter().enumerate() {
                let mut joint = vec![0u8; rows];
                for column in columns.iter().rev() {
                    fill(column, &mut bins);
                    let width = column.bins.len() as u8;
                    joint.iter_mut().zip(&bins).for_each(|(j, bin)| *j = *j * width + bin);
                }
                codes.iter_mut().zip(joint).for_each(|(codes, joint)| codes[place] = joint);
            }
            let widths = |columns: &&[Column]| columns.iter().map(|c| c.bins.len()).collect();
            Block { codes, widths: bytes.iter().map(widths).collect() }
        };
        Self(bytes.par_chunks(WIDE).map(block).collect())
    }

    /// Sums what some positions hold.
    pub fn histograms(&self, examples: &[(u32, Sums)]) -> Histograms {
        let (mut sums, mut joint) = (Vec::new(), [[[0.0; 2]; 260]; WIDE]);
        for block in &self.0 {
            match block.widths.len() {
                ..=2 => block.fill::<2>(examples, &mut joint),
                3..=4 => block.fill::<4>(examples, &mut joint),
                5..=6 => block.fill::<6>(examples, &mut joint),
                _ => block.fill::<WIDE>(examples, &mut joint),
            }
            for (widths, joint) in block.widths.iter().zip(&mut joint) {
                let joint = &mut joint[..widths.iter().product()];
                let mut length = joint.len();
                for &width in widths {
                    // This takes the least significant attribute's sums, and folds it away.
                    let start = sums.len();
                    sums.resize(start + width, [0.0; 2]);
                    length /= width;
                    for high in 0..length {
                        let mut folded = [0.0; 2];
                        for (sum, cell) in sums[start..].iter_mut().zip(&joint[high * width..]) {
                            (*sum, folded) = (plus(*sum, *cell), plus(folded, *cell));
                        }
                        joint[high] = folded;
                    }
                }
                joint.fill([0.0; 2]);
            }
        }
        Histograms { sums }
    }
}

impl Block {
    /// The tables have a few bins to spare, so that they do not share lines of the cache.
    fn fill<const BYTES: usize>(&self, examples: &[(u32, Sums)], joint: &mut [[Sums; 260]; WIDE]) {
        for &(position, sums) in examples {
            let codes = self.codes[position as usize];
            for byte in 0..BYTES {
                let bin = &mut joint[byte][usize::from(codes[byte])];
                *bin = plus(*bin, sums);
            }
        }
        joint[self.widths.len()..].iter_mut().for_each(|unused| unused[0] = [0.0; 2]);
    }
}

/// The total of many sums. Folding them as arrays would pack and unpack each one.
#[inline(always)]
pub(crate) fn added(all: impl Iterator<Item = Sums>) -> Sums {
    let (mut slope, mut curvature) = (0.0, 0.0);
    for [g, h] in all {
        slope += g;
        curvature += h;
    }
    [slope, curvature]
}

#[inline(always)]
pub(crate) fn plus<const N: usize>(mut a: [f32; N], b: [f32; N]) -> [f32; N] {
    (0..N).for_each(|i| a[i] += b[i]);
    a
}
