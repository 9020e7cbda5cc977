//! The distinct spellings of one column.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::block::Cell;
use crate::{Place, cell};

/// Gives each distinct cell a code, in order of first appearance.
#[derive(Debug, Default)]
pub(crate) struct Spellings {
    /// The [`key`] and the code of each spelling.
    codes: HashTable<(u64, u32)>,
    bytes: Vec<u8>,
    /// Where each spelling ends in `bytes`, and where it was first seen.
    entries: Vec<(usize, Place)>,
    /// Whether the spellings still have their CSV quotes.
    pub(super) quoted: bool,
}

/// A cell of up to 7 bytes is its own key, which needs no comparison of text. Others are hashed.
#[inline(always)]
fn key(cell: Cell<'_>) -> u64 {
    if cell.len >= 8 {
        return hash(cell.bytes()) >> 8 | 1 << 63;
    }
    let word = match cell.tail.first_chunk() {
        Some(&word) => u64::from_le_bytes(word) & ((1 << (8 * cell.len)) - 1),
        None => cell.bytes().iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    word | (cell.len as u64) << 56
}

#[inline(always)]
fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl Spellings {
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn raw(&self, code: usize) -> &[u8] {
        let start = code.checked_sub(1).map_or(0, |before| self.entries[before].0);
        &self.bytes[start..self.entries[code].0]
    }

    /// A spelling without its quotes and padding.
    pub(crate) fn text(&self, code: usize) -> Cow<'_, str> {
        cell::clean(self.raw(code), self.quoted)
    }

    /// Where a spelling was first seen.
    pub(crate) fn place(&self, code: usize) -> Place {
        self.entries[code].1
    }

    /// The code of `cell`, if it has one.
    #[inline(always)]
    pub(super) fn find(&self, cell: Cell<'_>) -> Option<u32> {
        let key = key(cell);
        let same = |&(found, code): &(u64, u32)| {
            found == key && (cell.len < 8 || self.raw(code as usize) == cell.bytes())
        };
        self.codes.find(hash(key), same).map(|&(_, code)| code)
    }

    /// Adds a cell that has no code yet.
    pub(super) fn add(&mut self, cell: Cell<'_>, place: Place) -> u32 {
        let (key, code) = (key(cell), self.len() as u32);
        self.codes.insert_unique(hash(key), (key, code), |&(key, _)| hash(key));
        self.bytes.extend_from_slice(cell.bytes());
        self.entries.push((self.bytes.len(), place));
        code
    }
}
