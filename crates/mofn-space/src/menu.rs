//! The selectors that a scan weighs, as one flat list of splits.
//!
//! A split divides the positions in two, and so offers two selectors: one that holds inside it, and
//! its negation.

use std::iter::repeat_n;
use std::ops::Range;

use crate::Space;
use crate::bins::Bins;
use mofn_core::{AttributeId, Domain, Selector, Test};

/// A family of splits of one attribute. The `i`th of each holds inside:
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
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
    /// the `i + 2` bins that lean least to it, where this is no negation of those.
    Trailing,
}

impl Family {
    /// Every family, in the order of their splits.
    const ALL: [Self; 8] = [
        Self::UpTo,
        Self::Above,
        Self::One,
        Self::OneOrMissing,
        Self::Even,
        Self::Missing,
        Self::Leading,
        Self::Trailing,
    ];
}

/// The splits of one attribute.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub attribute: AttributeId,
    pub splits: Range<usize>,
    /// Where its splits start in the whole menu, of which its own may be a part.
    pub column: usize,
    /// How many bins the attribute has, without the one for missing cells.
    pub bins: u32,
    /// Where among its splits each family starts, and then where the last ends.
    starts: [u32; Family::ALL.len() + 1],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Menu {
    pub entries: Vec<Entry>,
    /// The bits for the selector inside each split, and for the one outside.
    pub bits: [Vec<f32>; 2],
}

impl Menu {
    pub fn new(space: &Space) -> Self {
        let mut menu = Self::default();
        for attribute in space.attributes() {
            let entry = Entry::new(space, attribute, menu.len());
            let missing = space.has_missing(attribute);
            let set = |listed, inside: bool| {
                [inside, !inside]
                    .map(|named| space.set_bits(attribute, listed, missing && named) as f32)
            };
            for (family, splits) in entry.families() {
                let mut add = |bits: [f32; 2], times: usize| {
                    (0..2).for_each(|side| menu.bits[side].extend(repeat_n(bits[side], times)));
                };
                match family {
                    Family::UpTo | Family::Above => {
                        let range = |missing| space.range_bits(attribute, 1, missing) as f32;
                        add([range(false), range(missing)], splits.len());
                    }
                    Family::One | Family::Even => add(set(1, false), splits.len()),
                    Family::OneOrMissing => add(set(1, true), splits.len()),
                    Family::Missing => add(set(0, true), splits.len()),
                    // Where the missing cells fall is not known until the bins are sorted.
                    Family::Leading | Family::Trailing => {
                        (0..splits.len()).for_each(|i| add([set(i + 2, false)[0]; 2], 1));
                    }
                }
            }
            space.bar_selectors(&entry, &mut menu.bits);
            menu.entries.extend((!entry.splits.is_empty()).then_some(entry));
        }

        menu
    }

    /// The part of the menu that is on `attributes`.
    pub fn only(&self, attributes: &[AttributeId]) -> Self {
        let (mut entries, mut splits) = (Vec::with_capacity(attributes.len()), 0);
        let found = |id| self.entries.binary_search_by_key(id, |entry| entry.attribute).ok();
        entries
            .extend(attributes.iter().filter_map(found).map(|place| self.entries[place].clone()));
        entries.sort_unstable_by_key(|entry| entry.attribute);
        entries.dedup_by_key(|entry| entry.attribute);
        for entry in &mut entries {
            entry.splits = splits..splits + entry.splits.len();
            splits = entry.splits.end;
        }
        let bits = self.bits.each_ref().map(|whole| {
            let mut bits = Vec::with_capacity(splits);
            entries
                .iter()
                .for_each(|e| bits.extend_from_slice(&whole[e.column..][..e.splits.len()]));
            bits
        });
        Self { entries, bits }
    }

    pub fn len(&self) -> usize {
        self.bits[0].len()
    }
}

/// How many splits of each family an attribute has.
fn family_sizes(space: &Space, id: AttributeId) -> impl Fn(Family) -> usize {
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
    // Where every set has a short side, the sets at one end are the negations of those at the other.
    let both_ends = pooled || named > 2 * Space::MOST_LISTED;
    let sets = if both_ends { sets.min(Space::MOST_LISTED - 1) } else { sets };
    let cuts = if ordered { bins.saturating_sub(1) } else { 0 };
    move |family| match family {
        Family::UpTo => cuts,
        Family::Above if missing => cuts,
        Family::One => singles,
        Family::OneOrMissing if missing && bins > 2 => singles,
        Family::Even => usize::from(matches!(domain, Domain::Count(3..))),
        Family::Missing => usize::from(missing),
        Family::Leading => sets,
        Family::Trailing if both_ends => sets,
        Family::Above | Family::OneOrMissing | Family::Trailing => 0,
    }
}

impl Entry {
    pub fn new(space: &Space, attribute: AttributeId, column: usize) -> Self {
        let (size, mut starts) = (family_sizes(space, attribute), [0; Family::ALL.len() + 1]);
        for family in Family::ALL {
            starts[family as usize + 1] = starts[family as usize] + size(family) as u32;
        }
        let splits = column..column + starts[Family::ALL.len()] as usize;
        let bins = space.dimension(attribute).bins.len() as u32;
        Self { attribute, splits, column, bins, starts }
    }

    /// The splits of one family.
    #[inline(always)]
    pub fn family(&self, family: Family) -> Range<usize> {
        let start = |place: usize| self.splits.start + self.starts[place] as usize;
        start(family as usize)..start(family as usize + 1)
    }

    /// Each family that it has, with its splits.
    #[inline(always)]
    pub fn families(&self) -> impl Iterator<Item = (Family, Range<usize>)> {
        let all = Family::ALL.into_iter().map(|family| (family, self.family(family)));
        all.filter(|(_, splits)| !splits.is_empty())
    }

    /// The family of a split, and its place in the family.
    pub fn locate(&self, split: usize) -> (Family, usize) {
        let found = self.families().find(|(_, splits)| splits.contains(&split));
        found.map_or((Family::Missing, 0), |(family, splits)| (family, split - splits.start))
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
