//! What the declarations on its columns change in a space.
//!
//! A column's special codes are missing cells, its cuts are its bins, and a scan offers no selector
//! that [`Schema::allows`](mofn_core::Schema::allows) refuses. So a search that takes its selectors
//! from scans honours all three without knowing of them.

use mofn_core::{AttributeId, Bits, Bound, Selector, Test, Trend};

use crate::Space;
use crate::bins::Bins;
use crate::menu::{Entry, Family};

impl Space {
    /// Whether a column's thresholds are declared, so that none may be moved.
    pub(crate) fn has_declared_cuts(&self, id: AttributeId) -> bool {
        !self.schema.attribute(id).knowledge.cuts.is_empty()
    }

    /// The bins of a column with declared cuts. Each cut is the least value of a bin.
    pub(crate) fn declared_bins(&self, id: AttributeId) -> Bins {
        let cuts = &self.schema.attribute(id).knowledge.cuts;
        Bins::Cuts(cuts.iter().map(|cut| cut.next_down()).collect())
    }

    /// The declared cut that has `last` as the greatest value below it, as a lower end.
    pub(crate) fn declared_cut(&self, id: AttributeId, last: f64) -> Bound {
        match self.schema.attribute(id).knowledge.cuts.contains(&last.next_up()) {
            true => Bound::inclusive(last.next_up()),
            false => Bound::exclusive(last),
        }
    }

    /// The positions of `among` on which a selector holds, if it asks for a special code.
    pub(crate) fn coded_rows(&self, selector: &Selector, among: &Bits) -> Option<Bits> {
        let (code, id) = (self.schema.code_in(selector)?, selector.attribute);
        let mut rows = among.clone();
        rows.retain(|position| {
            self.written[id.index()].get(self.layout.rows[position] as usize) == code
                || (selector.missing && self.cell(id, position).is_nan())
        });
        Some(rows)
    }

    /// The selectors of one threshold or one label on an attribute, in use or not, that the
    /// declarations allow.
    pub fn selectors_on(&self, id: AttributeId) -> Vec<Selector> {
        let entry = Entry::new(self, id, 0);
        let splits = entry.splits.clone().filter(|&split| !is_sorted_set(&entry, split));
        let both = |split| [false, true].map(|outside| entry.selector(self, split, outside, &[]));
        splits.flat_map(both).filter(|selector| self.schema.allows(selector)).collect()
    }

    /// Makes infinite the `bits` of those selectors of a menu's entry that are not allowed.
    pub(crate) fn bar_selectors(&self, entry: &Entry, bits: &mut [Vec<f32>; 2]) {
        let present = Selector::new(entry.attribute, Test::NotIn(Vec::new()));
        if self.schema.trend(entry.attribute) == Trend::Flat && self.schema.permits(&present) {
            return;
        }
        let sets_are_safe = self.schema.trend(entry.attribute) == Trend::Flat
            && !self.has_missing(entry.attribute)
            && self.schema.permits(&Selector::equals(entry.attribute, 0));
        for (side, bits) in bits.iter_mut().enumerate() {
            let is_allowed = |split| match is_sorted_set(entry, split) {
                true => sets_are_safe,
                false => self.schema.allows(&entry.selector(self, split, side == 1, &[])),
            };
            let barred = entry.splits.clone().filter(|&split| !is_allowed(split));
            barred.for_each(|split| bits[split] = f32::INFINITY);
        }
    }
}

/// Whether a split's labels are not known until a scan sorts them.
fn is_sorted_set(entry: &Entry, split: usize) -> bool {
    matches!(entry.locate(split).0, Family::Leading | Family::Trailing)
}
