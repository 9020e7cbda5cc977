//! Telling a file's format from its first bytes.

use std::fs::File;
use std::io::{Cursor, Read};

use crate::block::{Bytes, Opened};
use crate::compression::Gunzip;
use crate::{Error, Format, text};

/// Opens `bytes`. A `file` that holds them lets Parquet be read in pieces.
pub(crate) fn open(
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
    crate::error::guarded(|| crate::workbook::open(&all, format))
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
        return crate::error::guarded(|| crate::parquet::open(move || file.try_clone()));
    }
    let mut all = Vec::new();
    bytes.read_to_end(&mut all)?;
    let all = bytes::Bytes::from(all);
    crate::error::guarded(|| crate::parquet::open(move || Ok(all.clone())))
}

#[cfg(not(feature = "parquet"))]
fn parquet(_: Bytes, _: Option<File>) -> Result<Opened, Error> {
    Err(Error::malformed(
        "this is a Parquet file, and this build lacks the cargo feature `parquet`",
    ))
}
