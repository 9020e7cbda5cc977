//! Text with a delimiter between its cells.

use super::split::{last_record_end, split};
use super::{CHUNK_BYTES, Chunk, Text};
use crate::block::{Block, Grid, Opened, Part, Reader};
use crate::error::counted;
use crate::header::{Header, Row, SAMPLE_ROWS};
use crate::{Error, Format, Place, cell, limits};

/// Of two that fit a file equally well, the later is less likely to be part of a cell.
const DELIMITERS: [u8; 4] = *b"|,;\t";

pub(super) fn open(mut text: Text, format: &Format) -> Result<Opened, Error> {
    let declared = excel_delimiter(&mut text);
    let length = text.whole(CHUNK_BYTES, super::last_line_end)?;
    let sample = &text.buffer[..length];
    let delimiter = match format.delimiter {
        Some(given) if given.is_ascii() && !"\"\r\n\0".contains(given) => given as u8,
        Some(given) => return Err(Error::options(format!("{given:?} cannot be a delimiter"))),
        None => declared.unwrap_or_else(|| sniff(sample)),
    };

    let length = text.whole(CHUNK_BYTES, |bytes| last_record_end(bytes, delimiter))?;
    let mut rows = Vec::new();
    first_records(&text.buffer[..length], delimiter, text.line, SAMPLE_ROWS, |bounds, line| {
        let cell = |b: &[u32]| {
            cell::clean(&text.buffer[b[0] as usize..b[1] as usize - 1], true).into_owned()
        };
        // One cell past the limit is enough to be refused.
        let cells = bounds.windows(2).take(limits::COLUMNS + 1).map(cell).collect();
        rows.push(Row { place: Place::Line(line), cells });
    })?;
    let Header { fields, rows: above, notes } = Header::find(&rows, format)?;
    if above > 0 {
        let length = first_records(&text.buffer[..length], delimiter, text.line, above, |_, _| {})?;
        text.take(length).as_str()?;
    }
    let named = fields.iter().rposition(|field| !field.unnamed).map_or(0, |last| last + 1);
    let layout = Layout { delimiter, width: fields.len(), named, blank_rows: false };
    Ok(Opened { notes, delimiter: Some(delimiter), ..Opened::new(fields, Csv { text, layout }) })
}

/// Takes a first line such as `sep=;`, which tells Excel the delimiter.
fn excel_delimiter(text: &mut Text) -> Option<u8> {
    let (delimiter, length) = match *text.buffer.strip_prefix(b"sep=")? {
        [delimiter, b'\r', b'\n', ..] => (delimiter, 7),
        [delimiter, b'\r' | b'\n', ..] => (delimiter, 6),
        _ => return None,
    };
    DELIMITERS.contains(&delimiter).then(|| text.take(length)).map(|_| delimiter)
}

/// Shows `each` the bounds and line of the first `most` records, and gives their length in bytes.
fn first_records(
    text: &[u8],
    delimiter: u8,
    line: usize,
    most: usize,
    mut each: impl FnMut(&[u32], usize),
) -> Result<usize, Error> {
    let mut seen = 0;
    split(text, delimiter, line, &mut Vec::new(), |starts, first, line| {
        each(&starts[first..], line);
        starts.truncate(first);
        seen += 1;
        Ok(seen < most)
    })
}

/// The delimiter that splits the most of the first records into one number of cells.
fn sniff(text: &[u8]) -> u8 {
    let end = memchr::memchr2_iter(b'\n', b'\r', text).nth(4 * SAMPLE_ROWS);
    let sample = &text[..end.map_or(text.len(), |at| at + 1)];
    let alike = |delimiter: u8| {
        let mut widths = Vec::new();
        // The sample may stop inside a quoted cell; the records before that are enough.
        _ = first_records(sample, delimiter, 1, SAMPLE_ROWS, |bounds, _| {
            widths.extend((bounds[1] - bounds[0] > 1 || bounds.len() > 2).then(|| bounds.len() - 1))
        });
        let split = || widths.iter().filter(|&&width| width > 1);
        let most = split().map(|width| split().filter(|&other| other == width).count()).max()?;
        // One in a few cells, but not in the first line, is part of their text.
        (widths[0] > 1 || 2 * most >= widths.len()).then_some((most, delimiter))
    };
    let best = DELIMITERS.into_iter().filter_map(alike).max_by_key(|&(records, _)| records);
    best.map_or(b',', |(_, delimiter)| delimiter)
}

/// Whether a cell is plainly not blank: it starts, inside any quote, with no kind of padding.
fn starts_filled(cell: &[u8]) -> bool {
    cell.strip_prefix(b"\"")
        .unwrap_or(cell)
        .first()
        .is_some_and(|&byte| byte > b'"' && byte != 0xc2)
}

#[derive(Clone, Copy)]
struct Layout {
    delimiter: u8,
    width: usize,
    /// How many columns there are up to the last that has a name.
    named: usize,
    blank_rows: bool,
}

struct Csv {
    text: Text,
    layout: Layout,
}

impl Reader for Csv {
    fn notes(&self) -> Vec<String> {
        self.text.bytes.notes()
    }

    fn prepare(&mut self, _: &[usize], blank_rows: bool) {
        self.layout.blank_rows = blank_rows;
    }

    fn next(&mut self) -> Result<Option<Part>, Error> {
        let layout = self.layout;
        let size = super::chunk_bytes(layout.width);
        let length = self.text.whole(size, |bytes| last_record_end(bytes, layout.delimiter))?;
        let chunk = self.text.take(length);
        Ok((length > 0).then(|| -> Part {
            Box::new(move || Ok(Box::new(layout.grid(chunk)?) as Box<dyn Block>))
        }))
    }
}

impl Layout {
    fn grid(self, chunk: Chunk) -> Result<Grid, Error> {
        chunk.as_str()?;
        let Chunk { bytes: mut text, line } = chunk;
        // There is room for cells of one character, which are common, and for a bound after each row.
        let (mut starts, mut places) = (Vec::with_capacity(text.len() * 3 / 5), Vec::new());
        let mut spare = Vec::new();
        split(&text, self.delimiter, line, &mut starts, |starts, first, line| {
            let bounds = &starts[first..];
            let cells = bounds.len() - 1;
            let filled = || starts_filled(&text[bounds[0] as usize..bounds[1] as usize - 1]);
            let usual = cells == self.width && (self.blank_rows || filled());
            if usual
                || self
                    .mend(&text, starts, first, &mut spare)
                    .map_err(|e| e.at(Place::Line(line)))?
            {
                places.push(Place::Line(line));
            }
            Ok(true)
        })?;
        text.append(&mut spare);
        let grid =
            Grid { text, starts, places, weights: Vec::new(), width: self.width, quoted: true };
        super::quotes::check(&grid, self.delimiter).map(|()| grid)
    }

    /// Makes a record as wide as the table where that loses nothing, or drops it if it is blank.
    /// `spare` holds text that will follow `text`. The result says whether the record is kept.
    fn mend(
        self,
        text: &[u8],
        starts: &mut Vec<u32>,
        first: usize,
        spare: &mut Vec<u8>,
    ) -> Result<bool, Error> {
        let bounds = &starts[first..];
        let cells = bounds.len() - 1;
        let blank =
            |b: &[u32]| cell::clean(&text[b[0] as usize..b[1] as usize - 1], true).is_empty();
        // Of several columns, an empty line is no record. Bare delimiters are a blank one.
        let all_blank = bounds.windows(2).all(blank);
        if all_blank && (!self.blank_rows || cells < self.named.max(2).min(self.width)) {
            starts.truncate(first);
            return Ok(false);
        }
        if cells >= self.width && bounds[self.width..].windows(2).all(blank) {
            starts.truncate(first + self.width + 1);
        } else if (self.named..self.width).contains(&cells) {
            let (start, end) = (bounds[0], bounds[cells]);
            let moved = (text.len() + spare.len()) as u32;
            spare.extend(&text[start as usize..end as usize]);
            starts[first..].iter_mut().for_each(|bound| *bound = *bound - start + moved);
            for _ in cells..self.width {
                spare.push(b' ');
                starts.push((text.len() + spare.len()) as u32);
            }
            Error::check_limit("the padding of short rows", spare.len(), limits::RECORD_BYTES)?;
        } else {
            let (cells, width) = (counted(cells, "cell"), counted(self.width, "column"));
            let record = &text[bounds[0] as usize..bounds[bounds.len() - 1] as usize - 1];
            let hint = if memchr::memchr2(b'\n', b'\r', record).is_some() {
                "; it runs over several lines, so it may start with a stray quote".to_owned()
            } else if bounds.len() > self.width {
                format!("; a cell that holds {:?} needs quotes", self.delimiter as char)
            } else {
                "; if it is a footnote, remove it".to_owned()
            };
            return Err(Error::malformed(format!(
                "this row has {cells}, but the table has {width}{hint}"
            )));
        }
        Ok(true)
    }
}
