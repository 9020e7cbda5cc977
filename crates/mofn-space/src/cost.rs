//! Description length: the one yardstick for rules, attributes and rounds.
//!
//! A description costs the bits to state its rules, each definition that they use, and which
//! examples it gets wrong.

use mofn_core::{Definition, RuleList, Selector};

use crate::information::log2_factorial;
use crate::{ErrorCode, Space};

/// The bits that end a rule and name its class, or that name an arithmetic operation.
const PUNCTUATION: f64 = 2.0;
/// The share of the bits for the order of a rule's selectors that is refunded. A full refund makes
/// long rules so cheap that they pick out noise.
const ORDER: f64 = 0.5;
/// The weight of the bits for a count, whose items overfit less than a rule's selectors do because
/// each has only a vote. Below about a half, counts of noise get in.
const COUNT: f64 = 0.7;
/// The bits that say whether another item follows.
const ITEM: f64 = 0.5;

/// What a description costs. A search is given one, and makes it small.
///
/// The provided methods are those of [`Mdl`].
pub trait Cost: Send + Sync {
    /// Whether someone wrote this selector, so that its threshold must stay as it is spelt.
    fn is_given(&self, _selector: &Selector) -> bool {
        false
    }

    /// The bits for a selector, without any definition that it uses.
    fn selector_bits(&self, space: &Space, selector: &Selector) -> f64 {
        space.selector_bits(selector)
    }

    /// The bits for a rule, without any definition that it uses.
    fn rule_bits(&self, space: &Space, selectors: &[Selector]) -> f64 {
        let size = selectors.iter().map(|selector| space.schema().selector_size(selector)).sum();
        let bits: f64 = selectors.iter().map(|selector| self.selector_bits(space, selector)).sum();
        bits - ORDER * log2_factorial(size) + PUNCTUATION
    }

    /// The bits for a count of `items` items that cost `bits` in all.
    fn count_bits(&self, _space: &Space, items: usize, bits: f64) -> f64 {
        COUNT * (bits + ITEM * items as f64 - log2_factorial(items))
    }

    /// The bits for a definition, without the definitions that it rests on.
    fn definition_bits(&self, space: &Space, definition: &Definition) -> f64 {
        written_out(self, space, definition)
    }

    /// What errors cost.
    fn error_code(&self, space: &Space) -> ErrorCode {
        ErrorCode::new(space)
    }

    /// Measures a description.
    fn length(&self, space: &Space, list: &RuleList) -> Length {
        let (schema, errors) = (space.schema(), space.weight(&space.wrong(list)));
        let needed = schema.needed_by(list);
        let definitions = schema.definitions().filter(|(id, _)| needed[id.index()]);
        let definitions =
            definitions.map(|(_, definition)| self.definition_bits(space, definition));
        let rules = list.rules.iter().map(|rule| self.rule_bits(space, &rule.selectors));
        Length {
            model_bits: rules.chain(definitions).sum::<f64>() + 0.0,
            error_bits: self.error_code(space).bits(errors),
            errors,
            rules: list.rules.len(),
            conditions: schema.conditions(list),
        }
    }
}

/// The length of a description that is written from nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mdl;

impl Cost for Mdl {}

/// The bits for a definition that is written out in full.
pub(crate) fn written_out(
    cost: &(impl Cost + ?Sized),
    space: &Space,
    definition: &Definition,
) -> f64 {
    let selectors = definition.selectors();
    let bits = || selectors.iter().map(|selector| cost.selector_bits(space, selector)).sum::<f64>();
    match definition {
        // Each use pays for naming one attribute, so these pay only for the rest.
        Definition::Selector(_) => (bits() - space.attribute_bits() - 1.0).max(0.0),
        Definition::Arithmetic(..) => space.attribute_bits() + PUNCTUATION,
        // It is one of those that look into the same columns.
        Definition::Derived(derived) => {
            let all = space.schema().definitions().filter_map(|(_, other)| other.derived());
            (all.filter(|other| other.attributes() == derived.attributes()).count().max(1) as f64)
                .log2()
        }
        Definition::Count(items) => cost.count_bits(space, items.len(), bits()),
        _ => bits() - log2_factorial(selectors.len()) + PUNCTUATION,
    }
}

/// What a description costs, and what it consists of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length {
    /// The bits for its rules and definitions.
    pub model_bits: f64,
    /// The bits for its errors.
    pub error_bits: f64,
    /// The weight of the examples that it gets wrong.
    pub errors: f64,
    /// How many rules it has.
    pub rules: usize,
    /// How many conditions it has.
    pub conditions: usize,
}

impl Length {
    /// The description length.
    pub fn bits(&self) -> f64 {
        self.model_bits + self.error_bits
    }
}
