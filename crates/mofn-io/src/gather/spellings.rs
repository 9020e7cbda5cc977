//! The distinct spellings of one column.

use std::borrow::Cow;
use std::hash::BuildHasher;

use crate::block::Cell;
use crate::{Place, cell};

/// The key of a free slot. A short cell's top byte is below 8, and a long one's is 0x80.
const FREE: u64 = u64::MAX;
/// 2^64 over the golden ratio, which spreads keys over the top bits of a product.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
/// Slots for each spelling, at least. Few collisions mean few mispredicted branches.
const ROOM: usize = 3;

/// Gives each distinct cell a code, in order of first appearance.
#[derive(Debug)]
pub(crate) struct Spellings {
    /// An open-addressed table of keys and codes.
    slots: Vec<(u64, u32)>,
    shift: u32,
    bytes: Vec<u8>,
    /// Where each spelling ends in `bytes`, and where it was first seen.
    entries: Vec<(usize, Place)>,
    /// Whether the spellings still have their CSV quotes.
    pub(super) quoted: bool,
}

impl Default for Spellings {
    fn default() -> Self {
        Self {
            slots: vec![(FREE, 0); 32],
            shift: 64 - 5,
            bytes: Vec::new(),
            entries: Vec::new(),
            quoted: false,
        }
    }
}

/// A cell of up to 7 bytes is its own key, which needs no comparison of text. Others are hashed.
#[inline(always)]
fn key(cell: Cell<'_>) -> u64 {
    if cell.len >= 8 {
        return foldhash::fast::FixedState::default().hash_one(cell.bytes()) >> 8 | 1 << 63;
    }
    let word = match cell.tail.first_chunk() {
        Some(&word) => u64::from_le_bytes(word) & ((1 << (8 * cell.len)) - 1),
        None => cell.bytes().iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    word | (cell.len as u64) << 56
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

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        ((key ^ key >> 29).wrapping_mul(SPREAD) >> self.shift) as usize
    }

    /// The code of `cell`, if it has one.
    #[inline(always)]
    pub(super) fn find(&self, cell: Cell<'_>) -> Option<u32> {
        let key = key(cell);
        let mut at = self.home(key);
        loop {
            let (found, code) = self.slots[at];
            if found == key && (cell.len < 8 || self.raw(code as usize) == cell.bytes()) {
                return Some(code);
            } else if found == FREE {
                return None;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    /// Adds a cell that has no code yet.
    pub(super) fn add(&mut self, cell: Cell<'_>, place: Place) -> u32 {
        if ROOM * self.len() >= self.slots.len() {
            let larger = vec![(FREE, 0); 2 * self.slots.len()];
            self.shift -= 1;
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|slot| slot.0 != FREE).for_each(|slot| self.seat(slot));
        }
        let code = self.len() as u32;
        self.seat((key(cell), code));
        self.bytes.extend_from_slice(cell.bytes());
        self.entries.push((self.bytes.len(), place));
        code
    }

    fn seat(&mut self, slot: (u64, u32)) {
        let mut at = self.home(slot.0);
        while self.slots[at].0 != FREE {
            at = (at + 1) & (self.slots.len() - 1);
        }
        self.slots[at] = slot;
    }
}
