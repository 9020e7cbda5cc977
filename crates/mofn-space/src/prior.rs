//! A space in which someone's own rules are the starting point, and only changes cost bits.

use std::sync::Arc;

use crate::Space;
use mofn_core::{
    AttributeId, Definition, Domain, Error, Examples, Model, RuleList, Selector, Test,
};

/// The bits that a change must gain before one of the given selectors goes: odds of 16 to 1 that
/// its author was right.
const LOYALTY: f64 = 4.0;

/// The selectors and definitions that were given.
#[derive(Debug, Default)]
pub(crate) struct Prior {
    /// The distinct selectors on each attribute.
    selectors: Vec<Vec<Selector>>,
    rules: Vec<Vec<Selector>>,
    definitions: Vec<AttributeId>,
}

impl Prior {
    fn add(&mut self, selector: &Selector) {
        let place = selector.attribute.index();
        self.selectors.resize_with(self.selectors.len().max(place + 1), Vec::new);
        if !self.selectors[place].contains(selector) {
            self.selectors[place].push(selector.clone());
        }
    }
}

impl Space {
    /// The space of `examples` with the definitions of `model`, and the model's rules in that space.
    ///
    /// In it, a description's length is that of its differences from those rules, and
    /// [`model`](Self::model) leaves their selectors exactly as they were written.
    pub fn revising(
        examples: &Examples,
        model: &Model,
        seed: u64,
    ) -> Result<(Self, RuleList), Error> {
        let mut space = Self::seeded(&examples.with_labels_of(model)?, seed)?;
        let (given, mut ids, mut prior) = (model.schema(), Vec::new(), Prior::default());
        let carried = |space: &Self, ids: &[AttributeId], selector: &mut Selector| {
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
                    definition.selectors_mut().into_iter().for_each(|s| carried(&space, &ids, s));
                    definition.renumber(|id| ids[id.index()]);
                    definition.selectors().into_iter().for_each(|selector| prior.add(selector));
                    prior.definitions.push(space.construct(name, definition)?);
                    prior.definitions[prior.definitions.len() - 1]
                }
                None => space.schema.find(name).ok_or_else(|| Error::no_such_column(name, []))?,
            };
            ids.push(new);
        }
        let mut list = model.list().clone();
        for selector in list.selectors_mut() {
            carried(&space, &ids, selector);
            selector.renumber(|id| ids[id.index()]);
        }
        for class in list.rules.iter_mut().map(|rule| &mut rule.class).chain([&mut list.otherwise])
        {
            *class = space.target.class(model.target().label(*class))?;
        }
        let rules: Vec<_> =
            list.rules.iter().map(|rule| space.one_sided(&rule.selectors)).collect();
        list.selectors().chain(rules.iter().flatten()).for_each(|selector| prior.add(selector));
        prior.rules = rules;
        space.prior = Arc::new(prior);
        Ok((space, list))
    }

    /// Whether it was made by [`revising`](Self::revising) some rules.
    pub fn is_revising(&self) -> bool {
        !self.prior.rules.is_empty()
    }

    /// Whether a selector is among those of the rules being revised.
    pub(crate) fn is_given(&self, selector: &Selector) -> bool {
        self.prior
            .selectors
            .get(selector.attribute.index())
            .is_some_and(|given| given.contains(selector))
    }

    /// The bits for a given selector as an item, which are negative so that losing it costs something.
    pub(crate) fn given_bits(&self, selector: &Selector) -> Option<f64> {
        self.is_given(selector).then_some(-LOYALTY)
    }

    /// The bits for a definition as an amendment of the given one that is closest to it, if any is.
    pub(crate) fn amendment_bits(&self, definition: &Definition) -> Option<f64> {
        self.prior.definitions.first()?;
        let edit_bits =
            self.edit_bits(if let Definition::Count(items) = definition { items } else { &[] });
        let amended = |&id: &AttributeId| match (self.schema.definition(id)?, definition) {
            (given, _) if given == definition => Some(0.0),
            (Definition::Count(given), Definition::Count(items))
                if items.iter().any(|item| given.contains(item)) =>
            {
                Some(edit_bits(given))
            }
            _ => None,
        };
        self.prior.definitions.iter().filter_map(amended).min_by(f64::total_cmp)
    }

    /// The bits for a rule as an amendment of the closest given one, or as a new one; `None` if no
    /// rules were given. A given rule's own bits are negative, so that losing it costs something.
    pub(crate) fn revision_bits(&self, selectors: &[Selector]) -> Option<f64> {
        self.prior.rules.first()?;
        let sides = self.one_sided(selectors);
        let edit_bits = self.edit_bits(&sides);
        let amended = self.prior.rules.iter().map(|given| edit_bits(given) - LOYALTY);
        Some(amended.fold(edit_bits(&[]) + LOYALTY, f64::min))
    }

    /// The bits to turn any old selectors into the `new` ones.
    fn edit_bits(&self, new: &[Selector]) -> impl Fn(&[Selector]) -> f64 {
        let bits: Vec<f64> =
            new.iter().map(|selector| self.selector_bits(selector).max(LOYALTY)).collect();
        move |old| {
            let added = new.iter().zip(&bits).filter(|(selector, _)| !old.contains(selector));
            let dropped = old.iter().filter(|selector| !new.contains(selector)).count();
            added.map(|(_, bits)| bits).sum::<f64>() + LOYALTY * dropped as f64
        }
    }

    /// The name that a constructed attribute was given or proposed under.
    pub fn proposed_name(&self, id: AttributeId) -> &str {
        match id.index().checked_sub(self.inputs.len()) {
            Some(place) => &self.proposed_names[place],
            None => &self.schema.attribute(id).name,
        }
    }
}
