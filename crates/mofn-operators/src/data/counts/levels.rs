//! A count under construction.

use mofn_core::{Bits, Selector};
use mofn_space::{Sides, Space};

/// Some items, and the examples at each value of their count.
#[derive(Clone)]
pub(super) struct Count {
    pub items: Vec<(Selector, Bits)>,
    pub levels: Vec<Sides>,
}

impl Count {
    pub fn of(space: &Space, sides: &Sides, items: Vec<Selector>) -> Self {
        let empty = Self { items: Vec::new(), levels: vec![sides.clone()] };
        items.into_iter().fold(empty, |count, item| count.with(space, item))
    }

    pub fn with(mut self, space: &Space, item: Selector) -> Self {
        let rows = space.rows(&item);
        self.levels.push(Sides { positive: space.none(), negative: space.none() });
        for level in (1..self.levels.len()).rev() {
            let (lower, upper) = self.levels.split_at_mut(level);
            lower[level - 1].shift(&rows, &mut upper[0]);
        }
        self.items.push((item, rows));
        self
    }

    pub fn without(&self, place: usize) -> Self {
        let mut count = self.clone();
        let (_, rows) = count.items.remove(place);
        for level in 1..count.levels.len() {
            let (lower, upper) = count.levels.split_at_mut(level);
            upper[0].shift(&rows, &mut lower[level - 1]);
        }
        count.levels.pop();
        count
    }

    pub fn find(&self, item: &Selector) -> Option<usize> {
        self.items.iter().position(|known| known.0 == *item)
    }

    /// Whether it has an item on the same attribute that `item` would only double, or that would
    /// nearly cancel it.
    pub fn repeats(&self, space: &Space, item: &Selector) -> bool {
        /// The share of the examples on which two opposite thresholds must differ to say anything.
        const NEARLY: f64 = 0.1;
        let ordered = space.schema().domain(item.attribute).is_ordered();
        let nearly = if ordered { NEARLY } else { 0.0 };
        let alike = self.items.iter().filter(|known| known.0.attribute == item.attribute);
        alike.map(|known| space.rows(item) ^ &known.1).any(|odd| {
            odd.is_empty() || space.weight(&(space.all() - &odd)) <= nearly * space.total()
        })
    }

    /// The weight of the positives and of the negatives at each level.
    pub fn weights(&self, space: &Space) -> Vec<(f64, f64)> {
        self.levels.iter().map(|level| level.weights(space)).collect()
    }

    /// Its items, in the order of their attributes.
    pub fn selectors(self) -> Vec<Selector> {
        let mut items: Vec<Selector> = self.items.into_iter().map(|item| item.0).collect();
        items.sort_by(|a, b| {
            let ((a_least, a_greatest), (b_least, b_greatest)) = (a.test.span(), b.test.span());
            a.attribute
                .cmp(&b.attribute)
                .then(a_least.total_cmp(&b_least))
                .then(a_greatest.total_cmp(&b_greatest))
        });
        items
    }
}

/// The errors of "at least M", for each M from 0 to one past the top level.
pub(super) fn cut_errors(weights: &[(f64, f64)]) -> Vec<f64> {
    let mut errors = Vec::with_capacity(weights.len() + 1);
    errors.push(weights.iter().map(|level| level.1).sum::<f64>());
    for (positives, negatives) in weights {
        errors.push(errors[errors.len() - 1] + positives - negatives);
    }
    errors
}
