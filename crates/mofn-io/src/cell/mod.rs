//! What the text of one cell can mean.

pub(crate) mod date;
pub(crate) mod number;

use std::borrow::Cow;

use mofn_core::{Domain, Reading};

/// Starts a fraction that the file stores as a number, so that its point is never taken to group
/// thousands. No UTF-8 text has this byte.
const STORED: u8 = 0xfe;
/// Starts a time of day that a workbook stores, which is a fraction of a day where a number is wanted.
pub(crate) const STORED_TIME: u8 = 0xfd;

/// The cell for a number that a file stores as one, from its digits.
pub(crate) fn stored_number(digits: &str) -> Cow<'_, [u8]> {
    let bytes = digits.as_bytes();
    if digits.contains('.') { [&[STORED], bytes].concat().into() } else { bytes.into() }
}

/// The value of a cell that [`stored_number`] marked.
pub(crate) fn stored(raw: &[u8]) -> Option<f64> {
    fast_float2::parse(raw.strip_prefix(&[STORED])?).ok()
}

/// The text of a cell. Every source hands over UTF-8, cut between characters.
pub(crate) fn as_text(raw: &[u8]) -> &str {
    let text = if let [STORED | STORED_TIME, text @ ..] = raw { text } else { raw };
    str::from_utf8(text).unwrap_or_default()
}

/// Removes the padding around a cell.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(Reading::PADDING)
}

/// A cell's text without padding and, if it is still `quoted` as in CSV, without its quotes.
pub(crate) fn clean(raw: &[u8], quoted: bool) -> Cow<'_, str> {
    match unquote(as_text(raw), quoted) {
        Cow::Borrowed(text) => Cow::Borrowed(trim(text)),
        Cow::Owned(text) => Cow::Owned(trim(&text).to_owned()),
    }
}

/// The text of a CSV cell that may be in quotes. Text after the closing quote is kept.
pub(crate) fn unquote(text: &str, quoted: bool) -> Cow<'_, str> {
    let Some(inner) = text.trim_start_matches(' ').strip_prefix('"').filter(|_| quoted) else {
        return Cow::Borrowed(text);
    };
    if let Some(inner) = inner.strip_suffix('"').filter(|inner| !inner.contains('"')) {
        return Cow::Borrowed(inner);
    }
    let (mut unquoted, mut rest) = (String::new(), inner);
    while let Some((before, after)) = rest.split_once('"') {
        unquoted.push_str(before);
        rest = after;
        let Some(after) = after.strip_prefix('"') else { break };
        unquoted.push('"');
        rest = after;
    }
    Cow::Owned(unquoted + rest)
}

/// The kinds of value that lie on a scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scale {
    Number,
    Date,
    /// Times of day.
    Time,
}

impl Scale {
    pub(crate) const ALL: [Self; 3] = [Self::Number, Self::Date, Self::Time];

    pub(crate) fn domain(self) -> Domain {
        match self {
            Self::Number => Domain::Numeric,
            Self::Date => Domain::Date,
            Self::Time => Domain::Time,
        }
    }

    /// What a message calls one of its values.
    pub(crate) fn noun(self) -> &'static str {
        ["number", "date", "time"][self as usize]
    }
}

/// One of the two ways to spell the values of a [`Scale`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Convention {
    /// A decimal point, or the day before the month.
    First,
    /// A decimal comma, or the month before the day.
    Second,
}

/// A number or a date, as each [`Convention`] reads it. At least one of them does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    pub(crate) first: Option<f64>,
    pub(crate) second: Option<f64>,
    /// Whether it is a date whose year has two digits, read as one from [`date::FIRST_YEAR`] on.
    pub(crate) short_year: bool,
    /// The minutes ahead of UTC of a date that has a zone. Its readings are in UTC.
    pub(crate) zone: Option<i16>,
}

impl Value {
    pub(crate) fn new(first: Option<f64>, second: Option<f64>) -> Option<Self> {
        first.or(second).map(|_| Self { first, second, short_year: false, zone: None })
    }

    pub(crate) fn either_way(value: f64) -> Self {
        Self { first: Some(value), second: Some(value), short_year: false, zone: None }
    }

    pub(crate) fn read(self, way: Convention) -> Option<f64> {
        if way == Convention::First { self.first } else { self.second }
    }

    /// The only way in which it can be read.
    pub(crate) fn proves(self) -> Option<Convention> {
        match (self.first, self.second) {
            (Some(_), None) => Some(Convention::First),
            (None, Some(_)) => Some(Convention::Second),
            _ => None,
        }
    }

    /// Whether the two ways read it as different values.
    pub(crate) fn is_ambiguous(self) -> bool {
        self.first.zip(self.second).is_some_and(|(first, second)| first != second)
    }
}

/// What a cell would be in a column of numbers or dates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    Missing,
    On(Scale, Value),
    Word,
}

impl Meaning {
    /// The meaning of trimmed `text`, given the caller's own words for a `missing` value.
    pub(crate) fn of(text: &str, missing: &[String]) -> Self {
        if let Some(value) = number::read(text) {
            Self::On(Scale::Number, value)
        } else if Reading::NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(text))
            || missing.iter().any(|word| word == text)
        {
            Self::Missing
        } else if let Some(seconds) = date::read_time(text) {
            Self::On(Scale::Time, Value::either_way(seconds))
        } else {
            date::read(text).map_or(Self::Word, |value| Self::On(Scale::Date, value))
        }
    }
}
