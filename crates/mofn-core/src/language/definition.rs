//! Each kind of definition, as it is printed and read.

use super::error::{Fault, Outcome};
use super::literal::{self, OPERATIONS};
use super::scope::Scope;
use super::score::{WrittenItem, WrittenTerm};
use super::syntax::{Condition, Cursor, RULE, Text};
use super::tokens::Kind;
use crate::{
    AttributeId, Case, Definition, Derived, Domain, Operation, Schema, Selector, TimeUnit,
};

const DEFINITION: &str = "a definition reads `name = how many of these hold:` (or `all of`, \
    `any of`, `the first of`), `name = the points for these:`, \
    `name = a / b` with spaces round the sign, `name = hour of a`, or `name = [a > b]`";

impl Schema {
    /// A definition on one line, such as `how many of these 2 hold: [a = x] [b > 3]`.
    pub fn definition_text(&self, definition: &Definition) -> String {
        let (lead, items) = self.definition_parts(definition);
        let between = if matches!(definition, Definition::Mapping(_) | Definition::Score(_)) {
            ", "
        } else {
            " "
        };
        if items.is_empty() { lead } else { format!("{lead} {}", items.join(between)) }
    }

    /// The opening words of a definition, and the items that follow them.
    pub(super) fn definition_parts(&self, definition: &Definition) -> (String, Vec<String>) {
        let texts = |items: &[Selector]| items.iter().map(|s| self.selector_text(s)).collect();
        match definition {
            Definition::Selector(selector) => (self.selector_text(selector), Vec::new()),
            Definition::All(items) => ("all of these hold:".to_owned(), texts(items)),
            Definition::Any(items) => ("any of these holds:".to_owned(), texts(items)),
            Definition::Count(items) if items.len() == 1 => {
                ("how many hold:".to_owned(), texts(items))
            }
            Definition::Count(items) => {
                (format!("how many of these {} hold:", items.len()), texts(items))
            }
            Definition::Score(_) => {
                let items = definition.items().unwrap_or_default();
                (
                    "the points for these:".to_owned(),
                    items.iter().map(|i| self.item_text(i)).collect(),
                )
            }
            Definition::Arithmetic(left, operation, right) => {
                let (left, right) = (self.name_text(*left), self.name_text(*right));
                (format!("{left} {} {right}", operation.symbol()), Vec::new())
            }
            Definition::Derived(derived) => (literal::name(&derived.name(self)).into(), Vec::new()),
            Definition::Mapping(cases) => {
                let case = |case: &crate::Case| {
                    let (label, test) = (&case.label, &case.selector);
                    format!("{} if {}", literal::label_text(label), self.selector_text(test))
                };
                ("the first of these:".to_owned(), cases.iter().map(case).collect())
            }
        }
    }
}

/// A definition whose names are not yet looked up.
#[derive(Debug)]
pub(super) enum Body {
    Selector(Condition),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Count(Vec<Condition>),
    Score(Vec<WrittenItem>),
    Arithmetic(Text, Operation, Text),
    Mapping(Vec<(Text, Condition)>),
    Derived(Text),
}

impl Body {
    pub(super) fn domain(&self) -> Domain {
        match self {
            Self::Selector(_) | Self::All(_) | Self::Any(_) => Domain::logical(),
            Self::Count(items) => Domain::Count(items.len() as u32),
            // That of a derived attribute is known only once its columns are.
            Self::Score(_) | Self::Arithmetic(..) | Self::Derived(_) => Domain::Numeric,
            Self::Mapping(cases) => {
                Domain::Nominal(cases.iter().map(|(label, _)| label.text.clone()).collect())
            }
        }
    }
}

impl Cursor<'_> {
    pub(super) fn body(&mut self) -> Outcome<Body> {
        if self.kind() == &Kind::Sign("[") {
            return Ok(match <[Condition; 1]>::try_from(self.conditions(false)?) {
                Ok([only]) => Body::Selector(only),
                Err(several) => Body::All(several),
            });
        }
        let at = self.at();
        let unknown =
            || Fault::new(at, format!("this is not understood: {RULE}, and {DEFINITION}"));
        let signs = OPERATIONS.map(Operation::symbol);
        let lead = self.text_before("a name", &signs).map_err(|_| unknown())?;
        if let Some(operation) = OPERATIONS.into_iter().find(|o| self.word(o.symbol())) {
            return Ok(Body::Arithmetic(lead, operation, self.text_before("a name", &signs)?));
        }
        if matches!(self.kind(), Kind::LineEnd | Kind::End) && Derived::resembles(&lead.text) {
            return Ok(Body::Derived(lead));
        }
        self.sign(":");
        // The number of items is there for the reader, so that an edit need not keep it right.
        let filler = |word: &&str| {
            ["the", "of", "these", "for", "hold", "holds"].contains(word)
                || word.parse::<u32>().is_ok()
        };
        let lead = lead.text.to_ascii_lowercase();
        match lead.split(' ').filter(|word| !filler(word)).collect::<Vec<_>>()[..] {
            ["how", "many"] | ["count"] => self.count(),
            ["points"] | ["score"] => self.items().map(Body::Score),
            ["all"] => self.conditions(true).map(Body::All),
            ["any"] => self.conditions(true).map(Body::Any),
            ["first"] => self.cases().map(Body::Mapping),
            _ => Err(unknown()),
        }
    }

    /// A count, which is a score if any of its items is fixed.
    fn count(&mut self) -> Outcome<Body> {
        let (mut conditions, mut fixed) = (self.conditions(true)?, Vec::new());
        while self.fixed() {
            fixed.push(conditions.len() - 1);
            self.sign(",");
            if self.attempt(Self::at_condition) {
                conditions.extend(self.conditions(true)?);
            }
        }
        if fixed.is_empty() {
            return Ok(Body::Count(conditions));
        }
        let item = |(place, condition)| WrittenItem {
            points: 1,
            term: WrittenTerm::All(vec![condition]),
            fixed: fixed.binary_search(&place).is_ok(),
        };
        Ok(Body::Score(conditions.into_iter().enumerate().map(item).collect()))
    }

    fn cases(&mut self) -> Outcome<Vec<(Text, Condition)>> {
        let mut cases = Vec::new();
        loop {
            self.skip_lines();
            let label = self.text("a case such as `low if [age < 30]`")?;
            if !self.word("if") {
                return Err(self.expected("`if`"));
            }
            cases.push((label, self.condition()?));
            self.sign(",");
            if !{ *self }.attempt(|cursor| cursor.text("").is_ok() && cursor.word("if")) {
                return Ok(cases);
            }
        }
    }
}

impl Scope {
    pub(super) fn definition(&mut self, body: &Body) -> Outcome<Definition> {
        Ok(match body {
            Body::Selector(condition) => Definition::Selector(self.selector(condition)?),
            Body::All(items) => Definition::All(self.selectors(items)?),
            Body::Any(items) => Definition::Any(self.selectors(items)?),
            Body::Count(items) => Definition::Count(self.selectors(items)?),
            Body::Score(items) => {
                Definition::Score(items.iter().map(|item| self.item(item)).collect::<Outcome<_>>()?)
            }
            Body::Arithmetic(left, operation, right) => {
                let (left, right) = (self.find(left)?, self.find(right)?);
                let is_date =
                    |id: AttributeId| self.entries[id.index()].attribute.domain == Domain::Date;
                if *operation == Operation::Subtract && is_date(left) && is_date(right) {
                    Definition::Derived(Derived::Elapsed(TimeUnit::Days, right, left))
                } else {
                    Definition::Arithmetic(left, *operation, right)
                }
            }
            Body::Derived(phrase) => {
                Definition::Derived(self.derived(&phrase.text).ok_or_else(|| {
                    phrase.fault(format!(
                        "this names no declared column in a known way: {DEFINITION}"
                    ))
                })?)
            }
            Body::Mapping(cases) => {
                let case = |(label, condition): &(Text, Condition)| {
                    Ok(Case { selector: self.selector(condition)?, label: label.text.clone() })
                };
                Definition::Mapping(cases.iter().map(case).collect::<Outcome<_>>()?)
            }
        })
    }
}
