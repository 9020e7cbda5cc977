//! The positions on which selectors hold. A property test holds this to the evaluator.

use std::collections::HashMap;

use crate::Space;
use crate::bins::Bins;
use mofn_core::kernel::with_vectors;
use mofn_core::{AttributeId, Bits, Domain, Relation, Selector, Test};

impl Space {
    /// The positions on which a selector holds.
    pub fn rows(&self, selector: &Selector) -> Bits {
        self.rows_among(selector, self.all())
    }

    /// The positions of `among` on which a selector holds.
    pub fn rows_among(&self, selector: &Selector, among: &Bits) -> Bits {
        // The kernels work on whole vectors of words, which a set from elsewhere may not fill.
        if among.words().len() != self.all().words().len() {
            let mut words = among.words().to_vec();
            words.resize(self.all().words().len(), 0);
            return self.rows_among(selector, &Bits::from_words(words));
        }
        if let Test::Compare(relation, other) = selector.test {
            return self.compare(selector, relation, other) & among;
        }
        if let Some(rows) = self.coded_rows(selector, among) {
            return rows;
        }
        let (id, dimension) = (selector.attribute, self.dimension(selector.attribute));
        match (&*dimension.bins, &selector.test) {
            (Bins::Cuts(cuts), Test::Range { .. }) => {
                // The whole bins that the range touches, less the parts of the two at its ends.
                let (least, greatest) = selector.test.span();
                let [first, last] =
                    [least, greatest].map(|end| cuts.partition_point(|&cut| cut < end));
                let mut touched = (u64::MAX << first) & !(u64::MAX << last << 1);
                let is_edge = |below: usize| cuts[below].next_up() == least;
                let low = (least.is_finite() && !first.checked_sub(1).is_some_and(is_edge))
                    .then(|| self.split_bin(id, first, least.next_down()))
                    .map(|(below, above)| (first, above, below));
                let high = (greatest.is_finite() && cuts.get(last) != Some(&greatest))
                    .then(|| self.split_bin(id, last, greatest))
                    .map(|(below, above)| (last, below, above));
                // A threshold between two bins leaves out the whole of one.
                let outside = [low, high].map(|end| match end {
                    Some((bin, [], _)) => {
                        touched &= !(1 << bin);
                        &[]
                    }
                    _ => end.map_or(&[][..], |(_, _, outside)| outside),
                });
                let missing = u64::from(selector.missing) << (cuts.len() + 1);
                let mut rows = dimension.select_narrow(among, touched | missing);
                outside.into_iter().flatten().for_each(|&position| rows.remove(position as usize));
                rows
            }
            (Bins::Common(labels), Test::In(listed) | Test::NotIn(listed))
                if listed.iter().any(|label| labels.binary_search(label).is_err()) =>
            {
                let mut rows = among.clone();
                rows.retain(|position| selector.admits(self.cell(id, position)));
                rows
            }
            (bins, _) => dimension.select(among, |bin| selector.admits(bins.member(bin))),
        }
    }

    /// The positions on which all of `selectors` hold.
    pub fn rows_of_all(&self, selectors: &[Selector]) -> Bits {
        let Some((first, others)) = selectors.split_first() else { return self.all().clone() };
        others.iter().fold(self.rows(first), |rows, selector| self.rows_among(selector, &rows))
    }

    fn compare(&self, selector: &Selector, relation: Relation, other: AttributeId) -> Bits {
        let (left, mut right) = (self.cells(selector.attribute), self.cells(other));
        let (a, b) = (self.schema.attribute(selector.attribute), self.schema.attribute(other));
        if let (Domain::Nominal(ours), Domain::Nominal(theirs)) = (&a.domain, &b.domain) {
            let places: HashMap<String, usize> =
                ours.iter().map(|l| a.reading.key(l)).zip(0..).collect();
            let place =
                |label: &String| places.get(&b.reading.key(label)).map_or(-1.0, |&p| p as f64);
            let as_ours: Vec<f64> = theirs.iter().map(place).collect();
            right
                .iter_mut()
                .filter(|cell| !cell.is_nan())
                .for_each(|cell| *cell = as_ours[*cell as usize]);
        }
        let pairs = left.as_chunks::<64>().0.iter().zip(right.as_chunks::<64>().0);
        let mut words = Vec::with_capacity(pairs.len());
        with_vectors(
            #[inline(always)]
            || {
                for (a, b) in pairs {
                    let (holds, absent) = relation.holding(a, b);
                    words.push(if selector.missing { holds | absent } else { holds });
                }
            },
        );
        Bits::from_words(words)
    }
}
