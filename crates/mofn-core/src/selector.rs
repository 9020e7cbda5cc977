//! Selectors: the conditions that rules and counts are made of.

use crate::simd::mask;
use crate::{AttributeId, Domain};

/// One end of a range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// Where the range ends.
    pub value: f64,
    /// Whether the end itself is in the range.
    pub inclusive: bool,
}

impl Bound {
    /// An end that is in the range.
    pub const fn inclusive(value: f64) -> Self {
        Self { value, inclusive: true }
    }

    /// An end that is not in the range.
    pub const fn exclusive(value: f64) -> Self {
        Self { value, inclusive: false }
    }

    /// The same cut, as the end of the range on its other side.
    pub const fn flipped(self) -> Self {
        Self { value: self.value, inclusive: !self.inclusive }
    }
}

/// How two attributes compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// `=`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

impl Relation {
    /// Whether `a` stands in this relation to `b`. Neither may be missing.
    #[inline(always)]
    pub fn holds(self, a: f64, b: f64) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Greater => a > b,
            Self::AtLeast => a >= b,
        }
    }

    /// Of 64 pairs, those that stand in this relation, and those with a missing cell, which do not.
    #[inline(always)]
    pub fn holding(self, a: &[f64; 64], b: &[f64; 64]) -> (u64, u64) {
        let absent = mask(|i| a[i].is_nan() | b[i].is_nan());
        let (less, greater) = (mask(|i| a[i] < b[i]), mask(|i| a[i] > b[i]));
        // Where it holds for 0 and 1, it holds for every pair that is in that order.
        let part = |rows: u64, a: f64, b: f64| if self.holds(a, b) { rows } else { 0 };
        let equal = !(less | greater | absent);
        (part(less, 0.0, 1.0) | part(equal, 0.0, 0.0) | part(greater, 1.0, 0.0), absent)
    }

    /// The relation that holds exactly where this one fails.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Greater => Self::AtMost,
            Self::AtLeast => Self::Less,
        }
    }

    /// Its sign in the rule language.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

/// What a selector asks of a cell that is not missing.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// It is one of these values of a discrete domain, listed in rising order. With no values this
    /// fits any domain, and never holds.
    In(Vec<u32>),
    /// It is none of these, as a label never seen in training is. With no values this fits any
    /// domain, and always holds.
    NotIn(Vec<u32>),
    /// It lies in a range of an ordered domain. At least one end is given.
    Range {
        /// The lower end, if there is one.
        lower: Option<Bound>,
        /// The upper end, if there is one.
        upper: Option<Bound>,
    },
    /// It stands in a relation to the cell of another attribute. Labels compare as text.
    Compare(Relation, AttributeId),
}

impl Test {
    /// `> value`
    pub const fn above(value: f64) -> Self {
        Self::Range { lower: Some(Bound::exclusive(value)), upper: None }
    }

    /// `>= value`
    pub const fn at_least(value: f64) -> Self {
        Self::Range { lower: Some(Bound::inclusive(value)), upper: None }
    }

    /// `< value`
    pub const fn below(value: f64) -> Self {
        Self::Range { lower: None, upper: Some(Bound::exclusive(value)) }
    }

    /// `<= value`
    pub const fn at_most(value: f64) -> Self {
        Self::Range { lower: None, upper: Some(Bound::inclusive(value)) }
    }

    /// From `lower` to `upper`, both included.
    pub const fn between(lower: f64, upper: f64) -> Self {
        Self::Range { lower: Some(Bound::inclusive(lower)), upper: Some(Bound::inclusive(upper)) }
    }

    /// The least and the greatest `f64` that a range admits; everything, for another test.
    #[inline(always)]
    pub fn span(&self) -> (f64, f64) {
        let Self::Range { lower, upper } = self else { return (f64::NEG_INFINITY, f64::INFINITY) };
        let least = |b: Bound| if b.inclusive { b.value } else { b.value.next_up() };
        let greatest = |b: Bound| if b.inclusive { b.value } else { b.value.next_down() };
        (lower.map_or(f64::NEG_INFINITY, least), upper.map_or(f64::INFINITY, greatest))
    }

    /// Whether a value passes. A comparison needs two values, and passes none here.
    #[inline]
    pub fn admits(&self, value: f64) -> bool {
        let listed = |values: &[u32]| value >= 0.0 && values.binary_search(&(value as u32)).is_ok();
        match self {
            Self::In(values) => listed(values),
            Self::NotIn(values) => !value.is_nan() && !listed(values),
            Self::Range { .. } => (self.span().0..=self.span().1).contains(&value),
            Self::Compare(..) => false,
        }
    }
}

/// A condition on one attribute, such as `[age > 40]` or `[colour = red, blue]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    /// The attribute that it looks at.
    pub attribute: AttributeId,
    /// What it asks of a cell that is not missing.
    pub test: Test,
    /// Whether it holds where the cell, or either cell of a comparison, is missing.
    pub missing: bool,
}

impl Selector {
    /// A selector that a missing cell does not satisfy.
    pub const fn new(attribute: AttributeId, test: Test) -> Self {
        Self { attribute, test, missing: false }
    }

    /// `[attribute = value]`, on a discrete attribute.
    pub fn equals(attribute: AttributeId, value: u32) -> Self {
        Self::new(attribute, Test::In(vec![value]))
    }

    /// Whether it holds for a cell of its attribute. See [`Test::admits`] for comparisons.
    #[inline]
    pub fn admits(&self, cell: f64) -> bool {
        if cell.is_nan() { self.missing } else { self.test.admits(cell) }
    }

    /// Whether it says what a missing cell does, as `[a > 1 or missing]` and `[a != missing]` do.
    pub fn names_missing(&self) -> bool {
        self.missing || matches!(&self.test, Test::In(none) | Test::NotIn(none) if none.is_empty())
    }

    /// The selector that holds on exactly the other training rows. A two-sided range has none.
    pub fn negated(&self) -> Option<Self> {
        let test = match &self.test {
            Test::In(values) => Test::NotIn(values.clone()),
            Test::NotIn(values) => Test::In(values.clone()),
            Test::Range { lower: Some(_), upper: Some(_) } => return None,
            Test::Range { lower, upper } => {
                Test::Range { lower: upper.map(Bound::flipped), upper: lower.map(Bound::flipped) }
            }
            Test::Compare(relation, other) => Test::Compare(relation.negated(), *other),
        };
        Some(Self { attribute: self.attribute, test, missing: !self.missing })
    }

    /// `[attribute = values]` in its plainest form, for values in rising order: a range where they
    /// are adjacent in an order, and otherwise the shorter of `=` and `!=`.
    pub fn of_values(
        attribute: AttributeId,
        domain: &Domain,
        values: Vec<u32>,
        missing: bool,
    ) -> Self {
        let size = domain.size().unwrap_or(0) as u32;
        let test = match values[..] {
            [first, .., last]
                if domain.is_ordered() && (last - first) as usize + 1 == values.len() =>
            {
                let lower = (first > 0).then_some(Bound::inclusive(first.into()));
                let upper = (last + 1 < size).then_some(Bound::inclusive(last.into()));
                if lower.or(upper).is_some() {
                    Test::Range { lower, upper }
                } else {
                    Test::NotIn(Vec::new())
                }
            }
            _ if 2 * values.len() > size as usize
                && !(matches!(domain, Domain::Count(_)) && values.len() + 1 < size as usize) =>
            {
                Test::NotIn(
                    (0..size).filter(|value| values.binary_search(value).is_err()).collect(),
                )
            }
            _ => Test::In(values),
        };
        Self { attribute, test, missing }
    }

    /// The values of a discrete domain that it admits.
    pub fn values(&self, domain: &Domain) -> Vec<u32> {
        match &self.test {
            Test::In(values) => values.clone(),
            test => {
                (0..domain.size().unwrap_or(0) as u32).filter(|&v| test.admits(v.into())).collect()
            }
        }
    }

    /// The plainest selector that admits the same values of `domain`: see [`Self::of_values`].
    pub fn plainest(self, domain: &Domain) -> Self {
        match (&self.test, domain) {
            (Test::Compare(..), _) | (_, Domain::Numeric | Domain::Date | Domain::Time) => self,
            // Listing thousands of labels only to keep the few is not worth the time.
            (Test::NotIn(values), Domain::Nominal(labels)) if 2 * values.len() < labels.len() => {
                self
            }
            _ => Self::of_values(self.attribute, domain, self.values(domain), self.missing),
        }
    }

    /// The one selector that holds where both do, if they are on the same attribute, of `domain`.
    pub fn and(&self, other: &Self, domain: &Domain) -> Option<Self> {
        let test = match (&self.test, &other.test) {
            _ if self.attribute != other.attribute => return None,
            (Test::Compare(..), _) | (_, Test::Compare(..)) => {
                return (self == other).then(|| self.clone());
            }
            (Test::NotIn(a), Test::NotIn(b)) => {
                let mut either = [a.as_slice(), b].concat();
                either.sort_unstable();
                either.dedup();
                Test::NotIn(either)
            }
            (Test::In(values), test) | (test, Test::In(values)) => Test::In(
                values.iter().copied().filter(|&value| test.admits(value.into())).collect(),
            ),
            (
                a @ Test::Range { lower, upper },
                b @ Test::Range { lower: other_lower, upper: other_upper },
            ) => Test::Range {
                lower: if a.span().0 >= b.span().0 { *lower } else { *other_lower },
                upper: if a.span().1 <= b.span().1 { *upper } else { *other_upper },
            },
            (Test::NotIn(none), range) | (range, Test::NotIn(none)) if none.is_empty() => {
                range.clone()
            }
            (_, test) => Test::In(
                self.values(domain).into_iter().filter(|&v| test.admits(v.into())).collect(),
            ),
        };
        Some(
            Self { attribute: self.attribute, test, missing: self.missing && other.missing }
                .plainest(domain),
        )
    }

    /// The one selector that holds where either does, if they are on the same attribute, of
    /// `domain`, and there is one.
    pub fn or(&self, other: &Self, domain: &Domain) -> Option<Self> {
        let missing = self.missing || other.missing;
        match (&self.test, &other.test) {
            _ if self.attribute != other.attribute => None,
            (Test::Compare(..), _) | (_, Test::Compare(..)) => None,
            _ if domain.size().is_some() => {
                let either =
                    |value: &u32| [self, other].iter().any(|s| s.admits(f64::from(*value)));
                let values = (0..domain.size().unwrap_or(0) as u32).filter(either).collect();
                Some(Self::of_values(self.attribute, domain, values, missing))
            }
            (
                a @ Test::Range { lower, upper },
                b @ Test::Range { lower: other_lower, upper: other_upper },
            ) => {
                let (a, b) = (a.span(), b.span());
                let lower = if a.0 <= b.0 { *lower } else { *other_lower };
                let upper = if a.1 >= b.1 { *upper } else { *other_upper };
                let test = if lower.or(upper).is_some() {
                    Test::Range { lower, upper }
                } else {
                    Test::NotIn(Vec::new())
                };
                (a.0.max(b.0) <= a.1.min(b.1).next_up()).then_some(Self {
                    attribute: self.attribute,
                    test,
                    missing,
                })
            }
            _ => None,
        }
    }

    /// A two-sided interval of numbers as its two sides; any other selector as it is.
    pub fn sides(&self, domain: &Domain) -> Vec<Self> {
        match self.test {
            Test::Range { lower: lower @ Some(_), upper: upper @ Some(_) }
                if domain.size().is_none() =>
            {
                let side = |lower, upper| Self { test: Test::Range { lower, upper }, ..*self };
                vec![side(lower, None), side(None, upper)]
            }
            _ => vec![self.clone()],
        }
    }

    /// The one or two attributes that it looks at.
    pub fn attributes(&self) -> impl Iterator<Item = AttributeId> + use<> {
        let other = if let Test::Compare(_, other) = self.test { Some(other) } else { None };
        [self.attribute].into_iter().chain(other)
    }

    /// Gives its attributes new identifiers.
    pub fn renumber(&mut self, new: impl Fn(AttributeId) -> AttributeId) {
        self.attribute = new(self.attribute);
        if let Test::Compare(_, other) = &mut self.test {
            *other = new(*other);
        }
    }
}
