//! Projecting the examples onto an attribute: its cells, and their bins.

use std::borrow::Cow;
use std::sync::Arc;

use crate::Space;
use crate::bins::{Bins, NARROW};
use crate::dimension::Dimension;
use mofn_core::{AttributeId, Bits, Codes, Column, Definition, Domain, Selector, Source};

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
        if let Some(&Definition::Arithmetic(left, operation, right)) = self.schema.definition(id) {
            return operation.apply(self.cell(left, position), self.cell(right, position));
        }
        if self.schema.domain(id).size().is_none() {
            return self.cells_at(id, &[position as u32])[0];
        }
        let dimension = self.dimension(id);
        let bin = if position < dimension.codes.len() { dimension.codes.get(position) } else { 0 };
        if bin < dimension.bins.len() { bin as f64 } else { f64::NAN }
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
        positions: impl Iterator<Item = usize> + Clone,
    ) -> Vec<f64> {
        match self.schema.definition(id) {
            None => self.inputs[id.index()].cells_at(rows),
            Some(&Definition::Arithmetic(left, operation, right)) => {
                let mut cells = self.computed(left, rows, positions.clone());
                operation.apply_to(&mut cells, &self.computed(right, rows, positions));
                cells
            }
            Some(definition)
                if self.schema.domain(id).size().is_none() || definition.derived().is_some() =>
            {
                let mut cells = vec![0.0; self.layout.rows.len()];
                definition.evaluate(self, &mut cells);
                positions.map(|position| cells[position]).collect()
            }
            Some(_) => positions.map(|position| self.constructed_cell(id, position)).collect(),
        }
    }

    pub(crate) fn dimension(&self, id: AttributeId) -> &Dimension {
        // Nothing here may wait on the thread pool, whose threads may be waiting on this cell.
        self.dimensions[id.index()].get_or_init(|| match self.schema.definition(id) {
            None
            | Some(Definition::Arithmetic(..) | Definition::Score(_) | Definition::Derived(_)) => {
                self.bin_cells(id)
            }
            Some(definition) => self.bin_selectors(definition),
        })
    }

    fn bin_cells(&self, id: AttributeId) -> Dimension {
        let rows = self.layout.used_rows();
        let cells = match self.inputs.get(id.index()) {
            Some(column) => column.gather(rows),
            None => Column::plain(self.computed(id, rows, 0..rows.len())),
        };
        let has_missing = cells.has_missing();
        let bins = match self.schema.domain(id) {
            Domain::Nominal(labels) if labels.len() > NARROW => {
                Bins::common(labels.len(), &cells, &self.layout)
            }
            domain => match domain.size() {
                Some(size) => Bins::Values(size),
                None => Bins::quantiles(NARROW - usize::from(has_missing), &cells, &self.layout),
            },
        };
        let codes = bins.assign(&cells);
        Dimension::new(Arc::new(bins), has_missing, codes)
    }

    fn bin_selectors(&self, definition: &Definition) -> Dimension {
        let size = definition.domain().size().unwrap_or(0);
        let mut sums = vec![0u32; self.layout.used_rows().len()];
        let mut add = |rows: &Bits, amount: u32| rows.add_to(&mut sums, amount);
        let mut unmapped = self.none();
        match definition {
            Definition::Selector(selector) => add(&self.rows(selector), 1),
            Definition::All(items) => add(&self.rows_of_all(items), 1),
            Definition::Any(items) => {
                add(&items.iter().fold(self.none(), |any, s| any | &self.rows(s)), 1)
            }
            Definition::Count(items) => items.iter().for_each(|item| add(&self.rows(item), 1)),
            Definition::Mapping(cases) => {
                unmapped = self.all().clone();
                for (label, case) in (0..).zip(cases) {
                    let rows = self.rows(&case.selector) & &unmapped;
                    add(&rows, label);
                    unmapped -= &rows;
                }
                add(&unmapped, size as u32);
            }
            _ => {}
        }
        let codes = Codes::below(size + 1, sums.into_iter());
        Dimension::new(Arc::new(Bins::Values(size)), !unmapped.is_empty(), codes)
    }
}
