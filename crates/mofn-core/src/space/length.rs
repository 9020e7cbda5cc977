//! Description length: the one yardstick for rules, attributes and rounds.
//!
//! A description costs the bits to state its rules, each definition that they use, and which
//! examples it gets wrong.

use super::Space;
use super::bins::Bins;
use crate::simd::fast_log2;
use crate::{AttributeId, Definition, RuleList, Selector, Test, tune};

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

fn log2_factorial(n: usize) -> f64 {
    if n < 16 {
        return ((1..=n as u64).product::<u64>() as f64).log2();
    }
    // Stirling's series, whose next term is below a millionth of a bit here.
    let n = n as f64;
    (n * n.ln() - n + (std::f64::consts::TAU * n).ln() / 2.0 + 1.0 / (12.0 * n))
        / std::f64::consts::LN_2
}

impl Space {
    /// The bits to name one attribute. Constructed ones are not counted among the choices, so that
    /// lengths compare across rounds.
    pub(super) fn attribute_bits(&self) -> f64 {
        (self.inputs.len().max(2) as f64).log2()
    }

    pub(super) fn relevances(&self) -> Vec<f64> {
        let mut gains = vec![0.0f64; self.inputs.len()];
        let k = self.classes.len();
        for class in self.target.ids().take(if k == 2 { 1 } else { 64 }) {
            let positive = self.class_rows(class).clone();
            let scan = self.scan(&[super::Sides { negative: self.all() - &positive, positive }]);
            let (ap, an) = scan.totals(0);
            let prior = entropy_bits(ap as f64, an as f64) as f32;
            let scores = scan.scores(|p, n, bits| {
                prior
                    - fast_entropy_bits(p, n)
                    - fast_entropy_bits(ap - p, an - n)
                    - (bits - self.attribute_bits() as f32) * 0.7
            });
            scan.peaks(&scores).for_each(|(id, g)| gains[id.index()] += (g as f64).max(0.0));
        }
        let g: Vec<f64> = gains.iter().map(|g| (g + 1.0).powf(tune("RELP", 1.0))).collect();
        let mean = g.iter().sum::<f64>() / g.len() as f64;
        let mix = tune("REL", 0.0);
        g.iter().map(|g| -(1.0 - mix + mix * g / mean).log2() * tune("RELW", 1.0)).collect()
    }

    /// The bits for a selector that has `ends` thresholds.
    pub(super) fn range_bits(&self, id: AttributeId, ends: usize, missing: bool) -> f64 {
        let bins = &self.dimension(id).bins;
        let cuts = (bins.len().max(2) - 1) as f64;
        let one = self.relevance.get(id.index()).unwrap_or(&0.0)
            + self.attribute_bits()
            + 1.0
            + tune("CUTW", 1.2) * cuts.log2();
        let extra = if missing { tune("MISS", 4.0) } else { 0.0 };
        match **bins {
            Bins::Cuts(_) => ends as f64 * one + extra,
            _ => one + (ends - 1) as f64 * cuts.log2() + extra,
        }
    }

    /// The bits for a selector that lists `listed` values.
    pub(super) fn set_bits(&self, id: AttributeId, listed: usize, missing: bool) -> f64 {
        let values = self.schema.domain(id).size().unwrap_or(2).max(2);
        // With two values, naming the value also says whether the sign is `=` or `!=`.
        let sign = if values > 2 { 1.0 } else { tune("BINSIGN", 0.0) };
        let extra = if missing || listed == 0 { tune("MISS", 4.0) } else { 0.0 };
        let shorter = listed.min(values.saturating_sub(listed)).max(1);
        self.relevance.get(id.index()).unwrap_or(&0.0)
            + self.attribute_bits()
            + sign
            + log2_choose(values, shorter)
            + extra
            + tune("SETX", 0.0) * (shorter - 1) as f64
    }

    /// The bits for the definitions that an attribute rests on, its own among them.
    pub fn construction_bits(&self, id: AttributeId) -> f64 {
        self.schema.definition(id).map_or(0.0, |definition| {
            let parts =
                definition.attributes().into_iter().map(|part| self.construction_bits(part));
            self.definition_bits(definition) + parts.sum::<f64>()
        })
    }

    /// The bits for a selector, without any definition that it uses.
    pub fn selector_bits(&self, selector: &Selector) -> f64 {
        if let Some(bits) = self.given_bits(selector) {
            return bits;
        }
        let id = selector.attribute;
        let missing = selector.missing && self.has_missing(id);
        match &selector.test {
            Test::In(values)
                if values.len() == 1 && self.schema.domain(id).is_ordered() && {
                    let top = self.schema.domain(id).size().unwrap_or(0) as u32;
                    values[0] == 0 || values[0] + 1 == top
                } =>
            {
                self.range_bits(id, 1, missing)
            }
            Test::In(values) => self.set_bits(id, values.len(), missing),
            Test::NotIn(values) => self.set_bits(id, values.len(), missing),
            Test::Range { lower, upper } => {
                self.range_bits(id, lower.iter().chain(upper).count(), missing)
            }
            Test::Compare(..) => 2.0 * self.attribute_bits() + 1.0 + tune("CMPX", 0.0),
        }
    }

    /// The bits for a rule of `selectors` selectors that cost `bits` in all. Their order is free.
    pub fn rule_bits(&self, selectors: usize, bits: f64) -> f64 {
        tune("RW", 1.0) * (bits - log2_factorial(selectors) + tune("RULE", 2.0))
    }

    /// The bits for a rule, without any definition that it uses.
    pub fn conjunction_bits(&self, selectors: &[Selector]) -> f64 {
        let size = selectors.iter().map(|selector| self.schema.selector_size(selector)).sum();
        self.rule_bits(size, selectors.iter().map(|selector| self.selector_bits(selector)).sum())
    }

    /// The bits for a count of `items` items that cost `bits` in all.
    pub fn count_bits(&self, items: usize, bits: f64) -> f64 {
        tune("CW", 0.85) * (bits + tune("ITEM", 0.5) * items as f64 - log2_factorial(items))
    }

    /// The bits for a definition, without the definitions that it rests on.
    pub fn definition_bits(&self, definition: &Definition) -> f64 {
        if let Some(bits) = self.amendment_bits(definition) {
            return bits;
        }
        let selectors = definition.selectors();
        let bits = selectors.iter().map(|selector| self.selector_bits(selector)).sum();
        match definition {
            // Each use pays for naming one attribute, so the definition pays only for the rest.
            Definition::Selector(_) => bits - self.attribute_bits() - 1.0,
            Definition::Arithmetic(..) => tune("AW", 1.0) * (self.attribute_bits() + 2.0),
            Definition::Count(items) => self.count_bits(items.len(), bits),
            Definition::All(_) | Definition::Any(_) | Definition::Mapping(_) => {
                self.rule_bits(selectors.len(), bits)
            }
        }
    }

    /// The bits to say which examples are wrong, given their weight, and what they should be.
    pub fn error_bits(&self, errors: f64) -> f64 {
        let k = if tune("HEFF", 0.0) > 0.0 {
            self.effective_classes
        } else {
            self.classes.len() as f64
        };
        let others = tune("OTHERS", 1.0) * (k.max(2.0) - 1.0).log2() - tune("SHIFT", 0.0);
        // Past this share of errors, one more costs so little that nothing would be worth learning.
        let floor = tune("FLOOR", 1.0) / tune("ES", 1.0);
        let knee = self.total / (1.0 + (floor - others).exp2());
        let below = errors.clamp(0.0, knee);
        let scale = tune("ES", 1.0)
            * (self.total.clamp(tune("N0", 600.0), tune("NCAP", 5000.0)) / tune("N0", 600.0))
                .powf(-tune("ALPHA", 0.15));
        scale
            * (entropy_bits(below, self.total - below)
                + below * others
                + (errors - below).max(0.0) * floor)
    }

    /// What one error more or less costs, where there are `errors`.
    pub fn bits_per_error(&self, errors: f64) -> f64 {
        let step = (self.total / 1e7).max(0.5);
        let errors = errors.max(step);
        (self.error_bits(errors + step) - self.error_bits(errors - step)) / (2.0 * step)
    }

    /// A bound on the bits that one more selector adds to a rule, below which few go.
    pub fn cheapest_selector(&self) -> f64 {
        (self.attribute_bits() - 2.0).max(0.0)
    }

    /// Measures a description.
    pub fn length(&self, list: &RuleList) -> Length {
        self.length_given(list, self.weight(&self.wrong(list)))
    }

    /// Measures a description whose errors are known.
    pub fn length_given(&self, list: &RuleList, errors: f64) -> Length {
        let needed = self.schema.needed(list.selectors().flat_map(Selector::attributes));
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
