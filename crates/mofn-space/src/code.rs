//! The bits to name a selector, which a scan needs for every split.

use std::sync::Arc;

use mofn_core::{AttributeId, Domain, Selector, Test};
use rayon::prelude::*;

use crate::bins::Bins;
use crate::information::log2;
use crate::{Sides, Space, fast_entropy_bits, log2_choose};

impl Space {
    /// The bits to name one attribute. Constructed ones are not counted among the choices, so that
    /// lengths compare across rounds.
    pub fn attribute_bits(&self) -> f64 {
        log2(self.inputs.len().max(2))
    }

    /// The bits to name this attribute, which are fewer if it tells much about the class alone.
    pub fn naming_bits(&self, id: AttributeId) -> f64 {
        // What is derived from a telling column is as easy to name as that is.
        let inherited = || {
            let columns = self.schema.definition(id)?.derived()?.attributes().into_iter();
            Some(
                columns
                    .filter_map(|id| self.surcharges.get(id.index()))
                    .fold(0.0, |a, &b| b.min(a)),
            )
        };
        self.attribute_bits()
            + self.surcharges.get(id.index()).copied().or_else(inherited).unwrap_or(0.0)
    }

    /// The bits that each input costs to name, beyond an even choice. Of two selectors that fit a
    /// few examples equally, the one on the more telling attribute is the likelier to hold up.
    pub(crate) fn surcharges(&self) -> Arc<[f64]> {
        const MOST_CLASSES: usize = 64;
        let classes =
            self.target.ids().skip(usize::from(self.classes.len() == 2)).take(MOST_CLASSES);
        let savings = |class| self.savings(&Sides::of_class(self, class, self.all()));
        let savings: Vec<Vec<f64>> =
            classes.collect::<Vec<_>>().into_par_iter().map(savings).collect();
        let told =
            |input: usize| (1.0 + savings.iter().map(|s| s[input].max(0.0)).sum::<f64>()).sqrt();
        let mean = (0..self.inputs.len()).map(told).sum::<f64>() / self.inputs.len() as f64;
        let odds = |input| {
            1.0 - self.prior().relevance_share + self.prior().relevance_share * told(input) / mean
        };
        (0..self.inputs.len()).map(|input| -self.prior().relevance * odds(input).log2()).collect()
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
        let (named, cut) =
            (self.naming_bits(id) + 1.0, self.prior().threshold * log2(bins.len().max(2) - 1));
        let names = if matches!(**bins, Bins::Cuts(_)) { ends } else { 1 };
        names as f64 * named + ends as f64 * cut + if missing { self.prior().missing } else { 0.0 }
    }

    /// The bits for a selector that lists `listed` values.
    pub(crate) fn set_bits(&self, id: AttributeId, listed: usize, missing: bool) -> f64 {
        let domain = self.schema.domain(id);
        let values = domain.size().unwrap_or(2).max(2);
        let shorter = listed.min(values.saturating_sub(listed)).max(1);
        if shorter > Self::MOST_LISTED {
            return f64::INFINITY;
        }
        self.naming_bits(id)
            + log2_choose(values, shorter)
            + 1.0
            + if missing || listed == 0 { self.prior().missing } else { 0.0 }
            + if domain.is_ordered() { self.prior().gap * (shorter - 1) as f64 } else { 0.0 }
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
        let is_arc = |values| self.schema.attribute(id).arcs(values).is_some_and(|a| a.len() == 1);
        match &selector.test {
            Test::In(values) | Test::NotIn(values) if values.len() > 1 && is_arc(values) => {
                self.range_bits(id, 2, missing)
            }
            Test::In(values) if at_an_end(values) => self.range_bits(id, 1, missing),
            Test::In(values) if parity(values) => self.set_bits(id, 1, false),
            Test::In(values) | Test::NotIn(values) => self.set_bits(id, values.len(), missing),
            Test::Range { lower, upper } => {
                self.range_bits(id, lower.iter().chain(upper).count(), missing)
            }
            Test::Compare(..) => 2.0 * self.attribute_bits() + self.prior().pairing,
        }
    }

    /// About the least that one more selector adds to a rule.
    pub fn cheapest_selector(&self) -> f64 {
        (self.attribute_bits() - 2.0).max(0.0)
    }
}
