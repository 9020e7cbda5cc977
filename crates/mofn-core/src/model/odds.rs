//! Probabilities, as data that any program can compute them from.

use crate::{AttributeId, ClassId, Error, Model};

/// How probable each class is for the rows that one rule decides.
///
/// A class's log weight is its [`start`](Self::start) plus what its [`grades`](Self::grades) add. Its
/// probability is the exponential of that, over the sum of those of all classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Odds {
    /// The log weight of each class, before any grade.
    pub start: Vec<f64>,
    /// What the values of counts and scores add.
    pub grades: Vec<Grade>,
}

/// What a count or a score adds to the log weight of one class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grade {
    /// The count or score.
    pub attribute: AttributeId,
    /// The class.
    pub class: ClassId,
    /// What is added for each point, or just once where there is an `at_least`.
    pub log_odds: f64,
    /// The value from which on it is added.
    pub at_least: Option<i32>,
}

impl Grade {
    /// How many times its log odds are added at `value`.
    #[inline]
    pub fn times(&self, value: f64) -> f64 {
        self.at_least.map_or(value, |least| f64::from(value >= f64::from(least)))
    }
}

impl Odds {
    /// The probability of each class for a row, given the `value` of each count or score in it.
    pub fn probabilities(&self, value: impl Fn(AttributeId) -> f64) -> Vec<f64> {
        let mut probabilities = Vec::new();
        self.write_probabilities(value, &mut probabilities);
        probabilities
    }

    /// The same, in place of what `out` holds.
    #[inline]
    pub fn write_probabilities(&self, value: impl Fn(AttributeId) -> f64, out: &mut Vec<f64>) {
        out.clone_from(&self.start);
        for grade in &self.grades {
            out[grade.class.index()] += grade.log_odds * grade.times(value(grade.attribute));
        }
        softmax(out);
    }

    /// Checks that odds from a file fit `model`.
    pub(super) fn check(&self, model: &Model) -> Result<(), Error> {
        let sound = |number: &f64| number.abs() < 1e100;
        let fits = self.start.len() == model.target().classes.len()
            && self.start.iter().all(sound)
            && self
                .grades
                .iter()
                .all(|g| sound(&g.log_odds) && model.schema().is_score(g.attribute));
        if fits { Ok(()) } else { Err(Error::invalid("odds", "they do not fit the rules")) }
    }
}

/// Turns log weights into probabilities, and gives the greatest log weight and the sum of the weights
/// over the greatest.
pub(super) fn softmax(weights: &mut [f64]) -> (f64, f64) {
    let most = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    weights.iter_mut().for_each(|weight| *weight = (*weight - most).exp());
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    (most, total)
}
