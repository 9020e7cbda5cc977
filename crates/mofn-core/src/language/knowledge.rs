//! What is known of a column, as it is printed and read.

use super::error::Outcome;
use super::literal::{self, is_bare, label_text, number_text, parse_number};
use super::scope::Named;
use super::syntax::{Cursor, Text};
use crate::{Attribute, Direction, Domain, Knowledge};

const NO_MISSING_TESTS: &str = "no-missing-tests";
/// The words that say what is known, after a column's type.
pub(super) const WORDS: [&str; 7] =
    ["increasing", "decreasing", "cuts", "required", "cost", "unit", NO_MISSING_TESTS];

impl Knowledge {
    /// The phrases that declare it, for a column of `domain`.
    pub fn words(&self, domain: &Domain) -> Vec<String> {
        let listed = |word: &str, cells: &[f64]| {
            let text = |&cell: &f64| match domain {
                Domain::Date => literal::date(cell),
                _ => number_text(cell),
            };
            let cells: Vec<_> = cells.iter().map(text).collect();
            (!cells.is_empty()).then(|| format!("{word} ({})", cells.join(", ")))
        };
        let words = [
            self.direction.map(|direction| direction.word().to_owned()),
            listed("cuts", &self.cuts),
            self.unit.as_ref().map(|unit| format!("unit {}", label_text(unit))),
            listed("missing", &self.codes),
            self.no_missing_tests.then(|| NO_MISSING_TESTS.to_owned()),
            self.required.then(|| "required".to_owned()),
            self.cost.map(|cost| format!("cost {}", number_text(cost))),
        ];
        words.into_iter().flatten().collect()
    }

    /// The unit, if it is one plain word, which can follow a number.
    pub fn short_unit(&self) -> Option<&str> {
        let is_plain =
            |unit: &&str| is_bare(unit) && !unit.contains(' ') && !unit.eq_ignore_ascii_case("of");
        self.unit.as_deref().filter(is_plain)
    }
}

/// One phrase of knowledge, whose values are not yet read.
#[derive(Debug)]
pub(super) enum Phrase {
    Known(Knowledge),
    Cuts(Vec<Text>),
}

impl Cursor<'_> {
    /// The phrase that comes next, if one does.
    pub(super) fn knowledge(&mut self) -> Outcome<Option<Phrase>> {
        let mut known = Knowledge::default();
        let mut directions = [Direction::Increasing, Direction::Decreasing].into_iter();
        if self.word("cuts") {
            return Ok(Some(Phrase::Cuts(self.list(|cursor| cursor.text("a threshold"))?)));
        } else if let Some(direction) = directions.find(|direction| self.word(direction.word())) {
            known.direction = Some(direction);
        } else if self.word("cost") {
            known.cost = Some(self.number().ok_or_else(|| self.expected("a cost, such as 50"))?);
        } else if self.word("unit") {
            known.unit = Some(self.text("a unit")?.text);
        } else {
            known.required = self.word("required");
            known.no_missing_tests = !known.required && self.word(NO_MISSING_TESTS);
        }
        Ok((!known.is_empty()).then_some(Phrase::Known(known)))
    }
}

impl Named {
    /// Takes in the `phrases` of a declaration, and the numbers among its words for a missing value.
    pub(super) fn declare(&mut self, name: &Text, phrases: &[Phrase]) -> Outcome<()> {
        let sorted = |mut cells: Vec<f64>| {
            cells.sort_unstable_by(f64::total_cmp);
            cells.dedup();
            cells
        };
        let Attribute { domain, reading, knowledge, .. } = &mut self.attribute;
        if *domain == Domain::Numeric {
            let codes = reading.missing.iter().filter_map(|word| parse_number(word));
            knowledge.codes = sorted(codes.map(|code| code + 0.0).collect());
            reading.missing.retain(|word| parse_number(word).is_none());
        }
        for phrase in phrases {
            let known = match phrase {
                Phrase::Known(known) => known.clone(),
                Phrase::Cuts(cuts) if cuts.is_empty() => {
                    return Err(name.fault("list one cut or more"));
                }
                Phrase::Cuts(cuts) => {
                    let cuts = cuts.iter().map(|cut| self.cell(cut)).collect::<Outcome<_>>()?;
                    Knowledge { cuts: sorted(cuts), ..Knowledge::default() }
                }
            };
            self.attribute.declare(&known).map_err(|error| name.fault(error))?;
        }
        self.attribute.check().map_err(|error| name.fault(error))
    }
}
