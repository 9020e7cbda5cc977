//! Taking a table's column types from the rules that are to be revised on it.

use mofn_core::{Domain, Model};

use crate::error::{hinted, quote};
use crate::{Columns, Error};

impl Columns {
    /// As [`declared_by`](Self::declared_by), for a model that is to be revised, none of whose
    /// columns may be ignored.
    pub fn revising(self, model: Option<&Model>) -> Result<Self, Error> {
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
        Ok(self.declared_by(model))
    }

    /// These columns, with the target and the types that `model` declares for any not yet named.
    pub fn declared_by(mut self, model: Option<&Model>) -> Self {
        let Some(model) = model else { return self };
        self.target.get_or_insert_with(|| model.target().name.clone());
        for attribute in model.schema().inputs() {
            let name = attribute.name.clone();
            let ordinal = self.ordinal.iter().map(|(name, _)| name);
            if self.nominal.iter().chain(&self.numeric).chain(ordinal).any(|named| *named == name) {
                continue;
            }
            if attribute.reading.any_case && !self.any_case.contains(&name) {
                self.any_case.push(name.clone());
            }
            match &attribute.domain {
                Domain::Nominal(_) => self.nominal.push(name),
                Domain::Ordinal(labels) => self.ordinal.push((name, labels.clone())),
                Domain::Numeric => self.numeric.push(name),
                Domain::Date | Domain::Count(_) => {}
            }
        }
        self
    }
}
