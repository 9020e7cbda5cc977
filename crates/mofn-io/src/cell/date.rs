//! Dates and times as people write them.

use chrono::{DateTime, Datelike, Month, NaiveDate};
use mofn_core::Reading;

use super::Value;

pub(crate) const DAY: f64 = 86_400.0;
/// The earliest year that two digits stand for unless a column shows otherwise, as in POSIX.
pub(crate) const FIRST_YEAR: u16 = 1969;
/// `Wednesday, September 30th, 2024 11:59:59.123456789 PM +01:00` is not this long.
const LONGEST: usize = 72;
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// One of a date's three parts.
#[derive(Clone, Copy)]
enum Part {
    Digits { value: u32, count: usize },
    Month(u32),
}

/// Reads trimmed `text` as seconds since 1970, with the day first and with the month first.
pub(crate) fn read(text: &str) -> Option<Value> {
    if !(6..=LONGEST).contains(&text.len()) {
        return None;
    }
    let mut rest = without_weekday(text);
    let a = part(&mut rest)?;
    let gap = separator(&mut rest);
    let b = part(&mut rest)?;
    if rest.is_empty() {
        let short_year = matches!((a, b), (Part::Month(_), Part::Digits { count: 2, .. }));
        let start = month(a, gap, b)?;
        return Some(Value { short_year, ..Value::either_way(f64::from(start) * DAY) });
    }
    let same_gap = separator(&mut rest) == gap;
    let c = part(&mut rest)?;
    let (time, zone) = time(rest)?;
    let on = |year: u32, month: u32, day: u32| {
        let days = NaiveDate::from_ymd_opt(year as i32, month, day)?.to_epoch_days();
        Some(f64::from(days) * DAY + time)
    };
    let year = |part| match part {
        Part::Digits { value, count: 4 } => Some(value),
        Part::Digits { value, count: 2 } => Some(full_year(value)),
        _ => None,
    };
    let numeric = same_gap && matches!(gap, "-" | "/" | ".");
    use Part::{Digits, Month};
    let short_year =
        matches!((a, c), (Digits { count: ..=2, .. } | Month(_), Digits { count: 2, .. }));
    let value = match (a, b, c) {
        (Digits { value: y, count: 4 }, Digits { value: m, count: ..=2 }, Digits { value: d, count: ..=2 })
            if numeric =>
        {
            on(y, m, d).map(Value::either_way)
        }
        (Digits { value: y, count: 4 }, Month(m), Digits { value: d, count: ..=2 }) => {
            on(y, m, d).map(Value::either_way)
        }
        (Digits { value: d, count: ..=2 }, Month(m), _) | (Month(m), Digits { value: d, count: ..=2 }, _) => {
            on(year(c)?, m, d).map(Value::either_way)
        }
        (Digits { value: a, count: i @ ..=2 }, Digits { value: b, count: j @ ..=2 }, Digits { count, .. })
            // With a short year, `1.2.10` is a version and `12-10-14` a code.
            if numeric && (count == 4 || gap == "/" || (gap == "." && i + j == 4)) =>
        {
            let (first, second) = (on(year(c)?, b, a), on(year(c)?, a, b));
            // Those who write dots put the day first.
            let second = second.filter(|_| gap != "." || first.is_none());
            Value::new(first, second)
        }
        _ => None,
    };
    value.map(|value| Value { short_year, zone, ..value })
}

/// The first day of a month that is written as `2021-10`, `10/2021`, `Oct 2021` or `Oct-21`.
fn month(a: Part, gap: &str, b: Part) -> Option<i32> {
    use Part::{Digits, Month};
    let (year, month) = match (a, gap, b) {
        (Digits { value: y, count: 4 }, "-" | "/", Digits { value: m, count: 2 } | Month(m))
        | (Digits { value: m, count: ..=2 }, "/", Digits { value: y, count: 4 })
        | (Month(m), _, Digits { value: y, count: 4 }) => (y, m),
        (Month(m), "-", Digits { value: y, count: 2 }) => (full_year(y), m),
        _ => return None,
    };
    // Other numbers of four digits are codes.
    let first =
        NaiveDate::from_ymd_opt(year as i32, month, 1).filter(|_| (1800..2200).contains(&year));
    first.map(|day| day.to_epoch_days())
}

/// Reads trimmed `text` as a time of day, in seconds since midnight.
pub(crate) fn read_time(text: &str) -> Option<f64> {
    match text {
        "24:00" | "24:00:00" => Some(0.0),
        _ if text.len() > LONGEST || !text.starts_with(|c: char| c.is_ascii_digit()) => None,
        _ => clock(text).map(|(seconds, _)| seconds.rem_euclid(DAY)),
    }
}

/// Takes the ASCII bytes that are `wanted` off the start of `rest`.
pub(crate) fn take<'a>(rest: &mut &'a str, wanted: impl Fn(u8) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.bytes().position(|b| !wanted(b)).unwrap_or(rest.len()));
    taken
}

pub(crate) fn full_year(two_digits: u32) -> u32 {
    year_from(FIRST_YEAR, two_digits as i32) as u32
}

/// The year from `first` on that ends as `year` does.
fn year_from(first: u16, year: i32) -> i32 {
    i32::from(first) + (year - i32::from(first)).rem_euclid(100)
}

fn day_of(seconds: f64) -> NaiveDate {
    NaiveDate::from_epoch_days((seconds / DAY).floor() as i32).unwrap_or_default()
}

pub(crate) fn year(seconds: f64) -> i32 {
    day_of(seconds).year()
}

/// The same moment in the century that starts with the year `first`.
pub(crate) fn in_century(seconds: f64, first: u16) -> Option<f64> {
    let day = day_of(seconds);
    let moved = day.with_year(year_from(first, day.year()))?;
    Some(seconds + f64::from(moved.to_epoch_days() - day.to_epoch_days()) * DAY)
}

fn without_weekday(text: &str) -> &str {
    let mut rest = text;
    let word = take(&mut rest, |b| b.is_ascii_alphabetic());
    separator(&mut rest);
    let is_weekday =
        word.get(..3).is_some_and(|w| WEEKDAYS.iter().any(|d| d.eq_ignore_ascii_case(w)));
    if is_weekday { rest } else { text }
}

fn separator<'a>(rest: &mut &'a str) -> &'a str {
    take(rest, |b| matches!(b, b'-' | b'/' | b'.' | b' ' | b','))
}

fn part(rest: &mut &str) -> Option<Part> {
    let digits = take(rest, |b| b.is_ascii_digit());
    if digits.is_empty() {
        let name = take(rest, |b| b.is_ascii_alphabetic());
        let name = if name.eq_ignore_ascii_case("sept") { "sep" } else { name };
        return Some(Part::Month(name.parse::<Month>().ok()?.number_from_month()));
    }
    *rest = ["st", "nd", "rd", "th"].iter().find_map(|end| rest.strip_prefix(end)).unwrap_or(rest);
    Some(Part::Digits { value: digits.parse().ok()?, count: digits.len() })
}

fn two_digits(rest: &mut &str) -> Option<f64> {
    let number: u8 = rest.get(..2).filter(|d| !d.starts_with('+'))?.parse().ok()?;
    *rest = &rest[2..];
    (number < 60).then_some(f64::from(number))
}

/// The seconds that follow midnight, in UTC if a zone is given, and that zone.
fn time(rest: &str) -> Option<(f64, Option<i16>)> {
    if rest.is_empty() {
        return Some((0.0, None));
    }
    clock(rest.strip_prefix(", ").or(rest.strip_prefix(['T', ' ', ':']))?)
}

fn clock(mut rest: &str) -> Option<(f64, Option<i16>)> {
    let hour: u8 =
        take(&mut rest, |b| b.is_ascii_digit()).parse().ok().filter(|&hour| hour < 24)?;
    rest = rest.strip_prefix(':')?;
    let (minute, mut second) = (two_digits(&mut rest)?, 0.0);
    if let Some(after) = rest.strip_prefix(':') {
        rest = after;
        let digits = take(&mut rest, |b| b.is_ascii_digit() || b == b'.');
        second = digits.parse().ok().filter(|&second| second < 61.0)?;
    }
    let space = [' ', '\u{202f}'];
    rest = rest.trim_start_matches(space);
    let half =
        ["am", "pm"].iter().position(|m| rest.get(..2).is_some_and(|r| r.eq_ignore_ascii_case(m)));
    let hour = match half {
        Some(_) if hour > 12 => return None,
        Some(half) => {
            rest = rest[2..].trim_start_matches(space);
            hour % 12 + 12 * half as u8
        }
        None => hour,
    };
    let ahead = Reading::offset(rest)?;
    let seconds = f64::from(hour) * 3600.0 + (minute - f64::from(ahead)) * 60.0 + second;
    Some((seconds, (!rest.is_empty()).then_some(ahead)))
}

/// Seconds since 1970 in ISO 8601, with the time only if it is not midnight.
pub(crate) fn write(seconds: f64) -> String {
    match DateTime::from_timestamp_micros((seconds * 1e6).round() as i64) {
        Some(date) if seconds % DAY == 0.0 => date.date_naive().to_string(),
        Some(date) => date.naive_utc().to_string(),
        None => seconds.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both(text: &str) -> Option<[String; 2]> {
        read(text)
            .map(|value| [value.first, value.second].map(|v| v.map(write).unwrap_or_default()))
    }

    #[test]
    fn spellings_with_one_meaning() {
        for text in
            ["2024-01-31", "2024/1/31", "31 Jan 2024", "31-JAN-24", "Wed, January 31st, 2024"]
        {
            assert_eq!(both(text).unwrap(), ["2024-01-31"; 2], "{text}");
        }
        for text in [
            "2024-01-31T15:04:00Z",
            "2024-01-31 16:34+01:30",
            "Jan 31, 2024, 3:04 PM",
            "31JAN2024:15:04:00",
        ] {
            assert_eq!(both(text).unwrap(), ["2024-01-31 15:04:00"; 2], "{text}");
        }
    }

    #[test]
    fn day_and_month_may_come_in_either_order() {
        assert_eq!(both("01/02/2024").unwrap(), ["2024-02-01", "2024-01-02"]);
        assert_eq!(both("1/31/99").unwrap(), ["", "1999-01-31"]);
        assert_eq!(both("01.02.2024").unwrap(), ["2024-02-01", ""]);
    }

    #[test]
    fn ranges_versions_and_impossible_days_are_not_dates() {
        for text in
            ["12-14", "12-10-14", "1.2.10", "2024-02-30", "2012-13", "1 2 2024", "2024-01-31x"]
        {
            assert_eq!(both(text), None, "{text}");
        }
    }
}
