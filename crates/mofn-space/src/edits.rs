//! The cost of revising someone's own rules, under which only changes cost bits.

use mofn_core::{AttributeId, Definition, Domain, Error, Model, RuleList, Selector, Test};

use crate::cost::written_out;
use crate::{Cost, Space};

/// The bits that a change must gain before one of the given selectors goes: odds of 16 to 1 that
/// its author was right.
const LOYALTY: f64 = 4.0;

/// The length of a description as edits to some given rules.
#[derive(Debug, Default)]
pub struct Edits {
    /// The distinct selectors on each attribute.
    selectors: Vec<Vec<Selector>>,
    rules: Vec<Vec<Selector>>,
    definitions: Vec<Definition>,
}

impl Edits {
    fn add(&mut self, selector: &Selector) {
        let place = selector.attribute.index();
        self.selectors.resize_with(self.selectors.len().max(place + 1), Vec::new);
        if !self.selectors[place].contains(selector) {
            self.selectors[place].push(selector.clone());
        }
    }

    /// Adds the definitions of `model` to `space`, and gives the cost of editing the model's rules
    /// and those rules as they are in that space. The space must have the model's labels: see
    /// [`Examples::with_labels_of`](mofn_core::Examples::with_labels_of).
    pub fn of(model: &Model, space: &mut Space) -> Result<(Self, RuleList), Error> {
        let (given, mut ids, mut edits) = (model.schema(), Vec::new(), Self::default());
        let carried = |space: &Space, ids: &[AttributeId], selector: &mut Selector| {
            let theirs = given.attribute(selector.attribute);
            let ours = space.schema.attribute(ids[selector.attribute.index()]);
            if let (Test::In(values) | Test::NotIn(values), Domain::Nominal(labels)) =
                (&mut selector.test, &theirs.domain)
            {
                *values = values
                    .iter()
                    .filter_map(|&v| ours.place_of(&labels[v as usize]).map(|p| p as u32))
                    .collect();
                values.sort_unstable();
                values.dedup();
            }
        };
        for id in given.ids() {
            let name = &given.attribute(id).name;
            let new = match given.definition(id).cloned() {
                Some(mut definition) => {
                    definition.selectors_mut().into_iter().for_each(|s| carried(space, &ids, s));
                    definition.renumber(|id| ids[id.index()]);
                    definition.selectors().into_iter().for_each(|selector| edits.add(selector));
                    edits.definitions.push(definition.clone());
                    space.construct(name, definition)?
                }
                None => space.schema.find(name).ok_or_else(|| Error::no_such_column(name, []))?,
            };
            ids.push(new);
        }
        let mut list = model.list().clone();
        for selector in list.selectors_mut() {
            carried(space, &ids, selector);
            selector.renumber(|id| ids[id.index()]);
        }
        for class in list.rules.iter_mut().map(|rule| &mut rule.class).chain([&mut list.otherwise])
        {
            *class = space.target.class(model.target().label(*class))?;
        }
        let rules: Vec<_> =
            list.rules.iter().map(|rule| space.one_sided(&rule.selectors)).collect();
        list.selectors().chain(rules.iter().flatten()).for_each(|selector| edits.add(selector));
        edits.rules = rules;
        Ok((edits, list))
    }

    /// The bits to turn any old selectors into the `new` ones.
    fn edit_bits(&self, space: &Space, new: &[Selector]) -> impl Fn(&[Selector]) -> f64 {
        let bits: Vec<f64> =
            new.iter().map(|s| self.selector_bits(space, s).max(LOYALTY)).collect();
        move |old| {
            let added = new.iter().zip(&bits).filter(|(selector, _)| !old.contains(selector));
            let dropped = old.iter().filter(|selector| !new.contains(selector)).count();
            added.map(|(_, bits)| bits).sum::<f64>() + LOYALTY * dropped as f64
        }
    }
}

/// What was given costs less than nothing, so that losing it costs something.
impl Cost for Edits {
    fn is_given(&self, selector: &Selector) -> bool {
        self.selectors.get(selector.attribute.index()).is_some_and(|given| given.contains(selector))
    }

    fn selector_bits(&self, space: &Space, selector: &Selector) -> f64 {
        if self.is_given(selector) { -LOYALTY } else { space.selector_bits(selector) }
    }

    /// As an amendment of the closest given rule, or as a new one.
    fn rule_bits(&self, space: &Space, selectors: &[Selector]) -> f64 {
        let sides = space.one_sided(selectors);
        let edit_bits = self.edit_bits(space, &sides);
        let amended = self.rules.iter().map(|given| edit_bits(given) - LOYALTY);
        amended.fold(edit_bits(&[]) + LOYALTY, f64::min)
    }

    /// As an amendment of the closest given count that shares an item with it, if one does.
    fn definition_bits(&self, space: &Space, definition: &Definition) -> f64 {
        let items = if let Definition::Count(items) = definition { &items[..] } else { &[] };
        let edit_bits = self.edit_bits(space, items);
        let amended = self.definitions.iter().filter_map(|given| match given {
            _ if given == definition => Some(0.0),
            Definition::Count(given) if items.iter().any(|item| given.contains(item)) => {
                Some(edit_bits(given))
            }
            _ => None,
        });
        amended.min_by(f64::total_cmp).unwrap_or_else(|| written_out(self, space, definition))
    }
}
