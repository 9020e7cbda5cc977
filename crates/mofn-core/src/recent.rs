//! Joining rows that have the same few whole numbers, in constant memory.

/// The most groups that are remembered: few enough to stay in cache.
pub(crate) const SLOTS: usize = 1 << 14;

/// A hash of `key` that is the same on every run and machine.
pub(crate) fn hash(key: &[i32]) -> u64 {
    key.iter().fold(1, |hash: u64, &value| {
        (hash.rotate_left(29) ^ u64::from(value as u32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

/// The last group that was seen with each short hash. A group may be forgotten and then begin again,
/// so this saves work where rows are alike and costs little where they are not.
pub(crate) struct Recent(Vec<usize>);

impl Recent {
    pub(crate) fn for_rows(rows: usize) -> Self {
        Self(vec![usize::MAX; (4 * rows).next_power_of_two().min(SLOTS)])
    }

    /// The remembered group with this `hash`, if it `fits`; or else `next`, which takes its place.
    pub(crate) fn group(&mut self, hash: u64, next: usize, fits: impl Fn(usize) -> bool) -> usize {
        let slot = (hash >> 40) as usize & (self.0.len() - 1);
        if self.0[slot] == usize::MAX || !fits(self.0[slot]) {
            self.0[slot] = next;
        }
        self.0[slot]
    }
}
