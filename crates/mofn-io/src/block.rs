//! Runs of rows, as every format hands them over.

use std::borrow::Cow;

use crate::cell::{self, Scale};
use crate::gather::Gatherer;
use crate::{Error, Place};

/// A run of rows whose cells can be had column by column.
pub(crate) trait Block: Send + Sync {
    fn rows(&self) -> usize;

    fn place(&self, row: usize) -> Place;

    /// Whether its numbers and dates are spelled out.
    fn is_text(&self) -> bool {
        true
    }

    /// Adds the cells of `column` to `into`.
    fn gather(&self, column: usize, into: &mut Gatherer) -> Result<(), Error>;

    /// The text of one cell as it was given, with its padding.
    fn text(&self, row: usize, column: usize) -> Cow<'_, str>;
}

/// A run of rows that has been read, and may still need work that any thread can do.
pub(crate) type Part = Box<dyn FnOnce() -> Result<Box<dyn Block>, Error> + Send>;

/// The rows of a table in some format.
pub(crate) trait Reader: Send {
    /// Says, before the first part, which columns are wanted and whether blank rows are.
    fn prepare(&mut self, wanted: &[usize], blank_rows: bool);

    fn next(&mut self) -> Result<Option<Part>, Error>;
}

/// A column, as its file describes it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) declared: Declared,
    /// Whether the file gave it no name.
    pub(crate) unnamed: bool,
}

/// The type that a file gives a column.
#[derive(Clone, Debug, PartialEq)]
#[allow(dead_code)]
pub(crate) enum Declared {
    /// Text, which may spell anything.
    Text,
    On(Scale),
    /// Categories, with their labels if the file lists them.
    Nominal(Vec<String>),
    Ordinal(Vec<String>),
}

/// The bytes of one cell.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    /// Starts with the cell and may run on, which lets a short cell be loaded as one word.
    pub(crate) tail: &'a [u8],
    pub(crate) len: usize,
}

impl<'a> Cell<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { tail: bytes, len: bytes.len() }
    }

    #[inline(always)]
    pub(crate) fn bytes(self) -> &'a [u8] {
        &self.tail[..self.len]
    }
}

/// Rows of text cells, one byte apart in a shared buffer.
#[derive(Debug, Default)]
pub(crate) struct Grid {
    pub(crate) text: Vec<u8>,
    /// For each row, where each cell starts and then where one more would.
    pub(crate) starts: Vec<u32>,
    pub(crate) places: Vec<Place>,
    pub(crate) width: usize,
    /// Whether cells still have their CSV quotes.
    pub(crate) quoted: bool,
}

impl Grid {
    #[inline(always)]
    fn cell(&self, bounds: &[u32]) -> Cell<'_> {
        Cell { tail: &self.text[bounds[0] as usize..], len: (bounds[1] - bounds[0] - 1) as usize }
    }
}

impl Block for Grid {
    fn rows(&self) -> usize {
        self.places.len()
    }

    fn place(&self, row: usize) -> Place {
        self.places[row]
    }

    fn gather(&self, column: usize, into: &mut Gatherer) -> Result<(), Error> {
        let cells = self.starts.chunks_exact(self.width + 1).map(|row| self.cell(&row[column..]));
        into.add_text(cells, self.quoted, self)
    }

    fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        let cell = self.cell(&self.starts[row * (self.width + 1) + column..]);
        cell::unquote(str::from_utf8(cell.bytes()).unwrap_or_default(), self.quoted)
    }
}
