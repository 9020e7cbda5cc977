//! Scores: sums of whole points. A count is the score whose points are all 1.

use super::Definition;
use crate::{AttributeId, Schema, Selector, Test, limits};

/// One line of a score.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// What it adds, for each step if it is a staircase. It may be negative.
    pub points: i32,
    /// What earns the points.
    pub term: Term,
    /// Whether revising an expert's score must leave this item as it is.
    pub fixed: bool,
}

/// What earns an item's points.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// All of these hold. With none, these are the points that every row starts with.
    All(Vec<Selector>),
    /// Each step of a staircase.
    Steps(Steps),
}

/// A staircase, such as "for every 5 of age above 45, up to 6 times". A missing cell climbs no step.
///
/// It counts the [`thresholds`](Self::thresholds) that a cell reaches and never divides, so every
/// program that can compare two numbers counts alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Steps {
    /// An attribute with an order.
    pub attribute: AttributeId,
    /// The cell from which widths are measured.
    pub from: f64,
    /// The width of a step, above 0: in labels on an ordinal attribute, and in seconds on a date.
    pub width: f64,
    /// The most steps that count.
    pub steps: u32,
    /// Whether the steps lie above `from`, rather than below it.
    pub rising: bool,
}

impl Steps {
    /// Where each step is reached, nearest first. The sums are decimal: 0.1 + 2 × 0.1 is 0.3.
    pub fn thresholds(&self) -> impl Iterator<Item = f64> + use<> {
        let width = if self.rising { self.width } else { -self.width };
        let scales = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(16);
        let decimal = scales.into_iter().find_map(|scale: f64| {
            let whole = |x: f64| Some((x * scale).round()).filter(|whole| whole / scale == x);
            Some((whole(self.from)?, whole(width)?, scale))
        });
        let (from, width, scale) = decimal.unwrap_or((self.from, width, 1.0));
        (1..=self.steps).map(move |step| (from + f64::from(step) * width) / scale + 0.0)
    }

    /// For each step, the selector that holds once it is reached.
    pub fn selectors(&self) -> impl Iterator<Item = Selector> + use<> {
        let (attribute, test) =
            (self.attribute, if self.rising { Test::at_least } else { Test::at_most });
        self.thresholds().map(move |threshold| Selector::new(attribute, test(threshold)))
    }

    fn check(&self, schema: &Schema) -> Result<(), String> {
        if !(1..=limits::STEPS).contains(&self.steps) {
            return Err(format!("a staircase has from 1 to {} steps", limits::STEPS));
        }
        if !(self.width > 0.0 && self.width.is_finite()) {
            return Err("the width of a step must be above 0".to_owned());
        }
        let start = Selector::new(self.attribute, Test::at_least(self.from));
        [start].into_iter().chain(self.selectors()).try_for_each(|s| schema.check_selector(&s))
    }
}

impl Term {
    /// The conjunctions that each earn the points once.
    pub fn conjunctions(&self) -> Vec<Vec<Selector>> {
        match self {
            Self::All(selectors) => vec![selectors.clone()],
            Self::Steps(steps) => steps.selectors().map(|selector| vec![selector]).collect(),
        }
    }

    /// The most times that a row can earn the points.
    pub fn most(&self) -> u32 {
        if let Self::Steps(steps) = self { steps.steps } else { 1 }
    }

    /// The selectors that are written in it; none for a staircase.
    pub fn selectors(&self) -> &[Selector] {
        if let Self::All(selectors) = self { selectors } else { &[] }
    }

    /// The attributes that it looks at, perhaps with repeats.
    pub fn attributes(&self) -> Vec<AttributeId> {
        match self {
            Self::All(selectors) => selectors.iter().flat_map(Selector::attributes).collect(),
            Self::Steps(steps) => vec![steps.attribute],
        }
    }

    /// How many conditions a reader takes in with it. A staircase is 2.
    pub fn size(&self, schema: &Schema) -> usize {
        match self {
            Self::All(selectors) => selectors.iter().map(|s| schema.selector_size(s)).sum(),
            Self::Steps(_) => 2,
        }
    }

    /// Whether every row earns it.
    pub fn is_start(&self) -> bool {
        matches!(self, Self::All(selectors) if selectors.is_empty())
    }
}

impl Item {
    /// An item that may be revised.
    pub const fn new(points: i32, term: Term) -> Self {
        Self { points, term, fixed: false }
    }

    /// The least and the most that it can add.
    pub(crate) fn span(&self) -> (i32, i32) {
        let full = self.points.saturating_mul(self.term.most() as i32);
        if self.term.is_start() { (full, full) } else { (full.min(0), full.max(0)) }
    }
}

/// Sorts things for reading: starting points first, then those on the same attributes together, where the
/// first of them stood.
pub(crate) fn sort_for_reading<T>(things: &mut Vec<T>, term: impl Fn(&T) -> &Term) {
    let mut groups = indexmap::IndexMap::from([(Vec::new(), Vec::new())]);
    for thing in things.drain(..) {
        groups.entry(term(&thing).attributes()).or_default().push(thing);
    }
    things.extend(groups.into_values().flatten());
}

pub(super) fn check(items: &[Item], schema: &Schema) -> Result<(), String> {
    let mut total = 0;
    for item in items {
        match &item.term {
            Term::All(selectors) => selectors.iter().try_for_each(|s| schema.check_selector(s))?,
            Term::Steps(steps) => steps.check(schema)?,
        }
        total += u64::from(item.points.unsigned_abs()) * u64::from(item.term.most());
    }
    match total <= limits::POINTS {
        true => Ok(()),
        false => {
            Err(format!("it gives {total} points in all, and the limit is {}", limits::POINTS))
        }
    }
}

impl Definition {
    /// The sum of `items`: a [`Count`](Self::Count) where that says the same, or else a
    /// [`Score`](Self::Score).
    pub fn score(items: Vec<Item>) -> Self {
        let single = |item: &Item| match (item.points, item.fixed, item.term.selectors()) {
            (1, false, [selector]) => Some(selector.clone()),
            _ => None,
        };
        let selectors = items.iter().map(single).collect::<Option<Vec<_>>>();
        selectors.filter(|all| !all.is_empty()).map_or(Self::Score(items), Self::Count)
    }

    /// Whether it is a count or a score.
    pub fn is_score(&self) -> bool {
        matches!(self, Self::Count(_) | Self::Score(_))
    }

    /// The items of a count or a score, in the order in which they print.
    pub fn items(&self) -> Option<Vec<Item>> {
        match self {
            Self::Count(selectors) => {
                Some(selectors.iter().map(|s| Item::new(1, Term::All(vec![s.clone()]))).collect())
            }
            Self::Score(items) => {
                let mut items = items.clone();
                sort_for_reading(&mut items, |item| &item.term);
                Some(items)
            }
            _ => None,
        }
    }

    /// A count or a score as conjunctions with their points, each staircase spelt out.
    pub fn addends(&self) -> Option<Vec<(i32, Vec<Selector>)>> {
        let spelt = |Item { points, term, .. }| {
            term.conjunctions().into_iter().map(move |selectors| (points, selectors))
        };
        Some(self.items()?.into_iter().flat_map(spelt).collect())
    }

    /// Bounds on the value of a count or a score. Items that exclude each other may keep it inside.
    pub fn span(&self) -> Option<(i32, i32)> {
        let add = |a: (i32, i32), b: (i32, i32)| (a.0.saturating_add(b.0), a.1.saturating_add(b.1));
        Some(self.items()?.iter().map(Item::span).fold((0, 0), add))
    }
}
