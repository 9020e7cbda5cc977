//! Taking declarations from the rules that are to be revised on a table.

use mofn_core::{Attribute, Model, Reading};

use crate::error::{hinted, quote};
use crate::{Columns, Error};

impl Columns {
    /// As [`declared_by`](Self::declared_by), for a model that is to be revised, none of whose
    /// columns may be ignored.
    pub fn revising(mut self, model: Option<&Model>) -> Result<Self, Error> {
        let needed = |name: &&String| {
            model.is_some_and(|model| model.schema().inputs().any(|input| input.name == **name))
        };
        if let Some(name) = self.ignore.iter().find(needed) {
            return Err(Error::options(
                hinted("{ignore} names column ")
                    + quote(name)
                    + ", which the rules to be revised need",
            ));
        }
        self.optional.extend(model.into_iter().flat_map(Model::unused).map(unspelt));
        Ok(self.declared_by(model))
    }

    /// These columns, with what `model` declares of its own, and with its target if they name none.
    pub fn declared_by(mut self, model: Option<&Model>) -> Self {
        let Some(model) = model else { return self };
        self.target.get_or_insert_with(|| model.target().name.clone());
        self.knowledge.columns.extend(model.schema().inputs().map(unspelt));
        self
    }
}

/// The table that a model came from may have spelt numbers and dates in another way.
fn unspelt(input: &Attribute) -> Attribute {
    let reading = Reading { decimal_comma: false, date_order: None, ..input.reading.clone() };
    Attribute { reading, ..input.clone() }
}
