//! The logistic model of one class against the others: its loss, and fitting its coefficients.

use std::sync::Arc;

use mofn_core::ClassId;
use mofn_core::kernel::with_vectors;
use rayon::prelude::*;

use crate::feature::{Feature, Shape};
use crate::math::{Matrix, inner, logistic, total};
use crate::rows::Rows;

/// A score before its coefficients are rounded to points. Its first feature is the constant.
#[derive(Clone)]
pub(crate) struct Score {
    pub features: Vec<Arc<Feature>>,
    /// The log odds that each feature adds.
    pub coefficients: Vec<f64>,
}

impl Score {
    /// The same score with no ramp that has no log odds, and with one item for any that hold on the
    /// same examples.
    pub fn merged(self) -> Self {
        let mut merged = Self { features: Vec::new(), coefficients: Vec::new() };
        for (feature, coefficient) in self.features.into_iter().zip(self.coefficients) {
            match merged.features.iter().position(|earlier| earlier.is_twin_of(&feature)) {
                Some(twin) => merged.coefficients[twin] += coefficient,
                None if coefficient == 0.0 && matches!(feature.shape, Shape::Ramp(_)) => {}
                None => {
                    merged.features.push(feature);
                    merged.coefficients.push(coefficient);
                }
            }
        }
        merged
    }
}

/// Telling one class from the others, given their scores.
pub(crate) struct Problem<'a> {
    pub rows: &'a Rows,
    pub class: ClassId,
    /// What the other classes' scores add to the log odds at each position. Empty for two classes.
    pub offset: Vec<f32>,
    /// The precision of the prior on a coefficient.
    pub ridge: f64,
}

/// A score, and how it fares.
#[derive(Clone)]
pub(crate) struct Fit {
    pub score: Score,
    /// The log loss, in nats.
    pub loss: f64,
    /// The loss with the ridge penalty.
    pub penalised: f64,
    /// The score at each position.
    pub values: Vec<f32>,
    /// At each position, 1 or 0 for the class, less its probability.
    pub residual: Vec<f32>,
    /// The slope of the log likelihood along each coefficient.
    pub gradient: Vec<f64>,
}

/// The positions that are worked on at once, while they are in the cache.
const CHUNK: usize = 2048;
/// The work that is worth handing to another thread, in features of a chunk. The loss takes as long as 8.
const WORTH_SHARING: usize = 40;

impl Problem<'_> {
    /// 1 where the word of positions is of the class, and otherwise -1.
    #[inline(always)]
    pub fn sign(&self, word: usize) -> f32 {
        if self.rows.class[word] == self.class { 1.0 } else { -1.0 }
    }

    /// The log loss at a position, for each unit of its weight, if the score there is `value`.
    pub fn loss_at(&self, position: usize, value: f32) -> f32 {
        let offset = self.offset.get(position).unwrap_or(&0.0);
        logistic(self.sign(position / 64) * (value + offset)).0
    }

    pub fn measure(&self, score: Score) -> Fit {
        let (mut values, mut residual) = (vec![0.0; self.rows.len()], vec![0.0; self.rows.len()]);
        let chunks = values.par_chunks_mut(CHUNK).zip(residual.par_chunks_mut(CHUNK));
        let least = WORTH_SHARING.div_ceil(score.features.len() + 8);
        let parts: Vec<(f64, Vec<f64>)> = (chunks.enumerate().with_min_len(least))
            .map(|(chunk, (values, residual))| {
                with_vectors(
                    #[inline(always)]
                    || self.measure_chunk(&score, chunk * CHUNK, values, residual),
                )
            })
            .collect();
        let loss: f64 = parts.iter().map(|part| part.0).sum();
        let slope = |j: usize| parts.iter().map(|part| part.1[j]).sum();
        let gradient = (0..score.features.len()).map(slope).collect();
        let squares = score.features.iter().zip(&score.coefficients).map(|(f, c)| f.spread * c * c);
        let penalised = loss + self.ridge * squares.sum::<f64>() / 2.0;
        Fit { score, loss, penalised, values, residual, gradient }
    }

    #[inline(always)]
    fn measure_chunk(
        &self,
        score: &Score,
        start: usize,
        values: &mut [f32],
        residual: &mut [f32],
    ) -> (f64, Vec<f64>) {
        for (feature, &coefficient) in score.features.iter().zip(&score.coefficients) {
            feature.add_to(start, values, coefficient as f32);
        }
        let (mut losses, mut weighted) = ([0.0; 64], [[0.0; 64]; CHUNK / 64]);
        let words = values.as_chunks::<64>().0.iter().zip(residual.as_chunks_mut::<64>().0);
        for (((values, residual), weighted), word) in words.zip(&mut weighted).zip(start / 64..) {
            let offset = self.offset.as_chunks::<64>().0.get(word).unwrap_or(&[0.0; 64]);
            let (sign, weight) = (self.sign(word), &self.rows.weight.as_chunks::<64>().0[word]);
            for i in 0..64 {
                let (loss, wrong) = logistic(sign * (values[i] + offset[i]));
                losses[i] += weight[i] * loss;
                residual[i] = sign * wrong;
                weighted[i] = sign * wrong * weight[i];
            }
        }
        let mut gradient = Vec::with_capacity(score.features.len());
        for feature in &score.features {
            gradient.push(feature.dot(start, &weighted.as_flattened()[..values.len()]));
        }
        (total(losses), gradient)
    }

    /// The slope of the penalised log likelihood along each coefficient.
    fn ascent(&self, fit: &Fit) -> Vec<f64> {
        let terms = fit.score.features.iter().zip(&fit.score.coefficients).zip(&fit.gradient);
        terms.map(|((feature, c), slope)| slope - self.ridge * feature.spread * c).collect()
    }

    /// Improves a fit by the BFGS method, given roughly the inverse of the curvature there.
    pub fn improved(&self, fit: Fit, inverse: Matrix) -> Fit {
        self.improved_to(f64::MIN, fit, inverse)
    }

    /// The same, but no further than to a penalised loss of `goal`.
    pub fn improved_to(&self, goal: f64, mut fit: Fit, mut inverse: Matrix) -> Fit {
        /// The most times that the loss is measured.
        const MOST_STEPS: usize = 8;
        /// The most log odds of one step. Examples that are surely wrong have a slope and no curvature.
        const LONGEST: f64 = 4.0;
        let enough = 0.02 + 2e-5 * fit.loss;
        let mut length = 1.0;
        for _ in 0..MOST_STEPS {
            let ascent = self.ascent(&fit);
            let mut step = inverse.times(&ascent);
            let longest = step.iter().fold(LONGEST, |most, s| most.max(s.abs()));
            step.iter_mut().for_each(|s| *s *= length * LONGEST / longest);
            let promised = inner(&step, &ascent) / 2.0;
            if promised.is_nan() || promised < enough || fit.penalised <= goal {
                break;
            }
            let mut score = fit.score.clone();
            score.coefficients.iter_mut().zip(&step).for_each(|(c, step)| *c += step);
            let next = self.measure(score);
            let change: Vec<f64> =
                ascent.iter().zip(self.ascent(&next)).map(|(old, new)| old - new).collect();
            let bend = inner(&step, &change);
            if bend > 0.0 {
                let mapped = inverse.times(&change);
                inverse.add_outer((1.0 + inner(&change, &mapped) / bend) / bend, &step, &step);
                inverse.add_outer(-1.0 / bend, &mapped, &step);
                inverse.add_outer(-1.0 / bend, &step, &mapped);
            }
            if next.penalised < fit.penalised {
                (fit, length) = (next, 1.0);
            } else {
                length *= 0.6;
            }
        }
        fit
    }
}
