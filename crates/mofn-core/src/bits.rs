//! Sets of rows.

use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Range, Sub, SubAssign,
};

use smallvec::SmallVec;

/// The words that need no allocation. On a small table, making a set costs more than filling it.
const INLINE: usize = 16;

/// A set of rows, one bit each. `&`, `|`, `^` and `-` are the set operations, on sets with
/// room for any numbers of rows.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits(SmallVec<u64, INLINE>);

impl Clone for Bits {
    #[inline]
    fn clone(&self) -> Self {
        // The derived clone would go word by word.
        Self(self.0[..].into())
    }
}

impl Bits {
    /// The empty set, with room for `rows` rows.
    pub fn empty(rows: usize) -> Self {
        let mut words = SmallVec::new();
        words.resize(rows.div_ceil(64), 0);
        Self(words)
    }

    /// The set in which row `64 * i + j` is bit `j` of word `i`.
    pub fn from_words(words: Vec<u64>) -> Self {
        Self(words.into())
    }

    pub(crate) fn from_slice(words: &[u64]) -> Self {
        Self(words.into())
    }

    /// The words that hold the set.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    /// The words that hold the set, to change.
    #[inline]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }

    /// Adds a row, making room if there is none.
    pub fn insert(&mut self, row: usize) {
        if row / 64 >= self.0.len() {
            self.0.resize(row / 64 + 1, 0);
        }
        self.0[row / 64] |= 1 << (row % 64);
    }

    /// Adds the rows of `word` to the word at `place`, if there is one.
    pub fn insert_word(&mut self, place: usize, word: u64) {
        self.0.get_mut(place).into_iter().for_each(|old| *old |= word);
    }

    /// Takes a row out.
    #[inline]
    pub fn remove(&mut self, row: usize) {
        if let Some(word) = self.0.get_mut(row / 64) {
            *word &= !(1 << (row % 64));
        }
    }

    /// Keeps only the rows that pass.
    pub fn retain(&mut self, passes: impl Fn(usize) -> bool) {
        for (i, word) in self.0.iter_mut().enumerate() {
            *word = ones(*word).fold(0, |kept, bit| kept | u64::from(passes(64 * i + bit)) << bit);
        }
    }

    /// Whether `row` is in the set.
    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.0.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    /// How many rows it has.
    pub fn count(&self) -> usize {
        count_both(&self.0, &self.0) as usize
    }

    /// Whether it has no rows.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// Whether the two sets share a row.
    pub fn intersects(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    /// Its rows, in rising order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.iter_in(0..self.0.len())
    }

    /// Some of its words. Those past its end are empty, and left out.
    #[inline]
    pub fn words_in(&self, words: Range<usize>) -> &[u64] {
        self.0.get(words.start..words.end.min(self.0.len())).unwrap_or_default()
    }

    /// Its rows in some of its words.
    pub fn iter_in(&self, words: Range<usize>) -> impl Iterator<Item = usize> + '_ {
        let numbered = words.clone().zip(self.words_in(words));
        numbered.flat_map(|(i, &word)| ones(word).map(move |bit| 64 * i + bit))
    }

    /// How many rows it has in some of its words.
    pub fn count_in(&self, words: Range<usize>) -> usize {
        let words = self.words_in(words);
        count_both(words, words) as usize
    }

    /// Moves those of its rows that are in `rows` to `other`.
    pub fn shift(&mut self, rows: &Self, other: &mut Self) {
        for ((from, to), rows) in self.0.iter_mut().zip(&mut other.0).zip(&rows.0) {
            (*from, *to) = (*from & !rows, *to | (*from & rows));
        }
    }
}

/// The places of the set bits of a word, lowest first.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

vectorised! {
    /// How many bits are set in both slices.
    pub fn count_both(a: &[u64], b: &[u64]) -> u64 {
        a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum()
    }
}

macro_rules! set_operation {
    ($trait:ident $method:ident, $assign_trait:ident $assign:ident, |$a:ident, $b:ident| $word:expr) => {
        impl $assign_trait<&Bits> for Bits {
            fn $assign(&mut self, other: &Bits) {
                vectorised! {
                    fn apply(words: &mut [u64], other: &[u64]) {
                        for (word, &$b) in words.iter_mut().zip(other) {
                            let $a = *word;
                            *word = $word;
                        }
                    }
                }
                if self.0.len() < other.0.len() {
                    self.0.resize(other.0.len(), 0);
                }
                apply(&mut self.0, &other.0);
                for word in &mut self.0[other.0.len()..] {
                    let ($a, $b) = (*word, 0u64);
                    *word = $word;
                }
            }
        }

        impl $trait<&Bits> for Bits {
            type Output = Bits;

            fn $method(mut self, other: &Bits) -> Bits {
                self.$assign(other);
                self
            }
        }

        impl $trait for &Bits {
            type Output = Bits;

            fn $method(self, other: &Bits) -> Bits {
                self.clone().$method(other)
            }
        }
    };
}

set_operation!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
set_operation!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
set_operation!(BitXor bitxor, BitXorAssign bitxor_assign, |a, b| a ^ b);
set_operation!(Sub sub, SubAssign sub_assign, |a, b| a & !b);
