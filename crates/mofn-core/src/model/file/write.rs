//! From a model to its file.

use serde::Serialize;
use serde_json::Value;

use super::layout::Layout;
use super::{ClassScore, Counts, Entry, FORMAT, File, Grade, Odds, Rule, Selector, Type, VERSION};
use crate::{Attribute, AttributeId, Bound, ClassId, Definition, Domain, Model, Record, Test};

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
            attributes: self
                .schema
                .ids()
                .filter(|&id| !self.is_class_score(id))
                .map(entry)
                .collect(),
            unused: self.unused.iter().map(input).collect(),
            rules: (0..self.rules().len()).map(|place| saver.rule(place)).collect(),
            otherwise: saver.rule(self.rules().len()),
            class_scores: saver.class_scores(),
            rounds: self.rounds.clone(),
            usual: self.usual.clone(),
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
        Domain::Time => Type::Time,
        Domain::Numeric | Domain::Count(_) => Type::Numeric,
    };
    let labels = attribute.domain.labels().unwrap_or_default().to_vec();
    Entry {
        name: attribute.name.clone(),
        r#type: Some(r#type),
        labels,
        reading: attribute.reading.clone(),
        knowledge: attribute.knowledge.clone(),
        ..Entry::default()
    }
}

pub(super) struct Saver<'a>(&'a Model);

impl Saver<'_> {
    pub(super) fn name(&self, id: AttributeId) -> String {
        self.0.schema.attribute(id).name.clone()
    }

    fn defined(&self, id: AttributeId, definition: &Definition) -> Entry {
        let level = |(value, record)| Counts { value: Some(value), ..self.record(record) };
        let statistics = self.0.statistics.as_ref().filter(|_| definition.is_score());
        let levels = statistics.map(|all| all.levels(id).map(level).collect());
        let is = Some(self.expression(definition));
        Entry { name: self.name(id), is, levels, ..Entry::default() }
    }

    pub(super) fn value(&self, id: AttributeId, cell: f64) -> Value {
        let labels = self.0.schema.domain(id).labels();
        labels.map_or(Value::from(cell), |labels| labels[cell as usize].as_str().into())
    }

    pub(super) fn selectors(&self, selectors: &[crate::Selector]) -> Vec<Selector> {
        selectors.iter().map(|selector| self.selector(selector)).collect()
    }

    pub(super) fn selector(&self, selector: &crate::Selector) -> Selector {
        let value = |cell| self.value(selector.attribute, cell);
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

    fn label(&self, class: ClassId) -> String {
        self.0.target.label(class).to_owned()
    }

    /// The rule at `place`, or `otherwise` after the last.
    fn rule(&self, place: usize) -> Rule {
        let rule = self.0.rules().get(place);
        let has_class = rule.is_some() || self.0.class_scores.is_empty();
        let grade = |&crate::Grade { attribute, class, log_odds, at_least }| Grade {
            class: self.label(class),
            attribute: (!self.0.is_class_score(attribute)).then(|| self.name(attribute)),
            log_odds,
            at_least,
        };
        Rule {
            class: has_class.then(|| self.label(self.0.class_at(place))),
            r#if: rule.map_or_else(Vec::new, |rule| self.selectors(&rule.selectors)),
            fixed: rule.is_some_and(|rule| rule.fixed),
            counts: self.counts(place).filter(|_| has_class),
            odds: self.0.odds(place).map(|odds| Odds {
                start: odds.start.clone(),
                grades: odds.grades.iter().map(grade).collect(),
            }),
        }
    }

    fn class_scores(&self) -> Vec<ClassScore> {
        let saved = |(place, &(class, id)): (usize, &(ClassId, AttributeId))| {
            let Some(Definition::Score(items)) = self.0.schema.definition(id) else { return None };
            let (class, counts) = (self.label(class), self.counts(place));
            Some(ClassScore { class, score: self.items(items), counts })
        };
        (self.0.rules().len()..).zip(&self.0.class_scores).filter_map(saved).collect()
    }

    fn counts(&self, place: usize) -> Option<Counts> {
        let counted = &self.0.statistics.as_ref()?.rules[place];
        let (t, u) = (Some(counted.total), Some(counted.unique));
        Some(Counts { t, u, ..self.record(&counted.decided) })
    }

    fn record(&self, record: &Record) -> Counts {
        let present =
            self.0.target.classes.iter().zip(&record.classes).filter(|(_, weight)| **weight != 0.0);
        Counts {
            rows: record.rows,
            effective_rows: (record.effective != record.rows).then_some(record.effective),
            classes: present.map(|(class, &weight)| (class.clone(), weight)).collect(),
            ..Counts::default()
        }
    }
}
