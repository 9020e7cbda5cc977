//! The selectors that a scan weighs, as one flat list of splits.
//!
//! A split divides the positions in two, and so offers two selectors: one that holds inside it, and
//! its negation.

use std::ops::Range;

use super::Space;
use super::bins::Bins;
use crate::{AttributeId, Domain, Selector, Test};

/// A family of splits of one attribute. The `i`th of each holds inside:
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    /// bins up to `i`;
    UpTo,
    /// bins above `i`, which differs from the negation of `UpTo` in missing cells;
    Above,
    /// bin `i` alone;
    One,
    /// bin `i` and the missing cells;
    OneOrMissing,
    /// the even values of a count;
    Even,
    /// the missing cells;
    Missing,
    /// the `i + 2` bins that lean most to the positive side;
    Leading,
    /// the `i + 2` bins that lean least to it, where rare labels keep this from being a negation.
    Trailing,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub attribute: AttributeId,
    pub splits: Range<usize>,
    pub families: Vec<(Family, usize)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Menu {
    pub entries: Vec<Entry>,
    /// The bits for the selector inside each split, and for the one outside.
    pub bits: [Vec<f32>; 2],
}

impl Menu {
    pub fn new(space: &Space) -> Self {
        let mut menu = Self::default();
        for attribute in space.attributes() {
            let (start, families) = (menu.bits[0].len(), families(space, attribute));
            let missing = space.has_missing(attribute);
            for &(family, splits) in &families {
                let range =
                    [false, missing].map(|missing| space.range_bits(attribute, 1, missing) as f32);
                let set = |listed, inside: bool| {
                    [inside, !inside]
                        .map(|named| space.set_bits(attribute, listed, missing && named) as f32)
                };
                for i in 0..splits {
                    let [inside, outside] = match family {
                        Family::UpTo | Family::Above => range,
                        Family::One | Family::Even => set(1, false),
                        Family::OneOrMissing => set(1, true),
                        Family::Missing => set(0, true),
                        // Where the missing cells fall is not known until the bins are sorted.
                        Family::Leading | Family::Trailing => [set(i + 2, false)[0]; 2],
                    };
                    menu.bits[0].push(inside);
                    menu.bits[1].push(outside);
                }
            }
            if menu.bits[0].len() > start {
                menu.entries.push(Entry { attribute, splits: start..menu.bits[0].len(), families });
            }
        }
        menu
    }

    /// The part of the menu that is on `attributes`.
    pub fn only(&self, attributes: &[AttributeId]) -> Self {
        let mut menu = Self::default();
        for entry in self.entries.iter().filter(|entry| attributes.contains(&entry.attribute)) {
            let start = menu.len();
            (0..2).for_each(|side| menu.bits[side].extend(&self.bits[side][entry.splits.clone()]));
            menu.entries.push(Entry {
                splits: start..menu.len(),
                families: entry.families.clone(),
                ..*entry
            });
        }
        menu
    }

    pub fn len(&self) -> usize {
        self.bits[0].len()
    }
}

fn families(space: &Space, id: AttributeId) -> Vec<(Family, usize)> {
    let (dimension, domain) = (space.dimension(id), space.schema.domain(id));
    let (bins, missing) = (dimension.bins.len(), dimension.has_missing);
    let pooled = matches!(*dimension.bins, Bins::Common(_));
    let named = bins - usize::from(pooled);
    let ordered = domain.is_ordered();
    let singles = if domain.size().is_none() || (ordered && bins < 3) {
        0
    } else if bins == 2 && !missing && !pooled {
        1
    } else {
        named
    };
    let sets = match domain {
        Domain::Nominal(_) if pooled => (named + usize::from(missing)).saturating_sub(1),
        Domain::Nominal(_) => dimension.width().saturating_sub(3),
        _ => 0,
    };
    let cuts = if ordered { bins.saturating_sub(1) } else { 0 };
    let families = [
        (Family::UpTo, cuts),
        (Family::Above, if missing { cuts } else { 0 }),
        (Family::One, singles),
        (Family::OneOrMissing, if missing && bins > 2 { singles } else { 0 }),
        (Family::Even, usize::from(matches!(domain, Domain::Count(3..)))),
        (Family::Missing, usize::from(missing)),
        (Family::Leading, sets),
        (Family::Trailing, if pooled { sets } else { 0 }),
    ];
    families.into_iter().filter(|(_, splits)| *splits > 0).collect()
}

impl Entry {
    /// The family of a split, and its place in the family.
    pub fn locate(&self, split: usize) -> (Family, usize) {
        let mut place = split - self.splits.start;
        for &(family, splits) in &self.families {
            if place < splits {
                return (family, place);
            }
            place -= splits;
        }
        (Family::Missing, 0)
    }

    /// The selector inside or outside a split. `order` lists the bins from leading to trailing.
    pub fn selector(&self, space: &Space, split: usize, outside: bool, order: &[u32]) -> Selector {
        let bins = &*space.dimension(self.attribute).bins;
        let (family, i) = self.locate(split);
        let listed = |listed: &[u32]| {
            let missing = listed.contains(&(bins.len() as u32));
            let label =
                |bin: u32| if let Bins::Common(labels) = bins { labels[bin as usize] } else { bin };
            let mut values: Vec<u32> =
                listed.iter().filter(|&&b| b < bins.len() as u32).map(|&b| label(b)).collect();
            values.sort_unstable();
            (Test::In(values), missing)
        };
        let cut = || if let Bins::Cuts(cuts) = bins { cuts[i] } else { i as f64 };
        let (test, missing) = match family {
            Family::UpTo => (Test::at_most(cut()), false),
            Family::Above => (Test::above(cut()), false),
            Family::One => listed(&[i as u32]),
            Family::OneOrMissing => listed(&[i as u32, bins.len() as u32]),
            Family::Even => listed(&(0..bins.len() as u32).step_by(2).collect::<Vec<_>>()),
            Family::Missing => listed(&[bins.len() as u32]),
            Family::Leading => listed(&order[..i + 2]),
            Family::Trailing => listed(&order[order.len() - (i + 2)..]),
        };
        let inside = Selector { attribute: self.attribute, test, missing };
        space.plainest(inside.negated().filter(|_| outside).unwrap_or(inside))
    }
}
