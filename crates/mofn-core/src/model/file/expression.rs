//! Each kind of definition, as it is saved.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Selector;
use super::read::Loader;
use super::write::Saver;
use crate::{DatePart, Definition, Derived, Level, Operation, Term, TimeUnit};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Expression {
    Selector(Box<Selector>),
    All(Vec<Selector>),
    Any(Vec<Selector>),
    Count(Vec<Selector>),
    Score(Vec<Item>),
    Sum(String, String),
    Difference(String, String),
    Product(String, String),
    Ratio(String, String),
    Cases(Vec<Case>),
    Part(DatePart, String),
    Elapsed(TimeUnit, String, String),
    Group { level: Level, of: String, labels: Vec<String> },
    Has(String, String),
    Size(String),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    label: String,
    r#if: Selector,
}

/// Points for a conjunction, for each step of a staircase, or with neither for every row.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Item {
    points: i32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    r#if: Vec<Selector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    for_every: Option<Steps>,
    #[serde(default, skip_serializing_if = "Not::not")]
    fixed: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Steps {
    width: f64,
    attribute: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    above: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    below: Option<Value>,
    steps: u32,
}

impl Saver<'_> {
    pub(super) fn expression(&self, definition: &Definition) -> Expression {
        match definition {
            Definition::Selector(selector) => Expression::Selector(self.selector(selector).into()),
            Definition::All(items) => Expression::All(self.selectors(items)),
            Definition::Any(items) => Expression::Any(self.selectors(items)),
            Definition::Count(items) => Expression::Count(self.selectors(items)),
            Definition::Score(items) => Expression::Score(self.items(items)),
            &Definition::Arithmetic(left, operation, right) => {
                let expression = match operation {
                    Operation::Add => Expression::Sum,
                    Operation::Subtract => Expression::Difference,
                    Operation::Multiply => Expression::Product,
                    Operation::Divide => Expression::Ratio,
                };
                expression(self.name(left), self.name(right))
            }
            Definition::Derived(derived) => match *derived {
                Derived::Group(level, of, ref labels) => {
                    Expression::Group { level, of: self.name(of), labels: labels.clone() }
                }
                Derived::Has(of, ref item) => Expression::Has(self.name(of), item.clone()),
                Derived::Size(of) => Expression::Size(self.name(of)),
                Derived::Part(part, of) => Expression::Part(part, self.name(of)),
                Derived::Elapsed(unit, from, to) => {
                    Expression::Elapsed(unit, self.name(from), self.name(to))
                }
            },
            Definition::Mapping(cases) => {
                let case = |case: &crate::Case| Case {
                    label: case.label.clone(),
                    r#if: self.selector(&case.selector),
                };
                Expression::Cases(cases.iter().map(case).collect())
            }
        }
    }

    pub(super) fn items(&self, items: &[crate::Item]) -> Vec<Item> {
        let steps = |&crate::Steps { attribute, from, width, steps, rising }: &crate::Steps| {
            let from = Some(self.value(attribute, from));
            let (above, below) = if rising { (from, None) } else { (None, from) };
            Steps { width, attribute: self.name(attribute), above, below, steps }
        };
        let item = |item: &crate::Item| Item {
            points: item.points,
            r#if: self.selectors(item.term.selectors()),
            for_every: if let Term::Steps(s) = &item.term { Some(steps(s)) } else { None },
            fixed: item.fixed,
        };
        items.iter().map(item).collect()
    }
}

impl Loader {
    pub(super) fn definition(&self, expression: &Expression) -> Result<Definition, String> {
        let arithmetic = |left, operation, right| {
            Ok(Definition::Arithmetic(self.attribute(left)?, operation, self.attribute(right)?))
        };
        let case = |case: &Case| {
            Ok(crate::Case { selector: self.selector(&case.r#if)?, label: case.label.clone() })
        };
        let derived = |derived| Ok(Definition::Derived(derived));
        match expression {
            Expression::Selector(selector) => self.selector(selector).map(Definition::Selector),
            Expression::All(items) => self.selectors(items).map(Definition::All),
            Expression::Any(items) => self.selectors(items).map(Definition::Any),
            Expression::Count(items) => self.selectors(items).map(Definition::Count),
            Expression::Score(items) => self.items(items).map(Definition::Score),
            Expression::Sum(left, right) => arithmetic(left, Operation::Add, right),
            Expression::Difference(left, right) => arithmetic(left, Operation::Subtract, right),
            Expression::Product(left, right) => arithmetic(left, Operation::Multiply, right),
            Expression::Ratio(left, right) => arithmetic(left, Operation::Divide, right),
            Expression::Group { level, of, labels } => {
                derived(Derived::Group(*level, self.attribute(of)?, labels.clone()))
            }
            Expression::Has(of, item) => derived(Derived::Has(self.attribute(of)?, item.clone())),
            Expression::Size(of) => derived(Derived::Size(self.attribute(of)?)),
            Expression::Part(part, of) => derived(Derived::Part(*part, self.attribute(of)?)),
            Expression::Elapsed(unit, from, to) => {
                derived(Derived::Elapsed(*unit, self.attribute(from)?, self.attribute(to)?))
            }
            Expression::Cases(cases) => {
                cases.iter().map(case).collect::<Result<_, _>>().map(Definition::Mapping)
            }
        }
    }

    pub(super) fn items(&self, items: &[Item]) -> Result<Vec<crate::Item>, String> {
        let item = |item: &Item| {
            let term = match (&item.for_every, &item.r#if[..]) {
                (None, selectors) => Term::All(self.selectors(selectors)?),
                (Some(steps), []) => Term::Steps(self.steps(steps)?),
                _ => return Err("an item has `if` or `for_every`, and not both".to_owned()),
            };
            Ok(crate::Item { points: item.points, term, fixed: item.fixed })
        };
        items.iter().map(item).collect()
    }

    fn steps(&self, saved: &Steps) -> Result<crate::Steps, String> {
        let attribute = self.attribute(&saved.attribute)?;
        let ((Some(from), None) | (None, Some(from))) = (&saved.above, &saved.below) else {
            return Err("a staircase needs either `above` or `below`".to_owned());
        };
        let (from, rising) = (self.value(attribute, from)?, saved.above.is_some());
        Ok(crate::Steps { attribute, from, width: saved.width, steps: saved.steps, rising })
    }
}
