//! The attributes of a model or a representation space, with their definitions.

use std::collections::HashMap;
use std::sync::Arc;

use crate::constraints::Constraints;
use crate::{
    Attribute, AttributeId, Definition, Domain, Error, Relation, RuleList, Selector, Test, limits,
};

/// Input attributes, and attributes defined over earlier ones. Everything in it has been checked.
///
/// Methods that take an [`AttributeId`] expect one of this schema.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    entries: Vec<Arc<Entry>>,
    ids: HashMap<Arc<str>, AttributeId>,
    is_constrained: bool,
}

#[derive(Debug, PartialEq)]
struct Entry {
    attribute: Attribute,
    definition: Option<Definition>,
    depth: usize,
    constraints: Constraints,
}

impl Schema {
    /// Adds an attribute that is read from the column of the same name.
    pub fn add_input(&mut self, attribute: Attribute) -> Result<AttributeId, Error> {
        if matches!(attribute.domain, Domain::Count(_)) {
            return Err(Error::column(&attribute.name, "is a count, but has no definition"));
        }
        let constraints = Constraints::of_input(AttributeId::new(self.len()), &attribute);
        self.is_constrained |= !attribute.knowledge.is_empty();
        self.add(Entry { attribute, definition: None, depth: 0, constraints })
    }

    /// Adds a constructed attribute.
    pub fn define(&mut self, name: &str, definition: Definition) -> Result<AttributeId, Error> {
        let invalid = |problem| Error::invalid(format!("the definition of {name:?}"), problem);
        definition.check(self).map_err(invalid)?;
        let depths = definition.attributes().into_iter().map(|id| self.entries[id.index()].depth);
        let depth = 1 + depths.max().unwrap_or(0);
        limits::check_depth(depth)?;
        let attribute = definition.attribute(name);
        let constraints = Constraints::of_definition(self, &definition);
        self.add(Entry { attribute, definition: Some(definition), depth, constraints })
    }

    /// The schema after `change` to each input.
    pub(crate) fn with_inputs(
        &self,
        change: impl Fn(AttributeId, &mut Attribute) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut schema = Self::default();
        for id in self.ids() {
            let mut attribute = self.attribute(id).clone();
            match self.definition(id) {
                Some(definition) => schema.define(&attribute.name, definition.clone()),
                None => change(id, &mut attribute).and_then(|()| schema.add_input(attribute)),
            }?;
        }
        Ok(schema)
    }

    /// Whether any of its inputs has [`Knowledge`](crate::Knowledge).
    pub fn is_constrained(&self) -> bool {
        self.is_constrained
    }

    pub(crate) fn constraints(&self, id: AttributeId) -> &Constraints {
        &self.entries[id.index()].constraints
    }

    /// The special code that `selector` asks for, if it asks for one.
    pub fn code_in(&self, selector: &Selector) -> Option<f64> {
        self.attribute(selector.attribute).knowledge.code_in(selector)
    }

    fn add(&mut self, entry: Entry) -> Result<AttributeId, Error> {
        entry.attribute.check()?;
        let (id, name) = (AttributeId::new(self.len()), entry.attribute.name.as_str());
        if self.ids.contains_key(name) {
            return Err(Error::DuplicateName(name.to_owned()));
        }
        self.ids.insert(name.into(), id);
        self.entries.push(Arc::new(entry));
        Ok(id)
    }

    /// How many attributes it has.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Every attribute, each after those that it is defined over.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = AttributeId> + Clone + use<> {
        (0..self.len()).map(AttributeId::new)
    }

    /// The attributes that are read from columns.
    pub fn inputs(&self) -> impl Iterator<Item = &Attribute> {
        self.entries.iter().filter(|e| e.definition.is_none()).map(|e| &e.attribute)
    }

    /// The constructed attributes, with their definitions.
    pub fn definitions(&self) -> impl Iterator<Item = (AttributeId, &Definition)> {
        self.ids().filter_map(|id| Some((id, self.definition(id)?)))
    }

    /// An attribute's name, domain and reading.
    pub fn attribute(&self, id: AttributeId) -> &Attribute {
        &self.entries[id.index()].attribute
    }

    /// An attribute's domain.
    pub fn domain(&self, id: AttributeId) -> &Domain {
        &self.attribute(id).domain
    }

    /// An attribute's definition; `None` for an input.
    pub fn definition(&self, id: AttributeId) -> Option<&Definition> {
        self.entries[id.index()].definition.as_ref()
    }

    /// Whether an attribute is a count or a score.
    pub fn is_score(&self, id: AttributeId) -> bool {
        self.definition(id).is_some_and(Definition::is_score)
    }

    /// The attribute called `name`.
    pub fn find(&self, name: &str) -> Option<AttributeId> {
        self.ids.get(name).copied()
    }

    /// For each attribute, whether `roots` need it, directly or through definitions.
    pub fn needed(&self, roots: impl IntoIterator<Item = AttributeId>) -> Vec<bool> {
        let mut needed = vec![false; self.len()];
        roots.into_iter().for_each(|id| needed[id.index()] = true);
        for id in self.ids().rev() {
            if let Some(definition) = self.definition(id).filter(|_| needed[id.index()]) {
                definition.attributes().into_iter().for_each(|part| needed[part.index()] = true);
            }
        }
        needed
    }

    /// For each attribute, whether the rules of `list` need it, directly or through definitions.
    pub fn needed_by(&self, list: &RuleList) -> Vec<bool> {
        self.needed(list.selectors().flat_map(Selector::attributes))
    }

    /// How many conditions a reader takes in with a selector: 2 for a two-sided interval of numbers
    /// or dates, and otherwise 1.
    pub fn selector_size(&self, selector: &Selector) -> usize {
        let two_sided = matches!(selector.test, Test::Range { lower: Some(a), upper: Some(b) } if a.value != b.value);
        1 + usize::from(two_sided && self.domain(selector.attribute).size().is_none())
    }

    /// How many conditions a definition adds. A single selector adds none: it stands for its uses.
    pub fn definition_size(&self, definition: &Definition) -> usize {
        definition.size(self)
    }

    /// The size of a description: the conditions in its rules and, once, in each definition used.
    pub fn conditions(&self, rules: &RuleList) -> usize {
        self.size_of(rules, &self.needed_by(rules))
    }

    pub(crate) fn size_of(&self, rules: &RuleList, needed: &[bool]) -> usize {
        let definitions = self.definitions().filter(|(id, _)| needed[id.index()]);
        rules.selectors().map(|selector| self.selector_size(selector)).sum::<usize>()
            + definitions.map(|(_, definition)| self.definition_size(definition)).sum::<usize>()
    }

    pub(crate) fn known_domain(&self, id: AttributeId) -> Result<&Domain, String> {
        let entry = self.entries.get(id.index());
        entry
            .map(|e| &e.attribute.domain)
            .ok_or(format!("there is no attribute {} yet", id.index()))
    }

    /// Says what is wrong with a selector that does not fit this schema.
    pub fn check_selector(&self, selector: &Selector) -> Result<(), String> {
        let domain = self.known_domain(selector.attribute)?;
        let problem = match &selector.test {
            Test::In(values) | Test::NotIn(values) => {
                let size = domain.size().unwrap_or(0);
                if values.iter().any(|&value| value as usize >= size) {
                    Some("a listed value is outside its domain")
                } else {
                    (!values.is_sorted_by(|a, b| a < b))
                        .then_some("values must rise, without repeats")
                }
            }
            Test::Range { .. } if !domain.is_ordered() => Some("it has no order, so no ranges"),
            Test::Range { lower: None, upper: None } => Some("a range needs an end"),
            Test::Range { lower, upper } => {
                let fits = |end: f64| match domain.labels() {
                    Some(labels) => end.fract() == 0.0 && (0.0..labels.len() as f64).contains(&end),
                    None => end.is_finite(),
                };
                let fit = lower.iter().chain(upper).all(|bound| fits(bound.value));
                (!fit).then_some("the end of a range is outside its domain")
            }
            Test::Compare(relation, other) => {
                let comparable = match (domain, self.known_domain(*other)?) {
                    (Domain::Nominal(_), Domain::Nominal(_)) => {
                        matches!(relation, Relation::Equal | Relation::NotEqual)
                    }
                    (a, b) => a == b || (a.is_number() && b.is_number()),
                };
                self.check_units(selector.attribute, *other)?;
                (!comparable)
                    .then_some("it cannot be compared in that way with the other attribute")
            }
        };
        let name = &self.attribute(selector.attribute).name;
        problem.map_or(Ok(()), |problem| Err(format!("{name:?} is {}: {problem}", domain.kind())))
    }
}
