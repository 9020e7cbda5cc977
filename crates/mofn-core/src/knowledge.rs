//! What a user knows about a column, beyond its type.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::{Attribute, Column, Domain, Error, Selector, Target, Test, limits};

/// Which way the risk of the positive class may move as a column rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// It never falls.
    Increasing,
    /// It never rises.
    Decreasing,
}

impl Direction {
    /// Its word in a declaration.
    pub fn word(self) -> &'static str {
        match self {
            Self::Increasing => "increasing",
            Self::Decreasing => "decreasing",
        }
    }
}

/// What is known of a column. The codes change what selectors mean, and the rest steers learning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knowledge {
    /// For an ordered column, or one of truth values, in which true is the higher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// For numbers or dates, the only thresholds to use, in rising order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cuts: Vec<f64>,
    /// Whether a learned model must use it.
    #[serde(skip_serializing_if = "Not::not")]
    pub required: bool,
    /// What it costs to measure. It is used only if it accounts for about this many thousandths of the
    /// information in the target, beyond what the other columns do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// For numbers, what they measure in. Numbers in different units are not added or compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// Numbers that are no measurement, in rising order. A cell that holds one is missing, except to a
    /// selector that asks for that very number, such as `[hdl = -9]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub codes: Vec<f64>,
    /// Whether learning must not use the fact that a cell is missing.
    #[serde(skip_serializing_if = "Not::not")]
    pub no_missing_tests: bool,
}

/// Its numbers are checked to be finite.
impl Eq for Knowledge {}

impl Knowledge {
    /// Whether nothing is known.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The code that `selector` asks for, if it is on this column and asks for one.
    pub fn code_in(&self, selector: &Selector) -> Option<f64> {
        let (least, greatest) = selector.test.span();
        let is_point = least == greatest && matches!(selector.test, Test::Range { .. });
        (is_point && self.codes.contains(&least)).then_some(least)
    }

    /// `column` with its codes missing.
    pub fn measured(&self, column: &Column) -> Column {
        match &self.codes[..] {
            [] => column.clone(),
            codes => column.map(|cell| if codes.contains(&cell) { f64::NAN } else { cell }),
        }
    }
}

impl Attribute {
    /// The cells for false and true, if it is nominal and has no other labels. One that it does not
    /// list is an unseen label.
    pub(crate) fn truth_values(&self) -> Option<[f64; 2]> {
        let Domain::Nominal(labels) = &self.domain else { return None };
        let matcher = self.matcher();
        let places = ["false", "true"].map(|word| matcher.place(word));
        (places.iter().flatten().count() == labels.len())
            .then(|| places.map(|place| place.map_or(-1.0, |place| place as f64)))
    }

    /// Adds `more` to what is known of it, unless the two disagree or it does not fit the domain.
    pub fn declare(&mut self, more: &Knowledge) -> Result<(), Error> {
        fn join<T: Clone + Default + PartialEq>(own: &mut T, more: &T) -> bool {
            if *own == T::default() {
                own.clone_from(more);
            }
            own == more || *more == T::default()
        }
        let mut known = self.knowledge.clone();
        known.required |= more.required;
        known.no_missing_tests |= more.no_missing_tests;
        let agree = join(&mut known.direction, &more.direction)
            && join(&mut known.cuts, &more.cuts)
            && join(&mut known.cost, &more.cost)
            && join(&mut known.unit, &more.unit)
            && join(&mut known.codes, &more.codes);
        if !agree {
            let [own, more] = [&self.knowledge, more].map(|k| k.words(&self.domain).join(", "));
            return Err(Error::column(
                &self.name,
                format!("is declared both `{own}` and `{more}`"),
            ));
        }
        let declared = Self { knowledge: known, ..self.clone() };
        declared.check_knowledge().map(|()| *self = declared)
    }

    pub(crate) fn check_knowledge(&self) -> Result<(), Error> {
        let Knowledge { direction, cuts, cost, unit, codes, .. } = &self.knowledge;
        let (kind, is_numeric) = (self.domain.kind(), self.domain == Domain::Numeric);
        let rising = |numbers: &[f64]| {
            numbers.iter().all(|number| number.is_finite()) && numbers.is_sorted_by(|a, b| a < b)
        };
        let problem = match direction {
            Some(direction) if !self.domain.is_ordered() && self.truth_values().is_none() => {
                format!("is {kind}, so it cannot be {}; declare it ordinal", direction.word())
            }
            _ if !cuts.is_empty() && self.domain.size().is_some() => {
                format!("is {kind}, so it cannot have cuts")
            }
            _ if !is_numeric && (unit.is_some() || !codes.is_empty()) => {
                format!(
                    "is {kind}, so it cannot have {}",
                    if unit.is_some() { "a unit" } else { "codes" }
                )
            }
            _ if cuts.len().max(codes.len()) > limits::CUTS => {
                format!("may have at most {0} cuts and {0} codes", limits::CUTS)
            }
            _ if !rising(cuts) || !rising(codes) => {
                "needs its cuts and codes in rising order".into()
            }
            _ if cost.is_some_and(|cost| !(0.0..f64::INFINITY).contains(&cost)) => {
                "needs a cost of 0 or more".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::column(&self.name, problem))
    }
}

/// Declarations that stand alone, without rules.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declarations {
    /// The target, if it is declared.
    pub target: Option<Target>,
    /// The other columns.
    pub columns: Vec<Attribute>,
}
