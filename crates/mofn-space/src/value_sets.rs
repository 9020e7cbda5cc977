//! The sets of a nominal attribute's values that a scan weighs.
//!
//! There are too many to try. Values are put in order by how they lean to the positive side, and
//! each end of that order is a set.

use std::ops::Range;

use smallvec::SmallVec;

use crate::menu::{Entry, Family};
use crate::order::ordered_bits;

/// Each value's key in the order, and its bin.
pub(crate) type Leans = SmallVec<(u64, u32), 32>;

/// Imagined rows of no lean, which keep a thin bin from leading.
const DAMPING: f32 = 2.0;

/// The split that holds just one bin. The missing cells come after every named value.
#[inline(always)]
fn split_of(entry: &Entry, bin: u32) -> usize {
    let singles = entry.family(Family::One);
    if (bin as usize) < singles.len() {
        singles.start + bin as usize
    } else {
        entry.family(Family::Missing).start
    }
}

/// Sorts an attribute's bins by how many more positives they hold than their groups lead one to
/// expect. `inside` has a row of splits for each of the `totals`.
#[inline(always)]
pub(crate) fn order(entry: &Entry, totals: &[f32], inside: &[f32], leans: &mut Leans) {
    let splits = inside.len() / totals.len().max(1);
    let missing = (!entry.family(Family::Missing).is_empty()).then_some(entry.bins);
    leans.clear();
    for bin in (0..entry.family(Family::One).len() as u32).chain(missing) {
        let (mut excess, mut weight, mut at) = (0.0, DAMPING, split_of(entry, bin));
        for [positives, negatives] in totals.as_chunks::<2>().0 {
            let (positive, negative) = (inside[at], inside[at + splits]);
            excess +=
                (positive * negatives - negative * positives) / (positives + negatives).max(1e-20);
            weight += positive + negative;
            at += 2 * splits;
        }
        leans.push((ordered_bits((-excess / weight).into()), bin));
    }
    leans.sort_unstable_by_key(|&(lean, bin)| u128::from(lean) << 32 | u128::from(bin));
}

/// Fills in the sets of `entries`, from the splits of their single values.
pub(crate) fn fill(entries: &[Entry], totals: &[f32], inside: &mut [f32]) {
    let splits = entries.last().map_or(0, |entry| entry.splits.end);
    let mut leans = Leans::new();
    for entry in entries.iter().filter(|entry| !entry.family(Family::Leading).is_empty()) {
        order(entry, totals, inside, &mut leans);
        let singles = leans.iter().map(|lean| split_of(entry, lean.1));
        for row in inside.chunks_exact_mut(splits) {
            join(row, entry.family(Family::Leading), singles.clone());
            join(row, entry.family(Family::Trailing), singles.clone().rev());
        }
    }
}

/// Makes the first of `sets` the sum of the first two of `singles`, the next of three, and so on.
#[inline(always)]
fn join(row: &mut [f32], sets: Range<usize>, mut singles: impl Iterator<Item = usize>) {
    let mut sum = singles.next().map_or(0.0, |first| row[first]);
    for (set, single) in sets.zip(singles) {
        sum += row[single];
        row[set] = sum;
    }
}
