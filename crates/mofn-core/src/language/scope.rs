//! The names that a text of rules may use, and what its selectors mean.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::error::Outcome;
use super::literal::{self, parse_date, parse_number, parse_time};
use super::syntax::{Ask, Condition, Text};
use crate::{
    Attribute, AttributeId, Bound, Definition, Derived, Domain, Error, Level, Nearest, Relation,
    Selector, Target, Test,
};

/// The most values that the selectors of one text may list, since a short range can stand for many.
const LISTED_VALUES: usize = 10_000_000;

/// An attribute or the target, whose labels may still be growing.
#[derive(Debug)]
pub(super) struct Named {
    pub(super) attribute: Attribute,
    /// Where it is declared or defined.
    pub(super) at: usize,
    /// Whether a label that is not listed is a new one, rather than a slip.
    open: bool,
    /// Whether its reading is to suit the labels that it ends up with.
    pub(super) usual: bool,
    codes: HashMap<String, usize>,
}

impl Named {
    pub(super) fn new(attribute: Attribute, at: usize, open: bool) -> Self {
        let labels = attribute.domain.labels().unwrap_or_default();
        let codes = labels.iter().map(|label| attribute.reading.key(label)).zip(0..).collect();
        Self { attribute, at, open, usual: false, codes }
    }

    /// A defined attribute.
    pub(super) fn defined(name: &str, definition: &Definition, at: usize) -> Self {
        // Any prefix may be named, since no list could hold them all.
        let open = matches!(definition.derived(), Some(Derived::Group(Level::Prefix(_), ..)));
        Self::new(definition.attribute(name), at, open)
    }

    /// The attribute, once every mention of it has been read.
    pub(super) fn finished(&self) -> Attribute {
        let mut attribute = self.attribute.clone();
        if let Some(labels) = attribute.domain.labels().filter(|_| self.usual) {
            attribute.reading = attribute.reading.usual_for(labels);
        }
        attribute
    }

    /// As [`finished`](Self::finished), for the target.
    pub(super) fn target(&self) -> Target {
        let Attribute { name, domain, reading, .. } = self.finished();
        Target { name, classes: domain.labels().unwrap_or_default().to_vec(), reading }
    }

    /// The number that `text` spells, with or without the attribute's unit.
    fn number(&self, text: &str) -> Option<f64> {
        let unit = self.attribute.knowledge.unit.as_deref().unwrap_or_default();
        parse_number(text).or_else(|| parse_number(text.strip_suffix(unit)?.trim_end()))
    }

    /// The cell that `value` spells.
    pub(super) fn cell(&mut self, value: &Text) -> Outcome<f64> {
        let number = self.number(&value.text);
        let Attribute { name, domain, reading, knowledge } = &mut self.attribute;
        let text = &value.text;
        let unfit =
            |form: &str| value.fault(format!("{name:?} holds {form}, and {text:?} is not one"));
        match domain {
            Domain::Nominal(labels) | Domain::Ordinal(labels) => {
                let key = reading.key(text);
                if let Some(&code) = self.codes.get(&key) {
                    return Ok(code as f64);
                }
                if !self.open {
                    let nearest = Nearest::among(text, labels.iter().map(String::as_str));
                    return Err(value.fault(format!("{name:?} lists no label {text:?}{nearest}")));
                }
                self.codes.insert(key, labels.len());
                labels.push(text.clone());
                Ok((labels.len() - 1) as f64)
            }
            Domain::Date => parse_date(text).ok_or_else(|| unfit("dates such as 2024-03-31")),
            Domain::Time => parse_time(text).ok_or_else(|| unfit("times such as 22:30")),
            _ => number.ok_or_else(|| match &knowledge.unit {
                Some(unit) => unfit(&format!("numbers in {unit}")),
                None => unfit("numbers such as 2.5"),
            }),
        }
    }

    /// Whether `value` is one of its values, even if an attribute has that name too.
    fn claims(&self, value: &Text) -> bool {
        match self.attribute.domain {
            Domain::Nominal(_) | Domain::Ordinal(_) => {
                let key = self.attribute.reading.key(&value.text);
                value.quoted || (!self.open && self.codes.contains_key(&key))
            }
            Domain::Date => parse_date(&value.text).is_some(),
            Domain::Time => parse_time(&value.text).is_some(),
            _ => self.number(&value.text).is_some(),
        }
    }
}

/// Every attribute of a text. Identifiers are places in here, until the schema is built.
#[derive(Debug, Default)]
pub(super) struct Scope {
    pub(super) entries: IndexMap<String, Named>,
    /// The definitions that the text uses without spelling them out, by what they say.
    pub(super) implied: IndexMap<String, (AttributeId, Definition)>,
    listed: usize,
}

impl Scope {
    pub(super) fn add(&mut self, name: &Text, named: Named) -> Outcome<()> {
        match self.entries.insert(name.text.clone(), named) {
            Some(_) => Err(name.fault(Error::DuplicateName(name.text.clone()))),
            None => Ok(()),
        }
    }

    pub(super) fn find(&mut self, name: &Text) -> Outcome<AttributeId> {
        let known = self.entries.get_index_of(&name.text).map(AttributeId::new);
        known.or_else(|| self.derive(name)).ok_or_else(|| {
            let (text, written) = (&name.text, literal::name(&name.text));
            name.fault(match Nearest::among(text, self.entries.keys().map(String::as_str)) {
                Nearest(None) => format!(
                    "{text:?} is not declared; add a line such as `{written}: numeric` or `{written}: nominal`"
                ),
                nearest => format!("{text:?} is not declared{nearest}"),
            })
        })
    }

    pub(super) fn selectors(&mut self, conditions: &[Condition]) -> Outcome<Vec<Selector>> {
        conditions.iter().map(|condition| self.selector(condition)).collect()
    }

    pub(super) fn selector(&mut self, condition: &Condition) -> Outcome<Selector> {
        if let Some(selector) = self.lacks(condition) {
            return Ok(selector);
        }
        let Condition { name, ask, or_missing } = condition;
        let (attribute, mut missing) = (self.find(name)?, *or_missing);
        if let Some(selector) = self.overnight(attribute, condition)? {
            return Ok(selector);
        }
        let named = &mut self.entries[attribute.index()];
        let test = match ask {
            Ask::Holds if named.attribute.domain == Domain::logical() => Test::In(vec![1]),
            Ask::Holds => return Err(name.fault("a selector needs a relation and a value")),
            Ask::Column(relation, other) => Test::Compare(*relation, self.find(other)?),
            Ask::Between(ends) => {
                let [lower, upper] = ends.each_ref().map(|(end, inclusive)| {
                    named.cell(end).map(|value| Some(Bound { value, inclusive: *inclusive }))
                });
                Test::Range { lower: lower?, upper: upper? }
            }
            Ask::Values(relation, values) => {
                let (blank, values): (Vec<_>, Vec<_>) =
                    values.iter().partition(|(value, last)| value.is_missing() && last.is_none());
                match (relation, blank.first()) {
                    (_, None) | (Relation::NotEqual, _) => {}
                    (Relation::Equal, _) => missing = true,
                    (_, Some((word, _))) => return Err(word.fault("write `or missing` at the end")),
                }
                self.test(attribute, name, *relation, &values)?
            }
        };
        Ok(Selector { attribute, test, missing })
    }

    fn test(
        &mut self,
        id: AttributeId,
        name: &Text,
        relation: Relation,
        values: &[&(Text, Option<Text>)],
    ) -> Outcome<Test> {
        let named = &self.entries[id.index()];
        if let [(value, None)] = values
            && !named.claims(value)
        {
            let labelled = named.attribute.domain.labels().is_some();
            let nearest = || Nearest::among(&value.text, self.entries.keys().map(String::as_str));
            if self.entries.contains_key(&value.text)
                || self.derived(&value.text).is_some()
                || (!labelled && nearest().0.is_some())
            {
                return Ok(Test::Compare(relation, self.find(value)?));
            }
        }
        let named = &mut self.entries[id.index()];
        let discrete = named.attribute.domain.size().is_some();
        let kind = named.attribute.domain.kind();
        Ok(match (relation, values) {
            (Relation::Less, [(value, None)]) => Test::below(named.cell(value)?),
            (Relation::AtMost, [(value, None)]) => Test::at_most(named.cell(value)?),
            (Relation::Greater, [(value, None)]) => Test::above(named.cell(value)?),
            (Relation::AtLeast, [(value, None)]) => Test::at_least(named.cell(value)?),
            (Relation::Equal, [value])
                if !discrete || (value.1.is_some() && named.attribute.cycle().is_none()) =>
            {
                let (first, last) = span(named, value)?;
                Test::between(first, last)
            }
            (Relation::Equal | Relation::NotEqual, [_, ..]) if !discrete => {
                return Err(name.fault(format!(
                    "{:?} is {kind}, so it takes one value or range and no `!=`; if it holds codes, declare it nominal",
                    name.text
                )));
            }
            (Relation::Equal, _) => Test::In(self.codes(id, values)?),
            (Relation::NotEqual, _) => Test::NotIn(self.codes(id, values)?),
            _ => return Err(name.fault(format!("`{}` takes one value", relation.symbol()))),
        })
    }

    fn codes(&mut self, id: AttributeId, values: &[&(Text, Option<Text>)]) -> Outcome<Vec<u32>> {
        let (named, mut codes) = (&mut self.entries[id.index()], Vec::new());
        let values: Vec<_> = values.iter().flat_map(|value| named.members(value)).collect();
        for value in &values {
            let (first, last) = span(named, value)?;
            let most = named.attribute.domain.size().unwrap_or(1) as f64 - 1.0;
            if first < 0.0 || last > most || first.fract() != 0.0 || last.fract() != 0.0 {
                return Err(value
                    .0
                    .fault(format!("this count is a whole number from 0 to {most}")));
            }
            // On a cycle, a range may go past the last value and on from the first.
            let (size, last) =
                (most as u32 + 1, if last < first { last + most + 1.0 } else { last });
            self.listed += (last - first) as usize + 1;
            Error::check_limit("listed values", self.listed, LISTED_VALUES)
                .map_err(|error| value.0.fault(error))?;
            codes.extend((first as u32..=last as u32).map(|code| code % size));
        }
        codes.sort_unstable();
        codes.dedup();
        Ok(codes)
    }
}

/// The first and last cell of `a..b`, or of a single value.
fn span(named: &mut Named, (first, last): &(Text, Option<Text>)) -> Outcome<(f64, f64)> {
    if last.is_some() && !named.attribute.domain.is_ordered() {
        let name = &named.attribute.name;
        return Err(first.fault(format!("{name:?} is nominal: it has no order, so no ranges")));
    }
    let ends = (named.cell(first)?, named.cell(last.as_ref().unwrap_or(first))?);
    if ends.0 <= ends.1 || named.attribute.cycle().is_some() {
        Ok(ends)
    } else {
        Err(first.fault("a range goes from low to high"))
    }
}
