//! What an item measures, and its value at every position.

use std::sync::Arc;

use mofn_core::kernel::with_vectors;
use mofn_core::{AttributeId, Bits, Selector, Steps, Term};

use crate::math::{dot, total};
use crate::rows::Rows;

/// An item without its points.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    /// 1 where all of these hold. With none, it is the constant.
    All(Vec<Selector>),
    /// A staircase before it has steps.
    Ramp(Ramp),
    Steps(Steps),
}

/// A straight line from 0 at `from` to 1 at `to`, flat beyond them, and 0 where a cell is missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ramp {
    pub attribute: AttributeId,
    pub from: f64,
    pub to: f64,
}

impl Ramp {
    #[inline(always)]
    pub fn at(&self, cell: f64) -> f32 {
        let share = (cell - self.from) as f32 * (1.0 / (self.to - self.from)) as f32;
        let share = if share > 0.0 { share } else { 0.0 };
        if share < 1.0 { share } else { 1.0 }
    }
}

/// The variance of a selector that holds on a fifth of the examples. The prior on a ramp's
/// coefficient is that of such a selector, after scaling to this variance.
pub(crate) const USUAL_VARIANCE: f64 = 0.16;

impl From<&Term> for Shape {
    fn from(term: &Term) -> Self {
        match term {
            Term::All(selectors) => Self::All(selectors.clone()),
            Term::Steps(steps) => Self::Steps(*steps),
        }
    }
}

impl Shape {
    pub fn is(&self, term: &Term) -> bool {
        match (self, term) {
            (Self::All(ours), Term::All(theirs)) => ours == theirs,
            (Self::Steps(ours), Term::Steps(theirs)) => ours == theirs,
            _ => false,
        }
    }

    /// What a model calls it. A ramp is no term until it has steps.
    pub fn term(&self) -> Option<Term> {
        match self {
            Self::All(selectors) => Some(Term::All(selectors.clone())),
            Self::Steps(steps) => Some(Term::Steps(*steps)),
            Self::Ramp(_) => None,
        }
    }

    pub fn selectors(&self) -> &[Selector] {
        if let Self::All(selectors) = self { selectors } else { &[] }
    }

    /// The attributes that it looks at, perhaps with repeats.
    pub fn attributes(&self) -> impl Iterator<Item = AttributeId> + '_ {
        let graded = match self {
            Self::All(_) => None,
            Self::Ramp(Ramp { attribute, .. }) | Self::Steps(Steps { attribute, .. }) => {
                Some(*attribute)
            }
        };
        self.selectors().iter().flat_map(Selector::attributes).chain(graded)
    }

    /// Its attribute, if it looks at only one.
    pub fn sole_attribute(&self) -> Option<AttributeId> {
        let mut attributes = self.attributes();
        attributes.next().filter(|_| attributes.next().is_none())
    }

    /// Its value for a cell of its sole attribute.
    pub fn at(&self, cell: f64) -> f32 {
        match self {
            Self::All(selectors) => selectors.iter().all(|s| s.admits(cell)).into(),
            Self::Ramp(ramp) => ramp.at(cell),
            Self::Steps(steps) => steps.selectors().filter(|s| s.admits(cell)).count() as f32,
        }
    }
}

/// A shape, projected onto the examples.
pub(crate) struct Feature {
    pub shape: Shape,
    values: Values,
    /// The factor on the ridge for its coefficient.
    pub spread: f64,
}

enum Values {
    Set(Bits),
    Levels(Vec<f32>),
}

impl Feature {
    /// `cells` gives an attribute's cell at each position.
    pub fn new<'a>(
        rows: &Rows,
        shape: Shape,
        cells: impl FnOnce(AttributeId) -> std::borrow::Cow<'a, [f64]>,
    ) -> Self {
        let mut levels = Vec::new();
        match &shape {
            Shape::All(selectors) => {
                let values = Values::Set(rows.space.rows_of_all(selectors));
                return Self {
                    values,
                    spread: if selectors.is_empty() { 0.0 } else { 1.0 },
                    shape,
                };
            }
            Shape::Ramp(ramp) => {
                let cells = cells(ramp.attribute);
                levels.resize(rows.len(), 0.0);
                with_vectors(
                    #[inline(always)]
                    || levels.iter_mut().zip(&*cells).for_each(|(level, &c)| *level = ramp.at(c)),
                );
            }
            Shape::Steps(steps) => {
                let cells = cells(steps.attribute);
                levels.resize(rows.len(), 0.0);
                for selector in steps.selectors() {
                    let (least, greatest) = selector.test.span();
                    with_vectors(
                        #[inline(always)]
                        || {
                            for (level, cell) in levels.iter_mut().zip(&*cells) {
                                *level += f32::from((*cell >= least) & (*cell <= greatest));
                            }
                        },
                    );
                }
            }
        }
        let variance = with_vectors(
            #[inline(always)]
            || {
                let weighted: Vec<f32> =
                    levels.iter().zip(&rows.weight).map(|(level, w)| level * w).collect();
                let mean = dot(&levels, &rows.weight) / rows.total();
                dot(&levels, &weighted) / rows.total() - mean * mean
            },
        );
        Self { shape, values: Values::Levels(levels), spread: variance.max(0.01) / USUAL_VARIANCE }
    }

    /// The positions on which it holds, if it is a conjunction.
    pub fn set(&self) -> Option<&Bits> {
        if let Values::Set(set) = &self.values { Some(set) } else { None }
    }

    /// Whether both are conjunctions that hold on the same examples.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.set().is_some() && self.set() == other.set()
    }

    /// Whether both are conjunctions, and each holds just where the other does not.
    pub fn is_opposite_of(&self, other: &Self, rows: &Rows) -> bool {
        let (Some(ours), Some(theirs)) = (self.set(), other.set()) else { return false };
        let words = ours.words().iter().zip(theirs.words());
        words.zip(rows.space.all().words()).all(|((a, b), all)| a ^ b == *all)
    }

    pub fn at(&self, position: usize) -> f32 {
        match &self.values {
            Values::Set(set) => set.contains(position).into(),
            Values::Levels(levels) => levels[position],
        }
    }

    /// Adds `factor` times its values from position `start` on. Both ends fall between words.
    #[inline(always)]
    pub fn add_to(&self, start: usize, sums: &mut [f32], factor: f32) {
        match &self.values {
            Values::Set(set) => {
                let factors = [factor; 64];
                for (sums, &word) in
                    sums.as_chunks_mut::<64>().0.iter_mut().zip(&set.words()[start / 64..])
                {
                    add_where(word, sums, &factors);
                }
            }
            Values::Levels(levels) => {
                sums.iter_mut().zip(&levels[start..]).for_each(|(s, level)| *s += factor * level);
            }
        }
    }

    /// The dot product of `vector` with its values from position `start` on.
    #[inline(always)]
    pub fn dot(&self, start: usize, vector: &[f32]) -> f64 {
        match &self.values {
            Values::Set(set) => {
                let mut sums = [0.0; 64];
                for (part, &word) in
                    vector.as_chunks::<64>().0.iter().zip(&set.words()[start / 64..])
                {
                    add_where(word, &mut sums, part);
                }
                total(sums)
            }
            Values::Levels(levels) => dot(&levels[start..], vector),
        }
    }
}

/// Fills a column of `length` cells for each feature: its value at each of the rising `positions`,
/// times the factor for that one.
#[inline(always)]
pub(crate) fn gather(
    features: &[Arc<Feature>],
    positions: &[u32],
    factors: &[f32],
    columns: &mut [f32],
    length: usize,
) {
    let (Some(&first), Some(&last)) = (positions.first(), positions.last()) else { return };
    let words = first as usize / 64..last as usize / 64 + 1;
    // Looking up a position is what takes the time, so it is done for 32 sets at once.
    let (mut halves, mut holding) = (vec![[[0; 32]; 2]; words.len()], vec![0u32; positions.len()]);
    for (features, columns) in features.chunks(32).zip(columns.chunks_mut(32 * length)) {
        for (j, set) in features.iter().enumerate().filter_map(|(j, f)| Some((j, f.set()?))) {
            for ([low, high], &word) in halves.iter_mut().zip(&set.words()[words.clone()]) {
                (low[j], high[j]) = (word as u32, (word >> 32) as u32);
            }
        }
        for (holding, &position) in holding.iter_mut().zip(positions) {
            let halves = &halves.as_flattened()[position as usize / 32 - 2 * words.start];
            *holding = (0..32).fold(0, |bits, j| bits | (halves[j] >> (position % 32) & 1) << j);
        }
        for (j, (feature, column)) in features.iter().zip(columns.chunks_mut(length)).enumerate() {
            let cells = column.iter_mut().zip(factors);
            match &feature.values {
                Values::Set(_) => {
                    for ((cell, factor), holding) in cells.zip(&holding) {
                        *cell =
                            f32::from_bits(factor.to_bits() & (holding >> j & 1).wrapping_neg());
                    }
                }
                Values::Levels(levels) => {
                    cells.zip(positions).for_each(|((cell, f), &p)| *cell = levels[p as usize] * f);
                }
            }
        }
    }
}

/// Adds term `i` to sum `i` for each bit `i` of `word`. Masking whole numbers vectorises where a
/// choice between two floats does not.
#[inline(always)]
fn add_where(word: u64, sums: &mut [f32; 64], terms: &[f32; 64]) {
    const BITS: [u32; 32] = {
        let (mut bits, mut i) = ([0; 32], 0);
        while i < 32 {
            bits[i] = 1 << i;
            i += 1;
        }
        bits
    };
    if word == 0 {
        return;
    }
    let halves = sums.as_chunks_mut::<32>().0.iter_mut().zip(terms.as_chunks::<32>().0);
    for ((sums, terms), half) in halves.zip([word as u32, (word >> 32) as u32]) {
        for i in 0..32 {
            let mask = u32::from(half & BITS[i] != 0).wrapping_neg();
            sums[i] += f32::from_bits(terms[i].to_bits() & mask);
        }
    }
}
