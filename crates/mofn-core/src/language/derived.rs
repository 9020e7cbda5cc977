//! Derived attributes and ranges that wrap, as they are printed and read.

use super::error::Outcome;
use super::literal::number_text;
use super::scope::{Named, Scope};
use super::syntax::{Ask, Condition, Text};
use crate::{
    Attribute, AttributeId, Definition, Derived, Domain, Relation, Schema, Selector, Test,
};

impl Schema {
    /// A test on a cycle, with its neighbouring values as ranges: `month of paid = Nov..Feb`.
    pub(super) fn cyclic_text(&self, selector: &Selector) -> Option<String> {
        let (id, attribute) = (selector.attribute, self.attribute(selector.attribute));
        let size = attribute.cycle()?;
        let (sign, values) = match &selector.test {
            Test::NotIn(values) => ("!=", values.clone()),
            Test::Compare(..) => return None,
            _ => ("=", selector.values(&attribute.domain)),
        };
        let arc = |(first, last): (u32, u32)| {
            let [a, b] = [first, last].map(|value| self.value_text(id, value.into()));
            match (last + size - first) % size {
                0 => a,
                1 => format!("{a}, {b}"),
                // Spaces keep a label's own dot apart from those of the range.
                _ if a.ends_with('.') || b.starts_with('.') => format!("{a} .. {b}"),
                _ => format!("{a}..{b}"),
            }
        };
        let arcs: Vec<String> = attribute.arcs(&values)?.into_iter().map(arc).collect();
        (!arcs.is_empty()).then(|| format!("{} {sign} {}", self.name_text(id), arcs.join(", ")))
    }
}

impl Scope {
    /// The derived attribute that `phrase` describes.
    pub(super) fn derived(&self, phrase: &str) -> Option<Derived> {
        Derived::parse(phrase, &|name| {
            let (place, _, named) = self.entries.get_full(name)?;
            Some((AttributeId::new(place), &named.attribute))
        })
    }

    /// Brings in the derived attribute that a `name` describes, if it is no attribute's own name.
    pub(super) fn derive(&mut self, name: &Text) -> Option<AttributeId> {
        let derived = self.derived(&name.text)?;
        let phrase = derived.phrase(&|id| &self.entries[id.index()].attribute.name);
        let known = self.implied.get(&phrase).map(|(id, _)| *id);
        Some(known.unwrap_or_else(|| self.imply(phrase, name.at, Definition::Derived(derived))))
    }

    /// Adds a definition that the text does not spell out, under `name` with a number if need be.
    fn imply(&mut self, name: String, at: usize, definition: Definition) -> AttributeId {
        let numbered = (2..).map(|number| format!("{name} {}", number_text(number.into())));
        let mut names = [name.clone()].into_iter().chain(numbered);
        let free = names.find(|name| !self.entries.contains_key(name)).unwrap_or_default();
        let (id, attribute) = (AttributeId::new(self.entries.len()), definition.attribute(&free));
        self.entries.insert(free, Named::defined(attribute, at));
        self.implied.insert(name, (id, definition));
        id
    }

    /// The selector for a range of times that runs past midnight, such as `[start = 22:00..04:00]`.
    pub(super) fn overnight(
        &mut self,
        id: AttributeId,
        Condition { name, ask, or_missing }: &Condition,
    ) -> Outcome<Option<Selector>> {
        let named = &mut self.entries[id.index()];
        let (Ask::Values(Relation::Equal, values), Attribute { domain: Domain::Time, .. }) =
            (ask, &named.attribute)
        else {
            return Ok(None);
        };
        let [(first, Some(last))] = &values[..] else { return Ok(None) };
        let (from, to) = (named.cell(first)?, named.cell(last)?);
        if from <= to {
            return Ok(None);
        }
        let sides = [Test::at_least(from), Test::at_most(to)];
        let sides = sides.map(|test| Selector { attribute: id, test, missing: *or_missing });
        let words = format!("{} within {}-{}", name.text, first.text, last.text).replace(':', ".");
        let words = if *or_missing { words + " unless known" } else { words };
        let known = self.implied.get(&words).map(|(id, _)| *id);
        let either = Definition::Any(sides.into());
        Ok(Some(Selector::equals(known.unwrap_or_else(|| self.imply(words, name.at, either)), 1)))
    }
}
