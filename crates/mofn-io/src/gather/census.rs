//! What kinds of cell a column holds.

use super::{Evidence, Expect, Gatherer, MANY_VALUES, MANY_WORDS};
use crate::cell::number::{self, EXACT};
use crate::cell::{self, Meaning, Scale, Value, Way};
use crate::limits;

/// The meaning of each of a column's spellings, and how many there are of each kind.
#[derive(Debug)]
pub(crate) struct Census {
    pub(crate) meanings: Vec<Meaning>,
    /// Distinct numbers and dates; in a lane, at least as many as made it one.
    values: [usize; 2],
    /// Distinct whole numbers too long to hold exactly, which are codes more often than not.
    long: usize,
    words: usize,
    /// The scale of its lane, and the way that the lane has read.
    lane: Option<(Scale, Option<Way>)>,
    /// How many cells the lane has read.
    taken: usize,
    abandoned: bool,
    /// Whether a number has a leading zero.
    pub(crate) padded: bool,
}

impl Census {
    pub(super) fn new(column: &Gatherer) -> Self {
        let lane = column.lane.as_ref();
        let mut census = Self {
            meanings: Vec::with_capacity(column.spellings.len()),
            values: [0; 2],
            long: 0,
            words: 0,
            lane: lane.map(|lane| (lane.scale, lane.style.map(|style| style.way))),
            taken: lane.map_or(0, |lane| lane.numbers.len() - lane.others.len()),
            abandoned: column.abandoned,
            padded: lane.is_some_and(|lane| lane.padded),
        };
        lane.iter().for_each(|lane| census.values[lane.scale as usize] = MANY_VALUES);
        // What is known to be a label has no other meaning.
        let spellings = if column.expect == Expect::Labels { 0 } else { column.spellings.len() };
        for code in 0..spellings {
            let text = column.text(code);
            let meaning = match cell::stored(column.spellings.raw(code)) {
                Some(number) => Meaning::On(Scale::Number, Value::either_way(number)),
                None => Meaning::of(&text, &column.hints.missing),
            };
            match meaning {
                Meaning::Missing => {}
                Meaning::Word => census.words += 1,
                Meaning::On(Scale::Number, Value { first: Some(EXACT..), .. })
                    if text.bytes().all(|byte| byte.is_ascii_digit()) =>
                {
                    census.long += 1;
                }
                Meaning::On(scale, _) => {
                    census.values[scale as usize] += 1;
                    census.padded |= number::is_padded(text.as_bytes());
                }
            }
            census.meanings.push(meaning);
        }
        census
    }

    /// The scale that most of its values are on, unless it has none or they are long codes.
    pub(crate) fn scale(&self) -> Option<Scale> {
        let [numbers, dates] = self.values;
        let most = if numbers >= dates { Scale::Number } else { Scale::Date };
        let found = (numbers + dates > self.long / 2).then_some(most);
        self.lane.map(|(scale, _)| scale).or(found)
    }

    /// How many distinct spellings are on its scale.
    pub(crate) fn values(&self) -> usize {
        match self.scale() {
            Some(Scale::Number) => self.values[0] + self.long,
            Some(Scale::Date) => self.values[1],
            None => 0,
        }
    }

    /// How many distinct spellings are neither on its scale nor missing.
    pub(crate) fn words(&self) -> usize {
        self.values[0] + self.values[1] + self.long + self.words - self.values()
    }

    pub(crate) fn has_many_values(&self) -> bool {
        self.values() >= MANY_VALUES
    }

    /// Whether it has too many different texts to be categories.
    pub(crate) fn is_unusable(&self) -> bool {
        self.abandoned
            || self.words() > if self.has_many_values() { MANY_WORDS } else { limits::CATEGORIES }
    }

    /// The codes and values of its spellings on `scale`.
    pub(crate) fn on(&self, scale: Scale) -> impl Iterator<Item = (usize, Value)> {
        self.meanings.iter().enumerate().filter_map(move |(code, meaning)| match *meaning {
            Meaning::On(found, value) if found == scale => Some((code, value)),
            _ => None,
        })
    }

    /// The codes of the spellings that are neither on `scale` nor missing.
    pub(crate) fn strays(&self, scale: Scale) -> impl Iterator<Item = usize> {
        let fits = move |meaning: Meaning| match meaning {
            Meaning::On(found, _) => found == scale,
            other => other == Meaning::Missing,
        };
        (0..self.meanings.len()).filter(move |&code| !fits(self.meanings[code]))
    }

    /// What its cells say of the way that they are spelled. A lane that has chosen cannot go back.
    pub(crate) fn evidence(&self, scale: Scale) -> Evidence {
        let mut evidence = Evidence::default();
        self.on(scale).for_each(|(_, value)| evidence.add_value(value));
        match self.lane {
            Some((found, Some(way))) if found == scale => evidence.settle(way),
            _ => evidence.small += self.taken,
        }
        evidence
    }
}
