//! The parts of a date: its time of day, hour, weekday, day of the month and month.

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

use super::{Derived, Lookup};
use crate::Domain;

const DAY: f64 = 86_400.0;
const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// A part of a date that comes round again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DatePart {
    /// The time of day.
    Time,
    /// 0 to 23.
    Hour,
    /// `Mon` to `Sun`.
    Weekday,
    /// The day of the month, 1 to 31.
    Day,
    /// `Jan` to `Dec`.
    Month,
}

impl DatePart {
    /// Every part.
    pub const ALL: [Self; 5] = [Self::Time, Self::Hour, Self::Weekday, Self::Day, Self::Month];

    pub(super) fn word(self) -> &'static str {
        ["time", "hour", "weekday", "day", "month"][self as usize]
    }

    /// The values that it takes.
    pub fn domain(self) -> Domain {
        Domain::Ordinal(match self {
            Self::Time => return Domain::Time,
            Self::Hour => (0..24).map(|hour| hour.to_string()).collect(),
            Self::Weekday => WEEKDAYS.map(str::to_owned).into(),
            Self::Day => (1..=31).map(|day| day.to_string()).collect(),
            Self::Month => MONTHS.map(str::to_owned).into(),
        })
    }

    /// Whether the values of `domain` have it.
    pub fn is_in(self, domain: &Domain) -> bool {
        *domain == Domain::Date || (*domain == Domain::Time && self == Self::Hour)
    }

    /// Its cell for a date or a time of day: a time, or the place of a label.
    pub fn of(self, seconds: f64) -> f64 {
        let days = (seconds / DAY).floor();
        match self {
            Self::Time => seconds - days * DAY,
            Self::Hour => ((seconds - days * DAY) / 3600.0).floor().clamp(0.0, 23.0),
            // 1 January 1970 was a Thursday.
            Self::Weekday => (days + 3.0).rem_euclid(7.0),
            Self::Day => day_of(seconds).map_or(f64::NAN, |day| day.day0().into()),
            Self::Month => day_of(seconds).map_or(f64::NAN, |day| day.month0().into()),
        }
    }
}

/// The day of a cell, unless it is missing or beyond the calendar.
pub(super) fn day_of(seconds: f64) -> Option<NaiveDate> {
    NaiveDate::from_epoch_days((seconds / DAY).floor() as i32).filter(|_| !seconds.is_nan())
}

pub(super) fn parse(phrase: &str, find: Lookup<'_>) -> Option<Derived> {
    let (word, name) = phrase.split_once(" of ")?;
    let part = DatePart::ALL.into_iter().find(|part| part.word().eq_ignore_ascii_case(word))?;
    Some(Derived::Part(part, find(name)?.0))
}
