//! Text files: ARFF, and CSV and its kin.

mod arff;
mod csv;
mod decode;
mod split;

use std::io::Read;

use crate::block::{Bytes, Opened};
use crate::{Error, Format, Place};

/// How much text is worked on at once: with the bounds of its cells, it stays in a core's cache.
const CHUNK_BYTES: usize = 1 << 18;

/// The size of a chunk, which grows with a table's width so that a visit to a column finds many rows.
fn chunk_bytes(width: usize) -> usize {
    (width << 10).clamp(CHUNK_BYTES, 16 * CHUNK_BYTES)
}

/// Opens a text file of any of the kinds above.
pub(crate) fn open(bytes: Bytes, format: &Format) -> Result<Opened, Error> {
    let mut text =
        Text { bytes: decode::Decoded::new(bytes), buffer: Vec::new(), line: 1, ended: false };
    text.fill(CHUNK_BYTES)?;
    let start = &text.buffer[..text.buffer.len().min(1024)];
    if start.iter().filter(|&&b| b < b'\t').count() * 50 > start.len() {
        return Err(Error::malformed(
            "this is no table: it is not text, Parquet, a workbook or gzip (UTF-16 needs a byte-order mark)",
        ));
    }
    if arff::is_arff(&text.buffer) { arff::open(text) } else { csv::open(text, format) }
}

/// UTF-8 text that is taken a run of whole lines at a time.
struct Text {
    bytes: decode::Decoded,
    /// What has been read and not yet taken.
    buffer: Vec<u8>,
    /// The line on which the buffer starts.
    line: usize,
    ended: bool,
}

/// Whole records, and the line on which they start.
struct Chunk {
    bytes: Vec<u8>,
    line: usize,
}

impl Text {
    /// Reads until the buffer holds `size` bytes or the text ends, which it then does with `\n`.
    fn fill(&mut self, size: usize) -> Result<(), Error> {
        let wanted = size.saturating_sub(self.buffer.len());
        if wanted > 0 && !self.ended {
            // Growing by steps spares a small file the cost of clearing a large buffer.
            self.buffer.reserve(if self.line > 1 { wanted + 1 } else { 0 });
            self.ended =
                self.bytes.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
            if self.ended && self.buffer.last().is_some_and(|&last| last != b'\n') {
                self.buffer.push(b'\n');
            }
        }
        Ok(())
    }

    /// Reads about `size` bytes or more, until `last_end` finds the end of a record in them, and
    /// gives the length of those records. It is 0 at the end of the text.
    fn whole(
        &mut self,
        mut size: usize,
        last_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<usize, Error> {
        loop {
            self.fill(size)?;
            if self.ended {
                return Ok(self.buffer.len());
            }
            // A final `\r` may be half of a line end.
            if let Some(end) = last_end(self.buffer.strip_suffix(b"\r").unwrap_or(&self.buffer)) {
                return Ok(end);
            }
            let what = "the length in bytes of this record (is a closing quote missing?)";
            Error::check_limit(what, self.buffer.len(), crate::limits::RECORD_BYTES)
                .map_err(|error| error.at(Place::Line(self.line)))?;
            size = 2 * self.buffer.len();
        }
    }

    /// Takes the first `length` bytes of the buffer.
    fn take(&mut self, length: usize) -> Chunk {
        let rest = self.buffer.split_off(length);
        let chunk = Chunk { bytes: std::mem::replace(&mut self.buffer, rest), line: self.line };
        self.line += count_lines(&chunk.bytes);
        chunk
    }
}

impl Chunk {
    fn as_str(&self) -> Result<&str, Error> {
        str::from_utf8(&self.bytes).map_err(|error| {
            let line = self.line + count_lines(&self.bytes[..error.valid_up_to()]);
            Error::malformed(
                "the text was UTF-8 up to here, and now is not; save it in one encoding",
            )
            .at(Place::Line(line))
        })
    }
}

/// How many line ends of any kind there are.
fn count_lines(bytes: &[u8]) -> usize {
    let Some((&last, body)) = bytes.split_last() else { return 0 };
    let ends =
        |(&byte, &next): (&u8, &u8)| u8::from((byte == b'\n') | (byte == b'\r') & (next != b'\n'));
    // Sums that fit a byte let the compiler use vector instructions.
    let runs = body.chunks(192).zip(bytes[1..].chunks(192));
    let inner: usize = runs.map(|(a, b)| usize::from(a.iter().zip(b).map(ends).sum::<u8>())).sum();
    inner + usize::from(ends((&last, &0)))
}

/// Where the last line of `bytes` that has an end stops.
fn last_line_end(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr2(b'\n', b'\r', bytes).map(|at| at + 1)
}
