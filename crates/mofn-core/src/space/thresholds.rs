//! Thresholds on the raw values, and the plainest way to write a selector.

use super::Space;
use super::bins::Bins;
use crate::decimal::roundest;
use crate::{AttributeId, Bits, Bound, Domain, Selector, Test};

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
        match selectors.iter_mut().find_map(|old| Some((old.and(&new, domain)?, old))) {
            Some((merged, old)) => *old = merged,
            None => selectors.push(new),
        }
    }

    /// A conjunction with one selector for each attribute.
    pub fn merged(&self, selectors: impl IntoIterator<Item = Selector>) -> Vec<Selector> {
        let mut merged = Vec::new();
        selectors.into_iter().for_each(|selector| self.conjoin(&mut merged, selector));
        merged
    }

    /// A conjunction with each two-sided interval of numbers split into its sides.
    pub fn one_sided(&self, selectors: &[Selector]) -> Vec<Selector> {
        selectors.iter().flat_map(|s| s.sides(self.schema.domain(s.attribute))).collect()
    }

    /// A threshold that splits the values of an ordered attribute about in half.
    pub fn middle_cut(&self, id: AttributeId) -> Option<f64> {
        match &*self.dimension(id).bins {
            Bins::Cuts(cuts) => cuts.get(cuts.len() / 2).copied(),
            bins => (self.schema.domain(id).is_ordered() && bins.len() > 1)
                .then(|| (bins.len() / 2 - 1) as f64),
        }
    }

    /// The range of a numeric attribute's values that lie within `reach` bins of a threshold.
    pub fn neighbourhood(&self, id: AttributeId, threshold: f64, reach: usize) -> Selector {
        let (mut lower, mut upper) = (None, None);
        if let Bins::Cuts(cuts) = &*self.dimension(id).bins {
            lower = cuts
                .partition_point(|&cut| cut < threshold)
                .checked_sub(reach)
                .map(|i| Bound::exclusive(cuts[i]));
            upper = cuts
                .get(cuts.partition_point(|&cut| cut <= threshold) + reach - 1)
                .map(|&cut| Bound::inclusive(cut));
        }
        Selector::new(
            id,
            if lower.or(upper).is_some() {
                Test::Range { lower, upper }
            } else {
                Test::NotIn(Vec::new())
            },
        )
    }

    /// Moves the threshold of a one-sided numeric selector to its best place on the raw values
    /// nearby. `gain` is what it is worth that the selector holds at a position of `rows`, for each
    /// unit of weight. The threshold lands in the middle of the best gap between those rows.
    pub fn placed(
        &self,
        selector: &Selector,
        rows: &Bits,
        heat: f64,
        gain: impl Fn(usize) -> f64,
    ) -> Selector {
        let id = selector.attribute;
        let (least, greatest) = selector.test.span();
        // The greatest value below the threshold, and whether the selector holds above it.
        let (old, sign) = match (least.is_finite(), greatest.is_finite()) {
            _ if self.schema.domain(id).size().is_some() => return selector.clone(),
            (true, false) => (least.next_down(), 1.0),
            (false, true) => (greatest, -1.0),
            _ => return selector.clone(),
        };
        let near = self.rows_among(
            &self.neighbourhood(
                id,
                old,
                if heat > 0.0 { crate::tune("HREACH", 8.0) } else { crate::tune("REACH", 2.0) }
                    as usize,
            ),
            rows,
        );
        let mut cells: Vec<(f64, f64)> =
            self.weighted(&near).map(|(p, w)| (self.cell(id, p), sign * w * gain(p))).collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        let standing: f64 = cells.iter().take_while(|cell| cell.0 <= old).map(|cell| -cell.1).sum();
        let (mut worth, mut best) = (0.0, (standing - 1e-9, f64::INFINITY, old));
        for pair in cells.windows(2) {
            let ((below, step), (above, _)) = (pair[0], pair[1]);
            worth -= step;
            let middle = (below / 2.0 + above / 2.0).clamp(below, above.next_down().max(below));
            let distance = if (below..above).contains(&old) { 0.0 } else { (middle - old).abs() };
            if below < above && (worth > best.0 + 2e-9 || (worth >= best.0 && distance < best.1)) {
                best = (worth - 1e-9, distance, middle);
            }
        }
        if heat > 0.0 {
            let (mut worth, mut gaps) = (0.0, Vec::new());
            for pair in cells.windows(2) {
                worth -= pair[0].1;
                if pair[0].0 < pair[1].0 {
                    gaps.push((
                        ((worth - best.0) * heat).exp2()
                            * (pair[1].0 - pair[0].0).powf(crate::tune("GAPW", 1.0)),
                        pair[0].0 / 2.0 + pair[1].0 / 2.0,
                    ));
                }
            }
            let total: f64 = gaps.iter().map(|g| g.0).sum();
            if total > 0.0 && best.1.is_finite() {
                best.2 = gaps.iter().map(|g| g.0 / total * g.1).sum();
            }
        }
        let test = if sign > 0.0 { Test::above(best.2) } else { Test::at_most(best.2) };
        Selector { test, ..*selector }
    }

    /// The selector with each numeric threshold at the shortest decimal, or the roundest date, that
    /// splits the examples as it does.
    pub fn rounded(&self, selector: &Selector) -> Selector {
        let id = selector.attribute;
        let (Test::Range { lower, upper }, None) = (&selector.test, self.schema.domain(id).size())
        else {
            return selector.clone();
        };
        // The lower end of the range that lies above a cut, given the greatest value below the cut.
        let round = |last: f64| {
            let near = self.rows(&self.neighbourhood(id, last, 1));
            let (mut below, mut above) = (f64::NEG_INFINITY, f64::INFINITY);
            let dimension = self.dimension(id);
            if let Bins::Cuts(cuts) = &*dimension.bins {
                below = cuts.iter().copied().take_while(|&cut| cut <= last).last().unwrap_or(below);
                above = cuts.iter().copied().find(|&cut| cut > last).unwrap_or(above);
            }
            for cell in near.iter().map(|position| self.cell(id, position)) {
                if cell <= last { below = below.max(cell) } else { above = above.min(cell) }
            }
            roundest(below, above, last, *self.schema.domain(id) == Domain::Date)
        };
        let (least, greatest) = selector.test.span();
        if least == greatest {
            return selector.clone();
        }
        let test = Test::Range {
            lower: lower.map(|_| round(least.next_down())),
            upper: upper.map(|_| round(greatest).flipped()),
        };
        Selector { test, ..*selector }
    }
}
