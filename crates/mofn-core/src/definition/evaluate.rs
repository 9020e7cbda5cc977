//! What each kind of definition means.

use std::borrow::Cow;

use super::{Definition, Steps, Term};
use crate::{AttributeId, Bits, Schema, Selector};

/// Some rows, on which the attributes that a definition looks at are known.
pub trait Source {
    /// The attributes.
    fn schema(&self) -> &Schema;

    /// The label that a cell of an attribute stands for.
    fn label(&self, id: AttributeId, cell: f64) -> Option<&str> {
        let labels = self.schema().domain(id).labels().filter(|_| cell >= 0.0)?;
        labels.get(cell as usize).map(String::as_str)
    }

    /// An attribute's cell in each row.
    fn cells(&self, id: AttributeId) -> Cow<'_, [f64]>;

    /// The rows on which `selector` holds.
    fn holding(&self, selector: &Selector) -> Bits;
}

impl Definition {
    /// Writes its cell in each row of `source` to `out`, which has room for no more than those rows.
    pub fn evaluate(&self, source: &impl Source, out: &mut [f64]) {
        let all =
            |items: &[Selector]| items.iter().map(|s| source.holding(s)).reduce(|a, b| a & &b);
        let add_all = |out: &mut [f64], items: &[Selector], points: f64| match all(items) {
            Some(rows) => add(out, rows.words(), points),
            None => out.iter_mut().for_each(|cell| *cell += points),
        };
        out.fill(0.0);
        match self {
            Self::Selector(selector) => add(out, source.holding(selector).words(), 1.0),
            Self::All(items) => add_all(out, items, 1.0),
            Self::Any(items) => {
                let any = items.iter().map(|s| source.holding(s)).reduce(|a, b| a | &b);
                add(out, any.unwrap_or_default().words(), 1.0);
            }
            Self::Count(items) => items.chunks(1).for_each(|item| add_all(out, item, 1.0)),
            Self::Score(items) => {
                for item in items {
                    let points = f64::from(item.points);
                    match &item.term {
                        Term::All(selectors) => add_all(out, selectors, points),
                        Term::Steps(steps) => add_steps(out, source, steps, points),
                    }
                }
            }
            Self::Arithmetic(left, operation, right) => {
                out.copy_from_slice(&source.cells(*left)[..out.len()]);
                operation.apply_to(out, &source.cells(*right));
            }
            Self::Derived(derived) => derived.evaluate(source, out),
            Self::Mapping(cases) => {
                out.fill(f64::NAN);
                for (label, case) in cases.iter().enumerate().rev() {
                    let (rows, end) = (source.holding(&case.selector), out.len());
                    rows.iter().take_while(|&row| row < end).for_each(|r| out[r] = label as f64);
                }
            }
        }
    }
}

/// Adds `points` for each step that a row reaches, in one pass over the cells.
fn add_steps(out: &mut [f64], source: &impl Source, steps: &Steps, points: f64) {
    vectorised! {
        fn climb(out: &mut [f64], cells: &[f64], rows: &[u64], sign: f64, ends: &[f64], points: f64) {
            for ((out, cells), &rows) in out.chunks_mut(64).zip(cells.chunks(64)).zip(rows) {
                let (mut signed, mut sums) = ([0.0; 64], [0.0; 64]);
                signed.iter_mut().zip(cells).for_each(|(signed, cell)| *signed = sign * cell);
                for &end in ends {
                    (0..64).for_each(|i| sums[i] += if signed[i] >= end { points } else { 0.0 });
                }
                for (i, (out, sum)) in out.iter_mut().zip(sums).enumerate() {
                    *out += if rows >> i & 1 == 1 { sum } else { 0.0 };
                }
            }
        }
    }
    // The first step's selector knows which cells have no place in the order.
    let Some(rows) = steps.selectors().next().map(|first| source.holding(&first)) else { return };
    let sign = if steps.rising { 1.0 } else { -1.0 };
    let ends = Vec::from_iter(steps.thresholds().map(|threshold| sign * threshold));
    climb(out, &source.cells(steps.attribute), rows.words(), sign, &ends, points);
}

vectorised! {
    /// Adds `points` to the cell of each of `rows`.
    fn add(cells: &mut [f64], rows: &[u64], points: f64) {
        #[inline(always)]
        fn word(cells: &mut [f64], rows: u64, points: f64) {
            for (i, cell) in cells.iter_mut().enumerate() {
                *cell += if rows >> i & 1 == 1 { points } else { 0.0 };
            }
        }
        let (whole, rest) = cells.as_chunks_mut::<64>();
        word(rest, rows.get(whole.len()).copied().unwrap_or(0), points);
        for (cells, &rows) in whole.iter_mut().zip(rows) {
            word(cells, rows, points);
        }
    }
}
