//! Noticing that a column has percent signs where the model's had none, or the reverse.
//!
//! `13%` is 0.13, so either slip puts every row on one side of a threshold.

use crate::{Error, Place};

/// What the first rows of a numeric column hold.
#[derive(Default)]
pub(crate) struct Percents {
    /// The first cell with a sign, and the first plain one above 1.
    signed: Option<(Place, String)>,
    large: Option<(Place, String)>,
    /// The size of each value that is not 0.
    sizes: Vec<f64>,
}

impl Percents {
    pub(crate) fn add(&mut self, place: Place, text: &str, value: f64) {
        if text.contains('%') {
            self.signed.get_or_insert_with(|| (place, text.to_owned()));
        } else if value.abs() > 1.0 {
            self.large.get_or_insert_with(|| (place, text.to_owned()));
        }
        self.sizes.extend((value != 0.0).then_some(value.abs()));
    }

    /// Refuses a column in which `13` stands beside `13%`.
    pub(crate) fn check_alike(&self) -> Result<(), Error> {
        match (&self.signed, &self.large) {
            (Some(_), Some((place, text))) => Err(Error::cell(
                *place,
                text,
                "has no % sign, as other cells in the column have; write them all one way",
            )),
            _ => Ok(()),
        }
    }

    /// Refuses cells that do not suit a model, which `learned_signs` or not and has this largest
    /// `threshold` on the column.
    pub(crate) fn check(&self, learned_signs: bool, threshold: f64) -> Result<(), Error> {
        self.check_alike()?;
        let beyond = self.sizes.iter().filter(|&&size| size >= threshold.max(1.0)).count();
        match (&self.signed, &self.large) {
            (Some((place, text)), _) if !learned_signs && threshold > 1.0 && beyond == 0 => {
                let problem = format!(
                    "has a % sign, which divides it by 100, but the model compares this column with {threshold}; \
                     remove the signs, or if that is meant, declare the column as percent in the rules"
                );
                Err(Error::cell(*place, text, problem))
            }
            (_, Some((place, text))) if learned_signs && 2 * beyond > self.sizes.len() => {
                let problem = "has no % sign, but the model learned from cells that had one; \
                               add the signs, or divide the numbers by 100";
                Err(Error::cell(*place, text, problem))
            }
            _ => Ok(()),
        }
    }
}
