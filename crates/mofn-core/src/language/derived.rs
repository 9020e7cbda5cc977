//! Derived attributes, groups and ranges that wrap, as they are printed and read.

use super::error::Outcome;
use super::literal::{self, number_text};
use super::scope::{Named, Scope};
use super::syntax::{Ask, Condition, Text};
use crate::{
    Attribute, AttributeId, Definition, Derived, Domain, Node, Relation, Schema, Selector,
    Structure, Test,
};

impl Schema {
    /// Whether an attribute needs no line of its own, since its selectors say what it is.
    pub(super) fn is_implied(&self, id: AttributeId) -> bool {
        self.inline(id).is_some() || self.overnight(id).is_some()
    }

    /// The column and the ends of an attribute that [`Scope::overnight`] made, and whether a missing
    /// time satisfies it.
    fn overnight(&self, id: AttributeId) -> Option<(AttributeId, [f64; 2], bool)> {
        let Definition::Any(sides) = self.definition(id)? else { return None };
        let [late, early] = &sides[..] else { return None };
        let (&Test::Range { lower: Some(from), .. }, &Test::Range { upper: Some(to), .. }) =
            (&late.test, &early.test)
        else {
            return None;
        };
        let (column, missing) = (self.attribute(late.attribute), late.missing);
        (self.attribute(id).name.starts_with(&format!("{} within ", column.name))
            && column.domain == Domain::Time
            && from.value > to.value
            && sides[..] == night(late.attribute, from.value, to.value, missing))
        .then_some((late.attribute, [from.value, to.value], missing))
    }

    /// A test on a range of times that runs past midnight: `[start = 22:00..04:00]`.
    pub(super) fn overnight_text(&self, selector: &Selector) -> Option<String> {
        let (of, ends, missing) = self.overnight(selector.attribute)?;
        let (name, [from, to]) = (self.name_text(of), ends.map(literal::time));
        let or = |missing| if missing { " or missing" } else { "" };
        match (selector.test.admits(0.0), selector.test.admits(1.0)) {
            (false, true) => Some(format!("[{name} = {from}..{to}{}]", or(missing))),
            (true, false) => Some(format!("[{to} < {name} < {from}{}]", or(!missing))),
            _ => None,
        }
    }

    /// A test on an item of a set: `tags has a` or `tags lacks a`.
    pub(super) fn item_of_set_text(&self, selector: &Selector) -> Option<String> {
        let Derived::Has(of, item) = self.inline(selector.attribute)? else { return None };
        let verb = match (selector.test.admits(0.0), selector.test.admits(1.0), selector.missing) {
            (false, true, false) => "has",
            (true, false, false) => "lacks",
            _ => return None,
        };
        Some(literal::name(&format!("{} {verb} {item}", self.attribute(*of).name)).into())
    }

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

/// The two sides of midnight in a range of times.
fn night(attribute: AttributeId, from: f64, to: f64, missing: bool) -> [Selector; 2] {
    [Test::at_least(from), Test::at_most(to)].map(|test| Selector { attribute, test, missing })
}

impl Named {
    /// The labels under a `value` that names a group of its hierarchy; or else just that value.
    pub(super) fn members(&self, value: &(Text, Option<Text>)) -> Vec<(Text, Option<Text>)> {
        let group = match (&self.attribute.reading.structure, value) {
            (Some(tree @ Structure::Tree(top)), (name, None)) => {
                Node::group(top, &name.text).filter(|_| !tree.leaves().contains(&&*name.text))
            }
            _ => None,
        };
        let leaf = |leaf: &str| (Text { text: leaf.to_owned(), ..value.0 }, None);
        group.map_or_else(|| vec![value.clone()], |g| g.leaves().into_iter().map(leaf).collect())
    }
}

impl Scope {
    /// The selector for `[tags lacks a]`.
    pub(super) fn lacks(&mut self, Condition { name, ask, .. }: &Condition) -> Option<Selector> {
        let (set, item) = name.text.split_once(" lacks ").filter(|_| matches!(ask, Ask::Holds))?;
        self.entries.get(set)?.attribute.separator()?;
        Some(Selector::equals(
            self.derive(&Text { text: format!("{set} has {item}"), ..*name })?,
            0,
        ))
    }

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
        let (id, named) =
            (AttributeId::new(self.entries.len()), Named::defined(&free, &definition, at));
        self.entries.insert(free, named);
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
        let sides = night(id, from, to, *or_missing);
        let words = format!("{} within {}-{}", name.text, first.text, last.text).replace(':', ".");
        let words = if *or_missing { words + " unless known" } else { words };
        let known = self.implied.get(&words).map(|(id, _)| *id);
        let either = Definition::Any(sides.into());
        Ok(Some(Selector::equals(known.unwrap_or_else(|| self.imply(words, name.at, either)), 1)))
    }
}
