//! A growing column of numbers, kept small.

use mofn_core::{Codes, Column};

use crate::cell::number::{POWERS, Plain};

const MISSING: i32 = i32::MIN;
/// More decimal places than this leave no room in 32 bits.
const MOST_PLACES: usize = 9;

/// Numbers, in four bytes each while they all have few digits. NaN is missing.
#[derive(Debug)]
pub(crate) enum Numbers {
    /// Each number times ten to the power of `places`.
    Fixed {
        units: Vec<i32>,
        places: usize,
    },
    Float(Vec<f64>),
}

fn fixed(units: i64, more_places: usize) -> Option<i32> {
    let units = units.checked_mul(POWERS[more_places] as i64)?;
    i32::try_from(units).ok().filter(|&units| units != MISSING)
}

fn float(units: i32, places: usize) -> f64 {
    if units == MISSING { f64::NAN } else { Plain { units: units.into(), places }.value() }
}

impl Numbers {
    pub(super) fn compact() -> Self {
        Self::Fixed { units: Vec::new(), places: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Fixed { units, .. } => units.len(),
            Self::Float(numbers) => numbers.len(),
        }
    }

    pub(super) fn reserve(&mut self, more: usize) {
        match self {
            Self::Fixed { units, .. } => units.reserve(more),
            Self::Float(numbers) => numbers.reserve(more),
        }
    }

    #[inline(always)]
    pub(super) fn push_plain(&mut self, plain: Plain) {
        if let Self::Fixed { units, places } = self
            && let Some(scaled) =
                places.checked_sub(plain.places).and_then(|more| fixed(plain.units, more))
        {
            units.push(scaled);
        } else {
            self.push(plain.value());
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, number: f64) {
        match self {
            Self::Float(numbers) => numbers.push(number),
            Self::Fixed { .. } => self.push_to_fixed(number),
        }
    }

    fn push_to_fixed(&mut self, number: f64) {
        while let Self::Fixed { units, places } = self {
            let nearest = (number * POWERS[*places] + 0.5f64.copysign(number)) as i32;
            let scaled = if number.is_nan() { MISSING } else { nearest };
            if number.is_nan() || float(scaled, *places) == number {
                return units.push(scaled);
            }
            let has_room = |&units: &i32| units == MISSING || fixed(units.into(), 1).is_some();
            if *places < MOST_PLACES && units.iter().all(has_room) {
                units.iter_mut().filter(|units| **units != MISSING).for_each(|units| *units *= 10);
                *places += 1;
            } else {
                self.floats();
            }
        }
        self.floats().push(number);
    }

    /// The numbers, from now on in eight bytes each.
    pub(crate) fn floats(&mut self) -> &mut Vec<f64> {
        if let Self::Fixed { units, places } = self {
            *self = Self::Float(units.iter().map(|&units| float(units, *places)).collect());
        }
        match self {
            Self::Float(numbers) => numbers,
            Self::Fixed { .. } => unreachable!("just converted"),
        }
    }

    /// The column, coded where a table of every number in its range is smaller than the cells.
    pub(crate) fn into_column(mut self) -> Column {
        if let Self::Fixed { units, places } = &self {
            let present = || units.iter().copied().filter(|&units| units != MISSING);
            let (least, most) = (present().min().unwrap_or(0), present().max().unwrap_or(0));
            let range = most.abs_diff(least) as usize + 1;
            if range <= units.len() / 2 {
                let code = |&units: &i32| {
                    if units == MISSING { range as u32 } else { units.abs_diff(least) }
                };
                let values = (least..=most).chain([MISSING]).map(|units| float(units, *places));
                return Column::coded(Codes::below(range + 1, units.iter().map(code)), values);
            }
        }
        Column::plain(std::mem::take(self.floats()))
    }
}
