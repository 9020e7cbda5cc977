//! From a description in a space to a model that stands alone.

use crate::space::free_name;
use crate::{Cost, Space};
use mofn_core::{AttributeId, Column, Definition, Error, Model, RuleList, Schema, Selector, Test};

impl Space {
    /// The model of a description. It decides every example as the description does.
    ///
    /// An attribute that is a single selector is written out where it is used, thresholds are
    /// rounded, and only the attributes that are still needed are kept. The selectors that
    /// `cost` was given stay as they were written.
    pub fn model(&self, list: &RuleList, cost: &dyn Cost) -> Result<Model, Error> {
        let mut list = list.clone();
        for rule in
            list.rules.iter_mut().filter(|rule| !rule.selectors.iter().all(|s| cost.is_given(s)))
        {
            rule.selectors = self.merged(rule.selectors.iter().flat_map(|s| self.written_out(s)));
        }
        list.selectors_mut()
            .filter(|s| !cost.is_given(s))
            .for_each(|selector| *selector = self.natural(selector));

        let mut needed = vec![false; self.schema.len()];
        list.selectors().flat_map(Selector::attributes).for_each(|id| needed[id.index()] = true);
        let mut definitions = vec![None; self.schema.len()];
        for id in self.schema.ids().rev() {
            let Some(mut definition) =
                self.schema.definition(id).filter(|_| needed[id.index()]).cloned()
            else {
                continue;
            };
            for selector in definition.selectors_mut().into_iter().filter(|s| !cost.is_given(s)) {
                let single = <[Selector; 1]>::try_from(self.written_out(selector));
                *selector = self.natural(single.as_ref().map_or(&*selector, |[single]| single));
            }
            // An item that has been written out goes to the place of its own column.
            if let Definition::Count(items) | Definition::Any(items) = &mut definition
                && !items.iter().any(|item| cost.is_given(item))
            {
                items.sort_by_key(|item| item.attribute);
            }
            definition.attributes().into_iter().for_each(|part| needed[part.index()] = true);
            definitions[id.index()] = Some(definition);
        }

        let (mut schema, mut new_ids) =
            (Schema::default(), vec![AttributeId::new(0); needed.len()]);
        for (id, definition) in
            self.schema.ids().zip(definitions).filter(|(id, _)| needed[id.index()])
        {
            let attribute = self.schema.attribute(id);
            new_ids[id.index()] = match definition {
                Some(mut definition) => {
                    definition.renumber(|part| new_ids[part.index()]);
                    schema.define(&self.final_name(id, &schema), definition)?
                }
                None => schema.add_input(attribute.clone())?,
            };
        }
        list.selectors_mut().for_each(|selector| selector.renumber(|id| new_ids[id.index()]));
        Model::new(schema, (*self.target).clone(), list)
    }

    /// `name`, with a number added if an input or the target has it.
    pub fn free_name(&self, name: &str) -> String {
        let input =
            |name: &str| self.schema.find(name).is_some_and(|id| id.index() < self.inputs.len());
        free_name(name, |name| input(name) || name == self.target.name)
    }

    /// The selector as a person would write it: with round thresholds, or with `=` on a column of
    /// 0 and 1.
    pub fn natural(&self, selector: &Selector) -> Selector {
        let flag = |column: &Column| column.iter().all(|c| c == 0.0 || c == 1.0 || c.is_nan());
        let (id, one) = (selector.attribute, selector.admits(1.0));
        if self.cuts(id) == [0.0]
            && selector.admits(0.0) != one
            && self.schema.attribute(id).knowledge.is_empty()
            && self.inputs.get(id.index()).is_some_and(flag)
        {
            return Selector { test: Test::between(one.into(), one.into()), ..*selector };
        }
        self.rounded(selector)
    }

    /// The name that a constructed attribute was given or proposed under.
    pub fn proposed_name(&self, id: AttributeId) -> &str {
        match id.index().checked_sub(self.inputs.len()) {
            Some(place) => &self.proposed_names[place],
            None => &self.schema.attribute(id).name,
        }
    }

    /// The name that an attribute was proposed under, numbered afresh among those that are left.
    fn final_name(&self, id: AttributeId, schema: &Schema) -> String {
        let input =
            |name: &str| self.schema.find(name).is_some_and(|id| id.index() < self.inputs.len());
        free_name(self.proposed_name(id), |name| {
            input(name) || schema.find(name).is_some() || name == self.target.name
        })
    }

    /// A conjunction that says what `selector` does, without any attribute that is one selector.
    pub fn written_out(&self, selector: &Selector) -> Vec<Selector> {
        let (Some(Definition::Selector(inner)), false) = (
            self.schema.definition(selector.attribute),
            matches!(selector.test, Test::Compare(..)),
        ) else {
            return vec![selector.clone()];
        };
        let meant = match (selector.admits(0.0), selector.admits(1.0)) {
            (false, true) => Some(inner.clone()),
            (true, false) => inner.negated(),
            _ => None,
        };
        let meant = meant.map(|meant| self.plainest(meant)).filter(|s| self.schema.permits(s));
        meant.map_or_else(|| vec![selector.clone()], |meant| self.written_out(&meant))
    }
}
