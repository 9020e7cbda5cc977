//! The date patterns of ARFF, which are those of Java's `SimpleDateFormat`.

use chrono::{Month, NaiveDate};

use crate::Error;
use crate::cell::date::{self, DAY, take};

/// The pattern of a date attribute that gives none.
pub(super) const ISO: &str = "yyyy-MM-dd'T'HH:mm:ss";

#[derive(Debug)]
enum Piece {
    Literal(char),
    /// A letter, and how many times it is repeated.
    Field(char, usize),
}

#[derive(Debug)]
pub(super) struct Pattern {
    pub(super) text: String,
    pieces: Vec<Piece>,
}

impl Pattern {
    pub(super) fn new(text: &str) -> Result<Self, Error> {
        let (mut pieces, mut quoted, mut chars) = (Vec::new(), false, text.chars().peekable());
        while let Some(c) = chars.next() {
            match (c, pieces.last_mut()) {
                ('\'', _) if chars.next_if_eq(&'\'').is_none() => quoted = !quoted,
                _ if quoted || !c.is_ascii_alphabetic() => pieces.push(Piece::Literal(c)),
                (_, Some(Piece::Field(letter, count))) if *letter == c => *count += 1,
                _ if "yMdDEHkKhmsSazZX".contains(c) => pieces.push(Piece::Field(c, 1)),
                _ => {
                    return Err(Error::malformed(format!(
                        "the letter {c} of the date pattern {text:?} is not supported"
                    )));
                }
            }
        }
        Ok(Self { text: text.to_owned(), pieces })
    }

    /// The seconds since 1970 of `text`, in UTC if it has a zone.
    pub(super) fn read(&self, mut text: &str) -> Option<f64> {
        let rest = &mut text;
        let (mut year, mut month, mut day, mut of_year, mut seconds) = (1970, 1, 1, None, 0.0);
        for (place, piece) in self.pieces.iter().enumerate() {
            let (letter, count) = match *piece {
                Piece::Field(letter, count) => (letter, count),
                Piece::Literal(c) => {
                    *rest = rest.strip_prefix(c)?;
                    continue;
                }
            };
            if "EazZX".contains(letter) || (letter == 'M' && count > 2) {
                let word = take(rest, |b| b.is_ascii_alphabetic());
                match (letter, word.to_ascii_uppercase().as_str()) {
                    ('M', name) => month = name.parse::<Month>().ok()?.number_from_month(),
                    ('E', _) | ('a', "AM") => {}
                    ('a', "PM") => seconds += DAY / 2.0,
                    ('z' | 'Z' | 'X', "" | "Z" | "UTC" | "GMT") => {
                        let zone = take(rest, |b| b.is_ascii_digit() || b"+-:".contains(&b));
                        seconds -= 60.0 * f64::from(mofn_core::Reading::offset(zone)?);
                    }
                    _ => return None,
                }
                continue;
            }
            // Only a field that runs into the next has a fixed width.
            let abuts = matches!(self.pieces.get(place + 1), Some(&Piece::Field(next, n)) if !"EazZX".contains(next) && (next != 'M' || n < 3));
            let length = rest
                .bytes()
                .take(if abuts { count } else { 4 })
                .take_while(u8::is_ascii_digit)
                .count();
            let number: u32 = rest[..length].parse().ok()?;
            *rest = &rest[length..];
            match (letter, number) {
                ('y', _) => {
                    year = if count <= 2 && length == 2 { date::full_year(number) } else { number }
                }
                ('M', _) => month = number,
                ('d', _) => day = number,
                ('D', _) => of_year = Some(number),
                ('H', ..=23) | ('k', 1..=24) => seconds += f64::from(number % 24) * 3600.0,
                ('K', ..=11) | ('h', 1..=12) => seconds += f64::from(number % 12) * 3600.0,
                ('m', ..=59) => seconds += f64::from(number) * 60.0,
                ('s', ..=59) => seconds += f64::from(number),
                ('S', ..=999) => seconds += f64::from(number) / 1000.0,
                _ => return None,
            }
        }
        let date = match of_year {
            Some(day) => NaiveDate::from_yo_opt(year as i32, day),
            None => NaiveDate::from_ymd_opt(year as i32, month, day),
        };
        rest.is_empty().then_some(f64::from(date?.to_epoch_days()) * DAY + seconds)
    }
}
