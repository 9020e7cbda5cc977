//! Thresholds on the raw values, and the plainest way to write a selector.

use std::ops::Range;

use crate::Space;
use crate::bins::{Bins, NARROW};
use crate::decimal::{bounded, roundest};
use mofn_core::{AttributeId, Bits, Bound, Domain, Selector, Test};

impl Space {
    /// The plainest selector that holds on the same positions: see [`Selector::plainest`]. It does
    /// not name `missing` where no cell is.
    pub fn plainest(&self, mut selector: Selector) -> Selector {
        selector.missing &= selector.attributes().any(|id| self.has_missing(id));
        let domain = self.schema.domain(selector.attribute);
        selector.plainest(domain)
    }

    /// Adds a selector to a conjunction, merged with any other on the same attribute.
    pub fn conjoin(&self, selectors: &mut Vec<Selector>, new: Selector) {
        let domain = self.schema.domain(new.attribute);
        // A special code lies in no range.
        let is_plain = |selector: &Selector| self.schema.code_in(selector).is_none();
        let mut plain = selectors.iter_mut().filter(|old| is_plain(old) && is_plain(&new));
        match plain.find_map(|old| Some((old.and(&new, domain)?, old))) {
            Some((merged, old)) => *old = merged,
            None => selectors.push(new),
        }
    }

    /// A conjunction with one selector for each attribute.
    pub fn merged(&self, selectors: impl IntoIterator<Item = Selector>) -> Vec<Selector> {
        let selectors = selectors.into_iter();
        let mut merged = Vec::with_capacity(selectors.size_hint().1.unwrap_or(0) + 1);
        selectors.for_each(|selector| self.conjoin(&mut merged, selector));
        merged
    }

    /// A conjunction with each two-sided interval of numbers split into its sides.
    pub fn one_sided(&self, selectors: &[Selector]) -> Vec<Selector> {
        let sides = |selector: &Selector| match self.schema.code_in(selector) {
            Some(_) => vec![selector.clone()],
            None => selector.sides(self.schema.domain(selector.attribute)),
        };
        selectors.iter().flat_map(sides).collect()
    }

    /// The tightest selector on an attribute that holds on all of `rows`.
    pub fn span(&self, attribute: AttributeId, rows: &Bits) -> Selector {
        let mut values: Vec<f64> =
            rows.iter().map(|position| self.cell(attribute, position)).collect();
        let missing = values.iter().any(|value| value.is_nan());
        values.retain(|value| !value.is_nan());
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let test = match (self.schema.domain(attribute), values.first().zip(values.last())) {
            (Domain::Nominal(_) | Domain::Count(_), _) | (_, None) => {
                Test::In(values.iter().map(|&value| value as u32).collect())
            }
            (_, Some((&least, &greatest))) => Test::between(least, greatest),
        };
        self.plainest(Selector { attribute, test, missing })
    }

    /// The thresholds that a scan tries on an attribute of numbers or dates: about its quantiles.
    pub fn cuts(&self, id: AttributeId) -> &[f64] {
        if let Bins::Cuts(cuts) = &*self.dimension(id).bins { cuts } else { &[] }
    }

    /// Whether an attribute has more values than bins, so that a scan cannot see its best threshold.
    pub fn is_fine_grained(&self, id: AttributeId) -> bool {
        self.cuts(id).len() >= NARROW * 2 / 3 && !self.has_declared_cuts(id)
    }

    /// A threshold that splits the values of an ordered attribute about in half.
    pub fn middle_cut(&self, id: AttributeId) -> Option<f64> {
        match &*self.dimension(id).bins {
            Bins::Cuts(cuts) => cuts.get(cuts.len() / 2).copied(),
            bins => (self.schema.domain(id).is_ordered() && bins.len() > 1)
                .then(|| (bins.len() / 2 - 1) as f64),
        }
    }

    /// The bins of a numeric attribute that lie within `reach` of a threshold.
    fn neighbourhood(&self, id: AttributeId, threshold: f64, reach: usize) -> Range<usize> {
        let Bins::Cuts(cuts) = &*self.dimension(id).bins else { return 0..0 };
        let first = (cuts.partition_point(|&cut| cut < threshold) + 1).saturating_sub(reach);
        first..(cuts.partition_point(|&cut| cut <= threshold) + reach).min(cuts.len() + 1)
    }

    /// Moves the threshold of a one-sided numeric selector to its best place on the raw values.
    ///
    /// `gain` is the bits gained if the selector holds at a position of `rows`, for each unit of
    /// weight. Each nearby threshold is as likely as two to the power of what it gains, and the
    /// roundest number among the likely ones is taken, nearest their median. That is about the middle
    /// of a clean gap; among noisy values it holds up better than the very best threshold would.
    pub fn placed(
        &self,
        selector: &Selector,
        rows: &Bits,
        gain: impl Fn(usize) -> f64,
    ) -> Selector {
        /// About how many values on each side of the threshold are enough to look at.
        const NEARBY: usize = 256;
        /// The bits short of the best at which a place adds nothing to a sum of odds.
        const HOPELESS: f64 = 64.0;
        let id = selector.attribute;
        let (least, greatest) = selector.test.span();
        // The greatest value below the threshold, and whether the selector holds above it.
        let (old, sign) = match (least.is_finite(), greatest.is_finite()) {
            _ if self.schema.domain(id).size().is_some() || self.has_declared_cuts(id) => {
                return selector.clone();
            }
            (true, false) => (least.next_down(), 1.0),
            (false, true) => (greatest, -1.0),
            _ => return selector.clone(),
        };
        let reach = (NEARBY * NARROW / rows.count().max(1)).clamp(2, NARROW / 4);
        // The positions at the ends of each gap, and what a threshold in it gains.
        let (mut gaps, mut gained, mut last) = (Vec::with_capacity(NEARBY), 0.0, None);
        self.ascend(id, self.neighbourhood(id, old, reach), rows, |position, rises| {
            gaps.extend(last.filter(|_| rises).map(|last| (last, position, gained)));
            gained -= sign * self.weight_at(position) * gain(position);
            last = Some(position);
        });
        let cell = |position| self.cell(id, position);
        let standing = match gaps.get(gaps.partition_point(|gap| cell(gap.1) <= old)) {
            Some(gap) if cell(gap.0) > old => 0.0,
            Some(gap) => gap.2,
            None => gained,
        };
        let most = gaps.iter().map(|gap| gap.2).fold(f64::NEG_INFINITY, f64::max);
        if gaps.is_empty() || most < standing - 1e-9 {
            return selector.clone();
        }
        let likely = gaps.into_iter().filter(|gap| gap.2 > most - HOPELESS);
        let gaps: Vec<_> =
            likely.map(|gap| (bounded(cell(gap.0), cell(gap.1)), (gap.2 - most).exp2())).collect();
        let dates = self.schema.domain(id).is_temporal();
        let Some(cut) = roundest_likely(&gaps, self.prior().likely, dates) else {
            return selector.clone();
        };
        let (lower, upper) =
            if sign > 0.0 { (Some(cut), None) } else { (None, Some(cut.flipped())) };
        Selector { test: Test::Range { lower, upper }, ..*selector }
    }

    /// The selector with each numeric threshold at the roundest number or date that
    /// splits the examples as it does.
    pub fn rounded(&self, selector: &Selector) -> Selector {
        let id = selector.attribute;
        let (Test::Range { lower, upper }, None) = (&selector.test, self.schema.domain(id).size())
        else {
            return selector.clone();
        };
        // The lower end of the range that lies above a cut, given the greatest value below the cut.
        let round = |last: f64| {
            if self.has_declared_cuts(id) {
                return self.declared_cut(id, last);
            }
            let (mut below, mut above) = (f64::NEG_INFINITY, f64::INFINITY);
            if let Bins::Cuts(cuts) = &*self.dimension(id).bins {
                below = cuts.iter().copied().take_while(|&cut| cut <= last).last().unwrap_or(below);
                above = cuts.iter().copied().find(|&cut| cut > last).unwrap_or(above);
            }
            for bin in self.neighbourhood(id, last, 1) {
                let (lower, upper) = self.split_bin(id, bin, last);
                let cell = |&position: &u32| self.cell(id, position as usize);
                below = lower.last().map(cell).into_iter().fold(below, f64::max);
                above = upper.first().map(cell).into_iter().fold(above, f64::min);
            }
            if !(below.is_finite() && above.is_finite()) {
                return Bound::exclusive(if below.is_finite() { below } else { last });
            }
            let (below, above) = bounded(below, above);
            roundest(below, above, below.midpoint(above), self.schema.domain(id).is_temporal())
        };
        let (least, greatest) = selector.test.span();
        if self.schema.code_in(selector).is_some()
            || (least == greatest && f64::from(least as f32) == least)
        {
            return selector.clone();
        }
        let test = Test::Range {
            lower: lower.map(|_| round(least.next_down())),
            upper: upper.map(|_| round(greatest).flipped()),
        };
        Selector { test, ..*selector }
    }
}

/// The roundest cut within the middle `share` of the odds of some gaps, which are in rising order.
fn roundest_likely(gaps: &[((f64, f64), f64)], share: f64, dates: bool) -> Option<Bound> {
    let mass = |&((below, above), odds): &((f64, f64), f64)| odds * (above / 2.0 - below / 2.0);
    let total: f64 = gaps.iter().map(mass).sum();
    let quantile = |share: f64| {
        let mut left = share * total;
        gaps.iter().find_map(|gap| {
            let ((below, above), part) = (gap.0, left / mass(gap));
            left -= mass(gap);
            (part <= 1.0)
                .then(|| (gap.0, (below * (1.0 - part) + above * part).clamp(below, above)))
        })
    };
    let [low, middle, high] = [0.5 - share / 2.0, 0.5, 0.5 + share / 2.0].map(quantile);
    let ((first, low), (_, middle), (last, high)) = (low?, middle?, high?);
    // A cut on a value at either end parts the examples as one just inside it does.
    let (below, above) = if first == last && !dates { (low, high) } else { (first.0, last.1) };
    let cut = roundest(below, above, middle, dates);
    Some(Bound { value: cut.value, inclusive: cut.value == last.1 })
}
