//! The log likelihood near a fit, as a quadratic in the coefficients of some features.

use std::sync::Arc;

use mofn_core::Bits;
use mofn_core::kernel::{ones, with_vectors};
use rayon::prelude::*;

use crate::feature::{Feature, gather};
use crate::histogram::{Sums, added};
use crate::logistic::{Fit, Problem};
use crate::math::{LANES, Matrix, total};

/// The examples that a fit is unsure or wrong about, and a sample of the rest.
///
/// An example that is surely right has next to no slope or curvature, so one in many can stand for
/// them all. This is local case-control sampling.
pub(crate) struct WorkingSet {
    pub positions: Vec<u32>,
    pub set: Bits,
    /// At each position of the set, the slope and the curvature of its log likelihood.
    pub slopes: Vec<Sums>,
    /// Their total.
    pub total: Sums,
}

impl WorkingSet {
    pub fn new(problem: &Problem<'_>, fit: &Fit) -> Self {
        /// About the most examples that are taken, if there are two classes. Each of more has half.
        const MOST: usize = 16_384;
        /// The residual from which an example is always taken, if there is room.
        const SURE: f32 = 0.03;
        let most = if problem.offset.is_empty() { MOST } else { MOST / 2 };
        let weight = &problem.rows.weight;
        let taken = |sure: f32| {
            let mut sums = [0.0; 64];
            let words = fit.residual.as_chunks::<64>().0.iter().zip(weight.as_chunks::<64>().0);
            with_vectors(
                #[inline(always)]
                || {
                    for (residual, weight) in words {
                        for i in 0..64 {
                            let size = if weight[i] > 0.0 { residual[i].abs() } else { 0.0 };
                            sums[i] += if size < sure { size } else { sure };
                        }
                    }
                },
            );
            total(sums) as f32 / sure
        };
        let mut sure = SURE;
        while weight.len() > most && taken(sure) > most as f32 {
            sure *= 1.5;
        }

        let mut positions = Vec::with_capacity(most.min(weight.len()));
        let (mut slopes, mut words) = (vec![[0.0; 2]; weight.len()], Vec::new());
        let mut due = 0.5;
        let chunks = fit.residual.as_chunks::<64>().0.iter().zip(weight.as_chunks::<64>().0);
        for ((residual, weight), slopes) in chunks.zip(slopes.as_chunks_mut::<64>().0) {
            let (mut chances, mut word) = ([0.0; 64], 0);
            for i in 0..64 {
                let size = residual[i].abs();
                let chance = if size < sure { size / sure } else { 1.0 };
                let standing = weight[i] / (chance + f32::MIN_POSITIVE);
                slopes[i] = [standing * residual[i], standing * size * (1.0 - size)];
                chances[i] = if weight[i] > 0.0 { chance } else { 0.0 };
            }
            // Positions are in random order, so taking them at even steps of chance is fair.
            let mut passed = 0;
            for (i, chance) in chances.into_iter().enumerate() {
                due += chance;
                word |= u64::from(due as i32 > passed) << i;
                passed = due as i32;
            }
            due -= passed as f32;
            words.push(word);
        }
        // A set as long as the space's own is selected from without a copy.
        words.resize(problem.rows.space.all().words().len(), 0);
        let set = Bits::from_words(words);
        set.iter().for_each(|position| positions.push(position as u32));
        let total = added(positions.iter().map(|&position| slopes[position as usize]));
        Self { positions, set, slopes, total }
    }

    /// The examples of a part of the set, and their total, as if the item that holds on some positions
    /// had none of its log odds.
    pub fn among(&self, part: &Bits, item: Option<(&Bits, f32)>) -> (Vec<(u32, Sums)>, Sums) {
        let (holds, coefficient) = item.map_or((&[][..], 0.0), |(set, c)| (set.words(), c));
        let (mut examples, mut slope, mut curvature) = (Vec::with_capacity(part.count()), 0.0, 0.0);
        let words = part.words().iter().zip(self.slopes.as_chunks::<64>().0);
        for (word, (&bits, slopes)) in words.enumerate() {
            let holds = holds.get(word).unwrap_or(&0);
            for bit in ones(bits) {
                // Whether the item holds is a toss-up, so no branch depends on it.
                let [g, h] = slopes[bit % 64];
                let g = g + h * [0.0, coefficient][(holds >> bit & 1) as usize];
                (slope, curvature) = (slope + g, curvature + h);
                examples.push(((64 * word + bit) as u32, [g, h]));
            }
        }
        (examples, [slope, curvature])
    }

    /// Its examples, with their slope and curvature as if some items had no log odds.
    pub fn without(&self, items: &[(&Arc<Feature>, &f64)]) -> Vec<(u32, [f32; 2])> {
        let example = |&position: &u32| {
            let [g, h] = self.slopes[position as usize];
            let own = items.iter().map(|&(feature, &c)| c as f32 * feature.at(position as usize));
            (position, [g + h * own.sum::<f32>(), h])
        };
        self.positions.iter().map(example).collect()
    }
}

/// The penalised log likelihood at coefficients `c` is about `linear·c - c·curvature·c / 2`, plus
/// a constant.
pub(crate) struct Quadratic {
    pub curvature: Matrix,
    pub linear: Vec<f64>,
}

impl Quadratic {
    /// The quadratic around `fit` over `features`, which begin with the fit's own.
    pub fn new(
        problem: &Problem<'_>,
        fit: &Fit,
        working: &WorkingSet,
        features: &[Arc<Feature>],
    ) -> Self {
        /// The share of a feature's curvature that is added, to outweigh the error of rounding.
        const JITTER: f64 = 2e-5;
        let mut curvature = gram(working, features);
        let weighted: Vec<f32> =
            fit.residual.iter().zip(&problem.rows.weight).map(|(r, w)| r * w).collect();
        let slope = |j: usize| {
            fit.gradient.get(j).copied().unwrap_or_else(|| {
                with_vectors(
                    #[inline(always)]
                    || features[j].dot(0, &weighted),
                )
            })
        };
        for j in 0..features.len() {
            curvature[(j, j)] = curvature[(j, j)] * (1.0 + JITTER) + 1e-6;
        }
        let mut linear = curvature.times(&fit.score.coefficients);
        for (j, feature) in features.iter().enumerate() {
            linear[j] += slope(j);
            curvature[(j, j)] += problem.ridge * feature.spread;
        }
        Self { curvature, linear }
    }

    /// The curvature that two features share beyond the constant.
    pub fn covariance(&self, i: usize, j: usize) -> f64 {
        let curvature = &self.curvature;
        curvature[(i, j)] - curvature[(i, 0)] * curvature[(0, j)] / curvature[(0, 0)]
    }

    /// The quadratic over the first `count` features alone.
    pub fn part(&self, count: usize) -> Self {
        let curvature = Matrix::from_fn(count, |i, j| self.curvature[(i, j)]);
        Self { curvature, linear: self.linear[..count].to_vec() }
    }

    /// The curvature with the linear term as a last row and column, and the first `count` features
    /// swept in. The last column then holds their coefficients.
    pub fn swept(&self, count: usize) -> Matrix {
        let last = self.linear.len();
        let mut table = Matrix::from_fn(last + 1, |i, j| match (i == last, j == last) {
            (false, false) => self.curvature[(i, j)],
            (true, true) => 0.0,
            _ => self.linear[i.min(j)],
        });
        (0..count).for_each(|j| table.sweep(j));
        table
    }
}

/// The products of each two features, weighted by curvature.
fn gram(working: &WorkingSet, features: &[Arc<Feature>]) -> Matrix {
    /// The examples whose features are held at once.
    const CHUNK: usize = 1024;
    let size = features.len().next_multiple_of(TILE);
    let of_chunk = |positions: &[u32]| {
        let length = positions.len().next_multiple_of(LANES);
        let mut roots = Vec::from_iter(positions.iter().map(|&p| working.slopes[p as usize][1]));
        roots.iter_mut().for_each(|curvature| *curvature = curvature.sqrt());
        let mut columns = vec![0.0; size * length];
        with_vectors(
            #[inline(always)]
            || gather(features, positions, &roots, &mut columns, length),
        );
        let columns: Vec<_> = columns.chunks_exact(length).map(|c| c.as_chunks().0).collect();
        with_vectors(
            #[inline(always)]
            || products(&columns),
        )
    };
    let parts: Vec<Vec<f32>> = working.positions.par_chunks(CHUNK).map(of_chunk).collect();
    let mut sums = vec![0.0; size * size];
    for part in parts {
        sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += f64::from(part));
    }
    Matrix::from_fn(features.len(), |i, j| sums[i.max(j) * size + i.min(j)])
}

/// The columns that are multiplied with two others at once, from registers.
const TILE: usize = 4;

/// The dot products of each two columns, in the lower triangle of a square.
#[inline(always)]
fn products(columns: &[&[[f32; LANES]]]) -> Vec<f32> {
    let size = columns.len();
    let mut square = vec![0.0; size * size];
    for i in (0..size).step_by(2) {
        for j in (0..=i).step_by(TILE) {
            // Named sums stay in registers, where an array of them would not.
            let [mut s0, mut s1, mut s2, mut s3, mut t0, mut t1, mut t2, mut t3] =
                [[0.0; LANES]; 8];
            let length = columns[i].len();
            let (x, y) = (&columns[i][..length], &columns[i + 1][..length]);
            let (a, b) = (&columns[j][..length], &columns[j + 1][..length]);
            let (c, d) = (&columns[j + 2][..length], &columns[j + 3][..length]);
            for step in 0..length {
                let (x, y, a, b, c, d) =
                    (&x[step], &y[step], &a[step], &b[step], &c[step], &d[step]);
                (s0, s1) = (add_product(s0, x, a), add_product(s1, x, b));
                (s2, s3) = (add_product(s2, x, c), add_product(s3, x, d));
                (t0, t1) = (add_product(t0, y, a), add_product(t1, y, b));
                (t2, t3) = (add_product(t2, y, c), add_product(t3, y, d));
            }
            let sums = [[s0, s1, s2, s3], [t0, t1, t2, t3]];
            for a in 0..2 {
                for b in 0..TILE {
                    square[(i + a) * size + j + b] = total(sums[a][b]) as f32;
                }
            }
        }
    }
    square
}

#[inline(always)]
fn add_product(mut sums: [f32; LANES], a: &[f32; LANES], b: &[f32; LANES]) -> [f32; LANES] {
    for lane in 0..LANES {
        sums[lane] += a[lane] * b[lane];
    }
    sums
}
