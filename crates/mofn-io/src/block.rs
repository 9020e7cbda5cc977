//! Runs of rows, as every format hands them over.

use std::borrow::Cow;
use std::io::Read;

use crate::cell::{self, Meaning, Scale};
use crate::gather::ColumnBuilder;
use crate::{Error, Place};

/// What a row of totals starts with.
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

/// A run of rows whose cells can be had column by column.
pub(crate) trait Block: Send + Sync {
    fn rows(&self) -> usize;

    fn place(&self, row: usize) -> Place;

    /// Whether a cell is text, and not a number or a date that is stored as one.
    fn is_text(&self, row: usize, column: usize) -> bool;

    /// The weight of each row, in a format that has them.
    fn weights(&self) -> &[f64] {
        &[]
    }

    /// The place of the last row, if it holds a spreadsheet's totals, and the word that says so.
    fn totals(&self) -> Option<(Place, String)> {
        None
    }

    /// The place of the last row, if it is a remark in the first column and nothing else.
    fn footnote(&self) -> Option<Place> {
        None
    }

    /// Removes the last row, in which [`totals`](Self::totals) or a footnote were found.
    fn drop_last(&mut self) {}

    /// Adds the cells of `column` to `into`.
    fn gather(&self, column: usize, into: &mut ColumnBuilder) -> Result<(), Error>;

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

    /// What was decided on the way, once every part has been read.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) type Bytes = Box<dyn Read + Send>;

/// What opening a format gives.
pub(crate) struct Opened {
    pub(crate) fields: Vec<Field>,
    pub(crate) reader: Box<dyn Reader>,
    pub(crate) notes: Vec<String>,
    /// The delimiter of a text file, which hints at its decimal mark.
    pub(crate) delimiter: Option<u8>,
    /// The sheet that was chosen from several, for messages to name.
    pub(crate) sheet: Option<String>,
}

impl Opened {
    pub(crate) fn new(fields: Vec<Field>, reader: impl Reader + 'static) -> Self {
        Self { fields, reader: Box::new(reader), notes: Vec::new(), delimiter: None, sheet: None }
    }
}

/// A column, as its file describes it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) declared: Declared,
    /// Whether the file gave it no name, or holds it as an index. It is then no default target.
    pub(crate) unnamed: bool,
}

/// The type that a file gives a column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "arrow"), expect(dead_code, reason = "only Arrow has some of them"))]
pub(crate) enum Declared {
    /// Text, which may spell anything.
    Text,
    /// Text that is never a number or a date.
    Strings,
    On(Scale),
    /// Categories, with their labels if the file lists them.
    Nominal(Vec<String>),
    Ordinal(Vec<String>),
    /// Lists, bytes and the like, which are no cells.
    Other,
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
    pub(crate) weights: Vec<f64>,
    pub(crate) width: usize,
    /// Whether cells still have their CSV quotes.
    pub(crate) quoted: bool,
}

impl Grid {
    /// Adds a row of as many cells as it is wide.
    pub(crate) fn push_row(
        &mut self,
        place: Place,
        cells: impl Iterator<Item: AsRef<[u8]>>,
    ) -> Result<(), Error> {
        for cell in cells {
            self.starts.push(self.text.len() as u32);
            self.text.extend_from_slice(cell.as_ref());
            self.text.push(b' ');
            Error::check_limit("the text of these rows, in bytes,", self.text.len(), 1 << 30)
                .map_err(|error| error.at(place))?;
        }
        self.starts.push(self.text.len() as u32);
        self.places.push(place);
        Ok(())
    }

    /// The bytes of a cell, with any quotes.
    pub(crate) fn raw(&self, row: usize, column: usize) -> &[u8] {
        self.cell(&self.starts[row * (self.width + 1) + column..]).bytes()
    }

    /// The last row, if its only word is its first filled cell and no row above has that word
    /// there: the cell's column and text, and whether it is the only one that is filled.
    fn last_remark(&self) -> Option<(usize, Cow<'_, str>, bool)> {
        // A format with weights declares its values, so none of its rows is a remark.
        let last =
            self.rows().checked_sub(1).filter(|&last| last > 0 && self.weights.is_empty())?;
        let text = |row, column| cell::clean(self.raw(row, column), self.quoted);
        let is_word = |column| Meaning::of(&text(last, column), &[]) == Meaning::Word;
        let filled: Vec<usize> = (0..self.width).filter(|&c| !text(last, c).is_empty()).collect();
        let (&column, others) = filled.split_first()?;
        let word = text(last, column);
        (is_word(column)
            && !others.iter().any(|&other| is_word(other))
            && (0..last).all(|row| text(row, column) != word))
        .then_some((column, word, others.is_empty()))
    }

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

    fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn is_text(&self, row: usize, column: usize) -> bool {
        cell::stored(self.raw(row, column)).is_none()
    }

    fn totals(&self) -> Option<(Place, String)> {
        let (_, word, _) = self.last_remark()?;
        let is_total = |total: &&str| total.eq_ignore_ascii_case(word.trim_end_matches(':'));
        self.places.last().copied().zip(TOTALS.iter().any(is_total).then(|| word.to_string()))
    }

    fn footnote(&self) -> Option<Place> {
        let (column, _, alone) = self.last_remark()?;
        self.places.last().copied().filter(|_| column == 0 && alone && self.width > 1)
    }

    fn drop_last(&mut self) {
        self.places.pop();
        self.starts.truncate(self.rows() * (self.width + 1));
    }

    fn gather(&self, column: usize, into: &mut ColumnBuilder) -> Result<(), Error> {
        let cells = self.starts.chunks_exact(self.width + 1).map(|row| self.cell(&row[column..]));
        into.add_text(cells, self.quoted, self)
    }

    fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        cell::unquote(cell::as_text(self.raw(row, column)), self.quoted)
    }
}
