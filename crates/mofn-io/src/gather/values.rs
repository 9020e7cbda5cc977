//! Turning gathered cells into numbers or dates.

use mofn_core::{Column, DateOrder, Reading};

use super::{ColumnBuilder, Hints, Profile, Zones};
use crate::cell::{Convention, Meaning, STORED_TIME, Scale, Value, date, number};
use crate::error::hinted;
use crate::{Decimal, Error, Format};

impl Convention {
    /// Whether a number that is spelled this way has the mark that groups thousands.
    pub(super) fn groups(self, text: &str) -> bool {
        text.contains(if self == Self::First { ',' } else { '.' })
    }

    fn of_dates(order: DateOrder) -> Self {
        if order == DateOrder::DayFirst { Self::First } else { Self::Second }
    }
}

impl Hints {
    pub(crate) fn new(format: &Format, delimiter: Option<u8>) -> Self {
        let numbers = format.decimal.map(|mark| {
            if mark == Decimal::Point { Convention::First } else { Convention::Second }
        });
        Self {
            ways: [numbers, format.dates.map(Convention::of_dates), None],
            trusts_points: delimiter.is_none_or(|delimiter| delimiter == b','),
            semicolons: delimiter == Some(b';'),
            one_style: delimiter.is_some(),
            missing: format.missing.clone(),
            wide: false,
        }
    }
}

/// How the values of a column are spelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub(crate) way: Convention,
    /// Whether the way is known well enough to read `1,234` as grouped, or `01/02/2024` at all.
    pub(crate) sure: bool,
    /// Whether, with no sure way, even `1.234` is refused.
    pub(crate) wary: bool,
    /// The earliest year that two digits stand for, if that is not the usual one.
    pub(crate) first_year: Option<u16>,
    /// The minutes ahead of UTC to which a date with a zone is moved.
    pub(crate) utc_offset: Option<i16>,
}

impl Style {
    pub(crate) fn sure(way: Convention) -> Self {
        Self { way, sure: true, wary: false, first_year: None, utc_offset: None }
    }

    /// The style that a model recorded.
    pub(crate) fn of(scale: Scale, reading: &Reading) -> Self {
        let (way, sure) = match (scale, reading.date_order) {
            (Scale::Number, _) if reading.decimal_comma => (Convention::Second, reading.thousands),
            (Scale::Number, _) => (Convention::First, reading.thousands),
            (_, order) => (order.map_or(Convention::First, Convention::of_dates), order.is_some()),
        };
        Self {
            way,
            sure,
            wary: false,
            first_year: reading.first_year,
            utc_offset: reading.utc_offset,
        }
    }

    pub(super) fn read(self, scale: Scale, value: Value) -> Option<f64> {
        let mut read = value.read(self.way)?;
        if let Some(first) = self.first_year.filter(|_| value.short_year) {
            read = date::in_century(read, first)?;
        }
        let as_decimal = || {
            scale == Scale::Number
                && !self.wary
                && [value.first, value.second].iter().flatten().all(|v| read.abs() <= v.abs())
        };
        (self.sure || !value.is_ambiguous() || as_decimal()).then_some(read)
    }

    /// Why a cell cannot be read, and what would help, with hints in braces.
    fn problem(self, scale: Scale, meaning: Meaning) -> &'static str {
        let value = match (meaning, scale) {
            (Meaning::On(found, value), _) if found == scale => value,
            (_, Scale::Number) => return "is not a number; correct it, or name it in {missing}",
            (_, Scale::Time) => {
                return "is not a time such as 15:04; correct it, or name it in {missing}";
            }
            (_, Scale::Date) => {
                return "is not a date such as 2024-01-31; correct it, or name it in {missing}";
            }
        };
        match (scale, value.proves()) {
            (Scale::Number, None) => {
                "can be read with a decimal point or comma; pass {decimal point} or {decimal comma}"
            }
            (_, None) => {
                "can be read with the day or the month first; pass {dates day-first} or {dates month-first}"
            }
            (Scale::Number, Some(Convention::First)) => {
                "has a decimal point, but the column is read with a decimal comma; correct it, or pass {decimal point}"
            }
            (Scale::Number, Some(Convention::Second)) => {
                "has a decimal comma, but the column is read with a decimal point; correct it, or pass {decimal comma}"
            }
            (_, Some(Convention::First)) => {
                "has the day first, but the column is read with the month first; correct it, or pass {dates day-first}"
            }
            (_, Some(Convention::Second)) => {
                "has the month first, but the column is read with the day first; correct it, or pass {dates month-first}"
            }
        }
    }
}

impl ColumnBuilder {
    /// The cells as values on `scale`, and the reading that a model should keep for them.
    pub(crate) fn into_values(
        self,
        profile: &Profile,
        scale: Scale,
        style: Style,
    ) -> Result<(Column, Reading), Error> {
        let mut grouped = self.parsed.as_ref().is_some_and(|parsed| parsed.grouped);
        let mut ordered = self.parsed.as_ref().is_some_and(|parsed| parsed.style.is_some());
        let mut percent = self.parsed.as_ref().is_some_and(|parsed| parsed.percent);
        let shift = 60.0 * f64::from(style.utc_offset.unwrap_or(0));
        let mut values = Vec::with_capacity(profile.meanings.len());
        for (code, &meaning) in profile.meanings.iter().enumerate() {
            let value = match meaning {
                Meaning::Missing => Some(f64::NAN),
                Meaning::On(found, value) if found == scale => {
                    ordered |= value.first != value.second;
                    grouped = grouped
                        || (value.first != value.second && style.way.groups(&self.text(code)));
                    percent = percent || self.spellings.raw(code).contains(&b'%');
                    style.read(scale, value).map(|read| value.zone.map_or(read, |_| read + shift))
                }
                Meaning::On(Scale::Time, value)
                    if scale == Scale::Number && self.spellings.raw(code)[0] == STORED_TIME =>
                {
                    value.first.map(|seconds| seconds / date::DAY)
                }
                Meaning::Word if scale == Scale::Number => number::of_boolean(&self.text(code)),
                _ => None,
            };
            values.push(
                value.ok_or_else(|| self.error(code, hinted(style.problem(scale, meaning))))?,
            );
        }
        let mut reading = Reading {
            missing: self.hints.missing,
            percent,
            first_year: style.first_year,
            utc_offset: style.utc_offset,
            ..Reading::default()
        };
        match (scale, style.way) {
            (Scale::Number, way) => {
                (reading.decimal_comma, reading.thousands) =
                    (ordered && way == Convention::Second, grouped)
            }
            (Scale::Time, _) => {}
            (Scale::Date, Convention::First) => {
                reading.date_order = ordered.then_some(DateOrder::DayFirst)
            }
            (Scale::Date, Convention::Second) => {
                reading.date_order = ordered.then_some(DateOrder::MonthFirst)
            }
        }
        let Some(mut parsed) = self.parsed else {
            return Ok((Column::coded(self.codes, values), reading));
        };
        if parsed.scale != scale {
            let (found, wanted) = (parsed.scale.noun(), scale.noun());
            return Err(
                crate::Fault::Cell(format!("it holds {found}s, not {wanted}s").into()).into()
            );
        }
        if shift != 0.0 && parsed.zones.is_some_and(Zones::are_given) {
            parsed.numbers.floats().iter_mut().for_each(|seconds| *seconds += shift);
        }
        for (row, code) in parsed.others {
            parsed.numbers.floats()[row as usize] = values[code as usize];
        }
        Ok((parsed.numbers.into_column(), reading))
    }
}
