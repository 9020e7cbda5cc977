//! Sums, differences, products and ratios of two attributes.

use mofn_core::{AttributeId, Definition, Domain, Operation, fast_log2, with_vectors};
use mofn_space::Space;

use super::{Find, Screen, has_many_values, pairs, propose};
use crate::{Hypothesis, Operator, Proposal};

/// Proposes `a + b`, `a - b`, `a * b` and `a / b` for numeric columns, where the result tells more
/// about the class than either column does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arithmetic;

/// The most results proposed in one round. Half as many are weighed in each context.
const MOST: usize = 12;

impl Operator for Arithmetic {
    fn name(&self) -> &str {
        "arithmetic"
    }

    fn propose(&self, hypothesis: &Hypothesis<'_>) -> Proposal {
        let space = hypothesis.space.whole;
        let columns = space.attributes().filter(|&id| suits(space, id)).count();
        if columns < 2 {
            return hypothesis.proposal();
        }
        propose(hypothesis, MOST, search)
    }
}

/// Results are not combined again: no one checks `(a - b) / (c * d)` at a glance.
fn suits(space: &Space, id: AttributeId) -> bool {
    *space.schema().domain(id) == Domain::Numeric
        && space.schema().definition(id).is_none()
        && has_many_values(space, id)
}

/// A column on the positives and on the negatives, with its mean standing in for missing cells.
struct Operand {
    id: AttributeId,
    cells: [Vec<f32>; 2],
    /// The cells less their mean. Sums of large numbers, such as times, need that in single precision.
    centred: [Vec<f32>; 2],
    separation: f32,
    /// The logs of the cells, if all are positive. Products and ratios have long tails, and their logs do not.
    logs: Option<[Vec<f32>; 2]>,
}

fn search(screen: &Screen<'_>) -> Vec<Find> {
    let operand = |id| {
        let exact = screen.cells(id);
        let usable = |cell: &f64| (*cell as f32).is_finite();
        let known = || exact.iter().flatten().filter(|cell| usable(cell));
        let (mean, positive) =
            (known().sum::<f64>() / known().count() as f64, known().all(|&cell| cell > 0.0));
        let less = |origin: f64| {
            let single = |cell: &f64| (if usable(cell) { *cell } else { mean } - origin) as f32;
            exact.each_ref().map(|side| side.iter().map(single).collect::<Vec<_>>())
        };
        let (cells, centred) = (less(0.0), less(mean));
        Operand {
            id,
            separation: separation(&centred, &centred, |a, _| a),
            centred,
            logs: positive
                .then(|| cells.clone().map(|side| side.into_iter().map(fast_log2).collect())),
            cells,
        }
    };
    let operands: Vec<Operand> =
        screen.attributes(|id| suits(screen.space, id)).into_iter().map(operand).collect();
    let mut screened = Vec::new();
    for (a, b) in pairs(&operands) {
        let (top, bottom) = if b.logs.is_some() { (a, b) } else { (b, a) };
        let (product, ratio) = match (&top.logs, &bottom.logs) {
            (Some(a), Some(b)) => (separation(a, b, |a, b| a + b), separation(a, b, |a, b| a - b)),
            (None, Some(_)) => (0.0, separation(&top.cells, &bottom.cells, |a, b| a / b)),
            _ => (0.0, 0.0),
        };
        let results = [
            (a, Operation::Add, b, separation(&a.centred, &b.centred, |a, b| a + b)),
            (a, Operation::Subtract, b, separation(&a.centred, &b.centred, |a, b| a - b)),
            (a, Operation::Multiply, b, separation(&a.cells, &b.cells, |a, b| a * b).max(product)),
            (top, Operation::Divide, bottom, ratio),
        ];
        let parts = a.separation.max(b.separation);
        // What ranks a result is partly how good it is, and partly how much it adds.
        let better = results.into_iter().filter(|result| result.3 > parts);
        screened.extend(better.map(|(a, operation, b, separation)| {
            (separation - 0.5 * parts, a.id, operation, b.id)
        }));
    }
    screened.sort_by(|a, b| b.0.total_cmp(&a.0));
    let named = |(_, a, operation, b): (f32, AttributeId, Operation, AttributeId)| {
        let word = match operation {
            Operation::Add => "plus",
            Operation::Subtract => "minus",
            Operation::Multiply => "times",
            Operation::Divide => "per",
        };
        let [left, right] = [a, b].map(|id| &screen.space.schema().attribute(id).name);
        (format!("{left}_{word}_{right}"), Definition::Arithmetic(a, operation, b))
    };
    screen.weigh(screened.into_iter().map(named), MOST / 2, screen.space.prior().pairing)
}

/// How far apart the two sides lie in `combine(left, right)`: the log of one plus Fisher's ratio,
/// which is in proportion to the information for normal data.
#[inline(always)]
fn separation(
    left: &[Vec<f32>; 2],
    right: &[Vec<f32>; 2],
    combine: impl Fn(f32, f32) -> f32,
) -> f32 {
    const WIDTH: usize = 16;
    // Sums about one of the values lose less precision than sums about zero.
    let origin = left[0].first().zip(right[0].first()).map_or(0.0, |(a, b)| combine(*a, *b));
    let [(mean_p, spread_p), (mean_n, spread_n)] = [0, 1].map(|side| {
        with_vectors(
            #[inline(always)]
            || {
                let (mut sums, mut squares) = ([0.0; WIDTH], [0.0; WIDTH]);
                let ((lefts, left_rest), (rights, right_rest)) =
                    (left[side].as_chunks::<WIDTH>(), right[side].as_chunks::<WIDTH>());
                for (a, b) in lefts.iter().zip(rights) {
                    for i in 0..WIDTH {
                        let value = combine(a[i], b[i]) - origin;
                        sums[i] += value;
                        squares[i] += value * value;
                    }
                }
                let (mut sum, mut square) = (sums.iter().sum::<f32>(), squares.iter().sum::<f32>());
                for value in left_rest.iter().zip(right_rest).map(|(a, b)| combine(*a, *b) - origin)
                {
                    (sum, square) = (sum + value, square + value * value);
                }
                let mean = sum / left[side].len() as f32;
                (mean, square / left[side].len() as f32 - mean * mean)
            },
        )
    });
    let ratio = (mean_p - mean_n).powi(2) / (2.0 * (spread_p + spread_n));
    if ratio.is_finite() && ratio > 0.0 { ratio.ln_1p() } else { 0.0 }
}
