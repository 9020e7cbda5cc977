//! An opened table of any format.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::block::{Field, Reader};
use crate::cell::number;
use crate::error::quote;
use crate::{Error, Format, limits, text};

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
    /// Opens the file at `path`, or standard input if that is `-`.
    pub fn open(path: impl AsRef<Path>, format: &Format) -> Result<Self, Error> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::from_reader("standard input", io::stdin(), format);
        }
        let opened = File::open(path).map_err(Error::from).and_then(|file| {
            let seekable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            open(Box::new(file), seekable, format, true)
        });
        Self::new(&path.display().to_string(), format, opened)
    }

    /// Opens the bytes of a file. Messages call it `name`.
    pub fn from_reader(
        name: &str,
        bytes: impl Read + Send + 'static,
        format: &Format,
    ) -> Result<Self, Error> {
        Self::new(name, format, open(Box::new(bytes), None, format, true))
    }

    pub(crate) fn new(
        name: &str,
        format: &Format,
        opened: Result<Opened, Error>,
    ) -> Result<Self, Error> {
        if let Some(word) = format.missing.iter().find(|word| number::read(word).is_some()) {
            return Err(Error::options(format!(
                "--missing takes words, and {} is a number",
                quote(word)
            )));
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
    pub fn names_of(&self, option: &str, names: &[String]) -> Result<Vec<String>, Error> {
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
    pub(crate) fn find_all(&self, option: &str, names: &[String]) -> Result<Vec<usize>, Error> {
        let (mut found, mut rest) = (Vec::new(), names);
        while let Some(first) = rest.first() {
            let joined =
                |pieces: usize| Some((*self.places.get(&rest[..pieces].join(","))?, pieces));
            let (place, pieces) = self.find(first).map(|place| (place, 1)).or_else(|error| {
                (2..=rest.len())
                    .find_map(joined)
                    .ok_or_else(|| Error::options(format!("--{option}: {error}")))
            })?;
            found.push(place);
            rest = &rest[pieces..];
        }
        Ok(found)
    }
}

/// Opens `bytes`. A `file` that holds them lets Parquet be read in pieces.
fn open(
    mut bytes: Bytes,
    file: Option<File>,
    format: &Format,
    may_be_gzip: bool,
) -> Result<Opened, Error> {
    let mut start = Vec::new();
    bytes.by_ref().take(8).read_to_end(&mut start)?;
    let bytes: Bytes = Box::new(Cursor::new(start.clone()).chain(bytes));
    match start[..] {
        [0x1f, 0x8b, ..] if may_be_gzip => open(Box::new(Gunzip::new(bytes)), None, format, false),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook(bytes, format),
        _ if format.sheet.is_some() => {
            Err(Error::options("--sheet needs a workbook, and this is none"))
        }
        // A control byte follows, where a column called PAR1 has a delimiter or more of its name.
        [b'P', b'A', b'R', b'1', 0..b'\t' | 0x0e..b' ', ..] => parquet(bytes, file),
        _ => text::open(bytes, format),
    }
}

#[cfg(feature = "excel")]
fn workbook(mut bytes: Bytes, format: &Format) -> Result<Opened, Error> {
    let mut all = Vec::new();
    bytes.read_to_end(&mut all)?;
    guarded(|| crate::workbook::open(&all, format))
}

#[cfg(not(feature = "excel"))]
fn workbook(_: Bytes, _: &Format) -> Result<Opened, Error> {
    Err(Error::malformed(
        "this looks like a workbook, and this build lacks the cargo feature `excel`",
    ))
}

#[cfg(feature = "parquet")]
fn parquet(mut bytes: Bytes, file: Option<File>) -> Result<Opened, Error> {
    if let Some(file) = file {
        return guarded(|| crate::parquet::open(move || file.try_clone()));
    }
    let mut all = Vec::new();
    bytes.read_to_end(&mut all)?;
    let all = bytes::Bytes::from(all);
    guarded(|| crate::parquet::open(move || Ok(all.clone())))
}

#[cfg(not(feature = "parquet"))]
fn parquet(_: Bytes, _: Option<File>) -> Result<Opened, Error> {
    Err(Error::malformed(
        "this is a Parquet file, and this build lacks the cargo feature `parquet`",
    ))
}

/// Runs another library's decoder, which may panic on a damaged file.
#[cfg(any(feature = "excel", feature = "parquet"))]
pub(crate) fn guarded<T>(decode: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    let caught = std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode));
    caught.unwrap_or_else(|_| Err(Error::malformed("the file is damaged")))
}

/// Counts the bytes that pass through it.
struct Counted<R> {
    bytes: R,
    count: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer).inspect(|&read| self.count += read as u64)
    }
}

/// Decompresses gzip, within the limit on growth.
struct Gunzip(Counted<flate2::read::MultiGzDecoder<Counted<Bytes>>>);

impl Gunzip {
    fn new(bytes: Bytes) -> Self {
        Self(Counted {
            bytes: flate2::read::MultiGzDecoder::new(Counted { bytes, count: 0 }),
            count: 0,
        })
    }
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_expansion(self.0.bytes.get_ref().count, self.0.count)?;
        let broken = |error: io::Error| {
            io::Error::new(error.kind(), format!("the gzip data is broken: {error}"))
        };
        self.0.read(buffer).map_err(broken)
    }
}

/// Refuses compressed data that grows far more than any table does.
pub(crate) fn check_expansion(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked > limits::FREE_EXPANSION.max(packed.saturating_mul(limits::EXPANSION)) {
        let times = limits::EXPANSION;
        return Err(io::Error::other(format!(
            "it expands to over {times} times its size, which is past the limit"
        )));
    }
    Ok(())
}
