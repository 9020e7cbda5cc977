//! How names, labels, numbers and dates are spelt.

use std::borrow::Cow;
use std::fmt::Write;

use chrono::{DateTime, NaiveDate, NaiveTime, Timelike};

use crate::Operation;

/// The words that end a bare name or label, in any letter case.
pub(super) const KEYWORDS: [&str; 3] = ["if", "or", "otherwise"];
/// The word for an empty cell, where a value could stand.
pub(super) const MISSING: &str = "missing";
/// The word that marks the right side of a selector as an attribute.
pub(super) const COLUMN: &str = "column";
pub(super) const OPERATIONS: [Operation; 4] =
    [Operation::Add, Operation::Subtract, Operation::Multiply, Operation::Divide];

/// Whether `text` reads back as itself without quotes.
pub(super) fn is_bare(text: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || "_-+./%'$?*@".contains(c);
    let word = |word: &str| {
        !word.is_empty()
            && word.chars().all(plain)
            && !word.starts_with('\'')
            && !KEYWORDS.iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
    };
    text.split(' ').all(word)
        && !text.contains("..")
        && !text.eq_ignore_ascii_case(MISSING)
        && !text.split_once(' ').is_some_and(|(first, _)| first.eq_ignore_ascii_case(COLUMN))
        && !text.eq_ignore_ascii_case(COLUMN)
}

/// `text` in double quotes, with nothing in it that a terminal would act on or hide.
pub(super) fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        let hidden = c.is_control()
            || (c.is_whitespace() && c != ' ')
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if hidden => _ = write!(out, "\\u{{{:x}}}", u32::from(c)),
            _ => out.push(c),
        }
    }
    out + "\""
}

/// A label, in quotes if it needs them.
pub fn label_text(text: &str) -> Cow<'_, str> {
    if is_bare(text) { text.into() } else { quoted(text).into() }
}

/// An attribute's name, in quotes if it needs them. A lone sign in it would read as arithmetic.
pub(super) fn name(text: &str) -> Cow<'_, str> {
    let sign = |word| OPERATIONS.iter().any(|operation| operation.symbol() == word);
    if text.split(' ').any(sign) { quoted(text).into() } else { label_text(text) }
}

/// The shortest decimal that reads back as `number`.
pub fn number_text(number: f64) -> String {
    if number == 0.0 || (1e-7..1e16).contains(&number.abs()) {
        (number + 0.0).to_string()
    } else {
        format!("{number:e}")
    }
}

pub(super) fn parse_number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A cell of a date column as `2024-03-01` or `2024-03-01 08:30:00`; `None` where no such text
/// reads back as that very cell.
pub fn date_text(seconds: f64) -> Option<String> {
    let moment = DateTime::from_timestamp(seconds.floor() as i64, 0)?.naive_utc();
    let fraction = seconds - seconds.floor();
    let day = (moment.num_seconds_from_midnight() == 0).then(|| moment.date().to_string());
    let with_digits = |digits| format!("{moment}{}", &format!("{fraction:.digits$}")[1..]);
    day.into_iter().chain((0..=9).map(with_digits)).find(|text| parse_date(text) == Some(seconds))
}

/// A date as the language writes it: by the calendar, or failing that in seconds since 1970.
pub(super) fn date(seconds: f64) -> String {
    date_text(seconds).unwrap_or_else(|| format!("@{}", number_text(seconds)))
}

pub(super) fn parse_date(text: &str) -> Option<f64> {
    if let Some(seconds) = text.strip_prefix('@') {
        return parse_number(seconds);
    }
    let (day, time) = text.split_once([' ', 'T']).unwrap_or((text, "00:00"));
    // Only the year-first order is safe to read without being told which is meant.
    day.split_once('-').filter(|(year, _)| year.len() == 4)?;
    let moment = day.parse::<NaiveDate>().ok()?.and_time(time.parse::<NaiveTime>().ok()?).and_utc();
    Some(moment.timestamp() as f64 + f64::from(moment.timestamp_subsec_nanos()) / 1e9)
}

/// A time of day as `08:30` or `08:30:15`, or failing that in seconds since midnight.
pub(super) fn time(seconds: f64) -> String {
    let moment = date_text(seconds).filter(|_| (0.0..86_400.0).contains(&seconds));
    let Some(moment) = moment else { return format!("@{}", number_text(seconds)) };
    let time = moment.split_once(' ').map_or("00:00:00", |(_, time)| time);
    time.strip_suffix(":00").unwrap_or(time).to_owned()
}

pub(super) fn parse_time(text: &str) -> Option<f64> {
    text.strip_prefix('@').map_or_else(|| parse_date(&format!("1970-01-01 {text}")), parse_number)
}

/// A share as a percentage that says `100%` or `0%` only when that is exact.
pub fn percent_text(share: f64) -> String {
    match 100.0 * share {
        percent if (99.5..100.0).contains(&percent) => format!("{:.1}%", percent.min(99.9)),
        percent if percent > 0.0 && percent <= 0.5 => format!("{:.1}%", percent.max(0.1)),
        percent => format!("{percent:.0}%"),
    }
}

/// A number of rows, with commas between the thousands.
pub fn rows_text(rows: f64) -> String {
    let mut text = format!("{rows:.0}");
    for comma in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(comma, ',');
    }
    text
}

/// A number of things, such as `1 row` or `2 rows`.
pub fn counted(count: f64, noun: &str) -> String {
    format!("{} {noun}{}", rows_text(count), if count == 1.0 { "" } else { "s" })
}
