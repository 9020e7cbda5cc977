//! An attribute as the search sees it: a few bins, and what each stands for.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use mofn_core::{AttributeId, Codes, Domain, Schema, Selector, Test};
use rayon::prelude::*;

use crate::rows::Rows;

/// The most bins for cells that are present. With one for missing cells, a bin fits in a byte.
const MOST_BINS: usize = 254;
/// The shares of a column's bins at which a ramp may start or end.
const KNOTS: [f32; 8] = [0.0, 0.1, 0.25, 0.42, 0.58, 0.75, 0.9, 1.0];

pub(crate) struct Column {
    pub id: AttributeId,
    /// The places of its bins among all columns'. Missing cells, if there are any, have the last.
    pub bins: Range<usize>,
    /// How many bins hold cells that are present.
    pub present: usize,
    pub scale: Scale,
    /// The nats that the prior on attributes adds for naming it, beyond an even choice.
    pub irrelevance: f64,
    /// The nats that pick one of its thresholds.
    pub log_cuts: f64,
    /// A typical value in each bin, if a ramp makes sense on it.
    pub typical: Vec<f64>,
    /// The bins at which a ramp may start or end.
    pub knots: Vec<usize>,
    /// Whether it has missing cells, and a selector may ask for them.
    pub tests_missing: bool,
    /// The bin for each of the space's bins.
    merged: Vec<u8>,
    cells: OnceLock<Vec<f64>>,
}

pub(crate) enum Scale {
    /// The label in each bin. One more bin may hold the labels that are too rare to name.
    Labels(Vec<u32>),
    /// The greatest value in each bin but the last.
    Cuts(Vec<f64>),
}

impl Column {
    /// The active attributes that can tell any examples apart, other than counts.
    pub fn all(rows: &Rows) -> Vec<Self> {
        let counted = counted(rows.space.schema());
        let ids: Vec<_> = rows.space.attributes().filter(|id| !counted[id.index()]).collect();
        let mut columns: Vec<Self> = ids.par_iter().map(|&id| Self::new(rows, id)).collect();
        columns.retain(|column| column.bins.len() > 1);
        let mut start = 0;
        for column in &mut columns {
            column.bins = start..start + column.bins.len();
            start = column.bins.end;
        }
        columns
    }

    fn new(rows: &Rows, id: AttributeId) -> Self {
        let (space, binned) = (&rows.space, rows.space.binned(id));
        let domain = space.schema().domain(id);
        let (scale, mut merged): (_, Vec<usize>) = if domain.is_ordered() {
            let step = binned.present().div_ceil(MOST_BINS).max(1);
            let cuts = (step..binned.present()).step_by(step).map(|bin| binned.top(bin - 1));
            (Scale::Cuts(cuts.collect()), (0..binned.present()).map(|bin| bin / step).collect())
        } else {
            let mut named: Vec<_> =
                (0..binned.present()).filter_map(|bin| Some((bin, binned.label(bin)?))).collect();
            if named.len() >= MOST_BINS {
                let mut counts = vec![0usize; binned.present() + 1];
                space.all().iter().for_each(|position| counts[binned.codes().get(position)] += 1);
                named.sort_by_key(|&(bin, _)| Reverse(counts[bin]));
                named.truncate(MOST_BINS - 1);
            }
            let mut merged = vec![named.len(); binned.present()];
            named.iter().enumerate().for_each(|(place, &(bin, _))| merged[bin] = place);
            (Scale::Labels(named.into_iter().map(|(_, label)| label).collect()), merged)
        };
        let present = merged.iter().max().map_or(0, |last| last + 1);
        merged.extend(space.has_missing(id).then_some(present));
        let absent = Selector { attribute: id, test: Test::In(Vec::new()), missing: true };
        // "The sum is missing" is an odd way to ask about a column's own cells.
        let is_own = space.schema().definition(id).is_none_or(|d| d.derived().is_some());
        let mut column = Self {
            id,
            bins: 0..present + usize::from(space.has_missing(id)),
            present,
            scale,
            irrelevance: (space.naming_bits(id) - space.attribute_bits()) * std::f64::consts::LN_2,
            log_cuts: (present.max(2) as f64 - 1.0).ln(),
            typical: Vec::new(),
            knots: Vec::new(),
            tests_missing: space.has_missing(id) && is_own && space.schema().permits(&absent),
            merged: merged.into_iter().map(|bin| bin as u8).collect(),
            cells: OnceLock::new(),
        };
        let is_free = space.schema().attribute(id).knowledge.cuts.is_empty();
        if matches!(domain, Domain::Numeric | Domain::Ordinal(_)) && present > 3 && is_free {
            column.typical = column.typical_values(rows);
            column.knots =
                KNOTS.map(|share| (share * (present - 1) as f32).round() as usize).into();
            column.knots.dedup();
        }
        column
    }

    /// A middling value of each bin, from a sample.
    fn typical_values(&self, rows: &Rows) -> Vec<f64> {
        /// About how many cells are looked at.
        const SAMPLE: usize = 384;
        let Scale::Cuts(cuts) = &self.scale else { return Vec::new() };
        let (codes, mut cells) = (rows.space.binned(self.id).codes(), Vec::new());
        for position in (0..rows.len()).step_by(rows.len().div_ceil(SAMPLE)) {
            if rows.weight[position] > 0.0 {
                cells.push((self.merged[codes.get(position)], rows.space.cell(self.id, position)));
            }
        }
        let mut sums = vec![(0.0, 0.0); self.bins.len()];
        for &(bin, cell) in &cells {
            let (sum, count) = &mut sums[usize::from(bin)];
            (*sum, *count) = (*sum + cell, *count + 1.0);
        }
        let value = |bin: usize| {
            let top = cuts[bin.min(cuts.len() - 1)];
            let mean = sums[bin].0 / sums[bin].1;
            if bin == 0 || bin == cuts.len() {
                // An outer bin may have a long tail.
                let own = cells.iter().filter(|cell| usize::from(cell.0) == bin);
                let mut own: Vec<f64> = own.map(|cell| cell.1).collect();
                own.sort_unstable_by(f64::total_cmp);
                own.get(own.len() / 2).copied().unwrap_or(top)
            } else if mean.is_finite() {
                mean
            } else {
                top
            }
        };
        (0..self.present).map(value).collect()
    }

    pub fn has_missing(&self) -> bool {
        self.bins.len() > self.present
    }

    /// Its cell at each position.
    pub fn cells(&self, rows: &Rows) -> &[f64] {
        &self.cells.get_or_init(|| rows.space.cells(self.id))[..rows.len()]
    }

    /// Its bin at each position.
    pub fn fill(&self, rows: &Rows, bins: &mut [u8]) {
        let kept = self.merged.iter().copied().map(usize::from).eq(0..self.merged.len());
        match rows.space.binned(self.id).codes() {
            Codes::U8(codes) if kept => bins.copy_from_slice(&codes[..bins.len()]),
            codes => (0..).zip(bins).for_each(|(p, bin)| *bin = self.merged[codes.get(p)]),
        }
    }

    /// A value that passes the same tests as most of a bin's cells.
    pub fn member(&self, bin: usize) -> f64 {
        match &self.scale {
            _ if bin >= self.present => f64::NAN,
            Scale::Labels(labels) => labels.get(bin).map_or(-1.0, |&label| label.into()),
            Scale::Cuts(cuts) if bin == cuts.len() => {
                let above = cuts.last().map_or(0.0, |cut| cut.next_up());
                self.typical.get(bin).map_or(above.ceil(), |typical| typical.max(above))
            }
            Scale::Cuts(cuts) => self.typical.get(bin).copied().unwrap_or(cuts[bin]),
        }
    }
}

/// The column of an attribute, among those that [`Column::all`] gave.
pub(crate) fn find(columns: &[Column], id: AttributeId) -> Option<&Column> {
    columns.binary_search_by_key(&id, |column| column.id).ok().map(|place| &columns[place])
}

/// For each attribute, whether it is a count or rests on one. A count inside a score could not be
/// filled in by hand, and the score can add up the same items itself.
fn counted(schema: &Schema) -> Vec<bool> {
    let mut counted = vec![false; schema.len()];
    for (id, definition) in schema.definitions() {
        let rests = definition.attributes().iter().any(|part| counted[part.index()]);
        counted[id.index()] = definition.is_score() || rests;
    }
    counted
}
