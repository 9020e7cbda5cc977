//! The examples and their attributes, ready for the search.

use std::borrow::Cow;
use std::sync::Arc;

use mofn_core::AttributeId;
use mofn_space::{Scoring, Space};

use crate::column::{self, Column};
use crate::feature::{Feature, Shape};
use crate::histogram::Blocks;
use crate::rows::Rows;

pub(crate) struct View {
    pub rows: Rows,
    pub columns: Vec<Column>,
    pub blocks: Blocks,
}

impl View {
    pub fn new(space: &Space) -> Self {
        /// The most scores of examples that are held, over all the classes.
        const MOST_SCORES: usize = 1 << 24;
        let most = MOST_SCORES / space.target().classes.len().max(1);
        let rows = Rows::new(space, space.scoring().rows.min(most));
        let columns = Column::all(&rows);
        let blocks = Blocks::new(&columns, rows.len(), |column, bins| column.fill(&rows, bins));
        Self { rows, columns, blocks }
    }

    pub fn scoring(&self) -> &Scoring {
        self.rows.space.scoring()
    }

    /// Does two things, side by side if there are enough examples for that to pay.
    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        const WORTH_SHARING: usize = 1024;
        if self.rows.len() < WORTH_SHARING { (a(), b()) } else { rayon::join(a, b) }
    }

    /// An attribute's cell at each position.
    pub fn cells(&self, id: AttributeId) -> Cow<'_, [f64]> {
        match column::find(&self.columns, id) {
            Some(column) => column.cells(&self.rows).into(),
            None => self.rows.space.cells(id).into(),
        }
    }

    pub fn feature(&self, shape: Shape) -> Arc<Feature> {
        Arc::new(Feature::new(&self.rows, shape, |id| self.cells(id)))
    }
}
