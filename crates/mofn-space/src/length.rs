//! Description length: the one yardstick for rules, attributes and rounds.
//!
//! A description costs the bits to state its rules, each definition that they use, and which
//! examples it gets wrong.

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use crate::bins::Bins;
use crate::{Sides, Space};
use mofn_core::kernel::fast_log2;
use mofn_core::{AttributeId, Definition, Domain, RuleList, Selector, Test};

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

/// The bits to say which of `a + b` examples are the `a`.
pub fn entropy_bits(a: f64, b: f64) -> f64 {
    let part = |x: f64| if x > 0.0 { x * ((a + b) / x).log2() } else { 0.0 };
    part(a) + part(b)
}

/// The bits saved by telling `inside` positives and negatives apart from the rest of `all`.
pub fn split_bits(all: (f64, f64), inside: (f64, f64)) -> f64 {
    entropy_bits(all.0, all.1)
        - entropy_bits(inside.0, inside.1)
        - entropy_bits(all.0 - inside.0, all.1 - inside.1)
}

/// [`entropy_bits`] in single precision, in a form that vectorises.
#[inline(always)]
pub fn fast_entropy_bits(a: f32, b: f32) -> f32 {
    const TINY: f32 = 1e-6;
    let (a, b) = (if a > TINY { a } else { TINY }, if b > TINY { b } else { TINY });
    let scale = 1.0 / (a + b);
    -(a * fast_log2(a * scale) + b * fast_log2(b * scale))
}

/// The bits to choose `k` of `n` things.
pub fn log2_choose(n: usize, k: usize) -> f64 {
    log2_factorial(n) - log2_factorial(k) - log2_factorial(n.saturating_sub(k))
}

fn log2(n: usize) -> f64 {
    static SMALL: LazyLock<[f64; 64]> =
        LazyLock::new(|| std::array::from_fn(|n| (n as f64).log2()));
    SMALL.get(n).copied().unwrap_or_else(|| (n as f64).log2())
}

fn log2_factorial(n: usize) -> f64 {
    static SMALL: LazyLock<[f64; 64]> =
        LazyLock::new(|| std::array::from_fn(|n| (1..=n).map(log2).sum::<f64>() + 0.0));
    if let Some(&known) = SMALL.get(n) {
        return known;
    }
    // Stirling's series, whose next term is below a millionth of a bit here.
    let n = n as f64;
    (n * n.ln() - n + (std::f64::consts::TAU * n).ln() / 2.0 + 1.0 / (12.0 * n))
        / std::f64::consts::LN_2
}

/// What `or missing` adds to a selector. Missing cells are few, so which side suits them is mostly
/// chance, and the words make a rule harder to read.
const MISSING: f64 = 4.0;
/// The weight of the bits that pick a threshold, which may also move off its bin's edge.
const THRESHOLD: f64 = 1.2;
/// What the sign adds on a two-valued attribute, where it says little that the value does not.
const BINARY_SIGN: f64 = 0.7;
/// What each further value adds to a list on an ordered attribute, where gaps are seldom real.
const GAP: f64 = 2.0;
/// What a comparison adds to naming its attributes, since each is the pick of many.
const RELATION: f64 = 5.0;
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
/// The share of the prior on attributes that follows what each tells about the class on its own.
/// The rest is even, so that one that matters only together with others costs 5 bits more at most.
const RELEVANCE_SHARE: f64 = 0.9;
/// The weight of the bits that this prior adds or saves.
const RELEVANCE: f64 = 1.5;

impl Space {
    /// The bits to name one attribute. Constructed ones are not counted among the choices, so that
    /// lengths compare across rounds.
    fn attribute_bits(&self) -> f64 {
        log2(self.inputs.len().max(2))
    }

    fn naming_bits(&self, id: AttributeId) -> f64 {
        self.attribute_bits() + self.obscurity.get(id.index()).unwrap_or(&0.0)
    }

    /// The bits that each input costs to name, beyond an even choice. Of two selectors that fit a
    /// few examples equally, the one on the more telling attribute is the likelier to hold up.
    pub(crate) fn obscurity(&self) -> Arc<[f64]> {
        const MOST_CLASSES: usize = 64;
        let classes =
            self.target.ids().skip(usize::from(self.classes.len() == 2)).take(MOST_CLASSES);
        let savings = |class| self.savings(&Sides::of_class(self, class, self.all()));
        let savings: Vec<Vec<f64>> =
            classes.collect::<Vec<_>>().into_par_iter().map(savings).collect();
        let told =
            |input: usize| (1.0 + savings.iter().map(|s| s[input].max(0.0)).sum::<f64>()).sqrt();
        let mean = (0..self.inputs.len()).map(told).sum::<f64>() / self.inputs.len() as f64;
        let odds = |input| 1.0 - RELEVANCE_SHARE + RELEVANCE_SHARE * told(input) / mean;
        (0..self.inputs.len()).map(|input| -RELEVANCE * odds(input).log2()).collect()
    }

    /// For each attribute, the bits that its best selector saves in telling `sides` apart, less the
    /// selector's own.
    pub fn savings(&self, sides: &Sides) -> Vec<f64> {
        let scan = self.scan(std::slice::from_ref(sides));
        let (all_p, all_n) = scan.totals(0);
        let before = fast_entropy_bits(all_p, all_n);
        let scores = scan.scores(
            #[inline(always)]
            move |p, n, bits| {
                before - fast_entropy_bits(p, n) - fast_entropy_bits(all_p - p, all_n - n) - bits
            },
        );
        let mut savings = vec![0.0; self.schema.len()];
        scan.peaks(&scores).for_each(|(id, saved)| savings[id.index()] = f64::from(saved));
        savings
    }

    /// The bits for a selector that has `ends` thresholds.
    pub(crate) fn range_bits(&self, id: AttributeId, ends: usize, missing: bool) -> f64 {
        let bins = &self.dimension(id).bins;
        let (named, cut) = (self.naming_bits(id) + 1.0, THRESHOLD * log2(bins.len().max(2) - 1));
        let names = if matches!(**bins, Bins::Cuts(_)) { ends } else { 1 };
        names as f64 * named + ends as f64 * cut + if missing { MISSING } else { 0.0 }
    }

    /// The bits for a selector that lists `listed` values.
    pub(crate) fn set_bits(&self, id: AttributeId, listed: usize, missing: bool) -> f64 {
        let domain = self.schema.domain(id);
        let values = domain.size().unwrap_or(2).max(2);
        let shorter = listed.min(values.saturating_sub(listed)).max(1);
        self.naming_bits(id)
            + log2_choose(values, shorter)
            + if values > 2 { 1.0 } else { BINARY_SIGN }
            + if missing || listed == 0 { MISSING } else { 0.0 }
            + if domain.is_ordered() { GAP * (shorter - 1) as f64 } else { 0.0 }
    }

    /// The bits for a selector, without any definition that it uses.
    pub fn selector_bits(&self, selector: &Selector) -> f64 {
        let id = selector.attribute;
        let (domain, missing) = (self.schema.domain(id), selector.missing && self.has_missing(id));
        let size = domain.size().unwrap_or(0) as u32;
        let at_an_end = |values: &[u32]| {
            domain.is_ordered() && (values == [0] || values == [size.wrapping_sub(1)])
        };
        // "Even" and "odd" are as easy to say as one value.
        let parity = |values: &[u32]| {
            matches!(domain, Domain::Count(_))
                && [0, 1].iter().any(|&first| values.iter().copied().eq((first..size).step_by(2)))
        };
        self.given_bits(selector).unwrap_or_else(|| match &selector.test {
            Test::In(values) if at_an_end(values) => self.range_bits(id, 1, missing),
            Test::In(values) if parity(values) => self.set_bits(id, 1, false),
            Test::In(values) | Test::NotIn(values) => self.set_bits(id, values.len(), missing),
            Test::Range { lower, upper } => {
                self.range_bits(id, lower.iter().chain(upper).count(), missing)
            }
            Test::Compare(..) => 2.0 * self.attribute_bits() + RELATION,
        })
    }

    /// About the least that one more selector adds to a rule.
    pub fn cheapest_selector(&self) -> f64 {
        (self.attribute_bits() - 2.0).max(0.0)
    }

    /// The bits for a rule, without any definition that it uses.
    pub fn conjunction_bits(&self, selectors: &[Selector]) -> f64 {
        if let Some(bits) = self.revision_bits(selectors) {
            return bits;
        }
        let size = selectors.iter().map(|selector| self.schema.selector_size(selector)).sum();
        let bits: f64 = selectors.iter().map(|selector| self.selector_bits(selector)).sum();
        bits - ORDER * log2_factorial(size) + PUNCTUATION
    }

    /// The bits for a count of `items` items that cost `bits` in all.
    pub fn count_bits(&self, items: usize, bits: f64) -> f64 {
        COUNT * (bits + ITEM * items as f64 - log2_factorial(items))
    }

    /// The bits for a definition, without the definitions that it rests on.
    pub fn definition_bits(&self, definition: &Definition) -> f64 {
        let selectors = definition.selectors();
        let bits = || selectors.iter().map(|selector| self.selector_bits(selector)).sum::<f64>();
        self.amendment_bits(definition).unwrap_or_else(|| match definition {
            // Each use pays for naming one attribute, so these pay only for the rest.
            Definition::Selector(_) => (bits() - self.attribute_bits() - 1.0).max(0.0),
            Definition::Arithmetic(..) => self.attribute_bits() + PUNCTUATION,
            Definition::Count(items) => self.count_bits(items.len(), bits()),
            _ => bits() - log2_factorial(selectors.len()) + PUNCTUATION,
        })
    }

    /// The bits for the definitions that an attribute rests on, its own among them.
    pub fn construction_bits(&self, id: AttributeId) -> f64 {
        self.schema.definition(id).map_or(0.0, |definition| {
            let parts =
                definition.attributes().into_iter().map(|part| self.construction_bits(part));
            self.definition_bits(definition) + parts.sum::<f64>()
        })
    }

    /// The bits to say which examples are wrong, given their weight, and what they should be.
    pub fn error_bits(&self, errors: f64) -> f64 {
        self.error_code.bits(errors)
    }

    /// What one error more or less costs, where there are `errors`.
    pub fn bits_per_error(&self, errors: f64) -> f64 {
        self.error_code.marginal(errors)
    }

    /// The share of [`bits_per_error`](Self::bits_per_error) that is left after the discount that a
    /// huge weight of `errors` gets. It is 1 on all but huge tables.
    pub fn damping(&self, errors: f64) -> f64 {
        self.error_code.damping(errors)
    }

    /// Measures a description.
    pub fn length(&self, list: &RuleList) -> Length {
        let errors = self.weight(&self.wrong(list));
        let needed = self.schema.needed_by(list);
        let definitions = self.schema.definitions().filter(|(id, _)| needed[id.index()]);
        let rules = list.rules.iter().map(|rule| self.conjunction_bits(&rule.selectors));
        Length {
            model_bits: rules.chain(definitions.map(|(_, d)| self.definition_bits(d))).sum::<f64>()
                + 0.0,
            error_bits: self.error_bits(errors),
            errors,
            rules: list.rules.len(),
            conditions: self.schema.conditions(list),
        }
    }
}
