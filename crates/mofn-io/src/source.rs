//! An opened table of any format.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::block::{Block, Field, Part, Reader};
use crate::cell::number;
use crate::error::quote;
use crate::{Error, Format, limits, text};

/// Parts that are worked on between two waits for every thread, for each thread.
const PARTS_PER_THREAD: usize = 2;

pub(crate) type Bytes = Box<dyn Read + Send>;

/// What opening a format gives.
pub(crate) struct Opened {
    pub(crate) fields: Vec<Field>,
    pub(crate) reader: Box<dyn Reader>,
    pub(crate) notes: Vec<String>,
    /// The delimiter of a text file, which hints at its decimal mark.
    pub(crate) delimiter: Option<u8>,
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
        let opened = File::open(path)
            .map_err(Error::from)
            .and_then(|file| open(Box::new(file), format, true));
        Self::new(&path.display().to_string(), format, opened)
    }

    /// Opens the bytes of a file. Messages call it `name`.
    pub fn from_reader(
        name: &str,
        bytes: impl Read + Send + 'static,
        format: &Format,
    ) -> Result<Self, Error> {
        Self::new(name, format, open(Box::new(bytes), format, true))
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
        Ok(Self { name: name.to_owned(), format: format.clone(), opened, places })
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

fn open(mut bytes: Bytes, format: &Format, may_be_gzip: bool) -> Result<Opened, Error> {
    let mut start = Vec::new();
    bytes.by_ref().take(8).read_to_end(&mut start)?;
    let bytes = Box::new(Cursor::new(start.clone()).chain(bytes));
    match start[..] {
        [0x1f, 0x8b, ..] if may_be_gzip => open(Box::new(Gunzip::new(bytes)), format, false),
        _ if format.sheet.is_some() => {
            Err(Error::options("--sheet needs a workbook, and this is none"))
        }
        _ => text::open(bytes, format),
    }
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

/// Shows `work` every block of `reader`, a few at a time and in order, while the next are read.
///
/// Its second argument says whether the table is large enough to be worth other threads.
pub(crate) fn each_wave<E: From<Error> + Send>(
    reader: &mut dyn Reader,
    mut work: impl FnMut(&[Box<dyn Block>], bool) -> Result<(), E> + Send,
) -> Result<(), E> {
    let Some(first) = reader.next()? else { return Ok(()) };
    let Some(second) = reader.next().transpose() else { return work(&[first()?], false) };
    // A fault in reading waits its turn, so that the first fault in the file is the one reported.
    let deferred = |part: Result<Part, Error>| part.unwrap_or_else(|error| Box::new(|| Err(error)));
    let mut ended = second.is_err();
    let mut parts = vec![first, deferred(second)];
    let mut read = move || {
        let mut parts = Vec::new();
        while !ended && parts.len() < PARTS_PER_THREAD * rayon::current_num_threads() {
            let part = reader.next().transpose();
            ended = !matches!(part, Some(Ok(_)));
            parts.extend(part.map(deferred));
        }
        parts
    };
    // Staying on the pool's threads spares a hand-over for each wave.
    rayon::scope(|_| {
        while !parts.is_empty() {
            let wave = || -> Result<(), E> {
                let opened: Vec<_> =
                    parts.into_par_iter().with_max_len(1).map(|part| part()).collect();
                let mut fault = None;
                let sound =
                    opened.into_iter().map_while(|block| block.map_err(|e| fault = Some(e)).ok());
                work(&sound.collect::<Vec<_>>(), true)?;
                fault.map_or(Ok(()), |error| Err(error.into()))
            };
            let done;
            (done, parts) = rayon::join(wave, &mut read);
            done?;
        }
        Ok(())
    })
}
