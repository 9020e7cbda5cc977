//! What a model invented, as columns of numbers for other learners.

use crate::{AttributeId, Block, Error, Evaluator, Model, Selector, Table, Test};

/// The constructed attributes that a model's rules need, and then its comparisons of two attributes.
///
/// A count, a score or a piece of arithmetic gives its value, and a mapping the place of its label; the last
/// two are NaN where they are missing. Whatever holds or does not gives 1 or 0.
///
/// ```
/// use mofn_core::{Invented, Model, Table};
///
/// let model = Model::from_rules(
///     "risk = high if [signs >= 1] & [waist > hips]
///      otherwise low
///      signs = how many of these hold: [age > 60] [waist > 102]
///      risk: target
///      age, waist, hips: numeric",
/// )?;
/// let table = Table::default()
///     .with_numeric("age", [71.0, 40.0])?
///     .with_numeric("waist", [110.0, 80.0])?
///     .with_numeric("hips", [100.0, 95.0])?;
/// let invented = Invented::new(&model);
/// assert_eq!(invented.names(), ["signs", "[waist > hips]"]);
/// assert_eq!(invented.cells(&table)?, [2.0, 1.0, 0.0, 0.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Invented<'m> {
    model: &'m Model,
    attributes: Vec<AttributeId>,
    comparisons: Vec<&'m Selector>,
}

impl<'m> Invented<'m> {
    /// Finds what `model` invented.
    pub fn new(model: &'m Model) -> Self {
        let schema = model.schema();
        let needed = model.needed();
        let definitions = || schema.definitions().filter(|(id, _)| needed[id.index()]);
        let items = definitions().flat_map(|(_, definition)| definition.selectors());
        let mut comparisons = Vec::new();
        for selector in model.list().selectors().chain(items) {
            if matches!(selector.test, Test::Compare(..)) && !comparisons.contains(&selector) {
                comparisons.push(selector);
            }
        }
        Self { model, attributes: definitions().map(|(id, _)| id).collect(), comparisons }
    }

    /// The name of each column. A comparison is called by its text.
    pub fn names(&self) -> Vec<String> {
        let schema = self.model.schema();
        let attributes = self.attributes.iter().map(|&id| schema.attribute(id).name.clone());
        attributes.chain(self.comparisons.iter().map(|s| schema.selector_text(s))).collect()
    }

    /// The cells of the columns on `table`, row after row.
    pub fn cells(&self, table: &Table) -> Result<Vec<f64>, Error> {
        Ok(Evaluator::new(self.model.schema(), table)?.map_blocks(|b| self.of_block(b)).concat())
    }

    fn of_block(&self, block: &Block<'_>) -> Vec<f64> {
        let width = self.attributes.len() + self.comparisons.len();
        let mut cells = vec![0.0; width * block.rows().len()];
        for (column, &id) in self.attributes.iter().enumerate() {
            (0..).zip(block.cells(id)).for_each(|(row, &cell)| cells[row * width + column] = cell);
        }
        for (column, &selector) in (self.attributes.len()..).zip(&self.comparisons) {
            for word in 0..block.words() {
                let rows = block.matches(std::slice::from_ref(selector), word, u64::MAX);
                crate::bits::ones(rows)
                    .for_each(|row| cells[(64 * word + row) * width + column] = 1.0);
            }
        }
        cells
    }
}
