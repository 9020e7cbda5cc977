//! Arithmetic on long vectors, in a fixed order so that every processor gives the same bits.

use mofn_core::kernel::fast_log2;

/// How many partial sums are kept side by side.
pub(crate) const LANES: usize = 16;

/// `e` to the power of `x`, to about one part in a million, for `x` within ±80.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    /// Adding this rounds to a whole number, which is then in the low bits.
    const SHIFT: f32 = 12_582_912.0;
    let shifted = x * std::f32::consts::LOG2_E + SHIFT;
    let r = x - (shifted - SHIFT) * std::f32::consts::LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (0.166_666_67 + r * (0.041_9 + r * 0.008_37))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// The natural logarithm of a positive `x`.
#[inline(always)]
pub(crate) fn ln(x: f32) -> f32 {
    fast_log2(x) * std::f32::consts::LN_2
}

/// `x` within ±`most`, in a form that vectorises.
#[inline(always)]
pub(crate) fn within(x: f32, most: f32) -> f32 {
    let x = if x > most { most } else { x };
    if x < -most { -most } else { x }
}

/// The log loss of an example whose own class has log odds `margin`, and the probability of the
/// other class.
#[inline(always)]
pub(crate) fn logistic(margin: f32) -> (f32, f32) {
    let small = exp(-within(margin, 40.0).abs());
    let (straight, wrong) = if margin < 0.0 { (-margin, 1.0) } else { (0.0, small) };
    (straight + ln(1.0 + small), wrong / (1.0 + small))
}

#[inline(always)]
pub(crate) fn total<const N: usize>(sums: [f32; N]) -> f64 {
    let mut halves = [0.0f32; 8];
    for part in sums.as_chunks::<8>().0 {
        (0..8).for_each(|i| halves[i] += part[i]);
    }
    let [a, b, c, d, e, f, g, h] = halves;
    f64::from(((a + e) + (c + g)) + ((b + f) + (d + h)))
}

/// The dot product of two vectors whose length is a multiple of 64.
#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f64 {
    let mut sums = [0.0; 64];
    for (a, b) in a.as_chunks::<64>().0.iter().zip(b.as_chunks::<64>().0) {
        (0..64).for_each(|i| sums[i] += a[i] * b[i]);
    }
    total(sums)
}

/// The dot product of two short vectors.
pub(crate) fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A square matrix.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matrix {
    pub size: usize,
    cells: Vec<f64>,
}

impl Matrix {
    pub fn from_fn(size: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        let mut cells = Vec::with_capacity(size * size);
        (0..size).for_each(|i| cells.extend((0..size).map(|j| cell(i, j))));
        Self { size, cells }
    }

    pub fn row(&self, i: usize) -> &[f64] {
        &self.cells[i * self.size..][..self.size]
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        (0..self.size).map(|i| inner(self.row(i), vector)).collect()
    }

    /// Adds `factor` times the outer product of `a` and `b`.
    pub fn add_outer(&mut self, factor: f64, a: &[f64], b: &[f64]) {
        for (row, a) in self.cells.chunks_exact_mut(self.size.max(1)).zip(a) {
            row.iter_mut().zip(b).for_each(|(cell, b)| *cell += factor * a * b);
        }
    }

    /// The sweep operator of regression, on a symmetric matrix. It takes variable `k` into the
    /// model or, if it is in, takes it out. The swept block holds minus its own inverse.
    pub fn sweep(&mut self, k: usize) {
        let (column, pivot) = (self.row(k).to_vec(), self[(k, k)]);
        self.add_outer(-1.0 / pivot, &column, &column);
        for (i, cell) in column.iter().enumerate() {
            (self[(i, k)], self[(k, i)]) = (cell / pivot.abs(), cell / pivot.abs());
        }
        self[(k, k)] = -1.0 / pivot;
    }
}

impl std::ops::Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.cells[i * self.size + j]
    }
}

impl std::ops::IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.cells[i * self.size + j]
    }
}
