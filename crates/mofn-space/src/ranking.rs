//! Positions in the order of their raw values, for thresholds that fall inside a bin.
//!
//! Raw cells stand in the table's order, so on a large table each is a miss of the processor's
//! cache. A bin is ranked once, when a threshold first falls near it.

use std::ops::Range;

use crate::Space;
use crate::order::ordered_bits;
use mofn_core::kernel::ones;
use mofn_core::{AttributeId, Bits};

/// Positions whose cells are present, from the least cell to the greatest.
#[derive(Debug)]
pub(crate) struct Ranking {
    positions: Vec<u32>,
    /// The ranks at which the cell is greater than the one before.
    rises: Bits,
}

/// A set with fewer than one in this many positions is sooner ranked afresh than picked out.
const SPARSE: usize = 12;

impl Space {
    fn ranking(&self, id: AttributeId, rows: &Bits) -> Ranking {
        let mut positions = Vec::with_capacity(rows.count());
        rows.iter().for_each(|position| positions.push(position as u32));
        let cells = self.cells_at(id, &positions).into_iter().zip(&positions);
        let mut keys: Vec<u128> =
            cells.map(|(cell, &p)| u128::from(ordered_bits(cell)) << 32 | u128::from(p)).collect();
        keys.sort_unstable();
        let (mut rises, mut last) = (Bits::empty(keys.len()), None);
        for (rank, (key, position)) in keys.into_iter().zip(&mut positions).enumerate() {
            *position = key as u32;
            let rise = last.replace(key >> 32) != Some(key >> 32);
            rises.words_mut()[rank / 64] |= u64::from(rise) << (rank % 64);
        }
        Ranking { positions, rises }
    }

    fn ranked_bin(&self, id: AttributeId, bin: usize) -> &Ranking {
        let dimension = self.dimension(id);
        dimension.ranking(bin, || self.ranking(id, &dimension.select_narrow(self.all(), 1 << bin)))
    }

    /// The positions in one bin of a numeric attribute that are at most `threshold`, and the others.
    pub(crate) fn split_bin(
        &self,
        id: AttributeId,
        bin: usize,
        threshold: f64,
    ) -> (&[u32], &[u32]) {
        let positions = &self.ranked_bin(id, bin).positions;
        positions.split_at(positions.partition_point(|&p| self.cell(id, p as usize) <= threshold))
    }

    /// Shows `visit` the positions of `rows` in some bins of a numeric attribute, from the least
    /// cell up, and whether each one's cell is greater than the last.
    pub(crate) fn ascend(
        &self,
        id: AttributeId,
        bins: Range<usize>,
        rows: &Bits,
        mut visit: impl FnMut(usize, bool),
    ) {
        let mut walk = |Ranking { positions, rises }: &Ranking| {
            // Whether a position is in `rows` is a toss-up, so a word's worth is tested with no branch.
            let (rows, mut risen) = (rows.words(), false);
            for (positions, &(mut rises)) in positions.chunks(64).zip(rises.words()) {
                let word = |p: u32| rows.get(p as usize / 64).unwrap_or(&0) >> (p % 64);
                let taken =
                    (0..).zip(positions).fold(0, |taken, (i, &p)| taken | (word(p) & 1) << i);
                for rank in ones(taken) {
                    let passed = u64::MAX >> (63 - rank);
                    visit(positions[rank] as usize, risen | (rises & passed != 0));
                    (rises, risen) = (rises & !passed, false);
                }
                risen |= rises != 0;
            }
        };
        if SPARSE * rows.count() < self.all().count() {
            let wanted = bins.fold(0, |set, bin| set | 1 << bin);
            walk(&self.ranking(id, &self.dimension(id).select_narrow(rows, wanted)));
        } else {
            bins.for_each(|bin| walk(self.ranked_bin(id, bin)));
        }
    }
}
