//! How a column's cells are read.

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc, is_nfd};

/// Which number comes first in a date such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    /// 1 February.
    DayFirst,
    /// 2 January.
    MonthFirst,
}

/// The spellings that a column accepts. It is part of the model, so that prediction never guesses.
///
/// A label is read in these steps, which an export must take too. A [`Matcher`](crate::Matcher) takes
/// the last three.
///
/// 1. [`PADDING`](Self::PADDING) is trimmed from both ends.
/// 2. The cell is missing if it is exactly one of [`missing_labels`](Self::missing_labels).
/// 3. It is the label with the same [`key`](Self::key). Put another way, it is among the label's
///    [`spellings`](Self::spellings), once in lower case if [`any_case`](Self::any_case) is set.
/// 4. Failing that, it is the label that it looks like, if just one does: once [`typed`](Self::typed),
///    it has the key of one of the label's [`forms`](Self::forms).
/// 5. Failing that, `true` and `false` are the labels `1` and `0`, or `yes` and `no`, and the reverse.
///
/// Numbers and dates that are already typed, as in a database, need no reading.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// Labels match whatever their ASCII letter case, as is safe for words such as yes and no.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub any_case: bool,
    /// Labels are numbers, and the whole ones match with or without a final `.0`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole_numbers: bool,
    /// Numbers in text have a decimal comma, so `1,234` is a little over one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub decimal_comma: bool,
    /// Numbers in text group their thousands with the other mark: `1,234`, or `1.234` under
    /// [`decimal_comma`](Self::decimal_comma). Without it such a cell is refused as ambiguous.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub thousands: bool,
    /// Numbers in text have a percent sign, so `13%` is 0.13, and a column of plain `13` is refused.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub percent: bool,
    /// The earliest year that two digits stand for. Without it, that is 1969.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_year: Option<u16>,
    /// The minutes ahead of UTC to which a date with a zone is moved. Without it that is 0, and such
    /// a date is refused if the model takes its parts, which would not be those that were written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub utc_offset: Option<i16>,
    /// How `01/02/2024` is read. Without it such a cell is refused as ambiguous.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// Words that mean a missing value here, beyond the usual ones. They match exactly, and none
    /// is a number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// How its values relate to one another, if they are more than their type says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structure: Option<crate::Structure>,
}

impl Reading {
    /// What is trimmed from both ends of every cell: space, tab, line ends and no-break space.
    pub const PADDING: [char; 5] = [' ', '\t', '\r', '\n', '\u{a0}'];

    /// What stands for a missing number or date, in lower case. Among categories most are labels.
    pub const NO_VALUE: &'static [&'static str] = &[
        "", "?", "-", "--", "---", "\u{2013}", "\u{2014}", ".", "..", "na", "n/a", "n.a.", "n.a",
        "nan", "-nan", "nat", "none", "null", "(null)", "nil", "missing", "<na>", "\\n", "#n/a",
        "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!",
    ];

    /// What a word processor puts in place of a plain character, and that character.
    pub const TYPOGRAPHY: [(char, char); 11] = [
        ('\u{a0}', ' '),
        ('\u{202f}', ' '),
        ('\u{2018}', '\''),
        ('\u{2019}', '\''),
        ('\u{201c}', '"'),
        ('\u{201d}', '"'),
        ('\u{2010}', '-'),
        ('\u{2011}', '-'),
        ('\u{2012}', '-'),
        ('\u{2013}', '-'),
        ('\u{2014}', '-'),
    ];

    /// The name of each switch in a file of rules: every field that takes no value.
    pub const WORDS: [&'static str; 7] = [
        "any-case",
        "whole-numbers",
        "decimal-comma",
        "thousands",
        "day-first",
        "month-first",
        "percent",
    ];

    /// `text` with plain characters in place of its [`TYPOGRAPHY`](Self::TYPOGRAPHY).
    pub fn typed(text: &str) -> String {
        let plain = |c| Self::TYPOGRAPHY.iter().find(|pair| pair.0 == c).map_or(c, |pair| pair.1);
        text.chars().map(plain).collect()
    }

    /// What a cell that looks like `label` may be, once [`typed`](Self::typed): with its accents
    /// composed, and then decomposed. A label whose accents are only partly composed has just its own
    /// form, since SQL could not list every such spelling.
    pub fn forms(label: &str) -> Vec<String> {
        let typed = Self::typed(label);
        if typed.is_ascii() || !(is_nfc(&typed) || is_nfd(&typed)) {
            return vec![typed];
        }
        vec![typed.nfc().collect(), typed.nfd().collect()]
    }

    /// Whether cells are read in the plain way.
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    /// Those of [`WORDS`](Self::WORDS) that are on.
    pub fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        let on = [
            self.any_case,
            self.whole_numbers,
            self.decimal_comma,
            self.thousands,
            self.date_order == Some(DateOrder::DayFirst),
            self.date_order == Some(DateOrder::MonthFirst),
            self.percent,
        ];
        Self::WORDS.into_iter().zip(on).filter_map(|(word, on)| on.then_some(word))
    }

    /// Turns on the switch called `word`, and says whether it is one of [`WORDS`](Self::WORDS)
    /// or is like `years-from-1930` or `utc+09:00`.
    pub fn turn_on(&mut self, word: &str) -> bool {
        match word {
            "any-case" => self.any_case = true,
            "whole-numbers" => self.whole_numbers = true,
            "decimal-comma" => self.decimal_comma = true,
            "thousands" => self.thousands = true,
            "day-first" => self.date_order = Some(DateOrder::DayFirst),
            "month-first" => self.date_order = Some(DateOrder::MonthFirst),
            "percent" => self.percent = true,
            _ if let Some(minutes) = word.strip_prefix("utc").and_then(Self::offset) => {
                self.utc_offset = Some(minutes);
            }
            _ => match word.strip_prefix("years-from-").and_then(|year| year.parse().ok()) {
                Some(year) => self.first_year = Some(year),
                None => return false,
            },
        }
        true
    }

    /// The minutes by which a zone such as `+09:00`, `-0330`, `+01` or `Z` is ahead of UTC.
    pub fn offset(zone: &str) -> Option<i16> {
        if matches!(zone, "" | "Z" | "UTC" | "GMT") {
            return Some(0);
        }
        let number = |digits: &str| {
            let plain = digits.len() == 2 && digits.bytes().all(|byte| byte.is_ascii_digit());
            digits.parse::<i16>().ok().filter(|&number| plain && number < 60)
        };
        let (hours, rest) = zone.strip_prefix(['+', '-'])?.split_at_checked(2)?;
        let rest = rest.strip_prefix(':').unwrap_or(rest);
        let ahead = 60 * number(hours)? + if rest.is_empty() { 0 } else { number(rest)? };
        Some(if zone.starts_with('-') { -ahead } else { ahead })
    }

    /// Its [`utc_offset`](Self::utc_offset) as a file of rules has it: `utc`, or like `utc+09:00`.
    pub fn zone_word(&self) -> Option<String> {
        self.utc_offset.map(|ahead| {
            match (ahead.unsigned_abs(), if ahead < 0 { '-' } else { '+' }) {
                (0, _) => "utc".to_owned(),
                (minutes, sign) => format!("utc{sign}{:02}:{:02}", minutes / 60, minutes % 60),
            }
        })
    }

    /// The trimmed cells that are missing in a column with these `labels`: an empty one, `?` unless
    /// that is a label, and the words of [`missing`](Self::missing).
    pub fn missing_labels(&self, labels: &[String]) -> Vec<&str> {
        let question = labels.iter().all(|label| label != "?").then_some("?");
        [""].into_iter().chain(question).chain(self.missing.iter().map(String::as_str)).collect()
    }

    /// The form in which two spellings of one label are equal.
    pub fn key(&self, label: &str) -> String {
        let label = label.strip_suffix(".0").filter(|_| self.whole_numbers).unwrap_or(label);
        if self.any_case { label.to_ascii_lowercase() } else { label.to_owned() }
    }

    /// The trimmed cells that are read as `label`; in lower case under [`any_case`](Self::any_case).
    pub fn spellings(&self, label: &str) -> Vec<String> {
        let key = self.key(label);
        let with_point = self.whole_numbers.then(|| format!("{key}.0"));
        [key].into_iter().chain(with_point).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_turns_on_its_own_switch() {
        for word in Reading::WORDS {
            let mut reading = Reading::default();
            assert!(reading.turn_on(word));
            assert_eq!(reading.words().collect::<Vec<_>>(), [word]);
        }
        assert!(!Reading::default().turn_on("loud"));
    }
}
