//! A small set of positions, to be taken through a long list of rules.

use mofn_core::{Bits, Space};

/// The words of a set that are not empty, each after its place. Meeting it with a rule takes time
/// in proportion to the set, and not to the table.
pub(super) struct Sparse(Vec<(usize, u64)>);

impl Sparse {
    pub fn of(rows: &Bits) -> Self {
        Self(rows.words().iter().copied().enumerate().filter(|(_, word)| *word != 0).collect())
    }

    /// Takes out the positions that are in `rows`, and gives them.
    pub fn take(&mut self, rows: &Bits) -> Self {
        let (mut taken, rows) = (Vec::new(), rows.words());
        for (place, word) in &mut self.0 {
            let shared = *word & rows[*place];
            if shared != 0 {
                taken.push((*place, shared));
                *word ^= shared;
            }
        }
        if !taken.is_empty() {
            self.0.retain(|(_, word)| *word != 0);
        }
        Self(taken)
    }

    /// Adds to `set` those of its positions that are in `rows`.
    pub fn add_within(&self, rows: &Bits, set: &mut Bits) {
        self.0.iter().for_each(|&(place, word)| set.insert_word(place, word & rows.words()[place]));
    }

    pub fn weight(&self, space: &Space) -> f64 {
        self.0
            .iter()
            .map(|&(place, word)| f64::from(word.count_ones()) * space.weight_at(64 * place))
            .sum()
    }
}
