//! Examples that look alike but differ in class.

use std::cmp::Reverse;

use crate::Space;
use crate::layout::mix;
use mofn_core::{AttributeId, Bits};

/// A hash of each position's cells. It is a sum over attributes, so that one attribute can be
/// swapped for another to see which examples then look alike.
#[derive(Clone, Debug)]
pub struct Signatures(Vec<u64>);

impl Signatures {
    /// The signature of one position.
    pub fn at(&self, position: usize) -> u64 {
        self.0[position]
    }

    /// Takes in `cells`, one for each position, as those of `attribute`.
    pub fn add(&mut self, attribute: AttributeId, cells: &[f64]) {
        self.apply(attribute, cells, u64::wrapping_add);
    }

    /// Undoes [`add`](Self::add).
    pub fn remove(&mut self, attribute: AttributeId, cells: &[f64]) {
        self.apply(attribute, cells, u64::wrapping_sub);
    }

    fn apply(&mut self, attribute: AttributeId, cells: &[f64], step: fn(u64, u64) -> u64) {
        let salt = mix(0, attribute.index() as u64);
        for (sum, cell) in self.0.iter_mut().zip(cells) {
            *sum = step(*sum, mix(mix(salt, cell.to_bits()), salt));
        }
    }
}

impl Space {
    /// The signatures of the examples under the active attributes.
    pub fn signatures(&self) -> Signatures {
        let mut signatures = Signatures(vec![0; self.layout.rows.len()]);
        self.attributes().for_each(|id| signatures.add(id, &self.cells(id)));
        signatures
    }

    /// The positions that lose the vote among those with their signature. The heaviest class wins,
    /// and a tie goes to the class that is heavier in the whole table.
    pub fn outvoted(&self, signatures: &Signatures) -> Bits {
        let overall = self.class_totals();
        let mut votes = Vec::new();
        for stratum in &self.layout.strata {
            let vote = |p: usize| (signatures.0[p], stratum.class.index(), p, stratum.weight);
            votes.extend(self.all().iter_in(stratum.words.clone()).map(vote));
        }
        votes.sort_unstable_by_key(|&(signature, class, position, _)| (signature, class, position));
        let mut outvoted = self.none();
        for alike in votes.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            // Weights are positive, so their bits order as they do.
            let winner = alike.chunk_by(|a, b| a.1 == b.1).max_by_key(|class| {
                let weight: f64 = class.iter().map(|vote| vote.3).sum();
                (weight.to_bits(), overall[class[0].1].to_bits(), Reverse(class[0].1))
            });
            let losers =
                alike.iter().filter(|vote| winner.is_some_and(|class| class[0].1 != vote.1));
            losers.for_each(|vote| outvoted.insert(vote.2));
        }
        outvoted
    }

    /// How many different signatures `rows` have.
    pub fn distinct(&self, signatures: &Signatures, rows: &Bits) -> usize {
        let mut all: Vec<u64> = rows.iter().map(|position| signatures.0[position]).collect();
        all.sort_unstable();
        all.chunk_by(u64::eq).count()
    }
}
