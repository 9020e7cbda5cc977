//! The expressions that define constructed attributes.
//!
//! All that depends on the kind of a definition is here and in `evaluate`, but for its spelling in
//! `language::definition` and `model::file::expression`.

mod arithmetic;
mod derived;
mod evaluate;
mod score;

pub use arithmetic::Operation;
pub use derived::{DatePart, Derived, Level, TimeUnit};
pub use evaluate::Source;
pub(crate) use score::sort_for_reading;
pub use score::{Item, Steps, Term};

use crate::{Attribute, AttributeId, Domain, Schema, Selector};

/// One label of a [`Definition::Mapping`].
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// The values or the interval that get the label.
    pub selector: Selector,
    /// The label, which no other case has.
    pub label: String,
}

/// How a constructed attribute is computed from earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    /// `true` where the selector, which may be a comparison, holds; else `false`.
    Selector(Selector),
    /// `true` where all of these hold; else `false`.
    All(Vec<Selector>),
    /// `true` where any of these holds; else `false`.
    Any(Vec<Selector>),
    /// How many of these hold.
    Count(Vec<Selector>),
    /// The sum of the points of these.
    Score(Vec<Item>),
    /// A sum, difference, product or ratio of two numeric or counting attributes.
    Arithmetic(AttributeId, Operation, AttributeId),
    /// The label of the first case that holds; missing where none does.
    Mapping(Vec<Case>),
    /// Something inside the values of columns, such as the hour of a date.
    Derived(Derived),
}

impl Definition {
    /// The values that it takes.
    pub fn domain(&self) -> Domain {
        match self {
            Self::Selector(_) | Self::All(_) | Self::Any(_) => Domain::logical(),
            Self::Count(items) => Domain::Count(items.len() as u32),
            Self::Score(_) | Self::Arithmetic(..) => Domain::Numeric,
            Self::Mapping(cases) => {
                Domain::Nominal(cases.iter().map(|c| c.label.clone()).collect())
            }
            Self::Derived(derived) => derived.attribute("").domain,
        }
    }

    /// The attribute that it defines under `name`.
    pub(crate) fn attribute(&self, name: &str) -> Attribute {
        self.derived().map_or_else(|| Attribute::new(name, self.domain()), |d| d.attribute(name))
    }

    /// What it derives from the values of columns, if it is of that kind.
    pub fn derived(&self) -> Option<&Derived> {
        if let Self::Derived(derived) = self { Some(derived) } else { None }
    }

    /// The selectors in it.
    pub fn selectors(&self) -> Vec<&Selector> {
        match self {
            Self::Selector(selector) => vec![selector],
            Self::All(items) | Self::Any(items) | Self::Count(items) => items.iter().collect(),
            Self::Score(items) => items.iter().flat_map(|item| item.term.selectors()).collect(),
            Self::Arithmetic(..) | Self::Derived(_) => Vec::new(),
            Self::Mapping(cases) => cases.iter().map(|case| &case.selector).collect(),
        }
    }

    /// The selectors in it, with one for each step of a staircase.
    pub fn spelt_out(&self) -> Vec<Selector> {
        match self.addends() {
            Some(addends) => addends.into_iter().flat_map(|(_, selectors)| selectors).collect(),
            None => self.selectors().into_iter().cloned().collect(),
        }
    }

    /// The selectors in it, to change.
    pub fn selectors_mut(&mut self) -> Vec<&mut Selector> {
        match self {
            Self::Selector(selector) => vec![selector],
            Self::All(items) | Self::Any(items) | Self::Count(items) => items.iter_mut().collect(),
            Self::Score(items) => (items.iter_mut())
                .flat_map(|item| match &mut item.term {
                    Term::All(selectors) => &mut selectors[..],
                    Term::Steps(_) => &mut [],
                })
                .collect(),
            Self::Arithmetic(..) | Self::Derived(_) => Vec::new(),
            Self::Mapping(cases) => cases.iter_mut().map(|case| &mut case.selector).collect(),
        }
    }

    /// The attributes that it looks at, perhaps with repeats.
    pub fn attributes(&self) -> Vec<AttributeId> {
        match self {
            Self::Arithmetic(left, _, right) => vec![*left, *right],
            Self::Derived(derived) => derived.attributes(),
            Self::Score(items) => items.iter().flat_map(|item| item.term.attributes()).collect(),
            _ => self.selectors().into_iter().flat_map(Selector::attributes).collect(),
        }
    }

    /// Gives the attributes that it looks at new identifiers.
    pub fn renumber(&mut self, new: impl Fn(AttributeId) -> AttributeId) {
        match self {
            Self::Arithmetic(left, _, right) => (*left, *right) = (new(*left), new(*right)),
            Self::Derived(derived) => {
                derived.attributes_mut().into_iter().for_each(|id| *id = new(*id))
            }
            Self::Score(items) => {
                for item in items {
                    if let Term::Steps(steps) = &mut item.term {
                        steps.attribute = new(steps.attribute);
                    }
                }
            }
            _ => {}
        }
        self.selectors_mut().into_iter().for_each(|selector| selector.renumber(&new));
    }

    /// The word for its kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Selector(_) => "selector",
            Self::All(_) => "all",
            Self::Any(_) => "any",
            Self::Count(_) => "count",
            Self::Score(_) => "score",
            Self::Arithmetic(..) => "arithmetic",
            Self::Mapping(_) => "mapping",
            Self::Derived(_) => "derived",
        }
    }

    pub(crate) fn size(&self, schema: &Schema) -> usize {
        match self {
            Self::Selector(selector) => schema.selector_size(selector) - 1,
            Self::Score(items) => items.iter().map(|item| item.term.size(schema)).sum(),
            Self::Arithmetic(..) => 1,
            _ => self.selectors().into_iter().map(|s| schema.selector_size(s)).sum(),
        }
    }

    /// Says what is wrong with it, if it does not fit `schema`.
    pub(crate) fn check(&self, schema: &Schema) -> Result<(), String> {
        match self {
            Self::Score(items) => score::check(items, schema),
            Self::Derived(derived) => derived.check(schema),
            &Self::Arithmetic(left, operation, right) => {
                let domains = [schema.known_domain(left)?, schema.known_domain(right)?];
                match operation {
                    _ if !domains.into_iter().all(Domain::is_number) => {
                        Err("arithmetic needs two numbers".to_owned())
                    }
                    Operation::Add | Operation::Subtract => schema.check_units(left, right),
                    Operation::Multiply | Operation::Divide => Ok(()),
                }
            }
            _ if self.selectors().is_empty() => Err("it has no selectors".to_owned()),
            _ => self.selectors().into_iter().try_for_each(|s| schema.check_selector(s)),
        }
    }
}
