//! A space in which someone's own rules are the starting point, and only changes cost bits.

use std::sync::Arc;

use super::Space;
use crate::{AttributeId, Definition, Domain, Error, Examples, Model, RuleList, Selector, Test};

/// The bits that a change must gain before one of the given selectors goes: odds of 16 to 1 that
/// its author was right.
const LOYALTY: f64 = 4.0;

/// The selectors and definitions that were given.
#[derive(Debug, Default)]
pub(super) struct Prior {
    selectors: Vec<Selector>,
    definitions: Vec<AttributeId>,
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
                    prior.selectors.extend(definition.selectors().into_iter().cloned());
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
        prior.selectors.extend(space.one_sided(&list.selectors().cloned().collect::<Vec<_>>()));
        prior.selectors.extend(list.selectors().cloned());
        space.prior = Arc::new(prior);
        Ok((space, list))
    }

    /// Whether a selector is among those of the rules being revised.
    pub(super) fn is_given(&self, selector: &Selector) -> bool {
        self.prior.selectors.contains(selector)
    }

    /// The bits for a given selector, which are negative so that losing it costs something.
    pub(super) fn given_bits(&self, selector: &Selector) -> Option<f64> {
        self.is_given(selector).then_some(-LOYALTY)
    }

    /// The bits for a definition as an amendment of the given one that is closest to it, if any is.
    pub(super) fn amendment_bits(&self, definition: &Definition) -> Option<f64> {
        let amended = |&id: &AttributeId| match (self.schema.definition(id)?, definition) {
            (given, _) if given == definition => Some(0.0),
            (Definition::Count(given), Definition::Count(items))
                if items.iter().any(|item| given.contains(item)) =>
            {
                let added = items.iter().filter(|item| !given.contains(item));
                let dropped = given.iter().filter(|item| !items.contains(item)).count();
                Some(
                    added.map(|item| self.selector_bits(item).max(LOYALTY)).sum::<f64>()
                        + LOYALTY * dropped as f64,
                )
            }
            _ => None,
        };
        self.prior.definitions.iter().filter_map(amended).min_by(f64::total_cmp)
    }

    /// The name that a constructed attribute was given or proposed under.
    pub fn proposed_name(&self, id: AttributeId) -> &str {
        match id.index().checked_sub(self.inputs.len()) {
            Some(place) => &self.proposed_names[place],
            None => &self.schema.attribute(id).name,
        }
    }
}
