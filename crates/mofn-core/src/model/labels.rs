//! Teaches a model the labels that its rules do not mention.

use std::collections::HashSet;

use crate::{Domain, Error, Model, Schema, Table};

impl Model {
    /// The model with each nominal column also listing the labels that `table` has for it.
    ///
    /// It decides every row as before. Written rules know only the labels that they mention, which
    /// would make all others look new.
    pub fn with_labels_of(mut self, table: &Table) -> Result<Self, Error> {
        let mut schema = Schema::default();
        for id in self.schema.ids() {
            let mut attribute = self.schema.attribute(id).clone();
            if let Some(definition) = self.schema.definition(id) {
                schema.define(&attribute.name, definition.clone())?;
                continue;
            }
            if let Domain::Nominal(labels) = &mut attribute.domain {
                let reading = &attribute.reading;
                // A word that is read as missing must not become a label.
                let taken = labels.iter().map(String::as_str).chain(reading.missing_labels(labels));
                let mut keys: HashSet<String> = taken.map(|label| reading.key(label)).collect();
                let given = table.column(&attribute.name)?.0.domain.labels().unwrap_or_default();
                labels
                    .extend(given.iter().filter(|label| keys.insert(reading.key(label))).cloned());
            }
            schema.add_input(attribute)?;
        }
        self.schema = schema;
        Ok(self)
    }
}
