//! What each kind of definition means.

use std::borrow::Cow;

use super::{Definition, Term};
use crate::{AttributeId, Bits, Selector};

/// Some rows, on which the attributes that a definition looks at are known.
pub trait Source {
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
                        Term::Steps(s) => s.selectors().for_each(|s| add_all(out, &[s], points)),
                    }
                }
            }
            Self::Arithmetic(left, operation, right) => {
                out.copy_from_slice(&source.cells(*left)[..out.len()]);
                operation.apply_to(out, &source.cells(*right));
            }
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
