//! The counts and scores that a prediction is reported with.

use crate::{AttributeId, Error, Evaluator, Model, Selector, Table};

/// The other columns of an explained prediction.
const TAKEN: [&str; 3] = ["prediction", "rule", "reason"];

impl Model {
    /// The counts and scores that its rules test and that its classes have, each with the name of its
    /// column in an explained prediction.
    pub fn deciding_scores(&self) -> Vec<(AttributeId, String)> {
        let tested = Vec::from_iter(self.list.selectors().flat_map(Selector::attributes));
        let named = |id| {
            let name = &self.schema.attribute(id).name;
            let is_taken = name.starts_with("p(")
                || TAKEN.iter().any(|taken| taken.eq_ignore_ascii_case(name));
            (id, if is_taken { format!("{name} (score)") } else { name.clone() })
        };
        let decides = |id: &AttributeId| self.is_class_score(*id) || tested.contains(id);
        self.scores().into_iter().filter(decides).map(named).collect()
    }

    /// Those of them that have points. A count needs no column, since a reason reads "3 of 5".
    pub fn explained_scores(&self) -> Vec<(AttributeId, String)> {
        let mut scores = self.deciding_scores();
        scores.retain(|&(id, _)| self.schema.domain(id).size().is_none());
        scores
    }

    /// The values of `scores` on `table`, row after row.
    pub fn totals(&self, scores: &[AttributeId], table: &Table) -> Result<Vec<i32>, Error> {
        if scores.is_empty() {
            return Ok(Vec::new());
        }
        Ok(Evaluator::new(&self.schema, table)?
            .map_blocks(|block| block.whole_cells(scores))
            .concat())
    }
}
