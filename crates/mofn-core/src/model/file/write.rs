//! From a model to its file.

use serde::Serialize;
use serde_json::Value;

use super::layout::Layout;
use super::{Case, Counts, Entry, Expression, FORMAT, File, Record, Rule, Selector, Type, VERSION};
use crate::{Attribute, AttributeId, Bound, Definition, Domain, Model, Operation, Test};

impl Model {
    /// The model as the text of its JSON file. Numbers have the digits to reload exactly.
    pub fn to_json(&self) -> String {
        let saver = Saver(self);
        let entry = |id| match self.schema.definition(id) {
            Some(definition) => saver.defined(id, definition),
            None => input(self.schema.attribute(id)),
        };
        let file = File {
            format: FORMAT.to_owned(),
            version: VERSION,
            target: self.target.clone(),
            class_weights: self.class_weights.clone(),
            attributes: self.schema.ids().map(entry).collect(),
            rules: (0..self.rules().len()).map(|place| saver.rule(place)).collect(),
            otherwise: saver.rule(self.rules().len()),
            rounds: self.rounds.clone(),
        };
        let mut bytes = Vec::new();
        let mut json = serde_json::Serializer::with_formatter(&mut bytes, Layout::default());
        file.serialize(&mut json).expect("the keys are text, and a vector takes any bytes");
        String::from_utf8(bytes).expect("JSON is UTF-8")
    }
}

fn input(attribute: &Attribute) -> Entry {
    let r#type = match attribute.domain {
        Domain::Nominal(_) => Type::Nominal,
        Domain::Ordinal(_) => Type::Ordinal,
        Domain::Date => Type::Date,
        Domain::Numeric | Domain::Count(_) => Type::Numeric,
    };
    let labels = attribute.domain.labels().unwrap_or_default().to_vec();
    Entry {
        name: attribute.name.clone(),
        r#type: Some(r#type),
        labels,
        reading: attribute.reading.clone(),
        ..Entry::default()
    }
}

struct Saver<'a>(&'a Model);

impl Saver<'_> {
    fn name(&self, id: AttributeId) -> String {
        self.0.schema.attribute(id).name.clone()
    }

    fn defined(&self, id: AttributeId, definition: &Definition) -> Entry {
        let is = match *definition {
            Definition::Selector(ref selector) => {
                Expression::Selector(self.selector(selector).into())
            }
            Definition::All(ref items) => Expression::All(self.selectors(items)),
            Definition::Any(ref items) => Expression::Any(self.selectors(items)),
            Definition::Count(ref items) => Expression::Count(self.selectors(items)),
            Definition::Arithmetic(left, operation, right) => {
                let expression = match operation {
                    Operation::Add => Expression::Sum,
                    Operation::Subtract => Expression::Difference,
                    Operation::Multiply => Expression::Product,
                    Operation::Divide => Expression::Ratio,
                };
                expression(self.name(left), self.name(right))
            }
            Definition::Mapping(ref cases) => {
                let case = |case: &crate::Case| Case {
                    label: case.label.clone(),
                    r#if: self.selector(&case.selector),
                };
                Expression::Cases(cases.iter().map(case).collect())
            }
        };
        let count = self
            .0
            .statistics
            .iter()
            .flat_map(|all| &all.counts)
            .find(|count| count.attribute == id);
        let levels =
            count.map(|count| count.levels.iter().map(|level| self.record(level)).collect());
        Entry { name: self.name(id), is: Some(is), levels, ..Entry::default() }
    }

    fn selectors(&self, selectors: &[crate::Selector]) -> Vec<Selector> {
        selectors.iter().map(|selector| self.selector(selector)).collect()
    }

    fn selector(&self, selector: &crate::Selector) -> Selector {
        let labels = self.0.schema.domain(selector.attribute).labels();
        let value = |value: f64| {
            labels.map_or(Value::from(value), |labels| labels[value as usize].as_str().into())
        };
        let values =
            |values: &[u32]| Some(values.iter().map(|&index| value(index.into())).collect());
        let end = |end: &Option<Bound>, inclusive| {
            end.filter(|end| end.inclusive == inclusive).map(|end| value(end.value))
        };
        let mut saved = Selector {
            attribute: self.name(selector.attribute),
            or_missing: selector.missing,
            ..Selector::default()
        };
        match &selector.test {
            Test::In(listed) => saved.r#in = values(listed),
            Test::NotIn(listed) => saved.not_in = values(listed),
            Test::Range { lower, upper } => {
                (saved.above, saved.at_least) = (end(lower, false), end(lower, true));
                (saved.below, saved.at_most) = (end(upper, false), end(upper, true));
            }
            Test::Compare(relation, other) => {
                saved.compare = Some((relation.symbol().to_owned(), self.name(*other)))
            }
        }
        saved
    }

    /// The rule at `place`, or `otherwise` after the last.
    fn rule(&self, place: usize) -> Rule {
        let rule = self.0.rules().get(place);
        let counts = self.0.statistics.as_ref().map(|statistics| {
            let counted = &statistics.rules[place];
            let Record { rows, classes } = self.record(&counted.decided);
            Counts { rows, classes, t: counted.total, u: counted.unique }
        });
        Rule {
            class: self.0.target.label(self.0.list.class_at(place)).to_owned(),
            r#if: rule.map_or_else(Vec::new, |rule| self.selectors(&rule.selectors)),
            fixed: rule.is_some_and(|rule| rule.fixed),
            counts,
        }
    }

    fn record(&self, record: &crate::Record) -> Record {
        let present =
            self.0.target.classes.iter().zip(&record.classes).filter(|(_, weight)| **weight != 0.0);
        Record {
            rows: record.rows,
            classes: present.map(|(class, &weight)| (class.clone(), weight)).collect(),
        }
    }
}
