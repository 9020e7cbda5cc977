//! Text files: ARFF, JSON Lines, and CSV and its kin.

mod arff;
mod csv;
mod decode;
mod json;
mod quotes;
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
    let bytes = decode::Decoded::new(bytes, format.encoding.as_deref())?;
    let mut text = Text { bytes, buffer: Vec::new(), line: 1, ended: false };
    text.fill(CHUNK_BYTES)?;
    let start = &text.buffer[..text.buffer.len().min(1024)];
    if start.iter().filter(|&&b| b < b'\t').count() * 50 > start.len() {
        // UTF-16 text has many zero bytes, but never three in a row.
        let fix = match memchr::memmem::find(start, &[0; 3]) {
            None => "if it is UTF-16, pass --encoding utf-16",
            Some(_) => {
                "if it is from a program such as Stata, SPSS or SAS, export it as CSV or Parquet"
            }
        };
        return Err(Error::malformed(format!(
            "this is no table: it is not text, Parquet, Arrow or a workbook; {fix}"
        )));
    }
    let length = text.whole(CHUNK_BYTES, last_line_end)?;
    let sample = &text.buffer[..length];
    if arff::is_arff(sample) {
        arff::open(text)
    } else if json::is_json_lines(sample) {
        json::open(text)
    } else if let Some(kind) = other_kind(sample) {
        Err(Error::malformed(format!("this is no table: it looks like {kind}")))
    } else {
        csv::open(text, format)
    }
}

/// What `text` is, if it is of a kind that is often mistaken for a table.
fn other_kind(text: &[u8]) -> Option<&'static str> {
    let starts = |text: &[u8], starts: &[&str]| {
        let text = text.trim_ascii_start();
        starts
            .iter()
            .any(|s| text.get(..s.len()).is_some_and(|t| t.eq_ignore_ascii_case(s.as_bytes())))
    };
    let statements = ["create table ", "insert into "];
    let preambles = ["--", "/*", "pragma ", "begin", "set ", "drop ", "use ", "create ", "insert "];
    if starts(text, &["<?xml", "<!doctype", "<html", "<head>", "<meta ", "<style", "<table"]) {
        Some("XML or a web page; open it in a spreadsheet, and save it as CSV or .xlsx")
    } else if starts(text, &["{\"", "[{", "{\n", "[\n", "{\r", "[\r"]) {
        Some("JSON, which is read only with one whole record on each line")
    } else if starts(text, &preambles) && lines(text).any(|line| starts(line, &statements)) {
        Some("an SQL dump; load it into a database, and export a table as CSV or Parquet")
    } else {
        None
    }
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
                "the text was UTF-8 up to here, and now is not; save it in one encoding, or pass --encoding",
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

/// The lines of `text`, each with its end.
fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', text)?;
        let line;
        (line, text) = text.split_at(end + 1 + usize::from(text[end..].starts_with(b"\r\n")));
        Some(line)
    })
}
