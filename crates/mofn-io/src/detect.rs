//! Telling a file's format from its first bytes.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use crate::block::{Bytes, Opened};
use crate::{Error, Format, compression, text};

/// Calls a reader that a cargo feature provides, and may panic on a damaged file.
macro_rules! with_feature {
    ($feature:literal, $what:literal, $open:expr) => {{
        #[cfg(feature = $feature)]
        let opened = crate::error::guarded(|| $open);
        #[cfg(not(feature = $feature))]
        let opened = Err(Error::malformed(concat!(
            "this is ",
            $what,
            ", and this build lacks the cargo feature `",
            $feature,
            "`"
        )));
        opened
    }};
}

/// Opens a file, or a folder of Parquet files.
pub(crate) fn open_path(path: &Path, format: &Format) -> Result<Opened, Error> {
    if path.is_dir() {
        return with_feature!("parquet", "a folder", crate::parquet::folder::open(path));
    }
    let file = File::open(path)?;
    let seekable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
    open(Box::new(file), seekable, format)
}

/// Opens `bytes`. A `file` that holds them lets Parquet and Arrow be read in pieces.
pub(crate) fn open(bytes: Bytes, file: Option<File>, format: &Format) -> Result<Opened, Error> {
    let (start, bytes) = peek(bytes)?;
    let Some((name, decoder)) = compression::detect(&start) else {
        return open_plain(&start, bytes, file, format);
    };
    let (start, bytes) = peek(compression::decompress(bytes, name, decoder)?)?;
    open_plain(&start, bytes, None, format)
}

#[cfg_attr(not(feature = "parquet"), expect(unused_variables, reason = "text is read in order"))]
fn open_plain(
    start: &[u8],
    bytes: Bytes,
    file: Option<File>,
    format: &Format,
) -> Result<Opened, Error> {
    match start {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => with_feature!(
            "excel",
            "a workbook or a zip archive",
            crate::workbook::open(&whole(bytes)?, format)
        ),
        _ if format.sheet.is_some() => {
            Err(Error::options("--sheet needs a workbook, and this is none"))
        }
        // A control byte follows, where a column called PAR1 has a delimiter or more of its name.
        [b'P', b'A', b'R', b'1', 0..b'\t' | 0x0e..b' ', ..] => {
            with_feature!(
                "parquet",
                "a Parquet file",
                match file {
                    Some(file) => crate::parquet::open(move || file.try_clone()),
                    None => {
                        let all = bytes::Bytes::from(whole(bytes)?);
                        crate::parquet::open(move || Ok(all.clone()))
                    }
                }
            )
        }
        b"ARROW1\0\0" => with_feature!("parquet", "an Arrow file", {
            use crate::arrow::{open, unreadable};
            use arrow_ipc::reader::FileReader;
            match file {
                Some(file) => open(FileReader::try_new_buffered(file, None).map_err(unreadable)?),
                None => open(
                    FileReader::try_new(Cursor::new(whole(bytes)?), None).map_err(unreadable)?,
                ),
            }
        }),
        [0xff, 0xff, 0xff, 0xff, ..] => with_feature!("parquet", "an Arrow stream", {
            let batches = arrow_ipc::reader::StreamReader::try_new_buffered(bytes, None);
            crate::arrow::open(batches.map_err(crate::arrow::unreadable)?)
        }),
        b"SQLite f" => Err(Error::malformed(
            "this is an SQLite database; export one of its tables as CSV or Parquet",
        )),
        _ => text::open(bytes, format),
    }
}

/// The first 8 of `bytes`, and then all of them again.
fn peek(mut bytes: Bytes) -> Result<(Vec<u8>, Bytes), Error> {
    let mut start = Vec::new();
    bytes.by_ref().take(8).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

#[cfg(any(feature = "excel", feature = "parquet"))]
fn whole(mut bytes: Bytes) -> Result<Vec<u8>, Error> {
    let mut all = Vec::new();
    bytes.read_to_end(&mut all)?;
    Ok(all)
}
