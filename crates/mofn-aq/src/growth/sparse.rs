//! A small set of positions, to be taken through a long list of rules.

use mofn_core::Bits;
use mofn_space::Space;

/// The words of a set that are not empty, each after its place. Meeting it with a rule takes time
/// in proportion to the set, and not to the table.
pub(super) struct Sparse(Vec<(usize, u64)>);

impl Sparse {
    pub fn of(rows: &Bits) -> Self {
        let mut words = Vec::with_capacity(rows.words().iter().filter(|word| **word != 0).count());
        words.extend(rows.words().iter().copied().enumerate().filter(|(_, word)| *word != 0));
        Self(words)
    }

    /// Takes out the positions that are in `rows`, and shows `taken` each word of them.
    pub fn take(&mut self, rows: &Bits, mut taken: impl FnMut(usize, u64)) {
        let (rows, mut emptied) = (rows.words(), false);
        for (place, word) in &mut self.0 {
            let shared = *word & rows[*place];
            if shared != 0 {
                taken(*place, shared);
                *word ^= shared;
                emptied |= *word == 0;
            }
        }
        if emptied {
            self.0.retain(|(_, word)| *word != 0);
        }
    }

    /// Takes out the positions that are in `rows`, and gives their weight.
    pub fn take_weight(&mut self, space: &Space, rows: &Bits) -> f64 {
        let mut weight = 0.0;
        self.take(rows, |place, word| {
            weight += f64::from(word.count_ones()) * space.weight_at(64 * place);
        });
        weight
    }
}
