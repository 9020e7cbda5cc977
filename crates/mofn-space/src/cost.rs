//! Description length: the one yardstick for rules, attributes and rounds.
//!
//! A description costs the bits to state its rules, each definition that they use, and which
//! examples it gets wrong.

use mofn_core::{Definition, RuleList, Selector};

use crate::information::{log2, log2_factorial};
use crate::{ErrorCode, Space};

/// The least bits that an item adds to a count.
const LEAST_ITEM: f64 = 1.0;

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
        bits - space.prior().order * log2_factorial(size) + space.prior().punctuation
    }

    /// The bits for a count, whose items may stand in any order.
    fn count_bits(&self, space: &Space, items: &[&Selector]) -> f64 {
        let bits = |item: &&Selector| (self.selector_bits(space, item), self.is_given(item));
        let mut bits: Vec<_> = items.iter().map(bits).collect();
        bits.sort_by(|a, b| b.0.total_cmp(&a.0));
        // The refund for their order must not make a new item free, or needless ones would get in.
        let least = |given| if given { f64::NEG_INFINITY } else { LEAST_ITEM };
        let item = |(rank, (bits, given)): (usize, (f64, bool))| {
            (bits + space.prior().item - log2(rank)).max(least(given))
        };
        space.prior().count * (1..).zip(bits).map(item).sum::<f64>()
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
        Definition::Arithmetic(..) => space.attribute_bits() + space.prior().punctuation,
        // It is one of those that look into the same columns.
        Definition::Derived(derived) => {
            let all = space.schema().definitions().filter_map(|(_, other)| other.derived());
            (all.filter(|other| other.attributes() == derived.attributes()).count().max(1) as f64)
                .log2()
        }
        Definition::Count(_) => cost.count_bits(space, &selectors),
        _ => bits() - log2_factorial(selectors.len()) + space.prior().punctuation,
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
