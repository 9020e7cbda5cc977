//! Multinomial logistic regression with a few slopes, by Newton's method.

use rayon::prelude::*;

use super::odds::softmax;

/// Newton's method doubles its correct digits with each step, once it is near.
const ITERATIONS: usize = 50;
/// The gain in nats below which another step would change no printed digit.
const SETTLED: f64 = 1e-7;
/// The observations that one thread sums. The parts are added in order, whatever the threads.
const PART: usize = 2048;

/// Rows of one class that have the same features.
#[derive(Clone, Debug)]
pub(super) struct Observation {
    pub(super) features: Vec<f64>,
    pub(super) class: usize,
    pub(super) weight: f64,
}

/// A Student's t prior, whose penalty is `weight / 2 * ln(1 + tightness * slope²)`. It draws a weak
/// slope toward 0, and leaves a strong one nearly alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ridge {
    pub(super) weight: f64,
    pub(super) tightness: f64,
}

/// Each class has an intercept. Each feature adds to one class, with a slope that others may share.
#[derive(Debug)]
pub(super) struct Regression {
    pub(super) classes: usize,
    /// For each feature, its class and its slope.
    pub(super) features: Vec<(usize, usize)>,
    /// The prior on each slope.
    pub(super) ridges: Vec<Ridge>,
    /// They include some weight for every class.
    pub(super) observations: Vec<Observation>,
}

#[derive(Debug)]
pub(super) struct Fit {
    pub(super) intercepts: Vec<f64>,
    pub(super) slopes: Vec<f64>,
    /// The log loss and the ridges' penalty, in nats.
    pub(super) loss: f64,
}

/// The loss at some parameters (intercepts and then slopes), with its derivatives.
struct Surface {
    loss: f64,
    gradient: Vec<f64>,
    /// The lower triangle.
    curvature: Vec<Vec<f64>>,
}

impl Regression {
    /// The best fit in which no slope is below 0.
    pub(super) fn fit(&self) -> Fit {
        let mut free = vec![true; self.ridges.len()];
        loop {
            let fit = self.fit_with(&free);
            if !fit.slopes.iter().any(|&slope| slope < 0.0) {
                return fit;
            }
            free.iter_mut().zip(fit.slopes).for_each(|(free, slope)| *free &= slope >= 0.0);
        }
    }

    /// The best fit in which the slopes that are not `free` are 0.
    fn fit_with(&self, free: &[bool]) -> Fit {
        let mut at = self.start(free);
        let features = self.features.iter().copied().enumerate();
        let features: Vec<_> = features.filter(|&(_, (_, slope))| free[slope]).collect();
        let mut surface = self.surface(&at, &features);
        for _ in 0..ITERATIONS {
            let step = solve(std::mem::take(&mut surface.curvature), surface.gradient.clone());
            if dot(&step, &surface.gradient) < SETTLED {
                break;
            }
            let mut tries = (0..30).map(|halvings| {
                let moved =
                    at.iter().zip(&step).map(|(at, step)| at - step / f64::from(1 << halvings));
                let moved: Vec<f64> = moved.collect();
                (self.surface(&moved, &features), moved)
            });
            let Some(better) = tries.find(|(tried, _)| tried.loss < surface.loss) else { break };
            (surface, at) = better;
        }
        let slopes = at.split_off(self.classes);
        Fit { intercepts: at, slopes, loss: surface.loss }
    }

    /// Parameters to start from. The first steps need no precision, so many observations are thinned.
    fn start(&self, free: &[bool]) -> Vec<f64> {
        const THINNING: usize = 8;
        if self.observations.len() <= 2 * PART.max(self.classes) {
            let mut totals = vec![0.0; self.classes];
            self.observations.iter().for_each(|rows| totals[rows.class] += rows.weight);
            let flat = std::iter::repeat_n(0.0, self.ridges.len());
            return totals.into_iter().map(f64::ln).chain(flat).collect();
        }
        let mut is_seen = vec![false; self.classes];
        let thinned = self.observations.iter().enumerate().filter_map(|(place, rows)| {
            let is_first = !std::mem::replace(&mut is_seen[rows.class], true);
            let weight = rows.weight * if is_first { 1.0 } else { THINNING as f64 };
            (is_first || place % THINNING == 0).then(|| Observation { weight, ..rows.clone() })
        });
        let (features, ridges) = (self.features.clone(), self.ridges.clone());
        let rough =
            Self { observations: thinned.collect(), features, ridges, ..*self }.fit_with(free);
        [rough.intercepts, rough.slopes].concat()
    }

    fn surface(&self, at: &[f64], features: &[(usize, (usize, usize))]) -> Surface {
        let parts = self.observations.par_chunks(PART).map(|part| self.part(part, at, features));
        let mut whole = self.part(&[], at, features);
        let Surface { loss, gradient, curvature } = &mut whole;
        for part in parts.collect::<Vec<_>>() {
            *loss += part.loss;
            let sums = gradient.iter_mut().chain(curvature.iter_mut().flatten());
            sums.zip(part.gradient.iter().chain(part.curvature.iter().flatten()))
                .for_each(|(sum, term)| *sum += term);
        }
        for (slope, ridge) in (self.classes..).zip(&self.ridges) {
            let stretch = 1.0 + ridge.tightness * at[slope] * at[slope];
            let precision = ridge.weight * ridge.tightness / stretch;
            *loss += ridge.weight / 2.0 * stretch.ln();
            gradient[slope] += precision * at[slope];
            curvature[slope][slope] += precision;
        }
        // Adding one number to every intercept changes nothing, so the first is held still.
        curvature[0][0] = 1.0;
        curvature[1..].iter_mut().for_each(|row| row[0] = 0.0);
        gradient[0] = 0.0;
        whole
    }

    /// The log loss of some of the observations, with its derivatives.
    fn part(
        &self,
        observations: &[Observation],
        at: &[f64],
        features: &[(usize, (usize, usize))],
    ) -> Surface {
        let (classes, size) = (self.classes, at.len());
        let mut curvature: Vec<Vec<f64>> = (1..=size).map(|row| vec![0.0; row]).collect();
        let (mut loss, mut gradient) = (0.0, vec![0.0; size]);
        // For each class, the derivatives of its log weight: by which slope, and from which feature.
        let mut of_class = vec![Vec::new(); classes];
        features.iter().for_each(|&(x, (class, slope))| of_class[class].push((classes + slope, x)));
        // The classes' probabilities, and then the mean derivative by each slope.
        let mut mean = vec![0.0; size];
        for &Observation { features: ref x, class: actual, weight } in observations {
            for (class, slopes) in of_class.iter().enumerate() {
                mean[class] = at[class] + slopes.iter().map(|&(s, f)| at[s] * x[f]).sum::<f64>();
            }
            let own = mean[actual];
            let (most, total) = softmax(&mut mean[..classes]);
            loss += weight * (most + total.ln() - own);
            mean[classes..].fill(0.0);
            for (class, slopes) in of_class.iter().enumerate() {
                let (share, wanted) = (mean[class], f64::from(class == actual));
                gradient[class] += weight * (share - wanted);
                curvature[class][class] += weight * share;
                for &(slope, feature) in slopes {
                    mean[slope] += share * x[feature];
                    gradient[slope] += weight * (share - wanted) * x[feature];
                    let part = weight * share * x[feature];
                    curvature[slope][class] += part;
                    for &(other, f) in slopes.iter().filter(|&&(other, _)| other <= slope) {
                        curvature[slope][other] += part * x[f];
                    }
                }
            }
            for (row, &factor) in curvature.iter_mut().zip(&mean) {
                row.iter_mut().zip(&mean).for_each(|(cell, mean)| *cell -= weight * factor * mean);
            }
        }
        Surface { loss, gradient, curvature }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Solves a positive definite system, given as its lower triangle, by Cholesky's method.
fn solve(mut lower: Vec<Vec<f64>>, mut right: Vec<f64>) -> Vec<f64> {
    for i in 0..right.len() {
        let (earlier, row) = lower.split_at_mut(i);
        let row = &mut row[0];
        for (j, above) in earlier.iter().enumerate() {
            row[j] = (row[j] - dot(&row[..j], above)) / above[j];
        }
        row[i] = (row[i] - dot(&row[..i], &row[..i])).max(1e-12).sqrt();
        right[i] = (right[i] - dot(&row[..i], &right)) / row[i];
    }
    for (i, row) in lower.iter().enumerate().rev() {
        right[i] /= row[i];
        (0..i).for_each(|j| right[j] -= row[j] * right[i]);
    }
    right
}
