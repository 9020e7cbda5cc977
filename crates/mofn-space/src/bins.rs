//! How an attribute's values are grouped into the bins that the search counts.

use std::cmp::Reverse;

use crate::layout::Layout;
use crate::order::ordered_bits;
use mofn_core::kernel::with_vectors;
use mofn_core::{Codes, Column};

/// The most bins that bit planes hold. Numbers get this many, with their missing cells.
pub(crate) const NARROW: usize = 32;
/// The most labels of one attribute that the search can name: the commonest.
const NAMEABLE: usize = 8192;
/// About how many cells choose an attribute's cuts.
const CUT_SAMPLE: usize = 1024;

/// The bins for cells that are present. Missing cells, if any, have one more bin after these.
#[derive(Debug)]
pub(crate) enum Bins {
    /// One bin for each value of a discrete domain of this size.
    Values(usize),
    /// One bin for each of these labels, then one for all the rare ones.
    Common(Vec<u32>),
    /// Bin `i` holds the numbers above cut `i - 1`, up to and including cut `i`.
    Cuts(Vec<f64>),
}

impl Bins {
    pub fn len(&self) -> usize {
        match self {
            Self::Values(size) => *size,
            Self::Common(labels) => labels.len() + 1,
            Self::Cuts(cuts) => cuts.len() + 1,
        }
    }

    /// Bins for a nominal attribute of many labels. One seen once can never pay for being named.
    pub fn common(size: usize, cells: &Column, layout: &Layout) -> Self {
        let mut counts = vec![0.0; size];
        for stratum in &layout.strata {
            for cell in layout
                .all
                .iter_in(stratum.words.clone())
                .map(|p| cells.get(p))
                .filter(|c| !c.is_nan())
            {
                counts[cell as usize] += stratum.copies;
            }
        }
        let mut labels: Vec<u32> = (0..size as u32).filter(|&l| counts[l as usize] > 1.0).collect();
        labels.sort_by_key(|&label| Reverse(counts[label as usize] as u64));
        labels.truncate(NAMEABLE);
        labels.sort_unstable();
        if labels.len() == size { Self::Values(size) } else { Self::Common(labels) }
    }

    /// At most `bins` bins for numbers. Half of the sample's weight follows the rows and half is
    /// shared evenly among the classes, so that cuts fall around a rare class too.
    pub fn quantiles(bins: usize, cells: &Column, layout: &Layout) -> Self {
        let mass =
            |s: &crate::layout::Stratum| s.weight * layout.all.count_in(s.words.clone()) as f64;
        let total: f64 = layout.strata.iter().map(mass).sum();
        let classes = layout.strata.chunk_by(|a, b| a.class == b.class);
        let even = 1.0 / classes.clone().count() as f64;
        let mut sample = Vec::with_capacity(cells.len().min(2 * CUT_SAMPLE));
        for class in classes {
            let of_class: f64 = class.iter().map(mass).sum();
            for stratum in class {
                let share = (mass(stratum) / total + even * mass(stratum) / of_class) / 2.0;
                let size = layout.all.count_in(stratum.words.clone());
                let size = size.min((share * CUT_SAMPLE as f64).ceil() as usize);
                let cells = (64 * stratum.words.start..)
                    .take(size)
                    .map(|p| cells.get(p))
                    .filter(|c| !c.is_nan());
                cells.for_each(|cell| sample.push((cell, share / size as f64)));
            }
        }
        sample.sort_unstable_by_key(|&(cell, weight)| {
            u128::from(ordered_bits(cell)) << 64 | u128::from(weight.to_bits())
        });
        let tied = sample.chunk_by(|a, b| a.0 == b.0);
        let mut values: Vec<(f64, f64)> = Vec::with_capacity(sample.len());
        values.extend(tied.map(|run| (run[0].0, run.iter().map(|v| v.1).sum::<f64>())));
        Self::Cuts(even_cuts(&values, bins))
    }

    /// The bin of each cell.
    pub fn assign(&self, cells: &Column) -> Codes {
        cells.recoded(|cells| self.of_cells(cells))
    }

    fn of_cells(&self, cells: &[f64]) -> Codes {
        let missing = self.len();
        let each = |bin: &dyn Fn(f64) -> usize| {
            Codes::below(
                missing + 1,
                cells.iter().map(|&c| if c.is_nan() { missing } else { bin(c) } as u32),
            )
        };
        match self {
            Self::Values(size) if *size < 0xff => {
                // `min` gives the other operand for a NaN.
                Codes::U8(cells.iter().map(|cell| cell.min(missing as f64) as u8).collect())
            }
            Self::Values(_) => each(&|cell| cell as usize),
            Self::Common(labels) => {
                each(&|cell| labels.binary_search(&(cell as u32)).unwrap_or(labels.len()))
            }
            Self::Cuts(cuts) => Codes::U8(with_vectors(
                #[inline(always)]
                || {
                    let (whole, rest) = cells.as_chunks::<32>();
                    let mut last = [0.0; 32];
                    last[..rest.len()].copy_from_slice(rest);
                    let mut codes = vec![[0; 32]; cells.len().div_ceil(32)];
                    for (codes, cells) in codes.iter_mut().zip(whole.iter().chain([&last])) {
                        let mut above = [0u64; 32];
                        for cut in cuts {
                            for i in 0..32 {
                                above[i] += u64::from(cells[i] > *cut);
                            }
                        }
                        for i in 0..32 {
                            codes[i] =
                                if cells[i].is_nan() { missing as u64 } else { above[i] } as u8;
                        }
                    }
                    let mut codes = codes.into_flattened();
                    codes.truncate(cells.len());
                    codes
                },
            )),
        }
    }

    /// A cell that passes the same lists of values as the cells of `bin`, if none names a rare label.
    pub fn member(&self, bin: usize) -> f64 {
        match self {
            _ if bin == self.len() => f64::NAN,
            Self::Common(labels) => labels.get(bin).map_or(-1.0, |&label| label.into()),
            _ => bin as f64,
        }
    }
}

/// Cuts that share the weight of sorted, distinct `values` evenly among at most `bins` bins.
fn even_cuts(values: &[(f64, f64)], bins: usize) -> Vec<f64> {
    let inner = &values[..values.len().saturating_sub(1)];
    if values.len() <= bins {
        return inner.iter().map(|value| value.0).collect();
    }
    // A value that many cells share needs only one bin, so its weight is capped at a bin's worth.
    let mut step = f64::INFINITY;
    for _ in 0..8 {
        let capped = values.iter().map(|value| value.1.min(step)).sum::<f64>() / bins as f64;
        if std::mem::replace(&mut step, capped) == capped {
            break;
        }
    }
    let (mut cuts, mut passed) = (Vec::with_capacity(bins), 0.0);
    for (value, next) in inner.iter().zip(&values[1..]) {
        passed += value.1.min(step);
        if cuts.len() + 1 < bins
            && passed + next.1.min(step) / 2.0 >= step * (cuts.len() + 1) as f64
        {
            cuts.push(value.0);
        }
    }
    cuts
}
