//! An opened table of any format.

use mofn_core::{Hint, Message};

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::block::Opened;
use crate::cell::number;
use crate::error::{hinted, quote};
use crate::{Error, Format, detect};

/// A table whose columns are known and whose rows are yet to be read.
///
/// The format is told from the content, whatever the name. Large tables are read on rayon's
/// threads, with the same result for any number of them.
pub struct Source {
    pub(crate) name: String,
    pub(crate) format: Format,
    pub(crate) opened: Opened,
    places: HashMap<String, usize>,
}

impl Source {
    /// Opens the file or the folder of Parquet files at `path`, or standard input if that is `-`.
    pub fn open(path: impl AsRef<Path>, format: &Format) -> Result<Self, Error> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::from_reader("standard input", io::stdin(), format);
        }
        Self::new(&path.display().to_string(), format, detect::open_path(path, format))
    }

    /// Opens the bytes of a file. Messages call it `name`.
    pub fn from_reader(
        name: &str,
        bytes: impl Read + Send + 'static,
        format: &Format,
    ) -> Result<Self, Error> {
        Self::new(name, format, detect::open(Box::new(bytes), None, format))
    }

    /// Opens Arrow record batches. Messages call them `name`.
    ///
    /// Numbers, dates and timestamps keep their types, and a null or NaN is missing. Booleans and
    /// dictionaries are nominal, and an ordered dictionary is ordinal. Strings are read as the
    /// cells of a CSV file are. Only the columns that are needed are converted, and
    /// [`stream`](Self::stream) predicts fastest, since it never holds a whole column.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use arrow_array::{ArrayRef, Float64Array, RecordBatch, RecordBatchIterator, StringArray};
    /// use mofn_io::{Columns, Format, Source};
    ///
    /// let batch = RecordBatch::try_from_iter([
    ///     ("age", Arc::new(Float64Array::from(vec![35.0, 62.0])) as ArrayRef),
    ///     ("risk", Arc::new(StringArray::from(vec!["low", "high"]))),
    /// ])?;
    /// let batches = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
    /// let read = Source::from_arrow("frame", batches, &Format::default())?.examples(&Columns::default())?;
    /// assert_eq!(read.examples.target().classes, ["high", "low"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "arrow")]
    pub fn from_arrow(
        name: &str,
        batches: impl arrow_array::RecordBatchReader + Send + 'static,
        format: &Format,
    ) -> Result<Self, Error> {
        Self::new(name, format, crate::arrow::open(batches))
    }

    fn new(name: &str, format: &Format, opened: Result<Opened, Error>) -> Result<Self, Error> {
        if let Some(word) = format.missing.iter().find(|word| number::read(word).is_some()) {
            return Err(Error::options(
                hinted("{missing} takes words, and ") + quote(word) + " is a number",
            ));
        }
        let opened = opened.map_err(|error| error.in_file(name))?;
        let places = opened.fields.iter().map(|field| field.name.clone()).zip(0..).collect();
        let name = opened
            .sheet
            .as_ref()
            .map_or(name.to_owned(), |sheet| format!("{name}, sheet {}", quote(sheet)));
        Ok(Self { name, format: format.clone(), opened, places })
    }

    /// The names of its columns.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.opened.fields.iter().map(|field| field.name.as_str())
    }

    /// The table's own names for the columns that an `option` lists.
    pub fn names_of(&self, option: &'static str, names: &[String]) -> Result<Vec<String>, Error> {
        let places = self.find_all(option, names).map_err(|error| error.in_file(&self.name))?;
        Ok(places.into_iter().map(|place| self.opened.fields[place].name.clone()).collect())
    }

    /// The column called `name`, or else the only one whose name differs just in letter case or in
    /// how its accents are encoded.
    pub(crate) fn find(&self, name: &str) -> Result<usize, mofn_core::Error> {
        let name = crate::cell::trim(name);
        if let Some(&place) = self.places.get(name) {
            return Ok(place);
        }
        let folded = |name: &str| name.nfc().collect::<String>().to_lowercase();
        let key = folded(name);
        let same = |other: &str| {
            if name.is_ascii() && other.is_ascii() {
                name.eq_ignore_ascii_case(other)
            } else {
                folded(other) == key
            }
        };
        let mut alike = self.names().enumerate().filter(|(_, other)| same(other));
        match (alike.next(), alike.next()) {
            (Some((place, _)), None) => Ok(place),
            _ => Err(mofn_core::Error::no_such_column(name, self.names())),
        }
    }

    /// The columns that an `option` names. A command line cuts its lists at commas, so a name that
    /// has some may arrive in pieces.
    pub(crate) fn find_all(
        &self,
        option: &'static str,
        names: &[String],
    ) -> Result<Vec<usize>, Error> {
        let (mut found, mut rest) = (Vec::new(), names);
        while let Some(first) = rest.first() {
            let joined =
                |pieces: usize| Some((*self.places.get(&rest[..pieces].join(","))?, pieces));
            let (place, pieces) = self.find(first).map(|place| (place, 1)).or_else(|error| {
                (2..=rest.len()).find_map(joined).ok_or_else(|| {
                    Error::options(Message::from(Hint::new(option)) + ": " + error.to_string())
                })
            })?;
            found.push(place);
            rest = &rest[pieces..];
        }
        Ok(found)
    }
}
