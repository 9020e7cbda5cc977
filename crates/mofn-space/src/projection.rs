//! Projecting the examples onto an attribute: its cells, and their bins.

use std::borrow::Cow;
use std::sync::Arc;

use crate::Space;
use crate::bins::{Bins, NARROW};
use crate::dimension::Dimension;
use mofn_core::{AttributeId, Bits, Column, Definition, Operation, Selector, Source};

impl Source for Space {
    fn schema(&self) -> &mofn_core::Schema {
        &self.schema
    }

    fn cells(&self, id: AttributeId) -> Cow<'_, [f64]> {
        self.cells(id).into()
    }

    fn holding(&self, selector: &Selector) -> Bits {
        self.rows(selector)
    }
}

impl Space {
    /// Whether an attribute has missing cells.
    pub fn has_missing(&self, id: AttributeId) -> bool {
        self.dimension(id).has_missing
    }

    /// An attribute's cell at one position.
    #[inline]
    pub fn cell(&self, id: AttributeId, position: usize) -> f64 {
        match self.inputs.get(id.index()) {
            Some(column) => column.get(self.layout.rows[position] as usize),
            None => self.constructed_cell(id, position),
        }
    }

    fn constructed_cell(&self, id: AttributeId, position: usize) -> f64 {
        if let Some((left, operation, right)) = self.of_two_columns(id) {
            let row = self.layout.rows[position] as usize;
            return operation.apply(left.get(row), right.get(row));
        }
        if self.schema.domain(id).size().is_none() {
            let kept = &self.kept_cells[id.index() - self.inputs.len()];
            return kept.get_or_init(|| self.evaluated(id)).get(position).copied().unwrap_or(0.0);
        }
        let dimension = self.dimension(id);
        let bin = if position < dimension.codes.len() { dimension.codes.get(position) } else { 0 };
        if bin < dimension.bins.len() { bin as f64 } else { f64::NAN }
    }

    /// The parts of arithmetic on two columns, which is quicker to work out again than to keep.
    fn of_two_columns(&self, id: AttributeId) -> Option<(&Column, Operation, &Column)> {
        let &Definition::Arithmetic(left, operation, right) = self.schema.definition(id)? else {
            return None;
        };
        Some((self.inputs.get(left.index())?, operation, self.inputs.get(right.index())?))
    }

    /// A constructed attribute's cells in the words that hold examples.
    fn evaluated(&self, id: AttributeId) -> Vec<f64> {
        let mut cells = vec![0.0; self.layout.used_rows().len()];
        self.schema.definition(id).inspect(|definition| definition.evaluate(self, &mut cells));
        cells
    }

    /// An attribute's cell at every position. Those outside [`all`](Self::all) mean nothing.
    pub fn cells(&self, id: AttributeId) -> Vec<f64> {
        let rows = self.layout.used_rows();
        let mut cells = self.computed(id, rows, 0..rows.len());
        cells.resize(self.layout.rows.len(), 0.0);
        cells
    }

    /// An attribute's cells at some positions.
    pub(crate) fn cells_at(&self, id: AttributeId, positions: &[u32]) -> Vec<f64> {
        let rows: Vec<u32> = positions.iter().map(|&p| self.layout.rows[p as usize]).collect();
        self.computed(id, &rows, positions.iter().map(|&position| position as usize))
    }

    /// An attribute's cells at `positions`, where the table's `rows` stand.
    fn computed(
        &self,
        id: AttributeId,
        rows: &[u32],
        positions: impl Iterator<Item = usize>,
    ) -> Vec<f64> {
        if let Some(column) = self.inputs.get(id.index()) {
            column.cells_at(rows)
        } else if let Some((left, operation, right)) = self.of_two_columns(id) {
            let mut cells = left.cells_at(rows);
            operation.apply_to(&mut cells, &right.cells_at(rows));
            cells
        } else {
            positions.map(|position| self.constructed_cell(id, position)).collect()
        }
    }

    pub(crate) fn dimension(&self, id: AttributeId) -> &Dimension {
        // Nothing here may wait on the thread pool, whose threads may be waiting on this cell.
        self.dimensions[id.index()].get_or_init(|| self.bin_cells(id))
    }

    fn bin_cells(&self, id: AttributeId) -> Dimension {
        let (rows, domain) = (self.layout.used_rows(), self.schema.domain(id));
        let cells = match self.inputs.get(id.index()) {
            Some(column) => column.gather(rows),
            None if domain.size().is_none() => {
                Column::plain(self.computed(id, rows, 0..rows.len()))
            }
            None => Column::plain(self.evaluated(id)),
        };
        let has_missing = match self.schema.definition(id) {
            // No case holds on the padding between strata.
            Some(Definition::Mapping(_)) => self.all().iter().any(|p| cells.get(p).is_nan()),
            _ => cells.has_missing(),
        };
        let bins = match domain.size() {
            Some(size)
                if size > NARROW && !domain.is_ordered() && id.index() < self.inputs.len() =>
            {
                Bins::common(size, &cells, &self.layout)
            }
            Some(size) => Bins::Values(size),
            None if self.has_declared_cuts(id) => self.declared_bins(id),
            None => Bins::quantiles(NARROW - usize::from(has_missing), &cells, &self.layout),
        };
        let codes = bins.assign(&cells);
        Dimension::new(Arc::new(bins), has_missing, codes)
    }
}
