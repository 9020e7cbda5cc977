//! How the labels that a model knows compare with those of a table.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::{Attribute, Domain, Error, Model, Nearest, Table, Test};

impl Model {
    /// Whether it lists the labels of `column`, so that any other is new. Written rules need not.
    pub fn lists_labels(&self, column: &str) -> bool {
        !self.unlisted.contains(column)
    }

    /// A remark on each label that a selector names but no row of `table` has, as after a typo.
    pub fn absent_labels(&self, table: &Table) -> Result<Vec<String>, Error> {
        let mut named = BTreeMap::<_, BTreeSet<u32>>::new();
        for selector in self.selectors() {
            if let Test::In(values) | Test::NotIn(values) = &selector.test {
                named.entry(selector.attribute).or_default().extend(values);
            }
        }
        let mut remarks = Vec::new();
        for (id, values) in
            named.into_iter().filter(|&(id, _)| self.schema.definition(id).is_none())
        {
            let attribute @ Attribute { name, domain: Domain::Nominal(labels), .. } =
                self.schema.attribute(id)
            else {
                continue;
            };
            let (found, column) = table.column(name)?;
            let given = found.domain.labels().unwrap_or_default();
            let counted = given.iter().zip(column.label_counts(given.len()));
            let present = counted.filter(|&(_, rows)| rows > 0).map(|(label, _)| label.as_str());
            let matcher = attribute.matcher();
            let met: HashSet<usize> = present.clone().filter_map(|l| matcher.place(l)).collect();
            for (value, label) in values.into_iter().map(|v| (v as usize, &labels[v as usize])) {
                if !met.contains(&value) {
                    let nearest = Nearest::among(label, present.clone());
                    remarks.push(format!(
                        "the rules name {label:?}, which no row has in column {name:?}{nearest}"
                    ));
                }
            }
        }
        Ok(remarks)
    }

    /// The model with each nominal column also listing the labels that `table` has for it.
    ///
    /// It decides every row as before. Written rules know only the labels that they mention, which
    /// would make all others look new.
    pub fn with_labels_of(mut self, table: &Table) -> Result<Self, Error> {
        self.schema = self.schema.with_inputs(|_, attribute| {
            if matches!(attribute.domain, Domain::Nominal(_)) {
                let given = table.column(&attribute.name)?.0.domain.labels();
                attribute.add_labels(given.unwrap_or_default());
            }
            Ok(())
        })?;
        self.unlisted.clear();
        Ok(self)
    }
}
