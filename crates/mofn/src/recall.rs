//! Meeting a least recall, by weighting its class just enough.

use mofn_core::{ClassId, Model};

use crate::options::few_digits;
use crate::{LearnError, Learned};

/// How many times the range of weights is halved, once it holds the answer.
const HALVINGS: usize = 5;
/// The factor between the first weights tried.
const STRIDE: f64 = 3.0;
/// A weight past which any table's class outweighs all the others.
const HEAVIEST: f64 = 1e15;

/// The model with the fewest errors among those that find `least` of `class`. `learn` learns with
/// the class's weight multiplied by a factor, and `balance` is the factor that would balance it.
pub(crate) fn meeting(
    class: ClassId,
    least: f64,
    balance: f64,
    learn: impl Fn(f64) -> Result<Learned, LearnError>,
) -> Result<Option<Learned>, LearnError> {
    let mut best: Option<(f64, Learned)> = None;
    let mut meets = |factor: f64| {
        let learned = learn(factor)?;
        let (recall, errors) = record(&learned.model, class);
        if recall >= least && best.as_ref().is_none_or(|best| errors < best.0) {
            best = Some((errors, learned));
        }
        Ok::<_, LearnError>(recall >= least)
    };
    if !meets(1.0)? {
        let (mut low, mut high) = (1.0, few_digits(balance.max(STRIDE)));
        while !meets(high)? && high < HEAVIEST {
            (low, high) = (high, few_digits(high * STRIDE));
        }
        for _ in 0..HALVINGS {
            let middle = few_digits((low * high).sqrt());
            *(if meets(middle)? { &mut high } else { &mut low }) = middle;
        }
    }
    Ok(best.map(|best| best.1))
}

/// The recall of `class` on the training rows, and the weight of all the errors.
pub(crate) fn record(model: &Model, class: ClassId) -> (f64, f64) {
    let (mut found, mut all, mut errors) = (0.0, 0.0, 0.0);
    for (place, rule) in
        model.statistics().iter().flat_map(|statistics| statistics.rules.iter().enumerate())
    {
        let (weights, predicted) = (&rule.decided.classes, model.class_at(place));
        all += weights[class.index()];
        found += if predicted == class { weights[class.index()] } else { 0.0 };
        errors += weights.iter().sum::<f64>() - weights[predicted.index()];
    }
    (if all > 0.0 { found / all } else { 1.0 }, errors)
}
