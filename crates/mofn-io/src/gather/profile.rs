//! What kinds of cell a column holds.

use super::{ColumnBuilder, Evidence, Expect, MANY_VALUES, MANY_WORDS, Zones};
use crate::cell::number::{self, EXACT};
use crate::cell::{self, Convention, Meaning, Scale, Value};
use crate::limits;

/// The meaning of each of a column's spellings, and how many there are of each kind.
#[derive(Debug)]
pub(crate) struct Profile {
    pub(crate) meanings: Vec<Meaning>,
    /// Distinct values on each scale; once cells are parsed, at least as many as led to that.
    values: [usize; 3],
    /// Distinct whole numbers too long to hold exactly, which are codes more often than not.
    long: usize,
    words: usize,
    /// The scale of its parsed cells, and the way that they were read.
    parsed: Option<(Scale, Option<Convention>)>,
    /// How many cells have been parsed.
    taken: usize,
    abandoned: bool,
    /// Whether a number has a leading zero.
    pub(crate) padded: bool,
    /// The currency of its parsed cells.
    pub(crate) currency: Option<char>,
    pub(crate) zones: Zones,
}

impl Profile {
    pub(super) fn new(column: &ColumnBuilder) -> Self {
        let parsed = column.parsed.as_ref();
        let mut profile = Self {
            meanings: Vec::with_capacity(column.spellings.len()),
            values: [0; 3],
            long: 0,
            words: 0,
            parsed: parsed.map(|parsed| (parsed.scale, parsed.style.map(|style| style.way))),
            taken: parsed.map_or(0, |parsed| parsed.numbers.len() - parsed.others.len()),
            abandoned: column.abandoned,
            padded: parsed.is_some_and(|parsed| parsed.padded),
            currency: parsed.and_then(|parsed| parsed.currency),
            zones: parsed.and_then(|parsed| parsed.zones).unwrap_or_default(),
        };
        parsed.iter().for_each(|parsed| profile.values[parsed.scale as usize] = MANY_VALUES);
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
                Meaning::Word => profile.words += 1,
                Meaning::On(Scale::Number, Value { first: Some(EXACT..), .. })
                    if text.bytes().all(|byte| byte.is_ascii_digit()) =>
                {
                    profile.long += 1;
                }
                Meaning::On(scale, value) => {
                    profile.zones = profile.zones.and(Zones::of(value.zone));
                    profile.values[scale as usize] += 1;
                    profile.padded |= number::is_padded(text.as_bytes());
                }
            }
            profile.meanings.push(meaning);
        }
        profile
    }

    /// The scale that most of its values are on, unless it has none or they are long codes.
    pub(crate) fn scale(&self) -> Option<Scale> {
        let most = Scale::ALL.into_iter().rev().max_by_key(|&scale| self.values[scale as usize]);
        let found = most.filter(|_| self.values.iter().sum::<usize>() > self.long / 2);
        self.parsed.map(|(scale, _)| scale).or(found)
    }

    /// How many distinct spellings are on its scale.
    pub(crate) fn values(&self) -> usize {
        match self.scale() {
            Some(Scale::Number) => self.values[0] + self.long,
            Some(scale) => self.values[scale as usize],
            None => 0,
        }
    }

    /// How many distinct spellings are neither on its scale nor missing.
    pub(crate) fn words(&self) -> usize {
        self.values.iter().sum::<usize>() + self.long + self.words - self.values()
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

    /// What its cells say of the way that they are spelled. Parsing cannot be undone.
    pub(crate) fn evidence(&self, scale: Scale) -> Evidence {
        let mut evidence = Evidence::default();
        self.on(scale).for_each(|(_, value)| evidence.add_value(value));
        match self.parsed {
            Some((found, Some(way))) if found == scale => evidence.settle(way),
            _ => evidence.small += self.taken,
        }
        evidence
    }
}
