//! Compact storage for one column's cells.

use std::sync::Arc;

/// Small whole numbers, each held in as few bytes as the largest needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Codes {
    /// One byte each.
    U8(Vec<u8>),
    /// Two bytes each.
    U16(Vec<u16>),
    /// Four bytes each.
    U32(Vec<u32>),
}

/// Runs `$body` on the vector inside `$codes`, so that a loop is compiled once for each width.
#[doc(hidden)]
#[macro_export]
macro_rules! each_width {
    ($codes:expr, $vector:ident => $body:expr) => {
        match $codes {
            $crate::Codes::U8($vector) => $body,
            $crate::Codes::U16($vector) => $body,
            $crate::Codes::U32($vector) => $body,
        }
    };
}

impl Default for Codes {
    fn default() -> Self {
        Self::U8(Vec::new())
    }
}

impl Codes {
    /// Collects `codes`, all of which are below `bound`.
    pub fn below(bound: usize, codes: impl Iterator<Item = u32>) -> Self {
        match bound {
            0..=0x100 => Self::U8(codes.map(|code| code as u8).collect()),
            0x101..=0x1_0000 => Self::U16(codes.map(|code| code as u16).collect()),
            _ => Self::U32(codes.collect()),
        }
    }

    /// Appends a code, widening the earlier ones if it does not fit.
    #[inline]
    pub fn push(&mut self, code: u32) {
        match self {
            Self::U8(codes) if code <= 0xff => codes.push(code as u8),
            Self::U16(codes) if code <= 0xffff => codes.push(code as u16),
            Self::U32(codes) => codes.push(code),
            _ => self.widen_for(code),
        }
    }

    #[cold]
    fn widen_for(&mut self, code: u32) {
        let earlier = (0..self.len()).map(|row| self.get(row) as u32);
        *self = Self::below(code as usize + 1, earlier.chain([code]));
    }

    /// How many codes there are.
    pub fn len(&self) -> usize {
        each_width!(self, codes => codes.len())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The code at `row`, which must be below [`len`](Self::len).
    #[inline]
    pub fn get(&self, row: usize) -> usize {
        each_width!(self, codes => codes[row] as usize)
    }

    /// The codes at `rows`, in that order.
    pub fn gather<R: Copy + Into<u32>>(&self, rows: &[R]) -> Self {
        let rows = rows.iter().map(|&row| row.into() as usize);
        match self {
            Self::U8(codes) => Self::U8(rows.map(|row| codes[row]).collect()),
            Self::U16(codes) => Self::U16(rows.map(|row| codes[row]).collect()),
            Self::U32(codes) => Self::U32(rows.map(|row| codes[row]).collect()),
        }
    }
}

/// The cells of one column, cheap to clone. See [`Domain`](crate::Domain) for what a cell means.
#[derive(Clone, Debug)]
pub struct Column(pub(crate) Storage);

#[derive(Clone, Debug)]
pub(crate) enum Storage {
    Plain(Arc<Vec<f64>>),
    Coded { codes: Arc<Codes>, values: Arc<[f64]> },
}

/// Makes every missing cell the same NaN and every zero the same zero, so equal cells have equal bits.
#[inline(always)]
pub(crate) fn canonical(cell: f64) -> f64 {
    if cell.is_finite() { cell + 0.0 } else { f64::NAN }
}

#[inline(always)]
fn stored(cell: f64) -> f64 {
    canonical(cell.clamp(f64::MIN, f64::MAX))
}

impl Column {
    /// A column that holds each cell as it is. NaN is missing, and an infinite cell becomes the
    /// greatest or the least number.
    pub fn plain(mut cells: Vec<f64>) -> Self {
        cells.iter_mut().for_each(|cell| *cell = stored(*cell));
        Self(Storage::Plain(Arc::new(cells)))
    }

    /// A column whose cell in row `i` is `values[codes[i]]`: small where values repeat.
    ///
    /// `values` may be in any order, and may hold repeats and NaN. A code past its end is missing.
    pub fn coded(codes: Codes, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().map(stored).collect();
        let end = values.len();
        let needed = each_width!(&codes, codes => codes.iter().fold(0, |most, &c| most.max(c)) as usize + usize::from(!codes.is_empty()));
        let codes = if needed > end {
            values.push(f64::NAN);
            Codes::below(end + 1, (0..codes.len()).map(|row| codes.get(row).min(end) as u32))
        } else {
            codes
        };
        Self(Storage::Coded { codes: Arc::new(codes), values: values.into() })
    }

    /// How many cells it has.
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::Plain(cells) => cells.len(),
            Storage::Coded { codes, .. } => codes.len(),
        }
    }

    /// Whether it has no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cell in `row`, which must be below [`len`](Self::len).
    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        match &self.0 {
            Storage::Plain(cells) => cells[row],
            Storage::Coded { codes, values } => values[codes.get(row)],
        }
    }

    /// Every cell, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = f64> + '_ {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Copies the cells from row `start` on into `out`, which must not reach past the last row.
    pub fn read(&self, start: usize, out: &mut [f64]) {
        match &self.0 {
            Storage::Plain(cells) => out.copy_from_slice(&cells[start..start + out.len()]),
            Storage::Coded { codes, values } => each_width!(&**codes, codes => {
                for (cell, &code) in out.iter_mut().zip(&codes[start..]) {
                    *cell = values[code as usize];
                }
            }),
        }
    }

    /// The code that `code` gives each cell. It is shown each distinct value once, where that is known.
    pub fn recoded(&self, code: impl Fn(&[f64]) -> Codes) -> Codes {
        match &self.0 {
            Storage::Coded { codes, values } if values.len() <= codes.len() => {
                let new = code(values);
                each_width!(&**codes, codes => new.gather(codes))
            }
            Storage::Coded { .. } => code(&Vec::from_iter(self.iter())),
            Storage::Plain(cells) => code(cells),
        }
    }

    /// The column with `change` applied to each cell that is not missing.
    pub fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        let change = |&cell: &f64| if cell.is_nan() { cell } else { canonical(change(cell)) };
        Self(match &self.0 {
            Storage::Plain(cells) => Storage::Plain(Arc::new(cells.iter().map(change).collect())),
            Storage::Coded { codes, values } => {
                Storage::Coded { codes: codes.clone(), values: values.iter().map(change).collect() }
            }
        })
    }

    /// Every value that a cell may hold, perhaps with repeats and with values that no cell holds.
    pub(crate) fn values(&self) -> &[f64] {
        match &self.0 {
            Storage::Plain(cells) => cells,
            Storage::Coded { values, .. } => values,
        }
    }

    /// For a column of indices below `labels`, how many cells hold each.
    pub fn label_counts(&self, labels: usize) -> Vec<usize> {
        let mut counts = vec![0; labels];
        let mut add = |cell: f64, rows: usize| {
            if let Some(count) = counts.get_mut(cell as usize).filter(|_| cell >= 0.0) {
                *count += rows;
            }
        };
        match &self.0 {
            Storage::Plain(cells) => cells.iter().for_each(|&cell| add(cell, 1)),
            Storage::Coded { codes, values } => {
                let mut rows = vec![0; values.len()];
                each_width!(&**codes, codes => codes.iter().for_each(|&c| rows[c as usize] += 1));
                values.iter().zip(rows).for_each(|(&cell, rows)| add(cell, rows));
            }
        }
        counts
    }

    /// Whether any cell is missing.
    pub fn has_missing(&self) -> bool {
        let any = |cells: &[f64]| cells.iter().fold(false, |any, cell| any | cell.is_nan());
        match &self.0 {
            Storage::Plain(cells) => any(cells),
            Storage::Coded { codes, values } => each_width!(&**codes, codes => {
                // A table of very many values seldom has more than one that is missing.
                let mut missing = (0..values.len()).filter(|&code| values[code].is_nan());
                match (missing.next(), missing.next()) {
                    (None, _) => false,
                    (Some(only), None) => only.try_into().is_ok_and(|only| codes.contains(&only)),
                    _ => codes.iter().any(|&code| values[code as usize].is_nan()),
                }
            }),
        }
    }

    /// The cells in `rows`, in that order.
    pub fn cells_at(&self, rows: &[u32]) -> Vec<f64> {
        match &self.0 {
            Storage::Plain(cells) => rows.iter().map(|&row| cells[row as usize]).collect(),
            Storage::Coded { codes, values } => each_width!(&**codes, codes => {
                rows.iter().map(|&row| values[codes[row as usize] as usize]).collect()
            }),
        }
    }

    /// The column of the cells in `rows`, in that order.
    pub fn gather(&self, rows: &[u32]) -> Self {
        Self(match &self.0 {
            Storage::Plain(_) => Storage::Plain(Arc::new(self.cells_at(rows))),
            Storage::Coded { codes, values } => {
                Storage::Coded { codes: Arc::new(codes.gather(rows)), values: values.clone() }
            }
        })
    }
}
