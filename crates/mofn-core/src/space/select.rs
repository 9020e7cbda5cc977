//! The positions on which selectors hold. A property test holds this to the evaluator.

use std::collections::HashMap;

use super::Space;
use super::bins::Share;
use crate::evaluator::mask;
use crate::simd::with_vectors;
use crate::{AttributeId, Bits, Domain, Relation, Selector, Test};

impl Space {
    /// The positions on which a selector holds.
    pub fn rows(&self, selector: &Selector) -> Bits {
        self.rows_among(selector, self.all())
    }

    /// The positions of `among` on which a selector holds.
    pub fn rows_among(&self, selector: &Selector, among: &Bits) -> Bits {
        if let Test::Compare(relation, other) = selector.test {
            return self.compare(selector, relation, other) & among;
        }
        let dimension = self.dimension(selector.attribute);
        let shares: Vec<Share> =
            (0..dimension.width()).map(|bin| dimension.bins.share(bin, selector)).collect();
        let mut rows = dimension.select(among, |bin| shares[bin] == Share::All);
        if shares.contains(&Share::Some) {
            let unsure = dimension.select(among, |bin| shares[bin] == Share::Some);
            let holds =
                |&position: &usize| selector.admits(self.cell(selector.attribute, position));
            unsure.iter().filter(holds).for_each(|position| rows.insert(position));
        }
        rows
    }

    /// The positions on which all of `selectors` hold.
    pub fn rows_of_all(&self, selectors: &[Selector]) -> Bits {
        selectors.iter().fold(self.all().clone(), |rows, selector| self.rows_among(selector, &rows))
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
                    let absent = mask(|i| a[i].is_nan() | b[i].is_nan());
                    let holds = mask(|i| relation.holds(a[i], b[i]));
                    words.push(if selector.missing { holds | absent } else { holds & !absent });
                }
            },
        );
        Bits::from_words(words)
    }
}
