//! From a file to a model, which is checked as one built in code is.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::Value;

use super::{Entry, Expression, FORMAT, File, Rule, Selector, Type, VERSION};
use crate::{
    Attribute, AttributeId, Bound, Case, ClassId, CountRecord, Definition, Domain, Error, Model,
    Nearest, Operation, Record, Relation, RuleList, RuleRecord, Schema, Statistics, Test,
};

const RELATIONS: [Relation; 6] = [
    Relation::Equal,
    Relation::NotEqual,
    Relation::Less,
    Relation::AtMost,
    Relation::Greater,
    Relation::AtLeast,
];

/// What every version of the file has.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

fn parse(text: &str) -> Result<File, String> {
    let text = text.trim_start_matches('\u{feff}');
    let broken = |error: serde_json::Error| {
        format!(
            "the model file is {}: {error}",
            if error.is_eof() { "cut short" } else { "broken" }
        )
    };
    let Header { format, version } = serde_json::from_str(text).map_err(broken)?;
    if format.as_deref() != Some(FORMAT) {
        return Err(format!("this is not a mofn model, which has \"format\": {FORMAT:?}"));
    }
    match version {
        Some(found) if found != VERSION => {
            let advice = if found > VERSION { "; it needs a newer mofn" } else { "" };
            Err(format!(
                "the model has format version {found}, and this mofn reads version {VERSION}{advice}"
            ))
        }
        _ => serde_json::from_str(text).map_err(broken),
    }
}

impl Model {
    /// Opens and checks the text of a JSON model file.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let file = parse(text).map_err(Error::ModelFile)?;
        file.target.check()?;
        let mut loader = Loader { classes: places(&file.target.classes), ..Loader::default() };
        let mut counts = Vec::new();
        for entry in file.attributes {
            counts.extend(loader.add(entry)?);
        }

        let (mut rules, mut records) = (Vec::new(), Vec::new());
        for (number, rule) in (1..).zip(&file.rules) {
            let read = loader.rule(rule, &mut records);
            rules.push(read.map_err(|problem| Error::invalid(format!("rule {number}"), problem))?);
        }
        let otherwise = loader.rule(&file.otherwise, &mut records).and_then(|rule| {
            rule.selectors
                .is_empty()
                .then_some(rule.class)
                .ok_or_else(|| "it can have no conditions".to_owned())
        });
        let otherwise = otherwise.map_err(|problem| Error::invalid("otherwise", problem))?;

        let mut model = Self::new(loader.schema, file.target, RuleList { rules, otherwise })?
            .with_rounds(file.rounds);
        if let Some(weights) = file.class_weights {
            model = model.with_class_weights(weights)?;
        }
        if !records.is_empty() || !counts.is_empty() {
            let statistics = Statistics { rules: records, counts };
            statistics.check(&model)?;
            model.statistics = Some(statistics);
        }
        Ok(model)
    }
}

type Places = HashMap<String, usize>;

fn places(labels: &[String]) -> Places {
    labels.iter().cloned().zip(0..).collect()
}

/// Looks up names. Its errors say what is wrong, and its caller says where.
#[derive(Default)]
struct Loader {
    schema: Schema,
    /// For each attribute, the place of each of its labels.
    labels: Vec<Places>,
    classes: Places,
}

impl Loader {
    /// Adds an attribute, and gives its counts if it has any.
    fn add(&mut self, entry: Entry) -> Result<Option<CountRecord>, Error> {
        let Entry { name, r#type, labels, reading, is, levels } = entry;
        let invalid = |problem: String| Error::invalid(format!("attribute {name:?}"), problem);
        let input = |domain| Attribute { name: name.clone(), domain, reading };
        let attribute = match (r#type, is) {
            (Some(Type::Nominal), None) => self.schema.add_input(input(Domain::Nominal(labels))),
            (Some(Type::Ordinal), None) => self.schema.add_input(input(Domain::Ordinal(labels))),
            _ if !labels.is_empty() => {
                Err(invalid("only a nominal or ordinal input has labels".to_owned()))
            }
            (Some(Type::Numeric), None) => self.schema.add_input(input(Domain::Numeric)),
            (Some(Type::Date), None) => self.schema.add_input(input(Domain::Date)),
            (None, Some(is)) => self.schema.define(&name, self.definition(&is).map_err(invalid)?),
            _ => Err(invalid("it needs either \"type\" or \"is\"".to_owned())),
        }?;
        self.labels.push(places(self.schema.domain(attribute).labels().unwrap_or_default()));
        let Some(levels) = levels else { return Ok(None) };
        let levels = levels.iter().map(|level| self.record(level.rows, &level.classes));
        Ok(Some(CountRecord {
            attribute,
            levels: levels.collect::<Result<_, _>>().map_err(invalid)?,
        }))
    }

    fn attribute(&self, name: &str) -> Result<AttributeId, String> {
        self.schema.find(name).ok_or_else(|| {
            let names = self.schema.ids().map(|id| self.schema.attribute(id).name.as_str());
            format!("there is no attribute {name:?} above it{}", Nearest::among(name, names))
        })
    }

    fn class(&self, label: &str) -> Result<usize, String> {
        self.classes
            .get(label)
            .copied()
            .ok_or_else(|| format!("{label:?} is not one of the target's classes"))
    }

    fn value(&self, id: AttributeId, value: &Value) -> Result<f64, String> {
        let Attribute { name, domain, .. } = self.schema.attribute(id);
        let (found, what) = match domain.labels() {
            Some(_) => (
                value
                    .as_str()
                    .and_then(|label| self.labels[id.index()].get(label))
                    .map(|&place| place as f64),
                "a label",
            ),
            None => (value.as_f64(), "a numeric value"),
        };
        found.ok_or_else(|| format!("{value} is not {what} of {name:?}"))
    }

    fn selector(&self, saved: &Selector) -> Result<crate::Selector, String> {
        let attribute = self.attribute(&saved.attribute)?;
        let wrong = |problem: &str| format!("a selector on {:?} {problem}", saved.attribute);
        let listed = |values: &[Value]| {
            let index = |value| match self.value(attribute, value)? {
                index if f64::from(index as u32) == index => Ok(index as u32),
                _ => Err(wrong("lists a value outside its domain")),
            };
            let mut indices = values.iter().map(index).collect::<Result<Vec<u32>, String>>()?;
            indices.sort_unstable();
            Ok::<_, String>(indices)
        };
        let end =
            |exclusive: &Option<Value>, inclusive: &Option<Value>| match (exclusive, inclusive) {
                (None, None) => Ok(None),
                (Some(value), None) => self.value(attribute, value).map(Bound::exclusive).map(Some),
                (None, Some(value)) => self.value(attribute, value).map(Bound::inclusive).map(Some),
                (Some(_), Some(_)) => Err(wrong("has two ends on one side")),
            };
        let (lower, upper) =
            (end(&saved.above, &saved.at_least)?, end(&saved.below, &saved.at_most)?);
        let test = match (&saved.r#in, &saved.not_in, lower.or(upper), &saved.compare) {
            (Some(values), None, None, None) => Test::In(listed(values)?),
            (None, Some(values), None, None) => Test::NotIn(listed(values)?),
            (None, None, Some(_), None) => Test::Range { lower, upper },
            (None, None, None, Some((sign, other))) => {
                let relation = RELATIONS.into_iter().find(|relation| relation.symbol() == sign);
                Test::Compare(
                    relation.ok_or_else(|| wrong("compares with an unknown sign"))?,
                    self.attribute(other)?,
                )
            }
            _ => return Err(wrong("needs exactly one test: in, not_in, a range or compare")),
        };
        Ok(crate::Selector { attribute, test, missing: saved.or_missing })
    }

    fn selectors(&self, saved: &[Selector]) -> Result<Vec<crate::Selector>, String> {
        saved.iter().map(|selector| self.selector(selector)).collect()
    }

    fn definition(&self, expression: &Expression) -> Result<Definition, String> {
        let arithmetic = |left, operation, right| {
            Ok(Definition::Arithmetic(self.attribute(left)?, operation, self.attribute(right)?))
        };
        let case = |case: &super::Case| {
            Ok(Case { selector: self.selector(&case.r#if)?, label: case.label.clone() })
        };
        match expression {
            Expression::Selector(selector) => self.selector(selector).map(Definition::Selector),
            Expression::All(items) => self.selectors(items).map(Definition::All),
            Expression::Any(items) => self.selectors(items).map(Definition::Any),
            Expression::Count(items) => self.selectors(items).map(Definition::Count),
            Expression::Sum(left, right) => arithmetic(left, Operation::Add, right),
            Expression::Difference(left, right) => arithmetic(left, Operation::Subtract, right),
            Expression::Product(left, right) => arithmetic(left, Operation::Multiply, right),
            Expression::Ratio(left, right) => arithmetic(left, Operation::Divide, right),
            Expression::Cases(cases) => {
                cases.iter().map(case).collect::<Result<_, _>>().map(Definition::Mapping)
            }
        }
    }

    /// Reads a rule, and adds its counts, if it has any, to `records`.
    fn rule(&self, saved: &Rule, records: &mut Vec<RuleRecord>) -> Result<crate::Rule, String> {
        if let Some(counts) = &saved.counts {
            records.push(RuleRecord {
                decided: self.record(counts.rows, &counts.classes)?,
                total: counts.t,
                unique: counts.u,
            });
        }
        let class = ClassId::new(self.class(&saved.class)?);
        Ok(crate::Rule { selectors: self.selectors(&saved.r#if)?, class, fixed: saved.fixed })
    }

    fn record(&self, rows: f64, present: &BTreeMap<String, f64>) -> Result<Record, String> {
        let mut classes = vec![0.0; self.classes.len()];
        for (label, &weight) in present {
            classes[self.class(label)?] = weight;
        }
        Ok(Record { rows, classes })
    }
}
