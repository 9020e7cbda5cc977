//! The time between two dates.

use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::part::day_of;
use super::{Derived, Lookup, halves};
use crate::Domain;

/// A unit of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum TimeUnit {
    Seconds,
    Minutes,
    Hours,
    Days,
    Weeks,
    Months,
    Years,
}

impl TimeUnit {
    const ALL: [Self; 7] = {
        use TimeUnit::*;
        [Seconds, Minutes, Hours, Days, Weeks, Months, Years]
    };

    pub(super) fn word(self) -> &'static str {
        ["seconds", "minutes", "hours", "days", "weeks", "months", "years"][self as usize]
    }

    /// Its length in seconds; `None` for months and years, which follow the calendar.
    pub fn seconds(self) -> Option<f64> {
        [1.0, 60.0, 3_600.0, 86_400.0, 604_800.0].get(self as usize).copied()
    }

    /// How many of it lie between two dates, to the millisecond.
    ///
    /// Months and years are counted as if every month had 31 days and with no regard to the time of
    /// day, so that they are whole on each anniversary.
    pub fn between(self, from: f64, to: f64) -> f64 {
        if let Some(seconds) = self.seconds() {
            return ((to - from) * 1e3).round() / (seconds * 1e3);
        }
        let place = |seconds| {
            let day = day_of(seconds)?;
            Some(f64::from(372 * day.year() + (31 * day.month() + day.day()) as i32))
        };
        let days = if self == Self::Years { 372.0 } else { 31.0 };
        place(from).zip(place(to)).map_or(f64::NAN, |(from, to)| (to - from) / days)
    }
}

/// Reads `days from a to b`, `days between a and b`, or `b - a`, which is in days.
pub(super) fn parse(phrase: &str, find: Lookup<'_>) -> Option<Derived> {
    let date = |name| find(name).filter(|(_, found)| found.domain == Domain::Date).map(|f| f.0);
    let difference = |(to, from)| Some(Derived::Elapsed(TimeUnit::Days, date(from)?, date(to)?));
    let in_words = || {
        let (word, rest) = phrase.split_once(' ')?;
        let unit = TimeUnit::ALL.into_iter().find(|unit| unit.word().eq_ignore_ascii_case(word))?;
        let (rest, joint) = match rest.split_once(' ')? {
            ("from", rest) => (rest, " to "),
            ("between", rest) => (rest, " and "),
            _ => return None,
        };
        halves(rest, joint).find_map(|(a, b)| Some(Derived::Elapsed(unit, find(a)?.0, find(b)?.0)))
    };
    halves(phrase, " - ").find_map(difference).or_else(in_words)
}
