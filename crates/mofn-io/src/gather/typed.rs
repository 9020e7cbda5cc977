//! Gathering cells that already have a type.

use foldhash::HashMap;

use super::{ColumnBuilder, Expect, Numbers, Parsed, Zones};
use crate::Error;
use crate::block::{Block, Cell};
use crate::cell::{Scale, number};

impl ColumnBuilder {
    /// Whether [`add_values`](Self::add_values) suits it.
    pub(crate) fn takes(&self, scale: Scale) -> bool {
        matches!(self.expect, Expect::On(own) | Expect::Styled(own, _) if own == scale)
    }

    /// Adds numbers or dates, of which NaN is missing. Dates with `zones` are in UTC.
    pub(crate) fn add_values(&mut self, scale: Scale, values: &[f64], zones: Zones) {
        let parsed =
            self.parsed.get_or_insert_with(|| Parsed::new(scale, None, Numbers::compact()));
        parsed.zones = Some(zones.and(parsed.zones.unwrap_or_default()));
        let values = values.iter().copied().map(number::finite);
        match &mut parsed.numbers {
            Numbers::Float(numbers) => numbers.extend(values),
            numbers => values.for_each(|value| numbers.push(value)),
        }
    }

    /// Whether [`add_keyed`](Self::add_keyed) suits it.
    pub(crate) fn takes_keys(&self) -> bool {
        self.expect == Expect::Labels
    }

    /// Adds a `column` of `block` as labels, asking for the text of each distinct key only once.
    pub(crate) fn add_keyed(
        &mut self,
        keys: &[u64],
        column: usize,
        block: &dyn Block,
    ) -> Result<(), Error> {
        let mut codes = HashMap::<u64, u32>::default();
        for (row, key) in keys.iter().enumerate() {
            if let Some(&code) = codes.get(key) {
                self.codes.push(code);
                continue;
            }
            let text = block.text(row, column);
            let cell = Cell::new(text.as_bytes());
            match self.spellings.find(cell) {
                Some(code) => self.codes.push(code),
                None => self.add_new(cell, block.place(row))?,
            }
            codes.insert(*key, self.codes.get(self.codes.len() - 1) as u32);
        }
        Ok(())
    }
}
